//! What a search stands on: the target, the columns that it may read, the joins and the dates.

use asktab_protocol::{Catalog, ColumnRef, ColumnType, Failure, FailureKind, Link, Table, Value};
use asktab_query::sql::{self, Comparator, Join, Select, Source, Sql};
use asktab_sql::literal_of;
use asktab_text::fold;

use super::columns::{Usable, clock};
use super::probes::{self, own};
use super::routes::{Keys, Route};
use super::{AsOf, FeatureSearch};
use crate::Database;
use crate::deep::number;
use crate::voice::Voice;

/// Of each class.
const FEWEST_ROWS: f64 = 15.0;
const YES: [&str; 10] = ["1", "true", "yes", "y", "да", "иа", "ya", "是", "t", "有"];
/// A start is the date of the decision only if this share of the events comes before it.
const LEAST_BEFORE: f64 = 0.1;
/// The rows whose events that is judged by.
const DATED_ROWS: u32 = 2_000;

/// A table, with only the columns that a feature may read.
#[derive(Debug, Clone)]
pub(super) struct Sheet {
    pub name: String,
    pub rows: u64,
    pub columns: Vec<Usable>,
}

impl Sheet {
    pub fn at(&self, column: &Usable) -> ColumnRef {
        ColumnRef::new(&self.name, column.name())
    }

    pub fn clock(&self) -> Option<&Usable> {
        clock(&self.columns)
    }
}

pub(super) struct Outcome {
    pub column: String,
    pub yes: Value,
    /// Rows with the other value, and with that one.
    pub counts: [f64; 2],
}

impl Outcome {
    pub fn sql(&self) -> Sql {
        sql::same(own(&self.column), literal_of(&self.yes), false)
    }
}

pub(super) struct Ground {
    pub voice: Voice,
    pub outcome: Outcome,
    /// The training table first.
    pub sheets: Vec<Sheet>,
    pub routes: Vec<Route>,
    /// Events at or after a row's own date here are left out.
    pub as_of: Option<Usable>,
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
}

fn refused(message: String) -> Failure {
    Failure::new(FailureKind::Refused, message)
}

fn listed<'a>(names: impl IntoIterator<Item = &'a String>) -> String {
    Vec::from_iter(names.into_iter().map(String::as_str)).join(", ")
}

async fn outcome(
    database: &impl Database,
    table: &Table,
    target: &str,
    voice: Voice,
) -> Result<Outcome, Failure> {
    let classes = probes::classes(database, &ColumnRef::new(&table.name, target)).await?;
    let (no, yes) = match &classes[..] {
        [] => return Err(refused(voice.tell("The target {0} is blank in every row.", &[target]))),
        [only] => {
            return Err(refused(voice.tell(
                "The target {0} has only one class, {1}. It needs two.",
                &[target, &only[0].to_string()],
            )));
        }
        [usual, rare] if YES.contains(&&*fold(&usual[0].to_string())) => (rare, usual),
        [usual, rare] => (usual, rare),
        more => {
            let some = listed(&Vec::from_iter(more.iter().map(|it| it[0].to_string())));
            return Err(refused(voice.tell(
                "The target {0} is not binary: it has more than two values, such as {1}.",
                &[target, &some],
            )));
        }
    };
    if let Some(rare) = [no, yes].into_iter().find(|it| number(&it[1]) < FEWEST_ROWS) {
        let parts = [target, &rare[0].to_string(), &rare[1].to_string(), &FEWEST_ROWS.to_string()];
        return Err(refused(voice.tell(
            "The target {0} has too few rows of the class {1}: {2}, where each class needs {3}.",
            &parts,
        )));
    }
    Ok(Outcome {
        column: target.to_owned(),
        yes: yes[0].clone(),
        counts: [no, yes].map(|it| number(&it[1])),
    })
}

