//! ABC analysis, and growth in the stores that traded throughout.

use asktab_protocol::{ChartKind, ColumnRef, Table};
use chrono::Datelike;

use super::cues::{Asked, Cue};
use super::levels::{keep_from_adding, not_added, summed_levels};
use super::money::{currency_column, name_one, picks_one};
use super::slots::Slots;
use super::view::View;
use super::{Closing, Job, Outcome};
use crate::intent::{Condition, Dimension, Grain, Intent, Period};
use crate::lexicon::{ConceptRole, Pack};
use crate::schema::Role;
use crate::sql::{date_literal, identifier, summed};
use crate::wording::{capitalised, measure_name, name_period};

/// The table's column for the first of these concepts that it has, or else for anything of that role.
pub fn column_for(view: &View, concepts: &[&str], role: ConceptRole) -> Option<ColumnRef> {
    view.inspect(|scope| {
        let labels =
            || scope.fields.iter().filter(|it| matches!(it.role, Role::Label | Role::Identifier));
        let named = concepts.iter().find_map(|concept| {
            labels().filter(|it| it.name.is(concept)).min_by_key(|it| {
                (!scope.owns(&it.at), it.name.mentions("id") != (role == ConceptRole::Person))
            })
        });
        named
            .or_else(|| labels().find(|it| it.has_concept_role(role)))
            .or_else(|| {
                labels().find(|it| role == ConceptRole::Person && it.name.mentions(concepts[0]))
            })
            .map(|it| it.at.clone())
    })
}

pub fn sales<'a>(asked: &Asked<'a>, fits: impl Fn(&View) -> bool) -> Option<&'a Table> {
    let mut tables = super::working_tables(asked.context.catalog);
    tables.retain(|it| fits(&View::dated(it, asked, None)));
    let largest = tables.iter().map(|it| it.row_count).max();
    super::chosen(asked, tables, |it| *it, |it| Some(it.row_count) == largest)
}

pub fn one_currency(asked: &Asked, view: &View, slots: &Slots) -> Result<(), String> {
    let Some(column) = currency_column(view.table()).filter(|it| it.stats.distinct != Some(1))
    else {
        return Ok(());
    };
    let at = view.at(&column.name);
    if picks_one(&slots.filters, &at) { Ok(()) } else { Err(name_one(&at, asked.language)) }
}

/// A job whose SQL is its own. `labels` is how many of its columns say what a row is about.
pub fn custom(
    view: &View,
    asked: &Asked,
    intent: Intent,
    labels: usize,
    sql: &str,
    reading: String,
) -> Job {
    let pack = Pack::of(asked.language);
    let conditions = crate::wording::conditions(&intent, pack);
    let dimensions = vec![Dimension::plain(&view.at("")); labels];
    let mut plan = view.bare_plan(Intent { dimensions: Vec::new(), order: None, ..intent }, pack);
    (plan.sql, plan.chart_sql, plan.units, plan.intent.dimensions) =
        (view.around(sql), None, Vec::new(), dimensions);
    plan.reading = Vec::from_iter([reading].into_iter().chain(conditions)).join(", ");
    plan.into()
}

