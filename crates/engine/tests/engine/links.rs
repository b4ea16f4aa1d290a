//! Finding the keys that join tables.

use crate::with_engine;

fn assert_links(tables: &[(&str, &str)], expected: &[&str]) {
    with_engine(tables, |engine| {
        let found = engine.catalog().links.iter().map(|link| {
            let (from, to) = (&link.from, &link.to);
            format!("{}.{} > {}.{}", from.table, from.column, to.table, to.column)
        });
        assert_eq!(found.collect::<Vec<_>>(), expected);
    });
}

const CUSTOMERS: (&str, &str) = ("customers", "id,age\n1,30\n2,30\n3,41\n");

#[test]
fn a_column_named_after_a_table_points_at_its_id_whichever_is_loaded_first() {
    let orders = ("orders", "id,CustomerID,qty\n1,1,2\n2,1,3\n3,3,1\n");
    assert_links(&[CUSTOMERS, orders], &["orders.CustomerID > customers.id"]);
    assert_links(&[orders, CUSTOMERS], &["orders.CustomerID > customers.id"]);
}

#[test]
fn russian_names_agree_in_any_case_ending() {
    let shops = ("Магазины", "Код,Площадь\n1,50\n2,50\n");
    let sales = ("Продажи", "Код магазина,Сумма\n1,10\n1,10\n2,10\n");
    assert_links(&[shops, sales], &["Продажи.Код магазина > Магазины.Код"]);
}

#[test]
fn texts_link_by_their_values_alone() {
    let airports = ("airports", "iata,runways\nALA,2\nNQZ,1\nCIT,1\nGUW,1\n");
    let flights = ("flights", "origin,seats\nALA,90\nNQZ,90\nCIT,90\nALA,90\n");
    assert_links(&[airports, flights], &["flights.origin > airports.iata"]);
}

#[test]
fn agreeing_names_are_not_enough_where_the_values_differ() {
    assert_links(&[CUSTOMERS, ("orders", "customer_id,qty\n1,1\n7,1\n8,1\n8,1\n")], &[]);
}

#[test]
fn a_column_that_repeats_is_no_key() {
    let visits = ("visits", "customer_id,page\n1,5\n1,5\n2,5\n");
    assert_links(&[visits, ("orders", "customer_id,qty\n1,1\n2,1\n2,1\n")], &[]);
}

#[test]
fn a_table_with_no_rows_links_to_nothing() {
    assert_links(&[CUSTOMERS, ("orders", "customer_id,qty\n")], &[]);
}
