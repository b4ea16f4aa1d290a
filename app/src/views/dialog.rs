use asktab_protocol::Table;
use leptos::html;
use leptos::prelude::*;

use crate::sources::Sources;

/// A modal dialog, whose content is made afresh each time it opens.
#[component]
pub fn Dialog(
    title: &'static str,
    #[prop(into)] open: Signal<bool>,
    /// Called when the person closes it with Escape.
    #[prop(into)]
    on_dismiss: Callback<()>,
    #[prop(optional)] is_wide: bool,
    children: ChildrenFn,
) -> impl IntoView {
    let dialog = NodeRef::<html::Dialog>::new();
    let open = Memo::new(move |_| open.get());
    Effect::new(move || match (dialog.get(), open.get()) {
        (Some(dialog), true) => drop(dialog.show_modal()),
        (Some(dialog), false) => dialog.close(),
        (None, _) => {}
    });
    let content =
        move || open.get().then(|| view! { <div><h2>{title}</h2>{untrack(&*children)}</div> });
    view! {
        <dialog aria-label=title class:wide=is_wide node_ref=dialog on:cancel=move |_: web_sys::Event| on_dismiss.run(())>{content}</dialog>
    }
}

/// A dialog about the table that `name` holds, open while it holds one.
#[component]
pub fn TableDialog(
    title: &'static str,
    name: RwSignal<Option<String>>,
    form: fn(Table) -> AnyView,
) -> impl IntoView {
    let catalog = expect_context::<Sources>().catalog;
    let table = move || catalog.read_untracked().table(name.read_untracked().as_ref()?).cloned();
    view! {
        <Dialog title open=Signal::derive(move || name.read().is_some())
            on_dismiss=move |()| name.set(None)>{table().map(form)}</Dialog>
    }
}
