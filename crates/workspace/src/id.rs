//! The ids of stored files and of tables.

use serde::{Deserialize, Serialize};

/// Safe as the name of a file, and never that of the list.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct FileId(String);

impl TryFrom<String> for FileId {
    type Error = &'static str;

    fn try_from(id: String) -> Result<Self, Self::Error> {
        let is_plain = (1..=40).contains(&id.len())
            && id.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'-');
        is_plain.then_some(Self(id)).ok_or("a file's id is not letters and digits")
    }
}

impl FileId {
    pub fn from_random(bits: u128) -> Self {
        Self(format!("{bits:032x}"))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// What makes a table the same table, whatever it is called and whichever files it is read from.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct TableId(pub(crate) String);

impl TableId {
    pub fn from_random(bits: u128) -> Self {
        Self(format!("{bits:032x}"))
    }
}
