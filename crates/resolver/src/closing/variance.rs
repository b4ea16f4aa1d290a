//! Plan against actual. Two tables are each added up to the columns and months that they share, and
//! only then set side by side.

use asktab_protocol::{Column, ColumnRef, ColumnType, Table};
use chrono::Datelike;

use super::cues::{Asked, BOOK, Cue};
use super::levels::{PlannedLevel, level_in, take_last};
use super::money::{by_currency, currency_column};
use super::slots::Slots;
use super::view::{View, figure_column, months_column, sum_of, top_values};
use super::{Job, Outcome};
use crate::intent::{
    Aggregate, Bound, Comparator, Dimension, Grain, Intent, Measure, Operator, Period, Quantity,
    Shape, SortKey,
};
use crate::lexicon::Pack;
use crate::schema::{Field, Figure, Name, Role};
use crate::sql::{date_literal, identifier, string, summed};
use crate::wording::name_period;

const MOST_BREAKDOWNS: usize = 4;

/// A view with a column for each side.
struct Sides {
    view: View,
    plan: String,
    actual: String,
    /// The columns of the tables behind it, with their names in it.
    sources: Vec<(ColumnRef, String)>,
    level: Option<PlannedLevel>,
}

fn headed(table: &Table, cue: Cue) -> Vec<&Column> {
    table
        .columns
        .iter()
        .filter(|it| {
            it.kind == ColumnType::Number
                && BOOK.is_in(cue, &it.name)
                && !it.name.contains('%')
                && !BOOK.is_in(Cue::Variance, &it.name)
                && !BOOK.is_in(Cue::Attainment, &it.name)
        })
        .collect()
}

/// Of several, the one that shares most words with the question, or that holds money.
fn likeliest<'a>(columns: &[&'a Column], asked: &Asked) -> Option<&'a Column> {
    let typed = asktab_text::words(asked.text);
    let fit = |column: &Column| {
        (
            Name::new(&column.name)
                .words
                .iter()
                .filter(|own| typed.iter().any(|it| it.agrees(own)))
                .count(),
            !Name::new(&column.name).mentions("quantity"),
        )
    };
    let best = columns.iter().map(|it| fit(it)).max()?;
    let mut fitting = columns.iter().filter(|it| fit(it) == best);
    fitting.next().filter(|_| fitting.next().is_none()).copied()
}

fn in_one_table(table: &Table, asked: &Asked) -> Option<Sides> {
    let mut view = View::dated(table, asked, None);
    let is_scenario = |it: &&Column| {
        [Cue::Plan, Cue::Actual]
            .iter()
            .all(|cue| top_values(it).iter().filter(|it| BOOK.is_whole(*cue, &it.0)).count() == 1)
    };
    let (plan, actual, figures) = match table.columns.iter().find(is_scenario) {
        Some(scenario) => {
            let Quantity::Column(figure) = view.usual_figure()? else { return None };
            let side = |cue| {
                let value = &top_values(scenario).iter().find(|it| BOOK.is_whole(cue, &it.0))?.0;
                let sql = format!(
                    "CASE WHEN {} = {} THEN {} END",
                    identifier(&scenario.name),
                    string(value),
                    identifier(&figure.column)
                );
                Some((
                    figure_column(
                        &view.free_name(value),
                        table.column(&figure.column)?.unit.clone(),
                    ),
                    sql,
                ))
            };
            let sides = vec![side(Cue::Plan)?, side(Cue::Actual)?];
            let (plan, actual) = (sides[0].0.name.clone(), sides[1].0.name.clone());
            view.set(sides);
            (plan, actual, vec![figure])
        }
        None => {
            let plan = likeliest(&headed(table, Cue::Plan), asked)?;
            let others = view.inspect(|scope| {
                Vec::from_iter(table.columns.iter().filter(|it| {
                    scope
                        .field(&view.at(&it.name))
                        .is_some_and(|it| it.role.is_measure() && it.role != Role::Rate)
                        && !BOOK.is_in(Cue::Plan, &it.name)
                }))
            });
            let actual =
                likeliest(&headed(table, Cue::Actual), asked).or(likeliest(&others, asked))?;
            if actual.stats.blanks > 0 {
                view.replace(format!(
                    "SELECT * FROM {} AS t WHERE {} IS NOT NULL",
                    view.source(),
                    identifier(&actual.name)
                ));
                view.notes.push(
                    asked.tell(
                        "Rows with no {0} yet are left out, with their plan.",
                        &[&actual.name],
                    ),
                );
            }
            (
                plan.name.clone(),
                actual.name.clone(),
                vec![view.at(&actual.name), view.at(&plan.name)],
            )
        }
    };
    let labels = view.catalog.tables.iter().flat_map(|table| {
        table
            .columns
            .iter()
            .filter(|it| it.kind == ColumnType::Text && it.stats.months.is_empty())
            .map(|it| (ColumnRef::new(&table.name, &it.name), String::new()))
    });
    let level = figures.into_iter().find_map(|it| level_in(&Quantity::Column(it), &view));
    let level = level.map(PlannedLevel::InEveryRow);
    Some(Sides { sources: labels.collect(), view, plan, actual, level })
}

