use axum::extract::Path;
use axum::http::Uri;
use axum::response::Redirect;
use loadgate_app::components::{Badge, Choice, DoubtNote, LoadLine, PagerLinks, RowLine, Rows};
use loadgate_app::pages::intake::arrival::{ArrivalPage, Delivery, RowFilterForm, ShownLoad};
use loadgate_app::paths;

use loadgate_core::read::Doubt;
use loadgate_core::{ArrivalId, Feed, Load, LoadId, Origin, Permission, Reason, Standing, Status, Value, some_of};
use loadgate_gate::figures::search::RowFilter;
use loadgate_gate::manifest::arrivals::Reopened;
use loadgate_gate::manifest::loads::CsvFor;
use loadgate_gate::paging::Paging;
use loadgate_gate::{Result, not_found};
use serde::Deserialize;

use super::arrival_forms;
use super::arrivals::arrival_line;
use crate::http::download;
use crate::http::params::Params;
use crate::http::problem::Reply;
use crate::http::web::feeds::list::current;
use crate::http::web::open::items::way_on;
use crate::http::web::present;
use crate::http::web::present::{RowOffset, load_line};
use crate::http::web::visitor::Visitor;

#[derive(Deserialize)]
pub struct Chosen {
    load: Option<LoadId>,
}

pub async fn show(
    visitor: Visitor,
    uri: Uri,
    Path(id): Path<ArrivalId>,
    Params(chosen): Params<Chosen>,
    Params(offset): Params<RowOffset>,
) -> Reply {
    visitor.show(page(&visitor, id, chosen.load, &uri, offset).await?).await
}

