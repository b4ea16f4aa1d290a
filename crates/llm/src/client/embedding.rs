//! Likeness of meaning, from an embedding model.

use asktab_protocol::Passage;

use super::Client;
use crate::{Level, Masked, ModelError, Outbound, Transport};

/// How many passages are embedded for one question: on this computer, and elsewhere, where
/// `samples` promises only a few rows.
const LOCAL_PASSAGES: usize = 100;
const REMOTE_PASSAGES: usize = 12;
const LONGEST_PASSAGE_CHARS: usize = 1_500;

impl<T: Transport> Client<T> {
    /// The names, nearest in meaning to the phrase first. None unless both the chosen model and an
    /// embedding model run in an Ollama on this computer, and none for a phrase that the level hides.
    pub async fn nearest<'n>(
        &self,
        phrase: &Masked,
        names: &[&'n str],
    ) -> Result<Vec<&'n str>, ModelError> {
        let reach = self.reach().await?;
        if !reach.is_local || (reach.level < Level::Samples && phrase.hides_any()) {
            return Ok(Vec::new());
        }
        let own = names.iter().map(|name| (*name).to_owned()).collect();
        let level = if phrase.hides_any() { Level::Samples } else { Level::Schema };
        Ok(self
            .ranked(phrase.text(), names, level, own)
            .await?
            .into_iter()
            .map(|at| names[at])
            .collect())
    }

    /// How many passages [`Client::closest`] takes. `None` where it takes none.
    pub async fn embeddable(&self) -> Option<usize> {
        let reach = self.reach().await.ok().filter(|it| it.level == Level::Samples)?;
        if !reach.is_local && self.embedder.get().is_none() {
            let model = self.listed().await.ok()?.into_iter().find(|it| it.embeds)?;
            self.embedder.get_or_init(|| model.name);
        }
        self.embedder.get().map(|_| if reach.is_local { LOCAL_PASSAGES } else { REMOTE_PASSAGES })
    }

    /// The places of the passages, nearest in meaning to the question first.
    pub async fn closest(
        &self,
        question: &str,
        passages: &[&Passage],
    ) -> Result<Vec<usize>, ModelError> {
        if Some(passages.len()) > self.embeddable().await {
            return Err(ModelError::Withheld);
        }
        let text = |it: &&Passage| {
            it.heading
                .iter()
                .chain([&it.text])
                .flat_map(|it| it.chars().chain([' ']))
                .take(LONGEST_PASSAGE_CHARS)
                .collect()
        };
        let texts: Vec<String> = passages.iter().map(text).collect();
        self.ranked(
            question,
            &Vec::from_iter(texts.iter().map(|it| it.trim())),
            Level::Samples,
            Vec::new(),
        )
        .await
    }

    async fn ranked(
        &self,
        wanted: &str,
        texts: &[&str],
        level: Level,
        names: Vec<String>,
    ) -> Result<Vec<usize>, ModelError> {
        let Some(model) = self.embedder.get() else { return Ok(Vec::new()) };
        let (url, body) = self
            .wire()
            .embed(&self.settings, model, &[&[wanted], texts].concat())
            .ok_or(ModelError::NotThisProvider)?;
        let is_remote = !self.reach().await?.is_local;
        let request = Outbound {
            body: Some(body.to_string()),
            level: Some(level),
            names,
            is_remote,
            ..self.bare_request(url.into())
        };
        if is_remote && !self.is_approved(&request).await {
            return Err(ModelError::Withheld);
        }
        let reply = serde_json::from_str(&self.read_all(self.open(&request).await?).await?)
            .unwrap_or_default();
        let vectors =
            self.wire().vectors(&reply).into_iter().map(|it| serde_json::from_value(it.clone()));
        let vectors: Vec<Vec<f64>> =
            vectors.collect::<Result<_, _>>().map_err(|_| ModelError::NotThisProvider)?;
        let (own, others) = vectors
            .split_first()
            .filter(|it| it.1.len() == texts.len())
            .ok_or(ModelError::NotThisProvider)?;
        let product = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        let likeness = |at: &usize| {
            product(own, &others[*at])
                / product(&others[*at], &others[*at]).sqrt().max(f64::MIN_POSITIVE)
        };
        let mut places = Vec::from_iter(0..texts.len());
        places.sort_by(|a, b| likeness(b).total_cmp(&likeness(a)));
        Ok(places)
    }
}
