//! The grid's cells. A fixed set of rows stays in view, and scrolling changes what they hold.

use asktab_protocol::{ColumnType, Field, Row};
use leptos::prelude::*;
use leptos::{ev, html};

use super::pages::Pages;
use super::selection::{Cell, Selection};
use crate::locale::{self, t, tf};
use crate::views::rows::{ROW_PX, Scale};

const LEAST_WIDTH: i32 = 56;

#[derive(Clone, Copy)]
pub struct Sheet {
    pub pages: Pages,
    /// The columns on the screen, by their places in a row.
    pub shown: Memo<Vec<usize>>,
    pub selection: RwSignal<Option<Selection>>,
    /// The column whose filter is open.
    pub filtering: RwSignal<Option<Field>>,
    pub correct: Callback<Cell>,
    pub copy: Callback<()>,
}

#[component]
pub fn SheetView(sheet: Sheet, label: String) -> impl IntoView {
    let Sheet { pages, shown, selection, .. } = sheet;
    let (scroller, height, offset) =
        (NodeRef::<html::Div>::new(), RwSignal::new(0), RwSignal::new(0.0));
    let measure = move || {
        if let Some(it) = scroller.try_get_untracked().flatten() {
            height.set(it.client_height());
        }
    };
    // The dialog has no size until it is shown.
    Effect::new(move || {
        pages.columns.track();
        request_animation_frame(measure);
    });
    let resizing = window_event_listener(ev::resize, move |_| measure());
    on_cleanup(move || resizing.remove());
    let total = Memo::new(move |_| pages.row_count());
    // The header and the totals take a row each.
    let in_view = Memo::new(move |_| {
        ((f64::from(height.get()) / ROW_PX) as u64).saturating_sub(2).min(total.get())
    });
    let scale = Memo::new(move |_| Scale::new(total.get(), in_view.get()));
    let first = Memo::new(move |_| scale.get().first_at(offset.get()));
    Effect::new(move || pages.keep_near(first.get()..first.get() + in_view.get()));
    let scroll_to = move |row: u64| {
        scroller
            .get_untracked()
            .inspect(|it| it.set_scroll_top(scale.get_untracked().offset_of(row)))
    };
    let from_top = move |_: &_, _: Option<&_>, _| drop((selection.set(None), scroll_to(0)));
    Effect::watch(move || (pages.filters.track(), pages.sort.track()), from_top, false);

    let on_key = move |event: ev::KeyboardEvent| {
        let (row, place) = selection.get_untracked().map_or((0, 0), |it| it.focus);
        let (top, page, is_far) = (
            first.get_untracked(),
            in_view.get_untracked().max(1),
            event.ctrl_key() || event.meta_key(),
        );
        let step =
            if is_far { u32::MAX.into() } else { u64::from(selection.read_untracked().is_some()) };
        let (row, place) = match event.key().as_str() {
            _ if event.target() != event.current_target()
                && event_target::<web_sys::Element>(&event).tag_name() == "BUTTON" =>
            {
                return;
            }
            "ArrowDown" => (row + step, place),
            "ArrowUp" => (row.saturating_sub(step), place),
            "ArrowRight" => (row, place.saturating_add(step as usize)),
            "ArrowLeft" => (row, place.saturating_sub(step as usize)),
            "PageDown" => (row + page, place),
            "PageUp" => (row.saturating_sub(page), place),
            "Enter" | "F2" => return (event.prevent_default(), sheet.correct.run((row, place))).1,
            _ if is_far && event.code() == "KeyC" => return sheet.copy.run(()),
            _ => return,
        };
        event.prevent_default();
        let focus = (
            row.min(total.get_untracked().saturating_sub(1)),
            place.min(shown.read_untracked().len().saturating_sub(1)),
        );
        let new = Selection::to(selection.get_untracked(), focus, event.shift_key());
        selection.set(Some(new));
        scroll_to(top.clamp((new.focus.0 + 1).saturating_sub(page), new.focus.0));
        let header = scroller
            .get_untracked()
            .and_then(|it| it.query_selector(&format!("th:nth-child({})", focus.1 + 1)).ok()?);
        if let Some((scroller, header)) = scroller.get_untracked().zip(header) {
            let (own, around) =
                (header.get_bounding_client_rect(), scroller.get_bounding_client_rect());
            scroller.scroll_by_with_x_and_y(
                (own.right() - around.right()).max(0.0) + (own.left() - around.left()).min(0.0),
                0.0,
            );
        }
    };
    let table = move || {
        let (columns, shown) = (pages.columns.get(), shown.get());
        let first_rows = pages.result.with_untracked(|it| {
            Vec::from_iter(it.iter().flat_map(|it| it.0.head.iter().take(60)).cloned())
        });
        let kinds = Vec::from_iter(shown.iter().map(|at| {
            (
                *at,
                columns[*at].kind,
                locale::written_as(columns[*at].kind, first_rows.iter().map(|row| &row[*at])),
            )
        }));
        let headers = kinds.iter().map(|(at, _, written)| {
            let longest = first_rows
                .iter()
                .map(|row| locale::cell(&row[*at], *written).chars().count())
                .max();
            header(sheet, columns[*at].clone(), longest.unwrap_or_default())
        });
        let (headers, totals) = (
            headers.collect_view(),
            shown.iter().map(|at| total_cell(pages, columns[*at].name.clone())).collect_view(),
        );
        view! {
            <thead><tr role="row" aria-rowindex="1">{headers}</tr></thead>
            <tbody><For each=move || 0..in_view.get() key=|slot| *slot let:slot>{line(sheet, Memo::new(move |_| first.get() + slot), &kinds)}</For></tbody>
            <tfoot hidden=move || pages.totals.read().as_ref().is_none_or(|it| it.sums.is_empty())>
                <tr role="row" data-testid="grid-totals" aria-label=t("Total")>{totals}</tr>
            </tfoot>
        }
    };
    let active = move || {
        selection
            .get()
            .map(|it| it.focus)
            .filter(|it| (first.get()..first.get() + in_view.get()).contains(&it.0))
    };
    view! {
        <div class="rows sheet" node_ref=scroller on:wheel=move |event| scale.get_untracked().on_wheel(&event, scroller)
            on:scroll=move |event| offset.set(event_target::<web_sys::Element>(&event).scroll_top().into())>
            <div style:height=move || format!("{}px", f64::from(height.get()) + scale.get().hidden_px)>
                <table role="grid" data-testid="grid" tabindex="0" aria-label=label aria-multiselectable="true" on:keydown=on_key
                    aria-rowcount=move || total.get() + 1 aria-busy=move || pages.is_busy.get().to_string()
                    aria-activedescendant=move || active().map(|_| "active-cell")>{table}</table>
            </div>
        </div>
    }
}

