//! The API and the pages, over one `Service`.

mod api;
mod connections;
mod download;
mod observe;
mod params;
mod problem;
pub mod routes;
mod totals_query;
mod web;

use std::time::Duration;

pub use api::{API_ROOT, BYTE_COUNT, IDEMPOTENCY_KEY, ProposedErasure};
use axum::extract::{DefaultBodyLimit, State};
use axum::http::{HeaderName, HeaderValue, Method, StatusCode, header};
use loadgate_core::limits;
use loadgate_gate::Service;
pub use observe::start_counting;
pub use problem::ProblemDocument;
use routes::Routes;
use tokio::net::TcpListener;
use tower_http::catch_panic::CatchPanicLayer;
use tower_http::set_header::SetResponseHeaderLayer;
use tower_http::timeout::RequestBodyTimeoutLayer;
pub use web::{ProviderSettings, Site, review_path};

/// For everything that is not a page; pages bring their own policy.
const DEFAULT_HEADERS: [(HeaderName, &str); 4] = [
    (header::CONTENT_SECURITY_POLICY, "default-src 'none'; frame-ancestors 'none'"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "same-origin"),
    (header::CACHE_CONTROL, "no-store"),
];

/// Finishes the requests that are under way once `stop` resolves.
pub async fn serve(
    service: Service,
    site: Site,
    listener: TcpListener,
    stop: impl Future<Output = ()> + Send + 'static,
) -> std::io::Result<()> {
    let mut router = public()
        .router
        .merge(web::router(&service, site)?)
        .nest(API_ROOT, api::router())
        .layer(DefaultBodyLimit::max(limits::get().form_bytes))
        // For forms and JSON. A file that stalls gets its own words a moment earlier.
        .layer(RequestBodyTimeoutLayer::new(Duration::from_secs(limits::get().stall_seconds as u64 + 1)))
        .layer(CatchPanicLayer::new());
    for (name, value) in DEFAULT_HEADERS {
        router = router.layer(SetResponseHeaderLayer::if_not_present(name, HeaderValue::from_static(value)));
    }
    let router = router.layer(axum::middleware::from_fn(observe::request));
    connections::serve(listener, router.with_state(service), stop).await;
    Ok(())
}

/// Every route that is served, so that a test can demand an access rule for each.
pub fn routes() -> Vec<(Method, String)> {
    [public().listed, web::routes().listed, api::listed()].concat()
}

fn public() -> Routes {
    async fn ready(State(service): State<Service>) -> (StatusCode, &'static str) {
        match service.is_ready().await {
            true => (StatusCode::OK, "ready\n"),
            false => (StatusCode::SERVICE_UNAVAILABLE, "the database does not answer\n"),
        }
    }
    Routes::default()
        .get("/healthz", || async { "ok\n" })
        .get("/readyz", ready)
        .get("/metrics", async |api::Caller(service, actor)| observe::metrics(&service, &actor).await)
        .get(web::API_DESCRIPTION, api::document)
}
