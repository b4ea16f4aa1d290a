//! Reduces a select's figures to plain aggregates, the leaves, and arithmetic on those.
//!
//! A share, a rate or a growth is the same leaf twice, with other rows or other groups.

use asktab_semantic::{Additivity, Aggregate, Comparator, Hop, Operator};

use super::definitions::formula;
use super::names::{determines, references};
use super::stage::Input;
use super::values::{misused, whole_argument};
use super::{Compiler, Table};
use crate::diagnostic::Result;
use crate::{
    Call, Cause, Comparison, Expr, Function, GroupFunction, Name, Note, RowFunction, Span,
};

/// A select may have this many different aggregates.
const MOST_LEAVES: usize = 64;
/// In parts of SQL. A rate reduces its figure twice, so nested ones must be charged before they are built.
const WORK_OF_A_FIGURE: usize = 100;

/// How the figures around an aggregate change it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Context {
    pub filter: Vec<Expr>,
    /// Its own groups, where they are coarser than the select's.
    pub within: Option<Vec<Expr>>,
    pub earlier: Option<Span>,
    pub has_all_rows: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Fold {
    Rows,
    Distinct,
    Of(Aggregate),
    Correlation,
    /// The first argument in the row where the second is lowest, or highest.
    At {
        is_highest: bool,
    },
    Only,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Leaf {
    /// As it was written.
    pub text: String,
    pub fold: Fold,
    pub arguments: Vec<Expr>,
    pub context: Context,
    pub source: Source,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Source {
    Rows(Rows),
    /// The finer groups of `per`, whose figures the arguments are.
    Groups {
        per: Vec<Expr>,
        leaves: Vec<Leaf>,
    },
}

#[derive(Debug, Clone, PartialEq)]
pub struct Rows {
    pub root: Table,
    /// The route to the table whose rows count, each of them once.
    pub home: Vec<Hop>,
    pub table: Table,
    /// What a row must meet not to be left out of totals.
    pub kept: Vec<Expr>,
}

/// What settles the table of an aggregate, besides its own columns.
pub struct Surroundings<'a> {
    pub input: &'a Input,
    /// What the select's groups and filter read.
    pub beside: Vec<&'a Expr>,
    /// The tables of those of its figures that can have only one.
    pub likely: Vec<Table>,
}

/// Stands for the leaf at this place. No name that can be written has an empty step in its path.
pub fn slot(place: usize) -> Expr {
    Expr::Name(Name::of("", &place.to_string()))
}

/// Whether the text has a slot in it, which means nothing to a person.
pub fn shows_slot(text: &str) -> bool {
    text.contains("\"\".")
}

/// The columns whose values make up an expression's own.
pub fn amounts(expr: &Expr) -> Vec<&Name> {
    amounts_in(expr, true)
}

/// Those of them that are still in their own currencies.
pub fn unconverted(expr: &Expr) -> Vec<&Name> {
    amounts_in(expr, false)
}

fn amounts_in(expr: &Expr, with_converted: bool) -> Vec<&Name> {
    use RowFunction::{Abs, Band, Convert, Fill, If, Percent, Round};
    let parts = match expr {
        Expr::Name(name) => return vec![name],
        Expr::Arithmetic(_, parts) => &parts[..],
        Expr::Call(call) => match call.function {
            Function::Row(If) => call.arguments.get(1..).unwrap_or_default(),
            Function::Row(Convert) if with_converted => call.arguments.get(..1).unwrap_or_default(),
            Function::Row(Abs | Band | Fill | Percent | Round) | Function::Window(_) => {
                &call.arguments[..]
            }
            _ => &[],
        },
        _ => &[],
    };
    parts.iter().flat_map(|it| amounts_in(it, with_converted)).collect()
}

/// The leaves that read rows, at any depth.
pub fn over_rows(leaves: &[Leaf]) -> Vec<(&Leaf, &Rows)> {
    let each = leaves.iter().map(|leaf| match &leaf.source {
        Source::Rows(rows) => vec![(leaf, rows)],
        Source::Groups { leaves, .. } => over_rows(leaves),
    });
    each.flatten().collect()
}

impl Leaf {
    /// The columns whose values it adds up, averages or compares.
    pub fn amounts(&self) -> Vec<&Name> {
        self.values().flat_map(amounts).collect()
    }

    pub fn values(&self) -> impl Iterator<Item = &Expr> {
        let reads_values = matches!(self.fold, Fold::Of(_) | Fold::Correlation);
        self.arguments.iter().filter(move |_| reads_values)
    }
}

impl Context {
    fn and(&self, test: Option<&Expr>) -> Self {
        let mut narrower = self.clone();
        narrower.filter.extend(test.cloned().into_iter().flat_map(Expr::into_conjuncts));
        narrower
    }
}

fn percent(part: Expr, whole: Expr) -> Expr {
    Expr::call(RowFunction::Percent, vec![part, whole])
}

impl Compiler<'_> {
    /// The tables of the aggregates whose own columns leave no doubt.
    pub(super) fn likely_tables(&self, exprs: &[&Expr], input: &Input) -> Vec<Table> {
        let mut likely = Vec::new();
        for part in exprs.iter().flat_map(|it| it.walk()).filter(|_| input.table.is_none()) {
            let Expr::Call(call) = part else { continue };
            let read = references(&call.arguments);
            if matches!(call.function, Function::Group(_))
                && !read.is_empty()
                && let [only] = &self.holders(&read, input)[..]
                && !likely.contains(only)
            {
                likely.push(only.clone());
            }
        }
        likely
    }

    /// Gives the expression with a slot in place of each aggregate, which is added to `leaves`.
    pub(super) fn reduce(
        &mut self,
        expr: &Expr,
        context: &Context,
        around: &Surroundings,
        leaves: &mut Vec<Leaf>,
    ) -> Result<Expr> {
        if !expr.aggregates() {
            return Ok(expr.clone());
        }
        self.spend(WORK_OF_A_FIGURE, expr)?;
        match expr {
            Expr::Call(call) if !call.function.signature().fits(call) => Err(misused(call)),
            Expr::Call(call) if let Function::Group(function) = call.function => {
                self.figure(function, call, &context.and(call.filter.as_ref()), around, leaves)
            }
            // It would look along the result as it is, and not along the other rows that are asked for.
            Expr::Call(call)
                if matches!(call.function, Function::Window(_))
                    && (Context { has_all_rows: false, ..context.clone() })
                        != Context::default() =>
            {
                Err(Cause::Misplaced.at(expr))
            }
            Expr::Earlier(comparison, figure, span) => {
                if context.earlier.is_some() {
                    return Err(Cause::Misplaced.at(expr));
                } else if !figure.aggregates() {
                    return Err(Cause::Ungrouped.at(figure));
                }
                let before = Context { earlier: Some(*span), ..context.clone() };
                let before = self.reduce(figure, &before, around, leaves)?;
                if *comparison == Comparison::Previous {
                    return Ok(before);
                }
                let now = self.reduce(figure, context, around, leaves)?;
                let change = Expr::arithmetic(now, Operator::Minus, before.clone());
                let base = Expr::call(RowFunction::Abs, vec![before]);
                Ok(if *comparison == Comparison::Growth { percent(change, base) } else { change })
            }
            _ => {
                let mut reduced = expr.clone();
                for part in reduced.parts_mut() {
                    *part = self.reduce(part, context, around, leaves)?;
                }
                Ok(reduced)
            }
        }
    }

    fn figure(
        &mut self,
        function: GroupFunction,
        call: &Call,
        context: &Context,
        around: &Surroundings,
        leaves: &mut Vec<Leaf>,
    ) -> Result<Expr> {
        let count = Expr::call(GroupFunction::Count, Vec::new());
        let arguments = &call.arguments[..];
        let (fold, arguments) = match (function, arguments) {
            (GroupFunction::Count, [] | [Expr::Row(_)]) => (Fold::Rows, arguments),
            (GroupFunction::Count, _) => (Fold::Distinct, arguments),
            (GroupFunction::Of(aggregate), _) => (Fold::Of(aggregate), arguments),
            (GroupFunction::Percentile, _) => {
                let rank = whole_argument(call, 1, 0..=100)? as u8;
                (Fold::Of(Aggregate::Percentile(rank)), &arguments[..1])
            }
            (GroupFunction::Correlation, _) => (Fold::Correlation, arguments),
            (GroupFunction::AtMin | GroupFunction::AtMax, _) => {
                (Fold::At { is_highest: function == GroupFunction::AtMax }, arguments)
            }
            (GroupFunction::Only, _) => (Fold::Only, arguments),
            (GroupFunction::Any, [test]) => {
                let passing = self.reduce(&count, &context.and(Some(test)), around, leaves)?;
                return Ok(Expr::compare(passing, Comparator::Greater, Expr::number(0.0)));
            }
            (GroupFunction::Value, [Expr::Name(name)]) => {
                let usual = self.usual_figure(name, around)?;
                return self.reduce(&usual, context, around, leaves);
            }
            (GroupFunction::Rate, [test, rest @ ..]) if rest.iter().all(Expr::aggregates) => {
                // Both counts must be of the table that the test reads.
                let mut likely = around.likely.clone();
                if rest.is_empty() {
                    likely = vec![self.root(
                        &references([test]),
                        &around.beside,
                        &likely,
                        around.input,
                        call,
                    )?];
                }
                let around =
                    Surroundings { input: around.input, beside: around.beside.clone(), likely };
                let figure = rest.first().unwrap_or(&count);
                let part = self.reduce(figure, &context.and(Some(test)), &around, leaves)?;
                return Ok(percent(part, self.reduce(figure, context, &around, leaves)?));
            }
            (GroupFunction::Value, [figure]) if figure.aggregates() => {
                return self.reduce(figure, context, around, leaves);
            }
            (GroupFunction::AllRows, [figure]) if figure.aggregates() => {
                return self.reduce(
                    figure,
                    &Context { has_all_rows: true, ..context.clone() },
                    around,
                    leaves,
                );
            }
            (GroupFunction::Share | GroupFunction::Overall, [figure]) if figure.aggregates() => {
                let coarser = Context { within: Some(call.per.clone()), ..context.clone() };
                let whole = self.reduce(figure, &coarser, around, leaves)?;
                return match function {
                    GroupFunction::Share => {
                        Ok(percent(self.reduce(figure, context, around, leaves)?, whole))
                    }
                    _ => Ok(whole),
                };
            }
            _ => return Err(misused(call)),
        };
        let (mut arguments, mut context) = (arguments.to_vec(), context.clone());
        let source = if call.per.is_empty() {
            Source::Rows(self.rows(call, &arguments, &context, around)?)
        } else {
            let mut inner = Vec::new();
            let passed_on = Context {
                earlier: context.earlier.take(),
                has_all_rows: context.has_all_rows,
                ..Context::default()
            };
            let beside = [&around.beside[..], &references(&call.per)].concat();
            let around =
                Surroundings { input: around.input, beside, likely: around.likely.clone() };
            for argument in &mut arguments {
                if !argument.aggregates() {
                    return Err(misused(call));
                }
                *argument = self.reduce(argument, &passed_on, &around, &mut inner)?;
            }
            Source::Groups { per: call.per.clone(), leaves: inner }
        };
        let leaf = Leaf { text: call.to_string(), fold, arguments, context, source };
        let place = leaves.iter().position(|it| *it == leaf).unwrap_or(leaves.len());
        if place == MOST_LEAVES {
            return Err(Cause::TooLarge.at(call));
        }
        leaves.extend((place == leaves.len()).then_some(leaf));
        Ok(slot(place))
    }

    fn rows(
        &self,
        call: &Call,
        arguments: &[Expr],
        context: &Context,
        around: &Surroundings,
    ) -> Result<Rows> {
        let beside = [&around.beside[..], &references(&context.filter)].concat();
        let root =
            self.root(&references(arguments), &beside, &around.likely, around.input, call)?;
        let routes = self.routes(&root, arguments)?;
        // The finest of the tables that are read, or else one on the way that looks them all up.
        let passed =
            routes.iter().flat_map(|route| (0..route.len()).map(|length| &route[..length]));
        let mut options = routes.iter().map(Vec::as_slice).chain(passed).chain([&[][..]]);
        let Some(home) = options.find(|home| routes.iter().all(|it| determines(home, it))) else {
            let many = routes.iter().flatten().rfind(|it| it.fans_out());
            return Err(Cause::ManyRows {
                table: many.map(|it| it.to.table.clone()).unwrap_or_default(),
            }
            .at(call));
        };
        let table = home.last().map_or(Ok(root.clone()), |it| self.table(&it.to.table))?;
        Ok(Rows { root, home: home.to_vec(), table, kept: Vec::new() })
    }

    /// The aggregate that suits the column.
    pub(super) fn usual_figure(&mut self, name: &Name, around: &Surroundings) -> Result<Expr> {
        let column = Expr::Name(name.clone());
        let root = self.root(&[&column], &around.beside, &around.likely, around.input, name)?;
        let place = self.place(&root, name)?;
        Ok(match &place.column.additivity {
            Additivity::Sum | Additivity::LastOverTime { .. } => {
                Expr::call(Aggregate::Sum, vec![column])
            }
            Additivity::Ratio(top, bottom) => {
                let own = [place.table.name.clone()];
                let parts = [top, bottom].map(|it| {
                    formula(it, &place.table, if name.path.is_empty() { &own } else { &name.path })
                });
                // Both parts must come from the same rows.
                let filter =
                    Expr::all(parts.iter().map(|it| Expr::IsBlank(Box::new(it.clone())).negated()));
                let [top, bottom] = parts.map(|it| {
                    let (function, filter) = (Aggregate::Sum.into(), filter.clone());
                    Expr::Call(Box::new(Call {
                        function,
                        arguments: vec![it],
                        per: Vec::new(),
                        filter,
                    }))
                });
                Expr::arithmetic(top, Operator::Divide, bottom)
            }
            Additivity::Never => {
                self.note(Note::Averaged { column: place.column.name.clone() });
                Expr::call(Aggregate::Average, vec![column])
            }
        })
    }
}
