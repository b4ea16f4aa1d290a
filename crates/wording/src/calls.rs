//! The language's functions as phrases.

use asktab_protocol::Value;
use asktab_query::{Call, Expr, Function, GroupFunction, RowFunction};
use asktab_semantic::{Additivity, Aggregate};

use crate::expressions::{Binding, Phrase};
use crate::nouns::{identified, plural};
use crate::scope::{Scope, row_noun};

impl Scope<'_> {
    pub fn call(&self, call: &Call) -> Phrase {
        let phrase = match call.function {
            Function::Row(function) => self.of_row(function, call),
            Function::Group(GroupFunction::Rate) => return self.rate(call),
            Function::Group(function) => self.of_group(function, call),
            Function::Window(_) => self.window(call),
        };
        let Some(filter) = &call.filter else { return phrase };
        let (binding, figure) = match phrase.binding {
            Binding::Clause => (Binding::Clause, phrase.text),
            _ => (Binding::Noun, self.enclose(phrase, Binding::Noun)),
        };
        Phrase::new(self.say("figure.where", &[&figure, &self.segment(filter)]), binding)
    }

    /// The message, filled with the call's arguments. One that is missing is the compiler's to report.
    fn with_arguments(&self, id: &str, call: &Call) -> String {
        let argument = |at| {
            call.arguments.get(at).map_or("…".to_owned(), |it| self.within(it, Binding::Noun))
        };
        self.say(id, &[&argument(0), &argument(1), &argument(2)])
    }

    fn noun(&self, id: &str, call: &Call) -> Phrase {
        Phrase::new(self.with_arguments(id, call), Binding::Noun)
    }

    fn clause(&self, id: &str, call: &Call) -> Phrase {
        match call.arguments.first() {
            Some(only) if self.messages.is_silent(id) => self.phrase(only),
            _ => Phrase::new(self.with_arguments(id, call), Binding::Clause),
        }
    }

    fn window(&self, call: &Call) -> Phrase {
        let figure = self.clause(&format!("figure.{}", call.function.name()), call);
        match &call.per[..] {
            [] => figure,
            per => Phrase::new(
                self.say("order.per", &[&figure.text, &self.keys(per)]),
                Binding::Clause,
            ),
        }
    }

    /// A figure that looks at all groups, or at those with the same keys.
    fn per_group(&self, id: &str, call: &Call) -> Phrase {
        let (Some(figure), [_, ..]) = (call.arguments.first(), &call.per[..]) else {
            return self.clause(id, call);
        };
        let parts = [self.within(figure, Binding::Noun), self.keys(&call.per)];
        Phrase::new(self.say(&format!("{id}_within"), &[&parts[0], &parts[1]]), Binding::Clause)
    }

    fn of_row(&self, function: RowFunction, call: &Call) -> Phrase {
        use RowFunction::*;
        let id = format!("function.{}", call.function.name());
        match (function, &call.arguments[..]) {
            (
                Bucket(_) | FiscalYear | FiscalQuarter | QuarterOfYear | MonthOfYear | DayOfMonth
                | Time,
                of,
            ) => {
                let mut part = self.say(&id, &[]);
                if let [_, Expr::Literal(Value::Int(start))] = of {
                    let month =
                        self.messages.nth("calendar.months", *start as u32).unwrap_or_default();
                    part = self.say("function.starting", &[&part, &month]);
                }
                let text = match of.first().filter(|it| !self.is_implied_date(it)) {
                    Some(date) => self.say("join.aside", &[&part, &self.text(date)]),
                    None => part,
                };
                Phrase::new(text, Binding::Noun)
            }
            (Band, [value, edges @ ..]) if edges.len() > 1 => {
                let parts = [self.within(value, Binding::Noun), self.keys(edges)];
                Phrase::new(
                    self.say("function.band_edges", &[&parts[0], &parts[1]]),
                    Binding::Clause,
                )
            }
            (If, [_, _, _]) => self.clause("function.if_else", call),
            (Round, [_, _]) => self.clause("function.round_to", call),
            (Elapsed(_) | Length, _) => self.noun(&id, call),
            _ => self.clause(&id, call),
        }
    }

    fn of_group(&self, function: GroupFunction, call: &Call) -> Phrase {
        let id = format!("figure.{}", call.function.name());
        let figure = match function {
            GroupFunction::Share | GroupFunction::Overall => return self.per_group(&id, call),
            GroupFunction::Count => Phrase::new(self.count(call), Binding::Noun),
            GroupFunction::Of(aggregate) => self.aggregate(aggregate, call),
            GroupFunction::Value => self.usual_figure(call),
            GroupFunction::Percentile => self.noun(&id, call),
            _ => self.clause(&id, call),
        };
        match &call.per[..] {
            [] => figure,
            per => Phrase::new(
                self.say("figure.per", &[&figure.text, &self.keys(per)]),
                Binding::Clause,
            ),
        }
    }

    fn aggregate(&self, aggregate: Aggregate, call: &Call) -> Phrase {
        let Some(of) = call.arguments.first() else { return self.noun("figure.sum", call) };
        let is_level = |it: &Additivity| matches!(it, Additivity::LastOverTime { .. });
        let id = match aggregate {
            // A total goes without saying, unless it is one of other figures.
            Aggregate::Sum if self.messages.is_short() && call.per.is_empty() => {
                return self.phrase(of);
            }
            Aggregate::Sum
                if call.per.is_empty()
                    && self.column(of).is_some_and(|it| is_level(&it.additivity)) =>
            {
                "figure.closing"
            }
            Aggregate::Sum => "figure.sum",
            Aggregate::Average => "figure.avg",
            Aggregate::Median => "figure.median",
            Aggregate::Minimum if self.is_date(of) => "figure.earliest",
            Aggregate::Maximum if self.is_date(of) => "figure.latest",
            Aggregate::Minimum => "figure.min",
            Aggregate::Maximum => "figure.max",
            Aggregate::Deviation => "figure.stddev",
            Aggregate::Percentile(rank) => {
                let arguments = vec![of.clone(), Expr::number(rank.into())];
                return self.noun("figure.percentile", &Call { arguments, ..call.clone() });
            }
        };
        self.noun(id, call)
    }

    /// `value(x)` is worded as the aggregate that the model gives the column.
    fn usual_figure(&self, call: &Call) -> Phrase {
        let Some(of) = call.arguments.first() else { return self.noun("figure.sum", call) };
        match self.column(of).filter(|_| !of.aggregates()).map(|it| &it.additivity) {
            Some(Additivity::Sum | Additivity::LastOverTime { .. }) => {
                self.aggregate(Aggregate::Sum, call)
            }
            Some(Additivity::Never) => self.aggregate(Aggregate::Average, call),
            Some(Additivity::Ratio(..)) => self.noun("figure.ratio", call),
            None => self.phrase(of),
        }
    }

    /// What one of the things that are counted is called, where that is known. A reading does
    /// without it, and says exactly what is counted.
    fn counted(&self, arguments: &[Expr]) -> Option<String> {
        match arguments {
            _ if !self.messages.is_short() => None,
            [] => self.row_noun.clone(),
            [Expr::Row(path)] => match path.last() {
                Some(table) => row_noun(self.wording.model.table(table)?),
                None => self.row_noun.clone(),
            },
            [of, ..] => {
                let name = self.within(of, Binding::Noun);
                identified(&name).or(Some(name))
            }
        }
    }

    /// "orders", for a count of them.
    pub fn counted_things(&self, arguments: &[Expr]) -> Option<String> {
        plural(&self.counted(arguments)?, self.messages)
    }

    fn count(&self, call: &Call) -> String {
        match (self.counted(&call.arguments), &call.arguments[..]) {
            (Some(noun), _) => plural(&noun, self.messages)
                .unwrap_or_else(|| self.say("figure.number_of", &[&noun])),
            (None, [Expr::Row(path)]) if !path.is_empty() => {
                self.say("figure.rows_of", &[&path.join(" → ")])
            }
            (None, [] | [Expr::Row(_)]) => self.say("figure.rows", &[]),
            (None, _) => self.with_arguments("figure.distinct", call),
        }
    }

    /// Its `where` is its denominator.
    fn rate(&self, call: &Call) -> Phrase {
        let test = call.arguments.first().map(|it| self.segment(it)).unwrap_or_default();
        let figure = match call.arguments.get(1) {
            Some(figure) => self.within(figure, Binding::Noun),
            None => self.counted_things(&[]).unwrap_or_else(|| self.say("figure.rate_rows", &[])),
        };
        let text = match &call.filter {
            Some(among) => self.say("figure.rate_among", &[&figure, &test, &self.segment(among)]),
            None => self.say("figure.rate", &[&figure, &test]),
        };
        Phrase::new(text, Binding::Clause)
    }
}
