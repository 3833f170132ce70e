//! A feed's text, with the lines that differ from another's.

use leptos::prelude::*;

pub enum TextLine {
    Kept(String),
    Added(String),
    Removed(String),
}

#[component]
pub fn TextDiff(lines: Vec<TextLine>) -> impl IntoView {
    let lines = lines.into_iter().map(|line| match line {
        TextLine::Kept(text) => view! { <span>{format!("  {text}\n")}</span> }.into_any(),
        TextLine::Added(text) => view! { <ins>{format!("+ {text}\n")}</ins> }.into_any(),
        TextLine::Removed(text) => view! { <del>{format!("− {text}\n")}</del> }.into_any(),
    });
    view! { <pre tabindex="0">{lines.collect_view()}</pre> }
}
