use asktab_ingest::{ReadTable, Survey};
use asktab_protocol::{CellText, ReadOptions};

use crate::support::{Table, read, read_with};

const TABLE: &str = "city,qty,price\nAstana,3,1.5\nAlmaty,4,2.5\n";
const LINES: [&str; 3] = ["city|qty|price", "Astana|3|1.5", "Almaty|4|2.5"];

#[test]
fn a_clean_file_has_no_notes() {
    let table = read(TABLE);
    assert_eq!(table.lines(), LINES);
    table.assert_no_notes();
}

#[test]
fn titles_and_details_are_left_out_with_a_note() {
    for above in [
        "Sales\n",
        "Sales,,\n,,\n",
        "Sales\nby city\nin March\nall stores\n\n",
        "Sales,March\nRows,2\n\n",
        "Sales:,March,\nExported:,2026-03-05,\n",
    ] {
        let table = read(format!("{above}{TABLE}"));
        assert_eq!(table.lines(), LINES, "{above:?}");
        table.assert_note("above the table were left out: “Sales");
    }
    let narrow = read("Report,Sales\nOwner,Ann\n\ncity,qty\nAstana,3\nAlmaty,4\nOral,5\n");
    assert_eq!(narrow.lines(), ["city|qty", "Astana|3", "Almaty|4", "Oral|5"]);
}

#[test]
fn footnotes_are_left_out_with_a_note() {
    for below in ["\nPrepared by Ann\n", "Source: tills,,\n", "* estimate\n", ",,\nDraft,,\nv2,,\n"]
    {
        let table = read(format!("{TABLE}{below}"));
        assert_eq!(table.lines(), LINES, "{below:?}");
        table.assert_note("below the table");
    }
}

#[test]
fn sparse_rows_are_data() {
    assert_eq!(read(format!("{TABLE}Oral,,\n")).lines()[3], "Oral|∅|∅");
    assert_eq!(read("a,b,c,d\n1,,,\n2,3,4,5\n").lines(), ["a|b|c|d", "1|∅|∅|∅", "2|3|4|5"]);
    assert_eq!(read("1,,,\n2,3,4,5\n6,7,8,9\n").column(0), ["1", "2", "6"]);
    assert_eq!(read("a,b,c\nAnn,,\n\nBob,x,y\nRoy,z,w\n").column(0), ["Ann", "Bob", "Roy"]);
}

#[test]
fn a_second_table_is_not_mixed_in() {
    for second in ["store,staff,area\nNorth,7,80\n", "store,staff,area,floor\nNorth,7,80,1\n"] {
        let table = read(format!("{TABLE}\n{second}"));
        assert_eq!(table.lines(), LINES, "{second:?}");
        table.assert_note("Line 5 starts another table");
    }
}

#[test]
fn repeated_headers_and_empty_rows_are_noted() {
    let table = read(format!("{TABLE}{TABLE}\nOral,5,3.5\n"));
    assert_eq!(table.column(1), ["3", "4", "3", "4", "5"]);
    table.assert_note("header were left out: line 4");
    table.assert_note("1 empty row");
}

#[test]
fn names_are_made_unique_and_empty_columns_dropped() {
    let table = read(", id ,ID,id 2,,,\"unit\nprice\",\n,1,2,3,4,,5,\n");
    assert_eq!(table.lines(), ["id|ID 3|id 2|Column 5|unit price", "1|2|3|4|5"]);
    table.assert_note("“ID 3”");
    assert_eq!(read(",n\n0,5\n1,6\n").lines(), ["Column 1|n", "0|5", "1|6"]);
}

#[test]
fn a_first_row_of_data_is_no_header() {
    let table = read("Astana,3,2026-03-05\nAlmaty,4,2026-03-06\n");
    assert_eq!(table.lines()[..2], ["Column 1|Column 2|Column 3", "Astana|3|2026-03-05"]);
    table.assert_note("no header");
    assert_eq!(read("1,2\n").lines(), ["Column 1|Column 2", "1|2"]);
}