fn header(Sheet { pages, filtering, .. }: Sheet, column: Field, longest: usize) -> impl IntoView {
    // A total is longer than its parts.
    let spare = if column.kind == ColumnType::Number { 9 } else { 3 };
    let letters = (longest + spare).max(column.name.chars().count() + 7).min(40);
    let (width, held) = (RwSignal::new(8 * letters as i32), StoredValue::new(None));
    let (name, is_number, column) =
        (column.name.clone(), column.kind == ColumnType::Number, StoredValue::new(column));
    let descends =
        move || pages.sort.get().filter(|it| it.0 == column.read_value().name).map(|it| it.1);
    let sort = move |_| {
        let next = untrack(descends).map_or(Some(false), |it| (!it).then_some(true));
        pages.sort.set(next.map(|it| (column.get_value().name, it)));
    };
    let is_filtered = move || {
        pages.grid().is_ok_and(|it| {
            pages.filters.read().test(&it.column(&column.read_value().name)).is_some()
        })
    };
    let open_filter = move |event: ev::MouseEvent| {
        event.stop_propagation();
        filtering.set(Some(column.get_value()));
    };
    let hold = move |event: ev::PointerEvent| {
        event_target::<web_sys::Element>(&event).set_pointer_capture(event.pointer_id()).ok();
        held.set_value(Some(width.get_untracked() - event.client_x()));
    };
    let drag = move |event: ev::PointerEvent| {
        if let Some(it) = held.get_value() {
            width.set((it + event.client_x()).max(LEAST_WIDTH));
        }
    };
    view! {
        <th role="columnheader" scope="col" class:number=is_number aria-label=name.clone() style:width=move || format!("{}px", width.get())
            aria-sort=move || descends().map(|it| if it { "descending" } else { "ascending" }) on:click=sort>
            <button class="sorter clipped" title=name.clone()>{name.clone()}</button>
            <button class="funnel" data-testid="filter-column" class:on=is_filtered aria-label=tf("Filter {0}", &[&name]) on:click=open_filter></button>
            <span class="edge" on:pointerdown=hold on:pointermove=drag on:pointerup=move |_| held.set_value(None) on:click=|it| it.stop_propagation()></span>
        </th>
    }
}

/// `kinds` has each column's place in a row, its type, and the type to write it as.
fn line(
    sheet: Sheet,
    index: Memo<u64>,
    kinds: &[(usize, ColumnType, ColumnType)],
) -> impl IntoView + use<> {
    let (row, selection): (Memo<Option<Row>>, _) =
        (Memo::new(move |_| sheet.pages.row(index.get())), sheet.selection);
    let cell = |(place, (at, kind, written)): (usize, &(usize, ColumnType, ColumnType))| {
        let (at, written) = (*at, *written);
        let select = move |extends| {
            selection.update(|it| {
                *it = Some(Selection::to(*it, (index.get_untracked(), place), extends))
            })
        };
        view! {
            <td role="gridcell" class:number={*kind == ColumnType::Number}
                id=move || selection.get().filter(|it| it.focus == (index.get(), place)).map(|_| "active-cell")
                aria-selected=move || selection.get().filter(|it| it.holds((index.get(), place))).map(|_| "true")
                on:mousedown=move |event| select(event.shift_key()) on:mouseover=move |event| if event.buttons() == 1 { select(true) }
                on:dblclick=move |_| sheet.correct.run((index.get_untracked(), place))>
                {move || row.with(|it| it.as_ref().and_then(|it| it.get(at)).map(|it| locale::cell(it, written)).unwrap_or_default())}
            </td>
        }
    };
    view! { <tr role="row" aria-rowindex=move || index.get() + 2>{kinds.iter().enumerate().map(cell).collect_view()}</tr> }
}

fn total_cell(pages: Pages, name: String) -> impl IntoView {
    let sum = move || {
        let totals = pages.totals.read();
        let (_, sum) = totals.as_ref()?.sums.iter().find(|it| it.0 == name)?;
        Some(format!("Σ {}", locale::cell(sum, ColumnType::Number)))
    };
    view! { <td role="gridcell" class="number" title=sum.clone()>{sum.clone()}</td> }
}
