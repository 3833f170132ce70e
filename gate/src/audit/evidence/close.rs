//! The evidence pack of a close: each feed's own, with its counted transactions, and a sample of them all.

use itertools::Itertools;
use loadgate_core::assure::blocker;
use loadgate_core::totals::{Question, VENDOR};
use loadgate_core::{
    Act, Actor, ColumnRole, ExportFormat, Feed, NO_CURRENCY, Permission, Scope, Subject, Totals, counted, limits,
    on_one_line,
};
use serde::{Deserialize, Serialize};
use sqlx::Arguments;
use sqlx::postgres::PgArguments;

use super::archive::Archive;
use super::period::Period;
use crate::close::Close;
use crate::db::feed_table::{own_date, role_cell, table};
use crate::db::identifier;
use crate::figures::totals;
use crate::people::secrets;
use crate::table::{Export, Table, read_back};
use crate::{Error, Result, Service, audit, checked_text, close, feeds, invalid};

const USUAL_SAMPLE: i64 = 25;

#[derive(Clone, Debug, Default, Serialize, Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Sampling {
    /// Any text. The same seed draws the same rows. By default a random one.
    pub seed: Option<String>,
    /// How many rows to draw; by default 25.
    pub sample: Option<i64>,
}

impl Service {
    pub async fn close_pack(&self, actor: &Actor, id: i64, sampling: &Sampling) -> Result<Export> {
        let scope = actor.require(Permission::Read)?;
        let seed = sampling.seed.clone().map_or_else(secrets::random_hex::<8>, Ok)?;
        let seed = on_one_line(checked_text("seed", &seed, limits::SEARCH_BYTES)?);
        let sample = sampling.sample.unwrap_or(USUAL_SAMPLE);
        if !(1..=limits::SAMPLED_ROWS).contains(&sample) {
            return Err(invalid!("A sample has from 1 to {} rows.", limits::SAMPLED_ROWS));
        }
        self.close_by_id(actor, id).await?;
        self.operation(actor, Permission::Read)?
            .note(Subject::default(), Act::CloseExported { close_id: id, seed: seed.clone(), sample })
            .await?;
        self.refresh_ties().await?;
        let _turn = self.exports.acquire().await.map_err(Error::internal)?;
        let visible = self.visible_in(&scope).await?;
        let mut db = self.snapshot().await?;
        let head = audit::head(&mut *db).await?;
        let mut archive = Archive::new()?;
        let close = close::one(&mut db, &visible, id).await?;
        let from = close.from;
        let to = close.to;
        let names = close.periods.iter().map(|period| period.feed.clone()).unique().collect_vec();
        let closed = Scope::Only(names);
        let feeds = feeds::within(&mut db, &closed).await?;
        let question = Question { from, to, by: vec![VENDOR.to_owned()], ..Question::default() };
        let answer = totals::answer(&mut db, &closed, &question).await?;
        archive
            .add_text(
                "summary.txt",
                front_page(
                    &close,
                    &Totals::sum(close.periods.iter().map(|period| &period.totals_now))?.to_string(),
                    &seed,
                    sample,
                ),
            )
            .await?;
        archive.add("totals.csv", totals::table(&question, &answer).encode(ExportFormat::Csv)).await?;
        let all = feeds.iter().map(|feed| counted_rows(&feed.feed, &figures(&feed.feed))).join(" UNION ALL ");
        let drawn = format!(
            r#"SELECT encode(sha256(convert_to(concat_ws('|', $1::text, load_id, part, source_line), 'UTF8')), 'hex')
                          COLLATE "C" AS draw, *
               FROM ({all}) counted ORDER BY 1 LIMIT {sample}"#
        );
        let mut arguments = PgArguments::default();
        [arguments.add(&seed), arguments.add(from), arguments.add(to)]
            .into_iter()
            .try_for_each(|added| added)
            .map_err(Error::internal)?;
        archive
            .add("sample.csv", Table::of_query(&mut db, "", drawn, arguments).await?.encode(ExportFormat::Csv))
            .await?;
        for feed in feeds {
            let period = Period { feed, from, to };
            archive.folder = format!("feeds/{}/", period.feed.feed.name);
            self.add_feed(&mut db, &period, (actor, &visible, &head), &mut archive).await?;
            let cells = period
                .feed
                .feed
                .columns
                .iter()
                .map(|column| {
                    format!(
                        "line.{0}{1} AS {0}",
                        identifier(&column.name),
                        if column.kind == loadgate_core::ColumnType::Timestamp { "::text" } else { "" }
                    )
                })
                .join(", ");
            let (query, arguments) = period.query(&(counted_rows(&period.feed.feed, &cells) + " ORDER BY 1, 3, 4"))?;
            archive
                .add(
                    "transactions.csv",
                    Table::of_query(&mut db, "", query, arguments).await?.encode(ExportFormat::Csv),
                )
                .await?;
        }
        drop(db);
        archive.folder.clear();
        self.add_trail(visible, &head, &mut archive).await?;
        Ok(Export { filename: format!("evidence-close-{from}-{to}.zip"), bytes: read_back(archive.finish().await?)? })
    }
}

