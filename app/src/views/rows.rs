//! A result as a table. Only the rows in view exist in the page; the rest stay with the engine.

use std::sync::Arc;

use asktab_analyst::{Answer, Database};
use asktab_protocol::{ColumnType, Failure, FailureKind, Query, ResultId, ResultSet, Row};
use leptos::prelude::*;
use leptos::{ev, html};
use wasm_bindgen_futures::spawn_local;

use crate::locale::{self, t, tm};
use crate::sources::Sources;

/// As in answer.css.
pub const ROW_PX: f64 = 28.0;
const ROWS_IN_VIEW: u64 = 10;
const ROWS_FETCHED: u64 = 200;
/// Browsers cap an element's height, Firefox a little above this. Longer results scroll to scale.
const MAX_PX: f64 = 16e6;

/// How a scroll bar stands for the rows that are out of view.
#[derive(Clone, Copy, PartialEq)]
pub struct Scale {
    hidden_rows: u64,
    pub hidden_px: f64,
}

impl Scale {
    pub fn new(total: u64, in_view: u64) -> Self {
        let hidden_rows = total.saturating_sub(in_view);
        Self { hidden_rows, hidden_px: (hidden_rows as f64 * ROW_PX).min(MAX_PX) }
    }

    fn px_per_row(self) -> f64 {
        if self.hidden_rows > 0 { self.hidden_px / self.hidden_rows as f64 } else { ROW_PX }
    }

    pub fn first_at(self, offset: f64) -> u64 {
        let is_at_end = offset + 1.0 >= self.hidden_px;
        if is_at_end { self.hidden_rows } else { (offset / self.px_per_row()).round() as u64 }
    }

    pub fn offset_of(self, first: u64) -> i32 {
        (first as f64 * self.px_per_row()).round() as i32
    }

    /// To scale, one notch of the wheel would jump past rows unseen.
    pub fn on_wheel(self, event: &ev::WheelEvent, scroller: NodeRef<html::Div>) {
        let is_vertical = event.delta_y().abs() > event.delta_x().abs() && !event.ctrl_key();
        if let Some(scroller) =
            scroller.get_untracked().filter(|_| self.px_per_row() < ROW_PX && is_vertical)
        {
            event.prevent_default();
            let step = (event.delta_y().abs() * self.px_per_row() / ROW_PX).ceil();
            scroller.scroll_by_with_x_and_y(0.0, step.copysign(event.delta_y()));
        }
    }
}

/// `children` stand beside the caption, which is the number of rows unless one is given.
#[component]
pub fn Rows(
    answer: Arc<Answer>,
    #[prop(optional)] caption: Option<String>,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    let result = Arc::new(answer.result.clone()?);
    let sources = expect_context::<Sources>();
    let (total, in_view) = (result.row_count, result.row_count.min(ROWS_IN_VIEW));
    let scale = Scale::new(total, in_view);

    let first = RwSignal::new(0);
    let fetched = RwSignal::new((0, Vec::<Row>::new()));
    let (is_fetching, problem) = (RwSignal::new(false), RwSignal::new(None::<String>));
    let (id, result) = (StoredValue::new(result.id), StoredValue::new(result));
    let row = move |index: u64| {
        let head = result.read_value().head.get(index as usize).cloned();
        head.or_else(|| {
            fetched.with(|(start, rows)| rows.get(index.checked_sub(*start)? as usize).cloned())
        })
    };
    Effect::new(move || {
        let top = first.get();
        if is_fetching.get()
            || problem.read().is_some()
            || (top..top + in_view).all(|at| row(at).is_some())
        {
            return;
        }
        is_fetching.set(true);
        spawn_local(async move {
            let start = top.saturating_sub(ROWS_FETCHED / 2);
            match fetch(&*sources.engine(), &result.get_value(), id, start).await {
                Ok(rows) => drop(fetched.try_set((start, rows))),
                Err(failure) => drop(problem.try_set(Some(tm(failure)))),
            }
            is_fetching.try_set(false);
        });
    });

    let scroller = NodeRef::<html::Div>::new();
    let on_scroll = move |event: ev::Event| {
        first.set(scale.first_at(event_target::<web_sys::Element>(&event).scroll_top().into()));
    };
    let columns = result.read_value().columns.clone();
    let kinds: Vec<ColumnType> = result.with_value(|it| {
        let cells = |index: usize| it.head.iter().map(move |row| &row[index]);
        columns.iter().enumerate().map(|(at, it)| locale::written_as(it.kind, cells(at))).collect()
    });
    let heading = |(index, column): (usize, &asktab_protocol::Field)| {
        let unit =
            answer.units.get(index).cloned().flatten().filter(|unit| !column.name.contains(unit));
        // Sized once from the first rows, so that columns hold still while scrolling.
        let lengths = result.with_value(|it| {
            it.head
                .iter()
                .take(50)
                .map(|row| locale::cell(&row[index], kinds[index]).chars().count())
                .max()
        });
        view! {
            <th scope="col" class:number={column.kind == ColumnType::Number}
                style:min-width=format!("{}ch", lengths.unwrap_or(0).min(36) + 4)>
                {column.name.clone()}{unit.map(|unit| format!(", {unit}"))}
            </th>
        }
    };
    let headings = columns.iter().enumerate().map(heading).collect_view();
    let line = move |index: u64| {
        let row = row(index);
        let cell = |(place, column): (usize, &asktab_protocol::Field)| {
            let value = row.as_ref().map(|row| &row[place]);
            view! {
                <td class:number={column.kind == ColumnType::Number} title=value.map(ToString::to_string)>
                    {value.map(|value| locale::cell(value, kinds[place]))}
                </td>
            }
        };
        let cells = columns.iter().enumerate().map(cell).collect_view();
        view! { <tr><td class="place">{locale::count(index + 1)}</td>{cells}</tr> }
    };
    let view_px = (in_view + 1) as f64 * ROW_PX;
    Some(view! {
        <section>
            <div class="row"><h3 class="caption grow">{caption.unwrap_or_else(|| locale::rows(total))}</h3>{children.map(|it| it())}</div>
            <div class="rows" data-testid="answer-rows" tabindex="0" role="region" aria-label=t("Result")
                style:height=format!("{view_px}px") node_ref=scroller on:scroll=on_scroll on:wheel=move |event| scale.on_wheel(&event, scroller)>
                <div style:height=format!("{}px", view_px + scale.hidden_px)>
                    <table>
                        <thead><tr><th class="place" scope="col">"#"</th>{headings}</tr></thead>
                        <tbody>{move || (first.get()..first.get() + in_view).map(&line).collect_view()}</tbody>
                    </table>
                </div>
            </div>
            {move || problem.get().map(|text| view! { <p class="notice error">{text}</p> })}
        </section>
    })
}

/// Runs the query again where the engine no longer holds its result.
async fn fetch(
    engine: &impl Database,
    result: &ResultSet,
    id: StoredValue<ResultId>,
    start: u64,
) -> Result<Vec<Row>, Failure> {
    match engine.window(id.get_value(), start, ROWS_FETCHED).await {
        Err(failure) if failure.kind == FailureKind::Expired => {
            let again = engine.run(Query::new(&result.sql)).await?;
            if (again.row_count, &again.head, &again.columns)
                != (result.row_count, &result.head, &result.columns)
            {
                return Err(Failure::changed());
            }
            id.try_set_value(again.id);
            engine.window(again.id, start, ROWS_FETCHED).await
        }
        outcome => outcome,
    }
}
