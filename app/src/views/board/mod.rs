//! The pinned answers as a dashboard.

mod figure;
mod filters;
mod sending;
mod tile;

use asktab_analyst::{Answer, Status};
use leptos::prelude::*;
use leptos::{ev, html};

use self::filters::FilterBar;
use self::sending::Sending;
use self::tile::TileView;
use super::builder::Meanings;
use super::dialog::Dialog;
use crate::board::Board;
use crate::card::Card;
use crate::locale::t;

pub use self::figure::Headlines;
pub use self::filters::Chips;
pub use self::sending::BoardContents;

#[component]
pub fn Tabs() -> impl IntoView {
    let board @ Board { pins, is_open, .. } = expect_context();
    let count = move || Some(pins.read().len()).filter(|it| *it > 0).map(|it| format!(" · {it}"));
    view! {
        <nav class="tabs row">
            <button class="quiet" data-testid="show-conversation" aria-pressed=move || (!is_open.get()).to_string()
                on:click=move |_| is_open.set(false)>{t("Conversation")}</button>
            <button class="quiet" data-testid="open-board" aria-pressed=move || is_open.get().to_string()
                on:click=move |_| board.open()>{t("Board")}{count}</button>
        </nav>
    }
}

pub fn board_name(name: &str) -> String {
    if name.is_empty() { t("Board") } else { name }.to_owned()
}

#[component]
pub fn MakeDashboard() -> impl IntoView {
    let (board, meanings) = (expect_context::<Board>(), expect_context::<Meanings>());
    let make = move |_| {
        meanings.plan(|planner| {
            let titled =
                planner.draft().into_iter().map(|(it, size)| (planner.title(&it), it, size));
            board.draft(titled.collect(), planner.language);
        })
    };
    view! { <button class="primary" data-testid="make-dashboard" on:click=make>{t("Make a dashboard")}</button> }
}

#[component]
pub fn BoardView() -> impl IntoView {
    let (board, element) = (expect_context::<Board>(), NodeRef::<html::Section>::new());
    let (is_presenting, dragged) = (RwSignal::new(false), StoredValue::new(None));
    let escape = window_event_listener(ev::keydown, move |event| {
        is_presenting.update(|it| *it &= event.key() != "Escape");
    });
    on_cleanup(move || escape.remove());
    let is_empty = Memo::new(move |_| board.tiles().is_empty());
    let running = |cancel: futures::future::AbortHandle| {
        view! { <span class="spinner"></span><button class="quiet" on:click=move |_| cancel.abort()>{t("Cancel")}</button> }
    };
    let add_note = move |_| {
        board.add(Card::finished(t("Note").to_owned(), Answer::saying(Status::Answered, "")));
    };
    let is_busy = move || board.running.read().is_some() || board.filtering.get() > 0;
    view! {
        <section class="board" class:presenting=is_presenting data-testid="board" node_ref=element
            aria-label=t("Board") aria-busy=move || is_busy().to_string()>
            <div class="row board-head">
                <Boards />
                <span class="grow"></span>
                {move || board.running.get().map(running)}
                <button class="quiet tool" data-testid="add-note" on:click=add_note>"+ "{t("Note")}</button>
                <Show when=move || !is_empty.get()>
                    <button class="quiet" data-testid="present" aria-pressed=move || is_presenting.get().to_string()
                        on:click=move |_| is_presenting.update(|it| *it = !*it)>{t("Present")}</button>
                    <Sending element />
                </Show>
            </div>
            <Show when=move || !is_empty.get() fallback=Empty><FilterBar /></Show>
            <div class="tiles">
                <For each=move || board.tiles() key=|pin| pin.id.clone() let:pin><TileView pin dragged /></For>
            </div>
        </section>
    }
}

#[component]
fn Empty() -> impl IntoView {
    view! {
        <div class="ideas">
            <p class="muted">{t("Pin answers here, and they run again whenever a table changes.")}</p>
            <div><MakeDashboard /></div>
        </div>
    }
}

/// Switches between boards, and names one.
#[component]
fn Boards() -> impl IntoView {
    let (board, name) = (expect_context::<Board>(), RwSignal::new(String::new()));
    // Whether the name is for a new board.
    let naming = RwSignal::new(None::<bool>);
    let ask = move |is_new: bool| {
        name.set(if is_new { String::new() } else { board.current.get_untracked() });
        naming.set(Some(is_new));
    };
    let save = move |event: ev::SubmitEvent| {
        event.prevent_default();
        let name = name.read_untracked().trim().to_owned();
        if naming.get_untracked() == Some(true) {
            board.show(name)
        } else {
            board.rename(name)
        }
        naming.set(None);
    };
    let names = Memo::new(move |_| board.names());
    let tab = move |own: String| {
        let (label, own) = (board_name(&own), StoredValue::new(own));
        view! {
            <button class="name" data-testid="board-name" aria-pressed=move || (*board.current.read() == *own.read_value()).to_string()
                on:click=move |_| board.show(own.get_value())>{label}</button>
        }
    };
    view! {
        {move || names.get().into_iter().map(tab).collect_view()}
        <button class="quiet tool" data-testid="rename-board" on:click=move |_| ask(false)>{t("Rename")}</button>
        <button class="quiet tool" data-testid="new-board" on:click=move |_| ask(true)>"+ "{t("Board")}</button>
        <Dialog title=t("The board's name") open=Signal::derive(move || naming.read().is_some()) on_dismiss=move |()| naming.set(None)>
            <form class="row" on:submit=save>
                <input class="grow" data-testid="board-title" required aria-label=t("Name") spellcheck="false" bind:value=name />
                <button class="primary">{t("Save")}</button>
            </form>
        </Dialog>
    }
}
