use leptos::prelude::*;

/// Hidden until it works: without JavaScript, or outside a secure context, there is no clipboard.
#[island]
pub fn CopyButton(text: String, what: String) -> impl IntoView {
    let is_ready = RwSignal::new(false);
    let is_copied = RwSignal::new(false);
    Effect::new(move |_| is_ready.set(window().is_secure_context()));
    let copy = move |_| {
        let written = window().navigator().clipboard().write_text(&text);
        leptos::task::spawn_local(
            async move { is_copied.set(wasm_bindgen_futures::JsFuture::from(written).await.is_ok()) },
        );
    };
    view! {
        <button type="button" class="small" aria-live="polite" hidden=move || !is_ready.get() on:click=copy>
            {move || if is_copied.get() { "Copied" } else { "Copy" }}
            <span class="visually-hidden">{format!(" {what}")}</span>
        </button>
    }
}
