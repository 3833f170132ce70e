//! The evidence pack of a close: each feed's own, with its counted transactions, and a sample of them all.

use super::feed::add_attachments;
use super::overview::Overview;
use super::summary::GUIDE;
use crate::audit::attachments::Holder;
use crate::feeds::Versioned;
use itertools::Itertools;
use loadgate_core::assure::blocker;
use loadgate_core::groups::GroupTotal;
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
        let attached = self.attachments(actor, Holder::Close(id)).await?;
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
        archive.is_sparse = true;
        archive.add("totals.csv", totals::table(&question, &answer).encode(ExportFormat::Csv)).await?;
        let least = |feed: &Versioned| {
            format!(
                r#"(SELECT encode(sha256(convert_to(concat_ws('|', $1::text, load_id, part, source_line),
                   'UTF8')), 'hex')
                           COLLATE "C" AS draw, *
                FROM ({}) counted ORDER BY 1 LIMIT {sample})"#,
                counted_rows(&feed.feed, &figures(&feed.feed))
            )
        };
        let drawn = format!(
            "WITH lowest AS ({}), firsts AS (SELECT min(draw) AS draw FROM lowest GROUP BY feed)
             SELECT * FROM (SELECT * FROM lowest ORDER BY draw NOT IN (TABLE firsts), draw
                            LIMIT greatest({sample}, (SELECT count(*) FROM firsts))) drawn ORDER BY draw",
            feeds.iter().map(least).join(" UNION ALL ")
        );
        let mut overviews = Vec::new();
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
            let overview = self.add_feed(&mut db, &period, (actor, &visible, &head), &mut archive).await?;
            overviews.push((period.feed.feed.name.clone(), period.title(), overview));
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
            archive.add_table("transactions.csv", Table::of_query(&mut db, "", query, arguments).await?).await?;
        }
        archive.folder.clear();
        let mut own = Overview::default();
        add_attachments(&mut db, (Holder::Close(id), attached), &mut own, &mut archive).await?;
        drop(db);
        archive.add_text("summary.txt", front_page(&close, own, overviews, (&seed, sample))?).await?;
        archive.add_text("guide.txt", GUIDE.to_owned()).await?;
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

/// `own` is what there is to say of the close itself.
fn front_page(
    close: &Close,
    own: Overview,
    feeds: Vec<(String, String, Overview)>,
    (seed, sample): (&str, i64),
) -> Result<String> {
    let mut head = Overview::default();
    for first in close.periods.iter().take(1) {
        let at = first.closed_at.format("%Y-%m-%d %H:%M UTC");
        head.add("Closed", format!("By {} at {at}. {}", first.closed_by, first.comment));
        first.reopened_at.iter().for_each(|at| {
            head.add("REOPENED", format!("On {}, by {}.", at.date_naive(), first.reopened_by.join(" and ")))
        });
    }
    head.add("Open then", counted(blocker::item_count(&close.blockers), "item"));
    close.blockers.iter().for_each(|open| head.add("Open then", format!("{}: {}", open.feed, open.message)));
    close.unclosed.iter().for_each(|other| head.add("NOT IN IT", other.sentence()));
    for GroupTotal { group, feeds, totals } in &close.sums.groups {
        head.add("Group", format!("{group} ({}): {}", feeds.join(", "), totals.grouped()));
    }
    head.extend(own);
    let mut page = format!(
        "Evidence for close {}: {}, {} to {}\n\n{}",
        close.id,
        counted(close.feed_count(), "feed"),
        close.from,
        close.to,
        head.text()
    );
    for (name, title, overview) in feeds {
        let periods = || close.periods.iter().filter(|period| period.feed == name);
        let then = Totals::sum(periods().map(|period| &period.totals))?;
        let now = Totals::sum(periods().map(|period| &period.totals_now))?;
        let mut lines = Overview::default();
        lines.add("Total", then.grouped());
        if now != then {
            lines.add("Now", now.grouped());
        }
        lines.extend(overview);
        page += &format!("\n{title}\n{}", lines.text());
    }
    Ok(page
        + &format!(
            "\nTotals go by each row's own date. Feeds are added up only within a group. totals.csv has \
             today's\ntotals by vendor. Each folder in feeds/ has that feed's reconciliation in summary.txt, and \
             its\ncounted rows in transactions.csv. A table without rows is left out; guide.txt names them \
             all.\n\nsample.csv has up to {sample} of those rows, and at least one of each feed. To draw them again, \
             take\nfor each row the SHA-256, in hex, of SEED|load_id|part|source_line. Keep the least of each \
             feed,\nand then the least of the rest.\nSeed: {seed}\n"
        ))
}
