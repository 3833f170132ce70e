//! What is still open in some days: for a close, and for a total.

use chrono::{Days, NaiveDate};
use loadgate_core::assure::blocker;
use loadgate_core::assure::blocker::Blocker;
use loadgate_core::assure::delivery::OpenKind;
use loadgate_core::{Delivery, Scope, limits};
use sqlx::PgConnection;

use super::deliveries;
use super::deliveries::Wanted;
use crate::Result;

/// Days that have not begun are in no doubt.
pub(crate) async fn blockers(
    db: &mut PgConnection,
    feeds: &Scope,
    from: NaiveDate,
    to: NaiveDate,
) -> Result<Vec<Blocker>> {
    // The first day takes a look at all loads, which only a long range is worth.
    let known = sqlx::query!(
        "SELECT (SELECT min(first_day) FROM loadgate.feeds, loadgate.known_days(id) WHERE $1) AS first,
                (SELECT max(last_day) FROM loadgate.feeds, loadgate.known_days(id)) AS last",
        (to - from).num_days() >= limits::DELIVERY_DAYS
    );
    let known = known.fetch_one(&mut *db).await?;
    let (from, to) = (from.max(known.first.unwrap_or(from)), to.min(known.last.unwrap_or(from)));
    let mut deliveries: Vec<(String, Delivery)> = Vec::new();
    for first in from.iter_days().step_by(limits::DELIVERY_DAYS as usize).take_while(|first| *first <= to) {
        let last = to.min(first + Days::new(limits::DELIVERY_DAYS as u64 - 1));
        deliveries.extend(deliveries::find(&mut *db, feeds, first..=last, None, Wanted::InDoubt).await?);
    }
    let mut blockers = blocker::of(&deliveries);
    // A feed that owes nothing on a day has no delivery for a nameless file to cast doubt on.
    let nameless = sqlx::query!(
        r#"SELECT name, array_agg(DISTINCT day) AS "days!"
           FROM loadgate.feeds, loadgate.quarantined_on(id, $2, $3, NULL)
           WHERE loadgate.is_among(name, $1)
             AND id IN (SELECT feed_id FROM loadgate.open_quarantines) GROUP BY name"#,
        feeds.names(),
        from,
        to
    );
    for held in nameless.fetch_all(db).await? {
        let is_told = |day: &NaiveDate| {
            blockers
                .iter()
                .any(|told| told.kind == OpenKind::Quarantine && told.touches(&held.name, None, |its| its == day))
        };
        let untold: Vec<NaiveDate> = held.days.iter().copied().filter(|day| !is_told(day)).collect();
        blockers
            .extend((!untold.is_empty()).then(|| Blocker::new(OpenKind::Quarantine, &held.name, None, untold, None)));
    }
    Ok(blockers)
}

/// Also the ties that are broken, which leave a day's number as it is.
pub(crate) async fn of_a_close(
    db: &mut PgConnection,
    feeds: &Scope,
    from: NaiveDate,
    to: NaiveDate,
) -> Result<Vec<Blocker>> {
    Ok([blockers(db, feeds, from, to).await?, super::ties::blockers(db, feeds, from, to).await?].concat())
}
