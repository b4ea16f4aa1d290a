//! The screen once there is work: tables at the side, the conversation and the board.

use leptos::prelude::*;

use super::SettingsOpen;
use super::board::{BoardView, Tabs};
use super::builder::{Meanings, StartBuilding};
use super::card::CardView;
use super::composer::Composer;
use super::designer::Designer;
use super::features::FeaturesPanel;
use super::inbox::InboxView;
use super::ledger::Approval;
use super::prepare::PreparePanel;
use super::profile::ProfilePanel;
use super::reading::ReadingPanel;
use super::settings::Settings;
use super::side::Side;
use crate::conversation::{Conversation, Task};
use crate::inbox::Inbox;
use crate::later::later;
use crate::locale::{self, t};
use crate::sources::Sources;
use crate::work::Work;

/// The views that are not in the page's first part.
#[derive(Clone, Copy)]
pub struct LaterViews {
    pub desk: fn() -> AnyView,
    pub dialogs: fn() -> AnyView,
}

impl LaterViews {
    pub fn awaited() -> RwSignal<Option<Self>> {
        let views = RwSignal::default();
        wasm_bindgen_futures::spawn_local(async move { views.set(Some(later_views().await)) });
        views
    }
}

later! {
    async fn later_views() -> LaterViews {
        asktab_resolver::prepare();
        LaterViews { desk: || view! { <Desk /> }.into_any(), dialogs: || view! { <Dialogs /> }.into_any() }
    }
}

#[component]
fn Desk() -> impl IntoView {
    let (work, inbox) = (expect_context::<Work>(), expect_context::<Inbox>());
    provide_context(Meanings::of(expect_context()));
    let (cards, wants_board) = (work.conversation.cards, RwSignal::new(false));
    let shows_board = Memo::new(move |_| wants_board.get() && !work.board.pins.read().is_empty());
    Effect::watch(
        move || (cards.track(), inbox.link.track()),
        move |_, _, _| wants_board.set(false),
        false,
    );
    view! {
        <div class="workspace">
            <Side />
            <main class="talk">
                <h1 class="unseen">"Asktab"</h1>
                <Tabs wants_board />
                <Show when=move || shows_board.get()><BoardView /></Show>
                <div class="cards" hidden=shows_board>
                    <div aria-live="polite">
                        <Show when=move || cards.read().is_empty() && inbox.link.read().is_none()><Ideas /></Show>
                        <For each=move || cards.get() key=|card| card.id.clone() let:card><CardView card /></For>
                        <InboxView />
                    </div>
                </div>
                <Composer />
            </main>
        </div>
    }
}

#[component]
fn Dialogs() -> impl IntoView {
    let SettingsOpen(settings) = expect_context();
    view! {
        <Settings open=settings />
        <Approval />
        <ReadingPanel />
        <ProfilePanel />
        <FeaturesPanel />
        <PreparePanel />
        <Designer />
    }
}

/// Questions that a click asks.
#[component]
pub fn Suggestions(questions: Vec<String>) -> impl IntoView {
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
    // With no table's statistics there would be nothing to suggest.
    let tables = sources.catalog.get_untracked().tables;
    if !tables.iter().any(|it| it.profiled.is_known()) {
        tables
            .iter()
            .rev()
            .max_by_key(|it| it.row_count)
            .inspect(|it| sources.look_into(it.name.clone()));
    }
    let suggestions = move || {
        let mut catalog = sources.described();
        let unknown = catalog.tables.extract_if(.., |it| !it.profiled.is_known());
        Vec::from_iter(unknown).iter().for_each(|it| catalog.remove(&it.name));
        let questions = asktab_resolver::suggestions(&catalog, locale::language_for(&catalog));
        view! { <Suggestions questions /> }
    };
    view! {
        <section class="ideas">
            <h2>{t("What would you like to know?")}</h2>
            <p class="muted">{t("Ask in English, Russian, Kazakh, Indonesian or Chinese, or start with one of these.")}</p>
            {suggestions}
            <div><StartBuilding /></div>
        </section>
    }
}
