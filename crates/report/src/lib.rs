//! A finished report, and its forms. Nothing here computes a figure.
//!
//! Saved work holds these types as JSON, so they are released, and may come from a stranger.

mod draw;
mod evaluate;
mod html;
mod latex;

use asktab_protocol::Language;
use serde::{Deserialize, Serialize};

pub use evaluate::{Score, Truth, evaluate};
pub use html::{appendix_html, body_html, exhibits_html, html};
pub use latex::latex;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub title: String,
    pub subtitle: String,
    pub language: Language,
    pub sections: Vec<Section>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Section {
    pub kind: SectionKind,
    pub title: String,
    /// A paragraph on each line.
    pub text: String,
    pub figures: Vec<Figure>,
    pub exhibits: Vec<Exhibit>,
    /// The appendix lists them.
    pub queries: Vec<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SectionKind {
    #[default]
    Summary,
    Headline,
    Trend,
    Returns,
    DailyPattern,
    WeeklyPattern,
    SeasonalPattern,
    Breakdown,
    Distribution,
    Correlation,
    Anomalies,
    Change,
    Quality,
    /// A pinned answer.
    Answer,
}

/// A headline figure.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Figure {
    pub label: String,
    pub value: f64,
    pub unit: Option<String>,
    /// Rounded, with its unit.
    pub shown: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Exhibit {
    Chart(Chart),
    Table(Grid),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Grid {
    /// Each name, with whether its column holds figures.
    pub columns: Vec<(String, bool)>,
    pub rows: Vec<Vec<String>>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Chart {
    pub caption: String,
    pub unit: Option<String>,
    pub shape: Shape,
    /// One for each value of a series.
    pub labels: Vec<String>,
    pub series: Vec<Series>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Shape {
    /// A point with no neighbour is drawn as a dot.
    Line,
    Columns,
    Bars,
    /// A row for each series.
    Heatmap,
    /// The first series runs across, and the second up.
    Scatter,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Series {
    pub name: String,
    pub values: Vec<Option<f64>>,
}

impl Section {
    pub fn paragraphs(&self) -> impl Iterator<Item = &str> {
        self.text.lines().filter(|line| !line.trim().is_empty())
    }
}

impl Chart {
    pub fn title(&self) -> String {
        match self.unit.as_ref().filter(|unit| !self.caption.contains(&format!("({unit})"))) {
            Some(unit) => format!("{} ({unit})", self.caption),
            None => self.caption.clone(),
        }
    }

    /// Why it cannot be drawn, if it cannot.
    pub fn fault(&self) -> Option<&'static str> {
        let mut values = self.series.iter().flat_map(|it| it.values.iter().flatten()).peekable();
        if values.peek().is_none() {
            Some("it has no value")
        } else if !values.all(|it| it.abs() < 1e300) {
            Some("a value is too large")
        } else if self.series.iter().any(|it| it.values.len() != self.labels.len()) {
            Some("its values and labels differ in number")
        } else {
            (self.shape == Shape::Scatter && self.series.len() != 2)
                .then_some("a scatter needs two series")
        }
    }
}

impl Grid {
    /// With one cell for each column, whatever the row holds.
    fn cells<'a>(&'a self, row: &'a [String]) -> impl Iterator<Item = (&'a str, bool)> {
        self.columns
            .iter()
            .enumerate()
            .map(|(at, column)| (row.get(at).map_or("", String::as_str), column.1))
    }
}

impl Report {
    fn appendix_title(&self) -> &'static str {
        asktab_phrases::prose(self.language, "Appendix: the SQL of each section")
    }

    /// What the summary quotes of the section goes with it.
    pub fn remove_section(&mut self, place: usize) {
        let gone = self.sections.remove(place).text;
        let Some(summary) = self.sections.iter_mut().find(|it| it.kind == SectionKind::Summary)
        else {
            return;
        };
        // A full stop may also end an abbreviation, so the longest stretches are tried first.
        let is_end = |(at, mark): &(usize, &str)| {
            *mark == "。" || !gone[at + 1..].starts_with(|it: char| !it.is_whitespace())
        };
        let ends = gone.match_indices(['.', '。']).filter(is_end).map(|(at, mark)| at + mark.len());
        let ends = Vec::from_iter([0].into_iter().chain(ends));
        let mut start = 0;
        while start + 1 < ends.len() {
            let stretch = |end: &usize| gone[ends[start]..ends[*end]].trim();
            let quoted = (start + 1..ends.len()).rfind(|it| summary.text.contains(stretch(it)));
            quoted.iter().for_each(|it| {
                summary.text = summary.text.replacen(stretch(it), "", 1).replace("  ", " ")
            });
            start = quoted.unwrap_or(start + 1);
        }
    }

    pub fn without_appendix(mut self) -> Self {
        self.sections.iter_mut().for_each(|it| it.queries.clear());
        self
    }

    fn appendix(&self) -> impl Iterator<Item = &Section> {
        self.sections.iter().filter(|it| !it.queries.is_empty())
    }
}
