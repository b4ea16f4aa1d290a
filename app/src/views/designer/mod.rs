//! The chart editor: shelves at the side, and the chart that they give.

mod filters;
mod shelves;

use std::sync::Arc;

use asktab_analyst::{Answer, Status};
use asktab_chart::{Design, Rows, Unfit};
use asktab_protocol::Field;
use futures::future::{AbortHandle, abortable};
use leptos::prelude::*;
use wasm_bindgen_futures::spawn_local;

use self::filters::Filters;
use self::shelves::{Shelves, shelf_name};
use super::chart::Picture;
use super::controls::Pick;
use super::dialog::Dialog;
use super::sql_editor::coloured;
use crate::conversation::{Conversation, with_no_model};
use crate::locale::{self, t, tf, tm};
use crate::sources::Sources;

/// The design that the editor opens with, and the answer that it was opened from.
#[derive(Clone, Copy)]
pub struct Designing(pub RwSignal<Option<(Design, Option<Arc<Answer>>)>>);

#[component]
pub fn Designer() -> impl IntoView {
    let Designing(designing) = expect_context();
    view! {
        <Dialog title=t("Chart editor") is_wide=true open=Signal::derive(move || designing.read().is_some())
            on_dismiss=move |()| designing.set(None)>
            {designing.get_untracked().map(|(start, from)| view! { <Form start from /> })}
        </Dialog>
    }
}

/// The chart, or what keeps the design from giving one.
type Preview = Result<Arc<Answer>, String>;

fn explained(unfit: Unfit, design: &Design) -> String {
    match unfit {
        Unfit::Empty(shelf) => tf("Put a field on “{0}”.", &[shelf_name(shelf, design.look)]),
        Unfit::NotNumber(column) => {
            tf("“{0}” holds no numbers. Choose another field, or count its values.", &[&column])
        }
        Unfit::NotAdditive => {
            t("Only sums and counts can be stacked or sliced. Choose one of those, or plain bars.")
                .to_owned()
        }
        Unfit::Value { column, text } => {
            tf("“{0}” is no value that “{1}” can hold.", &[&text, &column])
        }
    }
}

/// Runs the design at each change. Ending a query ends the worker, so a change waits for the last.
fn preview(
    design: RwSignal<Design>,
    sources: Sources,
) -> (RwSignal<Option<Preview>>, RwSignal<Option<AbortHandle>>) {
    let (shown, running) = (RwSignal::new(None), RwSignal::new(None::<AbortHandle>));
    Effect::new(move || {
        design.track();
        if running.read_untracked().is_some() {
            return;
        }
        let (run, cancel) = abortable(async move {
            while let Some(wanted) = design.try_get_untracked() {
                let made =
                    with_no_model(sources, async |it| it.design(&wanted, locale::language()).await)
                        .await;
                if design.try_get_untracked().as_ref() == Some(&wanted) {
                    return made.map_err(|unfit| explained(unfit, &wanted));
                }
            }
            Err(String::new())
        });
        running.set(Some(cancel));
        spawn_local(async move {
            let made = run.await.unwrap_or_else(|_| Err(t("Cancelled.").to_owned()));
            shown.try_set(Some(made.and_then(|it| {
                if it.status == Status::Answered { Ok(Arc::new(it)) } else { Err(tm(it.text)) }
            })));
            running.try_set(None);
            sources.wake();
        });
    });
    (shown, running)
}

#[component]
fn Form(start: Design, from: Option<Arc<Answer>>) -> impl IntoView {
    let (sources, conversation, Designing(designing)) =
        (expect_context::<Sources>(), expect_context::<Conversation>(), expect_context());
    let mut offered: Vec<(Rows, String, Vec<Field>)> = Vec::new();
    if let (Rows::Query(_), Some(answer)) = (&start.rows, from) {
        // A chart that was made here has only the fields that it used.
        let columns = match &answer.design {
            Some(design) => design.fields(),
            None => answer.drawn().map(|rows| rows.columns.clone()).unwrap_or_default(),
        };
        offered.push((start.rows.clone(), t("This answer's rows").to_owned(), columns));
    }
    for table in sources.catalog.get_untracked().tables {
        let columns =
            table.columns.into_iter().map(|it| Field { name: it.name, kind: it.kind }).collect();
        offered.push((Rows::Table(table.name.clone()), table.name, columns));
    }
    let options = offered.iter().map(|(rows, label, _)| (rows.clone(), label.clone())).collect();
    let fields_of = StoredValue::new(offered);
    let fields_of = move |rows: &Rows| {
        fields_of
            .read_value()
            .iter()
            .find(|it| it.0 == *rows)
            .map(|it| it.2.clone())
            .unwrap_or_default()
    };
    let design = RwSignal::new(start);
    let rows = Memo::new(move |_| design.read().rows.clone());
    let set_rows = move |rows: Rows| design.write().set_rows(&fields_of(&rows), rows);
    let (shown, running) = preview(design, sources);
    let picture = move || {
        match shown.get()? {
        Err(hint) => Some(view! { <p class="notice" role="status" data-testid="design-hint">{hint}</p> }.into_any()),
        Ok(answer) => Some(view! {
            {answer.warnings.iter().map(|text| view! { <p class="notice warning">{tm(text)}</p> }).collect_view()}
            {answer.notes.iter().map(|text| view! { <p class="muted">{tm(text)}</p> }).collect_view()}
            {answer.drawn().is_some_and(|it| it.row_count == 0).then(|| view! { <p class="notice">{t("No row passes the filters.")}</p> })}
            <Picture answer=answer.clone() kind=RwSignal::default() on_point=None />
            <pre class="code" data-testid="design-sql" tabindex="0">{coloured(answer.result.as_ref().map_or("", |it| &it.sql), None)}</pre>
        }.into_any()),
    }
    };
    let finished = move || shown.get()?.ok().filter(|_| running.read().is_none());
    let keep = move |_| {
        let Some((answer, spec)) =
            untrack(finished).and_then(|it| Some((it.clone(), it.chart.clone()?)))
        else {
            return;
        };
        let labels: Vec<&str> = [&spec.x]
            .into_iter()
            .chain(&spec.series)
            .chain(&spec.facet)
            .map(String::as_str)
            .collect();
        let title = tf("{0} by {1}", &[&spec.y[spec.y.len() / 2], &labels.join(", ")]);
        conversation.show(title, (*answer).clone());
        designing.set(None);
    };
    let close = move |_| {
        running.get_untracked().inspect(|it| it.abort());
        designing.set(None);
    };
    view! {
        <div class="designer">
            <div class="shelves">
                <label class="field"><span>{t("Data")}</span><Pick label=t("Data") id="design-rows" options chosen=rows on_pick=set_rows /></label>
                {move || {
                    let fields = fields_of(&rows.get());
                    view! { <Shelves design fields=fields.clone() /><Filters design fields /> }
                }}
            </div>
            <div class="preview" data-testid="design-preview" aria-busy=move || running.read().is_some().to_string()>{picture}</div>
        </div>
        <div class="row actions">
            <span class="spinner" hidden=move || running.read().is_none()></span>
            <button on:click=close>{t("Cancel")}</button>
            <button class="primary" data-testid="keep-design" disabled=move || finished().is_none() on:click=keep>{t("Add to the conversation")}</button>
        </div>
    }
}
