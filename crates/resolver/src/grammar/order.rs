//! Puts phrases in the one order that the rules read: a word before what it governs, and a noun
//! before the clause that describes it.

use super::Node::{self, *};
use super::figures::direction;
use crate::intent::Grain;
use crate::lexicon::Keyword::{self, *};
use crate::lexicon::Pack;
use crate::schema::Role;

/// None where a word has nothing to govern.
pub(super) fn canonical<'a>(typed: &[Node<'a>], pack: &Pack) -> Option<Vec<Node<'a>>> {
    let mut nodes = Vec::new();
    for node in typed {
        match node {
            Behind(word) => move_ahead(&mut nodes, *word)?,
            Key(Kind | Magnitude)
            | Column(_)
            | Table(_)
            | Values(_)
            | Figure(_)
            | Day(..)
            | Unit(Grain::Day) => {
                absorb(&mut nodes, node);
            }
            _ => nodes.push(node.clone()),
        }
    }
    if pack.noun_last {
        front_subject(&mut nodes);
    }
    turn_counted(&mut nodes);
    Some(nodes)
}

/// Adds a node, unless it and the one before are one noun: "room type", "sales figures".
fn absorb<'a>(nodes: &mut Vec<Node<'a>>, node: &Node<'a>) {
    let is_each = matches!(nodes[..], [.., Key(Each), Key(Kind)]);
    let is_idle = |word: &Node, noun: &Node| match (word, noun) {
        (Key(Kind), Column(field)) => field.holds_kinds() || (is_each && field.role == Role::Label),
        (Key(Kind), Values(_)) | (Unit(Grain::Day), Day(..)) => true,
        (Key(Magnitude), noun) => noun.figure().is_some() || *noun == Key(Average),
        (Table(_) | Column(_) | Figure(_), _) => word == noun,
        _ => false,
    };
    match nodes.last_mut() {
        Some(last) if is_idle(node, last) => {}
        Some(last) if is_idle(last, node) => *last = node.clone(),
        _ => nodes.push(node.clone()),
    }
}

fn is_aggregate(node: &Node) -> bool {
    matches!(node, Key(Sum | Total | Average | Median | Deviation | Maximum | Minimum))
}

fn is_link(node: &Node) -> bool {
    matches!(node, Key(And | Or | Comma | Versus))
}

/// Where the nodes that end `nodes` start, taking at most one for each test, from the last back.
fn back(nodes: &[Node], tests: &[fn(&Node) -> bool]) -> usize {
    let step = |at: usize, test: &fn(&Node) -> bool| {
        at - usize::from(nodes[..at].last().is_some_and(test))
    };
    tests.iter().fold(nodes.len(), step)
}

fn number_start(nodes: &[Node]) -> Option<usize> {
    let at = back(
        nodes,
        &[
            |it| matches!(it, Key(Currency | Share) | Unit(_) | Column(_) | Table(_) | Key(Rows)),
            |it| matches!(it, Scale(_)),
        ],
    );
    match nodes[..at].last()? {
        Number(_) | Percent(_) => Some(at - 1),
        _ => matches!(nodes.get(at), Some(Scale(_))).then_some(at),
    }
}

fn time_start(nodes: &[Node]) -> Option<usize> {
    let (at, has_year) = match nodes {
        [.., Year(_), Unit(Grain::Year)] | [.., Key(Last | This), Unit(_)] => {
            (nodes.len() - 2, true)
        }
        [.., Day(..) | Month(_), Year(_)] => (nodes.len() - 2, true),
        [.., Year(_) | Time(_) | Weekdays(..)] => (nodes.len() - 1, true),
        [.., Ordinal(_), Unit(Grain::Quarter) | Key(Half)] | [.., Month(_), Unit(Grain::Month)] => {
            (nodes.len() - 2, false)
        }
        [.., Month(_) | Day(..)] => (nodes.len() - 1, false),
        _ => return None,
    };
    Some(match &nodes[..at] {
        [.., Year(_) | Key(Last | This), Unit(Grain::Year)] if !has_year => at - 2,
        [.., Year(_)] if !has_year => at - 1,
        _ => at,
    })
}

fn value_start(nodes: &[Node]) -> Option<usize> {
    let at = back(nodes, &[|it| matches!(it, Column(_) | Table(_))]);
    matches!(nodes[..at].last()?, Values(_)).then(|| at - 1)
}

