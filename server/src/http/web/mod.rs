//! The pages. A handler asks the service, builds a view model and renders it.
//! A form post answers 303, or 422 with what was typed kept, or 409 when stale.

mod account;
mod alerts;
mod arrival;
mod arrival_actions;
mod arrival_forms;
mod arrivals;
mod assets;
mod audit;
mod balances;
mod calendar;
mod close;
mod delivery;
mod evidence;
mod feed_choices;
mod feed_editor;
mod feeds;
mod fixed_width;
mod guard;
mod home;
mod inboxes;
mod mend;
mod new_feed;
mod new_tie;
mod once;
mod past;
mod periods;
mod present;
mod provider;
mod quarantines;
mod review;
mod review_choices;
mod review_decision;
mod reviews;
mod search;
mod several_reviews;
mod sign_in;
mod single_sign_on;
mod site;
mod tie_lines;
mod ties;
mod totals;
mod upload;
mod users;
mod visitor;
mod waivers;

use std::io;
use std::sync::Arc;

use axum::http::StatusCode;
use axum::middleware::from_fn_with_state;
use axum::{Extension, Router};
use loadgate_app::paths;
pub use loadgate_app::paths::{API_DESCRIPTION, review as review_path};
use loadgate_core::limits;
pub use provider::ProviderSettings;
pub use site::Site;
use tower_http::csrf::CsrfLayer;
use tower_sessions::cookie::SameSite;
use tower_sessions::cookie::time::Duration;
use tower_sessions::{Expiry, SessionManagerLayer};
use tower_sessions_sqlx_store::PostgresStore;

use super::routes::Routes;
use crate::service::Service;

