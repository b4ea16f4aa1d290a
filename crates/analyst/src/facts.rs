//! What the semantic model says of the tables, in a prompt's words. They name columns, and never a cell.

use asktab_protocol::{Catalog, ColumnType};
use asktab_semantic::{Additivity, ColumnModel, Role, Several, TableModel};
use asktab_sql::quote_name;

pub(crate) fn with_facts(catalog: &Catalog) -> Catalog {
    let (mut catalog, model) = (catalog.clone(), asktab_resolver::semantic_model(catalog));
    for (table, own) in catalog.tables.iter_mut().zip(&model.tables) {
        for column in &mut table.columns {
            column.facts = own.column(&column.name).map(|it| facts(it, own)).unwrap_or_default();
            let exclusions =
                own.exclusions.iter().filter(|it| it.column == column.name && !it.is_subtracted);
            let values = exclusions.flat_map(|it| &it.values);
            column.voids = values.filter_map(|it| Some(it.as_str()?.to_owned())).collect();
        }
    }
    catalog
}

fn facts(column: &ColumnModel, table: &TableModel) -> Vec<String> {
    let names = |all: &[String]| Vec::from_iter(all.iter().map(|it| quote_name(it))).join(" and ");
    let is = |it: &Option<String>| it.as_ref() == Some(&column.name);
    let kind = match (column.role, &column.additivity, &column.once_per) {
        (.., Some(key)) => {
            Some(format!("repeats on each row of one {}, so count it once", quote_name(key)))
        }
        (_, Additivity::LastOverTime { clock, entities }, _) => Some(match &entities[..] {
            [] => format!("a balance: take the last by {}", quote_name(clock)),
            _ => format!(
                "a balance: take the last by {} for each {}",
                quote_name(clock),
                names(entities)
            ),
        }),
        (_, Additivity::Sum, _) => Some("for the whole row, adds up".to_owned()),
        (Role::Level, ..) => Some("for one unit or a reading, averaged".to_owned()),
        (Role::Rate, ..) => Some("a rate, never summed".to_owned()),
        (Role::Flag, ..) if column.kind == ColumnType::Text => {
            Some("a flag: write 'yes' or 'no'".to_owned())
        }
        (Role::Flag, ..) if column.kind == ColumnType::Number => {
            Some("a flag of 1 or 0".to_owned())
        }
        _ => None,
    };
    let several = column.several.as_ref().map(|it| match it {
        Several::InCell(_) => "a cell lists several values".to_owned(),
        Several::Beside(others) => format!("goes on in {}", names(others)),
    });
    let has_dates = table.columns.iter().filter(|it| it.kind.is_temporal()).count() > 1;
    let all = [
        is(&table.key).then(|| "one row for each".to_owned()),
        (has_dates && is(&table.main_date)).then(|| "the main date".to_owned()),
        kind,
        column.currency.as_ref().map(|it| format!("in the currency of {}", quote_name(it))),
        several,
    ];
    all.into_iter().flatten().collect()
}
