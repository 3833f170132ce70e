use axum::Form;
use axum::http::Uri;
use axum::response::{IntoResponse, Redirect};
use itertools::Itertools;
use loadgate_app::components::{Badge, Choice, Said, Tone};
use loadgate_app::pages::open::items::{ItemLine, ItemsPage};
use loadgate_app::paths;
use loadgate_core::assure::item::{OpenItem, OpenKind, at_stake, most_money_first};
use loadgate_core::{Load, Permission, counted, limits, listed};
use loadgate_gate::Result;
use loadgate_gate::open::answers::Answering;
use loadgate_gate::open::items::ItemFilter;
use serde::Deserialize;

use crate::http::params::Params;
use crate::http::problem::Reply;
use crate::http::web::present::{self, RowOffset, with_query};
use crate::http::web::visitor::{Visitor, form_error};

/// So many missing files of one vendor still get a line each.
const LISTED_FILES: usize = 3;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Shown {
    /// Only the one with this id.
    item: Option<String>,
    all_ticked: bool,
}

/// What the page is asked for.
type Asked = (ItemFilter, Shown, RowOffset);

pub async fn list(
    visitor: Visitor,
    uri: Uri,
    Params(filter): Params<ItemFilter>,
    Params(shown): Params<Shown>,
    Params(offset): Params<RowOffset>,
) -> Reply {
    visitor.show(page(&visitor, &uri, (filter, shown, offset), None).await?).await
}

pub async fn answer(
    visitor: Visitor,
    uri: Uri,
    Params(filter): Params<ItemFilter>,
    Params(shown): Params<Shown>,
    Params(offset): Params<RowOffset>,
    Form(fields): Form<Vec<(String, String)>>,
) -> Reply {
    let mut fields = fields.into_iter().into_group_map();
    let mut all = |name: &str| fields.remove(name).unwrap_or_default();
    let said = Answering { items: all("item"), comment: all("comment").concat(), ..Answering::default() };
    let error = match visitor.service.answer(&visitor.actor, &said).await {
        Ok(answered) if answered.others.is_empty() => {
            return Ok(Redirect::to(&paths::answer(answered.first.id)).into_response());
        }
        Ok(_) => return Ok(Redirect::to(paths::ANSWERS).into_response()),
        Err(error) => error,
    };
    let (status, error) = form_error(error, Some("comment").filter(|_| !said.items.is_empty()))?;
    let page = page(&visitor, &uri, (filter, Shown { item: None, ..shown }, offset), Some(&said)).await?;
    visitor.show_as(status, ItemsPage { error: Some(error), ..page }).await
}

async fn page(
    visitor: &Visitor,
    uri: &Uri,
    (filter, shown, offset): Asked,
    typed: Option<&Answering>,
) -> Result<ItemsPage> {
    let Visitor { actor, service, .. } = visitor;
    let usual = shown.item.is_none().then(OpenKind::for_a_person);
    let mut items = service.open_items_among(actor, &filter, usual.as_deref()).await?;
    items.retain(|item| shown.item.as_ref().is_none_or(|id| item.id == *id));
    let summary = counted(items.len(), "open item");
    if filter.kind.is_none() {
        items = with_runs_as_one(items)?;
    }
    let may_answer = visitor.may(Permission::Decide);
    let mut lines = Vec::new();
    let on_the_page = items.iter().skip(offset.offset as usize).take(limits::PAGE_ITEMS as usize);
    let refused =
        on_the_page.clone().filter(|item| item.kind == OpenKind::Quarantine).filter_map(|item| item.load_ids.last());
    let refused = service.loads_by_id(actor, &refused.copied().collect_vec()).await?;
    for item in on_the_page {
        let is_ticked = typed.map_or(shown.all_ticked || shown.item.is_some(), |typed| typed.items.contains(&item.id));
        lines.push(
            line(
                visitor,
                item,
                &refused,
                Some(is_ticked).filter(|_| may_answer && item.review_id.is_none() && !item.id.is_empty()),
            )
            .await?,
        );
    }
    // The money of several feeds has no sum.
    let money = at_stake(&items)?;
    let money = if money.iter().len() == 0 || !items.iter().map(|item| &item.feed).all_equal() {
        String::new()
    } else {
        format!(", with {} at stake", money.grouped())
    };
    let query = serde_urlencoded::to_string(&filter).unwrap_or_default();
    let has_ties = items.iter().any(|item| item.kind == OpenKind::Tie);
    Ok(ItemsPage {
        offers: if has_ties { super::ties::fee_offers(visitor, filter.feed.as_deref()).await? } else { Vec::new() },
        feeds: present::choices(service.feed_names(actor).await?),
        kinds: OpenKind::of_items().map(|kind| Choice::new(kind, kind.title())).collect(),
        filters: [listed(&filter.feed), listed(filter.kind), listed(filter.from), listed(filter.to)],
        summary: format!("{summary}{money}."),
        lines,
        pager: offset.pager(uri, offset.next() < items.len() as i64),
        action: may_answer.then(|| uri.to_string()),
        tick_all_href: format!("{}?all_ticked=true&offset={}&{query}", paths::OPEN, offset.offset),
        comment: typed.map(|typed| typed.comment.clone()).unwrap_or_default(),
        error: None,
    })
}

