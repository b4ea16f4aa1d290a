//! The queries that only a chart needs: the editor's, and those that thin a long result.

use asktab_chart::{Design, Rows, Shelf, Unfit};
use asktab_llm::Transport;
use asktab_protocol::{ChartKind, ChartSpec, Failure, FailureKind, Language, ResultSet};
use asktab_query::{Note, Query, Request, Task};

use crate::tables::{Tables, several_currencies};
use crate::trace::Trace;
use crate::voice::Voice;
use crate::{Analyst, Answer, Database, Source, Stage};

impl<D: Database, T: Transport> Analyst<'_, D, T> {
    /// Runs what a person put together in the chart editor.
    pub async fn design(&self, design: &Design, language: Language) -> Result<Answer, Unfit> {
        let trace = Trace::start(self.clock, self.on_progress);
        let span_query = design.span_query()?;
        let spanned = async {
            let tables = self.tables_of(design, Voice(language)).await?;
            let ends = match span_query {
                Some(query) => {
                    trace.time(Stage::Run, self.run_compiled(&query, &tables)).await?.head.concat()
                }
                None => Vec::new(),
            };
            Ok((tables, ends))
        };
        let outcome = match spanned.await {
            Ok((tables, span)) => {
                let (query, spec) = design.query(&span)?;
                self.draw(design, query, spec, &tables, language, &trace).await
            }
            Err(failure) => Err(failure),
        };
        let own = |answer| Answer { design: Some(design.clone()), ..answer };
        let answer = self.close(&trace, "", outcome.map(own));
        Ok(self.thinned(Answer { source: Some(Source::Editor), ..answer }).await)
    }

    async fn tables_of(&self, design: &Design, voice: Voice) -> Result<Tables, Failure> {
        match &design.rows {
            Rows::Query(sql) => {
                Tables::of_result(sql, &design.fields(), &self.database.catalog(), voice)
            }
            Rows::Table(name) => {
                self.database.profile(std::slice::from_ref(name)).await?;
                Ok(Tables::loaded(
                    &self.profile.describe(self.database.catalog()),
                    self.today,
                    voice,
                ))
            }
        }
    }

    async fn draw(
        &self,
        design: &Design,
        query: Query,
        mut spec: ChartSpec,
        tables: &Tables,
        language: Language,
        trace: &Trace<'_>,
    ) -> Result<Answer, Failure> {
        let (voice, cells) = (Voice(language), tables.compile(&query)?);
        // Totals would add the currencies up.
        let totalled = design.with_totals(&query).filter(|_| !cells.has_currencies);
        let compiled = totalled.as_ref().map_or(Ok(cells), |it| tables.compile(it))?;
        let mut answer = self.run_written(&compiled.sql(), language, trace).await?;
        let Some(result) = &answer.result else { return Ok(answer) };
        if compiled.notes.contains(&Note::SplitByCurrency) {
            let is_free = |shelf, part: &Option<String>| {
                design.look.shelves().contains(&shelf)
                    && design.look.figure_shelf() != Some(shelf)
                    && part.is_none()
            };
            let place = compiled.keys.map_or(query.select.items.len(), |_| query.select.by.len());
            let currency = Some(result.columns[place].name.clone());
            if is_free(Shelf::Facet, &spec.facet) {
                spec.facet = currency;
            } else if is_free(Shelf::Colour, &spec.series) {
                spec.series = currency;
            } else {
                let table = query.table.as_deref().unwrap_or_default();
                return Err(Failure::new(FailureKind::Refused, several_currencies(table, voice)));
            }
        }
        answer.text = match compiled.has_currencies {
            true => String::new(),
            false => sentence(result, Some(&spec), language),
        };
        answer.add_notes(&compiled.notes);
        let is_own = totalled.is_none() && matches!(design.rows, Rows::Table(_));
        let request = is_own.then_some(Request { task: Task::Chart(spec.kind), query });
        Ok(Answer { chart: Some(spec), units: compiled.units, request, ..answer })
    }

    pub(crate) async fn run_compiled(
        &self,
        query: &Query,
        tables: &Tables,
    ) -> Result<ResultSet, Failure> {
        self.database.run(asktab_protocol::Query::new(tables.compile(query)?.sql())).await
    }

    /// Gives a long result's chart rows from all over it. Failing that, it shows the first.
    pub async fn thinned(&self, answer: Answer) -> Answer {
        let Some((spec, all)) = answer.chart.as_ref().zip(answer.drawn()) else { return answer };
        let Some(query) = asktab_chart::thinning(spec, all) else { return answer };
        let picking = async {
            let tables = Tables::of_result(
                &all.sql,
                &all.columns,
                &self.database.catalog(),
                Voice(answer.language),
            )?;
            self.run_compiled(&query, &tables).await
        };
        let Ok(picked) = picking.await else { return answer };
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
