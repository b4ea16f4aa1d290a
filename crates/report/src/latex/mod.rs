//! A report as one LaTeX file, with its charts in TikZ. It compiles with pdfLaTeX and XeLaTeX.

mod text;

use std::fmt::Write;

use asktab_protocol::Language;

use self::text::{escaped, preamble};
use crate::draw::{Anchor, Colour, Mark, Point, WIDTH, draw};
use crate::{Chart, Exhibit, Figure, Grid, Report};

const FIGURES_IN_A_ROW: usize = 3;
/// A table this short stays on one page.
const UNBROKEN_ROWS: usize = 12;
/// A column of longer cells gets no more room, and wraps.
const WIDEST_COLUMN_CHARS: usize = 40;

pub fn latex(report: &Report) -> String {
    let mut body =
        format!("\\reporttitle{{{}}}{{{}}}\n", escaped(&report.title), escaped(&report.subtitle));
    for section in &report.sections {
        body += &format!("\n\\heading{{{}}}\n", escaped(&section.title));
        body.extend(section.paragraphs().map(|it| escaped(it) + "\n\n"));
        body.extend(section.figures.chunks(FIGURES_IN_A_ROW).map(figures));
        body.extend(section.exhibits.iter().filter_map(|exhibit| match exhibit {
            Exhibit::Chart(own) => chart(own, report.language),
            Exhibit::Table(grid) => (!grid.columns.is_empty()).then(|| table(grid)),
        }));
    }
    for (section, nth) in report.appendix().zip(0..) {
        if nth == 0 {
            body += &format!("\n\\clearpage\\heading{{{}}}\n", escaped(report.appendix_title()));
        }
        body += &format!("\n\\subsubsection*{{{}}}\n", escaped(&section.title));
        for query in &section.queries {
            let indented = |line: &str| {
                format!(
                    "\\mbox{{}}{}{}",
                    "~".repeat(line.len() - line.trim_start().len()),
                    escaped(line.trim_start())
                )
            };
            let lines = query.lines().filter(|it| !it.trim().is_empty()).map(indented);
            body += &format!("\\query{{{}}}\n", Vec::from_iter(lines).join("\\newline\n"));
        }
    }
    format!("{}\\begin{{document}}\n{body}\\end{{document}}\n", preamble(&body))
}

fn figures(row: &[Figure]) -> String {
    let tiles =
        row.iter().map(|it| format!("\\tile{{{}}}{{{}}}", escaped(&it.label), escaped(&it.shown)));
    Vec::from_iter(tiles).join("%\n") + "\\par\n"
}

fn table(grid: &Grid) -> String {
    let length =
        |text: &str| text.chars().map(|it| 1 + usize::from(it >= '\u{2e80}')).sum::<usize>();
    let width = |at: usize| {
        let cells = grid.rows.iter().filter_map(|row| row.get(at)).map(String::as_str);
        cells
            .chain(grid.columns[at].0.split(' '))
            .map(length)
            .max()
            .unwrap_or(0)
            .clamp(4, WIDEST_COLUMN_CHARS) as f64
            + 3.0
    };
    let whole: f64 = (0..grid.columns.len()).map(width).sum();
    let columns = grid.columns.iter().enumerate().map(|(at, (_, is_figure))| {
        format!("{}{{{:.3}}}", if *is_figure { 'R' } else { 'L' }, width(at) / whole - 0.0005)
    });
    let end = if grid.rows.len() <= UNBROKEN_ROWS {
        " \\tabularnewline*\n"
    } else {
        " \\tabularnewline\n"
    };
    let line = |cells: Vec<String>| cells.join(" & ") + end;
    let header = line(
        grid.columns.iter().map(|(name, _)| format!("\\textbf{{{}}}", escaped(name))).collect(),
    );
    let rows =
        grid.rows.iter().map(|row| line(grid.cells(row).map(|(cell, _)| escaped(cell)).collect()));
    format!(
        "{{\\footnotesize\\begin{{longtable}}{{{}}}\n{header}\\hline\\endhead\n{}\\end{{longtable}}}}\n",
        String::from_iter(columns),
        String::from_iter(rows)
    )
}

fn chart(chart: &Chart, language: Language) -> Option<String> {
    let picture = draw(chart, language)?;
    let paint =
        |[red, green, blue]: &Colour| format!("{{rgb,255:red,{red};green,{green};blue,{blue}}}");
    let at = |(x, y): &Point| format!("({x:.1},{y:.1})");
    let mut marks =
        format!("\\useasboundingbox (0,0) rectangle {};\n", at(&(WIDTH, picture.height)));
    for mark in &picture.marks {
        match mark {
            Mark::Block(from, to, colour) => writeln!(
                marks,
                "\\fill[color={}] {} rectangle {};",
                paint(colour),
                at(from),
                at(to)
            ),
            Mark::Stroke(points, width, colour) => {
                writeln!(
                    marks,
                    "\\draw[color={},line width={:.2}mm] {};",
                    paint(colour),
                    width / 4.0,
                    Vec::from_iter(points.iter().map(at)).join("\n--")
                )
            }
            Mark::Dot(centre, radius, colour) => writeln!(
                marks,
                "\\fill[color={}] {} circle ({:.2}mm);",
                paint(colour),
                at(centre),
                radius / 4.0
            ),
            Mark::Text(place, anchor, text, colour) => {
                let anchor = match anchor {
                    Anchor::Start => "mid west",
                    Anchor::Middle => "mid",
                    Anchor::End => "mid east",
                };
                writeln!(
                    marks,
                    "\\node[color={},anchor={anchor}] at {} {{{}}};",
                    paint(colour),
                    at(place),
                    escaped(text)
                )
            }
        }
        .ok()?;
    }
    Some(format!("\\begin{{chart}}{{{}}}\n{marks}\\end{{chart}}\n", escaped(&chart.title())))
}