#[test]
fn periods_can_be_names() {
    for header in ["city,2024,2025,2026", "city,1,2,3", "city,2026-01-01,2026-02-01,2026-03-01"] {
        let table = read(format!("{header}\nAstana,30,40,50\nAlmaty,31,41,51\n"));
        assert_eq!(table.names().join(","), header);
    }
}

#[test]
fn a_doubtful_header_is_noted() {
    read("Ann,Astana\nBob,Almaty\nRoy,Astana\n").assert_note("resembles the rows below");
    read("2023,2000\n2024,2500\n2025,1700\n").assert_note("resembles the rows below");
}

#[test]
fn group_names_tell_repeated_names_apart() {
    let rows = "Astana,1,2,3,4\nAlmaty,5,6,7,8\n";
    for header in ["city,Q1,,Q2,\n,in,out,in,out\n", ",Q1,,Q2,\ncity,in,out,in,out\n"] {
        let table = read(format!("{header}{rows}"));
        assert_eq!(table.lines()[..2], ["city|Q1 in|Q1 out|Q2 in|Q2 out", "Astana|1|2|3|4"]);
    }
    let years = read(format!("city,in,,out,\n,2025,2026,2025,2026\n{rows}"));
    assert_eq!(years.names(), ["city", "in 2025", "in 2026", "out 2025", "out 2026"]);
}

#[test]
fn rows_of_units_or_tickers_are_no_data() {
    let units = read("city,mass,price\n,kg,($)\nAstana,3,1.5\n");
    assert_eq!(units.lines(), ["city|mass|price", "Astana|3|1.5"]);
    assert_eq!((units.unit(1), units.unit(2)), (Some("kg"), Some("$")));

    assert_eq!(read(TABLE.replacen('\n', "\n,-,-\n", 1)).lines(), LINES);

    let days = "2026-03-05,1.5,7\n2026-03-06,2.5,8\n2026-03-07,3.5,9\n";
    for header in ["Date,Close,Volume\n,AB,AB\n", "Price,Close,Volume\nTicker,AB,AB\nDate,,\n"] {
        let prices = read(format!("{header}{days}"));
        assert_eq!(prices.lines()[..2], ["Date|Close|Volume", "2026-03-05|1.5|7"]);
        assert_eq!(prices.unit(1), None);
    }
}

#[test]
fn a_first_row_with_stray_words_is_data() {
    let table = read("name,a,b\nAnn,absent,absent\nBob,1,2\nRoy,3,4\nZoe,5,6\n");
    assert_eq!(table.column(0), ["Ann", "Bob", "Roy", "Zoe"]);
}

#[test]
fn ragged_rows_lose_no_cell() {
    let table = read("a,b\n1,2\n3\n4,5,6\n7,8,\n");
    assert_eq!(table.lines(), ["a|b|Column 3", "1|2|∅", "3|∅|∅", "4|5|6", "7|8|∅"]);
    table.assert_note("blanks: line 3.");
    table.assert_note("columns: line 4.");
}

#[test]
fn a_header_alone_is_an_empty_table() {
    let table = read("city,qty\n");
    assert_eq!(table.lines(), ["city|qty"]);
    table.assert_note("no rows");
}

#[test]
fn a_row_that_numbers_the_columns_is_no_data() {
    assert_eq!(read(TABLE.replacen('\n', "\n1,2,3\n", 1)).lines(), LINES);
    assert_eq!(read("a,b,c\n1,2,3\n4,5,6\n").column(0), ["1", "4"]);
}

