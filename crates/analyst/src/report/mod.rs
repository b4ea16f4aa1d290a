//! Turns a table into a report. Its sections follow from what the columns are.

mod board;
mod breakdowns;
mod energy;
mod events;
mod headline;
mod patterns;
mod prices;
mod quality;
mod spread;
mod study;
mod summary;
mod trend;
mod units;

use asktab_llm::Transport;
use asktab_protocol::{Failure, Language};
use asktab_report::Report;
use asktab_resolver::outline::Quotes;

pub use self::board::board_report;
use self::study::Study;
use crate::trace::Trace;
use crate::voice::Voice;
use crate::{Analyst, Answer, Database, Source, Stage, Status};

impl<D: Database, T: Transport> Analyst<'_, D, T> {
    /// The answer's text is the report's summary.
    pub async fn report(&self, table: &str, language: Language) -> Answer {
        let trace = Trace::start(self.clock, self.on_progress);
        self.close(&trace, "", self.write_report(table, Voice(language), &trace).await)
    }

    async fn write_report(
        &self,
        name: &str,
        voice: Voice,
        trace: &Trace<'_>,
    ) -> Result<Answer, Failure> {
        let listed = self.profile.describe(self.database.catalog());
        let mut focus = self.focus(listed, name, &asktab_sql::quote_name(name)).await?;
        let mut catalog = std::mem::take(&mut focus.catalog);
        let Some(table) = catalog.tables.iter_mut().find(|it| it.name == name) else {
            let text = match self.database.catalog().table(name) {
                Some(_) => "No table could be read.".to_owned(),
                None => format!("There is no table named \"{name}\"."),
            };
            return Ok(focus.explain(Answer::saying(Status::Error, text)));
        };
        if table.row_count == 0 {
            return Ok(Answer::saying(
                Status::Declined,
                voice.tell("{0} has no rows to report on.", &[name]),
            ));
        }
        units::complete(table);
        let table = table.clone();
        let mut study = Study::new(self.query_context(catalog, voice.0), table);
        let sections = async {
            match Quotes::of(&study.table) {
                Some(quotes) => study.of_prices(&quotes).await?,
                None => study.of_records().await?,
            }
            study.keep(study.quality().await)
        };
        trace.time(Stage::Analyse, sections).await?;

        let mut summary = study.summary();
        let reworded = self.reworded(&study.leads.take(), trace).await;
        let source = match (reworded, self.model) {
            (Some(text), Some(client)) => {
                summary.text = text;
                Source::Model(client.settings().model.clone())
            }
            _ => Source::Resolver,
        };
        let text = summary.text.clone();
        let report = Report {
            title: voice.tell("Report on {0}", &[name]),
            subtitle: study.subtitle(),
            language: voice.0,
            sections: [summary].into_iter().chain(study.sections.take()).collect(),
        };
        Ok(Answer {
            source: Some(source),
            language: voice.0,
            warnings: study.warnings.take(),
            report: Some(report),
            ..Answer::saying(Status::Answered, text)
        })
    }
}

impl<D: Database> Study<'_, D> {
    async fn of_records(&mut self) -> Result<(), Failure> {
        self.settle_meters().await?;
        self.settle_time().await?;
        self.keep(self.headline().await)?;
        self.keep(self.trend().await)?;
        for cycle in patterns::Cycle::ALL {
            self.keep(self.pattern(cycle).await)?;
        }
        self.keep(self.energy_by_meter().await)?;
        for category in self.outline.categories.iter().take(breakdowns::MOST) {
            self.keep(self.breakdown(category).await)?;
        }
        let (rows, columns) = (|select| self.over_rows(select), self.number_columns());
        self.keep(self.distributions(&rows, &columns).await)?;
        self.keep(self.correlations(&rows, &columns).await)?;
        self.keep(self.anomalies().await)?;
        self.keep(match &self.meter {
            Some(meter) => self.energy_change(meter).await,
            None => self.change().await,
        })
    }
}
