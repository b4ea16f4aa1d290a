//! Saves text as a file.

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Blob, HtmlElement, Url};

pub fn save(file_name: &str, text: &str) {
    let link = || {
        let blob = Blob::new_with_str_sequence(&js_sys::Array::of1(&text.into()))?;
        let (link, url) =
            (document().create_element("a")?, Url::create_object_url_with_blob(&blob)?);
        link.set_attribute("href", &url)?;
        link.set_attribute("download", file_name)?;
        link.unchecked_into::<HtmlElement>().click();
        Url::revoke_object_url(&url)
    };
    link().ok();
}
