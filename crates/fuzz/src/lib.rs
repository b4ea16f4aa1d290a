//! Targets for a fuzzer. Each panics where something that must hold for any text does not.

#[allow(dead_code, reason = "the resolver's tests use the rest")]
#[path = "../../resolver/tests/resolver/fixtures.rs"]
mod fixtures;
mod guard;
mod questions;
mod replies;
mod stored;

pub struct Target {
    pub name: &'static str,
    /// Gives whether the text was accepted.
    pub check: fn(&str) -> bool,
    /// Texts to start from.
    pub seeds: fn() -> Vec<String>,
}

pub const TARGETS: [Target; 5] = [
    Target { name: "guard", check: guard::check, seeds: guard::seeds },
    Target { name: "link", check: stored::check_link, seeds: stored::link_seeds },
    Target { name: "workspace", check: stored::check_workspace, seeds: stored::workspace_seeds },
    Target { name: "resolver", check: questions::check, seeds: questions::seeds },
    Target { name: "reply", check: replies::check, seeds: replies::seeds },
];

#[test]
fn most_seeds_get_past_the_first_refusal() {
    for Target { name, check, seeds } in TARGETS {
        let seeds = seeds();
        let some: Vec<_> = seeds.iter().step_by(1 + seeds.len() / 100).collect();
        let accepted = some.iter().filter(|seed| check(seed)).count();
        assert!(2 * accepted > some.len(), "{name}: {accepted} of {}", some.len());
    }
}
