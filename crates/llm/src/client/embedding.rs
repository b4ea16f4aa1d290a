//! Likeness of words, from an embedding model on this computer.

use serde::Deserialize;
use serde_json::json;

use super::Client;
use crate::{Level, ModelError, Outbound, Transport};

#[derive(Deserialize)]
struct Reply {
    /// Of unit length, so that a product of two is their cosine.
    embeddings: Vec<Vec<f64>>,
}

impl<T: Transport> Client<T> {
    /// The names, nearest in meaning to the phrase first. None unless both the chosen model and an
    /// embedding model run in an Ollama on this computer.
    pub async fn nearest<'n>(
        &self,
        phrase: &str,
        names: &[&'n str],
    ) -> Result<Vec<&'n str>, ModelError> {
        let is_local = self.reach().await?.is_local;
        let Some(model) = self.embedder.get().filter(|_| is_local) else { return Ok(Vec::new()) };
        let input = [&[phrase], names].concat();
        let request = Outbound {
            body: Some(json!({"model": model, "input": input}).to_string()),
            level: Some(Level::Schema),
            names: names.iter().map(|name| (*name).to_owned()).collect(),
            ..self.bare_request(self.settings.endpoint.join(&["api", "embed"]).into())
        };
        let reply = self.read_all(self.open(&request).await?).await?;
        let Reply { embeddings } =
            serde_json::from_str(&reply).map_err(|_| ModelError::NotThisProvider)?;
        let (own, others) = embeddings.split_first().ok_or(ModelError::NotThisProvider)?;
        let cosine = |other: &Vec<f64>| own.iter().zip(other).map(|(a, b)| a * b).sum::<f64>();
        let mut ranked: Vec<_> = others.iter().map(cosine).zip(names).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        Ok(ranked.into_iter().map(|(_, name)| *name).collect())
    }
}
