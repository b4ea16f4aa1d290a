//! Where the tables are and where a query ran, on a page that the companion serves.

use asktab_protocol::{Elsewhere, Place, ResultId, ResultSet};
use leptos::prelude::*;

use crate::browser::is_served;
use crate::locale::{t, tf};
use crate::sources::Sources;

#[component]
pub fn Places() -> impl IntoView {
    let catalog = expect_context::<Sources>().catalog;
    let lines = move || {
        let mut lines = Vec::new();
        for line in catalog.read().tables.iter().map(|it| described(it.place.as_ref())) {
            if !lines.contains(&line) {
                lines.push(line);
            }
        }
        lines
            .into_iter()
            .map(|line| view! { <p class="muted venue" data-testid="place">{line}</p> })
            .collect_view()
    };
    is_served().then_some(lines)
}

fn described(place: Option<&Place>) -> String {
    match place {
        Some(Place::Server { name, is_encrypted }) => {
            let there = tf(
                "On {0}. Queries run there. Only their results, and each table's first rows, come to this computer.",
                &[name],
            );
            let link = match is_encrypted {
                true => t("The connection is encrypted."),
                false => t("The connection is not encrypted."),
            };
            format!("{there} {link}")
        }
        Some(Place::File(name)) => {
            tf("In the file {0}. The companion reads it in place, on this computer.", &[name])
        }
        _ => t("In the companion's memory. Queries run on this computer.").to_owned(),
    }
}

/// For a table's heading.
pub fn short_name(place: &Place) -> Option<String> {
    match place {
        Place::Server { name, .. } => name.split(' ').next().map(str::to_owned),
        Place::File(_) => Some(t("in place").to_owned()),
        Place::Companion => None,
    }
}

/// Nothing for a saved result, which may be from anywhere.
pub fn where_it_ran(result: &ResultSet) -> Option<impl IntoView + use<>> {
    let (line, sent) = match result.elsewhere.as_deref() {
        Some(Elsewhere { place: Place::Server { name, .. }, sql }) => {
            (tf("Ran on {0}", &[name]), sql.clone())
        }
        _ if is_served() && result.id != ResultId::default() => {
            (t("Ran on this computer, in the companion").to_owned(), None)
        }
        _ => return None,
    };
    Some(match sent {
        Some(sql) => view! {
            <details data-testid="ran">
                <summary class="muted venue">{line}</summary>
                <pre class="code" data-testid="server-sql" tabindex="0">{sql}</pre>
            </details>
        }
        .into_any(),
        None => view! { <p class="muted venue" data-testid="ran">{line}</p> }.into_any(),
    })
}
