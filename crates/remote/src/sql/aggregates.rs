//! Groupings. An aggregate that a server lacks is made of plain ones, over windows that are computed first.

use datafusion::error::Result;
use datafusion::logical_expr::expr::AggregateFunction;
use datafusion::logical_expr::utils::{enumerate_grouping_sets, grouping_set_to_exprlist};
use datafusion::logical_expr::{Aggregate, Expr, GroupingSet};

use super::casts::Kind;
use super::dialect::hexadecimal;
use super::select::{Groups, Key, Select};
use super::{Scope, Writer};
use crate::address::Protocol::{MySql, Postgres};

/// No server has `only_value`, so it fails by reading these words as a number.
pub(crate) const SEVERAL_VALUES: &str = "several values in one group";

/// A call of an aggregate, in a grouping or over a window.
pub(super) struct Call<'a> {
    pub name: &'a str,
    pub arguments: &'a [Expr],
    pub filter: Option<&'a Expr>,
    pub is_distinct: bool,
}

/// A call's SQL, given that of its windows.
type Finish = Box<dyn Fn(&Writer, &[String]) -> Result<String>>;

fn grouping_sets(keys: &[Expr]) -> Result<Option<Vec<Vec<Expr>>>> {
    let [only @ Expr::GroupingSet(_)] = keys else { return Ok(None) };
    // A ROLLUP or a CUBE is written out only where it is crossed with another set.
    let nothing = Expr::GroupingSet(GroupingSet::GroupingSets(vec![Vec::new()]));
    Ok(match enumerate_grouping_sets(vec![only.clone(), nothing])?.pop() {
        Some(Expr::GroupingSet(GroupingSet::GroupingSets(sets))) => Some(sets),
        _ => None,
    })
}

