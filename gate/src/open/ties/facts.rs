//! Fetches both sides of the ties onto one feed.

use std::collections::HashMap;
use std::sync::Arc;

use futures_util::TryStreamExt;
use itertools::Itertools;
use loadgate_core::assure::tie::{Book, Members, Pair, Place, Resolution};
use loadgate_core::feed::tie::Tie;
use loadgate_core::{ColumnRole, LoadId, NO_CURRENCY};
use rust_decimal::Decimal;
use sqlx::types::Json;
use sqlx::{AssertSqlSafe, PgConnection, Row};

use crate::db::feed_table::{own_date, role_cell, table};
use crate::db::identifier;
use crate::erasure::known;
use crate::feeds::Versioned;
use crate::{Error, Result};

/// A feed, and the ties that lead to it.
pub(crate) struct Target<'a> {
    pub other: &'a Versioned,
    pub ties: Vec<(&'a Versioned, &'a Tie)>,
}

impl<'a> Target<'a> {
    pub fn all(feeds: &'a [Versioned]) -> Vec<Self> {
        let onto = |other: &'a Versioned| {
            let ties = feeds.iter().flat_map(|own| own.feed.ties.iter().map(move |tie| (own, tie)));
            Self { other, ties: ties.filter(|(_, tie)| tie.to == other.feed.name).collect() }
        };
        feeds.iter().map(onto).filter(|target| !target.ties.is_empty()).collect()
    }

    pub fn name(&self) -> &str {
        &self.other.feed.name
    }

    pub fn feeds(&self) -> impl Iterator<Item = &Versioned> {
        self.ties.iter().map(|(own, _)| *own).chain([self.other])
    }

    pub async fn book(&self, db: &mut PgConnection) -> Result<Book> {
        let mut book = self.book_of_payouts(db).await?;
        offer_rows(db, self.other, &mut book, Rows::default()).await?;
        Ok(book)
    }

    pub async fn book_of_payouts(&self, db: &mut PgConnection) -> Result<Book> {
        let mut ties = Vec::new();
        for (own, tie) in &self.ties {
            ties.push((&*own.feed, *tie, super::payouts::of(db, own, tie).await?));
        }
        Book::new(&self.other.feed, ties).map_err(Error::Invalid)
    }

    /// The explanations that stand.
    pub async fn resolutions(&self, db: &mut PgConnection) -> Result<Vec<Resolution>> {
        let standing = sqlx::query!(
            r#"SELECT number AS "id!", members AS "members!: Json<Members>" FROM loadgate.answers_at(NULL)
               WHERE kind = 'TIE' AND members ->> 'to' = $1 ORDER BY given_at, number"#,
            self.name()
        );
        let mut standing =
            standing.map(|said| Resolution { id: said.id, members: said.members.0 }).fetch_all(&mut *db).await?;
        let erased =
            sqlx::query!("SELECT was, sha256 FROM loadgate.erased_tie_texts WHERE other_feed = $1", self.name());
        let erased =
            erased.fetch_all(db).await?.into_iter().map(|text| (text.was.into(), text.sha256.into())).collect();
        standing.iter_mut().for_each(|answer| answer.members.follow_erasures(&erased));
        Ok(standing)
    }

    pub async fn pair(&self, db: &mut PgConnection, mut book: Book) -> Result<(Book, Vec<Pair>)> {
        let standing = self.resolutions(db).await?;
        Ok(tokio::task::spawn_blocking(move || {
            let pairs = book.pair(&standing);
            (book, pairs)
        })
        .await?)
    }

    pub async fn work_out(&self, db: &mut PgConnection) -> Result<(Book, Vec<Pair>)> {
        let book = self.book(db).await?;
        self.pair(db, book).await
    }
}

/// Which rows of the other feed. By default, all that count.
#[derive(Default)]
pub(super) struct Rows<'a> {
    /// In place of all that count.
    pub loads: Option<&'a [i64]>,
    pub amounts: Option<&'a [Decimal]>,
}

pub(super) async fn offer_rows(
    db: &mut PgConnection,
    other: &Versioned,
    book: &mut Book,
    wanted: Rows<'_>,
) -> Result<()> {
    let loads = sqlx::query!(
        r#"SELECT id AS "id!", vendor_key AS "account!" FROM loadgate.sent_loads
           WHERE $2::bigint[] IS NULL AND feed_id = $1 AND loadgate.counts(status)
           UNION ALL SELECT id, vendor_key FROM loadgate.sent_loads WHERE id = ANY ($2)"#,
        other.id.0,
        wanted.loads
    );
    let accounts: HashMap<i64, Arc<str>> =
        loads.fetch_all(&mut *db).await?.into_iter().map(|load| (load.id, load.account.into())).collect();
    let feed = &other.feed;
    let erased = known::for_ties(db, other.id).await?;
    let cells: String =
        book.columns().iter().map(|name| format!(", coalesce({}::text, '')", identifier(name))).collect();
    let amount = role_cell(feed, ColumnRole::Amount);
    let statement = format!(
        "SELECT load_id, source_line, {}, {amount}, coalesce({}, '{NO_CURRENCY}'){cells} FROM {} line
         WHERE load_id = ANY ($1) AND ($2 IS NULL OR {amount} = ANY ($2))",
        own_date(feed),
        role_cell(feed, ColumnRole::Currency),
        table(feed)
    );
    let query = sqlx::query(AssertSqlSafe(statement)).persistent(false);
    let mut rows = query.bind(accounts.keys().copied().collect_vec()).bind(wanted.amounts).fetch(db);
    let mut currency = Arc::<str>::from("");
    while let Some(row) = rows.try_next().await? {
        let (load, own): (i64, &str) = (row.try_get_unchecked(0)?, row.try_get_unchecked(4)?);
        if *currency != *own {
            currency = own.into();
        }
        let place = Place {
            currency: currency.clone(),
            amount: row.try_get_unchecked::<Decimal, _>(3)?.into(),
            date: row.try_get_unchecked(2)?,
            account: accounts[&load].clone(),
        };
        let cell = |index| row.try_get_unchecked(index).map(|cell: &str| erased.get(cell).map_or(cell, String::as_str));
        let cells: Vec<&str> = (5..row.len()).map(cell).try_collect()?;
        book.offer(place, (LoadId(load), row.try_get_unchecked(1)?), &cells);
    }
    Ok(())
}