pub(super) fn routes() -> Routes {
    Routes::default()
        .get(paths::HOME, home::show)
        .get(paths::SIGN_IN, sign_in::form)
        .post(paths::SIGN_IN, sign_in::sign_in)
        .get(paths::SINGLE_SIGN_ON, single_sign_on::begin)
        .get(paths::SINGLE_SIGN_ON_RETURN, single_sign_on::finish)
        .post(paths::SIGN_OUT, sign_in::sign_out)
        .get(paths::SETUP, sign_in::setup_form)
        .post(paths::SETUP, sign_in::setup)
        .get(paths::ARRIVALS, arrivals::list)
        .get("/arrivals/{id}", arrival::show)
        .get("/arrivals/{id}/file", arrival::file)
        .post("/arrivals/{id}/reopen", arrival_actions::reopen)
        .post("/arrivals/{id}/acknowledge", arrival_actions::acknowledge)
        .post("/loads/{id}/withdraw", arrival_actions::withdraw)
        .post("/loads/{id}/confirm", arrival_actions::confirm)
        .get("/loads/{id}", arrival::find_load)
        .get("/loads/{id}/rows", arrival::rows)
        .get(paths::REVIEWS, reviews::list)
        .get("/reviews/{id}", review::show)
        .post("/reviews/{id}", review_decision::decide)
        .get("/reviews/{id}/diff", review::download_diff)
        .get(paths::QUARANTINES, quarantines::list)
        .get(paths::ALERTS, alerts::list)
        .post(paths::ALERTS, alerts::acknowledge)
        .get("/alerts/{id}", alerts::follow)
        .get(paths::CHANNELS, alerts::channels)
        .get(paths::CALENDAR, calendar::show)
        .get(paths::DELIVERY, delivery::show)
        .post(paths::DELIVERY, delivery::act)
        .get(paths::PERIODS, periods::list)
        .post(paths::PERIODS, periods::close)
        .post("/periods/{id}/reopen", periods::reopen)
        .get(paths::CLOSE, close::checklist)
        .post(paths::CLOSE, close::close)
        .get("/closes/{id}", close::show)
        .get("/closes/{id}/pack", close::pack)
        .get(paths::TOTALS, totals::show)
        .get(paths::SEARCH, search::show)
        .get(paths::NEW_FEED_FIXED, fixed_width::show)
        .get(paths::INBOXES, inboxes::show)
        .get("/arrivals/{id}/decrypted", arrival::decrypted_file)
        .get(paths::TIES, ties::show)
        .post(paths::TIES, ties::explain)
        .post("/ties/explanations/{id}/revoke", ties::revoke)
        .get("/feeds/{feed}/tie", new_tie::form)
        .post("/feeds/{feed}/tie", new_tie::save)
        .get(paths::BALANCES, balances::show)
        .post("/loads/{id}/explain-break", balances::explain)
        .get(paths::SEVERAL_REVIEWS, several_reviews::list)
        .post(paths::SEVERAL_REVIEWS, several_reviews::decide)
        .post(paths::QUARANTINES, quarantines::clear)
        .get("/feeds/{feed}/adjust", mend::adjust_form)
        .post("/feeds/{feed}/adjust", mend::adjust)
        .get("/feeds/{feed}/reread", mend::reread_form)
        .post("/feeds/{feed}/reread", mend::reread)
        .get(paths::USERS, users::list)
        .post(paths::USERS, users::add)
        .get("/users/{name}", users::show)
        .post("/users/{name}", users::act)
        .get(paths::ACCOUNT, account::show)
        .post(paths::ACCOUNT, account::act)
        .get(paths::UPLOAD, upload::form)
        .upload(paths::UPLOAD, upload::submit)
        .get(paths::FEEDS, feeds::list)
        .get("/feeds/{feed}", feeds::show)
        .post("/feeds/{feed}/archive", feeds::archive)
        .get("/feeds/{feed}/edit", feed_editor::edit_form)
        .post("/feeds/{feed}/edit", feed_editor::edit)
        .post("/feeds/{feed}/waivers", waivers::grant)
        .post("/feeds/{feed}/waivers/end", waivers::end)
        .get(paths::NEW_FEED, new_feed::form)
        .upload(paths::NEW_FEED, new_feed::take_sample)
        .get(paths::NEW_FEED_DRAFT, new_feed::draft)
        .post(paths::NEW_FEED_DRAFT, new_feed::act)
        .get(paths::NEW_FEED_TEXT, feed_editor::add_form)
        .post(paths::NEW_FEED_TEXT, feed_editor::add)
        .get(paths::AUDIT, audit::trail)
        .get(paths::AUDIT_EXPORT, audit::export)
        .get(paths::EVIDENCE, evidence::show)
        .get(paths::EVIDENCE_PACK, evidence::pack)
        .get(paths::MANIFEST_EXPORT, evidence::manifest)
        .get("/assets/{build}/{name}", assets::asset)
}

pub(super) fn router(service: &Service, site: Site) -> io::Result<Router<Service>> {
    let store = PostgresStore::new(service.pool().clone()).with_schema_name("loadgate");
    let store = store.and_then(|store| store.with_table_name("sessions")).map_err(io::Error::other)?;
    // A session is saved only at sign-in, so its expiry never slides. Lax lets a link from an email through.
    let sessions = SessionManagerLayer::new(store)
        // With this prefix, no other host can plant the cookie.
        .with_name(if site.is_https() { "__Host-loadgate_session" } else { "loadgate_session" })
        .with_expiry(Expiry::OnInactivity(Duration::hours(limits::SESSION_HOURS)))
        .with_same_site(SameSite::Lax)
        .with_secure(site.is_https());
    // A proxy may pass on another `Host` than the browser sent.
    let same_origin = CsrfLayer::new().add_trusted_origin(&site.origin).map_err(io::Error::other)?;
    let pages = routes().router.fallback(|| async { StatusCode::NOT_FOUND });
    let pages = pages.layer(from_fn_with_state(once::answers(), once::act_once));
    let pages = pages.layer(same_origin).layer(from_fn_with_state(service.clone(), guard::identify));
    Ok(pages.layer(sessions).layer(Extension(Arc::new(site))))
}
