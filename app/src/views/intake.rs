//! Files dropped on the page, and cells pasted into it.

use leptos::ev;
use leptos::prelude::*;

use crate::work::Work;

/// Gives whether files are being dragged over the page.
pub fn listen(work: Work) -> RwSignal<bool> {
    let dragging = RwSignal::new(false);
    window_event_listener(ev::dragover, move |event| {
        if event.data_transfer().is_some_and(|it| it.types().includes(&"Files".into(), 0)) {
            event.prevent_default();
            dragging.set(true);
        }
    });
    window_event_listener(ev::dragleave, move |_| dragging.set(false));
    window_event_listener(ev::drop, move |event| {
        dragging.set(false);
        if let Some(files) =
            event.data_transfer().and_then(|it| it.files()).filter(|it| it.length() > 0)
        {
            event.prevent_default();
            work.add_files(&files);
        }
    });
    // Cells from a spreadsheet come as lines with tabs. In a text field, only those make a table.
    window_event_listener(ev::paste, move |event| {
        let text = event
            .clipboard_data()
            .and_then(|it| it.get_data("text/plain").ok())
            .unwrap_or_default();
        let is_in = |selector| {
            event_target::<web_sys::Element>(&event).closest(selector).is_ok_and(|it| it.is_some())
        };
        let lines: Vec<&str> = text.lines().take(2).collect();
        let has_cells = lines.iter().all(|line| line.contains('\t'));
        if lines.len() == 2 && !is_in("textarea, dialog") && (has_cells || !is_in("input")) {
            event.prevent_default();
            work.sources.add_text("pasted.tsv", &text);
        }
    });
    dragging
}
