//! Writes the network's inputs and targets, as a file of JSON lines for each source.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use asktab_parser::{
    Example, Input, NONE, Tables, Token, Tokenizer, Unlabelled, render, tokens_of,
};
use asktab_query::{End, Expr, Query, Request};
use asktab_weights::{FILES, Vocabulary};
use serde_json::json;

use crate::loaded::{Loaded, TODAY, matches};
use crate::outside;
use crate::world::{self, Split, World, seeded};

/// Each world is written with its own headers, and with others.
const VARIANTS: u32 = 2;
/// How often a question of its own is given an unrelated request before it, in each variant.
const UNRELATED: [f32; VARIANTS as usize] = [0.05, 0.4];

pub struct Writer<'a> {
    tokenizer: &'a Tokenizer,
    lines: Vec<u8>,
    counts: BTreeMap<&'static str, usize>,
}

/// Where an example comes from. Those with one `pair` are variants of one question.
pub struct Origin<'a> {
    pub world: &'a str,
    pub pair: String,
    pub language: &'a str,
}

/// A source that is older than its examples is passed over.
pub fn write(encoder: &Path, out: &Path, files: &[PathBuf]) -> Result<()> {
    let tokenizer = Tokenizer::new(&Vocabulary::read(&std::fs::read(encoder.join(FILES[1]))?)?);
    std::fs::create_dir_all(out)?;
    let changed = |path: &Path| path.metadata().and_then(|it| it.modified()).ok();
    for path in files {
        // Each of the project's sets is a `set.jsonl`, in a folder that has its name.
        let named = path.parent().filter(|_| path.ends_with("set.jsonl")).unwrap_or(path);
        let target = out.join(named.file_name().context("it is no file")?).with_extension("jsonl");
        if changed(&target) > changed(path) {
            continue;
        }
        let mut writer =
            Writer { tokenizer: &tokenizer, lines: Vec::new(), counts: BTreeMap::new() };
        match path.extension().is_some_and(|it| it == "jsonl") {
            true => outside::add(path, &mut writer)?,
            false => world::read(path)?.iter().try_for_each(|it| add_world(it, &mut writer))?,
        }
        std::fs::write(&target, writer.lines)?;
        println!("{}: {:?}", path.display(), writer.counts);
    }
    Ok(())
}

fn add_world(world: &World, writer: &mut Writer) -> Result<()> {
    let mut random = seeded(&world.title);
    let parsed = |text: &str| text.parse::<Request>().ok().filter(|_| text != NONE).map(standard);
    let requests = Vec::from_iter(world.pairs.iter().map(|it| parsed(&it.request)));
    for variant in 0..VARIANTS {
        let Loaded { mut engine, catalog, model, .. } =
            Loaded::new(world, variant).with_context(|| world.title.clone())?;
        let tables = Tables::new(&catalog, &model, TODAY);
        for (at, (pair, request)) in world.pairs.iter().zip(&requests).enumerate() {
            for (nth, question) in pair.questions.iter().enumerate() {
                let last = match question.is_follow_up {
                    true => requests[..at].last(),
                    false => requests
                        .get(random.rand_range(0..requests.len() as u32) as usize)
                        .filter(|it| {
                            *it != request && random.rand_float() < UNRELATED[variant as usize]
                        }),
                };
                let found = matches(&mut engine, &question.text);
                let input = tables.input(&question.text, &found, last.and_then(Option::as_ref));
                let (name, language) = (format!("{at} {nth}"), &question.language);
                let origin = Origin { world: &world.title, pair: name, language };
                match request.as_ref().map(|it| tokens_of(it, &tables, &input)) {
                    Some(Ok(tokens)) => writer.add(&origin, &tables, &input, &tokens)?,
                    None if pair.request != NONE => writer.count("does not parse"),
                    Some(Err(Unlabelled::Name(_))) => writer.count("names no column"),
                    Some(Err(Unlabelled::Text(_))) => writer.count("text not in question"),
                    // Where the cell that is meant cannot be found, no request is right.
                    None | Some(Err(Unlabelled::Cell(..))) => {
                        writer.count(if request.is_some() { "cell not found" } else { "none" });
                        writer.add(&origin, &tables, &input, &[Token::Word(NONE.to_owned())])?;
                    }
                }
            }
        }
    }
    Ok(())
}

/// One spelling for a ranking: what ranks it is the last item.
pub fn standard(mut request: Request) -> Request {
    let Query { select, steps, .. } = &mut request.query;
    let is_whole = select.items.iter().any(|it| matches!(it.expr, Expr::Row(_)));
    if let Some(cut) = &mut select.cut
        && matches!(cut.end, End::Top | End::Bottom)
        && steps.is_empty()
        && let Some(key) =
            cut.key.take_if(|key| !is_whole && select.by.iter().all(|it| it.expr != *key))
    {
        select.items.retain(|it| it.expr != key);
        select.items.push(key.into());
    }
    request
}

impl Writer<'_> {
    pub fn count(&mut self, outcome: &'static str) {
        *self.counts.entry(outcome).or_default() += 1;
    }

    /// The target is left out unless its own text compiles.
    pub fn add(
        &mut self,
        origin: &Origin,
        tables: &Tables,
        input: &Input,
        tokens: &[Token],
    ) -> Result<()> {
        let text = render(tokens, input);
        let compiles = text == NONE || text.parse().is_ok_and(|it| tables.compiles(&it));
        let example = Example::new(input, self.tokenizer).filter(|_| compiles);
        let Some((target, example)) = example.and_then(|it| Some((it.outputs(tokens)?, it))) else {
            self.count(if compiles { "cannot be encoded" } else { "does not compile" });
            return Ok(());
        };
        self.count("written");
        let line = json!({
            "pair": format!("{} {}", origin.world, origin.pair),
            "split": Split::of(origin.world),
            "language": origin.language,
            "request": text,
            "example": example,
            "target": target,
        });
        Ok(writeln!(self.lines, "{line}")?)
    }
}
