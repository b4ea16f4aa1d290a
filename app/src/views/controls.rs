//! Small controls that several views share.

use leptos::prelude::*;

/// A list to choose one value from.
#[component]
pub fn Pick<T: Clone + PartialEq + Send + Sync + 'static>(
    #[prop(into)] label: String,
    #[prop(into)] id: String,
    options: Vec<(T, String)>,
    #[prop(into)] chosen: Signal<T>,
    #[prop(into)] on_pick: Callback<(T,)>,
) -> impl IntoView {
    let option = |(value, text): (T, String)| {
        view! { <option prop:selected=move || *chosen.read() == value>{text}</option> }
    };
    let listed = options.clone().into_iter().map(option).collect_view();
    let pick = move |event| {
        let place = event_target::<web_sys::HtmlSelectElement>(&event).selected_index();
        options.get(place as usize).inspect(|(value, _)| on_pick.run((value.clone(),)));
    };
    view! { <select aria-label=label data-testid=id on:change=pick>{listed}</select> }
}

/// A quiet button that stays pressed.
#[component]
pub fn Toggle(id: &'static str, label: &'static str, is_on: RwSignal<bool>) -> impl IntoView {
    view! {
        <button class="quiet" data-testid=id aria-pressed=move || is_on.get().to_string()
            on:click=move |_| is_on.update(|it| *it = !*it)>{label}</button>
    }
}

/// How the latest action ended.
#[component]
pub fn Outcome(of: RwSignal<Option<Result<String, String>>>) -> impl IntoView {
    move || {
        of.get().map(|outcome| {
            let class = if outcome.is_ok() { "notice" } else { "notice error" };
            view! { <p class=class role="status" data-testid="outcome">{outcome.unwrap_or_else(crate::locale::tm)}</p> }
        })
    }
}

/// The keys that move through a list of completions. Gives the new place in it.
pub fn moved(key: &str, at: Option<usize>, count: usize) -> Option<usize> {
    match key {
        "ArrowDown" if count > 0 => Some(at.map_or(0, |at| (at + 1) % count)),
        "ArrowUp" if count > 0 => Some((at.unwrap_or(0) + count - 1) % count),
        _ => None,
    }
}

/// A button that drops a panel down. A click elsewhere closes it.
#[component]
pub fn Menu(id: &'static str, #[prop(into)] label: String, children: ChildrenFn) -> impl IntoView {
    let (menu, is_open) = (NodeRef::<leptos::html::Details>::new(), RwSignal::new(false));
    let outside = window_event_listener(leptos::ev::pointerdown, move |event| {
        let target = event_target::<web_sys::Node>(&event);
        menu.get_untracked()
            .filter(|it| !it.contains(Some(&target)))
            .map(|it| it.remove_attribute("open"));
    });
    on_cleanup(move || outside.remove());
    view! {
        <details class="menu" data-testid=id node_ref=menu
            on:toggle=move |event| is_open.set(event_target::<web_sys::Element>(&event).has_attribute("open"))>
            <summary>{label}</summary>
            <div>{move || is_open.get().then(|| untrack(&*children))}</div>
        </details>
    }
}
