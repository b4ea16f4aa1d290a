//! Ctrl-C, where a query may be running on a server that would not notice the program's end.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM};

const CHECK: Duration = Duration::from_millis(50);
/// For a server to be told.
const GRACE: Duration = Duration::from_secs(1);

/// Calls `stop_queries` at Ctrl-C, and ends the program soon after.
pub fn on_interrupt(stop_queries: impl FnOnce() + Send + 'static) -> std::io::Result<()> {
    let is_asked = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, is_asked.clone())?;
    }
    std::thread::spawn(move || {
        while !is_asked.load(Ordering::Relaxed) {
            std::thread::sleep(CHECK);
        }
        stop_queries();
        std::thread::sleep(GRACE);
        std::process::exit(130);
    });
    Ok(())
}
