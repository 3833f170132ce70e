//! A log line and metrics for each request. They name its route, never its address, which can hold a secret.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use axum::extract::{MatchedPath, Request};
use axum::http::{HeaderValue, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use loadgate_core::Actor;
use loadgate_gate::Service;
use metrics::Label;
use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};
use tracing::Instrument;

use crate::http::problem::Reply;

const REQUEST_ID: &str = "x-request-id";
const PROBES: [&str; 3] = ["/healthz", "/readyz", "/metrics"];
const SECONDS: [f64; 9] = [0.005, 0.025, 0.1, 0.25, 1.0, 2.5, 10.0, 60.0, 300.0];
const UPKEEP: Duration = Duration::from_secs(10);

/// What this process has counted. The first use installs it.
static COUNTED: LazyLock<Option<PrometheusHandle>> = LazyLock::new(|| {
    let handle = PrometheusBuilder::new().set_buckets(&SECONDS).ok()?.install_recorder().ok()?;
    // Unless it is drained, a histogram that nobody scrapes grows without end.
    let drained = handle.clone();
    std::thread::spawn(move || {
        loop {
            std::thread::sleep(UPKEEP);
            drained.run_upkeep();
        }
    });
    Some(handle)
});

pub fn start_counting() {
    LazyLock::force(&COUNTED);
}

pub(crate) async fn request(request: Request, next: Next) -> Response {
    let id = format!("{:016x}", getrandom::u64().unwrap_or_default());
    let started = Instant::now();
    let route = request.extensions().get::<MatchedPath>().map_or("other", MatchedPath::as_str).to_owned();
    // A client can make methods up, and each would be a new series.
    let method = ["GET", "POST", "PUT", "HEAD"].into_iter().find(|known| request.method() == *known).unwrap_or("other");
    let span = tracing::error_span!("request", request_id = id, user = tracing::field::Empty);
    let mut response = next.run(request).instrument(span.clone()).await;

    let status = response.status().as_u16();
    let elapsed = started.elapsed();
    if status != 200 || !PROBES.contains(&route.as_str()) {
        tracing::info!(parent: &span, method, route, status, milliseconds = elapsed.as_millis() as u64,
            "a request was answered");
    }
    metrics::counter!("loadgate_requests_total", "method" => method, "route" => route.clone(),
        "status" => status.to_string())
    .increment(1);
    metrics::histogram!("loadgate_request_seconds", "route" => route).record(elapsed);
    response
        .headers_mut()
        .extend(HeaderValue::try_from(id).map(|id| (header::HeaderName::from_static(REQUEST_ID), id)));
    response
}

pub(super) fn note_user(name: &str) {
    tracing::Span::current().record("user", name);
}

pub(super) async fn metrics(service: &Service, actor: &Actor) -> Reply {
    // A recorder for each scrape, so that an alert that has ended leaves no series behind.
    let gauges = service.gauges(actor).await?;
    let fresh = PrometheusBuilder::new().build_recorder();
    metrics::with_local_recorder(&fresh, || {
        for gauge in gauges {
            let labels: Vec<Label> =
                gauge.labels.as_chunks().0.iter().cloned().map(|[name, value]| Label::new(name, value)).collect();
            metrics::gauge!(gauge.name, labels).set(gauge.value);
        }
    });
    // A server's own counts are of all feeds.
    let text = fresh.handle().render()
        + &COUNTED.as_ref().filter(|_| actor.sees_all_feeds()).map(PrometheusHandle::render).unwrap_or_default();
    Ok(([(header::CONTENT_TYPE, "text/plain; version=0.0.4")], text).into_response())
}
