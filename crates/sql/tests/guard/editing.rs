use asktab_sql::{Colour, check, colours, completions};

use crate::{catalog, checked};

#[test]
fn a_query_needs_the_columns_that_it_reads_and_no_others() {
    for (sql, expected) in [
        ("SELECT count(*) AS qty FROM sales ORDER BY qty", "sales()"),
        ("SELECT city FROM sales WHERE qty > 1 ORDER BY day", "sales(City qty day)"),
        ("SELECT * FROM stores", "stores(store name area)"),
        ("SELECT name FROM sales JOIN stores USING (store)", "sales(store) stores(store name)"),
        ("SELECT s.id, t.area FROM sales s, stores t", "sales(id) stores(area)"),
        ("WITH sales AS (SELECT area AS qty FROM stores) SELECT qty FROM sales", "stores(area)"),
    ] {
        let query = checked(sql);
        let needs = query.needs().iter().map(|need| {
            let columns: Vec<&str> = need.columns.iter().map(|it| it.name.as_str()).collect();
            format!("{}({})", need.table, columns.join(" "))
        });
        assert_eq!(needs.collect::<Vec<_>>().join(" "), expected);
    }
}

#[test]
fn colours_fall_on_their_tokens_up_to_an_open_quote() {
    let sql = "select 'я''😀', \"from\",\r\n sum(1) -- ещё\nFROM 'open";
    let found: Vec<_> =
        colours(sql).into_iter().map(|(span, colour)| (sql[span].trim(), colour)).collect();
    use Colour::*;
    let expected = [
        ("select", Keyword),
        ("'я''😀'", Literal),
        ("sum", Function),
        ("1", Literal),
        ("-- ещё", Comment),
        ("FROM", Keyword),
    ];
    assert_eq!(found, expected);
}

#[test]
fn a_word_is_completed_outside_text() {
    let offered = |before| completions(before, &catalog());
    assert_eq!(offered("SELECT ci"), (7, vec!["\"City\"".to_owned()]));
    assert_eq!(
        offered("SELECT 'я', \"sto"),
        (13, vec!["\"store\"".to_owned(), "\"stores\"".to_owned()])
    );
    assert_eq!(offered("SELECT medi").1, ["median("]);
    assert!(offered("SELECT 'ci").1.is_empty() && offered("SELECT ").1.is_empty());
}

#[test]
fn a_refusal_points_at_its_cause() {
    for (sql, fault) in [
        ("SELECT 'é', citi FROM sales", "citi"),
        ("SELECT 1\nFROM \"sale\"", "\"sale\""),
        ("SELECT nope(qty) FROM sales", "nope"),
        ("SELECT 'é'\nFROM sales WHERE qty = = 1", "="),
    ] {
        let place = check(sql, &[], &catalog()).unwrap_err().place(sql);
        assert_eq!(place.map(|span| &sql[span]), Some(fault), "{sql}");
    }
}
