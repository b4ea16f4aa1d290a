//! Chooses the tables that a question is about, where there are too many on a server to look into all.

use std::cmp::Reverse;

use asktab_llm::Transport;
use asktab_protocol::{Catalog, Failure, Profiled, Table, ValueMatch};
use asktab_text::{Gloss, senses, split_at_capitals, terms, words};

use crate::{Analyst, Answer, Database, Status};

/// The most that are looked into at once. Each costs a query or three, the first time.
pub const MOST_TABLES: usize = 12;
/// The rest of the places are for the tables that these join.
const MOST_NAMED: usize = 6;

pub(crate) struct Focus {
    /// Only tables whose statistics are known, since a reading of a question rests on them.
    pub catalog: Catalog,
    /// What may explain a question that got no answer.
    notes: Vec<String>,
}

impl Focus {
    pub fn explain(self, mut answer: Answer) -> Answer {
        if answer.status != Status::Answered {
            answer.notes.extend(self.notes);
        }
        answer
    }
}

impl<D: Database, T: Transport> Analyst<'_, D, T> {
    /// The values that a text names, in these tables alone.
    pub(crate) async fn matches_in(
        &self,
        catalog: &Catalog,
        text: &str,
    ) -> Result<Vec<ValueMatch>, Failure> {
        let mut matches = self.database.matches(text).await?;
        matches.retain(|it| catalog.table(&it.column.table).is_some());
        Ok(matches)
    }

    /// `listed` is the whole catalog with the profile's words. `earlier` is the SQL of an answer that
    /// the text may follow up.
    pub(crate) async fn focus(
        &self,
        listed: Catalog,
        text: &str,
        earlier: &str,
    ) -> Result<Focus, Failure> {
        let outside = Vec::from_iter(listed.tables.iter().filter(|it| it.is_outside()));
        if outside.is_empty() {
            return Ok(Focus { catalog: listed, notes: Vec::new() });
        }
        let (chosen, mut notes) = (chosen(&outside, &listed, text, earlier), Vec::new());
        if chosen.len() < outside.len() {
            notes.push(format!(
                "Of {} tables, these were looked at: {}. Name another to have it read.",
                outside.len(),
                chosen.join(", ")
            ));
        }
        self.database.profile(&chosen).await?;
        let mut catalog = self.profile.describe(self.database.catalog());
        for table in outside {
            let failed = catalog.table(&table.name).filter(|it| it.profiled == Profiled::Failed);
            let why = failed.and_then(|it| Some(format!("{}: {}", it.name, it.notes.last()?)));
            let is_chosen = chosen.contains(&table.name);
            if !is_chosen || why.is_some() {
                catalog.remove(&table.name);
            }
            notes.extend(why.filter(|_| is_chosen));
        }
        Ok(Focus { catalog, notes })
    }
}

fn chosen(tables: &[&Table], catalog: &Catalog, text: &str, earlier: &str) -> Vec<String> {
    if tables.len() <= MOST_TABLES {
        return tables.iter().map(|it| it.name.clone()).collect();
    }
    let asked = words(&text.replace('_', " "));
    let gloss = Gloss::new(&asked, senses);
    // The share of a name that the text says, in hundredths. A name said whole counts by its length.
    let said = |name: &String| {
        let name = words(&split_at_capitals(name).replace('_', " "));
        let terms = terms(&name, senses);
        let mentions = gloss.mentions(&name, &terms, |_| true);
        let found = mentions.iter().map(|it| it.terms.len()).max().unwrap_or(0);
        100 * found * found / terms.len().max(1)
    };
    let fit = |table: &Table| {
        let columns = table.columns.iter().map(|it| {
            [&it.name].into_iter().chain(&it.synonyms).chain(&it.description).map(said).max()
        });
        let mut columns = Vec::from_iter(columns.flatten());
        columns.sort_unstable_by_key(|it| Reverse(*it));
        let own = [&table.name].into_iter().chain(&table.description).map(said).max();
        let was_read = earlier.contains(&asktab_sql::quote_name(&table.name));
        3 * own.unwrap_or(0) + columns.iter().take(3).sum::<usize>() + 400 * usize::from(was_read)
    };
    let mut ranked = Vec::from_iter(tables.iter().map(|it| (fit(it), *it)));
    ranked.sort_by_key(|(fit, table)| Reverse((*fit, table.row_count)));
    let best = ranked[0].0;
    let named = ranked.iter().take(MOST_NAMED).filter(|it| 3 * it.0 >= best);
    let mut chosen = Vec::from_iter(named.map(|it| it.1.name.clone()));
    // First the tables that these point at, and then those that point at them.
    for is_onward in [true, false] {
        let mut next = 0;
        while let Some(name) = chosen.get(next).cloned() {
            for link in &catalog.links {
                let (own, other) =
                    if is_onward { (&link.from, &link.to) } else { (&link.to, &link.from) };
                if own.table == name && chosen.len() < MOST_TABLES && !chosen.contains(&other.table)
                {
                    chosen.push(other.table.clone());
                }
            }
            next += 1;
        }
    }
    chosen
}
