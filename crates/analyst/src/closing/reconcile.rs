//! Reconciles two tables: finds what to match them on, and tells the result.

use asktab_llm::Transport;
use asktab_protocol::{Column, ColumnType, Failure, Query, ResultSet};
use asktab_resolver::closing::{Ledger, Reconciliation, USUAL_DAYS, Wanted};
use asktab_sql::quote_name;

use super::matching::{Basis, Matching, Verdict, worded};
use crate::deep::{during_on, number};
use crate::voice::Voice;
use crate::{Analyst, Answer, Database, Source, Status};

const MOST_KEYS: usize = 3;
/// Of the smaller side's rows, that a key must find on the other.
const LEAST_SHARED: f64 = 0.3;
const SAMPLED: usize = 2_000;

fn key_text(column: &Column) -> String {
    let own = quote_name(&column.name);
    if column.kind == ColumnType::Text {
        format!("upper({own})")
    } else {
        format!("CAST({own} AS VARCHAR)")
    }
}

impl<D: Database, T: Transport> Analyst<'_, D, T> {
    /// The share of the first side's rows, judged by a sample, whose `own` is the other side's `other`.
    async fn shared(
        &self,
        [small, large]: [&Ledger; 2],
        own: &str,
        other: &str,
    ) -> Result<f64, Failure> {
        let sample =
            format!("(SELECT {own} AS k FROM {} LIMIT {SAMPLED}) AS t", quote_name(&small.table));
        let sql = format!(
            "SELECT (SELECT count(*) FROM {sample} WHERE k IN (SELECT {other} FROM {})) / (SELECT count(*) FROM {sample})",
            quote_name(&large.table)
        );
        Ok(self.database.run(Query::new(sql)).await?.head.first().map_or(0.0, |it| number(&it[0])))
    }

    async fn key<'a>(
        &self,
        [first, second]: &'a [Ledger; 2],
    ) -> Result<Option<[&'a Column; 2]>, Failure> {
        let catalog = self.database.catalog();
        let rows = [first, second].map(|it| catalog.table(&it.table).map_or(0, |it| it.row_count));
        // Each table may number its own rows, and those numbers would match by chance.
        let is_serial = |it: &Column| it.stats.min.as_f64().is_some_and(|it| it <= 1.0);
        let mut best = (LEAST_SHARED, None);
        for (a, b) in first
            .keys
            .iter()
            .take(MOST_KEYS)
            .flat_map(|a| second.keys.iter().take(MOST_KEYS).map(move |b| (a, b)))
        {
            let is_filled = [a, b].iter().zip(rows).all(|(it, rows)| 5 * it.stats.blanks <= rows);
            if !is_filled
                || (is_serial(a)
                    && is_serial(b)
                    && (a.name != b.name || a.name.chars().count() < 4))
            {
                continue;
            }
            let share = match rows[0] <= rows[1] {
                true => self.shared([first, second], &key_text(a), &key_text(b)).await?,
                false => self.shared([second, first], &key_text(b), &key_text(a)).await?,
            };
            best = if share > best.0 + 0.1 { (share, Some([a, b])) } else { best };
        }
        Ok(best.1)
    }

    /// The books may write a payment with the other sign than the bank, or with none.
    async fn amounts(&self, [first, second]: &[Ledger; 2]) -> Result<[String; 2], Failure> {
        let [own, other] = [first, second].map(|it| it.amount.0.clone());
        let [plain, cents, turned] = [
            format!("round(100 * ({own}))"),
            format!("round(100 * ({other}))"),
            format!("round(-100 * ({other}))"),
        ];
        let (same, opposite) = (
            self.shared([first, second], &plain, &cents).await?,
            self.shared([first, second], &plain, &turned).await?,
        );
        Ok(match () {
            () if !(first.is_signed && second.is_signed)
                && same.min(opposite) > same.max(opposite) / 5.0 =>
            {
                [own, other].map(|it| format!("abs({it})"))
            }
            () if opposite > same => [own, format!("-({other})")],
            () => [own, other],
        })
    }

    pub(super) async fn reconcile(&self, asked: &Reconciliation) -> Result<Answer, Failure> {
        let (voice, sides) = (Voice(asked.language), &asked.sides);
        let [first, second] = sides.each_ref().map(|it| it.table.as_str());
        let key = if asked.days.is_some() { None } else { self.key(sides).await? };
        let days = asked.days.unwrap_or(USUAL_DAYS);
        let declined = |text| {
            Ok(Answer {
                language: voice.0,
                source: Some(Source::Resolver),
                ..Answer::saying(Status::Declined, text)
            })
        };
        let (basis, reading) = match key {
            Some(keys) => (Basis::Key(keys.map(key_text)), voice.tell("{0} matched with {1}, by {2} and {3}", &[first, second, &keys[0].name, &keys[1].name])),
            None if sides.iter().any(|it| it.date.is_none()) => return declined(voice.tell("{0} and {1} share no key, and one has no dates to match by.", &[first, second])),
            None if asked.wanted == Wanted::Differing => return declined(voice.tell("{0} and {1} share no key, so a row whose amount differs shows as missing on both sides. Ask to reconcile them.", &[first, second])),
            None => (Basis::Days(days), voice.tell("{0} matched with {1}, by amount and a date within {2} days", &[first, second, &days.to_string()])),
        };
        let matching = Matching { sides, basis, amounts: self.amounts(sides).await? };
        let names = Verdict::ALL.map(|it| match it {
            Verdict::OnlyFirst => voice.tell("only in {0}", &[first]),
            Verdict::OnlySecond => voice.tell("only in {0}", &[second]),
            Verdict::AmountDiffers => voice.tell("amount differs", &[]),
            Verdict::Ambiguous => voice.tell("ambiguous or repeated", &[]),
            Verdict::DateDiffers => voice.tell("matched, on another date", &[]),
            Verdict::Matched => voice.tell("matched", &[]),
        });
        let lone = |side: Option<usize>| side.map_or(vec![0, 1], |it| vec![it]);
        let (verdicts, side) = match asked.wanted {
            Wanted::All => (Vec::from_iter(0..names.len()), None),
            Wanted::Matched => {
                (vec![Verdict::DateDiffers as usize, Verdict::Matched as usize], None)
            }
            Wanted::Missing(side) => (lone(side), side),
            Wanted::Unmatched(side) => {
                ([lone(side), vec![Verdict::Ambiguous as usize]].concat(), side)
            }
            Wanted::Differing => (vec![Verdict::AmountDiffers as usize], None),
            Wanted::Ambiguous => (vec![Verdict::Ambiguous as usize], None),
        };
        let within = asked
            .period
            .map(|it| format!(" AND {}", during_on("coalesce(a_day, b_day)", it)))
            .unwrap_or_default();
        let of_side =
            side.map(|it| format!(" AND {}_line IS NOT NULL", ["a", "b"][it])).unwrap_or_default();
        let only = format!(
            "WHERE verdict IN ({}){of_side}{within}",
            Vec::from_iter(verdicts.iter().map(usize::to_string)).join(", ")
        );
        let either = |column: &str| format!("coalesce(a_{column}, b_{column})");
        let currency = sides.iter().all(|it| it.currency.is_some()).then(|| {
            format!("{} AS {}", either("currency"), quote_name(&voice.tell("Currency", &[])))
        });
        let status = format!("{} AS {}", worded(&names), quote_name(&voice.tell("Status", &[])));
        // A sum of one side's several currencies, which the other side does not tell apart, is no figure.
        let sums = asked.sums
            && asked.wanted != Wanted::Differing
            && (currency.is_some() || sides.iter().all(|it| it.currency.is_none()));
        let count = format!("count(*) AS {}", quote_name(&voice.tell("Count", &[])));
        let sql = match (asked.counts, sums) {
            (true, _) => matching.query(&count, &only),
            (_, true) => {
                let total = format!(
                    "sum({}) AS {}",
                    either("amount"),
                    quote_name(&voice.tell("Amount", &[]))
                );
                let keys = Vec::from_iter(
                    (verdicts.len() > 1).then_some(status).into_iter().chain(currency),
                );
                matching.query(
                    &[&keys[..], &[total, count]].concat().join(", "),
                    &format!("{only} GROUP BY ALL"),
                )
            }
            _ => matching.query(
                &[status]
                    .into_iter()
                    .chain(shown(sides, side, key, voice))
                    .chain(currency)
                    .collect::<Vec<_>>()
                    .join(", "),
                &format!("{only} ORDER BY verdict, a_line, b_line DESC"),
            ),
        };
        let result = self.database.run(Query::new(sql)).await?;
        let counts = match counted(&result, &names)
            .filter(|_| asked.wanted == Wanted::All && !asked.counts)
        {
            Some(counts) => counts,
            None => {
                let rows = self
                    .database
                    .run(Query::new(
                        matching
                            .query("verdict, count(*)", &format!("WHERE TRUE{within} GROUP BY 1")),
                    ))
                    .await?
                    .head;
                std::array::from_fn(|nth| {
                    rows.iter()
                        .find(|it| number(&it[0]) == nth as f64)
                        .map_or(0.0, |it| number(&it[1]))
                })
            }
        };
        let told = |places: &mut dyn Iterator<Item = usize>| {
            Vec::from_iter(places.map(|it| format!("{}: {}", names[it], voice.number(counts[it]))))
                .join("; ")
        };
        let is_told = |it: &usize| counts[*it] > 0.0 || verdicts.len() < 3 || *it < 2;
        let (ambiguous, mut answer) =
            (counts[Verdict::Ambiguous as usize], Answer::showing(result, None, voice.0));
        if !asked.counts && !sums && (side.is_none() || verdicts.len() == 1) {
            answer.text =
                voice.tell("Rows — {0}.", &[&told(&mut verdicts.iter().copied().filter(is_told))]);
        }
        answer.notes.extend((asked.wanted != Wanted::All).then(|| {
            voice.tell(
                "In all — {0}.",
                &[&told(&mut (0..names.len()).filter(|it| counts[*it] > 0.0))],
            )
        }));
        answer.notes.extend(sides.iter().filter_map(|it| Some(it.keeps.as_ref()?.1.clone())));
        answer.notes.extend(
            matching.amounts[0]
                .starts_with("abs(")
                .then(|| voice.tell("Amounts were compared without their signs.", &[])),
        );
        answer.warnings.extend((ambiguous > 0.0).then(|| {
            voice.tell(
                "Rows that fit more than one counterpart, and were not matched: {0}.",
                &[&voice.number(ambiguous)],
            )
        }));
        Ok(Answer { source: Some(Source::Resolver), reading: Some(reading), chart: None, ..answer })
    }
}

