/// Why the guard stopped a query. A message quotes the query and names of the catalog, never a cell.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("The query is empty.")]
    Empty,
    #[error("The query is not valid SQL: {0}.")]
    Syntax(String),
    #[error("Only one query can run at a time, and this text holds {0} statements.")]
    SeveralStatements(usize),
    #[error("Only a query that reads (SELECT) can run, and this is {0}.")]
    NotReadOnly(String),
    #[error("The query is too {measure}: the limit is {limit} {what}.")]
    PastLimit { measure: &'static str, limit: usize, what: &'static str },
    #[error("There is no table named \"{name}\". {}", listing("tables", known))]
    UnknownTable { name: String, known: Vec<String> },
    #[error("There is no column named \"{name}\". {}", listing("closest columns", closest))]
    UnknownColumn { name: String, closest: Vec<String> },
    #[error("More than one table has a column \"{0}\". Put the table's name before it.")]
    AmbiguousColumn(String),
    #[error("The table name \"{0}\" is used twice. Give each use its own alias.")]
    RepeatedTable(String),
    #[error("The function {0}() is not available.")]
    UnknownFunction(String),
    #[error("{0} is not supported.")]
    Unsupported(String),
    #[error("The query uses {0}, which has no value.")]
    MissingParameter(String),
}

impl Refusal {
    pub(crate) fn unsupported(what: impl std::fmt::Display) -> Self {
        Self::Unsupported(crate::syntax::shorten(&what.to_string()))
    }
}

fn listing(what: &str, names: &[String]) -> String {
    if names.is_empty() {
        return "No table is being read.".to_owned();
    }
    let quoted: Vec<String> = names.iter().map(|name| crate::quote_name(name)).collect();
    format!("The {what} are {}.", quoted.join(", "))
}

/// The few `names` spelled most like `wanted`.
pub(crate) fn closest<'a>(wanted: &str, names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let wanted = crate::syntax::shorten(wanted).to_lowercase();
    let mut scored: Vec<(f64, &str)> =
        names.map(|name| (strsim::jaro_winkler(&wanted, &name.to_lowercase()), name)).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
    scored.dedup();
    scored.into_iter().take(5).map(|(_, name)| name.to_owned()).collect()
}
