//! Next month's file, dropped or put in an earlier one's place.

use asktab_protocol::{HeaderChoice, TypeChoice};
use asktab_workspace::{ChangeKind, Edit, NewerFile};
use serde_json::json;

use super::tab::{Tab, deduplicate, formula};
use crate::support::assert_has;

const JANUARY: &str = "Date,Code,Amount\n01/02/2026,7,10\n01/05/2026,8,20\n";
const FEBRUARY: &str = "Amount,Code,Date\n11,9,02/03/2026\n21,7,02/06/2026\n";
const BY_MONTH: &str = "SELECT month(Date), sum(Amount) FROM jan GROUP BY 1 ORDER BY 1";

fn january() -> Tab {
    let mut tab = Tab::with(&[("jan.csv", JANUARY)]);
    tab.choose("jan", 0, TypeChoice::MonthFirst);
    tab.choose("jan", 1, TypeChoice::Text);
    tab.step("jan", formula("Tax", "Amount / 10"));
    tab.pin(BY_MONTH);
    tab
}

#[test]
fn choices_go_by_the_columns_name_to_a_file_that_is_added_or_replaces() {
    type Way = fn(NewerFile) -> Edit;
    let ways: [(Way, _); 2] =
        [(Edit::Append, json!([[[1, 30], [2, 32]]])), (Edit::Succeed, json!([[[2, 32]]]))];
    for (way, figures) in ways {
        let mut tab = january();
        let asked = tab.drop_file("feb.csv", FEBRUARY).undecided.unwrap();
        assert_eq!(tab.board(), json!([[[1, 30]]]), "nothing changes before the answer");
        tab.edit(way(asked));
        assert_eq!((tab.board(), tab.names()), (figures, vec!["jan"]));
        assert_eq!(tab.rows("SELECT Code, Tax FROM jan WHERE Amount = 11"), json!([["9", 1.1]]));
    }
    let mut tab = january();
    tab.refill("jan", FEBRUARY).unwrap();
    assert_eq!(tab.board(), json!([[[2, 32]]]));
}

#[test]
fn an_order_of_dates_that_one_file_proves_settles_another_and_yields_to_its_cells() {
    let mut tab = Tab::with(&[("jan.csv", "Date,Code,Amount\n01/20/2026,7,10\n01/05/2026,8,20\n")]);
    tab.refill("jan", FEBRUARY).unwrap();
    assert_eq!(tab.rows(BY_MONTH), json!([[2, 32]]));
    tab.refill("jan", "Date,Code,Amount\n20/03/2026,7,1\n05/03/2026,8,2\n").unwrap();
    assert_eq!(tab.rows(BY_MONTH), json!([[3, 3]]));
}

#[test]
fn a_chosen_header_line_holds_for_a_dropped_file() {
    let file = |amount: u32| format!("Shop,Week\nItem,Amount\nTea,{amount}\nRye,2\n");
    let mut tab = Tab::with(&[("one.csv", &file(1))]);
    tab.reread("one", "one", |it| it.header = Some(HeaderChoice::None));
    tab.step("one", deduplicate());
    let asked = tab.drop_file("two.csv", &file(5)).undecided;
    assert_eq!(asked, Some(tab.pair("one", "two")));
    assert_eq!(tab.rows("SELECT count(*) FROM two"), json!([[4]]));
}

#[test]
fn only_a_file_that_holds_every_row_takes_a_tables_place_unasked() {
    let week = "Day,Amount\n2026-01-05,10\n2026-01-05,10\n2026-01-06,\n";
    let dropped = |text: &str| {
        let mut tab = Tab::with(&[("sales.csv", week)]);
        tab.step("sales", formula("Twice", "Amount * 2"));
        let edited = tab.drop_file("sales.csv", text);
        let is_replaced = matches!(edited.change.kind, ChangeKind::Replaced { .. });
        assert_eq!(is_replaced, edited.undecided.is_none());
        (tab.rows("SELECT sum(Twice) FROM sales"), tab.names().len())
    };
    assert_eq!(dropped(&format!("{week}2026-01-12,5\n")), (json!([[50]]), 1));
    assert_eq!(dropped("Day,Amount\n2026-01-12,5\n2026-01-13,6\n"), (json!([[40]]), 2));
    assert_eq!(
        dropped("Day,Amount\n2026-01-05,10\n2026-01-06,\n2026-01-12,5\n2026-01-13,6\n"),
        (json!([[40]]), 2)
    );
}

