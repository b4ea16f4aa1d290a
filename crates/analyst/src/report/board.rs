//! Answers as sections of a report.

use asktab_protocol::{ChartKind, ChartSpec, ColumnType, Language, ResultSet, Value};
use asktab_report::{Chart, Exhibit, Grid, Report, Section, SectionKind, Series, Shape};
use asktab_text::format_value;

use crate::Answer;
use crate::voice::Voice;

const MOST_ROWS: usize = 20;
const MOST_COLUMNS: usize = 8;
const MOST_SERIES: usize = 8;
const MOST_BARS: usize = 30;
const MOST_POINTS: usize = 1_500;

/// Each pinned answer comes with its title.
pub fn board_report(pins: &[(String, Answer)], language: Language) -> Report {
    let voice = Voice(language);
    let section = |(title, answer): &(String, Answer)| {
        let remarks = answer
            .warnings
            .iter()
            .chain(&answer.notes)
            .map(|it| asktab_phrases::message(language, it));
        let cut = answer
            .result
            .as_ref()
            .filter(|it| it.row_count > MOST_ROWS as u64 || it.columns.len() > MOST_COLUMNS)
            .map(|it| {
                let [rows, columns] =
                    [(it.row_count as usize, MOST_ROWS), (it.columns.len(), MOST_COLUMNS)]
                        .map(|(all, most)| [all.min(most), all].map(|it| voice.number(it as f64)));
                voice.tell(
                    "The table shows {0} of {1} rows, and {2} of {3} columns.",
                    &[&rows[0], &rows[1], &columns[0], &columns[1]],
                )
            });
        let cited = answer.citations.iter().zip(1..).map(|(it, nth)| {
            format!(
                "[{nth}] {}: {}",
                crate::cited_place(it, language),
                it.passage.text.replace('\n', " ")
            )
        });
        let lines = [answer.text.clone()]
            .into_iter()
            .chain(answer.reading.clone())
            .chain(remarks)
            .chain(cut)
            .chain(cited);
        Section {
            kind: SectionKind::Answer,
            title: title.clone(),
            text: Vec::from_iter(lines).join("\n"),
            exhibits: exhibits(answer, title, voice),
            queries: Vec::from_iter(answer.result.as_ref().map(|it| it.sql.clone())),
            ..Section::default()
        }
    };
    Report {
        title: voice.tell("Report", &[]),
        subtitle: String::new(),
        language,
        sections: pins.iter().map(section).collect(),
    }
}

/// Its chart, where a report can draw that kind whole, and its first rows.
pub(super) fn exhibits(answer: &Answer, caption: &str, voice: Voice) -> Vec<Exhibit> {
    let unit_of = |name: &String| {
        let place = answer.result.as_ref()?.columns.iter().position(|it| it.name == *name)?;
        answer.units.get(place)?.clone()
    };
    let drawn = answer.chart.as_ref().zip(answer.drawn()).and_then(|(spec, rows)| {
        let unit = spec
            .y
            .first()
            .and_then(unit_of)
            .filter(|own| spec.y.iter().all(|it| unit_of(it).as_ref() == Some(own)));
        Some(Chart { caption: caption.to_owned(), unit, ..chart(spec, rows, voice)? })
    });
    let rows = answer
        .result
        .as_ref()
        .filter(|it| it.row_count > 0)
        .map(|it| grid(it, &answer.units, voice));
    drawn
        .filter(|it| it.fault().is_none())
        .map(Exhibit::Chart)
        .into_iter()
        .chain(rows.map(Exhibit::Table))
        .collect()
}

fn written(cell: &Value, kind: ColumnType, voice: Voice) -> String {
    match cell {
        Value::Int(1_800..=2_200) => cell.to_string(),
        Value::Float(number) => voice.number(*number),
        Value::Text(_) if kind.is_temporal() => voice.date(cell),
        _ => format_value(cell, kind, voice.0).chars().take(200).collect(),
    }
}

