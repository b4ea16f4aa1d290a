//! A security's closes and returns. Prices are never added up.

use asktab_query::{Expr, Function, GroupFunction, Query, RowFunction, Select, WindowFunction};
use asktab_resolver::outline::Quotes;
use asktab_semantic::{Comparator, Grain};

/// The columns of [`closes`] and [`returns`].
pub(crate) mod columns {
    use asktab_query::Expr;

    macro_rules! columns {
        ($($name:ident)+) => {$(
            pub fn $name() -> Expr {
                Expr::column(stringify!($name))
            }
        )+};
    }

    columns!(day close volume security previous change drawdown);
}

use self::columns::{close, day, previous, security};

/// A row for each day: `day`, `close` and any `volume`, and `security` where the table has several
/// and none is chosen.
pub(crate) fn closes(table: &str, quotes: &Quotes, chosen: Option<&str>) -> Query {
    let [clock, price] = [&quotes.clock, &quotes.close].map(|it| Expr::column(it));
    let last = Expr::call(
        GroupFunction::AtMax,
        vec![price.clone().apply(RowFunction::Number), clock.clone()],
    );
    let volume = quotes
        .volume
        .as_ref()
        .map(|it| Expr::column(it).apply(RowFunction::Number).sum().named("volume"));
    let mut select = Select::of([last.named("close")].into_iter().chain(volume))
        .group_by([clock.clone().bucket(Grain::Day).named("day")])
        .keep([Expr::compare(price, Comparator::Greater, Expr::number(0.0)), clock.filled()]);
    match (quotes.security.as_deref().map(Expr::column), chosen) {
        (Some(column), Some(name)) => select = select.keep([column.holds(&name.into())]),
        (Some(column), None) => select = select.group_by([column.named("security")]),
        (None, _) => {}
    }
    select.on_table(table)
}

/// Those rows with the `previous` close, and the `change` from it and the `drawdown` in percent.
pub(crate) fn returns(closes: Query, is_by_security: bool) -> Query {
    let along = |function| {
        close().apply_per(Function::Window(function), Vec::from_iter(is_by_security.then(security)))
    };
    let all = Expr::Row(Vec::new()).into();
    let before = along(WindowFunction::Prior);
    closes.pipe(
        Select::of([
            all,
            before.clone().named("previous"),
            percent_from(before, close()).named("change"),
            percent_from(along(WindowFunction::Peak), close()).named("drawdown"),
        ])
        .sort_up(day()),
    )
}

pub(crate) fn percent_from(start: Expr, end: Expr) -> Expr {
    Expr::number(100.0) * (end / start - Expr::number(1.0))
}

pub(crate) fn first_close() -> Expr {
    Expr::call(GroupFunction::AtMin, vec![close(), day()])
}

pub(crate) fn last_close() -> Expr {
    Expr::call(GroupFunction::AtMax, vec![close(), day()])
}

/// The close before a period, or its first where the data starts in it.
pub(crate) fn opening() -> Expr {
    Expr::call(GroupFunction::AtMin, vec![previous().or_else(close()), day()])
}
