//! The conditions that a chart's rows must meet.

use asktab_chart::{Design, Filter, Rows, Test};
use asktab_protocol::{ColumnRef, ColumnType, Distribution, Field};
use leptos::prelude::*;

use crate::locale::t;
use crate::sources::Sources;
use crate::views::controls::Pick;

#[component]
pub fn Filters(design: RwSignal<Design>, fields: Vec<Field>) -> impl IntoView {
    let (count, first) = (Memo::new(move |_| design.read().filters.len()), fields.first().cloned());
    let add = move |_| {
        design.write().filters.extend(first.clone().map(|field| Filter {
            field,
            test: Test::Is,
            value: String::new(),
        }))
    };
    view! {
        {move || (0..count.get()).map(|place| untrack(|| line(design, place, &fields))).collect_view()}
        <div><button class="quiet" data-testid="add-filter" on:click=add>{t("+ Add a filter")}</button></div>
    }
}

fn line(design: RwSignal<Design>, place: usize, fields: &[Field]) -> impl IntoView + use<> {
    let catalog = expect_context::<Sources>().catalog;
    // A line outlives its filter for a moment when that is removed.
    let start = design.read().filters[place].clone();
    let filter = Memo::new(move |_| design.read().filters.get(place).unwrap_or(&start).clone());
    let edit = move |change: &dyn Fn(&mut Filter)| {
        design.write().filters.get_mut(place).map_or((), change)
    };
    let tests = [
        (Test::Is, "="),
        (Test::IsNot, "≠"),
        (Test::AtLeast, "≥"),
        (Test::AtMost, "≤"),
        (Test::Contains, t("contains")),
        (Test::Blank, t("is blank")),
        (Test::Filled, t("is not blank")),
    ];
    let input_type = move || match (filter.read().test, filter.read().field.kind) {
        (Test::Contains, _) | (_, ColumnType::Text | ColumnType::Boolean) => "text",
        (_, ColumnType::Number) => "number",
        (_, ColumnType::Date | ColumnType::Datetime) => "date",
    };
    let common_values = move || {
        let Rows::Table(table) = design.get().rows else { return None };
        let at = ColumnRef::new(table, filter.get().field.name);
        let Distribution::Top(top) = catalog.read().column(&at)?.stats.distribution.clone() else {
            return None;
        };
        Some(
            top.into_iter()
                .map(|(value, _)| view! { <option value=value></option> })
                .collect_view(),
        )
    };
    view! {
        <div class="filter" role="group" aria-label=t("Filter")>
            <Pick label=t("Field") id="filter-field" options=fields.iter().map(|it| (it.clone(), it.name.clone())).collect()
                chosen=Signal::derive(move || filter.get().field)
                on_pick=move |field: Field| edit(&|it| (it.field, it.value) = (field.clone(), String::new())) />
            <Pick label=t("Condition") id="filter-test" options=tests.map(|(test, text)| (test, text.to_owned())).into()
                chosen=Signal::derive(move || filter.read().test) on_pick=move |test| edit(&|it| it.test = test) />
            <button class="quiet" aria-label=t("Remove") on:click=move |_| drop(design.write().filters.remove(place))>"✕"</button>
            <input data-testid="filter-value" aria-label=t("Value") type=input_type step="any" spellcheck="false" list=format!("values-{place}")
                hidden=move || matches!(filter.read().test, Test::Blank | Test::Filled) prop:value=move || filter.get().value
                on:change=move |event| edit(&|it| it.value = event_target_value(&event)) />
            <datalist id=format!("values-{place}")>{common_values}</datalist>
        </div>
    }
}
