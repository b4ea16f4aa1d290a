//! What a column is for, judged by its name, type and profile.

use asktab_protocol::{
    Column, ColumnRef, ColumnType, Distribution, Language, Rollup, Table, Value,
};
use asktab_text::{Word, fold, is_country, words};
use chrono::NaiveDate;

use super::{Name, Role};
use crate::intent::{Grain, Period};
use crate::lexicon::{CONCEPTS, Concept, ConceptRole, Keyword, Pack};

const CURRENCY_SIGNS: [char; 6] = ['$', '€', '£', '₸', '₽', '¥'];
/// A column of numbers with no more values than this can serve as categories.
const MOST_CATEGORIES: u64 = 20;
const MOST_UNITS: f64 = 10_000.0;

#[derive(Debug)]
pub struct Field<'a> {
    pub at: ColumnRef,
    pub column: &'a Column,
    pub table: &'a Table,
    pub name: Name,
    pub synonyms: Vec<Name>,
    pub role: Role,
}

impl PartialEq for Field<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.at == other.at
    }
}

impl<'a> Field<'a> {
    pub(super) fn new(table: &'a Table, table_name: &Name, column: &'a Column) -> Self {
        let mut name = Name::new(&column.name);
        let synonyms: Vec<_> = column.synonyms.iter().map(|synonym| Name::new(synonym)).collect();
        name.concepts
            .extend(synonyms.iter().flat_map(|synonym| super::concepts_named(&synonym.words)));
        if name.concepts.is_empty() {
            let rest = name.without(table_name);
            name.concepts = rest.map(super::concepts_named).unwrap_or_default();
        }
        // A column of text called "Payment" holds the ways to pay.
        if column.kind == ColumnType::Text
            && name.core.len() == name.words.len()
            && name.is("payment")
        {
            name.concepts = vec!["method", "payment"];
        }
        if column.kind == ColumnType::Number
            && name.mentions("amount")
            && name.words.len() == 2
            && name.mentions.iter().any(|it| ["method", "payment"].contains(&it.0))
        {
            name.concepts = vec!["amount", "payment"];
        }
        // Without its own letters, Kazakh «күн», a day, is also «құн», a cost.
        if name.is("date") && name.is("amount") {
            let meant = if column.kind.is_temporal() { "date" } else { "amount" };
            name.concepts = vec![meant];
            name.mentions = vec![(meant, name.core.clone())];
        }
        if column.kind.is_temporal() {
            name.mentions.iter_mut().filter(|it| it.0 == "amount").for_each(|it| it.0 = "date");
        }
        if column.kind == ColumnType::Text {
            name.concepts.retain(|it| CONCEPTS.role(it) != Some(ConceptRole::Money));
        }
        // A bare "Name" that stands on each of an order's lines, with the order's date, is its number.
        let is_dated = |(own, chance): &(String, f64)| {
            *chance < 0.2 && table.column(own).is_some_and(|it| it.kind.is_temporal())
        };
        if name.words.len() == 1
            && name.is("name")
            && table
                .dependencies
                .iter()
                .any(|it| it.key == column.name && it.columns.iter().any(is_dated))
            && crate::closing::top_values(column)
                .first()
                .is_some_and(|it| it.0.ends_with(|it: char| it.is_ascii_digit()))
        {
            name.concepts = vec!["receipt"];
        }
        // An "Area" of text is a part of town.
        if column.kind == ColumnType::Text && name.is("area") {
            name.concepts = vec!["district", "region"];
        }
        let starts_with_time = name.mentions.iter().any(|it| it.0 == "calendar" && it.1.start == 0)
            && (name.language() == Language::Russian || name.words[0].folded.ends_with('s'));
        // "Hours Spent" and «Дней в продаже» are lengths of time, whatever else they mention.
        if column.kind == ColumnType::Number
            && starts_with_time
            && !name.mentions("average")
            && !name.mentions("price")
            && !name.mentions("rate")
        {
            name.mentions.retain(|it| CONCEPTS.role(it.0) != Some(ConceptRole::Money));
            name.concepts.retain(|it| CONCEPTS.role(it) != Some(ConceptRole::Money));
        }
        // "Origin" holds countries, though it does not say so.
        let holds_countries = matches!(&column.stats.distribution, Distribution::Top(top)
            if 2 * top.iter().filter(|(value, _)| is_country(&words(value))).count() > top.len());
        if holds_countries && name.concepts.is_empty() && name.mentions.is_empty() {
            name.concepts.push("country");
        }
        // "Jumlah Dus" is a number of boxes, and "Jumlah Bayar" a sum of money.
        let is_money = |it: &(Concept, _)| CONCEPTS.role(it.0) == Some(ConceptRole::Money);
        if let [(head, words), rest @ ..] = &mut name.mentions[..]
            && name.concepts.is_empty()
            && *head == "amount"
            && super::concepts_named(&name.words[words.clone()]).contains(&"quantity")
            && !rest.iter().any(is_money)
            && column.stats.max.as_f64().is_some_and(|max| max < MOST_UNITS)
        {
            *head = "quantity";
        }
        // Indonesian "Jumlah" is units or money, as its figures show.
        if name.is("quantity") && name.is("amount") {
            let is_units = column.stats.max.as_f64().is_some_and(|max| max < MOST_UNITS);
            let meant = if is_units { "quantity" } else { "amount" };
            name.concepts = vec![meant];
            name.mentions = vec![(meant, name.core.clone())];
        }
        let at = ColumnRef::new(&table.name, &column.name);
        Self { at, column, table, name, synonyms, role: Role::Label }
    }

