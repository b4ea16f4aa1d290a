//! A conversation in this process, with the real engine and a model that follows a script.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::time::Duration;

use asktab_analyst::{Analyst, Answer, Options, Profile, Stage, Status};
use asktab_llm::{
    Client, HostPolicy, Incoming, Level, ModelSettings, Outbound, Provider, Transport,
};
use asktab_protocol::Language;
use asktab_workspace::{read_answer, write_answer};
use futures::executor::block_on;
use futures::{StreamExt, stream};
use serde_json::{Value, json};

use super::server::Reply;
use super::{Folder, shop};
use crate::files::Files;

/// Answers in place of a server, so the endpoint is never contacted.
#[derive(Default)]
pub struct Script {
    replies: RefCell<VecDeque<String>>,
    pub sent: RefCell<Vec<Outbound>>,
}

impl Script {
    pub fn reply_with(&self, replies: &[&str]) {
        self.replies.replace(replies.iter().map(|&reply| reply.to_owned()).collect());
    }
}

impl Transport for &Script {
    async fn send(&self, request: &Outbound) -> Result<Incoming, String> {
        self.sent.borrow_mut().push(request.clone());
        let reply = self.replies.borrow_mut().pop_front();
        let reply = reply.unwrap_or_else(|| panic!("unscripted: {:?}", request.body()));
        let body = Reply::spoken(Provider::OpenAi, &reply).body.into_bytes();
        Ok(Incoming {
            status: 200,
            retry_after: None,
            body: stream::iter([Ok(body)]).boxed_local(),
        })
    }

    async fn sleep(&self, _: Duration) {}
}

pub struct Desk {
    pub files: Files,
    pub script: Script,
    pub settings: ModelSettings,
    pub has_model: bool,
    pub options: Options,
    pub profile: Profile,
    pub today: &'static str,
    pub answers: Vec<Answer>,
}

impl Desk {
    pub fn new(folder: &Folder, names: &[&str]) -> Self {
        let paths: Vec<_> = names.iter().map(|name| folder.path(name)).collect();
        Self::over(Files::load(&paths.into()).unwrap())
    }

    pub fn over(files: Files) -> Self {
        let endpoint = "https://scripted.invalid/v1".parse().unwrap();
        Self {
            files,
            script: Script::default(),
            settings: ModelSettings::new(Provider::OpenAi, endpoint, "scripted-3b"),
            has_model: true,
            options: Options { resolver: false, ..Options::default() },
            profile: Profile::default(),
            today: "2026-02-01",
            answers: Vec::new(),
        }
    }

    pub fn shop() -> Self {
        Self::new(&shop::folder(), &["sales.csv", "cities.csv"])
    }

    pub fn at(mut self, level: Level) -> Self {
        self.settings.level = Some(level);
        self
    }

    pub fn turn(&mut self, work: impl AsyncFnOnce(&Analyst<Files, &Script>) -> Answer) -> Answer {
        let client = Client::new(self.settings.clone(), HostPolicy::default(), &self.script);
        let answer = block_on(work(&Analyst {
            database: &self.files,
            model: self.has_model.then_some(&client),
            profile: &self.profile,
            options: self.options,
            today: self.today.parse().unwrap(),
            clock: &|| 0.0,
            on_progress: &|_, _| {},
            on_step: &|_| {},
            is_stopped: &|| false,
            parser: None,
        }));
        self.answers.push(answer.clone());
        answer
    }

    /// The model must be asked exactly as often as it has `replies`.
    #[track_caller]
    pub fn ask(&mut self, question: &str, replies: &[&str]) -> Answer {
        self.script.reply_with(replies);
        let history = self.answers.clone();
        let history: Vec<&Answer> = history.iter().collect();
        let answer = self.turn(async |analyst| analyst.ask(question, &history).await);
        assert!(self.script.replies.borrow().is_empty(), "replies are left after {answer:#?}");
        answer
    }

    /// Puts other files in place of the tables, and goes on with the conversation.
    pub fn replace(&mut self, folder: &Folder, names: &[&str]) {
        self.files = Self::new(folder, names).files;
    }

    /// Keeps only what the page stores of the answers and the profile.
    pub fn restart(&mut self) {
        for answer in &mut self.answers {
            *answer = read_answer(&write_answer(answer)).unwrap();
        }
        self.profile = Profile::from_toml(&self.profile.to_toml()).unwrap();
    }

    /// Takes up a profile as the page does.
    pub fn teach(&mut self, profile: &str) {
        self.profile.merge(Profile::from_toml(profile).unwrap());
        let mut masked = Vec::new();
        self.turn(async |analyst| {
            masked = analyst.mask_profile().await;
            Answer::default()
        });
        self.answers.pop();
        self.profile.keep_masked(masked);
    }

    /// The last request's question, with its placeholders.
    pub fn last_question(&self) -> String {
        let opening = self.prompts().pop().unwrap().swap_remove(0);
        opening.rsplit_once("# Question\n").unwrap().1.to_owned()
    }

    pub fn run_sql(&mut self, sql: &str) -> Answer {
        self.turn(async |analyst| analyst.run_sql(sql, Language::English).await)
    }

    pub fn choose_first(&mut self, asked: &Answer) -> Answer {
        self.turn(async |analyst| analyst.choose(asked, &asked.choices[0]).await)
    }

    pub fn all_rows(&self, answer: &Answer) -> usize {
        block_on(self.files.rows(answer)).unwrap().len()
    }

    /// For each request so far, its messages after the instructions.
    pub fn prompts(&self) -> Vec<Vec<String>> {
        let messages = |request: &Outbound| {
            let body: Value = serde_json::from_str(request.body().unwrap()).unwrap();
            let turns = body["messages"].as_array().unwrap()[1..].iter();
            turns.map(|turn| turn["content"].as_str().unwrap().to_owned()).collect()
        };
        self.script.sent.borrow().iter().map(messages).collect()
    }

    pub fn last_prompt(&self) -> String {
        self.prompts().pop().unwrap().join("\n")
    }
}

#[track_caller]
pub fn rows(answer: &Answer) -> Value {
    assert_eq!(answer.status, Status::Answered, "{answer:#?}");
    json!(answer.result.as_ref().unwrap().head)
}

pub fn model_stages(answer: &Answer) -> Vec<Stage> {
    answer.trace.iter().map(|step| step.stage).filter(|stage| stage.asks_model()).collect()
}
