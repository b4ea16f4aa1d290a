//! Where a gap to the plan lies: the column in which fewest values hold most of it.

use asktab_llm::Transport;
use asktab_protocol::{ChartKind, ChartSpec, Failure, ResultSet, Value};
use asktab_resolver::closing::Job;

use crate::deep::number;
use crate::trace::Trace;
use crate::voice::Voice;
use crate::{Analyst, Answer, Database, DeepStep, Driver};

const MOST_DRIVERS: usize = 3;
const MOST_BARS: usize = 12;
/// Of the gap, that a driver must hold.
const LEAST_SHARE: f64 = 0.15;

fn gap(result: &ResultSet) -> f64 {
    result.head.iter().map(|it| number(&it[1])).sum()
}

/// How far the largest part stands above an even share of all the movement.
fn focus(result: &ResultSet) -> f64 {
    let (sign, parts) = (gap(result).signum(), || result.head.iter().map(|it| number(&it[1])));
    parts().map(|it| sign * it).fold(0.0, f64::max)
        / parts().map(f64::abs).sum::<f64>().max(f64::MIN_POSITIVE)
        - 1.0 / result.head.len() as f64
}

impl<D: Database, T: Transport> Analyst<'_, D, T> {
    pub(super) async fn explain_gap(
        &self,
        job: &Job,
        mut answer: Answer,
        trace: &Trace<'_>,
    ) -> Result<Answer, Failure> {
        let voice = Voice(answer.language);
        for plan in [&job.plan].into_iter().chain(&job.breakdowns) {
            let found = self.run_resolved(plan, trace).await?;
            let queries = Vec::from_iter(found.result.iter().map(|it| it.sql.clone()));
            let step = DeepStep {
                tool: "compare".to_owned(),
                queries,
                answer: Answer { notes: Vec::new(), ..found },
                ..DeepStep::default()
            };
            (self.on_step)(&step);
            answer.steps.push(step);
        }
        let results = answer.steps[1..]
            .iter()
            .filter_map(|it| it.answer.result.as_ref())
            .filter(|it| it.is_complete() && it.row_count > 1);
        let Some(mut best) = results.max_by(|a, b| focus(a).total_cmp(&focus(b))).cloned() else {
            return Ok(answer);
        };
        let (whole, column) = (gap(&best), best.columns[0].name.clone());
        best.head.sort_by(|a, b| {
            (whole.signum() * number(&b[1])).total_cmp(&(whole.signum() * number(&a[1])))
        });
        let strong = Vec::from_iter(
            best.head
                .iter()
                .take(MOST_DRIVERS)
                .filter(|it| whole != 0.0 && number(&it[1]) / whole >= LEAST_SHARE),
        );
        let named =
            Vec::from_iter(strong.iter().map(|it| {
                format!("{} ({})", voice.label(&it[0]), voice.signed(number(&it[1]), None))
            }))
            .join(", ");
        let finding = match strong.is_empty() {
            true => voice.tell("No one part holds much of the gap.", &[]),
            false => voice.tell(
                "By {0}, the largest parts of the gap of {1} are: {2}.",
                &[&column, &voice.signed(whole, None), &named],
            ),
        };
        answer.text = voice.joined([answer.text.clone(), finding]);
        answer.drivers = Some(
            strong
                .iter()
                .map(|it| Driver {
                    segment: vec![(column.clone(), it[0].clone())],
                    change: number(&it[1]),
                })
                .collect(),
        );
        let others: f64 =
            best.head.drain(MOST_BARS.min(best.head.len())..).map(|it| number(&it[1])).sum();
        best.head.extend(
            (others != 0.0).then(|| vec![Value::Text("…".to_owned()), Value::Float(others)]),
        );
        best.head.push(vec![Value::Text(best.columns[1].name.clone()), Value::Float(whole)]);
        answer.chart = Some(ChartSpec {
            kind: ChartKind::Waterfall,
            x: column,
            y: vec![best.columns[1].name.clone()],
            ..ChartSpec::default()
        });
        Ok(Answer {
            chart_rows: Some(ResultSet { row_count: best.head.len() as u64, ..best }),
            offers_deep: false,
            ..answer
        })
    }
}
