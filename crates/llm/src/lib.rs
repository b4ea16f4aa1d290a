//! Everything about language models except how bytes are sent: what they may see, what they are
//! told, how each provider speaks, and what its errors mean.

mod client;
mod disclosure;
mod error;
mod masking;
mod reply;
mod settings;
mod transport;
mod wire;

pub use client::{Client, Completion, Reach};
pub use disclosure::{
    AskedBack, Briefing, Call, Exchange, Feedback, Idea, Kept, Material, Observation, Prompt, Seen,
    Told, ToolCard, disclose, fixed_cause, read_ideas,
};
pub use error::ModelError;
pub use masking::{Earlier, Masked, Masker};
pub use reply::{Proposal, read_field, read_reply};
pub use settings::{ApiKey, Endpoint, HostPolicy, Level, ModelSettings, Provider};
pub use transport::{Incoming, LedgerEntry, Outbound, Transport};
