//! The page. It holds no data but the rows on screen, and never links the engine.

mod autosave;
mod board;
mod browser;
mod card;
mod conversation;
mod engine;
mod files;
mod inbox;
mod later;
mod locale;
mod models;
mod outbound;
mod parser;
mod preferences;
mod sources;
mod views;
mod work;

fn main() {
    console_error_panic_hook::set_once();
    leptos::mount::mount_to_body(views::App);
}
