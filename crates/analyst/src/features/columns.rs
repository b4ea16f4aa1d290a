//! What each column is to a search: a number, a label, a key or a date.

use asktab_protocol::{Column, ColumnType, Distribution, Failure, Rollup, Table, Value};
use asktab_query::sql::{self, Comparator, Function, Operator, Sql, int};
use asktab_text::{fold, split_at_capitals, words};

use super::probes::{self, count_where};
use crate::Database;

const MOST_LABELS: u64 = 1_000;
/// Whole numbers within this span may be codes.
const CODE_SPAN: i64 = 7;
/// With fewer different values, numbers may all look like dates by chance.
const FEWEST_DAYS: u64 = 20;

const KEY_WORDS: [&str; 9] = ["id", "key", "uuid", "guid", "ид", "code", "код", "коды", "kode"];
const KEY_ENDINGS: [&str; 4] = ["编号", "代码", "号码", "单号"];
const BIRTH: [&str; 7] = ["birth", "dob", "born", "рожд", "туған", "lahir", "出生"];
const START: [&str; 17] = [
    "sign",
    "join",
    "regist",
    "open",
    "since",
    "hire",
    "creat",
    "start",
    "first",
    "регистр",
    "откры",
    "начал",
    "тіркел",
    "daftar",
    "gabung",
    "注册",
    "入职",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Number,
    Label,
    Key,
    Moment(Form),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    Date,
    Time,
    /// A whole number: 930705, or 19930705.
    Digits {
        has_century: bool,
    },
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Usable {
    pub column: Column,
    pub kind: Kind,
}

/// The year, the month and the day of a number such as 19930705.
fn date_parts(number: &Sql) -> [Sql; 3] {
    let above = |digits: i64| sql::call("div", [number.clone(), int(digits)]);
    [above(10_000), sql::remainder(above(100), int(100)), sql::remainder(number.clone(), int(100))]
}

pub(super) fn days_between(from: Sql, to: Sql) -> Sql {
    sql::call("date_diff", [sql::text("day"), from, to])
}

fn name_words(name: &str) -> Vec<String> {
    words(&split_at_capitals(name)).into_iter().map(|it| it.folded).collect()
}

pub(super) fn is_only_a_key_word(name: &str) -> bool {
    name_words(name).iter().all(|it| KEY_WORDS.contains(&it.as_str()))
}

impl Usable {
    pub async fn of(
        database: &impl Database,
        table: &Table,
        column: &Column,
        is_linked: bool,
    ) -> Result<Option<Self>, Failure> {
        let (stats, parts) = (&column.stats, name_words(&column.name));
        let is_key_named = [parts.first(), parts.last()]
            .into_iter()
            .flatten()
            .any(|it| KEY_WORDS.contains(&it.as_str()))
            || KEY_ENDINGS.iter().any(|it| column.name.ends_with(it));
        let span = stats.max.as_f64().zip(stats.min.as_f64()).map(|(max, min)| max - min + 1.0);
        let is_serial = stats.unique && span == Some(table.row_count as f64);
        let is_few = |most| stats.distinct.is_some_and(|it| it <= most);
        let kind = match column.kind {
            _ if stats.blanks >= table.row_count || stats.is_prose => return Ok(None),
            ColumnType::Date => Kind::Moment(Form::Date),
            ColumnType::Datetime => Kind::Moment(Form::Time),
            ColumnType::Boolean => Kind::Label,
            ColumnType::Text
                if is_linked
                    || stats.unique
                    || !is_few(MOST_LABELS)
                    || (is_key_named && !is_few(12)) =>
            {
                Kind::Key
            }
            ColumnType::Text => Kind::Label,
            ColumnType::Number
                if stats.whole
                    && (is_linked
                        || is_serial
                        || (is_key_named && !is_few(CODE_SPAN as u64))
                        || column.rollup == Some(Rollup::None)) =>
            {
                Kind::Key
            }
            ColumnType::Number => Kind::Number,
        };
        let usable = Self { column: column.clone(), kind };
        Ok(Some(match kind {
            Kind::Number => usable.read_digits(database, table).await?,
            _ => usable,
        }))
    }

    /// Takes numbers for dates where every one of them is a day of some month.
    async fn read_digits(self, database: &impl Database, table: &Table) -> Result<Self, Failure> {
        let stats = &self.column.stats;
        let form = match (&stats.min, &stats.max) {
            _ if stats.distinct.is_some_and(|it| it < FEWEST_DAYS) => return Ok(self),
            (Value::Int(10_101..), Value::Int(..=991_231)) => Form::Digits { has_century: false },
            (Value::Int(19_000_101..), Value::Int(..=21_001_231)) => {
                Form::Digits { has_century: true }
            }
            _ => return Ok(self),
        };
        let [year, month, day] = date_parts(&probes::own(self.name()));
        let is = |value: Sql, numbers: &[i64]| {
            sql::one_of(value, numbers.iter().copied().map(int).collect())
        };
        let february =
            sql::case([(is(sql::remainder(year, int(4)), &[0]), int(29))], Some(int(28)));
        let lengths =
            [(is(month.clone(), &[2]), february), (is(month.clone(), &[4, 6, 9, 11]), int(30))];
        let bounds = [(month.clone(), int(12)), (day, sql::case(lengths, Some(int(31))))];
        let faults = bounds.into_iter().flat_map(|(part, last)| {
            [
                sql::compare(part.clone(), Comparator::Less, int(1)),
                sql::compare(part, Comparator::Greater, last),
            ]
        });
        let counts = sql::any(faults)
            .map(count_where)
            .into_iter()
            .chain([Function::count_distinct(month).into()]);
        let counts = probes::run(database, probes::from(&table.name), counts).await?.head.concat();
        let are_dates = matches!(counts[..], [Value::Int(0), Value::Int(2..)]);
        Ok(if are_dates { Self { kind: Kind::Moment(form), ..self } } else { self })
    }

    pub fn name(&self) -> &str {
        &self.column.name
    }

    pub fn is_moment(&self) -> bool {
        matches!(self.kind, Kind::Moment(_))
    }

    pub fn sql(&self, alias: &str) -> Sql {
        self.read(sql::column(alias, self.name()))
    }

    fn read(&self, cell: Sql) -> Sql {
        let Kind::Moment(Form::Digits { has_century }) = self.kind else { return cell };
        let [mut year, month, day] = date_parts(&cell);
        if !has_century {
            let since = sql::remainder(sql::arithmetic(year, Operator::Plus, int(50)), int(100));
            year = sql::arithmetic(int(1950), Operator::Plus, since);
        }
        sql::call("make_date", [year, month, day])
    }

    /// Its last day, as SQL and as it is shown.
    pub fn latest(&self) -> (Sql, String) {
        let max = &self.column.stats.max;
        match max.as_str().and_then(|it| it.get(..10)) {
            Some(day) => (sql::date(day), day.to_owned()),
            None => (self.read(asktab_sql::literal_of(max)), max.to_string()),
        }
    }

    /// The commonest values, where it has few enough to tell rows apart by.
    pub fn values(&self) -> Vec<Value> {
        let stats = &self.column.stats;
        match (self.kind, &stats.distribution, &stats.min, &stats.max) {
            _ if self.column.kind == ColumnType::Boolean => {
                vec![Value::Bool(true), Value::Bool(false)]
            }
            (Kind::Label, Distribution::Top(top), ..) => {
                top.iter().map(|it| it.0.as_str().into()).collect()
            }
            (Kind::Number, _, Value::Int(min), Value::Int(max))
                if max.saturating_sub(*min) < CODE_SPAN =>
            {
                (*min..=*max).map(Value::Int).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Whether rows share its values often enough for a value to say something.
    pub fn makes_groups(&self, rows: u64) -> bool {
        matches!(self.kind, Kind::Label | Kind::Key)
            && self.column.stats.distinct.is_some_and(|it| it > 1 && it * 10 <= rows)
    }

    fn mentions(&self, starts: &[&str]) -> bool {
        let parts = name_words(self.name());
        starts.iter().any(|start| {
            parts.iter().any(|it| it.starts_with(&fold(start)))
                || (!start.is_ascii() && self.name().contains(start))
        })
    }

    pub fn is_birth(&self) -> bool {
        self.mentions(&BIRTH)
    }

    /// A sign-up or an opening, which most of a row's events follow by nature.
    pub fn is_start(&self) -> bool {
        self.mentions(&START)
    }
}

/// The date at which a row came to be: of those with the fewest blanks the earliest, a start last.
pub(super) fn clock(columns: &[Usable]) -> Option<&Usable> {
    let dates = columns.iter().filter(|it| it.is_moment() && !it.is_birth());
    dates.min_by_key(|it| (it.column.stats.blanks, it.is_start(), it.column.stats.min.to_string()))
}
