//! A result or its chart on its way to a file, the clipboard or a table of its own.

use asktab_analyst::Answer;
use asktab_protocol::{
    ChartKind, ColumnType, Exported, Extension, Failure, FileFormat, ResultSet, Value,
};
use asktab_workspace::Edit;
use futures::future::{AbortHandle, abortable};
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{future_to_promise, spawn_local};
use web_sys::Blob;

use super::chart::{caption, drawing, frame};
use super::controls::Outcome;
use crate::browser::{chart_image, copy, copy_table, describe, download, fresh_table_id};
use crate::card::Card;
use crate::locale::{self, t};
use crate::sources::Sources;

const IMAGE_WIDTH: u32 = 900;
const MAX_NAME_CHARS: usize = 60;
/// A longer table is for a spreadsheet, and goes as plain text alone.
const MOST_FORMATTED_ROWS: u64 = 500;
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

    async fn file(self, format: FileFormat, results: Vec<Exported>) -> Result<Blob, JsValue> {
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

    pub fn save(self, title: &str, format: FileFormat, results: Vec<Exported>) {
        self.offer(title, format.extension(), self.file(format, results));
    }

    pub fn save_extended(self, name: &'static str, extension: Extension) {
        self.run(None, async move {
            let file = self.sources.engine().extend(extension).await;
            file.map(|it| download(name, &it)).map_err(|it| JsError::new(&it.message).into())
        });
    }

    fn tabbed(
        self,
        rows: Exported,
        has_header: bool,
    ) -> impl Future<Output = Result<Blob, JsValue>> {
        self.file(
            FileFormat::Tabbed { decimal_mark: locale::decimal_mark(), has_header },
            vec![rows],
        )
    }

    /// With no header, as a spreadsheet copies a range.
    pub fn copy_cells(self, cells: impl Future<Output = Result<ResultSet, Failure>> + 'static) {
        self.copy("text/plain", async move {
            let rows = cells.await.map_err(|it| JsError::new(&it.message))?;
            self.tabbed(Exported::plain("", rows), false).await
        });
    }

    fn copy_table(self, table: Exported) {
        let Some(cells) = formatted(&table) else {
            return self.copy("text/plain", self.tabbed(table, true));
        };
        let plain =
            future_to_promise(async move { self.tabbed(table, true).await.map(JsValue::from) });
        self.run(Some(t("Copied.")), async move { copy_table(plain, &cells).await });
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

/// The answer's rows as the person sees them, so a pivot as a pivot.
pub fn exported(name: String, answer: &Answer) -> Result<Exported, String> {
    let rows = answer.result.clone().ok_or_else(String::new)?;
    let Some(spec) = answer.chart.as_ref().filter(|it| it.kind == ChartKind::Pivot) else {
        let chart = answer.chart.clone().filter(|_| answer.chart_rows.is_none());
        return Ok(Exported { name, rows, units: answer.units.clone(), chart });
    };
    let unit = rows
        .columns
        .iter()
        .zip(&answer.units)
        .find(|it| spec.y.contains(&it.0.name))
        .and_then(|it| it.1.clone());
    let rows = asktab_chart::pivot_rows(spec, &rows, &frame(0), t("Total"))
        .ok_or(t("This pivot has too many cells to export. Filter it first."))?;
    let units = (0..rows.columns.len()).map(|at| unit.clone().filter(|_| at > 0)).collect();
    Ok(Exported { name, rows, units, chart: None })
}

/// The rows for the clipboard's formatted table.
fn formatted(Exported { rows, units, .. }: &Exported) -> Option<String> {
    let lines =
        Some(&rows.head).filter(|_| rows.is_complete() && rows.row_count <= MOST_FORMATTED_ROWS)?;
    let kinds = rows
        .columns
        .iter()
        .enumerate()
        .map(|(at, it)| locale::written_as(it.kind, lines.iter().map(|row| &row[at])));
    let kinds = Vec::from_iter(kinds);
    let cell = |(at, value): (usize, &Value)| {
        let text = locale::cell(value, kinds[at]);
        match value.as_f64().filter(|_| kinds[at] == ColumnType::Number) {
            Some(number) => {
                (locale::with_unit(text, units.get(at).and_then(Option::as_deref)), Some(number))
            }
            None => (asktab_protocol::inert(&text), None),
        }
    };
    let header =
        Vec::from_iter(rows.columns.iter().map(|it| (asktab_protocol::inert(&it.name), None)));
    let all = [header]
        .into_iter()
        .chain(lines.iter().map(|row| row.iter().enumerate().map(cell).collect()));
    serde_json::to_string(&Vec::from_iter(all)).ok()
}

async fn image(title: String, answer: Answer, mime: &str) -> Result<Blob, JsValue> {
    let drawn = answer.chart.as_ref().and_then(|spec| drawing(spec, &answer, IMAGE_WIDTH));
    let drawn =
        drawn.ok_or_else(|| JsError::new(t("These rows do not fit that kind of chart.")))?;
    // A question need not name the filters that it inherited.
    let reading = answer.reading.clone().filter(|it| *it != title);
    let lines = [title].into_iter().chain(reading).chain(drawn.captions.iter().map(caption));
    let lines = lines.map(|line| line.replace(char::is_control, " ")).collect();
    Ok(chart_image(&drawn.option.to_string(), IMAGE_WIDTH, drawn.height, lines, mime)
        .await?
        .unchecked_into())
}

#[component]
pub fn Exports(card: Card) -> impl IntoView {
    let (exporter, answer, title) =
        (Exporter::new(), card.answer()?, StoredValue::new(card.title.clone()));
    let has_image = answer.chart.as_ref().is_some_and(|it| it.kind != ChartKind::Pivot);
    let (result, card) = (StoredValue::new(answer.result.clone()?), StoredValue::new(card));
    let with_rows = move |act: &dyn Fn(Exported)| match exported(
        title.get_value(),
        &card.read_value().shown().unwrap_or_default(),
    ) {
        Ok(rows) => act(rows),
        Err(problem) => exporter.outcome.set(Some(Err(problem))),
    };
    let table = move |format: FileFormat, label: &'static str| {
        view! {
            <button data-testid=format!("export-{}", label.to_lowercase())
                on:click=move |_| with_rows(&|it| exporter.save(&title.get_value(), format, vec![it]))>{label}</button>
        }
    };
    let picture =
        move |mime| image(title.get_value(), card.read_value().shown().unwrap_or_default(), mime);
    let copy_table = move |_| with_rows(&|it| exporter.copy_table(it));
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
                {table(FileFormat::Csv { decimal_mark: locale::decimal_mark() }, "CSV")}{table(FileFormat::Xlsx, "XLSX")}{table(FileFormat::Parquet, "Parquet")}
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
