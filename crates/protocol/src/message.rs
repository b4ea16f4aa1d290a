//! Everything that can be asked of the engine, and what it says back.

use serde::{Deserialize, Serialize};

use crate::{
    Branch, Catalog, Citation, ColumnRef, Exported, Failure, FileFormat, Learned, Lesson, Part,
    ReadOptions, ResultId, ResultSet, Row, Search, Sheet, Step, Value,
};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Query {
    /// Unchecked text: the engine passes it through the guard.
    pub sql: String,
    /// The values of `$1`, `$2` and so on.
    pub parameters: Vec<Value>,
}

impl Query {
    pub fn new(sql: impl Into<String>) -> Self {
        Self { sql: sql.into(), parameters: Vec::new() }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Request {
    /// Reads the files that come with the request, one for each part, into one table. Gives the
    /// catalog.
    Load {
        table: String,
        parts: Vec<Part>,
        #[serde(default)]
        branches: Vec<Branch>,
        #[serde(default)]
        steps: Vec<Step>,
    },
    /// Keeps a query's result as a table, with the units of its columns. Gives the catalog.
    Derive {
        table: String,
        sql: String,
        units: Vec<Option<String>>,
        #[serde(default)]
        steps: Vec<Step>,
    },
    /// Adds a step to a table. Gives the catalog.
    Prepare {
        table: String,
        step: Step,
    },
    /// Writes named results as one file, which is sent ahead of the response.
    Export {
        format: FileFormat,
        results: Vec<Exported>,
    },
    /// Writes a table with new columns as CSV, which is sent ahead of the response. The table's own
    /// file comes with the request, if it has just one.
    Extend {
        extension: Extension,
        options: Option<ReadOptions>,
    },
    /// Lists the sheets of the file that comes with the request.
    Sheets,
    /// Looks for problems in a table's data.
    Problems {
        table: String,
    },
    /// Forgets a table or a document. Gives the catalog.
    Remove {
        table: String,
    },
    /// Gives the catalog, which a companion starts with tables in.
    Catalog,
    /// Finds the statistics and values of the tables that lack them. Gives the catalog.
    Profile {
        tables: Vec<String>,
    },
    Run(Query),
    Window {
        result: ResultId,
        offset: u64,
        count: u64,
    },
    /// Finds the cell values that a text mentions.
    MatchValues {
        text: String,
    },
    /// Reads every text cell for the words of a text.
    FindParts {
        text: String,
        /// Whether misspelt words and pieces of words count.
        is_loose: bool,
    },
    /// Finds the cell values that start with a text.
    CompleteValue {
        prefix: String,
    },
    /// Finds the values of a column that are spelled most like a text.
    NearestValues {
        column: ColumnRef,
        text: String,
    },
    Search(Search),
    Learn(Lesson),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Extension {
    pub table: String,
    /// Gives the table's rows in their order, with more columns after its own.
    pub sql: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Response {
    Catalog(Catalog),
    Result(ResultSet),
    Rows(Vec<Row>),
    Sheets(Vec<Sheet>),
    Problems(Vec<String>),
    Matches(Vec<ValueMatch>),
    Parts(Vec<ValuePart>),
    Values(Vec<(ColumnRef, String)>),
    Citations(Vec<Citation>),
    Learned(Learned),
    Exported,
}

/// A stretch of a question that names a cell value.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ValueMatch {
    /// Byte offsets in the question.
    pub span: std::ops::Range<usize>,
    pub column: ColumnRef,
    /// The cell as it is in the table.
    pub value: String,
    pub likeness: Likeness,
}

/// A stretch of a text that stands within some cells of a column.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ValuePart {
    /// With the shortest of those cells. Here `Partial` is a piece of a word.
    pub found: ValueMatch,
    /// Whether the stretch is all of that cell.
    pub is_whole: bool,
    /// The stretch as the cells spell it, where they spell it alike.
    pub shared: Option<String>,
    /// Whether the cells differ from each other.
    pub has_rivals: bool,
}

/// How the words of a question name a value, surest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Likeness {
    Exact,
    /// In another case or number, or in the other alphabet.
    Inflected,
    /// With Kazakh or Indonesian suffixes.
    Suffixed,
    /// In other words with the same meaning.
    Translated,
    /// With a slip of one letter.
    Misspelt,
    /// By some of its words.
    Partial,
}

impl Likeness {
    /// Whether the person should be told which value was taken.
    pub fn is_guess(self) -> bool {
        self >= Self::Translated
    }
}

/// A request on its way to the worker.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Envelope {
    pub id: u64,
    pub request: Request,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum WorkerEvent {
    Ready,
    Progress {
        id: u64,
        fraction: f64,
    },
    Done {
        id: u64,
        outcome: Result<Response, Failure>,
    },
    /// The worker is about to trap, and must be replaced.
    Panicked {
        message: String,
    },
}
