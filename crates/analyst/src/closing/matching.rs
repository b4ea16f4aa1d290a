//! The query that matches two tables one to one. Rows are first counted by what they are matched on,
//! so equal amounts are never paired each with each, and a tie is seen as a tie.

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
    ///
    /// A `#cell` holds the rows that are equal in what they are matched on. A row's `partner` is a
    /// line, 0 where it cannot be told, and blank where there is none.
    fn pairs(&self) -> String {
        let [first, second, ambiguous] =
            [Verdict::OnlyFirst, Verdict::OnlySecond, Verdict::Ambiguous].map(|it| it as u8);
        let (columns, keys, decided) = match self.basis {
            Basis::Key(_) => ("id", "id", decided_by_key()),
            Basis::Days(days) => (
                "cents, currency, day - DATE '1970-01-01' AS day",
                "cents, currency, day",
                decided_within(days),
            ),
        };
        format!(
            "\"#rows\" AS (SELECT line, {columns} FROM \"#first\" UNION ALL SELECT line, {columns} FROM \"#second\"), \
             \"#cells\" AS (SELECT {keys}, count(*) AS size, min(line) AS low, max(line) AS high FROM \"#rows\" GROUP BY {keys}), \
             \"#pairs\" AS (SELECT CASE WHEN partner = 0 THEN {ambiguous} WHEN partner IS NOT NULL THEN NULL WHEN line > 0 THEN {first} ELSE {second} END AS verdict, \
             CASE WHEN line > 0 THEN line END AS a, CASE WHEN line > 0 THEN nullif(partner, 0) ELSE line END AS b FROM ({decided}) AS t)"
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

/// Whether the cell `c` holds a row of the side that `r` is not of.
const IS_OPPOSITE: &str = "CASE WHEN r.line > 0 THEN c.low < 0 ELSE c.high > 0 END";
/// The partner that such a cell offers.
const OFFERED: &str = "CASE WHEN c.size > CASE WHEN c.low < 0 AND c.high > 0 THEN 2 ELSE 1 END THEN 0 WHEN r.line > 0 THEN c.low ELSE c.high END";

/// Each `line` with its `partner`. A pair stands once, under its first side's line.
fn decided_by_key() -> String {
    format!(
        "SELECT * FROM (SELECT r.line, CASE WHEN {IS_OPPOSITE} THEN {OFFERED} END AS partner FROM \"#rows\" AS r \
         LEFT JOIN \"#cells\" AS c ON c.id = r.id) AS t WHERE line > 0 OR coalesce(partner, 0) = 0"
    )
}

/// The same by amount and date. Each row names its one possible partner, and two that name each other are a pair.
fn decided_within(days: u32) -> String {
    // Time is cut into spans so wide that a cell reaches into just two, which makes "near" an equality.
    let (width, ends) = match days {
        0 => (1, "(0)".to_owned()),
        _ => (2 * days, format!("(-{days}), ({days})")),
    };
    let span = |day| format!("CAST(floor({day} / {width}) AS BIGINT)");
    let cells = format!(
        "SELECT x.*, {} AS span FROM \"#cells\" AS x CROSS JOIN (VALUES {ends}) AS s (days)",
        span("(x.day + s.days)")
    );
    // Where both sides have an amount on one day, no other day may take it.
    let offers = format!(
        "SELECT r.line, c.day = r.day AS same_day, {OFFERED} AS offer FROM \"#rows\" AS r LEFT JOIN ({cells}) AS c \
         ON c.cents = r.cents AND c.currency = r.currency AND c.span = {} AND abs(c.day - r.day) <= {days} \
         AND {IS_OPPOSITE} AND (c.day = r.day OR c.low > 0 OR c.high < 0)",
        span("r.day")
    );
    let named = format!(
        "SELECT line, coalesce(max(CASE WHEN same_day THEN offer END), CASE WHEN count(offer) > 1 THEN 0 ELSE max(offer) END) AS partner \
         FROM ({offers}) AS t GROUP BY line"
    );
    format!(
        "SELECT max(line) AS line, CASE WHEN count(*) = 2 THEN min(line) WHEN count(partner) = 1 THEN 0 END AS partner FROM ({named}) AS t \
         GROUP BY CASE WHEN line > 0 THEN line ELSE partner END, CASE WHEN line > 0 THEN partner ELSE line END"
    )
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
