use std::io::Cursor;

use asktab_ingest::sheets;
use asktab_protocol::{ReadOptions, parts_of};
use rust_xlsxwriter::{ExcelDateTime, Format, Formula, Workbook, Worksheet};

use crate::support::{BLANK, read, read_with, refusal};
use crate::writers::edited;

pub fn workbook(fill: impl FnOnce(&mut Worksheet)) -> Vec<u8> {
    let mut book = Workbook::new();
    fill(book.add_worksheet());
    book.save_to_buffer().unwrap()
}

#[test]
fn other_writers_files_give_the_same_table() {
    for bytes in [
        &include_bytes!("../fixtures/epoch-1904.xls")[..],
        include_bytes!("../fixtures/cities.ods"),
        include_bytes!("../fixtures/cities.parquet"),
        include_bytes!("../fixtures/cities.arrow"),
    ] {
        let table = read(bytes);
        let expected =
            ["city|code|amount|day", "Астана|007|1.234|2026-03-05", "Almaty|012|-20.5|2026-12-31"];
        assert_eq!(table.lines(), expected, "{}", table.0.reading.format);
    }
}

#[test]
fn cells_are_read_as_their_formats_show_them() {
    let table = read(workbook(|sheet| {
        let format = |code| Format::new().set_num_format(code);
        sheet.write_row(0, 0, ["rate", "price", "zip", "at", "sum", "fee"]).unwrap();
        sheet.write_with_format(1, 0, 0.07, &format("0.0%")).unwrap();
        sheet.write_with_format(1, 1, 1.234, &format("#,##0.00\\ [$₽-419]")).unwrap();
        sheet.write_with_format(1, 2, 501, &format("00000")).unwrap();
        let at = ExcelDateTime::parse_from_str("2026-03-05T23:59:59").unwrap();
        sheet.write_with_format(1, 3, &at, &format("d/m/yy h:mm")).unwrap();
        sheet.write(1, 4, Formula::new("0.1+0.2").set_result("0.30000000000000004")).unwrap();
        sheet.write_with_format(1, 5, 5, &format("_-* #,##0.00\\ _€_-")).unwrap();
    }));
    assert_eq!(table.lines()[1], "7|1.234|00501|2026-03-05 23:59:59|0.3|5");
    assert_eq!([0, 1, 5].map(|column| table.unit(column)), [Some("%"), Some("₽"), None]);
}

#[test]
fn titles_merged_cells_and_totals() {
    let table = read(workbook(|sheet| {
        let plain = Format::new();
        sheet.merge_range(1, 1, 1, 5, "Sales report", &plain).unwrap();
        sheet.merge_range(3, 1, 4, 1, "City", &plain).unwrap();
        sheet.merge_range(3, 2, 3, 3, "Plan", &plain).unwrap();
        sheet.merge_range(3, 4, 3, 5, "Fact", &plain).unwrap();
        sheet.write_row(4, 2, ["units", "sum", "units", "sum"]).unwrap();
        sheet.merge_range(5, 1, 6, 1, "Oral", &plain).unwrap();
        sheet.write_column(7, 1, ["Taraz", "Итого"]).unwrap();
        sheet
            .write_row_matrix(
                5,
                2,
                [[1, 10, 2, 20], [3, 30, 4, 40], [5, 50, 6, 60], [9, 90, 12, 125]],
            )
            .unwrap();
    }));
    let expected = [
        "City|Plan units|Plan sum|Fact units|Fact sum",
        "Oral|1|10|2|20",
        "Oral|3|30|4|40",
        "Taraz|5|50|6|60",
    ];
    assert_eq!(table.lines(), expected);
    table.assert_note("a difference of 5");
}

#[test]
fn a_cell_in_the_far_corner_is_noted_and_costs_no_grid() {
    let table = read(workbook(|sheet| {
        sheet.write_row(0, 0, ["a", "b"]).unwrap();
        sheet.write_row_matrix(1, 0, [[1, 2], [3, 4], [5, 6]]).unwrap();
        sheet.write(1_048_575, 16_383, "x").unwrap();
    }));
    assert_eq!(table.column(0)[..3], ["1", "3", "5"]);
    assert!(!table.0.notes.is_empty());
}

#[test]
fn each_shown_sheet_that_holds_something_is_a_table() {
    let tables = |names: &[&str]| {
        let mut book = Workbook::new();
        for (name, number) in names.iter().zip(1..) {
            let sheet = book.add_worksheet().set_name(*name).unwrap().set_hidden(*name == "Hidden");
            if *name != "Empty" {
                sheet.write(0, 0, "n").unwrap().write(1, 0, number).unwrap();
            }
        }
        let bytes = book.save_to_buffer().unwrap();
        let parts = parts_of(
            "book.xlsx",
            &sheets(Cursor::new(&bytes), Some(asktab_ingest::Readers::linked())).unwrap(),
        )
        .into_iter();
        parts
            .map(|(name, part)| format!("{name}={}", read_with(&bytes, &part.options).column(0)[0]))
            .collect::<Vec<_>>()
    };
    assert_eq!(tables(&["Empty", "Data", "Hidden"]), ["book=2"]);
    assert_eq!(tables(&["Jan", "Empty", "Feb"]), ["Jan=1", "Feb=3"]);
}

