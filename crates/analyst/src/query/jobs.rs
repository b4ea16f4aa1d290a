//! Runs the queries of the month-end jobs.

use asktab_finance::{Finance, Job, Reconciliation};
use asktab_llm::Transport;
use asktab_query::{Compiled, Query};
use asktab_resolver::closing::ledger;
use asktab_resolver::dated_model;

use super::charts::with_waterfall;
use super::{Halt, Setting};
use crate::voice::Voice;
use crate::{Analyst, Answer, Database, DeepStep, Depth, Driver, Stage};

impl<D: Database, T: Transport> Analyst<'_, D, T> {
    pub(super) fn finance<'s>(&self, setting: &'s Setting) -> Finance<'s> {
        Finance {
            catalog: setting.catalog,
            model: &setting.model,
            today: self.today,
            language: setting.language,
        }
    }

    pub(super) async fn variance(
        &self,
        query: &Query,
        setting: &Setting<'_>,
    ) -> Result<Answer, Halt> {
        let year = self.finance(setting).year_of_actuals(query);
        let model =
            year.map_or_else(|| setting.model.clone(), |it| dated_model(setting.catalog, it));
        let setting = Setting { model, ..*setting };
        self.work_out(self.finance(&setting).variance(query)?, &setting).await
    }

    pub(super) async fn work_out(
        &self,
        mut job: Job,
        setting: &Setting<'_>,
    ) -> Result<Answer, Halt> {
        let setting = Setting {
            model: job.model.take().unwrap_or_else(|| setting.model.clone()),
            ..*setting
        };
        let mut answer = self.tell_job(&job, &job.query, &setting).await?;
        answer.reading = Some(job.reading.clone());
        answer.notes.splice(..0, job.notes.clone());
        answer.offers_deep = !job.breakdowns.is_empty();
        match answer.offers_deep && (job.asks_why || self.options.depth == Depth::Deep) {
            true => self.explain_gap(&job, answer, &setting).await,
            false => Ok(answer),
        }
    }

    async fn tell_job(
        &self,
        job: &Job,
        query: &Query,
        setting: &Setting<'_>,
    ) -> Result<Answer, Halt> {
        let mut answer = self.answer_with_chart(query, job.chart, setting).await?;
        if let Some(result) = &answer.result {
            answer.text = self.finance(setting).sentence(job, query, result)?;
        }
        Ok(answer)
    }

    async fn explain_gap(
        &self,
        job: &Job,
        mut answer: Answer,
        setting: &Setting<'_>,
    ) -> Result<Answer, Halt> {
        let mut found = answer.clone();
        for breakdown in job.breakdowns.iter().map(Some).chain([None]) {
            let step = DeepStep {
                tool: "compare".to_owned(),
                queries: Vec::from_iter(found.result.iter().map(|it| it.sql.clone())),
                answer: Answer {
                    notes: Vec::new(),
                    offers_deep: false,
                    ..std::mem::take(&mut found)
                },
                ..DeepStep::default()
            };
            (self.on_step)(&step);
            answer.steps.push(step);
            if let Some(query) = breakdown {
                found = self.tell_job(job, query, setting).await?;
            }
        }
        let results = answer.steps[1..].iter().filter_map(|it| it.answer.result.as_ref());
        let Some(gap) = self.finance(setting).gap(results) else { return Ok(answer) };
        let column = &gap.parts.columns[0].name;
        let driver = |(value, change)| Driver {
            segment: vec![(column.clone(), value)],
            without: Vec::new(),
            change,
        };
        answer.drivers = Some(gap.drivers.into_iter().map(driver).collect());
        answer.text = Voice(setting.language).joined([answer.text.clone(), gap.finding]);
        Ok(with_waterfall(Answer { offers_deep: false, ..answer }, gap.parts))
    }

    pub(super) async fn reconcile(
        &self,
        query: &Query,
        setting: &Setting<'_>,
    ) -> Result<Answer, Halt> {
        let run =
            async |it: Compiled| self.database.run(asktab_protocol::Query::new(it.sql())).await;
        let finance = self.finance(setting);
        let work = finance.reconcile(query, |name| ledger(setting.catalog.table(name)?), run);
        let Reconciliation { result, text, reading, notes, warnings } =
            setting.trace.time(Stage::Run, work).await?;
        let shown = Answer::showing(result, None, setting.language);
        let text = text.unwrap_or(shown.text.clone());
        Ok(Answer { text, reading: Some(reading), notes, warnings, chart: None, ..shown })
    }
}
