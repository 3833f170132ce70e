//! Ties stay as they are through an erasure.

use std::collections::HashMap;

use itertools::Itertools;
use loadgate_core::assure::tie::{Book, Item, Pair};
use loadgate_core::feed::RowTest;
use loadgate_core::feed::tie::PayoutUnit;
use loadgate_core::sensitive::TieWords;
use loadgate_core::{ReviewId, Scope};
use sqlx::PgConnection;

use super::rows::Hits;
use crate::feeds::{self, Versioned};
use crate::open::ties::{Basis, Target, keep, take_turn};
use crate::{Result, conflict};

/// Those that the cells in `hits` have.
pub(super) async fn words(db: &mut PgConnection, feed: &Versioned, review: ReviewId, hits: &Hits) -> Result<TieWords> {
    let feeds = feeds::within(db, &Scope::All).await?;
    let ties = feeds.iter().flat_map(|own| own.feed.ties.iter().map(move |tie| (own, tie)));
    let ties = ties.filter(|(own, tie)| own.id == feed.id || tie.to == feed.feed.name).collect_vec();
    let paying = ties.iter().filter(|(own, _)| own.id != feed.id).map(|(own, _)| own.id.0).collect_vec();
    let batches = sqlx::query_scalar!(
        r#"SELECT DISTINCT lower(batch) AS "batch!" FROM loadgate.loads WHERE feed_id = ANY ($1)
           AND batch IS NOT NULL"#,
        &paying
    );
    let tests = ties
        .iter()
        .flat_map(|(_, tie)| tie.tests().chain(tie.payout_tests()))
        .flat_map(RowTest::texts)
        .cloned()
        .collect_vec();
    let cells = hits.cells.keys().join("\n").to_lowercase();
    let words =
        batches.fetch_all(db).await?.into_iter().chain(tests).filter(|word| cells.contains(&word.to_lowercase()));
    let has_rows_for_payouts = ties.iter().any(|(_, tie)| tie.each == PayoutUnit::Row);
    Ok(TieWords { words: words.collect(), mark: has_rows_for_payouts.then(|| format!("[erased {review}]")) })
}

/// The ties that read cells which are about to change.
pub(super) struct Before {
    feeds: Vec<Versioned>,
    /// By the feed that they lead to.
    books: HashMap<String, (Book, Vec<Pair>)>,
}

impl Before {
    pub async fn of(db: &mut PgConnection, hits: &[(Versioned, Hits)]) -> Result<Self> {
        take_turn(db).await?;
        let feeds = feeds::within(db, &Scope::All).await?;
        let changes = |feed: &Versioned| hits.iter().any(|(own, hits)| own.id == feed.id && !hits.cells.is_empty());
        let mut books = HashMap::new();
        for target in Target::all(&feeds) {
            if target.feeds().any(changes) {
                books.insert(target.name().to_owned(), target.work_out(db).await?);
            }
        }
        Ok(Self { feeds, books })
    }

    /// Once the cells have changed. Answers follow their rows' new texts.
    pub async fn keep(self, db: &mut PgConnection) -> Result<()> {
        for target in Target::all(&self.feeds) {
            let Some((old, old_pairs)) = self.books.get(target.name()) else { continue };
            let basis = Basis::of(db, &target).await?;
            let book = target.book(db).await?;
            let hashes = book.text_hashes();
            let changed = old.text_hashes().into_iter().filter_map(|(row, was)| Some((was, hashes.get(&row)?)));
            let changed = changed.filter(|(was, is)| was != *is).map(|(was, is)| (was.to_string(), is.to_string()));
            let (was, is): (Vec<String>, Vec<String>) = changed.unique_by(|(was, _)| was.clone()).unzip();
            sqlx::query_file!("sql/erasure/note_tie_texts.sql", target.name(), &was, &is).execute(&mut *db).await?;
            let (book, pairs) = target.pair(db, book).await?;
            if outcomes(old, old_pairs) != outcomes(&book, &pairs) {
                return Err(conflict!(
                    "Nothing was erased, because payouts are matched to rows of {} by this text, and would no longer \
                     be. Reject this, and erase it in the feeds on both sides of the tie at once.",
                    target.name()
                ));
            }
            keep(db, &target, &basis, (book, pairs)).await?;
        }
        Ok(())
    }
}

/// Without texts, and without what tells equal rows apart.
fn outcomes(book: &Book, pairs: &[Pair]) -> HashMap<Item, usize> {
    let bare = |item: Item| Item {
        id: String::new(),
        batch: None,
        other_text: None,
        other_load_id: None,
        other_source_line: None,
        ..item
    };
    pairs.iter().map(|pair| bare(book.item(pair))).counts()
}
