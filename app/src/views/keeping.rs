//! The offer to save work on this device, and all that can be done with a workspace.

use leptos::prelude::*;
use wasm_bindgen_futures::spawn_local;

use super::FilePicker;
use super::controls::Outcome;
use super::dialog::Dialog;
use crate::browser::describe;
use crate::keeper::{Keeper, Keeping};
use crate::locale::t;
use crate::work::Work;

#[component]
pub fn KeepingBar() -> impl IntoView {
    let (keeper, work) = (expect_context::<Keeper>(), expect_context::<Work>());
    let is_declined = RwSignal::new(false);
    let offers =
        move || keeper.state.get() == Keeping::Off && !work.is_empty() && !is_declined.get();
    let remark = move |text: String| {
        view! {
            <div class="bar row notice warning" role="alert" data-testid="keeping-remark">
                <span class="grow">{text}</span>
                <button class="quiet" hidden=move || keeper.state.get() != Keeping::Failed on:click=move |_| keeper.save()>{t("Try again")}</button>
                <button class="quiet" aria-label=t("Dismiss") on:click=move |_| keeper.remark.set(None)>"✕"</button>
            </div>
        }
    };
    view! {
        {move || keeper.remark.get().map(remark)}
        <Show when=offers>
            <section class="bar row notice" aria-label=t("Saving")>
                <span class="grow">{t("Nothing is saved. Is this your own device?")}</span>
                <button data-testid="keep" on:click=move |_| keeper.save()>{t("Keep my work here")}</button>
                <button class="quiet" aria-label=t("Dismiss") on:click=move |_| is_declined.set(true)>"✕"</button>
            </section>
        </Show>
    }
}

#[component]
pub fn WorkspaceMenu() -> impl IntoView {
    let (keeper, work, picker) =
        (expect_context::<Keeper>(), expect_context::<Work>(), expect_context::<FilePicker>());
    let (open, outcome) = (RwSignal::new(false), RwSignal::new(None));
    let state = move || match keeper.state.get() {
        Keeping::Opening => ("opening", t("Workspace")),
        Keeping::Off => ("off", t("Workspace")),
        Keeping::Saving => ("saving", t("Saving…")),
        Keeping::Saved => ("saved", t("Saved")),
        Keeping::Failed => ("failed", t("Not saved")),
    };
    let is_off = move || keeper.state.get() == Keeping::Off;
    let lead = move || match is_off() {
        true => t(
            "Your tables, profiles, conversation and board last as long as this tab. Keep them only on a device that is yours: anyone who uses this browser can open them.",
        ),
        false => t(
            "Your tables, profiles, conversation and board are saved in this browser, on this device only. Export a copy of what matters: clearing the browser's data erases them.",
        ),
    };
    let show =
        move |ended: Result<(), _>| drop(outcome.try_set(ended.err().map(|it| Err(describe(it)))));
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
            <div class="row">
                <button class="primary" hidden=move || !is_off() on:click=move |_| keeper.save()>{t("Keep my work here")}</button>
                <button data-testid="export-workspace" disabled=move || work.is_empty()
                    on:click=move |_| spawn_local(async move { show(work.export().await) })>{t("Export to a file")}</button>
                <button on:click=import>{t("Import")}</button>
                <button data-testid="clear-conversation" disabled=move || work.conversation.cards.read().is_empty()
                    on:click=clear>{t("Clear the conversation")}</button>
            </div>
            <p class="muted">{t("The exported file holds all of your data, unencrypted.")}</p>
            <section class="row erasing">
                <span class="grow muted">{t("Removes all tables, answers, profiles, settings and keys from this browser. It cannot be undone.")}</span>
                <button class="danger" data-testid="erase"
                    on:click=move |_| spawn_local(async move { show(keeper.erase().await) })>{t("Erase everything")}</button>
            </section>
            <Outcome of=outcome />
            <div class="row actions"><button on:click=move |_| open.set(false)>{t("Close")}</button></div>
        </Dialog>
    }
}