/// The training table's columns that hold something else in the test table.
fn unlike(
    train: &Table,
    test: &Table,
    wanted: &FeatureSearch,
    voice: Voice,
) -> Result<Vec<String>, Failure> {
    let needed = || {
        train
            .columns
            .iter()
            .filter(|it| it.name != wanted.target && !wanted.excluded.contains(&it.name))
    };
    let twin =
        |name: &str| test.columns.iter().find(|it| it.name.to_lowercase() == name.to_lowercase());
    let lacking = listed(needed().filter(|it| twin(&it.name).is_none()).map(|it| &it.name));
    if !lacking.is_empty() {
        return Err(refused(voice.tell(
            "The test table {0} lacks columns that {1} has: {2}.",
            &[&test.name, &train.name, &lacking],
        )));
    }
    if test.row_count == 0 {
        return Err(refused(voice.tell("The test table {0} has no rows.", &[&test.name])));
    }
    let agree = |a: ColumnType, b: ColumnType| a == b || (a.is_temporal() && b.is_temporal());
    Ok(needed()
        .filter(|own| twin(&own.name).is_some_and(|it| !agree(own.kind, it.kind)))
        .map(|it| it.name.clone())
        .collect())
}

impl Ground {
    pub async fn survey(
        database: &impl Database,
        catalog: &Catalog,
        refused_links: &[Link],
        wanted: &FeatureSearch,
        voice: Voice,
    ) -> Result<Self, Failure> {
        let table = |name: &str| {
            catalog
                .table(name)
                .ok_or_else(|| refused(format!("There is no table named \"{name}\".")))
        };
        let (train, test) = (table(&wanted.train)?, wanted.test.as_deref().map(table).transpose()?);
        let as_of = if let AsOf::Column(name) = &wanted.as_of { Some(name) } else { None };
        let is_anywhere =
            |name: &&String| catalog.tables.iter().any(|it| it.column(name).is_some());
        let mut absent = [&wanted.target]
            .into_iter()
            .chain(as_of)
            .filter(|it| train.column(it).is_none())
            .chain(wanted.excluded.iter().filter(|it| !is_anywhere(it)));
        if let Some(name) = absent.next() {
            return Err(refused(
                voice.tell("The table {0} has no column {1}.", &[&train.name, name]),
            ));
        }
        let outcome = outcome(database, train, &wanted.target, voice).await?;
        let unlike =
            test.map(|it| unlike(train, it, wanted, voice)).transpose()?.unwrap_or_default();

        let is_copy = |other: &Table| {
            train
                .columns
                .iter()
                .all(|it| it.name == wanted.target || other.column(&it.name).is_some())
                && train.columns.len() > 2
        };
        let sides = catalog
            .tables
            .iter()
            .filter(|it| it.name != train.name && Some(*it) != test && !is_copy(it));
        let mut sheets = Vec::new();
        for table in [train].into_iter().chain(sides) {
            let mut columns = Vec::new();
            // Under the same name and type, another table's column may be the target again.
            let is_target = |it: &asktab_protocol::Column| {
                fold(&it.name) == fold(&wanted.target)
                    && train.column(&wanted.target).is_some_and(|own| {
                        own.kind == it.kind && it.stats.distinct.is_some_and(|count| count <= 2)
                    })
            };
            for column in table
                .columns
                .iter()
                .filter(|it| !is_target(it) && !wanted.excluded.contains(&it.name))
            {
                let at = ColumnRef::new(&table.name, &column.name);
                let is_linked = catalog
                    .links
                    .iter()
                    .filter(|it| {
                        [&it.from, &it.to]
                            .iter()
                            .all(|end| Some(&end.table) != wanted.test.as_ref())
                    })
                    .any(|it| it.from == at || it.to == at);
                columns.extend(Usable::of(database, table, column, is_linked).await?);
            }
            sheets.push(Sheet { name: table.name.clone(), rows: table.row_count, columns });
        }
        let as_of = match &wanted.as_of {
            AsOf::Found => sheets[0].clock().cloned(),
            AsOf::Column(name) => {
                let column =
                    sheets[0].columns.iter().find(|it| it.name() == name && it.is_moment());
                Some(column.cloned().ok_or_else(|| {
                    refused(voice.tell("The column {0} does not hold dates.", &[name]))
                })?)
            }
            AsOf::Never => None,
        };
        if let Some(date) = as_of.as_ref().filter(|it| unlike.contains(&it.column.name)) {
            return Err(refused(
                voice.tell("The column {0} does not hold dates in the test table.", &[date.name()]),
            ));
        }
        sheets[0].columns.retain(|it| !unlike.contains(&it.column.name));
        let keys = Keys::find(database, &sheets, &catalog.links, refused_links).await?;
        let (routes, is_cut) = keys.routes(database, &sheets, as_of.is_some()).await?;
        let mut ground =
            Self { voice, outcome, sheets, routes, as_of, notes: Vec::new(), warnings: Vec::new() };
        ground.settle_dates(database, wanted.as_of == AsOf::Found).await?;

        let is_reached = |place: &usize| ground.routes.iter().any(|it| it.end().sheet == *place);
        let apart = listed(
            (1..ground.sheets.len()).filter(|it| !is_reached(it)).map(|it| &ground.sheets[it].name),
        );
        let blanks = train.row_count as f64 - ground.outcome.counts.iter().sum::<f64>();
        let notes = [
            (!apart.is_empty()).then(|| voice.tell("No key within two joins leads to these tables, so they were not used: {0}.", &[&apart])),
            is_cut.then(|| voice.tell("Some joins were left out, since there are too many or they are too large.", &[])),
            (!unlike.is_empty()).then(|| voice.tell("These columns are of another type in the test table, so they were not used: {0}.", &[&listed(&unlike)])),
            (blanks > 0.0).then(|| voice.tell("Rows with a blank target, which were not learned from: {0}.", &[&voice.number(blanks)])),
        ];
        ground.notes.extend(notes.into_iter().flatten());
        Ok(ground)
    }

