//! Finds new columns that predict a yes or no, across tables. Every one is SQL, and the engine's learner scores it.

mod candidates;
mod columns;
mod ground;
mod ideas;
mod probes;
mod routes;
mod search;
mod summaries;
mod terms;
mod verdict;

use std::cell::Cell;
use std::time::Duration;

use asktab_llm::Transport;
use asktab_protocol::{
    Catalog, ColumnRef, Extension, Factor, Failure, FailureKind, Language, Learned, Lesson, PARTS,
    Table,
};
use asktab_query::{Expr, Output, Query};
use serde::{Deserialize, Serialize};

use self::candidates::Names;
use self::ground::Ground;
use self::search::{Findings, Searcher};
use self::terms::Rows;
pub use self::verdict::{Auc, Verdict};
use crate::query::{Halt, Setting};
use crate::trace::Trace;
use crate::voice::Voice;
use crate::{Analyst, Answer, Database, Source, Stage};

/// A quarter of so few rows would measure little, so each quarter is hidden in turn.
const FEW_ROWS: f64 = 6_000.0;
/// Of the budget. The rest is for the test and the factors.
const SEARCH_SHARE: f64 = 0.75;

#[derive(Debug, Clone, Default, PartialEq)]
pub enum AsOf {
    #[default]
    Found,
    Column(String),
    Never,
}

#[derive(Debug, Clone, PartialEq)]
pub struct FeatureSearch {
    pub train: String,
    pub test: Option<String>,
    pub target: String,
    pub as_of: AsOf,
    /// Columns of any table that no feature may read.
    pub excluded: Vec<String>,
    pub keeps_leaks: bool,
    pub budget: Duration,
}

impl FeatureSearch {
    pub const BUDGET_SECONDS: u32 = 60;

    pub fn new(train: &str, target: &str) -> Self {
        let (train, target, budget) =
            (train.to_owned(), target.to_owned(), Duration::from_secs(Self::BUDGET_SECONDS.into()));
        Self {
            train,
            target,
            budget,
            test: None,
            as_of: AsOf::Found,
            excluded: Vec::new(),
            keeps_leaks: false,
        }
    }

    /// The table that is named as a test, or else the only one with the same columns but the target.
    pub fn likely_test<'a>(&self, catalog: &'a Catalog) -> Option<&'a str> {
        let train = catalog.table(&self.train)?;
        let others = || catalog.tables.iter().filter(|it| it.name != self.train);
        let is_named = |table: &&Table| {
            asktab_text::words(&table.name).iter().any(|it| ["test", "тест"].contains(&&*it.folded))
        };
        let is_alike = |table: &&Table| {
            train.columns.len() > 2
                && train
                    .columns
                    .iter()
                    .all(|it| (it.name == self.target) != table.column(&it.name).is_some())
        };
        others()
            .filter(is_named)
            .min_by_key(|it| it.name.len())
            .or_else(|| others().find(is_alike))
            .map(|it| it.name.as_str())
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Feature {
    pub name: String,
    pub meaning: String,
    /// The training table with this column.
    pub sql: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Features {
    pub found: Vec<Feature>,
    pub verdict: Verdict,
    /// An empty column stands for a whole table.
    pub leaks: Vec<ColumnRef>,
    pub train: Extension,
    pub test: Option<Extension>,
}

impl Features {
    /// Each table with the name of its file.
    pub fn files(&self) -> impl Iterator<Item = (&'static str, &Extension)> {
        [("train.csv", &self.train)]
            .into_iter()
            .chain(self.test.as_ref().map(|it| ("test.csv", it)))
    }
}

/// The time that a search has, and the person's wish to stop it.
struct Watch<'a> {
    trace: &'a Trace<'a>,
    is_stopped: &'a dyn Fn() -> bool,
    voice: Voice,
    budget_ms: f64,
    /// When the present search began.
    start_ms: Cell<f64>,
}

