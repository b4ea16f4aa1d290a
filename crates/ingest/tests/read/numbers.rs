use arrow_schema::DataType;

use crate::support::{read, read_column};

#[test]
fn formats_and_units() {
    for (cell, value, unit) in [
        ("1 234,56", "1234.56", None),
        ("1\u{a0}234\u{a0}567,5", "1234567.5", None),
        ("1\u{202f}234,567", "1234.567", None),
        ("1.234,56", "1234.56", None),
        ("1,234.56", "1234.56", None),
        ("1'234.56", "1234.56", None),
        ("12,34,567", "1234567", None),
        ("(1,234.5)", "-1234.5", None),
        ("−7", "-7", None),
        ("7.5-", "-7.5", None),
        ("+7", "7", None),
        ("-.5", "-0.5", None),
        ("-0.0", "0", None),
        ("1.5E-03", "0.0015", None),
        ("0.30000000000000004", "0.30000000000000004", None),
        ("１２.５", "12.5", None),
        ("12%", "12", Some("%")),
        ("-$1,200.50", "-1200.5", Some("$")),
        ("$ -", "0", Some("$")),
        ("($5)", "-5", Some("$")),
        ("1 500 ₸", "1500", Some("₸")),
        ("99,90 руб.", "99.9", Some("₽")),
        ("Rp 15.000", "15000", Some("Rp")),
        ("Rp.1.250.000", "1250000", Some("Rp")),
        ("￥800", "800", Some("¥")),
        ("USD 40", "40", Some("USD")),
        ("2.5 kg", "2.5", Some("kg")),
    ] {
        let table = read_column("amount", &[cell]);
        assert!(table.kind(1).is_numeric(), "{cell}");
        assert_eq!((table.column(1), table.unit(1)), (vec![value.to_owned()], unit), "{cell}");
    }
}

#[test]
fn a_header_can_give_the_unit() {
    assert_eq!(read_column("Выручка, ₸", &["5"]).unit(1), Some("₸"));
    assert_eq!(read_column("Price ($)", &["5"]).unit(1), Some("$"));
    assert_eq!(read_column("Item(s)", &["5"]).unit(1), None);
}

#[test]
fn the_column_then_the_file_settles_the_decimal_mark() {
    assert_eq!(read_column("n", &["1,234", "2,5"]).column(1), ["1.234", "2.5"]);
    assert_eq!(read_column("n", &["1,234", "2.5"]).column(1), ["1234", "2.5"]);
    assert_eq!(read("a;b\n1.700;x\n5;y\n").column(0), ["1700", "5"]);
    assert_eq!(read("a;b\n1.234;2,5\n").column(0), ["1234"]);
}

#[test]
fn a_hint_in_one_column_reads_its_neighbours_alike() {
    for file in [
        "plan;actual\n13.000;14.000\n12.500;900\n",
        "plan;actual\n13,000;14,000\n12,500;900\n",
        "plan,actual\n13.000,Rp 14.000\n12.500,Rp 9.000\n",
    ] {
        assert_eq!(read(file).column(0), ["13000", "12500"], "{file}");
    }
    // A cell that can be read only one way outweighs a hint.
    assert_eq!(read("a;b;c\n13.125;14.000;2.5\n1.375;900;1\n").column(0), ["13.125", "1.375"]);
}

#[test]
fn a_guessed_decimal_mark_is_noted() {
    for (file, value, role) in [
        ("a,b\n\"1,234\",x\n", "1234", "comma was taken as a thousands mark"),
        ("a;b\n1,234;x\n", "1.234", "comma was taken as the decimal mark"),
        ("a;b\n1.234;x\n", "1.234", "point was taken as the decimal mark"),
        ("a,b\n\"1,2\",x\n", "1.2", "decimal comma"),
    ] {
        let table = read(file);
        assert_eq!(table.column(0), [value]);
        table.assert_note(role);
    }
}

#[test]
fn codes_and_mixtures_stay_text() {
    for (header, cells) in [
        ("zip", &["10001", "02134"][..]),
        ("diagnosis", &["250.1", "008.45"]),
        ("card", &["4400430212345678", "12"]),
        ("contact", &["+77011234567", "+77017654321"]),
        ("Phone number", &["87011234567", "87017654321"]),
        ("room", &["101", "102", "103", "104", "104A"]),
        ("price", &["5 kg", "€6"]),
        ("price", &["1.5", "2.5", "3,5", "4,5"]),
        ("size", &["1", "2", "small", "large"]),
    ] {
        let table = read_column(header, cells);
        assert_eq!(table.kind(1), DataType::Utf8, "{cells:?}");
        assert_eq!(table.column(1), cells);
        table.assert_note("kept as text");
    }
}

