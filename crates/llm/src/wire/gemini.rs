use serde_json::{Value, json};
use url::Url;

use super::{Chat, Complaint, Form, Listed, Wire, items, seconds};
use crate::{Completion, ModelError, ModelSettings};

pub(super) struct Gemini;

impl Wire for Gemini {
    /// It sets no temperature, thinking level or length: models differ on which they accept, and
    /// thinking counts against the length.
    fn chat(&self, chat: &Chat) -> (Url, Value) {
        let contents = chat.prompt.turns().map(|(is_model, text)| {
            json!({"role": if is_model { "model" } else { "user" }, "parts": [{"text": text}]})
        });
        let mut body = json!({
            "systemInstruction": {"parts": [{"text": chat.prompt.system()}]},
            "contents": contents.collect::<Vec<_>>(),
        });
        if chat.form != Form::Free {
            body["generationConfig"]["responseMimeType"] = "application/json".into();
        }
        if chat.form == Form::Schema {
            body["generationConfig"]["responseJsonSchema"] = chat.prompt.form();
        }
        let method = format!("{}:streamGenerateContent", bare(&chat.settings.model));
        let mut url = chat.settings.endpoint.join(&["v1beta", "models", &method]);
        url.set_query(Some("alt=sse"));
        (url, body)
    }

    fn absorb(&self, event: &Value, reply: &mut Completion) -> Result<bool, ModelError> {
        if let Some(reason) = event["promptFeedback"]["blockReason"].as_str() {
            return Err(ModelError::Blocked(reason.to_owned()));
        }
        let candidate = &event["candidates"][0];
        let spoken = items(&candidate["content"]["parts"]).filter(|part| part["thought"] != true);
        reply.text.extend(spoken.filter_map(|part| part["text"].as_str()));
        let usage = &event["usageMetadata"];
        reply.count(&usage["promptTokenCount"], &usage["candidatesTokenCount"]);
        match candidate["finishReason"].as_str() {
            None | Some("FINISH_REASON_UNSPECIFIED") => Ok(false),
            Some("STOP") => Ok(true),
            Some("MAX_TOKENS") => Err(ModelError::TooLong),
            Some(reason) => Err(ModelError::Blocked(reason.to_owned())),
        }
    }

    fn models_url(&self, settings: &ModelSettings, page: Option<&str>) -> Url {
        let mut url = settings.endpoint.join(&["v1beta", "models"]);
        let page = page.map(|token| ("pageToken", token));
        url.query_pairs_mut().append_pair("pageSize", "1000").extend_pairs(page);
        url
    }

    fn models(&self, listing: &Value) -> Option<(Vec<Listed>, Option<String>)> {
        let listed = items(listing.get("models")?).filter_map(|model| {
            let has =
                |method: &str| items(&model["supportedGenerationMethods"]).any(|it| it == method);
            let name = bare(model["name"].as_str()?).to_owned();
            Some(Listed {
                name,
                embeds: has("embedContent"),
                is_mute: !has("generateContent"),
                is_relayed: false,
            })
        });
        let next = listing["nextPageToken"].as_str().filter(|token| !token.is_empty());
        Some((listed.collect(), next.map(str::to_owned)))
    }

    fn embed(&self, settings: &ModelSettings, model: &str, texts: &[&str]) -> Option<(Url, Value)> {
        let requests = texts.iter().map(|text| json!({"model": format!("models/{model}"), "content": {"parts": [{"text": text}]}}));
        let url =
            settings.endpoint.join(&["v1beta", "models", &format!("{model}:batchEmbedContents")]);
        Some((url, json!({"requests": Vec::from_iter(requests)})))
    }

    fn vectors<'a>(&self, reply: &'a Value) -> Vec<&'a Value> {
        items(&reply["embeddings"]).map(|it| &it["values"]).collect()
    }

    fn own_error(&self, complaint: &Complaint) -> Option<ModelError> {
        let details = || items(&complaint.error["details"]);
        let detail = complaint.detail.clone();
        // A spent daily quota also carries a short retry delay, which waiting would not honour.
        let mut quotas = details().flat_map(|detail| items(&detail["violations"]));
        if detail.contains("limit: 0,")
            || detail.lines().any(|it| it.trim_end().ends_with("limit: 0"))
        {
            Some(ModelError::NoFreeTier)
        } else if quotas
            .any(|quota| quota["quotaId"].as_str().is_some_and(|id| id.contains("PerDay")))
        {
            Some(ModelError::DailyQuota)
        } else if details().any(|detail| detail["reason"] == "API_KEY_INVALID") {
            Some(ModelError::BadKey(detail))
        } else if complaint.error["status"] == "FAILED_PRECONDITION" {
            Some(ModelError::Region(detail))
        } else {
            let delay = details().find_map(|detail| seconds(detail["retryDelay"].as_str()?))?;
            Some(ModelError::RateLimited { delay: Some(delay), detail })
        }
    }
}

fn bare(model: &str) -> &str {
    model.strip_prefix("models/").unwrap_or(model)
}
