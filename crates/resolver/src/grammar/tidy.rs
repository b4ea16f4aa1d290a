//! The first pass: drops the words that their neighbours make idle.

use asktab_protocol::Value;

use super::Node::{self, *};
use super::order::is_ranking;
use super::{Outcome, Parser, Problem, Step, reduce};
use crate::intent::{Condition, Grain};
use crate::lexicon::Keyword::*;
use crate::schema::Role;

impl<'a> Parser<'a> {
    pub(super) fn tidy(&mut self, nodes: &[Node<'a>]) -> Option<Step<'a>> {
        let idle = Some(Step::Replace(1, Vec::new()));
        let is_sole_part = |figure: &Node, field: &crate::schema::Field| matches!(figure, Figure(it) if it.bare().is_some_and(|it| it.quantity.columns() == [&field.at]));
        let measures = |node: &Node| {
            matches!(node, Key(Sort | Count | Average | Sum | Total) | Hint(_))
                || node.operand().is_some_and(|it| it.role.is_amount())
        };
        match nodes {
            // "per day, Monday to Sunday" only gives the order of the days.
            [Unit(Grain::Day | Grain::Weekday), rest @ ..]
                if let Some((count, days)) = weekday_range(rest)
                    && days.len() == 7 =>
            {
                reduce(1 + count, Unit(Grain::Weekday))
            }
            [
                Unit(Grain::Day | Grain::Weekday),
                Key(Comma),
                Key(Each),
                days @ Unit(Grain::Weekday),
                ..,
            ] => reduce(4, days.clone()),
            [Key(From | Since) | Weekdays(..), ..]
                if let Some((count, days)) = weekday_range(nodes) =>
            {
                let is_whole_week = days.len() == 7;
                reduce(count, Weekdays(days, is_whole_week))
            }
            // The average ticket is already for each receipt.
            [ticket @ Figure(it), Key(Per | By), Column(field), ..]
                if field.name.is("receipt") && Some(it) == self.scope.figure("ticket").as_ref() =>
            {
                reduce(3, ticket.clone())
            }
            [Key(Comma), word @ Key(And | Or | Comma), ..] => reduce(2, word.clone()),
            [Number(number), Scale(scale), ..] => {
                reduce(2, Number((number * scale * 1e3).round() / 1e3))
            }
            [Key(Currency), number @ Number(_), ..] | [number @ Number(_), Key(Currency), ..] => {
                reduce(2, number.clone())
            }

            // "energy by active power" only says what the energy is worked out from.
            [Key(By), Column(field), ..]
                if self.source.iter().any(|it| is_sole_part(it, field)) =>
            {
                Some(Step::Replace(2, Vec::new()))
            }
            [Key(Difference | Correlation | Compare), Key(Between), rest @ ..]
                if !matches!(rest.first(), Some(Number(_))) =>
            {
                reduce(2, nodes[0].clone())
            }
            // "by what percent", "in receipt 5020".
            [Key(By), Key(Which | Share | HowMuch), ..]
            | [Key(Between), Values(_), ..]
            | [Key(Pronoun), ..] => idle,
            [Key(Count | HowMuch), Key(Share), ..] => idle,
            // "甲和乙各多少".
            [Key(Each), Key(Count | HowMuch | Sum) | Hint(_), ..]
                if self.source.iter().take_while(|it| !matches!(it, Key(Count | HowMuch))).any(
                    |it| {
                        matches!(it, Values(_) | Column(_))
                            || it.is_noun() && *it != Table(self.scope.table)
                    },
                ) =>
            {
                idle
            }
            [Key(Label), Key(Contains | StartsWith | EndsWith), ..]
                if !self.source.iter().any(|it| matches!(it, Table(_))) =>
            {
                idle
            }
            // The "by" of a passive verb.
            [Key(By), Key(Greater | Less | AtLeast | AtMost), Number(_), ..] => idle,
            [Key(By), Table(table), ..]
                if table.name == self.scope.table.name && !self.source.iter().any(measures) =>
            {
                idle
            }
            [Key(Not), Key(By), Table(_), ..] | [Key(Count), Key(Count), ..] => {
                reduce(2, nodes[0].clone())
            }
            [Key(Each), Key(Comma | List), ..] if self.source.contains(&Key(Count)) => idle,
            // "grade 9 or 10".
            [Column(field), Number(first), Key(Or), Number(second), after @ ..]
                if field.is_discrete() && !after.first().is_some_and(Node::is_noun) =>
            {
                let values = [first, second].map(|it| Value::Float(*it)).into();
                reduce(4, Node::filter(Condition::OneOf(field.at.clone(), values)))
            }
            // "breakdown of revenue by city", "sales mix in %".
            [Key(Distribution), ..]
                if self.source.iter().any(|it| matches!(it, Key(By | Each | Per)))
                    && self.source.iter().any(|it| {
                        matches!(it, Key(Count | Share))
                            || it.operand().is_some_and(|it| it.role.is_amount())
                    }) =>
            {
                idle
            }
            // "how many kinds of dish".
            [Key(Count), Key(Kind), noun, ..] if noun.is_noun() => {
                Some(Step::Replace(2, vec![Key(Count), Key(Distinct)]))
            }
            // «во втором квартале по сравнению с первым».
            [Key(Versus), ordinal @ Ordinal(1..=4), after @ ..]
                if after.is_empty() && self.source.contains(&Unit(Grain::Quarter)) =>
            {
                Some(Step::Replace(2, vec![Key(Versus), ordinal.clone(), Unit(Grain::Quarter)]))
            }
            // «уровень образования».
            [Key(Magnitude), Column(field), ..] if field.holds_kinds() && !field.is_number() => {
                idle
            }
            // "with the cashier's name missing".
            [Key(Label), Column(field), Key(Blank), ..]
            | [Column(field), Key(Label), Key(Blank), ..]
                if field.role == Role::Label =>
            {
                reduce(2, Column(field))
            }
            // "the change, as an amount".
            [Key(Comma), Key(Magnitude)] if self.source.contains(&Key(Change)) => {
                Some(Step::Replace(2, Vec::new()))
            }
            // "jam lembur" are the column of overtime.
            [Unit(Grain::Hour), Column(field), ..]
                if field.role == Role::Number
                    && (field.name.mentions("duration") || field.name.mentions("calendar")) =>
            {
                idle
            }
            // "ongkir paling mahal" is the highest postage, whatever the goods cost.
            [Column(field), word @ Key(Highest | Lowest), Hint(price), after @ ..]
                if field.role == Role::Money
                    && price.role != Role::Count
                    && self.setting.pack.head_first
                    && !after.iter().any(Node::is_noun)
                    && !self.source.iter().any(|it| matches!(it, Key(And | By))) =>
            {
                Some(Step::Replace(3, vec![Column(field), word.clone()]))
            }
            [word @ Key(Greater | Less), Key(All), Key(Average), ..] => reduce(2, word.clone()),
            // "total revenue, all statuses".
            [Key(Comma), Key(All), Column(field)]
                if field.role == Role::Label
                    && self.source.iter().any(|it| matches!(it, Key(Sum | Total))) =>
            {
                Some(Step::Replace(3, Vec::new()))
            }
            // «максимальное количество в одной отгрузке».
            [figure, Number(1.0), Table(table)]
                if figure.figure().is_some()
                    && !self.source.iter().any(|it| matches!(it, Key(Most | Fewest)))
                    && table.name == self.scope.table.name
                    && self.own_key(table).is_none_or(|it| it.column.stats.unique) =>
            {
                reduce(3, figure.clone())
            }
            // «в сумме больше 2 млн».
            [Key(Sum), Key(Greater | Less | AtLeast | AtMost), Number(_), after @ ..]
                if !after.iter().any(Node::is_noun)
                    && self
                        .source
                        .iter()
                        .all(|it| it.figure().is_none() && !matches!(it, Hint(_) | Table(_)))
                    && let Ok(amount) = self.default_figure() =>
            {
                Some(Step::Replace(1, vec![Key(Sum), Figure(amount)]))
            }
            // "The most expensive order" is that of the largest amount, whatever one unit costs.
            [word @ Key(Highest | Lowest), Hint(price), rows @ Table(table), ..]
            | [rows @ Table(table), word @ Key(Highest | Lowest), Hint(price), ..]
                if price.role == Role::Rate
                    && table.name == self.scope.table.name
                    && self.scope.has("receipt")
                    && self.scope.has("quantity")
                    && let Some(crate::schema::Figure::Bare(amount)) =
                        self.scope.figure("amount") =>
            {
                let mut said = vec![word.clone(), Hint(amount)];
                said.insert(if nodes[0] == *rows { 0 } else { 2 }, rows.clone());
                Some(Step::Replace(3, said))
            }
            // "margin as a percentage of revenue".
            [margin @ Figure(it), Key(Share), Key(From), whole, ..]
                if Some(it) == self.scope.figure("margin").as_ref()
                    && whole.figure() == self.scope.figure("revenue") =>
            {
                reduce(4, margin.clone())
            }
            // "Name the three clients".
            [Key(Label), Number(_), ..] if self.source.first() == Some(&Key(Label)) => idle,
            // "By how many dollars".
            [Key(By), Key(Count), Key(Currency), ..] => reduce(3, Key(HowMuch)),
            // "just the names".
            [Key(Dash | Comma), Key(Only), Key(Label)] | [Key(Only), Key(Label)] => {
                Some(Step::Replace(nodes.len(), Vec::new()))
            }
            // «на сколько выручка Алматы больше, чем Астаны».
            [Key(Greater), Values(_) | Year(_) | Month(_), ..]
                if self.source.contains(&Key(HowMuch))
                    && self
                        .source
                        .iter()
                        .filter(|it| {
                            std::mem::discriminant(*it) == std::mem::discriminant(&nodes[1])
                        })
                        .count()
                        == 2 =>
            {
                Some(Step::Replace(1, vec![Key(Difference), Key(Comma)]))
            }
            // "The daily rate" is a column of rates per day.
            [Column(field), Key(Per), Unit(_), ..] | [Key(Per), Unit(_), Column(field), ..]
                if field.role == Role::Rate && field.name.mentions("calendar") =>
            {
                reduce(3, Column(field))
            }
            [Key(To), Values(_), ..]
                if !self.source.iter().any(|it| matches!(it, Key(From | Compare | Ratio)))
                    && self.source.iter().filter(|it| matches!(it, Values(_))).count() == 1 =>
            {
                idle
            }
            // «бір сатылымның орташа сомасы».
            [Number(1.0), Table(table), Key(Average), ..]
                if table.name == self.scope.table.name
                    && self.own_key(table).is_none_or(|it| it.column.stats.unique) =>
            {
                Some(Step::Replace(2, Vec::new()))
            }
            // «самый лучший».
            [Key(Highest), next, ..] if is_ranking(next) && self.setting.pack.head_first => idle,
            // «медиана по сумме».
            [word @ Key(Average | Median | Deviation), Key(By), figure, ..]
                if figure.figure().is_some()
                    && self.source.iter().filter_map(Node::figure).count() == 1 =>
            {
                reduce(2, word.clone())
            }
            [Key(Not), Key(Not), ..] => idle,
            // "total order value", «тауар санының орташасы».
            [
                word @ Key(Sum | Total | Average | Median | Highest | Lowest | Maximum | Minimum),
                Table(table),
                figure,
                ..,
            ] if table.name == self.scope.table.name
                && figure.figure().is_some()
                && self.own_key(table).is_none_or(|it| it.column.stats.unique) =>
            {
                reduce(2, word.clone())
            }
            [Table(table), Key(Magnitude), ..] if table.name == self.scope.table.name => {
                reduce(2, Figure(self.scope.figure("amount")?))
            }
            [
                Key(By | Each | Per | Which | Count | Distinct | And | Comma) | Number(_),
                Column(field),
                ..,
            ] if field.name.is("product") => Some(Step::Keep(2)),
            [Column(goods), Column(units), ..]
                if self.setting.pack.noun_last
                    && goods.name.is("product")
                    && units.name.is("quantity")
                    && !self.source.iter().any(is_ranking) =>
            {
                idle
            }
            [Key(Per), Column(field), Number(_), ..] if field.role == Role::Identifier => idle,
            // "...and how many there are of each".
            [Key(Each)] if self.source.contains(&Key(Count)) => idle,
            [first @ Values(_), Key(Both), Key(And), second @ Values(_), ..]
            | [first @ Values(_), Key(Both), Key(Comma), second @ Values(_), ..] => {
                Some(Step::Replace(4, vec![Key(Both), first.clone(), Key(And), second.clone()]))
            }
            [Key(Both)] if self.source.iter().filter(|it| **it == Key(Both)).count() > 1 => idle,
            // «и кофе, и десерт».
            [Values(_) | Year(_) | Month(_), Key(And), ..] => Some(Step::Keep(2)),
            [Key(And), first @ Values(_), Key(Comma), Key(And), second @ Values(_), ..]
            | [Key(And), first @ Values(_), Key(And), second @ Values(_), ..]
                if self.source.first() != Some(&Key(And)) =>
            {
                let count = if nodes[2] == Key(Comma) { 5 } else { 4 };
                Some(Step::Replace(count, vec![Key(Both), first.clone(), Key(And), second.clone()]))
            }
            [Key(Percentile), Ordinal(rank), ..] => {
                Some(Step::Replace(2, vec![Ordinal(*rank), Key(Percentile)]))
            }
            [Key(Percentile), Number(rank), ..] | [Number(rank), Key(Percentile), ..]
                if rank.fract() == 0.0 =>
            {
                Some(Step::Replace(2, vec![Ordinal(*rank as u32), Key(Percentile)]))
            }
            // «қанша кг тауар сатылды» is of all goods together.
            [figure, Column(goods), ..]
                if self.setting.pack.noun_last
                    && goods.name.is("product")
                    && figure.figure().is_some()
                    && !self.source.iter().any(|it| {
                        matches!(it, Key(Which | Each | By | List)) || is_ranking(it)
                    }) =>
            {
                reduce(2, figure.clone())
            }
            // "25年".
            [Number(year @ 15.0..=40.0), unit @ Unit(Grain::Year), ..]
                if self.setting.pack.numbered_months && self.source.first() == Some(&nodes[0]) =>
            {
                Some(Step::Replace(2, vec![Year(2000 + *year as i32), unit.clone()]))
            }
            [Scale(scale), Key(Currency), ..] => reduce(2, Number(*scale)),
            // "by spend".
            [Key(By), Hint(operand), after @ ..]
                if operand.role == Role::Money
                    && after.first().is_none_or(|it| matches!(it, Key(Comma | And))) =>
            {
                Some(Step::Replace(
                    2,
                    vec![Key(By), Figure(crate::schema::Figure::Bare(operand.clone()))],
                ))
            }
            [Scale(scale), ..] => reduce(1, Number(*scale)),
            [Number(number), Key(Share), ..] => reduce(2, Percent(*number)),
            [Column(first), Column(second), ..] if first == second => reduce(2, Column(first)),
            [ImpossibleDate, ..] => self.fail(Problem::NoSuchDate),
            _ => None,
        }
    }

    /// "Sales in units" are the quantity, whatever else "sales" may mean.
    pub(super) fn in_units(&self, nodes: &mut Vec<Node<'a>>) -> Outcome<()> {
        let Some(at) = nodes.iter().position(|node| *node == Key(InUnits)) else { return Ok(()) };
        let units = Figure(self.scope.figure("quantity").ok_or(Problem::NoMeasure)?);
        let is_sales = |node: &Node| {
            node.figure().is_some_and(|it| {
                Some(&it) == self.scope.figure("revenue").as_ref() || units.figure() == Some(it)
            })
        };
        match nodes.iter().position(is_sales) {
            Some(sales) => {
                nodes[sales] = units;
                nodes.remove(at);
            }
            None => nodes[at] = units,
        }
        Ok(())
    }
}

/// The days of "from Monday to Friday", and how many nodes say so.
fn weekday_range(nodes: &[Node]) -> Option<(usize, Vec<u32>)> {
    let lead = nodes.iter().take_while(|it| matches!(it, Key(Comma | From | Since))).count();
    let [Weekdays(first, _), Key(To | Dash | Until), Weekdays(last, _), ..] = &nodes[lead..] else {
        return None;
    };
    let ([first], [last]) = (&first[..], &last[..]) else { return None };
    let days = (0..=(last + 7 - first) % 7).map(|step| (first + step - 1) % 7 + 1);
    Some((lead + 3, days.collect()))
}
