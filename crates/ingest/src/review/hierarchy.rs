//! Parents among their parts. An outline, indents, account codes or the sums alone suggest a tree,
//! and it is believed if the parents add up their children.

use std::collections::{BTreeMap, HashSet};

use super::sheet::{CONVINCING_DIGITS, Sheet, is_same};
use super::words;
use crate::body::total_label;
use crate::cell::Cell;

const MOST_LEVELS: usize = 8;
/// A tree of sums alone is looked for among this many children of a row.
const MOST_CHILDREN: usize = 300;
const CODE_COLUMNS: usize = 3;
const CODE_MARKS: [char; 4] = ['.', '-', '/', ' '];

pub struct Hierarchy {
    /// By each row's line, the labels of the parents above it, from the top down.
    pub paths: BTreeMap<u64, Vec<Parent>>,
    /// The column of account codes, if they showed it.
    pub codes: Option<usize>,
}

impl Hierarchy {
    /// With the levels that were found before it, below its own.
    pub fn around(mut self, inner: Option<Self>) -> Self {
        let Some(mut inner) = inner else { return self };
        for (line, path) in &mut self.paths {
            path.extend(inner.paths.remove(line).unwrap_or_default());
            path.truncate(MOST_LEVELS);
        }
        Self { codes: inner.codes.or(self.codes), ..self }
    }
}

#[derive(Clone)]
pub struct Parent {
    /// The column of its name.
    pub place: usize,
    pub name: String,
    pub code: String,
}

/// Each parent's children.
type Tree = BTreeMap<usize, Vec<usize>>;

/// Also gives the parents, which are no rows of the table.
pub fn find(sheet: &Sheet) -> Option<(Vec<usize>, Hierarchy)> {
    let mut down = Vec::from_iter(sheet.open());
    // A grand total that the parents have kept from adding up is found once they are gone.
    down.pop_if(|last| total_label(sheet.rows[*last]).is_some());
    let up = Vec::from_iter(down.iter().rev().copied());
    // Where subtotals close the groups, another row below them is no parent.
    let has_subtotals =
        sheet.rows[..sheet.rows.len() - 1].iter().any(|it| total_label(it).is_some());
    let orders = &[&down[..], &up[..]][..if has_subtotals { 1 } else { 2 }];

    let by_codes = (0..CODE_COLUMNS).find_map(|place| {
        Some((confirmed(sheet, by_codes(sheet, &down, place)?, 1.0)?, Some(place)))
    });
    let by_depth = |depth: &dyn Fn(usize) -> usize| {
        down.iter().any(|at| depth(*at) != depth(down[0])).then_some(())?;
        orders.iter().find_map(|rows| confirmed(sheet, nest(rows, |a, b| depth(a) < depth(b)), 0.0))
    };
    let (tree, codes) = by_codes.or_else(|| {
        let tree = by_depth(&|at| sheet.rows[at].outline.into())
            .or_else(|| {
                sheet
                    .labels
                    .iter()
                    .take(2)
                    .find_map(|it| by_depth(&|at| sheet.rows[at].indent(it.place)))
            })
            .or_else(|| {
                orders
                    .iter()
                    .find_map(|rows| by_sums(sheet, rows).or_else(|| before_total(sheet, rows)))
            })?;
        Some((tree, None))
    })?;
    Some((tree.keys().copied().collect(), Hierarchy { paths: paths(sheet, &tree, codes), codes }))
}

/// Puts each row under the nearest one before it that `holds` it.
fn nest(rows: &[usize], holds: impl Fn(usize, usize) -> bool) -> Tree {
    let (mut tree, mut above) = (Tree::new(), Vec::new());
    for &at in rows {
        while above.pop_if(|parent| !holds(*parent, at)).is_some() {}
        if let Some(parent) = above.last() {
            tree.entry(*parent).or_default().push(at);
        }
        above.push(at);
    }
    tree
}

