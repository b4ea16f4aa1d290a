//! A link that waits for the receiver's own tables.

use std::sync::Arc;

use asktab_protocol::{Catalog, Need};
use asktab_workspace::{Mapping, Permalink, StandIn, can_stand_in};
use leptos::prelude::*;

use super::FilePicker;
use super::board::{BoardContents, board_name};
use super::card::shown_on_load;
use super::chart::Picture;
use super::controls::Pick;
use super::rows::Rows;
use super::share::needs_text;
use super::sql_editor::coloured;
use crate::inbox::{Inbox, Received};
use crate::locale::{t, tf, tm};
use crate::sources::Sources;

#[component]
pub fn InboxView() -> impl IntoView {
    let inbox = expect_context::<Inbox>();
    move || {
        let (id, content) = match inbox.link.get()? {
            Err(error) => (
                "link-card",
                view! { <p class="notice error" role="alert">{tm(error)}</p> }.into_any(),
            ),
            Ok(Received::Answer(link)) => (
                if link.result.is_some() { "answer" } else { "link-card" },
                view! { <SentAnswer link=link.clone() /><OwnFile needs=link.needs.clone() /> }.into_any(),
            ),
            Ok(Received::Board(link)) => (
                "link-card",
                view! { <h2>{board_name(&link.name)}</h2><BoardContents link=(*link).clone() /><OwnFile needs=link.needs.clone() /> }.into_any(),
            ),
        };
        Some(view! {
            <article class="card" data-testid=id node_ref=shown_on_load()>
                {content}
                <footer class="row">
                    <span class="muted grow">{t("From a link")}</span>
                    <button class="quiet" on:click=move |_| inbox.dismiss()>{t("Dismiss")}</button>
                </footer>
            </article>
        })
    }
}

#[component]
fn SentAnswer(link: Arc<Permalink>) -> impl IntoView {
    let sent = link.senders_answer().map(Arc::new);
    let findings = sent.clone().map(|answer| {
        view! {
            <p class="notice warning" data-testid="senders">
                {t("These are the sender's figures, as the link holds them. Nothing here has checked them.")}
            </p>
            <p class="sentence">{answer.text.clone()}</p>
            <Picture answer kind=RwSignal::default() on_point=None />
        }
    });
    view! {
        <h2>{link.question.clone()}</h2>
        {link.reading.clone().map(|it| view! { <p class="muted reading">{it}</p> })}
        {findings}
        <div class="evidence">
            {sent.map(|answer| view! { <Rows answer /> })}
            <section>
                <div class="row"><h3 class="caption">"SQL"</h3></div>
                <pre class="code" data-testid="answer-sql" tabindex="0">{coloured(&link.sql, None)}</pre>
            </section>
        </div>
    }
}

#[component]
fn OwnFile(needs: Vec<Need>) -> impl IntoView {
    let (sources, picker) = (expect_context::<Sources>(), expect_context::<FilePicker>());
    let wanted = tf("It needs {0}", &[&needs_text(&needs)]);
    let form = move || {
        let catalog = sources.catalog.get();
        (!catalog.tables.is_empty()).then(|| view! { <MappingForm needs=needs.clone() catalog /> })
    };
    view! {
        <button class="drop" on:click=move |_| picker.open()>
            <strong>{t("Drop your own file to run it")}</strong>
            <span class="muted">{wanted}</span>
        </button>
        {form}
    }
}

fn choices<'a>(names: impl Iterator<Item = &'a String>) -> Vec<(Option<String>, String)> {
    [(None, "–".to_owned())]
        .into_iter()
        .chain(names.map(|name| (Some(name.clone()), name.clone())))
        .collect()
}

#[component]
fn MappingForm(needs: Vec<Need>, catalog: Catalog) -> impl IntoView {
    let inbox = expect_context::<Inbox>();
    let (mapping, catalog) =
        (RwSignal::new(Mapping::guess(&needs, &catalog)), StoredValue::new(catalog));
    let table = |(place, need): (usize, &Need)| {
        let (label, need) = (need.table.clone(), StoredValue::new(need.clone()));
        let chosen = Memo::new(move |_| mapping.read().0[place].table.clone());
        let on_pick = move |name: Option<String>| {
            let table = name.and_then(|name| catalog.read_value().table(&name).cloned());
            mapping.write().0[place] = table
                .map_or_else(StandIn::default, |it| StandIn::by_names(&need.read_value(), &it));
        };
        let columns = move || {
            let table = catalog.read_value().table(&chosen.get()?)?.clone();
            let column = |(at, needed): (usize, &asktab_protocol::Field)| {
                let options = choices(
                    table.columns.iter().filter(|it| can_stand_in(it, needed)).map(|it| &it.name),
                );
                let chosen = Signal::derive(move || {
                    mapping.read().0[place].columns.get(at).cloned().flatten()
                });
                view! {
                    <li><label>
                        <span class="clipped">{needed.name.clone()}<span class="muted">" · "{tm(needed.kind.name())}</span></span>
                        <Pick label=needed.name.clone() id="map-column" options chosen
                            on_pick=move |name| mapping.write().0[place].columns[at] = name />
                    </label></li>
                }
            };
            Some(need.read_value().columns.iter().enumerate().map(column).collect_view())
        };
        let options = choices(catalog.read_value().tables.iter().map(|it| &it.name));
        view! {
            <li><label><strong class="clipped">{label.clone()}</strong><Pick label id="map-table" options chosen on_pick /></label></li>
            {columns}
        }
    };
    let tables = needs.iter().enumerate().map(table).collect_view();
    view! {
        <section>
            <h3 class="caption">{t("Which of your columns are these?")}</h3>
            <ul class="types">{tables}</ul>
            <button class="primary" data-testid="run-link" disabled=move || !mapping.read().is_complete()
                on:click=move |_| inbox.run(&mapping.get_untracked())>{t("Run")}</button>
        </section>
    }
}
