//! Cuts a document into passages that are short enough to cite.

use asktab_protocol::Passage;

use crate::Block;

const MOST_BYTES: usize = 1_200;

pub fn of(blocks: &[Block]) -> Vec<Passage> {
    let (mut passages, mut place) = (Vec::new(), Passage::default());
    // A heading with nothing under it may be a short line of the text, and must not be lost.
    let mut bare_heading = None;
    for block in blocks {
        let text = match block {
            Block::Page(number) => {
                place.page = Some(*number);
                continue;
            }
            Block::Heading(text) => {
                passages.extend(bare_heading.replace(Passage {
                    heading: None,
                    text: text.clone(),
                    ..place.clone()
                }));
                place.heading = Some(text[..text.floor_char_boundary(MOST_BYTES / 4)].to_owned());
                continue;
            }
            Block::Paragraph(text) => text.clone(),
            Block::Table(grid) => Vec::from_iter(grid.iter().map(|row| row.join(" | "))).join("\n"),
        };
        for piece in pieces(text.trim()) {
            bare_heading.take_if(|it| place.heading.as_ref() == Some(&it.text));
            passages.extend(bare_heading.take());
            passages.push(Passage { text: piece.to_owned(), ..place.clone() });
        }
    }
    passages.extend(bare_heading);
    passages.retain(|it| it.text.contains(char::is_alphanumeric));
    passages
}

/// Cut at the end of a line, or else of a sentence, or else of a word.
fn pieces(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let window = &rest[..rest.floor_char_boundary(MOST_BYTES)];
        let after =
            |mark: &&str| Some(window.rfind(mark).filter(|at| *at > MOST_BYTES / 3)? + mark.len());
        let cut = [".\n", "\n", ". ", "。", " "]
            .iter()
            .find_map(after)
            .filter(|_| window.len() < rest.len());
        let piece;
        (piece, rest) = rest.split_at(cut.unwrap_or(window.len()));
        (!piece.is_empty()).then(|| piece.trim())
    })
}