/// `60` holds `60.01`, `1002` holds `100201`, and among codes of one length `1100` holds `1110`.
fn by_codes(sheet: &Sheet, rows: &[usize], place: usize) -> Option<Tree> {
    // The account's name may follow in the same cell.
    let code = |at: usize| {
        let cell = sheet.rows[at].cell(place);
        let end = cell.find(|c: char| !c.is_ascii_digit() && !CODE_MARKS.contains(&c));
        cell[..end.unwrap_or(cell.len())].trim_end_matches(CODE_MARKS)
    };
    let codes = || rows.iter().map(|at| code(*at)).filter(|it| !it.is_empty());
    let length = codes().next().filter(|_| !sheet.dates.contains(&place))?.len();
    let is_padded = codes().all(|it| it.len() == length);
    let has_marks = codes().any(|it| it.contains(CODE_MARKS));
    let tree = nest(rows, |parent, child| {
        let (parent, child) = (code(parent), code(child));
        let is_padding = |c: char| is_padded && (c == '0' || CODE_MARKS.contains(&c));
        let stem = parent.trim_end_matches(is_padding);
        let goes_on = |rest: &str| is_padded || !has_marks || rest.starts_with(CODE_MARKS);
        !stem.is_empty() && parent != child && child.strip_prefix(stem).is_some_and(goes_on)
    });
    // Among ids, one here and there starts as the one before it.
    (5 * tree.values().map(Vec::len).sum::<usize>() >= rows.len()).then_some(tree)
}

/// The parents that add up their children, if most of those with figures do. A heading with no
/// figures stands for its own children.
fn confirmed(sheet: &Sheet, mut tree: Tree, least_digits: f64) -> Option<Tree> {
    // An only child may share a figure by chance, so it gives no vote.
    let (mut votes, mut failing, mut digits) = ([0; 2], Vec::new(), 0.0);
    for &parent in tree.keys().filter(|at| sheet.has_figures(**at)) {
        let (mut parts, mut waiting) = (Vec::new(), tree[&parent].clone());
        while let Some(at) = waiting.pop() {
            match tree.get(&at).filter(|_| !sheet.has_figures(at)) {
                Some(children) => waiting.extend(children),
                None => parts.push(at),
            }
        }
        let agreement = sheet.agreement(parent, &parts);
        // Prices and netted balances do not add up.
        let share = if parts.len() > 1 { 4 } else { 2 };
        let adds_up = agreement.agreeing > 0 && share * agreement.agreeing >= agreement.stated;
        votes[usize::from(adds_up)] += usize::from(parts.len() > 1);
        digits += agreement.digits;
        failing.extend((!adds_up).then_some(parent));
    }
    let is_believed =
        votes[1] > 2 * votes[0] && 2 * failing.len() < tree.len() && digits >= least_digits;
    tree.retain(|parent, _| failing.binary_search(parent).is_err());
    is_believed.then_some(tree)
}

/// With nothing else to go by, the whole table must fall into two or more groups.
fn by_sums(sheet: &Sheet, rows: &[usize]) -> Option<Tree> {
    // A journal's entries add up too, but have dates.
    rows.first().filter(|first| !sheet.has_date(**first) && !sheet.labels.is_empty())?;
    let trees = sheet.figures.iter().flat_map(|it| [true, false].map(|is_nested| (it, is_nested)));
    let is_believed = |(tree, roots): &(Tree, Vec<usize>)| {
        let tops = if let [root] = roots[..] { &tree[&root] } else { roots };
        let names = tops.iter().map(|at| Vec::from_iter(sheet.words(*at)));
        tops.len() > 1
            && tops.iter().all(|at| tree.contains_key(at) && !sheet.has_date(*at))
            && HashSet::<Vec<&str>>::from_iter(names.filter(|it| !it.is_empty())).len()
                == tops.len()
            && !rows.iter().any(|at| sheet.words(*at).any(words::names_a_result))
    };
    trees
        .filter_map(|(column, is_nested)| summed(column, rows, is_nested))
        .filter(is_believed)
        .find_map(|(tree, _)| {
            let parents = tree.len();
            confirmed(sheet, tree, CONVINCING_DIGITS).filter(|it| it.len() == parents)
        })
}

