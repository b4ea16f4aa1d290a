//! The language's functions, with their names and what each takes.

use asktab_semantic::{Aggregate, Grain};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Function {
    Row(RowFunction),
    Group(GroupFunction),
    Window(WindowFunction),
}

/// Of the values in one row, or of the figures of one group.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RowFunction {
    Bucket(Grain),
    FiscalYear,
    FiscalQuarter,
    QuarterOfYear,
    MonthOfYear,
    DayOfMonth,
    Time,
    Elapsed(Elapsed),
    Band,
    If,
    Fill,
    Round,
    Abs,
    Percent,
    /// The number as it is stored, with none of the model's rules.
    Number,
    Length,
    Lower,
    Contains,
    Starts,
    Ends,
    Text,
    /// A grouped query's value for the latest of its dates that is not after the row's.
    AsOf,
    /// An amount times a rate, which puts it in the currency that is named.
    Convert,
    Ln,
    StartOfHour,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Elapsed {
    Minutes,
    Hours,
    Days,
    Months,
    Years,
}

/// Of a group's rows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum GroupFunction {
    Count,
    /// Not `Aggregate::Percentile`, whose rank is an argument here.
    Of(Aggregate),
    Percentile,
    Correlation,
    Any,
    /// Whichever aggregate the model gives the column.
    Value,
    Rate,
    Share,
    Overall,
    /// With the rows that a total leaves out.
    AllRows,
    /// The value in the row with the lowest key.
    AtMin,
    AtMax,
    /// The one value that the rows share. The query fails where they have several.
    Only,
}

/// Of the result's rows, in some order.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum WindowFunction {
    Running,
    Moving,
    Rank,
    /// A rank that no two rows share.
    Position,
    /// The value in the row before.
    Prior,
    /// The highest value so far.
    Peak,
}

pub(crate) struct Signature {
    pub function: Function,
    /// The fullest call. It gives the name, and shows whether `per` and `where` are taken.
    pub usage: &'static str,
    pub arguments: [usize; 2],
}

const MOST_BAND_EDGES: usize = 20;

