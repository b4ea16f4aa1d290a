//! Deep analysis, from a question to its findings.

mod planted;
mod questions;
mod steering;

use asktab_analyst::Depth;

use crate::support::Folder;
use crate::support::desk::Desk;

fn desk(csv: &str) -> Desk {
    let mut desk = Desk::new(&Folder::new().with("sales.csv", csv), &["sales.csv"]);
    (desk.has_model, desk.options.resolver, desk.options.depth, desk.today) =
        (false, true, Depth::Deep, "2026-08-10");
    desk
}
