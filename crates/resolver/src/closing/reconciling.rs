//! Reads a request to match two tables: which they are, and which of the rows are wanted.

use std::ops::Range;

use asktab_finance::{Ledger, MOST_DAYS, Total, Wanted, option};
use asktab_protocol::{Catalog, Column, ColumnType, Language, Table};
use asktab_query::{Expr, Query, Request, Select, Task};
use asktab_text::{Word, words};

use super::cues::{Asked, BOOK, Cue};
use super::money::{Rates, currency_column};
use super::slots::Slots;
use super::statement::{Statement, cancelled, is_from_bank};
use super::view::View;
use super::{Closing, Job, Outcome};
use crate::intent::Quantity;
use crate::schema::{Name, Role};

/// The table as a list of payments, if it has one column of amounts.
pub fn ledger(table: &Table) -> Option<Ledger> {
    // Alone, since a shared key would let it look up the other side's amounts.
    let alone = Catalog { tables: vec![table.clone()], ..Catalog::default() };
    let (view, statement) = (View::plain(table, &alone), Statement::of(table));
    let amount = match (&statement, view.usual_figure()) {
        (Some(it), _) => (
            it.signed.clone(),
            Vec::from_iter(it.amounts.iter().map(|it| it.name.as_str())).join(", "),
        ),
        (_, Some(Quantity::Column(at))) if at.table == table.name => {
            (Expr::column(&at.column), at.column)
        }
        _ => return None,
    };
    let is_key = |it: &&Column| {
        let is_figure = view.inspect(|scope| {
            scope
                .field(&view.at(&it.name))
                .is_some_and(|it| it.role.is_amount() || it.role == Role::Rate)
        }) || amount.1 == it.name;
        (it.kind == ColumnType::Text || it.stats.whole)
            && !is_figure
            && !it.stats.is_prose
            && it
                .stats
                .distinct
                .is_none_or(|count| 10 * count >= 7 * (table.row_count - it.stats.blanks))
    };
    let mut keys = Vec::from_iter(table.columns.iter().filter(is_key).cloned());
    keys.sort_by_key(|it| !Name::new(&it.name).mentions("id"));
    let currency = currency_column(table).map(|it| it.name.clone());
    let words = table
        .columns
        .iter()
        .filter(|it| it.kind == ColumnType::Text && Some(&it.name) != currency.as_ref())
        .max_by_key(|it| (!keys.contains(it), it.stats.distinct.unwrap_or(u64::MAX)));
    let mut labels = Vec::from_iter(
        keys.iter()
            .take(2)
            .chain(words.filter(|it| !keys.iter().take(2).any(|key| key == *it)))
            .map(|it| it.name.clone()),
    );
    labels.dedup();
    Some(Ledger {
        table: table.name.clone(),
        amount: amount.0,
        amount_name: amount.1,
        is_signed: statement.is_some(),
        date: view.clock().filter(|it| it.0.table == table.name).map(|it| it.0.column),
        currency,
        keys,
        labels,
        cancelled: cancelled(table),
    })
}

