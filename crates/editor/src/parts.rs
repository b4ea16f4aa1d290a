//! The parts of a request, and the request without one of them.

use asktab_query::{Expr, Function, GroupFunction, Note, Query, Request, Select, Task};
use asktab_wording::PartKind;

use crate::Editor;
use crate::slots::{conjuncts, tidy};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Task,
    Item(usize),
    Key(usize),
    Table,
    Filter(usize),
    Having(usize),
    Order,
    Step(usize),
    /// The rows that totals leave out.
    LeftOut,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Part {
    pub place: Place,
    pub text: String,
}

impl Editor<'_> {
    pub fn parts(&self) -> Vec<Part> {
        let (reading, select) = (self.wording().reading(self.request), &self.request.query.select);
        let of =
            |kind| reading.parts.iter().filter(move |it| it.kind == kind).map(|it| it.text.clone());
        let numbered = |texts: Vec<String>, place: fn(usize) -> Place| {
            texts.into_iter().enumerate().map(move |(at, text)| Part { place: place(at), text })
        };
        let keys = of(PartKind::Breakdown).map(|it| self.tell("by {0}", &[&it]));
        let tests = conjuncts(&select.filter).into_iter().map(|it| self.test_text(it));
        let order =
            Some(Vec::from_iter(of(PartKind::Order)).join(", ")).filter(|it| !it.is_empty());
        let notes =
            self.wording().compile(&self.request.query).map(|it| it.notes).unwrap_or_default();
        let left_out = notes.into_iter().filter_map(|note| match note {
            Note::LeftOut { values, .. } | Note::Subtracted { values, .. } => {
                let values = Vec::from_iter(values.iter().map(ToString::to_string));
                Some(self.tell("without {0}", &[&values.join(", ")]))
            }
            _ => None,
        });
        (numbered(of(PartKind::Task).collect(), |_| Place::Task))
            .chain(numbered(of(PartKind::Figure).collect(), Place::Item))
            .chain(numbered(keys.collect(), Place::Key))
            .chain(numbered(of(PartKind::Table).collect(), |_| Place::Table))
            .chain(numbered(tests.collect(), Place::Filter))
            .chain(numbered(of(PartKind::GroupTest).collect(), Place::Having))
            .chain(numbered(Vec::from_iter(order), |_| Place::Order))
            .chain(numbered(of(PartKind::Step).collect(), Place::Step))
            .chain(numbered(left_out.collect(), |_| Place::LeftOut))
            .collect()
    }

    /// `None` where nothing that compiles would be left.
    pub fn without(&self, place: Place) -> Option<Request> {
        let mut request = self.request.clone();
        let Query { select, steps, .. } = &mut request.query;
        let drop_test = |test: &mut Option<Expr>, at: usize| {
            let others = conjuncts(test).into_iter().enumerate().filter(|it| it.0 != at);
            *test = Expr::all(others.map(|it| it.1));
        };
        match place {
            Place::Task => request.task = Task::Answer,
            Place::Item(at) if at < select.items.len() => drop(select.items.remove(at)),
            Place::Key(at) if at < select.by.len() => drop(select.by.remove(at)),
            Place::Filter(at) => drop_test(&mut select.filter, at),
            Place::Having(at) => drop_test(&mut select.having, at),
            Place::Order => (select.sort, select.cut) = (Vec::new(), None),
            Place::Step(at) => steps.truncate(at),
            Place::LeftOut => {
                let whole = Function::from(GroupFunction::AllRows);
                for item in select.items.iter_mut().filter(|it| it.expr.aggregates()) {
                    item.expr = item.expr.clone().apply(whole);
                }
            }
            _ => return None,
        }
        tidy(&mut request, self.request);
        let select = &request.query.select;
        let shows_some = !select.items.is_empty() || !select.by.is_empty();
        (shows_some && self.wording().compile(&request.query).is_ok()).then_some(request)
    }

    pub(crate) fn figure_text(&self, figure: Expr) -> String {
        self.text_of(Select::of([figure]), &[PartKind::Figure])
    }

    pub(crate) fn test_text(&self, test: Expr) -> String {
        self.text_of(
            Select::of([Expr::count_rows()]).keep([test]),
            &[PartKind::Filter, PartKind::Period],
        )
    }

    /// The parts of these kinds, in a select on the request's table.
    pub(crate) fn text_of(&self, select: Select, kinds: &[PartKind]) -> String {
        let query =
            Query { table: self.root().map(|it| it.name.clone()), select, steps: Vec::new() };
        let parts = self.wording().reading(&query.into()).parts.into_iter();
        Vec::from_iter(parts.filter(|it| kinds.contains(&it.kind)).map(|it| it.text)).join(", ")
    }
}
