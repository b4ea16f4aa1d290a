//! Replacements for the parts of DataFusion that do not give what a person expects.

mod aliases;
mod bounded;
mod call_names;
pub(crate) mod concat;
pub(crate) mod conversions;
mod correlation;
mod date_trunc;
mod equalities;
mod group_keys;
mod kernel;
mod numbers;
mod only_value;
mod operators;
mod percentile;
mod ranked;
mod step_rules;
mod sum;
pub(crate) mod text;
mod total;
mod zeros;

pub(crate) use aliases::set_aliases_apart;
pub(crate) use bounded::{bound_window_texts, regexp_replace};
pub(crate) use call_names::CallNames;
pub(crate) use correlation::corr;
pub(crate) use date_trunc::date_trunc;
pub(crate) use equalities::hide_equalities;
pub(crate) use group_keys::{numbered_key, set_keys_apart};
pub(crate) use numbers::numbers;
pub(crate) use only_value::{SEVERAL_VALUES, only_value};
pub(crate) use operators::Operators;
pub(crate) use percentile::{median, percentile_cont};
pub(crate) use step_rules::step_rules;
pub(crate) use sum::sum;
pub(crate) use zeros::mend_sort_keys;
