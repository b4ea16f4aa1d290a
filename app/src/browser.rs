//! What the page asks of the browser, partly through the scripts in `public/`.

use asktab_workspace::{FileId, TableId};
use js_sys::{Array, Function, Promise};
use leptos::prelude::{document, window};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, HtmlElement, Url};

#[wasm_bindgen(js_namespace = asktab)]
extern "C" {
    /// Gives the function that starts a worker. `on_progress` is told the share downloaded.
    #[wasm_bindgen(catch, js_name = getEngine)]
    pub async fn get_engine(on_progress: JsValue) -> Result<JsValue, JsValue>;

    /// Gives a worker that runs the program of this name.
    #[wasm_bindgen(catch, js_name = startWorker)]
    pub async fn start_worker(name: &str) -> Result<JsValue, JsValue>;

    pub fn print(title: &str, markup: &str);

    #[wasm_bindgen(js_name = printBoard)]
    pub fn print_board(board: &HtmlElement);

    #[wasm_bindgen(catch, js_name = loadCharts)]
    pub async fn load_charts() -> Result<JsValue, JsValue>;

    /// Gives the function that removes the chart.
    #[wasm_bindgen(catch, js_name = mountChart)]
    pub fn mount_chart(
        element: &HtmlElement,
        option: &str,
        on_point: &JsValue,
    ) -> Result<Function, JsValue>;

    #[wasm_bindgen(catch, js_name = chartImage)]
    pub async fn chart_image(
        option: &str,
        width: u32,
        height: u32,
        lines: Vec<String>,
        mime: &str,
    ) -> Result<JsValue, JsValue>;

    /// Takes a promise of a blob, since a browser lets only a click start the copying.
    #[wasm_bindgen(catch)]
    pub async fn copy(mime: &str, blob: Promise) -> Result<(), JsValue>;

    /// `rows` is JSON: each cell as it is shown, with its number if it has one.
    #[wasm_bindgen(catch, js_name = copyTable)]
    pub async fn copy_table(plain: Promise, rows: &str) -> Result<(), JsValue>;
}

/// The trained parser's worker, from `public/parser.js`. `on_progress` is told the share downloaded.
pub mod parser {
    use super::*;

    #[wasm_bindgen(js_namespace = ["asktab", "parser"])]
    extern "C" {
        #[wasm_bindgen(catch)]
        pub async fn load(on_progress: JsValue) -> Result<JsValue, JsValue>;

        #[wasm_bindgen(js_name = hasLoaded)]
        pub fn has_loaded() -> bool;

        /// Takes and gives JSON.
        #[wasm_bindgen(catch)]
        pub async fn parse(input: &str, on_progress: JsValue) -> Result<JsValue, JsValue>;
    }
}

/// Language models inside the tab, from `public/device.js`. `on_progress` is told the share that is kept.
pub mod device {
    use super::*;

    #[wasm_bindgen(js_namespace = ["asktab", "device"])]
    extern "C" {
        #[wasm_bindgen(js_name = hasGpu)]
        pub async fn has_gpu() -> JsValue;

        /// An array of names.
        #[wasm_bindgen(catch)]
        pub async fn list() -> Result<JsValue, JsValue>;

        #[wasm_bindgen(catch)]
        pub async fn add(file: &web_sys::File, on_progress: JsValue) -> Result<(), JsValue>;

        #[wasm_bindgen(catch)]
        pub async fn download(
            frame: &web_sys::Window,
            url: &str,
            on_progress: JsValue,
        ) -> Result<(), JsValue>;

        #[wasm_bindgen(catch)]
        pub async fn remove(name: &str) -> Result<(), JsValue>;

        pub fn complete(
            body: &str,
            context_tokens: usize,
            abort: &web_sys::AbortSignal,
        ) -> web_sys::Response;
    }
}

/// Files on disk that tables are linked to, from `public/linked.js`. Each takes a table's id.
pub mod linked {
    use super::*;