/// Each side's own columns, and the difference where there is a key.
fn shown(
    sides: &[Ledger; 2],
    only: Option<usize>,
    key: Option<[&Column; 2]>,
    voice: Voice,
) -> Vec<String> {
    let mut columns = Vec::new();
    let place = |side: usize| {
        sides[side].labels.iter().position(|it| key.is_some_and(|key| key[side].name == *it))
    };
    if let (Some(key), Some(a), Some(b), None) = (key, place(0), place(1), only) {
        columns.push(format!(
            "coalesce(CAST(a_label{a} AS VARCHAR), CAST(b_label{b} AS VARCHAR)) AS {}",
            quote_name(&key[0].name)
        ));
    }
    let has_key = !columns.is_empty();
    for (side, own) in sides.iter().enumerate().filter(|it| only.is_none_or(|side| side == it.0)) {
        let labels = own
            .labels
            .iter()
            .enumerate()
            .filter(|it| !has_key || Some(it.0) != place(side))
            .map(|(nth, it)| (format!("label{nth}"), it));
        for (column, name) in labels
            .chain(own.date.iter().map(|it| ("day".to_owned(), it)))
            .chain([("amount".to_owned(), &own.amount.1)])
        {
            let name = if only.is_some() { name.clone() } else { format!("{}: {name}", own.table) };
            columns.push(format!("{}_{column} AS {}", ["a", "b"][side], quote_name(&name)));
        }
    }
    columns.extend(has_key.then(|| {
        format!("(b_cents - a_cents) / 100 AS {}", quote_name(&voice.tell("Difference", &[])))
    }));
    columns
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
