//! One server: its idle connections, and the life of a query on it.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use asktab_engine::{Done, Job, Sink, Stop, Store};
use asktab_protocol::{Failure, FailureKind};

use crate::address::Address;
use crate::drivers::{self, Cells, Connection, Fault, Product};
use crate::exchange;
use crate::rows::Rows;
use crate::security::Encryption;
use crate::sql::{self, SEVERAL_VALUES, Source};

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
    pub fn connect(mut address: Address, time_limit: Duration) -> Result<Self, Failure> {
        let own = address.clone();
        let connected =
            exchange::within(time_limit, &Stop::default(), &mut |_| Ok(()), move |_| {
                drivers::connect(&own, time_limit)
            });
        let (connection, product) = connected
            .map_err(|fault| explain(fault, &format!("The database at {address}"), time_limit))?;
        // Later connections are made as this one was, so that what is said of it stays true.
        address.security.encryption =
            if product.is_encrypted { Encryption::Always } else { Encryption::Never };
        let idle = Mutex::new(vec![connection]);
        Ok(Self { address, product, sources: HashMap::new(), time_limit, idle })
    }

    pub fn label(&self) -> String {
        format!("{} {}", self.product.name, self.address)
    }

    pub fn all(&self, sql: &str, stop: &Stop) -> Result<Vec<Cells>, Failure> {
        let mut rows = Vec::new();
        self.query(sql, stop, &mut |row| {
            rows.push(row);
            Ok(())
        })?;
        Ok(rows)
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Box<dyn Connection>>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn query(
        &self,
        sql: &str,
        stop: &Stop,
        each: &mut dyn FnMut(Cells) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let (idle, sql) = (self.idle().pop(), sql.to_owned());
        let (address, time_limit) = (self.address.clone(), self.time_limit);
        let each = &mut |row| each(row).map_err(Fault::Ours);
        let outcome = exchange::within(time_limit, stop, each, move |caller| {
            let mut connection = begin(idle, &address, time_limit)?;
            caller.rows(&mut *connection, &sql)?;
            // Without its connection, the transaction is rolled back too.
            Ok(connection.roll_back().is_ok().then_some(connection))
        });
        stop.check()?;
        let mut idle = self.idle();
        if let Err(Fault::Silent) = outcome {
            // The others went the same way, and each would cost another wait.
            idle.clear();
        }
        idle.extend(outcome.map_err(|fault| explain(fault, &self.label(), time_limit))?);
        idle.truncate(MOST_IDLE);
        Ok(())
    }
}

/// A connection in a read-only transaction. The server may have closed an idle one since.
fn begin(
    idle: Option<Box<dyn Connection>>,
    address: &Address,
    time_limit: Duration,
) -> Result<Box<dyn Connection>, Fault> {
    if let Some(mut connection) = idle {
        match connection.begin() {
            Ok(()) => return Ok(connection),
            Err(busy @ Fault::Busy(_)) => return Err(busy),
            Err(_) => {}
        }
    }
    let (mut connection, _) = drivers::connect(address, time_limit)?;
    connection.begin().map(|()| connection)
}

impl Store for Server {
    fn run(&self, job: Job, sink: &mut Sink) -> Result<Done, Failure> {
        let sql = sql::write(&job.plan, &self.product, &self.sources, job.state)?;
        let mut rows = Rows::new(job.plan.schema());
        self.query(&sql, job.stop, &mut |cells| rows.push(cells, sink))?;
        Ok(Done { schema: rows.finish(sink)?, sql: Some(sql) })
    }

    fn count_blanked(
        &self,
        table: &str,
        columns: &[usize],
        most_rows: Option<usize>,
        stop: &Stop,
    ) -> Result<Vec<(usize, u64)>, Failure> {
        let mut counts = Vec::new();
        for (places, sql) in
            self.sources[table].counts_of_blanked(&self.product, columns, most_rows)
        {
            let row = self.all(&sql, stop)?.concat().into_iter();
            counts.extend(
                places
                    .into_iter()
                    .zip(row.map(|it| it?.parse().ok()).map(Option::unwrap_or_default)),
            );
        }
        Ok(counts)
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
        Fault::Silent => {
            let text = format!(
                "{server} gave no answer within the time limit of {} s. Check that it is running, or raise --time-limit.",
                time_limit.as_secs()
            );
            return Failure::new(Kind::Unreachable, text);
        }
        Fault::Busy(pause) => {
            let text = format!(
                "{server} is busy, and asks for a wait of {} s that would pass the time limit. Ask later, or raise --time-limit.",
                pause.as_secs_f64().ceil()
            );
            return Failure::new(Kind::Unreachable, text);
        }
        Fault::NoTls => {
            let text = format!("{server} offers no TLS, and the connection must have it.");
            return Failure::new(Kind::Unreachable, text);
        }
        Fault::Down(said) => (Kind::Unreachable, "cannot be reached", said),
        Fault::Dropped(said) => (Kind::Unreachable, "dropped the connection", said),
        Fault::Tls(said) => (Kind::Unreachable, "gave no TLS connection that can be trusted", said),
        Fault::Login(said) => (Kind::Unreachable, "refused the user name or the password", said),
        Fault::LoginOrTls(said) => (
            Kind::Unreachable,
            "refused a login without TLS. Either the account requires TLS, or the user name or the password is wrong",
            said,
        ),
        Fault::NeedsTls(said) => (Kind::Unreachable, "does not let this user in without TLS", said),
        Fault::Barred(said) => (Kind::Unreachable, "does not let this user in", said),
        Fault::Privilege(said) => (Kind::Run, "says that the user lacks a privilege", said),
        Fault::Value(said) => (Kind::Conversion, "met a value that the query cannot use", said),
        Fault::Query(said) => (Kind::Run, "answered with an error", said),
    };
    let said: String = said.lines().next().unwrap_or_default().chars().take(400).collect();
    Failure::new(kind, format!("{server} {lead}: {said}"))
}
