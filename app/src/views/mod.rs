//! The screen. Text from a person, a file or a model is only ever set as text.

mod card;
mod chart;
mod composer;
mod dialog;
mod download;
mod joins;
mod ledger;
mod loads;
mod profile;
mod quality;
mod query;
mod reading;
mod rows;
mod settings;
mod side;
mod trace;
mod welcome;

use asktab_llm::{Level, Provider};
use leptos::prelude::*;
use leptos::{ev, html};

use self::card::CardView;
use self::composer::Composer;
use self::ledger::{Approval, Ledger};
use self::profile::{ProfilePanel, Taught};
use self::reading::{Inspected, ReadingPanel};
use self::settings::Settings;
use self::side::Side;
use self::welcome::Welcome;
use crate::conversation::{Conversation, Task};
use crate::models::Models;
use crate::sources::Sources;

/// Opens the browser's file chooser.
#[derive(Clone, Copy)]
struct FilePicker(NodeRef<html::Input>);

impl FilePicker {
    fn open(self) {
        self.0.get_untracked().inspect(|input| input.click());
    }
}

#[derive(Clone, Copy)]
struct SettingsOpen(RwSignal<bool>);

#[component]
pub fn App() -> impl IntoView {
    let (sources, models) = (Sources::new(), Models::new());
    let conversation = Conversation::new(sources, models);
    let (picker, settings, ledger) = (NodeRef::new(), RwSignal::new(false), RwSignal::new(false));
    provide_context(sources);
    provide_context(models);
    provide_context(conversation);
    provide_context(FilePicker(picker));
    provide_context(SettingsOpen(settings));
    provide_context(Inspected(RwSignal::default()));
    provide_context(Taught(RwSignal::default()));

    let dragging = RwSignal::new(false);
    let carries_files = |event: &ev::DragEvent| {
        event.data_transfer().is_some_and(|it| it.types().includes(&"Files".into(), 0))
    };
    window_event_listener(ev::dragover, move |event| {
        if carries_files(&event) {
            event.prevent_default();
            dragging.set(true);
        }
    });
    window_event_listener(ev::dragleave, move |_| dragging.set(false));
    window_event_listener(ev::drop, move |event| {
        dragging.set(false);
        if let Some(files) =
            event.data_transfer().and_then(|it| it.files()).filter(|it| it.length() > 0)
        {
            event.prevent_default();
            sources.add_files(&files);
        }
    });
    // Cells from a spreadsheet come as lines with tabs. In a text field, only those make a table.
    window_event_listener(ev::paste, move |event| {
        let text = event
            .clipboard_data()
            .and_then(|it| it.get_data("text/plain").ok())
            .unwrap_or_default();
        let is_in = |selector| {
            event_target::<web_sys::Element>(&event).closest(selector).is_ok_and(|it| it.is_some())
        };
        let lines: Vec<&str> = text.lines().take(2).collect();
        let has_cells = lines.iter().all(|line| line.contains('\t'));
        if lines.len() == 2 && !is_in("textarea, dialog") && (has_cells || !is_in("input")) {
            event.prevent_default();
            sources.add_text("pasted.tsv", &text);
        }
    });
    let on_chosen = move |event: ev::Event| {
        let input: web_sys::HtmlInputElement = event_target(&event);
        input.files().inspect(|files| sources.add_files(files));
        // Without this, choosing the same file again would raise no event.
        input.set_value("");
    };
    let model_name = move || {
        let chosen = models.preferences.read();
        chosen.provider.map_or("No model".to_owned(), |_| chosen.model.clone())
    };
    let has_work =
        move || !sources.catalog.read().tables.is_empty() || !conversation.cards.read().is_empty();

    view! {
        <div class="shell" class:dragging=dragging>
            <header class="top row">
                <span class="brand"><img src="icon.svg" alt="" width="26" height="26" />"Asktab"</span>
                <button data-testid="ledger" on:click=move |_| ledger.set(true)>
                    "Sent: "{move || models.ledger.read().len()}
                </button>
                <button class="model clipped" data-testid="settings" title="Choose a model"
                    on:click=move |_| settings.set(true)>{model_name}</button>
            </header>
            <input class="file-input" type="file" multiple tabindex="-1" aria-label="Files to read"
                data-testid="files" node_ref=picker on:change=on_chosen />
            <Show when=has_work fallback=Welcome>
                <div class="workspace">
                    <Side />
                    <main class="talk">
                        <div class="cards">
                            <div aria-live="polite">
                                <Show when=move || conversation.cards.read().is_empty()><Ideas /></Show>
                                <For each=move || conversation.cards.get() key=|card| card.id let:card>
                                    <CardView card />
                                </For>
                            </div>
                        </div>
                        <Composer />
                    </main>
                </div>
            </Show>
            <Settings open=settings />
            <Ledger open=ledger />
            <Approval />
            <ReadingPanel />
            <ProfilePanel />
        </div>
    }
}

/// Questions that a click asks.
#[component]
fn Suggestions(questions: Vec<String>) -> impl IntoView {
    let conversation = expect_context::<Conversation>();
    let chip = |question: String| {
        let label = question.clone();
        let ask = move |_| conversation.start(question.clone(), Task::Ask);
        view! { <button class="chip" data-testid="suggestion" on:click=ask>{label}</button> }
    };
    view! { <div class="row">{questions.into_iter().map(chip).collect_view()}</div> }
}

#[component]
fn Ideas() -> impl IntoView {
    let sources = expect_context::<Sources>();
    let suggestions = move || {
        let catalog = sources.described();
        let questions =
            asktab_resolver::suggestions(&catalog, asktab_resolver::language_of_headers(&catalog));
        view! { <Suggestions questions /> }
    };
    view! {
        <section class="ideas">
            <h1>"What would you like to know?"</h1>
            <p class="muted">"Ask in English, Russian, Kazakh, Indonesian or Chinese, or start with one of these."</p>
            {suggestions}
        </section>
    }
}

/// What leaves the tab with the present settings, in one sentence.
#[component]
fn Privacy() -> impl IntoView {
    let models = expect_context::<Models>();
    let statement = move || {
        let chosen = models.preferences.read();
        let sent = match (chosen.provider, chosen.level) {
            (None, _) => {
                return "Nothing leaves this tab: no upload, no account, no tracking.".into();
            }
            (Some(Provider::Ollama), None) => {
                "the column names and, if it runs on this computer, a few rows"
            }
            (_, None | Some(Level::Schema)) => {
                "the column names. Values in it become placeholders; other words go as typed"
            }
            (_, Some(Level::Summaries)) => "the column names, ranges and small categories",
            (_, Some(Level::Samples)) => "the column names, summaries and a few rows",
        };
        format!("A question that the resolver cannot answer goes to {}, with {sent}.", chosen.model)
    };
    view! { <p class="muted">{statement}</p> }
}
