//! A result or its chart on its way to a file, the clipboard or a table of its own.

use asktab_analyst::Answer;
use asktab_protocol::{Extension, FileFormat, ResultSet};
use asktab_workspace::Edit;
use futures::future::{AbortHandle, abortable};
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{future_to_promise, spawn_local};
use web_sys::Blob;

use super::chart::{caption, drawing};
use super::controls::Outcome;
use crate::browser::{chart_image, copy, describe, download, fresh_table_id};
use crate::card::Card;
use crate::locale::{self, t};
use crate::sources::Sources;

const IMAGE_WIDTH: u32 = 900;
const MAX_NAME_CHARS: usize = 60;
const PNG: &str = "image/png";

#[derive(Clone, Copy)]
pub struct Exporter {
    pub outcome: RwSignal<Option<Result<String, String>>>,
    cancel: RwSignal<Option<AbortHandle>>,
    sources: Sources,
}

/// A title's letters and digits, which any file system takes.
pub fn plain_name(title: &str) -> String {
    let words: Vec<&str> =
        title.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty()).collect();
    let name: String = words.join(" ").chars().take(MAX_NAME_CHARS).collect();
    if name.is_empty() { "result".to_owned() } else { name.trim_end().to_owned() }
}

impl Exporter {
    pub fn new() -> Self {
        Self {
            outcome: RwSignal::default(),
            cancel: RwSignal::default(),
            sources: expect_context(),
        }
    }

    /// The view may be gone before the work ends, so every write is a `try_`.
    fn run(
        self,
        done: Option<&'static str>,
        work: impl Future<Output = Result<(), JsValue>> + 'static,
    ) {
        let (work, cancel) = abortable(work);
        self.outcome.set(Some(Ok(t("Preparing…").to_owned())));
        self.cancel.set(Some(cancel));
        spawn_local(async move {
            let ended =
                work.await.ok().map(|it| it.map(|()| done.map(str::to_owned)).map_err(describe));
            self.outcome.try_set(ended.and_then(Result::transpose));
            self.cancel.try_set(None);
            self.sources.wake();
        });
    }

    async fn file(
        self,
        format: FileFormat,
        results: Vec<(String, ResultSet)>,
    ) -> Result<Blob, JsValue> {
        self.sources
            .engine()
            .export(format, results)
            .await
            .map_err(|it| JsError::new(&it.message).into())
    }

    fn offer(
        self,
        title: &str,
        extension: &str,
        file: impl Future<Output = Result<Blob, JsValue>> + 'static,
    ) {
        let name = format!("{}.{extension}", plain_name(title));
        self.run(None, async move { file.await.map(|file| download(&name, &file)) });
    }

    pub fn save(self, title: &str, format: FileFormat, results: Vec<(String, ResultSet)>) {
        self.offer(title, &format!("{format:?}").to_lowercase(), self.file(format, results));
    }

    pub fn save_extended(self, name: &'static str, extension: Extension) {
        self.run(None, async move {
            let file = self.sources.engine().extend(extension).await;
            file.map(|it| download(name, &it)).map_err(|it| JsError::new(&it.message).into())
        });
    }

    pub fn copy(
        self,
        mime: &'static str,
        content: impl Future<Output = Result<Blob, JsValue>> + 'static,
    ) {
        self.run(
            Some(t("Copied.")),
            copy(mime, future_to_promise(async { content.await.map(JsValue::from) })),
        );
    }
}

async fn image(title: String, answer: Answer, mime: &str) -> Result<Blob, JsValue> {
    let drawn = answer.chart.as_ref().and_then(|spec| drawing(spec, &answer, IMAGE_WIDTH));
    let drawn =
        drawn.ok_or_else(|| JsError::new(t("These rows do not fit that kind of chart.")))?;
    let lines = [title].into_iter().chain(drawn.captions.iter().map(caption));
    let lines = lines.map(|line| line.replace(char::is_control, " ")).collect();
    Ok(chart_image(&drawn.option.to_string(), IMAGE_WIDTH, drawn.height, lines, mime)
        .await?
        .unchecked_into())
}

#[component]
pub fn Exports(card: Card) -> impl IntoView {
    let (exporter, answer, title) =
        (Exporter::new(), card.answer()?, StoredValue::new(card.title.clone()));
    let has_image =
        answer.chart.as_ref().is_some_and(|it| it.kind != asktab_protocol::ChartKind::Pivot);
    let (result, card) = (StoredValue::new(answer.result.clone()?), StoredValue::new(card));
    let results = move || vec![(title.get_value(), result.get_value())];
    let table = move |format: FileFormat, label: &'static str| {
        view! {
            <button data-testid=format!("export-{}", label.to_lowercase())
                on:click=move |_| exporter.save(&title.get_value(), format, results())>{label}</button>
        }
    };
    let picture =
        move |mime| image(title.get_value(), card.read_value().shown().unwrap_or_default(), mime);
    let copy_table = move |_| {
        exporter.copy(
            "text/plain",
            exporter.file(FileFormat::Tabbed { decimal_mark: locale::decimal_mark() }, results()),
        );
    };
    // The SQL of an analysis gives what it started from, and not its rows.
    let is_analysis = answer.analysis.is_some();
    let name = RwSignal::new(t("result").to_owned());
    let derive = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        let (name, sql, units) =
            (name.get_untracked(), result.get_value().sql, answer.units.clone());
        exporter
            .sources
            .edit(&name.clone(), Edit::Derive { id: fresh_table_id(), name, sql, units });
    };
    let cancel = |cancel: AbortHandle| view! { <button class="quiet" on:click=move |_| cancel.abort()>{t("Cancel")}</button> };
    Some(view! {
        <div class="exports">
            <div class="row" role="group" aria-label=t("Table")>
                <span class="caption">{t("Table")}</span>
                <button data-testid="copy-table" on:click=copy_table>{t("Copy")}</button>
                {table(FileFormat::Csv, "CSV")}{table(FileFormat::Xlsx, "XLSX")}{table(FileFormat::Parquet, "Parquet")}
                {move || exporter.cancel.get().map(cancel)}
            </div>
            <div class="row" role="group" aria-label=t("Chart") hidden=!has_image>
                <span class="caption">{t("Chart")}</span>
                <button data-testid="copy-chart" on:click=move |_| exporter.copy(PNG, picture(PNG))>{t("Copy")}</button>
                <button data-testid="export-png" on:click=move |_| exporter.offer(&title.get_value(), "png", picture(PNG))>"PNG"</button>
                <button data-testid="export-svg" on:click=move |_| exporter.offer(&title.get_value(), "svg", picture("image/svg+xml"))>"SVG"</button>
            </div>
            <form class="row" hidden=is_analysis on:submit=derive>
                <span class="caption">{t("New table")}</span>
                <input data-testid="derived-name" aria-label=t("Name") spellcheck="false" bind:value=name />
                <button data-testid="derive">{t("Keep as a table")}</button>
            </form>
            <Outcome of=exporter.outcome />
        </div>
    })
}
