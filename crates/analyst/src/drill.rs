//! From a point of an answer's chart back to its rows.

use asktab_protocol::{Catalog, ChartKind, Language, ResultSet, Value};
use asktab_query::{Expr, Query, RowFunction, Task};
use asktab_semantic::{Grain, SemanticModel};
use chrono::NaiveDate;

use crate::Answer;
use crate::tables::Tables;
use crate::voice::Voice;

/// The rows of a chart, where they are the groups of its answer's query.
pub(crate) struct Grouped<'a> {
    pub query: &'a Query,
    pub rows: &'a ResultSet,
    /// One for each of theirs.
    pub columns: Vec<Expr>,
    language: Language,
}

impl<'a> Grouped<'a> {
    pub fn of(answer: &'a Answer, model: &SemanticModel) -> Option<Self> {
        let (request, rows) = (answer.request.as_ref()?, answer.drawn()?);
        // Other tasks work their rows out.
        let is_plain = match request.task {
            Task::Chart(kind) => kind != ChartKind::Waterfall,
            task => task == Task::Answer,
        };
        let columns = asktab_query::result_columns(&request.query, model)?;
        let fits = is_plain && columns.len() == rows.columns.len();
        fits.then_some(Self { query: &request.query, rows, columns, language: answer.language })
    }

    pub fn place(&self, name: &str) -> Option<usize> {
        self.rows.columns.iter().position(|it| it.name == name)
    }

    /// By their places, and with a weekday's number for its name.
    pub fn keys(&self, keys: &[(String, Value)]) -> Option<Vec<(usize, Value)>> {
        let key = |(name, value): &(String, Value)| {
            let place = self.place(name)?;
            let is_weekday = matches!(&self.columns[place], Expr::Call(call)
                if call.function == RowFunction::Bucket(Grain::Weekday).into());
            let is_named = |day: &u32| {
                value.as_str() == Some(asktab_resolver::name_nth(self.language, "weekdays", *day))
            };
            let day = (1..=7).find(is_named).filter(|_| is_weekday);
            Some((place, day.map_or(value.clone(), |it| Value::Int(it.into()))))
        };
        keys.iter().map(key).collect()
    }
}

/// SQL for the rows behind the `figure` whose labels are `keys`: columns of the chart's rows, with
/// their values. `catalog` has the profile laid over it.
pub fn rows_behind(
    answer: &Answer,
    keys: &[(String, Value)],
    figure: &str,
    catalog: &Catalog,
    today: NaiveDate,
) -> Option<String> {
    let Tables { model, .. } = Tables::loaded(catalog, today, Voice(answer.language));
    match Grouped::of(answer, &model) {
        Some(it) => {
            asktab_query::rows_behind(it.query, &it.keys(keys)?, it.place(figure)?, &model, today)
        }
        None => {
            asktab_sql::check(&answer.drawn()?.sql, &[], catalog).ok()?.rows_behind(keys, figure)
        }
    }
}
