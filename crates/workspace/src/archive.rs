//! A workspace as one file: a first line, an index in JSON, and then its files end to end.
//!
//! Nothing is compressed, so a browser joins and cuts it without reading the data into memory.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::saved::VERSION;
use crate::version::{parse, to_json, version_of};
use crate::{FileId, Unreadable, Workspace, migration};

const SIGNATURE: &str = "asktab-workspace";
/// Enough of a file's start to hold its first line.
pub const ARCHIVE_LEAD_BYTES: u64 = 64;
const MAX_INDEX_BYTES: u64 = 32 << 20;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Archive<W = Workspace> {
    pub workspace: W,
    /// Each file with its size, in the order in which they follow.
    pub files: Vec<(FileId, u64)>,
}

type Places = Vec<(FileId, Range<u64>)>;

/// Where the index lies in a file of `size` bytes that starts with `lead`.
pub fn index_range(lead: &str, size: u64) -> Result<Range<u64>, Unreadable> {
    let rest = lead.strip_prefix(SIGNATURE).ok_or(Unreadable::Foreign)?;
    let (line, _) = rest.split_once('\n').ok_or(Unreadable::CutOff)?;
    let mut numbers = line.split_whitespace().map(|word| word.parse::<u64>().ok());
    match (numbers.next().flatten(), numbers.next().flatten()) {
        (Some(1..=VERSION), Some(length @ ..=MAX_INDEX_BYTES)) => {
            let start = (SIGNATURE.len() + line.len() + 1) as u64;
            Some(start..start + length).filter(|index| index.end <= size).ok_or(Unreadable::CutOff)
        }
        (Some(version), _) if version > VERSION => Err(Unreadable::Newer(version)),
        _ => Err(Unreadable::Foreign),
    }
}

impl Archive {
    /// All that comes before the files.
    pub fn start(&self) -> String {
        let index = to_json(VERSION, self);
        format!("{SIGNATURE} {VERSION} {}\n{index}", index.len())
    }

    /// The workspace, and where each of its files lies within `body`, the bytes after the index.
    pub fn read(index: &str, body: Range<u64>) -> Result<(Workspace, Places), Unreadable> {
        let Self { workspace, files } = match version_of(index, VERSION)? {
            1 => {
                let Archive::<migration::Version1> { workspace, files } = parse(index)?;
                Self { workspace: workspace.into(), files }
            }
            _ => parse(index)?,
        };
        let (mut end, mut lacking) = (body.start, workspace.files());
        let mut places = Vec::new();
        for (id, size) in files {
            lacking.remove(&id);
            places.push((id, end..end.saturating_add(size)));
            end = end.saturating_add(size);
        }
        match (end.cmp(&body.end), lacking.is_empty()) {
            (std::cmp::Ordering::Greater, _) => Err(Unreadable::CutOff),
            (std::cmp::Ordering::Equal, true) => Ok((workspace, places)),
            _ => Err(Unreadable::Damaged("its index does not match its content".to_owned())),
        }
    }
}
