//! The text form, and the limits that keep any text from taking long.

use std::sync::Arc;

use asktab_protocol::{ColumnType, Value};
use asktab_query::{
    Call, Cause, Comparison, Cut, End, Expr, Function, GroupFunction, MAX_CHARS, MAX_DEPTH, Name,
    Output, Query, Select, SetOperator, SortKey, Span, Step, When, compile,
};
use asktab_semantic::{ColumnModel, Comparator, Grain, Operator, SemanticModel, TableModel};
use chrono::NaiveDate;
use proptest::collection::vec;
use proptest::option::weighted;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

const CALENDAR: [Grain; 5] = [Grain::Day, Grain::Week, Grain::Month, Grain::Quarter, Grain::Year];

fn day(year: i32, month: u32, day: u32) -> NaiveDate {
    NaiveDate::from_ymd_opt(year, month, day).unwrap()
}

fn name() -> impl Strategy<Value = String> {
    let odd = [
        "Order Date",
        "last name",
        "blank",
        "sum",
        "top",
        "2026",
        "Цена, руб",
        "销量",
        "a\"b",
        "a  b",
        " a",
        "a.b",
        "*",
    ];
    prop_oneof![3 => select(&["n", "t", "d"][..]), 1 => select(odd.to_vec())]
        .prop_map(str::to_owned)
}

fn span() -> impl Strategy<Value = Span> {
    (1..40_u16, select(&CALENDAR[..])).prop_map(|(count, grain)| Span { count, grain })
}

fn when() -> impl Strategy<Value = When> {
    let fixed = (
        select(&[Grain::Day, Grain::Month, Grain::Quarter][..]),
        1_000..10_000,
        1..13_u32,
        1..29_u32,
    );
    prop_oneof![
        fixed.prop_map(|(grain, y, m, d)| When::Fixed(grain, grain.floor(day(y, m, d)).unwrap())),
        (select(&[When::This as fn(_) -> _, When::Last, When::Next][..]), select(&CALENDAR[..]))
            .prop_map(|(it, grain)| it(grain)),
        span().prop_map(When::Past),
        span().prop_map(When::Coming),
    ]
}

fn leaf() -> impl Strategy<Value = Expr> {
    let text = vec(select(&['a', '\'', '"', '\\', ' ', 'Ж', '|', '}'][..]), 0..4)
        .prop_map(String::from_iter);
    prop_oneof![
        8 => (weighted(0.1, name()), name()).prop_map(|(path, name)| Expr::Name(Name { path: Vec::from_iter(path), name })),
        1 => name().prop_map(|it| Expr::Row(vec![it])),
        2 => (-3_000..3_000_i32).prop_map(|it| Expr::number(it.into())),
        1 => (-1e22..1e22, 0..30).prop_map(|(number, places)| Expr::number(number / 10_f64.powi(places))),
        1 => text.prop_map(|it| Expr::Literal(Value::Text(it))),
        1 => any::<bool>().prop_map(|it| Expr::Literal(Value::Bool(it))),
        1 => when().prop_map(Expr::Period),
    ]
}

/// With as much of the arguments, `per` and `where` as the function's usage shows.
fn call(
    function: Function,
    mut arguments: Vec<Expr>,
    per: Option<Expr>,
    filter: Option<Expr>,
) -> Expr {
    let Ok(Query { select, .. }) = function.usage().parse() else { panic!("{}", function.usage()) };
    let Expr::Call(usage) = &select.items[0].expr else { panic!("{}", function.usage()) };
    arguments.truncate(usage.arguments.len());
    if function == GroupFunction::Rate.into() {
        arguments.pop();
    }
    let per = Vec::from_iter(per.filter(|_| !usage.per.is_empty()));
    Expr::Call(Box::new(Call {
        function,
        arguments,
        per,
        filter: filter.filter(|_| usage.filter.is_some()),
    }))
}

fn one_select(expr: BoxedStrategy<Expr>) -> impl Strategy<Value = Select> {
    let outputs = |sizes| {
        vec(
            (expr.clone(), weighted(0.2, name())).prop_map(|(expr, name)| Output { expr, name }),
            sizes,
        )
    };
    let some = || weighted(0.3, expr.clone());
    let cut = (
        select(&[End::Top, End::Bottom, End::First, End::Last][..]),
        1..9_u32,
        some(),
        0..3_u32,
        some(),
    );
    let sort = weighted(
        0.3,
        (expr.clone(), any::<bool>()).prop_map(|(expr, descending)| SortKey { expr, descending }),
    );
    (outputs(1..3), outputs(0..2), some(), some(), sort, weighted(0.3, cut)).prop_map(
        |(items, by, filter, having, sort, cut)| {
            let mut select =
                Select { items, by, filter, having, sort: Vec::from_iter(sort), cut: None };
            select.cut = cut.map(|(end, count, key, skip, per)| {
                let key = key.filter(|it| {
                    matches!(end, End::Top | End::Bottom) && Some(it) != select.usual_key()
                });
                Cut { end, count, key, skip, per: Vec::from_iter(per) }
            });
            select
        },
    )
}

fn one_query(expr: BoxedStrategy<Expr>) -> impl Strategy<Value = Query> {
    let operators = select(&[SetOperator::Union, SetOperator::Intersect, SetOperator::Except][..]);
    let step =
        (weighted(0.5, operators), one_select(expr.clone())).prop_map(|(operator, select)| {
            match operator {
                Some(operator) => {
                    Step::Combine(operator, Box::new(Query { select, ..Query::default() }))
                }
                None => Step::Then(Box::new(select)),
            }
        });
    (weighted(0.2, name()), one_select(expr), weighted(0.2, step))
        .prop_map(|(table, select, step)| Query { table, select, steps: Vec::from_iter(step) })
}

