//! Checks that need no model, for a query that runs and may still be wrong.

use asktab_llm::Feedback;
use asktab_protocol::{
    Catalog, ColumnRef, ColumnType, Failure, FailureKind, Query, Request, Rollup, Value,
};
use asktab_query::{Expr, Select};
use asktab_sql::Shape;

use crate::binding::sure_value;
use crate::tables::Tables;
use crate::voice::Voice;
use crate::{Answer, Choice, Database, Status};

/// Openings that ask for one figure, in the languages that a model is asked in.
const ONE_FIGURE: &[&str] = &[
    "how many",
    "how much",
    "total",
    "what is the total",
    "what was the total",
    "what is the average",
    "what was the average",
    "сколько",
    "общая",
    "общий",
    "какова общая",
    "всего",
    "қанша",
    "жалпы",
    "berapa",
    "总共",
    "一共",
];
/// Words that may ask for a breakdown. One too many here only skips the check.
const BREAKDOWN: &[&str] = &[
    "by",
    "per",
    "each",
    "every",
    "across",
    "and",
    "or",
    "vs",
    "versus",
    "over",
    "between",
    "different",
    "daily",
    "weekly",
    "monthly",
    "quarterly",
    "yearly",
    "annual",
    "по",
    "и",
    "или",
    "разрезе",
    "бойынша",
    "әр",
    "setiap",
    "tiap",
    "masing",
    "menurut",
    "berdasarkan",
    "dan",
];
const BREAKDOWN_PARTS: &[&str] = &["кажд", "ежедн", "ежемес", "ежегод", "помес", "每", "各", "按"];

/// Judged from the query and the keys alone, so that telling the model reveals nothing of the cells.
pub(crate) fn of_shape(shape: &Shape, question: &str) -> Vec<Feedback> {
    let mut doubts = Vec::new();
    doubts.extend(shape.multiplied.first().cloned().map(Feedback::Multiplied));
    doubts.extend(shape.yearless.first().cloned().map(Feedback::MergesYears));
    doubts.extend(
        (shape.is_breakdown && asks_one_figure(question)).then_some(Feedback::UnaskedBreakdown),
    );
    doubts
}

fn asks_one_figure(question: &str) -> bool {
    let question = question.to_lowercase();
    ONE_FIGURE.iter().any(|opening| question.starts_with(opening))
        && !question.split(|c: char| !c.is_alphabetic()).any(|word| BREAKDOWN.contains(&word))
        && !BREAKDOWN_PARTS.iter().any(|part| question.contains(part))
}

/// Adds a warning for each doubt, takes the value that a filter surely means, and asks back where a filter's value is close to a real one.
pub(crate) async fn review(
    mut answer: Answer,
    question: &str,
    database: &impl Database,
    catalog: &Catalog,
) -> Result<Answer, Failure> {
    let Some(result) = &answer.result else { return Ok(answer) };
    let checked = |sql: &str| {
        asktab_sql::check(sql, &[], catalog)
            .map_err(|it| Failure::new(FailureKind::Refused, it.to_string()))
    };
    let query = checked(&result.sql)?;
    let shape = query.shape(catalog);
    let doubts = of_shape(&shape, question);
    answer.warnings.extend(doubts.iter().filter_map(|it| warning(it, catalog, result.row_count)));
    answer.warnings.extend(shape.summed.iter().filter_map(|at| forbidden_sum(at, catalog)));
    let (mut absent, as_written) = (absent_values(&shape.filters, database).await?, query.sql());
    let mut bound = query;
    while let Some((place, value)) =
        absent.iter().enumerate().find_map(|(at, it)| Some((at, it.meant.clone()?)))
    {
        let Absent { at, written, .. } = absent.swap_remove(place);
        bound = checked(&bound.with_value(&written, &value))?;
        let voice = Voice(answer.language);
        answer
            .notes
            .push(voice.tell("“{0}” was taken as {1} = {2}.", &[&written, &at.column, &value]));
    }
    if bound.sql() != as_written {
        let rows = database.run(Query::new(bound.sql())).await?;
        let shown = Answer::showing(rows, answer.chart.as_ref().map(|it| it.kind), answer.language);
        (answer.text, answer.result, answer.chart, answer.chart_rows) =
            (shown.text, shown.result, shown.chart, None);
    }
    for Absent { at, written, .. } in absent {
        let text = format!("No row has \"{written}\" in {}.", at.column);
        let nearest =
            database.values(Request::NearestValues { column: at, text: written.clone() }).await?;
        let choice = |(_, value): (_, String)| Choice::Value {
            sql: bound.with_value(&written, &value),
            value,
        };
        let choices = Vec::from_iter(nearest.into_iter().take(3).map(choice));
        if !choices.is_empty() {
            let labels: Vec<String> =
                choices.iter().map(|it| format!("\"{}\"", it.label())).collect();
            let text = format!("{text} Did you mean {}?", labels.join(" or "));
            let language = answer.language;
            return Ok(Answer { choices, language, ..Answer::saying(Status::Clarify, text) });
        }
        answer.warnings.push(text);
    }
    Ok(answer)
}

