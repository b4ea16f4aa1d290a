//! The files and databases named on the command line, and the choices of how to read them.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{Cursor, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use asktab_engine::Engine;
use asktab_protocol::{
    Extract, Failure, FailureKind, HeaderChoice, Part, ReadOptions, Sheet, Table, TypeChoice,
    parts_of, table_name,
};
use asktab_remote::Address;
use asktab_text::{DOCUMENT_HEAD_BYTES, is_document};
use clap::{ArgGroup, Args};

const TIME_LIMIT_SECONDS: u64 = 60;

#[derive(Args, Default)]
#[command(next_help_heading = "Files", group(ArgGroup::new("sources").required(true).multiple(true)))]
pub struct Inputs {
    #[arg(group = "sources", value_name = "FILE")]
    paths: Vec<PathBuf>,
    /// mysql://USER@HOST/DATABASE, the same with postgresql://, or trino://USER@HOST/CATALOG/SCHEMA.
    /// The password is the URL's, or else ASKTAB_DATABASE_PASSWORD
    // Parsed later and not by clap, whose error would repeat the password.
    #[arg(long, group = "sources", value_name = "URL")]
    database: Vec<String>,
    /// The longest to wait for a database's server, to connect or to answer a query [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..=86_400))]
    time_limit: Option<u64>,
    /// Query CSV and Parquet files where they lie, as is done with any that is too large to hold
    #[arg(long, conflicts_with = "stack")]
    in_place: bool,
    /// Stack all files and sheets into one table of this name, with a column File
    #[arg(long, value_name = "TABLE")]
    stack: Option<String>,
    /// Read only this sheet of each workbook, even if it is hidden
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// Such as windows-1251, KZ-1048 or UTF-16LE
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    #[arg(long, value_name = "CHARACTER")]
    separator: Option<char>,
    /// The line that holds the header, or 0 for none
    #[arg(long, value_name = "LINE")]
    header: Option<u64>,
    /// Leave a label that is written once for its group where it is
    #[arg(long)]
    keep_blanks: bool,
    /// Read a column as text, decimal-point, decimal-comma, day-first, month-first, serial-1900 or
    /// serial-1904
    #[arg(long = "type", value_name = "COLUMN=TYPE", value_parser = column_type)]
    types: Vec<(String, TypeChoice)>,
}

fn column_type(text: &str) -> Result<(String, TypeChoice)> {
    let (column, name) = text.rsplit_once('=').context("write it as COLUMN=TYPE")?;
    let known = TypeChoice::ALL.into_iter().find(|(_, id, _)| *id == name);
    let names = TypeChoice::ALL.map(|(_, id, _)| id).join(", ");
    Ok((column.to_owned(), known.with_context(|| format!("the types are {names}"))?.0))
}

impl From<Vec<PathBuf>> for Inputs {
    fn from(paths: Vec<PathBuf>) -> Self {
        Self { paths, ..Self::default() }
    }
}

/// For each table that is one file's: that file, and how it was read.
pub type Origins = HashMap<String, (ReadOptions, PathBuf)>;

impl Inputs {
    pub fn holds(&self, path: &Path) -> bool {
        path.canonicalize().is_ok_and(|own| {
            self.paths.iter().any(|it| it.canonicalize().is_ok_and(|it| it == own))
        })
    }

