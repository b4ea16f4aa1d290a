//! PDFs that hold text. A page has no paragraphs or tables, only letters and lines with places.

mod aligned;
mod runs;

use pdfplumber::{
    BBox, ExtractOptions, Page, Pdf, PdfError, PdfErrorKind, TableSettings, UnicodeNorm,
};

use self::runs::Run;
use crate::{Block, Grid, Unreadable, one_line};

pub const MAX_PAGES: usize = 2_000;
/// A scanner's stamp or a page number is no text.
const FEWEST_LETTERS: usize = 40;

pub fn blocks(bytes: &[u8], notes: &mut Vec<String>) -> Result<Vec<Block>, Unreadable> {
    let options = ExtractOptions { unicode_norm: UnicodeNorm::Nfc, ..ExtractOptions::default() };
    let pdf = Pdf::open_bytes(bytes, Some(options)).map_err(unreadable)?;
    if pdf.page_count() > MAX_PAGES {
        return Err(Unreadable::TooManyPages);
    }
    let (mut blocks, mut scans) = (Vec::new(), 0);
    let mut open_table = None;
    for (page, number) in pdf.pages_iter().zip(1..) {
        let page = page.map_err(unreadable)?;
        scans += usize::from(page.chars().len() < FEWEST_LETTERS && !page.images().is_empty());
        blocks.push(Block::Page(number));
        let mut above = open_table.take();
        for block in of_page(&page) {
            if let Block::Table(grid) = &block {
                if let Some(at) = above.take()
                    && let Block::Table(start) = &mut blocks[at]
                    && let Some(rows) = continuation(start, grid)
                {
                    start.extend_from_slice(rows);
                    open_table = Some(at);
                    continue;
                }
                open_table = Some(blocks.len());
            } else if matches!(block, Block::Heading(_)) {
                (above, open_table) = (None, None);
            }
            blocks.push(block);
        }
    }
    match scans {
        0 => {}
        _ if scans == pdf.page_count() => return Err(Unreadable::Scanned),
        _ => notes.push(format!(
            "Pages that are pictures, and so cannot be searched: {scans} of {}.",
            pdf.page_count()
        )),
    }
    Ok(blocks)
}

fn unreadable(error: PdfError) -> Unreadable {
    match error.kind() {
        PdfErrorKind::PasswordRequired | PdfErrorKind::InvalidPassword => Unreadable::Encrypted,
        _ => Unreadable::Damaged(error.to_string()),
    }
}

/// The rows that a table on the next page adds: it repeats the header, or starts with data.
fn continuation<'a>(start: &Grid, next: &'a Grid) -> Option<&'a [Vec<String>]> {
    let figures =
        |row: &[String]| Vec::from_iter(row.iter().map(|it| it.contains(char::is_numeric)));
    let (header, last, first) = (start.first()?, start.last()?, next.first()?);
    match first == header {
        true => Some(&next[1..]),
        false => {
            (figures(first) == figures(last) && figures(first) != figures(header)).then_some(next)
        }
    }
}

fn of_page(page: &Page) -> Vec<Block> {
    let runs = runs::of(page);
    let mut tables = ruled(page);
    let is_free = |run: &&Run| !tables.iter().any(|(area, _)| run.lies_in(area));
    tables.extend(aligned::tables(runs.iter().filter(is_free).collect()));
    let mut sizes: Vec<f64> = page.chars().iter().map(|it| it.bbox.bottom - it.bbox.top).collect();
    sizes.sort_by(f64::total_cmp);
    let body_size = sizes.get(sizes.len() / 2).copied().unwrap_or_default();

    let table_of = |run: &Run| tables.iter().position(|(area, _)| run.lies_in(area));
    let (mut blocks, mut placed) = (Vec::new(), Vec::new());
    for same in runs.chunk_by(|a, b| table_of(a) == table_of(b) && a.flows_into(b)) {
        let text = one_line(&Vec::from_iter(same.iter().map(|it| it.text.as_str())).join(" "));
        match table_of(&same[0]) {
            Some(table) if placed.contains(&table) => {}
            Some(table) => {
                placed.push(table);
                blocks.push(Block::Table(tables[table].1.clone()));
            }
            None if same.len() <= 2 && same[0].size() > 1.12 * body_size => {
                blocks.push(Block::Heading(text))
            }
            None => blocks.push(Block::Paragraph(text)),
        }
    }
    blocks
}

/// Tables with a line around each cell. Where only some rows are ruled or shaded, cells come out
/// with whole rows in them, and the table is left to be found by its alignment.
fn ruled(page: &Page) -> Vec<(BBox, Grid)> {
    let found = page.find_tables(&TableSettings::default()).into_iter();
    let tables = found.filter_map(|table| {
        let mut edges: Vec<f64> = table.cells.iter().map(|cell| cell.bbox.x0).collect();
        edges.sort_by(f64::total_cmp);
        edges.dedup_by(|a, b| *a - *b < 1.0);
        let rows = table.rows.iter().map(|cells| {
            let mut row = vec![String::new(); edges.len()];
            for (cell, text) in cells.iter().filter_map(|it| Some((it, it.text.as_ref()?))) {
                row[edges.partition_point(|edge| *edge <= cell.bbox.x0).saturating_sub(1)] =
                    one_line(text);
            }
            row
        });
        let grid: Grid = rows.filter(|row| row.iter().any(|it| !it.is_empty())).collect();
        (grid.len() > 1 && edges.len() > 1).then_some((table.bbox, grid))
    });
    tables.collect()
}
