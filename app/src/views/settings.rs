//! The panel where a model is chosen.

use std::str::FromStr;

use asktab_analyst::{MAX_CANDIDATES, MAX_STEPS, Options};
use asktab_llm::{Level, Provider};
use leptos::prelude::*;
use wasm_bindgen_futures::spawn_local;

use super::device::DeviceModels;
use super::dialog::Dialog;
use super::profile::comma_list;
use crate::locale::{t, tf, tm};
use crate::models::Models;
use crate::preferences::Preferences;

pub fn level_name(level: Level) -> &'static str {
    match level {
        Level::Schema => t("Schema"),
        Level::Summaries => t("Summaries"),
        Level::Samples => t("Samples"),
    }
}

pub fn what_is_sent(level: Level) -> &'static str {
    match level {
        Level::Schema => t(
            "The model sees your question and the names, types and units of the columns, but no cell.",
        ),
        Level::Summaries => t(
            "The model also sees ranges, the values of small categories, and small aggregated results.",
        ),
        Level::Samples => t(
            "The model also sees a few rows of each table and of results, and the passages that a search finds.",
        ),
    }
}

fn provider_name(provider: Provider) -> &'static str {
    match provider {
        Provider::Device => t("On this device"),
        Provider::Ollama => "Ollama",
        Provider::LlamaCpp => "llama.cpp",
        Provider::Gemini => "Google Gemini",
        Provider::Anthropic => "Anthropic",
        Provider::OpenAi => t("OpenAI-compatible (LM Studio, vLLM, OpenRouter…)"),
    }
}

#[component]
pub fn Settings(open: RwSignal<bool>) -> impl IntoView {
    view! {
        <Dialog title=t("Model") open on_dismiss=move |()| open.set(false)><Form open /></Dialog>
    }
}

#[component]
fn Form(open: RwSignal<bool>) -> impl IntoView {
    let models = expect_context::<Models>();
    let draft = RwSignal::new(models.preferences.get_untracked());
    let outcome = RwSignal::new(None::<Result<String, String>>);
    let provider = Memo::new(move |_| draft.read().provider);
    let choose = move |event| {
        let chosen = Provider::ALL.into_iter().find(|it| it.id() == event_target_value(&event));
        draft.set(Preferences::for_provider(chosen));
        outcome.set(None);
    };
    let option = move |own: Provider| {
        let is_barred = move || !models.policy.read().remote_models && !own.can_be_local();
        view! {
            <option value=own.id() selected=provider.get_untracked() == Some(own) disabled=is_barred>
                {provider_name(own)}
            </option>
        }
    };
    let save = move |_| {
        let chosen = draft.get_untracked();
        match chosen.settings() {
            Err(problem) => outcome.set(Some(Err(problem))),
            Ok(Some(settings)) if settings.model.is_empty() => {
                outcome.set(Some(Err(t("Choose a model first.").to_owned())));
            }
            Ok(_) => {
                chosen.store();
                models.preferences.set(chosen);
                open.set(false);
            }
        }
    };
    let policy = move || match (models.policy_problem.get(), models.policy.read().remote_models) {
        (Some(cause), _) => Some(tf(
            "The site's config.json cannot be read ({0}), so only local models are allowed.",
            &[&cause],
        )),
        (None, false) => Some(
            t("This site allows only models that run on this computer, in this tab or in Ollama.")
                .to_owned(),
        ),
        (None, true) => None,
    };
    let shown = |outcome: Result<String, String>| {
        let class = if outcome.is_ok() { "notice" } else { "notice error" };
        view! { <p class=class role="status" data-testid="connection">{outcome.unwrap_or_else(tm)}</p> }
    };
    view! {
        <p class="muted">
            {t("The built-in resolver answers everyday questions with no model. A model writes the SQL for the rest.")}
        </p>
        {move || policy().map(|text| view! { <p class="notice warning">{text}</p> })}
        <label class="field">
            <span>{t("Provider")}</span>
            <select data-testid="provider" autofocus on:change=choose>
                <option value="none">{if crate::browser::is_served() { t("No model") } else { t("None: nothing leaves this tab") }}</option>
                {Provider::ALL.map(option)}
            </select>
        </label>
        {move || provider.get().map(|provider| view! {
            {match provider {
                Provider::Device => view! { <DeviceModels draft outcome /> }.into_any(),
                _ => view! { <Connection provider draft outcome /> }.into_any(),
            }}
            <Levels provider draft />
            <AllowedWords draft />
            <Advanced draft />
        })}
        {move || outcome.get().map(shown)}
        <div class="row actions">
            <button on:click=move |_| open.set(false)>{t("Cancel")}</button>
            <button class="primary" data-testid="save-settings" on:click=save>{t("Save")}</button>
        </div>
    }
}

