//! A report as HTML. `maud` escapes every text, and nothing here needs a script or an inline style.

use asktab_protocol::Language;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::draw::{Anchor, Colour, LETTER_HEIGHT, Mark, WIDTH, draw};
use crate::{Chart, Exhibit, Grid, Report, Section};

const STYLES: &str = include_str!("../../../public/styles/report.css");

/// One file that fetches nothing.
pub fn html(report: &Report) -> String {
    let page = html! {
        (DOCTYPE)
        html lang=(report.language.tag()) {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                title { (report.title) }
                style { (PreEscaped(STYLES)) }
            }
            body { (PreEscaped(body_html(report))) }
        }
    };
    page.into_string()
}

pub fn body_html(report: &Report) -> String {
    let markup = html! {
        main.report lang=(report.language.tag()) {
            header { h1 { (report.title) } p { (report.subtitle) } }
            @for section in &report.sections {
                section {
                    h2 { (section.title) }
                    @for paragraph in section.paragraphs() { p { (paragraph) } }
                    (PreEscaped(exhibits_html(section, report.language)))
                }
            }
            (PreEscaped(appendix_html(report)))
        }
    };
    markup.into_string()
}

/// What stands under a section's words.
pub fn exhibits_html(section: &Section, language: Language) -> String {
    let markup = html! {
        @if !section.figures.is_empty() {
            dl { @for figure in &section.figures { div { dt { (figure.label) } dd { (figure.shown) } } } }
        }
        @for exhibit in &section.exhibits {
            @match exhibit {
                Exhibit::Chart(own) => (chart(own, language).unwrap_or_default()),
                Exhibit::Table(grid) => (table(grid)),
            }
        }
    };
    markup.into_string()
}

pub fn appendix_html(report: &Report) -> String {
    let markup = html! {
        @if report.appendix().next().is_some() {
            section.appendix {
                h2 { (report.appendix_title()) }
                @for section in report.appendix() {
                    h3 { (section.title) }
                    @for query in &section.queries { pre { (query) } }
                }
            }
        }
    };
    markup.into_string()
}

fn table(grid: &Grid) -> Markup {
    html! {
        div.sideways tabindex="0" {
            table {
                thead { tr { @for (name, is_figure) in &grid.columns { th.number[*is_figure] { (name) } } } }
                tbody {
                    @for row in &grid.rows {
                        tr { @for (cell, is_figure) in grid.cells(row) { td.number[is_figure] { (cell) } } }
                    }
                }
            }
        }
    }
}

fn chart(chart: &Chart, language: Language) -> Option<Markup> {
    let picture = draw(chart, language)?;
    Some(html! {
        figure {
            figcaption { (chart.title()) }
            div.sideways tabindex="0" {
                svg viewBox=(format!("0 0 {WIDTH} {:.0}", picture.height)) font-size=(LETTER_HEIGHT) role="img" aria-label=(chart.title()) {
                    @for own in &picture.marks { (mark(own)) }
                }
            }
        }
    })
}

fn mark(mark: &Mark) -> Markup {
    let paint = |[red, green, blue]: &Colour| format!("#{red:02x}{green:02x}{blue:02x}");
    let short = |number: f64| format!("{number:.1}");
    match mark {
        Mark::Block(from, to, colour) => html! {
            rect x=(short(from.0.min(to.0))) y=(short(from.1.min(to.1))) width=(short((to.0 - from.0).abs())) height=(short((to.1 - from.1).abs())) fill=(paint(colour)) {}
        },
        Mark::Stroke(points, width, colour) => html! {
            polyline points=(String::from_iter(points.iter().map(|(x, y)| format!("{x:.1},{y:.1} ")))) fill="none" stroke=(paint(colour)) stroke-width=(width) stroke-linejoin="round" {}
        },
        Mark::Dot((x, y), radius, colour) => {
            html! { circle cx=(short(*x)) cy=(short(*y)) r=(radius) fill=(paint(colour)) {} }
        }
        Mark::Text((x, y), anchor, text, colour) => {
            let anchor = match anchor {
                Anchor::Start => "start",
                Anchor::Middle => "middle",
                Anchor::End => "end",
            };
            html! { text x=(short(*x)) y=(short(y + 0.35 * LETTER_HEIGHT)) text-anchor=(anchor) fill=(paint(colour)) { (text) } }
        }
    }
}
