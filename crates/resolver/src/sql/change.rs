//! The change on an earlier period.
//!
//! Each period is joined to its base by date. `lag` would take the wrong base after a period with
//! no rows, and would find none for the first period that a filter keeps.

use super::expressions::{date, during};
use super::{Writer, clause, identifier, indented, keeps_ties, rank_test};
use crate::intent::{Dimension, Grain, Measure};
use crate::schema::Schema;
use crate::wording::capitalised;

impl Writer<'_> {
    pub(super) fn change(&self, on_year: bool, schema: &Schema) -> Vec<String> {
        let intent = self.intent;
        let Some(timeline @ Dimension { column: clock, grain: Some(grain), .. }) =
            intent.timeline()
        else {
            return self.query();
        };
        let names = self.names();
        let [shown @ .., change] = &names[..] else { return self.query() };
        let (on_time, on_rows): (Vec<_>, Vec<_>) = intent
            .filters
            .iter()
            .cloned()
            .partition(|it| !it.periods().is_empty() && it.columns()[0] == clock);
        let start =
            format!("CAST(date_trunc('{}', min({})) AS DATE)", grain.name(), self.column(clock));
        let outputs = self.outputs(shown).join(", ");
        let keys: Vec<_> = intent.dimensions.iter().map(|it| self.dimension(it)).collect();
        let mut periods = vec![format!("SELECT {outputs}, {start} AS \"period start\"")];
        periods.extend(self.source(&on_rows));
        periods.extend(clause("GROUP BY", &keys, ", "));

        let step = match grain {
            _ if on_year => "1 year".to_owned(),
            Grain::Quarter => "3 months".to_owned(),
            _ => format!("1 {}", grain.name()),
        };
        let this = |name: &String| format!("\"this\".{name}");
        let mut matches = vec![format!(
            "\"base\".\"period start\" = \"this\".\"period start\" - INTERVAL '{step}'"
        )];
        let others = intent.dimensions.iter().zip(shown).filter(|(it, _)| *it != timeline);
        let order =
            intent.order.as_ref().filter(|it| matches!(it.measure(), Some(Measure::Change { .. })));
        // A period that the data cuts short would win "the biggest fall" with no fall at all.
        let data =
            schema.field(clock).and_then(|field| field.coverage()).filter(|_| order.is_some());
        if let Some(whole) =
            data.and_then(|it| it.whole_buckets(*grain)).filter(|it| Some(*it) != data)
        {
            matches
                .extend(whole.start.map(|it| format!("\"base\".\"period start\" >= {}", date(it))));
            matches.extend(whole.end.map(|it| format!("\"this\".\"period start\" < {}", date(it))));
        }
        matches.extend(others.map(|(_, name)| format!("\"base\".{name} = {}", this(name))));
        let figure = &shown[shown.len() - 1];
        let percent =
            format!("100.0 * ({} - \"base\".{figure}) / abs(\"base\".{figure})", this(figure));
        let mut tests: Vec<_> = (on_time.iter())
            .map(|filter| {
                let each = filter
                    .periods()
                    .into_iter()
                    .map(|it| during("\"this\".\"period start\"", it, date));
                format!("({})", each.collect::<Vec<_>>().join(" OR "))
            })
            .collect();

        let name = identifier(&format!("{} by period", intent.table));
        let mut lines = vec![format!("WITH {name} AS (")];
        lines.extend(indented(periods));
        lines.push(")".to_owned());
        let difference = identifier(&capitalised(&self.pack.say("difference", &[])));
        lines.push(format!(
            "SELECT {}, {percent} AS {change}, \"this\".{figure} - \"base\".{figure} AS {difference}",
            shown.iter().map(this).collect::<Vec<_>>().join(", ")
        ));
        lines.push(format!("FROM {name} AS \"this\""));
        lines.push(format!("LEFT JOIN {name} AS \"base\" ON {}", matches.join(" AND ")));
        let mut ordering: Vec<_> = shown[..intent.dimensions.len()].iter().map(this).collect();
        tests.extend(order.and_then(|it| it.limit).map(|_| format!("\"base\".{figure} <> 0")));
        lines.extend(clause("WHERE", &tests, " AND "));
        if let Some(order) = order {
            let within = &ordering[..order.within.len()];
            if keeps_ties(order) {
                let partition = clause("PARTITION BY", within, ", ").unwrap_or_default();
                lines.push(format!("QUALIFY {}", rank_test(order, &partition, &percent)));
            }
            ordering.insert(
                order.within.len(),
                format!("{change}{}", if order.descending { " DESC" } else { "" }),
            );
        }
        lines.extend(clause("ORDER BY", &ordering, ", "));
        lines.extend(
            order
                .filter(|it| !keeps_ties(it))
                .and_then(|it| it.limit)
                .map(|it| format!("LIMIT {it}")),
        );
        lines
    }
}
