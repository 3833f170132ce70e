//! Weakened controls, which change no figure but bear on how far to trust it.

use leptos::prelude::*;

use super::grid::{Said, Sentences};
use super::status::{Badge, Banner, Tone};

#[component]
pub fn Weakenings(all: Vec<Said>) -> impl IntoView {
    let badge = Badge::without_code(Tone::Waiting, "Controls were weakened");
    (!all.is_empty()).then(|| view! { <Banner badge><Sentences all /></Banner> })
}
