//! What an approval would do. The review's page, the queue, Home, the API and the command line all ask here.

use itertools::Itertools;
use loadgate_core::assure::rhythm;

use loadgate_core::read::Doubt;
use loadgate_core::review::choice::{self, Choice};
use loadgate_core::review::diff::{Diff, Money};

use loadgate_core::review::warning::{self, Known, Warning, warnings};
use loadgate_core::review::{ApproveAs, Review, SecondApprover};
use loadgate_core::{Reason, ReviewKind, ReviewState, listed};
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use sqlx::types::Json;

use crate::db::rows;
use crate::feeds::Versioned;
use crate::feeds::mend::{self, WaitingFile};
use crate::intake::{self, Difference};
use crate::{Result, Service, feeds};

/// A review with what it would change.
#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct ReviewWithDiff {
    #[serde(flatten)]
    pub review: Review,
    pub diff: Diff,
    /// Why approving it takes two people, if it does.
    pub second_approver: Option<SecondApprover>,
    pub second_approver_as_addition: Option<SecondApprover>,
    /// While it is open: each way of approving it, the likeliest first.
    #[serde(default)]
    pub choices: Vec<Choice>,
    /// While it is open: what else its approver must know.
    #[serde(default)]
    pub warnings: Vec<Warning>,
    /// The rows of its file that its terms leave out.
    #[serde(default)]
    pub left_out: Vec<LeftOutRow>,
    /// Those of its file, while it is open.
    #[serde(default)]
    pub doubts: Vec<Doubt>,
    /// While it is open: the setting that would have let its file through.
    pub hint: Option<String>,
    /// For an open mend: the refused files, as it would read them. Its approval lets them in.
    #[serde(default)]
    pub waiting_files: Vec<WaitingFile>,
    /// For an open change to a feed: those of its latest counted files that it would read differently.
    #[serde(default)]
    pub different_readings: Vec<Difference>,
    /// It has older files, which were not tried.
    #[serde(default)]
    pub has_untried_files: bool,
    /// For an approved erasure: a text for the person who asked for it.
    #[serde(default)]
    pub receipt: Option<String>,
}

/// Values are by column, in canonical form.
#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct LeftOutRow {
    pub line: i32,
    pub columns: Vec<String>,
    pub values: Vec<String>,
}

impl LeftOutRow {
    pub fn sentence(&self) -> String {
        format!("line {}: {}", self.line, listed(&self.values))
    }
}

impl Service {
    pub async fn with_diff(&self, review: Review) -> Result<ReviewWithDiff> {
        self.add_diff(&mut *self.pool.acquire().await?, review).await
    }

    /// What reports hold before and after: as it was approved, or as its page leads with.
    pub async fn money(&self, review: &Review) -> Result<Money> {
        self.money_in(&mut *self.pool.acquire().await?, review).await
    }

    pub(super) async fn money_in(&self, db: &mut PgConnection, review: &Review) -> Result<Money> {
        Ok(review.effect_as(self.leading_way(db, review).await?).money()?)
    }

    /// The way that an approver has chosen, or else the one that its rows suggest.
    pub(crate) async fn leading_way(&self, db: &mut PgConnection, review: &Review) -> Result<ApproveAs> {
        let is_undecided = review.state == ReviewState::Open && choice::may_be_an_addition(review);
        if is_undecided
            && choice::suggests_adding(&self.compare(db, review).await?.diff)
            && self.obstacles(db, review, ApproveAs::Addition).await?.obstacle().is_none()
        {
            return Ok(ApproveAs::Addition);
        }
        Ok(review.chosen().unwrap_or(review.way()))
    }

