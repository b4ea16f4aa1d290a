use asktab_protocol::{
    Catalog, Citation, ColumnRef, Failure, FailureKind, Learned, Lesson, Profiled, Query, Request,
    Response, ResultId, ResultSet, Row, Search, ValueMatch,
};

/// Where the tables are: a web worker for the page, this process for the terminal.
#[expect(async_fn_in_trait, reason = "the futures need not be Send")]
pub trait Database {
    fn catalog(&self) -> Catalog;

    async fn request(&self, request: Request) -> Result<Response, Failure>;

    async fn run(&self, query: Query) -> Result<ResultSet, Failure> {
        match self.request(Request::Run(query)).await? {
            Response::Result(result) => Ok(result),
            _ => Err(out_of_turn()),
        }
    }

    async fn window(&self, result: ResultId, offset: u64, count: u64) -> Result<Vec<Row>, Failure> {
        match self.request(Request::Window { result, offset, count }).await? {
            Response::Rows(rows) => Ok(rows),
            _ => Err(out_of_turn()),
        }
    }

    async fn matches(&self, text: &str) -> Result<Vec<ValueMatch>, Failure> {
        match self.request(Request::MatchValues { text: text.to_owned() }).await? {
            Response::Matches(matches) => Ok(matches),
            _ => Err(out_of_turn()),
        }
    }

    /// Has the catalog hold these tables' statistics, where they can be read.
    async fn profile(&self, tables: &[String]) -> Result<(), Failure> {
        let catalog = self.catalog();
        let is_due =
            |it: &&String| catalog.table(it).is_some_and(|it| it.profiled == Profiled::NotYet);
        let tables = Vec::from_iter(tables.iter().filter(is_due).cloned());
        if !tables.is_empty() {
            self.request(Request::Profile { tables }).await?;
        }
        Ok(())
    }

    async fn problems(&self, table: &str) -> Result<Vec<String>, Failure> {
        match self.request(Request::Problems { table: table.to_owned() }).await? {
            Response::Problems(problems) => Ok(problems),
            _ => Err(out_of_turn()),
        }
    }

    async fn search(&self, search: Search) -> Result<Vec<Citation>, Failure> {
        match self.request(Request::Search(search)).await? {
            Response::Citations(citations) => Ok(citations),
            _ => Err(out_of_turn()),
        }
    }

    async fn learn(&self, lesson: Lesson) -> Result<Learned, Failure> {
        match self.request(Request::Learn(lesson)).await? {
            Response::Learned(learned) => Ok(learned),
            _ => Err(out_of_turn()),
        }
    }

    /// For [`Request::CompleteValue`] and [`Request::NearestValues`].
    async fn values(&self, request: Request) -> Result<Vec<(ColumnRef, String)>, Failure> {
        match self.request(request).await? {
            Response::Values(values) => Ok(values),
            _ => Err(out_of_turn()),
        }
    }
}

fn out_of_turn() -> Failure {
    Failure::new(FailureKind::Crashed, "The engine answered a different request.")
}
