//! Files in, tables out, through the public API only.

mod dates;
mod dialects;
mod layout;
mod numbers;
mod properties;
mod refusals;
mod streaming;
mod support;
mod text;
mod totals;
