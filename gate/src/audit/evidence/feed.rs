//! One feed's part of a pack.

use loadgate_core::Actor;
use loadgate_core::ReviewId;
use loadgate_core::assure::item::OpenKind;
use loadgate_core::audit::Checkpoint;

use sqlx::PgConnection;

use super::archive::Archive;
use super::overview::Overview;
use super::period::Period;
use super::{controls, plain_name, reconciliation, summary, tables};
use crate::audit::attachments::{self, Holder};
use crate::db::blobs;

use crate::open::{answers, balances};
use crate::reviews::DiffFilter;
use crate::scope::Visible;
use crate::table::{Table, read_back};
use crate::{Result, Service, feeds, reviews};

impl Service {
    /// Returns what its summary says in brief.
    pub(super) async fn add_feed(
        &self,
        db: &mut PgConnection,
        period: &Period,
        (actor, visible, head): (&Actor, &Visible, &Checkpoint),
        archive: &mut Archive,
    ) -> Result<Overview> {
        let name = &period.feed.feed.name;
        let shows_ties = visible.has_ties_of(name);
        let figures = reconciliation::of(db, period).await?;

        let balances = balances::between(&mut *db, name, period.from, period.to).await?;
        let controls = controls::of(db, period).await?;
        let mut overview = Overview::default();
        overview.add_proofs(db, period, &figures, &balances).await?;
        if shows_ties && !period.feed.feed.ties.is_empty() {
            overview.add_ties(db, period).await?;
        }
        self.add_decisions(db, period, visible, &mut overview, archive).await?;
        let parts = [vec![controls.summary()], summary::accounts(&balances)?].concat();
        let made = (&*actor.name, self.now().await?, head);
        let guide = if archive.is_sparse { "" } else { summary::GUIDE };
        archive
            .add_text("summary.txt", summary::front_page(period, &overview, (&figures, &parts), made) + guide)
            .await?;
        controls.warnings().iter().for_each(|said| overview.add("Controls", said));

        for (filename, table) in controls.tables() {
            archive.add_table(filename, table).await?;
        }
        for (filename, query) in tables::for_one_who(shows_ties) {
            let (query, arguments) = period.query(&query)?;
            archive.add_table(filename, Table::of_query(db, "", query, arguments).await?).await?;
        }
        for version in feeds::versions(&mut *db, name).await? {
            archive.add_text(&format!("feed-versions/{}.toml", version.version), version.toml).await?;
        }
        Ok(overview)
    }

    async fn add_decisions(
        &self,
        db: &mut PgConnection,
        period: &Period,
        visible: &Visible,
        overview: &mut Overview,
        archive: &mut Archive,
    ) -> Result<()> {
        let mut holders = Vec::new();
        for (id,) in period.fetch::<(i64,)>(db, tables::REVIEWS).await? {
            let review = reviews::one(db, ReviewId(id)).await?;
            if review.answer.as_ref().is_some_and(|answer| answer.kind == OpenKind::Tie)
                && !visible.has_ties_of(&review.feed)
            {
                continue;
            }
            let comparison = self.compare(db, &review).await?;
            let shown = self.add_diff(db, review).await?;
            if !archive.is_sparse || shown.diff.added + shown.diff.removed + shown.diff.changed > 0 {
                archive
                    .add(&format!("reviews/{id}-diff.csv"), reviews::diff_csv(comparison, DiffFilter::default()))
                    .await?;
            }
            archive.add_text(&format!("reviews/{id}.txt"), summary::review_page(&shown)).await?;
            overview.add_review(&shown);
            holders.push(Holder::Review(id));
        }
        let ids: Vec<(i64,)> = period.fetch(db, &format!("SELECT answer_id FROM ({}) given", tables::ANSWERS)).await?;
        for answer in
            answers::several(db, visible, &ids.into_iter().map(|(id,)| id).collect::<Vec<_>>()).await?.iter().rev()
        {
            overview.add_answer(answer);
            holders.push(Holder::Answer(answer.id));
        }
        overview.add_restatements(db, period).await?;
        overview.add_erasures(db, period).await?;
        for holder in holders {
            let files = attachments::of(db, holder).await?;
            add_attachments(db, (holder, files), overview, archive).await?;
        }
        Ok(())
    }
}

pub(super) async fn add_attachments(
    db: &mut PgConnection,
    (holder, files): (Holder, Vec<attachments::Attachment>),
    overview: &mut Overview,
    archive: &mut Archive,
) -> Result<()> {
    for file in files {
        overview.add_attachment(holder, &file);
        if file.erased_by.is_some() {
            continue;
        }
        let path = format!("attachments/{}/{}-{}", holder.path(), file.id, plain_name(&file.filename));
        archive.add(&path, read_back(std::fs::File::open(blobs::to_file(db, &file.sha256).await?)?)?).await?;
    }
    Ok(())
}
