//! Tells a column whose cells list values, as `Excel; Python`, from one of names such as `Leeds, UK`.

use std::collections::BTreeSet;

use asktab_protocol::List;

use crate::counts::Counts;

const SEPARATORS: [&str; 10] = ["┋", "; ", ";", " | ", "|", ", ", ",", "、", "，", "；"];
const MOST_CELLS: usize = 5_000;
const MOST_ITEMS: usize = 200;
const LONGEST: usize = 16;
const LONGEST_ITEM_BYTES: usize = 120;

pub(crate) fn list(counts: &Counts) -> Option<List> {
    let cells = Some(counts.texts()).filter(|it| (3..=MOST_CELLS).contains(&it.len()))?;
    let has_signs = cells.clone().any(|it| it.contains(['┋', ';', '|', ',', '、', '，', '；']));
    SEPARATORS.into_iter().filter(|_| has_signs).find_map(|separator| {
        let (mut first, mut later, mut lengths) =
            (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
        for cell in cells.clone() {
            let items = Vec::from_iter(cell.split(separator).take(LONGEST + 1));
            let is_item = |it: &&str| {
                it.len() <= LONGEST_ITEM_BYTES
                    && it.trim() == *it
                    && it.contains(char::is_alphabetic)
            };
            if items.len() > LONGEST || first.len() > MOST_ITEMS || !items.iter().all(is_item) {
                return None;
            }
            lengths.insert(items.len());
            first.insert(items[0]);
            later.extend(items.into_iter().skip(1));
        }
        // In a name or an address, each part keeps to its own place.
        let (moving, all) = (first.intersection(&later).count(), first.union(&later).count());
        let is_list = lengths.len() > 1 && 3 * moving >= all && all <= cells.len();
        let longest = *lengths.last()? as u32;
        is_list.then(|| List { separator: separator.to_owned(), longest })
    })
}
