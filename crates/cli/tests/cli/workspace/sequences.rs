//! Random sequences of all that a person does to tables, each followed on the reference.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use asktab_analyst::Answer;
use asktab_protocol::TypeChoice;
use asktab_sql::quote_name;
use asktab_workspace::{ChangeKind, Edit, FileId, TableId, Workspace};
use oorandom::Rand32;

use super::reference::{Row, Rows, Step, Table, find};
use super::tab::{Files, Tab, deduplicate, formula};

const NAMES: [&str; 4] = ["sales", "Sales", "rows", "q\"1"];
const MOST_TABLES: usize = 4;

#[derive(Clone)]
struct Pin {
    key: u32,
    /// The tables as they were named when it was asked.
    known: HashMap<String, u32>,
}

#[derive(Clone)]
struct Export {
    saved: (Workspace, Files),
    tables: Vec<Table>,
    pins: Vec<(FileId, Pin)>,
}

struct Trial {
    random: Rand32,
    tab: Tab,
    tables: Vec<Table>,
    pins: Vec<Pin>,
    ids: HashMap<u32, TableId>,
    /// The tables before each change that can still be undone.
    history: Vec<Vec<Table>>,
    /// The words of removed tables, which wait for a table of the same name.
    loose_words: BTreeSet<String>,
    exports: Vec<Export>,
    stored: Workspace,
    numbers: u32,
    done: Vec<&'static str>,
}

impl Trial {
    fn new(seed: u32) -> Self {
        let (tab, tables, pins, ids, history, loose_words, exports, stored, done) =
            Default::default();
        let (random, numbers) = (Rand32::new(seed.into()), seed * 1_000);
        Self {
            random,
            tab,
            tables,
            pins,
            ids,
            history,
            loose_words,
            exports,
            stored,
            numbers,
            done,
        }
    }

    fn below(&mut self, end: usize) -> usize {
        self.random.rand_range(0..end as u32) as usize
    }

    fn number(&mut self) -> u32 {
        self.numbers += 1;
        self.numbers
    }

    fn name(&self, place: usize) -> String {
        let id = &self.ids[&self.tables[place].keys[0]];
        self.tab.tables.recipes().iter().find(|it| it.id == *id).unwrap().name.clone()
    }

    /// New rows, with repeats, after `rows`. Its dates can be read two ways, and its columns come in either order.
    fn file(&mut self, mut rows: Vec<Row>) -> (Rows, String) {
        for _ in 0..2 + self.below(3) {
            let (month, day) = (self.random.rand_range(1..4), self.random.rand_range(5..7));
            let row = Row { month, day, amount: self.random.rand_range(1..900).into() };
            rows.extend(vec![row; 1 + self.below(2)]);
        }
        let is_reversed = self.below(2) == 0;
        let line = |a: String, b: String| {
            if is_reversed { format!("{b},{a}\n") } else { format!("{a},{b}\n") }
        };
        let lines = rows
            .iter()
            .map(|it| line(format!("{:02}/{:02}/2026", it.month, it.day), it.amount.to_string()));
        let text = [line("Date".into(), "Amount".into())].into_iter().chain(lines).collect();
        (Rows::file(self.number(), rows), text)
    }

