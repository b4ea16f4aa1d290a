//! The queries that pair two ledgers' rows, judge each pair, and show the result.

use asktab_protocol::Column;
use asktab_query::{
    Compiled, Diagnostic, Elapsed, Expr, Output, Pairing, Query, RowFunction, Select, When,
};
use asktab_semantic::Comparator::{Equal, Greater, Less};
use asktab_semantic::{Grain, Period};
use chrono::NaiveDate;

use super::Ledger;
use super::basis::{Signs, key_text};
use crate::Finance;

const VERDICT: &str = "verdict";

/// In the order in which they are listed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Verdict {
    OnlyFirst,
    OnlySecond,
    AmountDiffers,
    Ambiguous,
    DateDiffers,
    Matched,
}

impl Verdict {
    pub const ALL: [Self; 6] = [
        Self::OnlyFirst,
        Self::OnlySecond,
        Self::AmountDiffers,
        Self::Ambiguous,
        Self::DateDiffers,
        Self::Matched,
    ];

    fn code(self) -> Expr {
        Expr::number((self as u8).into())
    }
}

#[derive(Clone, Copy)]
pub(super) enum Basis<'a> {
    Key([&'a Column; 2]),
    /// The amount, and a date within so many days.
    Days(u32),
}

pub(super) struct Matching<'a> {
    pub finance: Finance<'a>,
    pub sides: &'a [Ledger; 2],
    pub basis: Basis<'a>,
    pub signs: Signs,
    pub periods: &'a [Period],
    /// What each verdict is called.
    pub names: &'a [String; 6],
}

fn name(side: usize, part: &str) -> String {
    format!("{} {part}", ["first", "second"][side])
}

fn both(part: &str) -> [Expr; 2] {
    [0, 1].map(|side| Expr::column(&name(side, part)))
}

fn either(part: &str) -> Expr {
    let [first, second] = both(part);
    first.or_else(second)
}

/// Keeps the pairs with these verdicts, and with a row of this side.
pub(super) fn only(select: Select, verdicts: &[Verdict], side: Option<usize>) -> Select {
    let is_wanted = Expr::column(VERDICT).one_of(verdicts.iter().map(|it| it.code()).collect());
    select.keep([is_wanted]).keep(side.map(|it| Expr::column(Pairing::ROWS[it]).filled()))
}

pub(super) fn count_each() -> Select {
    Select::of([Expr::count_rows()]).group_by([Expr::column(VERDICT)])
}

/// For each currency and verdict, the cents of each side.
pub(super) fn cents_of_each() -> Select {
    Select::of(both("cents").map(Expr::sum)).group_by([either("currency"), Expr::column(VERDICT)])
}

