//! Weakened controls, which change no figure but bear on how far to trust it.

use leptos::prelude::*;

use super::grid::{Said, Sentences};

#[component]
pub fn Weakenings(all: Vec<Said>) -> impl IntoView {
    (!all.is_empty()).then(|| {
        view! { <div class="notice"><p><strong>"Controls were weakened"</strong></p><Sentences all /></div> }
    })
}
