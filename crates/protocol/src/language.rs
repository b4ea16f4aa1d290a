use serde::{Deserialize, Serialize};

/// A language that questions are understood and answered in.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Language {
    #[default]
    #[serde(rename = "en")]
    English,
    #[serde(rename = "ru")]
    Russian,
    #[serde(rename = "kk")]
    Kazakh,
    #[serde(rename = "id")]
    Indonesian,
    #[serde(rename = "zh")]
    Chinese,
}

impl Language {
    pub const ALL: [Self; 5] =
        [Self::English, Self::Russian, Self::Kazakh, Self::Indonesian, Self::Chinese];

    /// Its BCP 47 tag.
    pub fn tag(self) -> &'static str {
        ["en", "ru", "kk", "id", "zh"][self as usize]
    }

    pub fn own_name(self) -> &'static str {
        ["English", "Русский", "Қазақша", "Indonesia", "中文"][self as usize]
    }
}
