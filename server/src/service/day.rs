//! One business date across all feeds: can its number be trusted?

use std::collections::{BTreeMap, BTreeSet, HashMap};

use chrono::{Days, NaiveDate};
use sqlx::types::Json;

use super::deliveries::{DeliveryRange, DeliveryState};
use super::{Result, Service, checked_date};
use crate::domain::access::{Actor, Permission};
use crate::domain::codes::Status;
use crate::domain::ids::ReviewId;
use crate::domain::money::{Amount, Totals};
use crate::domain::slot::vendor_key;

pub const CHARTED_DAYS: u64 = 28;

pub struct Day {
    /// Those that need attention first.
    pub lines: Vec<DayLine>,
    /// Unacknowledged files that name no date or vendor, and so may be of this day.
    pub unplaced_quarantines: i64,
    pub latest_counted_date: Option<NaiveDate>,
    /// For each feed and currency, what counts on the days up to this one.
    pub series: BTreeMap<(String, String), BTreeMap<NaiveDate, Amount>>,
}

#[derive(Default)]
pub struct DayLine {
    pub feed: String,
    pub vendor: String,
    pub state: Option<DeliveryState>,
    pub counted: Totals,
    pub counted_rows: i64,
    pub open_reviews: BTreeSet<ReviewId>,
    /// The net change if they were all approved, in the order in which they came.
    pub pending: Totals,
    /// Not yet acknowledged.
    pub quarantined_files: i64,
    pub retries: i64,
    pub retried: Totals,
}

impl DayLine {
    pub fn is_settled(&self) -> bool {
        self.state == Some(DeliveryState::Counted) && self.open_reviews.is_empty() && self.quarantined_files == 0
    }
}

struct DayLoad {
    id: i64,
    feed: String,
    vendor: String,
    slot_id: i64,
    is_of_the_day: bool,
    status: Status,
    row_count: i64,
    totals: Json<Totals>,
    supersedes: Vec<i64>,
    open_review: Option<i64>,
}

#[derive(Default)]
struct Lines(BTreeMap<(String, String), DayLine>);

impl Lines {
    fn of(&mut self, feed: &str, vendor: &str) -> &mut DayLine {
        let new = || DayLine { feed: feed.to_owned(), vendor: vendor.to_owned(), ..DayLine::default() };
        self.0.entry((feed.to_owned(), vendor_key(vendor))).or_insert_with(new)
    }
}

impl Service {
    pub async fn day(&self, actor: &Actor, date: NaiveDate) -> Result<Day> {
        actor.require(Permission::Read)?;
        let mut lines = Lines::default();
        add_money(&mut lines, &self.loads_of_day(checked_date("date", date)?).await?)?;
        let mut unplaced_quarantines = 0;
        for feed in self.feed_names(actor).await? {
            let (deliveries, unplaced) = self
                .deliveries_and_unplaced(actor, &DeliveryRange { feed: feed.clone(), from: date, to: date })
                .await?;
            unplaced_quarantines += unplaced;
            for delivery in deliveries {
                let line = lines.of(&feed, &delivery.vendor);
                (line.state, line.quarantined_files) = (Some(delivery.state), delivery.open_quarantines);
            }
        }
        let mut lines: Vec<DayLine> = lines.0.into_values().collect();
        lines.sort_by_key(DayLine::is_settled);

        let days = sqlx::query!(
            r#"SELECT feed AS "feed!", currency AS "currency!", business_date AS "date!", sum(amount_total) AS "total!: Amount"
               FROM reporting.daily_totals WHERE business_date > $1 AND business_date <= $2 GROUP BY 1, 2, 3"#,
            date - Days::new(CHARTED_DAYS),
            date
        );
        let mut series: BTreeMap<_, BTreeMap<_, _>> = BTreeMap::new();
        for day in days.fetch_all(&self.pool).await? {
            series.entry((day.feed, day.currency)).or_default().insert(day.date, day.total);
        }
        let latest = sqlx::query_scalar!("SELECT max(business_date) FROM loadgate.loads WHERE status = 'ACCEPTED'");
        Ok(Day { lines, unplaced_quarantines, latest_counted_date: latest.fetch_one(&self.pool).await?, series })
    }

    /// In one snapshot: what counts, the retries, and every pending load that would change them, oldest first.
    async fn loads_of_day(&self, date: NaiveDate) -> Result<Vec<DayLoad>> {
        let loads = sqlx::query_as!(
            DayLoad,
            r#"WITH of_day AS MATERIALIZED (
                   SELECT id, slot_id, status FROM loadgate.loads
                   WHERE business_date = $1 AND status IN ('ACCEPTED', 'CORRECTION_PENDING', 'DUPLICATE_RETRY')
               ), wanted AS (
                   SELECT id FROM of_day
                   UNION SELECT pending.id FROM loadgate.loads pending WHERE pending.status = 'CORRECTION_PENDING'
                       AND (pending.slot_id IN (SELECT slot_id FROM of_day WHERE status <> 'DUPLICATE_RETRY')
                            OR EXISTS (SELECT FROM unnest(pending.supersedes) old WHERE old IN (SELECT id FROM of_day)))
               )
               SELECT load.id, feed.name AS feed, vendor AS "vendor!", slot_id AS "slot_id!", business_date = $1 AS "is_of_the_day!",
                      status AS "status: Status", row_count, totals AS "totals: Json<Totals>", supersedes,
                      CASE WHEN status = 'CORRECTION_PENDING' THEN load.review_id ELSE withdrawal.id END AS open_review
               FROM wanted JOIN loadgate.loads load USING (id) JOIN loadgate.feeds feed ON feed.id = load.feed_id
               LEFT JOIN loadgate.reviews withdrawal ON withdrawal.load_id = load.id AND withdrawal.state = 'OPEN'
               ORDER BY load.id"#,
            date
        );
        Ok(loads.fetch_all(&self.pool).await?)
    }
}

/// Rival corrections of one slot do not add up: only the last would stand.
fn add_money(lines: &mut Lines, loads: &[DayLoad]) -> Result<()> {
    let pending = || loads.iter().filter(|load| load.status == Status::CorrectionPending);
    let last_in_slot: HashMap<i64, &DayLoad> = pending().map(|load| (load.slot_id, load)).collect();
    let superseding: HashMap<i64, &DayLoad> =
        pending().flat_map(|load| load.supersedes.iter().map(move |&old| (old, load))).collect();
    for load in loads.iter().filter(|load| load.is_of_the_day) {
        let (line, totals) = (lines.of(&load.feed, &load.vendor), &load.totals.0);
        let displacing = last_in_slot.get(&load.slot_id).or(superseding.get(&load.id));
        match load.status {
            Status::Accepted => {
                (line.counted, line.counted_rows) =
                    (Totals::sum([&line.counted, totals])?, line.counted_rows + load.row_count);
                let reviews = [load.open_review, displacing.and_then(|other| other.open_review)];
                if reviews.iter().any(Option::is_some) {
                    line.pending = line.pending.minus(totals)?;
                }
                line.open_reviews.extend(reviews.into_iter().flatten().map(ReviewId));
            }
            Status::CorrectionPending => {
                if displacing.is_some_and(|last| last.id == load.id) {
                    line.pending = Totals::sum([&line.pending, totals])?;
                }
                line.open_reviews.extend(load.open_review.map(ReviewId));
            }
            _ => (line.retried, line.retries) = (Totals::sum([&line.retried, totals])?, line.retries + 1),
        }
    }
    Ok(())
}
