//! A link that was opened in this tab, until it has run on the person's own tables.

use std::sync::Arc;

use asktab_sample::Edition;
use asktab_workspace::{LinkError, Mapping, Permalink, StandIn};
use leptos::ev;
use leptos::prelude::*;
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::spawn_local;

use crate::autosave::Autosave;
use crate::conversation::Task;
use crate::later::later;
use crate::sources::sample_id;
use crate::work::Work;

#[derive(Clone, Copy)]
pub struct Inbox {
    pub link: RwSignal<Option<Result<Arc<Permalink>, LinkError>>>,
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
        if let Some(link) = Permalink::from_fragment(fragment.trim_start_matches('#')) {
            self.link.set(Some(link.map(Arc::new)));
            spawn_local(async move {
                autosave.opened().await;
                self.add_sample();
                self.run_if_it_fits().await;
            });
        }
    }

    fn waiting(self) -> Option<Arc<Permalink>> {
        self.link.get_untracked()?.ok()
    }

    /// The sample that the link is about, and its table if that is loaded.
    fn sample(self) -> Option<(Edition, Option<asktab_protocol::Table>)> {
        let (wanted, sources) = (self.waiting()?.sample.clone()?, self.work.sources);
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
        let Some(link) = self.waiting() else { return };
        self.run(&match self.sample() {
            Some((_, Some(table))) => {
                Mapping(link.needs.iter().map(|it| StandIn::by_names(it, &table)).collect())
            }
            Some((_, None)) => return,
            None => Mapping::guess(&link, &self.work.sources.catalog.read_untracked()),
        });
    }

    /// Does nothing while the mapping has a gap.
    pub fn run(self, mapping: &Mapping) {
        if let Some(recipe) = self.waiting().and_then(|link| mapping.recipe(&link)) {
            self.work.conversation.start(recipe.question.clone(), Task::Repeat(recipe.into()));
            self.dismiss();
        }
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
