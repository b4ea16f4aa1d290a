//! Reconciles two tables: finds what to match them on, and tells the result.

mod basis;
mod pairs;

use asktab_protocol::{Column, Failure, ResultSet, Row, Value};
use asktab_query::{Compiled, Expr, Note, Query, Select};
use asktab_semantic::{Exclusion, TableModel};

use self::pairs::{Basis, Matching, Verdict};
use crate::options::Options;
use crate::tables::names;
use crate::{Finance, Halt, Total, Wanted, option};

const USUAL_DAYS: u32 = 3;
pub const MOST_DAYS: u32 = 31;
const EXAMPLE: &str = "reconcile: books.*, bank.*, 3 as days, 'missing' as show";

/// A table of payments. Its caller knows this from the words in its headers.
#[derive(Debug, Clone, PartialEq)]
pub struct Ledger {
    pub table: String,
    pub amount: Expr,
    /// The columns that the amount comes from.
    pub amount_name: String,
    /// Whether the amount's sign gives the way of the money.
    pub is_signed: bool,
    pub date: Option<String>,
    pub currency: Option<String>,
    /// Columns that may be its key, the likeliest first.
    pub keys: Vec<Column>,
    /// The columns by which a person knows a row.
    pub labels: Vec<String>,
    pub cancelled: Option<Exclusion>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Reconciliation {
    pub result: ResultSet,
    /// `None` where the rows speak for themselves.
    pub text: Option<String>,
    pub reading: String,
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
}

/// What a request wants of a reconciliation.
struct Asked {
    sides: [Ledger; 2],
    days: Option<u32>,
    wanted: Option<Wanted>,
    side: Option<usize>,
    total: Option<Total>,
    periods: Vec<asktab_semantic::Period>,
}

impl Asked {
    fn verdicts(&self) -> Vec<Verdict> {
        let lone = [Verdict::OnlyFirst, Verdict::OnlySecond];
        let lone = self.side.map_or(lone.to_vec(), |it| vec![lone[it]]);
        match self.wanted {
            None => Verdict::ALL.to_vec(),
            Some(Wanted::Matched) => vec![Verdict::DateDiffers, Verdict::Matched],
            Some(Wanted::Missing) => lone,
            Some(Wanted::Unmatched) => [lone, vec![Verdict::Ambiguous]].concat(),
            Some(Wanted::Differing) => vec![Verdict::AmountDiffers],
            Some(Wanted::Ambiguous) => vec![Verdict::Ambiguous],
        }
    }
}

impl<'a> Finance<'a> {
    /// `by` may name the key to try first. `ledger` describes a table, and `run` gives a query's rows.
    pub async fn reconcile(
        &self,
        query: &Query,
        ledger: impl Fn(&str) -> Option<Ledger>,
        run: impl AsyncFn(Compiled) -> Result<ResultSet, Failure>,
    ) -> Result<Reconciliation, Halt> {
        let asked = self.asked(query, ledger)?;
        let (sides, verdicts) = (&asked.sides, asked.verdicts());
        let [first, second] = sides.each_ref().map(|it| it.table.as_str());
        let key = if asked.days.is_some() { None } else { self.key(sides, &run).await? };
        let days = asked.days.unwrap_or(USUAL_DAYS);
        let (basis, reading) = match key {
            Some(keys) => (Basis::Key(keys), self.tell("{0} matched with {1}, by {2} and {3}", &[first, second, &keys[0].name, &keys[1].name])),
            None if sides.iter().any(|it| it.date.is_none()) => return Err(Halt::Declined(self.tell("{0} and {1} share no key, and one has no dates to match by.", &[first, second]))),
            None if asked.wanted == Some(Wanted::Differing) => return Err(Halt::Declined(self.tell("{0} and {1} share no key, so a row whose amount differs shows as missing on both sides. Ask to reconcile them.", &[first, second]))),
            None => (Basis::Days(days), self.tell("{0} matched with {1}, by amount and a date within {2} days", &[first, second, &days.to_string()])),
        };
        let signs = self.signs(sides, &run).await?;
        let names = Verdict::ALL.map(|it| match it {
            Verdict::OnlyFirst => self.tell("only in {0}", &[first]),
            Verdict::OnlySecond => self.tell("only in {0}", &[second]),
            Verdict::AmountDiffers => self.tell("amount differs", &[]),
            Verdict::Ambiguous => self.tell("ambiguous or repeated", &[]),
            Verdict::DateDiffers => self.tell("matched, on another date", &[]),
            Verdict::Matched => self.tell("matched", &[]),
        });
        let matching = Matching {
            finance: *self,
            sides,
            basis,
            signs,
            periods: &asked.periods,
            names: &names,
        };

        // A sum of one side's several currencies, which the other side does not tell apart, is no figure.
        let can_sum = asked.wanted != Some(Wanted::Differing)
            && sides[0].currency.is_some() == sides[1].currency.is_some();
        let total = asked.total.filter(|it| *it == Total::Count || can_sum);
        let shown = match total {
            Some(Total::Count) => matching.count(),
            Some(Total::Sum) => matching.sums(verdicts.len() > 1),
            None => matching.rows(asked.side),
        };
        let result = run(matching.compile(pairs::only(shown, &verdicts, asked.side))?).await?;
        let counts =
            match counted(&result, &names).filter(|_| asked.wanted.is_none() && total.is_none()) {
                Some(counts) => counts,
                None => {
                    let rows = run(matching.compile(pairs::count_each())?).await?.head;
                    let count = |nth: usize| {
                        rows.iter().find(|it| it[0].as_f64() == Some(nth as f64))?[1].as_f64()
                    };
                    std::array::from_fn(|nth| count(nth).unwrap_or_default())
                }
            };

        let count = |it: &Verdict| counts[*it as usize];
        let told = |verdicts: &[Verdict], is_told: &dyn Fn(&&Verdict) -> bool| {
            let each =
                |it: &Verdict| format!("{}: {}", names[*it as usize], self.number(count(it)));
            Vec::from_iter(verdicts.iter().filter(is_told).map(each)).join("; ")
        };
        let text = (total.is_none() && (asked.side.is_none() || verdicts.len() == 1)).then(|| {
            let is_told =
                |it: &&Verdict| count(it) > 0.0 || verdicts.len() < 3 || (**it as usize) < 2;
            self.tell("Rows — {0}.", &[&told(&verdicts, &is_told)])
        });
        let in_all = asked
            .wanted
            .map(|_| self.tell("In all — {0}.", &[&told(&Verdict::ALL, &|it| count(it) > 0.0)]));
        let left_out = sides.iter().filter_map(|it| {
            let Exclusion { column, values, .. } = it.cancelled.clone()?;
            Some(format!(
                "{}: {}",
                it.table,
                asktab_wording::note(&Note::LeftOut { column, values }, self.language)
            ))
        });
        let unsigned = (signs == basis::Signs::Ignored)
            .then(|| self.tell("Amounts were compared without their signs.", &[]));
        let ambiguous = Some(count(&Verdict::Ambiguous)).filter(|it| *it > 0.0).map(|it| {
            self.tell(
                "Rows that fit more than one counterpart, and were not matched: {0}.",
                &[&self.number(it)],
            )
        });
        let bridges = match asked.wanted.is_none() && total.is_none() && can_sum {
            true => run(matching.compile(pairs::cents_of_each())?).await?.head,
            false => Vec::new(),
        };
        let bridges = bridges
            .chunk_by(|a, b| a[0] == b[0])
            .map(|it| self.bridge(it, [first, second], &names));
        let notes = bridges.chain(in_all).chain(left_out).chain(unsigned).collect();
        Ok(Reconciliation { result, text, reading, notes, warnings: Vec::from_iter(ambiguous) })
    }

