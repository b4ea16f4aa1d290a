//! Files in, tables out, through the public API only.

mod choices;
mod dates;
mod dialects;
mod formats;
mod hierarchies;
mod layout;
mod numbers;
mod properties;
mod refusals;
mod streaming;
mod support;
mod text;
mod totals;
mod workbooks;
mod writers;
