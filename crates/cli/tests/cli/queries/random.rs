//! Random queries over random linked tables, against an evaluator that goes row by row.
//!
//! The evaluator shares nothing with the compiler: it has its own form of a query, and writes the text.

use std::collections::{BTreeMap, BTreeSet};

use asktab_analyst::Database;
use asktab_protocol::{ColumnRef, Link, Row, Value};
use oorandom::Rand32;

use super::are_same;
use crate::support::Folder;
use crate::support::desk::Desk;
use crate::support::twins::with_stack;

const ROUNDS: u64 = 12;
const QUERIES: usize = 20;

/// A table's name, and the table that it looks up. They form a tree with two branches that fan out.
const TABLES: [(&str, Option<usize>); 5] = [
    ("zones", None),
    ("shops", Some(0)),
    ("orders", Some(1)),
    ("parts", Some(2)),
    ("bills", Some(1)),
];

/// Every cell is a small number, or blank. A row is its key, the key it points at, a kind and an amount.
type Cells = [Option<i64>; 4];
type Data = Vec<Vec<Cells>>;
/// A table, and a place in its cells.
type Column = (usize, usize);
/// The row of each table, where there is one.
type Joined = [Option<usize>; TABLES.len()];
const KEY: usize = 0;
const PARENT: usize = 1;
const KIND: usize = 2;
const AMOUNT: usize = 3;

enum Test {
    Above(Column, i64),
    Is(Column, i64),
    Blank(Column),
    AboveOwnAverage(Column),
    Has(usize, Box<Test>),
    Not(Box<Test>),
    Both(Box<[Test; 2]>),
    Either(Box<[Test; 2]>),
}

enum Figure {
    Rows(usize),
    Distinct(Column),
    Of(&'static str, usize),
    Where(Box<Figure>, Test),
    Share(Box<Figure>),
    MostPer(Box<Figure>, Column),
}

struct Asked {
    root: usize,
    keys: Vec<Column>,
    figures: Vec<Figure>,
    filter: Option<Test>,
    keeps_top: bool,
}

fn name((table, place): Column) -> String {
    format!("{}_{}", ["key", "parent", "kind", "amount"][place], TABLES[table].0)
}

fn ancestors(table: usize) -> Vec<usize> {
    std::iter::successors(Some(table), |it| TABLES[*it].1).collect()
}

/// The tables on the way from one to another, both included.
fn way(from: usize, to: usize) -> Vec<usize> {
    let (up, down) = (ancestors(from), ancestors(to));
    let shared = up.iter().position(|it| down.contains(it)).unwrap();
    let below = down.iter().take_while(|it| **it != up[shared]);
    up[..=shared].iter().chain(Vec::from_iter(below).into_iter().rev()).copied().collect()
}

struct Dice(Rand32);

impl Dice {
    fn below(&mut self, count: usize) -> usize {
        self.0.rand_range(0..count as u32) as usize
    }

    fn data(&mut self) -> Data {
        let sizes =
            [3, 4 + self.below(3), 8 + self.below(12), 5 + self.below(20), 3 + self.below(8)];
        let rows = |(table, size): (usize, usize)| {
            // One key too many, so that some point at nothing.
            let parents = TABLES[table].1.map_or(1, |it| sizes[it] + 1);
            let row = |key| {
                let mut cell =
                    |count| (key == 0 || self.below(7) > 0).then(|| self.below(count) as i64 + 2);
                [Some(key as i64 + 2), cell(parents), cell(3), cell(9)]
            };
            Vec::from_iter((0..size).map(row))
        };
        sizes.into_iter().enumerate().map(rows).collect()
    }

    fn test(&mut self, root: usize, depth: usize) -> Test {
        let near = ancestors(root);
        let table = near[self.below(near.len())];
        let other = (root + 1 + self.below(TABLES.len() - 1)) % TABLES.len();
        match self.below(if depth == 0 { 4 } else { 9 }) {
            0 => Test::Above((table, AMOUNT), self.below(9) as i64),
            1 => Test::Is((table, KIND), self.below(3) as i64 + 2),
            2 => Test::Blank((table, KIND)),
            3 => Test::AboveOwnAverage((root, AMOUNT)),
            4 => Test::Has(other, Box::new(self.test(other, 0))),
            5 | 6 => Test::Not(Box::new(self.test(root, depth - 1))),
            7 => Test::Both(Box::new([(); 2].map(|()| self.test(root, depth - 1)))),
            _ => Test::Either(Box::new([(); 2].map(|()| self.test(root, depth - 1)))),
        }
    }

