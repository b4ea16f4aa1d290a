//! Talks to a server on a thread of its own, so that the time limit and Cancel end any wait.
//!
//! The drivers block, and their own limits count for one read at best. A thread that is given up on
//! ends with those limits, or when the network reports the server gone.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};
use std::time::{Duration, Instant};

use asktab_engine::Stop;

use crate::drivers::{Canceller, Cells, Connection, Each, Fault};

const STOP_CHECK: Duration = Duration::from_millis(50);
/// Past the time limit, for a server to say itself that it has stopped the query.
const GRACE: Duration = Duration::from_secs(2);
/// How long the caller waits for a cancel to arrive, since the program may end next.
const CANCEL_WAIT: Duration = Duration::from_secs(1);
/// How long it is repeated after that.
const CANCEL_TIME: Duration = Duration::from_secs(30);
const ROWS_IN_FLIGHT: usize = 256;

enum Event<T> {
    Starting,
    Row(Cells),
    Ended(Result<T, Fault>),
}

/// The thread's way back to the caller.
pub(crate) struct Caller<T> {
    events: SyncSender<Event<T>>,
    canceller: Sender<Canceller>,
}

impl<T> Caller<T> {
    /// Runs a statement for the caller, unless that has stopped waiting.
    pub fn rows(&self, connection: &mut dyn Connection, sql: &str) -> Result<(), Fault> {
        let send = |event| self.events.send(event).map_err(|_| Fault::Silent);
        self.canceller.send(connection.canceller()).ok();
        send(Event::Starting)?;
        connection.rows(sql, &mut |row| send(Event::Row(row)))
    }
}

/// Gives `each` the rows of the statement that `work` runs, if it runs one.
pub(crate) fn within<T: Send + 'static>(
    time_limit: Duration,
    stop: &Stop,
    each: &mut Each,
    work: impl FnOnce(&Caller<T>) -> Result<T, Fault> + Send + 'static,
) -> Result<T, Fault> {
    let (events, received) = mpsc::sync_channel(ROWS_IN_FLIGHT);
    let (canceller, working) = mpsc::channel();
    std::thread::spawn(move || {
        let caller = Caller { events, canceller };
        caller.events.send(Event::Ended(work(&caller))).ok();
    });
    wait(received, Instant::now() + time_limit, stop, each).inspect_err(|_| cancel(working))?
}

/// The outer fault is for giving up on work that still runs.
fn wait<T>(
    events: Receiver<Event<T>>,
    limit: Instant,
    stop: &Stop,
    each: &mut Each,
) -> Result<Result<T, Fault>, Fault> {
    let mut is_still_sending = false;
    while Instant::now() < limit + GRACE {
        stop.check().map_err(Fault::Ours)?;
        match events.recv_timeout(STOP_CHECK) {
            Ok(Event::Row(row)) => {
                is_still_sending = Instant::now() > limit;
                each(row)?;
            }
            Ok(Event::Ended(outcome)) => return Ok(outcome),
            Ok(Event::Starting) | Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => {
                return Err(Fault::Dropped("its reply could not be read".to_owned()));
            }
        }
    }
    Err(if is_still_sending { Fault::TimeLimit } else { Fault::Silent })
}

/// `working` closes when the work ends. The cancel is repeated until then, since the first may come
/// before the query has started. It needs a thread, since a silent server holds it up too.
fn cancel(working: Receiver<Canceller>) {
    let Ok(cancel) = working.try_recv() else { return };
    let (cancelling, ended) = mpsc::channel::<()>();
    std::thread::spawn(move || {
        let (_cancelling, start) = (cancelling, Instant::now());
        while start.elapsed() < CANCEL_TIME {
            cancel();
            let pause = STOP_CHECK.max(start.elapsed());
            if let Err(RecvTimeoutError::Disconnected) = working.recv_timeout(pause) {
                break;
            }
        }
    });
    ended.recv_timeout(CANCEL_WAIT).ok();
}
