//! The little that the readers need of XML, whatever prefixes its names have.

use std::io::BufRead;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::ReadError;

pub enum Node<'a> {
    Open(&'a str, &'a BytesStart<'a>),
    Text(&'a str),
    Close(&'a str),
}

pub fn attribute(tag: &BytesStart, name: &str) -> Option<String> {
    let found = tag
        .attributes()
        .with_checks(false)
        .flatten()
        .find(|it| it.key.local_name().as_ref() == name)?;
    Some(found.normalized_value(XmlVersion::Implicit1_0).ok()?.into_owned())
}

pub fn number<T: std::str::FromStr>(tag: &BytesStart, name: &str) -> Option<T> {
    attribute(tag, name)?.parse().ok()
}

pub fn is_set(tag: &BytesStart, name: &str) -> bool {
    matches!(attribute(tag, name).as_deref(), Some("1" | "true"))
}

/// Hands each node of a workbook's part to `visit`. An empty element opens and closes.
pub fn walk(
    source: impl BufRead,
    mut visit: impl FnMut(Node) -> Result<(), ReadError>,
) -> Result<(), ReadError> {
    let (mut reader, mut buffer) = (Reader::from_reader(source), Vec::new());
    reader.config_mut().expand_empty_elements = true;
    reader.config_mut().allow_dangling_amp = true;
    loop {
        buffer.clear();
        match reader
            .read_event_into(&mut buffer)
            .map_err(|it| ReadError::damaged("workbook", it))?
        {
            Event::Start(tag) => visit(Node::Open(tag.local_name().as_ref(), &tag))?,
            Event::End(tag) => visit(Node::Close(tag.local_name().as_ref()))?,
            Event::Text(text) => visit(Node::Text(&text.xml10_content()))?,
            Event::CData(text) => visit(Node::Text(&text.xml10_content()))?,
            Event::GeneralRef(name) => {
                let written = format!("&{};", name.xml10_content());
                visit(Node::Text(&quick_xml::escape::unescape(&written).unwrap_or_default()))?;
            }
            Event::Eof => return Ok(()),
            _ => {}
        }
    }
}