    fn figure(&mut self, root: usize) -> Figure {
        let table = if self.below(2) == 0 { root } else { self.below(TABLES.len()) };
        let mut figure = match self.below(6) {
            0 => Figure::Rows(table),
            1 => Figure::Distinct((table, KIND)),
            nth => Figure::Of(["sum", "sum", "avg", "max"][nth - 2], table),
        };
        if self.below(4) == 0 {
            figure = Figure::Where(Box::new(figure), self.test(root, 1));
        }
        match self.below(8) {
            0 => Figure::Share(Box::new(figure)),
            1 => Figure::MostPer(Box::new(figure), (self.below(TABLES.len()), KIND)),
            _ => figure,
        }
    }

    fn query(&mut self) -> Asked {
        let root = self.below(TABLES.len());
        let keys =
            BTreeSet::from_iter((0..=self.below(2)).map(|_| (self.below(TABLES.len()), KIND)));
        Asked {
            root,
            keys: keys.into_iter().collect(),
            figures: (0..=self.below(3)).map(|_| self.figure(root)).collect(),
            filter: (self.below(2) == 0).then(|| self.test(root, 2)),
            keeps_top: self.below(5) == 0,
        }
    }
}

/// Writes a query, with these names for the tables.
struct Writer<'a>(&'a [String]);

impl Writer<'_> {
    fn test(&self, test: &Test) -> String {
        match test {
            Test::Above(column, least) => format!("{} > {least}", name(*column)),
            Test::Is(column, value) => format!("{} = {value}", name(*column)),
            Test::Blank(column) => format!("{} is blank", name(*column)),
            Test::AboveOwnAverage(own) => {
                format!("{0} > {{avg({0}) by {1}}}", name(*own), name((own.0, KIND)))
            }
            Test::Has(table, test) => format!("has({} where {})", self.0[*table], self.test(test)),
            Test::Not(test) => format!("not ({})", self.test(test)),
            Test::Both(both) => format!("({} and {})", self.test(&both[0]), self.test(&both[1])),
            Test::Either(both) => format!("({} or {})", self.test(&both[0]), self.test(&both[1])),
        }
    }

    fn figure(&self, figure: &Figure) -> String {
        match figure {
            Figure::Rows(table) => format!("count({}.*)", self.0[*table]),
            Figure::Distinct(column) => format!("count({})", name(*column)),
            Figure::Of(function, table) => format!("{function}({})", name((*table, AMOUNT))),
            Figure::Where(of, test) => {
                format!("{} where {})", self.figure(of).trim_end_matches(')'), self.test(test))
            }
            Figure::Share(of) => format!("share({})", self.figure(of)),
            Figure::MostPer(of, column) => {
                format!("max({} per {})", self.figure(of), name(*column))
            }
        }
    }

    fn query(&self, asked: &Asked) -> String {
        let figures = Vec::from_iter(asked.figures.iter().map(|it| self.figure(it))).join(", ");
        let keys = Vec::from_iter(asked.keys.iter().copied().map(name)).join(", ");
        let filter =
            asked.filter.as_ref().map(|it| format!(" where {}", self.test(it))).unwrap_or_default();
        format!(
            "{figures} from {} by {keys}{filter}{}",
            self.0[asked.root],
            if asked.keeps_top { " top 1" } else { "" }
        )
    }
}

struct Evaluator<'a>(&'a Data);

