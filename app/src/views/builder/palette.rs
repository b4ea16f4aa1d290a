//! One of the editor's menus: a box to type in, and the choices that fit.

use asktab_analyst::Database;
use asktab_editor::{Action, Entry, Menu, Typed};
use asktab_protocol::{Language, Request as Message};
use asktab_query::Request;
use leptos::prelude::*;
use leptos::{ev, html};
use wasm_bindgen_futures::spawn_local;

use super::Meanings;
use crate::locale::t;
use crate::sources::Sources;
use crate::views::controls::moved;

#[component]
pub fn Palette(
    start: Menu,
    request: Request,
    guesses: Vec<Request>,
    language: Language,
    /// The request without the part, and the words on its button.
    removal: Option<(&'static str, Request)>,
    act: Callback<Action>,
    close: Callback<()>,
) -> impl IntoView {
    let (meanings, sources) = (expect_context::<Meanings>(), expect_context::<Sources>());
    let (menu, text, chosen) =
        (RwSignal::new(start), RwSignal::new(String::new()), RwSignal::new(0));
    let (cells, trail) = (RwSignal::new(Vec::new()), RwSignal::new(String::new()));
    let (input, list) = (NodeRef::<html::Input>::new(), NodeRef::<html::Ul>::new());
    input.on_load(|it| drop(it.focus()));
    let offered = Memo::new(move |_| {
        let (text, cells) = (text.read(), cells.read());
        let typed = Typed { text: &text, cells: &cells };
        meanings.edit(&request, language, |it| it.entries(&menu.read(), typed, &guesses))
    });
    let entries = move || offered.get().unwrap_or_default();
    let edit = move |prefix: String| {
        text.set(prefix.clone());
        chosen.set(0);
        spawn_local(async move {
            let found =
                sources.engine().values(Message::CompleteValue { prefix: prefix.clone() }).await;
            if text.try_get_untracked() == Some(prefix) {
                cells.set(found.unwrap_or_default());
            }
        });
    };
    let pick = move |Entry { label, action, .. }: Entry| match action {
        Action::Open(next) => {
            menu.set(next);
            trail.set(label);
            edit(String::new());
        }
        other => act.run(other),
    };
    let on_key = move |event: ev::KeyboardEvent| {
        let (mut entries, at) = (untrack(entries), chosen.get_untracked());
        match event.key().as_str() {
            _ if event.is_composing() => return,
            "Enter" if at < entries.len() => pick(entries.swap_remove(at)),
            "Escape" => close.run(()),
            key if let Some(next) = moved(key, Some(at), entries.len()) => {
                chosen.set(next);
                list.get_untracked().inspect(|it| {
                    it.set_scroll_top(
                        it.scroll_height() * next as i32 / entries.len() as i32
                            - it.client_height() / 2,
                    )
                });
            }
            _ => return,
        }
        event.prevent_default();
    };
    let id = StoredValue::new(format!("palette-{}", crate::browser::fresh_id().as_str()));
    let id_of = move |place: usize| format!("{}-{place}", id.read_value());
    let option = move |(place, entry): (usize, Entry)| {
        let label = entry.label.clone();
        view! {
            <li role="option" id=id_of(place) aria-selected=move || (chosen.get() == place).to_string()
                on:mousedown=|it| it.prevent_default() on:click=move |_| pick(entry.clone())>{label}</li>
        }
    };
    let removal = removal.map(|(label, request)| {
        view! { <button data-testid="remove-part" on:click=move |_| act.run(Action::Run(request.clone().into()))>{label}</button> }
    });
    view! {
        <div class="palette" data-testid="palette">
            <p class="muted" hidden=move || trail.read().is_empty()>{trail}</p>
            <div class="row">
                <input class="grow" node_ref=input role="combobox" aria-expanded="true" aria-controls=id.get_value()
                    aria-activedescendant=move || id_of(chosen.get()) aria-label=t("Search, or type a value or a formula")
                    placeholder=t("Search, or type a value or a formula") autocomplete="off" spellcheck="false"
                    prop:value=text on:input=move |it| edit(event_target_value(&it)) on:keydown=on_key />
                {removal}
                <button class="quiet" aria-label=t("Close") title=t("Close") on:click=move |_| close.run(())>"✕"</button>
            </div>
            {move || offered.get().err().map(|it| view! { <p class="notice error" role="alert">{it}</p> })}
            <ul role="listbox" id=id.get_value() node_ref=list aria-label=t("Completions")>
                {move || entries().into_iter().enumerate().map(option).collect_view()}
            </ul>
        </div>
    }
}
