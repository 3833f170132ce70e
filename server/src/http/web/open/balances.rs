use std::cmp::Reverse;

use axum::http::Uri;
use chrono::{Days, NaiveDate};
use loadgate_app::components::{Bar, Grid, GridCell};
use loadgate_app::pages::open::balances::{AccountChart, BalancesPage, BreakCard};
use loadgate_app::paths;
use loadgate_core::assure::balance::{Balance, BalanceState};
use loadgate_core::assure::item::OpenKind;
use loadgate_core::{NO_CURRENCY, Permission, counted, limits, vendor_key};
use loadgate_gate::Result;
use loadgate_gate::open::balances::{Account, BalanceFilter};
use loadgate_gate::paging::Paging;
use serde::Deserialize;

use crate::http::params::Params;
use crate::http::problem::Reply;
use crate::http::web::present;
use crate::http::web::present::{RowOffset, with_query};
use crate::http::web::visitor::Visitor;

const CHARTED_DAYS: u64 = 45;
const TOLD_BREAKS: usize = 20;

#[derive(Default, Deserialize)]
pub struct Chosen {
    feed: Option<String>,
    vendor: Option<String>,
    currency: Option<String>,
}

pub async fn show(
    visitor: Visitor,
    uri: Uri,
    Params(chosen): Params<Chosen>,
    Params(offset): Params<RowOffset>,
) -> Reply {
    visitor.show(page(&visitor, &chosen, (&uri, offset)).await?).await
}

async fn page(visitor: &Visitor, chosen: &Chosen, (uri, offset): (&Uri, RowOffset)) -> Result<BalancesPage> {
    let (accounts, mut breaks) = visitor.service.accounts_with_balances(&visitor.actor, chosen.feed.as_deref()).await?;
    let is_chosen = |vendor: &str, currency: &str| {
        chosen.vendor.as_deref().is_none_or(|wanted| vendor_key(wanted) == vendor_key(vendor))
            && chosen.currency.as_ref().is_none_or(|wanted| wanted == currency)
    };
    breaks.sort_by_key(|link| Reverse((is_chosen(&link.vendor, &link.currency), link.business_date)));
    let (open, explained): (Vec<&Balance>, Vec<&Balance>) =
        breaks.iter().partition(|link| link.state == BalanceState::Break);
    let card = |link: &&Balance| BreakCard {
        title: format!("{}, in {}", visitor.names.vendor(&link.feed, &link.vendor), visitor.names.feed(&link.feed)),
        sentence: link.sentence(),
        links: [("See the statement", paths::load(link.load_id.0))]
            .into_iter()
            .chain(
                visitor
                    .may(Permission::Submit)
                    .then(|| ("Upload the missing one", with_query(paths::UPLOAD, &[("feed", &link.feed)]))),
            )
            .chain(visitor.may(Permission::Decide).then(|| {
                let day = link.business_date;
                (
                    "Nothing is missing: answer it",
                    present::items_href(&link.feed, OpenKind::Break) + &format!("&from={day}&to={day}"),
                )
            }))
            .collect(),
    };
    let told = |link: &&Balance| {
        let word = link.explanation.as_ref().map(|said| format!(" {}", visitor.told(said, "explained it")));
        (format!("{}. {}{}", link.vendor, link.sentence(), word.unwrap_or_default()), Some(paths::load(link.load_id.0)))
    };
    let rows = accounts
        .iter()
        .skip(offset.offset as usize)
        .take(limits::PAGE_ITEMS as usize)
        .map(|account| row(visitor, account))
        .collect();
    Ok(BalancesPage {
        breaks: open.iter().take(TOLD_BREAKS).map(card).collect(),
        untold: open.len().saturating_sub(TOLD_BREAKS),
        accounts: Grid { heads: present::heads(&["Account", "Proven complete", "State"], &["Latest balance"]), rows },
        pager: offset.pager(uri, offset.next() < accounts.len() as i64),
        chart: match accounts.iter().find(|account| is_chosen(&account.vendor, &account.currency)) {
            Some(account) => Some(chart(visitor, account).await?),
            None => None,
        },
        explained: explained.iter().take(TOLD_BREAKS).map(told).collect(),
    })
}

fn row(visitor: &Visitor, account: &Account) -> Vec<GridCell> {
    let Account { feed, vendor, currency, date, .. } = account;
    let href = with_query(paths::BALANCES, &[("feed", feed), ("vendor", vendor), ("currency", currency)]) + "#chart";
    let state = match account.open_breaks {
        0 => "✓ No open break".to_owned(),
        breaks => format!("✗ {}", counted(breaks, "open break")),
    };
    vec![
        GridCell::text(visitor.names.vendor(feed, vendor))
            .to(href)
            .noting([(visitor.names.feed(feed).to_owned(), None)]),
        GridCell::text(present::span([account.proven_from, *date].into_iter()).unwrap_or_default()),
        GridCell::text(state),
        GridCell::money(present::amount(account.closing, currency))
            .to(present::delivery_href(feed, vendor, *date))
            .noting([(format!("on {date}"), None)]),
    ]
}

async fn chart(visitor: &Visitor, Account { feed, vendor, currency, date, .. }: &Account) -> Result<AccountChart> {
    let from = *date - Days::new(CHARTED_DAYS - 1);
    let filter = BalanceFilter {
        feed: Some(feed.clone()),
        vendor: Some(vendor.clone()),
        from: Some(from),
        ..BalanceFilter::default()
    };
    let paging = Paging { limit: Some(limits::MAX_PAGE_ITEMS), after: None };
    let mut links = visitor.service.balances(&visitor.actor, &filter, paging).await?.items;
    links.retain(|link| link.currency == *currency);
    let bar = |day: NaiveDate| Bar {
        date: day,
        amount: links.iter().rfind(|link| link.business_date == day).map(|link| link.closing.to_string()),
        href: present::delivery_href(feed, vendor, day),

        is_in_doubt: links.iter().any(|link| {
            link.state == BalanceState::Break && day <= link.business_date && link.previous_date <= Some(day)
        }),
    };
    let first = links.first().map_or(from, |link| link.business_date);
    Ok(AccountChart {
        title: format!("Closing balances of {}", visitor.names.vendor(feed, vendor)),
        unit: if currency == NO_CURRENCY { String::new() } else { currency.clone() },
        bars: first.iter_days().take_while(|day| day <= date).map(bar).collect(),
    })
}
