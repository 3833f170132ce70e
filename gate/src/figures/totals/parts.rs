//! Counted money in parts. The manifest gives a load's whole; its rows are read only where the question cuts through
//! it.

use std::collections::{BTreeMap, HashMap};

use chrono::{DateTime, NaiveDate, Utc};
use itertools::Itertools;
use loadgate_core::totals::{Part, Question};
use loadgate_core::{Amount, ColumnRole, ColumnType, Feed, NO_CURRENCY, ReviewId, Scope, Totals, limits};
use rust_decimal::Decimal;
use sqlx::types::Json;
use sqlx::{AssertSqlSafe, PgConnection};

use crate::db::feed_table::{own_date, table};
use crate::db::identifier;
use crate::db::types::Sql;
use crate::{Result, feeds, invalid};

type Group = (i64, Option<NaiveDate>, String, Vec<Option<String>>, i64, Decimal, Vec<Option<Decimal>>);

pub(crate) async fn of(
    db: &mut PgConnection,
    feeds: &Scope,
    question: &Question,
    moment: Option<DateTime<Utc>>,
) -> Result<Vec<Part>> {
    let loads = sqlx::query_file!("sql/figures/totals/loads.sql", feeds.names(), question.from, question.to, moment);
    let needs_cells = question.columns().next().is_some() || !question.sums.is_empty();
    let mut parts = Vec::new();
    let mut to_read = BTreeMap::<String, HashMap<i64, Part>>::new();
    for load in loads.fetch_all(&mut *db).await? {
        let part = Part {
            feed: load.feed,
            vendor: load.vendor,
            date: load.last_date.min(question.to),
            currency: String::new(),
            cells: Vec::new(),
            row_count: 0,
            amount: Amount::ZERO,
            sums: Vec::new(),
            is_adjustment: load.is_adjustment,
            counts_now: load.counts_now,
            counted_then: load.counted_then,
            review: load.review.map(ReviewId),
        };
        let is_cut = load.first_date < question.from
            || load.last_date > question.to
            || (question.is_by_date() && load.first_date < load.last_date);
        if needs_cells || is_cut {
            to_read.entry(part.feed.clone()).or_default().insert(load.id, part);
            continue;
        }
        let totals: Totals = load.totals.0;
        parts.extend(load.currency_rows.0.into_iter().map(|(currency, row_count)| Part {
            amount: totals.of(&currency),
            currency,
            row_count,
            ..part.clone()
        }));
    }
    for (feed, loads) in to_read {
        let statement = grouping(&feeds::by_name(&mut *db, &feed, None).await?.feed, question);
        let groups = sqlx::query_as(AssertSqlSafe(statement))
            .persistent(false)
            .bind(loads.keys().copied().collect_vec())
            .bind(question.from)
            .bind(question.to);
        let groups: Vec<Group> = groups.fetch_all(&mut *db).await?;
        parts.extend(groups.into_iter().map(|(load, date, currency, cells, row_count, amount, sums)| Part {
            date: date.unwrap_or(loads[&load].date),
            amount: amount.into(),
            sums: sums.into_iter().map(|sum| sum.map(Amount::from)).collect(),
            currency,
            cells,
            row_count,
            ..loads[&load].clone()
        }));
        if parts.len() > limits::TOTALS_LINES {
            return Err(invalid!(
                "That makes too many lines. Choose fewer days or feeds, or a column with fewer values."
            ));
        }
    }
    Ok(parts)
}

fn grouping(feed: &Feed, question: &Question) -> String {
    let role = |role: ColumnRole| feed.column_with(role).map(|column| identifier(&column.name));
    let named = |name: &String, kind: ColumnType| {
        feed.column(name).filter(|column| column.serves_totals_as(kind)).map(|column| identifier(&column.name))
    };
    let date = own_date(feed);
    let amount = role(ColumnRole::Amount).unwrap_or_default();
    let cells: Vec<Option<String>> = question.columns().map(|name| named(name, ColumnType::Text)).collect();
    let sums = question
        .sums
        .iter()
        .map(|name| named(name, ColumnType::Decimal).map_or("NULL".to_owned(), |name| format!("sum({name})")));
    let currency = role(ColumnRole::Currency);
    let grouped = [Some("load_id"), question.is_by_date().then_some(&date), currency.as_deref()]
        .into_iter()
        .chain(cells.iter().map(Option::as_deref));
    format!(
        "SELECT load_id, {}, coalesce({}, '{NO_CURRENCY}'), ARRAY[{}]::text[], count(*), sum({amount}), \
         ARRAY[{}]::numeric[]
         FROM {} line WHERE load_id = ANY ($1) AND {date} BETWEEN $2 AND $3 GROUP BY {} LIMIT {}",
        if question.is_by_date() { &date } else { "NULL::date" },
        currency.as_deref().unwrap_or("NULL"),
        cells.iter().map(|cell| cell.as_deref().unwrap_or("NULL")).join(", "),
        { sums }.join(", "),
        table(feed),
        grouped.flatten().join(", "),
        limits::TOTALS_LINES + 1
    )
}
