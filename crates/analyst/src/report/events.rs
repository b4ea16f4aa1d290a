//! Anomalies and the latest change, from the tools of deep analysis.

use asktab_protocol::{ColumnType, Failure};
use asktab_query::{Expr, RowFunction, Select};
use asktab_report::{Section, SectionKind};
use asktab_semantic::{Comparator, Grain, Period};

use super::board::exhibits;
use super::study::{Study, Written, grid};
use crate::deep::{Comparison, Outcome, Stop, number};
use crate::{Answer, Database};

/// In interquartile ranges: Tukey's outer fence.
const FENCE: f64 = 3.0;
const MOST_ROWS: u32 = 5;

impl<D: Database> Study<'_, D> {
    /// `None` where the data is too short for it.
    fn analysed(&self, outcome: Outcome) -> Result<Option<Answer>, Failure> {
        match outcome {
            Ok(findings) => Ok(findings.into_iter().next().map(|it| it.answer)),
            Err(Stop::Failed(failure)) => Err(failure),
            Err(_) => {
                self.context.take_queries();
                Ok(None)
            }
        }
    }

    fn of_analysis(&self, kind: SectionKind, title: String, answer: Answer) -> Written {
        let lead =
            self.leading(asktab_llm::Told { template: "{0}", values: vec![answer.text.clone()] });
        let has_rows = answer.result.as_ref().is_some_and(|it| it.row_count > 0);
        let remarks =
            answer.warnings.iter().chain(answer.notes.iter().filter(|_| has_rows)).cloned();
        let caption = if kind == SectionKind::Change {
            self.voice.tell("Change", &[])
        } else {
            self.name(self.lead())
        };
        let section = self.section(
            kind,
            title,
            [lead].into_iter().chain(remarks),
            exhibits(&answer, &caption, self.voice),
        )?;
        Ok(section
            .map(|it| Section { queries: Vec::from_iter(answer.result.map(|it| it.sql)), ..it }))
    }

    pub async fn anomalies(&self) -> Written {
        let title = self.voice.tell("Anomalies", &[]);
        if let Some(time) = &self.time {
            // A day that the data cuts short would pass for a dip.
            let days = time.span(Grain::Day).filter(|_| time.has_hours).unwrap_or_default();
            let found =
                self.context.anomalies(&time.metric, &time.data.within(days), None, None).await;
            if let Some(answer) = self.analysed(found)? {
                return self.of_analysis(SectionKind::Anomalies, title, answer);
            }
        }
        self.far_rows(title).await
    }

    /// With no history to judge by, rows are judged against each other.
    async fn far_rows(&self, title: String) -> Written {
        let (readings, voice) = (self.number_columns(), self.voice);
        let Some(reading) = readings.first().filter(|_| self.table.row_count >= 20) else {
            return Ok(None);
        };
        let (column, unit) = (|| reading.value.clone(), reading.unit.as_deref());
        let quartiles =
            Select::of([25, 75].map(|it| column().percentile(it).named(format!("p{it}"))));
        let quartiles = self.row(self.over_rows(quartiles)).await?;
        let (lower, upper) = (number(&quartiles[0]), number(&quartiles[1]));
        if upper <= lower {
            return Ok(None);
        }
        let (low, high) = (lower - FENCE * (upper - lower), upper + FENCE * (upper - lower));
        let tells_row =
            |it: &&asktab_protocol::Column| it.kind != ColumnType::Number && !it.stats.is_prose;
        let labels: Vec<_> = self.table.columns.iter().filter(tells_row).take(3).collect();
        let ends = [(Comparator::Less, low), (Comparator::Greater, high)];
        let is_far =
            Expr::any(ends.map(|(test, end)| Expr::compare(column(), test, Expr::number(end))));
        let count = self
            .row(self.over_rows(Select::of([Expr::count_rows().named("far")]).keep(is_far.clone())))
            .await?;
        let distance = column().apply(RowFunction::Number) - Expr::number((lower + upper) / 2.0);
        let shown = Select::of(
            [column()].into_iter().chain(labels.iter().map(|it| Expr::column(&it.name))),
        );
        let furthest =
            shown.keep(is_far).sort_down(distance.apply(RowFunction::Abs)).first(MOST_ROWS);
        let rows = self.query(self.over_rows(furthest)).await?;
        let Some(first) = rows.first() else {
            return self.section(SectionKind::Anomalies, title, [voice.tell("No value of {0} lies more than three interquartile ranges beyond the quartiles.", &[&reading.name])], []);
        };
        let sentence = voice.tell(
            "Rows in which {0} lies more than three interquartile ranges beyond the quartiles: {1}. The furthest is {2}.",
            &[&reading.name, &self.shown(&count[0], None), &self.shown(&first[0], unit)],
        );
        let line = |row: &Vec<_>| {
            let cells = labels.iter().zip(&row[1..]).map(|(column, cell)| {
                if column.kind.is_temporal() { voice.date(cell) } else { voice.label(cell) }
            });
            cells.chain([self.shown(&row[0], unit)]).collect()
        };
        let header = labels.iter().map(|it| it.name.clone()).chain([reading.name.clone()]);
        self.section(
            SectionKind::Anomalies,
            title,
            [sentence],
            [grid(header, labels.len(), rows.iter().map(line))],
        )
    }

    /// The last whole month against the one before, or failing that the like in other periods.
    pub async fn change(&self) -> Written {
        let Some(time) = &self.time else { return Ok(None) };
        let has_two =
            |grain: &Grain| *grain as u8 >= time.data.grain as u8 && time.whole(*grain).len() >= 2;
        let Some(grain) = [Grain::Month, Grain::Quarter, Grain::Year, Grain::Week, Grain::Day]
            .into_iter()
            .find(has_two)
        else {
            return Ok(None);
        };
        let last = time.whole(grain).pop().and_then(|it| Period::bucket(grain, it, 0));
        let wanted = Comparison { period: last, ..Comparison::default() };
        let answer = match self.analysed(self.context.explain(&time.metric, &wanted).await)? {
            None => self.analysed(self.context.compare(&time.metric, &wanted).await)?,
            explained => explained,
        };
        answer.map_or(Ok(None), |it| {
            self.of_analysis(SectionKind::Change, self.voice.tell("The latest change", &[]), it)
        })
    }
}
