//! The command line.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use asktab_analyst::{Depth, FeatureSearch, MAX_CANDIDATES, MAX_STEPS, Options, Profile};
use asktab_llm::{Endpoint, Level, ModelSettings, Provider};
use asktab_protocol::Language;
use chrono::NaiveDate;
use clap::{Args, Parser, Subcommand, ValueEnum};

use crate::inputs::Inputs;

/// Ask questions of spreadsheets, and get the answer with the SQL that computed it.
#[derive(Parser)]
#[command(name = "asktab", version)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// Print one JSON object, also on failure
    #[arg(long, global = true)]
    pub json: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Answer a question
    Ask {
        #[command(flatten)]
        files: Inputs,
        /// The question. Give it again for a follow-up; the last one's answer is printed
        #[arg(short, long, required = true, allow_hyphen_values = true, value_name = "TEXT")]
        question: Vec<String>,
        /// Write the answer's stages to a file, as JSON Lines
        #[arg(long, value_name = "FILE")]
        trace: Option<PathBuf>,
        #[command(flatten)]
        today: Today,
        #[command(flatten)]
        answering: Answering,
    },
    /// Run one query written in Asktab's query language
    Query {
        #[command(flatten)]
        files: Inputs,
        /// Such as "sum(Revenue) by Store where Date in 2026"
        #[arg(short, long, allow_hyphen_values = true, value_name = "TEXT")]
        query: String,
        #[command(flatten)]
        today: Today,
        #[command(flatten)]
        profile: ProfileChoice,
    },
    /// Run one read-only query
    Sql {
        #[command(flatten)]
        files: Inputs,
        #[arg(short, long, allow_hyphen_values = true, value_name = "SQL")]
        query: String,
    },
    /// Show how files are read
    Inspect {
        #[command(flatten)]
        files: Inputs,
    },
    /// Write a report on a table, as HTML and LaTeX, and as PDF where a LaTeX compiler is installed
    Report(Reporting),
    /// Find new columns that predict a yes or no, and write the tables with them
    Features(Predicting),
    /// Serve the page on this computer, with large files and databases behind it
    Serve(Serving),
    /// Give a desktop assistant tools for these tables, over the Model Context Protocol
    Mcp(Assisting),
    /// Score a set of questions
    Eval(Evaluation),
    /// List a provider's models or, with --model, test the connection to one
    Models(ModelChoice),
}

#[derive(Args)]
#[command(mut_group("sources", |it| it.required(false)))]
pub struct Serving {
    /// The port on 127.0.0.1 [default: 8470, or any that is free]
    #[arg(long)]
    pub port: Option<u16>,
    /// The folder of the built page, or its archive, which is then kept [default: site, beside this program]
    #[arg(long, value_name = "PATH")]
    pub site: Option<PathBuf>,
    #[command(flatten)]
    pub files: Inputs,
}

#[derive(Args)]
pub struct Assisting {
    /// What the assistant may see
    #[arg(long, value_enum, default_value = "schema")]
    pub disclose: LevelName,
    /// Add each call and its reply to this file, as JSON Lines
    #[arg(long, value_name = "FILE")]
    pub ledger: Option<PathBuf>,
    #[command(flatten)]
    pub profile: ProfileChoice,
    #[command(flatten)]
    pub files: Inputs,
}

#[derive(Args)]
pub struct Reporting {
    /// The folder for report.html, report.tex and report.pdf
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    /// The table to report on [default: the largest that holds figures]
    #[arg(long, value_name = "NAME")]
    pub table: Option<String>,
    /// en, ru, kk, id or zh [default: that of the headers]
    #[arg(long, value_name = "TAG", value_parser = language)]
    pub language: Option<Language>,
    /// Score the report against the sections and figures in this JSON file
    #[arg(long, value_name = "FILE")]
    pub truth: Option<PathBuf>,
    /// Run no LaTeX compiler
    #[arg(long)]
    pub no_pdf: bool,
    #[command(flatten)]
    pub profile: ProfileChoice,
    #[command(flatten)]
    pub files: Inputs,
    #[command(flatten)]
    pub model: ModelChoice,
}

