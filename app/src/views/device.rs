//! The models that are kept on this device, and the ways to get one.

use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;
use web_sys::HtmlInputElement;

use crate::browser::{describe, device};
use crate::locale::{t, tf};
use crate::models::Models;
use crate::outbound::download_model;
use crate::preferences::Preferences;

/// The smallest open model that writes usable SQL, under a licence that allows any use.
const USUAL_URL: &str = "https://huggingface.co/Qwen/Qwen2.5-Coder-1.5B-Instruct-GGUF/resolve/main/qwen2.5-coder-1.5b-instruct-q4_k_m.gguf";
const USUAL_NAME: &str = "Qwen2.5-Coder-1.5B-Instruct";

#[component]
pub fn DeviceModels(
    draft: RwSignal<Preferences>,
    outcome: RwSignal<Option<Result<String, String>>>,
) -> impl IntoView {
    let models = expect_context::<Models>();
    let (kept, has_gpu) = (RwSignal::new(Vec::<String>::new()), RwSignal::new(None::<bool>));
    // The panel may be closed before the work ends, so every write is a `try_`.
    let list = async move || {
        let names = device::list().await.map(|it| js_sys::Array::from(&it)).unwrap_or_default();
        kept.try_set(names.iter().filter_map(|it| it.as_string()).collect());
    };
    spawn_local(async move {
        list().await;
        has_gpu.try_set(device::has_gpu().await.as_bool());
    });
    let progress = move || {
        models.arriving.set(Some(0.0));
        outcome.set(None);
        Closure::<dyn Fn(f64)>::new(move |it| models.arriving.set(Some(it))).into_js_value()
    };
    let arrived = async move |name: String, ending: Result<(), JsValue>| {
        models.arriving.set(None);
        match ending {
            Ok(()) => drop(draft.try_update(|it| it.model = name)),
            Err(error) => drop(outcome.try_set(Some(Err(describe(error))))),
        }
        list().await;
    };
    let pick = move |event| {
        let input = event_target::<HtmlInputElement>(&event);
        let Some(file) = input.files().and_then(|it| it.get(0)) else { return };
        input.set_value("");
        spawn_local(
            async move { arrived(file.name(), device::add(&file, progress()).await).await },
        );
    };
    let file = USUAL_URL.rsplit('/').next().unwrap_or_default();
    let download = move |_| {
        spawn_local(async move {
            arrived(file.to_owned(), download_model(models, USUAL_URL, progress()).await).await;
        });
    };
    let row = move |name: String| {
        let name = StoredValue::new(name);
        let remove = move |_| {
            let name = name.get_value();
            if draft.read().model == name {
                draft.write().model.clear();
            }
            spawn_local(async move {
                outcome.try_set(device::remove(&name).await.err().map(|it| Err(describe(it))));
                list().await;
            });
        };
        view! {
            <div class="row">
                <label class="option">
                    <input type="radio" name="device-model" data-testid="device-model"
                        prop:checked=move || draft.read().model == name.get_value()
                        on:change=move |_| draft.write().model = name.get_value() />
                    <span>{name.get_value()}</span>
                </label>
                <button class="quiet" on:click=remove>{t("Remove")}</button>
            </div>
        }
    };
    let is_busy = move || models.arriving.read().is_some();
    let is_offered =
        move || models.policy.read().model_downloads && !kept.read().iter().any(|it| it == file);
    view! {
        <p class="muted">{t("The model runs inside this tab. Nothing is sent, and it works offline.")}</p>
        <p class="notice warning" hidden=move || has_gpu.get() != Some(false)>
            {t("This browser gives no access to a graphics card (WebGPU). A model of this size then writes about a token a second, and an answer takes several minutes.")}
        </p>
        <For each=move || kept.get() key=String::clone children=row />
        <div class="field" hidden=move || !is_offered()>
            <button data-testid="download-model" disabled=is_busy on:click=download>{tf("Download {0} (1.1 GB)", &[USUAL_NAME])}</button>
            <span class="muted">{t("It comes from huggingface.co, which sees your address and nothing of your data. Its licence is Apache 2.0.")}</span>
        </div>
        <label class="field">
            <span>{t("A model from a file (GGUF, under 2 GB)")}</span>
            <input type="file" accept=".gguf" data-testid="model-file" disabled=is_busy on:change=pick />
        </label>
        {move || models.arriving.get().map(|share| view! { <progress aria-label=t("Model") value=share></progress> })}
    }
}
