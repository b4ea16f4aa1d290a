//! An answer's reading as parts to click. `crates/editor` says what each can become.

mod palette;

use std::sync::Arc;

use asktab_analyst::{Answer, Status};
use asktab_board::Planner;
use asktab_editor::{Action, Editor, Menu, Part, Place};
use asktab_protocol::{Catalog, Language};
use asktab_query::{Expr, Request, Select, Task as Job};
use asktab_semantic::SemanticModel;
use chrono::Datelike;
use leptos::html;
use leptos::prelude::*;
use wasm_bindgen_futures::spawn_local;

use self::palette::Palette;
use crate::card::Card;
use crate::conversation::{Conversation, Task, today};
use crate::locale::{language_for, t, tf, tm};
use crate::sources::Sources;

/// The tables with what they mean, worked out once for all cards.
#[derive(Clone, Copy)]
pub struct Meanings(Memo<(Catalog, SemanticModel)>);

impl Meanings {
    pub fn of(sources: Sources) -> Self {
        // Of many files that are dropped together, only the last makes it worth finding again.
        let steady = Memo::new(move |old: Option<&Catalog>| {
            let old = old.filter(|it| sources.loads.read().len() > 1 && !it.tables.is_empty());
            old.cloned().unwrap_or_else(|| sources.described())
        });
        Self(Memo::new(move |_| {
            let catalog = steady.get();
            let model = asktab_resolver::dated_model(&catalog, today().year());
            (catalog, model)
        }))
    }

    fn edit<T>(self, request: &Request, language: Language, work: impl FnOnce(Editor) -> T) -> T {
        let (catalog, model) = &*self.0.read_untracked();
        work(Editor { catalog, model, today: today(), language, request })
    }

    /// In an effect, it is done again when the tables change.
    pub fn plan<T>(self, work: impl FnOnce(Planner) -> T) -> T {
        let (catalog, model) = &*self.0.read();
        work(Planner { catalog, model, today: today(), language: language_for(catalog) })
    }

    /// The number of rows in the largest table.
    fn first_request(self) -> Option<Request> {
        let tables = &self.0.read_untracked().0.tables;
        let largest = tables.iter().rev().max_by_key(|it| it.row_count)?;
        Some(Select::of([Expr::count_rows()]).on_table(&largest.name).into())
    }
}

/// `None` for an answer whose request is not one to take apart, such as a step.
pub fn editable(answer: &Answer) -> Option<&Request> {
    let is_editable = |it: &&Request| {
        matches!(
            it.task,
            Job::Answer | Job::Chart(_) | Job::Explain(_) | Job::Anomalies | Job::Forecast
        )
    };
    answer.request.as_ref().filter(is_editable).filter(|_| answer.citations.is_empty())
}

#[component]
pub fn Builder(card: Card, answer: Arc<Answer>, request: Request) -> impl IntoView {
    let (meanings, conversation) = (expect_context::<Meanings>(), expect_context::<Conversation>());
    let (language, guesses) = (answer.language, answer.guesses());
    let parts = meanings.edit(&request, language, |it| it.parts());
    let rivals =
        Vec::from_iter(guesses.iter().map(|it| meanings.edit(it, language, |it| it.parts())));
    let (menu, problem, is_busy) =
        (RwSignal::new(None), RwSignal::new(None::<String>), RwSignal::new(false));
    let (adder, is_edited) = (NodeRef::<html::Button>::new(), card.is_edited);
    let (card, request, guesses) =
        (StoredValue::new(card), StoredValue::new(request), StoredValue::new(guesses));
    // The card is drawn anew after each edit, and the keyboard goes on from here.
    adder.on_load(move |it| drop(is_edited.then(|| it.focus())));
    let close = Callback::new(move |()| {
        menu.set(None);
        adder.get_untracked().map(|it| it.focus());
    });
    let act = Callback::new(move |action| {
        let Action::Run(request) = action else { return };
        close.run(());
        is_busy.set(true);
        let card = card.get_value();
        spawn_local(async move {
            problem.try_set(conversation.edit(card, *request, language).await.err());
            is_busy.try_set(false);
        });
    });
    let toggle = move |wanted: Menu| {
        menu.update(|it| *it = Some(wanted).filter(|new| it.as_ref() != Some(new)))
    };
    let button = move |Part { place, text }: Part| {
        let is_guess = rivals.iter().any(|parts| parts.iter().all(|it| it.text != text));
        view! {
            <button class="part" class:guess=is_guess data-testid="part" disabled=is_busy
                title=if is_guess { t("A guess. Click to change it.") } else { t("Click to change it.") }
                aria-expanded=move || (menu.get() == Some(Menu::Change(place))).to_string()
                on:click=move |_| toggle(Menu::Change(place))>{text.clone()}</button>
        }
    };
    let palette = move |start: Menu| {
        let removal = match start {
            Menu::Change(place) => {
                let label =
                    if place == Place::LeftOut { t("Count these rows too") } else { t("Remove") };
                meanings
                    .edit(&request.read_value(), language, |it| it.without(place))
                    .map(|it| (label, it))
            }
            _ => None,
        };
        view! { <Palette start request=request.get_value() guesses=guesses.get_value() language removal act close /> }
    };
    view! {
        <div class="row parts" role="group" aria-label=t("How the question was read") data-testid="parts">
            {parts.into_iter().map(button).collect_view()}
            <button class="part more" data-testid="add-part" node_ref=adder
                aria-expanded=move || (menu.get() == Some(Menu::Add)).to_string()
                on:click=move |_| toggle(Menu::Add)>"+ "{t("Add")}</button>
            <span class="spinner" hidden=move || !is_busy.get()></span>
        </div>
        {move || menu.get().map(palette)}
        {move || problem.get().map(|it| view! { <p class="notice error" role="alert">{tm(it)}</p> })}
    }
}

