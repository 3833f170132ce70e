use axum::Form;
use axum::extract::Path;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect};
use chrono::NaiveDate;
use itertools::Itertools;
use loadgate_app::components::{Badge, FormError, Grid, GridCell, Tone};
use loadgate_app::format::counted;
use loadgate_app::pages::close::checklist::{ChecklistPage, ClosePage};
use loadgate_app::paths;
use loadgate_core::manifest::Period;
use loadgate_core::totals::{Question, by_currency};
use loadgate_core::{Permission, Totals};
use loadgate_gate::Result;
use loadgate_gate::audit::evidence::Sampling;
use loadgate_gate::close::CloseRequest;
use serde::Deserialize;

use super::periods;
use crate::http::download;
use crate::http::params::Params;
use crate::http::problem::Reply;
use crate::http::web::present;
use crate::http::web::visitor::{Visitor, form_error};

#[derive(Deserialize)]
pub struct Typed {
    from: Option<NaiveDate>,
    to: Option<NaiveDate>,
    #[serde(default)]
    comment: String,
    #[serde(default)]
    despite: bool,
}

impl Typed {
    async fn request(self, visitor: &Visitor) -> Result<CloseRequest> {
        let (from, to) = present::last_month(visitor.today().await?);
        Ok(CloseRequest {
            from: self.from.unwrap_or(from),
            to: self.to.unwrap_or(to),
            comment: self.comment,
            despite: self.despite,
            feeds: Vec::new(),
        })
    }
}

pub async fn checklist(visitor: Visitor, Params(typed): Params<Typed>) -> Reply {
    show_checklist(&visitor, typed.request(&visitor).await?, None).await
}

pub async fn close(visitor: Visitor, Form(typed): Form<Typed>) -> Reply {
    let request = typed.request(&visitor).await?;
    match visitor.service.close(&visitor.actor, &request).await {
        Ok(close) => Ok(Redirect::to(&paths::close(close.id)).into_response()),
        Err(error) => show_checklist(&visitor, request, Some(form_error(error, Some("comment"))?)).await,
    }
}

async fn show_checklist(visitor: &Visitor, request: CloseRequest, refusal: Option<(StatusCode, FormError)>) -> Reply {
    let Visitor { actor, service, .. } = visitor;
    let CloseRequest { from, to, .. } = request.clone();
    let mut page = ChecklistPage {
        from: from.to_string(),
        to: to.to_string(),
        verdict: None,
        totals: Default::default(),
        cautions: Vec::new(),
        totals_href: present::totals_href(from, to, &[("by", "vendor")]),
        feeds: Grid::default(),
        has_open_items: false,
        weakenings: Vec::new(),
        closing: Err(String::new()),
        comment: request.comment.clone(),
        error: None,
    };
    let checklist = match service.checklist(actor, &request).await {
        Ok(checklist) => checklist,
        Err(error) => {
            let (status, error) = form_error(error, Some("to"))?;
            return visitor.show_as(status, ChecklistPage { error: Some(error), ..page }).await;
        }
    };
    let answer = service.totals(actor, &Question { from, to, ..Question::default() }).await?;
    page.weakenings = present::weakenings(&checklist.weakenings);
    let mut feeds = service.feed_names(actor).await?;
    feeds.sort_by_key(|feed| checklist.blockers.iter().all(|blocker| blocker.feed != *feed));
    for feed in feeds {
        let open = checklist.blockers.iter().filter(|blocker| blocker.feed == feed).map(present::blocker).collect_vec();
        let state = match open.len() {
            _ if !checklist.feeds.contains(&feed) => "Closed already".to_owned(),
            0 => "✓ Ready".to_owned(),
            count => format!("✗ {}", counted(count as i64, "open item")),
        };
        let totals = by_currency(
            answer.items.iter().filter(|line| line.feed == feed).map(|line| (&line.currency, line.amount)),
        )?;
        let money = GridCell::money(present::money(&totals)).to(present::totals_href(
            from,
            to,
            &[("feed", &feed), ("by", "day")],
        ));
        page.feeds.rows.push(vec![GridCell::text(&feed), GridCell::text(state).noting(open), money]);
    }
    let feeds = counted(checklist.feeds.len() as i64, "feed");
    let items = counted(checklist.blockers.len() as i64, "open item");
    page.cautions.clone_from(&answer.cautions);
    (page.feeds.heads, page.totals, page.has_open_items) = (
        present::heads(&["Feed", "State"], &["Total"]),
        present::money(&answer.totals),
        !checklist.blockers.is_empty(),
    );
    let (tone, words, closing) = match (checklist.feeds.is_empty(), page.has_open_items) {
        (true, _) => {
            (Tone::Quiet, "No feed has these days open".to_owned(), Err("Closes are listed under Periods.".to_owned()))
        }
        (_, true) => (Tone::Bad, format!("Not ready to close: {items}"), Ok(format!("Close {feeds} despite {items}"))),
        (_, false) => (
            Tone::Good,
            "Ready to close: nothing is missing or open".to_owned(),
            Ok(format!("Close {feeds}, and record their totals")),
        ),
    };
    (page.verdict, page.closing) = (
        Some(Badge::without_code(tone, &words)),
        actor.require(Permission::Decide).map_err(|denied| denied.to_string()).and(closing),
    );
    let (status, error) = refusal.unzip();
    visitor.show_as(status.unwrap_or(StatusCode::OK), ChecklistPage { error, ..page }).await
}

pub async fn show(visitor: Visitor, Path(id): Path<i64>) -> Reply {
    let close = visitor.service.close_by_id(&visitor.actor, id).await?;
    let from = close.from;
    let to = close.to;
    let first = &close.periods[0];
    let feeds = close.periods.iter().map(|period| &period.feed).join(",");
    let row = |period: &Period| {
        let restated = period.restatements.iter().map(|restated| {
            (format!("restated by review {}", restated.review_id), Some(paths::review(restated.review_id.0)))
        });
        let now = GridCell::money(present::money(&period.totals_now)).to(present::totals_href(
            from,
            to,
            &[("feed", &period.feed), ("by", "day")],
        ));
        vec![
            GridCell::text(&period.feed),
            GridCell::text(periods::state(period).words).noting(periods::notes(&visitor, period)),
            GridCell::money(present::money(&period.totals)),
            now.noting(restated),
        ]
    };
    let page = ClosePage {
        id,
        weakenings: present::weakenings(&close.weakenings),
        title: format!("Close of {from} to {to}"),
        state: periods::state_of_close(&close.periods),
        story: vec![(periods::closed(&visitor, first), None)],
        totals: [
            present::money(&close.totals),
            present::money(&Totals::sum(close.periods.iter().map(|period| &period.totals_now))?),
        ],
        totals_href: present::totals_href(
            from,
            to,
            &[("feed", &feeds), ("by", "vendor"), ("as_of", &first.closed_at.to_rfc3339())],
        ),
        workbook_href: present::totals_href(from, to, &[("feed", &feeds), ("by", "vendor"), ("format", "xlsx")]),
        feeds: Grid {
            heads: present::heads(&["Feed", "State"], &["At the close", "Counts now"]),
            rows: close.periods.iter().map(row).collect(),
        },
        reopenings: close
            .periods
            .iter()
            .filter_map(|period| Some((period.feed.clone(), periods::reopening_form(&visitor, period)?)))
            .collect(),
    };
    visitor.show(page).await
}

pub async fn pack(visitor: Visitor, Path(id): Path<i64>, Params(sampling): Params<Sampling>) -> Reply {
    Ok(visitor.service.close_pack(&visitor.actor, id, &sampling).await.map(download::export)?)
}
