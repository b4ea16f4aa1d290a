//! The tools as the protocol shows them. Each call is handed to the thread that holds the tables.

use std::thread::JoinHandle;

use anyhow::Result;
use futures::channel::{mpsc, oneshot};
use rmcp::handler::server::wrapper::Parameters;
use rmcp::model::{Implementation, ServerCapabilities, ServerConfig};
use rmcp::schemars::{self, JsonSchema};
use rmcp::{ServerHandler, ServiceExt, tool, tool_handler, tool_router};
use serde::{Deserialize, Serialize};

const INSTRUCTIONS: &str = "These tools answer questions about the person's tables, on their own computer. \
Call describe_tables first. You may be told only the shape of a result: then give the person its link, \
do not open it yourself, and never guess a figure.";

type Reply = Result<String, String>;
pub type Calls = mpsc::UnboundedReceiver<(Call, oneshot::Sender<Reply>)>;

#[derive(Serialize)]
#[serde(tag = "tool", content = "arguments", rename_all = "snake_case")]
pub enum Call {
    DescribeTables(Topic),
    Ask(Question),
    RunSql(Sql),
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Topic {
    /// A few words on what you are after. They pick the columns, where there are too many to list.
    #[serde(default)]
    pub topic: String,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Question {
    /// In plain words. It may follow up on the question before.
    pub question: String,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Sql {
    /// One read-only SELECT.
    pub sql: String,
    /// A heading for the person.
    #[serde(default)]
    pub title: String,
}

#[derive(Clone)]
struct Tools(mpsc::UnboundedSender<(Call, oneshot::Sender<Reply>)>);

#[tool_router]
impl Tools {
    /// Lists the tables, their columns and links, how each figure adds up, and the rules for SQL.
    #[tool(annotations(read_only_hint = true))]
    async fn describe_tables(&self, Parameters(topic): Parameters<Topic>) -> Reply {
        self.hand_over(Call::DescribeTables(topic)).await
    }

    /// Has Asktab's own parser answer a question. It gives the SQL that it wrote, and a link for the person.
    #[tool(annotations(read_only_hint = true))]
    async fn ask(&self, Parameters(question): Parameters<Question>) -> Reply {
        self.hand_over(Call::Ask(question)).await
    }

    /// Runs your SQL on the tables, and gives a link for the person.
    #[tool(annotations(read_only_hint = true))]
    async fn run_sql(&self, Parameters(sql): Parameters<Sql>) -> Reply {
        self.hand_over(Call::RunSql(sql)).await
    }

    async fn hand_over(&self, call: Call) -> Reply {
        let (sender, reply) = oneshot::channel();
        self.0.unbounded_send((call, sender)).ok();
        reply.await.unwrap_or_else(|_| Err("Asktab has stopped.".to_owned()))
    }
}

#[tool_handler]
impl ServerHandler for Tools {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("asktab", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }
}

/// Speaks the protocol on a thread of its own. The calls end when that does.
pub fn serve() -> Result<(Calls, JoinHandle<Result<()>>)> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let (sender, calls) = mpsc::unbounded();
    let server = async move {
        Tools(sender).serve(rmcp::transport::stdio()).await?.waiting().await?;
        Ok(())
    };
    Ok((calls, std::thread::spawn(move || runtime.block_on(server))))
}
