//! A balance or a stock is a level: over time it takes its last value, and only then is it added up.

use asktab_protocol::{Column, ColumnType, Language, Table};
use asktab_text::words;

use super::Outcome;
use super::cues::{Asked, BOOK, Cue, tell};
use super::money::{by_currency, currency_column};
use super::slots::Slots;
use super::statement::{Statement, is_level, leave_out_cancelled};
use super::view::{View, sum_of};
use crate::intent::{Condition, Grain, Intent};
use crate::schema::Name;
use crate::sql::identifier;

const HOLDERS: [&str; 6] = ["product", "warehouse", "store", "customer", "supplier", "id"];

/// The columns that say whose level a row gives. `None` where each row is a thing of its own.
pub fn holders(table: &Table) -> Option<Vec<&Column>> {
    let is_label = |it: &&Column| {
        (it.kind == ColumnType::Text || Name::new(&it.name).head() == Some("id"))
            && !it.stats.is_prose
            && it.stats.months.is_empty()
    };
    let labels = || table.columns.iter().filter(is_label);
    let is_account = |it: &&Column| {
        BOOK.is_in(Cue::Account, &it.name)
            && it.stats.distinct.is_some_and(|count| 3 * count <= table.row_count)
    };
    if Statement::of(table).is_some() {
        return Some(labels().filter(is_account).chain(currency_column(table)).collect());
    }
    let is_own = |it: &&Column| it.stats.unique && table.row_count > 1;
    let moves = table.columns.iter().any(|it| {
        [Cue::Incoming, Cue::Outgoing].iter().any(|cue| {
            BOOK.is_whole(*cue, &it.name)
                || super::view::top_values(it).iter().any(|it| BOOK.is_whole(*cue, &it.0))
        })
    });
    let is_state = |it: &&Column| Name::new(&it.name).is("status") || it.stats.blanks > 0;
    match moves {
        true => Some(
            labels()
                .filter(|it| {
                    !is_own(it)
                        && (is_account(it)
                            || HOLDERS.iter().any(|concept| Name::new(&it.name).mentions(concept)))
                })
                .collect(),
        ),
        false => {
            labels().all(|it| !is_own(&it)).then(|| labels().filter(|it| !is_state(it)).collect())
        }
    }
}

/// Has the view give each holder's last row at the end of each of the intent's periods, or of all of them.
pub fn take_last(
    intent: &mut Intent,
    view: &mut View,
    level: &str,
    language: Language,
) -> Option<()> {
    let (clock, _) = view.clock().filter(|it| it.0.table == intent.table)?;
    let holders = Vec::from_iter(holders(view.table())?.iter().map(|it| identifier(&it.name)));
    let (date, whose) =
        (identifier(&clock.column), holders.iter().map(|it| format!("{it}, ")).collect::<String>());
    let grain = intent.timeline().and_then(|it| it.grain);
    let periods = Vec::from_iter(intent.filters.iter().flat_map(Condition::periods));
    let end =
        periods.iter().map(|it| it.end).reduce(|a, b| a.zip(b).map(|(a, b)| a.max(b))).flatten();
    let until = end.map(|it| format!(" AND {date} < DATE '{it}'")).unwrap_or_default();
    let numbered = format!(
        "SELECT *, CAST(row_number() OVER () AS BIGINT) AS \"#row\" FROM {} AS t",
        view.source()
    );
    // Within a day the last row counts, or the first where the file has the newest first.
    let is_reversed = format!("corr(\"#row\", date_part('epoch', {date})) OVER () < 0");
    let rows = format!(
        "SELECT *, CASE WHEN {is_reversed} THEN -\"#row\" ELSE \"#row\" END AS \"#turn\" FROM ({numbered}) AS t"
    );
    let bucket = grain.map_or("1 + 0".to_owned(), |it| {
        format!("CAST(date_trunc('{}', {date}) AS DATE)", it.name())
    });
    let last = format!(
        "SELECT * EXCLUDE (\"#row\", \"#turn\") FROM ({rows}) AS t WHERE {} IS NOT NULL{until} QUALIFY row_number() OVER ({} ORDER BY {date} DESC, \"#turn\" DESC) = 1",
        identifier(level),
        match (grain, holders.is_empty()) {
            (None, true) => String::new(),
            (None, false) => format!("PARTITION BY {}", holders.join(", ")),
            (Some(_), _) => format!("PARTITION BY {whose}{bucket}"),
        }
    );
    if grain.is_none_or(|it| !it.is_calendar()) {
        intent.filters.retain(|it| it.periods().is_empty());
        view.replace(last);
    } else {
        // A holder with no row in a period still has what it had.
        let partition = if holders.is_empty() {
            String::new()
        } else {
            format!("PARTITION BY {} ", holders.join(", "))
        };
        let spans = format!(
            "SELECT *, {bucket} AS \"#since\", lead({bucket}) OVER ({partition}ORDER BY {date}) AS \"#until\" FROM ({last}) AS t"
        );
        let steps = format!("SELECT DISTINCT {bucket} AS step FROM {} AS t", view.source());
        let others = String::from_iter(
            view.table()
                .columns
                .iter()
                .filter(|it| it.name != clock.column)
                .map(|it| format!(", t.{}", identifier(&it.name))),
        );
        view.replace(format!("SELECT p.step AS {date}{others} FROM ({spans}) AS t JOIN ({steps}) AS p ON t.\"#since\" <= p.step AND (t.\"#until\" IS NULL OR p.step < t.\"#until\")"));
    }
    let day = end.filter(|_| grain.is_none()).and_then(|it| Grain::Day.shift(it, -1));
    view.notes.push(match day {
        Some(day) => tell(
            language,
            "{0} is not added up over time: its last value up to {1} is taken.",
            &[level, &day.to_string()],
        ),
        None => tell(language, "{0} is not added up over time: its last value is taken.", &[level]),
    });
    Some(())
}

