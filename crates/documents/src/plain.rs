//! Plain text: paragraphs between blank lines, or one on each line.

use crate::Block;

const LONGEST_HEADING_CHARS: usize = 70;
/// No editor wraps lines this long, so each is a paragraph.
const UNWRAPPED_BYTES: usize = 200;

fn ends_sentence(line: &str) -> bool {
    line.ends_with(['.', '!', '?', ';', ',', '。', '！', '？', '；'])
}

pub fn blocks(text: &str) -> Vec<Block> {
    let is_rule = |line: &&str| line.len() > 2 && line.chars().all(|it| "-=_*".contains(it));
    let text = text.replace("\r\n", "\n");
    let lines: Vec<&str> =
        text.split(['\n', '\r']).map(str::trim).filter(|it| !is_rule(it)).collect();
    let paragraphs = lines.chunk_by(|line, next| {
        let is_whole =
            ends_sentence(line) && (line.len() > UNWRAPPED_BYTES || line.ends_with('。'));
        !line.is_empty() && !next.is_empty() && !is_whole
    });
    let mut blocks = Vec::new();
    for mut lines in paragraphs.filter(|it| !it[0].is_empty()) {
        let (first, next) = (lines[0], lines.get(1));
        let is_short = first.chars().count() <= LONGEST_HEADING_CHARS
            && next.is_none_or(|it| it.len() > 2 * first.len());
        // "price: in tenge" is an entry of a list.
        if is_short
            && !ends_sentence(first)
            && ![": ", " - ", " – ", " — ", " = ", "："].iter().any(|it| first.contains(it))
        {
            blocks.push(Block::Heading(first.trim_start_matches(['#', ' ']).to_owned()));
            lines = &lines[1..];
        }
        blocks.push(Block::Paragraph(lines.join("\n")));
    }
    blocks
}
