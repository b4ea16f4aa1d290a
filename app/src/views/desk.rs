//! The screen once there is work: tables at the side, the conversation and the board.

use leptos::prelude::*;

use super::SettingsOpen;
use super::board::{BoardView, Tabs};
use super::builder::Meanings;
use super::card::CardView;
use super::composer::Composer;
use super::designer::Designer;
use super::features::FeaturesPanel;
use super::grid::GridPanel;
use super::inbox::InboxView;
use super::ledger::Approval;
use super::overview::Overview;
use super::prepare::PreparePanel;
use super::profile::ProfilePanel;
use super::reading::ReadingPanel;
use super::settings::Settings;
use super::side::Side;
use crate::inbox::Inbox;
use crate::later::later;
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
    let (cards, shows_board) = (work.conversation.cards, work.board.is_open);
    let arrivals = Memo::new(move |_| {
        (cards.read().last().map(|it| it.id.clone()), inbox.link.read().is_some())
    });
    let on_arrival = move |new: &(_, bool), old: Option<&(_, bool)>, _| {
        shows_board.update(|it| *it &= !new.1 && old.is_some_and(|it| it.0 == new.0));
    };
    Effect::watch(move || arrivals.get(), on_arrival, false);
    view! {
        <div class="workspace">
            <Side />
            <main class="talk">
                <h1 class="unseen">"Asktab"</h1>
                <Tabs />
                <Show when=move || shows_board.get()><BoardView /></Show>
                <div class="cards" hidden=shows_board>
                    <div aria-live="polite">
                        <Show when=move || !shows_board.get() && cards.read().is_empty() && inbox.link.read().is_none()><Overview /></Show>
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
        <GridPanel />
    }
}
