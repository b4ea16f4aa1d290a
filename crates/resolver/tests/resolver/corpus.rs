//! Runs each language's corpus. docs/languages.md describes the format.

use asktab_resolver::{Resolution, resolve};

use crate::fixtures::Fixture;

pub const ENGLISH: &str = include_str!("../corpus/en.txt");
pub const RUSSIAN: &str = include_str!("../corpus/ru.txt");
pub const KAZAKH: &str = include_str!("../corpus/kk.txt");
pub const INDONESIAN: &str = include_str!("../corpus/id.txt");
pub const CHINESE: &str = include_str!("../corpus/zh.txt");

#[test]
fn english() {
    check(ENGLISH);
}

#[test]
fn russian() {
    check(RUSSIAN);
}

#[test]
fn kazakh() {
    check(KAZAKH);
}

#[test]
fn indonesian() {
    check(INDONESIAN);
}

#[test]
fn chinese() {
    check(CHINESE);
}

/// Asks each question of `first -> second` in turn, and gives the last resolution.
fn converse(fixture: &Fixture, line: &str) -> Resolution {
    let mut last = None;
    for question in line.split(" -> ") {
        let previous = match &last {
            Some(Resolution::Understood(plan)) => Some(&plan.intent),
            Some(other) => panic!("{line}: {other:?}"),
            None => None,
        };
        last = Some(fixture.with(question, previous, resolve));
    }
    last.expect("a line has a question")
}

fn outcome(resolution: &Resolution) -> String {
    match resolution {
        Resolution::Understood(plan) => plan.request.to_string(),
        Resolution::Ambiguous(asked) => {
            let requests = asked.choices.iter().map(|plan| plan.request.to_string());
            format!("asks: {}", Vec::from_iter(requests).join(" ; "))
        }
        Resolution::Declined(decline) => format!("declines: {}", decline.text),
    }
}

fn check(corpus: &str) {
    let (mut fixtures, mut expected, mut failures) = (Vec::new(), "", Vec::new());
    for line in corpus.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        if let Some(names) = line.strip_prefix("@ ") {
            fixtures = names.split(' ').map(|name| (name, Fixture::named(name))).collect();
        } else if line.starts_with(['=', '~']) {
            expected = line;
        } else {
            for (name, fixture) in &fixtures {
                let got = converse(fixture, line);
                let is_right = match (expected.split_at(2), &got) {
                    (("~ ", twin), Resolution::Understood(plan)) => {
                        plan.intent == fixture.plan(twin).intent
                    }
                    ((_, "asks"), Resolution::Ambiguous(_))
                    | ((_, "declines"), Resolution::Declined(_)) => true,
                    ((_, request), _) => outcome(&got) == request,
                };
                if !is_right {
                    failures.push(format!(
                        "[{name}] {line}\n    want {expected}\n    got    {}",
                        outcome(&got)
                    ));
                }
            }
        }
    }
    assert!(failures.is_empty(), "{} failed:\n{}", failures.len(), failures.join("\n"));
}
