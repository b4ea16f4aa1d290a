use asktab_workspace::{
    Archive, Bindings, BoundAnswer, Entry, FileId, Origin, TableId, TableRecipe, Unreadable,
    Workspace, index_range, read_answer,
};
use proptest::prelude::*;
use serde_json::json;

const VERSION_1: &[u8] = include_bytes!("../fixtures/workspace-v1.asktab");

fn import(file: &[u8]) -> Result<(Workspace, Vec<(FileId, String)>), Unreadable> {
    let text = |range: std::ops::Range<u64>| {
        String::from_utf8_lossy(&file[range.start as usize..range.end as usize]).into_owned()
    };
    let size = file.len() as u64;
    let index = index_range(&text(0..size.min(64)), size)?;
    let (workspace, places) = Archive::read(&text(index.clone()), index.end..size)?;
    Ok((workspace, places.into_iter().map(|(id, place)| (id, text(place))).collect()))
}

#[test]
fn a_workspace_of_version_1_opens_whole() {
    let (workspace, files) = import(VERSION_1).unwrap();
    let file = |id: &FileId| &files.iter().find(|(own, _)| own == id).unwrap().1;
    let [shop, totals] = &workspace.tables[..] else { panic!("{workspace:?}") };
    assert!(file(&shop.parts()[0].1).starts_with("City,Code,Revenue"));
    assert_eq!(json!(shop.parts()[0].0.options.types), json!({"1": "text"}));
    let Origin::Query { tables, .. } = &totals.origin else { panic!("{totals:?}") };
    assert_eq!(*tables, Bindings::of(std::slice::from_ref(shop)));
    assert_eq!(workspace.board[0].tables, Bindings::of(&workspace.tables));
    assert_eq!(workspace.profile.examples[0].question, "revenue by city");
    assert_eq!(workspace.conversation[0].chart, Some(asktab_protocol::ChartKind::Pie));
    let pinned = read_answer(file(&workspace.board[0].answer)).unwrap();
    assert_eq!(json!(pinned.result.unwrap().head), json!([["Taraz", 30], ["Oral", 12]]));
    assert_eq!(Workspace::from_json(&workspace.to_json()), Ok(workspace));
}

#[test]
fn percents_that_version_1_read_as_fractions_stay_so() {
    for (label, is_fraction) in [
        ("a.ODS", true),
        ("a.xls: Prices", true),
        ("a.xlsb", true),
        ("a.xlsx", false),
        ("a.csv", false),
    ] {
        let part = asktab_protocol::Part { label: label.into(), ..Default::default() };
        let table =
            json!({"name": "a", "origin": {"files": {"parts": [[part, "f"]], "sheets": []}}});
        let saved = json!({"version": 1, "tables": [table], "profile": {"toml": "", "joins": []}, "conversation": [], "board": []});
        let workspace = Workspace::from_json(&saved.to_string()).unwrap();
        assert_eq!(
            workspace.tables[0].parts()[0].0.options.ignores_formats,
            is_fraction,
            "{label}"
        );
    }
}

#[test]
fn a_workspace_of_version_2_opens_whole() {
    let (workspace, files) = import(include_bytes!("../fixtures/workspace-v2.asktab")).unwrap();
    let ([stack], [pin]) = (&workspace.tables[..], &workspace.board[..]) else {
        panic!("{workspace:?}")
    };
    let load = json!(stack.request(&workspace.tables).unwrap());
    let on_second_part =
        json!([{"parts": {"start": 1, "end": 2}, "steps": [{"deduplicate": {"columns": []}}]}]);
    assert_eq!(load["Load"]["branches"], on_second_part);
    let answer = read_answer(&files.iter().find(|it| it.0 == pin.answer).unwrap().1).unwrap();
    let shown =
        BoundAnswer { answer: answer.into(), tables: pin.tables.clone() }.shown(&workspace.tables);
    assert!(shown.result.as_ref().unwrap().sql.ends_with("FROM \"stacked\""), "{shown:?}");
}