fn noun_start(nodes: &[Node]) -> Option<usize> {
    let at = back(nodes, &[|it| *it == Key(Label)]);
    match &nodes[..at] {
        [.., Table(table), Column(field)]
            if field.at.table == table.name && nodes[at - 1].is_noun() =>
        {
            Some(at - 2)
        }
        [.., Year(_) | Month(_) | Ordinal(_) | Key(Last | This), Unit(_)] => None,
        [.., last] if last.is_noun() => Some(at - 1),
        [.., Column(field)] if field.is_discrete() && !field.role.is_amount() => Some(at - 1),
        _ => None,
    }
}

fn figure_start(nodes: &[Node]) -> Option<usize> {
    nodes.last()?.operand().map(drop).or(nodes.last()?.figure().map(drop))?;
    Some(back(&nodes[..nodes.len() - 1], &[is_aggregate]))
}

/// The start of "A, B and C", each found by `item`.
fn list_start(nodes: &[Node], item: fn(&[Node]) -> Option<usize>) -> Option<usize> {
    let at = item(nodes)?;
    let earlier = nodes[..at].split_last().filter(|(link, _)| is_link(link));
    Some(earlier.and_then(|(_, before)| list_start(before, item)).unwrap_or(at))
}

fn point_start(nodes: &[Node]) -> Option<usize> {
    time_start(nodes).or_else(|| number_start(nodes))
}

fn move_ahead(nodes: &mut Vec<Node>, mut word: Keyword) -> Option<()> {
    let last = nodes.len().checked_sub(1)?;
    let at = match word {
        By => {
            if time_start(nodes).is_some() || nodes[last] == Key(All) {
                return Some(());
            }
            let at = list_start(nodes, noun_start).or_else(|| list_start(nodes, value_start));
            let at = at
                .or_else(|| figure_start(nodes))
                .or((nodes[last] == Key(Count)).then_some(last))?;
            if matches!(nodes[..at].last(), Some(Key(Each | By))) {
                return Some(());
            }
            back(&nodes[..at], &[|it| *it == Key(Distinct), |it| *it == Key(Count)])
        }
        Greater | Less | AtLeast | AtMost | Equal => (number_start(nodes))
            .or_else(|| figure_start(nodes))
            .or((nodes[last] == Key(Average)).then_some(last))?,
        Until => {
            let at = point_start(nodes)?;
            word = match () {
                () if point_start(&nodes[..at]).is_some() => To,
                () if time_start(nodes).is_some() => Until,
                () => AtMost,
            };
            at
        }
        Since | After | Before => time_start(nodes)?,
        Between => {
            let second = point_start(nodes)?;
            let link = back(&nodes[..second], &[|it| matches!(it, Key(And | To | Dash))]);
            let first = point_start(&nodes[..link])?;
            if link == second {
                nodes.insert(link, Key(To));
            }
            if matches!(nodes[..first].last(), Some(Key(Between | From | Since))) {
                return Some(());
            }
            first
        }
        Except | Not => {
            let at = list_start(nodes, value_start).or_else(|| list_start(nodes, time_start));
            let at = at.unwrap_or(last);
            if nodes[..at].last() == Some(&Key(Except)) {
                return Some(());
            }
            at
        }
        // «қаржы бөлімінде неше» counts no departments.
        Count if matches!(&nodes[..], [.., Values(it), Column(field)] if it.field == *field) => {
            nodes.len()
        }
        Count if !nodes[last].is_noun() && nodes[last].figure().is_none() => nodes.len(),
        Count => {
            let at = noun_start(nodes).or_else(|| nodes[last].operand().map(|_| last))?;
            back(&nodes[..at], &[|it| *it == Key(Distinct)])
        }
        Which => back(&nodes[..noun_start(nodes)?], &[|it| matches!(it, Number(_))]),
        Distinct | Each | Per => noun_start(nodes)?,
        Last | Past | This | Next => {
            matches!(nodes[last], Unit(_)).then_some(())?;
            back(&nodes[..last], &[|it| matches!(it, Number(_))])
        }
        Contains | StartsWith | EndsWith => matches!(nodes[last], Quoted(_)).then_some(last)?,
        Correlation | Ratio | Difference => list_start(nodes, figure_start)?,
        // "The price's maximum and minimum".
        _ if let [.., aggregate, figure, link] = &nodes[..]
            && is_aggregate(aggregate)
            && is_link(link)
            && figure.operand().is_some() =>
        {
            nodes.push(figure.clone());
            last + 1
        }
        _ => nodes[last].operand().map(|_| last)?,
    };
    nodes.insert(at, Key(word));
    Some(())
}