fn holds_same(own: &Field, other: &Field) -> usize {
    let shared = top_values(own.column)
        .iter()
        .filter(|it| top_values(other.column).iter().any(|other| other.0 == it.0))
        .count();
    let is_namesake = own.at.column.to_lowercase() == other.at.column.to_lowercase();
    let is_listed =
        |it: &Field| it.column.stats.distinct == Some(top_values(it.column).len() as u64);
    let may_share = shared > 0 || !(is_listed(own) && is_listed(other));
    match own.column.kind == other.column.kind && may_share {
        true => {
            2 * shared
                + 3 * usize::from(is_namesake)
                + usize::from(own.name.shares_subject(&other.name))
        }
        false => 0,
    }
}

fn in_two_tables(planned: &Table, actual: &Table, asked: &Asked) -> Option<Result<Sides, String>> {
    let actual = View::dated(actual, asked, None);
    let planned = View::dated(
        planned,
        asked,
        actual.clock().and_then(|it| it.1.last_day()).map(|it| it.year()),
    );
    let plan = likeliest(&headed(planned.table(), Cue::Plan), asked)
        .map(|it| Quantity::Column(planned.at(&it.name)))
        .or(planned.usual_figure())?;
    let plan_column = planned.catalog.column(plan.columns().first()?)?;
    let figure = actual.inspect(|scope| {
        let concept = ["quantity", "profit", "cost"]
            .into_iter()
            .find(|it| Name::new(&plan_column.name).mentions(it));
        concept.map(|it| {
            scope.figure(it).as_ref().and_then(Figure::bare).map(|it| it.quantity.clone())
        })
    });
    let figure = figure.unwrap_or_else(|| {
        likeliest(&headed(actual.table(), Cue::Actual), asked)
            .map(|it| Quantity::Column(actual.at(&it.name)))
            .or(actual.usual_figure())
    })?;
    let is_label = |it: &&&Field| {
        matches!(it.role, Role::Label | Role::Identifier) && it.column.stats.months.is_empty()
    };
    let mut shared: Vec<[ColumnRef; 2]> = planned.inspect(|plans| {
        actual.inspect(|actuals| {
            let twin = |own: &&Field| {
                actuals
                    .fields
                    .iter()
                    .filter(is_label)
                    .map(|it| (holds_same(own, it), actuals.owns(&it.at), it))
                    .filter(|it| it.0 > 1)
                    .max_by_key(|it| (it.0, it.1))
                    .map(|it| [own.at.clone(), it.2.at.clone()])
            };
            plans.fields.iter().filter(is_label).filter_map(twin).collect()
        })
    });
    shared.dedup_by(|a, b| a[1] == b[1]);
    let splits = |view: &View, side: usize| {
        currency_column(view.table())
            .filter(|it| it.stats.distinct != Some(1))
            .is_none_or(|own| shared.iter().any(|it| it[side].column == own.name))
    };
    if !splits(&planned, 0) || !splits(&actual, 1) {
        return Some(Err(asked.tell(
            "Only one of {0} and {1} tells currencies apart, so they cannot be compared.",
            &[&planned.table().name, &actual.table().name],
        )));
    }

    let clocks = planned.clock().zip(actual.clock());
    let mut columns =
        Vec::from_iter(shared.iter().filter_map(|it| planned.catalog.column(&it[0]).cloned()));
    columns.iter_mut().for_each(|it| it.stats.unique = false);
    let mut notes = [&planned.notes[..], &actual.notes].concat();
    let mut months = None;
    if let Some(((_, of_plan), (_, of_actual))) = clocks {
        let ends =
            [of_plan.start.max(of_actual.start), of_plan.last_day().min(of_actual.last_day())]
                .map(|it| Grain::Month.floor(it?));
        let [Some(first), Some(last)] = ends else { return None };
        if first > last {
            return Some(Err(asked.tell(
                "{0} and {1} have no month in common.",
                &[&planned.table().name, &actual.table().name],
            )));
        }
        let common = Period::new(first, Grain::Month.shift(last, 1)?);
        notes.push(asked.tell(
            "Only the months that both tables have are compared: {0}.",
            &[&name_period(common, asked.language)],
        ));
        if of_actual.end < common.end
            && of_actual.whole_buckets(Grain::Month).is_some_and(|it| it.end < common.end)
        {
            notes.push(asked.tell(
                "{0} ends on {1}, and is set against the plan for that whole month.",
                &[&actual.table().name, &of_actual.last_day()?.to_string()],
            ));
        }
        columns.push(months_column(
            &asktab_protocol::table_name(
                &crate::wording::capitalised(&Pack::of(asked.language).say("month", &[])),
                columns.iter().map(|it| it.name.as_str()),
            ),
            [first, last],
        ));
        months = Some(common);
    }
    let unit = |view: &View, quantity: &Quantity| {
        crate::plan::measure_unit(&Measure::Cell(quantity.clone()), &view.catalog)
    };
    let (of_plan, of_actual) = (unit(&planned, &plan), unit(&actual, &figure));
    let code =
        |unit: &Option<String>| super::cues::currencies_in(unit.as_deref()?).first().map(|it| it.0);
    if code(&of_plan).zip(code(&of_actual)).is_some_and(|(a, b)| a != b) {
        return Some(Err(asked.tell(
            "{0} and {1} are in different currencies, so they cannot be compared.",
            &[&planned.table().name, &actual.table().name],
        )));
    }
    let names = [asked.tell("Plan", &[]), asked.tell("Actual", &[])]
        .map(|it| asktab_protocol::table_name(&it, columns.iter().map(|it| it.name.as_str())));
    let keys = Vec::from_iter(columns.iter().map(|it| identifier(&it.name)));
    let level = level_in(&figure, &actual).or_else(|| level_in(&plan, &planned));
    let side = |nth: usize, view: &View, quantity: &Quantity| {
        let mut view = view.clone();
        let mut dimensions = Vec::from_iter(shared.iter().map(|it| Dimension::plain(&it[nth])));
        let clock = view.clock().map(|it| it.0).filter(|_| months.is_some());
        dimensions.extend(
            clock.iter().map(|it| Dimension { grain: Some(Grain::Month), ..Dimension::plain(it) }),
        );
        let mut intent = Intent {
            table: view.table().name.clone(),
            dimensions,
            measures: vec![Measure::Of(Aggregate::Sum, quantity.clone())],
            ..Intent::default()
        };
        let own = quantity.columns().into_iter().find(|at| at.table == intent.table);
        if let Some(at) = own.filter(|_| level.is_some()) {
            take_last(&mut intent, &mut view, &at.column, asked.language);
        }
        let sums = view.around(&summed(
            &intent,
            &[&keys[..], &["figure".to_owned()]].concat(),
            &view.catalog,
            Pack::of(asked.language),
        ));
        let figures = names.iter().enumerate().map(|(at, name)| {
            format!("{} AS {}", if at == nth { "figure" } else { "0" }, identifier(name))
        });
        let within = months.zip(keys.last()).map(|(it, month)| {
            format!(
                " WHERE {month} >= {} AND {month} < {}",
                date_literal(it.start.unwrap_or_default()),
                date_literal(it.end.unwrap_or_default())
            )
        });
        format!(
            "SELECT {} FROM ({sums}) AS t{}",
            Vec::from_iter(keys.iter().cloned().chain(figures)).join(", "),
            within.unwrap_or_default()
        )
    };
    let sql = format!("{} UNION ALL {}", side(0, &planned, &plan), side(1, &actual, &figure));
    let described = |view: &View, quantity| {
        format!(
            "{} ({})",
            crate::wording::quantity_name(quantity, Pack::of(asked.language)),
            view.table().name
        )
    };
    notes.insert(
        0,
        asked.tell(
            "The plan is {0}, and the actual is {1}.",
            &[&described(&planned, &plan), &described(&actual, &figure)],
        ),
    );
    let sources =
        shared.iter().flat_map(|it| it.clone().map(|at| (at, it[0].column.clone()))).collect();
    // The other table's names for a column, and for the figure, are understood too.
    columns
        .iter_mut()
        .zip(&shared)
        .for_each(|(column, it)| column.synonyms.push(it[1].column.clone()));
    columns.extend(names.iter().map(|it| figure_column(it, of_plan.clone().or(of_actual.clone()))));
    columns.last_mut()?.synonyms = vec![
        crate::wording::quantity_name(&figure, Pack::of(asked.language)),
        plan_column.name.clone(),
    ];
    let name = asktab_protocol::table_name(
        &asked.tell("plan and actual", &[]),
        asked.context.catalog.names(),
    );
    let mut view = View::of_query(
        Table {
            name,
            row_count: planned.table().row_count + actual.table().row_count,
            columns,
            ..Table::default()
        },
        sql,
    );
    view.notes = notes;
    let [plan, actual] = names;
    Some(Ok(Sides { view, plan, actual, sources, level: level.map(PlannedLevel::AtMonthEnds) }))
}

