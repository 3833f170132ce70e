use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement, KeyboardEvent};

/// `j` and `k` move among `[data-step]`; any other key follows the link whose `data-key` it is. No key decides
/// anything.
#[island]
pub fn Keys(hint: String) -> impl IntoView {
    let is_ready = RwSignal::new(false);
    Effect::new(move |_| {
        window_event_listener(leptos::ev::keydown, |event| _ = press(&event));
        is_ready.set(true);
    });
    view! { <p class="note keys" hidden=move || !is_ready.get()>{hint}</p> }
}

fn press(event: &KeyboardEvent) -> Option<()> {
    let is_typing = event.target()?.dyn_into::<Element>().ok()?.closest("input, select, textarea").ok()?.is_some();
    if is_typing || event.ctrl_key() || event.meta_key() || event.alt_key() {
        return None;
    }
    let steps = all("[data-step]");
    let place = steps.iter().position(|step| document().active_element().as_ref() == Some(step));
    match event.key().as_str() {
        "j" => steps.get(place.map_or(0, |place| place + 1))?.focus().ok(),
        "k" => steps.get(place?.checked_sub(1)?)?.focus().ok(),
        key => all("[data-key]")
            .iter()
            .find(|link| link.get_attribute("data-key").as_deref() == Some(key))
            .map(HtmlElement::click),
    }
}

pub(super) fn all(selector: &str) -> Vec<HtmlElement> {
    let found = document().query_selector_all(selector).ok();
    found.iter().flat_map(|nodes| (0..nodes.length()).filter_map(|index| nodes.get(index)?.dyn_into().ok())).collect()
}