    fn drop_file(&mut self) -> &'static str {
        let is_cumulative = self.below(2) == 0;
        let start = self.tables.first().filter(|_| is_cumulative).map(|it| it.rows.written());
        let ((rows, text), stem) =
            (self.file(start.unwrap_or_default()), NAMES[self.below(NAMES.len())]);
        let name = asktab_protocol::table_name(stem, self.tab.names().into_iter());
        let edited = self.tab.drop_file(&format!("{stem}.csv"), &text);
        let waiting = self.pins.iter().filter_map(|it| it.known.get(&name).copied());
        let waiting = Vec::from_iter(waiting.filter(|key| find(&self.tables, *key).is_none()));
        let mut new =
            Table { keys: [vec![self.number()], waiting].concat(), rows, words: BTreeSet::new() };
        let followed =
            Vec::from_iter((0..self.tables.len()).filter(|it| self.tables[*it].rows.has_steps()));
        self.history.clear();
        if let [old] = &mut self.tables[..]
            && old.rows.has_steps()
            && old.rows.replaced_by(new.rows.clone()).covers(&old.rows)
        {
            assert!(matches!(edited.change.kind, ChangeKind::Replaced { .. }), "{:?}", self.done);
            old.absorb(new, Rows::replaced_by);
            return "drop that covers";
        }
        // The person chooses the order of dates once, and it holds for later files.
        if self.tables.is_empty() {
            self.tab.choose(&name, usize::from(text.starts_with("Amount")), TypeChoice::MonthFirst);
        }
        let word = format!("word{}", new.keys[0]);
        self.tab.teach(&name, "Amount", &word);
        new.words.insert(word);
        self.ids.insert(new.keys[0], self.tab.id(&name));
        self.tables.push(new);
        let asked = (followed.len() == 1).then(|| self.tab.pair(&self.name(followed[0]), &name));
        assert_eq!(edited.undecided, asked, "{:?}", self.done);
        if asked.is_some() { "drop that asks" } else { "drop" }
    }

    fn join(&mut self, place: usize) -> &'static str {
        let other = (place + 1 + self.below(self.tables.len() - 1)) % self.tables.len();
        let pair = self.tab.pair(&self.name(place), &self.name(other));
        let (done, edit, rows): (_, _, fn(&Rows, Rows) -> Rows) = match self.below(3) {
            0 => ("add", Edit::Append(pair), Rows::followed_by),
            1 => ("succeed", Edit::Succeed(pair), Rows::replaced_by),
            _ => {
                ("stack", Edit::Stack(vec![pair.table, pair.newer]), |a, b| a.clone().stacked_on(b))
            }
        };
        self.tab.edit(edit);
        self.history.push(self.tables.clone());
        let gone = self.tables[other].clone();
        self.tables[place].absorb(gone, rows);
        self.tables.remove(other);
        done
    }

    fn export(&self) -> Export {
        let pins = self.tab.pins.iter().map(|it| it.0.clone()).zip(self.pins.clone()).collect();
        Export { saved: self.tab.export(), tables: self.tables.clone(), pins }
    }

    fn import(&mut self, Export { saved, mut tables, mut pins }: Export) {
        let order = Vec::from_iter(saved.0.tables.iter().map(|it| it.id.clone()));
        tables.sort_by_key(|table| order.iter().position(|id| *id == self.ids[&table.keys[0]]));
        pins.retain(|(id, _)| self.tab.pins.iter().all(|it| it.0 != *id));
        let (mut added, mut rekeyed, here) =
            (self.tab.import(saved).into_iter(), HashMap::new(), self.tables.clone());
        for mut table in tables {
            if let Some(same) = here.iter().find(|it| it.rows == table.rows) {
                rekeyed.extend(table.keys.iter().map(|key| (*key, same.keys[0])));
                continue;
            }
            for key in table.keys.iter_mut().filter(|key| find(&here, **key).is_some()) {
                *key = *rekeyed.entry(*key).or_insert(self.number());
            }
            self.ids.insert(table.keys[0], added.next().unwrap());
            self.tables.push(table);
        }
        assert_eq!(added.next(), None, "{:?}", self.done);
        for (_, mut pin) in pins {
            for key in pin.known.values_mut().chain([&mut pin.key]) {
                *key = *rekeyed.get(key).unwrap_or(key);
            }
            self.pins.push(pin);
        }
        self.history.clear();
    }

    fn act(&mut self, may_import: bool) -> &'static str {
        let (count, choice) = (self.tables.len(), self.below(17));
        if count == 0 || (choice < 4 && count < MOST_TABLES) {
            return self.drop_file();
        }
        let place = self.below(count);
        let name = self.name(place);
        match choice {
            0..=5 if count > 1 => self.join(place),
            6 => {
                let (rows, text) = self.file(Vec::new());
                self.tab.refill(&name, &text).unwrap();
                self.history.push(self.tables.clone());
                self.tables[place].rows = self.tables[place].rows.replaced_by(rows);
                "replace"
            }
            7 => {
                let wanted = NAMES[self.below(NAMES.len())];
                self.tab.rename(&name, wanted);
                self.history.extend((self.name(place) != name).then(|| self.tables.clone()));
                "rename"
            }
            8 | 9 => {
                let (own, step) = [
                    (Step::Deduplicate, deduplicate()),
                    (Step::Double, formula("Amount", "Amount * 2")),
                ][choice - 8]
                    .clone();
                self.tab.step(&name, step);
                self.tables[place].rows.add_step(own);
                self.history.clear();
                "step"
            }
            10 | 11 if let Some(earlier) = self.history.pop() => {
                self.tab.undo();
                self.tables = earlier;
                "undo"
            }
            12 => {
                self.tab.edit(Edit::Remove(self.tab.id(&name)));
                self.history.push(self.tables.clone());
                self.loose_words.extend(self.tables.remove(place).words);
                "remove"
            }
            13 if may_import && count < MOST_TABLES => {
                let mut other = Self::new(self.number());
                (0..6).for_each(|_| _ = other.act(false));
                self.ids.extend(other.ids.clone());
                self.loose_words.extend(other.loose_words.clone());
                self.import(other.export());
                "import"
            }
            14 if count < MOST_TABLES
                && let Some(export) = self.exports.pop() =>
            {
                self.import(export);
                "import of an older copy"
            }
            14 | 15 => {
                self.exports.push(self.export());
                let ((own, files), base) = (self.tab.export(), self.stored.clone());
                self.stored.apply(&base, &own);
                self.tab = Tab::opening((self.stored.clone(), files));
                self.history.clear();
                "reload"
            }
            _ => {
                let known = (0..count).map(|it| (self.name(it), self.tables[it].keys[0])).collect();
                self.pins.push(Pin { key: self.tables[place].keys[0], known });
                let table = quote_name(&name);
                let answer = self.tab.ask(&format!(
                    "WITH rows AS (SELECT {table}.Date, Amount FROM {table}) SELECT month(Date), sum(Amount), count(*) FROM rows GROUP BY 1 ORDER BY 1"
                ));
                self.tab.pin_answer(Answer { question: String::new(), ..answer });
                "pin"
            }
        }
    }

    fn check(&mut self) {
        let (board, done) = (self.tab.board(), &self.done);
        assert_eq!(self.tab.names().len(), self.tables.len(), "{done:?}");
        for (place, pin) in self.pins.iter().enumerate() {
            let Some(table) = find(&self.tables, pin.key) else {
                assert!(
                    board[place].as_str().is_some_and(|it| it.ends_with("is no longer here.")),
                    "{done:?}"
                );
                continue;
            };
            assert_eq!(board[place], table.rows.by_month(), "pin {place} after {done:?}");
            let shown = self.tab.pins[place].1.shown(self.tab.tables.recipes());
            let read = asktab_sql::tables_read(&shown.result.as_ref().unwrap().sql).unwrap();
            let own = self.tables.iter().position(|it| it.keys == table.keys).unwrap();
            assert_eq!(Vec::from_iter(read), [self.name(own)], "the SQL shown after {done:?}");
        }
        for (place, table) in self.tables.iter().enumerate() {
            let row_count = self.tab.described().table(&self.name(place)).unwrap().row_count;
            assert_eq!(row_count as usize, table.rows.all().len(), "{done:?}");
            let words = BTreeSet::from_iter(self.tab.synonyms(&self.name(place), "Amount"));
            assert!(words.is_superset(&table.words), "{words:?} after {done:?}");
            assert!(
                (&words - &table.words).is_subset(&self.loose_words),
                "{words:?} after {done:?}"
            );
        }
    }
}

#[test]
fn every_pin_gives_the_references_figures_whatever_is_done_to_its_table() {
    let seeds = std::env::var("ASKTAB_SEEDS").map_or(10, |it| it.parse().unwrap());
    let mut counts = BTreeMap::<_, u32>::new();
    for seed in 1..=seeds {
        println!("seed {seed}");
        let mut trial = Trial::new(seed);
        for _ in 0..30 {
            let done = trial.act(true);
            trial.done.push(done);
            trial.check();
            *counts.entry(done).or_default() += 1;
        }
    }
    assert_eq!(counts.len(), 15, "some action never came up: {counts:?}");
}