impl Writer<'_> {
    pub(super) fn aggregate(&mut self, step: &Aggregate) -> Result<Select> {
        let input = self.open_step(&step.input)?;
        let Some(sets) = grouping_sets(&step.group_expr)? else {
            return self.grouped(step, input, &Vec::from_iter(&step.group_expr));
        };
        let (all, mut parts) = (grouping_set_to_exprlist(&step.group_expr)?, Vec::new());
        for set in &sets {
            let own = Vec::from_iter(all.iter().copied().filter(|it| set.contains(it)));
            let mut part = self.grouped(step, input.clone(), &own)?;
            let mut absent = 0_u64;
            for (at, key) in all.iter().enumerate() {
                absent = 2 * absent + u64::from(!own.contains(key));
                if !own.contains(key) {
                    part.columns
                        .insert(at, self.blank(self.kind(step.schema.field(at).data_type())?));
                }
            }
            part.columns.insert(all.len(), absent.to_string());
            parts.push(part);
        }
        Ok(self.united(&parts))
    }

    fn grouped(&mut self, step: &Aggregate, mut select: Select, keys: &[&Expr]) -> Result<Select> {
        let (schema, width) = (step.input.schema(), select.columns.len());
        let calls =
            Vec::from_iter(step.aggr_expr.iter().map(|it| it.clone().unalias_nested().data));
        let scope = Scope { schema, columns: &select.columns };
        // The guard writes a subquery's LIMIT 1 so, and this way it needs no derived table.
        if let ([], [Expr::AggregateFunction(AggregateFunction { func, params })]) =
            (keys, &calls[..])
            && func.name() == "first_value"
            && (&params.filter, params.null_treatment) == (&None, None)
            && !params.order_by.is_empty()
        {
            let (columns, order) =
                (self.each(&params.args, scope)?, self.keys(&params.order_by, scope)?);
            let first = self.render(&Select { columns, order, fetch: Some(1), ..select }, false);
            return Ok(self.one_row(vec![format!("({first})")]));
        }
        let (parts, mut windows, mut counts) =
            (self.each(keys.iter().copied(), scope)?, Vec::new(), Vec::new());
        for call in &calls {
            let own = self.prepared(call, &parts, &select, scope)?.0;
            counts.push(own.len());
            windows.extend(own);
        }
        if !windows.is_empty() {
            select.columns.extend(windows);
            select = self.wrap(select);
        }
        let (columns, mut windows) = select.columns.split_at(width);
        let scope = Scope { schema, columns };
        let (keys, mut written) = (self.each(keys.iter().copied(), scope)?, Vec::new());
        for (call, count) in calls.iter().zip(counts) {
            let finish = self.prepared(call, &keys, &select, scope)?.1;
            written.push(finish(self, windows.split_off(..count).unwrap_or_default())?);
        }
        let columns = [&keys[..], &written].concat();
        let groups = Some(Groups { keys, calls: written, filters: Vec::new() });
        Ok(Select { columns, groups, order: Vec::new(), is_bare: false, ..select })
    }

    /// The arguments, blank in the rows that a FILTER leaves out.
    pub(super) fn arguments(&mut self, call: &Call, scope: Scope) -> Result<Vec<String>> {
        let is_ordered = ["min", "max"].contains(&call.name);
        let own = call
            .arguments
            .iter()
            .map(|it| if is_ordered { self.in_order(it, scope) } else { self.expr(it, scope) });
        let mut own = own.collect::<Result<Vec<_>>>()?;
        if let (Some(filter), Some(first)) = (call.filter, own.first_mut()) {
            *first = format!("CASE WHEN {} THEN {first} END", self.expr(filter, scope)?);
        }
        Ok(own)
    }

    /// By its template. `over` is its window, or nothing.
    pub(super) fn plain(
        &self,
        call: &Call,
        kind: Kind,
        mut arguments: Vec<String>,
        over: &str,
    ) -> Result<String> {
        let name = match (call.name, kind) {
            ("count", _) if arguments.len() > 1 => return self.lacks("count() of several columns"),
            ("min" | "any_value", Kind::Truth) => "bool_and",
            ("max", Kind::Truth) => "bool_or",
            ("any_value", _) => "min",
            (name, _) => name,
        };
        arguments.resize(8, String::new());
        arguments
            .extend([if call.is_distinct { "DISTINCT " } else { "" }, over].map(str::to_owned));
        self.call(name, &arguments)
    }

    /// Gives the windows that a call needs, over the groups that `parts` make.
    fn prepared(
        &mut self,
        expr: &Expr,
        parts: &[String],
        input: &Select,
        scope: Scope,
    ) -> Result<(Vec<String>, Finish)> {
        let Expr::AggregateFunction(AggregateFunction { func, params }) = expr else {
            return self.lacks("this aggregate");
        };
        let call = Call {
            name: func.name(),
            arguments: &params.args,
            filter: params.filter.as_deref(),
            is_distinct: params.distinct,
        };
        let (mut own, mut order) =
            (self.arguments(&call, scope)?, self.keys(&params.order_by, scope)?);
        let (kind, gives) =
            (self.kind(&scope.type_of(&params.args[0])?)?, self.kind(&scope.type_of(expr)?)?);
        let any = Call { name: "any_value", is_distinct: false, ..call };
        let sql = match call.name {
            "first_value" | "last_value" => {
                if order.is_empty() {
                    order = Self::any_order(input);
                }
                for key in order.iter_mut().filter(|_| call.name == "last_value") {
                    (key.is_ascending, key.has_blanks_first) = (!key.is_ascending, !key.has_blanks_first);
                }
                let skips_blanks = params.null_treatment.is_some_and(|it| it.to_string().starts_with("IGNORE"));
                let mut tests = self.each(call.filter, scope)?;
                tests.extend(skips_blanks.then(|| format!("{} IS NOT NULL", own[0])));
                let tests = tests.iter().map(|it| Key::ascending(format!("CASE WHEN {it} THEN 0 ELSE 1 END")));
                let over = self.over(parts, &Vec::from_iter(tests.chain(order)), "");
                let finish = move |writer: &Writer, first: &[String]| {
                    let any = Call { name: "any_value", arguments: &[], filter: None, is_distinct: false };
                    writer.plain(&any, kind, first.to_vec(), "")
                };
                return Ok((vec![format!("first_value({}){over}", own[0])], Box::new(finish)));
            }
            "median" | "percentile_cont" if !call.is_distinct => {
                own.resize(2, self.float(0.5));
                if self.product.template("percentile_cont").is_none() {
                    return Ok(self.percentile(own, parts, gives));
                }
                self.convert(&self.plain(&Call { name: "percentile_cont", ..call }, kind, own, "")?, Kind::Float, gives)?
            }
            name if own.len() == 2 && self.product.template(name).is_none() && !call.is_distinct => {
                return self.of_pairs(name, &own, parts);
            }
            "only_value" => self.fill(
                "CASE WHEN CASE WHEN count(DISTINCT $0) + max(CASE WHEN $0 IS NULL THEN 1 ELSE 0 END) > 1 THEN CAST(concat($1, CAST(count(*) AS @text)) AS @int) ELSE 0 END = 0 THEN $2 END",
                &[&own[0], &self.product.text(SEVERAL_VALUES), &self.plain(&any, kind, own.clone(), "")?],
            ),
            "string_agg" => {
                if self.is(MySql) {
                    own[1] = hexadecimal(&self.constant_text(&params.args[1])?.unwrap_or_default());
                }
                // With DISTINCT, PostgreSQL sorts only by the very argument.
                if let ([key], true) = (&mut order[..], call.is_distinct && self.is(Postgres)) {
                    key.sql = format!("{}::text", key.sql);
                    own[0].clone_from(&key.sql);
                }
                own.push(self.order_by(&order));
                self.plain(&call, kind, own, "")?
            }
            _ => self.plain(&call, kind, own, "")?,
        };
        Ok((Vec::new(), Box::new(move |_, _| Ok(sql.clone()))))
    }

    /// The values on either side of a place among the sorted ones, and what lies between them.
    fn percentile(&self, own: Vec<String>, parts: &[String], gives: Kind) -> (Vec<String>, Finish) {
        let windows = vec![
            self.fill("CAST($0 AS @float)", &own),
            format!("row_number(){}", self.over(parts, &[Key::ascending(own[0].clone())], "")),
            format!("{} * (count({}){} - 1) + 1", own[1], own[0], self.over(parts, &[], "")),
        ];
        let finish = move |writer: &Writer, windows: &[String]| {
            let [low, high] =
                ["floor", "ceil"].map(|it| format!("max(CASE WHEN $1 = {it}($2) THEN $0 END)"));
            let sql =
                writer.fill(&format!("({low} + ({high} - {low}) * max($2 - floor($2)))"), windows);
            writer.convert(&sql, Kind::Float, gives)
        };
        (windows, Box::new(finish))
    }

    /// From each pair's distances to the means, which loses fewer digits than sums of squares.
    fn of_pairs(
        &self,
        name: &str,
        own: &[String],
        parts: &[String],
    ) -> Result<(Vec<String>, Finish)> {
        let formula = match name {
            "covar_pop" => "avg($2 * $3)",
            "covar_samp" => "(sum($2 * $3) / nullif(count($2) - 1, 0))",
            "corr" => "(sum($2 * $3) / nullif(sqrt(sum($2 * $2) * sum($3 * $3)), 0))",
            "regr_slope" => "(sum($2 * $3) / nullif(sum($3 * $3), 0))",
            "regr_intercept" => "(avg($0) - avg($1) * sum($2 * $3) / nullif(sum($3 * $3), 0))",
            "regr_r2" => "(power(sum($2 * $3), 2) / nullif(sum($2 * $2) * sum($3 * $3), 0))",
            _ => return self.lacks(format!("{name}()")),
        };
        let paired = ["$0", "$1"].map(|it| {
            self.fill(&format!("CASE WHEN $0 + $1 IS NOT NULL THEN CAST({it} AS @float) END"), own)
        });
        let distances =
            paired.clone().map(|it| format!("{it} - avg({it}){}", self.over(parts, &[], "")));
        Ok((
            [paired, distances].concat(),
            Box::new(move |writer, windows| Ok(writer.fill(formula, windows))),
        ))
    }
}
