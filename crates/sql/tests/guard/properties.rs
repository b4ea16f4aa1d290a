//! Seeded properties of any input.

use asktab_protocol::{Catalog, ColumnType, Value};
use asktab_sql::{check, quote_name, quote_text};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::{catalog, table};

#[rustfmt::skip]
const TOKENS: &[&str] = &[
    "SELECT", "FROM", "WHERE", "GROUP BY", "ORDER BY", "HAVING", "LIMIT", "JOIN", "ON", "USING",
    "UNION", "WITH", "AS", "DISTINCT", "CASE", "WHEN", "THEN", "END", "NOT", "IN", "OVER",
    "INTERVAL", "VALUES", "sales", "stores", "qty", "day", "sum(", "year(", "max(", "(", ")", "[",
    "]", ",", ".", "*", "-", "=", "::", ";", "'", "\"", "0", "1", "$1", "'%é'", "Я",
];

#[rustfmt::skip]
const LEAVES: &[&str] = &[
    "qty", "CITY", "s.day", "\"id\"", "a", "1", "-2.5", "NULL", "$1", "$2", "'it''s'", "'%Y'",
    "DATE '2024-01-31'", "INTERVAL 1 DAY", "count(*)",
];

/// `@` and `#` stand for two smaller expressions.
#[rustfmt::skip]
const FORMS: &[&str] = &[
    "@ + #", "@ - #", "@ * #", "@ // #", "@ || #", "@ = #", "@ <=> #", "@ AND #", "- @", "NOT @",
    "(@)", "@ IS NULL", "@ LIKE #", "@ REGEXP #", "@ IN (#, 1)", "@ BETWEEN # AND 9", "@::INT",
    "CAST(@ AS DECIMAL(9, 2))", "CASE WHEN @ THEN # END", "iif(@, #, 0)", "ifnull(@, #)",
    "max(@, #)", "mod(@, #)", "sum(@)", "total(@)", "group_concat(@)", "arg_max(@, #)", "year(@)",
    "date(@, '-1 month')", "datediff(@, #)", "julianday(@)", "substr(@, #)", "trim(@)",
    "lag(@) OVER (ORDER BY #)", "(SELECT @ FROM stores WHERE area = #)",
];

fn expression() -> impl Strategy<Value = String> {
    select(LEAVES).prop_map(str::to_owned).prop_recursive(3, 8, 2, |inner| {
        (select(FORMS), inner.clone(), inner)
            .prop_map(|(form, a, b)| form.replace('@', &a).replace('#', &b))
    })
}

fn query() -> impl Strategy<Value = String> {
    let clause = select(&["WHERE", "GROUP BY", "ORDER BY", "GROUP BY City HAVING"][..]);
    (expression(), clause, expression()).prop_map(|(output, clause, term)| {
        format!("SELECT qty * 2 AS a, {output} FROM sales AS s {clause} {term}")
    })
}

const AWKWARD_TEXT: &str = r#"['"`\\\n\r\t\[\] .;$%/*aЯ1-]{1,8}"#;

/// Passes where `sql` is refused, or where what the guard makes of it reads back unchanged.
fn reads_back(sql: &str) -> Result<(), TestCaseError> {
    let Ok(first) = check(sql, &[Value::Int(-5), r"a\'b".into()], &catalog()) else {
        return Ok(());
    };
    let second = check(&first.sql(), &[], &catalog());
    prop_assert_eq!(second.as_ref().map(|second| second.sql()), Ok(first.sql()));
    let second = second.unwrap();
    prop_assert_eq!(second.columns(), first.columns());
    Ok(())
}

#[test]
fn a_query_that_indenting_would_take_past_the_limit_reads_back() {
    let columns: Vec<String> = (0..4_000).map(|n| format!("1 AS c{n}")).collect();
    let inner = format!("SELECT {}", columns.join(", "));
    let sql = (0..3).fold(inner, |inner, _| format!("SELECT c0 FROM ({inner})"));
    assert!(check(&crate::checked(&sql).sql(), &[], &catalog()).is_ok());
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1_000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_run_of_tokens_is_refused_or_reads_back(
        tokens in prop::collection::vec(select(TOKENS), 0..7),
        end in select(&["", "FROM sales", ") FROM sales"][..]),
    ) {
        reads_back(&format!("SELECT {} {end}", tokens.join(" ")))?;
    }

    #[test]
    fn any_query_is_refused_or_reads_back(sql in query()) {
        reads_back(&sql)?;
    }

    #[test]
    fn any_text_stays_one_value(text in AWKWARD_TEXT) {
        let sql = "SELECT id FROM sales WHERE City = $1";
        let bound = check(sql, &[Value::Text(text.clone())], &catalog()).unwrap();
        for written in [bound.sql(), sql.replace("$1", &quote_text(&text))] {
            let filters = check(&written, &[], &catalog()).unwrap().shape(&catalog()).filters;
            prop_assert_eq!(Vec::from_iter(filters.iter().map(|(_, value)| value)), [&text]);
        }
    }

    #[test]
    fn any_name_stays_one_name(name in AWKWARD_TEXT) {
        let tables = vec![table(&name, &[(&name, ColumnType::Number)])];
        let catalog = Catalog { documents: Vec::new(), tables, links: Vec::new() };
        let quoted = quote_name(&name);
        let sql = format!("SELECT {quoted}.{quoted}, abs({quoted}) FROM {quoted}");
        let first = check(&sql, &[], &catalog).unwrap();
        let second = check(&first.sql(), &[], &catalog).unwrap();
        prop_assert_eq!(second.columns(), [name.clone(), format!("abs({name})")]);
        prop_assert_eq!(second.tree(), first.tree());
    }
}
