//! An answer with the tables that it was asked of, which it follows wherever they go.

use std::collections::BTreeSet;
use std::sync::Arc;

use asktab_analyst::{Answer, Database, Source};
use asktab_protocol::{Failure, ResultSet};

use crate::bindings::{Renames, tables_read};
use crate::recipe::find;
use crate::{Bindings, Scoped, TableId, TableRecipe};

#[derive(Debug, Clone, PartialEq)]
pub struct BoundAnswer {
    /// It names the tables as they were named when it was asked.
    pub answer: Arc<Answer>,
    pub tables: Bindings,
}

impl BoundAnswer {
    fn names_read(&self) -> BTreeSet<String> {
        let Answer { result, chart_rows, analysis, .. } = &*self.answer;
        let results = result.iter().chain(chart_rows).map(|it| &it.sql);
        results
            .chain(analysis.iter().map(|it| &it.subject.rows))
            .flat_map(|it| tables_read(it))
            .collect()
    }

    /// The tables that it reads come first.
    fn names(&self, tables: &[TableRecipe]) -> Result<Renames, Failure> {
        let mut names = self.tables.names_for(&self.names_read(), tables)?;
        names.extend(self.tables.names(tables));
        Ok(names)
    }

    pub(crate) fn reads(&self, table: &TableId, tables: &[TableRecipe]) -> bool {
        let read = self.names_read();
        read.iter().filter_map(|it| find(tables, self.tables.id_of(it)?)).any(|it| it.id == *table)
    }

    /// The table that it knows by this name, if that has been removed.
    pub(crate) fn lacking(&self, name: &str, tables: &[TableRecipe]) -> Option<&TableId> {
        self.tables.id_of(name).filter(|id| find(tables, id).is_none())
    }

    /// Where it is to be run again. It cannot be if a table that it reads has gone.
    pub fn scope<'a, D: Database>(
        &self,
        database: &'a D,
        tables: &[TableRecipe],
    ) -> Result<Scoped<'a, D>, Failure> {
        Ok(Scoped::new(database, self.names(tables)?))
    }

    /// The answer with SQL that runs on the tables as they are named now.
    pub fn shown(&self, tables: &[TableRecipe]) -> Arc<Answer> {
        let is_renamed = self.tables.names(tables).iter().any(|(old, new)| old != new);
        match is_renamed.then(|| self.names(tables)) {
            Some(Ok(names))
                if self
                    .names_read()
                    .iter()
                    .any(|old| names.iter().any(|it| it.0 == *old && it.1 != *old)) =>
            {
                let mut answer = (*self.answer).clone();
                rename(&mut answer, &names);
                Arc::new(answer)
            }
            _ => self.answer.clone(),
        }
    }

    /// Whether running it again gave anything new.
    pub fn is_outdated_by(&self, new: &Answer) -> bool {
        let old = &*self.answer;
        if old.citations.is_empty() || rows(old.result.iter()) != rows(new.result.iter()) {
            return findings(old) != findings(new);
        }
        // No search gives a model's choice of passages again, or those of a text that has gone.
        let is_lasting = matches!(old.source, Some(Source::Model(_))) || new.citations.is_empty();
        !is_lasting
            && !new
                .citations
                .iter()
                .map(|it| &it.passage)
                .eq(old.citations.iter().map(|it| &it.passage))
    }
}

fn rows<'a>(results: impl Iterator<Item = &'a ResultSet>) -> impl PartialEq {
    Vec::from_iter(results.map(|ResultSet { sql, row_count, head, .. }| (sql, row_count, head)))
}

fn findings(answer: &Answer) -> impl PartialEq {
    let Answer { result, chart_rows, warnings, notes, units, citations, .. } = answer;
    (rows(result.iter().chain(chart_rows)), warnings, notes, units, citations)
}

fn rename(answer: &mut Answer, names: &Renames) {
    let results = answer.result.iter_mut().chain(&mut answer.chart_rows).map(|it| &mut it.sql);
    let new_name = |table: &str, column: Option<&str>| {
        names.iter().find(|it| it.0 == table && column.is_none()).map(|it| it.1.clone())
    };
    answer.analysis.iter_mut().for_each(|it| it.rename(&new_name));
    answer.request.iter_mut().for_each(|it| it.query.rename(&new_name));
    let subject = answer.analysis.iter_mut().map(|it| &mut it.subject.rows);
    let mut queries = Vec::from_iter(results.chain(subject));
    for step in &mut answer.steps {
        rename(&mut step.answer, names);
        queries.extend(&mut step.queries);
    }
    for extension in
        answer.features.iter_mut().flat_map(|it| it.test.iter_mut().chain([&mut it.train]))
    {
        names
            .iter()
            .find(|it| it.0 == extension.table)
            .inspect(|it| extension.table.clone_from(&it.1));
        queries.push(&mut extension.sql);
    }
    for sql in queries {
        asktab_sql::rename_tables(sql, names).map(|renamed| *sql = renamed).ok();
    }
    // These name tables outside SQL, and a saved answer does without them too.
    (answer.intent, answer.design) = (None, None);
}
