//! What a feature's queries are compiled against: the loaded tables, or the rows of some SQL.

use std::sync::Arc;

use asktab_protocol::{Catalog, ColumnType, Failure, FailureKind, Field, Language, Table};
use asktab_query::{Compiled, Query};
use asktab_semantic::{ColumnModel, SemanticModel, TableModel};
use asktab_sql::CheckedQuery;
use chrono::{Datelike, NaiveDate};

use crate::voice::Voice;

pub(crate) struct Tables {
    pub model: SemanticModel,
    pub today: NaiveDate,
    rows: Option<CheckedQuery>,
    voice: Voice,
}

impl Tables {
    /// `catalog` has the profile laid over it.
    pub fn loaded(catalog: &Catalog, today: NaiveDate, voice: Voice) -> Self {
        Self {
            model: asktab_resolver::dated_model(catalog, today.year()),
            today,
            rows: None,
            voice,
        }
    }

    /// The tables as they are stored, each alone.
    pub fn without_rules(catalog: &Catalog) -> Self {
        let table = |it: &Table| plain(&it.name, it.columns.iter().map(|it| (&it.name, it.kind)));
        let model = SemanticModel {
            tables: catalog.tables.iter().map(table).collect(),
            ..SemanticModel::default()
        };
        Self { model, today: NaiveDate::default(), rows: None, voice: Voice(Language::default()) }
    }

    /// One table, named [`asktab_query::RESULT`]. No rule binds its columns.
    pub fn of_result(
        sql: &str,
        columns: &[Field],
        catalog: &Catalog,
        voice: Voice,
    ) -> Result<Self, Failure> {
        let rows = asktab_sql::check(sql, &[], catalog)
            .map_err(|it| Failure::new(FailureKind::Refused, it.to_string()))?;
        let table = plain(asktab_query::RESULT, columns.iter().map(|it| (&it.name, it.kind)));
        let model = SemanticModel { tables: vec![table], ..SemanticModel::default() };
        Ok(Self { model, today: NaiveDate::default(), rows: Some(rows), voice })
    }

    pub fn compile(&self, query: &Query) -> Result<Compiled, Failure> {
        let compiled = asktab_query::compile(query, &self.model, self.today);
        let compiled = compiled.map_err(|it| self.failure(&it))?;
        Ok(match &self.rows {
            Some(rows) => compiled.with_result(rows),
            None => compiled,
        })
    }

    pub fn failure(&self, diagnostic: &asktab_query::Diagnostic) -> Failure {
        Failure::new(FailureKind::Refused, asktab_wording::diagnostic(diagnostic, self.voice.0))
    }
}

fn plain<'a>(
    name: &str,
    columns: impl Iterator<Item = (&'a String, ColumnType)>,
) -> Arc<TableModel> {
    let column = |(name, kind): (&String, _)| ColumnModel {
        name: name.clone(),
        kind,
        has_blanks: true,
        ..ColumnModel::default()
    };
    Arc::new(TableModel {
        name: name.to_owned(),
        columns: columns.map(column).collect(),
        ..TableModel::default()
    })
}

pub(crate) fn several_currencies(table: &str, voice: Voice) -> String {
    voice.tell("{0} has several currencies, which cannot be added up. Name one.", &[table])
}