#[test]
fn a_file_that_is_cut_foreign_or_newer_says_so() {
    for end in 16..VERSION_1.len() {
        assert_eq!(import(&VERSION_1[..end]).unwrap_err(), Unreadable::CutOff, "{end}");
    }
    assert_eq!(import(b"City,Revenue\n").unwrap_err(), Unreadable::Foreign);
    assert_eq!(import(b"asktab-workspace 3 x\n").unwrap_err(), Unreadable::Newer(3));
    assert_eq!(Workspace::from_json(r#"{"version": 3, "tables": 7}"#), Err(Unreadable::Newer(3)));
    assert!(FileId::try_from("../workspace.json".to_owned()).is_err());
}

fn table(name: &str, id: u128, file: u128) -> TableRecipe {
    let origin = Origin::file(Default::default(), FileId::from_random(file), Vec::new());
    TableRecipe::new(TableId::from_random(id), name.into(), origin)
}

fn made_from(source: &TableRecipe) -> TableRecipe {
    let (sql, tables) =
        (format!("SELECT 1 FROM \"{}\"", source.name), Bindings::of(std::slice::from_ref(source)));
    TableRecipe::new(
        TableId::from_random(9),
        "made".into(),
        Origin::Query { sql, units: Vec::new(), tables },
    )
}

fn with_tables(tables: &[TableRecipe]) -> Workspace {
    Workspace { tables: tables.into(), ..Workspace::default() }
}

#[test]
fn two_tabs_tables_of_one_name_both_stay() {
    let mut stored = with_tables(&[table("t", 1, 1), made_from(&table("t", 1, 1))]);
    stored.apply(&Workspace::default(), &with_tables(&[table("t", 2, 2)]));
    assert_eq!([&stored.tables[0], &stored.tables[2]], [&table("t_2", 1, 1), &table("t", 2, 2)]);
    let request = json!(stored.tables[1].request(&stored.tables).unwrap());
    assert!(request["Derive"]["sql"].as_str().unwrap().ends_with("FROM \"t_2\""), "{request}");
}

#[test]
fn a_removal_spares_what_another_tab_has_replaced_or_made_a_table_from() {
    let base = [table("t", 1, 1), table("u", 2, 2), table("v", 3, 3)];
    let kept = [table("t", 1, 4), base[1].clone(), made_from(&base[1])];
    let mut stored = with_tables(&[&kept, &base[2..]].concat());
    stored.apply(&with_tables(&base), &Workspace::default());
    assert_eq!(stored, with_tables(&kept));
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn tabs_that_save_in_any_order_keep_all_that_they_did_not_remove(steps in prop::collection::vec((0..3_usize, any::<bool>()), 0..30)) {
        let (mut stored, mut tabs) = (Workspace::default(), vec![Workspace::default(); 3]);
        for ((tab, adds), number) in steps.into_iter().zip(0..) {
            let (base, id) = (tabs[tab].clone(), FileId::from_random(number));
            match adds {
                true => tabs[tab].conversation.push(Entry { id: id.clone(), title: String::new(), answer: id, chart: None, tables: Bindings::default(), tile: Default::default() }),
                false => drop(tabs[tab].conversation.pop()),
            }
            stored.apply(&base, &tabs[tab]);
        }
        prop_assert_eq!(stored.files(), tabs.iter().flat_map(Workspace::files).collect());
    }

    #[test]
    fn a_damaged_file_is_read_or_refused_but_never_half_indexed(place in 0..VERSION_1.len(), byte in any::<u8>()) {
        let mut file = VERSION_1.to_vec();
        file[place] = byte;
        if let Ok((workspace, files)) = import(&file) {
            prop_assert!(workspace.files().iter().all(|id| files.iter().any(|(own, _)| own == *id)));
        }
    }
}
