//! Several tables as one. The stack is the first of them, grown, and takes the place of the others.

use asktab_protocol::{Branch, Failure, Part, Step};

use super::replacement::{label, own_steps};
use super::{ChangeKind, Editor, Loader, NewerFile};
use crate::bindings::refusal;
use crate::{FileId, Origin, TableId, TableRecipe};

/// The files of tables end to end, each table's with the steps that go with it.
fn stacked<'a>(tables: impl IntoIterator<Item = (&'a TableRecipe, Vec<Step>)>) -> Origin {
    let (mut parts, mut branches) = (Vec::<(Part, FileId)>::new(), Vec::new());
    for (table, steps) in tables {
        let start = parts.len();
        for (mut part, file) in table.parts().iter().cloned() {
            // Each week's export may have the same name, and its rows must be told apart.
            let mut labels = [part.label.clone()]
                .into_iter()
                .chain((2..).map(|nth| format!("{} ({nth})", part.label)));
            part.label = labels
                .find(|label| parts.iter().all(|it| it.0.label != *label))
                .unwrap_or_default();
            parts.push((part, file));
        }
        branches.extend(table.origin.branches().iter().cloned().map(|Branch { parts, steps }| {
            Branch {
                parts: start.saturating_add(parts.start)..start.saturating_add(parts.end),
                steps,
            }
        }));
        branches.extend((!steps.is_empty()).then_some(Branch { parts: start..parts.len(), steps }));
    }
    Origin::Files { parts, sheets: Vec::new(), branches }
}

/// What the names have in common.
fn common_name(tables: &[TableRecipe]) -> String {
    let mut common = tables[0].name.clone();
    while !tables.iter().all(|table| table.name.starts_with(&common)) {
        common.pop();
    }
    let common = common.trim_end_matches(|c: char| !c.is_alphabetic());
    if common.chars().count() < 3 { "stacked" } else { common }.to_owned()
}

impl<L: Loader> Editor<'_, L> {
    pub(super) async fn stack(&mut self, ids: &[TableId]) -> Result<ChangeKind, Failure> {
        let mut tables = Vec::new();
        for id in ids {
            let table = self.recipe(id)?;
            if !tables.contains(&table) {
                tables.push(table);
            }
        }
        if tables.len() < 2 {
            return Err(refusal("They are one table already."));
        }
        let patterns = Vec::from_iter(tables.iter().filter_map(|it| self.pattern(it)));
        for table in &mut tables {
            if let (Some(read), Some((part, _))) = (self.described(table), table.only_part()) {
                patterns.iter().for_each(|it| it.add_types(&read, &mut part.options));
            }
        }
        // The last steps that all of them take become steps of the whole.
        let mut shared = &tables[0].steps[..];
        while !tables.iter().all(|it| it.steps.ends_with(shared)) {
            shared = &shared[1..];
        }
        let origin = stacked(
            tables.iter().map(|it| (it, it.steps[..it.steps.len() - shared.len()].to_vec())),
        );
        let name = self.free_name(&common_name(&tables), &Vec::from_iter(&tables));
        let stack =
            TableRecipe { name: name.clone(), origin, steps: shared.to_vec(), ..tables[0].clone() };
        self.put(stack, &tables[1..]).await.map(|()| ChangeKind::Stacked(name))
    }

    pub(super) async fn append(&mut self, tables: &NewerFile) -> Result<ChangeKind, Failure> {
        let (table, newer) = self.pair(tables).await?;
        let steps = [own_steps(&newer, &table), table.branch_steps()].concat();
        let origin = stacked([(&table, Vec::new()), (&newer, steps)]);
        let kind = ChangeKind::Appended { table: table.name.clone(), by: label(&newer) };
        self.put(TableRecipe { origin, ..table }, &[newer]).await.map(|()| kind)
    }
}
