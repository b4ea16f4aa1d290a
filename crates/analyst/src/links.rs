//! What a person should know of a table's links: keys that find no row, and why a likely link was not made.

use asktab_llm::Transport;
use asktab_protocol::{Column, ColumnRef, Language, Link, Query as Sql, Row, Table};
use asktab_query::{Expr, Query, Select, compile};
use asktab_resolver::semantic_model;
use asktab_semantic::{Comparator, SemanticModel};
use asktab_sql::same_name;

use crate::voice::Voice;
use crate::{Analyst, Database};

const EXAMPLES: usize = 3;
/// A column with this share of different values was probably meant to have no repeats.
const NEARLY_UNIQUE: f64 = 0.7;

fn named(at: &ColumnRef) -> String {
    format!("{}.{}", at.table, at.column)
}

impl<D: Database, T: Transport> Analyst<'_, D, T> {
    /// Nothing is asked of a server or of a file in place, where it could take minutes.
    pub async fn link_remarks(&self, table: &str, language: Language) -> Vec<String> {
        let mut catalog = self.profile.describe(self.database.catalog());
        catalog.tables.retain(|it| !it.is_outside() && it.months_of.is_none());
        let (model, voice, mut remarks) = (semantic_model(&catalog), Voice(language), Vec::new());
        let counted = |at: &ColumnRef| {
            let key = Expr::column(&at.column);
            Select::of([Expr::count_rows()]).group_by([key.clone()]).keep([key.filled()])
        };
        for link @ Link { from, to } in catalog.links.iter().filter(|it| it.from.table == table) {
            let alone = SemanticModel { links: vec![link.clone()], ..model.clone() };
            let unmatched = counted(from).keep([Expr::Has(to.table.clone(), None).negated()]);
            if let Some((count, examples)) = self.keys(&unmatched.on_table(table), &alone).await {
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

    /// How many rows the query gives, and the first cells of a few. `None` where it gives none.
    async fn keys(&self, query: &Query, model: &SemanticModel) -> Option<(u64, String)> {
        let sql = compile(query, model, self.today).ok()?.sql();
        let result = self.database.run(Sql::new(sql)).await.ok().filter(|it| it.row_count > 0)?;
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
