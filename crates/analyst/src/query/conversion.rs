//! A total that silently lacks the rows with no rate would pass for the whole, so none is given.

use asktab_llm::Transport;
use asktab_query::{Expr, Query, RowFunction, Select};

use super::{Halt, Setting};
use crate::voice::Voice;
use crate::{Analyst, Database};

fn calls(expr: &Expr, function: RowFunction) -> impl Iterator<Item = &[Expr]> {
    expr.walk().into_iter().filter_map(move |it| match it {
        Expr::Call(call) if call.function == function.into() => Some(&call.arguments[..]),
        _ => None,
    })
}

impl<D: Database, T: Transport> Analyst<'_, D, T> {
    pub(super) async fn check_rates(
        &self,
        query: &Query,
        setting: &Setting<'_>,
    ) -> Result<(), Halt> {
        let items = query.select.items.iter();
        let Some([amount, rate, _]) =
            items.flat_map(|it| calls(&it.expr, RowFunction::Convert)).next()
        else {
            return Ok(());
        };
        let tests = [amount.clone().filled(), rate.clone().blank()];
        let select = Select::of([Expr::count_rows()]).keep(query.select.filter.clone()).keep(tests);
        let lacking = Query { table: query.table.clone(), select, steps: Vec::new() };
        let rows = self.tabulate(&lacking, setting).await?.result.map(|it| it.head.concat());
        let count = rows.and_then(|it| it.first()?.as_f64()).filter(|it| *it > 0.0);
        let voice = Voice(setting.language);
        let Some(count) = count.map(|it| voice.number(it)) else { return Ok(()) };
        let rates = calls(rate, RowFunction::AsOf).find_map(|it| match &it[0] {
            Expr::Lookup(rates) => rates.table.as_deref(),
            _ => None,
        });
        Err(Halt::Declined(match rates {
            Some(table) => voice.joined([voice.tell("Some rows have no rate in {0} on or before their date, so nothing was converted. Such rows:", &[table]), count]),
            None => voice.tell("Some rows have no rate, so nothing was converted. Such rows: {0}.", &[&count]),
        }))
    }
}
