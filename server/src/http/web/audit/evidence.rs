use loadgate_app::components::FormError;
use loadgate_app::pages::audit::evidence::EvidencePage;
use loadgate_core::manifest::LoadFilter;
use loadgate_gate::Result;
use loadgate_gate::audit::evidence::PackRequest;
use loadgate_gate::manifest::export::Received;
use serde_json::json;

use crate::http::download;
use crate::http::download::Format;
use crate::http::params::Params;
use crate::http::problem::Reply;
use crate::http::web::present;
use crate::http::web::visitor::{Visitor, form_error};

pub async fn show(visitor: Visitor) -> Reply {
    let (from, to) = present::last_month(visitor.today().await?);
    let last_month = PackRequest { feed: String::new(), from, to, files: false };
    visitor.show(page(&visitor, last_month, None).await?).await
}

pub async fn pack(visitor: Visitor, Params(request): Params<PackRequest>) -> Reply {
    let (status, error) = match visitor.service.evidence_pack(&visitor.actor, &request).await {
        Ok(pack) => return Ok(download::export(pack)),
        Err(error) => form_error(error, Some("to"))?,
    };
    visitor.show_as(status, page(&visitor, request, Some(error)).await?).await
}

pub async fn manifest(
    visitor: Visitor,
    Params(format): Params<Format>,
    Params(received): Params<Received>,
    Params(filter): Params<LoadFilter>,
) -> Reply {
    Ok(visitor
        .service
        .export_manifest(&visitor.actor, format.chosen(), &filter, &received)
        .await
        .map(download::export)?)
}

async fn page(
    Visitor { actor, service, .. }: &Visitor,
    typed: PackRequest,
    error: Option<FormError>,
) -> Result<EvidencePage> {
    Ok(EvidencePage {
        checkpoint: json!(service.checkpoint(actor).await?).to_string(),
        feeds: present::choices(service.feed_names(actor).await?),
        feed: typed.feed,
        from: typed.from.to_string(),
        to: typed.to.to_string(),
        with_files: typed.files,
        error,
    })
}
