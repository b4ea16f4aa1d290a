use crate::support::read;

const TABLE: &str = "city,qty\nAstana,300\nAlmaty,400\nOral,50\n";
const CITIES: [&str; 3] = ["Astana", "Almaty", "Oral"];

#[test]
fn a_closing_total_is_left_out() {
    for label in ["Total", "Итого:", "Барлығы", "Jumlah", "合计", "Grand Total", "Total sold", ""]
    {
        let table = read(format!("{TABLE}{label},750\n"));
        assert_eq!(table.column(0), CITIES, "{label:?}");
        table.assert_note("(line 5)");
        assert_eq!(table.0.notes.len(), 1);
    }
}

#[test]
fn a_total_that_disagrees_gives_the_difference() {
    let table = read(format!("{TABLE}Total,762.5\nAverage,250\nChecked by Ann\n"));
    assert_eq!(table.column(0), CITIES);
    table.assert_note("is 762.5, but the rows add up to 750: a difference of 12.5");
}

#[test]
fn headings_over_dated_rows_become_their_labels() {
    let header = "Date,Item,Amount\n";
    let [north, south] = [
        "2025-03-01,Tea,1\n2025-03-02,Rice,2\nSubtotal,,3\n",
        "2025-03-01,Tea,4\n2025-03-05,Salt,5\nSubtotal,,9\n",
    ];
    for text in [
        format!("{header}North,,\n{north}South,,\n{south}"),
        format!("Purchases,,\n,,\nNorth,,\n{header}{north},,\nSouth,,\n{header}{south}"),
    ] {
        let table = read(&text);
        assert_eq!(table.column(2), ["1", "2", "4", "5"], "{text}");
        assert_eq!(table.column(3), ["North", "North", "South", "South"], "{text}");
    }
}

#[test]
fn subtotals_are_left_out() {
    let table = read(
        "город;сумма\nА;1,5\nБ;2,5\nИтого по северу;4,0\nВ;7,0\nИтого по югу;7,0\nВсего;11,0\n",
    );
    assert_eq!(table.column(0), ["А", "Б", "В"]);
    assert_eq!(table.0.notes.len(), 1);
}

#[test]
fn a_total_above_its_rows_is_left_out() {
    assert_eq!(read("city,qty\nTotal,750\nAstana,300\nAlmaty,400\nOral,50\n").column(0), CITIES);
}

#[test]
fn names_that_resemble_totals_are_data() {
    let first = read("firm,wells\nTotal,9\nShell,12\nBP,5\n");
    assert_eq!(first.column(0), ["Total", "Shell", "BP"]);
    first.assert_note("were kept");
    assert_eq!(read("firm,wells\nShell,12\nTotal,9\nBP,5\n").column(0), ["Shell", "Total", "BP"]);
    assert_eq!(read("firm,land,n\nShell,UK,12\nTotal,France,9\n").column(0), ["Shell", "Total"]);
    assert_eq!(
        read("film,genre,year\nGhost,Drama,1990\nTotal Recall,Action,1990\n").lines().len(),
        3
    );
    assert_eq!(read("grade,n\nGood,3\nAverage,4\n").column(0), ["Good", "Average"]);
    assert_eq!(read("city,n\nA,1\nB,1\nC,1\n,3\n").column(1), ["1", "1", "1", "3"]);
}

#[test]
fn a_breakdown_is_kept_with_a_warning() {
    let table = read(format!("{TABLE}of which online,20\n"));
    assert_eq!(table.column(1), ["300", "400", "50", "20"]);
    table.assert_note("count twice");
}

#[test]
fn a_second_split_of_the_total_does_not_count_twice() {
    let top = "unit,staff\nNorth,10\nSouth,20\nTotal,30\nOf which:,\nFull time,25\nPart time,5\n";
    let table = read(format!("{top}Total,30\n"));
    assert_eq!(table.column(1), ["10", "20"]);
    table.assert_note("split the total another way");
    read(top).assert_note("may count twice");
}

