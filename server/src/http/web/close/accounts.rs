//! Where each account opened and closed a period, to hold against the bank's own statement.

use chrono::NaiveDate;
use loadgate_app::components::{Grid, GridCell};
use loadgate_app::paths;
use loadgate_core::Amount;
use loadgate_core::assure::balance::{Balance, by_account};
use loadgate_gate::Result;

use crate::http::web::present;
use crate::http::web::visitor::Visitor;

/// `None` if none of the feeds has balances on those days.
pub async fn of(visitor: &Visitor, feeds: &[String], from: NaiveDate, to: NaiveDate) -> Result<Option<Grid>> {
    let mut rows = Vec::new();
    for feed in feeds {
        let balances = visitor.service.balances_between(&visitor.actor, feed, from, to).await?;
        rows.extend(by_account(&balances).map(|links| row(visitor, &links[0], &links[links.len() - 1])));
    }
    let heads = present::heads(&["Account"], &["Opening balance", "Closing balance"]);
    Ok((!rows.is_empty()).then_some(Grid { heads, rows }))
}

fn row(visitor: &Visitor, first: &Balance, last: &Balance) -> Vec<GridCell> {
    let stated = |link: &Balance, amount: Amount| {
        GridCell::money(present::amount(amount, &link.currency))
            .to(paths::load(link.load_id.0))
            .noting([(format!("statement of {}", link.business_date), None)])
    };
    vec![
        GridCell::text(visitor.names.vendor(&last.feed, &last.vendor))
            .noting([(visitor.names.feed(&last.feed).to_owned(), None)]),
        stated(first, first.opening),
        stated(last, last.closing),
    ]
}