#[test]
fn each_week_is_asked_about_and_overlapping_weeks_are_noted() {
    let mut tab = Tab::with(&[("export.csv", "Day,Amount\n2026-01-05,1\n2026-01-06,2\n")]);
    tab.step("export", formula("Twice", "Amount * 2"));
    for rows in ["2026-01-12,4\n2026-01-13,8\n", "2026-01-13,8\n2026-01-19,16\n"] {
        let asked = tab.drop_file("export.csv", &format!("Day,Amount\n{rows}")).undecided.unwrap();
        tab.edit(Edit::Append(asked));
    }
    let files = tab.rows("SELECT File, sum(Twice) FROM export GROUP BY 1 ORDER BY 2");
    assert_eq!(files, json!([["export.csv", 6], ["export.csv (2)", 24], ["export.csv (3)", 48]]));
    assert_has(&tab.described().tables[0].notes.concat(), "count twice: 1");
}

#[test]
fn a_file_that_a_step_does_not_fit_changes_nothing() {
    let mut tab = january();
    assert_has(
        &tab.refill("jan", "Date,Code\n02/03/2026,1\n02/04/2026,2\n").unwrap_err().message,
        "Amount",
    );
    assert_eq!((tab.board(), tab.names()), (json!([[[1, 30]]]), vec!["jan"]));
}

#[test]
fn a_kept_table_comes_back_with_the_right_file_even_after_a_reload() {
    let mut tab = Tab::with(&[("shop.csv", "City,Revenue\nOral,5\nOral,7\n")]);
    tab.derive("totals", "SELECT City, sum(Revenue) AS Revenue FROM shop GROUP BY 1");
    tab.derive("doubled", "SELECT 2 * Revenue AS Revenue FROM totals");
    tab.pin("SELECT sum(Revenue) FROM doubled");
    tab.refill("shop", "Name,Age\nAnn,3\nBo,4\n").unwrap();
    assert_eq!((tab.names(), tab.tables.missing().count()), (vec!["shop"], 2));
    let mut tab = Tab::opening(tab.export());
    tab.refill("shop", "City,Revenue\nSemey,1\nSemey,3\n").unwrap();
    assert_eq!((tab.board(), tab.tables.missing().count()), (json!([[[8]]]), 0));
}

#[test]
fn a_table_whose_file_cannot_be_read_again_waits_for_it_with_its_steps() {
    let mut tab = january();
    tab.worker.files.values_mut().for_each(Vec::clear);
    tab.restart();
    assert_eq!((tab.names().len(), tab.tables.missing().count()), (0, 1));
    tab.drop_file("jan.csv", JANUARY);
    assert_eq!(
        (tab.board(), tab.rows("SELECT sum(Tax) FROM jan")),
        (json!([[[1, 30]]]), json!([[3.0]]))
    );
}

#[test]
fn a_pinned_answer_with_passages_gets_those_of_the_new_file() {
    let reviews = |text: &str| {
        format!(
            "City,Rating,Review\nOral,{text}\nOral,5,Lovely kettle that boils water in two minutes\nTaraz,4,The lamp is bright but its cable is too short\n"
        )
    };
    let mut tab = Tab::with(&[(
        "reviews.csv",
        &reviews("1,The courier came three hours late and did not call"),
    )]);
    let question = "average rating in Oral, and what do reviews say about the courier?";
    tab.pin(question);
    // A model's query is not the one that the question gives when it is read again.
    let mut other = tab.ask(question);
    other.result = tab.ask("SELECT sum(Rating) / count(*) FROM reviews WHERE City = 'Oral'").result;
    tab.pin_answer(other);
    tab.rename("reviews", "feedback");
    for (rating, mean, words) in [
        (2, 3.5, "My courier left the parcel outside in the rain"),
        (2, 3.5, "A polite courier who carried it all the way upstairs"),
    ] {
        tab.refill("feedback", &reviews(&format!("{rating},{words}"))).unwrap();
        assert_eq!(tab.board(), json!([[[mean]], [[mean]]]));
        for (_, pin) in &tab.pins {
            assert_eq!(pin.answer.citations[0].passage.text, words);
        }
    }
}
