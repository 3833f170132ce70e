//! The words for a key that is gone: since when, and the ways out.

use sqlx::PgConnection;

use super::Occasion;
use crate::domain::codes::Reason;
use crate::domain::slot::vendor_key;
use crate::domain::wording::{counted, listed, quoted};
use crate::read::{Problem, Reading, SlotSummary};
use crate::service::Result;

pub(super) async fn problem(
    db: &mut PgConnection,
    occasion: &Occasion<'_>,
    slot: &SlotSummary,
    reading: &Reading,
) -> Result<Problem> {
    let place = reading.first_blank_key.clone().unwrap_or_else(|| Problem::new(Reason::KeyMissing, ""));
    if slot.content.key_fingerprint.is_some() {
        let message =
            "The key is blank. Fill it in, or if some rows have none, set `blank_keys = \"allow\"` under [delivery].";
        return Ok(Problem { message: message.to_owned(), ..place });
    }
    let past = sqlx::query!(
        r#"WITH keyed AS (
               SELECT arrival_id, business_date FROM loadgate.loads
               WHERE feed_id = $1 AND vendor_key = $2 AND key_status IN ('PRESENT', 'PARTIAL') AND row_count > 0
               ORDER BY id DESC LIMIT 1
           )
           SELECT (SELECT business_date FROM keyed) AS last_keyed, count(*) AS "keyless!", min(arrival.received_at) AS since,
                  (SELECT max(least(until, ended_at::date)) FROM loadgate.waivers WHERE feed_id = $1 AND vendor_key = $2) AS waived_until
           FROM loadgate.arrivals arrival
           WHERE arrival.feed_id = $1 AND arrival.id <> $3 AND arrival.id > coalesce((SELECT arrival_id FROM keyed), 0)
             AND EXISTS (SELECT FROM loadgate.readings WHERE arrival_id = arrival.id AND $2 = ANY (keyless_vendors))"#,
        occasion.feed.id.0,
        vendor_key(&slot.vendor),
        occasion.arrival.0
    );
    let past = past.fetch_one(db).await?;
    let since = past.since.map_or_else(
        || "This is its first file without it".to_owned(),
        |since| {
            format!(
                "Its files have lacked it since {}: {} before this one",
                since.format("%Y-%m-%d %H:%M UTC"),
                counted(past.keyless, "file")
            )
        },
    );
    let last_keyed =
        past.last_keyed.map_or_else(|| "none has had it".to_owned(), |date| format!("the last with it was for {date}"));
    let waiver = past.waived_until.map(|until| format!(" Its waiver ended on {until}.")).unwrap_or_default();
    let message = format!(
        "The key {} is gone from the rows of {}, so a repeated line could not be told from a real one. {since}, and {last_keyed}.{waiver} \
         Ask the sender to restore it, or have an engineer grant a waiver, which lets the held files in.",
        listed(occasion.feed.feed.keys().map(|column| &column.name)),
        quoted(&slot.vendor)
    );
    Ok(Problem { message, ..place })
}
