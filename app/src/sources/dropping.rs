//! A dropped file, to its tables and documents.

use asktab_protocol::{Extract, Failure, parts_of};
use asktab_workspace::{Dropped, Edit, FileId, Origin};
use leptos::prelude::*;
use web_sys::Blob;

use super::changes::Progress;
use super::{Sources, documents};
use crate::browser::{fresh_id, fresh_table_id, text_blob};
use crate::card::Card;
use crate::files::Place;
use crate::later::later;

impl Sources {
    pub(super) fn add(self, file_name: String, id: FileId, file: Blob) {
        self.start(file_name.clone(), async move |progress| {
            read(self, file_name, id, file, progress).await
        });
    }
}

later! {
    /// One sheet, or one table of a document, that cannot be read does not stop the others.
    async fn read(sources: Sources, file_name: String, id: FileId, file: Blob, progress: Progress) -> Result<(), Failure> {
        let (engine, mut sheets, mut found) = (sources.engine(), Vec::new(), Vec::new());
        if documents::is_document(&file_name, &file).await {
            for Extract { name, part, content } in documents::extracts(&file_name, &file).await? {
                let id = fresh_id();
                engine.files.insert(id.clone(), text_blob(&content), Place::Tab);
                found.push((name, part, id));
            }
        } else {
            sheets = engine.sheets(file.clone()).await?;
            engine.files.insert(id.clone(), file, Place::Original);
            found.extend(parts_of(&file_name, &sheets).into_iter().map(|(name, part)| (name, part, id.clone())));
        }
        let earlier = Vec::from_iter(sources.recipes().into_iter().map(|it| it.id));
        while !found.is_empty() {
            let (name, part, file) = found.remove(0);
            let dropped = Dropped {
                id: fresh_table_id(),
                name: name.clone(),
                origin: Origin::file(part.clone(), file.clone(), sheets.clone()),
                earlier: earlier.clone(),
                pins: sources.pins.read_untracked().iter().filter_map(Card::bound).collect(),
            };
            let has_more = sources.apply(Edit::Drop(dropped), &progress).await;
            if has_more == Ok(true) {
                found.insert(0, (name, part.next_block(), file));
            }
            sources.report(&part.label, has_more.map(drop));
        }
        Ok(())
    }
}