#[test]
fn a_total_may_be_labelled_anywhere_and_by_any_word() {
    let first = read("os,kind,city,visits\n,,,90,Grand total\nA,x,P,50\nB,y,Q,30\nC,y,Q,10\n");
    assert_eq!(first.lines()[..2], ["os|kind|city|visits", "A|x|P|50"]);
    let days = "day,what,paid\n2026-04-11,Tea,10\n2026-04-12,Rice,70\n2026-04-13,Oil,40\n";
    for last in [
        "Gesamt,,120",
        ",Итог периода,120",
        "合计金额,,120",
        "Payments Total,,125",
        "Total: account,,130",
    ] {
        assert_eq!(read(format!("{days}{last}\n")).column(2), ["10", "70", "40"], "{last}");
    }
    let daily =
        read(format!("{days}За день,,120\n2026-04-14,Tea,8\n2026-04-14,Oil,9\nЗа день,,17\n"));
    assert_eq!(daily.column(2), ["10", "70", "40", "8", "9"]);
    for file in [
        "area,people\nRepublic,20713\nNorth,9204\nSouth,7488\nWest,4021\n",
        "area,people\nNorth,9204\nSouth,7488\nWest,4021\nRepublic,20713\n",
    ] {
        assert_eq!(read(file).column(0), ["North", "South", "West"]);
    }
}

#[test]
fn a_value_that_stands_for_all_others_is_left_out() {
    let world = read(
        "land,code,year,people\nChile,CL,2024,20\nChile,CL,2025,21\nМир,WL,2024,75\nМир,WL,2025,77\nKenya,KE,2024,55\nKenya,KE,2025,56\n",
    );
    assert_eq!(world.column(0), ["Chile", "Chile", "Kenya", "Kenya"]);
    let partial = read(
        "Country,people\nWorld,8100\nAsia,4800\nIndia,1440\nChina,1420\nSouth Africa,63\nHigh income,1400\nPeru,34\n",
    );
    assert_eq!(partial.column(0), ["India", "China", "South Africa", "Peru"]);
    let crossed = read(
        "sex,age,n\nAll,All,110\nAll,young,43\nAll,old,67\nmen,All,52\nmen,young,21\nmen,old,31\nwomen,All,58\nwomen,young,22\nwomen,old,36\n",
    );
    assert_eq!(crossed.column(2), ["21", "31", "22", "36"]);
}

#[test]
fn rows_that_only_happen_to_add_up_are_data() {
    for file in [
        "section,stories\nWorld,120\nSport,50\nArts,40\n",
        "item,cost\nDesk,100\nChair,50\nLamp,30\nMat,20\n",
        "line,amount\nRevenue,20713\nWages,9204\nRent,7488\nProfit,4021\n",
        "day,what,sum\n2026-01-01,A,9204\n2026-01-02,B,7488\n2026-01-03,C,4021\n2026-01-04,Paid,20713\n",
        "day,what,sum\n2026-01-01,Opening balance,900\n2026-01-02,Tea,-5\n2026-01-03,Rice,-7\n",
    ] {
        assert_eq!(read(file).lines().len(), file.lines().count(), "{file}");
    }
}

#[test]
fn balances_and_turnovers_are_no_transactions() {
    for [opening, turnover, closing] in [
        ["Balance brought forward", "Turnover", "Closing balance"],
        ["Входящий остаток", "Обороты за период", "Исходящий остаток"],
        ["Saldo Awal", "Mutasi", "Saldo Akhir"],
        ["期初余额", "本期发生额", "期末余额"],
    ] {
        let table = read(format!(
            "day,what,sum\n2026-10-01,{opening},500\n2026-10-02,Tea,-40\n2026-10-05,Wages,900\n\
             2026-10-31,{turnover},860\n2026-10-31,{closing},1360\n"
        ));
        assert_eq!(table.column(2), ["-40", "900"], "{opening}");
    }
}

#[test]
fn an_opening_balance_goes_where_another_figure_keeps_it() {
    let rows = "2026-10-02,Tea,-40,460\n2026-10-05,Wages,900,1360\n";
    for (opening, closing) in [("500,500", ""), ("500,", ",Closing balance,1360,\n")] {
        let table = read(format!(
            "day,what,sum,left\n2026-10-01,Opening balance,{opening}\n{rows}{closing}"
        ));
        assert_eq!(table.column(2), ["-40", "900"]);
    }
}

