//! Has a model write the query: candidates, repairs, a fresh start and a self-check.

use asktab_llm::{
    AskedBack, Briefing, Client, Earlier, Exchange, Feedback, Material, ModelError, Prompt,
    Proposal, Provider, Transport, disclose, read_reply,
};
use asktab_protocol::{Catalog, ChartKind, Failure, FailureKind, Language, Query, ResultSet};
use futures::future::join_all;

use crate::facts::with_facts;
use crate::trace::Trace;
use crate::{Analyst, Answer, Database, MAX_CANDIDATES, Stage, Status, doubts, vote};

/// What follows a failure, in order. A model that has failed three times is stuck on its own text.
const RECOVERY: [Stage; 3] = [Stage::Repair, Stage::Repair, Stage::Restart];

pub(crate) struct Asked<'a> {
    pub question: &'a str,
    pub asked_back: &'a [AskedBack],
    pub history: &'a [Exchange],
    /// Every earlier question, answered or not.
    pub earlier: &'a [Earlier],
    pub catalog: &'a Catalog,
    pub language: Language,
}

struct Ran {
    /// As the model wrote it, placeholders and all.
    sql: String,
    chart: Option<ChartKind>,
    result: ResultSet,
    doubts: Vec<Feedback>,
}

enum Attempt {
    Ran(Box<Ran>),
    Failed {
        sql: String,
        feedback: Feedback,
        message: String,
    },
    /// The model declined or asked back, or it cannot be reached.
    Ended(Box<Answer>),
}

impl Attempt {
    fn ended(status: Status, text: impl Into<String>) -> Self {
        Self::Ended(Box::new(Answer::saying(status, text)))
    }

    fn ran(&self) -> Option<&Ran> {
        if let Self::Ran(ran) = self { Some(ran) } else { None }
    }
}

struct Consultation<'a, D, T> {
    database: &'a D,
    client: &'a Client<T>,
    asked: &'a Asked<'a>,
    briefing: Briefing,
    trace: &'a Trace<'a>,
}

impl<D: Database, T: Transport> Analyst<'_, D, T> {
    pub(crate) async fn brief(
        &self,
        client: &Client<T>,
        asked: &Asked<'_>,
        trace: &Trace<'_>,
    ) -> Result<Briefing, String> {
        let level = client.reach().await.map_err(|error| error.to_string())?.level;
        let material = Material {
            question: asked.question,
            catalog: &with_facts(asked.catalog),
            asked_back: asked.asked_back,
            history: asked.history,
            examples: &self.profile.examples,
            masked: self.profile.masked(),
            allowed_words: &client.settings().allowed_words,
            today: &self.today.to_string(),
            context_tokens: client.settings().context(),
        };
        let ask = self.asker();
        let masker = self.masker(asked.catalog, &ask, asked.earlier);
        let disclosed = disclose(level, &material, &masker);
        let briefing = trace.time(Stage::Disclose, disclosed).await.map_err(|it| it.message)?;
        trace.note(level.id());
        Ok(briefing)
    }

    /// One field of one reply. Any failure gives `None`, and is noted in the trace.
    pub(crate) async fn ask_for(
        &self,
        client: &Client<T>,
        prompt: &Prompt,
        field: &str,
        stage: Stage,
        trace: &Trace<'_>,
    ) -> Option<String> {
        let reply = trace.time(stage, client.complete(prompt, 0, &|_| {})).await;
        asktab_llm::read_field(
            &reply.inspect_err(|error| trace.note(error.to_string())).ok()?.text,
            field,
        )
    }

    pub(crate) async fn consult(
        &self,
        client: &Client<T>,
        asked: &Asked<'_>,
        trace: &Trace<'_>,
    ) -> Answer {
        let briefing = match self.brief(client, asked, trace).await {
            Ok(briefing) => briefing,
            Err(problem) => return Answer::saying(Status::Error, problem),
        };
        let talk = Consultation { database: self.database, client, asked, briefing, trace };

        let (mut attempt, dissent) =
            talk.vote(self.options.candidates.clamp(1, MAX_CANDIDATES)).await;
        if self.options.repair {
            attempt = talk.recover(attempt).await;
        }
        if self.options.self_check.unwrap_or_else(|| is_large_cloud_model(client)) {
            attempt = talk.self_check(attempt).await;
        }
        let answer = match attempt {
            Attempt::Ended(answer) => *answer,
            Attempt::Failed { message, .. } => Answer::saying(
                Status::Error,
                format!("The model gave no query that works. {message}"),
            ),
            Attempt::Ran(ran) => talk
                .present(*ran, dissent)
                .await
                .unwrap_or_else(|failure| Answer::saying(Status::Error, failure.message)),
        };
        answer.after(&talk.briefing, asked.language)
    }
}

