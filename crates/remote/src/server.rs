//! One server: its idle connections, and the life of a query on it.

use std::collections::HashMap;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use asktab_engine::{Done, Job, Sink, Stop, Store};
use asktab_protocol::{Failure, FailureKind};

use crate::address::Address;
use crate::drivers::{self, Cells, Connection, Fault, Product};
use crate::rows::Rows;
use crate::sql::{self, SEVERAL_VALUES, Source};

const STOP_CHECK: Duration = Duration::from_millis(50);
const MOST_IDLE: usize = 2;

pub(crate) struct Server {
    pub address: Address,
    pub product: Product,
    /// By the names that queries use.
    pub sources: HashMap<String, Source>,
    time_limit: Duration,
    idle: Mutex<Vec<Box<dyn Connection>>>,
}

impl Server {
    pub fn connect(address: Address, time_limit: Duration) -> Result<Self, Failure> {
        let (connection, product) = drivers::connect(&address, time_limit)
            .map_err(|fault| explain(fault, &format!("The database at {address}"), time_limit))?;
        let idle = Mutex::new(vec![connection]);
        Ok(Self { address, product, sources: HashMap::new(), time_limit, idle })
    }

    pub fn label(&self) -> String {
        format!("{} {}", self.product.name, self.address)
    }

    pub fn all(&self, sql: &str) -> Result<Vec<Cells>, Failure> {
        let mut rows = Vec::new();
        self.query(sql, &Stop::default(), &mut |row| {
            rows.push(row);
            Ok(())
        })?;
        Ok(rows)
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Box<dyn Connection>>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A connection in a read-only transaction. The server may have closed an idle one since.
    fn begin(&self) -> Result<Box<dyn Connection>, Fault> {
        let idle = self.idle().pop();
        if let Some(mut connection) = idle
            && connection.begin().is_ok()
        {
            return Ok(connection);
        }
        let (mut connection, _) = drivers::connect(&self.address, self.time_limit)?;
        connection.begin().map(|()| connection)
    }

    fn query(
        &self,
        sql: &str,
        stop: &Stop,
        each: &mut dyn FnMut(Cells) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let explain = |fault| explain(fault, &self.label(), self.time_limit);
        let mut connection = self.begin().map_err(explain)?;
        let (cancel, (running, ended)) = (connection.canceller(), mpsc::channel::<()>());
        let outcome = std::thread::scope(|threads| {
            // It cancels again and again, since the first may come before the query has started.
            threads.spawn(move || {
                while ended.recv_timeout(STOP_CHECK) == Err(RecvTimeoutError::Timeout) {
                    stop.check().unwrap_or_else(|_| cancel());
                }
            });
            let _running = running;
            connection.rows(sql, &mut |row| each(row).map_err(Fault::Ours))
        });
        // Without its connection, the transaction is rolled back too.
        if outcome.is_ok() && connection.roll_back().is_ok() && stop.check().is_ok() {
            let mut idle = self.idle();
            idle.push(connection);
            idle.truncate(MOST_IDLE);
        }
        stop.check().and(outcome.map_err(explain))
    }
}

impl Store for Server {
    fn run(&self, job: Job, sink: &mut Sink) -> Result<Done, Failure> {
        let sql = sql::write(&job.plan, &self.product, &self.sources, job.state)?;
        let mut rows = Rows::new(job.plan.schema());
        self.query(&sql, job.stop, &mut |cells| rows.push(cells, sink))?;
        Ok(Done { schema: rows.finish(sink)?, sql: Some(sql) })
    }
}

fn explain(fault: Fault, server: &str, time_limit: Duration) -> Failure {
    use FailureKind as Kind;
    let (kind, lead, said) = match fault {
        Fault::Ours(failure) => return failure,
        Fault::Query(said) | Fault::Value(said) if said.contains(SEVERAL_VALUES) => {
            let text =
                "A column has several values in one group. Add it to GROUP BY, or aggregate it.";
            return Failure::new(Kind::Ungrouped, text);
        }
        Fault::TimeLimit => {
            let text = format!(
                "{server} stopped the query at the time limit of {} s. Ask about fewer rows, or raise --time-limit.",
                time_limit.as_secs()
            );
            return Failure::new(Kind::TooLarge, text);
        }
        Fault::Down(said) => (Kind::Unreachable, "cannot be reached", said),
        Fault::Dropped(said) => (Kind::Unreachable, "dropped the connection", said),
        Fault::Tls(said) => (Kind::Unreachable, "gave no TLS connection that can be trusted", said),
        Fault::Login(said) => (Kind::Unreachable, "refused the user name or the password", said),
        Fault::Privilege(said) => (Kind::Run, "says that the user lacks a privilege", said),
        Fault::Value(said) => (Kind::Conversion, "met a value that the query cannot use", said),
        Fault::Query(said) => (Kind::Run, "answered with an error", said),
    };
    let said: String = said.lines().next().unwrap_or_default().chars().take(400).collect();
    Failure::new(kind, format!("{server} {lead}: {said}"))
}
