//! A chart as plain marks, which HTML and LaTeX both draw. So a report needs no script, and the two
//! show the same picture.

mod plots;
mod scale;

use asktab_protocol::Language;

use crate::{Chart, Shape};

pub const WIDTH: f64 = 640.0;
pub const LETTER_HEIGHT: f64 = 11.0;

pub type Colour = [u8; 3];
pub type Point = (f64, f64);

const INK: Colour = [0x1b, 0x24, 0x22];
const MUTED: Colour = [0x5b, 0x67, 0x64];
const RULE: Colour = [0xdf, 0xe3, 0xdf];
const WHITE: Colour = [0xff; 3];
const PALETTE: [Colour; 8] = [
    [0x0f, 0x76, 0x6e],
    [0xe0, 0x8a, 0x1e],
    [0x4f, 0x6b, 0xd8],
    [0xc8, 0x49, 0x7c],
    [0x6b, 0xa5, 0x3a],
    [0x8a, 0x5c, 0xd0],
    [0x2a, 0xa6, 0xc4],
    [0x7c, 0x8a, 0x86],
];

#[derive(Clone, Copy)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

/// Places count from the top left. Text is centred on its height.
pub enum Mark {
    Block(Point, Point, Colour),
    Stroke(Vec<Point>, f64, Colour),
    Dot(Point, f64, Colour),
    Text(Point, Anchor, String, Colour),
}

pub struct Picture {
    pub height: f64,
    pub marks: Vec<Mark>,
    language: Language,
}

pub fn draw(chart: &Chart, language: Language) -> Option<Picture> {
    let mut picture =
        chart.fault().is_none().then(|| Picture { height: 0.0, marks: Vec::new(), language })?;
    match chart.shape {
        Shape::Line | Shape::Columns => picture.upright(chart),
        Shape::Bars => picture.bars(chart),
        Shape::Heatmap => picture.heatmap(chart),
        Shape::Scatter => picture.scatter(chart),
    }
    Some(picture)
}

fn colour(series: usize) -> Colour {
    PALETTE[series % PALETTE.len()]
}

/// An estimate that errs wide, since the font is the reader's.
fn text_width(text: &str) -> f64 {
    text.chars()
        .map(|it| {
            if it >= '\u{2e80}' {
                1.0
            } else if it.is_ascii() {
                0.6
            } else {
                0.66
            }
        })
        .sum::<f64>()
        * LETTER_HEIGHT
}

fn widest<'a>(texts: impl IntoIterator<Item = &'a String>) -> f64 {
    texts.into_iter().map(|it| text_width(it)).fold(0.0, f64::max)
}

fn clipped(text: &str, room: f64) -> String {
    if text_width(text) <= room + 0.01 {
        return text.to_owned();
    }
    let ends = text
        .char_indices()
        .map(|(at, _)| at)
        .take_while(|at| text_width(&text[..*at]) + LETTER_HEIGHT <= room);
    format!("{}…", &text[..ends.last().unwrap_or(0)])
}