pub fn abc(mut asked: Asked) -> Option<Outcome> {
    let letter = |typed: &str| {
        ["AА", "BВБ", "CС"].iter().position(|it| typed.chars().count() == 1 && it.contains(typed))
    };
    asked.take(&[Cue::Abc]);
    let rest = asked.rest();
    let letters = Vec::from_iter(
        asktab_text::words(&rest)
            .into_iter()
            .filter_map(|it| Some((letter(&rest[it.span.clone()])?, it.span))),
    );
    if !asked.has(Cue::Abc) {
        return None;
    }
    let table = sales(&asked, |it| it.usual_figure().is_some() || Slots::names_figure(&asked, it))?;
    let mut cuts = Vec::from_iter(asked.numbers().into_iter().filter(|it| {
        (5..=100).contains(&it.0) && rest[it.1.end..].trim_start().starts_with(['%', '％', '/'])
            || rest[..it.1.start].ends_with('/') && it.0 < 100
    }));
    // A letter with its share beside it explains the classes, and asks for none.
    let shares_part = |span: &std::ops::Range<usize>, marks: &str| {
        cuts.iter().any(|it| {
            let gap = &rest[span.end.min(it.1.end)..span.start.max(it.1.start)];
            !gap.contains(|it| marks.contains(it)) && gap.chars().count() < 45
        })
    };
    let is_rest = |span| letters.len() >= 3 && shares_part(span, "?？()（）.。:：");
    let classes = Vec::from_iter(
        letters
            .iter()
            .filter(|it| {
                !(shares_part(&it.1, ",，;；?？()（）.。:：") || it.0 == 2 && is_rest(&it.1))
            })
            .filter(|_| letters.len() < 3 || !cuts.is_empty())
            .map(|it| ["A", "B", "C"][it.0]),
    );
    let explained = cuts.first().zip(cuts.last()).map(|(first, last)| {
        let (before, after) = (&rest[..first.1.start], &rest[last.1.end..]);
        let bracketed = before.rfind(['(', '（']).zip(after.find([')', '）']));
        let (start, length) = bracketed.unwrap_or((
            before.rfind([',', '，', ':', '.']).unwrap_or(first.1.start),
            after.find(char::is_alphanumeric).unwrap_or(after.len()),
        ));
        // "…, and the rest C" ends the explanation.
        let named =
            letters.last().filter(|it| it.0 == 2 && is_rest(&it.1)).map_or(0, |it| it.1.end);
        start..named.max(last.1.end + length)
    });
    asked.taken.extend(letters.iter().map(|it| it.1.clone()).chain(explained));
    cuts.retain(|it| it.0 < 100);
    let limits = match Vec::from_iter(cuts.iter().map(|it| it.0))[..] {
        [] | [80] | [95] => [80, 95],
        [a, b, ..] if b > a => [a, b],
        [a, b, ..] if a + b < 100 => [a, a + b],
        _ => {
            return Some(Outcome {
                read: Err(Pack::of(asked.language).say("unclear", &[])),
                yields: false,
            });
        }
    };
    // "Which categories are in class C" ranks a column.
    let is_header = |span: &std::ops::Range<usize>| {
        let is_lettered =
            letters.iter().any(|it| it.1.end == span.start || it.1.start == span.end + 1);
        !is_lettered
            && table.columns.iter().filter(|it| it.kind == asktab_protocol::ColumnType::Text).any(
                |column| {
                    asked
                        .text
                        .match_indices(&column.name)
                        .any(|(at, name)| at <= span.start && span.end <= at + name.len())
                },
            )
    };
    asked.cues = Vec::from_iter(
        asked.cues.iter().filter(|it| it.0 != Cue::Class || !is_header(&it.1)).cloned(),
    );
    let by_class = asked.has(Cue::Class) && classes.is_empty();
    asked.take(&[Cue::Class]);
    Some(Outcome { read: classify(&asked, table, limits, &classes, by_class), yields: false })
}

fn classify(
    asked: &Asked,
    table: &Table,
    [a, b]: [u32; 2],
    classes: &[&str],
    may_be_by_class: bool,
) -> Result<Closing, String> {
    let (mut view, pack) = (View::dated(table, asked, None), Pack::of(asked.language));
    let mut slots = Slots::of_own(asked, &view);
    one_currency(asked, &view, &slots)?;
    if slots.dimensions.is_empty() {
        slots.dimensions.extend(
            column_for(&view, &["product", "ware", "name"], ConceptRole::Goods)
                .as_ref()
                .map(Dimension::plain),
        );
    }
    let ([item], None) = (&slots.dimensions[..], slots.extreme) else {
        return Err(asked.tell("Name the one thing to rank, such as products or customers.", &[]));
    };
    let mut intent = slots.intent(asked, &view, vec![slots.total(asked, &view)?])?;
    keep_from_adding(&mut intent, &mut view, asked.language)?;
    let figure = capitalised(&measure_name(&intent.measures[0], pack));
    let [name, value, share, running, class, count] = [
        item.column.column.clone(),
        figure.clone(),
        asked.tell("Share", &[]),
        asked.tell("Running share", &[]),
        asked.tell("Class", &[]),
        asked.tell("Count", &[]),
    ]
    .map(|it| identifier(&it));
    let sums = summed(&intent, &[name.clone(), value.clone()], &view.catalog, pack);
    let (part, order) = (format!("greatest({value}, 0)"), format!("ORDER BY {value} DESC, {name}"));
    let shares = format!(
        "SELECT *, 100 * {part} / sum({part}) OVER () AS {share}, 100 * sum({part}) OVER ({order} ROWS UNBOUNDED PRECEDING) / sum({part}) OVER () AS {running} FROM ({sums}) AS t"
    );
    let classed = format!(
        "SELECT *, CASE WHEN round({running}, 9) <= {a} OR {running} = {share} THEN 'A' WHEN round({running}, 9) <= {b} THEN 'B' ELSE 'C' END AS {class} FROM ({shares}) AS t"
    );
    let only = if classes.is_empty() {
        String::new()
    } else {
        format!(" WHERE {class} IN ('{}')", classes.join("', '"))
    };
    let counts = asked.has(Cue::HowMany);
    let sums_up = counts
        || (!slots.asks_which
            && (slots.wants_percent && !classes.is_empty()
                || may_be_by_class && slots.eaches > 0 && !slots.each_is_dimension));
    let sql = match sums_up {
        true => format!(
            "SELECT {class}, count(*) AS {count}, sum({value}) AS {value}, sum({share}) AS {share} FROM ({classed}) AS t{only} GROUP BY 1 ORDER BY 1"
        ),
        false => format!("SELECT * FROM ({classed}) AS t{only} {order}"),
    };
    let reading = asked.tell("ABC analysis of {0} by {1}", &[&item.column.column, &figure])
        + &String::from_iter(classes.iter().map(|it| format!(", {it}")));
    let (unit, percent) =
        (crate::plan::measure_unit(&intent.measures[0], &view.catalog), Some("%".to_owned()));
    let mut job = custom(&view, asked, intent, 1, &sql, reading);
    job.plan.units = if sums_up {
        vec![None, None, unit, percent]
    } else {
        vec![None, unit, percent.clone(), percent, None]
    };
    job.plan.assumptions.push(asked.tell("From the largest down, class A runs while the running share is at most {0}%, and B to {1}%. The largest is always A.", &[&a.to_string(), &b.to_string()]));
    (job.plan.chart, job.tally) = (Some(ChartKind::Bar), (!sums_up).then_some(4));
    job.plan = job.plan.with_unlike_rows(sums_up);
    Ok(job.into())
}

