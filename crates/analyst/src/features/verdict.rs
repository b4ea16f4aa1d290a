//! What a search came to, in figures and in words.

use asktab_protocol::{
    ChartKind, ChartSpec, ColumnType, Estimate, Factor, Field, Lean, ResultId, ResultSet, Trial,
    Value,
};
use serde::{Deserialize, Serialize};

use super::ground::Ground;
use super::search::Findings;
use super::terms::Term;
use crate::{Answer, Status};

const MOST_FACTORS: usize = 10;
const FACTORS_NAMED: usize = 3;
/// Standard errors to either side of a 95% interval.
const SPREAD: f64 = 1.96;

/// With its 95% interval.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Auc {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    pub before: Auc,
    pub after: Auc,
    pub gain: Auc,
    pub hidden_rows: u64,
    /// Each on other rows.
    pub searches: usize,
    pub has_lift: bool,
}

impl Verdict {
    pub(super) fn of(trials: &[Trial], is_beyond_chance: bool) -> Self {
        let count = trials.len() as f64;
        let pooled = |part: fn(&Trial) -> Estimate, least: f64| {
            let value = trials.iter().map(|it| part(it).value).sum::<f64>() / count;
            let spread =
                SPREAD * trials.iter().map(|it| part(it).variance).sum::<f64>().sqrt() / count;
            Auc { value, low: (value - spread).max(least), high: (value + spread).min(1.0) }
        };
        let (before, after, gain) =
            (pooled(|it| it.before, 0.0), pooled(|it| it.after, 0.0), pooled(|it| it.gain, -1.0));
        let has_lift = is_beyond_chance && gain.low > 0.0 && after.low > 0.5;
        Self {
            before,
            after,
            gain,
            hidden_rows: trials.iter().map(|it| it.rows).sum(),
            searches: trials.len(),
            has_lift,
        }
    }
}

impl Ground {
    fn decimals(&self, value: f64) -> String {
        let mark = if self.voice.number(0.5).contains(',') { "," } else { "." };
        format!("{:.3}", (value * 1e3).round() / 1e3 + 0.0).replace('.', mark)
    }

    fn lean(&self, lean: &Lean) -> String {
        let voice = self.voice;
        match lean {
            Lean::Higher => voice.tell("when higher", &[]),
            Lean::Lower => voice.tell("when lower", &[]),
            Lean::Blank => voice.tell("when blank", &[]),
            Lean::Label(label) => {
                voice.tell("when it is {0}", &[&voice.label(&label.as_str().into())])
            }
            Lean::Mixed => voice.tell("no one direction", &[]),
        }
    }

    fn of_lift(&self, found: &Findings, verdict: &Verdict) -> String {
        let Verdict { before, after, gain, .. } = verdict;
        let figures = [before.value, after.value, gain.value, gain.low, gain.high]
            .map(|it| self.decimals(it));
        let figures = figures.each_ref().map(String::as_str);
        match verdict.has_lift {
            _ if found.picked.is_empty() => self.voice.tell("No new column can be made from these tables. The AUC is {0}.", &figures),
            true => self.voice.tell("The new columns raise the AUC from {0} to {1}, a gain of {2} (95% interval: {3} to {4}).", &figures),
            false => self.voice.tell("No new column measurably helps: the AUC is {0} without them and {1} with them, which is within chance (95% interval of the difference: {3} to {4}).", &figures),
        }
    }

    fn warnings_of(&self, found: &Findings) -> Vec<String> {
        let voice = self.voice;
        let leaks = found.leaks.iter().map(|at| match at.column.is_empty() {
            true => voice.tell("Likely leak: having rows in {0} gives the target away, so that table was left out.", &[&at.table]),
            false => voice.tell("Likely leak: {0} in {1} gives the target away, so it was left out.", &[&at.column, &at.table]),
        });
        let suspects = found.suspects.iter().map(|it| voice.tell("Possible leak: {0} predicts the target very well by itself. Check that it is known before the outcome.", &[it]));
        leaks.chain(suspects).chain(self.warnings.iter().cloned()).collect()
    }

    /// `sql` computes the columns that the factors were weighed on.
    pub(super) fn answer(
        &self,
        found: &Findings,
        verdict: &Verdict,
        factors: &[Factor],
        sql: String,
        leads_with_factors: bool,
    ) -> Answer {
        let voice = self.voice;
        let columns: Vec<&Term> = found.fitted.iter().chain(&found.picked).collect();
        let predicts = if verdict.has_lift { verdict.after.low } else { verdict.before.low } > 0.5;
        let factors = Vec::from_iter(
            factors
                .iter()
                .filter(|_| predicts)
                .take(MOST_FACTORS)
                .map(|it| (&columns[it.place].name, it.loss, self.lean(&it.lean))),
        );
        let target = format!("{} = {}", self.outcome.column, voice.label(&self.outcome.yes));
        let named = Vec::from_iter(
            factors.iter().take(FACTORS_NAMED).map(|(name, _, lean)| format!("{name} ({lean})")),
        )
        .join("; ");
        let of_factors = match factors.is_empty() {
            true => voice.tell("No column stands out from chance in predicting {0}.", &[&target]),
            false => voice.tell(
                "The strongest signs of {0}: {1}. They predict it, and need not cause it.",
                &[&target, &named],
            ),
        };
        let mut sentences = [self.of_lift(found, verdict), of_factors];
        sentences.rotate_left(usize::from(leads_with_factors));

        let [rows, searches, tried] =
            [verdict.hidden_rows as f64, verdict.searches as f64, found.tried as f64]
                .map(|it| voice.number(it));
        let method = match verdict.searches {
            1 => voice.tell("The AUC, where 0.5 is chance and 1 is perfect, is measured on rows that the search never saw: {0}.", &[&rows]),
            _ => voice.tell("The AUC, where 0.5 is chance and 1 is perfect, is measured by repeating the whole search, each time on rows that it never saw. Repeats: {0}.", &[&searches]),
        };
        let cut = found.is_cut_short.then(|| {
            voice.tell("The search was stopped early, and these are the best so far.", &[])
        });
        let headers = [
            voice.tell("Factor", &[]),
            voice.tell("AUC lost without it", &[]),
            voice.tell("Likelier", &[]),
        ];
        let chart = ChartSpec {
            kind: ChartKind::Bar,
            x: headers[0].clone(),
            y: vec![headers[1].clone()],
            ..ChartSpec::default()
        };
        let head = Vec::from_iter(factors.into_iter().map(|(name, loss, lean)| {
            vec![name.as_str().into(), Value::Float(loss), Value::Text(lean)]
        }));
        let fields = headers
            .into_iter()
            .zip([ColumnType::Text, ColumnType::Number, ColumnType::Text])
            .map(|(name, kind)| Field { name, kind });
        Answer {
            language: voice.0,
            reading: Some(voice.tell(
                "{0} in {1}; candidates tried: {2}",
                &[&target, &self.sheets[0].name, &tried],
            )),
            notes: [method].into_iter().chain(cut).chain(self.notes.iter().cloned()).collect(),
            warnings: self.warnings_of(found),
            chart: (!head.is_empty()).then_some(chart),
            result: Some(ResultSet {
                elsewhere: None,
                id: ResultId(0),
                sql,
                columns: fields.collect(),
                row_count: head.len() as u64,
                head,
            }),
            stands_alone: true,
            ..Answer::saying(Status::Answered, voice.joined(sentences))
        }
    }
}
