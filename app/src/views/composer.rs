//! The question box. It marks the words that are understood, and completes names and values.

use std::ops::Range;

use asktab_analyst::{Database, Depth, MAX_QUESTION_CHARS};
use asktab_protocol::Request;
use asktab_resolver::{Context, Mark};
use leptos::prelude::*;
use leptos::{ev, html};
use wasm_bindgen_futures::spawn_local;

use super::Privacy;
use super::controls::{Pick, moved};
use crate::conversation::{Conversation, Task, today};
use crate::locale::t;
use crate::sources::Sources;

const PAUSE_MS: u32 = 90;
const MAX_COMPLETIONS: usize = 6;

#[derive(Clone, Default)]
struct Hints {
    /// The text that these are for.
    text: String,
    marks: Vec<(Range<usize>, Mark)>,
    completions: Vec<Completion>,
}

#[derive(Clone)]
struct Completion {
    /// Where the part that it replaces starts.
    from: usize,
    words: String,
    origin: String,
}

async fn hints(sources: Sources, conversation: Conversation, text: String) -> Hints {
    let (engine, catalog) = (sources.engine(), untrack(|| sources.described()));
    let matches = engine.matches(&text).await.unwrap_or_default();
    let earlier = conversation.answers();
    let previous = earlier.last().and_then(|answer| answer.intent.as_ref());
    let context = Context { catalog: &catalog, matches: &matches, today: today(), previous };
    let marks = asktab_resolver::mark_words(&text, &context);

    // A name may be several words, so the last three, two and one are tried in turn.
    let starts: Vec<usize> =
        [0].into_iter().chain(text.match_indices(' ').map(|(at, _)| at + 1)).collect();
    let mut completions: Vec<Completion> = Vec::new();
    for &from in &starts[starts.len().saturating_sub(3)..] {
        let prefix = &text[from..];
        if prefix.chars().count() < 2 || !completions.is_empty() {
            continue;
        }
        let names = asktab_resolver::complete_name(prefix, &catalog).into_iter();
        let values = engine.values(Request::CompleteValue { prefix: prefix.to_owned() }).await;
        let values = values.unwrap_or_default().into_iter().map(|(at, value)| (value, at.column));
        completions = (names.map(|name| (name, t("column").to_owned())).chain(values))
            .filter(|(words, _)| words.to_lowercase() != prefix.to_lowercase())
            .map(|(words, origin)| Completion { from, words, origin })
            .take(MAX_COMPLETIONS)
            .collect();
    }
    Hints { text, marks, completions }
}

/// A copy of the text that lies under the input, and carries its marks.
fn marked(hints: &Hints, text: &str) -> impl IntoView + use<> {
    let mut pieces = Vec::new();
    let mut end = 0;
    // Marks from a moment ago still hold for the part of the text that has not changed.
    for (span, mark) in &hints.marks {
        if span.start < end
            || text.get(..span.end).is_none_or(|start| !hints.text.starts_with(start))
        {
            break;
        }
        let class = match mark {
            Mark::Name => "name",
            Mark::Value => "value",
            Mark::Keyword => "keyword",
            Mark::Unknown => "unknown",
        };
        pieces.extend([("", &text[end..span.start]), (class, &text[span.clone()])]);
        end = span.end;
    }
    pieces.push(("", &text[end..]));
    pieces
        .into_iter()
        .map(|(class, piece)| view! { <span class=class>{piece.to_owned()}</span> })
        .collect_view()
}

