//! Makes up a world's cells.

use anyhow::{Context, Result, bail};
use asktab_protocol::{ColumnRef, Link};
use chrono::{NaiveDate, TimeDelta};
use oorandom::Rand32;

use crate::world::{ColumnSpec, World, seeded};

const ROWS: usize = 120;
/// Of a table that others refer to.
const FEWER_ROWS: usize = 36;
const BLANK_SHARE: f32 = 0.15;
const OTHER_VALUES: u32 = 40;

pub struct Cells {
    /// By table, column and row.
    pub tables: Vec<Vec<Vec<String>>>,
    pub links: Vec<Link>,
}

pub fn generate(world: &World) -> Result<Cells> {
    let mut random = seeded(&world.title);
    let mut cells = Cells { tables: Vec::new(), links: Vec::new() };
    for table in &world.tables {
        let mut all = world.tables.iter().flat_map(|it| &it.columns);
        let prefix = format!("{}.", table.name);
        let is_referred = all.any(|it| it.kind == "ref" && it.values.starts_with(&prefix));
        let count = if is_referred { FEWER_ROWS } else { ROWS };
        cells.tables.push(Vec::new());
        for column in &table.columns {
            let own = ColumnRef::new(&table.name, &column.headers[0]);
            let values = match column.kind.as_str() {
                "ref" => referred(world, &mut cells, own.clone(), column, count, &mut random),
                _ => (0..count).map(|row| cell(column, row, &mut random)).collect(),
            };
            let mut values = values.with_context(|| format!("{}.{}", own.table, own.column))?;
            for value in values.iter_mut().skip(count / 2).filter(|_| column.has_blanks) {
                if random.rand_float() < 2.0 * BLANK_SHARE {
                    value.clear();
                }
            }
            cells.tables.last_mut().expect("it was just added").push(values);
        }
    }
    Ok(cells)
}

fn referred(
    world: &World,
    cells: &mut Cells,
    from: ColumnRef,
    column: &ColumnSpec,
    count: usize,
    random: &mut Rand32,
) -> Result<Vec<String>> {
    let mut earlier = world.tables.iter().zip(&cells.tables).flat_map(|(table, cells)| {
        table
            .columns
            .iter()
            .zip(cells)
            .map(|it| (ColumnRef::new(&table.name, &it.0.headers[0]), it.1))
    });
    let found = earlier.find(|(at, _)| format!("{}.{}", at.table, at.column) == column.values);
    let (to, keys) = found.context("it refers to no earlier column")?;
    // Some keys are left out, so that "with no orders" has an answer.
    let pick = |_| keys[random.rand_range(0..keys.len() as u32 * 5 / 6) as usize].clone();
    let values = (0..count).map(pick).collect();
    cells.links.push(Link { from, to });
    Ok(values)
}

fn cell(column: &ColumnSpec, row: usize, random: &mut Rand32) -> Result<String> {
    let listed = Vec::from_iter(column.values.split('|').map(str::trim));
    let any = |random: &mut Rand32| listed[random.rand_range(0..listed.len() as u32) as usize];
    Ok(match column.kind.as_str() {
        "key" => format!("{}{}", column.values, row + 1),
        "repeat" => format!("{}{}", column.values, row * 2 / 5 + 1),
        "one" | "many" | "each" | "text" if row < listed.len() => listed[row].to_owned(),
        "one" => any(random).to_owned(),
        "many" if random.rand_float() < 0.45 => any(random).to_owned(),
        "many" => other(listed[0], random.rand_range(0..OTHER_VALUES)),
        "each" => other(listed[0], row as u32),
        "text" => format!("{} {} {}", any(random), any(random), other(listed[0], row as u32)),
        "amount" | "level" | "stock" | "year" => number(&column.values, random)?,
        "date" | "datetime" => {
            let (first, last) = column.values.split_once("..").context("it has no range")?;
            let [first, last] = [first, last].map(|it| it.trim().parse::<NaiveDate>());
            let (first, last) = (first?, last?);
            let share = if row < 2 { row as f32 } else { random.rand_float() };
            let day = first + TimeDelta::days(((last - first).num_days() as f32 * share) as i64);
            match column.kind.as_str() {
                "date" => day.to_string(),
                _ => {
                    format!("{day} {:02}:{:02}", random.rand_range(6..24), random.rand_range(0..60))
                }
            }
        }
        unknown => bail!("there is no kind `{unknown}`"),
    })
}

fn number(range: &str, random: &mut Rand32) -> Result<String> {
    let (low, high) = range.split_once("..").context("it has no range")?;
    let sign = if high.ends_with('%') { "%" } else { "" };
    let ends = [low, high].map(|it| it.trim().trim_end_matches('%'));
    let decimals =
        ends.iter().filter_map(|it| Some(it.split_once('.')?.1.len())).max().unwrap_or(0);
    let (low, high) = (ends[0].parse::<f64>()?, ends[1].parse::<f64>()?);
    Ok(format!("{:.decimals$}{sign}", low + (high - low) * f64::from(random.rand_float())))
}

/// A made-up value in the script of `like`, another for each number.
fn other(like: &str, number: u32) -> String {
    if let Ok(whole) = like.parse::<u64>() {
        return format!("{:0width$}", whole + 7 * u64::from(number + 1), width = like.len());
    }
    let syllables = match () {
        () if like.contains(asktab_text::is_ideograph) => ["蔚", "澜", "岚", "栖", "穹", "珀"],
        () if asktab_text::is_cyrillic(like) => ["вэл", "жур", "цим", "фок", "шев", "зун"],
        () => ["vel", "zor", "quin", "jax", "mub", "fyr"],
    };
    [1, 6, 36].map(|place| syllables[(number / place % 6) as usize]).concat()
}
