//! Words that a passage may have in place of the asker's.

use std::collections::HashMap;
use std::sync::OnceLock;

use asktab_protocol::Language;
use asktab_text::fold;

use crate::stem::{language_for, stem};

/// For each stem, the groups that hold it.
type Groups = HashMap<String, Vec<&'static str>>;

static GROUPS: [OnceLock<Groups>; Language::ALL.len()] =
    [const { OnceLock::new() }; Language::ALL.len()];

fn read(language: Language) -> Groups {
    let source = match language {
        Language::English => include_str!("../thesaurus/en.txt"),
        Language::Russian => include_str!("../thesaurus/ru.txt"),
        Language::Kazakh => include_str!("../thesaurus/kk.txt"),
        Language::Indonesian => include_str!("../thesaurus/id.txt"),
        Language::Chinese => include_str!("../thesaurus/zh.txt"),
    };
    let mut groups = Groups::new();
    for group in source.lines().filter(|it| !it.starts_with('#')) {
        group
            .split(' ')
            .for_each(|word| groups.entry(stem(&fold(word), language)).or_default().push(group));
    }
    groups
}

/// Folded, as tokens are.
pub(crate) fn related(token: &str, wanted: Language) -> impl Iterator<Item = String> {
    let language = language_for(token, wanted);
    let groups =
        GROUPS[language as usize].get_or_init(|| read(language)).get(&stem(token, language));
    groups.into_iter().flatten().flat_map(|group| group.split(' ')).map(fold)
}