#[test]
fn row_names_that_the_header_leaves_out() {
    let table = read("mpg,cyl,hp\nFiat,32.4,4,66\nVolvo,21.4,4,109\n");
    assert_eq!(table.lines(), ["Column 1|mpg|cyl|hp", "Fiat|32.4|4|66", "Volvo|21.4|4|109"]);
    table.assert_note("one cell short");
    assert_eq!(read("id,a,b\n1,5,6,7\n2,8,9,10\n").names(), ["id", "a", "b", "Column 4"]);
}

#[test]
fn joined_exports_are_matched_by_name() {
    let file = format!("{TABLE}price,city,qty\n3.5,Oral,5\n4.5,Taraz,many\n{TABLE}");
    let table = read(&file);
    assert_eq!(table.column(1), ["3", "4", "5", "∅", "3", "4"]);
    assert_eq!(table.column(2), ["1.5", "2.5", "3.5", "4.5", "1.5", "2.5"]);

    let stray = CellText { text: "6".into(), ..table.0.reading.columns[1].strays[0].clone() };
    let corrected = ReadOptions { corrections: vec![stray], ..ReadOptions::default() };
    assert_eq!(read_with(&file, &corrected).lines()[4], "Taraz|6|4.5");

    let saved = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&saved, &file).unwrap();
    let survey = Survey::of(saved.reopen().unwrap(), &ReadOptions::default(), 20).unwrap();
    let piece = |at| survey.read(saved.reopen().unwrap(), at, &[0, 1, 2]).unwrap();
    let batches = (0..survey.piece_count()).flat_map(piece).map(Result::unwrap).collect();
    assert_eq!(Table(ReadTable { batches, ..survey.table.clone() }).lines(), table.lines());

    let wider = read(format!("{TABLE}city,tax,qty,price\nOral,9,5,3.5\nTaraz,8,6,4.5\n"));
    assert_eq!(wider.names(), ["city", "qty", "price", "tax"]);
    assert_eq!(wider.lines()[2..4], ["Almaty|4|2.5|∅", "Oral|5|3.5|9"]);
}

#[test]
fn rows_that_word_the_names_again_are_no_data() {
    let rows = "2026-03-05,31,red\n2026-03-06,45,blue\n2026-03-07,28,red\n2026-03-08,52,red\n";
    for extra in
        ["Started on,Your age?,Your team?\n{id:1},{id:2},{id:3}\n", "Дата,Возраст,Команда\n"]
    {
        let table = read(format!("start,Q1,Q2\n{extra}{rows}"));
        assert_eq!(table.lines()[..2], ["start|Q1|Q2", "2026-03-05|31|red"], "{extra}");
    }
}

#[test]
fn scattered_notes_are_no_header() {
    assert_eq!(read(format!("do,not,share\n,,draft\n{TABLE}")).lines(), LINES);
}

#[test]
fn each_band_of_a_grid_is_a_table() {
    let band =
        |one, other, n| format!("{one},,,{other},\nrep,sales,,rep,sales\nA,{n},,B,2\nC,3,,D,4\n");
    let file = format!("{}\n{}", band("Oral", "Taraz", 1), band("Aktau", "Semey", 50));
    assert_eq!(read(&file).column(1), ["1", "3"]);
    let second = read_with(&file, &ReadOptions { block: 1, ..ReadOptions::default() });
    assert_eq!(
        (second.names()[1], second.column(1)),
        ("Aktau sales", vec!["50".into(), "3".into()])
    );
}

#[test]
fn continuation_lines_join_their_row() {
    let table = read(
        "date,details,paid\n2026-04-18,CARD,6.5\n,Noodle bar,\n\n,Leeds,\n2026-04-19,FEE,1\n2026-04-20,CASH,60\n,Station,\n",
    );
    assert_eq!(table.column(1), ["CARD Noodle bar Leeds", "FEE", "CASH Station"]);
    let undated = read("date,who,paid\n2026-04-18,Ann,6\n,Bob,\n,Roy,\n,Zoe,7\n2026-04-19,Kim,1\n");
    assert_eq!(undated.column(1).len(), 5);
}
