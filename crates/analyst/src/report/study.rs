//! What every section works with: the table, its outline, and guarded queries that are kept on record.

use std::cell::RefCell;

use asktab_llm::Told;
use asktab_protocol::{Catalog, ColumnType, Failure, Row, Table, Value};
use asktab_report::{Chart, Exhibit, Figure, Grid, Section, SectionKind, Series, Shape};
use asktab_resolver::inquiry::{Formula, Subject};
use asktab_resolver::outline::{MeasureKind, Measured, Outline};
use asktab_sql::{quote_name, quote_text};

use super::energy::Meter;
use crate::Database;
use crate::deep::{Bench, Coverage, Stop};
use crate::voice::Voice;

pub(super) struct Study<'a, D> {
    pub bench: Bench<'a, D>,
    pub table: Table,
    /// It has a figure at least, and the first leads the report.
    pub outline: Outline,
    pub voice: Voice,
    pub time: Option<Time>,
    pub meter: Option<Meter>,
    pub sections: RefCell<Vec<Section>>,
    /// The sentences of the summary.
    pub leads: RefCell<Vec<Told>>,
    pub warnings: RefCell<Vec<String>>,
}

pub(super) struct Time {
    /// Quoted.
    pub clock: String,
    pub has_hours: bool,
    /// The leading figure over time.
    pub subject: Subject,
    pub data: Coverage,
}

/// `None` where the data has no such thing.
pub(super) type Written = Result<Option<Section>, Failure>;

impl<'a, D: Database> Study<'a, D> {
    pub fn new(database: &'a D, catalog: Catalog, table: Table, voice: Voice) -> Self {
        let mut outline = Outline::of(&table, voice.0);
        let count = Measured {
            name: voice.tell("Rows", &[]),
            unit: None,
            column: None,
            sql: "count(*)".to_owned(),
            kind: MeasureKind::Total,
        };
        outline.figures.push(count);
        let (sections, leads, warnings) = Default::default();
        Self {
            bench: Bench::new(database, catalog, voice.0),
            table,
            outline,
            voice,
            time: None,
            meter: None,
            sections,
            leads,
            warnings,
        }
    }

    pub fn lead(&self) -> &Measured {
        &self.outline.figures[0]
    }

    /// Amounts in different currencies are never added up, so the report keeps to one.
    fn condition(&self) -> Option<String> {
        let (column, currency) = self.outline.currency.as_ref()?;
        Some(format!("{} = {}", quote_name(column), quote_text(currency)))
    }

    /// What follows `FROM`.
    pub fn rows(&self, test: Option<&str>) -> String {
        let tests: Vec<String> =
            self.condition().into_iter().chain(test.map(str::to_owned)).collect();
        let table = quote_name(&self.table.name);
        if tests.is_empty() {
            table
        } else {
            format!("(SELECT * FROM {table} WHERE {})", tests.join(" AND "))
        }
    }

    pub async fn settle_time(&mut self) -> Result<(), Failure> {
        let Some(clock) = self.outline.clock.as_ref().and_then(|it| self.table.column(it)) else {
            return Ok(());
        };
        let (lead, condition) = (self.lead(), self.condition());
        let formula = Formula {
            table: &self.table.name,
            name: &lead.name,
            measure: &lead.sql,
            condition: condition.as_deref(),
            clock: Some(&clock.name),
            dimension: None,
        };
        let Ok(subject) = formula.subject(&self.bench.catalog, self.voice.0) else { return Ok(()) };
        let subject = Subject { name: lead.name.clone(), unit: lead.unit.clone(), ..subject };
        match self.bench.coverage(&subject).await {
            Ok(data) => {
                self.time = Some(Time {
                    clock: quote_name(&clock.name),
                    has_hours: clock.kind == ColumnType::Datetime,
                    subject,
                    data,
                })
            }
            Err(Stop::Failed(failure)) => return Err(failure),
            Err(_) => {}
        }
        self.bench.take_queries();
        Ok(())
    }

    pub async fn query(&self, sql: String) -> Result<Vec<Row>, Failure> {
        Ok(self.bench.run_whole(sql).await?.head)
    }