    #[wasm_bindgen(js_namespace = ["asktab", "linked"])]
    extern "C" {
        #[wasm_bindgen(js_name = canLink)]
        pub fn can_link() -> bool;

        #[wasm_bindgen(catch, js_name = isLinked)]
        pub async fn is_linked(table: &str) -> Result<JsValue, JsValue>;

        /// A file, or `undefined`.
        #[wasm_bindgen(catch, js_name = linkedFile)]
        pub async fn file(table: &str) -> Result<JsValue, JsValue>;
    }
}

/// The origin-private file system, from `public/storage.js`.
pub mod storage {
    use super::*;

    #[wasm_bindgen(js_namespace = ["asktab", "storage"])]
    extern "C" {
        /// Waits for other tabs to finish saving, and gives the function that lets them go on.
        #[wasm_bindgen(catch)]
        pub async fn lock() -> Result<JsValue, JsValue>;

        #[wasm_bindgen(catch, js_name = isOpenElsewhere)]
        pub async fn is_open_elsewhere() -> Result<JsValue, JsValue>;

        /// A blob, or `undefined`.
        #[wasm_bindgen(catch)]
        pub async fn read(name: &str) -> Result<JsValue, JsValue>;

        #[wasm_bindgen(catch)]
        pub async fn write(name: &str, content: &Blob) -> Result<(), JsValue>;

        #[wasm_bindgen(catch)]
        pub async fn remove(name: &str) -> Result<(), JsValue>;

        /// Keeps every tab from removing these files, in place of those named before.
        #[wasm_bindgen(catch, js_name = "use")]
        pub async fn use_files(names: Vec<String>) -> Result<(), JsValue>;

        /// Whether the browser has agreed never to clear the files by itself.
        #[wasm_bindgen(catch)]
        pub async fn persist() -> Result<JsValue, JsValue>;

        #[wasm_bindgen(js_name = onErased)]
        pub fn on_erased(listener: JsValue);

        #[wasm_bindgen(catch, js_name = removeAllBut)]
        pub async fn remove_all_but(names: Vec<String>) -> Result<(), JsValue>;

        #[wasm_bindgen(catch)]
        pub async fn erase() -> Result<(), JsValue>;
    }
}

/// Whether `asktab serve` serves the page, and stands in for the worker.
pub fn is_served() -> bool {
    matches!(document().query_selector(r#"meta[name="asktab-companion"]"#), Ok(Some(_)))
}

fn random_bits() -> u128 {
    let mut bytes = [0; 16];
    let filled = window().crypto().and_then(|it| it.get_random_values_with_u8_array(&mut bytes));
    filled.expect_throw("every browser has random numbers");
    u128::from_le_bytes(bytes)
}

pub fn fresh_id() -> FileId {
    FileId::from_random(random_bits())
}

pub fn fresh_table_id() -> TableId {
    TableId::from_random(random_bits())
}

pub fn text_blob(text: &str) -> Blob {
    Blob::new_with_str_sequence(&Array::of1(&text.into())).expect_throw("text makes a blob")
}

pub async fn text_of(blob: &Blob) -> Result<String, JsValue> {
    Ok(JsFuture::from(blob.text()).await?.as_string().unwrap_or_default())
}

/// An error from a frame is no `Error` of this page, so its fields are read by name.
pub fn error_field(error: &JsValue, field: &str) -> Option<String> {
    js_sys::Reflect::get(error, &field.into()).ok()?.as_string()
}

pub fn describe(error: JsValue) -> String {
    error_field(&error, "message").unwrap_or_else(|| "an unknown error".to_owned())
}

pub fn download(file_name: &str, blob: &Blob) {
    let link = || {
        let (link, url) =
            (document().create_element("a")?, Url::create_object_url_with_blob(blob)?);
        link.set_attribute("href", &url)?;
        link.set_attribute("download", file_name)?;
        link.unchecked_into::<HtmlElement>().click();
        Url::revoke_object_url(&url)
    };
    link().ok();
}

/// Settings stay in `localStorage`. Where the browser allows none, they last as long as the tab.
pub fn setting(key: &str) -> Option<String> {
    window().local_storage().ok()??.get_item(key).ok()?
}

pub fn set_setting(key: &str, value: &str) {
    if let Ok(Some(storage)) = window().local_storage() {
        storage.set_item(key, value).ok();
    }
}
