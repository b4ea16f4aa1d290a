use asktab_protocol::{Language, SearchScope, SearchTerm};
use asktab_search::{Hit, Index, Shelf, rank};

fn hits(
    passages: &[&str],
    wanted: &str,
    language: Language,
    allowed: Option<Vec<bool>>,
) -> Vec<Hit> {
    let (mut index, mut terms) = (Index::default(), Vec::new());
    passages.iter().for_each(|it| index.add([*it]));
    asktab_text::each_token(wanted, &mut |token| {
        terms.push(SearchTerm {
            token: token.to_owned(),
            synonyms: Vec::new(),
            weight: 1.0,
            is_required: false,
        });
    });
    let scope =
        SearchScope { source: String::new(), terms, filter: None, boost: 1.0, keeps_all: false };
    rank(&[Shelf { index: &index, scope: &scope, allowed }], language, 5)
}

fn places(hits: &[Hit]) -> Vec<usize> {
    hits.iter().map(|it| it.passage).collect()
}

#[test]
fn a_word_is_found_in_its_other_forms() {
    for (language, wanted, holder, other) in [
        (Language::English, "deliveries", "The delivery was late", "A delicate vase"),
        (Language::Russian, "доставка", "Проблемы с доставкой", "Достаточно места"),
        (Language::Kazakh, "кітап", "Кітаптарымызды қайтардық", "Кілт жоғалды"),
        (Language::Indonesian, "kirim", "Pengiriman terlambat", "Kiri jalan"),
        (Language::Chinese, "退款", "我申请了退款但没有收到", "质量很好"),
    ] {
        assert_eq!(places(&hits(&[other, holder], wanted, language, None)), [1], "{wanted}");
    }
}

#[test]
fn a_word_of_like_meaning_is_found_after_the_word_itself() {
    let passages = ["The room had a stink", "The room had a view", "The room had a smell"];
    assert_eq!(places(&hits(&passages, "smells", Language::English, None)), [2, 0]);
}

/// By the formula, with k1 = 1.2 and b = 0.6: the passages are 2, 4 and 3 words long.
#[test]
fn scores_are_those_of_bm25() {
    let found = hits(
        &["red kettle", "red red red lamp", "blue oak table"],
        "red kettle",
        Language::English,
        None,
    );
    let (red, kettle) = (1.6_f32.ln(), (8.0_f32 / 3.0).ln());
    let first = (red + kettle) * 2.2 / (1.0 + 1.2 * 0.8);
    let second = red * 3.0 * 2.2 / (3.0 + 1.2 * 1.2);
    assert_eq!(places(&found), [0, 1]);
    assert!((found[0].score / found[1].score - first / second).abs() < 1e-4, "{found:?}");
}

#[test]
fn what_is_absent_or_filtered_out_is_not_found() {
    let passages = ["late parcel", "late bus", ""];
    assert_eq!(hits(&passages, "volcano", Language::English, None), []);
    assert_eq!(hits(&[], "late", Language::English, None), []);
    assert_eq!(
        places(&hits(&passages, "late", Language::English, Some(vec![false, true, true]))),
        [1]
    );
}
