//! What a table is about, for a report or an analysis: its dates, its figures and its categories.

use asktab_protocol::{Catalog, ColumnRef, ColumnType, Distribution, Language, Table};
use asktab_query::{Expr, Name};

use crate::closing::currency_column;
use crate::inquiry::subject::{telling_columns, usual_clock};
use crate::intent::{Aggregate, Measure};
use crate::lexicon::Pack;
use crate::request::Translator;
use crate::schema::{Figure, Operand, Role, Schema, Scope};
use crate::texts::cues::{Cue, is_header};
use crate::units::measure_unit;
use crate::wording::{capitalised, measure_name, quantity_name};

/// Readings at a moment, which never add up, and those over a time, which do.
const LEVEL_UNITS: [&str; 11] = ["W", "kW", "MW", "Вт", "кВт", "V", "В", "A", "А", "°C", "°F"];
const ENERGY_UNITS: [&str; 4] = ["Wh", "kWh", "MWh", "кВт·ч"];

#[derive(Debug, Clone, PartialEq)]
pub struct Outline {
    /// A column of dates or times.
    pub clock: Option<String>,
    /// The likeliest to matter first.
    pub figures: Vec<Measured>,
    pub categories: Vec<String>,
    /// Where amounts are in several currencies: their column, and the commonest.
    pub currency: Option<(String, String)>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Measured {
    pub name: String,
    pub unit: Option<String>,
    /// The column that it is, if it is one.
    pub column: Option<String>,
    pub figure: Expr,
    pub kind: MeasureKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MeasureKind {
    Total,
    Average,
    Ratio,
}

impl Outline {
    pub fn of(table: &Table, language: Language) -> Self {
        let catalog = Catalog { tables: vec![table.clone()], ..Catalog::default() };
        let (schema, pack) = (Schema::new(&catalog), Pack::of(language));
        let scope = Scope::new(&schema, &catalog.tables[0]);
        let mut fields: Vec<_> =
            scope.fields.iter().filter(|it| it.role.is_measure() && it.range().is_some()).collect();
        fields.sort_by_key(|it| (it.role != Role::Money, !it.role.is_amount()));
        let named =
            ["revenue", "profit", "margin", "ticket"].into_iter().filter_map(|it| scope.figure(it));
        let own = scope.measures.iter().map(|(_, figure)| figure.clone());
        let mut figures: Vec<Measured> = Vec::new();
        for figure in named.chain(fields.iter().map(|it| Figure::Bare(Operand::of(it)))).chain(own)
        {
            let measured = measured(figure, &scope, pack);
            if figures.iter().all(|it| it.figure != measured.figure && it.name != measured.name) {
                figures.push(measured);
            }
        }
        let is_prose = |name: &str| {
            table
                .column(name)
                .is_some_and(|it| it.stats.is_prose || it.stats.unique && table.row_count > 40)
        };
        let currency = currency_column(table).and_then(|column| match &column.stats.distribution {
            Distribution::Top(top) if top.len() > 1 => {
                Some((column.name.clone(), top[0].0.clone()))
            }
            _ => None,
        });
        let clock = usual_clock(&scope)
            .and_then(|at| catalog.column(at))
            .filter(|it| it.kind.is_temporal());
        // A date and a time of day that came apart are also one column, named after both.
        let joined = |date| {
            table.columns.iter().find(|it| {
                it.kind == ColumnType::Datetime && it.name.starts_with(&format!("{date} "))
            })
        };
        let clock = clock.map(|it| joined(&it.name).unwrap_or(it));
        Self {
            clock: clock.map(|it| it.name.clone()),
            categories: telling_columns(&scope)
                .into_iter()
                .map(|it| it.column.clone())
                .filter(|it| !is_prose(it))
                .collect(),
            figures,
            currency,
        }
    }
}

fn measured(figure: Figure, scope: &Scope, pack: &Pack) -> Measured {
    let catalog = scope.schema.catalog;
    let (measure, name, column, kind) = match figure {
        Figure::Settled(measure) => {
            (measure.clone(), measure_name(&measure, pack), None, MeasureKind::Ratio)
        }
        Figure::Bare(Operand { quantity, role }) => {
            let field = if let [at] = quantity.columns()[..] {
                scope.field(at).filter(|it| Operand::of(it).quantity == quantity)
            } else {
                None
            };
            let adds_up = match field.and_then(|it| it.column.unit.as_deref()) {
                Some(unit) if LEVEL_UNITS.contains(&unit) => false,
                Some(unit)
                    if ENERGY_UNITS.contains(&unit)
                        && field.is_some_and(|it| it.column.rollup.is_none()) =>
                {
                    true
                }
                // Money in and money out, told apart by another column, make no total.
                _ => {
                    (role.is_amount() || field.is_some_and(|it| it.is_tally()))
                        && !field.is_some_and(|it| {
                            scope.is_ledger(&it.at) && it.range().is_some_and(|it| it.0 >= 0.0)
                        })
                }
            };
            let (aggregate, kind) = if adds_up {
                (Aggregate::Sum, MeasureKind::Total)
            } else {
                (Aggregate::Average, MeasureKind::Average)
            };
            let name = quantity_name(&quantity, pack);
            (Measure::Of(aggregate, quantity), name, field.map(|it| it.at.column.clone()), kind)
        }
    };
    Measured {
        name: column.clone().unwrap_or_else(|| capitalised(&name)),
        unit: measure_unit(&measure, catalog),
        figure: Translator::new(catalog, &scope.table.name).measure(&measure),
        column,
        kind,
    }
}

/// What an analysis of a table's figures can draw on, also in the tables that it looks up.
#[derive(Debug, Clone, PartialEq)]
pub struct Aspects {
    pub clock: Option<Name>,
    pub has_other_clocks: bool,
    /// Those with the fewest values first.
    pub categories: Vec<Name>,
    /// Amounts of one row.
    pub revenue: Option<Expr>,
    pub profit: Option<Expr>,
    pub units: Option<Expr>,
}

impl Aspects {
    pub fn of(table: &Table, catalog: &Catalog) -> Self {
        let (schema, translator) = (Schema::new(catalog), Translator::new(catalog, &table.name));
        let scope = Scope::new(&schema, table);
        let name = |at: &ColumnRef| {
            if scope.owns(at) { Name::plain(&at.column) } else { Name::of(&at.table, &at.column) }
        };
        let amount = |concept| Some(translator.quantity(&scope.figure(concept)?.bare()?.quantity));
        Self {
            clock: usual_clock(&scope).map(name),
            has_other_clocks: scope.clocks().len() > 1,
            categories: telling_columns(&scope).into_iter().map(name).collect(),
            revenue: amount("revenue"),
            profit: amount("profit"),
            units: amount("quantity"),
        }
    }
}

/// The columns of a table of a security's prices.
#[derive(Debug, Clone, PartialEq)]
pub struct Quotes {
    pub clock: String,
    pub close: String,
    pub unit: Option<String>,
    pub volume: Option<String>,
    /// Which security a row is of, where there are several.
    pub security: Option<String>,
}

impl Quotes {
    pub fn of(table: &Table) -> Option<Self> {
        let of_kind = |kind: ColumnType| table.columns.iter().filter(move |it| it.kind == kind);
        let name = |column: &&asktab_protocol::Column| crate::schema::Name::new(&column.name);
        let clock = table.columns.iter().find(|it| it.kind.is_temporal())?;
        let security = of_kind(ColumnType::Text)
            .find(|it| is_header(Cue::Security, &it.name) && it.stats.distinct != Some(1));
        let is_one_series = clock.stats.unique
            || clock.stats.distinct.is_some_and(|it| 20 * it >= 19 * table.row_count);
        let is_bare_price = |column: &&asktab_protocol::Column| {
            name(column).is("price")
                && is_one_series
                && of_kind(ColumnType::Number)
                    .all(|it| it == *column || name(&it).mentions("volume"))
        };
        let close = of_kind(ColumnType::Number)
            .find(|it| is_header(Cue::Closing, &it.name))
            .or_else(|| of_kind(ColumnType::Number).find(is_bare_price))?;
        // Stacked files are told apart by a column of any name.
        let security = security
            .or_else(|| of_kind(ColumnType::Text).find(|it| it.stats.distinct > Some(1)))
            .filter(|_| !is_one_series);
        (is_one_series || security.is_some() || clock.kind == ColumnType::Datetime).then(|| Self {
            clock: clock.name.clone(),
            close: close.name.clone(),
            unit: close.unit.clone(),
            volume: of_kind(ColumnType::Number)
                .find(|it| name(it).mentions("volume"))
                .map(|it| it.name.clone()),
            security: security.map(|it| it.name.clone()),
        })
    }
}
