//! A profile speaks of tables by name, so it is rewritten when their names change.

use asktab_protocol::Link;

use super::{ANY_TABLE, Profile, TableWords};

impl Profile {
    /// Says of the second table of each pair what was said of the first. Where several become one,
    /// their words are pooled and the earlier wins.
    pub fn renamed(&self, pairs: &[(String, String)]) -> Self {
        let new_name = |old: &String| pairs.iter().find(|it| it.0 == *old).map(|it| it.1.clone());
        let mut renamed = Self { tables: Default::default(), links: Vec::new(), ..self.clone() };
        for (old, new) in pairs {
            if let Some(words) = self.tables.get(old) {
                renamed.tables.entry(new.clone()).or_default().fill_from(words);
            }
        }
        // Words may wait for a table that is not loaded.
        for (name, words) in self.tables.iter().filter(|it| new_name(it.0).is_none()) {
            renamed.tables.entry(name.clone()).or_insert_with(|| words.clone());
        }
        for (mut link, holds) in self.links.clone() {
            for end in [&mut link.from.table, &mut link.to.table] {
                new_name(end).inspect(|new| end.clone_from(new));
            }
            if link.from.table != link.to.table {
                renamed.set_link(link, holds);
            }
        }
        for example in &mut renamed.examples {
            asktab_sql::rename_tables(&example.sql, pairs).map(|sql| example.sql = sql).ok();
        }
        renamed
    }

    /// Forgets what is said of the tables that `keeps` refuses. `None` stands for any table.
    pub fn retain(&mut self, keeps: impl Fn(Option<&str>) -> bool) {
        self.tables.retain(|name, _| keeps((name != ANY_TABLE).then_some(name)));
        self.links
            .retain(|(Link { from, to }, _)| keeps(Some(&from.table)) && keeps(Some(&to.table)));
    }

    pub fn speaks_of_any_table(&self) -> bool {
        self.tables.contains_key(ANY_TABLE)
    }

    /// Takes in the changes that lead from `base` to `changed`, and no more of it.
    pub fn apply(&mut self, base: &Self, changed: &Self) {
        self.keep_masked(changed.masked.clone());
        self.tables
            .retain(|name, _| changed.tables.contains_key(name) || !base.tables.contains_key(name));
        let new =
            changed.tables.iter().filter(|(name, words)| base.tables.get(*name) != Some(words));
        self.tables.extend(new.map(|(name, words)| (name.clone(), words.clone())));
        self.examples.retain(|it| changed.examples.contains(it) || !base.examples.contains(it));
        for example in changed.examples.iter().filter(|it| !base.examples.contains(it)) {
            if !self.examples.contains(example) {
                self.examples.push(example.clone());
            }
        }
        self.links.retain(|it| changed.links.contains(it) || !base.links.contains(it));
        for (link, holds) in changed.links.iter().filter(|it| !base.links.contains(it)) {
            self.set_link(link.clone(), *holds);
        }
    }
}

impl TableWords {
    fn fill_from(&mut self, other: &Self) {
        let Self { description, fiscal_start, needs, rules, columns, measures, meaning } =
            other.clone();
        self.description = self.description.take().or(description);
        self.fiscal_start = self.fiscal_start.or(fiscal_start);
        if self.meaning == Default::default() {
            self.meaning = meaning;
        }
        unite(&mut self.needs, needs);
        unite(&mut self.rules, rules);
        for (name, column) in columns {
            let own = self.columns.entry(name).or_default();
            own.description = own.description.take().or(column.description);
            own.unit = own.unit.take().or(column.unit);
            own.rollup = own.rollup.or(column.rollup);
            unite(&mut own.synonyms, column.synonyms);
        }
        for (name, measure) in measures {
            self.measures.entry(name).or_insert(measure);
        }
    }
}

fn unite(own: &mut Vec<String>, mut others: Vec<String>) {
    others.retain(|it| !own.contains(it));
    own.append(&mut others);
}