#[derive(Args)]
pub struct Predicting {
    /// The column to predict, which has two values
    #[arg(long, value_name = "COLUMN")]
    pub target: String,
    /// The folder for train.csv and test.csv
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    /// The most time to search for
    #[arg(long, value_name = "SECONDS", default_value_t = FeatureSearch::BUDGET_SECONDS, value_parser = clap::value_parser!(u32).range(1..))]
    pub budget: u32,
    /// The table to learn from [default: the one that has the target]
    #[arg(long, value_name = "TABLE")]
    pub train: Option<String>,
    /// Another table that gets the same columns [default: the one named test]
    #[arg(long, value_name = "TABLE")]
    pub test: Option<String>,
    /// The date of each row, from which on events are left out [default: its earliest date]
    #[arg(long, value_name = "COLUMN")]
    pub as_of: Option<String>,
    /// Count events whatever their dates
    #[arg(long, conflicts_with = "as_of")]
    pub all_events: bool,
    /// A column that nothing may read. Give it again for more
    #[arg(long, value_name = "COLUMN")]
    pub exclude: Vec<String>,
    /// Use columns that seem to give the target away, with a warning
    #[arg(long)]
    pub keep_leaks: bool,
    /// Confirm the descriptions that `inspect` finds in a readme, so that a model is shown them
    #[arg(long)]
    pub use_readme: bool,
    /// en, ru, kk, id or zh [default: en]
    #[arg(long, value_name = "TAG", value_parser = language)]
    pub language: Option<Language>,
    #[command(flatten)]
    pub profile: ProfileChoice,
    #[command(flatten)]
    pub files: Inputs,
    #[command(flatten)]
    pub model: ModelChoice,
}

fn language(tag: &str) -> Result<Language> {
    let known = Language::ALL.into_iter().find(|it| it.tag() == tag);
    known.with_context(|| {
        format!("the languages are {}", Language::ALL.map(Language::tag).join(", "))
    })
}

#[derive(Args)]
pub struct Evaluation {
    #[arg(value_name = "SET.jsonl")]
    pub set: PathBuf,
    /// Run the set several times, to show the spread
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    pub repeat: u32,
    /// Run each case's reference SQL in place of its question, to score the guard and the engine
    #[arg(long)]
    pub reference_sql: bool,
    /// Convert each case's reference SQL to the query language and run that, to score the language
    #[arg(long, conflicts_with = "reference_sql")]
    pub reference_query: bool,
    /// Write manifest.json and cases.jsonl to this folder
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Save the model's replies to a file
    #[arg(long, value_name = "FILE", conflicts_with = "replay")]
    pub record: Option<PathBuf>,
    /// Take the model's replies from a recording, and send nothing
    #[arg(long, value_name = "FILE")]
    pub replay: Option<PathBuf>,
    /// The day on which the questions are asked [default: today]
    #[arg(long, value_name = "YYYY-MM-DD", conflicts_with = "replay")]
    pub today: Option<NaiveDate>,
    #[command(flatten)]
    pub answering: Answering,
}

#[derive(Args)]
pub struct Answering {
    #[command(flatten)]
    pub profile: ProfileChoice,
    #[command(flatten)]
    pub model: ModelChoice,
    /// Analyse in steps: why a figure changed, what is unusual in it, or its forecast
    #[arg(long)]
    deep: bool,
    /// With --deep, the most replies that a model gets
    #[arg(long, default_value_t = Options::default().steps, value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_STEPS)))]
    steps: u32,
    /// Send every question to the model
    #[arg(long)]
    no_resolver: bool,
    /// Take the model's first query, even if it fails
    #[arg(long)]
    no_repair: bool,
    /// Have the model write this many queries, and take the result that most give
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_CANDIDATES)))]
    candidates: u32,
    /// Use one candidate, whatever --candidates says
    #[arg(long)]
    no_voting: bool,
    /// Have the model check its own query [default: for large cloud models]
    #[arg(long, overrides_with = "no_self_check")]
    self_check: bool,
    /// Never have the model check its own query
    #[arg(long)]
    no_self_check: bool,
}

impl Answering {
    pub fn options(&self) -> Options {
        Options {
            resolver: !self.no_resolver,
            repair: !self.no_repair,
            candidates: if self.no_voting { 1 } else { self.candidates },
            self_check: (self.self_check || self.no_self_check).then_some(self.self_check),
            depth: if self.deep { Depth::Deep } else { Depth::Quick },
            steps: self.steps,
        }
    }
}