pub(crate) async fn page(
    visitor: &Visitor,
    id: ArrivalId,
    chosen: Option<LoadId>,
    uri: &Uri,
    offset: RowOffset,
) -> Result<ArrivalPage> {
    let arrival = visitor.service.arrival(&visitor.actor, id).await?;
    let load = match chosen {
        Some(load) => Some(visitor.service.load(&visitor.actor, load).await?).filter(|load| load.arrival_id == id),
        None => arrival.leading_load().cloned(),
    };
    let load = load.ok_or_else(|| not_found!("That load is not one of arrival {id}'s."))?;
    let split = arrival_line(&arrival)
        .filter(|_| arrival.loads.len() > 1)
        .map(|whole| (whole, lines_around(&arrival.loads, &load)));
    let is_newest = arrival.loads.iter().any(|newest| newest.id == load.id);
    let told = |Reopened { user, at, comment, earlier_loads }: &Reopened| {
        (
            format!("{user} had it read again on {}: “{comment}”", visitor.moment(*at)),
            earlier_loads.first().filter(|_| is_newest).map(|id| paths::load(id.0)),
        )
    };
    let mut shown = shown_load(visitor, &load, uri, offset).await?;
    if split.is_none() {
        shown.story.splice(..0, arrival.summary.clone());
    }
    if !is_newest {
        shown.story = vec![load.message.clone(), "This is an earlier reading of the file.".to_owned()];
        shown.links.insert(0, ("See how it stands now".to_owned(), paths::arrival(id.0)));
    }
    // Once it is decided, its flag tells the same.
    let doubts = arrival
        .doubts
        .iter()
        .filter(|_| is_newest && matches!(load.status, Status::CorrectionPending | Status::DuplicateRetry));
    if doubts.clone().next().is_some() {
        shown.flags.retain(|flag| flag.code != Reason::Doubtful.as_str());
    }
    if load.status == Status::Quarantined
        && let Some(resend) = visitor.service.settled_by(&load).await?
    {
        shown.story.push("A later file has settled it: all of its rows that could be read now count.".to_owned());
        shown.links.push(("See the file that settled it".to_owned(), paths::arrival(resend.0)));
    }
    if visitor.may(Permission::Read) {
        let items = visitor.service.items_of_load(&visitor.actor, &load).await?;
        shown.links.extend(
            items
                .iter()
                .filter(|_| !arrival.has_card_numbers)
                .map(way_on)
                .filter_map(|(said, href)| Some((said, href?))),
        );
    }
    let columns = shown.rows.iter().flat_map(|(rows, _)| &rows.columns).map(|column| &column.name);
    let orders = columns.flat_map(|name| {
        [Choice::new(name, format!("{name}, up")), Choice::new(format!("-{name}"), format!("{name}, down"))]
    });
    let asked = row_filter(uri);
    let may_trim = load.status == Status::Accepted
        && load.withdrawal_id.is_none()
        && load.row_count > 1
        && load.reason != Reason::Adjustment;
    let is_refused = is_newest && load.status == Status::Quarantined;
    let mend = match is_refused && visitor.may(Permission::Read) {
        true => super::mend::shown(visitor, id, uri.query().unwrap_or_default()).await?,
        false => None,
    };
    if arrival.has_card_numbers && arrival.erased_by.is_none() && visitor.may(Permission::Decide) {
        shown.links.insert(0, ("Erase this file".to_owned(), format!("#{}", arrival_forms::ERASE)));
    }
    let has_never_counted = arrival.loads.iter().all(|load| load.status != Status::Accepted)
        && visitor.service.has_never_counted(id).await?;
    let may_download = visitor.may(Permission::ReadFiles) && arrival.erased_by.is_none() && !arrival.has_card_numbers;
    Ok(ArrivalPage {
        mend,
        may_download,
        erased: arrival.erased_by.map(|review| {
            (
                format!("Review {review} has erased this file's bytes."),
                visitor.may(Permission::Read).then(|| paths::review(review.0)),
            )
        }),
        erase_href: (visitor.may(Permission::Decide) && !has_never_counted)
            .then(|| present::with_query(paths::ERASE, &[("feed", &arrival.feed)])),
        letter: if is_refused && arrival.is_quarantined() {
            Some(visitor.service.letter(&visitor.actor, id).await?)
        } else {
            None
        },
        row_filter: RowFilterForm {
            orders: orders.collect(),
            text: asked.q.unwrap_or_default(),
            order: asked.sort.unwrap_or_default(),
        },
        leaving_out: (may_trim && visitor.may(Permission::Decide)).then(Default::default),
        id: id.0,
        reopenings: arrival.reopenings.iter().map(told).collect(),
        actions: arrival_forms::offered(visitor, &arrival, &load, has_never_counted),
        error: None,
        summary: arrival.brought().filter(|_| split.is_some()),
        is_unfolded: chosen.is_some() || arrival.summary.is_none() || arrival.loads.len() == 1,
        split,
        load: shown,
        problems: present::problems(&arrival.problems),
        problem_count: arrival.problem_count,
        still_counted: arrival.earlier_counted.iter().filter(|_| is_newest).map(load_line).collect(),
        skipped: present::skipped(arrival.skipped_rows, &arrival.skipped),
        doubts: doubts.map(|doubt| with_its_setting(visitor, doubt)).collect(),
        notices: arrival.notices,
        filename: arrival.filename,
        delivery: Delivery {
            feed_href: visitor.may(Permission::Read).then(|| paths::feed(&arrival.feed)),
            feed: arrival.feed,
            feed_version: load.feed_version,
            sender: arrival.sender,
            origin: origin_words(arrival.origin),
            received_at: arrival.received_at,
            execution_date: arrival.execution_date.map(loadgate_app::format::day),
            run_id: arrival.run_id,
            byte_count: arrival.byte_count,
            file_sha256: arrival.file_sha256.to_string(),
            decrypted: arrival.decrypted_sha256.as_ref().map(|_| {
                let said = if arrival.signed_by.is_empty() {
                    "No signature was asked for.".to_owned()
                } else {
                    format!("Signed by {}.", arrival.signed_by.join(", "))
                };
                (said, may_download.then(|| paths::decrypted_file(arrival.id.0)))
            }),
        },
    })
}

fn with_its_setting(visitor: &Visitor, doubt: &Doubt) -> DoubtNote {
    let otherwise = visitor.may(Permission::ManageFeeds).then(|| ("To read it otherwise:", doubt.otherwise.clone()));
    DoubtNote { answers: Vec::from_iter(otherwise), ..present::doubt(doubt) }
}

