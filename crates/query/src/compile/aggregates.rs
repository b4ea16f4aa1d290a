//! Writes a leaf's aggregate, and checks that its values suit it.

use asktab_protocol::{ColumnType, Value};
use asktab_semantic::{Additivity, Aggregate, Role};
use asktab_sql::literal_of;

use super::Compiler;
use super::figures::{Fold, Leaf, Source};
use super::scope::Term;
use super::sql::{self, Function, Sql};
use super::values::{in_units_of, require};
use crate::Note;
use crate::diagnostic::Result;

impl Compiler<'_> {
    /// `may_be_empty` says whether a group can have no rows.
    pub(super) fn fold(
        &mut self,
        leaf: &Leaf,
        values: &[Term],
        test: Option<Sql>,
        may_be_empty: bool,
    ) -> Result<Term> {
        let sql = |at: usize| values[at].sql.clone();
        let has_blanks =
            may_be_empty || test.is_some() || values.iter().any(|it| it.column.has_blanks);
        let aggregate = match leaf.fold {
            Fold::Rows | Fold::Distinct => {
                let count = values
                    .first()
                    .map_or(Function::count_rows(), |it| Function::count_distinct(it.sql.clone()));
                let mut term = Term::new(count.filter(test).into(), ColumnType::Number, false);
                (term.column.additivity, term.column.role) = (Additivity::Sum, Role::Count);
                return Ok(term);
            }
            Fold::At { is_highest } => {
                let order = vec![(sql(1), is_highest), (sql(0), false)];
                let call = Function::new("first_value", [sql(0)]).in_order(order);
                return Ok(picked(&values[0], call.filter(test)));
            }
            Fold::Only => {
                return Ok(picked(&values[0], Function::new("only_value", [sql(0)]).filter(test)));
            }
            Fold::Of(aggregate) => Some(aggregate),
            Fold::Correlation => None,
        };
        let is_extreme = matches!(aggregate, Some(Aggregate::Minimum | Aggregate::Maximum));
        for (value, argument) in values.iter().zip(&leaf.arguments) {
            if !is_extreme || value.column.kind == ColumnType::Boolean {
                let whole = |it: crate::Diagnostic| it.cause.at(&leaf.text);
                require(value.clone(), ColumnType::Number, argument).map_err(whole)?;
            }
        }
        let Some(aggregate) = aggregate else {
            return Ok(Term::new(
                Function::new("corr", [sql(0), sql(1)]).filter(test).into(),
                ColumnType::Number,
                true,
            ));
        };
        let call = match aggregate {
            Aggregate::Percentile(rank) => Function::new(
                "percentile_cont",
                [literal_of(&Value::Float(f64::from(rank) / 100.0))],
            )
            .within_group(sql(0)),
            _ => Function::new(crate::Function::from(aggregate).name(), [sql(0)]),
        };
        let mut term = in_units_of(
            &values[0],
            call.filter(test).into(),
            has_blanks || aggregate == Aggregate::Deviation,
        );
        let own = &values[0].column;
        term.column.grain = own.grain.filter(|_| is_extreme);
        if aggregate == Aggregate::Sum {
            term.column.additivity = Additivity::Sum;
            let is_unusual = matches!(own.role, Role::Rate | Role::Year);
            if is_unusual && !own.additivity.is_total() && matches!(leaf.source, Source::Rows(_)) {
                self.note(Note::UnusualSum { column: leaf.arguments[0].to_string() });
            }
        }
        Ok(term)
    }
}

fn picked(value: &Term, call: Function) -> Term {
    let mut term = in_units_of(value, call.into(), true);
    term.column.grain = value.column.grain;
    term
}

pub fn or_zero(total: &Term) -> Term {
    let mut term =
        Term::like(sql::call("coalesce", [total.sql.clone(), sql::int(0)]), &total.column);
    term.column.has_blanks = false;
    term
}
