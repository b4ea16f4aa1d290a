//! What needs neither tables nor a server. The wire formats are tested with the `asktab` binary.

mod replies;
mod sending;
mod settings;
