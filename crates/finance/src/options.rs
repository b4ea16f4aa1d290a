//! A job's options. Each is a named constant among its query's items, such as `5 as days`.

use asktab_protocol::Value;
use asktab_query::{Expr, Output, Query};

/// The names of the options.
pub mod option {
    /// Variance: a [`crate::Lead`].
    pub const LEAD: &str = "lead";
    /// Variance: whether the gap is to be explained.
    pub const WHY: &str = "why";
    /// Variance: what `having` calls the actual less the plan.
    pub const VARIANCE: &str = "variance";
    /// Reconcile: how far apart two dates may be. With it, no key is looked for.
    pub const DAYS: &str = "days";
    /// Reconcile: a [`crate::Wanted`].
    pub const SHOW: &str = "show";
    /// Reconcile: the table whose lone rows are wanted.
    pub const SIDE: &str = "side";
    /// Reconcile: a [`crate::Total`].
    pub const TOTAL: &str = "total";
    /// ABC: the running shares at which the classes A and B end.
    pub const LIMITS: [&str; 2] = ["a", "b"];
    /// ABC: a class to keep. There may be several.
    pub const CLASS: &str = "class";
    /// ABC and cohorts: whether to give only the size of each class or cohort.
    pub const SIZES: &str = "sizes";
    /// Cohorts: how many months after the first a return is looked for.
    pub const MONTHS: &str = "months";
}

/// An enum whose variants stand in a query as texts.
macro_rules! choice {
    ($(#[$doc:meta])* $name:ident { $($(#[$own:meta])* $variant:ident = $text:literal,)+ }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum $name {
            $($(#[$own])* $variant,)+
        }

        impl $name {
            pub(crate) fn read(value: &Value) -> Option<Self> {
                match value.as_str()? {
                    $($text => Some(Self::$variant),)+
                    _ => None,
                }
            }
        }

        impl From<$name> for Value {
            fn from(choice: $name) -> Self {
                match choice {
                    $($name::$variant => $text.into(),)+
                }
            }
        }
    };
}

choice! {
    /// What comes first in a variance, and ranks its rows, in place of the amount.
    Lead {
        Attainment = "attainment",
        Percent = "percent",
    }
}

choice! {
    /// The rows of a reconciliation that are wanted, where not all are.
    Wanted {
        Matched = "matched",
        /// Those with no counterpart.
        Missing = "missing",
        /// The same, and those that could not be told apart.
        Unmatched = "unmatched",
        Differing = "differing",
        Ambiguous = "ambiguous",
    }
}

choice! {
    /// What a reconciliation gives in place of its rows.
    Total {
        Count = "count",
        Sum = "sum",
    }
}

pub(crate) struct Options<'a>(&'a [Output]);

impl<'a> Options<'a> {
    /// With the items that are no options. `None` where one is not among those that are `known`.
    pub fn of(query: &'a Query, known: &[&str]) -> Option<(Self, Vec<&'a Expr>)> {
        let items = &query.select.items;
        let (own, rest): (Vec<_>, Vec<_>) =
            items.iter().partition(|it| matches!(it.expr, Expr::Literal(_)));
        let is_known = |it: &&Output| it.name.as_deref().is_some_and(|it| known.contains(&it));
        own.iter().all(is_known).then(|| (Self(items), rest.iter().map(|it| &it.expr).collect()))
    }

    pub fn all(&self, name: &'static str) -> impl Iterator<Item = &'a Value> {
        self.0.iter().filter_map(move |it| match &it.expr {
            Expr::Literal(value) if it.name.as_deref() == Some(name) => Some(value),
            _ => None,
        })
    }

    /// The outer `None` is for a value that `read` does not take.
    pub fn get<T>(
        &self,
        name: &'static str,
        read: impl Fn(&'a Value) -> Option<T>,
    ) -> Option<Option<T>> {
        self.all(name).next().map_or(Some(None), |it| read(it).map(Some))
    }

    pub fn count(&self, name: &'static str) -> Option<Option<u32>> {
        self.get(name, |it| if let Value::Int(it) = it { u32::try_from(*it).ok() } else { None })
    }

    pub fn is_on(&self, name: &'static str) -> bool {
        self.all(name).any(|it| *it == Value::Bool(true))
    }
}
