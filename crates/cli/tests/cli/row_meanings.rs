//! Rows that are not what they seem: cancelled, returned, repeated on each line, or with several values.

use serde_json::{Value, json};

use crate::support::{Folder, assert_has};

fn query(csv: &str, request: &str) -> Value {
    Folder::new().with("t.csv", csv).json("query t.csv -q", &[request])
}

fn rows(csv: &str, request: &str) -> Value {
    query(csv, request)["rows"].take()
}

fn findings(csv: &str) -> Value {
    Folder::new().with("t.csv", csv).json("inspect t.csv", &[])["tables"][0]["findings"].take()
}

#[test]
fn a_total_of_money_leaves_out_cancelled_orders_and_gives_both_figures() {
    for (header, done, void) in [
        ("Product,Revenue,Order status", "Shipped", "Cancelled by buyer"),
        ("Product,Revenue,Status", "paid", "refunded"),
        ("Товар,Сумма,Статус", "Выдан", "Отменён"),
        ("Produk,Pendapatan,Status Pesanan", "Selesai", "Dibatalkan"),
        ("商品,金额,订单状态", "已完成", "已取消"),
    ] {
        let csv = format!("{header}\nA,10,{done}\nB,200,{void}\nA,30,{done}\n");
        let [_, amount, state] = Vec::from_iter(header.split(','))[..] else { unreachable!() };
        assert_eq!(rows(&csv, &format!("sum({amount})")), json!([[40, 240]]), "{header}");
        assert_eq!(rows(&csv, &format!("sum({amount}) where {state} = '{void}'")), json!([[200]]));
        assert_eq!(rows(&csv, "count()"), json!([[3]]));
    }
}

#[test]
fn a_return_is_subtracted_unless_it_is_below_zero_already() {
    let sales = |back| {
        format!("Product,Type,Quantity,Revenue\nMug,Sale,3,30\nMug,Return,{back}\nCap,Sale,2,50\n")
    };
    let by_product = rows(&sales("1,10"), "sum(Revenue), sum(Quantity) by Product");
    assert_eq!(by_product, json!([["Cap", 50, 2, 50, 2], ["Mug", 20, 2, 40, 4]]));
    assert_eq!(rows(&sales("1,10"), "avg(Revenue)"), json!([[40.0, 30.0]]));
    assert_eq!(rows(&sales("-1,-10"), "sum(Revenue)"), json!([[70]]));
}

const LINES: &str = "Invoice No,Date,Product,Quantity,Invoice total
17,2026-03-01,Mug,2,95
17,2026-03-01,Cap,1,95
17,2026-03-01,Pen,4,95
18,2026-03-02,Mug,1,12
19,2026-03-02,Pen,2,40
19,2026-03-02,Cap,1,40
";

#[test]
fn a_total_that_each_line_repeats_counts_once() {
    assert_eq!(rows(LINES, "sum(Invoice total), sum(Quantity)"), json!([[147, 11]]));
    assert_eq!(rows(LINES, "avg(Invoice total)"), json!([[49.0]]));
    assert_eq!(findings(LINES), json!(["Invoice total counts once for each Invoice No."]));
    let plain = Folder::new()
        .with("t.csv", LINES)
        .with("p.toml", "[tables.t.meaning]\nplain = ['Invoice total']");
    assert_eq!(
        plain.json("query t.csv --profile p.toml -q", &["sum(Invoice total)"])["rows"],
        json!([[377]])
    );
}

#[test]
fn what_only_looks_so_is_left_alone() {
    let rents = (0..60)
        .map(|it| format!("T{},2026-{:02}-01,{}\n", it % 10, 1 + it / 10, 500 + 10 * (it % 10)));
    for csv in [
        format!("Tenant ID,Date,Total amount\n{}", String::from_iter(rents)),
        "Order,Date,Total\n1,2026-01-01,5\n1,2026-01-01,5\n2,2026-01-02,9\n2,2026-01-02,9\n"
            .to_owned(),
        "Pupil,Result,Fee amount\nAnn,Passed,5\nBo,Failed,5\nCy,Passed,7\n".to_owned(),
        "Status,Amount\nRejected,5\nRejected,6\nOpen,7\n".to_owned(),
        "Place\n\"Leeds, UK\"\n\"York, UK\"\nLima\n\"Cusco, Peru\"\nLima\n".to_owned(),
        "Address,Address 2\n1 High St,Flat 2\n9 Low Rd,\n".to_owned(),
    ] {
        assert_eq!(findings(&csv), json!([]), "{csv}");
    }
}

#[test]
fn an_amount_is_kept_apart_by_its_own_currency_only() {
    let csv = "Date,Card amount,Account amount,Card currency,Account currency
2026-05-01,5,450,EUR,KZT\n2026-05-02,2,900,USD,KZT\n2026-05-03,1,90,EUR,KZT\n";
    assert_eq!(rows(csv, "sum(Account amount)"), json!([[1440]]));
    assert_eq!(rows(csv, "sum(Card amount)"), json!([["EUR", 6], ["USD", 2]]));
}