#[test]
fn the_profit_lines_of_a_statement_are_in_no_section() {
    let table = read(
        "line,Jan,Feb\nIncome,,\nDesign,900,700\nRepairs,200,350\nTotal income,1100,1050\n\
         Costs,,\nParts,300,250\nTotal costs,300,250\nGross profit,800,800\n\
         Overheads,,\nRent,400,400\nFuel,50,70\nTotal overheads,450,470\nNet profit,350,330\n",
    );
    assert_eq!(table.column(0), ["Design", "Repairs", "Parts", "Rent", "Fuel"]);
    assert_eq!(table.column(3), ["Income", "Income", "Costs", "Overheads", "Overheads"]);
}

#[test]
fn what_an_export_says_of_its_own_rows_is_left_out() {
    let dated = "Date,Text,Amount\n2026-01-05,Tea,120\n2026-01-20,Jam,35\n";
    let later = "2026-02-03,Oil,48\n2026-02-09,Rye,71\n";
    for csv in [
        format!("{dated}{later}\n,Total debit,155\n,Total credit,119\n"),
        format!("{dated}2026-01-31,Turnover for January,155\n{later}2026-02-28,Turnover for February,119\n2026-02-28,Turnover so far,274\n"),
        "Kind,Text,Amount\nA,Tea,120\nA,Jam,35\nB,Oil,48\nB,Rye,71\nTotal: all,,274\nTotal: A,,155\nTotal: B,,119\n".to_owned(),
    ] {
        assert_eq!(read(&csv).column(2), ["120", "35", "48", "71"], "{csv}");
    }
    let pending = read(format!("{dated}{later}2026-02-10,Total Fuel,9\n\n,Mug,5\n"));
    assert_eq!(pending.column(2), ["120", "35", "48", "71", "9", "5"]);
}

#[test]
fn a_total_at_the_top_is_found_by_its_word_or_by_two_sums_and_no_name() {
    let rows = "2026-03-01,Search,4994,3839\n2026-03-01,Mail,4625,3861\n2026-03-01,Maps,1466,572\n";
    for (first, count) in [
        ("2026-03-01,Totals and averages,11085,7000", 3),
        ("2026-03-01,,11085,8272", 3),
        ("2026-03-01,,11085,7000", 4),
        ("2026-03-01,Video,11085,8272", 4),
    ] {
        assert_eq!(
            read(format!("from,source,visits,people\n{first}\n{rows}")).lines().len(),
            1 + count,
            "{first}"
        );
    }
}

#[test]
fn balances_at_the_two_ends_are_found_under_any_name() {
    let rows = "2026-01-05,Paid in,595\n2026-01-28,Yield,32\n2026-02-05,Paid in,425\n";
    let lines = |last: u32| {
        read(format!("day,what,sum\n,Savings then,3184\n{rows},Savings now,{last}\n")).lines()
    };
    assert_eq!((lines(3184 + 595 + 32 + 425).len(), lines(4000).len()), (4, 6));
}

#[test]
fn a_ledger_with_no_column_of_dates_loses_its_monthly_totals() {
    let table = read(
        "月,摘要,借方\n01,销售,231\n01,销售,129\n01,本月合计,360\n01,本年累计,360\n\
         02,销售,101\n02,销售,140\n02,本月合计,241\n02,本年累计,601\n",
    );
    assert_eq!(table.lines().len(), 5);
}

#[test]
fn a_summary_above_a_table_of_its_width_is_not_its_header() {
    let rows = "2026-03-01;Tea;5\n2026-03-02;Jam;6\n2026-03-03;Tea;7\n";
    let table =
        read(format!("Total;Daily mean;Clicks\nMarch;6;18\n\nDate;Campaign;Clicks\n{rows}"));
    assert_eq!(table.lines()[..2], ["Date|Campaign|Clicks", "2026-03-01|Tea|5"]);
}
