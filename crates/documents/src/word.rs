//! Word documents. Tracked changes are read as accepted.

use std::io::Cursor;

use docx_rs::{
    DocumentChild, InsertChild, MoveToChild, Paragraph, ParagraphChild, Run, RunChild,
    StructuredDataTag, StructuredDataTagChild, Style, Table, TableCell, TableCellContent,
    TableChild, TableRowChild,
};

use crate::{Block, Grid, MAX_FILE_BYTES, Unreadable, one_line};

/// A password turns the ZIP archive into this older container.
const COMPOUND_FILE: &[u8] = b"\xD0\xCF\x11\xE0";
/// As many as Word allows.
const MAX_COLUMNS: u64 = 63;

pub fn blocks(bytes: &[u8]) -> Result<Vec<Block>, Unreadable> {
    if bytes.starts_with(COMPOUND_FILE) {
        return Err(Unreadable::Encrypted);
    }
    let damaged = |cause: &dyn ToString| Unreadable::Damaged(cause.to_string());
    let archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(|it| damaged(&it))?;
    if archive.decompressed_size() > Some(2 * u128::from(MAX_FILE_BYTES)) {
        return Err(Unreadable::TooLarge);
    }
    let file = docx_rs::read_docx(bytes).map_err(|it| damaged(&it))?;
    let mut reader = Reader { styles: &file.styles.styles, blocks: Vec::new() };
    for child in &file.document.children {
        match child {
            DocumentChild::Paragraph(paragraph) => reader.paragraph(paragraph),
            DocumentChild::Table(table) => reader.blocks.push(Block::Table(grid(table))),
            DocumentChild::StructuredDataTag(control) => reader.control(control),
            _ => {}
        }
    }
    Ok(reader.blocks)
}

struct Reader<'a> {
    styles: &'a [Style],
    blocks: Vec<Block>,
}

impl Reader<'_> {
    /// A style's id is in the language of the author's Word, and its name is always English.
    fn paragraph(&mut self, paragraph: &Paragraph) {
        let (text, look) = (text(&paragraph.children).trim().to_owned(), &paragraph.property);
        let style = look
            .style
            .as_ref()
            .and_then(|own| self.styles.iter().find(|it| it.style_id == own.val));
        let is_heading = style.is_some_and(|it| {
            ["heading", "Heading", "Title"].iter().any(|name| it.name.starts_with(name))
        });
        if !text.is_empty() {
            self.blocks.push(if is_heading {
                Block::Heading(text)
            } else {
                Block::Paragraph(text)
            });
        }
    }

    fn control(&mut self, control: &StructuredDataTag) {
        for child in &control.children {
            match child {
                StructuredDataTagChild::Run(own) => self.blocks.push(Block::Paragraph(run(own))),
                StructuredDataTagChild::Paragraph(paragraph) => self.paragraph(paragraph),
                StructuredDataTagChild::Table(table) => self.blocks.push(Block::Table(grid(table))),
                StructuredDataTagChild::StructuredDataTag(inner) => self.control(inner),
                _ => {}
            }
        }
    }
}

fn run(run: &Run) -> String {
    let pieces = run.children.iter().map(|child| match child {
        RunChild::Text(text) => text.text.as_str(),
        RunChild::Tab(_) => "\t",
        RunChild::Break(_) | RunChild::CarriageReturn(_) => "\n",
        _ => "",
    });
    pieces.collect()
}

fn text(children: &[ParagraphChild]) -> String {
    let pieces = children.iter().map(|child| match child {
        ParagraphChild::Run(own) => run(own),
        ParagraphChild::Hyperlink(link) => text(&link.children),
        ParagraphChild::Insert(new) => (new.children.iter())
            .filter_map(|it| if let InsertChild::Run(own) = it { Some(run(own)) } else { None })
            .collect(),
        ParagraphChild::MoveTo(new) => (new.children.iter())
            .filter_map(|it| if let MoveToChild::Run(own) = it { Some(run(own)) } else { None })
            .collect(),
        ParagraphChild::StructuredDataTag(control) => control_text(control),
        _ => String::new(),
    });
    pieces.collect()
}

fn control_text(control: &StructuredDataTag) -> String {
    let pieces = control.children.iter().map(|child| match child {
        StructuredDataTagChild::Run(own) => run(own),
        StructuredDataTagChild::Paragraph(paragraph) => text(&paragraph.children) + " ",
        _ => String::new(),
    });
    pieces.collect()
}

fn grid(table: &Table) -> Grid {
    let rows = table.rows.iter().map(|TableChild::TableRow(row)| {
        row.cells.iter().flat_map(|TableRowChild::TableCell(cell)| cells(cell)).collect()
    });
    rows.collect()
}

/// A merged cell gives its text once and then blanks, so that no figure counts twice.
fn cells(cell: &TableCell) -> Vec<String> {
    let pieces = cell.children.iter().map(|child| match child {
        TableCellContent::Paragraph(paragraph) => text(&paragraph.children),
        TableCellContent::Table(inner) => grid(inner).concat().join(" "),
        TableCellContent::StructuredDataTag(control) => control_text(control),
        TableCellContent::TableOfContents(_) => String::new(),
    });
    // The library shows a cell's span only when it is serialised.
    let span = serde_json::json!(cell.property)["gridSpan"].as_u64().unwrap_or(1);
    let mut cells = vec![one_line(&Vec::from_iter(pieces).join(" "))];
    cells.resize(span.clamp(1, MAX_COLUMNS) as usize, String::new());
    cells
}
