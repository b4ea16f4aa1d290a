//! What a tab of the page holds, with the real engine in this process.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::io::Cursor;
use std::sync::Arc;

use asktab_analyst::{Analyst, Answer, ColumnWords, Database, Profile, Status, TableWords};
use asktab_engine::Engine;
use asktab_protocol::{Catalog, Failure, Request, Response, Step, TypeChoice, parts_of};
use asktab_workspace::{
    Bindings, BoundAnswer, Change, Dropped, Edit, Edited, Entry, FileId, Import, Loader, NewerFile,
    Origin, Scoped, TableId, Tables, Workspace, read_answer, write_answer,
};
use futures::executor::block_on;
use serde_json::{Value, json};

use crate::support::desk::Script;

pub type Files = HashMap<FileId, Vec<u8>>;

thread_local!(static IDS: Cell<u128> = const { Cell::new(0) });

fn next_number() -> u128 {
    IDS.replace(IDS.get() + 1)
}

#[derive(Default)]
pub struct Worker {
    engine: RefCell<Engine>,
    catalog: Catalog,
    pub files: Files,
}

impl Loader for Worker {
    fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    async fn send(&mut self, request: Request, files: &[FileId]) -> Result<Response, Failure> {
        let engine = self.engine.get_mut();
        let response =
            engine.answer(request, files.iter().map(|id| Cursor::new(&self.files[id])), drop);
        self.catalog = engine.catalog().clone();
        response
    }
}

impl Database for Worker {
    fn catalog(&self) -> Catalog {
        self.catalog.clone()
    }

    async fn request(&self, request: Request) -> Result<Response, Failure> {
        self.engine.borrow_mut().handle(&request)
    }
}

#[derive(Default)]
pub struct Tab {
    pub worker: Worker,
    pub tables: Tables,
    pub profile: Profile,
    pub pins: Vec<(FileId, BoundAnswer)>,
    /// Those that could be undone when they were made, oldest first.
    pub changes: Vec<Change>,
    pub month: u32,
}