/// Those whose own date is from `$2` to `$3`.
fn counted_rows(feed: &Feed, cells: &str) -> String {
    format!(
        "SELECT line.load_id, arrival.filename AS load_file_name, line._part::integer AS part, line.source_line,
                load.reason = 'ADJUSTMENT' AS is_adjustment, {cells}
         FROM {} line JOIN loadgate.loads load ON load.id = line.load_id AND loadgate.counts(load.status)
         JOIN loadgate.arrivals arrival ON arrival.id = load.arrival_id WHERE {} BETWEEN $2 AND $3",
        table(feed),
        own_date(feed)
    )
}

/// What all feeds' rows have. A feed's name holds no quote.
fn figures(feed: &Feed) -> String {
    let date = own_date(feed);
    let [amount, currency] = [ColumnRole::Amount, ColumnRole::Currency].map(|role| role_cell(feed, role));
    format!(
        "'{}' AS feed, load.vendor, {date} AS date, {amount} AS amount, coalesce({currency}, '{NO_CURRENCY}') AS \
         currency, arrival.file_sha256",
        feed.name
    )
}

fn front_page(close: &Close, totals_now: &str, seed: &str, sample: i64) -> String {
    let said = close.periods.first().map(|first| {
        format!(
            "Closed by {} at {}. {}",
            first.closed_by,
            first.closed_at.format("%Y-%m-%d %H:%M UTC"),
            on_one_line(&first.comment)
        )
    });
    let weakened: String =
        close.weakenings.iter().map(|weakening| format!("Weakened: {}\n", weakening.sentence())).collect();
    let unclosed: String =
        close.unclosed.iter().map(|other| format!("NOT IN THIS CLOSE: {}\n", other.sentence())).collect();
    let open: String = close
        .blockers
        .iter()
        .map(|blocker| format!("  {}: {}\n", blocker.feed, on_one_line(&blocker.message)))
        .collect();
    format!(
        "Evidence for close {}: {}, {} to {}\n{}\n\nAt the close: {}\nNow:          {totals_now}\n\nOpen at the \
         close: {}\n{open}{weakened}{unclosed}\ntotals.csv has today's totals by vendor, by each row's own date. Each folder \
         in feeds/ has that feed's\nreconciliation in summary.txt, and its counted rows in \
         transactions.csv.\n\nsample.csv has \
         up to {sample} of those rows. To draw them again, take for each row the SHA-256, in hex, \
         of\nSEED|load_id|part|source_line, and keep the least.\nSeed: {seed}\n",
        close.id,
        counted(close.feed_count(), "feed"),
        close.from,
        close.to,
        said.unwrap_or_default().trim_end(),
        close.totals,
        counted(blocker::item_count(&close.blockers), "item")
    )
}
