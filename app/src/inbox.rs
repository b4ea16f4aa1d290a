//! A link that was opened in this tab, until it has run on the person's own tables.

use std::sync::Arc;

use asktab_protocol::Need;
use asktab_sample::Edition;
use asktab_workspace::{BoardLink, LinkError, Mapping, Permalink, StandIn};
use leptos::ev;
use leptos::prelude::*;
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::spawn_local;

use crate::autosave::Autosave;
use crate::conversation::Task;
use crate::later::later;
use crate::sources::sample_id;
use crate::work::Work;

#[derive(Clone)]
pub enum Received {
    Answer(Arc<Permalink>),
    Board(Arc<BoardLink>),
}

impl Received {
    pub fn needs(&self) -> &[Need] {
        match self {
            Self::Answer(link) => &link.needs,
            Self::Board(link) => &link.needs,
        }
    }

    fn sample(self) -> Option<String> {
        match self {
            Self::Answer(link) => link.sample.clone(),
            Self::Board(link) => link.sample.clone(),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Inbox {
    pub link: RwSignal<Option<Result<Received, LinkError>>>,
    work: Work,
}

impl Inbox {
    pub fn new(work: Work, autosave: Autosave) -> Self {
        let inbox = Self { link: RwSignal::default(), work };
        spawn_local(listen(inbox, autosave));
        inbox
    }

    fn receive(self, autosave: Autosave) {
        let fragment = window().location().hash().unwrap_or_default();
        let text = fragment.trim_start_matches('#');
        let answer =
            Permalink::from_fragment(text).map(|it| it.map(|it| Received::Answer(it.into())));
        let board =
            || BoardLink::from_fragment(text).map(|it| it.map(|it| Received::Board(it.into())));
        if let Some(link) = answer.or_else(board) {
            self.link.set(Some(link));
            spawn_local(async move {
                autosave.opened().await;
                self.add_sample();
                self.run_if_it_fits().await;
            });
        }
    }

    fn waiting(self) -> Option<Received> {
        self.link.get_untracked()?.ok()
    }

    /// The sample that the link is about, and its table if that is loaded.
    fn sample(self) -> Option<(Edition, Option<asktab_protocol::Table>)> {
        let (wanted, sources) = (self.waiting()?.sample()?, self.work.sources);
        let edition = Edition::ALL.into_iter().find(|it| sample_id(*it).as_str() == wanted)?;
        let mut tables = sources.catalog.get_untracked().tables.into_iter();
        Some((edition, tables.find(|table| sources.sample_of(&table.name) == Some(edition))))
    }

    fn add_sample(self) {
        if let Some((edition, None)) = self.sample() {
            self.work.sources.add_sample(edition);
        }
    }

    async fn run_if_it_fits(self) {
        self.work.sources.settled().await;
        // A link changes a table only once the person has seen how.
        let changes_none =
            |it: &Received| !matches!(it, Received::Board(it) if !it.formulas.is_empty());
        let Some(link) = self.waiting().filter(changes_none) else { return };
        self.run(&match self.sample() {
            Some((_, Some(table))) => {
                Mapping(link.needs().iter().map(|it| StandIn::by_names(it, &table)).collect())
            }
            Some((_, None)) => return,
            None => Mapping::guess(link.needs(), &self.work.sources.catalog.read_untracked()),
        });
    }

    /// Does nothing while the mapping has a gap.
    pub fn run(self, mapping: &Mapping) {
        match self.waiting().filter(|_| mapping.is_complete()) {
            Some(Received::Answer(link)) if let Some(recipe) = mapping.recipe(&link) => {
                self.work.conversation.start(recipe.question.clone(), Task::Repeat(recipe.into()));
            }
            Some(Received::Board(link)) => {
                let mapping = mapping.clone();
                spawn_local(async move { self.work.board.receive(&link, &mapping).await });
            }
            _ => return,
        }
        self.dismiss();
    }

    /// Also takes the link out of the address, so that a reload does not open it again.
    pub fn dismiss(self) {
        self.link.set(None);
        window()
            .history()
            .and_then(|it| it.replace_state_with_url(&JsValue::NULL, "", Some(&page_address())))
            .ok();
    }
}

later! {
    async fn listen(inbox: Inbox, autosave: Autosave) -> () {
        inbox.receive(autosave);
        window_event_listener(ev::hashchange, move |_| inbox.receive(autosave));
        let on_change = move |_: &(), _: Option<&()>, _| spawn_local(inbox.run_if_it_fits());
        Effect::watch(move || inbox.work.sources.changed.track(), on_change, false);
    }
}

pub fn page_address() -> String {
    let address = window().location().href().unwrap_or_default();
    address.split(['#', '?']).next().unwrap_or_default().to_owned()
}