/// Size is known only from the name, so a name that marks a small or cheap model turns it off.
/// Gemini's Flash models are among those: their free tier allows some twenty requests a day.
fn is_large_cloud_model<T: Transport>(client: &Client<T>) -> bool {
    let settings = client.settings();
    let name = settings.model.to_lowercase();
    let is_small = name.split(['-', ':', '/', '_']).any(|part| {
        let billions =
            part.strip_suffix('b').and_then(|size| size.trim_start_matches('e').parse().ok());
        billions.is_some_and(|size: f64| size < 30.0)
            || ["mini", "nano", "lite", "small", "tiny", "flash", "haiku", "free"].contains(&part)
    });
    settings.provider != Provider::Ollama && !settings.endpoint.is_loopback() && !is_small
}

impl<D: Database, T: Transport> Consultation<'_, D, T> {
    /// Gives the attempt to go on with, and a warning where no result had a majority.
    async fn vote(&self, candidates: u32) -> (Attempt, Option<String>) {
        let opening = self.briefing.opening();
        let tries = (0..candidates).map(|variant| self.attempt(Stage::Write, &opening, variant));
        let (mut ran, mut others): (Vec<_>, Vec<_>) =
            join_all(tries).await.into_iter().partition(|attempt| attempt.ran().is_some());
        // One guess does not outvote a majority that declines or asks back.
        let demurs =
            |it: &Attempt| matches!(it, Attempt::Ended(answer) if answer.status != Status::Error);
        if 2 * others.iter().filter(|it| demurs(it)).count() > candidates as usize {
            others.retain(demurs);
            ran.clear();
        }
        // Among equal votes the first wins, so those that raise no doubt go first.
        ran.sort_by_key(|attempt| attempt.ran().map(|ran| ran.doubts.len()));
        let Some((place, votes)) =
            vote::winner(ran.iter().filter_map(|it| Some(&it.ran()?.result)))
        else {
            return (others.swap_remove(0), None);
        };
        if candidates > 1 {
            self.trace.time(Stage::Vote, async {}).await;
            self.trace.note(format!("{votes} of {candidates} agree"));
        }
        let dissent = (2 * votes <= candidates as usize)
            .then(|| format!("Only {votes} of the model's {candidates} tries gave this result."));
        (ran.swap_remove(place), dissent)
    }

    async fn recover(&self, mut attempt: Attempt) -> Attempt {
        let mut prompt = self.briefing.opening();
        for stage in RECOVERY {
            let (sql, feedback) = match &attempt {
                Attempt::Failed { sql, feedback, .. } => (sql, feedback),
                Attempt::Ran(ran) if !ran.doubts.is_empty() && stage == Stage::Repair => {
                    (&ran.sql, &ran.doubts[0])
                }
                _ => break,
            };
            prompt = self.briefing.respond(prompt, sql, feedback);
            let restarts =
                stage == Stage::Restart || !prompt.fits(self.client.settings().context());
            let next = if restarts {
                prompt = self.briefing.opening();
                self.attempt(Stage::Restart, &prompt, MAX_CANDIDATES).await
            } else {
                self.attempt(stage, &prompt, 0).await
            };
            // A doubt is raised once. The model may stand by its query, and the person is warned.
            if attempt.ran().is_some() {
                return if next.ran().is_some() { next } else { attempt };
            }
            attempt = next;
        }
        attempt
    }

    /// A correction replaces the query only if it runs and raises no new doubt.
    async fn self_check(&self, attempt: Attempt) -> Attempt {
        let Some(ran) = attempt.ran() else { return attempt };
        let review = Feedback::Review(ran.result.clone());
        let prompt = self.briefing.respond(self.briefing.opening(), &ran.sql, &review);
        let checked = self.attempt(Stage::SelfCheck, &prompt, 0).await;
        let is_sound = checked.ran().is_some_and(|new| new.doubts.len() <= ran.doubts.len());
        if is_sound { checked } else { attempt }
    }

    async fn attempt(&self, stage: Stage, prompt: &Prompt, variant: u32) -> Attempt {
        let on_text = |text: &str| (self.trace.on_progress)(stage, text);
        let reply = self.trace.time(stage, self.client.complete(prompt, variant, &on_text)).await;
        self.trace.note(reply.as_ref().map_or_else(ModelError::to_string, |it| it.text.clone()));
        let unreadable = |message: String| Attempt::Failed {
            sql: String::new(),
            feedback: Feedback::Unreadable,
            message,
        };
        let reply = match reply {
            Ok(reply) => reply,
            Err(error) if error.is_bad_reply() => return unreadable(error.to_string()),
            Err(error) => return Attempt::ended(Status::Error, error.to_string()),
        };
        self.trace.amend(|step| {
            (step.prompt_tokens, step.reply_tokens) = (reply.prompt_tokens, reply.reply_tokens);
        });
        match read_reply(&reply.text) {
            Err(why) => unreadable(why.to_owned()),
            Ok(Proposal::Ask(text)) => {
                Attempt::ended(Status::Clarify, self.briefing.fill_in(&text))
            }
            Ok(Proposal::Decline(why)) => {
                let text = format!("The model declined. {}", self.briefing.fill_in(&why));
                Attempt::ended(Status::Declined, text.trim_end())
            }
            Ok(Proposal::Query { sql, chart }) => self.run(sql, chart).await,
        }
    }

    async fn run(&self, sql: String, chart: Option<ChartKind>) -> Attempt {
        let parameters = self.briefing.parameters();
        let outcome = self.trace.time(Stage::Run, async {
            let query = asktab_sql::check(&sql, parameters, self.asked.catalog)
                .map_err(|refusal| Failure::new(FailureKind::Refused, refusal.to_string()))?;
            let result =
                self.database.run(Query { sql: sql.clone(), parameters: parameters.into() });
            Ok::<_, Failure>((query, result.await?))
        });
        let (query, result) = match outcome.await {
            Ok(ran) => ran,
            Err(failure)
                if matches!(failure.kind, FailureKind::Cancelled | FailureKind::Unreachable) =>
            {
                return Attempt::ended(Status::Error, failure.message);
            }
            Err(failure) => {
                self.trace.note(&failure.message);
                let message = failure.message.clone();
                return Attempt::Failed { sql, feedback: Feedback::Failed(failure), message };
            }
        };
        let shape = query.shape(self.asked.catalog);
        if !shape.reads_table {
            let message = "Its query reads no table, so its figures would be made up.".to_owned();
            self.trace.note(&message);
            return Attempt::Failed { sql, feedback: Feedback::ReadsNoTable, message };
        }
        let doubts = doubts::of_shape(&shape, self.asked.question);
        Attempt::Ran(Box::new(Ran { sql, chart, result, doubts }))
    }

    async fn present(&self, ran: Ran, dissent: Option<String>) -> Result<Answer, Failure> {
        let answer = Answer::showing(ran.result, ran.chart, self.asked.language);
        let review = doubts::review(answer, self.asked.question, self.database, self.asked.catalog);
        let mut answer = self.trace.time(Stage::Check, review).await?;
        answer.warnings.extend(dissent);
        answer.warnings.extend(self.briefing.forgets_last_answer().then(|| {
            "The model could not be shown the answer before, so it read this question alone.".into()
        }));
        let left_out = self.briefing.columns_left_out();
        answer.notes.extend((left_out > 0).then(|| {
            format!("{left_out} columns that seemed unrelated did not fit the model's context.")
        }));
        Ok(answer)
    }
}