impl Watch<'_> {
    /// Of the time from the start of the present search to the end of all searching.
    fn is_past(&self, share: f64) -> bool {
        let start = self.start_ms.get();
        (self.is_stopped)()
            || self.trace.elapsed() > start + share * (SEARCH_SHARE * self.budget_ms - start)
    }

    /// Until this share of the whole budget has gone.
    fn left(&self, share: f64) -> Duration {
        let millis =
            if (self.is_stopped)() { 0.0 } else { share * self.budget_ms - self.trace.elapsed() };
        Duration::from_millis(millis as u64)
    }

    fn report(&self, found: &Findings) {
        let figures =
            [(self.trace.elapsed() / 1e3).floor(), self.budget_ms / 1e3, found.tried as f64]
                .map(|it| self.voice.number(it));
        let counts = self.voice.tell(
            "{0} s of at most {1}; candidates tried: {2}",
            &figures.each_ref().map(String::as_str),
        );
        let lines =
            [counts].into_iter().chain(found.picked.iter().map(|it| format!("+ {}", it.name)));
        (self.trace.on_progress)(Stage::Learn, &Vec::from_iter(lines).join("\n"));
    }
}

impl<D: Database> Searcher<'_, D> {
    async fn factors(&self, verdict: &Verdict) -> Result<Vec<Factor>, Failure> {
        match self.database.learn(Lesson::Weigh { counts_picked: verdict.has_lift }).await? {
            Learned::Factors(factors) => Ok(factors),
            _ => Ok(Vec::new()),
        }
    }

    /// With few rows and time to spare, the search is repeated to be measured, and then made once
    /// more on all the rows.
    async fn run(&self) -> Result<(Findings, Verdict, Vec<Factor>), Failure> {
        let (watch, mut trials) = (self.watch, Vec::new());
        let mut test = async || {
            if let Learned::Trial(trial) = self.database.learn(Lesson::Test).await? {
                trials.push(trial);
            }
            Ok::<_, Failure>(trials.clone())
        };
        self.open().await?;
        watch.start_ms.set(watch.trace.elapsed());
        let mut found = self.search(Some(0)).await?;
        let mut trials = test().await?;
        if trials.is_empty() {
            let message = self.ground.voice.tell("The target {0} has too few rows of one class among rows that are not linked to each other.", &[&self.wanted.target]);
            return Err(Failure::new(FailureKind::Refused, message));
        }
        let mut factors = self.factors(&Verdict::of(&trials, found.is_beyond_chance)).await?;
        let mut verdict = Verdict::of(&trials, found.is_beyond_chance);
        let took = watch.trace.elapsed() - watch.start_ms.get();
        if self.ground.outcome.counts.iter().sum::<f64>() > FEW_ROWS
            || watch.left(SEARCH_SHARE).as_millis() as f64 <= 5.0 * took
        {
            return Ok((found, verdict, factors));
        }
        for hidden in (1..PARTS).map(Some).chain([None]) {
            let again = self.search(hidden).await?;
            if again.is_cut_short {
                found.is_cut_short = true;
                break;
            } else if hidden.is_some() {
                trials = test().await?;
            } else {
                verdict = Verdict::of(&trials, again.is_beyond_chance);
                (found, factors) = (again, self.factors(&verdict).await?);
            }
        }
        Ok((found, verdict, factors))
    }
}

