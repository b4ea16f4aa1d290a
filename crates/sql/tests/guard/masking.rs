//! A masked query keeps its meaning, and none of its values or aliases.

use asktab_protocol::Value;
use asktab_sql::check;

use crate::{catalog, checked};

fn mask(sql: &str, typed: &[&str]) -> (String, Vec<Value>) {
    let mut values = Vec::new();
    let masked = checked(sql).masked(&catalog(), typed, &mut |value| {
        values.push(value);
        format!("${}", values.len())
    });
    (masked, values)
}

#[test]
fn no_value_or_alias_survives_in_any_place() {
    for sql in [
        "SELECT id FROM sales WHERE City = 'secret' OR City LIKE '%secret%' OR qty IN (777, -777.5)",
        r#"SELECT id FROM sales WHERE City = "secret" AND day > DATE '1777-01-01'"#,
        "SELECT 'secret', year(day) + 777, CASE City WHEN 'secret' THEN 777 END FROM sales",
        "SELECT qty AS secret, id AS \"sum\", store AS 'secret too' FROM sales ORDER BY secret",
        "WITH secret(secret1) AS (SELECT 777) SELECT secret2.* FROM secret AS secret2",
        "SELECT * FROM (VALUES ('secret', 777)) AS secret(secret1, secret2)",
        "SELECT * FROM (SELECT City || 'secret' FROM sales)",
        "SELECT sum(qty) OVER secret FROM sales WINDOW secret AS (ORDER BY id ROWS 777 PRECEDING)",
        "SELECT sum(qty) OVER (Secret1 ORDER BY id) FROM sales WINDOW secret1 AS (PARTITION BY id)",
        "SELECT group_concat(City SEPARATOR 'secret'), trim(BOTH 'secret' FROM City) FROM sales",
        "SELECT strftime('%Y secret', day), to_char(day, 'YYYY \"secret\"') FROM sales",
        "SELECT to_date('secret', '%Y secret'), N'secret', TIMESTAMP '1777-01-01 00:00:00'",
        "SELECT day + INTERVAL 'secret', day + INTERVAL 777 DAY, day - INTERVAL '777 days' FROM sales",
        "SELECT date(day, '+777 days'), dateadd(day, 777, day) FROM sales",
        "SELECT rank() OVER (ORDER BY 777), string_agg(City, ',' ORDER BY 777) FROM sales",
        "SELECT id FROM sales /* secret */ ORDER BY qty = 777 LIMIT 5 OFFSET 777 -- secret",
        "SELECT count(*) FILTER (WHERE City = 'secret') FROM sales GROUP BY qty > 777, 'secret'",
    ] {
        let (masked, values) = mask(sql, &[]);
        assert!(!masked.to_lowercase().contains("secret") && !masked.contains("777"), "{masked}");
        let restored = check(&masked, &values, &catalog());
        assert!(restored.is_ok(), "{masked}: {restored:?}");
    }
}

#[test]
fn names_units_positions_and_typed_numbers_stay() {
    let sql = "SELECT strftime('%Y-%m', day) AS m, sum(qty) FROM sales WHERE City = 'Astana' \
               AND year(day) = 2024 AND qty > 7.5 AND day > now() - INTERVAL '30 days' \
               GROUP BY 1 ORDER BY 2 DESC LIMIT 5";
    let expected = r#"SELECT to_char("day", '%Y-%m') AS alias_1, sum("qty") FROM "sales" "#
        .to_owned()
        + r#"WHERE "City" = $1 AND date_part('year', "day") = 2024 AND "qty" > $2 "#
        + r#"AND "day" > now() - INTERVAL '30 days' GROUP BY 1 ORDER BY 2 DESC LIMIT 5"#;
    assert_eq!(mask(sql, &["2024", "30"]), (expected, vec!["Astana".into(), Value::Float(7.5)]));
}
