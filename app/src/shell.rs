//! The document around every page.

use std::sync::Arc;

use hydration_context::SsrSharedContext;
use leptos::prelude::*;

use crate::paths;

pub trait Page: Send + 'static {
    /// The address of the navigation entry that the page stands under.
    const SECTION: &'static str = "";
    const TITLE: &'static str = "";

    fn title(&self) -> String {
        Self::TITLE.to_owned()
    }

    fn view(self) -> impl IntoView;
}

pub struct Frame {
    /// The folder of the embedded assets, without its leading slash.
    pub assets: &'static str,
    pub viewer: Option<Viewer>,
}

pub struct Viewer {
    pub name: String,
    pub role: &'static str,
    /// `None` for someone who may read nothing but arrivals.
    pub open_reviews: Option<i64>,
    pub open_alerts: i64,
    pub may_upload: bool,
    pub may_manage_users: bool,
    pub zone: chrono_tz::Tz,
}

pub struct Document {
    pub html: String,
    /// Names the page's own scripts in its content security policy.
    pub nonce: String,
}

pub fn render<P: Page>(Frame { assets, viewer }: Frame, page: P) -> Document {
    let owner = Owner::new_root(Some(Arc::new(SsrSharedContext::new_islands())));
    let document = owner.with(|| {
        leptos::nonce::provide_nonce();
        provide_context(viewer.as_ref().map_or(chrono_tz::UTC, |viewer| viewer.zone));
        let options = LeptosOptions::builder().output_name("loadgate").site_pkg_dir(assets).build();
        // Not in the view: Leptos ends an element with a hydration marker, which a title shows as text.
        let title = format!("<title>{} · Loadgate</title></head>", html_escape::encode_text(&page.title()));
        let html = view! {
            <!DOCTYPE html>
            <html lang="en">
                <head>
                    <meta charset="utf-8" />
                    <meta name="viewport" content="width=device-width, initial-scale=1" />
                    <link rel="icon" href=format!("/{assets}/icon.svg") />
                    <link rel="stylesheet" href=format!("/{assets}/loadgate.css") />
                    <HydrationScripts options islands=true />
                </head>
                <body>
                    <a class="skip-link" href="#content">"Skip to the content"</a>
                    <header class="masthead">
                        <a class="brand" href="/"><img src=format!("/{assets}/icon.svg") alt="" />"Loadgate"</a>
                        {viewer.map(|viewer| view! { <Navigation viewer section=P::SECTION /> })}
                    </header>
                    <main id="content">{page.view()}</main>
                    <footer><a href=paths::API_DESCRIPTION>"The API, as OpenAPI"</a></footer>
                </body>
            </html>
        };
        let nonce = leptos::nonce::use_nonce().map(|nonce| nonce.to_string()).unwrap_or_default();
        Document { html: marked_forms(&html.to_html().replacen("</head>", &title, 1), &nonce), nonce }
    });
    owner.unset_with_forced_cleanup();
    document
}

/// Here, so that no form can lack it. Users' text is escaped by now, and holds no tag.
fn marked_forms(html: &str, nonce: &str) -> String {
    let field = format!(r#"><input type="hidden" name="{}" value="{nonce}">"#, crate::ONCE_FIELD);
    let mark = |rest: &str| match rest.split_once('>') {
        Some((tag, body)) if tag.starts_with(' ') && tag.contains(r#"method="post""#) => [tag, &field, body].concat(),
        _ => rest.to_owned(),
    };
    html.split("<form").map(mark).collect::<Vec<_>>().join("<form")
}

#[component]
fn Navigation(viewer: Viewer, section: &'static str) -> impl IntoView {
    let may_read = viewer.open_reviews.is_some();
    let entries = [
        (paths::HOME, "Home", may_read),
        (paths::ALERTS, "Alerts", may_read),
        (paths::REVIEWS, "Reviews", may_read),
        (paths::QUARANTINES, "Quarantine", true),
        (paths::CALENDAR, "Calendar", may_read),
        (paths::ARRIVALS, "Arrivals", true),
        (paths::UPLOAD, "Upload", viewer.may_upload),
        (paths::TOTALS, "Totals", may_read),
        (paths::BALANCES, "Balances", may_read),
        (paths::TIES, "Ties", may_read),
        (paths::PERIODS, "Periods", may_read),
        (paths::FEEDS, "Feeds", may_read),
        (paths::AUDIT, "Audit trail", may_read),
        (paths::USERS, "Users", viewer.may_manage_users),
    ];
    let links = entries.into_iter().filter(|(_, _, is_shown)| *is_shown).map(|(path, label, _)| {
        let waiting = match path {
            paths::REVIEWS => viewer.open_reviews,
            paths::ALERTS => Some(viewer.open_alerts),
            _ => None,
        };
        let count = waiting.filter(|count| *count > 0).map(|count| {
            view! {
                <span class="count">{crate::format::grouped(count)}<span class="visually-hidden">" open"</span></span>
            }
        });
        view! { <a href=path aria-current=(path == section).then_some("page")>{label}{count}</a> }
    });
    view! {
        <nav aria-label="Main" id="navigation" data-live="">{links.collect_view()}</nav>
        {may_read.then(|| view! {
            <form class="everywhere" role="search" aria-label="Everywhere" action=paths::SEARCH>
                <input name="q" type="search" aria-label="Search" placeholder="Reference, amount or words" required />
            </form>
        })}
        <form class="account" method="post" action=paths::SIGN_OUT>
            <a href=paths::ACCOUNT title=format!("Your account, as {}", viewer.role)>{viewer.name}</a>
            <button class="small">"Sign out"</button>
        </form>
    }
}
