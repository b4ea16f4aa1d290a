//! Finds from their rows what two ledgers can be matched on.

use asktab_protocol::{Column, ColumnType, Failure, ResultSet};
use asktab_query::{Compiled, Expr, GroupFunction, RowFunction, Select};

use super::Ledger;
use crate::{Finance, Halt};

const MOST_KEYS: usize = 3;
/// Of the smaller side's rows, in percent, that a key must find on the other.
const LEAST_SHARED: f64 = 30.0;
/// By how much a key must do better than a likelier one.
const MARGIN: f64 = 10.0;

/// The books may write a payment with the other sign than the bank, or with none.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Signs {
    Same,
    Opposite,
    Ignored,
}

impl Signs {
    /// A side's amount in whole hundredths, with a sign that agrees with the other side's.
    pub fn cents(self, sides: &[Ledger; 2], nth: usize) -> Expr {
        let amount = sides[nth].amount.clone().apply(RowFunction::Number);
        let signed = match self {
            Self::Ignored => amount.apply(RowFunction::Abs),
            Self::Opposite if nth == 1 => Expr::number(0.0) - amount,
            Self::Same | Self::Opposite => amount,
        };
        (Expr::number(100.0) * signed).apply(RowFunction::Round)
    }
}

/// A key as it is compared: as text, in any case.
pub(super) fn key_text(column: &Column) -> Expr {
    let function =
        if column.kind == ColumnType::Text { RowFunction::Lower } else { RowFunction::Text };
    Expr::column(&column.name).apply(function)
}

impl Finance<'_> {
    /// The percentage of one side's rows whose value the other side has.
    async fn shared(
        &self,
        [(own, value), (other, among)]: [(&Ledger, Expr); 2],
        run: &impl AsyncFn(Compiled) -> Result<ResultSet, Failure>,
    ) -> Result<f64, Halt> {
        let is_found =
            Expr::InQuery(value.into(), Select::of([among]).on_table(&other.table).into());
        let share = Select::of([is_found.apply(GroupFunction::Rate)]).on_table(&own.table);
        let rows = run(self.wording().compile(&share)?).await?.head;
        Ok(rows.first().and_then(|it| it[0].as_f64()).unwrap_or_default())
    }

    pub(super) async fn key<'s>(
        &self,
        [first, second]: &'s [Ledger; 2],
        run: &impl AsyncFn(Compiled) -> Result<ResultSet, Failure>,
    ) -> Result<Option<[&'s Column; 2]>, Halt> {
        let rows =
            [first, second].map(|it| self.catalog.table(&it.table).map_or(0, |it| it.row_count));
        // Each table may number its own rows, and those numbers would match by chance.
        let is_serial = |it: &Column| it.stats.min.as_f64().is_some_and(|it| it <= 1.0);
        let mut best = (LEAST_SHARED, None);
        for a in first.keys.iter().take(MOST_KEYS) {
            for b in second.keys.iter().take(MOST_KEYS) {
                let is_filled =
                    [a, b].iter().zip(rows).all(|(it, rows)| 5 * it.stats.blanks <= rows);
                let is_chance = is_serial(a)
                    && is_serial(b)
                    && (a.name != b.name || a.name.chars().count() < 4);
                if !is_filled || is_chance {
                    continue;
                }
                let mut both = [(first, key_text(a)), (second, key_text(b))];
                if rows[0] > rows[1] {
                    both.reverse();
                }
                let share = self.shared(both, run).await?;
                if share > best.0 + MARGIN {
                    best = (share, Some([a, b]));
                }
            }
        }
        Ok(best.1)
    }

    pub(super) async fn signs(
        &self,
        sides: &[Ledger; 2],
        run: &impl AsyncFn(Compiled) -> Result<ResultSet, Failure>,
    ) -> Result<Signs, Halt> {
        let both = |signs: Signs| [0, 1].map(|nth| (&sides[nth], signs.cents(sides, nth)));
        let same = self.shared(both(Signs::Same), run).await?;
        let opposite = self.shared(both(Signs::Opposite), run).await?;
        let is_mixed = same.min(opposite) > same.max(opposite) / 5.0;
        Ok(match () {
            () if is_mixed && !sides.iter().all(|it| it.is_signed) => Signs::Ignored,
            () if opposite > same => Signs::Opposite,
            () => Signs::Same,
        })
    }
}
