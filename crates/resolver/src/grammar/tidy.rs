//! The first pass: drops the words that their neighbours make idle.

use super::Node::{self, *};
use super::order::is_ranking;
use super::{Parser, Step, reduce};
use crate::intent::Grain;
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
        if let Some(step) = self.literal(nodes).or_else(|| self.idiom(nodes)) {
            return Some(step);
        }
        match nodes {
            // The average ticket is already for each receipt.
            [ticket @ Figure(it), Key(Per | By), Column(field), ..]
                if field.name.is("receipt") && Some(it) == self.scope.figure("ticket").as_ref() =>
            {
                reduce(3, ticket.clone())
            }
            [Key(Comma), word @ Key(And | Or | Comma), ..] => reduce(2, word.clone()),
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
            // "lama servis paling singkat" names its column twice.
            [Column(field), word @ Key(Highest | Lowest), Hint(same), ..]
                if same.quantity.columns() == [&field.at] =>
            {
                Some(Step::Replace(3, vec![Column(field), word.clone()]))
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
                    && self.is_one_row(table) =>
            {
                reduce(3, figure.clone())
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
            // "just the names".
            [Key(Dash | Comma), Key(Only), Key(Label)] | [Key(Only), Key(Label)] => {
                Some(Step::Replace(nodes.len(), Vec::new()))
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
            [Number(1.0), Table(table), Key(Average | Highest | Lowest), ..]
                if self.is_one_row(table) =>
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
            ] if self.is_one_row(table) && figure.figure().is_some() => reduce(2, word.clone()),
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
            [Column(first), Column(second), ..] if first == second => reduce(2, Column(first)),
            _ => None,
        }
    }
}