fn expr() -> BoxedStrategy<Expr> {
    use Comparator::{AtLeast, AtMost, Equal, Greater, Less, Unequal};
    let deeper = |part: BoxedStrategy<Expr>| {
        let one = || part.clone();
        let subquery = || one_query(leaf().boxed()).prop_map(Box::new);
        let operators =
            select(&[Operator::Plus, Operator::Minus, Operator::Times, Operator::Divide][..]);
        let comparisons =
            select(&[Comparison::Previous, Comparison::Change, Comparison::Growth][..]);
        prop_oneof![
            3 => (one(), operators, one()).prop_map(|(a, operator, b)| Expr::arithmetic(a, operator, b)),
            3 => (one(), select(&[Equal, Unequal, Less, AtMost, Greater, AtLeast][..]), one()).prop_map(|(a, it, b)| Expr::compare(a, it, b)),
            1 => [one(), one(), one()].prop_map(|it| Expr::Between(Box::new(it))),
            1 => (one(), vec(one(), 1..3)).prop_map(|(subject, values)| subject.one_of(values)),
            1 => one().prop_map(|it| Expr::IsBlank(Box::new(it))),
            2 => one().prop_map(Expr::negated),
            1 => vec(one(), 2..4).prop_map(|it| Expr::all(it).unwrap()),
            1 => vec(one(), 2..4).prop_map(|it| Expr::any(it).unwrap()),
            1 => (name(), weighted(0.5, one())).prop_map(|(table, filter)| Expr::Has(table, filter.map(Box::new))),
            1 => (one(), subquery()).prop_map(|(subject, query)| Expr::InQuery(Box::new(subject), query)),
            1 => subquery().prop_map(Expr::Lookup),
            1 => (comparisons, one(), span()).prop_map(|(it, figure, span)| Expr::Earlier(it, Box::new(figure), span)),
            9 => (select(Vec::from_iter(Function::all())), vec(one(), 3), weighted(0.2, one()), weighted(0.3, one()))
                .prop_map(|(function, arguments, per, filter)| call(function, arguments, per, filter)),
        ]
    };
    leaf().prop_recursive(3, 10, 3, deeper).boxed()
}

fn model() -> SemanticModel {
    let columns = [("n", ColumnType::Number), ("t", ColumnType::Text), ("d", ColumnType::Datetime)];
    let columns = columns.map(|(name, kind)| ColumnModel {
        name: name.into(),
        kind,
        ..ColumnModel::default()
    });
    let table = TableModel { name: "t".into(), columns: columns.into(), ..TableModel::default() };
    SemanticModel { tables: vec![Arc::new(table)], links: Vec::new() }
}

/// With a stack that an unoptimised walk of the deepest SQL fits in.
fn cause(text: &str) -> Cause {
    let text = text.to_owned();
    let work = move || text.parse().and_then(|it| compile(&it, &model(), day(2026, 1, 1)));
    let thread = std::thread::Builder::new().stack_size(64 << 20).spawn(work).unwrap();
    thread.join().unwrap().unwrap_err().cause
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_query_reads_back_from_its_text(query in one_query(expr())) {
        let text = query.to_string();
        prop_assume!(text.chars().count() <= MAX_CHARS);
        prop_assert_eq!(text.parse(), Ok(query), "{}", text);
    }

    #[test]
    fn any_expression_is_compiled_or_refused(expr in expr(), cut in 0..80_usize) {
        for text in [expr.to_string(), format!("count() by t where {expr}"), expr.to_string().chars().skip(cut).collect()] {
            if let Err(diagnostic) = text.parse().and_then(|it| compile(&it, &model(), day(2026, 1, 1))) {
                prop_assert!(!diagnostic.part.contains("\"\"."), "{text}: {diagnostic:?}");
            }
        }
    }
}

#[test]
fn spellings_that_mean_the_same_print_the_same() {
    for (written, form) in [
        ("COUNT( * )", "count()"),
        ("rate(a = 1, count())", "rate(a = 1)"),
        (
            "\"a\" where not (b = 1.0) and (not not c in (2) and d = 2026-03)",
            "a where b != 1 and c = 2 and d in 2026-03",
        ),
        ("a where not b in 2026 or not b is blank", "a where b not in 2026 or b is not blank"),
        ("a, b top 3 by b", "a, b top 3"),
        ("growth(sum(a), 1 years) where d in this day", "growth(sum(a), year) where d in today"),
        ("((a * b) + (-c)) - (d - e)", "a * b + -1 * c - (d - e)"),
    ] {
        assert_eq!(written.parse::<Query>().unwrap().to_string(), form);
    }
}

#[test]
fn what_is_too_long_deep_or_large_is_refused() {
    let nested = |open: &str, core: &str, close: &str, depth| {
        open.repeat(depth) + core + &close.repeat(depth)
    };
    assert_eq!(cause(&"n".repeat(MAX_CHARS + 1)), Cause::TooLong);
    for open in ["(", "{", "not ", "- ", "abs(", "n + ", "n | ", "n."] {
        assert_eq!(cause(&nested(open, "n", "", 900)), Cause::TooDeep, "{open}");
    }
    assert!(nested("(", "n", ")", MAX_DEPTH - 1).parse::<Query>().is_ok());
    assert_eq!(cause(&nested("length(band(", "n", ", 1, 2, 3, 4, 5, 6))", 12)), Cause::TooLarge);
    assert_eq!(cause(&nested("rate(n = 1, ", "sum(n)", ")", 28)), Cause::TooLarge);
    assert_eq!(cause(&nested("(", "(n = 1)", " between true and true)", 28)), Cause::TooLarge);
    assert_eq!(cause(&nested("n = 1 or ", "n = 1", "", 400)), Cause::TooLarge);
}
