//! What a person should know of a table's links: keys that find no row, and why a likely link was not made.

use asktab_llm::Transport;
use asktab_protocol::{
    Catalog, Column, ColumnRef, Language, Link, Query as Sql, Request, ResultSet, Row, Step, Table,
};
use asktab_query::{Expr, Name, Query, Select, compile};
use asktab_resolver::semantic_model;
use asktab_semantic::{Comparator, SemanticModel};
use asktab_sql::same_name;

use crate::voice::Voice;
use crate::{Analyst, Database};

const EXAMPLES: usize = 3;
const MOST_MENDED: usize = 12;
/// A column with this share of different values was probably meant to have no repeats.
const NEARLY_UNIQUE: f64 = 0.7;

fn named(at: &ColumnRef) -> String {
    format!("{}.{}", at.table, at.column)
}

fn counted(at: &ColumnRef) -> Select {
    let key = Expr::column(&at.column);
    Select::of([Expr::count_rows()]).group_by([key.clone()]).keep([key.filled()])
}

/// The keys that find no row, and the model in which that is asked.
fn unmatched(link: &Link, model: &SemanticModel) -> (Query, SemanticModel) {
    let lacking = counted(&link.from).keep([Expr::Has(link.to.table.clone(), None).negated()]);
    (
        lacking.on_table(&link.from.table),
        SemanticModel { links: vec![link.clone()], ..model.clone() },
    )
}

/// The SQL and the units of a table with one column of the table that the link leads to.
pub fn with_column(
    link: &Link,
    column: &str,
    catalog: &Catalog,
) -> Option<(String, Vec<Option<String>>)> {
    let alone = SemanticModel { links: vec![link.clone()], ..semantic_model(catalog) };
    let items = [Expr::Row(Vec::new()), Expr::Name(Name::of(&link.to.table, column))];
    let compiled =
        compile(&Select::of(items).on_table(&link.from.table), &alone, Default::default()).ok()?;
    Some((compiled.sql(), compiled.units))
}

impl<D: Database, T: Transport> Analyst<'_, D, T> {
    /// Nothing is asked of a server or of a file in place, where it could take minutes.
    pub async fn link_remarks(&self, table: &str, language: Language) -> Vec<String> {
        let mut catalog = self.profile.describe(self.database.catalog());
        catalog.tables.retain(|it| !it.is_outside() && it.months_of.is_none());
        let (model, voice, mut remarks) = (semantic_model(&catalog), Voice(language), Vec::new());
        for link @ Link { from, to } in catalog.links.iter().filter(|it| it.from.table == table) {
            let (query, alone) = unmatched(link, &model);
            if let Some((count, examples)) = self.keys(&query, &alone).await {
                let values = [&named(from), &named(to), &voice.number(count as f64), &examples];
                remarks.push(voice.tell(
                    "Values of {0} that are not in {1}: {2}, such as {3}.",
                    &values.map(String::as_str),
                ));
            }
        }
        let pairs =
            catalog.tables.iter().flat_map(|from| catalog.tables.iter().map(move |to| (from, to)));
        for (from, to) in
            pairs.filter(|(from, to)| [&from.name, &to.name].contains(&&table.to_owned()))
        {
            if from.name == to.name || model.route(&from.name, &to.name).is_ok() {
                continue;
            }
            for (from, to) in near_keys(from, to) {
                let having =
                    Some(Expr::compare(Expr::count_rows(), Comparator::Greater, Expr::number(1.0)));
                let repeated = Select { having, ..counted(&to) }.on_table(&to.table);
                if let Some((_, examples)) = self.keys(&repeated, &model).await {
                    remarks.push(voice.tell(
                        "{0} is not joined to {1}, which has some values more than once: {2}.",
                        &[&named(&from), &named(&to), &examples],
                    ));
                }
            }
        }
        remarks
    }

    /// For keys of the table that find no row, steps that give them the spelling of one that does.
    pub async fn near_spellings(&self, table: &str) -> Vec<Step> {
        let mut catalog = self.profile.describe(self.database.catalog());
        catalog.tables.retain(|it| !it.is_outside());
        let (model, mut steps) = (semantic_model(&catalog), Vec::new());
        for link in catalog.links.iter().filter(|it| it.from.table == table) {
            let (query, alone) = unmatched(link, &model);
            let rows = self.rows(&query, &alone).await.map(|it| it.head).unwrap_or_default();
            for text in rows.iter().filter_map(|it| it[0].as_str()).take(MOST_MENDED) {
                let near =
                    Request::NearestValues { column: link.to.clone(), text: text.to_owned() };
                let near = self.database.values(near).await.unwrap_or_default().into_iter().next();
                let (column, values) = (link.from.column.clone(), vec![text.to_owned()]);
                steps.extend(near.map(|(_, into)| Step::Merge { column, values, into }));
            }
        }
        steps
    }

    async fn rows(&self, query: &Query, model: &SemanticModel) -> Option<ResultSet> {
        let sql = compile(query, model, self.today).ok()?.sql();
        self.database.run(Sql::new(sql)).await.ok().filter(|it| it.row_count > 0)
    }

    /// How many rows the query gives, and the first cells of a few. `None` where it gives none.
    async fn keys(&self, query: &Query, model: &SemanticModel) -> Option<(u64, String)> {
        let result = self.rows(query, model).await?;
        let examples = result.head.iter().take(EXAMPLES).map(|it: &Row| it[0].to_string());
        Some((result.row_count, Vec::from_iter(examples).join(", ")))
    }
}

/// Columns of one name, of which that of the smaller table has few repeats.
fn near_keys(from: &Table, to: &Table) -> Vec<(ColumnRef, ColumnRef)> {
    let is_near_key = |it: &&Column| {
        (it.stats.whole || it.kind == asktab_protocol::ColumnType::Text)
            && it.stats.distinct.is_none_or(|it| it as f64 >= NEARLY_UNIQUE * to.row_count as f64)
            && to.row_count <= from.row_count
    };
    let pair = |key: &Column| {
        let own =
            from.columns.iter().find(|it| same_name(&it.name, &key.name) && it.kind == key.kind)?;
        Some((ColumnRef::new(&from.name, &own.name), ColumnRef::new(&to.name, &key.name)))
    };
    to.columns.iter().filter(is_near_key).filter_map(pair).collect()
}
