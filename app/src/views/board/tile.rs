//! One tile: what it shows under the board's filters, and the means to move, size and title it.

use std::sync::Arc;

use asktab_analyst::{Answer, Course, Status};
use asktab_board::Size;
use asktab_protocol::{ChartKind, Row};
use asktab_workspace::FileId;
use leptos::prelude::*;
use leptos::{ev, html};
use wasm_bindgen_futures::spawn_local;

use super::figure::{course_view, figure_of};
use crate::board::Board;
use crate::card::Card;
use crate::locale::{t, tf, tm};
use crate::views::builder::Meanings;
use crate::views::card::{Findings, credit};
use crate::views::chart::Fitted;
use crate::views::dialog::Dialog;
use crate::views::point::Point;
use crate::views::rows::Rows;

const SPOKEN_ROWS: u32 = 24;

pub fn staleness(pin: &Card) -> Option<String> {
    let said =
        |why: String| tf("These are the earlier figures: it could not be run again. {0}", &[&why]);
    pin.problem.get().map(said)
}

fn usual_size(answer: &Answer) -> Size {
    if answer.result.is_none() || figure_of(answer).is_some() { Size::FIGURE } else { Size::CHART }
}

/// Keeps the pin's `filtered` answer up with the board's filters, and gives its course.
fn follow_filters(board: Board, pin: Card) -> RwSignal<Option<Course>> {
    let (course, turns, id) = (RwSignal::new(None), StoredValue::new(0_u32), pin.id.clone());
    let filters = Memo::new(move |_| board.filters_for(&id));
    Effect::new(move || {
        pin.computed.track();
        pin.problem.track();
        *turns.write_value() += 1;
        let (pin, filters, turn) = (pin.clone(), filters.get(), turns.get_value());
        let is_wanted = move || turns.try_get_value() == Some(turn);
        *board.filtering.write() += 1;
        spawn_local(async move {
            let answer = board.filtered(&pin, &filters).await;
            if is_wanted() {
                let is_figure =
                    answer.as_deref().or(pin.answer().as_deref()).and_then(figure_of).is_some();
                pin.filtered.set(answer);
                course.set(None);
                let found = if is_figure { board.course(&pin, &filters).await } else { None };
                is_wanted().then(|| course.set(found));
            }
            *board.filtering.write() -= 1;
        });
    });
    course
}