    pub(super) fn judge_role(&self, table_has_quantity: bool) -> Role {
        match self.column.kind {
            ColumnType::Date | ColumnType::Datetime => Role::Moment,
            ColumnType::Number => {
                match (self.column.rollup, self.number_role(table_has_quantity)) {
                    (Some(Rollup::Sum), role) if !role.is_amount() => Role::Count,
                    (Some(Rollup::Average), _) => Role::Rate,
                    (Some(Rollup::None), _) => Role::Identifier,
                    (_, role) => role,
                }
            }
            _ if self.flag_value(true).is_some() => Role::Flag,
            _ if self.name.head() == Some("id")
                || self.name.is("receipt")
                || (self.name.mentions("id") && self.name.core.len() < self.name.words.len()) =>
            {
                Role::Identifier
            }
            _ => Role::Label,
        }
    }

    fn number_role(&self, table_has_quantity: bool) -> Role {
        let (name, stats) = (&self.name, &self.column.stats);
        let unit = self.column.unit.as_deref().unwrap_or_default();
        if unit == "%" || self.column.name.contains(['%', '/']) || name.mentions("average") {
            return Role::Rate;
        }
        let concepts = name.mentions.iter().map(|it| it.0).chain(name.concepts.iter().copied());
        let role = concepts.filter_map(|concept| CONCEPTS.role(concept)).next();
        let is_currency =
            |word: &Word| Pack::all().iter().any(|it| it.means(&word.folded, Keyword::Currency));
        let within = |low, high| self.range().is_none_or(|(min, max)| low <= min && max <= high);
        match role {
            Some(ConceptRole::Rate) => Role::Rate,
            _ if name.mentions("count") => Role::Count,
            Some(ConceptRole::Money) => Role::Money,
            Some(ConceptRole::Count) => Role::Count,
            Some(ConceptRole::Level) if name.is("discount") && within(0.0, 1.0) => Role::Rate,
            Some(ConceptRole::Level) => Role::Level,
            Some(ConceptRole::Extent) => Role::Number,
            Some(ConceptRole::Price) if name.mentions("total") => Role::Money,
            Some(ConceptRole::Price) if table_has_quantity => Role::Rate,
            Some(ConceptRole::Price) => Role::Level,
            Some(ConceptRole::Year) if within(1000.0, 2200.0) => Role::Year,
            Some(_) if name.looks_plural() && name.head() == Some("calendar") => Role::Number,
            Some(_) if name.head() == Some("id") => Role::Identifier,
            // "Customers" is how many; "Customer" is which.
            Some(_) if name.looks_plural() => Role::Count,

            Some(ConceptRole::Event) => Role::Number,
            Some(_) if stats.whole && !name.concepts.is_empty() => Role::Identifier,
            None if stats.whole && self.range() == Some((0.0, 1.0)) => Role::Flag,
            _ if unit.contains(CURRENCY_SIGNS)
                || name.spellings[0].last().is_some_and(is_currency) =>
            {
                Role::Money
            }
            _ => Role::Number,
        }
    }

