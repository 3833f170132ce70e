//! One business date across all feeds: can its number be trusted?

mod series;
mod verdict;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use chrono::{DateTime, NaiveDate, Utc};
use sqlx::PgConnection;
use sqlx::types::Json;

pub use series::{CHARTED_DAYS, Series};
pub use verdict::{Doubt, Trust};

use super::deliveries::{self, DeliveryState};
use super::{Result, Service, checked_date};
use crate::domain::access::{Actor, Permission};
use crate::domain::codes::Status;
use crate::domain::ids::ReviewId;
use crate::domain::money::Totals;
use crate::domain::slot::vendor_key;

pub struct Day {
    /// Those that need attention first.
    pub lines: Vec<DayLine>,
    /// Unacknowledged files that name no date or vendor, and so may be of this day.
    pub unplaced_quarantines: i64,
    pub latest_counted_date: Option<NaiveDate>,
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
    /// Counted loads far from the usual volume, which nobody has acknowledged.
    pub unusual_loads: i64,
    pub retries: i64,
    pub retried: Totals,
}

impl DayLine {
    pub fn is_settled(&self) -> bool {
        matches!(self.state, Some(DeliveryState::Counted | DeliveryState::Excused))
            && self.open_reviews.is_empty()
            && self.quarantined_files + self.unusual_loads == 0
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
    is_unusual: bool,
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
    /// As it stood at `moment`, or else now.
    pub async fn day(&self, actor: &Actor, date: NaiveDate, moment: Option<DateTime<Utc>>) -> Result<Day> {
        actor.require(Permission::Read)?;
        of(&mut *self.snapshot().await?, checked_date("date", date)?, moment).await
    }
}

pub(super) async fn of(db: &mut PgConnection, date: NaiveDate, moment: Option<DateTime<Utc>>) -> Result<Day> {
    let mut lines = Lines::default();
    add_money(&mut lines, &loads_of_day(db, date, moment).await?)?;
    for (feed, delivery) in deliveries::find(&mut *db, None, date, date, moment).await? {
        let line = lines.of(&feed, &delivery.vendor);
        (line.state, line.quarantined_files) = (Some(delivery.state), delivery.open_quarantines);
    }
    let mut lines: Vec<DayLine> = lines.0.into_values().collect();
    lines.sort_by_key(DayLine::is_settled);

    let latest = sqlx::query_scalar!(
        "SELECT max(business_date) FROM loadgate.loads WHERE loadgate.status_at(id, status, $1) = 'ACCEPTED'",
        moment
    );
    let unplaced = sqlx::query_scalar!(
        r#"SELECT count(*) AS "count!" FROM loadgate.feeds feed, loadgate.quarantines_of(feed.id, $1, $1, $2)
           WHERE is_open AND (vendor IS NULL OR business_date IS NULL)"#,
        date,
        moment
    );
    let unplaced_quarantines = unplaced.fetch_one(&mut *db).await?;
    Ok(Day { lines, unplaced_quarantines, latest_counted_date: latest.fetch_one(db).await? })
}

/// What counts, the retries, and every pending load that would change them, oldest first.
async fn loads_of_day(db: &mut PgConnection, date: NaiveDate, moment: Option<DateTime<Utc>>) -> Result<Vec<DayLoad>> {
    let loads = sqlx::query_as!(
        DayLoad,
        r#"WITH of_day AS MATERIALIZED (
               SELECT id, slot_id, duplicate_of, loadgate.status_at(id, status, $2) AS status FROM loadgate.loads WHERE business_date = $1
           ), open_review AS MATERIALIZED (
               SELECT id, load_id FROM loadgate.reviews WHERE $2 IS NULL AND state = 'OPEN'
               UNION ALL
               SELECT id, load_id FROM loadgate.reviews WHERE $2 IS NOT NULL AND opened_at <= $2 AND loadgate.was_open(id, $2)
           ), wanted AS (
               SELECT id, status FROM of_day
               WHERE status IN ('ACCEPTED', 'CORRECTION_PENDING') OR status = 'DUPLICATE_RETRY' AND (
                   SELECT $2 IS NULL OR at <= $2 FROM loadgate.count_changes WHERE load_id = duplicate_of AND counts)
               UNION
               SELECT pending.id, 'CORRECTION_PENDING' FROM open_review JOIN loadgate.loads pending ON pending.review_id = open_review.id
               WHERE pending.slot_id IN (SELECT slot_id FROM of_day WHERE status IN ('ACCEPTED', 'CORRECTION_PENDING'))
                  OR EXISTS (SELECT FROM unnest(pending.supersedes) old WHERE old IN (SELECT id FROM of_day WHERE status = 'ACCEPTED'))
           )
           SELECT load.id, feed.name AS feed, vendor AS "vendor!", slot_id AS "slot_id!", business_date = $1 AS "is_of_the_day!",
                  wanted.status AS "status!: Status", row_count, totals AS "totals: Json<Totals>", supersedes,
                  CASE WHEN wanted.status = 'CORRECTION_PENDING' THEN load.review_id ELSE withdrawal.id END AS open_review,
                  unusual_volume IS NOT NULL AND load.review_id IS NULL AND NOT EXISTS (
                      SELECT FROM loadgate.acknowledgements WHERE load_id = load.id AND ($2 IS NULL OR at <= $2)) AS "is_unusual!"
           FROM wanted JOIN loadgate.loads load USING (id)
           JOIN loadgate.feeds feed ON feed.id = load.feed_id
           LEFT JOIN open_review withdrawal ON withdrawal.load_id = load.id
           ORDER BY load.id"#,
        date,
        moment
    );
    Ok(loads.fetch_all(db).await?)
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
                line.unusual_loads += i64::from(load.is_unusual);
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
