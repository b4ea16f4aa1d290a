//! The screen. Text from a person, a file or a model is only ever set as text, or comes
//! escaped from the report's writer.

mod board;
mod builder;
mod card;
mod changes;
mod chart;
mod citations;
mod composer;
mod controls;
mod designer;
mod desk;
mod device;
mod dialog;
mod dictionary;
mod exports;
mod features;
mod grid;
mod inbox;
mod intake;
mod jobs;
mod joins;
mod ledger;
mod loads;
mod meaning;
mod overview;
mod places;
mod point;
mod prepare;
mod profile;
mod quality;
mod query;
mod reading;
mod report;
mod rows;
mod samples;
mod saving;
mod settings;
mod share;
mod side;
mod sql_editor;
mod steps;
mod trace;
mod welcome;

use asktab_llm::{Level, Provider};
use asktab_protocol::Language;
use leptos::prelude::*;
use leptos::{ev, html};

use self::designer::Designing;
use self::desk::LaterViews;
use self::dictionary::Proposed;
use self::features::Predicted;
use self::grid::Browsed;
use self::ledger::Ledger;
use self::overview::Suggestions;
use self::prepare::Prepared;
use self::profile::Taught;
use self::reading::Inspected;
use self::saving::{SavingBar, WorkspaceMenu};
use self::welcome::Welcome;
use crate::autosave::Autosave;
use crate::browser::is_served;
use crate::inbox::Inbox;
use crate::locale::{self, t, tf};
use crate::models::Models;
use crate::work::Work;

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

fn take_files(event: &ev::Event, take: impl FnOnce(&web_sys::FileList)) {
    let input: web_sys::HtmlInputElement = event_target(event);
    input.files().as_ref().map(take);
    // Without this, choosing the same file again would raise no event.
    input.set_value("");
}

#[component]
pub fn App() -> impl IntoView {
    let models = Models::new();
    let work = Work::new(models);
    let (autosave, picker) = (Autosave::new(work), NodeRef::new());
    provide_context(models);
    provide_context(work);
    provide_context(work.sources);
    provide_context(work.conversation);
    provide_context(work.board);
    provide_context(autosave);
    provide_context(Inbox::new(work, autosave));
    provide_context(LaterViews::awaited());
    provide_context(FilePicker(picker));
    provide_context(SettingsOpen(RwSignal::default()));
    provide_context(Inspected(RwSignal::default()));
    provide_context(Taught(RwSignal::default()));
    provide_context(Predicted(RwSignal::default()));
    provide_context(Prepared(RwSignal::default()));
    provide_context(Proposed(StoredValue::default()));
    provide_context(Browsed(RwSignal::default()));
    provide_context(Designing(RwSignal::default()));

    // The work lives above the views, so a new language only has them made again.
    let language = RwSignal::new(locale::language());
    let worded = move |view: fn() -> AnyView| move || language.with(|_| untrack(view));
    let said = move |phrase: fn() -> &'static str| move || language.with(|_| phrase());
    let switch = move |event| {
        let chosen = locale::language_of(&event_target_value(&event)).unwrap_or_default();
        locale::choose(chosen);
        language.set(chosen);
    };
    let option = |own: Language| view! { <option value=own.tag() lang=own.tag() selected=own == locale::language()>{own.own_name()}</option> };
    view! {
        <div class="shell" class:dragging=intake::listen(work) data-drop=said(|| if is_served() { t("Drop your files here") } else { t("Drop to read it in this tab") })>
            <header class="top row">
                <span class="brand"><img src="icon.svg" alt="" width="26" height="26" /><span>"Asktab"</span></span>
                {worded(|| view! { <Tools /> }.into_any())}
                <select data-testid="language" aria-label=said(|| t("Language")) on:change=switch>{Language::ALL.map(option)}</select>
                <input class="file-input" type="file" multiple tabindex="-1" aria-label=said(|| t("Files to read"))
                    data-testid="files" node_ref=picker on:change=move |event| take_files(&event, |files| work.add_files(files)) />
            </header>
            {worded(|| view! { <Screen /> }.into_any())}
        </div>
    }
}

#[component]
fn Tools() -> impl IntoView {
    let (models, SettingsOpen(settings)) = (expect_context::<Models>(), expect_context());
    let ledger = RwSignal::new(false);
    let model_name = move || {
        let chosen = models.preferences.read();
        chosen.provider.map_or(t("No model").to_owned(), |_| chosen.model.clone())
    };
    view! {
        <WorkspaceMenu />
        <button data-testid="ledger" on:click=move |_| ledger.set(true)>
            {move || tf("Sent: {0}", &[&models.ledger.read().len().to_string()])}
        </button>
        <button class="model clipped" data-testid="settings" title=t("Choose a model")
            on:click=move |_| settings.set(true)>{model_name}</button>
        <Ledger open=ledger />
    }
}

#[component]
fn Screen() -> impl IntoView {
    let (work, inbox) = (expect_context::<Work>(), expect_context::<Inbox>());
    let later = expect_context::<RwSignal<Option<LaterViews>>>();
    let shows_desk = Memo::new(move |_| {
        later.read().is_some() && (!work.is_empty() || inbox.link.read().is_some())
    });
    view! {
        <SavingBar />
        <Show when=move || shows_desk.get() fallback=Welcome>
            {later.get_untracked().map(|views| untrack(views.desk))}
        </Show>
        {move || later.get().map(|views| untrack(views.dialogs))}
    }
}

/// What leaves the tab with the present settings, in one sentence.
#[component]
fn Privacy() -> impl IntoView {
    let models = expect_context::<Models>();
    let statement = move || {
        let chosen = models.preferences.read();
        let sent = match (chosen.provider, chosen.level) {
            (None | Some(Provider::Device), _) if is_served() => {
                return t("Your data stays with the companion on this computer, and with your own databases.").into();
            }
            (None | Some(Provider::Device), _) => {
                return t("Nothing leaves this tab: no upload, no account, no tracking.").into();
            }
            (Some(Provider::Ollama), None) => {
                t("the column names and, if it runs on this computer, a few rows and passages")
            }
            (_, None | Some(Level::Schema)) => {
                t("the column names. Values in it become placeholders; other words go as typed")
            }
            (_, Some(Level::Summaries)) => t("the column names, ranges and small categories"),
            (_, Some(Level::Samples)) => {
                t("the column names, summaries, a few rows and the passages that a search finds")
            }
        };
        tf(
            "A question that the resolver cannot answer goes to {0}, with {1}.",
            &[&chosen.model, sent],
        )
    };
    view! { <p class="muted">{statement}</p> }
}
