//! A model's ideas. It writes only an expression; the joins and the cut at each row's date are set
//! around it, and it is shown no target to read.

use asktab_llm::{Client, Idea, Transport, read_ideas};
use asktab_protocol::{Catalog, ColumnRef, ColumnType, Failure, FailureKind, Table, Value};
use asktab_query::sql::{self, Select, Source};

use super::Watch;
use super::candidates::Names;
use super::ground::Ground;
use super::probes::{self, own};
use super::terms::{Family, ROW, Rows, Term};
use crate::model::Asked;
use crate::trace::Trace;
use crate::{Analyst, Database, Stage};

const ROUNDS: u32 = 3;
const IDEAS_IN_A_REPLY: usize = 12;
/// Of the budget.
const TIME_SHARE: f64 = 0.4;

fn refused(message: &str) -> Failure {
    Failure::new(FailureKind::Refused, message)
}

impl Ground {
    /// The tables that a feature can reach, with the columns that it may read.
    fn shown(&self, catalog: &Catalog) -> Catalog {
        let reached = self.sheets.iter().enumerate().filter(|(place, _)| {
            *place == 0 || self.routes.iter().any(|it| it.end().sheet == *place)
        });
        let tables = reached.filter_map(|(_, sheet)| {
            let columns = sheet.columns.iter().map(|it| it.column.clone()).collect();
            Some(Table {
                columns,
                rules: Vec::new(),
                measures: Vec::new(),
                ..catalog.table(&sheet.name)?.clone()
            })
        });
        Catalog { tables: tables.collect(), ..Catalog::default() }
    }

    /// An error is in fixed words or the guard's, and so holds no cell.
    fn of_idea(
        &self,
        idea: &Idea,
        parameters: &[Value],
        shown: &Catalog,
        names: &mut Names,
    ) -> Result<Term, String> {
        let table = shown
            .tables
            .iter()
            .find(|it| it.name.to_lowercase() == idea.table.trim_matches('"').to_lowercase())
            .ok_or("There is no such table.")?;
        let route = self.routes.iter().find(|it| self.sheets[it.end().sheet].name == table.name);
        let alias = route.map_or("t", |it| &it.end().alias);
        // With each placeholder standing for itself first, a refusal can quote no value.
        let unbound =
            Vec::from_iter((1..=parameters.len()).map(|it| Value::Text(format!("${it}"))));
        asktab_sql::formula(&idea.sql, &unbound, table, None).map_err(|it| it.to_string())?;
        let formula = asktab_sql::formula(&idea.sql, parameters, table, Some(alias))
            .map_err(|_| "A placeholder does not fit there.")?;
        match (formula.aggregates, route.is_some_and(|it| !it.is_look_up())) {
            (true, false) => {
                return Err("That table has one row for each case, so use no aggregate.".to_owned());
            }
            (false, true) => {
                return Err(
                    "That table has many rows for each case, so use an aggregate.".to_owned()
                );
            }
            _ => {}
        }
        let reads =
            Vec::from_iter(formula.columns.iter().map(|it| ColumnRef::new(&table.name, it)));
        let (name, meaning) = (names.give(&[&idea.name]), idea.meaning.clone());
        let Some(route) = route else {
            return Ok(Term {
                family: Family::Idea,
                name,
                meaning,
                sql: formula.tree,
                joins: Vec::new(),
                reads,
                is_number: false,
                is_earlier: false,
            });
        };
        let mut term =
            Term { meaning, is_number: false, ..self.along(route, Family::Idea, &reads) };
        term.sql = formula.tree;
        if formula.aggregates {
            let (column, join) = self.summary(route, &name, term.sql.clone());
            (term.sql, term.joins) = (column, vec![join]);
        }
        Ok(Term { name, ..term })
    }
}

impl<D: Database, T: Transport> Analyst<'_, D, T> {
    /// A round with faults is followed by one that mends them, and one that fails again by a fresh start.
    /// No round is told how an idea scored, so the hidden rows stay hidden from the model too.
    pub(super) async fn ideas(
        &self,
        client: &Client<T>,
        ground: &Ground,
        names: &mut Names,
        watch: &Watch<'_>,
        trace: &Trace<'_>,
    ) -> Result<Vec<Term>, String> {
        let (shown, train) =
            (ground.shown(&self.profile.describe(self.database.catalog())), &ground.sheets[0].name);
        let question = format!(
            "Propose features that predict \"{}\" for each row of \"{train}\".",
            ground.outcome.column
        );
        let mut profile = self.profile.clone();
        profile.examples.clear();
        let alone = Analyst { profile: &profile, ..*self };
        let asked = Asked {
            question: &question,
            asked_back: &[],
            history: &[],
            earlier: &[],
            catalog: &shown,
            language: ground.voice.0,
        };
        let briefing = alone.brief(client, &asked, trace).await?;
        let many = Vec::from_iter(
            ground
                .routes
                .iter()
                .filter(|it| !it.is_look_up())
                .map(|it| ground.sheets[it.end().sheet].name.as_str()),
        );
        let opening = briefing.for_ideas(&many, ground.voice.0);
        let (mut terms, mut prompt, mut stage, mut problem) =
            (Vec::<Term>::new(), opening.clone(), Stage::Write, String::new());
        for round in 0..ROUNDS {
            let variant = if stage == Stage::Restart { round } else { 0 };
            let Some(reply) = trace
                .time(stage, client.complete_within(watch.left(TIME_SHARE), &prompt, variant))
                .await
            else {
                break;
            };
            let ideas = match reply {
                Ok(reply) => read_ideas(&reply.text),
                Err(error) if error.is_bad_reply() => Vec::new(),
                Err(error) => {
                    problem = error.to_string();
                    break;
                }
            };
            let (before, mut verdicts) = (terms.len(), Vec::new());
            for mut idea in ideas.into_iter().take(IDEAS_IN_A_REPLY) {
                let written = idea.clone();
                idea.meaning = briefing.fill_in(&idea.meaning);
                let fault = match ground.of_idea(&idea, briefing.parameters(), &shown, names) {
                    Ok(term) => self
                        .tried(ground, term)
                        .await
                        .map(|it| terms.push(it))
                        .map_err(|it| asktab_llm::fixed_cause(it.kind).to_owned()),
                    Err(fault) => Err(fault),
                };
                verdicts.push((written, fault.err()));
            }
            let has_faults = verdicts.is_empty() || verdicts.iter().any(|it| it.1.is_some());
            prompt = briefing.after_ideas(prompt, &verdicts);
            stage = if has_faults { Stage::Repair } else { Stage::Write };
            if (terms.len() == before && round > 0) || !prompt.fits(client.settings().context()) {
                (prompt, stage) = (opening.clone(), Stage::Restart);
            }
        }
        if terms.is_empty() { Err(problem) } else { Ok(terms) }
    }

    /// Runs an idea by itself on every row, so that it cannot fail the others later.
    async fn tried(&self, ground: &Ground, term: Term) -> Result<Term, Failure> {
        let all = Rows { table: &ground.sheets[0].name, only: None }.scored(&[], &[&term]);
        let figures = [sql::call("max", [own(&term.name)]), sql::call("count", [own(ROW)])];
        let result =
            probes::run(self.database, Select::of(Source::subquery(all, "t")), figures).await?;
        match result.columns[0].kind {
            kind if kind.is_temporal() => {
                Err(Failure { kind: FailureKind::Types, ..refused("A feature is no date.") })
            }
            kind => Ok(Term { is_number: kind == ColumnType::Number, ..term }),
        }
    }
}