/// The groups before a last row that adds them all up, whatever its name.
fn before_total(sheet: &Sheet, rows: &[usize]) -> Option<Tree> {
    let (last, rows) = rows.split_last()?;
    let tree = by_sums(sheet, rows)?;
    let leaves = Vec::from_iter(rows.iter().copied().filter(|at| !tree.contains_key(at)));
    (sheet.agreement(*last, &leaves).agreeing > 0).then_some(tree)
}

/// The tree in which each parent is the sum of the rows after it, with its roots, if all of those
/// are parents. Unless `is_nested`, a child that happens to equal its next siblings is no parent.
fn summed(column: &[f64], rows: &[usize], is_nested: bool) -> Option<(Tree, Vec<usize>)> {
    let only_grows = rows.iter().all(|at| column[*at] >= 0.0);
    // Where the rows under each one end.
    let mut ends = Vec::from_iter(1..=rows.len());
    let children = |nth: usize, ends: &[usize]| {
        let (total, mut sum, mut next, mut found) = (column[rows[nth]], 0.0, nth + 1, Vec::new());
        while let Some(&at) =
            rows.get(next).filter(|at| !is_same(total, sum) || column[**at] == 0.0)
        {
            sum += column[at];
            if total == 0.0 || found.len() == MOST_CHILDREN || (only_grows && sum > total * 1.001) {
                return None;
            }
            found.push(at);
            next = ends[next];
        }
        (is_same(total, sum) && !found.is_empty()).then_some((found, next))
    };
    let (mut tree, mut roots, mut nth) = (Tree::new(), Vec::new(), 0);
    // Most tables are ruled out by their first two rows.
    if is_nested && only_grows && column[*rows.get(1)?] <= column[rows[0]] {
        for nth in (0..rows.len()).rev() {
            if let Some((found, end)) = children(nth, &ends) {
                ends[nth] = end;
                tree.insert(rows[nth], found);
            }
        }
    }
    while nth < rows.len() {
        let (found, end) = children(nth, &ends)?;
        tree.insert(rows[nth], found);
        roots.push(rows[nth]);
        nth = end;
    }
    Some((tree, roots))
}

fn paths(sheet: &Sheet, tree: &Tree, codes: Option<usize>) -> BTreeMap<u64, Vec<Parent>> {
    let label = |at: usize| {
        let code = codes.map_or("", |place| sheet.rows[at].cell(place));
        let cells = sheet.labels.iter().map(|it| (it.place, sheet.rows[at].cell(it.place)));
        let mut names = cells.filter(|(_, cell)| *cell != code && Cell::of(cell).is_text());
        let (place, name) = names.next().unwrap_or((codes.unwrap_or(0), code));
        Parent { place, name: name.to_owned(), code: code.to_owned() }
    };
    let pairs = tree.iter().flat_map(|(parent, children)| children.iter().map(|at| (*at, *parent)));
    let mut parents = BTreeMap::from_iter(pairs);
    // One parent of all the others tells no row from another.
    let is_root = |at: &usize| {
        !parents.contains_key(at)
            && (tree.contains_key(at) || total_label(sheet.rows[*at]).is_none())
    };
    if let [root] = Vec::from_iter(sheet.open().filter(is_root))[..]
        && tree.len() > 1
    {
        parents.retain(|_, parent| *parent != root);
    }
    let path = |at: usize| {
        let mut above =
            Vec::from_iter(std::iter::successors(parents.get(&at), |at| parents.get(at)).copied());
        // A row outside every group is a group of its own.
        above.extend(above.is_empty().then_some(at));
        (sheet.rows[at].line, above.into_iter().rev().take(MOST_LEVELS).map(label).collect())
    };
    sheet.open().filter(|at| !tree.contains_key(at)).map(path).collect()
}
