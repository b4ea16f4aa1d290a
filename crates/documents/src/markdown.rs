//! Markdown, without its marks.

use std::mem::take;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::Block;

pub fn blocks(source: &str) -> Vec<Block> {
    let (mut blocks, mut text, mut row, mut grid) =
        (Vec::new(), String::new(), Vec::new(), Vec::new());
    for event in Parser::new_ext(source, Options::ENABLE_TABLES) {
        match event {
            Event::Text(piece) | Event::Code(piece) => text += &piece,
            Event::SoftBreak | Event::HardBreak | Event::End(TagEnd::Item) => text.push('\n'),
            Event::InlineHtml(_) => text.push(' '),
            Event::End(TagEnd::Heading(_)) => blocks.push(Block::Heading(take(&mut text))),
            Event::Start(Tag::List(_) | Tag::Table(_) | Tag::Heading { .. })
            | Event::End(TagEnd::Paragraph | TagEnd::List(_) | TagEnd::CodeBlock) => {
                blocks.push(Block::Paragraph(take(&mut text)));
            }
            Event::End(TagEnd::TableCell) => row.push(take(&mut text)),
            Event::End(TagEnd::TableHead | TagEnd::TableRow) => grid.push(take(&mut row)),
            Event::End(TagEnd::Table) => blocks.push(Block::Table(take(&mut grid))),
            _ => {}
        }
    }
    blocks
}