pub fn like_for_like(mut asked: Asked) -> Option<Outcome> {
    let table = asked
        .has(Cue::LikeForLike)
        .then(|| sales(&asked, |it| it.clock().is_some() && it.usual_figure().is_some()))??;
    asked.take(&[Cue::LikeForLike, Cue::Matched]);
    Some(Outcome { read: compare(&asked, table), yields: false })
}

/// Weekly or monthly figures cover the days up to their next date.
fn whole_months(data: Period, dates: Option<u64>) -> Option<Period> {
    let (first, last) = (data.start?, data.last_day()?);
    let step = (last - first) / dates.map_or(i32::MAX, |it| it.max(2) as i32 - 1);
    let ends = (Grain::Month.floor(first)?, Grain::Month.shift(Grain::Month.floor(last)?, 1)?);
    Period::new((first - step).max(ends.0), (data.end? + step).min(ends.1))
        .whole_buckets(Grain::Month)
}

fn compare(asked: &Asked, table: &Table) -> Result<Closing, String> {
    let (view, pack) = (View::dated(table, asked, None), Pack::of(asked.language));
    let mut slots = Slots::allowing_change(asked, &view);
    one_currency(asked, &view, &slots)?;
    let (clock, data) = view.clock().ok_or_else(|| pack.say("no_dates", &[]))?;
    let sole = view
        .inspect(|scope| {
            Vec::from_iter(crate::inquiry::subject::telling_columns(scope).into_iter().cloned())
        })
        .into_iter()
        .next()
        .filter(|_| {
            table
                .columns
                .iter()
                .filter(|it| {
                    it.kind == asktab_protocol::ColumnType::Text && it.stats.months.is_empty()
                })
                .count()
                == 1
        });
    let store = column_for(&view, &["store"], ConceptRole::Goods)
        .filter(|it| view.inspect(|scope| scope.field(it).is_some_and(|it| it.name.is("store"))))
        .or(sole);
    let store = store.ok_or_else(|| asked.tell("Like for like needs a column of stores.", &[]))?;
    let year_before = |it: Period| {
        Some(Period::new(Grain::Year.shift(it.start?, -1)?, Grain::Year.shift(it.end?, -1)?))
    };
    slots.periods.sort_by_key(|it| it.start);
    let whole = whole_months(data, view.catalog.column(&clock).and_then(|it| it.stats.distinct));
    let latest =
        whole.and_then(|it| Some(Period::new(Grain::Year.floor(it.last_day()?)?, it.end?)));
    let pair = match slots.periods[..] {
        [] => latest.and_then(|it| Some([year_before(it)?, it])),
        [later] => year_before(later).map(|it| [it, later]),
        // "Q1 2025 against 2024" sets a quarter against its like.
        [earlier, later]
            if earlier.grain() == Some(Grain::Year) && later.grain() != earlier.grain() =>
        {
            year_before(later).map(|it| [it, later])
        }
        [earlier, later] => Some([earlier, later]),
        _ => None,
    };
    let whole = whole.unwrap_or(data);
    let is_covered = |it: &Period| {
        it.is_aligned(Grain::Month)
            && it.start.is_some()
            && it.end.is_some()
            && whole.start <= it.start
            && it.end <= whole.end
    };
    let months = |it: Period| {
        it.start
            .zip(it.end)
            .map_or(0, |(a, b)| 12 * (b.year() - a.year()) + b.month() as i32 - a.month() as i32)
    };
    let pair = pair.filter(|it| it.iter().all(is_covered) && months(it[0]) == months(it[1]));
    let [earlier, later] = pair.ok_or_else(|| {
        asked.tell(
            "Like for like needs two periods of as many whole months, both within the data: {0}.",
            &[&name_period(data, asked.language)],
        )
    })?;
    slots.filters.retain(|it| it.periods().is_empty());
    // "Only the stores that were open" breaks nothing down.
    slots.dimensions.retain(|it| {
        it.grain.is_none()
            && (it.column != store
                || slots.extreme.is_some()
                || (slots.each_is_dimension || slots.asks_which) && !asked.has(Cue::Overall))
    });
    let mut intent = slots.intent(asked, &view, vec![slots.total(asked, &view)?])?;
    if let Some(level) = summed_levels(&intent, &view).first() {
        return Err(not_added(&level.name, asked.language));
    }
    let (shown, order) = (intent.dimensions.clone(), intent.order.take());
    let names = Vec::from_iter(shown.iter().map(|it| identifier(&it.column.column)));
    let by_month = Dimension { grain: Some(Grain::Month), ..Dimension::plain(&clock) };
    let cells = |dimensions: Vec<Dimension>, filters: &[Condition], names: &[String]| {
        let within = Condition::Any(vec![
            Condition::During(clock.clone(), earlier),
            Condition::During(clock.clone(), later),
        ]);
        let intent = Intent {
            dimensions: [vec![Dimension::plain(&store), by_month.clone()], dimensions].concat(),
            filters: [filters, &[within]].concat(),
            ..intent.clone()
        };
        summed(
            &intent,
            &[
                &["\"#store\"".to_owned(), "\"#month\"".to_owned()],
                names,
                &["\"#figure\"".to_owned()],
            ]
            .concat(),
            &view.catalog,
            pack,
        )
    };
    let open = format!(
        "SELECT \"#store\" FROM ({}) AS t WHERE \"#figure\" > 0 GROUP BY 1 HAVING count(*) = {}",
        cells(Vec::new(), &[], &[]),
        2 * months(later)
    );
    let [before, after] = [("<", later), (">=", later)].map(|(sign, it)| {
        format!(
            "sum(CASE WHEN \"#month\" {sign} {} THEN \"#figure\" END)",
            date_literal(it.start.unwrap_or_default())
        )
    });
    let [growth, first, second, stores] = [
        asked.tell("Like-for-like growth", &[]),
        name_period(earlier, asked.language),
        name_period(later, asked.language),
        asked.tell("Stores", &[]),
    ]
    .map(|it| identifier(&it));
    let (keys, grouping) = (
        String::from_iter(names.iter().map(|it| format!("{it}, "))),
        if names.is_empty() { String::new() } else { format!(" GROUP BY {}", names.join(", ")) },
    );
    let ranking = order.map_or(" DESC".to_owned(), |it| {
        format!("{} LIMIT {}", if it.descending { " DESC" } else { "" }, it.limit.unwrap_or(1))
    });
    let sql = format!(
        "SELECT {keys}100 * ({after} / {before} - 1) AS {growth}, {before} AS {first}, {after} AS {second}, count(DISTINCT \"#store\") AS {stores} FROM ({}) AS t WHERE \"#store\" IN ({open}){grouping} ORDER BY {growth}{ranking}",
        cells(shown, &intent.filters, &names)
    );
    let reading = asked.tell(
        "like-for-like growth of {0}, {1} against {2}",
        &[
            &measure_name(&intent.measures[0], pack),
            &name_period(later, asked.language),
            &name_period(earlier, asked.language),
        ],
    );
    let unit = crate::plan::measure_unit(&intent.measures[0], &view.catalog);
    let mut job = custom(&view, asked, intent, names.len(), &sql, reading);
    job.plan.units = vec![None; names.len()]
        .into_iter()
        .chain([Some("%".to_owned()), unit.clone(), unit, None])
        .collect();
    job.plan.assumptions.push(
        asked
            .tell("Only a {0} with sales in every month of both periods counts.", &[&store.column]),
    );
    Ok(job.into())
}
