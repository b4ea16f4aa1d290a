//! The formats that are held whole, and may have several sheets: workbooks, archives and markup.

use std::io::Cursor;

use asktab_protocol::{ReadOptions, Sheet};
use bytes::Bytes;

use super::archive::{self, Member};
use super::decode::Decoded;
use super::grid::Grid;
use super::package::Package;
use super::signature::{self, Container, UNPACK};
use super::workbook::{Workbook, xml_2003};
use super::{Opened, Readers, bank, html};
use crate::ReadError;
use crate::notes::quote;

/// Where a page or an XML file declares its encoding and its kind.
const HEAD_BYTES: usize = 4096;

pub enum Whole {
    Workbook(Box<Workbook>),
    Archive(Package, Vec<Member>),
    Sheets(Vec<(Sheet, Grid)>),
    Table(Box<Grid>),
}

impl Whole {
    pub fn open(bytes: Bytes, encoding: Option<&str>) -> Result<Self, ReadError> {
        if bytes.starts_with(&signature::COMPOUND) {
            return Ok(Self::Workbook(Box::new(Workbook::compound(bytes)?)));
        } else if !bytes.starts_with(b"PK") {
            return Self::of_text(&bytes, encoding);
        }
        let package = Package::open(bytes)?;
        Ok(match package.is_document() {
            true => Self::Workbook(Box::new(Workbook::zipped(package)?)),
            false => {
                let members = archive::members(&package)?;
                Self::Archive(package, members)
            }
        })
    }

    fn of_text(bytes: &[u8], encoding: Option<&str>) -> Result<Self, ReadError> {
        let head = signature::letters(&bytes[..bytes.len().min(HEAD_BYTES)]);
        // Pages often claim an encoding and are UTF-8 all the same.
        let declared = declared_encoding(&head).filter(|_| str::from_utf8(bytes).is_err());
        let mut source = Decoded::new(Cursor::new(bytes), encoding.or(declared))?;
        let mut text = String::new();
        while !source.ended() {
            source.append_chunk(&mut text)?;
        }
        let decoded = |grid: &mut Grid| {
            grid.reading.encoding = Some(source.encoding().to_owned());
            grid.notes.extend(source.notes());
        };
        let mut grid = if head.starts_with('!') {
            bank::qif(&text)?
        } else if head.contains("ofxheader") || head.contains("<ofx>") {
            bank::ofx(&text)?
        } else if head.contains(xml_2003::NAMESPACE)
            && head.contains("workbook")
            && !head.contains("<html")
        {
            let mut sheets = xml_2003::sheets(&text)?;
            sheets.iter_mut().for_each(|it| decoded(&mut it.1));
            return Ok(Self::Sheets(sheets));
        } else {
            html::grid(&text)?
        };
        decoded(&mut grid);
        Ok(Self::Table(Box::new(grid)))
    }

    /// The sheets that hold something. An archive's are its files, and the sheets of those.
    pub fn sheets(self) -> Result<Vec<Sheet>, ReadError> {
        match self {
            Self::Workbook(mut book) => book.filled_sheets(),
            Self::Sheets(sheets) => Ok(sheets.into_iter().map(|it| it.0).collect()),
            Self::Table(_) => Ok(Vec::new()),
            Self::Archive(mut package, members) => {
                let mut all = Vec::new();
                for member in members {
                    let head = member.unpack(&mut package, HEAD_BYTES as u64)?;
                    let own = match signature::container(&head) {
                        _ if head.trim_ascii().is_empty() => continue,
                        Some(Container::Whole) => {
                            Self::inner(member.unpack(&mut package, u64::MAX)?, None)?.sheets()?
                        }
                        _ => Vec::new(),
                    };
                    if own.len() < 2 {
                        all.push(Sheet { name: member.name, is_hidden: false });
                    } else {
                        let named = |it: Sheet| Sheet {
                            name: format!("{}: {}", member.name, it.name),
                            ..it
                        };
                        all.extend(own.into_iter().map(named));
                    }
                }
                Ok(all)
            }
        }
    }

    /// A file from an archive.
    fn inner(bytes: Bytes, encoding: Option<&str>) -> Result<Self, ReadError> {
        match Self::open(bytes, encoding)? {
            Self::Archive(..) => {
                Err(ReadError::OtherFormat { kind: "an archive within an archive", remedy: UNPACK })
            }
            other => Ok(other),
        }
    }

    /// The chosen sheet, or else the first that a person sees.
    pub fn rows(self, options: &ReadOptions) -> Opened {
        let wanted = options.sheet.as_deref();
        let missing =
            || wanted.map_or(ReadError::Empty, |name| ReadError::NoSuchSheet(quote(name)));
        match self {
            Self::Workbook(book) => Ok(Box::new(book.grid(options)?)),
            Self::Table(grid) => Ok(grid),
            Self::Sheets(sheets) => {
                let named =
                    sheets.into_iter().filter(|it| wanted.is_none_or(|name| name == it.0.name));
                Ok(Box::new(named.min_by_key(|it| it.0.is_hidden).ok_or_else(missing)?.1))
            }
            Self::Archive(mut package, members) => {
                let found = members.iter().find_map(|member| {
                    match wanted.map(|it| it.strip_prefix(&member.name)) {
                        None | Some(Some("")) => Some((member, None)),
                        Some(rest) => Some((member, Some(rest?.strip_prefix(": ")?.to_owned()))),
                    }
                });
                let (member, sheet) = found.ok_or_else(missing)?;
                let bytes = member.unpack(&mut package, u64::MAX)?;
                let options = ReadOptions { sheet, ..options.clone() };
                match signature::container(&bytes[..bytes.len().min(HEAD_BYTES)]) {
                    Some(Container::Whole) => {
                        Self::inner(bytes, options.encoding.as_deref())?.rows(&options)
                    }
                    _ => super::open(Cursor::new(bytes), &options, Some(Readers::linked())),
                }
            }
        }
    }
}

/// `head` is in lowercase.
fn declared_encoding(head: &str) -> Option<&'static str> {
    let (_, rest) = head.split_once("charset=").or_else(|| head.split_once("encoding="))?;
    let label =
        rest.trim_start_matches(['"', '\'']).split(|c: char| "\"';>/".contains(c)).next()?;
    let encoding = encoding_rs::Encoding::for_label_no_replacement(label.as_bytes())?;
    // The bytes are known to be no UTF-8, and UTF-16 has its mark.
    (encoding.output_encoding() != encoding_rs::UTF_8).then(|| encoding.name())
}
