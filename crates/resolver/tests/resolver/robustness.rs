//! Properties that hold for any text.

use asktab_query::Request;
use asktab_resolver::{LONGEST_QUESTION, Resolution, chart_follow_up, mark_words};

use crate::corpus::{CHINESE, ENGLISH, INDONESIAN, KAZAKH, RUSSIAN};
use crate::fixtures::{Fixture, NAMES};

const ODD_WORDS: &str = "\" ' « » - , % 0 -0 1e999 99999999999999999999 9999-99-99 0000-01-01 \
    31.02.2026 1,2,3 10000 ½ ٣ İ 北京 🙂 \u{0} \u{301} >= / -5";

/// A linear congruential generator, so that every run sees the same texts.
struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 33) as usize % limit
    }
}

fn questions(corpus: &'static str) -> Vec<Vec<&'static str>> {
    let lines = corpus.lines().filter(|line| line.starts_with(char::is_alphanumeric));
    lines.filter(|line| !line.contains("->")).map(|line| line.split(' ').collect()).collect()
}

#[test]
fn spliced_questions_give_whole_answers() {
    let fixtures = NAMES.map(Fixture::named);
    let corpora = [ENGLISH, RUSSIAN, KAZAKH, INDONESIAN, CHINESE].map(questions);
    let odd: Vec<_> = ODD_WORDS.split(' ').collect();
    let mut random = Random(1);
    for _ in 0..1_500 {
        let (fixture, corpus) =
            (&fixtures[random.below(NAMES.len())], &corpora[random.below(corpora.len())]);
        let [first, second] = [(); 2].map(|()| &corpus[random.below(corpus.len())]);
        let mut words =
            [&first[..=random.below(first.len())], &second[random.below(second.len())..]].concat();
        if random.below(3) == 0 {
            words.insert(random.below(words.len()), odd[random.below(odd.len())]);
        }
        let question = words.join(if random.below(10) == 0 { "" } else { " " });
        match fixture.ask(&question) {
            Resolution::Understood(plan) => {
                let text = plan.request.to_string();
                assert_eq!(
                    text.parse::<Request>().map(|it| it.to_string()),
                    Ok(text),
                    "{question}"
                );
            }
            Resolution::Ambiguous(asked) => {
                let mut pairs = asked.choices.windows(2);
                assert!(pairs.all(|it| it[0].request != it[1].request), "{question}");
            }
            Resolution::Declined(decline) => assert!(!decline.text.is_empty(), "{question}"),
        }
        let marks = fixture.with(&question, None, mark_words);
        assert!(marks.into_iter().all(|(span, _)| question.get(span).is_some()), "{question}");
    }
}

#[test]
fn an_unknown_word_anywhere_declines_the_question() {
    let sales = Fixture::named("sales");
    let mut random = Random(2);
    for mut words in [ENGLISH, RUSSIAN, KAZAKH, INDONESIAN, CHINESE].into_iter().flat_map(questions)
    {
        words.insert(random.below(words.len() + 1), "zzyzx");
        let question = words.join(" ");
        let names_it = |words: &[String]| words.iter().any(|word| word == "zzyzx");
        assert!(
            matches!(sales.ask(&question), Resolution::Declined(it) if names_it(&it.unknown_words)),
            "{question}"
        );
    }
}

#[test]
fn an_overlong_question_is_declined_unread() {
    let question = "revenue ".repeat(100_000);
    let Resolution::Declined(decline) = Fixture::named("sales").ask(&question) else {
        panic!("it should decline")
    };
    assert!(decline.text.contains(&LONGEST_QUESTION.to_string()));
    assert_eq!(chart_follow_up(&"pie ".repeat(100_000)), None);
}

#[test]
fn the_longest_tangle_is_declined() {
    for phrase in ["sales ", "March ", "is ", "сколько ", "1, ", "\"", "top 5 "] {
        let question = phrase.repeat(LONGEST_QUESTION / phrase.chars().count() - 1) + "%";
        assert!(
            matches!(Fixture::named("shop").ask(&question), Resolution::Declined(_)),
            "{phrase}"
        );
    }
}

#[test]
fn with_no_table_nothing_is_answered() {
    let Resolution::Declined(decline) = Fixture::of(Vec::new()).ask("total revenue") else {
        panic!("it should decline")
    };
    assert_eq!(decline.text, "Load a table first.");
}
