//! Gives a column the concept that its name leaves unsaid, where its neighbours show it.

use asktab_protocol::{Step, Table};
use asktab_semantic::formula::Lineage;

use super::{Field, Name, Role};
use crate::lexicon::{CONCEPTS, Concept, ConceptRole};

/// Sums of money that stand beside the amount of a sale, and are never it.
const ASIDES: [Concept; 9] =
    ["cost", "discount", "tax", "refund", "profit", "bonus", "debt", "budget", "plan"];

/// With no plain "Amount", it is the one total among the sums of money, or else the one charge.
pub(super) fn find_amount(fields: &mut [Field]) {
    let is_money = |it: &Field| it.role == Role::Money;
    if fields.iter().any(|it| is_money(it) && (it.name.is("amount") || it.name.mentions("revenue")))
    {
        return;
    }
    let is_led_by = |it: &Field, concept| {
        it.name
            .mentions
            .iter()
            .any(|(own, words)| *own == concept && words.contains(&it.name.main_word()))
    };
    let mut sums: Vec<_> = fields
        .iter_mut()
        .filter(|it| is_money(it) && !ASIDES.iter().any(|aside| it.name.mentions(aside)))
        .collect();
    if sums.len() > 1 {
        sums.retain(|it| it.name.mentions("total"));
    }
    if let [only] = &mut sums[..]
        && (only.name.mentions("total")
            || ["amount", "charge", "shipping"].into_iter().any(|it| is_led_by(only, it)))
    {
        only.name.concepts.push("amount");
    }
}

/// Beside a price, the one count is the quantity, and the one kind of ware is the product.
pub(super) fn find_goods(fields: &mut [Field]) {
    let lacks = |fields: &[Field], concept| fields.iter().all(|it| !it.name.is(concept));
    let mut name_sole = |concept, fits: fn(&Field) -> bool| {
        if lacks(fields, concept) && !lacks(fields, "price") {
            let mut fitting = fields.iter_mut().filter(|it| fits(it));
            if let (Some(only), None) = (fitting.next(), fitting.next()) {
                only.name.concepts.push(concept);
            }
        }
    };
    name_sole("quantity", |it| {
        it.role == Role::Count
            && it.column.stats.whole
            && matches!(it.name.head(), Some("count" | "quantity"))
    });
    name_sole("product", |it| {
        it.role == Role::Label && (it.name.is("ware") || (it.name.is("name") && !it.names_rows()))
    });
}

/// Beside the revenue and its cost, the one plain tally, such as "Kegs", is the quantity sold.
pub(super) fn find_units(fields: &mut [Field]) {
    let mentions = |concept| fields.iter().any(|it| it.name.mentions(concept));
    if mentions("quantity") || !mentions("revenue") || !mentions("cost") {
        return;
    }
    let mut tallies = fields.iter_mut().filter(|it| it.is_tally() && it.name.mentions.is_empty());
    if let (Some(only), None) = (tallies.next(), tallies.next()) {
        only.name.concepts.push("quantity");
        only.role = Role::Count;
    }
}

/// A counterparty buys, where the table knows what the goods cost. Otherwise it may as well sell.
pub(super) fn name_party(fields: &mut [Field]) {
    let sells = fields
        .iter()
        .any(|it| ["cost", "profit", "revenue"].iter().any(|sign| it.name.mentions(sign)));
    let has_party = fields.iter().any(|it| it.name.is("party"));
    for name in fields.iter_mut().map(|it| &mut it.name) {
        if name.is("party") {
            name.concepts.push(if sells { "customer" } else { "supplier" });
        } else if !has_party && (name.is("customer") || name.is("supplier")) {
            name.concepts.push("party");
        }
    }
}

/// In a table of expenses, or beside "Expense Category", the plain "Amount" is the expense.
pub(super) fn name_amount(name: &Name, fields: &mut [Field]) {
    let is_money = |concept: &Concept| {
        CONCEPTS.role(concept) == Some(ConceptRole::Money) && !CONCEPTS.is_loose(concept)
    };
    let labels = fields.iter().filter(|it| matches!(it.role, Role::Label | Role::Moment));
    let described = labels.flat_map(|it| &it.name.mentions).filter(|it| it.0 == "expense");
    let mut kinds: Vec<_> =
        name.mentions.iter().chain(described).map(|it| it.0).filter(is_money).collect();
    kinds.dedup();
    let is_named = fields
        .iter()
        .any(|it| it.role == Role::Money && kinds.iter().any(|kind| it.name.mentions(kind)));
    let mut amounts = fields.iter_mut().filter(|it| it.role == Role::Money && it.name.is("amount"));
    if let ([kind], Some(amount), None) = (&kinds[..], amounts.next(), amounts.next())
        && !is_named
    {
        amount.name.concepts.push(kind);
    }
}

/// A formula that adds or multiplies amounts gives an amount, though it is called "Margin".
pub(super) fn judge_formulas(table: &Table, fields: &mut [Field]) {
    for applied in &table.steps {
        let Step::Formula { name, formula } = &applied.step else { continue };
        let Some(Lineage { columns, divides, .. }) = Lineage::of(formula, table) else { continue };
        let read = Vec::from_iter(fields.iter().filter(|it| columns.contains(&it.at.column)));
        let adds_up = !divides && read.iter().any(|it| it.role.is_amount() || it.is_tally());
        let counts = read.iter().all(|it| it.role == Role::Count || it.is_tally());
        let own = fields.iter_mut().find(|it| it.at.column == *name && it.column.rollup.is_none());
        if let Some(own) = own.filter(|it| adds_up && it.role.is_measure() && !it.role.is_amount())
        {
            own.role = if counts { Role::Count } else { Role::Money };
        }
    }
}