#[test]
fn a_row_with_several_values_counts_under_each() {
    let in_cell =
        "Name,Tags\nA,red; blue\nB,blue\nC,blue; dark red; green\nD,\nE,red\nF,green; red\n";
    let beside = "Name,Tags,Tags,Tags\nA,red,blue,\nB,blue,,\nC,blue,dark red,green\nD,,,\nE,red,,\nF,green,red,\n";
    for csv in [in_cell, beside] {
        assert_eq!(rows(csv, "count() where Tags = 'red'"), json!([[3]]));
        assert_eq!(rows(csv, "count() where Tags != 'red'"), json!([[3]]));
        assert_eq!(rows(csv, "count() where Tags in ('red', 'green')"), json!([[4]]));
        let all = json!([["blue", 3], ["dark red", 1], ["green", 2], ["red", 3], [null, 1]]);
        assert_eq!(rows(csv, "count() by Tags sort Tags"), all);
        let two = rows(csv, "count() by Tags where Tags in ('green', 'red') sort Tags");
        assert_eq!(two, json!([["green", 2], ["red", 3]]));
        assert_eq!(rows(csv, "share(count()) by Tags top 2 | max(share)"), json!([[50.0]]));
    }
    let asked =
        Folder::new().with("t.csv", in_cell).json("ask t.csv -q", &["how many rows with dark red"]);
    assert_eq!(asked["rows"], json!([[1]]));
}

#[test]
fn links_say_which_keys_are_unmatched_and_why_one_was_not_made() {
    let sales = "Store,Revenue\nBath,1\nYork,2\nHull,3\nDeal,4\nBath,5\nYork,6\n";
    let problems = |stores: &str| {
        let folder = Folder::new()
            .with("sales.csv", sales)
            .with("stores.csv", format!("Store,Region\n{stores}"));
        folder.json("inspect sales.csv stores.csv", &[])["tables"][0]["problems"].to_string()
    };
    assert_has(&problems("Bath,S\nYork,N\nDeal,S\n"), "not in stores.Store: 1, such as Hull.");
    let repeated = problems("Bath,S\nYork,N\nDeal,S\nHull,N\nYork,E\n");
    assert_has(
        &repeated,
        "sales.Store is not joined to stores.Store, which has some values more than once: York.",
    );
}

#[test]
fn a_percent_is_a_fraction_in_a_typed_formula() {
    let folder = Folder::new().with("t.csv", "Units,Price,Discount\n2,50,10%\n1,200,25%\n");
    for formula in
        ["Units * Price * (1 - Discount)", "Units * Price - Units * Price * Discount / 100"]
    {
        let report = folder
            .json("ask t.csv -q", &[&format!("add a column Net = {formula}"), "-q", "sum of Net"]);
        assert_eq!(report["rows"], json!([[240.0]]), "{formula}");
    }
}

#[test]
fn a_state_on_an_orders_first_line_holds_for_all_its_lines() {
    let csv = "Order,Status,Channel,Total,Product,Subtotal after discount\n\
        A1,Paid,Web,30,Mug,10\nA1,,,,Cap,20\nA2,Cancelled,Web,700,Mug,300\nA2,,,,Cap,400\nA3,Paid,Till,5,Mug,5\n";
    assert_eq!(rows(csv, "sum(Subtotal after discount), sum(Total)"), json!([[35, 35, 735, 735]]));
}

#[test]
fn a_statements_own_profit_is_quoted_and_never_worked_out_from_other_rows() {
    let csv = "Line,2025,2026\nGoods,900,1000\nServices,100,250\nTotal income,1000,1250\n\
        Rent,300,310\nWages,420,400\nTotal expenses,720,710\nNet profit,280,540\n";
    let report = Folder::new().with("t.csv", csv).json("ask t.csv -q", &["net profit in 2026"]);
    crate::support::assert_has(
        crate::support::text(&report),
        "“Net profit” as 2025: 280; 2026: 540",
    );
    assert_eq!(report["rows"], json!([]));
}

#[test]
fn spending_is_what_was_paid_out_however_the_file_marks_it() {
    for csv in [
        "Date,Text,Amount,Mark\n2026-01-02,Shop,25,\n2026-01-03,Fuel,70,\n2026-01-04,Repaid,300,CR\n",
        "Date,Product,Amount,Balance\n2026-01-02,Current,300,300\n2026-01-03,Current,-25,275\n2026-01-04,Current,-70,205\n",
        "Date,Way,List amount,Amount paid\n2026-01-02,out,30,25\n2026-01-03,in,9,9\n2026-01-04,out,80,70\n",
    ] {
        let report =
            Folder::new().with("t.csv", csv).json("ask t.csv -q", &["how much did I spend"]);
        assert_eq!(report["rows"][0][0].as_f64(), Some(95.0), "{csv}");
    }
}

#[test]
fn orders_are_counted_by_a_number_that_is_only_called_their_name() {
    let csv = "Name,Created,Product,Revenue\n#1,2026-01-02,Mug,1\n#1,2026-01-02,Cap,2\n#2,2026-01-03,Mug,3\n#3,2026-01-04,Pen,4\n#3,2026-01-04,Cap,5\n";
    assert_eq!(
        Folder::new().with("t.csv", csv).json("ask t.csv -q", &["how many orders"])["rows"],
        json!([[3]])
    );
}

#[test]
fn a_failed_payment_is_left_out_of_each_of_a_statements_amounts() {
    let csv = "Date,Status,Amount,Amount charged\n2026-01-02,OK,-5,-50\n2026-01-03,FAILED,-9,-90\n2026-01-04,OK,20,200\n";
    assert_eq!(rows(csv, "sum(Amount), sum(Amount charged)"), json!([[15, 150, 6, 60]]));
}