#[test]
fn lookalikes_are_not_numbers() {
    for cell in ["1,2,3", "1.2.10", "10.0.0.1", "3-2", "701 123 4567", "$5m", "5g", "1e999", "4:3"]
    {
        assert_eq!(read_column("value", &[cell]).kind(1), DataType::Utf8, "{cell}");
    }
}

#[test]
fn strays_become_blanks_that_are_counted_and_quoted() {
    let table = read_column("n", &["1", "131.77 (refunded)", "2", "#DIV/0!", "3", "?", "NA", ""]);
    assert_eq!(table.kind(1), DataType::Int64);
    assert_eq!(table.column(1), ["1", "∅", "2", "∅", "3", "∅", "∅", "∅"]);
    assert_eq!(table.0.columns[1].unreadable, 2);
    table.assert_note("“131.77 (refunded)” (line 3), “#DIV/0!” (line 5)");
    table.assert_note("“?” or “NA” in “n” (2 cells)");
}

#[test]
fn a_mark_or_a_remark_hides_no_number() {
    for (cell, value) in [
        ("6806*", "6806"),
        ("400 e", "400"),
        ("1,250.5[3]", "1250.5"),
        ("70²", "70"),
        ("35 (оценка)", "35"),
        ("400.00（已退款100.50）", "299.5"),
        ("`12.50", "12.5"),
        ("5 (million)", "∅"),
        ("12 (34%)", "∅"),
    ] {
        assert_eq!(read_column("n", &["1", "2", "3", cell]).column(1)[3], value, "{cell}");
    }
    for cells in [["4*", "5*"], ["7 b", "8 d"], ["1 (low)", "2 (high)"]] {
        assert_eq!(read_column("grade", &cells).column(1), cells);
    }
}

#[test]
fn debit_and_credit_marks_give_the_sign() {
    for (cells, values) in [
        (["30,000.00 DB", "2,500.00 CR"], ["-30000", "2500"]),
        (["20.00", "150.00CR"], ["20", "-150"]),
        (["20.00", "150.00 Dr"], ["20", "-150"]),
        (["0.00", "150.00 Cr"], ["0", "150"]),
    ] {
        assert_eq!(read_column("amount", &cells).column(1), values);
    }
}

#[test]
fn mixed_currencies_get_a_column_unless_there_is_one() {
    let table = read("item,paid\nTea,$7.50\nRice,€50\nOil,3\n");
    assert_eq!(table.lines(), ["item|paid|Currency", "Tea|7.5|$", "Rice|50|€", "Oil|3|∅"]);
    assert_eq!(table.unit(1), None);
    assert_eq!(read("paid,in\n$7.50,USD\n€50,EUR\n").lines(), ["paid|in", "7.5|USD", "50|EUR"]);
}

#[test]
fn durations_are_hours() {
    for (header, cells) in [
        ("Duration", ["01:30:00", "00:45:00"]),
        ("Отработано", ["1:30", "0:45"]),
        ("x", ["1h 30m", "45m"]),
        ("x", ["1 ч 30 мин", "45 мин"]),
    ] {
        let table = read_column(header, &cells);
        assert_eq!(
            (table.column(1), table.unit(1)),
            (vec!["1.5".into(), "0.75".into()], Some("h"))
        );
    }
    for (header, cells) in [("Start", ["09:00:00", "17:30:00"]), ("Duration", ["3:45", "4:10"])] {
        assert_eq!(read_column(header, &cells).column(1), cells);
    }
    let summed = read("who,hours\nA,20:00\nB,6:30\nTotal,26:30\nC,1:00\nD,2:00\nTotal,3:00\n");
    assert_eq!(summed.column(1), ["20", "6.5", "1", "2"]);
}

#[test]
fn a_point_sets_off_thousands_where_the_name_or_the_zeros_say_so() {
    for (header, cells, first) in [
        ("Harga", ["35.250", "120.125"], "35250"),
        ("Price", ["35.000", "12.500"], "35000"),
        ("n", ["1.700", "950"], "1700"),
        ("Price", ["1.459", "1.500"], "1.459"),
        ("Weight", ["35.000", "12.500"], "35"),
        ("Harga", ["35.250", "0.125"], "35.25"),
    ] {
        assert_eq!(read_column(header, &cells).column(1)[0], first, "{header} {cells:?}");
    }
}
