//! Renaming, stacking, importing and undoing.

use asktab_analyst::Profile;
use asktab_protocol::{CellText, ColumnRef, Link};
use asktab_workspace::{Archive, Edit, index_range};
use serde_json::json;

use super::tab::{Tab, deduplicate, formula};
use crate::support::assert_has;

const NORTH: &str =
    "Date,Client,Amount\n2026-01-05,Acme,100\n2026-01-05,Acme,100\n2026-01-07,Gamma,50\n";
const SOUTH: &str =
    "Date,Client,Amount\n2026-01-05,Delta,10\n2026-01-05,Delta,10\n2026-01-08,Omega,30\n";
const OWNERS: &str = "Firm,Owner\nAcme,Ann\nDelta,Bo\nZeta,Cy\n";

fn regions() -> Tab {
    Tab::with(&[("north.csv", NORTH), ("south.csv", SOUTH)])
}

#[test]
fn a_stack_keeps_each_tables_steps_on_its_own_rows() {
    for order in [["north", "south"], ["south", "north"]] {
        let mut tab = regions();
        tab.step("south", deduplicate());
        tab.stack(&order);
        assert_eq!(
            tab.rows("SELECT File, sum(Amount) FROM stacked GROUP BY 1 ORDER BY 1"),
            json!([["north.csv", 250], ["south.csv", 40]])
        );
        assert_eq!(tab.described().tables[0].steps[0].only_in, ["south.csv"]);
        tab.edit(Edit::RemoveStep { table: tab.id("stacked"), place: 0 });
        assert_eq!(tab.rows("SELECT sum(Amount) FROM stacked"), json!([[300]]));
    }
}

#[test]
fn words_joins_and_kept_tables_follow_a_rename_and_a_stack_and_their_undoing() {
    let mut tab = regions();
    tab.drop_file("owners.csv", OWNERS);
    tab.teach("north", "Amount", "loot");
    tab.teach("south", "Amount", "haul");
    tab.profile.set_link(
        Link { from: ColumnRef::new("south", "Client"), to: ColumnRef::new("owners", "Firm") },
        true,
    );
    tab.derive("kept", "SELECT sum(Amount) AS total FROM south");
    tab.pin("SELECT total FROM kept");
    let before = tab.profile.clone();

    tab.rename("owners", "people");
    tab.stack(&["north", "south"]);
    assert_eq!(tab.synonyms("stacked", "Amount"), ["loot", "haul"]);
    assert_eq!(tab.rows("total haul for Ann"), json!([[200]]));
    assert_eq!(tab.board(), json!([[[300]]]));

    tab.undo();
    tab.undo();
    assert_eq!(
        (tab.board(), tab.names()),
        (json!([[[50]]]), vec!["kept", "north", "owners", "south"])
    );
    assert_eq!(tab.profile, before);
}

#[test]
fn a_pinned_period_moves_on_though_the_question_names_the_table_as_it_was() {
    let mut tab = Tab::with(&[(
        "visits.csv",
        "Date,City\n2026-01-05,Oral\n2026-02-05,Oral\n2026-02-06,Taraz\n",
    )]);
    tab.pin("how many visits last month");
    assert_eq!(tab.board(), json!([[[1]]]));
    tab.rename("visits", "log");
    tab.drop_file("visits.csv", "Day,Town,Guide\n2026-01-05,Semey,Ann\n2026-01-06,Semey,Bo\n");
    tab.month += 1;
    assert_eq!(tab.board(), json!([[[2]]]));
}

#[test]
fn what_compares_two_tables_is_never_run_on_their_stack() {
    let gap = "SELECT (SELECT sum(Amount) FROM north) - (SELECT sum(Amount) FROM south) AS gap";
    let mut tab = regions();
    tab.pin(gap);
    tab.stack(&["north", "south"]);
    assert_eq!(tab.board(), json!(["The tables north and south are now one table."]));
    tab.undo();
    assert_eq!(tab.board(), json!([[[200]]]));
    tab.derive("kept", gap);
    let refused = tab.try_edit(Edit::Stack(vec![tab.id("north"), tab.id("south")]));
    assert_has(&refused.unwrap_err().message, "Remove kept first");
}

#[test]
fn a_pin_of_a_removed_table_runs_on_a_new_file_of_its_name_and_on_no_other_table() {
    let mut tab = regions();
    tab.pin("SELECT sum(Amount) FROM north");
    tab.edit(Edit::Remove(tab.id("north")));
    tab.rename("south", "north");
    assert_eq!(tab.board(), json!(["The table north is no longer here."]));
    tab.undo();
    tab.drop_file("north.csv", "Amount\n1\n2\n");
    assert_eq!(tab.board(), json!([[[3]]]));
}

