//! What can be done with a point of a chart: see its rows, or have it explained.

use std::sync::Arc;

use asktab_analyst::{Answer, Status, point_analysis, rows_behind};
use asktab_protocol::{ChartKind, ChartSpec, Value};
use leptos::prelude::*;

use super::chart::Picture;
use crate::conversation::{Conversation, Task, today};
use crate::locale::{t, tf};
use crate::sources::Sources;

#[derive(Clone)]
pub struct Point {
    pub chart: ChartSpec,
    pub figure: String,
    pub row: usize,
}

impl Point {
    pub fn keys(&self, answer: &Answer) -> Vec<(String, Value)> {
        answer
            .drawn()
            .map(|rows| asktab_chart::keys(&self.chart, rows, self.row))
            .unwrap_or_default()
    }

    fn label(&self, answer: &Answer) -> String {
        let named = |(column, value): (String, Value)| match value {
            Value::Null => format!("{column} = {}", t("(blank)")),
            _ => format!("{column} = {value}"),
        };
        self.keys(answer).into_iter().map(named).collect::<Vec<_>>().join(", ")
    }
}

/// A click shows a point's rows. On a chart over time, it offers an explanation too.
#[component]
pub fn ClickablePicture(answer: Arc<Answer>, kind: RwSignal<Option<ChartKind>>) -> impl IntoView {
    let (conversation, sources) = (expect_context::<Conversation>(), expect_context::<Sources>());
    let is_timed = answer
        .chart
        .as_ref()
        .zip(answer.drawn())
        .is_some_and(|(chart, rows)| asktab_chart::runs_over_time(chart, rows));
    // An analysis works its rows out, so no query leads back from them.
    let has_rows = answer.analysis.is_none()
        && answer.chart.as_ref().is_some_and(|it| it.kind != ChartKind::Waterfall);
    let (own, chosen) = (StoredValue::new(answer.clone()), RwSignal::new(None::<Point>));
    let go = move |title: String, task: Result<Task, String>| match task {
        Ok(task) => conversation.start(title, task),
        Err(why) => conversation.show(title, Answer::saying(Status::Declined, why)),
    };
    let untraceable = || {
        t("This figure cannot be traced to single rows. Its SQL shows how it was computed.")
            .to_owned()
    };
    let show_rows = move |point: &Point| {
        let answer = own.get_value();
        let catalog = untrack(|| sources.described());
        let sql = rows_behind(&answer, &point.keys(&answer), &point.figure, &catalog, today())
            .ok_or_else(untraceable);
        go(
            tf("The rows where {0}", &[&point.label(&answer)]),
            sql.map(|sql| Task::Run { sql, after: None }),
        );
    };
    let explain = move |point: &Point| {
        let answer = own.get_value();
        let analysis = point_analysis(
            &answer,
            &point.chart,
            &point.figure,
            point.row,
            &untrack(|| sources.described()),
            today(),
        );
        let task =
            analysis.map(|it| Task::Analyse(it.into(), answer.language)).ok_or_else(untraceable);
        go(tf("What changed at {0}", &[&point.label(&answer)]), task);
    };
    let on_point =
        Callback::new(
            move |point: Point| if is_timed { chosen.set(Some(point)) } else { show_rows(&point) },
        );
    let menu = move |point: Point| {
        let point = StoredValue::new(point);
        view! {
            <div class="row point">
                <span class="grow">{point.read_value().label(&own.read_value())}</span>
                <button data-testid="point-rows" hidden=!has_rows on:click=move |_| show_rows(&point.get_value())>{t("Show rows")}</button>
                <button class="primary" data-testid="explain" on:click=move |_| explain(&point.get_value())>{t("Explain this")}</button>
            </div>
        }
    };
    view! {
        <Picture answer kind on_point=(is_timed || has_rows).then_some(on_point) />
        {move || chosen.get().map(menu)}
    }
}
