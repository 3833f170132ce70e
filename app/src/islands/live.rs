use std::time::Duration;

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::{DomParser, FormData, Response, SupportedType, UrlSearchParams};

use super::keys::all;

const PAUSE: Duration = Duration::from_secs(3);
const TYPING_PAUSE: Duration = Duration::from_millis(250);

/// Fetches its own page again and swaps in each `[data-live]` part that has changed.
/// The database is the only thing that servers share, so this follows them all.
#[island]
pub fn LiveQueue() -> impl IntoView {
    let is_fresh = RwSignal::new(None);
    Effect::new(move |_| {
        is_fresh.set(Some(true));
        refresh_later(is_fresh);
    });
    let said = move || match is_fresh.get() {
        None => "",
        Some(true) => "This list updates by itself.",
        Some(false) => "This list could not be updated, and may be out of date. Reload the page.",
    };
    view! { <p class="note" role="status">{said}</p> }
}

fn refresh_later(is_fresh: RwSignal<Option<bool>>) {
    let refresh = move || {
        leptos::task::spawn_local(async move {
            if !document().hidden() {
                is_fresh.set(Some(refresh(None, || true).await.is_some()));
            }
            refresh_later(is_fresh);
        });
    };
    set_timeout(refresh, PAUSE);
}

/// As a form is typed into, shows what sending it would.
#[island]
pub fn LivePreview() -> impl IntoView {
    let is_ready = RwSignal::new(false);
    let typed = StoredValue::new(0_u32);
    Effect::new(move |_| {
        window_event_listener(leptos::ev::input, move |_| {
            typed.update_value(|count| *count += 1);
            let turn = typed.get_value();
            let is_latest = move || typed.get_value() == turn;
            let show = async move { _ = refresh(typed_address(), is_latest).await };
            set_timeout(move || _ = is_latest().then(|| leptos::task::spawn_local(show)), TYPING_PAUSE);
        });
        is_ready.set(true);
    });
    view! { <p class="note" hidden=move || !is_ready.get()>"The preview follows what you type."</p> }
}

fn typed_address() -> Option<String> {
    let form = all("form[data-previews]").pop()?.dyn_into().ok()?;
    let query = UrlSearchParams::new_with_str_sequence_sequence(&FormData::new_with_form(&form).ok()?.into()).ok()?;
    Some(format!("{}?{}", location().pathname().ok()?, query.to_string()))
}

/// Takes the `[data-live]` parts from the page at `address`, or else from this one.
async fn refresh(address: Option<String>, is_wanted: impl Fn() -> bool) -> Option<()> {
    let address = address.or(location().href().ok())?;
    let response: Response = JsFuture::from(window().fetch_with_str(&address)).await.ok()?.dyn_into().ok()?;
    let html = JsFuture::from(response.text().ok()?).await.ok()?.as_string().filter(|_| is_wanted())?;
    let fresh = DomParser::new().ok()?.parse_from_string(&html, SupportedType::TextHtml).ok()?;
    let focused = document().active_element().and_then(|link| link.get_attribute("href"));
    for part in all("[data-live]") {
        let fresh = fresh.get_element_by_id(&part.id())?.inner_html();
        if fresh != part.inner_html() {
            part.set_inner_html(&fresh);
            let same_link =
                all("[data-step]").into_iter().find(|link| focused.is_some() && link.get_attribute("href") == focused);
            same_link.map(|link| link.focus());
        }
    }
    Some(())
}