#[test]
fn a_sheets_months_follow_the_sheet() {
    let mut tab =
        Tab::with(&[("plan.csv", "Store,Jan 2026,Feb 2026,Mar 2026\nOral,1,2,4\nTaraz,8,16,32\n")]);
    tab.derive("long", r#"SELECT * FROM "plan by month""#);
    tab.pin(r#"SELECT count(*) FROM "plan by month""#);
    tab.rename("plan", "targets");
    assert_eq!(
        (tab.board(), tab.names()),
        (json!([[[6]]]), vec!["long", "targets", "targets by month"])
    );
}

#[test]
fn a_corrected_cell_and_a_removal_are_undone_in_any_order() {
    let mut tab = regions();
    tab.reread("north", "north", |it| {
        it.corrections.push(CellText { line: 4, place: 2, text: "1".into() })
    });
    tab.edit(Edit::Remove(tab.id("south")));
    assert_eq!(tab.rows("SELECT sum(Amount) FROM north"), json!([[201]]));
    tab.changes.reverse();
    tab.undo();
    tab.undo();
    assert_eq!(
        tab.rows("SELECT (SELECT sum(Amount) FROM north), sum(Amount) FROM south"),
        json!([[250, 50]])
    );
}

#[test]
fn an_undo_never_takes_later_work_with_it() {
    let mut tab = regions();
    tab.refill("north", SOUTH).unwrap();
    tab.step("north", deduplicate());
    let refused = tab.try_edit(Edit::Undo(tab.changes[0].clone().into()));
    assert_has(&refused.unwrap_err().message, "cannot be undone");
}

#[test]
fn the_same_step_twice_in_a_row_is_taken_once() {
    let mut tab = regions();
    (0..2).for_each(|_| tab.step("north", formula("Amount", "Amount * 2")));
    assert_eq!(tab.rows("SELECT sum(Amount) FROM north"), json!([[500]]));
}

#[test]
fn an_import_keeps_its_words_and_pins_to_its_own_tables() {
    let [mut mine, mut theirs] = [NORTH, SOUTH].map(|text| Tab::with(&[("sales.csv", text)]));
    mine.teach("sales", "Amount", "loot");
    mine.drop_file("plain.csv", "Amount\n1\n2\n");
    mine.pin("total loot");
    theirs.profile =
        Profile::from_toml("[tables.\"*\".columns.Amount]\nsynonyms = [\"haul\"]").unwrap();
    theirs.pin("total haul");
    for _ in 0..2 {
        mine.import(theirs.export());
        assert_eq!(
            (mine.board(), mine.names()),
            (json!([[[250]], [[50]]]), vec!["plain", "sales", "sales_2"])
        );
        assert_eq!(
            ["sales", "sales_2", "plain"].map(|it| mine.synonyms(it, "Amount").concat()),
            ["loot", "haul", ""]
        );
    }
}

#[test]
fn two_tabs_changes_to_one_table_both_hold() {
    let mut first = regions();
    first.teach("north", "Amount", "loot");
    let (mut stored, mut files) = first.export();
    let (base, mut second) = (stored.clone(), Tab::opening(first.export()));
    first.refill("north", SOUTH).unwrap();
    first.rename("north", "shop");
    second.step("north", deduplicate());
    second.teach("north", "Amount", "haul");
    second.pin("SELECT sum(Amount) FROM north");
    for (own, own_files) in [first.export(), second.export()] {
        stored.apply(&base, &own);
        files.extend(own_files);
    }
    let mut both = Tab::opening((stored, files));
    assert_eq!(
        (both.board(), both.synonyms("shop", "Amount")),
        (json!([[[40]]]), vec!["haul".to_owned()])
    );
}

#[test]
fn two_tabs_that_replace_one_table_each_keep_their_own_with_its_pins() {
    let saved = Tab::with(&[("sales.csv", "Amount\n1\n2\n")]).export();
    let (mut stored, mut files) = saved.clone();
    for (text, word) in [(NORTH, "loot"), (SOUTH, "haul")] {
        let mut tab = Tab::opening(saved.clone());
        tab.refill("sales", text).unwrap();
        tab.teach("sales", "Amount", word);
        tab.pin("SELECT sum(Amount) FROM sales");
        let (own, own_files) = tab.export();
        stored.apply(&saved.0, &own);
        files.extend(own_files);
    }
    let mut both = Tab::opening((stored, files));
    assert_eq!(both.board(), json!([[[250]], [[50]]]));
    assert_eq!(
        ["sales_2", "sales"].map(|it| both.synonyms(it, "Amount").concat()),
        ["loot", "haul"]
    );
}

#[test]
fn the_pins_and_kept_tables_of_version_1_follow_their_tables() {
    let file = include_str!("../../../../workspace/tests/fixtures/workspace-v1.asktab");
    let text = |range: std::ops::Range<u64>| &file[range.start as usize..range.end as usize];
    let index = index_range(file, file.len() as u64).unwrap();
    let (workspace, places) =
        Archive::read(text(index.clone()), index.end..file.len() as u64).unwrap();
    let mut tab = Tab::with(&[("shop.csv", "City,Revenue\nSemey,1\nAktau,2\n")]);
    tab.import((
        workspace,
        places.into_iter().map(|(id, place)| (id, text(place).into())).collect(),
    ));
    tab.rename("shop_2", "older");
    let cities = json!([["Taraz", 30], ["Oral", 12]]);
    assert_eq!(
        (tab.board(), tab.rows("SELECT * FROM totals ORDER BY 2 DESC")),
        (json!([cities]), cities)
    );
}
