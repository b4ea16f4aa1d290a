//! Anomalies and the latest change, from the tools of deep analysis.

use asktab_protocol::{ColumnType, Failure};
use asktab_report::{Section, SectionKind};
use asktab_resolver::inquiry::{Aim, Analysis, Comparison, Subject};
use asktab_resolver::intent::Grain;
use asktab_sql::quote_name;

use super::board::exhibits;
use super::study::{Study, Written, grid};
use crate::deep::{Stop, during, number};
use crate::{Answer, Database};

/// In interquartile ranges: Tukey's outer fence.
const FENCE: f64 = 3.0;
const MOST_ROWS: usize = 5;

impl<D: Database> Study<'_, D> {
    /// `None` where the data is too short for it.
    async fn analysed(&self, subject: Subject, aim: Aim) -> Result<Option<Answer>, Failure> {
        match self.bench.analyse(&Analysis { subject, aim }).await {
            Ok(findings) => Ok(findings.into_iter().next().map(|it| it.answer)),
            Err(Stop::Failed(failure)) => Err(failure),
            Err(_) => {
                self.bench.take_queries();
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
            let mut subject = time.subject.clone();
            // A day that the data cuts short would pass for a dip.
            if let Some(days) =
                time.span(Grain::Day).filter(|it| time.has_hours && *it != time.data.period())
            {
                subject.rows = format!("SELECT * FROM ({}) WHERE {}", subject.rows, during(days));
            }
            if let Some(answer) =
                self.analysed(subject, Aim::Anomalies { period: None, grain: None }).await?
            {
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
        let (column, unit) = (&reading.sql, reading.unit.as_deref());
        let quartile = |share| format!("percentile_cont({share}) WITHIN GROUP (ORDER BY {column})");
        let quartiles = self
            .row(format!(
                "SELECT {} AS p25, {} AS p75 FROM {}",
                quartile(0.25),
                quartile(0.75),
                self.rows(None)
            ))
            .await?;
        let (lower, upper) = (number(&quartiles[0]), number(&quartiles[1]));
        if upper <= lower {
            return Ok(None);
        }
        let (low, high) = (lower - FENCE * (upper - lower), upper + FENCE * (upper - lower));
        let tells_row =
            |it: &&asktab_protocol::Column| it.kind != ColumnType::Number && !it.stats.is_prose;
        let labels: Vec<_> = self.table.columns.iter().filter(tells_row).take(3).collect();
        let shown: String = labels.iter().map(|it| format!(", {}", quote_name(&it.name))).collect();
        let far = self.rows(Some(&format!("({column} < {low:e} OR {column} > {high:e})")));
        let rows = self.query(format!("SELECT count(*) OVER () AS far, {column}{shown} FROM {far} ORDER BY abs({column} - {:e}) DESC LIMIT {MOST_ROWS}", (lower + upper) / 2.0)).await?;
        let Some(first) = rows.first() else {
            return self.section(SectionKind::Anomalies, title, [voice.tell("No value of {0} lies more than three interquartile ranges beyond the quartiles.", &[&reading.name])], []);
        };
        let sentence = voice.tell(
            "Rows in which {0} lies more than three interquartile ranges beyond the quartiles: {1}. The furthest is {2}.",
            &[&reading.name, &self.shown(&first[0], None), &self.shown(&first[1], unit)],
        );
        let line = |row: &Vec<_>| {
            let cells = labels.iter().zip(&row[2..]).map(|(column, cell)| {
                if column.kind.is_temporal() { voice.date(cell) } else { voice.label(cell) }
            });
            cells.chain([self.shown(&row[1], unit)]).collect()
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
        let last = time
            .whole(grain)
            .pop()
            .and_then(|it| asktab_resolver::intent::Period::bucket(grain, it, 0));
        let wanted = Comparison { period: last, ..Comparison::default() };
        let answer = match self.analysed(time.subject.clone(), Aim::Explain(wanted.clone())).await?
        {
            None => {
                self.analysed(
                    Subject { dimensions: Vec::new(), ..time.subject.clone() },
                    Aim::Compare(wanted),
                )
                .await?
            }
            explained => explained,
        };
        answer.map_or(Ok(None), |it| {
            self.of_analysis(SectionKind::Change, self.voice.tell("The latest change", &[]), it)
        })
    }
}