pub fn levels(mut asked: Asked) -> Option<Outcome> {
    let tables = asked
        .context
        .catalog
        .tables
        .iter()
        .filter(|it| asked.has(Cue::Level) && holders(it).is_some());
    let found = Vec::from_iter(tables.filter(|it| it.columns.iter().any(is_level)));
    let table = super::chosen(&asked, found, |it| *it, |_| false)?;
    let mut view = View::dated(table, &asked, None);
    view.clock()?;
    if Statement::of(table).is_some() {
        leave_out_cancelled(&mut asked, &mut view);
    }
    let (columns, names) = (
        Vec::from_iter(table.columns.iter().filter(|it| is_level(it))),
        Slots::of_own(&asked, &view).figures,
    );
    let is_named = |it: &&&Column| {
        names.iter().any(|name| name.columns().iter().any(|at| at.column == it.name))
    };
    let level = match (&columns[..], &Vec::from_iter(columns.iter().filter(is_named))[..]) {
        ([only], _) | (_, &[only]) => &only.name,
        _ => return None,
    };
    // "Last" before a period belongs to it.
    let timed = Slots::of_own(&asked, &view).periods;
    asked.take(&[Cue::Level, Cue::Ending]);
    let own = words(level);
    let repeats = words(asked.text).into_iter().filter(|it| {
        !it.is_ideograph() && it.folded.chars().count() > 3 && own.iter().any(|own| own.agrees(it))
    });
    asked.taken.extend(repeats.map(|it| it.span));
    let mut slots = Slots::of_own(&asked, &view);
    if slots.periods != timed
        || slots.wants_percent
        || slots.figures.iter().any(|it| {
            it.columns().iter().any(|at| at.column != *level && is_apart(table, &at.column))
        })
    {
        return None;
    }
    slots.figures.clear();
    let job = slots.intent(&asked, &view, vec![sum_of(view.at(level))]).map(|mut intent| {
        take_last(&mut intent, &mut view, level, asked.language);
        by_currency(intent, view, &asked, Statement::of(table).is_some()).into()
    });
    Some(Outcome { yields: job.is_err() || !asked.has(Cue::Ending), read: job })
}

/// "How much money" may be taken for a statement's amounts, and still asks for its balance.
fn is_apart(table: &Table, column: &str) -> bool {
    Statement::of(table).is_none_or(|it| it.amounts.iter().all(|it| it.name != column))
}
