//! What every section works with: the table, its outline, and guarded queries that are kept on record.

use std::cell::RefCell;

use asktab_llm::Told;
use asktab_protocol::{ColumnType, Failure, Row, Table, Value};
use asktab_query::{Expr, Note, Query, Select};
use asktab_report::{Chart, Exhibit, Figure, Grid, Section, SectionKind, Series, Shape};
use asktab_resolver::outline::{MeasureKind, Measured, Outline};
use asktab_semantic::Aggregate;

use super::energy::Meter;
use crate::Database;
use crate::deep::{Coverage, Metric, QueryContext, Stop, kept_rows};
use crate::voice::Voice;

pub(super) struct Study<'a, D> {
    pub context: QueryContext<'a, D>,
    pub table: Table,
    /// It has a figure at least, and the first leads the report.
    pub outline: Outline,
    pub voice: Voice,
    /// What a row must meet to be in any figure.
    filter: Vec<Expr>,
    /// The compiler's rules that every figure follows.
    pub notes: Vec<Note>,
    pub time: Option<Time>,
    pub meter: Option<Meter>,
    pub sections: RefCell<Vec<Section>>,
    /// The sentences of the summary.
    pub leads: RefCell<Vec<Told>>,
    pub warnings: RefCell<Vec<String>>,
}

pub(super) struct Time {
    pub clock: Expr,
    pub has_hours: bool,
    /// The leading figure over time.
    pub metric: Metric,
    pub data: Coverage,
}

/// `None` where the data has no such thing.
pub(super) type Written = Result<Option<Section>, Failure>;

impl<'a, D: Database> Study<'a, D> {
    pub fn new(context: QueryContext<'a, D>, table: Table) -> Self {
        let voice = context.voice();
        let mut outline = Outline::of(&table, voice.0);
        // Amounts in different currencies are never added up, so the report keeps to one.
        let currency = outline
            .currency
            .iter()
            .map(|(column, it)| Expr::column(column).holds(&it.as_str().into()));
        let (mut filter, mut notes) = (Vec::from_iter(currency), Vec::new());
        outline.figures.push(Measured {
            name: voice.tell("Rows", &[]),
            unit: None,
            column: None,
            figure: Expr::count_rows(),
            kind: MeasureKind::Total,
        });
        outline.figures.retain_mut(|measured| {
            let alone =
                Select::of([measured.figure.clone()]).keep(filter.clone()).on_table(&table.name);
            let Ok(compiled) = context.tables.compile(&alone) else { return false };
            // Most sections add a figure up over time, which a stock does not allow.
            if compiled.notes.iter().any(|it| matches!(it, Note::LastValue { .. })) {
                match &mut measured.figure {
                    Expr::Call(call) if measured.kind == MeasureKind::Total => {
                        call.function = Aggregate::Average.into()
                    }
                    _ => return false,
                }
                measured.kind = MeasureKind::Average;
            }
            filter.extend(kept_rows(&compiled.notes));
            let is_split = compiled.has_currencies;
            notes
                .extend(compiled.notes.into_iter().filter(|it| matches!(it, Note::LeftOut { .. })));
            !is_split
        });
        let (sections, leads, warnings) = Default::default();
        Self {
            context,
            table,
            outline,
            voice,
            filter,
            notes,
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

    /// The select over the rows that the report is about.
    pub fn over_rows(&self, select: Select) -> Query {
        select.keep(self.filter.clone()).on_table(&self.table.name)
    }

    /// The leading figure, under its name.
    pub fn lead_select(&self) -> Select {
        Select::of([self.lead().figure.clone().named(self.name(self.lead()))])
    }

    pub async fn settle_time(&mut self) -> Result<(), Failure> {
        let Some(column) = self.outline.clock.as_ref().and_then(|it| self.table.column(it)) else {
            return Ok(());
        };
        let (lead, clock, reader) =
            (self.lead(), Expr::column(&column.name), self.context.reader());
        let over_time = self.over_rows(
            Select::of([lead.figure.clone().named(&lead.name)]).group_by([clock.clone()]),
        );
        let Ok(metric) = reader.subject(&over_time, None).and_then(|it| reader.metric(&it.0))
        else {
            return Ok(());
        };
        let metric = Metric { unit: lead.unit.clone(), ..metric };
        match self.context.coverage(&metric).await {
            Ok(data) => {
                self.time = Some(Time {
                    clock,
                    has_hours: column.kind == ColumnType::Datetime,
                    metric,
                    data,
                })
            }
            Err(Stop::Failed(failure)) => return Err(failure),
            Err(_) => {}
        }
        self.context.take_queries();
        Ok(())
    }

    pub async fn query(&self, query: Query) -> Result<Vec<Row>, Failure> {
        Ok(self.context.run(&query).await?.head)
    }

    /// The one row of an aggregate.
    pub async fn row(&self, query: Query) -> Result<Row, Failure> {
        Ok(self.query(query).await?.concat())
    }

    /// A section that fails is left out, and the person is told. A lost engine ends the report.
    pub fn keep(&self, written: Written) -> Result<(), Failure> {
        let queries = self.context.take_queries();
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
            MeasureKind::Total if measured.figure != Expr::count_rows() => {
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