pub(crate) const SIGNATURES: [Signature; 59] = {
    use Aggregate::{Average, Deviation, Maximum, Median, Minimum, Sum};
    use Function::{Group, Row, Window};
    use {Elapsed as E, GroupFunction as G, RowFunction as R, WindowFunction as W};
    const fn takes(
        function: Function,
        usage: &'static str,
        least: usize,
        most: usize,
    ) -> Signature {
        Signature { function, usage, arguments: [least, most] }
    }
    [
        takes(Row(R::Bucket(Grain::Year)), "year(Date)", 1, 1),
        takes(Row(R::Bucket(Grain::Quarter)), "quarter(Date)", 1, 1),
        takes(Row(R::Bucket(Grain::Month)), "month(Date)", 1, 1),
        takes(Row(R::Bucket(Grain::Week)), "week(Date)", 1, 1),
        takes(Row(R::Bucket(Grain::Day)), "day(Date)", 1, 1),
        takes(Row(R::Bucket(Grain::Weekday)), "weekday(Date)", 1, 1),
        takes(Row(R::Bucket(Grain::Hour)), "hour(Date)", 1, 1),
        takes(Row(R::FiscalYear), "fiscal_year(Date, 4)", 1, 2),
        takes(Row(R::FiscalQuarter), "fiscal_quarter(Date, 4)", 1, 2),
        takes(Row(R::QuarterOfYear), "quarter_of_year(Date)", 1, 1),
        takes(Row(R::MonthOfYear), "month_of_year(Date)", 1, 1),
        takes(Row(R::DayOfMonth), "day_of_month(Date)", 1, 1),
        takes(Row(R::Time), "time(Date)", 1, 1),
        takes(Row(R::Elapsed(E::Minutes)), "minutes(Start, End)", 2, 2),
        takes(Row(R::Elapsed(E::Hours)), "hours(Start, End)", 2, 2),
        takes(Row(R::Elapsed(E::Days)), "days(Start, End)", 2, 2),
        takes(Row(R::Elapsed(E::Months)), "months(Start, End)", 2, 2),
        takes(Row(R::Elapsed(E::Years)), "years(Start, End)", 2, 2),
        takes(Row(R::Band), "band(Age, 18, 35, 60)", 2, 1 + MOST_BAND_EDGES),
        takes(Row(R::If), "if(Age < 18, 'child', 'adult')", 2, 3),
        takes(Row(R::Fill), "fill(Discount, 0)", 2, 2),
        takes(Row(R::Round), "round(Price, 2)", 1, 2),
        takes(Row(R::Abs), "abs(Amount)", 1, 1),
        takes(Row(R::Percent), "percent(sum(Profit), sum(Revenue))", 2, 2),
        takes(Row(R::Number), "number(Discount)", 1, 1),
        takes(Row(R::Length), "length(Name)", 1, 1),
        takes(Row(R::Lower), "lower(Name)", 1, 1),
        takes(Row(R::Contains), "contains(Name, 'an')", 2, 2),
        takes(Row(R::Starts), "starts(Name, 'an')", 2, 2),
        takes(Row(R::Ends), "ends(Name, 'an')", 2, 2),
        takes(Group(G::Count), "count(Customer where Age > 18)", 0, 1),
        takes(Group(G::Of(Sum)), "sum(max(Price) per Product where Age > 18)", 1, 1),
        takes(Group(G::Of(Average)), "avg(sum(Revenue) per day(Date) where Age > 18)", 1, 1),
        takes(Group(G::Of(Median)), "median(sum(Revenue) per day(Date) where Age > 18)", 1, 1),
        takes(Group(G::Of(Minimum)), "min(sum(Revenue) per day(Date) where Age > 18)", 1, 1),
        takes(Group(G::Of(Maximum)), "max(sum(Revenue) per day(Date) where Age > 18)", 1, 1),
        takes(Group(G::Of(Deviation)), "stddev(sum(Revenue) per day(Date) where Age > 18)", 1, 1),
        takes(Group(G::Percentile), "percentile(count(), 90 per day(Date) where Age > 18)", 2, 2),
        takes(Group(G::Correlation), "corr(count(), sum(Cost) per City where Age > 18)", 2, 2),
        takes(Group(G::Any), "any(Date in 2026)", 1, 1),
        takes(Group(G::Value), "value(Revenue where Age > 18)", 1, 1),
        takes(Group(G::Rate), "rate(Stage = 'Won', sum(Amount) where Stage != 'Open')", 1, 2),
        takes(Group(G::Share), "share(sum(Revenue) per Region)", 1, 1),
        takes(Group(G::Overall), "overall(avg(Price) per Region)", 1, 1),
        takes(Group(G::AllRows), "all_rows(sum(Amount))", 1, 1),
        takes(Window(W::Running), "running(sum(Revenue))", 1, 1),
        takes(Window(W::Moving), "moving(sum(Revenue), 3)", 2, 2),
        takes(Window(W::Rank), "rank(sum(Revenue) per Region)", 1, 1),
        takes(Row(R::Text), "text(Code)", 1, 1),
        takes(Row(R::AsOf), "as_of({max(Rate) by Currency, Day}, Date, Currency)", 2, 3),
        takes(Row(R::Convert), "convert(Amount, Rate, 'USD')", 3, 3),
        takes(Row(R::Ln), "ln(Price)", 1, 1),
        takes(Row(R::StartOfHour), "start_of_hour(Date)", 1, 1),
        takes(Group(G::AtMin), "at_min(Price, Date where Age > 18)", 2, 2),
        takes(Group(G::AtMax), "at_max(Price, Date where Age > 18)", 2, 2),
        takes(Group(G::Only), "only(Price)", 1, 1),
        takes(Window(W::Position), "position(sum(Revenue) per Region)", 1, 1),
        takes(Window(W::Prior), "prior(Price per Product)", 1, 1),
        takes(Window(W::Peak), "peak(Price per Product)", 1, 1),
    ]
};

impl Signature {
    pub fn name(&self) -> &'static str {
        self.usage.split_once('(').map_or(self.usage, |(name, _)| name)
    }

    pub fn fits(&self, call: &crate::Call) -> bool {
        (self.arguments[0]..=self.arguments[1]).contains(&call.arguments.len())
            && (call.per.is_empty() || self.usage.contains(" per "))
            && (call.filter.is_none() || self.usage.contains(" where "))
    }
}

impl Function {
    pub fn all() -> impl Iterator<Item = Self> {
        SIGNATURES.iter().map(|it| it.function)
    }

    pub fn name(self) -> &'static str {
        self.signature().name()
    }

    /// An example of its fullest call.
    pub fn usage(self) -> &'static str {
        self.signature().usage
    }

    pub(crate) fn signature(self) -> &'static Signature {
        let listed = match self {
            Self::Group(GroupFunction::Of(Aggregate::Percentile(_))) => {
                GroupFunction::Percentile.into()
            }
            other => other,
        };
        SIGNATURES.iter().find(|it| it.function == listed).expect("every function is listed")
    }
}

impl From<RowFunction> for Function {
    fn from(function: RowFunction) -> Self {
        Self::Row(function)
    }
}

impl From<GroupFunction> for Function {
    fn from(function: GroupFunction) -> Self {
        Self::Group(function)
    }
}

impl From<Aggregate> for Function {
    fn from(aggregate: Aggregate) -> Self {
        Self::Group(GroupFunction::Of(aggregate))
    }
}

impl From<WindowFunction> for Function {
    fn from(function: WindowFunction) -> Self {
        Self::Window(function)
    }
}
