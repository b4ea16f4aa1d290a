//! Tells a file's format from its content, never from its name, and gives its rows.

mod archive;
pub mod arrays;
mod bank;
pub mod columnar;
mod decode;
mod delimited;
mod grid;
mod gzip;
mod html;
mod json;
mod loose_json;
mod number_format;
mod package;
mod signature;
mod whole;
mod workbook;
mod xml;

use std::io::{Read, Seek, SeekFrom};

use asktab_protocol::{ReadOptions, Sheet};
use bytes::Bytes;

use self::decode::Decoded;
pub use self::delimited::Delimited;
use self::delimited::HEAD_BYTES;
use self::signature::Container;
use self::whole::Whole;
use crate::ReadError;
use crate::limits::{MAX_FILE_BYTES, MAX_WHOLE_FILE_BYTES, MIB};
use crate::row::Rows;

/// The readers of all but delimited text and JSON. They are large, so they are handed in, and the
/// page can download them when such a file comes.
#[derive(Clone, Copy)]
pub struct Readers {
    columnar: fn(columnar::Kind, Bytes) -> Opened,
    whole: fn(Bytes, &ReadOptions) -> Opened,
    sheets: fn(Bytes) -> Result<Vec<Sheet>, ReadError>,
}

type Opened = Result<Box<dyn Rows>, ReadError>;

impl Readers {
    pub fn linked() -> Self {
        Self {
            columnar: |kind, bytes| Ok(Box::new(columnar::Columnar::held(kind, bytes)?)),
            whole: |bytes, options| Whole::open(bytes, options.encoding.as_deref())?.rows(options),
            sheets: |bytes| Whole::open(bytes, None)?.sheets(),
        }
    }
}

pub fn needs_readers(mut source: impl Read + Seek) -> bool {
    matches!(container(&mut source), Ok(Some(Container::Columnar(_) | Container::Whole)))
}

pub fn open<'a>(
    mut source: impl Read + Seek + 'a,
    options: &ReadOptions,
    readers: Option<Readers>,
) -> Result<Box<dyn Rows + 'a>, ReadError> {
    let readers = readers.ok_or(ReadError::NoCode);
    Ok(match container(&mut source)? {
        Some(Container::Gzip) => open_text(gzip::Unpacked::new(source), options)?,
        Some(Container::Whole) => (readers?.whole)(whole(source)?, options)?,
        Some(Container::Columnar(kind)) => (readers?.columnar)(kind, whole(source)?)?,
        None => open_text(source, options)?,
    })
}

pub fn sheets(
    mut source: impl Read + Seek,
    readers: Option<Readers>,
) -> Result<Vec<Sheet>, ReadError> {
    match container(&mut source)? {
        Some(Container::Whole) => (readers.ok_or(ReadError::NoCode)?.sheets)(whole(source)?),
        _ => Ok(Vec::new()),
    }
}

fn container(source: &mut (impl Read + Seek)) -> Result<Option<Container>, ReadError> {
    if source.seek(SeekFrom::End(0))? > MAX_FILE_BYTES {
        return Err(ReadError::FileTooLarge);
    }
    container_of_any_size(source)
}

fn container_of_any_size(source: &mut (impl Read + Seek)) -> Result<Option<Container>, ReadError> {
    source.rewind()?;
    let mut head = Vec::new();
    source.by_ref().take(signature::LENGTH as u64).read_to_end(&mut head)?;
    if signature::may_be_markup(&head) {
        source.by_ref().take(signature::LENGTH_WITH_BLANKS as u64).read_to_end(&mut head)?;
    }
    source.rewind()?;
    Ok(signature::container(&head))
}

/// These formats keep their index at the end, and their readers jump about.
fn whole(mut source: impl Read + Seek) -> Result<Bytes, ReadError> {
    let length = source.seek(SeekFrom::End(0))?;
    if length > MAX_WHOLE_FILE_BYTES {
        return Err(ReadError::WholeFileTooLarge);
    }
    source.rewind()?;
    let mut bytes = vec![0; length as usize];
    bytes.chunks_mut(4 * MIB).try_for_each(|chunk| source.read_exact(chunk))?;
    Ok(bytes.into())
}

pub fn is_parquet(source: &mut (impl Read + Seek)) -> Result<bool, ReadError> {
    let found = container_of_any_size(source)?;
    Ok(matches!(found, Some(Container::Columnar(columnar::Kind::Parquet))))
}

/// A file of any size, which must be plain delimited text.
pub fn open_delimited<S: Read + Seek>(
    mut source: S,
    options: &ReadOptions,
) -> Result<Delimited<S>, ReadError> {
    if container_of_any_size(&mut source)?.is_some() {
        return Err(ReadError::NotInPlace);
    }
    match start_text(source, options)? {
        Started { is_json: true, .. } => Err(ReadError::NotInPlace),
        Started { source, text, .. } => Delimited::open(source, text, options.separator),
    }
}

struct Started<S> {
    source: Decoded<S>,
    text: String,
    is_json: bool,
}

fn start_text<S: Read + Seek>(source: S, options: &ReadOptions) -> Result<Started<S>, ReadError> {
    let mut source = Decoded::new(source, options.encoding.as_deref())?;
    let mut text = String::new();
    while text.len() < HEAD_BYTES && !source.ended() {
        source.append_chunk(&mut text)?;
    }
    let head = &text[..text.floor_char_boundary(HEAD_BYTES)];
    signature::refuse_other_text(head)?;
    let is_json = options.separator.is_none()
        && signature::is_json(&loose_json::strict(&head[..head.floor_char_boundary(4096)]));
    Ok(Started { source, text, is_json })
}

fn open_text<'a>(
    source: impl Read + Seek + 'a,
    options: &ReadOptions,
) -> Result<Box<dyn Rows + 'a>, ReadError> {
    let Started { mut source, mut text, is_json } = start_text(source, options)?;
    if !is_json {
        return Ok(Box::new(Delimited::open(source, text, options.separator)?));
    }
    while !source.ended() {
        source.append_chunk(&mut text)?;
        if text.len() as u64 > MAX_WHOLE_FILE_BYTES {
            return Err(ReadError::WholeFileTooLarge);
        }
    }
    let mut grid = json::grid(&text)?;
    grid.reading.encoding = Some(source.encoding().to_owned());
    grid.notes.extend(source.notes());
    Ok(Box::new(grid))
}
