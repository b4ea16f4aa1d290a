//! The choices for the order of a result, and for what is done with it next.

use asktab_query::{Cut, End, Expr, Request, Select, SortKey};
use asktab_semantic::{Aggregate, Grain};
use asktab_wording::PartKind;

use crate::{Editor, Entry};

const COUNTS: [u32; 4] = [1, 3, 5, 10];

impl Editor<'_> {
    /// A typed number is how many rows are kept.
    pub(crate) fn orders(&self, typed: &str) -> Vec<Entry> {
        let select = &self.request.query.select;
        let lists_rows =
            select.by.is_empty() && select.items.iter().all(|it| !it.expr.aggregates());
        if select.by.is_empty() && !lists_rows {
            return Vec::new();
        }
        let count = typed.split_whitespace().find_map(|it| it.parse().ok());
        let keys = match lists_rows {
            true => Vec::from_iter(self.fields(typed).into_iter().map(|it| it.name)),
            false => select.items.iter().chain(&select.by).map(|it| it.expr.clone()).collect(),
        };
        let mut orders = Vec::new();
        for key in keys.iter().filter(|it| lists_rows || it.aggregates()) {
            let named = Some(key.clone()).filter(|it| Some(it) != select.usual_key());
            let cut = |end, count| Cut { end, count, key: named.clone(), skip: 0, per: Vec::new() };
            let counts = count.map_or(COUNTS.to_vec(), |it| vec![it]);
            let mut cuts = Vec::from_iter(
                [End::Top, End::Bottom]
                    .iter()
                    .flat_map(|end| counts.iter().map(|it| cut(*end, *it))),
            );
            cuts.push(Cut { skip: count.unwrap_or(1), ..cut(End::Top, 1) });
            if let [outer, _, ..] = &select.by[..] {
                cuts.push(Cut {
                    per: vec![outer.expr.clone()],
                    ..cut(End::Top, count.unwrap_or(1))
                });
            }
            orders.extend(cuts.into_iter().map(|it| (Vec::new(), Some(it))));
        }
        for expr in keys {
            orders.extend(
                [true, false]
                    .map(|descending| (vec![SortKey { expr: expr.clone(), descending }], None)),
            );
        }
        let entry = |(sort, cut)| {
            let mut request = self.request.clone();
            request.query.select = Select { sort, cut, ..select.clone() };
            Entry::running(self.text_of(request.query.select.clone(), &[PartKind::Order]), request)
        };
        orders.into_iter().map(entry).collect()
    }

    /// Figures of the groups themselves.
    pub(crate) fn later_steps(&self) -> Vec<Entry> {
        let query = &self.request.query;
        if query.select.by.is_empty() || !query.steps.is_empty() {
            return Vec::new();
        }
        let mut steps = vec![Select::of([Expr::count_rows()])];
        for name in
            query.select.items.iter().filter_map(|it| it.name.clone().or(it.expr.short_name()))
        {
            let column = || Expr::column(&name);
            steps.extend(
                [Aggregate::Sum, Aggregate::Average].map(|it| Select::of([column().apply(it)])),
            );
            let counted =
                |grain| Select::of([Expr::count_rows()]).group_by([column().bucket(grain)]);
            steps.extend([Grain::Month, Grain::Year].map(counted));
        }
        let entry = |step: Select| {
            let request = Request::from(query.clone().pipe(step));
            let mut parts = self.wording().reading(&request).parts.into_iter();
            Some(Entry::running(parts.rfind(|it| it.kind == PartKind::Step)?.text, request))
        };
        steps.into_iter().filter_map(entry).collect()
    }
}
