//! Problems in a table's data.

use asktab_analyst::Database;
use leptos::prelude::*;
use wasm_bindgen_futures::spawn_local;

use crate::locale::{t, tm};
use crate::sources::Sources;

#[component]
pub fn Quality(table: String) -> impl IntoView {
    let engine = expect_context::<Sources>().engine();
    let remarks = RwSignal::new(vec![t("Looking…").to_owned()]);
    spawn_local(async move {
        remarks.try_set(match engine.problems(&table).await {
            Ok(found) if found.is_empty() => {
                vec![t("No blanks, repeated rows, mixed spellings or outliers.").to_owned()]
            }
            Ok(found) => found.iter().map(tm).collect(),
            Err(failure) => vec![tm(failure)],
        });
    });
    view! {
        <section>
            <h3 class="caption">{t("Data quality")}</h3>
            <ul class="remarks" data-testid="quality">
                {move || remarks.get().into_iter().map(|text| view! { <li>{text}</li> }).collect_view()}
            </ul>
        </section>
    }
}
