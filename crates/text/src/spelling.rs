//! Which values of a column are one value, spelled several ways.

use std::collections::HashMap;

use crate::dictionary::place;
use crate::fold::is_cyrillic;
use crate::sound::sound;
use crate::{fold, words};

/// Beside a place's name, these only say that it is a town.
const TOWN: [&str; 7] = ["г", "город", "к", "каласы", "kota", "city", "市"];

/// What is left without case, accents, spaces and stops. Marks stay beside digits, and signs anywhere: "A-1" may
/// not be "A1", and "A+" is not "A".
fn bare(value: &str) -> String {
    let has_digits = value.contains(char::is_numeric);
    let is_idle = |it: char| it.is_whitespace() || (!has_digits && ".,_'’\"«»“”".contains(it));
    let bare = fold(value).replace(is_idle, "");
    if has_digits || bare.ends_with('-') { bare } else { bare.replace('-', "") }
}

/// `values` come commonest first. Each group starts with the spelling to keep: the commonest that is
/// neither all capitals nor all small letters, if any is.
pub fn spellings<'a>(values: &[&'a str]) -> Vec<Vec<&'a str>> {
    let (mut groups, mut places) = (Vec::<Vec<&str>>::new(), HashMap::<String, usize>::new());
    for value in values {
        let (bare, mut name) = (bare(value), words(value));
        name.retain(|it| !TOWN.contains(&it.folded.as_str()));
        let own = place(&name).map_or(bare.clone(), str::to_owned);
        // Within one alphabet, names that sound alike may be two names.
        let [script, other] =
            [is_cyrillic(&bare), !is_cyrillic(&bare)].map(|it| format!("{it} {}", sound(&bare)));
        let twin =
            places.get(&other).filter(|_| bare.chars().filter(|it| it.is_alphabetic()).count() > 3);
        let at = places.get(&own).or(twin).copied().unwrap_or(groups.len());
        groups.resize_with(groups.len().max(at + 1), Vec::new);
        groups[at].push(value);
        places.entry(own).or_insert(at);
        places.entry(script).or_insert(at);
    }
    groups.retain(|it| it.len() > 1);
    for group in &mut groups {
        group.sort_by_key(|it| {
            !(it.contains(char::is_uppercase) && it.contains(char::is_lowercase))
        });
    }
    groups
}
