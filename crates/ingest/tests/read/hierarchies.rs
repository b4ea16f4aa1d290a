use rust_xlsxwriter::Format;

use crate::support::read;
use crate::workbooks::workbook;

const ROWS: [(u8, &str, u32); 6] = [
    (0, "Drinks", 30),
    (1, "Tea", 10),
    (1, "Coffee", 20),
    (0, "Bread", 5),
    (1, "Rye", 5),
    (0, "Bags", 2),
];
const LINES: [&str; 5] =
    ["item|qty|Group", "Tea|10|Drinks", "Coffee|20|Drinks", "Rye|5|Bread", "Bags|2|Bags"];

#[test]
fn indents_and_outlines_become_a_column() {
    let line =
        |(depth, name, qty): (u8, _, _)| format!("{}{name},{qty}\n", "  ".repeat(depth.into()));
    assert_eq!(read(format!("item,qty\n{}Total,37\n", ROWS.map(line).concat())).lines(), LINES);
    for is_outline in [true, false] {
        let table = read(workbook(|sheet| {
            sheet.write_row(0, 0, ["item", "qty"]).unwrap();
            for ((depth, name, qty), row) in ROWS.into_iter().zip(1..) {
                let format = Format::new().set_indent(if is_outline { 0 } else { depth });
                sheet.write_with_format(row, 0, name, &format).unwrap().write(row, 1, qty).unwrap();
            }
            if is_outline {
                sheet.group_rows(2, 3).unwrap().group_rows(5, 5).unwrap();
            }
        }));
        assert_eq!(table.lines(), LINES);
    }
}

#[test]
fn account_codes_show_their_parents() {
    for [a, a1, a2, b, b1] in [
        ["60", "60.01", "60.10", "62", "62.01"],
        ["1002", "100201", "100202", "1122", "112201"],
        ["1-1000", "1-1100", "1-1200", "2-1000", "2-1100"],
    ] {
        let table = read(format!(
            "code,name,debit\n{a},Owed,915\n{a1},Goods,610\n{a2},Loans,305\n{b},Due,70\n{b1},Sales,70\n"
        ));
        assert_eq!(table.names(), ["code", "name", "debit", "Group", "Group code"]);
        assert_eq!(table.lines()[2], format!("{a2}|Loans|305|Owed|{a}"));
        assert_eq!(table.column(2), ["610", "305", "70"]);
    }
}

#[test]
fn sums_alone_show_parents_above_or_below() {
    let rows = [
        "North,1264",
        "Oral,951",
        "Tea,417",
        "Rice,534",
        "Aktau,313",
        "Oil,313",
        "South,705",
        "Taraz,705",
        "Tea,88",
        "Salt,617",
    ];
    let table = read(format!("name,sold\n{}\n", rows.join("\n")));
    assert_eq!(table.column(1), ["417", "534", "313", "88", "617"]);
    assert_eq!(table.lines()[3], "Oil|313|North|Aktau");

    let below = read("name,sold\nTea,417\nRice,534\nOral,951\nTea,88\nSalt,617\nTaraz,705\n");
    assert_eq!(below.column(2), ["Oral", "Oral", "Taraz", "Taraz"]);
}

#[test]
fn levels_that_do_not_add_up_are_rows() {
    for file in [
        "name,pay\nAnn,90\n  Bob,50\n  Roy,55\nZoe,80\n  Kim,45\n",
        "task,days\n1,4\n1.1,7\n1.2,2\n2,3\n2.1,6\n",
        "name,n\nA,3\nB,1\nC,2\nD,2\nE,1\nF,1\n",
    ] {
        assert_eq!(read(file).lines().len(), file.lines().count(), "{file}");
    }
}

#[test]
fn ids_that_start_alike_are_no_accounts() {
    let race = |race| format!("1,{race},10\n15,{race},4\n6,{race},8\n9,{race},3\n");
    let races: String = (50..60).map(race).collect();
    let file = format!(
        "team,race,points\n{races}1,60,125\n15,60,71\n16,60,54\n1,61,9\n12,61,2\n13,61,3\n"
    );
    assert_eq!(read(&file).lines().len(), file.lines().count());
}

#[test]
fn a_profit_line_under_indented_sections_is_no_parent() {
    let table = read(
        "line,sum\nIncome,\n  Design,915\n  Repairs,210\nTotal income,1125\nGross profit,1125\n\
         Costs,\n  Rent,400\n  Fuel,55\nTotal costs,455\nNet income,670\n",
    );
    assert_eq!(table.column(2), ["Income", "Income", "Costs", "Costs"]);
}

#[test]
fn parents_with_a_column_of_their_own_fill_it() {
    for rows in [
        "North,,1264\n,Tea,417\n,Rice,847\nSouth,,705\n,Tea,88\n,Salt,617\n",
        "North,Tea,417\nNorth,Rice,847\nNorth,Summe,1264\nSouth,Tea,88\nSouth,Salt,617\nSouth,Summe,705\n",
    ] {
        let expected =
            ["area|item|n", "North|Tea|417", "North|Rice|847", "South|Tea|88", "South|Salt|617"];
        assert_eq!(read(format!("area,item,n\n{rows}")).lines(), expected);
    }
}

#[test]
fn a_profit_line_after_parents_is_left_out() {
    let table = read(
        "line,n\nSales,1000\n Goods,700\n Work,300\nCosts,600\n Rent,200\n Pay,400\nProfit,400\n",
    );
    assert_eq!(table.column(0), ["Goods", "Work", "Rent", "Pay"]);
}

#[test]
fn a_line_that_nets_two_sections_is_no_row_whatever_its_name() {
    let table = read(
        "line,2025,2026\nGoods,900,1000\nServices,100,250\nTotal sales,1000,1250\n\
         Rent,300,310\nWages,420,400\nTotal costs,720,710\nFrom trading,280,540\n",
    );
    assert_eq!(table.lines().len(), 5);
}
