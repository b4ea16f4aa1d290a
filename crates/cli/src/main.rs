//! The `asktab` binary: the page's flows, from a terminal.

mod arguments;
mod commands;
mod eval;
mod features;
mod files;
mod http;
mod inputs;
mod interrupt;
mod mcp;
mod parser;
mod printout;
mod reporting;
mod serve;

use std::process::ExitCode;

use asktab_analyst::{Answer, Status};
use clap::Parser;

use crate::arguments::Arguments;
use crate::printout::Printout;

fn main() -> ExitCode {
    let parsed = Arguments::try_parse();
    // Read from the raw words, so that a mistake in the others is reported as JSON too.
    let json = std::env::args_os().any(|word| word == "--json");
    let report = match parsed {
        Ok(arguments) => run(arguments),
        Err(error) if json && error.use_stderr() => failed(error.to_string().trim()),
        Err(error) => error.exit(),
    };
    report.print(json);
    if report.is_error() { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}

fn run(arguments: Arguments) -> Printout {
    let work = move || futures::executor::block_on(commands::run(arguments));
    let thread = std::thread::Builder::new().stack_size(asktab_engine::STACK_BYTES).spawn(work);
    match thread.map(std::thread::JoinHandle::join) {
        Ok(Ok(Ok(report))) => report,
        Ok(Ok(Err(error))) => failed(format!("{error:#}")),
        Ok(Err(_)) => failed("Asktab stopped on an internal error."),
        Err(error) => failed(format!("Asktab could not start: {error}")),
    }
}

fn failed(text: impl Into<String>) -> Printout {
    Printout::answer(Answer::saying(Status::Error, text), Vec::new(), false)
}
