//! The keys of joins, sorts and windows as numbers, where codes allow that.

use std::borrow::Borrow;
use std::cell::RefCell;
use std::hash::Hash;
use std::sync::Arc;

use datafusion::arrow::array::{Array, ArrayRef, AsArray, UInt32Array};
use datafusion::arrow::compute::{concat, rank};
use datafusion::arrow::datatypes::DataType;
use datafusion::common::HashMap;
use datafusion::error::Result;
use datafusion::logical_expr::{Expr, ExprSchemable};

use super::Dictionary;
use super::expressions::{Input, Made, Tabulated};
use super::lookup::{call, lookup};

/// Sorting a larger dictionary may take longer than sorting the few rows that a query has left.
const MOST_RANKED: usize = 4_096;

/// How many pairs of dictionaries are remembered.
const MOST_TRANSLATIONS: usize = 16;

/// The codes of one dictionary's texts in another, as the latest joins have needed them.
#[derive(Default)]
pub(crate) struct Translations(RefCell<Vec<([Dictionary; 2], ArrayRef)>>);

impl Translations {
    /// With a last entry for a blank.
    fn between(&self, from: &Dictionary, to: &Dictionary) -> ArrayRef {
        let mut known = self.0.borrow_mut();
        if let Some((_, codes)) = known.iter().find(|([a, b], _)| a.is(from) && b.is(to)) {
            return codes.clone();
        }
        let own: HashMap<&str, u32> =
            to.values().as_string::<i32>().iter().flatten().zip(0..).collect();
        let codes = translated(&own, from.values().as_string::<i32>().iter().chain([None]));
        known.truncate(MOST_TRANSLATIONS - 1);
        known.insert(0, ([from.clone(), to.clone()], codes.clone()));
        codes
    }
}

/// Texts that have no code get one that no row has.
fn translated<'a>(
    codes: &HashMap<impl Borrow<str> + Eq + Hash, u32>,
    texts: impl Iterator<Item = Option<&'a str>>,
) -> ArrayRef {
    let code = |text: &str| codes.get(text).copied().unwrap_or(codes.len() as u32);
    Arc::new(texts.map(|it| it.map(code)).collect::<UInt32Array>())
}

impl Input<'_> {
    fn dictionary_of(&self, expr: &Expr) -> Option<&Dictionary> {
        self.dictionary(expr.try_as_col()?)
    }

    /// Two keys of a join that are equal just where the given ones are.
    pub fn join_keys(
        &self,
        own: Expr,
        other: &Input,
        theirs: Expr,
        known: &Translations,
    ) -> Result<(Expr, Expr)> {
        let is_text = |expr: &Expr, input: &Input| {
            input.sole_coded_column(expr).is_none()
                && expr.get_type(input.schema).is_ok_and(|it| it == DataType::Utf8)
        };
        match (self.dictionary_of(&own), other.dictionary_of(&theirs)) {
            (Some(left), Some(right)) if left.is(right) => return Ok((own, theirs)),
            (Some(left), Some(right)) if left.is_text() && right.is_text() => {
                return Ok((own, lookup(theirs, known.between(right, left), true)));
            }
            (Some(left), None) if left.is_text() && is_text(&theirs, other) => {
                return Ok((own, coded_by(left, other.values(theirs)?)));
            }
            (None, Some(right)) if right.is_text() && is_text(&own, self) => {
                return Ok((coded_by(right, self.values(own)?), theirs));
            }
            _ => {}
        }
        let tables = self.tabulated(&own).zip(other.tabulated(&theirs));
        let Some((left, right)) = tables.filter(|(left, right)| {
            left.can_be_coded() && left.results.data_type() == right.results.data_type()
        }) else {
            return Ok((self.values(own)?, other.values(theirs)?));
        };
        let (_, codes) = Dictionary::number(&concat(&[&left.results, &right.results])?)?;
        let numbered = |table: Tabulated, start: usize| {
            let results = Arc::new(codes.slice(start, table.results.len()));
            Tabulated { results, ..table }.lookup()
        };
        let split = left.results.len();
        Ok((numbered(left, 0), numbered(right, split)))
    }

    /// A key that sorts as the given one does.
    pub fn sort_key(&self, key: Expr) -> Result<Expr> {
        let dictionary = self.sole_coded_column(&key).and_then(|it| self.dictionary(it));
        let is_small = dictionary.is_some_and(|it| it.values().len() <= MOST_RANKED);
        let table = is_small.then(|| self.tabulated(&key)).flatten();
        let Some(table) = table.filter(|it| *it.results.data_type() == DataType::Utf8) else {
            return self.values(key);
        };
        let ranks =
            UInt32Array::new(rank(&table.results, None)?.into(), table.results.nulls().cloned());
        Ok(Tabulated { results: Arc::new(ranks), ..table }.lookup())
    }

    /// A window function whose partitions go by codes.
    pub fn window(&self, expr: Expr, made: &mut Made) -> Result<Expr> {
        let Expr::WindowFunction(mut call) = expr.clone().unalias() else {
            return self.values_beside(expr, made);
        };
        let parts = &mut call.params;
        let partition = parts.partition_by.iter_mut().filter(|it| self.dictionary_of(it).is_none());
        let order = parts.order_by.iter_mut().map(|it| &mut it.expr);
        for part in partition.chain(order).chain(&mut parts.args).chain(parts.filter.as_deref_mut())
        {
            *part = self.values_beside(std::mem::take(part), made)?;
        }
        Ok(Expr::WindowFunction(call))
    }
}

fn coded_by(dictionary: &Dictionary, texts: Expr) -> Expr {
    let values = dictionary.values().as_string::<i32>();
    let codes: HashMap<Box<str>, u32> = values.iter().flatten().map(Box::from).zip(0..).collect();
    call(texts, DataType::UInt32, true, move |it| {
        Ok(translated(&codes, it.as_string::<i32>().iter()))
    })
}
