//! The queries that only a chart needs: the editor's, and those that thin a long result.

use asktab_chart::{Design, Unfit};
use asktab_llm::Transport;
use asktab_protocol::{ChartKind, ChartSpec, Language, Query, ResultSet};

use crate::trace::Trace;
use crate::{Analyst, Answer, Database, Source, Stage};

impl<D: Database, T: Transport> Analyst<'_, D, T> {
    /// Runs what a person put together in the chart editor.
    pub async fn design(&self, design: &Design, language: Language) -> Result<Answer, Unfit> {
        let trace = Trace::start(self.clock, self.on_progress);
        let span = match design.span_query()? {
            Some(sql) => match trace.time(Stage::Run, self.database.run(Query::new(sql))).await {
                Ok(ends) => ends.head.concat(),
                Err(failure) => return Ok(self.close(&trace, "", Err(failure))),
            },
            None => Vec::new(),
        };
        let (sql, spec) = design.query(&span)?;
        let mut answer = self.close(&trace, "", self.run_written(&sql, language, &trace).await);
        if let Some(result) = &answer.result {
            let catalog = self.profile.describe(self.database.catalog());
            let shape = asktab_sql::check(&result.sql, &[], &catalog).map(|it| it.shape(&catalog));
            let summed = shape.map(|shape| shape.summed).unwrap_or_default();
            answer
                .warnings
                .extend(summed.iter().filter_map(|at| crate::doubts::forbidden_sum(at, &catalog)));
            answer.text = sentence(result, Some(&spec), language);
            answer.chart = Some(spec);
        }
        Ok(self
            .thinned(Answer {
                source: Some(Source::Editor),
                design: Some(design.clone()),
                ..answer
            })
            .await)
    }

    /// Gives a long result's chart rows from all over it. Failing that, it shows the first.
    pub async fn thinned(&self, answer: Answer) -> Answer {
        let Some((spec, all)) = answer.chart.as_ref().zip(answer.drawn()) else { return answer };
        let Some(sql) = asktab_chart::thinning(spec, all) else { return answer };
        let Ok(picked) = self.database.run(Query::new(sql)).await else { return answer };
        // Series that are thinned apart no longer line up to be stacked.
        let spec = ChartSpec { sampled_from: Some(all.row_count), stacked: false, ..spec.clone() };
        // They keep the query of all the rows, which is the one to share and to run again.
        let picked = ResultSet { sql: all.sql.clone(), ..picked };
        Answer { chart: Some(spec), chart_rows: Some(picked), ..answer }
    }
}

/// Names the highest and the lowest only where each row is one bar or point. It would take a pivot's
/// total for a leader, and a box's minimum for its size.
pub fn sentence(result: &ResultSet, chart: Option<&ChartSpec>, language: Language) -> String {
    match chart {
        Some(spec)
            if matches!(spec.kind, ChartKind::Pivot | ChartKind::Box | ChartKind::Waterfall) =>
        {
            String::new()
        }
        _ => asktab_resolver::describe_result(result, language),
    }
}
