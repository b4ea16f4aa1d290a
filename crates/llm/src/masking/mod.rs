//! Decides which words of a text may be cells.
//!
//! A word is hidden if it names a cell, is part of one or near one, or looks like a name, an
//! address or an id. That is decided once, when the text is first read, and kept as a [`Masked`].
//! Of a text that was not read while its tables were there, only ordinary words are shown.

mod evidence;
mod figures;
mod looks;
mod masked;
mod meaning;
mod tokens;

use std::cmp::Reverse;
use std::ops::Range;
use std::rc::Rc;

use asktab_protocol::{
    Catalog, ColumnRef, Failure, FailureKind, Likeness, Request, Response, ValueMatch, ValuePart,
};
use asktab_text::PartSearch;

use self::evidence::{Evidence, holds};
pub(crate) use self::figures::moment_length;
pub use self::masked::Masked;
pub(crate) use self::meaning::Meaning;
use self::tokens::{Class, Headers, Token};
use crate::Exchange;

/// The value index reads only the start of a text, so a long one is searched in overlapping parts.
const SEARCHED_WORDS: usize = 190;
const OVERLAP_WORDS: usize = 30;

/// How far the cells are searched, beyond the value index.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Search {
    IndexOnly,
    Words,
    /// Misspelt words and pieces of words too.
    Loose,
}

/// A text that is masked, with what its hidden words mean today.
pub(crate) struct Explained {
    pub masked: Masked,
    evidence: Rc<Evidence>,
    /// Where the text starts in that of the evidence.
    offset: usize,
}

impl Explained {
    fn new(masked: Masked, evidence: Evidence) -> Self {
        Self { masked, evidence: evidence.into(), offset: 0 }
    }

    pub fn meaning(&self, span: &Range<usize>) -> Meaning<'_> {
        self.evidence.meaning(&(span.start + self.offset..span.end + self.offset))
    }
}

/// A question that was asked before.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Earlier {
    pub question: String,
    /// `None` where it was stored by a version that kept none.
    pub masked: Option<Masked>,
}

pub struct Masker<'a, D> {
    catalog: &'a Catalog,
    pub(crate) database: &'a D,
    headers: Headers,
    /// What earlier questions had hidden, and the cells that steps have merged away.
    earlier: Vec<String>,
    sees_all_cells: bool,
}

impl<'a, D: AsyncFn(Request) -> Result<Response, Failure>> Masker<'a, D> {
    /// `sees_all_cells` is false where some rows stay on a server or in a large file.
    pub fn new(
        catalog: &'a Catalog,
        database: &'a D,
        earlier: &[Earlier],
        sees_all_cells: bool,
    ) -> Self {
        let steps = catalog.tables.iter().flat_map(|it| &it.steps);
        let mut gone = Vec::from_iter(steps.flat_map(|it| &it.merged).map(|(old, _)| old.clone()));
        let headers = Headers::new(catalog);
        for Earlier { question, masked } in earlier {
            let masked = masked.clone().unwrap_or_else(|| {
                let evidence = Evidence::new(question, &headers, figures::telling(question));
                Masked::new(question, evidence.hidden(false))
            });
            gone.extend(masked.hidden_words().map(str::to_owned));
        }
        Self { catalog, database, headers, earlier: gone, sees_all_cells }
    }

    /// Masks a question as it is asked, by every cell that can be read.
    pub async fn question(&self, question: &str) -> Result<Masked, Failure> {
        Ok(self.new_question(question).await?.masked)
    }

    /// The same for one that may never go to a model. It reads no cells, and hides more.
    pub async fn question_in_passing(&self, question: &str) -> Result<Masked, Failure> {
        let evidence = self.gather(question, figures::telling, Search::IndexOnly, &[]).await?;
        Ok(Masked::new(question, evidence.hidden(false)))
    }

    /// Masks the texts of a profile that `known` lacks, where their tables are there.
    pub async fn profile(
        &self,
        examples: &[Exchange],
        known: &[Masked],
    ) -> Result<Vec<Masked>, Failure> {
        let is_new = |text: &str| known.iter().all(|it| it.text() != text);
        let tables = self.catalog.tables.iter().filter(|it| it.profiled.is_known());
        let texts = tables.flat_map(|it| crate::disclosure::own_words(it, &it.columns));
        let mut read = self.own_words(&Vec::from_iter(texts.filter(|it| is_new(it))), &[]).await?;
        for example in
            examples.iter().filter(|it| it.first_read().is_none() && is_new(&it.question))
        {
            if asktab_sql::check(&example.sql, &[], self.catalog).is_ok() {
                read.push(self.exchange(example, &[]).await?);
            }
        }
        Ok(read.into_iter().map(|it| it.masked).collect())
    }

    pub(crate) async fn new_question(&self, question: &str) -> Result<Explained, Failure> {
        let evidence = self.gather(question, figures::telling, Search::Loose, &[]).await?;
        let hidden = evidence.hidden(self.sees_all_cells);
        Ok(Explained::new(Masked::new(question, hidden), evidence))
    }

    /// One that is still to be answered, so that its hidden words need their values.
    pub(crate) async fn open_question(&self, asked: &Earlier) -> Result<Explained, Failure> {
        self.old_question(&asked.question, asked.masked.as_ref(), Search::Loose, &[]).await
    }