    /// How the column stores yes or no, if it holds nothing else.
    pub fn flag_value(&self, truth: bool) -> Option<Value> {
        match (self.column.kind, &self.column.stats.distribution) {
            (ColumnType::Boolean, _) => Some(Value::Bool(truth)),
            (ColumnType::Number, _) => Some(Value::Int(truth.into())),
            (ColumnType::Text, Distribution::Top(top))
                if top.len() == 2 && top.iter().any(|(text, _)| means(text, !truth)) =>
            {
                top.iter().find(|(text, _)| means(text, truth)).map(|it| it.0.as_str().into())
            }
            _ => None,
        }
    }

    pub fn has_concept_role(&self, role: ConceptRole) -> bool {
        self.name.concepts.iter().any(|concept| CONCEPTS.role(concept) == Some(role))
    }

    /// Whether its few values are kinds of something, and not the things themselves.
    pub fn holds_kinds(&self) -> bool {
        use ConceptRole::{Goods, Person, Place};
        (self.role == Role::Label || (self.is_discrete() && !self.role.is_amount()))
            && self.column.stats.distinct.is_some_and(|count| count <= MOST_CATEGORIES)
            && ![Goods, Person, Place].into_iter().any(|role| self.has_concept_role(role))
    }

    pub fn is_number(&self) -> bool {
        self.column.kind == ColumnType::Number
    }

    /// Whole numbers under a plural header, such as "Calls".
    pub fn is_tally(&self) -> bool {
        self.role == Role::Number && self.column.stats.whole && self.name.looks_plural()
    }

    pub fn is_discrete(&self) -> bool {
        self.column.stats.whole
            && self.column.stats.distinct.is_some_and(|count| count <= MOST_CATEGORIES)
    }

    /// Distinct values for each row: 1 where none repeats.
    pub fn variety(&self) -> f64 {
        match self.column.stats.distinct {
            _ if self.column.stats.unique => 1.0,
            Some(count) => count as f64 / self.table.row_count.max(1) as f64,
            None => 0.0,
        }
    }

    /// Whether a value stands for one row, as a film's title does despite a few remakes.
    pub fn names_rows(&self) -> bool {
        matches!(self.role, Role::Label | Role::Identifier)
            && (self.column.stats.unique || (self.name.is("name") && self.variety() >= 0.8))
    }

    pub fn range(&self) -> Option<(f64, f64)> {
        self.column.stats.min.as_f64().zip(self.column.stats.max.as_f64())
    }

    /// The days that a column of dates or years spans.
    pub fn coverage(&self) -> Option<Period> {
        if self.role == Role::Year {
            let new_year = |year: f64| NaiveDate::from_ymd_opt(year as i32, 1, 1);
            let (first, last) = self.range()?;
            return Some(Period::new(new_year(first)?, new_year(last + 1.0)?));
        }
        let day = |value: &Value| value.as_str()?.get(..10)?.parse::<NaiveDate>().ok();
        let stats = (self.role == Role::Moment).then_some(&self.column.stats)?;
        let (first, last) = (day(&stats.min)?, day(&stats.max)?);
        // Monthly figures are often dated the first of their month.
        let stands_for = |grain: &Grain| {
            let steps = stats.distinct.and_then(|count| i32::try_from(count).ok());
            grain.floor(last) == Some(last)
                && steps.is_some_and(|it| it > 1 && grain.shift(first, it - 1) == Some(last))
        };
        let grain = [Grain::Year, Grain::Quarter, Grain::Month].into_iter().find(stands_for);
        Some(Period::new(first, grain.unwrap_or(Grain::Day).shift(last, 1)?))
    }
}

fn means(text: &str, truth: bool) -> bool {
    let keyword = if truth { Keyword::Yes } else { Keyword::No };
    Pack::all().iter().any(|pack| pack.means(&fold(text), keyword))
}

/// Whether the text is a yes or a no, in any language.
pub fn truth(text: &str) -> Option<bool> {
    [true, false].into_iter().find(|it| means(text, *it))
}

/// Where the text is a yes or a no, the one value of the column that says the same.
pub fn same_truth(text: &str, column: &Column) -> Option<String> {
    let truth = truth(text)?;
    let Distribution::Top(top) = &column.stats.distribution else { return None };
    let mut alike = top.iter().filter(|it| top.len() <= 3 && means(&it.0, truth));
    alike.next().filter(|_| alike.next().is_none()).map(|it| it.0.clone())
}
