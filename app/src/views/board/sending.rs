//! A board as something to send: a link, a page, a report or a workbook.

use asktab_analyst::{Answer, Status, board_report};
use asktab_protocol::{ColumnType, Exported, Field, FileFormat, ResultSet, Value};
use asktab_report::Report;
use asktab_workspace::{BoardLink, SharedTile};
use leptos::html;
use leptos::prelude::*;

use super::board_name;
use super::tile::staleness;
use crate::board::Board;
use crate::browser::{download, print_board, text_blob};
use crate::card::Card;
use crate::conversation::Conversation;
use crate::inbox::page_address;
use crate::locale::{language, t, tm};
use crate::sources::{Sources, sample_id};
use crate::views::controls::{Menu, Outcome};
use crate::views::dialog::Dialog;
use crate::views::exports::{Exporter, exported, plain_name};
use crate::views::share::{Address, needs_text};

#[component]
pub fn Sending(element: NodeRef<html::Section>) -> impl IntoView {
    let (board, exporter, is_sharing) =
        (expect_context::<Board>(), Exporter::new(), RwSignal::new(false));
    let (name, cards) = (
        move || board_name(&board.current.read_untracked()),
        expect_context::<Conversation>().cards,
    );
    let report = move || untrack(|| Report { title: name(), ..report(&board.tiles()) });
    let save_page = move |_| {
        download(
            &format!("{}.html", plain_name(&name())),
            &text_blob(&asktab_report::html(&report())),
        )
    };
    let make_report = move |_| {
        let answer = Answer { report: Some(report()), ..Answer::saying(Status::Answered, name()) };
        cards.write().push(Card::finished(name(), answer));
    };
    let export =
        move |_| exporter.save(&name(), FileFormat::Xlsx, untrack(|| workbook(&board.tiles())));
    let is_busy = move || board.running.read().is_some() || board.filtering.get() > 0;
    view! {
        <Outcome of=exporter.outcome />
        <Menu id="send-board" label=t("Send")>
            <button class="quiet" data-testid="share-board" on:click=move |_| is_sharing.set(true)>{t("A link with no rows")}</button>
            <button class="quiet" data-testid="print-board" disabled=is_busy on:click=move |_| drop(element.get_untracked().inspect(print_board))>{t("Print or save as PDF")}</button>
            <button class="quiet" data-testid="board-html" disabled=is_busy on:click=save_page>{t("An HTML file with the results")}</button>
            <button class="quiet" data-testid="export-board" disabled=is_busy on:click=export>{t("Export as a workbook")}</button>
            <button class="quiet" data-testid="report-board" disabled=is_busy on:click=make_report>{t("Make a report")}</button>
        </Menu>
        <Dialog title=t("A link with no rows") open=is_sharing on_dismiss=move |()| is_sharing.set(false)>
            <ShareBoard />
            <div class="row actions"><button on:click=move |_| is_sharing.set(false)>{t("Close")}</button></div>
        </Dialog>
    }
}

fn link(board: Board, sources: Sources) -> Result<(BoardLink, String), String> {
    let catalog = sources.catalog.get_untracked();
    let tile = |pin: &Card| {
        let answer =
            Card { filtered: Default::default(), ..pin.clone() }.shown().unwrap_or_default();
        SharedTile::new(pin.heading(), pin.tile.read().size, &answer, &catalog)
            .map_err(|it| format!("{}: {}", pin.heading(), tm(it)))
    };
    let tiles = board.tiles().iter().map(tile).collect::<Result<_, _>>()?;
    let mut link = BoardLink::new(board.current.get(), tiles, &catalog).map_err(tm)?;
    if let [only] = &link.needs[..] {
        link.sample = sources.sample_of(&only.table).map(|it| sample_id(it).as_str().to_owned());
    }
    let address = format!("{}#{}", page_address(), link.to_fragment().map_err(tm)?);
    Ok((link, address))
}

#[component]
fn ShareBoard() -> impl IntoView {
    match link(expect_context(), expect_context()) {
        Err(problem) => view! { <p class="notice error" role="alert">{problem}</p> }.into_any(),
        Ok((link, address)) => view! {
            <Address address=address.into() />
            <h3 class="caption">{t("Anyone with the link can read")}</h3>
            <BoardContents link />
            <p class="muted">{t("Any names, dates and amounts in the question and the SQL go as they are.")}</p>
        }
        .into_any(),
    }
}

/// All that a board's link holds.
#[component]
pub fn BoardContents(link: BoardLink) -> impl IntoView {
    let tile = |SharedTile { title, link, note, .. }| {
        let text = link.map_or(note, |it| {
            Vec::from_iter(it.query.into_iter().chain([it.sql]).chain(it.chart_sql)).join("\n\n")
        });
        view! { <details><summary>{title}</summary><pre class="code" tabindex="0">{text}</pre></details> }
    };
    let formula =
        |(table, name, formula)| view! { <code>{format!("{table}: {name} = {formula}")}</code> };
    let formulas = (!link.formulas.is_empty())
        .then(|| view! { <dt>{t("Columns that it adds")}</dt><dd>{link.formulas.into_iter().map(formula).collect_view()}</dd> });
    view! {
        <dl class="facts" data-testid="share-reveals">
            <dt>{t("Tiles")}</dt><dd>{link.tiles.into_iter().map(tile).collect_view()}</dd>
            <dt>{t("Columns")}</dt><dd>{needs_text(&link.needs)}</dd>
            {formulas}
        </dl>
    }
}

fn report(pins: &[Card]) -> Report {
    let section = |pin: &Card| {
        let mut answer = pin.shown()?;
        answer.warnings.extend(staleness(pin));
        Some((pin.heading(), answer))
    };
    board_report(&Vec::from_iter(pins.iter().filter_map(section)), language())
}

/// A sheet for each pin, after one that says what each is and how it was computed.
fn workbook(pins: &[Card]) -> Vec<Exported> {
    let (mut sheets, mut head) = (Vec::new(), Vec::new());
    for ((pin, answer), number) in pins.iter().filter_map(|it| Some((it, it.shown()?))).zip(1..) {
        let sheet = exported(format!("{number} {}", pin.heading()), &answer);
        let doubts =
            staleness(pin).into_iter().chain(answer.warnings.iter().chain(&answer.notes).map(tm));
        let doubts =
            Vec::from_iter(doubts.chain(sheet.clone().err().filter(|_| answer.result.is_some())))
                .join(" ");
        let texts = [
            pin.heading(),
            answer.text,
            doubts,
            answer.result.map(|it| it.sql).unwrap_or_default(),
        ];
        head.push([Value::Int(number)].into_iter().chain(texts.map(Value::Text)).collect());
        sheets.extend(sheet);
    }
    let columns = ["#", t("Question"), t("Answer"), t("Notes"), "SQL"]
        .map(|name| Field { name: name.to_owned(), kind: ColumnType::Text });
    let rows = ResultSet {
        columns: columns.into(),
        row_count: head.len() as u64,
        head,
        ..ResultSet::default()
    };
    sheets.insert(0, Exported::plain(t("Board"), rows));
    sheets
}