    pub(crate) async fn exchange(
        &self,
        exchange: &Exchange,
        known: &[Masked],
    ) -> Result<Explained, Failure> {
        let Exchange { question, sql, .. } = exchange;
        let first_read = exchange.first_read().or(known.iter().find(|it| it.text() == question));
        if first_read.is_some() {
            return self.old_question(question, first_read, Search::IndexOnly, &[]).await;
        }
        // Its query tells which cells there were.
        let mut values = Vec::new();
        if let Ok(query) = asktab_sql::check(sql, &[], self.catalog) {
            query.masked(self.catalog, &[], &mut |value| {
                values.extend(value.as_str().map(|it| it.trim_matches('%').to_owned()));
                "?".to_owned()
            });
        }
        self.old_question(question, None, Search::Words, &values).await
    }

    async fn old_question(
        &self,
        question: &str,
        first_read: Option<&Masked>,
        search: Search,
        once_cells: &[String],
    ) -> Result<Explained, Failure> {
        let evidence = self.gather(question, figures::telling, search, once_cells).await?;
        let masked = first_read.filter(|it| it.text() == question).cloned();
        let masked = masked.unwrap_or_else(|| Masked::new(question, evidence.hidden(false)));
        Ok(Explained::new(masked, evidence))
    }

    /// Rules, descriptions and synonyms. They were not written for a model, so no figure stays.
    /// There may be hundreds, and they are read as one text.
    pub(crate) async fn own_words(
        &self,
        texts: &[&str],
        known: &[Masked],
    ) -> Result<Vec<Explained>, Failure> {
        let first_read = |text: &str| known.iter().find(|it| it.text() == text);
        let is_plain = texts.iter().all(|it| first_read(it).is_some_and(|it| !it.hides_any()));
        let search = if is_plain { Search::IndexOnly } else { Search::Words };
        let all = texts.join("\n");
        let evidence = Rc::new(self.gather(&all, figures::all, search, &[]).await?);
        let (all, mut next) = (Masked::new(&all, evidence.hidden(false)), 0);
        let explained = texts.iter().map(|text| {
            let offset = next;
            next += text.len() + 1;
            let masked = first_read(text).cloned();
            let masked = masked.unwrap_or_else(|| all.slice(offset..offset + text.len()));
            Explained { masked, evidence: evidence.clone(), offset }
        });
        Ok(explained.collect())
    }

    async fn gather(
        &self,
        text: &str,
        figures: fn(&str) -> Vec<figures::Figure>,
        search: Search,
        once_cells: &[String],
    ) -> Result<Evidence, Failure> {
        let mut evidence = Evidence::new(text, &self.headers, figures(text));
        let (guesses, sure): (Vec<_>, Vec<_>) =
            self.matches(&evidence).await?.into_iter().partition(|it| it.likeness.is_guess());
        evidence.named = sure.into_iter().filter(|it| evidence.names(it)).collect();

        let is_open = |token: &Token| {
            (token.class > Class::Grammar && !token.is_header || token.stands_out)
                && !evidence.named.iter().any(|it| holds(&it.span, &token.word.span))
        };
        let is_loose = search == Search::Loose;
        if search != Search::IndexOnly && evidence.tokens.all.iter().any(is_open) {
            let request = Request::FindParts { text: text.to_owned(), is_loose };
            let Response::Parts(parts) = (self.database)(request).await? else {
                return Err(not_searched());
            };
            evidence.parts = parts;
        } else {
            let mut search = PartSearch::new(text, false);
            for same in guesses.chunk_by(|a, b| a.column == b.column) {
                search.search(&same[0].column, &mut same.iter().map(|it| it.value.as_str()));
            }
            evidence.parts = search.into_parts();
        }
        let translated = guesses.into_iter().filter(|it| it.likeness == Likeness::Translated);
        evidence.parts.extend(translated.map(|found| ValuePart {
            found,
            is_whole: true,
            shared: None,
            has_rivals: false,
        }));
        // These are past the index's limits.
        let whole = evidence.parts.iter().filter(|it| it.is_whole && !it.found.likeness.is_guess());
        let is_new =
            |it: &&ValueMatch| evidence.named.iter().all(|own| !holds(&own.span, &it.span));
        let further = whole.map(|it| &it.found).filter(is_new).filter(|it| evidence.names(it));
        evidence.named.extend(Vec::from_iter(further.cloned()));
        evidence.named.sort_by_key(|it| (it.span.start, Reverse(it.span.end), it.likeness));

        let mut search = PartSearch::new(text, is_loose);
        let mut earlier = self.earlier.iter().chain(once_cells).map(String::as_str);
        search.search(&ColumnRef::new("", ""), &mut earlier);
        evidence.echoes = search.into_parts();
        Ok(evidence)
    }

    async fn matches(
        &self,
        Evidence { text, tokens, .. }: &Evidence,
    ) -> Result<Vec<ValueMatch>, Failure> {
        let span = |at: usize| tokens.all.get(at).map(|it| &it.word.span);
        let mut found = Vec::new();
        for first in (0..tokens.all.len()).step_by(SEARCHED_WORDS - OVERLAP_WORDS) {
            let start = first.checked_sub(1).and_then(span).map_or(0, |it| it.end);
            let end = span(first + SEARCHED_WORDS).map_or(text.len(), |it| it.start);
            let request = Request::MatchValues { text: text[start..end].to_owned() };
            let Response::Matches(matches) = (self.database)(request).await? else {
                return Err(not_searched());
            };
            let moved = |it: ValueMatch| ValueMatch {
                span: it.span.start + start..it.span.end + start,
                ..it
            };
            found.extend(matches.into_iter().map(moved));
        }
        Ok(found)
    }
}

fn not_searched() -> Failure {
    Failure::new(FailureKind::Crashed, "The values could not be searched.")
}
