//! Groups, sorts, ranks, joins and filters over many batches, against the same worked out row by row.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use asktab_engine::Engine;
use asktab_protocol::{Query, Request, Response, Value};

use crate::with_engine;

const ROWS: i64 = 30_000;

#[derive(Clone, Copy)]
struct Event {
    id: i64,
    /// Written as `u` and this number.
    user: i64,
    /// Far apart, and of both signs.
    code: i64,
    score: Option<i64>,
}

fn events() -> Vec<Event> {
    let event = |id: i64| Event {
        id,
        user: 10_000 + id * 7_919 % 6_007,
        code: (id * 31 % 13 - 6) * 1_000_000_007,
        score: (id % 17 > 0).then_some(id * 104_729 % 101 - 50),
    };
    (0..ROWS).map(event).collect()
}

/// `users` has the even ones, and `tags` has each of those twice.
fn with_events(test: impl FnOnce(&mut Engine, Vec<Event>) + Send) {
    let line = |it: &Event| {
        let score = it.score.map(|it| it.to_string()).unwrap_or_default();
        format!("{},u{},{},{score},2024-{:02}-15\n", it.id, it.user, it.code, 1 + it.id / 2_500)
    };
    let file = format!("id,who,code,score,day\n{}", String::from_iter(events().iter().map(line)));
    let users = String::from_iter((5_000..9_000).map(|it| format!("u{},{}\n", 2 * it, it % 5)));
    let (tags, users) = (format!("who,tag\n{users}{users}"), format!("who,tier\n{users}"));
    with_engine(&[("t", &file), ("users", &users), ("tags", &tags)], |engine| {
        test(engine, events())
    });
}

fn numbers(engine: &mut Engine, sql: &str) -> Vec<Vec<Option<i64>>> {
    let result = engine.run(&Query::new(sql)).unwrap_or_else(|failure| panic!("{sql}: {failure}"));
    let rest = Request::Window { result: result.id, offset: 0, count: result.row_count };
    let rows = match engine.handle(&rest) {
        Ok(Response::Rows(rows)) => rows,
        _ => result.head,
    };
    let number = |cell: &Value| cell.as_f64().map(|it| it as i64);
    rows.iter().map(|row| row.iter().map(number).collect()).collect()
}

fn ids(engine: &mut Engine, sql: &str) -> Vec<i64> {
    numbers(engine, sql).into_iter().flatten().flatten().collect()
}

#[test]
fn groups_by_codes_far_numbers_and_blanks() {
    with_events(|engine, events| {
        let mut groups = BTreeMap::<_, (i64, i64)>::new();
        for it in &events {
            let group =
                groups.entry((it.user, it.code, it.score.is_none(), it.score.map(|it| it / 40)));
            let (count, sum) = group.or_default();
            (*count, *sum) = (*count + 1, *sum + it.id);
        }
        let sql = "SELECT code, div(score, 40), count(*), sum(id) FROM t GROUP BY who, 1, 2 ORDER BY who, 1, 2";
        let row = |(key, (count, sum)): ((_, _, _, _), _)| {
            vec![Some(key.1), key.3, Some(count), Some(sum)]
        };
        assert!(numbers(engine, sql).into_iter().eq(groups.into_iter().map(row)));
    });
}

#[test]
fn a_page_of_a_sort_is_that_part_of_the_whole() {
    with_events(|engine, mut events| {
        for (keys, order) in [
            (
                "score DESC, who, id DESC",
                (|it| (it.score.map_or(99, |it| -it), it.user, -it.id)) as fn(&Event) -> _,
            ),
            ("score NULLS FIRST, code DESC, id", |it| (it.score.unwrap_or(-99), -it.code, it.id)),
            ("id DESC", |it| (-it.id, 0, 0)),
        ] {
            events.sort_by_key(order);
            for (skip, count) in
                [(0, 1), (0, 10), (1_700, 100), (9_000, 9_000), (0, 2 * ROWS as usize)]
            {
                let sql = format!("SELECT id FROM t ORDER BY {keys} LIMIT {count} OFFSET {skip}");
                let wanted = events.iter().map(|it| it.id).skip(skip).take(count);
                assert!(ids(engine, &sql).into_iter().eq(wanted), "{sql}");
            }
        }
    });
}

