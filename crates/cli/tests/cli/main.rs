//! The binary and the flows behind it. They are one test program, since each links DataFusion.

mod balances;
mod boards;
mod builder;
mod charts;
mod checks;
mod closing;
mod commands;
mod corpus;
#[cfg(unix)]
mod databases;
mod deep;
mod eval;
mod features;
mod follow_ups;
mod in_place;
mod in_place_parquet;
mod levels;
mod masking;
mod models;
mod ordinary_words;
mod parser;
mod privacy;
mod profiles;
mod providers;
mod queries;
mod questions;
mod reading;
mod recovery;
mod repeats;
mod reports;
mod requests;
mod row_meanings;
mod serving;
mod sqlite;
mod support;
mod teaching;
mod texts;
mod workspace;

// The binary's own ways to files and to servers, for tests that run in this process.
#[expect(dead_code, reason = "only the binary writes files")]
#[path = "../../src/files.rs"]
mod files;
#[path = "../../src/http.rs"]
mod http;
#[expect(dead_code, reason = "only the binary writes files")]
#[path = "../../src/inputs.rs"]
mod inputs;
