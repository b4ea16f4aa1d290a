//! The offer to save work on this device, and all that can be done with a workspace.

use leptos::prelude::*;
use wasm_bindgen_futures::spawn_local;

use super::FilePicker;
use super::controls::Outcome;
use super::dialog::Dialog;
use crate::autosave::{Autosave, SaveState};
use crate::browser::describe;
use crate::locale::t;
use crate::work::Work;

/// What the browser said when it was asked to keep the saved work for good.
fn persistence(autosave: Autosave) -> Option<&'static str> {
    let is_persistent =
        autosave.is_persistent.get().filter(|_| autosave.state.get() != SaveState::Off)?;
    Some(match is_persistent {
        true => t("The browser has agreed never to clear your saved work by itself."),
        false => t(
            "The browser may clear your saved work when space is short or the page goes unused. Export a copy of what matters.",
        ),
    })
}

#[component]
pub fn SavingBar() -> impl IntoView {
    let (autosave, work) = (expect_context::<Autosave>(), expect_context::<Work>());
    let is_declined = RwSignal::new(false);
    let offers =
        move || autosave.state.get() == SaveState::Off && !work.is_empty() && !is_declined.get();
    let remark = move |text: String| {
        view! {
            <div class="bar row notice warning" role="alert" data-testid="keeping-remark">
                <span class="grow">{text}</span>
                <button class="quiet" hidden=move || autosave.state.get() != SaveState::Failed on:click=move |_| autosave.save()>{t("Try again")}</button>
                <button class="quiet" aria-label=t("Dismiss") on:click=move |_| autosave.remark.set(None)>"✕"</button>
            </div>
        }
    };
    let promise =
        Memo::new(move |_| persistence(autosave).filter(|_| autosave.is_newly_kept.get()));
    let promised = move |text| {
        view! {
            <section class="bar row notice" aria-label=t("Saving") data-testid="persistence">
                <span class="grow" role="status">{text}</span>
                <button class="quiet" aria-label=t("Dismiss") on:click=move |_| autosave.is_newly_kept.set(false)>"✕"</button>
            </section>
        }
    };
    view! {
        {move || autosave.remark.get().map(remark)}
        {move || promise.get().map(promised)}
        <Show when=offers>
            <section class="bar row notice" aria-label=t("Saving")>
                <span class="grow">{t("Nothing is saved. Is this your own device?")}</span>
                <button data-testid="keep" on:click=move |_| autosave.keep()>{t("Keep my work here")}</button>
                <button class="quiet" aria-label=t("Dismiss") on:click=move |_| is_declined.set(true)>"✕"</button>
            </section>
        </Show>
    }
}

#[component]
pub fn WorkspaceMenu() -> impl IntoView {
    let (autosave, work, picker) =
        (expect_context::<Autosave>(), expect_context::<Work>(), expect_context::<FilePicker>());
    let (open, outcome) = (RwSignal::new(false), RwSignal::new(None));
    let state = move || match autosave.state.get() {
        SaveState::Opening => ("opening", t("Workspace")),
        SaveState::Off => ("off", t("Workspace")),
        SaveState::Saving => ("saving", t("Saving…")),
        SaveState::Saved => ("saved", t("Saved")),
        SaveState::Failed => ("failed", t("Not saved")),
    };
    let is_off = move || autosave.state.get() == SaveState::Off;
    let lead = move || match is_off() {
        true => t(
            "Your tables, profiles, conversation and board last as long as this tab. Keep them only on a device that is yours: anyone who uses this browser can open them.",
        ),
        false => t(
            "Your tables, profiles, conversation and board are saved in this browser, on this device only. Export a copy of what matters: clearing the browser's data erases them.",
        ),
    };
    let show = move |ended: Result<(), String>| drop(outcome.try_set(ended.err().map(Err)));
    let is_erasing = RwSignal::new(false);
    let erase = move |click: leptos::ev::MouseEvent| {
        // The second half of a double click is no confirmation.
        if click.detail() < 2 {
            is_erasing.set(false);
            spawn_local(async move { show(autosave.erase().await.map_err(describe)) });
        }
    };
    let import = move |_| {
        open.set(false);
        picker.open();
    };
    let clear = move |_| {
        work.conversation.cards.write().retain(|card| card.answer().is_none());
        open.set(false);
    };
    view! {
        <button data-testid="workspace" data-state=move || state().0 on:click=move |_| open.set(true)>{move || state().1}</button>
        <Dialog title=t("Workspace") open on_dismiss=move |()| open.set(false)>
            <p>{lead}</p>
            {move || persistence(autosave).map(|text| view! { <p class="muted" data-testid="persistence-state">{text}</p> })}
            <div class="row">
                <button class="primary" hidden=move || !is_off() on:click=move |_| autosave.keep()>{t("Keep my work here")}</button>
                <button data-testid="export-workspace" disabled=move || work.is_empty()
                    on:click=move |_| spawn_local(async move { show(work.export().await) })>{t("Export to a file")}</button>
                <button on:click=import>{t("Import")}</button>
                <button data-testid="clear-conversation" disabled=move || work.conversation.cards.read().is_empty()
                    on:click=clear>{t("Clear the conversation")}</button>
            </div>
            <p class="muted">{t("The exported file holds all of your data, unencrypted.")}</p>
            <section class="row erasing">
                <span class="grow muted">{t("Removes all tables, answers, profiles, settings and keys from this browser. It cannot be undone.")}</span>
                <button class="danger" data-testid="erase" on:click=move |_| is_erasing.set(true)>{t("Erase everything")}</button>
            </section>
            <Outcome of=outcome />
            <div class="row actions"><button on:click=move |_| open.set(false)>{t("Close")}</button></div>
        </Dialog>
        <Dialog title=t("Erase everything?") open=is_erasing on_dismiss=move |()| is_erasing.set(false)>
            <p>{t("Removes all tables, answers, profiles, settings and keys from this browser. It cannot be undone.")}</p>
            <div class="row actions">
                <button data-testid="cancel-erase" on:click=move |_| is_erasing.set(false)>{t("Cancel")}</button>
                <button class="danger" data-testid="confirm-erase" on:click=erase>{t("Erase everything")}</button>
            </div>
        </Dialog>
    }
}
