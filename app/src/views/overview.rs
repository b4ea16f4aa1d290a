//! What a new table opens with: its headline figures, its first rows, and questions to start from.

use asktab_analyst::{Answer, Database, Grid, GridSource, GridView};
use asktab_protocol::Query;
use leptos::prelude::*;

use super::board::{Headlines, MakeDashboard};
use super::builder::{Meanings, StartBuilding};
use super::grid::Browsed;
use super::rows::Rows;
use crate::conversation::{Conversation, Task, today};
use crate::locale::{self, t};
use crate::sources::Sources;

const FIRST_ROWS: u32 = 5;

#[component]
fn FirstRows() -> impl IntoView {
    let (sources, meanings) = (expect_context::<Sources>(), expect_context::<Meanings>());
    let Browsed(browsed) = expect_context();
    let first = LocalResource::new(move || {
        let wanted = meanings.plan(|it| {
            let table = it.catalog.table(&it.main_table()?.name).filter(|it| !it.is_outside())?;
            let grid = Grid::new(
                &GridSource::Table(table.name.clone()),
                it.catalog.clone(),
                today(),
                it.language,
            )
            .ok()?;
            Some((table.name.clone(), grid.rows(&GridView::default(), Some(FIRST_ROWS)).ok()?))
        });
        async move {
            let (name, sql) = wanted?;
            sources.settled().await;
            Some((name, sources.engine().run(Query::new(sql)).await.ok()?))
        }
    });
    move || {
        let (name, rows) = first.get()??;
        let (answer, source) =
            (Answer { result: Some(rows), ..Answer::default() }, GridSource::Table(name.clone()));
        Some(view! {
            <Rows answer=answer.into() caption=name.clone()>
                <button class="quiet" on:click=move |_| browsed.set(Some((name.clone(), source.clone())))>{t("Open in the grid")}</button>
            </Rows>
        })
    }
}

/// Questions that a click asks.
#[component]
pub fn Suggestions(questions: Vec<String>) -> impl IntoView {
    let conversation = expect_context::<Conversation>();
    let chip = |question: String| {
        let label = question.clone();
        let ask = move |_| conversation.start(question.clone(), Task::Ask);
        view! { <button class="chip" data-testid="suggestion" on:click=ask>{label}</button> }
    };
    view! { <div class="row">{questions.into_iter().map(chip).collect_view()}</div> }
}

#[component]
pub fn Overview() -> impl IntoView {
    let (sources, meanings) = (expect_context::<Sources>(), expect_context::<Meanings>());
    // With no table's statistics there would be nothing to suggest.
    let tables = sources.catalog.get_untracked().tables;
    if !tables.iter().any(|it| it.profiled.is_known()) {
        tables
            .iter()
            .rev()
            .max_by_key(|it| it.row_count)
            .inspect(|it| sources.look_into(it.name.clone()));
    }
    let suggestions = move || {
        let mut catalog = meanings.plan(|it| it.catalog.clone());
        let unknown = catalog.tables.extract_if(.., |it| !it.profiled.is_known());
        Vec::from_iter(unknown).iter().for_each(|it| catalog.remove(&it.name));
        let questions = asktab_resolver::suggestions(&catalog, locale::language_for(&catalog));
        view! { <Suggestions questions /> }
    };
    view! {
        <div class="overview">
            <Headlines />
            <FirstRows />
            <section class="ideas">
                <h2>{t("What would you like to know?")}</h2>
                <p class="muted">{t("Ask in English, Russian, Kazakh, Indonesian or Chinese, or start with one of these.")}</p>
                {suggestions}
                <div class="row"><MakeDashboard /><StartBuilding /></div>
            </section>
        </div>
    }
}