fn origin_words(origin: Origin) -> &'static str {
    match origin {
        Origin::Upload => "in a browser",
        Origin::Api => "through the API",
        Origin::Inbox => "from an inbox",
        Origin::Backfill => "in a backfill",
        Origin::Unknown => "in another way",
    }
}

fn lines_around(loads: &[Load], current: &Load) -> Vec<LoadLine> {
    loads.iter().map(|load| LoadLine { is_current: load.id == current.id, ..load_line(load) }).collect()
}

async fn shown_load(visitor: &Visitor, load: &Load, uri: &Uri, offset: RowOffset) -> Result<ShownLoad> {
    let (history, history_total) = match load.slot_id {
        Some(slot) => visitor.service.slot_history(&visitor.actor, slot).await?,
        None => (Vec::new(), 0),
    };
    let review = load.review_id.filter(|_| visitor.may(Permission::Read));
    let may_be_waived = load.reason == Reason::KeyMissing && visitor.may(Permission::Read) && {
        let versions = visitor.service.feed_versions(&visitor.actor, &load.feed).await?;
        Feed::parse(&current(&versions)?.toml)?.may_waive_its_key()
    };
    let links = [
        review.map(|id| (format!("Open review {id}"), paths::review(id.0))),
        may_be_waived.then(|| {
            (
                "See the feed's waivers".to_owned(),
                present::with_query(&paths::feed(&load.feed), &[("vendor", &load.vendor)]) + "#waivers",
            )
        }),
        load.withdrawal_id
            .filter(|_| visitor.may(Permission::Read))
            .map(|id| (format!("See its withdrawal, review {id}"), paths::review(id.0))),
        load.left_out_by.map(|id| ("See the later file that leaves it out".to_owned(), paths::arrival(id.0))),
        load.duplicate_of.map(|id| ("See the file that it repeats".to_owned(), paths::load(id.0))),
        load.carried_from.map(|id| ("See the file that its rows come from".to_owned(), paths::load(id.0))),
        load.superseded_by.map(|id| (successor_words(load).to_owned(), paths::load(id.0))),
    ];
    let acknowledged = load.acknowledgement.as_ref().map(|said| visitor.told(said, "acknowledged it"));
    Ok(ShownLoad {
        id: load.id.0,
        line: load_line(load),
        verdict: Badge { code: format!("{} · {}", load.status, load.reason), ..present::decision(load) },
        story: [present::reason_told(load)]
            .into_iter()
            .chain(since_then(load))
            .chain(load.rejection.iter().map(|said| visitor.told(said, "rejected it")))
            .chain(acknowledged)
            .chain(load.left_out_by.map(|_| {
                "A later file leaves this day out, so the day is in doubt. Below, confirm these rows or take them out \
                 of reports."
                    .to_owned()
            }))
            .chain(
                load.confirmation
                    .as_ref()
                    .map(|said| format!("A later file leaves it out, but {}", visitor.told(said, "confirmed it"))),
            )
            .collect(),
        flags: present::flags(load).collect(),
        links: links.into_iter().flatten().collect(),
        history: lines_around(&history, load),
        history_total,
        rows: rows_of(visitor, load, uri, offset).await?,
    })
}

fn successor_words(load: &Load) -> &'static str {
    match (load.is_overtaken, load.without_lines.is_empty()) {
        (true, _) => "See the file that took its place",
        (_, false) => "See the rows that count",
        _ => "See the file that replaced it",
    }
}