    /// From one side's total to the other's. `rows` are those of one currency in [`pairs::cents_of_each`].
    fn bridge(&self, rows: &[Row], [first, second]: [&str; 2], names: &[String; 6]) -> String {
        let amount = |row: &Row, side: usize| row[2 + side].as_f64().unwrap_or_default() / 100.0;
        let [from, to] =
            [0, 1].map(|side| self.number(rows.iter().map(|it| amount(it, side)).sum()));
        let step = |row: &Row| {
            let (name, gap) = (&names[row[1].as_f64()? as usize], amount(row, 1) - amount(row, 0));
            (gap != 0.0).then(|| {
                format!("{name}: {}{}; ", if gap < 0.0 { "−" } else { "+" }, self.number(gap.abs()))
            })
        };
        let steps = String::from_iter(rows.iter().filter_map(step));
        let bridge = format!("{first}: {from}; {steps}{second}: {to} {}", rows[0][0]);
        self.tell("From one total to the other — {0}.", &[bridge.trim_end()])
    }

    fn asked(&self, query: &Query, ledger: impl Fn(&str) -> Option<Ledger>) -> Result<Asked, Halt> {
        let misshapen = || self.misshapen(EXAMPLE);
        let known = [option::DAYS, option::SHOW, option::SIDE, option::TOTAL];
        let (options, items) = Options::of(query, &known).ok_or_else(misshapen)?;
        let Select { by, filter, having: None, cut: None, .. } = &query.select else {
            return Err(misshapen());
        };
        let ([first @ Expr::Row(_), second @ Expr::Row(_)], []) = (&items[..], &query.steps[..])
        else {
            return Err(Halt::Declined(self.tell("Name the two tables to reconcile.", &[])));
        };
        let tables = [self.home(query, first)?, self.home(query, second)?];
        let side = |table: &'a TableModel| {
            let mut own = ledger(&table.name).ok_or_else(|| {
                Halt::Declined(
                    self.tell("{0} has no one column of amounts to reconcile.", &[&table.name]),
                )
            })?;
            let named = Vec::from_iter(
                by.iter().flat_map(|it| names(&it.expr)).filter_map(|it| self.find(table, it)),
            );
            own.keys.sort_by_key(|key| {
                named.iter().all(|it| it.0.table != table.name || it.0.column != key.name)
            });
            Ok::<_, Halt>(own)
        };
        let days = options.count(option::DAYS).ok_or_else(misshapen)?;
        let is_date = |it: &Expr| matches!(it, Expr::Name(name) if tables.iter().any(|table| self.find(table, name).is_some_and(|it| it.1.kind.is_temporal())));
        let periods = filter
            .as_ref()
            .map(|it| Some(it.kept_periods(self.today).filter(|it| is_date(it.0))?.1));
        let Some(periods) =
            periods.unwrap_or(Some(Vec::new())).filter(|_| days.is_none_or(|it| it <= MOST_DAYS))
        else {
            return Err(Halt::Declined(self.tell("Whole tables are reconciled, with dates at most {0} days apart. Keep the rows that you want as a table first.", &[&MOST_DAYS.to_string()])));
        };
        let place = |name: &Value| tables.iter().position(|it| Some(&*it.name) == name.as_str());
        Ok(Asked {
            sides: [side(tables[0])?, side(tables[1])?],
            days,
            wanted: options.get(option::SHOW, Wanted::read).ok_or_else(misshapen)?,
            side: options.get(option::SIDE, place).ok_or_else(misshapen)?,
            total: options.get(option::TOTAL, Total::read).ok_or_else(misshapen)?,
            periods,
        })
    }
}

/// The matched rows come last, so a head that reaches them has all the others.
fn counted(result: &ResultSet, names: &[String; 6]) -> Option<[f64; 6]> {
    let mut counts = names
        .each_ref()
        .map(|name| result.head.iter().filter(|it| it[0].as_str() == Some(name)).count() as f64);
    let matched = &mut counts[Verdict::Matched as usize];
    let reaches = result.is_complete() || *matched > 0.0;
    *matched += (result.row_count - result.head.len() as u64) as f64;
    reaches.then_some(counts)
}