#[test]
fn ranks_go_on_from_batch_to_batch() {
    with_events(|engine, events| {
        let mut scores = BTreeMap::<i64, Vec<_>>::new();
        events.iter().for_each(|it| scores.entry(it.code).or_default().push(Reverse(it.score)));
        scores.values_mut().for_each(|it| it.sort_unstable());
        let mut different = scores.clone();
        different.values_mut().for_each(Vec::dedup);
        let ranks = |it: &Event| {
            let rank =
                |all: &Vec<_>| 1 + all.partition_point(|other| *other < Reverse(it.score)) as i64;
            [rank(&scores[&it.code]), rank(&different[&it.code])]
        };
        let over = "OVER (PARTITION BY code ORDER BY score DESC)";
        let sql = format!("SELECT rank() {over}, dense_rank() {over} FROM t ORDER BY id");
        assert!(ids(engine, &sql).into_iter().eq(events.iter().flat_map(ranks)));

        let last = BTreeMap::from_iter(events.iter().map(|it| (it.user, it.id)));
        let sql = "SELECT id FROM t QUALIFY row_number() OVER (PARTITION BY who ORDER BY id DESC) = 1 ORDER BY who";
        assert!(ids(engine, sql).into_iter().eq(last.into_values()));
    });
}

#[test]
fn a_join_finds_no_row_one_row_or_several() {
    with_events(|engine, events| {
        let tier = |it: &Event| (it.user % 2 == 0).then_some(it.user / 2 % 5);
        let sql = "SELECT tier FROM t LEFT JOIN users USING (who) ORDER BY id";
        assert!(numbers(engine, sql).concat().into_iter().eq(events.iter().map(tier)));
        let above = events.iter().filter(|it| tier(it).is_some() && it.score > tier(it));
        let above = Vec::from_iter(above.map(|it| it.id));
        assert_eq!(
            ids(
                engine,
                "SELECT id FROM t JOIN users AS u ON t.who = u.who AND score > tier ORDER BY id"
            ),
            above
        );
        let sql = "SELECT id FROM t JOIN tags AS g ON t.who = g.who AND score > tag ORDER BY id";
        assert!(ids(engine, sql).into_iter().eq(above.iter().flat_map(|it| [*it; 2])));
    });
}

#[test]
fn a_filter_keeps_the_rows_at_the_edges_of_batches() {
    with_events(|engine, _| {
        for (test, count) in [
            ("id >= 8191 AND id <= 8192", 2),
            ("id > 8191 AND id < 16384", 8_192),
            ("id = 29999", 1),
            ("id < 0", 0),
            ("day BETWEEN DATE '2024-04-15' AND DATE '2024-07-15'", 10_000),
            ("day < DATE '2024-02-01' OR day > DATE '2024-12-01'", 5_000),
            ("score IS NULL AND id < 35", 3),
        ] {
            assert_eq!(
                ids(engine, &format!("SELECT count(*) FROM t WHERE {test}")),
                [count],
                "{test}"
            );
        }
    });
}

#[test]
fn a_median_follows_its_window() {
    with_events(|engine, events| {
        let doubled = |frame: &[Event]| {
            let mut scores = Vec::from_iter(frame.iter().filter_map(|it| it.score));
            scores.sort_unstable();
            Some(scores.get(scores.len() / 2)? + scores[(scores.len() - 1) / 2])
        };
        for (start, back) in [("UNBOUNDED", ROWS as usize), ("5", 5)] {
            let sql = format!(
                "SELECT 2 * median(score) OVER (ORDER BY id ROWS {start} PRECEDING) FROM t ORDER BY id"
            );
            let found = numbers(engine, &sql).concat();
            for at in (0..60).chain([8_191, 8_192, 29_999]) {
                assert_eq!(
                    found[at],
                    doubled(&events[at.saturating_sub(back)..=at]),
                    "{sql}: {at}"
                );
            }
        }
    });
}

#[test]
fn a_weekday_is_that_of_each_unsorted_time() {
    // 1 January 2024 was a Monday. Only days from the tenth on have no space in `%e`.
    let day = |at: i64| if at % 2 == 0 { 10 + at * 7 % 22 } else { 31 + 10 + at % 19 };
    let line = |at: i64| {
        let (month, of_month) = if day(at) > 31 { (2, day(at) - 31) } else { (1, day(at)) };
        format!("{at},2024-0{month}-{of_month} {:02}:{:02}:30\n", at % 24, at % 59)
    };
    let file = format!("id,seen\n{}", String::from_iter((0..ROWS).map(line)));
    with_engine(&[("t", &file)], |engine| {
        let part =
            |form| format!("SELECT CAST(to_char(seen, '{form}') AS BIGINT) FROM t ORDER BY id");
        assert_eq!(
            ids(engine, &part("%u")),
            Vec::from_iter((0..ROWS).map(|at| (day(at) - 1) % 7 + 1))
        );
        assert_eq!(
            ids(engine, &part("%e")),
            Vec::from_iter((0..ROWS).map(|at| (day(at) - 1) % 31 + 1))
        );
    });
}
