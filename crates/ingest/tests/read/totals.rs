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
