use asktab_workspace::{LinkError, Permalink};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use proptest::prelude::*;
use serde_json::json;

const VERSION_1: &str = include_str!("../fixtures/link-v1.txt").trim_ascii();

fn open(fragment: &str) -> Result<Permalink, LinkError> {
    Permalink::from_fragment(fragment).unwrap()
}

fn packed(json: &serde_json::Value) -> String {
    let data = URL_SAFE_NO_PAD
        .encode(miniz_oxide::deflate::compress_to_vec_zlib(json.to_string().as_bytes(), 6));
    format!("share=1.{}.{data}", data.len())
}

fn altered(pointer: &str, value: serde_json::Value) -> Result<Permalink, LinkError> {
    let mut json = json!(open(VERSION_1).unwrap());
    *json.pointer_mut(pointer).unwrap() = value;
    open(&packed(&json))
}

#[test]
fn a_link_of_version_1_opens_whole() {
    let link = open(&format!("{VERSION_1}).")).unwrap();
    assert_eq!(link.question, "выручка по городам");
    assert_eq!(json!(link.needs[0].columns[1]), json!({"name": "Revenue", "type": "number"}));
    let answer = link.senders_answer().unwrap();
    assert_eq!(json!(answer.chart), json!({"kind": "bar", "x": "City", "y": ["total"]}));
    assert_eq!(json!(answer.units), json!([null, "₸"]));
    assert_eq!(json!(answer.result.unwrap().head), json!([["Oral", 12], ["Taraz", 70.5]]));
    assert_eq!(open(&link.to_fragment().unwrap()), Ok(link));
}

#[test]
fn a_link_cut_anywhere_says_so() {
    for end in 2..VERSION_1.len() {
        assert_eq!(open(&VERSION_1[..end]), Err(LinkError::CutOff), "{end}");
    }
    assert_eq!(Permalink::from_fragment("top"), None);
    assert_eq!(open("share=2.anything"), Err(LinkError::Newer));
}

#[test]
fn a_link_is_not_trusted() {
    for sql in ["DROP TABLE sales", "SELECT * FROM 'secrets.csv'", "SELECT Salary FROM sales"] {
        assert!(matches!(altered("/sql", sql.into()), Err(LinkError::Refused(_))), "{sql}");
    }
    assert_eq!(
        altered("/result/rows/rows/0/0", "x".repeat(20_000_000).into()),
        Err(LinkError::TooLarge)
    );
    assert_eq!(altered("/result/rows/rows/0", json!(["one cell"])), Err(LinkError::Damaged));
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_changed_letter_never_gives_another_link(place in 6..VERSION_1.len(), letter in any::<char>()) {
        let changed = format!("{}{letter}{}", &VERSION_1[..place], &VERSION_1[place + 1..]);
        let opened = open(&changed);
        prop_assert!(opened.is_err() || opened == open(VERSION_1));
    }
}