impl Matching<'_> {
    /// `shown` reads the pairs, each with its verdict.
    pub fn compile(&self, shown: Select) -> Result<Compiled, Diagnostic> {
        let (equal, within) = match self.basis {
            Basis::Key(_) => (1, None),
            Basis::Days(days) => (2, Some(days)),
        };
        let dated = (0..2).filter(|it| self.sides[*it].date.is_some());
        let day = dated.map(|it| Expr::column(&name(it, "day"))).reduce(Expr::or_else);
        let first = Select::of([Expr::Row(Vec::new()).into(), self.verdict().named(VERDICT)])
            .keep(day.and_then(|it| it.in_periods(self.periods)));
        let pairing = Pairing {
            sides: [self.side(0), self.side(1)],
            equal,
            within,
            first,
            then: vec![shown],
        };
        pairing.compile(self.finance.model, self.finance.today)
    }

    fn has_currencies(&self) -> bool {
        self.sides.iter().all(|it| it.currency.is_some())
    }

    /// What it is matched on comes first.
    fn side(&self, nth: usize) -> Query {
        let own = &self.sides[nth];
        let named = |expr: Expr, part: &str| expr.named(name(nth, part));
        let currency = own.currency.as_deref().filter(|_| self.has_currencies());
        let currency =
            currency.map_or(Expr::literal(""), |it| Expr::column(it).or_else(Expr::literal("")));
        let day = own.date.as_deref().map(|it| Expr::column(it).bucket(Grain::Day));
        let mut items =
            vec![named(self.signs.cents(self.sides, nth), "cents"), named(currency, "currency")];
        match self.basis {
            Basis::Key(keys) => items.insert(0, named(key_text(keys[nth]), "key")),
            Basis::Days(_) => items.extend(day.clone().map(|day| {
                let epoch = Expr::Period(When::Fixed(Grain::Day, NaiveDate::default()));
                named(
                    Expr::call(RowFunction::Elapsed(Elapsed::Days), vec![epoch, day]),
                    "day number",
                )
            })),
        }
        items.push(named(own.amount.clone().apply(RowFunction::Number), "amount"));
        items.extend(day.map(|it| named(it, "day")));
        items.extend(self.labels(nth).map(|(part, column)| named(Expr::column(column), &part)));
        let kept = own.cancelled.as_ref().map(|it| {
            Expr::column(&it.column)
                .one_of(it.values.iter().cloned().map(Expr::Literal).collect())
                .negated()
        });
        Select::of(items).keep(kept).on_table(&own.table)
    }

    /// The columns by which a person knows a side's row, its key first, each with its name among the pairs.
    fn labels(&self, nth: usize) -> impl Iterator<Item = (String, &String)> {
        let key = if let Basis::Key(keys) = self.basis { Some(&keys[nth].name) } else { None };
        let others = self.sides[nth].labels.iter().filter(move |it| Some(*it) != key);
        key.into_iter().chain(others).enumerate().map(|(at, it)| (format!("label {at}"), it))
    }

    fn verdict(&self) -> Expr {
        let [first, second] = Pairing::ROWS.map(Expr::column);
        let is_unequal = |part| {
            let [a, b] = both(part);
            let is_same = Expr::compare(a.clone(), Equal, b.clone());
            Expr::Or(vec![is_same, Expr::And(vec![a.blank(), b.blank()])]).negated()
        };
        let is_moved = self.sides.iter().all(|it| it.date.is_some()).then(|| {
            let [a, b] = both("day");
            Expr::Or([Less, Greater].map(|it| Expr::compare(a.clone(), it, b.clone())).into())
        });
        let tests = [
            (Expr::column(Pairing::IS_AMBIGUOUS), Verdict::Ambiguous),
            (second.blank(), Verdict::OnlyFirst),
            (first.blank(), Verdict::OnlySecond),
            (Expr::Or(vec![is_unequal("cents"), is_unequal("currency")]), Verdict::AmountDiffers),
        ];
        let tests = tests.into_iter().chain(is_moved.map(|it| (it, Verdict::DateDiffers)));
        tests.rfold(Verdict::Matched.code(), |rest, (test, verdict)| {
            test.choose(verdict.code(), rest)
        })
    }

    fn status(&self) -> Output {
        let name = |it: Verdict| Expr::literal(&*self.names[it as usize]);
        let status = Verdict::ALL[..5].iter().rfold(name(Verdict::Matched), |rest, it| {
            Expr::column(VERDICT).one_of(vec![it.code()]).choose(name(*it), rest)
        });
        status.named(self.finance.tell("Status", &[]))
    }

    fn currency(&self) -> Option<Output> {
        self.has_currencies().then(|| either("currency").named(self.finance.tell("Currency", &[])))
    }

    pub fn count(&self) -> Select {
        Select::of([Expr::count_rows().named(self.finance.tell("Count", &[]))])
    }

    pub fn sums(&self, by_status: bool) -> Select {
        let mut select = self
            .count()
            .group_by(by_status.then(|| self.status()).into_iter().chain(self.currency()));
        select.items.insert(0, either("amount").sum().named(self.finance.tell("Amount", &[])));
        select
    }

    /// The columns of both sides, or only of one, and the difference where there is a key.
    pub fn rows(&self, only: Option<usize>) -> Select {
        let key =
            if let (Basis::Key(keys), None) = (self.basis, only) { Some(keys[0]) } else { None };
        let mut items = vec![self.status()];
        items.extend(key.map(|it| {
            let [first, second] = both("label 0").map(|it| it.apply(RowFunction::Text));
            first.or_else(second).named(&it.name)
        }));
        for (side, own) in
            self.sides.iter().enumerate().filter(|it| only.is_none_or(|side| side == it.0))
        {
            let columns = self.labels(side).skip(usize::from(key.is_some()));
            let columns = columns
                .chain(own.date.iter().map(|it| ("day".to_owned(), it)))
                .chain([("amount".to_owned(), &own.amount_name)]);
            items.extend(columns.map(|(part, header)| {
                let header = if only.is_some() {
                    header.clone()
                } else {
                    format!("{}: {header}", own.table)
                };
                Expr::column(&name(side, &part)).named(header)
            }));
        }
        let [first, second] = both("cents");
        let difference = (second - first) / Expr::number(100.0);
        items.extend(key.map(|_| difference.named(self.finance.tell("Difference", &[]))));
        items.extend(self.currency());
        [VERDICT, Pairing::ROWS[0], Pairing::ROWS[1]]
            .map(Expr::column)
            .into_iter()
            .fold(Select::of(items), Select::sort_up)
    }
}
