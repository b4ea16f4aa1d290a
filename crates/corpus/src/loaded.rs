//! A world's tables, read by the engine as a person's files would be.

use std::io::Cursor;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use asktab_engine::Engine;
use asktab_protocol::{Catalog, ColumnRef, Query, Request, Response, ResultSet, ValueMatch};
use asktab_query::{Task, compile};
use asktab_resolver::semantic_model;
use asktab_semantic::SemanticModel;
use chrono::NaiveDate;

use crate::rows::generate;
use crate::world::{World, seeded};

pub const TODAY: NaiveDate = NaiveDate::from_ymd_opt(2026, 12, 15).expect("it is a date");
/// Most files have a name that says nothing.
const IDLE_NAMES: [&str; 6] = ["data", "Sheet1", "export", "all", "report 2026", "table"];

pub struct Loaded {
    pub engine: Engine,
    pub catalog: Catalog,
    pub model: SemanticModel,
    /// Each table's name and CSV.
    pub files: Vec<(String, Vec<u8>)>,
}

impl Loaded {
    /// Variant 0 has the headers that requests use. Each other one swaps in others, by its seed.
    pub fn new(world: &World, variant: u32) -> Result<Self> {
        let (mut cells, mut random) =
            (generate(world)?, seeded(&format!("{variant}{}", world.title)));
        let own =
            world.tables.iter().flat_map(|it| &it.columns).map(|it| it.headers[0].to_lowercase());
        let (own, mut renamed, mut files) = (Vec::from_iter(own), Vec::new(), Vec::new());
        for (table, columns) in world.tables.iter().zip(&cells.tables) {
            let name = match world.tables.len() == 1 && variant > 0 && random.rand_float() < 0.6 {
                true => IDLE_NAMES[random.rand_range(0..IDLE_NAMES.len() as u32) as usize],
                false => &table.name,
            };
            let mut headers = Vec::<&String>::new();
            for column in &table.columns {
                let other =
                    &column.headers[random.rand_range(0..column.headers.len() as u32) as usize];
                let is_free = !own.contains(&other.to_lowercase())
                    && headers.iter().all(|it| it.to_lowercase() != other.to_lowercase());
                let header = if variant > 0 && is_free { other } else { &column.headers[0] };
                renamed.push((ColumnRef::new(name, &column.headers[0]), header.clone()));
                headers.push(header);
            }
            let mut file = csv::Writer::from_writer(Vec::new());
            file.write_record(headers)?;
            for row in 0..columns.first().context("a table has no columns")?.len() {
                file.write_record(columns.iter().map(|it| &it[row]))?;
            }
            files.push((name.to_owned(), file.into_inner()?));
        }
        let mut loaded = Self::of_files(files)?;
        for end in cells.links.iter_mut().flat_map(|it| [&mut it.from, &mut it.to]) {
            end.column
                .clone_from(renamed.iter().find(|it| it.0 == *end).map_or(&own[0], |it| &it.1));
        }
        loaded.catalog.links = cells.links;
        loaded.model = semantic_model(&loaded.catalog);
        // So that a request finds its columns under their new headers.
        for table in loaded.model.tables.iter_mut().map(Arc::make_mut) {
            for (at, header) in renamed.iter().filter(|it| it.0.table == table.name) {
                let column = table.columns.iter_mut().find(|it| it.name == *header);
                column
                    .with_context(|| format!("{header} was not read"))?
                    .synonyms
                    .push(at.column.clone());
            }
        }
        Ok(loaded)
    }

    pub fn of_files(files: Vec<(String, Vec<u8>)>) -> Result<Self> {
        let mut engine = Engine::default();
        for (name, content) in &files {
            engine.load(name, Cursor::new(content)).with_context(|| name.clone())?;
        }
        let catalog = engine.catalog().clone();
        Ok(Self { engine, model: semantic_model(&catalog), catalog, files })
    }

    /// `None` for a task whose query is not run as it stands.
    pub fn run(&mut self, request: &asktab_query::Request) -> Result<Option<ResultSet>> {
        if request.task == Task::Reconcile {
            return Ok(None);
        }
        let compiled = compile(&request.query, &self.model, TODAY);
        let compiled = compiled.map_err(|it| anyhow!("in `{}`: {:?}", it.part, it.cause))?;
        Ok(Some(self.engine.run(&Query::new(compiled.sql()))?))
    }
}

pub fn matches(engine: &mut Engine, text: &str) -> Vec<ValueMatch> {
    match engine.handle(&Request::MatchValues { text: text.to_owned() }) {
        Ok(Response::Matches(found)) => found,
        _ => Vec::new(),
    }
}