#[component]
fn Connection(
    provider: Provider,
    draft: RwSignal<Preferences>,
    outcome: RwSignal<Option<Result<String, String>>>,
) -> impl IntoView {
    let models = expect_context::<Models>();
    let listed = RwSignal::new(Vec::<String>::new());
    // The panel may be closed before the provider answers, so every write is a `try_`.
    let contact = move |tests: bool| {
        outcome.set(Some(Ok(t("Connecting…").to_owned())));
        let client = models.client(&draft.read_untracked());
        let exchange = async move {
            let client = client?.ok_or(t("No provider is chosen."))?;
            if tests {
                let level = client.test().await.map_err(|error| error.to_string())?.level;
                return Ok(tf("It works. {0}", &[what_is_sent(level)]));
            }
            let names = client.models().await.map_err(|error| error.to_string())?;
            let said = tf("Models found: {0}.", &[&names.len().to_string()]);
            listed.try_set(names);
            Ok(said)
        };
        spawn_local(async move { drop(outcome.try_set(Some(exchange.await))) });
    };
    let pick = move |name: String| {
        let (label, is_chosen) = (name.clone(), name.clone());
        view! {
            <button class="quiet" aria-pressed=move || (draft.read().model == is_chosen).to_string()
                on:click=move |_| draft.write().model.clone_from(&name)>{label}</button>
        }
    };
    let offered = move || {
        let (listed, typed) = (listed.get(), draft.read().model.clone());
        let is_whole = listed.contains(&typed);
        listed
            .into_iter()
            .filter(|name| is_whole || name.contains(&typed))
            .take(24)
            .map(pick)
            .collect_view()
    };
    view! {
        <div class="fields">
            <label class="field">
                <span>{t("Endpoint")}</span>
                <input data-testid="endpoint" type="url" spellcheck="false" placeholder="http://localhost:1234/v1"
                    prop:value=move || draft.read().endpoint.clone()
                    on:input=move |event| draft.write().set_endpoint(event_target_value(&event)) />
            </label>
            <label class="field" hidden=provider == Provider::Ollama>
                <span>{t("Key")}</span>
                <input data-testid="key" type="password" autocomplete="off"
                    prop:value=move || draft.read().key.clone()
                    on:input=move |event| draft.write().key = event_target_value(&event) />
            </label>
        </div>
        <label class="option" hidden=provider == Provider::Ollama>
            <input data-testid="keep-key" type="checkbox" prop:checked=move || draft.read().keeps_key
                on:change=move |event| draft.write().keeps_key = event_target_checked(&event) />
            <span>{t("Keep the key in this browser.")}" "<span class="muted">{t("Otherwise it is forgotten with the tab.")}</span></span>
        </label>
        <label class="field">
            <span>{t("Model")}</span>
            <input data-testid="model" spellcheck="false" autocomplete="off"
                prop:value=move || draft.read().model.clone()
                on:input=move |event| draft.write().model = event_target_value(&event) />
        </label>
        <div class="row">
            <button data-testid="list-models" on:click=move |_| contact(false)>{t("List models")}</button>
            <button data-testid="test-connection" on:click=move |_| contact(true)>{t("Test connection")}</button>
            {offered}
        </div>
        <p class="notice warning" hidden=provider != Provider::Gemini>
            {t("On the free tier, Google may use and review what it is sent. Keep confidential words out of your questions.")}
        </p>
    }
}

