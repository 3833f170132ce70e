//! The mend that a refused file's page proposes. Its choices live in the address.

use std::collections::BTreeMap;

use axum::Form;
use axum::extract::Path;
use axum::response::{IntoResponse, Redirect};
use loadgate_app::components::{Choice, Grid, GridCell};
use loadgate_app::pages::intake::arrival::ArrivalPage;
use loadgate_app::pages::intake::mend::{MendedHeader, ShownMend};
use loadgate_app::paths;
use loadgate_core::propose::mend::{MendChoices, Renamed};
use loadgate_core::{ArrivalId, Permission, counted};
use loadgate_gate::Result;
use loadgate_gate::feeds::mend::{MendRequest, ProposedMend, WaitingFile};

use super::arrival;
use crate::http::problem::Reply;
use crate::http::web::feeds::editor::onward;
use crate::http::web::present::{self, RowOffset, with_query};
use crate::http::web::visitor::{Visitor, form_error};

const HEADER_FIELD: &str = "header_";

type Fields = BTreeMap<String, String>;

fn choices(fields: &Fields) -> MendChoices {
    let headers =
        fields.iter().filter_map(|(name, new)| Some((name.strip_prefix(HEADER_FIELD)?.to_owned(), new.clone())));
    MendChoices {
        headers: headers.collect(),
        date_format: fields.get("date_format").filter(|pattern| !pattern.is_empty()).cloned(),
    }
}

pub(super) async fn shown(visitor: &Visitor, id: ArrivalId, query: &str) -> Result<Option<ShownMend>> {
    let choices = choices(&serde_urlencoded::from_str(query).unwrap_or_default());
    let Some(ProposedMend { mend, seen, files, .. }) =
        visitor.service.proposed_mend(&visitor.actor, id, &choices).await?
    else {
        return Ok(None);
    };
    let header = |Renamed { old, new, examples }| MendedHeader {
        field: format!("{HEADER_FIELD}{old}"),
        old,
        new: new.unwrap_or_default(),
        examples: examples.join(" · "),
    };
    let ready = files.iter().filter(|file| file.obstacle.is_none()).count();
    Ok(Some(ShownMend {
        arrival_id: id.0,
        headers: mend.renamed.into_iter().map(header).collect(),
        new_headers: present::choices(mend.new_headers),
        date_formats: mend.date_formats.into_iter().map(|[pattern, label]| Choice::new(pattern, label)).collect(),
        date_format: choices.date_format.unwrap_or_default(),
        changes: mend.changes,
        questions: mend.questions,
        files: waiting_files(&files),
        seen,
        is_about_cards: mend.is_about_cards,
        button: (ready > 0).then(|| {
            let act = if mend.is_about_cards { "Say that they are no cards" } else { "Mend the feed" };
            format!("{act}, and let {} in", counted(ready, "file"))
        }),
        may_choose: visitor.may(Permission::ManageFeeds),
    }))
}

pub(crate) fn waiting_files(files: &[WaitingFile]) -> Grid {
    let row = |file: &WaitingFile| {
        let obstacle = file.obstacle.as_ref().map(|why| (format!("It stays refused. {why}"), None));
        vec![
            GridCell::text(&file.filename).to(paths::arrival(file.arrival_id.0)).noting(obstacle),
            GridCell::text(present::span(file.dates.into_iter().flatten()).unwrap_or_default()),
            GridCell::text(file.dates.map(|_| loadgate_core::grouped(file.row_count)).unwrap_or_default()),
            GridCell::money(present::money(&file.totals)),
        ]
    };
    Grid { heads: present::heads(&["Waiting file", "Days"], &["Rows", "Total"]), rows: files.iter().map(row).collect() }
}

pub async fn act(visitor: Visitor, Path(id): Path<ArrivalId>, Form(mut fields): Form<Fields>) -> Reply {
    visitor.actor.require_role(Permission::ManageFeeds)?;
    let (action, seen) = (fields.remove("action"), fields.remove("seen"));
    // A blank is a choice here: that column is gone.
    let address = format!("{}?{}", paths::arrival(id.0), serde_urlencoded::to_string(&fields).unwrap_or_default());
    if action.as_deref() == Some("preview") {
        return Ok(Redirect::to(&format!("{address}#mend")).into_response());
    }
    let request = MendRequest { choices: choices(&fields), dry_run: false, seen: Some(seen.unwrap_or_default()) };
    let (status, error) = match visitor.service.mend(&visitor.actor, id, &request).await {
        Ok(mended) => {
            let files = with_query(paths::ARRIVALS, &[("feed", &mended.proposed.feed)]);
            return Ok(mended
                .applied
                .map_or_else(|| Redirect::to(&address).into_response(), |applied| onward(&applied, files)));
        }
        Err(error) => form_error(error, None)?,
    };
    let page = arrival::page(&visitor, id, None, &address.parse().unwrap_or_default(), RowOffset::default()).await?;
    visitor.show_as(status, ArrivalPage { error: Some(error), ..page }).await
}
