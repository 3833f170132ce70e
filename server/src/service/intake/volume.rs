//! A new load against its vendor's last counted loads of the same weekday.

use sqlx::PgConnection;
use sqlx::types::Json;

use super::Occasion;
use super::new_load::Candidate;
use crate::domain::money::Totals;
use crate::domain::slot::vendor_key;
use crate::domain::volume::{self, COMPARED_LOADS, Volume};
use crate::service::Result;

pub(super) async fn unusual(
    db: &mut PgConnection,
    occasion: &Occasion<'_>,
    load: &Candidate<'_>,
) -> Result<Option<String>> {
    let date = load.slot.last_row_date;
    let earlier = sqlx::query!(
        r#"SELECT row_count, totals AS "totals: Json<Totals>" FROM loadgate.loads
           WHERE feed_id = $1 AND vendor_key = $2 AND business_date <= $3 AND ($3 - business_date) % 7 = 0
             AND status = 'ACCEPTED' AND slot_id <> $4 AND id <> ALL ($5)
           ORDER BY business_date DESC, id DESC LIMIT $6"#,
        occasion.feed.id.0,
        vendor_key(&load.slot.vendor),
        date,
        load.history.id.0,
        &load.supersedes as _,
        COMPARED_LOADS
    );
    let earlier: Vec<Volume> = earlier
        .fetch_all(db)
        .await?
        .into_iter()
        .map(|load| Volume { rows: load.row_count, totals: load.totals.0 })
        .collect();
    let own = Volume { rows: load.slot.tally.row_count() as i64, totals: load.slot.tally.totals.clone() };
    let too_long = |_| Some("Its totals, or its vendor's usual ones, are too large to compare.".to_owned());
    Ok(volume::unusual(&own, &earlier, &date.format("%A").to_string()).unwrap_or_else(too_long))
}
