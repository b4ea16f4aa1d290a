//! What is known about everyday business concepts, in any language.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde::Deserialize;

/// A key of the packs' `[concepts]`.
pub type Concept = &'static str;

pub static CONCEPTS: LazyLock<Concepts> = LazyLock::new(|| {
    toml::from_str(include_str!("../../packs/concepts.toml")).expect("the concepts are valid")
});

#[derive(Deserialize)]
pub struct Concepts {
    roles: HashMap<ConceptRole, String>,
    traits: Traits,
    pub formulas: Vec<Formula>,
}

#[derive(Deserialize)]
struct Traits {
    two_sided: String,
    generic: String,
    loose: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ConceptRole {
    Money,
    Count,
    Level,
    Extent,
    Price,
    Rate,
    Year,
    Identifier,
    Goods,
    Person,
    Place,
    Event,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Formula {
    pub concept: String,
    pub form: Form,
    pub parts: Vec<String>,
    /// The table must have one of these concepts, if any are given.
    #[serde(default)]
    pub with_any: Vec<String>,
    /// Concepts whose presence makes the formula doubtful.
    #[serde(default)]
    pub without: Vec<String>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Form {
    Same,
    Product,
    Difference,
    Percent,
    PerDistinct,
}

impl Concepts {
    pub fn role(&self, concept: &str) -> Option<ConceptRole> {
        self.roles.iter().find(|(_, list)| holds(list, concept)).map(|(role, _)| *role)
    }

    pub fn is_two_sided(&self, concept: &str) -> bool {
        holds(&self.traits.two_sided, concept)
    }

    pub fn is_generic(&self, concept: &str) -> bool {
        holds(&self.traits.generic, concept)
    }

    pub fn is_loose(&self, concept: &str) -> bool {
        holds(&self.traits.loose, concept)
    }
}

fn holds(list: &str, concept: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed == concept)
}