#[test]
fn bad_workbooks_are_refused_with_their_cause() {
    assert!(refusal(include_bytes!("../fixtures/locked.xlsx")).contains("password"));
    let bytes = workbook(|sheet| drop(sheet.write(0, 0, "a")));
    assert!(refusal(&bytes[..bytes.len() / 2]).contains("damaged or cut off"));
    assert!(refusal(workbook(|_| {})).contains("is empty"));
    let options = ReadOptions { sheet: Some("Other".into()), ..ReadOptions::default() };
    let error = asktab_ingest::read_table_with(Cursor::new(&bytes), &options).unwrap_err();
    assert!(error.to_string().contains("no sheet “Other”"));

    // The directory's entry states an unpacked size 24 bytes after its signature.
    let mut swollen = bytes.clone();
    let entry = swollen.windows(4).position(|it| it == b"PK\x01\x02").unwrap();
    swollen[entry + 24..entry + 28].copy_from_slice(&3_000_000_000u32.to_le_bytes());
    assert!(refusal(swollen).contains("unpacks to more than"));
}

#[test]
fn a_formula_with_no_saved_result_gives_no_figure() {
    let priced = |results: [&str; 2]| {
        workbook(|sheet| {
            sheet.write_row(0, 0, ["qty", "price", "cost"]).unwrap();
            sheet.write_row_matrix(1, 0, [[2, 5], [0, 4]]).unwrap();
            sheet.write(1, 2, Formula::new("A2*B2").set_result(results[0])).unwrap();
            sheet.write(2, 2, Formula::new("A3*B3").set_result(results[1])).unwrap();
        })
    };
    let zeros = priced(["0", "0"]);
    for bytes in [
        &zeros,
        &edited(&zeros, "</f><v>0</v>", "</f><v/>"),
        &edited(&zeros, "</f><v>0</v>", "</f>"),
    ] {
        let table = read(bytes);
        assert_eq!(table.column(2), [BLANK; 2]);
        assert!(table.kind(2).is_numeric());
        assert_eq!(table.0.columns[2].unreadable, 2);
        table.assert_note("must be recalculated");
    }
    assert_eq!(read(priced(["10", "0"])).column(2), ["10", "0"]);
    assert_eq!(read(edited(&zeros, " fullCalcOnLoad=\"1\"", "")).column(2), ["0", "0"]);
}

#[test]
fn a_total_with_no_saved_result_is_still_a_total() {
    let table = read(workbook(|sheet| {
        sheet.write_column(0, 0, ["item", "Tea", "Rice", "Total"]).unwrap();
        sheet.write(0, 1, "qty").unwrap().write_column(1, 1, [2, 3]).unwrap();
        sheet.write(3, 1, Formula::new("SUM(B2:B3)")).unwrap();
    }));
    assert_eq!(table.lines(), ["item|qty", "Tea|2", "Rice|3"]);
}

#[test]
fn hidden_rows_are_read_with_a_note() {
    let table = read(workbook(|sheet| {
        sheet.write(0, 0, "n").unwrap().write_column(1, 0, [4, 5, 6]).unwrap();
        sheet.set_row_hidden(2).unwrap();
    }));
    assert_eq!(table.column(0), ["4", "5", "6"]);
    table.assert_note("Hidden rows were read like the others: line 3.");
}

#[test]
fn the_two_times_of_an_entry_may_differ() {
    let mut bytes = workbook(|sheet| drop(sheet.write_column(0, 0, ["a", "b"])));
    let entries =
        Vec::from_iter((0..bytes.len()).filter(|at| bytes[*at..].starts_with(b"PK\x03\x04")));
    entries.iter().for_each(|entry| bytes[entry + 10] ^= 1);
    assert_eq!(read(bytes).lines(), ["a", "b"]);
}

#[test]
fn every_workbook_keeps_its_percentages_and_currencies() {
    for bytes in [
        &include_bytes!("../fixtures/formats.xls")[..],
        include_bytes!("../fixtures/formats.xlsb"),
        include_bytes!("../fixtures/formats.ods"),
    ] {
        let table = read_with(
            bytes,
            &ReadOptions { sheet: Some("Prices".into()), ..ReadOptions::default() },
        );
        let expected = [
            "item|tax|price|qty|Currency|Group",
            "Tea|12|4.5|1|$|Drinks",
            "Milk|7.5|900|2|₸|Drinks",
        ];
        assert_eq!(table.lines(), expected, "{}", table.0.reading.format);
        assert_eq!(table.unit(1), Some("%"));
        table.assert_note("Hidden rows were read like the others: line 4.");

        let stored = ReadOptions {
            sheet: Some("Prices".into()),
            ignores_formats: true,
            ..ReadOptions::default()
        };
        assert_eq!(read_with(bytes, &stored).column(1), ["0.12", "0.075"]);
    }
}