fn sides(asked: &Asked) -> Option<Result<Sides, String>> {
    let tables = super::working_tables(asked.context.catalog);
    let is_plan = |it: &Table| {
        it.reading.titles.iter().chain([&it.name]).any(|it| BOOK.is_in(Cue::Plan, it))
            || !headed(it, Cue::Plan).is_empty()
    };
    let is_both = |it: &&&Table| {
        !headed(it, Cue::Actual).is_empty()
            || tables.len() == 1
            || it
                .columns
                .iter()
                .any(|it| top_values(it).iter().any(|it| BOOK.is_whole(Cue::Actual, &it.0)))
    };
    let whole = Vec::from_iter(
        tables.iter().filter(is_both).filter_map(|it| Some((*it, in_one_table(it, asked)?))),
    );
    if let Some((_, sides)) = super::chosen(asked, whole, |it| it.0, |_| false) {
        return Some(Ok(sides));
    }
    let planned = super::chosen(
        asked,
        Vec::from_iter(
            tables.iter().copied().filter(|it| is_plan(it) && !BOOK.is_in(Cue::Actual, &it.name)),
        ),
        |it| *it,
        |_| false,
    )?;
    let others = tables
        .iter()
        .filter(|it| it.name != planned.name && super::money::Rates::of(it, None).is_none());
    let paired =
        Vec::from_iter(others.filter_map(|it| Some((*it, in_two_tables(planned, it, asked)?))));
    let shared = |it: &(&Table, Result<Sides, String>)| {
        it.1.as_ref().map_or(0, |it| it.view.table().columns.len())
    };
    let most = paired.iter().map(shared).max()?;
    let best = Vec::from_iter(paired.into_iter().filter(|it| shared(it) == most));
    super::chosen(asked, best, |it| it.0, |it| super::statement::Statement::of(it.0).is_none())
        .map(|it| it.1)
        .or_else(|| in_one_table(planned, asked).map(Ok))
}

