//! A table's steps, and the form that adds one.

use asktab_analyst::describe_step;
use asktab_protocol::{Applied, ColumnType, Step, Table};
use asktab_workspace::Edit;
use leptos::prelude::*;

use super::controls::Pick;
use super::dialog::TableDialog;
use crate::locale::{language, t};
use crate::sources::Sources;

/// The name of the table whose panel is open.
#[derive(Clone, Copy)]
pub struct Prepared(pub RwSignal<Option<String>>);

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Formula,
    Spellings,
    Merge,
    Rules,
    Split,
    Deduplicate,
}

#[component]
pub fn PreparePanel() -> impl IntoView {
    let Prepared(name) = expect_context();
    view! { <TableDialog title=t("Prepare") name form=|table| view! { <Form table /> }.into_any() /> }
}

fn step(kind: Kind, column: String, name: String, text: &str) -> Step {
    let lines = || text.lines().map(str::trim).filter(|it| !it.is_empty());
    match kind {
        Kind::Formula => Step::Formula { name, formula: text.to_owned() },
        Kind::Spellings => Step::Spellings { column },
        Kind::Merge => {
            Step::Merge { column, values: lines().map(str::to_owned).collect(), into: name }
        }
        Kind::Rules => {
            // A line with no category gives a rule with no words, which the engine refuses.
            let rule = |line: &str| {
                line.rsplit_once(['=', '→'])
                    .map(|(words, category)| (words.trim().to_owned(), category.trim().to_owned()))
                    .unwrap_or_default()
            };
            let (rest, rules): (Vec<_>, _) = lines().map(rule).partition(|it| it.0 == "*");
            Step::Rules { column, name, rules, otherwise: rest.into_iter().next().map(|it| it.1) }
        }
        Kind::Split => Step::Split { column, separator: text.to_owned(), names: Vec::new() },
        Kind::Deduplicate => {
            Step::Deduplicate { columns: Vec::from_iter((!column.is_empty()).then_some(column)) }
        }
    }
}

#[component]
fn Form(table: Table) -> impl IntoView {
    let (sources, Prepared(open)) = (expect_context::<Sources>(), expect_context());
    let own = StoredValue::new(table.name);
    let table = Memo::new(move |_| {
        sources.catalog.read().table(&own.read_value()).cloned().unwrap_or_default()
    });
    let (kind, column, name, text) = (
        RwSignal::new(Kind::Formula),
        RwSignal::new(String::new()),
        RwSignal::new(String::new()),
        RwSignal::new(String::new()),
    );
    let kinds = [
        (Kind::Formula, t("Add a formula column")),
        (Kind::Spellings, t("Merge spellings of one value")),
        (Kind::Merge, t("Merge values that I name")),
        (Kind::Rules, t("Set a category by words")),
        (Kind::Split, t("Split a column")),
        (Kind::Deduplicate, t("Remove duplicates")),
    ];
    let columns = Memo::new(move |_| {
        let (table, is_any) = (table.read(), kind.get() == Kind::Deduplicate);
        let names = table
            .columns
            .iter()
            .filter(|it| is_any || it.kind == ColumnType::Text)
            .map(|it| (it.name.clone(), it.name.clone()));
        Vec::from_iter(
            is_any.then(|| (String::new(), t("All columns").to_owned())).into_iter().chain(names),
        )
    });
    let chosen = Signal::derive(move || {
        let columns = columns.read();
        columns
            .iter()
            .find(|it| it.0 == *column.read())
            .or(columns.first())
            .map(|it| it.0.clone())
            .unwrap_or_default()
    });
    let labels = move || match kind.get() {
        Kind::Formula => [Some(t("Name")), Some(t("Formula, such as Revenue - Cost"))],
        Kind::Merge => {
            [Some(t("The value to keep")), Some(t("The values to merge, one on each line"))]
        }
        Kind::Rules => {
            [Some(t("Name")), Some(t("Rules, one on each line, such as uber = Transport"))]
        }
        Kind::Split => [None, Some(t("Separator"))],
        Kind::Spellings | Kind::Deduplicate => [None, None],
    };
    let add = move |_| {
        let step = step(
            kind.get_untracked(),
            chosen.get_untracked(),
            name.get_untracked(),
            &text.get_untracked(),
        );
        let step =
            asktab_analyst::typed_step(step, &own.read_value(), &untrack(|| sources.described()));
        sources.edit_table(&own.get_value(), |table| Edit::AddStep { table, step });
    };
    let listed = move |(place, applied): (usize, Applied)| {
        let undo = move |click: leptos::ev::MouseEvent| {
            // The second half of a double click would take the next step too.
            if click.detail() < 2 {
                sources.edit_table(&own.get_value(), |table| Edit::RemoveStep { table, place });
            }
        };
        let only_in =
            (!applied.only_in.is_empty()).then(|| format!("{}: ", applied.only_in.join(", ")));
        view! {
            <li data-testid="step">
                <div class="row">
                    <details class="grow"><summary>{only_in}{describe_step(&applied, language())}</summary><pre class="code" tabindex="0">{applied.sql}</pre></details>
                    <button class="quiet" data-testid="undo-step" disabled=move || !sources.loads.read().is_empty() on:click=undo>{t("Undo")}</button>
                </div>
            </li>
        }
    };
    view! {
        <p class="muted">{t("Steps change the table and never its file. They are saved, and repeated on a newer file with the same columns.")}</p>
        <ol class="recipe">{move || table.get().steps.into_iter().enumerate().map(listed).collect_view()}</ol>
        <div class="fields">
            <label class="field"><span>{t("Step")}</span>
                <Pick label=t("Step") id="step-kind" options=Vec::from(kinds.map(|it| (it.0, it.1.to_owned()))) chosen=kind on_pick=move |it| { kind.set(it); column.set(String::new()) } />
            </label>
            <label class="field" hidden=move || kind.get() == Kind::Formula><span>{t("Column")}</span>
                {move || view! { <Pick label=t("Column") id="step-column" options=columns.get() chosen on_pick=move |it| column.set(it) /> }}
            </label>
            <label class="field" hidden=move || labels()[0].is_none()><span>{move || labels()[0]}</span><input data-testid="step-name" bind:value=name /></label>
        </div>
        <label class="field" hidden=move || labels()[1].is_none()><span>{move || labels()[1]}</span><textarea rows="3" data-testid="step-text" spellcheck="false" bind:value=text></textarea></label>
        {move || sources.problems.get().into_iter().map(|it| view! { <p class="notice error" role="alert">{it}</p> }).collect_view()}
        <div class="row actions">
            <button data-testid="close-steps" on:click=move |_| open.set(None)>{t("Close")}</button>
            <button class="primary" data-testid="add-step" disabled=move || !sources.loads.read().is_empty() on:click=add>{t("Add")}</button>
        </div>
    }
}
