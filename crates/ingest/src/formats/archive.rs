//! The files of a ZIP archive that may hold tables.

use std::io::Read;

use bytes::Bytes;

use super::decode;
use super::package::Package;
use super::signature::SAVE_AS_CSV;
use crate::ReadError;
use crate::limits::{MAX_ARCHIVED_FILES, MAX_WHOLE_FILE_BYTES};

const TABLES: [&str; 15] = [
    "csv", "tsv", "tab", "json", "jsonl", "ndjson", "xlsx", "xlsm", "xls", "xlsb", "ods",
    "parquet", "ofx", "qfx", "qif",
];
/// Beside the others, these are mostly instructions.
const PERHAPS_TABLES: [&str; 4] = ["txt", "html", "htm", "xml"];

pub struct Member {
    /// Its file's name without the ending, or its whole path if another has that too.
    pub name: String,
    index: usize,
}

pub fn members(package: &Package) -> Result<Vec<Member>, ReadError> {
    // An archive does not say what encoding its names are in.
    let names = Vec::from_iter(package.archive.file_names_raw());
    let encoding = decode::detect(&names.join(&b' '), true);
    let paths = Vec::from_iter(names.iter().map(|it| encoding.decode_without_bom_handling(it).0));
    let with_ending = |endings: &[&str]| {
        let file = |(index, path): (usize, &str)| {
            let (stem, ending) = path.rsplit(['/', '\\']).next()?.rsplit_once('.')?;
            let is_table = endings.contains(&ending.to_lowercase().as_str());
            (is_table && !stem.starts_with(['.', '~'])).then(|| (index, stem.to_owned()))
        };
        Vec::from_iter(paths.iter().map(AsRef::as_ref).enumerate().filter_map(file))
    };
    let files = Some(with_ending(&TABLES))
        .filter(|it| !it.is_empty())
        .unwrap_or_else(|| with_ending(&PERHAPS_TABLES));
    if files.is_empty() {
        return Err(ReadError::OtherFormat {
            kind: "a ZIP archive with no table in it",
            remedy: SAVE_AS_CSV,
        });
    } else if files.len() > MAX_ARCHIVED_FILES {
        return Err(ReadError::TooManyFiles);
    }
    let member = |(index, stem): &(usize, String)| {
        let is_shared = files.iter().any(|other| other.0 != *index && other.1 == *stem);
        Member {
            name: if is_shared { paths[*index].to_string() } else { stem.clone() },
            index: *index,
        }
    };
    Ok(files.iter().map(member).collect())
}

impl Member {
    /// Its first bytes, up to `most`.
    pub fn unpack(&self, package: &mut Package, most: u64) -> Result<Bytes, ReadError> {
        let damaged = |cause: &dyn std::fmt::Display| ReadError::damaged("ZIP archive", cause);
        let entry = package.archive.by_index_data(self.index).map_err(|it| damaged(&it))?;
        let stated = entry.size();
        if entry.encrypted() {
            return Err(ReadError::Password);
        } else if stated > MAX_WHOLE_FILE_BYTES {
            return Err(ReadError::ArchivedFileTooLarge);
        }
        let file = package.archive.by_index(self.index).map_err(|it| damaged(&it))?;
        let mut bytes = Vec::with_capacity(most.min(stated) as usize);
        file.take(most.min(stated + 1)).read_to_end(&mut bytes).map_err(|it| damaged(&it))?;
        if bytes.len() as u64 > stated {
            Err(damaged(&"a size is wrong"))
        } else {
            Ok(bytes.into())
        }
    }
}
