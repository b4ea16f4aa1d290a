//! The query that matches two tables one to one. Rows are first counted by what they are matched on,
//! so a thousand equal amounts cost no more than one, and a tie is seen as a tie.

use asktab_resolver::closing::Ledger;
use asktab_sql::{quote_name, quote_text};

/// In the order in which they are listed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Verdict {
    OnlyFirst,
    OnlySecond,
    AmountDiffers,
    Ambiguous,
    DateDiffers,
    Matched,
}

impl Verdict {
    pub const ALL: [Self; 6] = [
        Self::OnlyFirst,
        Self::OnlySecond,
        Self::AmountDiffers,
        Self::Ambiguous,
        Self::DateDiffers,
        Self::Matched,
    ];
}

pub(super) enum Basis {
    /// Each side's key, as SQL that gives text.
    Key([String; 2]),
    Days(u32),
}

pub(super) struct Matching<'a> {
    pub sides: &'a [Ledger; 2],
    pub basis: Basis,
    /// Each side's amount, as SQL, with signs that agree.
    pub amounts: [String; 2],
}

impl Matching<'_> {
    /// One side's rows, under the same names as the other's.
    fn rows(&self, side: usize) -> String {
        let own = &self.sides[side];
        let has_currencies = self.sides.iter().all(|it| it.currency.is_some());
        let currency = own
            .currency
            .as_deref()
            .filter(|_| has_currencies)
            .map_or("''".to_owned(), |it| format!("coalesce({}, '')", quote_name(it)));
        let day = own.date.as_deref().map_or("CAST(NULL AS DATE)".to_owned(), |it| {
            format!("CAST({} AS DATE)", quote_name(it))
        });
        let key = if let Basis::Key(keys) = &self.basis {
            format!(", {} AS id", keys[side])
        } else {
            String::new()
        };
        let labels = String::from_iter(
            own.labels
                .iter()
                .enumerate()
                .map(|(nth, it)| format!(", {} AS label{nth}", quote_name(it))),
        );
        let keeps = own.keeps.as_ref().map(|it| format!(" WHERE {}", it.0)).unwrap_or_default();
        format!(
            "SELECT {} * \"#row\" AS line, CAST(round(100 * ({})) AS BIGINT) AS cents, {currency} AS currency, {day} AS day, {} AS amount{key}{labels} FROM (SELECT *, CAST(row_number() OVER () AS BIGINT) AS \"#row\" FROM {}) AS t{keeps}",
            [1, -1][side],
            self.amounts[side],
            own.amount.0,
            quote_name(&own.table)
        )
    }

    /// Gives `verdict`, and the `line` of each side's row. The second side's lines count below zero.
    fn pairs(&self) -> String {
        let [first, second, ambiguous] =
            [Verdict::OnlyFirst, Verdict::OnlySecond, Verdict::Ambiguous].map(|it| it as u8);
        let keys = if matches!(self.basis, Basis::Key(_)) { "id" } else { "cents, currency, day" };
        let counts = "count(CASE WHEN line > 0 THEN 1 END) AS firsts, count(CASE WHEN line < 0 THEN 1 END) AS seconds, min(line) AS low";
        let start = format!(
            "\"#rows\" AS (SELECT line, {keys} FROM \"#first\" UNION ALL SELECT line, {keys} FROM \"#second\"), \"#cells\" AS (SELECT {keys}, {counts} FROM \"#rows\" GROUP BY {keys})"
        );
        let same = |a: &str, b: &str| {
            Vec::from_iter(keys.split(", ").map(|it| format!("{a}.{it} = {b}.{it}"))).join(" AND ")
        };
        let (near, joined, verdict) = match self.basis {
            Basis::Key(_) => (String::new(), String::new(), ""),
            Basis::Days(days) => {
                // Where both sides have an amount on one day, neither looks further.
                let open = "(SELECT * FROM \"#cells\" WHERE firsts = 0 OR seconds = 0)";
                let shifts = Vec::from_iter(
                    (1..=i64::from(days.max(1)))
                        .flat_map(|it| [it, -it])
                        .map(|it| format!("({})", if days == 0 { 0 } else { it })),
                )
                .join(", ");
                let reach = format!(
                    "SELECT x.*, x.day + s.days AS other FROM {open} AS x CROSS JOIN (VALUES {shifts}) AS s (days)"
                );
                let options = format!(
                    "SELECT x.cents, x.currency, x.day, y.low, y.firsts + y.seconds AS choices, sum(x.firsts + x.seconds) OVER (PARTITION BY y.low) AS rivals FROM {open} AS y JOIN ({reach}) AS x ON y.cents = x.cents AND y.currency = x.currency AND y.day = x.other AND (x.firsts = 0) <> (y.firsts = 0)"
                );
                let near = format!(
                    ", \"#near\" AS (SELECT {keys}, min(low) AS low, sum(choices) + max(rivals) AS parties FROM ({options}) AS t GROUP BY {keys})"
                );
                (
                    near,
                    format!(" LEFT JOIN \"#near\" AS n ON {}", same("n", "r")),
                    "WHEN n.parties = 2 THEN n.low WHEN n.parties > 2 THEN 0",
                )
            }
        };
        // A row's partner is a line, 0 where it cannot be told, and blank where there is none.
        let partners = format!(
            "SELECT r.line, CASE WHEN c.firsts = 1 AND c.seconds = 1 THEN c.low WHEN c.firsts > 0 AND c.seconds > 0 THEN 0 {verdict} END AS partner FROM \"#rows\" AS r LEFT JOIN \"#cells\" AS c ON {}{joined}",
            same("c", "r")
        );
        format!(
            "{start}{near}, \"#pairs\" AS (SELECT CASE WHEN partner = 0 THEN {ambiguous} WHEN partner IS NOT NULL THEN NULL WHEN line > 0 THEN {first} ELSE {second} END AS verdict, CASE WHEN line > 0 THEN line END AS a, CASE WHEN line > 0 THEN nullif(partner, 0) ELSE line END AS b FROM ({partners}) AS t WHERE line > 0 OR coalesce(partner, 0) = 0)"
        )
    }

    /// A row for each pair or lone row: `verdict`, then the columns of `a` and of `b`. `shown` selects from that.
    pub fn query(&self, shown: &str, rest: &str) -> String {
        let [amount, date, matched] =
            [Verdict::AmountDiffers, Verdict::DateDiffers, Verdict::Matched].map(|it| it as u8);
        let verdict = format!(
            "CASE WHEN p.verdict IS NOT NULL THEN p.verdict WHEN a.cents IS DISTINCT FROM b.cents OR a.currency <> b.currency THEN {amount} WHEN a.day <> b.day THEN {date} ELSE {matched} END"
        );
        let columns = ["a", "b"].iter().zip(self.sides).flat_map(|(side, own)| {
            let names = ["line", "day", "amount", "cents", "currency"]
                .map(String::from)
                .into_iter()
                .chain((0..own.labels.len()).map(|it| format!("label{it}")));
            names.map(move |it| format!(", {side}.{it} AS {side}_{it}"))
        });
        format!(
            "WITH \"#first\" AS ({}), \"#second\" AS ({}), {} SELECT {shown} FROM (SELECT {verdict} AS verdict{} FROM \"#pairs\" AS p LEFT JOIN \"#first\" AS a ON a.line = p.a LEFT JOIN \"#second\" AS b ON b.line = p.b) AS t {rest}",
            self.rows(0),
            self.rows(1),
            self.pairs(),
            String::from_iter(columns)
        )
    }
}

pub(super) fn worded(names: &[String; 6]) -> String {
    format!(
        "CASE verdict{} END",
        String::from_iter(
            names
                .iter()
                .enumerate()
                .map(|(nth, it)| format!(" WHEN {nth} THEN {}", quote_text(it)))
        )
    )
}
