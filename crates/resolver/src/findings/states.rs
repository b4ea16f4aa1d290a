//! Rows that bring no money in: those that were cancelled, and returns.

use asktab_protocol::{Column, Table, Value};
use asktab_semantic::Exclusion;
use asktab_text::fold;

use crate::closing::cues::{BOOK, Cue};
use crate::closing::{Statement, cancelled, is_level, top_values};
use crate::schema::{Field, Name, Role};

const MOST_STATES: u64 = 12;
/// "Cancelled by the buyer" is a state, and a longer text is a remark.
const MOST_WORDS: usize = 4;

pub fn exclusions(table: &Table, fields: &[Field]) -> Vec<Exclusion> {
    if let Some((cancelled, statement)) = cancelled(table).zip(Statement::of(table)) {
        let amounts = fields.iter().filter(|it| {
            it.role == Role::Money || is_level(it.column) || statement.amounts.contains(it.column)
        });
        let amounts = Some(amounts.map(|it| it.column.name.clone()).collect());
        return vec![Exclusion { amounts, ..cancelled }];
    }
    let money = Vec::from_iter(fields.iter().filter(|it| it.role == Role::Money));
    let has_negatives = money.iter().any(|it| it.column.stats.min.as_f64() < Some(0.0));
    let states =
        || fields.iter().filter(|it| it.column.stats.distinct.is_some_and(|it| it <= MOST_STATES));
    // A return that is below zero already cancels its sale.
    let is_void = |it: &str| {
        BOOK.is_in(Cue::Cancelled, it) || (!has_negatives && BOOK.is_whole(Cue::Returned, it))
    };
    let voided = states().filter(|it| it.name.mentions("status")).find_map(|state| {
        // The sum that was refunded stands on those very rows.
        let amounts = money.iter().filter(|it| !it.name.mentions("refund")).copied();
        let prices = fields.iter().filter(|it| it.role == Role::Level && it.name.mentions("price"));
        exclusion(state.column, is_void, amounts.chain(prices))
    });
    let is_return = |it: &str| BOOK.is_in(Cue::Returned, it);
    // «Возврат прихода» names what it undoes.
    let lists_sales = |kind: &&Field| {
        let (returns, others): (Vec<_>, Vec<_>) =
            top_values(kind.column).iter().map(|it| &it.0).partition(|it| is_return(it));
        let is_undone = |it: &String| returns.iter().any(|own| fold(own).contains(&fold(it)));
        others.into_iter().any(|it| Name::new(it).is("sale") || is_undone(it))
    };
    let kinds = states().filter(|it| !has_negatives && !it.name.mentions("status"));
    let returned = kinds.filter(lists_sales).find_map(|kind| {
        let amounts = fields.iter().filter(|it| it.role.is_amount() && !is_level(it.column));
        let found = exclusion(kind.column, is_return, amounts)?;
        Some(Exclusion { is_subtracted: true, ..found })
    });
    voided.into_iter().chain(returned).collect()
}

/// `None` where most rows are such, since the table is then about them.
fn exclusion<'a>(
    column: &Column,
    is_void: impl Fn(&str) -> bool,
    amounts: impl Iterator<Item = &'a Field<'a>>,
) -> Option<Exclusion> {
    let (void, kept): (Vec<_>, Vec<_>) = (top_values(column).iter())
        .partition(|it| is_void(&it.0) && asktab_text::word_count(&it.0) <= MOST_WORDS);
    let rows = |values: &[&(String, u64)]| values.iter().map(|it| it.1).sum::<u64>();
    let amounts = Vec::from_iter(amounts.map(|it| it.column.name.clone()));
    ((1..=rows(&kept)).contains(&rows(&void)) && !amounts.is_empty()).then(|| Exclusion {
        column: column.name.clone(),
        values: void.iter().map(|it| Value::from(it.0.as_str())).collect(),
        amounts: Some(amounts),
        is_subtracted: false,
    })
}
