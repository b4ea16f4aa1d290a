//! What is refused, and with which words.

use asktab_sql::limits::{
    MAX_BYTES, MAX_DEPTH, MAX_DOUBLINGS, MAX_NESTING, MAX_SET_OPERATIONS, MAX_TERMS,
};
use asktab_sql::{Refusal, check};

use crate::catalog;

#[test]
fn each_refusal_names_its_cause() {
    let lines = include_str!("refusals.txt").lines();
    let lines: Vec<&str> =
        lines.filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
    for case in lines.chunks(2) {
        let message = check(case[0], &[], &catalog()).expect_err(case[0]).to_string();
        assert!(message.contains(case[1].strip_prefix("! ").unwrap()), "{}: {message}", case[0]);
    }
}

/// Far past each limit. The engine's tests try the very edge.
#[test]
fn a_huge_query_is_refused_by_the_limit_that_it_breaks() {
    let doubled: String = (0..40).map(|i| format!(", a{i} + a{i} AS a{}", i + 1)).collect();
    let nested = |open: &str, close: &str, count| {
        format!("SELECT {}qty{} FROM sales", open.repeat(count), close.repeat(count))
    };
    let cases = [
        (format!("SELECT '{}'", "x".repeat(MAX_BYTES)), MAX_BYTES),
        (nested("", "+1", 600), MAX_DEPTH),
        (nested("", "+1", 45_000), MAX_DEPTH),
        (nested("", "::INT", 15_000), MAX_DEPTH),
        (nested("", " IS NULL", 10_000), MAX_DEPTH),
        (nested("(", ")", 40_000), MAX_NESTING),
        (nested("- ", "", 1_000), MAX_NESTING),
        (nested("CASE WHEN true THEN ", " END", 3_000), MAX_NESTING),
        (nested("position(", ")", 40), MAX_DOUBLINGS),
        (["SELECT 1"; 5_000].join(" UNION "), MAX_SET_OPERATIONS),
        (format!("SELECT qty AS a0{doubled} FROM sales"), MAX_TERMS),
        (nested("max(", ", 1)", 40), MAX_TERMS),
        (format!("SELECT {} FROM sales", ["*"; 20_000].join(",")), MAX_TERMS),
    ];
    let work = move || {
        for (sql, expected) in cases {
            let refusal = check(&sql, &[], &catalog()).err();
            let fits =
                matches!(refusal, Some(Refusal::PastLimit { limit, .. }) if limit == expected);
            assert!(fits, "{}: {refusal:?}", &sql[..60]);
        }
    };
    // An unoptimised parser takes far more stack for each level than a test's thread has.
    std::thread::Builder::new().stack_size(64 << 20).spawn(work).unwrap().join().unwrap();
}
