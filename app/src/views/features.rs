//! The form that starts a search for features, and what the search found.

use std::time::Duration;

use asktab_analyst::{AsOf, Feature, FeatureSearch, Features};
use asktab_protocol::Table;
use leptos::prelude::*;

use super::controls::{Outcome, Pick};
use super::dialog::TableDialog;
use super::exports::Exporter;
use crate::conversation::{Conversation, Task};
use crate::locale::{t, tf};
use crate::sources::Sources;

/// The name of the table whose form is open.
#[derive(Clone, Copy)]
pub struct Predicted(pub RwSignal<Option<String>>);

#[component]
pub fn FeaturesPanel() -> impl IntoView {
    let Predicted(name) = expect_context();
    view! { <TableDialog title=t("Find what predicts a yes or no") name form=|table| view! { <Form table /> }.into_any() /> }
}

#[component]
fn Form(table: Table) -> impl IntoView {
    let (sources, conversation, Predicted(open)) =
        (expect_context::<Sources>(), expect_context::<Conversation>(), expect_context());
    let catalog = sources.catalog.get_untracked();
    // A target is usually the last column with two values.
    let target = table.columns.iter().max_by_key(|it| it.stats.distinct == Some(2))?;
    let plain = FeatureSearch::new(&table.name, &target.name);
    let wanted = RwSignal::new(FeatureSearch {
        test: plain.likely_test(&catalog).map(str::to_owned),
        ..plain
    });
    let names = || table.columns.iter().map(|it| it.name.clone());
    let others = catalog
        .tables
        .iter()
        .filter(|it| it.name != table.name)
        .map(|it| (Some(it.name.clone()), it.name.clone()));
    let tests = Vec::from_iter([(None, t("None").to_owned())].into_iter().chain(others));
    let usual =
        [(AsOf::Found, t("Automatic").to_owned()), (AsOf::Never, t("Count all events").to_owned())];
    let may_be_dates = table.columns.iter().filter(|it| {
        it.kind.is_temporal() || (it.stats.whole && it.stats.min.as_f64() > Some(1e4))
    });
    let dates = Vec::from_iter(
        usual
            .into_iter()
            .chain(may_be_dates.map(|it| (AsOf::Column(it.name.clone()), it.name.clone()))),
    );
    let exclusion = |name: String| {
        let label = name.clone();
        let toggle = move |event| {
            let excluded = &mut wanted.write().excluded;
            excluded.retain(|it| *it != name);
            excluded.extend(event_target_checked(&event).then(|| name.clone()));
        };
        view! { <label class="option"><input type="checkbox" on:change=toggle />{label}</label> }
    };
    let on_budget = move |event| {
        let seconds =
            event_target_value(&event).parse().unwrap_or(FeatureSearch::BUDGET_SECONDS).max(1);
        wanted.write().budget = Duration::from_secs(seconds.into());
    };
    let start = move |_| {
        let wanted = wanted.get_untracked();
        conversation.start(
            tf("Features that predict {0}", &[&wanted.target]),
            Task::Features(wanted.into()),
        );
        open.set(None);
    };
    let (targets, exclusions) =
        (Vec::from_iter(names().map(|it| (it.clone(), it))), names().map(exclusion).collect_view());
    Some(view! {
        <p class="muted">{t("Looks through this table and those linked to it for up to five new columns that improve the prediction.")}</p>
        <div class="fields">
            <label class="field"><span>{t("Target")}</span>
                <Pick label=t("Target") id="target" options=targets chosen=Signal::derive(move || wanted.get().target) on_pick=move |it| wanted.write().target = it />
            </label>
            <label class="field"><span>{t("Test table")}</span>
                <Pick label=t("Test table") id="test-table" options=tests chosen=Signal::derive(move || wanted.get().test) on_pick=move |it| wanted.write().test = it />
            </label>
            <label class="field"><span>{t("Use only events before")}</span>
                <Pick label=t("Use only events before") id="as-of" options=dates chosen=Signal::derive(move || wanted.get().as_of) on_pick=move |it| wanted.write().as_of = it />
            </label>
            <label class="field"><span>{t("Seconds, at most")}</span>
                <input data-testid="budget" type="number" min="1" value=FeatureSearch::BUDGET_SECONDS on:input=on_budget />
            </label>
        </div>
        <details><summary class="muted">{t("Leave out columns that are not known before the outcome")}</summary><div class="row">{exclusions}</div></details>
        <label class="option">
            <input type="checkbox" on:change=move |event| wanted.write().keeps_leaks = event_target_checked(&event) />
            {t("Keep columns that seem to give the target away")}
        </label>
        <div class="row actions">
            <button on:click=move |_| open.set(None)>{t("Close")}</button>
            <button class="primary" data-testid="find-features" on:click=start>{t("Search")}</button>
        </div>
    })
}

#[component]
pub fn FoundFeatures(features: Features) -> impl IntoView {
    let exporter = Exporter::new();
    let file = |(name, extension): (&'static str, &asktab_protocol::Extension)| {
        let extension = extension.clone();
        let save = move |_| exporter.save_extended(name, extension.clone());
        view! { <button data-testid=name on:click=save>{tf("Download {0}", &[name])}</button> }
    };
    let feature = |Feature { name, meaning, sql }: Feature| {
        view! {
            <li data-testid="feature">
                <details>
                    <summary><strong>{name}</strong>" "<span class="muted">{meaning}</span></summary>
                    <pre class="code" tabindex="0">{sql}</pre>
                </details>
            </li>
        }
    };
    let title = if features.verdict.has_lift {
        t("New columns")
    } else {
        t("The best that were tried, with no measured gain")
    };
    (!features.found.is_empty()).then(|| {
        view! {
            <section class="features">
                <h3 class="caption">{title}</h3>
                <ol>{features.found.iter().cloned().map(feature).collect_view()}</ol>
                <div class="row">{features.files().map(file).collect_view()}</div>
                <Outcome of=exporter.outcome />
            </section>
        }
    })
}
