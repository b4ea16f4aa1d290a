use asktab_protocol::{ColumnRef, ColumnType, Language, Value};
use asktab_text::{ValueIndex, fold, format_number, format_value, words};

fn column() -> ColumnRef {
    ColumnRef::new("t", "c")
}

fn index(values: &[&str]) -> ValueIndex {
    let mut index = ValueIndex::default();
    index.add_column(column(), values.iter().copied());
    index
}

/// Each match as `typed=value`, or `typed~value` where it is inexact.
fn found(values: &[&str], text: &str) -> Vec<String> {
    (index(values).find(text).into_iter())
        .map(|it| {
            format!(
                "{}{}{}",
                &text[it.span],
                if it.likeness == asktab_protocol::Likeness::Exact { '=' } else { '~' },
                it.value
            )
        })
        .collect()
}

#[test]
fn folding_drops_case_and_marks() {
    assert_eq!(fold("Мёд São Qarağandy Қарағанды Straße"), "мед sao qaragandy караганды strasse");
    assert_eq!(fold("чаи\u{306} cafe\u{301}"), "чай cafe");
}

#[test]
fn words_keep_their_places() {
    let text = "Isn't 北京 big_one?";
    let cut: Vec<_> = words(text).into_iter().map(|word| &text[word.span]).collect();
    assert_eq!(cut, ["Isn't", "北", "京", "big", "one"]);
}

#[test]
fn inflections_share_a_stem() {
    for forms in [
        "city cities city's",
        "box boxes",
        "movie movies",
        "rate rates rated rating",
        "ship shipped shipping",
        "cancel canceled cancelled",
        "status statuses",
        "Астана Астане Астаны Астану Астаной",
        "куртка курток куртками",
        "категория категории категориям категорий",
        "объём объёма объёмом",
        "чай чая чаю",
        "отменён отменена отменённых",
        "себестоимость себестоимости себестоимостью",
        "наличные наличными наличных",
    ] {
        let words = words(forms);
        assert!(words.iter().all(|word| word.stem == words[0].stem), "{words:?}");
    }
}

#[test]
fn other_words_keep_apart() {
    for pair in ["plan plane", "university universal", "car care", "Медеу мёд"] {
        let words = words(pair);
        assert_ne!(words[0].stem, words[1].stem);
    }
}

#[test]
fn values_are_found_through_inflection() {
    assert_eq!(found(&["Караганда"], "выручка в Караганде"), ["Караганде~Караганда"]);
    assert_eq!(found(&["Frying pan", "Pan"], "frying pans sold"), ["frying pans~Frying pan"]);
    assert_eq!(found(&["Крем для лица"], "крема для лица"), ["крема для лица~Крем для лица"]);
    assert_eq!(found(&["Мёд"], "МЕД"), ["МЕД=Мёд"]);
    assert_eq!(found(&["北京"], "在北京的收入"), ["北京=北京"]);
}

#[test]
fn values_are_found_in_the_other_alphabet() {
    for (latin, cyrillic, inflected) in [
        ("Astana", "Астана", "Астане"),
        ("Shymkent", "Шымкент", "Шымкентом"),
        ("Yesil", "Есиль", "Есиле"),
        ("Baiterek", "Байтерек", "Байтереке"),
        ("Saryarka", "Сарыарка", "Сарыарки"),
        ("Medeu", "Медеу", "Медеу"),
    ] {
        assert_eq!(found(&[cyrillic, "Мёд"], latin), [format!("{latin}~{cyrillic}")]);
        assert_eq!(found(&[latin], inflected), [format!("{inflected}~{latin}")]);
    }
    assert!(found(&["Карта"], "cart").is_empty());
}

#[test]
fn an_exact_value_hides_its_inflections_but_not_its_other_cases() {
    assert_eq!(found(&["Glass", "glass", "Glasses"], "glass"), ["glass=Glass", "glass=glass"]);
}

#[test]
fn signs_tell_values_apart() {
    assert_eq!(found(&["A", "A+", "A-"], "grade A+"), ["A+=A+"]);
    assert_eq!(found(&["C", "C#"], "in C"), ["C=C"]);
}

#[test]
fn a_removed_table_is_forgotten() {
    let mut index = index(&["Astana"]);
    index.remove_table("t");
    assert!(index.find("Astana").is_empty());
}

#[test]
fn values_are_completed_and_corrected() {
    let index = index(&["Almaty", "Astana", "Шымкент"]);
    assert_eq!(index.complete("as"), [(column(), "Astana".to_owned())]);
    assert!(index.complete("").is_empty());
    assert_eq!(index.nearest(&column(), "Astanna"), ["Astana"]);
    assert_eq!(index.nearest(&column(), "Shymkent"), ["Шымкент"]);
    assert!(index.nearest(&column(), "Paris").is_empty());
}

#[test]
fn one_value_is_found_among_very_many() {
    let values: Vec<_> = (0..200_000).map(|number| format!("R-{number}")).collect();
    let values: Vec<_> = values.iter().map(String::as_str).collect();
    assert_eq!(found(&values, "receipt r-123456"), ["r-123456=R-123456"]);
}

#[test]
fn figures_follow_the_language() {
    use Language::{English, Russian};
    assert_eq!(format_number(1_250_000.0, English), "1,250,000");
    assert_eq!(format_number(-1234.567, Russian), "-1\u{a0}234,57");
    assert_eq!(format_number(0.001_234_5, English), "0.00123");
    assert_eq!(format_number(999.999, English), "1,000");
    assert_eq!(format_number(-0.0, English), "0");
    let largest = format_value(&Value::Int(i64::MAX), ColumnType::Number, English);
    assert_eq!(largest, "9,223,372,036,854,775,807");
    let moment = Value::from("2026-03-01T09:30:00");
    assert_eq!(format_value(&moment, ColumnType::Datetime, Russian), "01.03.2026 09:30:00");
}