fn grid(result: &ResultSet, units: &[Option<String>], voice: Voice) -> Grid {
    let fields = &result.columns[..result.columns.len().min(MOST_COLUMNS)];
    let header = |(at, field): (usize, &asktab_protocol::Field)| {
        let unit = units.get(at).and_then(Option::as_ref).filter(|it| !field.name.contains(*it));
        (
            unit.map_or(field.name.clone(), |it| format!("{} ({it})", field.name)),
            field.kind == ColumnType::Number,
        )
    };
    let rows = result.head.iter().take(MOST_ROWS).map(|row| {
        row.iter().zip(fields).map(|(cell, it)| written(cell, it.kind, voice)).collect()
    });
    Grid { columns: fields.iter().enumerate().map(header).collect(), rows: rows.collect() }
}

fn chart(spec: &ChartSpec, rows: &ResultSet, voice: Voice) -> Option<Chart> {
    let place = |name: &String| rows.columns.iter().position(|it| it.name == *name);
    let texts = |at: usize| {
        Vec::from_iter(rows.head.iter().map(|row| {
            if row[at] == Value::Null {
                voice.label(&row[at])
            } else {
                written(&row[at], rows.columns[at].kind, voice)
            }
        }))
    };
    let series = |name: &String| {
        Some(Series {
            name: name.clone(),
            values: place(name).map(|at| rows.head.iter().map(|row| row[at].as_f64()).collect())?,
        })
    };
    let (mut labels, x) = (texts(place(&spec.x)?), place(&spec.x)?);
    let shape = match spec.kind {
        _ if !rows.is_complete() || rows.head.len() > MOST_POINTS || spec.facet.is_some() => {
            return None;
        }
        ChartKind::Line | ChartKind::Area => Shape::Line,
        ChartKind::Scatter => Shape::Scatter,
        ChartKind::Heatmap => Shape::Heatmap,
        ChartKind::Histogram => Shape::Columns,
        ChartKind::Bar if asktab_chart::runs_over_time(spec, rows) => Shape::Columns,
        ChartKind::Bar
        | ChartKind::Pie
        | ChartKind::Waterfall
        | ChartKind::Combo
        | ChartKind::Map => Shape::Bars,
        ChartKind::Box | ChartKind::Pivot => return None,
    };
    let names = [&spec.x]
        .into_iter()
        .filter(|_| shape == Shape::Scatter)
        .chain(&spec.y)
        .chain(&spec.marks)
        .chain(spec.band.iter().flatten());
    let mut all: Vec<Series> = names.map(series).collect::<Option<_>>()?;
    if let Some(split) = spec.series.as_ref().filter(|_| shape != Shape::Scatter) {
        let (figures, keys) = (all.first()?.values.clone(), texts(place(split)?));
        let mut order: Vec<usize> = (0..labels.len()).collect();
        if shape != Shape::Bars {
            order.sort_by(|a, b| {
                rows.head[*a][x]
                    .as_f64()
                    .partial_cmp(&rows.head[*b][x].as_f64())
                    .unwrap_or(std::cmp::Ordering::Equal)
                    .then(rows.head[*a][x].as_str().cmp(&rows.head[*b][x].as_str()))
            });
        }
        let along = distinct(order.iter().map(|it| &labels[*it]));
        let cell = |key: &String, label: &String| {
            (0..keys.len())
                .find(|it| keys[*it] == *key && labels[*it] == *label)
                .and_then(|it| figures[it])
        };
        let splits = Some(distinct(keys.iter())).filter(|it| it.len() <= MOST_BARS)?;
        all = splits
            .into_iter()
            .map(|name| Series { values: along.iter().map(|it| cell(&name, it)).collect(), name })
            .collect();
        labels = along;
    }
    all.retain(|it| it.values.iter().any(Option::is_some));
    let fits = match shape {
        Shape::Bars => labels.len() * all.len() <= 2 * MOST_BARS,
        Shape::Heatmap => true,
        _ => all.len() <= MOST_SERIES,
    };
    fits.then(|| Chart { caption: String::new(), unit: None, shape, labels, series: all })
}

fn distinct<'a>(texts: impl Iterator<Item = &'a String>) -> Vec<String> {
    let mut seen = std::collections::HashSet::new();
    texts.filter(|it| seen.insert(*it)).cloned().collect()
}
