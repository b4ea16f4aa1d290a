//! The resolver. A text is a fixture's name and then questions, each on a line and following the last.

use std::sync::LazyLock;

use asktab_query::compile;
use asktab_resolver::inquiry::inquire;
use asktab_resolver::{
    Resolution, chart_follow_up, mark_words, near_questions, resolve, semantic_model,
};
use chrono::NaiveDate;

use crate::fixtures::{Fixture, NAMES};

static FIXTURES: LazyLock<[Fixture; NAMES.len()]> = LazyLock::new(|| NAMES.map(Fixture::named));

pub fn check(text: &str) -> bool {
    let (name, questions) = text.split_once('\n').unwrap_or(("", text));
    let fixture = &FIXTURES[NAMES.iter().position(|it| *it == name).unwrap_or(0)];
    let (model, mut previous) = (semantic_model(&fixture.catalog), None);
    for question in questions.lines().take(2) {
        let marks = fixture.with(question, previous.as_ref(), mark_words);
        assert!(marks.into_iter().all(|(span, _)| question.get(span).is_some()));
        chart_follow_up(question);
        fixture.with(question, previous.as_ref(), inquire);
        let plans = match fixture.with(question, previous.as_ref(), resolve) {
            Resolution::Understood(plan) => vec![plan],
            Resolution::Ambiguous(asked) => asked.choices,
            Resolution::Declined(decline) => {
                assert!(!decline.text.is_empty());
                fixture.with(question, None, near_questions);
                continue;
            }
        };
        for plan in plans {
            if let Ok(compiled) = compile(&plan.request.query, &model, NaiveDate::default())
                && let Err(refusal) = asktab_sql::check(&compiled.sql(), &[], &fixture.catalog)
            {
                panic!("{}\nis refused: {refusal}", plan.request);
            }
            previous = Some(plan.intent);
        }
    }
    previous.is_some()
}

pub fn seeds() -> Vec<String> {
    let corpora = [
        include_str!("../../resolver/tests/corpus/en.txt"),
        include_str!("../../resolver/tests/corpus/id.txt"),
        include_str!("../../resolver/tests/corpus/kk.txt"),
        include_str!("../../resolver/tests/corpus/ru.txt"),
        include_str!("../../resolver/tests/corpus/zh.txt"),
    ];
    let mut seeds = Vec::from(
        ["why did profit fall in 2026?", "forecast revenue for the next 3 months"]
            .map(|question| format!("sales\n{question}")),
    );
    let mut fixture = "";
    for line in corpora.iter().flat_map(|corpus| corpus.lines()) {
        match line.strip_prefix("@ ") {
            Some(name) => fixture = name,
            None if line.starts_with(char::is_alphanumeric) => {
                seeds.push(format!("{fixture}\n{}", line.replace(" -> ", "\n")));
            }
            None => {}
        }
    }
    seeds
}
