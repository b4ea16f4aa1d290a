//! Counts of right, wrong and unanswered cases.

use std::collections::BTreeMap;

use asktab_analyst::{Status, Weighed};
use serde::Serialize;
use serde_json::{Value, json};

use crate::printout::{Printout, table};

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Right,
    Wrong,
    Unanswered,
}

#[derive(Serialize)]
pub struct Outcome {
    pub id: String,
    pub lang: String,
    pub category: String,
    pub run: u32,
    pub verdict: Verdict,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub is_routed: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub is_cited: Option<bool>,
    pub status: Status,
    pub by_model: bool,
    pub attempts: usize,
    pub millis: f64,
    pub question: String,
    pub sql: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub query: Option<String>,
    pub text: String,
    /// What the trained parser weighed, the likeliest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub readings: Vec<Reading>,
}

#[derive(Serialize)]
pub struct Reading {
    #[serde(flatten)]
    pub weighed: Weighed,
    pub is_right: bool,
}

#[derive(Serialize)]
struct Score {
    total: usize,
    right: usize,
    wrong: usize,
    unanswered: usize,
    /// Requests for a query, for each case that went to the model.
    mean_attempts: f64,
    median_ms: f64,
    p95_ms: f64,
}

impl Score {
    fn of(outcomes: &[&Outcome]) -> Self {
        let count = |verdict| outcomes.iter().filter(|it| it.verdict == verdict).count();
        let mut times: Vec<f64> = outcomes.iter().map(|it| it.millis).collect();
        times.sort_by(f64::total_cmp);
        let percentile = |percent: usize| times[(times.len() * percent).div_ceil(100) - 1];
        let attempts: usize = outcomes.iter().map(|it| it.attempts).sum();
        Self {
            total: outcomes.len(),
            right: count(Verdict::Right),
            wrong: count(Verdict::Wrong),
            unanswered: count(Verdict::Unanswered),
            mean_attempts: attempts as f64
                / outcomes.iter().filter(|it| it.by_model).count().max(1) as f64,
            median_ms: percentile(50),
            p95_ms: percentile(95),
        }
    }

    fn by<K: Ord>(outcomes: &[Outcome], key: impl Fn(&Outcome) -> K) -> BTreeMap<K, Self> {
        let mut groups: BTreeMap<K, Vec<&Outcome>> = BTreeMap::new();
        outcomes.iter().for_each(|it| groups.entry(key(it)).or_default().push(it));
        groups.into_iter().map(|(key, group)| (key, Self::of(&group))).collect()
    }

    fn row(&self, name: String) -> Vec<String> {
        let counts = [self.right, self.wrong, self.unanswered].map(|count| count.to_string());
        let measures = [
            format!("{:.1}", self.mean_attempts),
            self.median_ms.to_string(),
            self.p95_ms.to_string(),
        ];
        [name].into_iter().chain(counts).chain(measures).collect()
    }
}

pub fn report(outcomes: &[Outcome], manifest: Value, warning: Option<String>) -> Printout {
    let all = Score::of(&outcomes.iter().collect::<Vec<_>>());
    let languages = Score::by(outcomes, |it| it.lang.clone());
    let categories = Score::by(outcomes, |it| it.category.clone());
    let runs: Vec<Score> = Score::by(outcomes, |it| it.run).into_values().collect();
    let mut text = format!(
        "{} right, {} wrong and {} unanswered, of {}.",
        all.right, all.wrong, all.unanswered, all.total
    );
    let right = || runs.iter().map(|run| run.right);
    if let (2.., Some(least), Some(most)) = (runs.len(), right().min(), right().max()) {
        text += &format!(" A run had from {least} to {most} right, of {}.", runs[0].total);
    }
    let tally = |check: fn(&Outcome) -> Option<bool>| {
        let checks = || outcomes.iter().filter_map(check);
        (checks().filter(|it| *it).count(), checks().count())
    };
    let (routed, cited) = (tally(|it| it.is_routed), tally(|it| it.is_cited));
    if routed.1 + cited.1 > 0 {
        text += &format!(
            " Routed right: {} of {}. Passage in the top five: {} of {}.",
            routed.0, routed.1, cited.0, cited.1
        );
    }
    // A spent quota or a bad key must not pass for a weak model.
    let errors: Vec<&Outcome> = outcomes.iter().filter(|it| it.status == Status::Error).collect();
    if let Some(warning) = warning {
        text += &format!(" {warning}");
    } else if let Some(last) = errors.last() {
        text += &format!(" {} ended in an error, the last with: {}", errors.len(), last.text);
    }
    let rows = (languages.iter().map(|(name, score)| score.row(format!("language {name}"))))
        .chain(categories.iter().map(|(name, score)| score.row(name.clone())));
    let listing =
        table(&["", "right", "wrong", "unanswered", "attempts", "median ms", "p95 ms"], rows);
    let mut fields = json!(all);
    fields["by_language"] = json!(languages);
    fields["by_category"] = json!(categories);
    fields["runs"] = json!(runs);
    fields["manifest"] = manifest.clone();
    fields["cases"] = json!(outcomes);
    Printout::plain(text, fields).with_detail(listing).with_detail(format!("Manifest: {manifest}"))
}
