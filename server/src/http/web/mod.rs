//! The pages. A handler asks the service, builds a view model and renders it.
//! A form post answers 303, or 422 with what was typed kept, or 409 when stale.

mod alerts;
mod assets;
mod attachments;
mod audit;
mod close;
mod feeds;
mod figures;
mod guard;
mod intake;
mod once;
mod open;
mod people;
mod present;
mod reviews;
mod site;
mod visitor;

use std::io;
use std::sync::Arc;

use axum::http::StatusCode;
use axum::middleware::from_fn_with_state;
use axum::{Extension, Router};
use loadgate_app::paths;
pub use loadgate_app::paths::{API_DESCRIPTION, review as review_path};
pub use loadgate_connectors::openid::ProviderSettings;
use loadgate_core::limits;
use loadgate_gate::Service;
pub use site::Site;
use tower_http::csrf::CsrfLayer;
use tower_sessions::cookie::SameSite;
use tower_sessions::cookie::time::Duration;
use tower_sessions::{Expiry, SessionManagerLayer};
use tower_sessions_sqlx_store::PostgresStore;

use super::routes::Routes;

pub(super) fn routes() -> Routes {
    Routes::default()
        .get(paths::HOME, open::home::show)
        .get(paths::SIGN_IN, people::sign_in::form)
        .post(paths::SIGN_IN, people::sign_in::sign_in)
        .get(paths::SINGLE_SIGN_ON, people::single_sign_on::begin)
        .get(paths::SINGLE_SIGN_ON_RETURN, people::single_sign_on::finish)
        .post(paths::SIGN_OUT, people::sign_in::sign_out)
        .get(paths::SETUP, people::sign_in::setup_form)
        .post(paths::SETUP, people::sign_in::setup)
        .get(paths::ARRIVALS, intake::arrivals::list)
        .get("/arrivals/{id}", intake::arrival::show)
        .get("/arrivals/{id}/file", intake::arrival::file)
        .post("/arrivals/{id}/reopen", intake::arrival_actions::reopen)
        .post("/arrivals/{id}/erase", intake::arrival_actions::erase)
        .get(paths::ERASE, reviews::erase::form)
        .post(paths::ERASE, reviews::erase::propose)
        .post("/loads/{id}/withdraw", intake::arrival_actions::withdraw)
        .get("/loads/{id}", intake::arrival::find_load)
        .get("/loads/{id}/rows", intake::arrival::rows)
        .get(paths::REVIEWS, reviews::queue::list)
        .get("/reviews/{id}", reviews::review::show)
        .post("/reviews/{id}", reviews::decision::decide)
        .get("/reviews/{id}/diff", reviews::review::download_diff)
        .get(paths::OPEN, open::items::list)
        .post(paths::OPEN, open::items::answer)
        .get(paths::ANSWERS, open::answers::list)
        .post(paths::ANSWERS, open::answers::answer_ahead)
        .get("/answers/{id}", open::answers::show)
        .post("/answers/{id}", open::answers::revoke)
        .get(paths::ALERTS, alerts::list)
        .get("/alerts/{id}", alerts::follow)
        .get(paths::CHANNELS, alerts::channels)
        .get(paths::CALENDAR, open::calendar::show)
        .get(paths::DELIVERY, open::delivery::show)
        .post(paths::DELIVERY, open::delivery::act)
        .get(paths::PERIODS, close::periods::list)
        .post("/periods/{id}/reopen", close::periods::reopen)
        .get(paths::CLOSE, close::checklist::checklist)
        .post(paths::CLOSE, close::checklist::close)
        .get("/closes/{id}", close::checklist::show)
        .get("/closes/{id}/pack", close::checklist::pack)
        .get(paths::TOTALS, figures::totals::show)
        .get(paths::SEARCH, figures::search::show)
        .get(paths::NEW_FEED_FIXED, feeds::fixed_width::show)
        .post(paths::NEW_FEED_FIXED, feeds::fixed_width::save)
        .get(paths::INBOXES, intake::inboxes::show)
        .get("/arrivals/{id}/decrypted", intake::arrival::decrypted_file)
        .get(paths::TIES, open::ties::show)
        .post(paths::TIES, open::ties::explain)
        .get("/feeds/{feed}/tie", feeds::new_tie::form)
        .post("/feeds/{feed}/tie", feeds::new_tie::save)
        .post("/arrivals/{id}/mend", intake::mend::act)
        .post("/resume", intake::inboxes::resume)
        .post("/feeds/{feed}/fee", open::ties::add_fee)
        .get(paths::BALANCES, open::balances::show)
        .get(paths::SEVERAL_REVIEWS, reviews::several::list)
        .post(paths::SEVERAL_REVIEWS, reviews::several::decide)
        .get("/feeds/{feed}/adjust", reviews::mend::adjust_form)
        .post("/feeds/{feed}/adjust", reviews::mend::adjust)
        .get("/feeds/{feed}/reread", reviews::mend::reread_form)
        .post("/feeds/{feed}/reread", reviews::mend::reread)
        .get(paths::USERS, people::users::list)
        .post(paths::USERS, people::users::add)
        .get("/users/{name}", people::users::show)
        .post("/users/{name}", people::users::act)
        .get(paths::ACCOUNT, people::account::show)
        .post(paths::ACCOUNT, people::account::act)
        .get(paths::UPLOAD, intake::upload::form)
        .upload(paths::UPLOAD, intake::upload::submit)
        .get(paths::FEEDS, feeds::list::list)
        .get("/feeds/{feed}", feeds::list::show)
        .post("/feeds/{feed}/archive", feeds::list::archive)
        .get("/feeds/{feed}/edit", feeds::editor::edit_form)
        .post("/feeds/{feed}/edit", feeds::editor::edit)
        .post("/feeds/{feed}/waivers", open::waivers::grant)
        .post("/feeds/{feed}/waivers/end", open::waivers::end)
        .get(paths::NEW_FEED, feeds::new_feed::form)
        .upload(paths::NEW_FEED, feeds::new_feed::take_sample)
        .get(paths::NEW_FEED_DRAFT, feeds::new_feed::draft)
        .post(paths::NEW_FEED_DRAFT, feeds::new_feed::act)
        .get(paths::NEW_FEED_TEXT, feeds::editor::add_form)
        .post(paths::NEW_FEED_TEXT, feeds::editor::add)
        .upload("/reviews/{id}/attachments", attachments::add_to_review)
        .upload("/answers/{id}/attachments", attachments::add_to_answer)
        .upload("/closes/{id}/attachments", attachments::add_to_close)
        .get("/attachments/{id}", attachments::download)
        .get(paths::AUDIT, audit::trail::trail)
        .get(paths::AUDIT_EXPORT, audit::trail::export)
        .get(paths::EVIDENCE, audit::evidence::show)
        .get(paths::EVIDENCE_PACK, audit::evidence::pack)
        .get(paths::MANIFEST_EXPORT, audit::evidence::manifest)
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
    let pages = pages.layer(axum::middleware::map_response(super::download::for_spreadsheets));
    let pages = pages.layer(from_fn_with_state(once::answers(), once::act_once));
    let pages = pages.layer(same_origin).layer(from_fn_with_state(service.clone(), guard::identify));
    Ok(pages.layer(sessions).layer(Extension(Arc::new(site))))
}
