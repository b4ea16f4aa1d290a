//! Looks for a request's words in each document, and in the rows of each table that its filters keep.

use std::ops::Range;

use asktab_llm::Transport;
use asktab_protocol::{
    Catalog, Citation, Failure, Language, Search, SearchScope, SearchTerm, Table,
};
use asktab_query::{Diagnostic, Expr};
use asktab_resolver::Context;
use asktab_resolver::texts::{Cue, Request, row_filter};
use chrono::NaiveDate;

use super::{CLOSE_COVERAGE, Found};
use crate::query::Halt;
use crate::voice::Voice;
use crate::{Analyst, Database};

const CITED: usize = 5;
/// A passage that holds less of the words than this, or than this share of the best, only shares a word.
pub(super) const LEAST_COVERAGE: f32 = 0.12;
const LEAST_OF_BEST: f32 = 0.25;
/// For the words of a question's other half, which "it" or "them" may stand for.
const OTHER_HALF: f32 = 0.25;
/// For a source of another kind than the question names.
const OTHER_KIND: f32 = 0.6;
/// The usual constant of reciprocal rank fusion.
const FUSION: f64 = 60.0;

/// A scope, with its filter in words.
pub(super) type Scoped = (SearchScope, Vec<String>);

/// A scope's filter. It reads only the table's own columns.
pub(super) fn condition(
    test: &Expr,
    table: &Table,
    today: NaiveDate,
) -> Result<String, Diagnostic> {
    let alone = Catalog { tables: vec![table.clone()], ..Catalog::default() };
    asktab_query::compile_test(test, &table.name, &asktab_resolver::semantic_model(&alone), today)
}

/// Without the words in `taken`, or those that name the source.
fn own_terms(request: &Request, source: &str, taken: &[Range<usize>]) -> Vec<SearchTerm> {
    let mut own = request.terms(taken);
    if request.names(source) {
        let name = asktab_text::words(source);
        own.retain(|term| {
            !asktab_text::words(&term.token)
                .iter()
                .all(|it| name.iter().any(|part| part.agrees(it)))
        });
    }
    own
}

/// A half of a question takes the filters of the `whole`: "revenue in March, and the reviews".
fn scopes(request: &Request, whole: Option<&Request>, context: &Context) -> Vec<Scoped> {
    let catalog = context.catalog;
    let wants_entries = request.has(Cue::Entries) && !request.has(Cue::Document);
    let wants_document =
        request.has(Cue::Document) || (request.has(Cue::Procedure) && !wants_entries);
    let is_any_named = catalog.documents.iter().any(|it| request.names(&it.name));
    let terms = |source: &str, taken: &[_]| {
        let mut own = own_terms(request, source, taken);
        let others = whole
            .into_iter()
            .flat_map(|it| it.terms(taken))
            .filter(|other| own.iter().all(|it| it.token != other.token));
        let others: Vec<SearchTerm> =
            others.map(|it| SearchTerm { weight: OTHER_HALF * it.weight, ..it }).collect();
        if !own.is_empty() {
            own.extend(others);
        }
        own
    };
    let mut of_tables = Vec::new();
    for table in catalog.tables.iter().filter(|it| it.has_prose()) {
        let filter = row_filter(whole.unwrap_or(request), table, context);
        // Rows that a filter was to leave out must not pass for those that were asked for.
        let Ok(test) = filter.test.map(|it| condition(&it, table, context.today)).transpose()
        else {
            continue;
        };
        let boost = if (wants_document || is_any_named) && !catalog.documents.is_empty() {
            OTHER_KIND
        } else {
            1.0
        };
        // Beside a figure, rows of its period are of use even where they share no word.
        let keeps_all = whole.is_some() && filter.period.is_some() && boost == 1.0;
        let scope = SearchScope {
            source: table.name.clone(),
            terms: terms(&table.name, &filter.spans),
            filter: test,
            boost,
            keeps_all,
        };
        of_tables
            .extend((!scope.terms.is_empty() || boost == 1.0).then_some((scope, filter.readings)));
    }
    let wants_rows = wants_entries
        || (whole.is_none() && !wants_document && of_tables.iter().any(|it| it.0.filter.is_some()));
    let mut scopes = Vec::new();
    for name in catalog.documents.iter().map(|it| &it.name) {
        let boost =
            if request.names(name) || !(wants_rows || is_any_named) { 1.0 } else { OTHER_KIND };
        let scope = SearchScope {
            source: name.clone(),
            terms: terms(name, &[]),
            filter: None,
            boost,
            keeps_all: false,
        };
        scopes.extend(
            (!scope.terms.is_empty() || wants_document || request.names(name))
                .then_some((scope, Vec::new())),
        );
    }
    scopes.extend(of_tables);
    scopes
}

