//! A box for SQL, with colours, completions and the guard's verdict as one types.

use std::ops::Range;

use asktab_sql::Colour;
use leptos::prelude::*;
use leptos::{ev, html};

use super::controls::moved;
use crate::locale::{t, tm};
use crate::sources::Sources;

/// The text in pieces, each with its colour, and underlined within `fault`.
pub fn coloured(sql: &str, fault: Option<Range<usize>>) -> impl IntoView + use<> {
    let (colours, fault) = (asktab_sql::colours(sql), fault.unwrap_or(0..0));
    let spans = colours.iter().map(|(span, _)| span).chain([&fault]);
    let mut cuts: Vec<usize> =
        spans.flat_map(|span| [span.start, span.end]).chain([0, sql.len()]).collect();
    cuts.sort_unstable();
    cuts.dedup();
    let piece = |ends: &[usize]| {
        let around = colours.get(colours.partition_point(|(span, _)| span.end <= ends[0]));
        let class =
            around.filter(|(span, _)| span.contains(&ends[0])).map(|(_, colour)| match colour {
                Colour::Keyword => "sql-keyword",
                Colour::Function => "sql-function",
                Colour::Literal => "sql-literal",
                Colour::Comment => "sql-comment",
            });
        view! { <span class=class class:sql-fault=fault.contains(&ends[0])>{sql[ends[0]..ends[1]].to_owned()}</span> }
    };
    cuts.windows(2).map(piece).collect_view()
}

/// A text box counts in UTF-16.
fn before_caret(area: &web_sys::HtmlTextAreaElement) -> String {
    let caret = area.selection_start().ok().flatten().unwrap_or(0);
    js_sys::JsString::from(area.value()).slice(0, caret).into()
}

#[component]
pub fn SqlEditor(draft: RwSignal<String>, on_run: Callback<()>) -> impl IntoView {
    let (catalog, area) = (expect_context::<Sources>().catalog, NodeRef::<html::Textarea>::new());
    area.on_load(|area| drop(area.focus()));
    let refusal = Memo::new(move |_| asktab_sql::check(&draft.read(), &[], &catalog.read()).err());
    let (offered, chosen) =
        (RwSignal::new((0, Vec::<String>::new())), RwSignal::new(None::<usize>));
    let close = move || (offered.try_set((0, Vec::new())), chosen.try_set(None));
    let on_input = move |event: ev::Event| {
        draft.set(event_target_value(&event));
        offered.set(asktab_sql::completions(
            &before_caret(&event_target(&event)),
            &catalog.read_untracked(),
        ));
        chosen.set(None);
    };
    let accept = move |place: usize| {
        let ((from, words), Some(area)) = (offered.get_untracked(), area.get_untracked()) else {
            return;
        };
        let (text, before) = (area.value(), before_caret(&area));
        if let Some((kept, after)) = before.get(..from).zip(text.get(before.len()..)) {
            let start = format!("{kept}{}", words[place]);
            let caret = start.encode_utf16().count() as u32;
            area.set_value(&(start + after));
            area.set_selection_range(caret, caret).ok();
            draft.set(area.value());
        }
        close();
    };
    let on_key = move |event: ev::KeyboardEvent| {
        let (at, count) = (chosen.get_untracked(), offered.read_untracked().1.len());
        match (event.key().as_str(), at) {
            _ if event.is_composing() => return,
            ("Enter", _) if event.ctrl_key() || event.meta_key() => on_run.run(()),
            ("Enter" | "Tab", Some(at)) => accept(at),
            ("Tab", None) if count > 0 && !event.shift_key() => accept(0),
            (key, _) if let Some(next) = moved(key, at, count) => chosen.set(Some(next)),
            _ => return drop(close()),
        }
        event.prevent_default();
    };
    let option = move |(place, words): (usize, String)| {
        let pick = move |event: ev::MouseEvent| {
            event.prevent_default();
            accept(place);
        };
        view! {
            <li role="option" id=format!("sql-completion-{place}") on:mousedown=pick
                aria-selected=move || (chosen.get() == Some(place)).to_string()>{words}</li>
        }
    };
    let under = move || {
        coloured(&draft.read(), refusal.read().as_ref().and_then(|it| it.place(&draft.read())))
    };
    view! {
        <div class="sql-editor">
            // It lies under the box and gives it its height. The line break keeps an empty last line.
            <pre class="code" aria-hidden="true">{under}"\n"</pre>
            <textarea data-testid="sql-editor" aria-label="SQL" spellcheck="false" autocapitalize="off" node_ref=area
                aria-autocomplete="list" aria-invalid=move || refusal.read().is_some().to_string()
                aria-activedescendant=move || chosen.get().map(|place| format!("sql-completion-{place}"))
                on:input=on_input on:keydown=on_key on:mousedown=move |_| drop(close())
            >{draft.get_untracked()}</textarea>
        </div>
        <div class="row">
            <button class="primary" data-testid="run-sql" on:click=move |_| on_run.run(())>{t("Run")}</button>
            <span class="muted">"Ctrl+Enter"</span>
        </div>
        <ul class="sql-completions" role="listbox" aria-label=t("Completions") hidden=move || offered.read().1.is_empty()>
            {move || offered.get().1.into_iter().enumerate().map(option).collect_view()}
        </ul>
        {move || refusal.get().map(|it| view! { <p class="notice error" data-testid="sql-fault" role="status">{tm(it)}</p> })}
    }
}
