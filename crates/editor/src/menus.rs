//! The menus, and how typed text narrows one.

use asktab_protocol::ColumnRef;
use asktab_query::{Expr, Query, Request, Select, Task};
use asktab_text::fold;

use crate::slots::{NEW, Slot};
use crate::{Definition, Editor, Place};

const MOST_ENTRIES: usize = 60;

#[derive(Debug, Clone, PartialEq)]
pub enum Menu {
    Add,
    Change(Place),
    Figure(Slot),
    /// Columns to list.
    Listed(Slot),
    Key(Slot),
    /// What a test is to be about.
    Subject(Slot),
    Test(Slot, Expr),
    Order,
    /// What a word of the question could mean.
    Meaning(String),
}

#[derive(Debug, Clone, PartialEq)]
pub enum Action {
    Run(Box<Request>),
    Open(Menu),
    Learn(Definition),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Entry {
    pub label: String,
    pub action: Action,
    /// Whether it was made from what was typed, so that its label need not hold those words.
    pub(crate) is_typed: bool,
}

/// What the person has typed into a menu.
#[derive(Debug, Clone, Copy, Default)]
pub struct Typed<'a> {
    pub text: &'a str,
    /// The cells that start so.
    pub cells: &'a [(ColumnRef, String)],
}

impl Entry {
    pub(crate) fn new(label: String, action: Action) -> Self {
        Self { label, action, is_typed: false }
    }

    pub(crate) fn running(label: String, request: Request) -> Self {
        Self::new(label, Action::Run(request.into()))
    }

    pub(crate) fn opening(label: String, menu: Menu) -> Self {
        Self::new(label + "…", Action::Open(menu))
    }

    pub(crate) fn typed(self) -> Self {
        Self { is_typed: true, ..self }
    }
}

