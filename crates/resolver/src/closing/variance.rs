//! Reads a request to set a plan against its actuals: which figures they are, and how they are shown.

use asktab_finance::{Finance, Lead, common_months, option, shared_labels};
use asktab_protocol::{Catalog, Column, ColumnRef, ColumnType, Table, table_name};
use asktab_query::{End, Expr, Output, Select, Task};
use asktab_semantic::months_column;
use chrono::Datelike;

use super::cues::{Asked, BOOK, Cue};
use super::slots::Slots;
use super::view::{View, figure_column, sum_of, top_values};
use super::{Job, Outcome, switch};
use crate::dated_model;
use crate::intent::{Comparator, Dimension, Grain, Quantity};
use crate::lexicon::Pack;
use crate::request::Translator;
use crate::schema::{Figure, Name, Role};

/// A view with a column for each side.
struct Sides {
    view: View,
    /// The actual, and then the plan.
    columns: [String; 2],
    figures: [Expr; 2],
    /// The columns of the tables behind it, with their names in it.
    sources: Vec<(ColumnRef, String)>,
    /// Whether it stands for two tables.
    is_joint: bool,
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
    let (columns, figures) = match table.columns.iter().find(is_scenario) {
        Some(scenario) => {
            let Quantity::Column(figure) = view.usual_figure()? else { return None };
            let mut side = |cue| {
                let value = &top_values(scenario).iter().find(|it| BOOK.is_whole(cue, &it.0))?.0;
                let (name, own) = (view.free_name(value), Expr::column(&figure.column));
                view.set(
                    figure_column(&name, table.column(&figure.column)?.unit.clone()),
                    own.clone(),
                );
                Some((
                    name,
                    own.sum().among(Expr::column(&scenario.name).holds(&value.as_str().into())),
                ))
            };
            let (actual, plan) = (side(Cue::Actual)?, side(Cue::Plan)?);
            ([actual.0, plan.0], [actual.1, plan.1])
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
            let columns = [actual, plan].map(|it| it.name.clone());
            (columns.clone(), columns.map(|it| Expr::column(&it).sum()))
        }
    };
    let labels = view.catalog.tables.iter().flat_map(|table| {
        table
            .columns
            .iter()
            .filter(|it| it.kind == ColumnType::Text && it.stats.months.is_empty())
            .map(|it| (ColumnRef::new(&table.name, &it.name), String::new()))
    });
    Some(Sides { sources: labels.collect(), view, columns, figures, is_joint: false })
}

/// The view has the columns that both tables share. Its size says how well they go together.
fn in_two_tables(planned: &Table, actual: &Table, asked: &Asked) -> Option<(Sides, usize)> {
    let actual = View::dated(actual, asked, None);
    let year = actual.clock().and_then(|it| it.1.last_day()).unwrap_or(asked.context.today).year();
    let planned = View::dated(planned, asked, Some(year));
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
    let crate::Context { catalog, today, .. } = *asked.context;
    let finance =
        Finance { catalog, model: &dated_model(catalog, year), today, language: asked.language };
    let shared = shared_labels(&finance, &planned.table().name, &actual.table().name);

    let name = table_name(&asked.tell("plan and actual", &[]), catalog.names());
    let row_count = planned.table().row_count + actual.table().row_count;
    let tables = vec![Table { name, row_count, ..Table::default() }];
    let mut view = View { catalog: Catalog { tables, ..Catalog::default() }, ..View::default() };
    // With no table of its own, the request names each column's.
    let unplaced = Translator::new(catalog, "");
    for [own, twin] in &shared {
        let mut column = catalog.column(own)?.clone();
        column.stats.unique = false;
        // The other table's name for it is understood too.
        column.synonyms.push(twin.column.clone());
        view.set(column, unplaced.column(twin));
    }
    let mut has_common_months = true;
    if let Some(((_, of_plan), (clock, of_actual))) = planned.clock().zip(actual.clock()) {
        let common = common_months(of_plan, of_actual);
        has_common_months = common.is_some();
        let months = common.unwrap_or(of_plan);
        let ends = [Grain::Month.floor(months.start?)?, Grain::Month.floor(months.last_day()?)?];
        let name = view
            .free_name(&crate::wording::capitalised(&Pack::of(asked.language).say("month", &[])));
        let column = match actual.translator().column(&clock) {
            Expr::Name(own) => ColumnRef::new(&clock.table, own.name),
            _ => clock,
        };
        view.set(months_column(&name, ends), unplaced.column(&column));
    }
    let figures = [&figure, &plan].map(|it| unplaced.quantity(it));
    let unit = plan_column
        .unit
        .clone()
        .or(figure.columns().iter().find_map(|it| catalog.column(it)?.unit.clone()));
    let columns =
        [asked.tell("Actual", &[]), asked.tell("Plan", &[])].map(|it| view.free_name(&it));
    view.set(figure_column(&columns[1], unit.clone()), figures[1].clone());
    let synonyms = vec![
        crate::wording::quantity_name(&figure, Pack::of(asked.language)),
        plan_column.name.clone(),
    ];
    view.set(Column { synonyms, ..figure_column(&columns[0], unit) }, figures[0].clone());
    let sources =
        shared.iter().flat_map(|it| it.clone().map(|at| (at, it[0].column.clone()))).collect();
    let fit = if has_common_months { view.table().columns.len() } else { 0 };
    Some((Sides { view, columns, figures: figures.map(Expr::sum), sources, is_joint: true }, fit))
}