/// Breakdowns and comparisons that are made from the answer's own request.
#[component]
pub fn NextSteps(answer: Arc<Answer>) -> impl IntoView {
    let (meanings, conversation) = (expect_context::<Meanings>(), expect_context::<Conversation>());
    let (language, request) = (answer.language, editable(&answer)?);
    let chip = |(label, request): (String, Request)| {
        let title = label.clone();
        let go = move |_| {
            conversation.start(title.clone(), Task::Build(request.clone().into(), language))
        };
        view! { <button class="chip" data-testid="next-step" on:click=go>{label}</button> }
    };
    let steps =
        Some(meanings.edit(request, language, |it| it.next_steps())).filter(|it| !it.is_empty())?;
    Some(view! { <div class="row next">{steps.into_iter().map(chip).collect_view()}</div> })
}

/// Starts an answer with no question.
#[component]
pub fn StartBuilding() -> impl IntoView {
    let (meanings, conversation) = (expect_context::<Meanings>(), expect_context::<Conversation>());
    let start = move |_| {
        if let Some(request) = meanings.first_request() {
            let language = language_for(&meanings.0.read_untracked().0);
            conversation
                .start(t("A query of your own").to_owned(), Task::Build(request.into(), language));
        }
    };
    view! { <button class="quiet" data-testid="build" on:click=start>{t("Build a query by clicking")}</button> }
}

/// Asks what the question's unknown words mean, and asks the question again once one is learned.
#[component]
pub fn UnknownWords(title: String, answer: Arc<Answer>) -> impl IntoView {
    const MOST_WORDS: usize = 3;
    let (meanings, conversation) = (expect_context::<Meanings>(), expect_context::<Conversation>());
    let (sources, word) = (expect_context::<Sources>(), RwSignal::new(None::<String>));
    let (language, guesses) = (answer.language, answer.guesses());
    let request = guesses.first().cloned().or(meanings.first_request());
    let request = request.filter(|_| answer.status != Status::Answered)?;
    let close = Callback::new(move |()| word.set(None));
    let act = Callback::new(move |action| {
        let Action::Learn(definition) = action else { return };
        sources.profile.write().learn(&definition, &sources.catalog.read_untracked());
        close.run(());
        conversation.start(title.clone(), Task::Ask);
    });
    let button = |own: &String| {
        let (label, own) = (tf("What does “{0}” mean here?", &[own]), own.clone());
        view! { <button class="chip" data-testid="unknown-word" on:click=move |_| word.set(Some(own.clone()))>{label}</button> }
    };
    let palette = move |word: String| {
        view! { <Palette start=Menu::Meaning(word) request=request.clone() guesses=guesses.clone() language removal=None act close /> }
    };
    Some(view! {
        <div class="row">{answer.unknown_words.iter().take(MOST_WORDS).map(button).collect_view()}<StartBuilding /></div>
        {move || word.get().map(&palette)}
    })
}
