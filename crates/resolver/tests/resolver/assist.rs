use asktab_protocol::{ChartKind, Language};
use asktab_resolver::{Mark, chart_follow_up, complete_name, language_of, mark_words, suggestions};

use crate::fixtures::{Fixture, NAMES};

#[test]
fn every_suggestion_is_understood_in_its_language() {
    for (name, language) in NAMES.into_iter().flat_map(|name| Language::ALL.map(|it| (name, it))) {
        let fixture = Fixture::named(name);
        let suggested = suggestions(&fixture.catalog, language);
        assert!(suggested.len() >= 3, "{name}: {suggested:?}");
        for question in suggested {
            assert_eq!(fixture.plan(&question).language, language, "{question}");
        }
    }
}

#[test]
fn words_are_marked_by_what_they_are() {
    let question = "total revenue in Astana, adjusted";
    let marks = Fixture::named("sales").with(question, None, mark_words);
    let marks: Vec<_> = marks.into_iter().map(|(span, mark)| (&question[span], mark)).collect();
    let expected = [
        ("total", Mark::Keyword),
        ("revenue", Mark::Name),
        ("in", Mark::Keyword),
        ("Astana", Mark::Value),
        ("adjusted", Mark::Unknown),
    ];
    assert_eq!(marks, expected);
}

#[test]
fn names_are_completed_from_any_of_their_words() {
    let catalog = Fixture::named("movies").catalog;
    assert_eq!(complete_name("ru", &catalog), ["Running Time"]);
    assert_eq!(complete_name("ti", &catalog), ["Title", "Running Time"]);
    assert!(complete_name("", &catalog).is_empty());
}

#[test]
fn the_grammar_decides_the_language_and_not_the_names() {
    let language = |question| Fixture::named("продажи").with(question, None, language_of);
    assert_eq!(language("Себестоимость by Магазин"), Language::English);
    assert_eq!(language("Revenue по Store"), Language::Russian);
    assert_eq!(language("выручка"), Language::Russian);
    assert_eq!(language("2025"), Language::English);
}

#[test]
fn only_a_bare_chart_request_is_a_chart_follow_up() {
    assert_eq!(chart_follow_up("as a pie chart"), Some(ChartKind::Pie));
    assert_eq!(chart_follow_up("show it as a line chart, please"), Some(ChartKind::Line));
    assert_eq!(chart_follow_up("а теперь столбчатой диаграммой"), Some(ChartKind::Bar));
    assert_eq!(chart_follow_up("revenue by city as a pie chart"), None);
    assert_eq!(chart_follow_up("not a pie chart"), None);
}