/// A measure's formula may add up what is otherwise never added, as energy does with power.
pub(crate) fn forbidden_sum(at: &ColumnRef, catalog: &Catalog) -> Option<String> {
    let is_forbidden = catalog.column(at)?.rollup.is_some_and(|it| it != Rollup::Sum);
    let mut measures = catalog.table(&at.table)?.measures.iter();
    let hint = measures.find(|it| it.formula.contains(&at.column));
    let hint =
        hint.map(|it| format!(" It defines {} = {}.", it.name, it.formula)).unwrap_or_default();
    is_forbidden.then(|| {
        format!("This adds up \"{}\", which the profile says is never added up.{hint}", at.column)
    })
}

/// What the person is told of a doubt that stayed, unless the data shows it harmless.
fn warning(doubt: &Feedback, catalog: &Catalog, row_count: u64) -> Option<String> {
    match doubt {
        Feedback::Multiplied(at) => Some(format!(
            "The join can repeat rows of {}, so \"{}\" may be counted more than once.",
            at.table, at.column
        )),
        Feedback::MergesYears(at) => {
            let stats = &catalog.column(at)?.stats;
            let (first, last) = (stats.min.as_str()?.get(..4)?, stats.max.as_str()?.get(..4)?);
            (first != last).then(|| {
                format!(
                    "The same month or quarter of different years ({first} to {last}) is merged."
                )
            })
        }
        Feedback::UnaskedBreakdown if row_count > 1 => {
            Some("The question seems to ask for one figure, and this is a breakdown.".to_owned())
        }
        _ => None,
    }
}

/// A filter value that no row has.
struct Absent {
    at: ColumnRef,
    written: String,
    /// The cell that it surely stands for.
    meant: Option<String>,
}

async fn absent_values(
    filters: &[(ColumnRef, String)],
    database: &impl Database,
) -> Result<Vec<Absent>, Failure> {
    let catalog = database.catalog();
    let is_text = |at: &ColumnRef| catalog.column(at).is_some_and(|it| it.kind == ColumnType::Text);
    let (tables, mut absent) = (Tables::without_rules(&catalog), Vec::new());
    for (at, text) in filters.iter().filter(|(at, text)| is_text(at) && !text.is_empty()).take(20) {
        let holders = Select::of([Expr::count_rows()])
            .keep([Expr::column(&at.column).holds(&text.as_str().into())]);
        let sql = tables.compile(&holders.on_table(&at.table))?.sql();
        if database.run(Query::new(sql)).await?.head != [[Value::Int(0)]] {
            continue;
        }
        // The text is replaced wherever it stands, so it must be for this column alone.
        let is_its_own = filters.iter().all(|it| it.1 != *text || it.0 == *at);
        let meant = sure_value(database, &catalog, at, text).await?.filter(|_| is_its_own);
        if absent.iter().all(|it: &Absent| (&it.at, &it.written) != (at, text)) {
            absent.push(Absent { at: at.clone(), written: text.clone(), meant });
        }
    }
    Ok(absent)
}