#[component]
pub fn TileView(pin: Card, dragged: StoredValue<Option<FileId>>) -> impl IntoView {
    let (board, meanings) = (expect_context::<Board>(), expect_context::<Meanings>());
    let (course, pin) = (follow_filters(board, pin.clone()), StoredValue::new(pin));
    let (grip, is_open) = (NodeRef::<html::Button>::new(), RwSignal::new(false));
    let shown = Memo::new_with_compare(
        move |_| pin.with_value(|it| it.filtered.get().or(it.outcome.get())).unwrap_or_default(),
        |old: Option<&Arc<Answer>>, new| {
            old.zip(new).is_none_or(|(old, new)| !Arc::ptr_eq(old, new))
        },
    );
    let size = Memo::new(move |_| {
        pin.with_value(|it| it.tile.read().size.or(it.outcome.get().as_deref().map(usual_size)))
            .unwrap_or(Size::FIGURE)
    });
    let resize = move |size: Size| pin.read_value().tile.write().size = Some(size);
    let title = move || pin.read_value().heading();
    let on_key = move |event: ev::KeyboardEvent| {
        let (across, down) = match event.key().as_str() {
            "ArrowLeft" => (-1, 0),
            "ArrowRight" => (1, 0),
            "ArrowUp" => (0, -1),
            "ArrowDown" => (0, 1),
            _ => return,
        };
        event.prevent_default();
        if event.shift_key() {
            return resize(size.get_untracked().grown(across, down));
        }
        board.shift(&pin.read_value().id, (across + down) as isize);
        // An element loses the focus when it is moved.
        request_animation_frame(move || {
            drop(grip.try_get_untracked().flatten().map(|it| it.focus()))
        });
    };
    let start_drag = move |event: ev::DragEvent| {
        event.data_transfer().map(|it| it.set_data("application/x-tile", ""));
        dragged.set_value(Some(pin.read_value().id.clone()));
    };
    let on_drop = move |event: ev::DragEvent| {
        event.prevent_default();
        dragged.get_value().inspect(|it| board.move_to(it, &pin.read_value().id));
    };
    let on_point = Callback::new(move |point: Point| {
        let answer = shown.get_untracked();
        board.pick(pin.get_value(), point.keys(&answer), answer);
    });
    let body = move || {
        let (answer, kind) = (shown.get(), pin.read_value().chart.get());
        size.track();
        let chart = kind.and_then(|it| answer.chart_as(it)).or(answer.chart.clone());
        match (answer.drawn().map(|it| it.row_count), chart, figure_of(&answer)) {
            _ if answer.status != Status::Answered => view! { <p class="notice error">{tm(&answer.text)}</p> }.into_any(),
            (None, ..) => view! { <Note pin=pin.get_value() /> }.into_any(),
            (.., Some(figure)) => view! { <strong class="figure" data-testid="figure">{figure}</strong>{move || course.get().map(course_view)} }.into_any(),
            (Some(1..), Some(spec), _) => {
                let on_point = (spec.kind != ChartKind::Scatter).then_some(on_point);
                view! { <p class="muted clipped" title=answer.text.clone()>{answer.text.clone()}</p><Fitted spec answer=answer.clone() on_point /> }.into_any()
            }
            (Some(2..), ..) => view! { <Rows answer /> }.into_any(),
            _ => view! { <p class="sentence">{answer.text.clone()}</p> }.into_any(),
        }
    };
    let remark = move || {
        let answer = shown.get();
        let doubts = Vec::from_iter(
            staleness(&pin.read_value()).into_iter().chain(answer.warnings.iter().map(tm)),
        )
        .join(" ");
        let tables = Vec::from_iter(
            asktab_sql::tables_read(&answer.result.as_ref()?.sql).unwrap_or_default(),
        );
        let period = board.filters_for(&pin.read_value().id).period();
        Some(match doubts.is_empty() {
            true => {
                let origin = meanings.plan(|it| it.origin(&tables, period));
                view! { <p class="muted clipped origin" title=origin.clone()>{origin.clone()}</p> }
                    .into_any()
            }
            false => view! { <p class="notice warning" role="status">{doubts}</p> }.into_any(),
        })
    };
    view! {
        <article class="tile" data-testid="tile" class:picked=move || board.is_picked(&pin.read_value().id)
            style=("--width", move || size.get().width().to_string()) style=("--height", move || size.get().height().to_string())
            on:dragover=move |event| if dragged.read_value().is_some() { event.prevent_default() } on:drop=on_drop>
            <header class="row" draggable="true" on:dragstart=start_drag on:dragend=move |_| dragged.set_value(None)>
                <h2 class="grow clipped" title=title>{title}</h2>
                <button class="quiet tool" data-testid="grip" node_ref=grip on:keydown=on_key
                    aria-label=t("Move with the arrow keys, and resize with Shift") title=t("Drag to move")>"⠿"</button>
                <button class="quiet tool" data-testid="tile-details" aria-label=t("Details") title=t("Details") on:click=move |_| is_open.set(true)>"⋯"</button>
            </header>
            <div class="body" tabindex="0">{body}</div>
            {move || spoken(&shown.get())}
            {remark}
            <Corner size=size.into() resize />
            <Dialog title=t("Details") open=is_open is_wide=true on_dismiss=move |()| is_open.set(false)>
                <Details pin=pin.get_value() title=untrack(title) answer=shown.get_untracked() is_open />
            </Dialog>
        </article>
    }
}