#[component]
pub fn Composer() -> impl IntoView {
    let (sources, conversation) = (expect_context::<Sources>(), expect_context::<Conversation>());
    let (input, under) = (NodeRef::<html::Input>::new(), NodeRef::<html::Div>::new());
    let (text, known) = (RwSignal::new(String::new()), RwSignal::new(Hints::default()));
    let (chosen, is_listing) = (RwSignal::new(None::<usize>), RwSignal::new(false));
    input.on_load(|input| drop(input.focus()));

    let edit = move |new: String| {
        // The first hint also has the values indexed, which should be over before Enter.
        let pause = if text.read_untracked().is_empty() { 0 } else { PAUSE_MS };
        text.set(new.clone());
        chosen.set(None);
        is_listing.set(true);
        spawn_local(async move {
            gloo_timers::future::TimeoutFuture::new(pause).await;
            let is_current = |new: &String| text.try_get_untracked().as_ref() == Some(new);
            if is_current(&new) && (1..=MAX_QUESTION_CHARS).contains(&new.chars().count()) {
                let fresh = hints(sources, conversation, new).await;
                if is_current(&fresh.text) {
                    known.set(fresh);
                }
            }
        });
    };
    let completions = move || {
        let known = known.read();
        if is_listing.get() && known.text == *text.read() {
            known.completions.clone()
        } else {
            Vec::new()
        }
    };
    let accept = move |completion: &Completion| {
        edit(format!("{}{} ", &text.get_untracked()[..completion.from], completion.words));
    };
    let ask = move || {
        let question = text.get_untracked().trim().to_owned();
        if !question.is_empty() {
            text.set(String::new());
            conversation.start(question, Task::Ask);
        }
    };
    // Each press goes one question further back, and never replaces a draft.
    let recall = move || {
        let (answers, shown) = (conversation.answers(), text.get_untracked());
        let mut asked = Vec::<&String>::new();
        for question in answers.iter().rev().map(|it| &it.question).filter(|it| !it.is_empty()) {
            asked.extend(Some(question).filter(|it| !asked.contains(it)));
        }
        let next = if shown.is_empty() {
            Some(0)
        } else {
            asked.iter().position(|it| **it == shown).map(|it| it + 1)
        };
        next.and_then(|it| asked.get(it)).inspect(|it| text.set((**it).clone()));
    };
    let on_key = move |event: ev::KeyboardEvent| {
        let offered = untrack(completions);
        let (at, count) = (chosen.get_untracked(), offered.len());
        match (event.key().as_str(), at.and_then(|at| offered.get(at))) {
            _ if event.is_composing() => return,
            ("Enter" | "Tab", Some(completion)) => accept(completion),
            ("Enter", None) => ask(),
            ("Tab", None) if count > 0 && !event.shift_key() => accept(&offered[0]),
            (key, _) if let Some(next) = moved(key, at, count) => chosen.set(Some(next)),
            ("ArrowUp", _) => recall(),
            ("Escape", _) => is_listing.set(false),
            _ => return,
        }
        event.prevent_default();
    };
    let follow_scroll = move || {
        if let (Some(input), Some(under)) = (input.get_untracked(), under.get_untracked()) {
            under.set_scroll_left(input.scroll_left());
        }
    };
    let option = move |(index, completion): (usize, Completion)| {
        let (words, origin) = (completion.words.clone(), completion.origin.clone());
        let pick = move |event: ev::MouseEvent| {
            event.prevent_default();
            accept(&completion);
        };
        view! {
            <li role="option" id=format!("completion-{index}") on:mousedown=pick
                aria-selected=move || (chosen.get() == Some(index)).to_string()>
                <span class="grow clipped">{words}</span>
                <span class="muted">{origin}</span>
            </li>
        }
    };
    let depths =
        [(Depth::Automatic, t("Auto")), (Depth::Quick, t("Quick")), (Depth::Deep, t("Deep"))]
            .map(|(depth, name)| (depth, name.to_owned()))
            .into();

    view! {
        <div class="composer">
            <div class="ask">
                <div class="grow">
                    <div class="marks" aria-hidden="true" node_ref=under>{move || marked(&known.read(), &text.read())}</div>
                    <input data-testid="question" node_ref=input placeholder=t("Ask a question")
                        role="combobox" aria-label=t("Question") aria-controls="completions" aria-autocomplete="list"
                        aria-expanded=move || (!completions().is_empty()).to_string()
                        aria-activedescendant=move || chosen.get().map(|index| format!("completion-{index}"))
                        // Some browsers send what they spell-check to a server.
                        autocomplete="off" spellcheck="false" enterkeyhint="send"
                        prop:value=text on:input=move |event| edit(event_target_value(&event))
                        on:keydown=on_key on:keyup=move |_| follow_scroll() on:scroll=move |_| follow_scroll()
                        on:blur=move |_| { is_listing.try_set(false); } />
                </div>
                <Pick label=t("Depth") id="depth" options=depths chosen=conversation.depth on_pick=move |depth| conversation.depth.set(depth) />
                <button class="primary" on:click=move |_| ask()>{t("Ask")}</button>
                <ul class="completions" id="completions" role="listbox" aria-label=t("Completions")
                    hidden=move || completions().is_empty()>
                    {move || completions().into_iter().enumerate().map(option).collect_view()}
                </ul>
            </div>
            <Privacy />
        </div>
    }
}
