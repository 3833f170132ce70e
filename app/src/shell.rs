//! The document around every page.

use std::sync::Arc;

use hydration_context::SsrSharedContext;
use leptos::prelude::*;

use crate::components::{Badge, Banner, ErrorSummary, FormError, KeptComment, Tone};
use crate::islands::Forms;
use crate::navigation::Navigation;
pub use crate::navigation::Viewer;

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

pub struct Document {
    pub html: String,
    /// Names the page's own scripts in its content security policy.
    pub nonce: String,
}

pub fn render<P: Page>(Frame { assets, viewer }: Frame, page: P) -> Document {
    let owner = Owner::new_root(Some(Arc::new(SsrSharedContext::new_islands())));
    let document = owner.with(|| {
        leptos::nonce::provide_nonce();
        provide_context(viewer.as_ref().map(|viewer| viewer.reader.clone()).unwrap_or_default());
        let problem = viewer.as_ref().and_then(|viewer| viewer.problem.clone());
        let kept = viewer.as_ref().and_then(|viewer| viewer.kept_comment.clone());
        provide_context(KeptComment(kept.clone()));
        let kept = kept.map(|comment| view! {
            <p class="notice">"Your session had ended, so nothing was saved. Send it again. You wrote: "{comment}</p>
        });
        let may_resume = viewer.as_ref().is_some_and(|viewer| viewer.may_manage_users);
        let paused = viewer.as_ref().is_some_and(|viewer| viewer.is_paused).then(|| view! {
            <Banner badge=Badge::without_code(Tone::Waiting, "Paused after a restore")>
                <p>
                    "No file is fetched, no alert is sent and nothing is published. An admin resumes that, once sure \
                     that no other Loadgate does the same."
                </p>
                {may_resume.then(|| view! {
                    <form method="post" action="/resume"><button>"Resume: this is the only one"</button></form>
                })}
            </Banner>
        });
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
                    <main id="content">
                        <ErrorSummary error=problem.map(|message| FormError { field: None, message }) />
                        {paused}
                        {kept}
                        {page.view()}
                    </main>
                    <Forms />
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