    /// The one row of an aggregate.
    pub async fn row(&self, sql: String) -> Result<Row, Failure> {
        Ok(self.query(sql).await?.concat())
    }

    /// A section that fails is left out, and the person is told. A lost engine ends the report.
    pub fn keep(&self, written: Written) -> Result<(), Failure> {
        let queries = self.bench.take_queries();
        match written {
            Ok(Some(section)) if section.queries.is_empty() => {
                self.sections.borrow_mut().push(Section { queries, ..section })
            }
            Ok(section) => self.sections.borrow_mut().extend(section),
            Err(failure) if failure.kind.is_passing() => {
                return Err(failure);
            }
            Err(failure) => {
                let cause = asktab_phrases::message(self.voice.0, &failure.message);
                self.warnings
                    .borrow_mut()
                    .push(self.voice.tell("A section is left out. {0}", &[&cause]));
            }
        }
        Ok(())
    }

    /// Gives the sentence, and has the summary repeat it.
    pub fn leading(&self, told: Told) -> String {
        let sentence = Voice::filled(&told);
        self.leads.borrow_mut().push(told);
        sentence
    }

    pub fn section(
        &self,
        kind: SectionKind,
        title: String,
        sentences: impl IntoIterator<Item = String>,
        exhibits: impl IntoIterator<Item = Exhibit>,
    ) -> Written {
        let is_drawn =
            |it: &Exhibit| !matches!(it, Exhibit::Chart(chart) if chart.fault().is_some());
        let exhibits = exhibits.into_iter().filter(is_drawn).collect();
        Ok(Some(Section {
            kind,
            title,
            text: self.voice.joined(sentences),
            exhibits,
            ..Section::default()
        }))
    }

    /// "Total Revenue", and never "Total Total".
    pub fn name(&self, measured: &Measured) -> String {
        let worded = |name: &str| match measured.kind {
            MeasureKind::Total if measured.sql != "count(*)" => {
                self.voice.tell("Total {0}", &[name])
            }
            MeasureKind::Average => self.voice.tell("Average {0}", &[name]),
            _ => name.to_owned(),
        };
        let says_so = measured.name.to_lowercase().contains(worded("").to_lowercase().trim());
        if says_so { measured.name.clone() } else { worded(&measured.name) }
    }

    /// A dash for a blank.
    pub fn shown(&self, cell: &Value, unit: Option<&str>) -> String {
        cell.as_f64().map_or("–".to_owned(), |it| self.voice.figure(it, unit))
    }

    pub fn tile(&self, label: String, cell: &Value, unit: Option<&str>) -> Option<Figure> {
        Some(Figure {
            label,
            value: cell.as_f64()?,
            unit: unit.map(str::to_owned),
            shown: self.shown(cell, unit),
        })
    }
}

/// A label and its figure.
pub(super) type Point = (String, Option<f64>);

pub(super) fn chart(
    shape: Shape,
    caption: String,
    unit: Option<&str>,
    points: &[Point],
) -> Exhibit {
    let (labels, values) = points.iter().cloned().unzip();
    Exhibit::Chart(Chart {
        series: vec![Series { name: caption.clone(), values }],
        caption,
        unit: unit.map(str::to_owned),
        shape,
        labels,
    })
}

/// The first `labels` columns are words, and the rest figures.
pub(super) fn grid(
    header: impl IntoIterator<Item = String>,
    labels: usize,
    rows: impl IntoIterator<Item = Vec<String>>,
) -> Exhibit {
    let columns = header.into_iter().enumerate().map(|(at, name)| (name, at >= labels)).collect();
    Exhibit::Table(Grid { columns, rows: rows.into_iter().collect() })
}

/// The highest point and the lowest, unless all are level.
pub(super) fn extremes(points: &[Point]) -> Option<[(&str, f64); 2]> {
    let filled = || points.iter().filter_map(|(label, value)| Some((label.as_str(), (*value)?)));
    let (high, low) = (
        filled().max_by(|a, b| a.1.total_cmp(&b.1))?,
        filled().min_by(|a, b| a.1.total_cmp(&b.1))?,
    );
    (high.1 > low.1).then_some([high, low])
}