impl Evaluator<'_> {
    fn cell(&self, row: &Joined, (table, place): Column) -> Option<i64> {
        self.0[table][row[table]?][place]
    }

    /// The row beside each row that it leads to in another table, or alone where it leads to none.
    fn extended(&self, row: Joined, from: usize, to: usize, done: &[usize]) -> Vec<Joined> {
        let mut rows = vec![row];
        for pair in way(from, to).windows(2).filter(|it| !done.contains(&it[1])) {
            let (near, far) = (pair[0], pair[1]);
            let (own, other) =
                if TABLES[near].1 == Some(far) { (PARENT, KEY) } else { (KEY, PARENT) };
            let step = |row: Joined| {
                let key = self.cell(&row, (near, own));
                let mut met = Vec::new();
                for at in (0..self.0[far].len())
                    .filter(|at| key.is_some() && self.0[far][*at][other] == key)
                {
                    met.push(std::array::from_fn(|it| if it == far { Some(at) } else { row[it] }));
                }
                if met.is_empty() { vec![row] } else { met }
            };
            rows = rows.into_iter().flat_map(step).collect();
        }
        rows
    }

    fn alone(table: usize, row: usize) -> Joined {
        std::array::from_fn(|it| (it == table).then_some(row))
    }

    fn passes(&self, test: &Test, table: usize, row: usize) -> bool {
        let reached = |other| self.extended(Self::alone(table, row), table, other, &[]);
        let cell = |column: &Column| self.cell(&reached(column.0)[0], *column);
        match test {
            Test::Above(column, least) => cell(column).is_some_and(|it| it > *least),
            Test::Is(column, value) => cell(column) == Some(*value),
            Test::Blank(column) => cell(column).is_none(),
            Test::AboveOwnAverage(column) => {
                let peers = self.0[table].iter().filter(|it| it[KIND] == self.0[table][row][KIND]);
                let amounts = Vec::from_iter(peers.filter_map(|it| it[AMOUNT]));
                cell(column).is_some_and(|it| it * amounts.len() as i64 > amounts.iter().sum())
            }
            Test::Has(other, test) => reached(*other)
                .iter()
                .filter_map(|it| it[*other])
                .any(|it| self.passes(test, *other, it)),
            Test::Not(test) => !self.passes(test, table, row),
            Test::Both(both) => both.iter().all(|it| self.passes(it, table, row)),
            Test::Either(both) => both.iter().any(|it| self.passes(it, table, row)),
        }
    }

    fn groups(
        &self,
        rows: &[Joined],
        keys: &[Column],
    ) -> BTreeMap<Vec<(bool, Option<i64>)>, Vec<Joined>> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for row in rows {
            // Blanks sort last.
            let key = keys.iter().map(|it| self.cell(row, *it)).map(|it| (it.is_none(), it));
            groups.entry(key.collect()).or_default().push(*row);
        }
        groups
    }

    fn figure(
        &self,
        figure: &Figure,
        root: usize,
        group: &[Joined],
        all: &[Joined],
    ) -> Option<f64> {
        let counted = |table: usize| BTreeSet::from_iter(group.iter().filter_map(|it| it[table]));
        match figure {
            Figure::Rows(table) => Some(counted(*table).len() as f64),
            Figure::Distinct(column) => Some(
                BTreeSet::from_iter(group.iter().filter_map(|it| self.cell(it, *column))).len()
                    as f64,
            ),
            Figure::Of(function, table) => {
                let amounts = Vec::from_iter(
                    counted(*table).iter().filter_map(|it| self.0[*table][*it][AMOUNT]),
                );
                let sum = amounts.iter().sum::<i64>() as f64;
                match *function {
                    "sum" => Some(sum),
                    "avg" => (!amounts.is_empty()).then(|| sum / amounts.len() as f64),
                    _ => amounts.iter().max().map(|it| *it as f64),
                }
            }
            Figure::Where(of, test) => {
                let passing =
                    group.iter().copied().filter(|it| self.passes(test, root, it[root].unwrap()));
                self.figure(of, root, &Vec::from_iter(passing), all)
            }
            Figure::Share(of) => {
                let whole = self.figure(of, root, all, all).filter(|it| *it != 0.0)?;
                Some(100.0 * self.figure(of, root, group, all)? / whole)
            }
            Figure::MostPer(of, column) => {
                let finer =
                    self.groups(group, &[*column]).into_iter().filter(|it| it.0[0].1.is_some());
                finer.filter_map(|it| self.figure(of, root, &it.1, all)).reduce(f64::max)
            }
        }
    }

    fn rows(&self, asked: &Asked) -> Vec<Row> {
        let root = asked.root;
        let passes =
            |row: &usize| asked.filter.as_ref().is_none_or(|it| self.passes(it, root, *row));
        let mut all =
            Vec::from_iter((0..self.0[root].len()).filter(passes).map(|it| Self::alone(root, it)));
        let mut done = vec![root];
        for table in 0..TABLES.len() {
            all = all.into_iter().flat_map(|it| self.extended(it, root, table, &done)).collect();
            done.extend(way(root, table));
        }
        let row = |(key, group): (Vec<(bool, Option<i64>)>, Vec<Joined>)| {
            let figures = asked.figures.iter().map(|it| self.figure(it, root, &group, &all));
            let cells = key.into_iter().map(|it| it.1.map(|it| it as f64)).chain(figures);
            Row::from_iter(cells.map(|it| it.map_or(Value::Null, Value::Float)))
        };
        let mut rows = Vec::from_iter(self.groups(&all, &asked.keys).into_iter().map(row));
        let ranked = |row: &Row| row.last().and_then(Value::as_f64);
        let best = rows.iter().filter_map(ranked).reduce(f64::max);
        rows.retain(|it| !asked.keeps_top || (best.is_some() && ranked(it) == best));
        rows
    }
}