/// Where the question speaks of one of two tables: by its name, by a header, or as the bank or the books.
fn mentions(asked: &Asked, tables: [&Table; 2]) -> Vec<(usize, Range<usize>)> {
    let mut typed = words(asked.text);
    typed.iter_mut().for_each(|it| it.find_roots(asked.language));
    let mut names = tables.map(|it| words(&it.name));
    names.iter_mut().flatten().for_each(|it| it.find_roots(asked.language));
    let headers = tables.map(|it| {
        Vec::from_iter(
            it.columns
                .iter()
                .filter(|it| it.kind == ColumnType::Text && Name::new(&it.name).mentions("id"))
                .flat_map(|it| words(&it.name)),
        )
    });
    let is_in = |at: usize, name: &[Word]| match typed[at].is_ideograph() {
        true => typed[at.saturating_sub(1)..typed.len().min(at + 2)].windows(2).any(|pair| {
            name.windows(2)
                .any(|own| own[0].folded == pair[0].folded && own[1].folded == pair[1].folded)
        }),
        false => {
            !typed[at].folded.starts_with(char::is_numeric)
                && typed[at].folded.chars().count() > 1
                && name.iter().any(|it| {
                    it.agrees(&typed[at])
                        || it.stem.chars().count() > 3 && typed[at].folded.starts_with(&it.stem)
                })
        }
    };
    let is_bank = tables
        .map(|it| usize::from(is_from_bank(it)) * 2 + usize::from(Statement::of(it).is_some()));
    let is_books = tables.map(|it| BOOK.is_in(Cue::Books, &it.name));
    let bank =
        (0..2).find(|it| (is_bank[*it], is_books[1 - it]) > (is_bank[1 - it], is_books[*it]));
    let side = |at: usize| {
        let only = |lists: &[Vec<Word>; 2]| {
            (0..2).find(|it| is_in(at, &lists[*it]) && !is_in(at, &lists[1 - it]))
        };
        let is_cue = |cue| asked.spans(cue).any(|it| it.contains(&typed[at].span.start));
        let by_kind = bank
            .filter(|_| is_cue(Cue::Bank))
            .or(bank.filter(|_| is_cue(Cue::Books)).map(|it| 1 - it));
        only(&names)
            .or(by_kind)
            .or(only(&headers).filter(|_| !Name::new(&typed[at].folded).is("id")))
    };
    (0..typed.len()).filter_map(|at| Some((side(at)?, typed[at].span.clone()))).collect()
}

/// Whether many rows of one table point at each row of the other, as orders do at customers. Such
/// tables are no two records of the same payments.
fn is_lookup(pair: [&Table; 2], catalog: &Catalog) -> bool {
    catalog.links.iter().any(|link| {
        let [from, to] =
            [&link.from, &link.to].map(|at| pair.iter().find(|it| it.name == at.table));
        let values = catalog.column(&link.from).map(|it| &it.stats);
        from.filter(|_| to.is_some()).zip(values).is_some_and(|(table, it)| {
            it.distinct.is_some_and(|count| 10 * count < 7 * (table.row_count - it.blanks))
        })
    })
}

fn sentence(text: &str, span: &Range<usize>) -> Range<usize> {
    let stops = ['.', '?', '。', '？', ';', '；', ':', '：'];
    text[..span.start].rfind(stops).unwrap_or(0)
        ..text[span.end..].find(stops).map_or(text.len(), |it| it + span.end)
}

/// The side whose rows have no counterpart, as the sentence with the cue tells it.
fn subject(asked: &Asked, named: &[(usize, Range<usize>)], cue: Cue) -> Option<usize> {
    let (span, text) = (asked.spans(cue).last()?, asked.text);
    let Range { start, end } = sentence(text, span);
    let before =
        Vec::from_iter(named.iter().filter(|it| (start..span.start).contains(&it.1.start)));
    let after = named.iter().find(|it| (span.end..end).contains(&it.1.start));
    let is_next = |it: &&(usize, Range<usize>)| {
        text[span.end..it.1.start].chars().count() <= 4
            && !text[span.end..it.1.start].contains('的')
    };
    let has_place = before.last().is_some_and(|it| {
        text[it.1.end..span.start].contains(['里', '中', '上'])
            || text[start..it.1.start].contains('在')
    });
    let lacking = match asked.language {
        _ if cue != Cue::Lacking => None,
        Language::Kazakh => before.last().copied(),
        Language::Chinese => after
            .filter(is_next)
            .or(before.last().copied().filter(|last| has_place || before[0].0 != last.0)),
        _ => after,
    };
    lacking.map(|it| 1 - it.0).or(before.first().copied().or(after).map(|it| it.0))
}