fn sides(asked: &Asked) -> Option<Sides> {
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
        return Some(sides);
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
    let most = paired.iter().map(|it| it.1.1).max()?;
    let best = Vec::from_iter(paired.into_iter().filter(|it| it.1.1 == most));
    super::chosen(asked, best, |it| it.0, |it| super::statement::Statement::of(it.0).is_none())
        .map(|it| it.1.0)
        .or_else(|| in_one_table(planned, asked))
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
        read: job(&spoken, &asked, sides).map(Into::into),
        yields: !compares && asked.context.catalog.tables.len() == 1,
    })
}

fn job(
    spoken: &Asked,
    asked: &Asked,
    Sides { view, columns, figures, sources, is_joint }: Sides,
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
    let speaks_of_gap = has(Cue::Variance) || has(Cue::Under) || has(Cue::Over);
    let lead = match (speaks_of_gap, has(Cue::Attainment), slots.wants_percent) {
        (true, false, true) => Some(Lead::Percent),
        (false, true, _) | (false, _, true) | (_, true, true) => Some(Lead::Attainment),
        _ => None,
    };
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
    let is_own = |it: &Quantity| it.columns().iter().all(|at| columns.contains(&at.column));
    // "The largest variance" may be the furthest either way.
    let has_no_way = slots.extreme.is_some() && comparator.is_none() && lead.is_none();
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
    // "How many invoices were over their plan" counts rows, and no total answers it.
    let counts = (slots.counts || has(Cue::HowMany)) && !has(Cue::Variance);
    if counts && comparator.is_some() && slots.dimensions.is_empty() {
        return Err(pack.say("unclear", &[]));
    }
    let intent = slots.intent(asked, &view, vec![sum_of(view.at(&columns[0]))])?;
    let comparator = comparator.filter(|_| !intent.dimensions.is_empty() && !has(Cue::Explain));
    Ok(view.task(Task::Variance, &intent, asked, |query| {
        query.table.take_if(|_| is_joint);
        let select = &mut query.select;
        select.items = figures.map(Output::from).into();
        select.items.extend(lead.map(|it| Expr::literal(it).named(option::LEAD)));
        select.items.extend(has(Cue::Explain).then(|| switch(option::WHY)));
        let Some(comparator) = comparator else { return };
        select.having =
            Some(Expr::compare(Expr::column(option::VARIANCE), comparator, Expr::number(0.0)));
        match &mut select.cut {
            Some(cut) if comparator == Comparator::Less => cut.end = End::Bottom,
            None if has(Cue::HowMany) => {
                *query = query.clone().pipe(Select::of([Expr::count_rows()]))
            }
            _ => {}
        }
    }))
}
