//! Finds the tables and columns that a job's query speaks of.

use asktab_protocol::{ColumnRef, Language};
use asktab_query::{Cause, Diagnostic, Expr, Name, Query};
use asktab_semantic::{ColumnModel, Hop, Period, TableModel};

use crate::{Finance, Halt};

/// A query's tests, with those that keep periods of one date apart from the others.
pub(crate) struct Tests {
    /// The date that is tested, or else the table's main date.
    pub clock: ColumnRef,
    pub coverage: Period,
    /// The earliest first.
    pub periods: Vec<Period>,
    pub others: Vec<Expr>,
}

pub(crate) fn names(expr: &Expr) -> impl Iterator<Item = &Name> {
    expr.walk()
        .into_iter()
        .filter_map(|it| if let Expr::Name(name) = it { Some(name) } else { None })
}

pub(crate) fn qualified(at: &ColumnRef) -> Expr {
    Expr::Name(Name::of(&at.table, &at.column))
}

impl<'a> Finance<'a> {
    /// The table, and then those that it looks up.
    pub(crate) fn reach(
        &self,
        table: &'a TableModel,
    ) -> impl Iterator<Item = &'a TableModel> + use<'a> {
        let model = self.model;
        let others = model.tables.iter().map(|it| &**it).filter(move |other| {
            other.name != table.name
                && table.months_of.as_ref() != Some(&other.name)
                && model
                    .route(&table.name, &other.name)
                    .is_ok_and(|it| !it.iter().any(Hop::fans_out))
        });
        [table].into_iter().chain(others)
    }

    /// The column that a name means, read from this table.
    pub(crate) fn find(
        &self,
        table: &'a TableModel,
        name: &Name,
    ) -> Option<(ColumnRef, &'a ColumnModel)> {
        let named = name.path.last().map(|it| self.model.table(it).map(|it| &it.name));
        self.reach(table).filter(|it| named.is_none_or(|own| own == Some(&it.name))).find_map(
            |it| {
                let column = it.column(&name.name)?;
                Some((ColumnRef::new(&it.name, &column.name), column))
            },
        )
    }

    /// The table whose rows a figure reads.
    pub(crate) fn home(&self, query: &Query, figure: &Expr) -> Result<&'a TableModel, Halt> {
        let model = self.model;
        let stated = match figure.walk().into_iter().find(|it| matches!(it, Expr::Row(_))) {
            Some(Expr::Row(path)) if !path.is_empty() => path.last(),
            _ => query.table.as_ref().filter(|_| names(figure).all(|it| it.path.is_empty())),
        };
        if let Some(table) = stated.and_then(|it| model.table(it)) {
            return Ok(table);
        }
        let knows = |table: &'a TableModel, name: &Name| {
            self.find(table, name).is_some() || table.measure(&name.name).is_some()
        };
        let all = model.tables.iter().map(|it| &**it);
        let mut found =
            Vec::from_iter(all.filter(|table| names(figure).all(|it| knows(table, it))));
        let preferences: [&dyn Fn(&&'a TableModel) -> bool; 3] = [
            &|table| {
                names(figure)
                    .any(|it| self.find(table, it).is_some_and(|it| it.0.table == table.name))
            },
            &|table| query.table.as_ref() == Some(&table.name),
            &|table| table.months_of.is_some(),
        ];
        for prefers in preferences {
            if found.iter().any(prefers) {
                found.retain(prefers);
            }
        }
        if let [only] = found[..] {
            return Ok(only);
        }
        // The compiler has the better words for a name that is unknown.
        let select = asktab_query::Select::of([figure.clone()]);
        self.wording().compile(&Query { table: stated.cloned(), select, steps: Vec::new() })?;
        let tables = found.iter().map(|it| it.name.clone()).collect();
        Err(Diagnostic { part: figure.to_string(), cause: Cause::AmbiguousTable { tables } }.into())
    }

    /// The dates that place the table's rows in time, with the days that they span.
    pub(crate) fn clock(&self, table: &'a TableModel) -> Option<(ColumnRef, Period)> {
        self.reach(table).find_map(|it| {
            let column = it.column(it.main_date.as_ref()?).filter(|it| it.kind.is_temporal())?;
            Some((ColumnRef::new(&it.name, &column.name), column.coverage?))
        })
    }

    pub(crate) fn tests(&self, table: &'a TableModel, query: &Query) -> Result<Tests, Halt> {
        let (mut clock, mut periods, mut others) = (None, Vec::new(), Vec::new());
        for test in query.select.filter.iter().cloned().flat_map(Expr::into_conjuncts) {
            let kept = test.kept_periods(self.today).and_then(|(tested, kept)| {
                let Expr::Name(name) = tested else { return None };
                let (at, column) = self.find(table, name).filter(|it| it.1.kind.is_temporal())?;
                Some((at, column.coverage?, kept))
            });
            match kept.filter(|_| clock.is_none()) {
                Some((at, coverage, kept)) => (clock, periods) = (Some((at, coverage)), kept),
                None => others.push(test),
            }
        }
        periods.sort_by_key(|it| it.start);
        let (clock, coverage) = clock.or_else(|| self.clock(table)).ok_or_else(|| {
            Halt::Declined(self.tell("{0} has no dates, which this job needs.", &[&table.name]))
        })?;
        Ok(Tests { clock, coverage, periods, others })
    }

    /// For a job that ranks or compares all of its rows with one another.
    pub(crate) fn require_one_currency(
        &self,
        query: &Query,
        table: &TableModel,
    ) -> Result<(), Halt> {
        match self.wording().compile(query)?.has_currencies {
            true => Err(Halt::Declined(self.tell(
                "{0} has several currencies, which cannot be added up. Name one.",
                &[&table.name],
            ))),
            false => Ok(()),
        }
    }

    pub(crate) fn period_name(&self, period: Period) -> String {
        asktab_wording::period_name(period, self.language)
    }

    /// Sentences as the language sets them in a row.
    pub(crate) fn joined(&self, sentences: impl IntoIterator<Item = String>) -> String {
        Vec::from_iter(sentences).join(if self.language == Language::Chinese { "" } else { " " })
    }
}
