//! Views in which only the last value of a level counts.

use asktab_protocol::{Column, ColumnRef, ColumnType, Language, Table};

use crate::closing::cues::{BOOK, Cue, tell};
use crate::closing::money::currency_column;
use crate::closing::statement::{Statement, is_level};
use crate::closing::view::{View, top_values};
use crate::intent::{Aggregate, Condition, Grain, Intent, Measure, Period, Quantity};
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
                || top_values(it).iter().any(|it| BOOK.is_whole(*cue, &it.0))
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

/// The view's own dates, and its holders as SQL. `None` where it holds no levels over time.
fn clock_and_holders(view: &View) -> Option<(ColumnRef, Vec<String>)> {
    let (clock, _) = view.clock().filter(|it| it.0.table == view.table().name)?;
    Some((clock, holders(view.table())?.iter().map(|it| identifier(&it.name)).collect()))
}

/// The view's rows with `#turn`, their order within a day: the file's, or its reverse where the newest come first.
fn in_turn(view: &View, date: &str) -> String {
    let numbered = format!(
        "SELECT *, CAST(row_number() OVER () AS BIGINT) AS \"#row\" FROM {} AS t",
        view.source()
    );
    // The sign of a covariance, spelt out since MariaDB has none over a window.
    let (time, row) = (format!("date_part('epoch', {date})"), "\"#row\"");
    let is_reversed = format!(
        "min({date}) OVER () < max({date}) OVER () AND avg({row} * {time}) OVER () < avg(CASE WHEN {date} IS NOT NULL THEN {row} END) OVER () * avg({time}) OVER ()"
    );
    format!(
        "SELECT *, CASE WHEN {is_reversed} THEN -\"#row\" ELSE \"#row\" END AS \"#turn\" FROM ({numbered}) AS t"
    )
}

/// SQL that gives 1 for the last of the rows [`in_turn`] that share the keys.
fn place_from_last(keys: &[String], date: &str) -> String {
    let partition =
        if keys.is_empty() { String::new() } else { format!("PARTITION BY {} ", keys.join(", ")) };
    format!("row_number() OVER ({partition}ORDER BY {date} DESC NULLS LAST, \"#turn\" DESC)")
}

/// Has the view give each holder's last row at the end of each of the intent's periods, or of all of them.
pub fn take_last(
    intent: &mut Intent,
    view: &mut View,
    level: &str,
    language: Language,
) -> Option<()> {
    let (clock, holders) = clock_and_holders(view)?;
    let date = identifier(&clock.column);
    let grain = intent.timeline().and_then(|it| it.grain);
    let periods = Vec::from_iter(intent.filters.iter().flat_map(Condition::periods));
    let end =
        periods.iter().map(|it| it.end).reduce(|a, b| a.zip(b).map(|(a, b)| a.max(b))).flatten();
    let until = end.map(|it| format!(" AND {date} < DATE '{it}'")).unwrap_or_default();
    let bucket = grain.map(|it| format!("CAST(date_trunc('{}', {date}) AS DATE)", it.name()));
    let last = format!(
        "SELECT * EXCLUDE (\"#row\", \"#turn\") FROM ({}) AS t WHERE {} IS NOT NULL{until} QUALIFY {} = 1",
        in_turn(view, &date),
        identifier(level),
        place_from_last(&[&holders, bucket.as_slice()].concat(), &date),
    );
    if let Some(bucket) = bucket {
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
    } else {
        intent.filters.retain(|it| it.periods().is_empty());
        view.replace(last);
    }
    let day = end.filter(|_| grain.is_none()).and_then(|it| Grain::Day.shift(it, -1));
    view.notes.push(match day {
        Some(day) => tell(
            language,
            "{0} is not added up over time: its last value up to {1} is taken.",
            &[level, &day.to_string()],
        ),
        None => last_is_taken(level, language),
    });
    Some(())
}

/// The table's levels that the measure itself aggregates.
fn levels_in<'a>(measure: &Measure, table: &'a Table) -> Vec<&'a Column> {
    let Measure::Of(_, quantity) = measure else { return Vec::new() };
    let own = quantity.columns().into_iter().filter(|at| at.table == table.name);
    own.filter_map(|at| table.column(&at.column)).filter(|it| is_level(it)).collect()
}

/// The levels that the intent adds up, where the table has them over time.
pub fn summed_levels<'a>(intent: &Intent, view: &'a View) -> Vec<&'a Column> {
    let parts = intent.all_measures().flat_map(Measure::parts);
    let sums = parts.filter(|it| matches!(it, Measure::Of(Aggregate::Sum, _)));
    let levels = Vec::from_iter(sums.flat_map(|it| levels_in(it, view.table())));
    if levels.is_empty() || clock_and_holders(view).is_none() { Vec::new() } else { levels }
}