    pub fn is_dated(&self, route: &Route) -> bool {
        route.0.iter().any(|it| self.sheets[it.sheet].clock().is_some())
    }

    async fn settle_dates(
        &mut self,
        database: &impl Database,
        is_guess: bool,
    ) -> Result<(), Failure> {
        let voice = self.voice;
        let events =
            Vec::from_iter(self.routes.iter().filter(|it| !it.is_look_up() && self.is_dated(it)));
        let Some(date) = self.as_of.clone() else {
            self.warnings.extend((!events.is_empty()).then(|| voice.tell("The rows have no date of their own, so every linked event counts. Any that came after the outcome flatters the result.", &[])));
            return Ok(());
        };
        if is_guess && date.is_start() {
            let mut before = 0.0_f64;
            for (hop, clock) in
                events.iter().filter_map(|it| Some((&it.0[0], self.sheets[it.0[0].sheet].clock()?)))
            {
                let mut first = probes::from(&self.sheets[0].name);
                (first.all_columns, first.limit) = (Some(None), Some((DATED_ROWS, 0)));
                let mut pairs = Select::of(Source::subquery(first.finish(Vec::new()), "t"));
                let on = sql::same(sql::column("e", &hop.key), own(&hop.from), false);
                pairs.add(Source::table(&self.sheets[hop.sheet].name, "e"), Join::Inner(on));
                let is_before = sql::compare(clock.sql("e"), Comparator::Less, date.sql("t"));
                before = before.max(probes::share_passing(database, pairs, is_before).await?);
            }
            if before < LEAST_BEFORE {
                self.warnings.extend((!events.is_empty()).then(|| voice.tell("{0} looks like a start, which the events follow, so every linked event counts. Any that came after the outcome flatters the result.", &[date.name()])));
                self.as_of = None;
                return Ok(());
            }
        }
        if self.routes.iter().any(|it| self.is_dated(it)) {
            self.notes
                .push(voice.tell("Only what came before each row's {0} was used.", &[date.name()]));
        }
        // A linked row's other dates, such as the day it was closed, may be later than its own.
        for sheet in &mut self.sheets[1..] {
            let own = sheet.clock().cloned();
            sheet.columns.retain(|it| !it.is_moment() || it.is_birth() || Some(it) == own.as_ref());
        }
        Ok(())
    }
}
