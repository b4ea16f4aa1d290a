//! A ZIP file, be it a workbook or an archive of tables, once its sizes have been checked.

use std::collections::HashSet;
use std::io::{BufReader, Cursor, Read};

use bytes::Bytes;
use memchr::memmem;
use zip::ZipArchive;

use super::xml::{self, Node};
use crate::ReadError;
use crate::limits::check_expansion;

pub struct Package {
    pub bytes: Bytes,
    pub archive: ZipArchive<Cursor<Bytes>>,
    /// The parts in which `measure` met one of its signs.
    with_signs: HashSet<usize>,
}

impl Package {
    pub fn open(bytes: Bytes) -> Result<Self, ReadError> {
        let archive = ZipArchive::new(Cursor::new(bytes.clone()))
            .map_err(|error| ReadError::damaged("workbook or ZIP archive", error))?;
        let mut unpacked = 0u64;
        for entry in (0..archive.len()).filter_map(|index| archive.by_index_data(index).ok()) {
            unpacked = unpacked.saturating_add(entry.size());
        }
        check_expansion(bytes.len() as u64, unpacked)?;
        Ok(Self { bytes: with_equal_times(bytes, &archive), archive, with_signs: HashSet::new() })
    }

    /// Checks that no part is larger than it states, and on the way looks for `signs` in each.
    pub fn measure(&mut self, signs: &[&str]) -> Result<(), ReadError> {
        const CHUNK: u64 = 1 << 16;
        let finders = Vec::from_iter(signs.iter().map(memmem::Finder::new));
        let overlap = signs.iter().map(|it| it.len()).max().unwrap_or(0);
        for index in 0..self.archive.len() {
            let Ok(mut entry) = self.archive.by_index(index) else { continue };
            let (mut left, mut chunk) = (entry.size(), Vec::new());
            loop {
                chunk.drain(..chunk.len().saturating_sub(overlap));
                let read = entry.by_ref().take(CHUNK).read_to_end(&mut chunk);
                match read.map_err(|error| ReadError::damaged("workbook", error))? as u64 {
                    0 => break,
                    length if length > left => {
                        return Err(ReadError::damaged("workbook", "a size is wrong"));
                    }
                    length => left -= length,
                }
                if !self.with_signs.contains(&index)
                    && finders.iter().any(|it| it.find(&chunk).is_some())
                {
                    self.with_signs.insert(index);
                }
            }
        }
        Ok(())
    }

    /// Some writers differ in case or in their slashes.
    fn index(&self, path: &str) -> Option<usize> {
        let is_alike = |name: &[u8]| {
            String::from_utf8_lossy(name).replace('\\', "/").eq_ignore_ascii_case(path)
        };
        self.archive.file_names_raw().position(is_alike)
    }

    pub fn has(&self, path: &str) -> bool {
        self.index(path).is_some()
    }

    /// Whether it is a workbook or a document, and no plain archive.
    pub fn is_document(&self) -> bool {
        ["[Content_Types].xml", "xl/workbook.xml", "content.xml"].iter().any(|it| self.has(it))
    }

    pub fn has_signs(&self, path: &str) -> bool {
        self.index(path).is_some_and(|index| self.with_signs.contains(&index))
    }

    pub fn part(&mut self, path: &str) -> Option<impl Read + use<'_>> {
        self.archive.by_index(self.index(path)?).ok()
    }

    /// A part that is missing is empty.
    pub fn whole_part(&mut self, path: &str) -> Result<Vec<u8>, ReadError> {
        let mut bytes = Vec::new();
        self.part(path).map(|mut part| part.read_to_end(&mut bytes)).transpose()?;
        Ok(bytes)
    }

    /// A part that is missing has no nodes.
    pub fn walk(
        &mut self,
        path: &str,
        visit: impl FnMut(Node) -> Result<(), ReadError>,
    ) -> Result<(), ReadError> {
        self.part(path).map_or(Ok(()), |part| xml::walk(BufReader::new(part), visit))
    }
}

/// Each entry has its time twice. Spreadsheets ignore a difference, but calamine refuses it.
fn with_equal_times(bytes: Bytes, archive: &ZipArchive<Cursor<Bytes>>) -> Bytes {
    let mut mended: Option<Vec<u8>> = None;
    for entry in (0..archive.len()).filter_map(|index| archive.by_index_data(index).ok()) {
        let time = |start: u64| {
            let start = usize::try_from(start).ok()?;
            Some(start..start.checked_add(4)?).filter(|it| it.end <= bytes.len())
        };
        if let Some(local) = time(entry.header_start().saturating_add(10))
            && let Some(central) = time(entry.central_header_start().saturating_add(12))
            && bytes[local.clone()] != bytes[central.clone()]
        {
            mended.get_or_insert_with(|| bytes.to_vec())[local].copy_from_slice(&bytes[central]);
        }
    }
    mended.map_or(bytes, Bytes::from)
}