#[component]
fn Levels(provider: Provider, draft: RwSignal<Preferences>) -> impl IntoView {
    let policy = expect_context::<Models>().policy;
    let usual = (!provider.can_be_local()).then_some(Level::Schema);
    let choice = move |level: Option<Level>| {
        let name = level.map_or(t("Automatic"), level_name);
        let meaning = level.map_or(
            t("Samples for a model on this computer, and schema for any other."),
            what_is_sent,
        );
        view! {
            <label class="option">
                <input type="radio" name="level" value=level.map_or("automatic", Level::id)
                    disabled={move || level > Some(policy.read().max_disclosure)}
                    prop:checked=move || draft.read().level.or(usual) == level
                    on:change=move |_| draft.write().level = level />
                <span>{name}". "<span class="muted">{meaning}</span></span>
            </label>
        }
    };
    view! {
        <fieldset>
            <legend>{t("What the model may see")}</legend>
            {usual.is_none().then(|| choice(None))}
            {Level::ALL.map(|level| choice(Some(level)))}
        </fieldset>
    }
}

#[component]
fn AllowedWords(draft: RwSignal<Preferences>) -> impl IntoView {
    view! {
        <label class="field">
            <span>{t("Words to send as they are, with commas")}</span>
            <input data-testid="allowed-words" spellcheck="false" autocomplete="off"
                prop:value=move || draft.read().allowed_words.join(", ")
                on:change=move |event| draft.write().allowed_words = comma_list(&event_target_value(&event)) />
            <span class="muted">{t("Any other word that may be a cell, a name, an address or an id is kept from the model.")}</span>
        </label>
    }
}

#[component]
fn Advanced(draft: RwSignal<Preferences>) -> impl IntoView {
    let start = draft.get_untracked();
    let context = move || draft.read().settings().ok().flatten().map(|it| it.context().to_string());
    view! {
        <details>
            <summary class="muted">{t("More settings")}</summary>
            <div class="fields">
                <label class="field">
                    <span>{t("Candidates")}</span>
                    <input data-testid="candidates" type="number" min="1" max=MAX_CANDIDATES placeholder="1"
                        value=start.candidates on:input=move |event| draft.write().candidates = typed(&event) />
                    <span class="muted">{t("The result that most of them give is taken. Each costs a request.")}</span>
                </label>
                <label class="field">
                    <span>{t("Self-check")}</span>
                    <select on:change=move |event| draft.write().self_check = typed(&event)>
                        <option value="">{t("For large cloud models")}</option>
                        <option value="true" selected=start.self_check == Some(true)>{t("Always")}</option>
                        <option value="false" selected=start.self_check == Some(false)>{t("Never")}</option>
                    </select>
                    <span class="muted">{t("The model reviews its own query. It costs one more request.")}</span>
                </label>
                <label class="field">
                    <span>{t("Steps of a deep analysis")}</span>
                    <input type="number" min="1" max=MAX_STEPS placeholder=Options::default().steps value=start.steps
                        on:input=move |event| draft.write().steps = typed(&event) />
                </label>
                <label class="field">
                    <span>{t("Context, in tokens")}</span>
                    <input type="number" min="2048" placeholder=context value=start.context_tokens
                        on:input=move |event| draft.write().context_tokens = typed(&event) />
                </label>
                <label class="field">
                    <span>{t("Time-out, in seconds")}</span>
                    <input type="number" min="1" placeholder="120" value=start.timeout_seconds
                        on:input=move |event| draft.write().timeout_seconds = typed(&event) />
                </label>
            </div>
        </details>
    }
}

/// An empty field means the usual value.
fn typed<T: FromStr>(event: &web_sys::Event) -> Option<T> {
    event_target_value(event).parse().ok()
}
