//! Works a change in by pairing again only the amounts that it reaches.

use std::collections::HashSet;

use itertools::Itertools;
use loadgate_core::assure::tie::{Amounts, Book, Pair};
use loadgate_core::{Amount, LoadId};
use rust_decimal::Decimal;
use sqlx::PgConnection;

use super::facts::{Rows, Target, offer_rows};
use crate::Result;

/// Past either, working out the whole is as quick.
const MOST_AMOUNTS: usize = 50_000;
const MOST_ROUNDS: usize = 12;

pub(super) struct Reworked {
    pub book: Book,
    pub pairs: Vec<Pair>,
    /// The ids of the items whose place they take.
    pub replaced: Vec<String>,
}

/// What has begun or ceased to count after `position`. `None` if it reaches too far.
pub(super) async fn since(db: &mut PgConnection, target: &Target<'_>, position: i64) -> Result<Option<Reworked>> {
    let feeds = target.feeds().map(|feed| feed.id.0).collect_vec();
    let changed = sqlx::query_file!("sql/open/ties/changed_loads.sql", position, &feeds).fetch_all(&mut *db).await?;
    let statements = changed.iter().filter(|load| load.feed_id == target.other.id.0).collect_vec();
    let paying = changed.iter().filter(|load| target.ties.iter().any(|(own, _)| own.id.0 == load.feed_id));
    let payouts_since = paying.map(|load| load.since).min();
    let statement_ids = statements.iter().map(|load| load.id).collect_vec();

    let mut book = target.book_of_payouts(db).await?;
    offer_rows(db, target.other, &mut book, Rows { loads: Some(&statement_ids), amounts: None }).await?;
    // Any row, however old, may name a new payout.
    if payouts_since.is_some() && target.ties.iter().any(|(_, tie)| tie.reference.is_some()) {
        offer_rows(db, target.other, &mut book, Rows::default()).await?;
    }
    let mut amounts = book.changed_amounts(payouts_since, &statement_ids.into_iter().map(LoadId).collect());

    let resolutions = target.resolutions(db).await?;
    let mut loads: HashSet<i64> = statements.iter().filter(|load| load.counts).map(|load| load.id).collect();
    let mut replaced = HashSet::new();
    let mut asked = Amounts::new();
    let mut is_offered = false;
    for _ in 0..MOST_ROUNDS {
        book.spread(&mut amounts, &resolutions);
        if amounts.len() > MOST_AMOUNTS {
            break;
        }
        let unasked = amounts.difference(&asked).copied().map(Decimal::from).collect_vec();
        if is_offered && unasked.is_empty() {
            let (book, mut pairs) = target.pair(db, book).await?;
            pairs.retain(|pair| book.is_among(pair, &amounts));
            return Ok(Some(Reworked { book, pairs, replaced: Vec::from_iter(replaced) }));
        }
        asked.clone_from(&amounts);
        let touched = sqlx::query_file!("sql/open/ties/touched.sql", target.name(), &unasked, payouts_since);
        for item in touched.fetch_all(&mut *db).await? {
            amounts.extend(item.amounts.into_iter().map(Amount::from));
            loads.extend(item.counted_load);
            replaced.insert(item.id);
        }
        // Rows are read once the kept items lead no further. What they name today may lead on.
        is_offered = amounts.len() == asked.len();
        if is_offered {
            let loads = loads.iter().copied().collect_vec();
            let amounts = amounts.iter().copied().map(Decimal::from).collect_vec();
            book.drop_rows();
            offer_rows(db, target.other, &mut book, Rows { loads: Some(&loads), amounts: Some(&amounts) }).await?;
        }
    }
    Ok(None)
}