pub fn variance(mut asked: Asked) -> Option<Outcome> {
    use Cue::{Actual, Attainment, Explain, Met, Negation, Over, Plan, Under, Variance};
    let compares = asked.has_any(&[Variance, Attainment, Under, Over, Met]);
    let is_versus = || [" vs", "versus", "against"].iter().any(|it| asked.text.contains(it));
    // 超预算 is one word, with the plan inside it.
    let has_plan = asked.has(Plan)
        || asked
            .spans(Over)
            .chain(asked.spans(Under))
            .any(|it| BOOK.is_in(Plan, &asked.text[it.clone()]));
    if !(has_plan && (compares || asked.has(Actual) || is_versus()))
        && !asked.has(Attainment)
        && !asked.spans(Variance).any(|it| it.len() > 6)
        && !(asked.has(Actual) && compares)
    {
        return None;
    }
    let sides = sides(&asked)?;
    let own = [Plan, Actual, Variance, Attainment, Under, Over, Met, Negation, Explain, Cue::Spent];
    let spoken = asked.clone();
    asked.take(&own);
    Some(Outcome {
        read: sides.and_then(|it| job(&spoken, &asked, it)).map(Into::into),
        yields: !compares && asked.context.catalog.tables.len() == 1,
    })
}

fn job(
    spoken: &Asked,
    asked: &Asked,
    Sides { mut view, plan, actual, sources, level }: Sides,
) -> Result<Job, String> {
    let (pack, has) = (Pack::of(asked.language), |cue| spoken.has(cue));
    let renamed = |at: &ColumnRef| {
        sources
            .iter()
            .find(|it| it.0 == *at)
            .map(|it| if it.1.is_empty() { at.clone() } else { view.at(&it.1) })
    };
    let mut slots = Slots::read(asked, &view, &renamed);
    // With no word of a plan, a difference of two periods is between them.
    if slots.periods.len() > 1 && !spoken.has_any(&[Cue::Plan, Cue::Actual, Cue::Attainment]) {
        return Err(pack.say("unclear", &[]));
    }
    let [planned, reached] = [&plan, &actual].map(|it| sum_of(view.at(it)));
    let variance = Measure::Combined {
        name: Some(asked.tell("Variance", &[])),
        operator: Operator::Minus,
        parts: Box::new([reached.clone(), planned.clone()]),
    };
    let percent = |name: String, of: &Measure| Measure::Ratio {
        concept: Some(name),
        parts: Box::new([of.clone(), planned.clone()]),
        percent: true,
    };
    let (attainment, relative) = (
        percent(asked.tell("Attainment", &[]), &reached),
        percent(asked.tell("Variance in percent", &[]), &variance),
    );
    let mut measures = match (
        has(Cue::Variance) || has(Cue::Under) || has(Cue::Over),
        has(Cue::Attainment),
        slots.wants_percent,
    ) {
        (true, false, true) => vec![relative, variance.clone(), attainment],
        (false, true, _) | (false, _, true) | (_, true, true) => vec![attainment, variance.clone()],
        _ => vec![variance.clone(), attainment],
    };
    measures.extend([planned, reached]);
    let comparator = match (has(Cue::Under), has(Cue::Over), has(Cue::Met), has(Cue::Negation)) {
        (true, false, _, false) | (false, false, true, true) => Some(Comparator::Less),
        (false, true, _, false) => Some(Comparator::Greater),
        (false, true, _, true) => Some(Comparator::AtMost),
        (false, false, true, false) if !has(Cue::Attainment) && !slots.wants_percent => {
            Some(Comparator::AtLeast)
        }
        (true, false, _, true) => Some(Comparator::AtLeast),
        (.., true) => return Err(pack.say("unclear", &[])),
        _ => None,
    };
    let is_own =
        |it: &Quantity| it.columns().iter().all(|at| [&plan, &actual].contains(&&at.column));
    // "The largest variance" may be the furthest either way.
    let has_no_way = slots.extreme.is_some() && comparator.is_none() && measures[0] == variance;
    if !slots.figures.iter().all(is_own) || has_no_way {
        return Err(pack.say("unclear", &[]));
    }
    let labels = view.inspect(|scope| {
        Vec::from_iter(
            crate::inquiry::subject::telling_columns(scope).into_iter().map(Dimension::plain),
        )
    });
    if slots.dimensions.is_empty()
        && (slots.extreme.is_some()
            || (slots.asks_which && comparator.is_some() && !has(Cue::Variance)))
    {
        let is_person = |it: &&Dimension| {
            view.inspect(|scope| {
                scope
                    .field(&it.column)
                    .is_some_and(|it| it.has_concept_role(crate::lexicon::ConceptRole::Person))
            })
        };
        slots.dimensions.extend(
            labels.iter().find(is_person).or(labels.first().filter(|_| labels.len() == 1)).cloned(),
        );
    }
    if slots.dimensions.iter().any(|it| it.grain.is_some_and(|it| (it as u8) < Grain::Month as u8))
        && sources.iter().any(|it| !it.1.is_empty())
        || slots.periods.iter().any(|it| !it.is_aligned(Grain::Month))
    {
        return Err(asked.tell("A plan is compared by whole months.", &[]));
    }
    // "How many invoices were over their plan" counts rows, and no total answers it.
    let counts = (slots.counts || has(Cue::HowMany)) && !has(Cue::Variance);
    if counts && comparator.is_some() && slots.dimensions.is_empty() {
        return Err(pack.say("unclear", &[]));
    }
    let mut intent = slots.intent(asked, &view, measures)?;
    if let Some(level) = &level {
        level.settle(&mut intent, &mut view, asked.language)?;
    }
    if let Some(comparator) =
        comparator.filter(|_| !intent.dimensions.is_empty() && !has(Cue::Explain))
    {
        intent.thresholds.push((variance.clone(), Bound::Number(comparator, 0.0)));
        if let Some(order) = intent
            .order
            .as_mut()
            .filter(|it| comparator == Comparator::Less && matches!(it.key, SortKey::Measure(_)))
        {
            order.descending = false;
        }
        if has(Cue::HowMany) && intent.order.is_none() {
            intent.shape = Shape::GroupCount;
        }
    }
    let months = view.clock().filter(|it| {
        level.is_none()
            && it.1.grain() != Some(Grain::Month)
            && slots.periods.iter().all(|it| it.grain() != Some(Grain::Month))
    });
    let ways = labels
        .into_iter()
        .take(MOST_BREAKDOWNS)
        .chain(months.map(|it| Dimension { grain: Some(Grain::Month), ..Dimension::plain(&it.0) }));
    let is_free = |it: &Dimension| {
        it.grain.is_some()
            || intent.filters.iter().all(|filter| !filter.columns().contains(&&it.column))
    };
    let whole = Intent {
        dimensions: Vec::new(),
        measures: vec![variance],
        order: None,
        thresholds: Vec::new(),
        shape: Shape::Groups,
        ..intent.clone()
    };
    let has_one_currency =
        currency_column(view.table()).is_none_or(|it| it.stats.distinct == Some(1));
    let adds_up = has_one_currency && (level.is_none() || intent.timeline().is_none());
    let breakdowns = ways
        .filter(|it| adds_up && is_free(it))
        .map(|by| view.plan(Intent { dimensions: vec![by], ..whole.clone() }, pack))
        .collect();
    Ok(Job { breakdowns, asks_why: has(Cue::Explain), ..by_currency(intent, view, asked, true) })
}
