//! A row with several values of a column passes a test by any of them, and counts in the group of each.

use asktab_protocol::{ColumnType, List, Value};
use asktab_semantic::{Comparator, Several};

use super::Compiler;
use super::scope::{Scope, Term};
use super::sql::{self, Join, Select, Sql};
use crate::diagnostic::Result;
use crate::{Expr, Name, Note};

/// Where a row's values are.
#[allow(clippy::large_enum_variant, reason = "it lives for one call")]
enum Values {
    InCell(Sql, List),
    InColumns(Vec<Sql>),
}

impl Compiler<'_> {
    fn values(&mut self, scope: &mut Scope, expr: &Expr, term: &Term) -> Result<Option<Values>> {
        let (Expr::Name(name), Some(several), true) =
            (expr, &term.column.several, scope.reads_rows())
        else {
            return Ok(None);
        };
        Ok(Some(match several {
            Several::InCell(list) => Values::InCell(term.sql.clone(), list.clone()),
            Several::Beside(further) => {
                let beside =
                    |it: &String| Expr::Name(Name { path: name.path.clone(), name: it.clone() });
                let further =
                    self.lower_each(scope, &Vec::from_iter(further.iter().map(beside)))?;
                Values::InColumns(
                    [term].into_iter().chain(&further).map(|it| it.sql.clone()).collect(),
                )
            }
        }))
    }

    /// `None` unless the subject is a list, and single values are wanted of it.
    pub(super) fn lists_any(
        &mut self,
        scope: &mut Scope,
        (subject, term): (&Expr, &Term),
        wanted: &[Expr],
    ) -> Result<Option<Term>> {
        let text = |it: &Expr| {
            if let Expr::Literal(Value::Text(text)) = it { Some(text.clone()) } else { None }
        };
        let Some(wanted) = wanted.iter().map(text).collect::<Option<Vec<_>>>() else {
            return Ok(None);
        };
        let test = match self.values(scope, subject, term)? {
            Some(Values::InCell(cell, List { separator, .. }))
                if wanted.iter().all(|it| !it.contains(&separator)) =>
            {
                let enclosed =
                    sql::call("concat", [sql::text(&separator), cell, sql::text(&separator)]);
                sql::any(wanted.iter().map(|it| {
                    let part = sql::text(&format!("{separator}{it}{separator}"));
                    let place = sql::call("strpos", [enclosed.clone(), part]);
                    sql::compare(place, Comparator::Greater, sql::int(0))
                }))
            }
            Some(Values::InColumns(cells)) => {
                let wanted = Vec::from_iter(wanted.iter().map(|it| sql::text(it)));
                sql::any(cells.into_iter().map(|it| sql::one_of(it, wanted.clone())))
            }
            _ => return Ok(None),
        };
        self.note(Note::Listed { column: term.column.name.clone() });
        Ok(test.map(|it| Term::new(it, ColumnType::Boolean, true)))
    }

    /// Repeats each row for each value of the key, which from then on means that value.
    pub(super) fn spread(&mut self, scope: &mut Scope, key: &Expr, mut term: Term) -> Result<Term> {
        let Some(values) = self.values(scope, key, &term)? else { return Ok(term) };
        let longest = match &values {
            Values::InCell(_, list) => list.longest,
            Values::InColumns(cells) => cells.len() as u32,
        };
        let row = |nth: u32| Select::default().finish(vec![(sql::int(nth), "nth".to_owned())]);
        let places = self.define("places", (2..=longest).map(row).fold(row(1), sql::stacked));
        let nth = sql::column(&scope.select.join(&places, |_| Join::Cross), "nth");
        let is_at = |place: u32| sql::same(nth.clone(), sql::int(place), false);
        term.sql = match values {
            Values::InCell(cell, list) => {
                let part = sql::call("split_part", [cell, sql::text(&list.separator), nth.clone()]);
                sql::call("nullif", [part, sql::text("")])
            }
            Values::InColumns(cells) => sql::case((1..).map(is_at).zip(cells), None),
        };
        // A row with no value keeps its place among the blanks.
        scope.select.filter.extend(sql::any([is_at(1), sql::is_filled(term.sql.clone())]));
        term.column.several = None;
        self.note(Note::Listed { column: term.column.name.clone() });
        scope.known.push((key.clone(), term.clone()));
        Ok(term)
    }
}
