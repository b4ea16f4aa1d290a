//! A single figure with its change and its recent course.

use asktab_analyst::{Answer, Course};
use asktab_board::Size;
use asktab_protocol::{ColumnType, Value};
use leptos::prelude::*;

use crate::conversation::with_no_model;
use crate::locale::{self, tf};
use crate::sources::Sources;
use crate::views::builder::Meanings;

/// Where the answer is one number, perhaps with the same number of every row beside it.
pub fn figure_of(answer: &Answer) -> Option<String> {
    let rows = answer.result.as_ref().filter(|_| answer.chart.is_none())?;
    let asked = answer.request.as_ref().filter(|it| it.query.steps.is_empty());
    let is_one = asked.map_or(rows.columns.len(), |it| it.query.select.items.len()) == 1;
    let are_numbers = rows.columns.iter().all(|it| it.kind == ColumnType::Number);
    match &rows.head[..] {
        [row] if is_one && are_numbers && row[0] == Value::Null => Some("–".to_owned()),
        [row] if is_one && are_numbers => {
            Some(locale::figure(&row[0], answer.units.first().and_then(Option::as_deref)))
        }
        _ => None,
    }
}

pub fn course_view(Course { points, growth, period }: Course) -> impl IntoView {
    let (low, high) =
        points.iter().fold((f64::MAX, f64::MIN), |(low, high), it| (low.min(*it), high.max(*it)));
    let place = |(nth, it): (usize, &f64)| {
        format!("{nth},{:.3}", (high - it) / (high - low).max(f64::MIN_POSITIVE))
    };
    let line = Vec::from_iter(points.iter().enumerate().map(place)).join(" ");
    let change = growth.map(|it| {
        let size = locale::figure(&Value::Float((it.abs() * 10.0).round() / 10.0), Some("%"));
        let title = tf("{0}, against the period before", &[&period]);
        view! {
            <p class="muted clipped change" data-testid="change" title=title>
                <b>{if it < 0.0 { "▼ " } else { "▲ " }}{size}</b>" "{period}
            </p>
        }
    });
    let course = (points.len() > 2).then(|| view! {
        <svg class="course" viewBox=format!("0 0 {} 1", points.len() - 1) preserveAspectRatio="none" aria-hidden="true"><polyline points=line /></svg>
    });
    view! { <div class="row trend">{change}{course}</div> }
}

/// The figures that a first dashboard would start with.
#[component]
pub fn Headlines() -> impl IntoView {
    let (sources, meanings) = (expect_context::<Sources>(), expect_context::<Meanings>());
    let answers = LocalResource::new(move || {
        // A query on a server or on a file in place may take minutes.
        let (draft, language) = meanings.plan(|it| {
            let is_held = it.catalog.tables.iter().all(|it| !it.is_outside());
            (if is_held { it.draft() } else { Vec::new() }, it.language)
        });
        with_no_model(sources, async move |analyst| {
            sources.settled().await;
            let mut answers = Vec::new();
            for (request, _) in draft.iter().filter(|it| it.1 == Size::FIGURE) {
                answers.push(analyst.run_built(request, language).await);
            }
            answers
        })
    });
    // One that needs a warning is no headline.
    let headline = |answer: Answer| {
        let figure = figure_of(&answer).filter(|_| answer.warnings.is_empty())?;
        let name = answer.result.map(|mut it| it.columns.swap_remove(0).name);
        Some(
            view! { <div title=answer.notes.join(" ")><span class="muted">{name}</span><strong>{figure}</strong></div> },
        )
    };
    view! { <div class="headlines" data-testid="headlines">{move || answers.get().into_iter().flatten().map(headline).collect_view()}</div> }
}
