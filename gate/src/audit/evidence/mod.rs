//! The evidence pack: all that an auditor needs for one feed and period, as it stands at one moment.

mod archive;
mod close;
mod controls;
mod period;
mod reconciliation;
mod summary;
mod tables;

use archive::Archive;
use chrono::NaiveDate;
use futures_util::TryStreamExt;
use loadgate_core::assure::blocker;
use loadgate_core::assure::item::OpenKind;
use loadgate_core::audit::Checkpoint;
use loadgate_core::limits::PACKED_FILENAME_CHARS;
use loadgate_core::{Act, Actor, Digest, ExportFormat, Permission, ReviewId, Scope, Subject};
use period::Period;
use serde::{Deserialize, Serialize};
use serde_json::json;
use sqlx::PgConnection;

use super::{Selection, TrailFilter};
use crate::db::blobs;
use crate::open::balances;
use crate::open::balances::BalanceFilter;
use crate::open::items::{self, Wanted};
use crate::reviews::DiffFilter;
use crate::scope::Visible;
use crate::table::{Export, Table, read_back};
use crate::{Error, Result, Service, audit, checked_date, feeds, invalid, reviews};

#[derive(Clone, Debug, Serialize, Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub struct PackRequest {
    pub feed: String,
    /// The first business date.
    pub from: NaiveDate,
    /// The last, included.
    pub to: NaiveDate,
    /// With the original files.
    #[serde(default)]
    pub files: bool,
}

impl Service {
    pub async fn evidence_pack(&self, actor: &Actor, request: &PackRequest) -> Result<Export> {
        let scope = actor.require(Permission::Read)?;
        let from = checked_date("first day", request.from)?;
        let to = checked_date("last day", request.to)?;
        if from > to {
            return Err(invalid!("The period's first day is after its last. Swap them."));
        }
        let name = self.feed_in(&scope, &request.feed).await?.feed.name.clone();
        let exported = Act::EvidenceExported { from, to, files: request.files };
        self.operation(actor, Permission::Read)?.note(Subject::feed(&name), exported).await?;

        self.refresh_ties().await?;
        let _turn = self.exports.acquire().await.map_err(Error::internal)?;
        let visible = self.visible_in(&scope).await?;
        let mut db = self.snapshot().await?;
        let head = audit::head(&mut *db).await?;
        let mut archive = Archive::new()?;
        let period = Period { feed: feeds::by_name(&mut *db, &name, None).await?, from, to };
        self.add_feed(&mut db, &period, (actor, &visible, &head), &mut archive).await?;
        let files: Vec<(String, String)> =
            if request.files { period.fetch(&mut db, tables::FILES).await? } else { Vec::new() };
        drop(db);

        // What follows never changes, so it needs no snapshot.
        self.add_trail(visible, &head, &mut archive).await?;
        for (sha256, filename) in files {
            let sha256 = Digest::from(sha256);
            archive
                .add(&path_of(&sha256, filename), blobs::stream(self.pool.clone(), sha256).map_err(Error::from))
                .await?;
        }
        Ok(Export { filename: format!("evidence-{name}-{from}-{to}.zip"), bytes: read_back(archive.finish().await?)? })
    }

    async fn add_feed(
        &self,
        db: &mut PgConnection,
        period: &Period,
        (actor, visible, head): (&Actor, &Visible, &Checkpoint),
        archive: &mut Archive,
    ) -> Result<()> {
        let figures = reconciliation::of(db, period).await?;
        let filter = BalanceFilter {
            feed: Some(period.feed.feed.name.clone()),
            from: Some(period.from),
            to: Some(period.to),
            ..BalanceFilter::default()
        };
        let mut accounts = summary::accounts(&balances::find(&mut *db, &filter, &[], (0, None)).await?)?;
        let shows_ties = visible.has_ties_of(&period.feed.feed.name);
        if shows_ties && !period.feed.feed.ties.is_empty() {
            let query = format!(
                "SELECT tie, currency, sum(in_transit) FROM ({}) payout GROUP BY 1, 2 ORDER BY 1, 2",
                tables::IN_TRANSIT
            );
            let wanted = Wanted { kinds: Some(&[OpenKind::Tie]), ..Wanted::between(period.from, period.to) };
            let open = blocker::of(&items::find(&mut *db, &Scope::one(&period.feed.feed.name), wanted).await?);
            accounts.push(summary::ties(period, &period.fetch(db, &query).await?, &open));
        }
        let controls = controls::of(db, period).await?;
        accounts.insert(0, controls.summary());
        archive
            .add_text(
                "summary.txt",
                summary::front_page(period, (&figures, &accounts), &actor.name, self.now().await?, head),
            )
            .await?;
        for (filename, table) in controls.tables() {
            archive.add(filename, table.encode(ExportFormat::Csv)).await?;
        }
        for (filename, query) in tables::ALL.into_iter().chain(tables::OF_TIES.into_iter().filter(|_| shows_ties)) {
            let (query, arguments) = period.query(query)?;
            archive.add(filename, Table::of_query(db, "", query, arguments).await?.encode(ExportFormat::Csv)).await?;
        }
        for (filename, query) in tables::OF_ITEMS {
            let query =
                format!("SELECT * FROM ({query}) listed WHERE {shows_ties} OR kind <> 'TIE' ORDER BY first_day, 1");
            let (query, arguments) = period.query(&query)?;
            archive.add(filename, Table::of_query(db, "", query, arguments).await?.encode(ExportFormat::Csv)).await?;
        }
        self.add_reviews(db, period, archive).await?;
        for version in feeds::versions(&mut *db, &period.feed.feed.name).await? {
            archive.add_text(&format!("feed-versions/{}.toml", version.version), version.toml).await?;
        }
        Ok(())
    }

    async fn add_trail(&self, visible: Visible, head: &Checkpoint, archive: &mut Archive) -> Result<()> {
        let whole = Selection { after: 0, through: head.seq, filter: TrailFilter::default(), visible };
        archive.add("trail.jsonl", audit::trail(self.pool.clone(), ExportFormat::Jsonl, whole)).await?;
        archive.add_text("checkpoint.json", json!(head).to_string() + "\n").await?;
        Ok(())
    }

    async fn add_reviews(&self, db: &mut PgConnection, period: &Period, archive: &mut Archive) -> Result<()> {
        for (id,) in period.fetch::<(i64,)>(db, tables::REVIEWS).await? {
            let review = reviews::one(db, ReviewId(id)).await?;
            archive
                .add(
                    &format!("reviews/{id}-diff.csv"),
                    reviews::diff_csv(self.compare(db, &review).await?, DiffFilter::default()),
                )
                .await?;
            archive
                .add_text(&format!("reviews/{id}.txt"), summary::review_page(&self.add_diff(db, review).await?))
                .await?;
        }
        Ok(())
    }
}

/// A sender's name for a file must not decide where it is unpacked.
fn path_of(sha256: &Digest, filename: String) -> String {
    let plain =
        filename.replace(|character: char| !character.is_ascii_alphanumeric() && !".-".contains(character), "_");
    format!("files/{sha256}-{}", plain[plain.len().saturating_sub(PACKED_FILENAME_CHARS)..].trim_end_matches('.'))
}

pub use close::Sampling;
