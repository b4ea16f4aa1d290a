//! A browser compiles each function when it is first called, and again, faster, once it has run
//! for a while. Work on a made-up table gets that done while a person is still choosing a file.

use std::io::Cursor;

use asktab_protocol::{Failure, Query, ResultSet};

use crate::Engine;

const ROWS: u32 = 20_000;
const QUERY: &str = "SELECT date_trunc('month', day), kind, sum(amount), avg(units), count(*) \
    FROM t WHERE units > 0 GROUP BY 1, 2 ORDER BY 1, 3 DESC";

/// Uses an engine of its own, and leaves nothing behind.
pub fn rehearse() -> Result<ResultSet, Failure> {
    let mut file = String::from("id,day,kind,name,units,amount\n");
    file.extend((0..ROWS).map(|id| {
        let (month, day, kind, units) = (1 + id % 12, 1 + id % 28, id % 5, 1 + id % 9);
        format!("{id},2024-{month:02}-{day:02},kind {kind},name {},{units},{id}.25\n", id % 999)
    }));
    let mut engine = Engine::without_extras();
    engine.load("t", Cursor::new(file))?;
    engine.run(&Query::new(QUERY))
}

#[test]
fn it_gets_as_far_as_a_row_for_each_month_and_kind() {
    assert_eq!(rehearse().unwrap().row_count, 12 * 5);
}