    pub fn load(&self) -> Result<(Engine, Origins)> {
        let (mut engine, mut origins) = (Engine::default(), Origins::new());
        let is_url = |it: &PathBuf| it.to_string_lossy().contains("://") && !it.exists();
        ensure!(
            !self.paths.iter().any(is_url),
            "A URL is no file. Give a database's with --database"
        );
        let variable = |name: &str| std::env::var(name).ok().filter(|it| !it.is_empty());
        let addresses = self.database.iter().map(|it| Address::parse(it, &variable));
        let addresses = addresses.collect::<Result<Vec<_>, _>>().map_err(anyhow::Error::msg)?;
        let (mut seen, mut typed, mut stacked) = (HashSet::new(), HashSet::new(), Vec::new());
        for path in self.paths.iter().filter(|path| seen.insert(*path)) {
            let is_document = self.is_document(path).with_context(|| path.display().to_string())?;
            let read = || -> Result<()> {
                if is_document {
                    return load_document(&mut engine, path);
                }
                for (wanted, mut part) in self.parts(engine.sheets(File::open(path)?)?, path) {
                    typed.extend(self.choose_types(&mut part, |part| {
                        let parts = [(part.clone(), File::open(path)?)];
                        Ok(Engine::default().load_parts("", parts)?.tables.remove(0))
                    })?);
                    if self.stack.is_some() {
                        stacked.push((part, File::open(path)?));
                        continue;
                    }
                    let mut load = |part: &Part| {
                        let name = table_name(&wanted, engine.catalog().names());
                        let catalog =
                            engine.load_parts(&name, [(part.clone(), File::open(path)?)])?;
                        origins.insert(name.clone(), (part.options.clone(), path.clone()));
                        anyhow::Ok(
                            catalog.table(&name).is_some_and(|it| it.reading.has_more_blocks),
                        )
                    };
                    let mut has_more = load(&part)?;
                    while has_more {
                        part = part.next_block();
                        // The table above has a note on what follows it, which may be no table at all.
                        has_more = load(&part).unwrap_or(false);
                    }
                }
                Ok(())
            };
            let is_for_size = |it: &anyhow::Error| {
                it.downcast_ref::<Failure>().is_some_and(|it| it.kind == FailureKind::TooLarge)
            };
            let held = (is_document || !self.in_place).then(read);
            let mut attach = || self.attach(&mut engine, path).map(|it| typed.extend(it));
            match held {
                None => attach(),
                Some(Err(error)) if is_for_size(&error) && self.stack.is_none() => {
                    attach().context(error)
                }
                Some(outcome) => outcome,
            }
            .with_context(|| path.display().to_string())?;
        }
        for (column, _) in &self.types {
            ensure!(
                typed.contains(column),
                "--type names \"{column}\", and no file has that column"
            );
        }
        if let Some(name) = &self.stack {
            engine.load_parts(name, stacked)?;
        }
        let time_limit = Duration::from_secs(self.time_limit.unwrap_or(TIME_LIMIT_SECONDS));
        for address in addresses {
            asktab_remote::attach(&mut engine, address, time_limit)?;
        }
        Ok((engine, origins))
    }

    /// Leaves a file where it lies. Gives the names that `--type` found in it.
    fn attach(&self, engine: &mut Engine, path: &Path) -> Result<Vec<&String>> {
        if std::io::stderr().is_terminal() {
            eprintln!("{} is read in place. It is looked through once first.", path.display());
        }
        let (wanted, mut part) = self.parts(Vec::new(), path).remove(0);
        let name = table_name(&wanted, engine.catalog().names());
        let open = |part: &Part| asktab_bulk::open(&name, path, &part.options);
        let typed = self.choose_types(&mut part, |part| Ok(open(part)?.table().clone()))?;
        engine.attach(vec![open(&part)?], Vec::new());
        Ok(typed)
    }

    /// A choice of how to read a table says that a text file is one.
    fn is_document(&self, path: &Path) -> Result<bool> {
        Ok(self.separator.is_none()
            && self.header.is_none()
            && is_document(&file_name(path), &head(path)?))
    }

    fn parts(&self, mut sheets: Vec<Sheet>, path: &Path) -> Vec<(String, Part)> {
        if let Some(name) = self.sheet.clone().filter(|_| !sheets.is_empty()) {
            sheets = vec![Sheet { name, is_hidden: false }];
        }
        let mut parts = parts_of(&file_name(path), &sheets);
        for (_, Part { options, .. }) in &mut parts {
            options.encoding.clone_from(&self.encoding);
            options.separator = self.separator;
            options.keeps_blanks = self.keep_blanks;
            options.header = self.header.map(HeaderChoice::at);
        }
        parts
    }

    /// Choices go by a column's place, which takes one reading to find. Gives the names found.
    fn choose_types(
        &self,
        part: &mut Part,
        read: impl FnOnce(&Part) -> Result<Table>,
    ) -> Result<Vec<&String>> {
        if self.types.is_empty() {
            return Ok(Vec::new());
        }
        let table = read(part)?;
        let found = self.types.iter().filter_map(|(name, choice)| {
            let index = table.columns.iter().position(|column| column.name == *name)?;
            part.options.types.insert(table.reading.columns.get(index)?.place?, *choice);
            Some(name)
        });
        Ok(found.collect())
    }
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn head(path: &Path) -> Result<Vec<u8>> {
    let mut head = Vec::new();
    File::open(path)?.take(DOCUMENT_HEAD_BYTES as u64).read_to_end(&mut head)?;
    Ok(head)
}

fn load_document(engine: &mut Engine, path: &Path) -> Result<()> {
    asktab_documents::check_size(&head(path)?, path.metadata()?.len())?;
    for Extract { name, part, content } in
        asktab_documents::read(&file_name(path), &std::fs::read(path)?)?
    {
        let name = table_name(&name, engine.catalog().names());
        engine.load_parts(&name, [(part, Cursor::new(content))]).with_context(|| name)?;
    }
    Ok(())
}