impl<D: Database, T: Transport> Analyst<'_, D, T> {
    /// How much of the request's words the best passage holds.
    pub(super) async fn best_coverage(
        &self,
        request: &Request,
        context: &Context<'_>,
    ) -> Result<f32, Failure> {
        let scopes = scopes(request, None, context)
            .into_iter()
            .map(|it| it.0)
            .filter(|it| !it.terms.is_empty());
        let found = self
            .database
            .search(Search { language: request.language, scopes: scopes.collect(), limit: CITED })
            .await?;
        Ok(found.iter().map(|it| it.coverage).fold(0.0, f32::max))
    }

    pub(super) async fn search(
        &self,
        request: &Request,
        whole: Option<&Request>,
        context: &Context<'_>,
    ) -> Result<Found, Failure> {
        self.search_in(&scopes(request, whole, context), request).await
    }

    /// Looks for the request's words in only the rows that a query keeps.
    pub(super) async fn search_rows(
        &self,
        request: &Request,
        table: &Table,
        test: Option<&Expr>,
        context: &Context<'_>,
    ) -> Result<Found, Halt> {
        let filter = test.map(|it| condition(it, table, context.today)).transpose()?;
        // The words that name the filter are no topic.
        let named = test.map(|_| row_filter(request, table, context).spans).unwrap_or_default();
        let (source, terms) = (table.name.clone(), own_terms(request, &table.name, &named));
        let scope = SearchScope { source, terms, filter, boost: 1.0, keeps_all: false };
        Ok(self.search_in(&[(scope, Vec::from_iter(test.map(Expr::to_string)))], request).await?)
    }

    async fn search_in(&self, scoped: &[Scoped], request: &Request) -> Result<Found, Failure> {
        let mut found = self.find(scoped, request.language, CITED).await?;
        if scoped.iter().any(|it| !it.0.terms.is_empty()) {
            found.citations =
                self.fused(request, scoped, &found.citations).await.unwrap_or(found.citations);
        }
        if found.citations.iter().all(|it| it.coverage < CLOSE_COVERAGE) {
            let mut few = self.all_that_pass(scoped, request.language).await?;
            few.retain(|new| found.citations.iter().all(|it| it.passage != new.passage));
            found.citations.extend(few.into_iter().take(CITED - found.citations.len()));
        }
        Ok(found)
    }

    /// The rows that the filters leave, if they are few enough to read. They may say it in other words.
    async fn all_that_pass(
        &self,
        scoped: &[Scoped],
        language: Language,
    ) -> Result<Vec<Citation>, Failure> {
        let filtered =
            scoped.iter().map(|it| &it.0).filter(|it| it.filter.is_some() && it.boost == 1.0);
        let scopes = filtered.map(|it| SearchScope { terms: Vec::new(), ..it.clone() }).collect();
        let rows = self.database.search(Search { language, scopes, limit: CITED + 1 }).await?;
        let is_few = rows.len() <= CITED;
        Ok(rows.into_iter().filter(|_| is_few).map(|it| Citation { coverage: 0.0, ..it }).collect())
    }

    pub(super) async fn find(
        &self,
        scoped: &[Scoped],
        language: Language,
        limit: usize,
    ) -> Result<Found, Failure> {
        let scopes = scoped.iter().map(|it| it.0.clone()).collect();
        // Passages of the other kind may be dropped, and others then take their places.
        let spare = if scoped.iter().any(|it| it.0.boost < 1.0)
            && scoped.iter().all(|it| !it.0.terms.is_empty())
        {
            3
        } else {
            1
        };
        let mut citations =
            self.database.search(Search { language, scopes, limit: spare * limit }).await?;
        let best = citations.iter().map(|it| it.coverage).fold(0.0, f32::max);
        let scope_of =
            |it: &Citation| scoped.iter().map(|own| &own.0).find(|scope| scope.source == it.source);
        let has_wanted_kind = citations
            .iter()
            .filter(|it| it.coverage > 0.0)
            .filter_map(scope_of)
            .any(|it| it.boost == 1.0);
        citations.retain(|it| match scope_of(it) {
            Some(scope) if scope.keeps_all => true,
            Some(scope) if scope.boost < 1.0 && has_wanted_kind => {
                it.coverage >= CLOSE_COVERAGE.max(best)
            }
            _ => best >= LEAST_COVERAGE && it.coverage >= LEAST_OF_BEST * best,
        });
        citations.truncate(limit);
        let voice = Voice(language);
        let place = |(scope, filters): &Scoped| match &filters[..] {
            [] => scope.source.clone(),
            _ => format!("{} ({})", scope.source, filters.join(", ")),
        };
        let mut reading =
            voice.tell("a search of {0}", &[&Vec::from_iter(scoped.iter().map(place)).join(", ")]);
        if citations.len() == limit && scoped.iter().all(|it| it.0.terms.is_empty()) {
            reading =
                voice.tell("{0}, picked evenly, since no word was given to look for", &[&reading]);
        }
        Ok(Found { language, citations, reading })
    }

    /// The ranking by words fused with one by meaning, where the model's provider may be shown the
    /// passages and has embeddings. On this computer, passages that share no word are weighed too.
    async fn fused(
        &self,
        request: &Request,
        scoped: &[Scoped],
        plain: &[Citation],
    ) -> Option<Vec<Citation>> {
        let client = self.model.filter(|_| !plain.is_empty())?;
        let limit = client.embeddable().await?;
        let search =
            |scopes| self.database.search(Search { language: request.language, scopes, limit });
        let mut all = search(scoped.iter().map(|it| it.0.clone()).collect()).await.ok()?;
        let by_words = all.len();
        if client.reach().await.ok()?.is_local {
            let any = search(
                scoped.iter().map(|it| SearchScope { terms: Vec::new(), ..it.0.clone() }).collect(),
            )
            .await
            .ok()?;
            let others: Vec<Citation> = any
                .into_iter()
                .filter(|new| all.iter().all(|it| it.passage != new.passage))
                .collect();
            all.extend(
                others
                    .into_iter()
                    .take(limit - by_words)
                    .map(|it| Citation { coverage: 0.0, ..it }),
            );
        }
        let passages = Vec::from_iter(all.iter().map(|it| &it.passage));
        let mut scores = vec![0.0; all.len()];
        for (rank, at) in
            client.closest(request.text.trim(), &passages).await.ok()?.into_iter().enumerate()
        {
            scores[at] = 1.0 / (FUSION + rank as f64) + 1.0 / (FUSION + at.min(by_words) as f64);
        }
        let mut ranked: Vec<_> = scores.into_iter().zip(all).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        Some(ranked.into_iter().take(CITED).map(|it| it.1).collect())
    }
}