    pub(crate) async fn add_diff(&self, db: &mut PgConnection, review: Review) -> Result<ReviewWithDiff> {
        let mut diff = self.compare(db, &review).await?.diff.clone();
        diff.summary = review.effect().summary(&diff);
        if review.was_added() {
            diff.unchanged = review.against.iter().map(|load| load.row_count as usize).sum();
            "Its rows were added beside those that counted.".clone_into(&mut diff.summary);
        }
        diff.money = review.effect().money()?;
        let feed = feeds::by_name(&mut *db, &review.feed, None).await?;
        let is_plain_correction = review.state == ReviewState::Open
            && review.incoming().iter().any(|load| load.reason == Reason::ContentDiffers && load.flags.is_empty());
        let (different_readings, has_untried_files) = match &review.feed_change {
            Some(proposed) if review.state == ReviewState::Open => intake::readings_under(db, &proposed.toml).await?,
            _ => Default::default(),
        };
        let waiting_files = if review.feed_change.is_some() && review.state == ReviewState::Open {
            mend::files_of(db, &review).await?
        } else {
            Vec::new()
        };
        let approved = review.approvals.last().filter(|_| review.state == ReviewState::Approved);
        Ok(ReviewWithDiff {
            receipt: review
                .erasure
                .as_ref()
                .zip(approved)
                .map(|(erasure, by)| erasure.receipt(review.id, by.at.date_naive())),
            second_approver: self.second_approver(db, &review, review.proposal().usual_way()).await?,
            second_approver_as_addition: self.second_approver(db, &review, ApproveAs::Addition).await?,
            choices: self.choices(db, &feed, &review, &diff).await?,
            warnings: [warnings(&review), slips(db, &feed, &review).await?].concat(),
            left_out: left_out(db, &review).await?,
            doubts: doubts(db, &review).await?,
            hint: rhythm::hint_for_review(&feed.feed, &diff).filter(|_| is_plain_correction).map(str::to_owned),
            different_readings,
            has_untried_files,
            waiting_files,
            review,
            diff,
        })
    }

    /// The leading one first. A decided review has none.
    async fn choices(
        &self,
        db: &mut PgConnection,
        feed: &Versioned,
        review: &Review,
        diff: &Diff,
    ) -> Result<Vec<Choice>> {
        let leading = self.leading_way(db, review).await?;
        let ways = review.proposal().choices().iter().filter(|_| review.state == ReviewState::Open);
        let mut choices = Vec::new();
        for &way in ways.sorted_by_key(|way| **way != leading) {
            let second_approver = self.second_approver(db, review, way).await?;
            let periods = super::periods::changes(db, feed, review.effect_as(way)).await?;
            choices.push(Choice::of(review, diff, way, second_approver, periods)?);
        }
        Ok(choices)
    }
}

async fn slips(db: &mut PgConnection, feed: &Versioned, review: &Review) -> Result<Vec<Warning>> {
    if review.kind != ReviewKind::Adjustment || review.state != ReviewState::Open {
        return Ok(Vec::new());
    }
    let today =
        sqlx::query_scalar!(r#"SELECT loadgate.today_in($1, NULL) AS "today!""#, feed.id.0).fetch_one(&mut *db).await?;
    let mut found = Vec::new();
    for load in &review.loads {
        let vendor = load.vendor.as_deref().map(loadgate_core::vendor_key);
        let currencies = load.totals.iter().map(|(currency, _)| currency.to_owned()).collect_vec();
        let known = sqlx::query_file_as!(Known, "sql/reviews/known_of_vendor.sql", feed.id.0, vendor, &currencies);
        found.extend(warning::of_adjustment(load, &known.fetch_one(&mut *db).await?, today));
    }
    Ok(found)
}

async fn left_out(db: &mut PgConnection, review: &Review) -> Result<Vec<LeftOutRow>> {
    let lines = &review.terms.without_lines;
    let Some(first) = review.loads.first().filter(|_| review.kind == ReviewKind::Correction && !lines.is_empty())
    else {
        return Ok(Vec::new());
    };
    let feed = feeds::by_name(&mut *db, &review.feed, Some(first.feed_version)).await?.feed;
    let rows = rows::on_lines(db, &feed, &review.loads.iter().map(|load| load.id).collect_vec(), lines).await?;
    let rows = rows.into_iter().map(|row| LeftOutRow {
        line: row.id.2,
        columns: feed.columns.iter().map(|column| column.name.clone()).collect(),
        values: row.values.iter().map(ToString::to_string).collect(),
    });
    Ok(rows.collect())
}

async fn doubts(db: &mut PgConnection, review: &Review) -> Result<Vec<Doubt>> {
    let doubts = sqlx::query_scalar!(
        r#"SELECT doubts AS "doubts: Json<Vec<Doubt>>" FROM loadgate.readings
           WHERE id IN (SELECT reading_id FROM loadgate.loads WHERE review_id = $1
             AND loadgate.is_pending(status)) ORDER BY id"#,
        review.id.0
    );
    Ok(doubts.fetch_all(db).await?.into_iter().flat_map(|doubts| doubts.0).collect())
}
