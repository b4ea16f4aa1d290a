//! Amounts that belong to a whole order, and are repeated on each of its lines.

use asktab_protocol::Dependency;

use crate::schema::{Field, Name, Role};

/// The most probability of its lines agreeing by chance, for any amount and for one whose name fits.
const CHANCE: f64 = 1e-4;
const CHANCE_IF_NAMED: f64 = 0.3;
const OF_WHOLE_ORDER: [&str; 3] = ["total", "receipt", "shipping"];

/// The column that names the order, where the field is such an amount.
pub fn coarser_key(field: &Field, all: &[Field]) -> Option<String> {
    field.table.dependencies.first()?;
    let named = |name: &str| all.iter().find(|it| it.column.name == name);
    // "Order total" is one term, so its words are read one by one.
    let words = Vec::from_iter(field.name.words.iter().map(|it| Name::new(&it.folded)));
    let is_named = ([&field.name].into_iter().chain(&words))
        .any(|name| OF_WHOLE_ORDER.iter().any(|it| name.mentions(it)));
    let decides = |Dependency { key, columns }: &&Dependency| {
        let chance = |name: &String| columns.iter().find(|it| it.0 == *name).map(|it| it.1);
        let dates = all.iter().filter(|it| it.column.kind.is_temporal());
        let dates = Vec::from_iter(dates.map(|it| chance(&it.column.name)));
        // A tenant decides the rent too, but pays it anew on each date.
        let is_dated_once = |key: &Field| match key.name.is("receipt") {
            true => dates.first().is_none_or(Option::is_some),
            false => {
                key.role == Role::Identifier
                    && !dates.is_empty()
                    && dates.iter().all(|it| it.is_some_and(|it| it < CHANCE))
            }
        };
        named(key).is_some_and(is_dated_once)
            && chance(&field.column.name)
                .is_some_and(|it| it < if is_named { CHANCE_IF_NAMED } else { CHANCE })
    };
    let found = field.table.dependencies.iter().find(decides);
    found
        .filter(|_| field.role.is_amount() || (is_named && field.role == Role::Number))
        .map(|it| it.key.clone())
}
