//! Which way a question went, and the passages that it found.

use asktab_analyst::{Answer, Route, Way, cited_place};
use asktab_protocol::Citation;
use leptos::prelude::*;

use crate::locale::{t, tf};

pub fn route_line(Route { way, reason }: &Route) -> impl IntoView + use<> {
    let (id, line) = match way {
        Way::Sql => ("sql", tf("Sent to SQL: {0}.", &[reason])),
        Way::Text => ("text", tf("Sent to the texts: {0}.", &[reason])),
        Way::Both => ("both", tf("Sent to SQL and to the texts: {0}.", &[reason])),
    };
    view! { <p class="muted" data-testid="answer-route" data-route=id>{line}</p> }
}

pub fn citations(answer: &Answer) -> impl IntoView + use<> {
    let cited = |citation: &Citation| {
        let passage = citation.passage.clone();
        view! {
            <li data-testid="citation">
                <div class="muted">{cited_place(citation, answer.language)}</div>
                {passage.heading.map(|heading| view! { <strong>{heading}</strong> })}
                <blockquote>{passage.text}</blockquote>
            </li>
        }
    };
    let listed = answer.citations.iter().map(cited).collect_view();
    (!answer.citations.is_empty())
        .then(|| view! { <ol class="citations" aria-label=t("Passages")>{listed}</ol> })
}
