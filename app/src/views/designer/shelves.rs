//! The fields, the shelves that they are dragged to, and how they are summed up.

use asktab_chart::{Aggregate, Bucket, Design, Look, Shelf, Sort};
use asktab_protocol::{ChartKind, Field};
use leptos::ev;
use leptos::prelude::*;

use crate::locale::{t, tm};
use crate::views::chart::kind_name;
use crate::views::controls::Pick;

pub fn shelf_name(shelf: Shelf, look: Look) -> &'static str {
    match (shelf, look) {
        (Shelf::X, Look::Pivot) => t("Columns"),
        (Shelf::Y, Look::Pivot) => t("Rows"),
        (Shelf::Colour, Look::Pivot) => t("Values"),
        (Shelf::X, _) => "X",
        (Shelf::Y, _) => "Y",
        (Shelf::Colour, _) => t("Colour"),
        (Shelf::Size, _) => t("Size"),
        (Shelf::Facet, _) => t("Panels"),
    }
}

/// A labelled list for one of the design's settings.
fn setting<T: Clone + PartialEq + Send + Sync + 'static>(
    design: RwSignal<Design>,
    (id, label): (&'static str, &'static str),
    options: Vec<(T, &'static str)>,
    get: fn(&Design) -> Option<T>,
    set: fn(&mut Design, T),
) -> impl IntoView {
    let first = options[0].0.clone();
    let chosen = Signal::derive(move || get(&design.read()).unwrap_or_else(|| first.clone()));
    let options = options.into_iter().map(|(value, text)| (value, text.to_owned())).collect();
    view! {
        <label class="shelf" hidden=move || get(&design.read()).is_none()>
            <span>{label}</span>
            <Pick label id options chosen on_pick=move |value| set(&mut design.write(), value) />
        </label>
    }
}

#[component]
pub fn Shelves(design: RwSignal<Design>, fields: Vec<Field>) -> impl IntoView {
    let (look, dragged) = (Memo::new(move |_| design.read().look), StoredValue::new(None::<Field>));
    let chip = |field: &Field| {
        let own = field.clone();
        let lift = move |event: ev::DragEvent| {
            // Firefox drags nothing that carries no data.
            event.data_transfer().map(|it| it.set_data("text/plain", &own.name));
            dragged.set_value(Some(own.clone()));
        };
        view! {
            <li class="clipped" draggable="true" data-testid="field" data-type=field.kind.name() title=tm(field.kind.name())
                on:dragstart=lift on:dragend=move |_| dragged.set_value(None)>{field.name.clone()}</li>
        }
    };
    let chips = fields.iter().map(chip).collect_view();
    let shelf = move |shelf: Shelf| {
        let put = move |field: Option<Field>| {
            design.update(|it| {
                drop(match field {
                    Some(field) => it.shelves.insert(shelf, field),
                    None => it.shelves.remove(&shelf),
                })
            });
        };
        let on_drop = move |event: ev::DragEvent| {
            event.prevent_default();
            dragged.get_value().inspect(|field| put(Some(field.clone())));
        };
        let empty =
            if look.get().figure_shelf() == Some(shelf) { t("Number of rows") } else { "–" };
        let options = [(None, empty.to_owned())]
            .into_iter()
            .chain(fields.iter().map(|it| (Some(it.clone()), it.name.clone())))
            .collect();
        let (label, id) =
            (shelf_name(shelf, look.get()), format!("shelf-{shelf:?}").to_lowercase());
        view! {
            <label class="shelf target" on:dragover=|event| event.prevent_default() on:drop=on_drop>
                <span>{label}</span>
                <Pick label id options chosen=Signal::derive(move || design.read().shelves.get(&shelf).cloned()) on_pick=put />
            </label>
        }
    };
    let looks = vec![
        (Look::Bars, kind_name(ChartKind::Bar)),
        (Look::StackedBars, t("Stacked bar")),
        (Look::Line, kind_name(ChartKind::Line)),
        (Look::Area, kind_name(ChartKind::Area)),
        (Look::Pie, kind_name(ChartKind::Pie)),
        (Look::Scatter, kind_name(ChartKind::Scatter)),
        (Look::Histogram, kind_name(ChartKind::Histogram)),
        (Look::Box, kind_name(ChartKind::Box)),
        (Look::Heatmap, kind_name(ChartKind::Heatmap)),
        (Look::Pivot, kind_name(ChartKind::Pivot)),
    ];
    let aggregates = vec![
        (Aggregate::Sum, t("Sum")),
        (Aggregate::Average, t("Average")),
        (Aggregate::Median, t("Median")),
        (Aggregate::Min, t("Minimum")),
        (Aggregate::Max, t("Maximum")),
        (Aggregate::Count, t("Number of values")),
        (Aggregate::Distinct, t("Number of different values")),
        (Aggregate::AsIs, t("As it is")),
    ];
    let buckets = vec![
        (None, t("Automatic")),
        (Some(Bucket::Year), t("Year")),
        (Some(Bucket::Quarter), t("Quarter")),
        (Some(Bucket::Month), t("Month")),
        (Some(Bucket::Week), t("Week")),
        (Some(Bucket::Day), t("Day")),
        (Some(Bucket::Hour), t("Hour")),
        (Some(Bucket::Exact), t("As it is")),
    ];
    let sorts = vec![
        (Sort::Usual, t("Automatic")),
        (Sort::Largest, t("Largest first")),
        (Sort::Smallest, t("Smallest first")),
        (Sort::Label, t("By label")),
    ];
    let aggregate = |it: &Design| it.shelves.get(&it.look.figure_shelf()?).map(|_| it.aggregate);
    view! {
        <ul class="chips" tabindex="0" aria-label=t("Fields to drag")>{chips}</ul>
        {setting(design, ("design-look", t("Chart")), looks, |it| Some(it.look), Design::set_look)}
        {move || look.get().shelves().iter().copied().map(&shelf).collect_view()}
        {setting(design, ("design-aggregate", t("Aggregate")), aggregates, aggregate, |it, value| it.aggregate = value)}
        {setting(design, ("design-bucket", t("Dates by")), buckets, |it| it.has_dates().then_some(it.bucket), |it, value| it.bucket = value)}
        {setting(design, ("design-sort", t("Sort")), sorts, |it| it.look.can_sort().then_some(it.sort), |it, value| it.sort = value)}
    }
}