pub fn reconciling(mut asked: Asked) -> Option<Outcome> {
    use Cue::{Ambiguous, Differing, Lacking, Matched, Reconcile, Unmatched, Unpaid};
    let is_strong = asked.has_any(&[Reconcile, Unmatched]);
    if !is_strong && !asked.has_any(&[Lacking, Differing, Unpaid, Cue::Negation]) {
        return None;
    }
    let mut tables = super::working_tables(asked.context.catalog);
    tables.retain(|it| {
        it.months_of.is_none() && Rates::of(it, Some("")).is_none() && ledger(it).is_some()
    });
    let named = Vec::from_iter(tables.iter().copied().filter(|it| super::is_named(&asked, it)));
    if tables.len() > 2 && named.len() < 2 {
        tables.retain(|it| {
            named.contains(it)
                || !(BOOK.is_in(Cue::Plan, &it.name)
                    || it.columns.iter().all(|it| !it.kind.is_temporal()))
        });
    }
    let pair: [&Table; 2] = match <[_; 2]>::try_from(if named.len() == 2 { named } else { tables })
    {
        Ok(pair) => pair,
        Err(tables) => {
            return (is_strong && tables.len() > 2).then(|| Outcome {
                read: Err(asked.tell("Name the two tables to reconcile.", &[])),
                yields: true,
            });
        }
    };
    if !is_strong && is_lookup(pair, asked.context.catalog) {
        return None;
    }
    let named = mentions(&asked, pair);
    if !is_strong && !asked.has_any(&[Lacking, Differing, Unpaid]) {
        // Between the two tables, any "has not been" tells of a row that one lacks.
        (0..2).all(|side| named.iter().any(|it| it.0 == side)).then_some(())?;
        asked.cues.iter_mut().filter(|it| it.0 == Cue::Negation).for_each(|it| it.0 = Lacking);
    }
    let only = |test: fn(&Table) -> bool| (0..2).find(|it| test(pair[*it]) && !test(pair[1 - it]));
    let bank = only(is_from_bank).or(only(|it| Name::of_table(&it.name).mentions("payment")));
    let (wanted, side) = match () {
        () if asked.has(Differing) => (Some(Wanted::Differing), None),
        () if asked.has_any(&[Ambiguous, Cue::Duplicates]) => (Some(Wanted::Ambiguous), None),
        () if asked.has(Unpaid) => (Some(Wanted::Missing), Some(1 - bank?)),
        () if asked.has(Lacking) => (Some(Wanted::Missing), subject(&asked, &named, Lacking)),
        // "Unmatched payments" are of either table, unless it is named.
        () if asked.has(Unmatched) => {
            (
                Some(Wanted::Unmatched),
                subject(&asked, &named, Unmatched).filter(|side| {
                    // "Of A with no match in B", unlike "unmatched between A and B".
                    let parts = asked.spans(Unmatched).any(|cue| {
                        let own = sentence(asked.text, cue);
                        let mut here = named.iter().filter(|it| own.contains(&it.1.start));
                        let leads = here.clone().any(|it| it.1.end <= cue.start);
                        here.all(|it| it.0 == *side || (leads && cue.end <= it.1.start))
                    });
                    super::is_named(&asked, pair[*side])
                        && (parts || !super::is_named(&asked, pair[1 - side]))
                }),
            )
        }
        () if asked.has(Matched) => (Some(Wanted::Matched), None),
        () => (None, None),
    };
    // "Berapa" counts the things that it stands before, and asks "how much" of anything else.
    let is_thing = |at: usize| {
        [Cue::Bank, Cue::Books].iter().flat_map(|it| asked.spans(*it)).any(|it| it.start == at)
            || named.iter().any(|it| it.1.start == at)
    };
    let counts = asked.has(Cue::HowMany)
        || words(asked.text)
            .windows(2)
            .any(|it| it[0].folded == "berapa" && is_thing(it[1].span.start));
    asked.take(&[
        Reconcile,
        Unmatched,
        Lacking,
        Unpaid,
        Differing,
        Matched,
        Ambiguous,
        Cue::Duplicates,
        Cue::HowMany,
        Cue::Bank,
        Cue::Books,
        Cue::Negation,
        Cue::Variance,
        Cue::Level,
    ]);
    asked.taken.extend(named.into_iter().map(|it| it.1));
    Some(Outcome {
        read: settle(asked, pair, wanted, side, counts),
        yields: !is_strong && !counts && wanted != Some(Wanted::Differing),
    })
}

