//! Every request must parse, compile, run, and name only cells that its table has.

use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use asktab_parser::{NONE, Tables, Unlabelled, tokens_of};
use asktab_query::Request;

use crate::loaded::{Loaded, TODAY, matches};
use crate::world::{self, Pair};

pub fn run(files: &[PathBuf]) -> Result<()> {
    let (mut worlds, mut questions, mut faults) = (0, 0, 0);
    let mut report = |place: String, fault: anyhow::Error| {
        faults += 1;
        println!("{place}: {fault:#}");
    };
    for path in files {
        let place = |line| format!("{}:{line}", path.display());
        for world in world::read(path)? {
            worlds += 1;
            let Ok(mut loaded) = Loaded::new(&world, 0).map_err(|it| report(place(world.line), it))
            else {
                continue;
            };
            for (at, pair) in world.pairs.iter().enumerate() {
                questions += pair.questions.len();
                if let Err(fault) = check(pair, world.pairs[..at].last(), &mut loaded) {
                    report(place(pair.line), fault.context(pair.request.clone()));
                }
            }
        }
    }
    println!("{questions} questions in {worlds} worlds");
    ensure!(faults == 0, "{faults} faults");
    Ok(())
}

fn check(pair: &Pair, before: Option<&Pair>, loaded: &mut Loaded) -> Result<()> {
    ensure!(!pair.questions.is_empty(), "it has no question");
    let follows = pair.questions.iter().any(|it| it.is_follow_up);
    ensure!(!follows || before.is_some_and(|it| it.request != NONE), "it follows no request");
    if pair.request == NONE {
        return Ok(());
    }
    let request = pair.request.parse::<Request>().map_err(|it| anyhow!("{:?}", it.cause))?;
    loaded.run(&request)?;
    // As a question, the request names each of its cells as it is spelt.
    let found = matches(&mut loaded.engine, &pair.request);
    let tables = Tables::new(&loaded.catalog, &loaded.model, TODAY);
    match tokens_of(&request, &tables, &tables.input(&pair.request, &found, None)) {
        Err(Unlabelled::Cell(at, text)) => Err(anyhow!("{} has no cell '{text}'", at.column)),
        Err(Unlabelled::Name(name)) => Err(anyhow!("{name} is no column, and `as` is not used")),
        Ok(_) | Err(Unlabelled::Text(_)) => Ok(()),
    }
}
