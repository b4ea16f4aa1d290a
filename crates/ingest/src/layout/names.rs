//! Makes column names non-empty and unique ignoring case.

use std::collections::{HashMap, HashSet};

use crate::cell::normalize;
use crate::notes::{Examples, quote};

/// A header cell on one line.
pub fn tidy(header: &str) -> String {
    let normalized = normalize(header);
    let lines = normalized.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty());
    lines.collect::<Vec<_>>().join(" ")
}

/// Names blank headers by their position and numbers repeats. A name that the file gives once is
/// never changed.
pub fn make_unique(headers: &[(usize, &str)], notes: &mut Vec<String>) -> Vec<String> {
    let mut taken: HashSet<_> = headers.iter().map(|(_, name)| name.to_lowercase()).collect();
    let mut last_suffix = HashMap::new();
    let (mut repeated, mut unnamed) = (Examples::default(), Examples::default());
    let mut names = Vec::new();
    for &(position, header) in headers {
        let base =
            if header.is_empty() { format!("Column {}", position + 1) } else { header.into() };
        let suffix = last_suffix.entry(base.to_lowercase()).or_insert(0);
        let mut name = base.clone();
        let is_first = *suffix == 0 && !header.is_empty();
        *suffix = (*suffix).max(1);
        while !is_first && !taken.insert(name.to_lowercase()) {
            *suffix += 1;
            name = format!("{base} {suffix}");
        }
        if header.is_empty() {
            unnamed.add(|| quote(&name));
        } else if !is_first {
            repeated.add(|| quote(&name));
        }
        names.push(name);
    }
    notes.extend(repeated.note("Columns that repeat a name were numbered"));
    if unnamed.count < names.len() as u64 {
        notes.extend(unnamed.note("Columns without a header were named by their position"));
    }
    names
}
