use axum::http::{StatusCode, Uri};
use itertools::Itertools;
use loadgate_app::components::{Grid, GridCell};
use loadgate_app::pages::figures::search::SearchPage;
use loadgate_app::paths;
use loadgate_core::search::Search as Wanted;
use loadgate_core::{ColumnRole, Feed, NO_CURRENCY, Permission, Value, listed};
use loadgate_gate::figures::search::{Found, RowFilter};
use loadgate_gate::manifest::arrivals::Search;
use loadgate_gate::paging::{Page, Paging};

use crate::http::params::Params;
use crate::http::problem::Reply;
use crate::http::web::intake::arrivals::arrival_line;
use crate::http::web::present;
use crate::http::web::present::with_query;
use crate::http::web::visitor::{Visitor, form_error};

const SHOWN_OTHERS: usize = 5;

pub async fn show(
    visitor: Visitor,
    uri: Uri,
    Params(filter): Params<RowFilter>,
    Params(paging): Params<Paging>,
) -> Reply {
    let Visitor { actor, service, .. } = &visitor;
    actor.require_role(Permission::Read)?;
    let (status, found, error) = match service.find_rows(actor, &filter, paging).await {
        Ok(found) => (StatusCode::OK, found, None),
        Err(error) => {
            form_error(error, Some("q")).map(|(status, error)| (status, Page::whole(Vec::new()), Some(error)))?
        }
    };
    let mut vendors = Vec::new();
    let mut arrivals = Vec::new();
    if let Some(text) = filter.q.as_ref().filter(|_| error.is_none() && paging.after.is_none() && !filter.counted) {
        let said = |(feed, vendor): (String, String)| {
            (format!("{vendor}, in {feed}"), Some(with_query(paths::ARRIVALS, &[("feed", &feed), ("vendor", &vendor)])))
        };
        vendors.extend(service.find_vendors(actor, text).await?.into_iter().take(SHOWN_OTHERS).map(said));
        let few = Paging { limit: Some(SHOWN_OTHERS as i64), after: None };
        arrivals.extend(
            service
                .arrivals(actor, &Default::default(), &Search { q: Some(text.clone()) }, few)
                .await?
                .items
                .iter()
                .filter_map(arrival_line),
        );
    }
    let kept = [
        ("vendor", filter.vendor.clone()),
        ("currency", filter.currency.clone()),
        ("cells", filter.cells.clone()),
        ("as_of", filter.as_of.map(|moment| moment.to_rfc3339())),
        ("counted", filter.counted.then(|| "true".to_owned())),
    ];
    let narrowed = [&filter.vendor, &filter.currency, &filter.cells]
        .into_iter()
        .flatten()
        .filter(|text| *text != NO_CURRENCY)
        .map(|text| format!(" · {text}"));
    let has_reference = filter.q.as_deref().is_some_and(|text| !Wanted::of(text).term_lists().is_empty());
    let page = SearchPage {
        text: filter.q.clone().unwrap_or_default(),
        feed: filter.feed.clone().unwrap_or_default(),
        from: listed(filter.from),
        to: listed(filter.to),
        feeds: present::choices(
            service.feed_names(actor).await?.into_iter().chain(filter.feed.clone()).unique().collect(),
        ),
        narrowed: match filter.as_of {
            Some(moment) => Some(format!("Only rows that counted on {}", visitor.moment(moment))),
            None => filter.counted.then(|| "Only rows that count".to_owned()),
        }
        .map(|said| said + &narrowed.collect::<String>()),
        kept: kept.into_iter().filter_map(|(name, value)| Some((name, value?))).collect(),
        rows: Grid {
            heads: present::heads(&["File", "In reports?", "Vendor and date", "Other cells"], &["Amount"]),
            rows: found.items.iter().map(|found| row(&visitor, found)).collect(),
        },
        beginnings_href: (has_reference && !filter.beginnings && !found.items.is_empty())
            .then(|| with_query(paths::SEARCH, &RowFilter { beginnings: true, ..filter.clone() })),
        pager: present::pager(&uri, "after", found.next),
        erase_href: filter
            .q
            .as_ref()
            .filter(|_| visitor.may(Permission::Decide))
            .map(|text| with_query(paths::ERASE, &[("text", Some(text)), ("feed", filter.feed.as_ref())])),
        vendors,
        arrivals,
        error,
    };
    visitor.show_as(status, page).await
}

fn row(visitor: &Visitor, Found { load, feed, row, fate }: &Found) -> Vec<GridCell> {
    let value = |role: ColumnRole| feed.position_of(role).map(|place| &row.values[place]);
    let currency = value(ColumnRole::Currency).and_then(Value::as_text).unwrap_or(NO_CURRENCY);
    let amount =
        if let Some(Value::Decimal(amount)) = value(ColumnRole::Amount) { *amount } else { Default::default() };
    let cells = feed.columns.iter().zip(present::cells(&row.values));
    let others = cells.filter(|(column, text)| {
        !text.is_empty() && matches!(column.role, None | Some(ColumnRole::Key | ColumnRole::Batch))
    });
    vec![
        GridCell::text(&load.filename)
            .to(paths::load(load.id.0))
            .noting([(format!("line {} · {}", row.id.2, visitor.names.feed(&load.feed)), None)]),
        GridCell::text(fate),
        GridCell::text(visitor.names.vendor(&load.feed, &listed(&load.vendor))).noting([(
            Feed::booked_date(feed.booked, &row.values).map_or(listed(value(ColumnRole::Date)), |day| day.to_string()),
            None,
        )]),
        GridCell::text(others.map(|(_, text)| text).join(" · ")),
        GridCell::money(present::amount(amount, currency)),
    ]
}