impl Editor<'_> {
    /// `guesses` are the parser's other readings. Where nothing is on offer, the text is tried as the query
    /// language, and the error says why it does not compile.
    pub fn entries(
        &self,
        menu: &Menu,
        typed: Typed,
        guesses: &[Request],
    ) -> Result<Vec<Entry>, String> {
        let typed = Typed { text: typed.text.trim(), ..typed };
        let (words, mut kept) = (fold(typed.text), Vec::<Entry>::new());
        let mut offered = self.offered(menu, typed, guesses);
        offered.retain(|entry| {
            let label = fold(&entry.label);
            entry.is_typed || words.split_whitespace().all(|it| label.contains(it))
        });
        // Only the last word may be unfinished: "or" before it is not the start of "Ordered".
        let finished = Vec::from_iter(words.split_whitespace().rev().skip(1));
        offered.sort_by_cached_key(|it| {
            let label = fold(it.label.trim_end_matches('…'));
            let is_whole = |word: &&str| label.split_whitespace().any(|it| it == *word);
            let is_loose = !it.is_typed && !finished.iter().all(is_whole);
            // Of those that have all of several words, the shortest has the least besides.
            let spare = if finished.is_empty() || it.is_typed { 0 } else { label.len() };
            let lacks_word = !finished.iter().all(is_whole);
            (is_loose, it.is_typed, lacks_word, !words.is_empty() && label != words, spare)
        });
        for entry in offered {
            let fits =
                |it: &Request| it != self.request && self.wording().compile(&it.query).is_ok();
            if kept.len() < MOST_ENTRIES
                && kept.iter().all(|it| it.action != entry.action && it.label != entry.label)
                && !matches!(&entry.action, Action::Run(it) if !fits(it))
            {
                kept.push(entry);
            }
        }
        match self.slot_of(menu).filter(|_| kept.is_empty() && !words.is_empty()) {
            Some(slot) => Ok(vec![self.written(slot, typed.text)?]),
            None => Ok(kept),
        }
    }

    fn offered(&self, menu: &Menu, typed: Typed, guesses: &[Request]) -> Vec<Entry> {
        match menu {
            Menu::Add => self.additions(),
            Menu::Change(place) => {
                [self.guessed(*place, guesses), self.changes(*place, typed)].concat()
            }
            Menu::Figure(slot) => self.figures(*slot, typed.text),
            Menu::Listed(slot) => self.listed(*slot, typed.text),
            Menu::Key(slot) => self.keys(*slot, typed.text),
            Menu::Subject(slot) => self.subjects(*slot, typed),
            Menu::Test(slot, subject) => self.tests(*slot, subject, typed),
            Menu::Order => self.orders(typed.text),
            Menu::Meaning(word) => self.meanings(word, typed, guesses),
        }
    }

    fn slot_of(&self, menu: &Menu) -> Option<Slot> {
        match *menu {
            Menu::Change(Place::Item(at)) => Some(Slot::Item(at)),
            Menu::Change(Place::Key(at)) => Some(Slot::Key(at)),
            Menu::Change(Place::Filter(at)) => Some(Slot::Filter(at)),
            Menu::Change(Place::Having(at)) => Some(Slot::Having(at)),
            Menu::Figure(slot) | Menu::Listed(slot) | Menu::Key(slot) | Menu::Subject(slot) => {
                Some(slot)
            }
            _ => None,
        }
    }

    pub(crate) fn expression(&self, text: &str) -> Result<Expr, String> {
        let query =
            text.parse::<Query>().map_err(|it| asktab_wording::diagnostic(&it, self.language))?;
        match &query.select.items[..] {
            [only]
                if query
                    == (Query { select: Select::of([only.expr.clone()]), ..Query::default() }) =>
            {
                Ok(only.expr.clone())
            }
            _ => Err(self.tell("Write one figure, column or test here.", &[])),
        }
    }

    fn written(&self, slot: Slot, text: &str) -> Result<Entry, String> {
        let entry = self.filling(slot, self.expression(text)?);
        if let Action::Run(request) = &entry.action {
            let compiled = self.wording().compile(&request.query);
            compiled.map_err(|it| asktab_wording::diagnostic(&it, self.language))?;
        }
        Ok(entry)
    }

    pub(crate) fn filling(&self, slot: Slot, expr: Expr) -> Entry {
        let label = match slot {
            Slot::Item(_) | Slot::Operand(..) | Slot::Key(_) | Slot::Having(_) => {
                self.figure_text(expr.clone())
            }
            Slot::Filter(_) | Slot::Rate(_) | Slot::Among(_) => self.test_text(expr.clone()),
        };
        let mut request = slot.filled(self.request, expr);
        // With its table named, a column of that table needs no other name.
        if self.model.tables.len() > 1 && self.wording().compile(&request.query).is_err() {
            request.query.table = self.root().map(|it| it.name.clone());
        }
        Entry::running(label, request)
    }

    /// The other readings that lack this part.
    fn guessed(&self, place: Place, guesses: &[Request]) -> Vec<Entry> {
        let own = self.parts().into_iter().find(|it| it.place == place).map(|it| it.text);
        let differs = |request: &&Request| {
            Editor { request, ..*self }.parts().iter().all(|it| Some(&it.text) != own.as_ref())
        };
        let entry =
            |it: &Request| Entry::running(self.wording().reading(it).to_string(), it.clone());
        guesses.iter().filter(differs).map(entry).collect()
    }

    fn changes(&self, place: Place, typed: Typed) -> Vec<Entry> {
        match place {
            Place::Task => self.tasks(),
            Place::Item(at) => self.item_changes(at, typed.text),
            Place::Key(at) => self.keys(Slot::Key(at), typed.text),
            Place::Table => self.other_tables(),
            Place::Filter(at) => self.test_changes(Slot::Filter(at), typed),
            Place::Having(at) => self.test_changes(Slot::Having(at), typed),
            Place::Order => self.orders(typed.text),
            Place::Step(_) | Place::LeftOut => Vec::new(),
        }
    }

    fn additions(&self) -> Vec<Entry> {
        let select = &self.request.query.select;
        let date = self.root().and_then(|it| it.main_date.as_deref()).map(Expr::column);
        let menus = [
            Some((self.tell("Breakdown", &[]), Menu::Key(Slot::Key(NEW)))),
            Some((self.tell("Filter", &[]), Menu::Subject(Slot::Filter(NEW)))),
            date.map(|it| (self.tell("Period", &[]), Menu::Test(Slot::Filter(NEW), it))),
            Some((self.tell("Figure", &[]), Menu::Figure(Slot::Item(NEW)))),
            Some((self.tell("Order or top", &[]), Menu::Order)),
            (!select.by.is_empty()).then(|| {
                (self.tell("Filter on the groups", &[]), Menu::Subject(Slot::Having(NEW)))
            }),
            Some((self.tell("List of rows", &[]), Menu::Listed(Slot::Item(NEW)))),
        ];
        let menus = menus.into_iter().flatten().map(|(label, menu)| Entry::opening(label, menu));
        menus.chain(self.later_steps()).chain(self.tasks()).chain(self.other_tables()).collect()
    }

    pub(crate) fn tasks(&self) -> Vec<Entry> {
        let is_timed = self.root().is_some_and(|it| it.main_date.is_some());
        let query = &self.request.query;
        let is_one_figure = matches!(&query.select.items[..], [only] if only.expr.aggregates());
        let entry = |task: Task| {
            let select = Select {
                filter: query.select.filter.clone(),
                ..Select::of(query.select.items.clone())
            };
            let request = Request {
                task,
                query: Query { table: query.table.clone(), select, steps: Vec::new() },
            };
            Entry::running(self.wording().reading(&request).to_string(), request)
        };
        let tasks = [Task::Explain(None), Task::Forecast, Task::Anomalies].into_iter();
        tasks.filter(|_| is_timed && is_one_figure && query.steps.is_empty()).map(entry).collect()
    }

    fn other_tables(&self) -> Vec<Entry> {
        let others =
            self.model.tables.iter().filter(|it| self.root().is_none_or(|own| own.name != it.name));
        let entry = |name: &str| {
            let request = Select::of([Expr::count_rows()]).on_table(name).into();
            Entry::running(self.tell("Start again from {0}", &[name]), request)
        };
        others.map(|it| entry(&it.name)).collect()
    }
}
