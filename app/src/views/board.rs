//! The pinned answers side by side.

use asktab_analyst::{Answer, Status, board_report};
use asktab_protocol::{ColumnType, Field, FileFormat, ResultId, ResultSet, Value};
use leptos::prelude::*;

use super::card::{Findings, credit};
use super::controls::Outcome;
use super::exports::Exporter;
use crate::board::Board;
use crate::card::Card;
use crate::conversation::Conversation;
use crate::locale::{language, t, tf, tm};

#[component]
pub fn Tabs(wants_board: RwSignal<bool>) -> impl IntoView {
    let pins = expect_context::<Board>().pins;
    view! {
        <nav class="tabs row" hidden=move || pins.read().is_empty()>
            <button class="quiet" data-testid="show-conversation" aria-pressed=move || (!wants_board.get()).to_string()
                on:click=move |_| wants_board.set(false)>{t("Conversation")}</button>
            <button class="quiet" data-testid="show-board" aria-pressed=move || wants_board.get().to_string()
                on:click=move |_| wants_board.set(true)>{t("Board")}" · "{move || pins.read().len()}</button>
        </nav>
    }
}

#[component]
pub fn BoardView() -> impl IntoView {
    let (board, exporter) = (expect_context::<Board>(), Exporter::new());
    let export = move |_| {
        exporter.save(t("Board"), FileFormat::Xlsx, workbook(&board.pins.read_untracked()))
    };
    let cards = expect_context::<Conversation>().cards;
    let make_report = move |_| cards.write().push(untrack(|| report(&board.pins.read())));
    let running = |cancel: futures::future::AbortHandle| {
        view! { <span class="spinner"></span><button class="quiet" on:click=move |_| cancel.abort()>{t("Cancel")}</button> }
    };
    view! {
        <section class="board" data-testid="board" aria-label=t("Board") aria-busy=move || board.running.read().is_some().to_string()>
            <div class="row">
                <span class="muted grow">{t("These run again, with no model, whenever a table is replaced.")}</span>
                {move || board.running.get().map(running)}
                <button data-testid="report-board" disabled=move || board.running.read().is_some() on:click=make_report>{t("Make a report")}</button>
                <button data-testid="export-board" disabled=move || board.running.read().is_some() on:click=export>{t("Export as a workbook")}</button>
            </div>
            <Outcome of=exporter.outcome />
            <div class="pins">
                <For each=move || board.pins.get() key=|pin| pin.id.clone() let:pin><Pinned pin /></For>
            </div>
        </section>
    }
}

fn staleness(pin: &Card) -> Option<String> {
    pin.problem
        .get()
        .map(|why| tf("These are the earlier figures: it could not be run again. {0}", &[&why]))
}

#[component]
fn Pinned(pin: Card) -> impl IntoView {
    let (board, pin) = (expect_context::<Board>(), StoredValue::new(pin));
    let findings = move || {
        let Card { title, outcome, chart, .. } = pin.get_value();
        outcome
            .get()
            .map(|answer| view! { <Findings title answer kind=chart.into() is_brief=true /> })
    };
    view! {
        <article class="card" data-testid="pinned">
            {move || staleness(&pin.read_value()).map(|text| view! { <p class="notice error" role="alert">{text}</p> })}
            {findings}
            <footer class="row">
                <span class="muted grow">{pin.read_value().answer().map(|it| credit(&it).to_owned())}</span>
                <button class="quiet" data-testid="unpin" on:click=move |_| board.toggle(&pin.get_value())>{t("Unpin")}</button>
            </footer>
        </article>
    }
}

fn report(pins: &[Card]) -> Card {
    let section = |pin: &Card| {
        let mut answer = pin.shown()?;
        answer.warnings.extend(staleness(pin));
        Some((pin.title.clone(), answer))
    };
    let report = board_report(&Vec::from_iter(pins.iter().filter_map(section)), language());
    let answer = Answer::saying(Status::Answered, &report.title);
    Card::finished(report.title.clone(), Answer { report: Some(report), ..answer })
}

/// A sheet for each pin, after one that says what each is and how it was computed.
fn workbook(pins: &[Card]) -> Vec<(String, ResultSet)> {
    let (mut sheets, mut head) = (Vec::new(), Vec::new());
    for (pin, number) in pins.iter().zip(1..) {
        let Some((answer, result)) =
            pin.answer().and_then(|it| Some((it.clone(), it.result.clone()?)))
        else {
            continue;
        };
        let doubts = untrack(|| staleness(pin))
            .into_iter()
            .chain(answer.warnings.iter().chain(&answer.notes).map(tm));
        let texts = [&pin.title, &answer.text, &doubts.collect::<Vec<_>>().join(" "), &result.sql]
            .map(|it| Value::from(it.as_str()));
        head.push([Value::Int(number)].into_iter().chain(texts).collect());
        sheets.push((format!("{number} {}", pin.title), result));
    }
    let columns = ["#", t("Question"), t("Answer"), t("Notes"), "SQL"]
        .map(|name| Field { name: name.to_owned(), kind: ColumnType::Text });
    let contents = ResultSet {
        elsewhere: None,
        id: ResultId(0),
        sql: String::new(),
        columns: columns.into(),
        row_count: head.len() as u64,
        head,
    };
    sheets.insert(0, (t("Board").to_owned(), contents));
    sheets
}
