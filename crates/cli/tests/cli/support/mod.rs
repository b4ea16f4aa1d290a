//! Tables whose figures are known, and ways to question them.

pub mod desk;
pub mod server;
pub mod shop;
pub mod twins;

use std::process::{Command, Output};

use serde_json::{Value, json};
use tempfile::TempDir;

pub const KEY: &str = "sk-test-0123456789abcdef";
/// With the day fixed, since the answer to a question on "this year" or on 2027 depends on it.
/// The providers that are reached over HTTP.
pub const SERVERS: [asktab_llm::Provider; 5] = {
    use asktab_llm::Provider::{Anthropic, Gemini, LlamaCpp, Ollama, OpenAi};
    [Ollama, Gemini, Anthropic, OpenAi, LlamaCpp]
};
pub const SCORE_SET: &str = "eval --today 2026-12-25";

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}

#[track_caller]
pub fn assert_lacks(text: &str, part: &str) {
    assert!(!text.contains(part), "{part:?} is in:\n{text}");
}

/// A model's reply that proposes `sql`.
pub fn query(sql: &str) -> String {
    json!({"action": "query", "sql": sql, "chart": "auto", "message": ""}).to_string()
}

pub fn saying(action: &str, message: &str) -> String {
    json!({"action": action, "sql": "", "chart": "auto", "message": message}).to_string()
}

/// A folder of files, in which the binary runs.
pub struct Folder(TempDir, &'static str);

impl Folder {
    /// The binary does without the trained parser, which takes a moment to load.
    pub fn new() -> Self {
        Self(TempDir::new().unwrap(), "none")
    }

    /// The binary looks for the parser's encoder in this folder or, given none, where it usually does.
    pub fn with_parser(self, encoder: &'static str) -> Self {
        Self(self.0, encoder)
    }

    pub fn with(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        std::fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn path(&self, name: &str) -> std::path::PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// `words` are split at spaces, and `texts` are not.
    pub fn run(&self, words: &str, texts: &[&str]) -> Output {
        let mut command = Command::new(env!("CARGO_BIN_EXE_asktab"));
        command.current_dir(self.0.path()).env("ASKTAB_API_KEY", KEY).env("ASKTAB_ENCODER", self.1);
        let output = command.args(words.split_whitespace()).args(texts).output().unwrap();
        assert_lacks(&String::from_utf8_lossy(&output.stdout), KEY);
        assert_lacks(&String::from_utf8_lossy(&output.stderr), KEY);
        output
    }

    pub fn prose(&self, words: &str, texts: &[&str]) -> String {
        let output = self.run(words, texts);
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    /// Also checks what holds for every command: one object, a text, and the exit status.
    pub fn json(&self, words: &str, texts: &[&str]) -> Value {
        let output = self.run(&format!("--json {words}"), texts);
        let report: Value = serde_json::from_slice(&output.stdout).expect("one JSON object");
        assert!(!text(&report).is_empty(), "{report}");
        assert_eq!(output.status.success(), report["status"] != "error", "{report}");
        report
    }
}

pub fn text(report: &Value) -> &str {
    report["text"].as_str().unwrap()
}
