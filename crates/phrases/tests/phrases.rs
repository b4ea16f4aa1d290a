use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use asktab_phrases::{fill, message, phrase};
use asktab_protocol::Language;
use regex::Regex;

type Phrases = BTreeMap<String, BTreeMap<String, String>>;

fn interface() -> Phrases {
    toml::from_str(include_str!("../interface.toml")).unwrap()
}

fn messages() -> Phrases {
    toml::from_str(include_str!("../messages.toml")).unwrap()
}

fn prose() -> Phrases {
    toml::from_str(include_str!("../prose.toml")).unwrap()
}

/// All of the Rust under a folder, tests aside.
fn source(path: &Path) -> String {
    match path.read_dir() {
        Ok(_) if path.ends_with("tests") => String::new(),
        Ok(entries) => entries.map(|entry| source(&entry.unwrap().path())).collect(),
        Err(_) if path.extension().is_some_and(|it| it == "rs") => {
            std::fs::read_to_string(path).unwrap()
        }
        Err(_) => String::new(),
    }
}

fn found<'a>(pattern: &Regex, text: &'a str) -> BTreeSet<&'a str> {
    pattern.captures_iter(text).map(|it| it.get(1).unwrap().as_str()).collect()
}

#[test]
fn the_page_and_the_file_have_the_same_phrases() {
    let (page, file) = (source(Path::new("../../app/src")), interface());
    let used = found(&Regex::new(r#"\btf?\(\s*"([^"]*)""#).unwrap(), &page);
    let known = file.keys().map(String::as_str).collect();
    assert_eq!(Vec::from_iter(used.symmetric_difference(&known)), Vec::<&&str>::new());
}

#[test]
fn reports_and_their_file_have_the_same_phrases() {
    let (code, file) = (source(Path::new("..")), prose());
    let used = found(
        &Regex::new(r#"(?:\.tell\(|\.tells\(|\b(?:prose|tell)\(\s*[a-z_.]+,)\s*"([^"]*)""#)
            .unwrap(),
        &code,
    );
    let known = file.keys().map(String::as_str).collect();
    assert_eq!(Vec::from_iter(used.symmetric_difference(&known)), Vec::<&&str>::new());
}

#[test]
fn every_phrase_has_every_language_and_the_same_slots() {
    let slot = Regex::new(r"(\{\d!?\})").unwrap();
    for (english, translations) in interface().iter().chain(&messages()).chain(&prose()) {
        for language in &Language::ALL[1..] {
            let translation =
                translations.get(language.tag()).unwrap_or_else(|| panic!("{english}"));
            assert_eq!(found(&slot, translation), found(&slot, english), "{english}");
        }
    }
}

/// A message is recognised by its wording, so rewording it would quietly leave it in English.
#[test]
fn every_message_is_still_worded_so() {
    let (code, word) = (source(Path::new("..")), Regex::new(r"([A-Za-z]{2,})").unwrap());
    let code = Regex::new(r"\\\n\s*").unwrap().replace_all(&code, "").into_owned();
    let (words, pair) = (found(&word, &code), Regex::new(r"([a-z]+ [a-z]+ [a-z]+)").unwrap());
    let is_stale = |english: &&String| {
        let runs = found(&pair, english);
        !found(&word, english).is_subset(&words)
            || runs.iter().filter(|run| code.contains(**run)).count() < runs.len() / 2
    };
    assert_eq!(Vec::from_iter(messages().keys().filter(is_stale)), Vec::<&String>::new());
}

#[test]
fn names_pass_through_a_translation_as_they_are() {
    assert_eq!(fill("{1} and {0}", &["{1}", "b"]), "b and {1}");
    let english = r#"There is no column named "text". The closest columns are "date"."#;
    let russian = message(Language::Russian, english);
    assert!(
        russian.contains("text") && russian.contains("date") && !russian.contains("column"),
        "{russian}"
    );
    assert_eq!(message(Language::Chinese, "Something else."), "Something else.");
    assert_eq!(phrase(Language::Russian, "Close"), "Закрыть");
}
