use arrow_schema::DataType;

use crate::support::{read, read_column};

#[test]
fn spellings_of_one_day() {
    for cell in [
        "2026-03-25",
        "2026/3/25",
        "25.03.2026",
        "25.03.2026 г.",
        "25/3/26",
        "3/25/2026",
        "25-Mar-26",
        "March 25th, 2026",
        "Wed, 25 Mar 2026",
        "25 марта 2026 г.",
        "2026 жылғы 25 наурыз",
        "25 Maret 2026",
        "2026年3月25日",
    ] {
        let table = read_column("when", &[cell]);
        assert_eq!(table.kind(1), DataType::Date32, "{cell}");
        assert_eq!(table.column(1), ["2026-03-25"], "{cell}");
    }
}

#[test]
fn times_stay_as_the_clock_showed_them() {
    for (cell, expected) in [
        ("2026-03-25T00:30:15.25Z", "2026-03-25 00:30:15.250"),
        ("2026-03-25 00:30:00+05:00", "2026-03-25 00:30:00"),
        ("3/25/2026 12:05 AM", "2026-03-25 00:05:00"),
        ("Mar 25, 2026, 1:05:09 pm", "2026-03-25 13:05:09"),
        ("25.03.2026 9:05", "2026-03-25 09:05:00"),
        ("9999-12-31 23:59:59", "9999-12-31 23:59:59"),
    ] {
        assert_eq!(read_column("when", &[cell]).column(1), [expected]);
    }
}

#[test]
fn different_offsets_are_converted_to_utc() {
    let table = read_column("when", &["2026-03-25T02:00+05:00", "2026-03-25T02:00-0130"]);
    assert_eq!(table.column(1), ["2026-03-24 21:00:00", "2026-03-25 03:30:00"]);
    table.assert_note("converted to UTC");
}

#[test]
fn one_cell_settles_the_order() {
    let table = read_column("when", &["01/02/2026", "01/13/2026"]);
    assert_eq!(table.column(1), ["2026-01-02", "2026-01-13"]);
    table.assert_no_notes();
    assert_eq!(read_column("when", &["1/2/2026", "13/1/2026"]).column(1)[0], "2026-02-01");
}

#[test]
fn an_ambiguous_order_is_noted() {
    for (file, day, order) in [
        ("a,b\n01/02/2026,x\n", "2026-02-01", "day first"),
        ("a,b\n1/2/2026,x\n", "2026-01-02", "month first"),
        ("a,b\n01/02/2026,01/31/2026\n", "2026-01-02", "month first"),
    ] {
        let table = read(file);
        assert_eq!(table.column(0), [day]);
        table.assert_note(order);
    }
}

#[test]
fn mixed_orders_stay_text() {
    let table = read_column("when", &["13/01/2026", "01/13/2026"]);
    assert_eq!(table.kind(1), DataType::Utf8);
    table.assert_note("mixes day-first and month-first");
}

#[test]
fn short_years_and_impossible_days_are_noted() {
    let table = read_column("when", &["25.03.49", "25.03.50", "30.02.26", "29.02.24"]);
    assert_eq!(table.column(1), ["2049-03-25", "1950-03-25", "∅", "2024-02-29"]);
    table.assert_note("1950 to 2049");
    table.assert_note("“30.02.26” (line 4)");
}

#[test]
fn numbers_are_dates_only_under_a_date_header() {
    assert_eq!(read_column("OrderDate", &["45292"]).column(1), ["2024-01-01"]);
    assert_eq!(read_column("Дата", &["45292.75"]).column(1), ["2024-01-01 18:00:00"]);
    assert_eq!(read_column("date", &["20260325"]).column(1), ["2026-03-25"]);
    for header in ["amount", "Sales to date", "update"] {
        assert_eq!(read_column(header, &["45292"]).kind(1), DataType::Int64);
    }
}

#[test]
fn a_date_beside_a_time_gains_a_timestamp() {
    let table = read("Date;Time\n16/12/2006;17:24:00\n17/12/2006;\n");
    let expected =
        ["Date|Time|Date Time", "2006-12-16|17:24:00|2006-12-16 17:24:00", "2006-12-17|∅|∅"];
    assert_eq!(table.lines(), expected);
    assert_eq!(read("Date;Time\n16/12/2006;noon\n").names(), ["Date", "Time"]);
}

#[test]
fn a_zone_keeps_its_clock_across_summer_time() {
    for cells in [
        ["2026-02-28 21:15:00 -0500", "2026-03-31 22:30:00 -0400"],
        ["Feb 28, 2026 9:15:00 PM PST", "Mar 31, 2026 10:30:00 PM PDT"],
        ["28/02/2026 21:15 WIB", "31/03/2026 22:30 WIB"],
    ] {
        assert_eq!(
            read_column("when", &cells).column(1),
            ["2026-02-28 21:15:00", "2026-03-31 22:30:00"]
        );
    }
}

#[test]
fn a_title_gives_dates_their_year() {
    for (title, [one, other]) in [
        ("账单 2026年01月", ["12/20", "01/05"]),
        ("Period: 15/12/2025 - 14/01/2026", ["20/12", "05/01"]),
        ("Statement for January 2026", ["20 Dec", "Jan 5"]),
    ] {
        let table = read(format!("{title}\ndate,what,sum\n{one},Tea,5\n{other},Rice,7\n"));
        assert_eq!(table.column(0), ["2025-12-20", "2026-01-05"], "{title}");
    }
    assert_eq!(read_column("date", &["12/20", "01/05"]).kind(1), DataType::Utf8);
    assert_eq!(read("Cup 2026\nteam,score,n\nA,2-1,5\nB,3-1,7\n").column(1), ["2-1", "3-1"]);
}

#[test]
fn a_few_words_do_not_keep_dates_as_text() {
    let table =
        read_column("Ship date", &["2026-10-11", "pending", "2026-12-20", "pending", "2026-12-21"]);
    assert_eq!(table.column(1), ["2026-10-11", "∅", "2026-12-20", "∅", "2026-12-21"]);
    assert_eq!(table.0.columns[1].unreadable, 2);
}

#[test]
fn a_birth_is_not_in_the_future() {
    let cells = ["25.03.45", "25.03.05"];
    assert_eq!(read_column("Дата рождения", &cells).column(1), ["1945-03-25", "2005-03-25"]);
    assert_eq!(read_column("Due", &cells).column(1), ["2045-03-25", "2005-03-25"]);
}