/// The first rows of a chart or a figure, for a screen reader.
fn spoken(answer: &Answer) -> Option<impl IntoView + use<>> {
    let rows = answer.result.as_ref().filter(|it| answer.chart.is_some() || it.row_count < 2)?;
    let line = |(row, number): (&Row, u32)| {
        let cells = row.iter().map(|it| view! { <td title=it.to_string()>{it.to_string()}</td> });
        view! { <tr><th scope="row">{number}</th>{cells.collect_view()}</tr> }
    };
    let header = rows
        .columns
        .iter()
        .map(|it| view! { <th scope="col">{it.name.clone()}</th> })
        .collect_view();
    let lines = rows.head.iter().zip(1..=SPOKEN_ROWS).map(line).collect_view();
    Some(
        view! { <div class="unseen"><table><thead><tr><th scope="col">"#"</th>{header}</tr></thead><tbody>{lines}</tbody></table></div> },
    )
}

/// Dragging it resizes the tile by whole columns and rows.
#[component]
fn Corner(size: Signal<Size>, #[prop(into)] resize: Callback<(Size,)>) -> impl IntoView {
    // The size and the pointer's place at the start, and the pixels of one column and one row.
    let start = StoredValue::new(None::<(Size, [f64; 2], [f64; 2])>);
    let place = |event: &ev::PointerEvent| [event.client_x(), event.client_y()].map(f64::from);
    let on_down = move |event: ev::PointerEvent| {
        let (corner, size) = (event_target::<web_sys::Element>(&event), size.get_untracked());
        corner.set_pointer_capture(event.pointer_id()).ok();
        let cell = corner.parent_element().map(|tile| {
            [(tile.client_width(), size.width()), (tile.client_height(), size.height())]
                .map(|(pixels, cells)| f64::from(pixels) / f64::from(cells))
        });
        start.set_value(cell.map(|cell| (size, place(&event), cell)));
    };
    let on_move = move |event: ev::PointerEvent| {
        if let Some((before, from, cell)) = start.get_value() {
            let [across, down] =
                [0, 1].map(|it| ((place(&event)[it] - from[it]) / cell[it]).round() as i32);
            resize.run((before.grown(across, down),));
        }
    };
    view! {
        <span class="corner tool" data-testid="corner" on:pointerdown=on_down on:pointermove=on_move
            on:pointerup=move |_| start.set_value(None) on:pointercancel=move |_| start.set_value(None)></span>
    }
}

#[component]
fn Note(pin: Card) -> impl IntoView {
    let text = pin.answer().map(|it| it.text.clone());
    view! {
        <textarea data-testid="note" aria-label=t("Note") placeholder=t("Write a note") spellcheck="false"
            on:change=move |event| pin.finish(Answer::saying(Status::Answered, event_target_value(&event)))>{text}</textarea>
    }
}

#[component]
fn Details(
    pin: Card,
    title: String,
    answer: Arc<Answer>,
    is_open: RwSignal<bool>,
) -> impl IntoView {
    let (board, kind, pin) =
        (expect_context::<Board>(), pin.chart.clone().into(), StoredValue::new(pin));
    let retitle = move |event| {
        let title = event_target_value(&event).trim().to_owned();
        pin.read_value().tile.write().title = Some(title).filter(|it| !it.is_empty());
    };
    let shift = move |by| {
        is_open.set(false);
        board.shift(&pin.read_value().id, by);
    };
    view! {
        <label class="field"><span>{t("Title")}</span><input data-testid="tile-title" spellcheck="false" value=title on:input=retitle /></label>
        {answer.result.is_some().then(|| view! { <div class="card"><Findings title=credit(&answer).to_owned() answer=answer.clone() kind is_open=true /></div> })}
        <div class="row actions">
            <button on:click=move |_| shift(-1)>{t("Move earlier")}</button>
            <button on:click=move |_| shift(1)>{t("Move later")}</button>
            <button class="danger" data-testid="unpin" on:click=move |_| board.toggle(&pin.get_value())>{t("Unpin")}</button>
            <button class="primary" on:click=move |_| is_open.set(false)>{t("Close")}</button>
        </div>
    }
}
