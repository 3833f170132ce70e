//! The parts that give pages one shape.

use leptos::prelude::*;

#[component]
pub fn Heading(
    #[prop(into)] title: String,
    #[prop(optional, into)] lead: Option<String>,
    /// The page's own actions.
    #[prop(optional)]
    children: Option<Children>,
) -> impl IntoView {
    view! {
        <div class="heading">
            <div><h1>{title}</h1>{lead.map(|lead| view! { <p class="lead">{super::prose(lead)}</p> })}</div>
            {children.map(|children| view! { <div class="actions">{children()}</div> })}
        </div>
    }
}

/// Says why there is nothing, and what to do next.
#[component]
pub fn Empty(#[prop(into)] title: String, children: Children) -> impl IntoView {
    view! { <div class="empty"><h2>{title}</h2><p>{children()}</p></div> }
}

#[component]
pub fn Fact(label: &'static str, children: Children) -> impl IntoView {
    view! { <div><dt>{label}</dt><dd>{children()}</dd></div> }
}

/// Lets a wide table scroll by itself, by keyboard too.
#[component]
pub fn Scroll(label: &'static str, children: Children) -> impl IntoView {
    view! { <div class="scroll" role="region" aria-label=label tabindex="0">{children()}</div> }
}

/// Each tab's label and address, and whether it is the one shown.
#[component]
pub fn Tabs(label: &'static str, tabs: Vec<(&'static str, String, bool)>) -> impl IntoView {
    let tabs = tabs
        .into_iter()
        .map(|(label, href, is_shown)| view! { <a href=href aria-current=is_shown.then_some("page")>{label}</a> });
    view! { <nav class="tabs" aria-label=label>{tabs.collect_view()}</nav> }
}

#[derive(Clone, Debug, Default)]
pub struct PagerLinks {
    pub first: Option<String>,
    pub next: Option<String>,
}

#[component]
pub fn Pager(links: PagerLinks) -> impl IntoView {
    (links.first.is_some() || links.next.is_some()).then(|| {
        view! {
            <nav class="pager" aria-label="Pages">
                {links.first.map(|first| view! { <a class="button" href=first>"First page"</a> })}
                {links.next.map(|next| view! { <a class="button" rel="next" href=next>"Next page"</a> })}
            </nav>
        }
    })
}

/// On a narrow screen each row becomes a card, unless the table `is_plain`.
#[component]
pub fn Table(
    label: &'static str,
    heads: &'static [&'static str],
    /// The columns that stand to the right.
    #[prop(optional)]
    numbers: std::ops::Range<usize>,
    #[prop(optional)] is_plain: bool,
    children: Children,
) -> impl IntoView {
    let head = |(place, &head): (usize, &&'static str)| view! { <th class:number=numbers.contains(&place)>{head}</th> };
    let heads = heads.iter().enumerate().map(head).collect_view();
    view! {
        <Scroll label>
            <table class:cards=!is_plain><thead><tr>{heads}</tr></thead><tbody>{children()}</tbody></table>
        </Scroll>
    }
}
