//! What is taken to be true of a table's rows, in words, so that a person can switch it off.

use asktab_protocol::{Catalog, Language, Meaning, Table};
use asktab_query::Note;
use asktab_semantic::Additivity;

use crate::voice::Voice;

#[derive(Debug, Clone, PartialEq)]
pub struct Finding {
    pub text: String,
    pub holds: bool,
    /// What the profile says of the rows once this is switched the other way.
    pub switched: Meaning,
}

/// `table` has the profile laid over it.
pub fn findings(table: &Table, language: Language) -> Vec<Finding> {
    let own = &table.meaning;
    let model_with = |meaning: Meaning| {
        let tables = vec![Table { meaning, ..table.clone() }];
        asktab_resolver::semantic_model(&Catalog { tables, ..Catalog::default() }).tables.remove(0)
    };
    let inferred = model_with(Meaning { leave_out: None, plain: Vec::new(), ..own.clone() });
    let (mut found, voice) = (Vec::new(), Voice(language));
    let mut add = |text: String, holds, switch: &dyn Fn(&mut Meaning)| {
        let mut switched = own.clone();
        switch(&mut switched);
        found.push(Finding { text, holds, switched });
    };
    let worded = |note: Note| asktab_wording::note(&note, language);
    let declared = model_with(own.clone()).exclusions.clone();
    let (exclusions, holds) =
        if declared.is_empty() { (&inferred.exclusions, false) } else { (&declared, true) };
    if !exclusions.is_empty() {
        let text = voice.joined(exclusions.iter().map(|it| worded(it.into())));
        add(text, holds, &|it| it.leave_out = holds.then(Default::default));
    }
    for model in &inferred.columns {
        let column = || model.name.clone();
        let is_level = matches!(model.additivity, Additivity::LastOverTime { .. });
        let texts = [
            is_level.then(|| worded(Note::LastValue { column: column() })),
            model
                .once_per
                .as_ref()
                .map(|key| voice.tell("{0} counts once for each {1}.", &[&model.name, key])),
            model.several.as_ref().map(|_| worded(Note::Listed { column: column() })),
        ];
        if texts.iter().any(Option::is_some) {
            let is_declared =
                own.levels.contains_key(&model.name) || own.once_per.contains_key(&model.name);
            let holds = is_declared || !own.plain.contains(&model.name);
            add(voice.joined(texts.into_iter().flatten()), holds, &|it| {
                it.levels.remove(&model.name);
                it.once_per.remove(&model.name);
                it.plain.retain(|name| *name != model.name);
                it.plain.extend(holds.then(column));
            });
        }
    }
    for (name, test) in &own.sets {
        add(voice.tell("“{0}” means {1}.", &[name, test]), true, &|it| {
            drop(it.sets.remove(name))
        });
    }
    found
}
