//! Offers what a readme says of a table's columns, for the person to confirm in its profile.

use asktab_analyst::{Descriptions, descriptions};
use leptos::prelude::*;
use wasm_bindgen_futures::spawn_local;

use super::profile::Taught;
use crate::locale::tf;
use crate::sources::Sources;

/// What the profile's form starts with when it next opens.
#[derive(Clone, Copy)]
pub struct Proposed(pub StoredValue<Option<Descriptions>>);

#[component]
pub fn DescriptionsOffer(table: String) -> impl IntoView {
    let (sources, Taught(taught), Proposed(proposed)) =
        (expect_context::<Sources>(), expect_context(), expect_context());
    let (table, found) = (StoredValue::new(table), RwSignal::<Option<Descriptions>>::new(None));
    Effect::new(move || {
        sources.changed.track();
        let Some(own) = untrack(|| sources.described()).table(&table.read_value()).cloned() else {
            return;
        };
        spawn_local(async move {
            let read = descriptions(&*sources.engine(), &own).await.ok().flatten();
            let lacks = |name: &String| own.column(name).is_some_and(|it| it.description.is_none());
            found.try_set(read.filter(|it| it.columns.keys().any(lacks)));
        });
    });
    let review = move |_| {
        proposed.set_value(found.get_untracked());
        taught.set(Some(table.get_value()));
    };
    move || {
        let label = tf("Review the descriptions in {0}", &[&found.read().as_ref()?.source]);
        Some(
            view! { <li><button class="chip" data-testid="descriptions-offer" on:click=review>{label}</button></li> },
        )
    }
}