impl Tab {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let mut tab = Self::default();
        files.iter().for_each(|(name, text)| drop(tab.drop_file(name, text)));
        tab
    }

    pub fn try_edit(&mut self, edit: Edit) -> Result<Edited, Failure> {
        let mut edited = block_on(self.tables.edit(edit, &mut self.worker))?;
        edited.change.carry(&mut self.profile);
        self.changes
            .extend(edited.change.can_undo(self.tables.recipes()).then(|| edited.change.clone()));
        Ok(edited)
    }

    #[track_caller]
    pub fn edit(&mut self, edit: Edit) -> Edited {
        self.try_edit(edit).unwrap()
    }

    #[track_caller]
    pub fn id(&self, table: &str) -> TableId {
        self.tables
            .named(table)
            .unwrap_or_else(|| panic!("{table} is not in {:?}", self.names()))
            .id
            .clone()
    }

    pub fn names(&self) -> Vec<&str> {
        let mut names = Vec::from_iter(self.worker.catalog.names());
        names.sort_unstable();
        names
    }

    fn keep(&mut self, text: &str) -> FileId {
        let id = FileId::from_random(next_number());
        self.worker.files.insert(id.clone(), text.into());
        id
    }

    #[track_caller]
    pub fn drop_file(&mut self, file_name: &str, text: &str) -> Edited {
        let (name, part) = parts_of(file_name, &[]).remove(0);
        let dropped = Dropped {
            id: TableId::from_random(next_number()),
            name,
            origin: Origin::file(part, self.keep(text), Vec::new()),
            earlier: self.tables.recipes().iter().map(|it| it.id.clone()).collect(),
            pins: self.pins.iter().map(|it| it.1.clone()).collect(),
        };
        self.edit(Edit::Drop(dropped))
    }

    pub fn refill(&mut self, table: &str, text: &str) -> Result<Edited, Failure> {
        let file = self.keep(text);
        self.try_edit(Edit::Refill {
            table: self.id(table),
            file_name: "newer.csv".into(),
            file,
            sheets: Vec::new(),
        })
    }

    pub fn pair(&self, table: &str, newer: &str) -> NewerFile {
        NewerFile { table: self.id(table), newer: self.id(newer) }
    }

    #[track_caller]
    pub fn stack(&mut self, tables: &[&str]) {
        self.edit(Edit::Stack(tables.iter().map(|it| self.id(it)).collect()));
    }

    #[track_caller]
    pub fn reread(
        &mut self,
        table: &str,
        name: &str,
        change: impl FnOnce(&mut asktab_protocol::ReadOptions),
    ) {
        let mut options = self.tables.named(table).unwrap().parts()[0].0.options.clone();
        change(&mut options);
        self.edit(Edit::Reread { table: self.id(table), name: name.into(), options });
    }

    pub fn rename(&mut self, table: &str, name: &str) {
        self.reread(table, name, |_| {});
    }

    pub fn choose(&mut self, table: &str, place: usize, choice: TypeChoice) {
        self.reread(table, table, |it| it.types.extend([(place, choice)]));
    }

    #[track_caller]
    pub fn step(&mut self, table: &str, step: Step) {
        self.edit(Edit::AddStep { table: self.id(table), step });
    }

    #[track_caller]
    pub fn derive(&mut self, name: &str, sql: &str) {
        let id = TableId::from_random(next_number());
        self.edit(Edit::Derive { id, name: name.into(), sql: sql.into(), units: Vec::new() });
    }

    #[track_caller]
    pub fn undo(&mut self) {
        let change = self.changes.pop().unwrap();
        self.edit(Edit::Undo(change.into()));
    }

    pub fn teach(&mut self, table: &str, column: &str, synonym: &str) {
        let words = ColumnWords { synonyms: vec![synonym.into()], ..ColumnWords::default() };
        self.profile.teach(
            table.into(),
            TableWords { columns: [(column.into(), words)].into(), ..TableWords::default() },
        );
    }

    pub fn described(&self) -> Catalog {
        self.profile.describe(self.worker.catalog.clone())
    }

    pub fn synonyms(&self, table: &str, column: &str) -> Vec<String> {
        self.described().table(table).unwrap().column(column).unwrap().synonyms.clone()
    }

    fn within(
        &self,
        scope: &Scoped<Worker>,
        work: impl AsyncFnOnce(&Analyst<Scoped<Worker>, &Script>) -> Answer,
    ) -> Answer {
        block_on(work(&Analyst {
            database: scope,
            model: None,
            profile: &scope.profile(self.profile.clone()),
            options: Default::default(),
            today: chrono::NaiveDate::from_ymd_opt(2026, 2 + self.month, 1).unwrap(),
            clock: &|| 0.0,
            on_progress: &|_, _| {},
            on_step: &|_| {},
            is_stopped: &|| false,
            parser: None,
        }))
    }

    pub fn ask(&self, question: &str) -> Answer {
        self.within(&Scoped::whole(&self.worker), async |it| it.ask(question, &[]).await)
    }

    /// The rows, or what was said in their place.
    pub fn rows(&self, question: &str) -> Value {
        figures(&self.ask(question))
    }

    #[track_caller]
    pub fn pin(&mut self, question: &str) {
        let answer = self.ask(question);
        assert_eq!(answer.status, Status::Answered, "{answer:#?}");
        self.pin_answer(answer);
    }

    pub fn pin_answer(&mut self, answer: Answer) {
        let bound =
            BoundAnswer { answer: Arc::new(answer), tables: Bindings::of(self.tables.recipes()) };
        self.pins.push((FileId::from_random(next_number()), bound));
    }

    /// Runs every pin again, and gives each one's rows, or why it has none.
    pub fn board(&mut self) -> Value {
        let mut board = Vec::new();
        for place in 0..self.pins.len() {
            let old = &self.pins[place].1;
            let new = match old.scope(&self.worker, self.tables.recipes()) {
                Ok(scope) => {
                    self.within(&scope, async |it| it.repeat(&old.answer.recipe().unwrap()).await)
                }
                Err(failure) => Answer::saying(Status::Error, failure.message),
            };
            if new.status != Status::Answered {
                board.push(figures(&new));
                continue;
            }
            if old.is_outdated_by(&new) {
                self.pins[place].1.answer = Arc::new(new);
            }
            board.push(figures(&self.pins[place].1.answer));
        }
        json!(board)
    }

    /// A new engine, as after a crash.
    pub fn restart(&mut self) {
        self.worker = Worker { files: std::mem::take(&mut self.worker.files), ..Worker::default() };
        block_on(self.tables.restart(&mut self.worker)).unwrap();
    }

    pub fn export(&self) -> (Workspace, Files) {
        let (mut files, mut board) = (self.worker.files.clone(), Vec::new());
        for (id, BoundAnswer { answer, tables }) in self.pins.clone() {
            let file = FileId::from_random(next_number());
            files.insert(file.clone(), write_answer(&answer).into());
            board.push(Entry {
                id,
                title: String::new(),
                answer: file,
                chart: None,
                tables,
                tile: Default::default(),
            });
        }
        let (tables, profile) = (self.tables.recipes().to_vec(), self.profile.clone());
        let workspace = Workspace { tables, profile, board, conversation: Vec::new() };
        (Workspace::from_json(&workspace.to_json()).unwrap(), files)
    }

    /// Gives the ids of the tables that it added.
    pub fn import(&mut self, (workspace, files): (Workspace, Files)) -> Vec<TableId> {
        let fresh_id = || TableId::from_random(next_number());
        let import = Import::new(
            workspace,
            self.tables.recipes(),
            &self.worker.catalog,
            &self.profile,
            fresh_id,
        );
        import.add_words(&mut self.profile);
        for Entry { id, answer, tables, .. } in import.workspace.board.clone() {
            let answer = Arc::new(read_answer(str::from_utf8(&files[&answer]).unwrap()).unwrap());
            if self.pins.iter().all(|it| it.0 != id) {
                self.pins.push((id, BoundAnswer { answer, tables }));
            }
        }
        self.worker.files.extend(files);
        self.edit(Edit::Import(import.workspace.tables.clone()));
        import.add_fitted_words(&mut self.profile, &self.worker.catalog);
        import.workspace.tables.into_iter().map(|it| it.id).collect()
    }

    pub fn opening(saved: (Workspace, Files)) -> Self {
        let mut tab = Self::default();
        tab.import(saved);
        tab
    }
}

fn figures(answer: &Answer) -> Value {
    answer.result.as_ref().map_or(json!(answer.text), |it| json!(it.head))
}

pub fn deduplicate() -> Step {
    Step::Deduplicate { columns: Vec::new() }
}

pub fn formula(name: &str, formula: &str) -> Step {
    Step::Formula { name: name.into(), formula: formula.into() }
}