/// A vendor's many missing files would bury all else. They stand as one item without an id, which leads to them.
fn with_runs_as_one(items: Vec<OpenItem>) -> Result<Vec<OpenItem>> {
    let (missing, mut shown): (Vec<_>, Vec<_>) = items.into_iter().partition(|item| item.kind == OpenKind::Absent);
    for run in missing.into_iter().into_group_map_by(|item| (item.feed.clone(), item.vendor.clone())).into_values() {
        if run.len() <= LISTED_FILES {
            shown.extend(run);
            continue;
        }
        let (first_day, last_day) = run.iter().map(|item| item.last_day).minmax().into_option().unwrap_or_default();
        let sentence = format!("{} files of {} are missing.", run.len(), listed(&run[0].vendor));
        shown.push(OpenItem {
            id: String::new(),
            first_day,
            last_day,
            money: at_stake(&run)?,
            sentence,
            review_id: None,
            ..run[0].clone()
        });
    }
    most_money_first(&mut shown);
    Ok(shown)
}

async fn line(visitor: &Visitor, item: &OpenItem, refused: &[Load], is_ticked: Option<bool>) -> Result<ItemLine> {
    let Visitor { actor, service, .. } = visitor;
    let mut is_ticked = is_ticked;
    let note = match (item.kind, item.review_id, item.load_ids.last()) {
        (OpenKind::Review, Some(id), Some(_)) => {
            let net = service.money(&service.review(actor, id).await?).await?.net;
            Some((format!("Change if approved: {}", present::money(&net).as_change()), None))
        }
        (OpenKind::Review, ..) => None,
        (_, Some(id), _) => {
            Some((format!("An answer awaits a second person, in review {id}."), Some(paths::review(id.0))))
        }
        (OpenKind::Quarantine, _, Some(id)) if let Some(load) = refused.iter().find(|load| load.id == *id) => {
            is_ticked = is_ticked.filter(|_| load.reason != loadgate_core::Reason::CardNumbers);
            Some((load.message.clone(), None))
        }
        (OpenKind::Absent | OpenKind::Due | OpenKind::StillOpen, ..) => {
            (item.money.iter().len() > 0).then(|| ("The amount is an estimate, from usual days.".to_owned(), None))
        }
        _ => None,
    };

    Ok(ItemLine {
        id: item.id.clone(),
        is_ticked,
        badge: kind_badge(item.kind),
        sentence: item.sentence.clone(),
        href: source_href(item),
        notes: Vec::from_iter(note),
        feed: item.feed.clone(),
        days: present::span([item.first_day, item.last_day].into_iter()).unwrap_or_default(),
        money: (item.money.iter().len() > 0).then(|| present::money(&item.money)),
    })
}

pub(super) fn kind_badge(kind: OpenKind) -> Badge {
    let tone = match kind {
        OpenKind::Review | OpenKind::Volume => Tone::Waiting,
        kind if kind.needs_a_person() => Tone::Bad,
        _ => Tone::Quiet,
    };
    Badge::without_code(tone, kind.title())
}

/// Where it can be looked at, and mended.
pub(crate) fn source_href(item: &OpenItem) -> String {
    match (item.kind, item.review_id, item.load_ids.last()) {
        (OpenKind::Review, Some(review), _) => paths::review(review.0),
        _ if item.id.is_empty() => {
            present::items_href(&item.feed, item.kind) + &format!("&from={}&to={}", item.first_day, item.last_day)
        }
        (OpenKind::Tie, ..) => with_query(paths::TIES, &[("feed", &item.feed)]),
        (OpenKind::Break, ..) => {
            with_query(paths::BALANCES, &[("feed", Some(&item.feed)), ("vendor", item.vendor.as_ref())])
        }
        (_, _, Some(load)) => paths::load(load.0),
        _ => present::delivery_href(&item.feed, item.vendor.as_deref().unwrap_or_default(), item.last_day),
    }
}

/// For the page of what an item is about: the way to answer it, or to its answer.
pub(crate) fn way_on(item: &OpenItem) -> Said {
    let title = item.kind.title();
    let day = item.last_day.to_string();
    match (item.answer_id, item.review_id) {
        (Some(answer), _) => (format!("{title}: see its answer, or take that back"), Some(paths::answer(answer))),
        (_, Some(id)) if item.kind == OpenKind::Review => {
            (format!("Review {id} could change this day"), Some(paths::review(id.0)))
        }
        (_, Some(id)) => (format!("{title}: an answer awaits review {id}"), Some(paths::review(id.0))),
        _ => {
            let only = [("feed", &item.feed), ("from", &day), ("to", &day), ("item", &item.id)];
            (format!("{title}: answer it, if nothing is wrong"), Some(with_query(paths::OPEN, &only)))
        }
    }
}
