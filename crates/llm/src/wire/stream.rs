//! Splits a reply's bytes into JSON events, whether they come as lines, as server-sent events or
//! as one plain body.

use serde_json::{Value, json};

#[derive(Default)]
pub(crate) struct Events {
    /// Bytes, not text: a chunk can end inside a character.
    line: Vec<u8>,
    /// The lines so far of a value that spans several.
    pending: Vec<u8>,
}

impl Events {
    pub fn push(&mut self, chunk: &[u8]) -> Vec<Value> {
        let mut events = Vec::new();
        for piece in chunk.split_inclusive(|byte| *byte == b'\n') {
            self.line.extend_from_slice(piece);
            if piece.ends_with(b"\n") {
                events.extend(self.end_line());
            }
        }
        events
    }

    pub fn end_line(&mut self) -> Option<Value> {
        let line = std::mem::take(&mut self.line);
        let line = line.trim_ascii();
        if [&b":"[..], b"event:", b"id:", b"retry:"].iter().any(|field| line.starts_with(field)) {
            return None;
        }
        let data = line.strip_prefix(b"data:").unwrap_or(line).trim_ascii();
        // Half an event stays pending for good, so a reply with a hole in it never counts as whole.
        if self.pending.is_empty() {
            if data == b"[DONE]" {
                return Some(json!({"done": true}));
            }
            if let Some(error) = line.strip_prefix(b"error:") {
                return Some(json!({"error": serde_json::from_slice::<Value>(error).ok()?}));
            }
            if !data.starts_with(b"{") && !data.starts_with(b"[") {
                return None;
            }
        }
        self.pending.extend_from_slice(data);
        let is_closed = data.ends_with(b"}") || data.ends_with(b"]");
        let event = is_closed.then(|| serde_json::from_slice(&self.pending).ok()).flatten()?;
        self.pending.clear();
        // Gemini wraps the error of a streaming call in an array.
        Some(match event {
            Value::Array(mut events) if events.len() == 1 => events.remove(0),
            event => event,
        })
    }
}
