use std::time::Duration;

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::{DomParser, Response, SupportedType};

use super::keys::all;

const PAUSE: Duration = Duration::from_secs(3);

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
                is_fresh.set(Some(refresh().await.is_some()));
            }
            refresh_later(is_fresh);
        });
    };
    set_timeout(refresh, PAUSE);
}

async fn refresh() -> Option<()> {
    let response: Response =
        JsFuture::from(window().fetch_with_str(&location().href().ok()?)).await.ok()?.dyn_into().ok()?;
    let html = JsFuture::from(response.text().ok()?).await.ok()?.as_string()?;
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