/// The level in a figure, where adding the figure up would add that up over time.
pub fn level_in(figure: &Quantity, view: &View) -> Option<String> {
    let measures = vec![Measure::Of(Aggregate::Sum, figure.clone())];
    summed_levels(&Intent { measures, ..Intent::default() }, view).first().map(|it| it.name.clone())
}

pub fn last_is_taken(level: &str, language: Language) -> String {
    tell(language, "{0} is not added up over time: its last value is taken.", &[level])
}

pub fn not_added(level: &str, language: Language) -> String {
    tell(language, "{0} is not added up over time. Ask for it alone, or by month.", &[level])
}

/// Keeps an intent from adding up levels over time. An error says why it cannot be kept from that.
pub fn keep_from_adding(
    intent: &mut Intent,
    view: &mut View,
    language: Language,
) -> Result<(), String> {
    let (asked, table) = (intent.clone(), view.table().clone());
    let parts = Vec::from_iter(asked.all_measures().flat_map(Measure::parts));
    let levels = Vec::from_iter(summed_levels(intent, view).into_iter().cloned());
    let (Some(first), Some((clock, holders))) = (levels.first(), clock_and_holders(view)) else {
        return Ok(());
    };
    let is_timed = |it: &&Condition| it.columns().contains(&&clock);
    let (mut buckets, mut compared, mut has_others) = (asked.dimensions.clone(), Vec::new(), false);
    for part in &parts {
        match part {
            Measure::Where(_, it) | Measure::ShareWhere(_, it) if is_timed(&it) => {
                compared.push(it)
            }
            Measure::AveragePer(_, per) if per.column == clock => buckets.push(per.clone()),
            Measure::Of(..) => has_others |= levels_in(part, &table).is_empty(),
            Measure::Rows | Measure::Distinct(_) | Measure::Correlation(..) => has_others = true,
            _ => {}
        }
    }
    let refusal = || not_added(&first.name, language);
    let is_alone = !has_others
        && compared.is_empty()
        && buckets == asked.dimensions
        && view.fiscal_periods.is_none();
    buckets.retain(|it| it.column == clock);
    let grains = Vec::from_iter(buckets.iter().map(|it| it.grain.unwrap_or(Grain::Day)));
    if !grains.iter().all(|it| it.is_calendar()) {
        return Err(refusal());
    }
    if is_alone {
        take_last(intent, view, &first.name, language);
        return Ok(());
    }

    // The other figures need every row, so the level is left blank in all but the last.
    let tests = asked.filters.iter().filter(is_timed).chain(compared.iter().copied());
    let spans = Vec::from_iter(tests.map(Condition::periods));
    let is_summed = |at: &ColumnRef| levels.iter().any(|it| view.at(&it.name) == *at);
    let needs_earlier = asked.filters.iter().flat_map(Condition::columns).any(is_summed)
        || parts.iter().any(|part| match part {
            Measure::Of(Aggregate::Sum, _) => false,
            Measure::Of(..) | Measure::Correlation(..) => part.columns().into_iter().any(is_summed),
            Measure::ShareWhere(_, it) => is_timed(&it),
            _ => false,
        });
    let compared = Vec::from_iter(compared.iter().flat_map(|it| it.periods()));
    let overlaps = compared.iter().any(|a| compared.iter().any(|b| a != b && a.overlaps(*b)));
    if needs_earlier || overlaps || spans.iter().any(Vec::is_empty) {
        return Err(refusal());
    }
    let date = identifier(&clock.column);
    let mut keys = holders;
    keys.extend(view.fiscal_periods.as_deref().map(identifier).filter(|it| !keys.contains(it)));
    keys.extend(grains.iter().map(|it| format!("date_trunc('{}', {date})", it.name())));
    keys.extend(spans.iter().map(|it| within(&date, it)));
    let mut blanked = Vec::<(Column, String)>::new();
    for level in &levels {
        if blanked.iter().any(|it| it.0 == *level) {
            continue;
        }
        let name = identifier(&level.name);
        let keys = [&keys[..], &[format!("CASE WHEN {name} IS NULL THEN 0 ELSE 1 END")]].concat();
        let place = place_from_last(&keys, &date);
        blanked.push((level.clone(), format!("CASE WHEN {place} = 1 THEN {name} END")));
        view.notes.push(tell(
            language,
            "{0} is not added up over time: its last value among these rows is taken.",
            &[&level.name],
        ));
    }
    view.replace(in_turn(view, &date));
    view.set(blanked);
    Ok(())
}

/// SQL that gives 1 for a date in any of the periods, and otherwise 0.
fn within(date: &str, periods: &[Period]) -> String {
    let test = |it: &Period| {
        let start = it.start.map(|it| format!("{date} >= DATE '{it}'"));
        let end = it.end.map(|it| format!("{date} < DATE '{it}'"));
        Vec::from_iter(start.into_iter().chain(end)).join(" AND ")
    };
    format!("CASE WHEN {} THEN 1 ELSE 0 END", Vec::from_iter(periods.iter().map(test)).join(" OR "))
}