pub(super) fn is_ranking(node: &Node) -> bool {
    matches!(node, Key(word) if direction(*word).is_some())
}

/// "Revenue highest store" as "store revenue highest".
fn front_subject(nodes: &mut [Node]) {
    let is_clause = |node: &Node| {
        is_ranking(node) && !matches!(node, Key(Maximum | Minimum))
            || matches!(
                node,
                Key(Not | Both | Greater | Less | AtLeast | AtMost | OrMore | OrLess | Between)
            )
    };
    let asked = nodes.windows(2).position(|it| {
        it[0] == Key(Which) && (it[1].is_noun() || matches!(it[1], Number(_) | Column(_)))
    });
    if let Some(start) = asked {
        let end = nodes.len().min(start + 2 + usize::from(matches!(nodes[start + 1], Number(_))));
        return nodes[..end].rotate_right(end - start);
    }
    let is_closing =
        |it: &Node| matches!(it, Key(Which | Who | HowMuch | List | Count | Comma | Each));
    let end = nodes.iter().rposition(|it| !is_closing(it)).map_or(0, |at| at + 1);
    // "...most stadium's name and capacity".
    let owner =
        nodes[..end].iter().rposition(|it| !matches!(it, Column(_) | Key(And | Comma | Label)));
    let owner =
        owner.filter(|&at| matches!(nodes[at], Table(_)) && nodes[..at].iter().any(is_clause));
    let Some(start) = owner.or_else(|| list_start(&nodes[..end], noun_start)) else {
        return put_after_figure(nodes);
    };
    let start =
        back(&nodes[..start], &[|it| matches!(it, Key(Distinct | All)), |it| *it == Key(Count)]);
    let start = match &nodes[..start] {
        [.., Key(By | Each | Per | Not)] => return,
        [.., Key(Greater | Less | AtLeast | AtMost), Number(_)] => start,
        [.., word, Number(_)] if is_ranking(word) => start,
        [.., Number(_)] if nodes.iter().any(is_ranking) => start - 1,
        _ => start,
    };
    let has_asker = nodes[..start].iter().any(|it| matches!(it, Key(Who | Where | When)));
    if nodes[..start].iter().any(is_clause) && !has_asker {
        // A count that closes the question is of this noun.
        let counts = nodes.get(end) == Some(&Key(Count));
        nodes[..end].rotate_right(end - start);
        if counts {
            nodes[..=end].rotate_right(1);
        }
    }
}

/// "Products' average price" as "average price of products", which breaks nothing down.
fn put_after_figure(nodes: &mut [Node]) {
    let is_owned = |it: &[Node]| {
        matches!(it[0], Column(_))
            && it[0].is_noun()
            && is_aggregate(&it[1])
            && it[2].figure().is_some()
    };
    if let Some(at) = nodes.windows(3).position(is_owned)
        && !matches!(
            nodes[..at].last(),
            Some(Key(By | Each | Per | And | Comma | Count) | Values(_))
        )
        && !matches!(nodes[at + 1], Key(Sum | Total))
        && !nodes.get(at + 3).is_some_and(is_link)
    {
        nodes[at..at + 3].rotate_left(1);
    }
}

/// "Customer orders most" as "customer most orders".
fn turn_counted(nodes: &mut [Node]) {
    let Some(at) = nodes.iter().position(|it| matches!(it, Key(Most | Fewest))) else { return };
    let Some((counted, before)) = nodes[..at].split_last() else { return };
    let has_subject = before.iter().any(|it| it.is_noun() || matches!(it, Key(Who | Where | When)));
    let is_measured =
        nodes.contains(&Key(Count)) || nodes[at..].iter().any(|it| it.figure().is_some());
    let is_marked =
        matches!(before.last(), Some(Key(Which | By | Each | Per) | Number(_) | Values(_)));
    let has_object = nodes.get(at + 1).is_some_and(Node::is_noun);
    if counted.is_noun()
        && !matches!(counted, Unit(_))
        && has_subject
        && !(is_measured || is_marked || has_object)
    {
        nodes.swap(at - 1, at);
        // "Most 5" would now be read apart.
        if matches!(nodes.get(at + 1), Some(Number(_))) {
            nodes.swap(at, at + 1);
        }
    }
}
