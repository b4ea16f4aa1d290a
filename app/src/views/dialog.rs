use leptos::html;
use leptos::prelude::*;

/// A modal dialog, whose content is made afresh each time it opens.
#[component]
pub fn Dialog(
    title: &'static str,
    #[prop(into)] open: Signal<bool>,
    /// Called when the person closes it with Escape.
    #[prop(into)]
    on_dismiss: Callback<()>,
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
        <dialog aria-label=title node_ref=dialog on:cancel=move |_: web_sys::Event| on_dismiss.run(())>{content}</dialog>
    }
}
