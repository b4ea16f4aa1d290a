//! Window functions.

use datafusion::error::Result;
use datafusion::logical_expr::expr::{WindowFunction, WindowFunctionDefinition};
use datafusion::logical_expr::{Expr, Window, WindowFrame, WindowFrameBound, WindowFrameUnits};

use super::aggregates::Call;
use super::select::{BLANK, Key, Select, as_key, clause};
use super::{Scope, Writer};
use crate::address::Protocol::MySql;

impl Writer<'_> {
    pub(super) fn window(&mut self, step: &Window) -> Result<Select> {
        let mut select = self.open_step(&step.input)?;
        let scope = Scope { schema: step.input.schema(), columns: &select.columns };
        let calls = step.window_expr.iter().map(|it| match it.clone().unalias_nested().data {
            Expr::WindowFunction(call) => self.window_call(&call, &select, scope),
            _ => self.lacks("this window"),
        });
        let calls = calls.collect::<Result<Vec<_>>>()?;
        select.columns.extend(calls);
        Ok(self.wrap(select))
    }

    /// A server's rows have no order. This one is at least the same wherever it is written.
    pub(super) fn any_order(select: &Select) -> Vec<Key> {
        let columns = select.columns.iter().filter(|it| *it != BLANK).cloned().map(Key::ascending);
        let all = Vec::from_iter(select.order.iter().cloned().chain(columns));
        if all.is_empty() { vec![Key::ascending("0".to_owned())] } else { all }
    }

    pub(super) fn over(&self, parts: &[String], order: &[Key], frame: &str) -> String {
        let parts = clause("PARTITION BY ", parts.iter().map(|it| as_key(it)), ", ");
        format!(" OVER ({})", format!("{parts}{}{frame}", self.order_by(order)).trim_start())
    }

    fn window_call(
        &mut self,
        call: &WindowFunction,
        input: &Select,
        scope: Scope,
    ) -> Result<String> {
        let (name, params) = (call.fun.name(), &call.params);
        if params.null_treatment.is_some_and(|it| it.to_string().starts_with("IGNORE")) {
            return self.lacks("IGNORE NULLS");
        }
        if params.distinct {
            return self.lacks("DISTINCT over a window");
        }
        let parts = self.each(&params.partition_by, scope)?;
        let mut order = self.keys(&params.order_by, scope)?;
        let frame = self.frame(&params.window_frame, &mut order)?;
        let own = Call {
            name,
            arguments: &params.args,
            filter: params.filter.as_deref(),
            is_distinct: params.distinct,
        };
        let arguments = self.arguments(&own, scope)?;
        let is_aggregate = matches!(call.fun, WindowFunctionDefinition::AggregateUDF(_));
        let picks_row = name.ends_with("_value") && name != "any_value";
        if order.is_empty() && (picks_row || !is_aggregate || !frame.is_empty()) {
            let are_all_tied = name.ends_with("rank") || name == "cume_dist";
            order = if are_all_tied {
                vec![Key::ascending("0".to_owned())]
            } else {
                Self::any_order(input)
            };
        }
        let plain = self.over(&parts, &order, "");
        Ok(match (name, &arguments[..]) {
            ("only_value", _) => return self.lacks("only_value() over a window"),
            _ if picks_row => {
                let all = " ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING";
                let over = self.over(&parts, &order, if frame.is_empty() { all } else { &frame });
                format!("{name}({}){over}", arguments.join(", "))
            }
            _ if is_aggregate => {
                let kind = self.kind(&scope.type_of(&params.args[0])?)?;
                self.plain(&own, kind, arguments, &self.over(&parts, &order, &frame))?
            }
            // MariaDB takes no third argument.
            ("lag" | "lead", [value, distance, default]) => format!(
                "CASE WHEN {name}(1, {distance}){plain} IS NULL THEN {default} ELSE {name}({value}, {distance}){plain} END"
            ),
            _ => format!("{name}({}){plain}", arguments.join(", ")),
        })
    }

    /// Nothing for the whole partition with no order.
    fn frame(&self, frame: &WindowFrame, order: &mut [Key]) -> Result<String> {
        let WindowFrame { units, start_bound: start, end_bound: end, .. } = frame;
        if order.is_empty() && start.is_unbounded() && end.is_unbounded() {
            return Ok(String::new());
        }
        let has_distance =
            |it: &WindowFrameBound| !it.is_unbounded() && *it != WindowFrameBound::CurrentRow;
        // There MySQL takes a single key, so its blanks stay where it puts them, and must be out of reach.
        if self.is(MySql)
            && *units == WindowFrameUnits::Range
            && (has_distance(start) || has_distance(end))
        {
            if start.is_unbounded() || end.is_unbounded() {
                return self.lacks("this window's RANGE");
            }
            order.iter_mut().for_each(|key| key.has_blanks_first = key.is_ascending);
        }
        let bound = |bound: &WindowFrameBound| {
            let (distance, side) = match bound {
                WindowFrameBound::CurrentRow => return Ok("CURRENT ROW".to_owned()),
                WindowFrameBound::Preceding(distance) => (distance, "PRECEDING"),
                WindowFrameBound::Following(distance) => (distance, "FOLLOWING"),
            };
            match distance.data_type().is_numeric() {
                _ if distance.is_null() => Ok(format!("UNBOUNDED {side}")),
                true => Ok(format!("{} {side}", self.literal(distance)?)),
                false => self.lacks("a window's RANGE of time"),
            }
        };
        Ok(format!(" {units} BETWEEN {} AND {}", bound(start)?, bound(end)?))
    }
}