#[derive(Args)]
pub struct Today {
    /// The day that "last month" and the like are counted from [default: today]
    #[arg(long, value_name = "YYYY-MM-DD")]
    pub today: Option<NaiveDate>,
}

#[derive(Args)]
pub struct ProfileChoice {
    /// A TOML file of synonyms, units, measures and rules; or one of retail, energy and stock
    #[arg(long, value_name = "FILE")]
    profile: Option<PathBuf>,
}

impl ProfileChoice {
    pub fn read(&self) -> Result<Profile> {
        let Some(path) = &self.profile else { return Ok(Profile::default()) };
        if let Some(shipped) = path.to_str().and_then(Profile::shipped).filter(|_| !path.is_file())
        {
            return Ok(shipped);
        }
        let text = std::fs::read_to_string(path).with_context(|| path.display().to_string())?;
        Profile::from_toml(&text).map_err(|error| anyhow!("{}: {error}", path.display()))
    }
}

#[derive(Args)]
#[command(next_help_heading = "Model")]
pub struct ModelChoice {
    /// Keys come from ASKTAB_API_KEY, or else GEMINI_API_KEY or OPENAI_API_KEY
    #[arg(long, value_enum, default_value = "none")]
    provider: ProviderName,
    /// The provider's base address; for openai, the part before /chat/completions
    #[arg(long, value_name = "URL")]
    endpoint: Option<String>,
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// What the model may see [default: samples for a local Ollama model, otherwise schema]
    #[arg(long, value_enum)]
    disclose: Option<LevelName>,
    /// Send this word or phrase as it is, though it may be a cell or a name. Give it again for more
    #[arg(long, value_name = "WORD")]
    allow_word: Vec<String>,
    /// The size of the model's context
    #[arg(long, value_name = "TOKENS")]
    context: Option<usize>,
    /// The longest wait for the model's next word
    #[arg(long, value_name = "SECONDS", default_value_t = 120, value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
}

#[derive(Clone, Copy, ValueEnum)]
enum ProviderName {
    None,
    Ollama,
    Gemini,
    Anthropic,
    Openai,
    LlamaCpp,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum LevelName {
    Schema,
    Summaries,
    Samples,
}

impl From<LevelName> for Level {
    fn from(name: LevelName) -> Self {
        match name {
            LevelName::Schema => Self::Schema,
            LevelName::Summaries => Self::Summaries,
            LevelName::Samples => Self::Samples,
        }
    }
}

impl ModelChoice {
    pub fn settings(&self) -> Result<Option<ModelSettings>> {
        let (provider, own_variable) = match self.provider {
            ProviderName::None => return Ok(None),
            ProviderName::Ollama => (Provider::Ollama, None),
            ProviderName::Gemini => (Provider::Gemini, Some("GEMINI_API_KEY")),
            ProviderName::Anthropic => (Provider::Anthropic, Some("ANTHROPIC_API_KEY")),
            ProviderName::Openai => (Provider::OpenAi, Some("OPENAI_API_KEY")),
            ProviderName::LlamaCpp => (Provider::LlamaCpp, None),
        };
        // Parsed here and not by clap, whose error would repeat an address that holds a password.
        let endpoint: Endpoint = (self.endpoint.as_deref().or(provider.usual_endpoint()))
            .context("Give the server's address with --endpoint")?
            .parse()
            .map_err(anyhow::Error::msg)?;
        let mut variables = ["ASKTAB_API_KEY"].into_iter().chain(own_variable);
        let key = variables
            .find_map(|name| Some((name, std::env::var(name).ok().filter(|it| !it.is_empty())?)));
        if let Some((name, _)) = key.as_ref().filter(|_| endpoint.is_in_clear()) {
            bail!(
                "The key in {name} would go to {} unencrypted. Use an https:// address or a tunnel \
                 to localhost, or unset {name} if the server needs no key.",
                endpoint.origin()
            );
        }
        Ok(Some(ModelSettings {
            allowed_words: self.allow_word.clone(),
            key: key.map(|(_, key)| key.parse()).transpose().map_err(anyhow::Error::msg)?,
            level: self.disclose.map(Level::from),
            context_tokens: self.context,
            timeout: Duration::from_secs(self.timeout.into()),
            ..ModelSettings::new(provider, endpoint, self.model.clone().unwrap_or_default())
        }))
    }
}