/// A load's message tells how it was decided, and never changes.
fn since_then(load: &Load) -> Option<String> {
    if let [first, others @ ..] = &load.without_lines[..] {
        let lines =
            if others.is_empty() { format!("line {first}") } else { format!("lines {}", some_of(&load.without_lines)) };
        return Some(format!("It counts without {lines}, which people left out. The other rows are in reports."));
    }
    let said = match (load.status, load.standing) {
        (_, Standing::Counted) if load.is_overtaken => "A later file took its place, and its rows count through that.",
        (_, Standing::AwaitingReview) if load.is_overtaken => {
            "A later file has these rows and more, and waits in its place."
        }
        _ if load.is_overtaken => "Another file took its place, so this one never counted.",
        (Status::Accepted, _) if load.review_id.is_none() => return None,
        (Status::Accepted, _) if load.is_addition && load.pattern.is_none() => {
            "It was approved as an addition, and counts beside the day's other rows."
        }
        (Status::Accepted, _) => "It was approved, and counts now.",
        (Status::Quarantined, _) => "Nothing in this file counts. A corrected file can be sent at any time.",
        (Status::CorrectionPending, _) => "Reports do not change until a second person approves it.",
        (Status::DuplicateRetry, Standing::Counted) => "These rows are in reports once.",
        (Status::DuplicateRetry, Standing::AwaitingReview) => "These rows do not count yet.",
        (Status::DuplicateRetry, Standing::NotCounted) => "These rows do not count now.",
        (Status::Rejected, Standing::Counted) => "It was rejected. The same rows count, once, through another.",

        (Status::Rejected, _) => "It was rejected, and never counted.",
        (Status::Superseded, _) => "It counted until an approved change replaced it.",
        (Status::Withdrawn, _) => "It counted until it was withdrawn.",
    };
    Some(said.to_owned())
}

async fn rows_of(
    visitor: &Visitor,
    load: &Load,
    uri: &Uri,
    offset: RowOffset,
) -> Result<Result<(Rows, PagerLinks), &'static str>> {
    match load.status {
        Status::Quarantined => {
            return Ok(Err("A refused file has no rows."));
        }
        Status::DuplicateRetry => {
            return Ok(Err("A retry has no rows of its own: they are those of the file that it repeats."));
        }
        Status::Rejected | Status::Superseded if visitor.service.rows_erased_by(load).await?.is_some() => {
            return Ok(Err("Its rows were erased with its file."));
        }
        _ if load.row_count == 0 => return Ok(Err("The file says that there was nothing on this day.")),
        _ => {}
    }
    let (columns, rows) = visitor.service.rows(&visitor.actor, load, offset.offset.into()).await?;
    let line = |line: i32, values: &[Value<'_>]| RowLine { line: line.into(), cells: present::cells(values) };
    let (lines, has_more) = match row_filter(uri) {
        RowFilter { q: None, sort: None, .. } => {
            (rows.iter().map(|row| line(row.line, &row.values)).collect(), offset.next() < load.row_count)
        }
        RowFilter { q, sort, .. } => {
            let filter = RowFilter { q, sort, load: Some(load.id.0), ..RowFilter::default() };
            let paging = Paging { limit: None, after: Some(offset.offset.into()) };
            let found = visitor.service.find_rows(&visitor.actor, &filter, paging).await?;
            (
                found
                    .items
                    .iter()
                    .map(|found| {
                        line(
                            found.row.id.2,
                            &columns.iter().map(|column| found.value(&column.name)).collect::<Vec<_>>(),
                        )
                    })
                    .collect(),
                found.next.is_some(),
            )
        }
    };
    Ok(Ok((Rows { columns: present::columns(&columns), lines }, offset.pager(uri, has_more))))
}

fn row_filter(uri: &Uri) -> RowFilter {
    let asked: RowFilter = serde_urlencoded::from_str(uri.query().unwrap_or_default()).unwrap_or_default();
    RowFilter {
        q: asked.q.filter(|text| text.contains(char::is_alphanumeric)),
        sort: asked.sort.filter(|sort| !sort.is_empty()),
        ..RowFilter::default()
    }
}

pub async fn find_load(visitor: Visitor, Path(id): Path<LoadId>) -> Reply<Redirect> {
    let load = visitor.service.load(&visitor.actor, id).await?;
    Ok(Redirect::to(&format!("{}?load={id}#load", paths::arrival(load.arrival_id.0))))
}

pub async fn file(visitor: Visitor, Path(id): Path<ArrivalId>) -> Reply {
    download::file(&visitor.service, &visitor.actor, id).await
}

pub async fn rows(visitor: Visitor, Path(id): Path<LoadId>) -> Reply {
    download::rows(&visitor.service, &visitor.actor, id, CsvFor::People).await
}

pub async fn decrypted_file(visitor: Visitor, Path(id): Path<ArrivalId>) -> Reply {
    download::decrypted_file(&visitor.service, &visitor.actor, id).await
}