impl<D: Database, T: Transport> Analyst<'_, D, T> {
    pub async fn features(&self, wanted: &FeatureSearch, language: Language) -> Answer {
        let trace = Trace::start(self.clock, self.on_progress);
        trace.close("", self.find_features(wanted, language, false, &trace).await)
    }

    /// What predicts the query's one column.
    pub(crate) async fn predictors(
        &self,
        query: &Query,
        setting: &Setting<'_>,
    ) -> Result<Answer, Halt> {
        let Query { table, select, .. } = asktab_query::explicit(query, &setting.model)?;
        let target = match (&select.items[..], &select.by[..], &select.filter) {
            ([Output { expr: Expr::Name(name), .. }], [], None) => {
                let table =
                    name.path.last().or(table.as_ref()).and_then(|it| setting.model.table(it));
                table
                    .and_then(|it| Some(FeatureSearch::new(&it.name, &it.column(&name.name)?.name)))
            }
            _ => None,
        };
        let unfit = || {
            Halt::Declined(Voice(setting.language).tell(
                "A search for predictors takes one column of a table, over all of its rows.",
                &[],
            ))
        };
        Ok(Box::pin(self.find_features(
            &target.ok_or_else(unfit)?,
            setting.language,
            true,
            setting.trace,
        ))
        .await?)
    }

    pub(crate) async fn find_features(
        &self,
        wanted: &FeatureSearch,
        language: Language,
        is_asked: bool,
        trace: &Trace<'_>,
    ) -> Result<Answer, Failure> {
        let (mut catalog, voice) =
            (self.profile.describe(self.database.catalog()), Voice(language));
        // The search tells rows apart by their order.
        for table in self.database.catalog().tables.iter().filter(|it| it.is_outside()) {
            if table.name == wanted.train {
                let text = format!(
                    "A search for features needs “{}” in memory. Keep its rows as a table, and ask about that.",
                    table.name
                );
                return Ok(Answer::saying(crate::Status::Error, text));
            }
            catalog.remove(&table.name);
        }
        let watch = Watch {
            trace,
            is_stopped: self.is_stopped,
            voice,
            budget_ms: wanted.budget.as_millis() as f64,
            start_ms: 0.0.into(),
        };
        let refused =
            Vec::from_iter(self.profile.links().iter().filter(|it| !it.1).map(|it| it.0.clone()));
        let mut ground = trace
            .time(Stage::Learn, Ground::survey(self.database, &catalog, &refused, wanted, voice))
            .await?;
        let own = catalog
            .tables
            .iter()
            .filter(|it| it.name == wanted.train || Some(&it.name) == wanted.test.as_ref());
        let taken_names = Vec::from_iter(own.flat_map(|it| &it.columns).map(|it| it.name.clone()));
        let mut names = Names::beside(taken_names.iter().map(String::as_str));
        let (mut candidates, mut source) = (ground.first_order(&mut names), Source::Resolver);
        if let Some(client) = self.model {
            match self.ideas(client, &ground, &mut names, &watch, trace).await {
                Ok(ideas) => {
                    source = Source::Model(client.settings().model.clone());
                    candidates.splice(..0, ideas);
                }
                Err(problem) => {
                    let problem = asktab_phrases::message(language, &problem);
                    ground.notes.push(
                        voice
                            .tell("The model gave no idea that works. {0}", &[&problem])
                            .trim()
                            .to_owned(),
                    );
                }
            }
        }
        let searcher = Searcher {
            database: self.database,
            ground: &ground,
            wanted,
            watch: &watch,
            candidates,
            taken_names,
        };
        let outcome = trace.time(Stage::Learn, searcher.run()).await;
        self.database.learn(Lesson::Close).await.ok();
        let (found, verdict, factors) = outcome?;

        let laid_out = |sql: String| {
            asktab_sql::check(&sql, &[], &catalog)
                .map(|it| it.sql())
                .map_err(|it| Failure::new(FailureKind::Refused, it.to_string()))
        };
        let (picked, train) =
            (Vec::from_iter(&found.picked), Rows { table: &wanted.train, only: None });
        let extension = |table: &String| Extension {
            table: table.clone(),
            sql: Rows { table, only: None }.in_order(&picked),
        };
        let feature = |it: &&terms::Term| {
            Ok(Feature {
                name: it.name.clone(),
                meaning: it.meaning.clone(),
                sql: laid_out(train.beside_own(&[it]))?,
            })
        };
        let features = Features {
            found: picked.iter().map(feature).collect::<Result<_, Failure>>()?,
            verdict,
            leaks: found.leaks.iter().cloned().collect(),
            train: extension(&wanted.train),
            test: wanted.test.as_ref().map(extension),
        };
        let answer = ground.answer(
            &found,
            &verdict,
            &factors,
            laid_out(train.beside_own(&picked))?,
            is_asked,
        );
        let has_idea = found.picked.iter().any(|it| it.family == terms::Family::Idea);
        Ok(Answer {
            source: Some(if has_idea { source } else { Source::Resolver }),
            features: Some(features),
            ..answer
        })
    }
}
