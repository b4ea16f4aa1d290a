//! The project's question sets: no case may do worse than `eval/questions/misses.txt` records.

use std::path::Path;

use crate::support::{Folder, SCORE_SET};

#[test]
fn no_question_regresses() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../eval/questions");
    let known = std::fs::read_to_string(root.join("misses.txt")).unwrap();
    let sets = root.read_dir().unwrap().map(|entry| entry.unwrap().path().join("set.jsonl"));
    let misses = |set: &Path| {
        let report = Folder::new().json(SCORE_SET, &[set.to_str().unwrap()]);
        let cases = report["cases"].as_array().unwrap().iter();
        let misses = cases.filter(|case| case["verdict"] != "right");
        misses
            .map(|case| {
                ["id", "verdict", "question"].map(|field| case[field].as_str().unwrap().to_owned())
            })
            .collect::<Vec<_>>()
    };
    let mut worse = std::thread::scope(|scope| {
        let runs: Vec<_> =
            sets.filter(|set| set.exists()).map(|set| scope.spawn(move || misses(&set))).collect();
        assert!(!runs.is_empty());
        runs.into_iter().flat_map(|run| run.join().unwrap()).collect::<Vec<_>>()
    });
    let is_known =
        |id: &str, verdict: &str| known.lines().any(|line| line == format!("{id} {verdict}"));
    worse.retain(|[id, verdict, _]| !is_known(id, verdict) && !is_known(id, "wrong"));
    assert!(worse.is_empty(), "{worse:#?}");
}
