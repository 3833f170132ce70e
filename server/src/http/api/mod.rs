//! The JSON API. It takes bearer tokens only, so no other site can ride on a browser's session.

mod alerts;
mod answers;
mod arrivals;
mod attachments;
mod audit;
mod balances;
mod description;
mod downstream;
mod erasures;
mod excuses;
mod feeds;
mod figures;
mod loads;
mod periods;
mod quarantines;
mod request;
mod reviews;
mod ties;
mod waivers;

use axum::Router;
use axum::http::{Method, StatusCode};
use axum::middleware::map_response;
use axum::response::{IntoResponse, Response};
pub use erasures::ProposedErasure;
use loadgate_gate::Service;
pub(super) use request::Caller;
pub use request::{API_ROOT, BYTE_COUNT, IDEMPOTENCY_KEY};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::ProblemDocument;

fn described() -> OpenApiRouter<Service> {
    OpenApiRouter::new()
        .routes(routes!(feeds::apply_feed, feeds::show_feed))
        .routes(routes!(feeds::list_feeds))
        .routes(routes!(feeds::try_feeds))
        .routes(routes!(feeds::archive_feed))
        .routes(routes!(feeds::unarchive_feed))
        .routes(routes!(arrivals::submit))
        .routes(routes!(arrivals::backfill))
        .routes(routes!(arrivals::list_arrivals))
        .routes(routes!(arrivals::show_arrival))
        .routes(routes!(arrivals::download_file))
        .routes(routes!(arrivals::reopen))
        .routes(routes!(loads::list_loads))
        .routes(routes!(loads::show_load))
        .routes(routes!(loads::download_rows))
        .routes(routes!(loads::confirm))
        .routes(routes!(balances::list_balances))
        .routes(routes!(balances::explain_break))
        .routes(routes!(downstream::list_publications))
        .routes(routes!(downstream::warehouse_sql))
        .routes(routes!(arrivals::download_decrypted_file))
        .routes(routes!(alerts::list_inboxes))
        .routes(routes!(ties::list_ties))
        .routes(routes!(ties::match_ties))
        .routes(routes!(ties::explain_ties))
        .routes(routes!(ties::revoke_tie_explanation))
        .routes(routes!(waivers::list_held))
        .routes(routes!(reviews::list_reviews))
        .routes(routes!(reviews::show_review))
        .routes(routes!(reviews::approve))
        .routes(routes!(reviews::reject))
        .routes(routes!(waivers::grant_waiver, waivers::list_waivers))
        .routes(routes!(waivers::end_waiver))
        .routes(routes!(reviews::list_diff_rows))
        .routes(routes!(reviews::add_comment))
        .routes(routes!(reviews::withdraw))
        .routes(routes!(periods::close_period))
        .routes(routes!(periods::close))
        .routes(routes!(periods::show_close))
        .routes(routes!(periods::export_close))
        .routes(routes!(figures::show_totals))
        .routes(routes!(figures::find_rows))
        .routes(routes!(quarantines::clear_settled))
        .routes(routes!(quarantines::show_letter))
        .routes(routes!(quarantines::mend))
        .routes(routes!(downstream::resume))
        .routes(routes!(reviews::decide_several))
        .routes(routes!(reviews::adjust))
        .routes(routes!(reviews::list_different_readings, reviews::reread))
        .routes(routes!(periods::list_periods))
        .routes(routes!(periods::reopen_period))
        .routes(routes!(quarantines::list_quarantines))
        .routes(routes!(quarantines::acknowledge))
        .routes(routes!(downstream::list_deliveries))
        .routes(routes!(downstream::list_changes))
        .routes(routes!(excuses::excuse, excuses::list_excuses))
        .routes(routes!(excuses::retire))
        .routes(routes!(excuses::revoke_excuse))
        .routes(routes!(alerts::list_alerts))
        .routes(routes!(alerts::acknowledge_volume))
        .routes(routes!(answers::list_open_items))
        .routes(routes!(answers::give_answer, answers::list_answers))
        .routes(routes!(answers::revoke_answer))
        .routes(routes!(downstream::check_day))
        .routes(routes!(periods::show_checklist))
        .routes(routes!(audit::export_audit))
        .routes(routes!(audit::show_checkpoint))
        .routes(routes!(audit::export_pack))
        .routes(routes!(audit::export_manifest))
        .routes(routes!(attachments::attach_to_review, attachments::list_review_attachments))
        .routes(routes!(attachments::attach_to_answer, attachments::list_answer_attachments))
        .routes(routes!(attachments::attach_to_close, attachments::list_close_attachments))
        .routes(routes!(attachments::download_attachment))
        .routes(routes!(erasures::erase_file))
        .routes(routes!(erasures::erase))
}

pub(super) fn router() -> Router<Service> {
    async fn as_problem(response: Response) -> Response {
        ProblemDocument::behind(response).await.into_response()
    }
    Router::from(described()).fallback(|| async { StatusCode::NOT_FOUND }).layer(map_response(as_problem))
}

pub(super) async fn document() -> impl IntoResponse {
    description::document(described().into_openapi())
}

pub(super) fn listed() -> Vec<(Method, String)> {
    let paths = described().into_openapi().paths.paths.into_iter();
    let routes = paths.flat_map(|(path, item)| {
        let operations = [
            (Method::GET, item.get),
            (Method::POST, item.post),
            (Method::PUT, item.put),
            (Method::PATCH, item.patch),
            (Method::DELETE, item.delete),
        ];
        operations
            .into_iter()
            .filter_map(move |(method, operation)| operation.map(|_| (method, format!("{API_ROOT}{path}"))))
    });
    routes.collect()
}
