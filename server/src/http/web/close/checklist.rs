use crate::http::web::attachments;
use crate::http::web::figures::headlines;
use axum::Form;
use axum::extract::Path;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect};
use chrono::NaiveDate;
use itertools::Itertools;
use loadgate_app::components::{Badge, FormError, Grid, GridCell, Tone};
use loadgate_app::pages::close::checklist::{ChecklistPage, ClosePage, ShownChecklist};
use loadgate_app::paths;
use loadgate_core::assure::blocker;
use loadgate_core::manifest::Period;
use loadgate_core::wording::counted;
use loadgate_core::{Permission, Totals};
use loadgate_gate::Result;
use loadgate_gate::audit::attachments::Holder;
use loadgate_gate::audit::evidence::Sampling;
use loadgate_gate::close::{Checklist, CloseRequest};
use serde::Deserialize;

use super::{accounts, periods};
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
    /// Blank for all.
    #[serde(default)]
    feed: String,
    version: Option<String>,
}

impl Typed {
    async fn request(self, visitor: &Visitor) -> Result<CloseRequest> {
        let (from, to) = present::last_month(visitor.today().await?);
        Ok(CloseRequest {
            from: self.from.unwrap_or(from),
            to: self.to.unwrap_or(to),
            comment: self.comment,
            despite: self.despite,
            feeds: Vec::from_iter(Some(self.feed).filter(|feed| !feed.is_empty())),
            // A form without one is of no checklist.
            version: Some(self.version.unwrap_or_default()),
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
    let CloseRequest { from, to, feeds, comment, .. } = request;
    let names = service.feed_names(actor).await?;
    let page = ChecklistPage {
        from: from.to_string(),
        to: to.to_string(),
        feed: feeds.concat(),
        choices: present::choices(names.clone()),
        list: None,
        comment,
        error: None,
    };
    let (refusal, list) = match service.checklist(actor, &feeds, from, to).await {
        Ok(checklist) => {
            (refusal, Some(list(visitor, &checklist, if feeds.is_empty() { names } else { feeds }).await?))
        }
        Err(error) => (Some(form_error(error, Some("to"))?), None),
    };
    let (status, error) = refusal.unzip();
    visitor.show_as(status.unwrap_or(StatusCode::OK), ChecklistPage { list, error, ..page }).await
}

async fn list(visitor: &Visitor, checklist: &Checklist, mut feeds: Vec<String>) -> Result<ShownChecklist> {
    let &Checklist { from, to, .. } = checklist;
    feeds.sort_by_key(|feed| checklist.items.iter().all(|item| item.feed != *feed));
    let row = |feed: &String| {
        let own = checklist.periods.iter().filter(|days| days.feed == *feed).collect_vec();
        let open = blocker::of(checklist.items.iter().filter(|item| item.feed == *feed));
        let state = match blocker::item_count(&open) {
            _ if own.is_empty() => "Closed already".to_owned(),
            0 if checklist.is_running => "✓ Nothing open so far".to_owned(),
            0 => "✓ Ready".to_owned(),
            count => format!("✗ {}", counted(count, "open item")),
        };
        let part = own.iter().filter(|days| (days.from, days.to) != (from, to));
        let part =
            part.map(|days| (format!("Only {} to {}: the other days are closed already.", days.from, days.to), None));
        let money = match own.is_empty() {
            true => GridCell::text("–"),
            false => GridCell::money(present::money(&Totals::sum(own.iter().map(|days| &days.totals))?)),
        };
        let href = present::totals_href(from, to, &[("feed", feed), ("by", "day")]);
        Ok(vec![
            GridCell::text(visitor.names.feed(feed)).noting(part),
            GridCell::text(state).noting(open.iter().map(present::blocker)),
            money.to(href),
        ])
    };
    let closing = checklist.periods.iter().map(|days| days.feed.clone()).dedup().collect_vec();
    let closed = counted(closing.len(), "feed");
    let items = counted(checklist.items.len(), "open item");
    let (tone, words, button) = match (&closing[..], &checklist.items[..]) {
        ([], _) => (Tone::Quiet, "These days are closed".to_owned(), Err("They are listed under Closes.".to_owned())),
        _ if checklist.is_running => (
            Tone::Waiting,
            format!("Still running, with {items} so far"),
            Err(format!("These days can be closed from {to} on.")),
        ),
        (_, []) => (
            Tone::Good,
            "Ready to close: nothing is missing or open".to_owned(),
            Ok(format!("Close {closed}, and record their totals")),
        ),
        _ => (Tone::Bad, format!("Not ready to close: {items}"), Ok(format!("Close {closed} despite {items}"))),
    };
    Ok(ShownChecklist {
        verdict: Badge::without_code(tone, &words),
        version: checklist.version.clone(),
        totals: headlines::of(&checklist.sums, "", &headlines::counted(&closing, (from, to), None)),
        feeds: Grid {
            heads: present::heads(&["Feed", "State"], &["Sum of its rows"]),
            rows: feeds.iter().map(row).collect::<Result<_>>()?,
        },
        accounts: accounts::of(visitor, &feeds, from, to).await?,
        has_open_items: !checklist.items.is_empty(),
        weakenings: present::weakenings(&checklist.weakenings),
        closing: visitor.actor.require(Permission::Decide).map_err(|denied| denied.to_string()).and(button),
    })
}

pub async fn show(visitor: Visitor, Path(id): Path<i64>) -> Reply {
    let close = visitor.service.close_by_id(&visitor.actor, id).await?;
    let from = close.from;
    let to = close.to;
    let first = &close.periods[0];
    let names = close.periods.iter().map(|period| period.feed.clone()).unique().collect_vec();
    let feeds = names.join(",");
    let now = visitor
        .service
        .sums(close.periods.iter().map(|period| (&*period.feed, period.totals_now.clone())).collect())
        .await?;
    let mut totals =
        headlines::of(&close.sums, ", at the close", &headlines::counted(&names, (from, to), Some(first.closed_at)));
    if now != close.sums {
        totals.extend(headlines::of(&now, ", now", &headlines::counted(&names, (from, to), None)));
    }
    // The table says it for a single feed.
    totals.retain(|_| names.len() > 1);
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
            GridCell::text(visitor.names.feed(&period.feed)).noting(
                ((period.from, period.to) != (from, to)).then(|| (format!("{} to {}", period.from, period.to), None)),
            ),
            GridCell::text(periods::state(period).words).noting(periods::notes(&visitor, period)),
            GridCell::money(present::money(&period.totals)).to(present::with_query(
                paths::SEARCH,
                &headlines::counted(
                    std::slice::from_ref(&period.feed),
                    (period.from, period.to),
                    Some(period.closed_at),
                ),
            )),
            now.noting(restated),
        ]
    };
    let page = ClosePage {
        id,
        weakenings: present::weakenings(&close.weakenings),
        title: format!("Close of {}", loadgate_app::format::days(from, to)),
        state: periods::state_of_close(&close.periods),
        story: [(periods::closed(&visitor, first), None)]
            .into_iter()
            .chain(close.unclosed.iter().map(|other| {
                let days = [("feed", other.feed.clone()), ("from", from.to_string()), ("to", to.to_string())];
                (
                    format!("Not in this close: {} Close them too.", other.sentence()),
                    Some(present::with_query(paths::CLOSE, &days)),
                )
            }))
            .collect(),
        totals,
        attached: attachments::of(&visitor, Holder::Close(id)).await?,
        totals_href: present::totals_href(
            from,
            to,
            &[("feed", &feeds), ("by", "vendor"), ("as_of", &first.closed_at.to_rfc3339())],
        ),
        workbook_href: present::totals_href(from, to, &[("feed", &feeds), ("by", "vendor"), ("format", "xlsx")]),
        feeds: Grid {
            heads: present::heads(&["Feed", "State"], &["At the close", "In reports now"]),
            rows: close.periods.iter().map(row).collect(),
        },
        accounts: accounts::of(&visitor, &names, from, to).await?,
        reopening: close.periods.iter().find_map(|period| periods::reopening_form(&visitor, period)),
    };
    visitor.show(page).await
}

pub async fn pack(visitor: Visitor, Path(id): Path<i64>, Params(sampling): Params<Sampling>) -> Reply {
    Ok(visitor.service.close_pack(&visitor.actor, id, &sampling).await.map(download::export)?)
}