/// The data under these names, with just its own links, and beside it any `others`.
fn loaded(data: &Data, names: &[String], others: &[(&str, &str)]) -> Desk {
    let mut files = Vec::from_iter(others.iter().map(|it| (it.0.to_owned(), it.1.to_owned())));
    for (table, rows) in data.iter().enumerate() {
        let header = [KEY, PARENT, KIND, AMOUNT].map(|it| name((table, it))).join(",");
        let lines = rows
            .iter()
            .map(|row| row.map(|it| it.map(|it| it.to_string()).unwrap_or_default()).join(","));
        files.push((
            format!("{}.csv", names[table]),
            Vec::from_iter([header].into_iter().chain(lines)).join("\n"),
        ));
    }
    let folder = files.iter().fold(Folder::new(), |folder, (name, text)| folder.with(name, text));
    let mut desk = Desk::new(&folder, &Vec::from_iter(files.iter().map(|it| it.0.as_str())));
    desk.files.catalog().links.into_iter().for_each(|it| desk.profile.set_link(it, false));
    for (table, parent) in TABLES.iter().enumerate().filter_map(|(at, it)| Some((at, it.1?))) {
        let at = |table: usize, place| ColumnRef::new(&names[table], name((table, place)));
        desk.profile.set_link(Link { from: at(table, PARENT), to: at(parent, KEY) }, true);
    }
    desk
}

fn compare(
    rounds: std::ops::Range<u64>,
    names: &[String],
    others: &[(&str, &str)],
    says_table: bool,
) {
    let mut compared = 0;
    for seed in rounds {
        let mut dice = Dice(Rand32::new(seed));
        let data = dice.data();
        let mut desk = loaded(&data, names, others);
        for _ in 0..QUERIES {
            let mut asked = dice.query();
            if !says_table {
                asked.figures = vec![Figure::Of("sum", asked.root), Figure::Of("avg", asked.root)];
            }
            let mut text = Writer(names).query(&asked);
            if !says_table {
                text = text.replacen(&format!(" from {}", names[asked.root]), "", 1);
            }
            let (answer, expected) = (desk.run_query(&text), Evaluator(&data).rows(&asked));
            let result =
                answer.result.unwrap_or_else(|| panic!("seed {seed}: {text}\n{}", answer.text));
            assert!(
                are_same(&result.head, &expected),
                "seed {seed}: {text}\n{:?}\n{expected:?}\n{}",
                result.head,
                result.sql
            );
            compared += usize::from(!expected.is_empty());
        }
    }
    assert!(compared > QUERIES);
}

#[test]
fn the_compiler_agrees_with_the_evaluator() {
    with_stack(|| compare(0..ROUNDS, &TABLES.map(|it| it.0.to_owned()), &[], true));
}

#[test]
fn no_total_changes_with_a_files_name_or_beside_an_unrelated_table() {
    // Named like columns, like one another, and like the compiler's own `WITH` tables.
    let names = ["kind_shops", "orders", "groups", "amount_orders", "stacked"].map(str::to_owned);
    let others = [
        ("budget.csv", "Kind,Amount,Revenue\nx,100,5\ny,250,7\n"),
        ("found.csv", "Store\nBath\nYork\n"),
    ];
    with_stack(|| compare(0..3, &names, &others, false));
}
