//! The summary: a sentence from each section that has one. A model may reword it.

use asktab_llm::{Prompt, Told, Transport};
use asktab_report::{Section, SectionKind};

use super::study::Study;
use crate::deep::is_free_of_figures;
use crate::trace::Trace;
use crate::voice::Voice;
use crate::{Analyst, Database, Stage};

impl<D: Database> Study<'_, D> {
    pub fn subtitle(&self) -> String {
        let rows = self.voice.tell("Rows: {0}", &[&self.voice.number(self.table.row_count as f64)]);
        let clock = self.outline.clock.as_ref().and_then(|it| self.table.column(it));
        let span = clock.map(|it| {
            format!("{} – {}", self.voice.date(&it.stats.min), self.voice.date(&it.stats.max))
        });
        Vec::from_iter(self.table.description.clone().into_iter().chain(span).chain([rows]))
            .join(" · ")
    }

    pub fn summary(&self) -> Section {
        for note in &self.notes {
            let told =
                Told { template: "{0}", values: vec![asktab_wording::note(note, self.voice.0)] };
            self.leads.borrow_mut().insert(0, told);
        }
        if let Some((column, currency)) = &self.outline.currency {
            let told = self.voice.tells("Amounts are in several currencies, so this report keeps to the rows where {0} is {1}.", &[column, currency]);
            self.leads.borrow_mut().insert(0, told);
        }
        let sentences: Vec<String> = self.leads.borrow().iter().map(Voice::filled).collect();
        let paragraphs: Vec<String> =
            sentences.chunks(4).map(|it| self.voice.joined(it.to_vec())).collect();
        Section {
            kind: SectionKind::Summary,
            title: self.voice.tell("Summary", &[]),
            text: paragraphs.join("\n"),
            ..Section::default()
        }
    }
}

impl<D: Database, T: Transport> Analyst<'_, D, T> {
    /// The model's wording, if it keeps every value in its place and adds no figure of its own.
    pub(super) async fn reworded(&self, sentences: &[Told], trace: &Trace<'_>) -> Option<String> {
        let client = self.model?;
        let prompt = Prompt::rewording(client.reach().await.ok()?.level, sentences);
        let text = self.ask_for(client, &prompt, "text", Stage::Word, trace).await?;
        let (plain, values) = Told::in_a_row(sentences);
        let own_numbers: Vec<&str> = plain.split(['{', '}']).step_by(2).collect();
        let (mut filled, mut rest) = (String::new(), text.as_str());
        for (value, slot) in values.iter().zip(1..) {
            let (words, after) = rest.split_once(&format!("{{{slot}}}"))?;
            // Two values run together would be a third.
            if !is_fair(words, &own_numbers) || (slot > 1 && words.is_empty()) {
                return None;
            }
            (filled, rest) = (filled + words + value, after);
        }
        is_fair(rest, &own_numbers).then(|| (filled + rest).trim().to_owned())
    }
}

/// Words of the plain text may keep their own numbers, such as "12 months".
fn is_fair(words: &str, plain: &[&str]) -> bool {
    plain.contains(&words)
        || (!words.contains(['{', '}'])
            && !words.ends_with(['-', '−'])
            && is_free_of_figures(words, &str::to_owned, &[]))
}
