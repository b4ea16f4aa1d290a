//! Files in, tables out, through the public API only.

mod archives;
mod choices;
mod columnar;
mod dates;
mod dialects;
mod exports;
mod formats;
mod hierarchies;
mod layout;
mod markup;
mod numbers;
mod properties;
mod refusals;
mod streaming;
mod support;
mod text;
mod totals;
mod workbooks;
mod writers;