fn settle(
    mut asked: Asked,
    pair: [&Table; 2],
    wanted: Option<Wanted>,
    side: Option<usize>,
    counts: bool,
) -> Result<Closing, String> {
    let mut view = View::plain(pair[0], asked.context.catalog);
    let others = Vec::from_iter(
        pair[1].columns.iter().filter(|it| pair[0].column(&it.name).is_none()).cloned(),
    );
    view.catalog.tables[0].columns.extend(others);
    let is_days = |span: &Range<usize>| {
        words(&asked.text[span.end..]).first().is_some_and(|next| {
            ["day", "дн", "ден", "кун", "hari", "天", "日"]
                .iter()
                .any(|it| next.folded.starts_with(it))
                && !asked.text[..span.start].ends_with('月')
        })
    };
    let days = asked.numbers().into_iter().find(|it| is_days(&it.1));
    if let Some((_, span)) = &days {
        // The clause with the days is all about how to match.
        let marks = [',', '，', '(', '（', ')', '）', '.', '。', '?', '？', ';', '；', ':', '：'];
        let start = asked.text[..span.start]
            .char_indices()
            .rev()
            .find(|it| marks.contains(&it.1))
            .map(|it| it.0);
        // With no clause of its own, the limit takes the words of "at most".
        let bound = words(&asked.text[..span.start]).into_iter().rev().take(2).next_back();
        let start = start
            .or(bound.filter(|it| !it.folded.starts_with(char::is_numeric)).map(|it| it.span.start))
            .unwrap_or(span.start);
        asked.taken.push(
            start..asked.text[span.end..].find(marks).map_or(asked.text.len(), |it| it + span.end),
        );
    }
    let slots = Slots::read(&asked, &view, &|at| {
        pair.iter().any(|it| it.name == at.table).then(|| view.at(&at.column))
    });
    slots.check(&asked)?;
    let is_filtered = slots.filters.iter().any(|it| it.periods().is_empty());
    if is_filtered
        || slots.periods.len() > 1
        || slots.extreme.is_some()
        || slots.wants_percent
        || days.as_ref().is_some_and(|it| it.0 > MOST_DAYS)
    {
        return Err(asked.tell("Whole tables are reconciled, with dates at most {0} days apart. Keep the rows that you want as a table first.", &[&MOST_DAYS.to_string()]));
    }
    let sums = slots.says_total && !slots.asks_which && wanted.is_some();
    let total = counts.then_some(Total::Count).or(sums.then_some(Total::Sum));
    let options = [
        days.map(|it| Expr::number(it.0.into()).named(option::DAYS)),
        wanted.map(|it| Expr::literal(it).named(option::SHOW)),
        side.map(|it| Expr::literal(&*pair[it].name).named(option::SIDE)),
        total.map(|it| Expr::literal(it).named(option::TOTAL)),
    ];
    let column = |table: &str, name: &str| Expr::Name(asktab_query::Name::of(table, name));
    let ledgers = Vec::from_iter(pair.into_iter().filter_map(ledger));
    let named_keys = ledgers.iter().flat_map(|own| {
        let named = own
            .keys
            .iter()
            .filter(|it| asked.text.to_lowercase().contains(&it.name.to_lowercase()));
        named.map(|it| column(&own.table, &it.name))
    });
    let date = ledgers.iter().find_map(|it| Some(column(&it.table, it.date.as_ref()?)));
    let tables = pair.map(|it| Expr::Row(vec![it.name.clone()]).into());
    let select = Select::of(tables.into_iter().chain(options.into_iter().flatten()))
        .group_by(named_keys)
        .keep(date.and_then(|it| it.in_periods(&slots.periods)));
    let request = Request { task: Task::Reconcile, query: Query { select, ..Query::default() } };
    Ok(Job { request, language: asked.language, assumptions: Vec::new() }.into())
}
