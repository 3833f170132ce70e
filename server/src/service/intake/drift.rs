//! Layout drift: columns that appear or vanish between one file of a vendor and the next.

use std::collections::{BTreeMap, BTreeSet};

use sqlx::PgConnection;

use super::Occasion;
use crate::domain::feed::header_key;
use crate::domain::slot::vendor_key;
use crate::domain::wording::{listed, quoted};
use crate::read::SlotSummary;
use crate::service::Result;

pub(super) async fn notices(
    db: &mut PgConnection,
    occasion: &Occasion<'_>,
    slots: &[SlotSummary],
    headers: &[String],
) -> Result<Vec<String>> {
    if headers.is_empty() {
        return Ok(Vec::new());
    }
    let vendors: BTreeSet<String> = slots.iter().map(|slot| vendor_key(&slot.vendor)).collect();
    let last_files = sqlx::query!(
        "SELECT arrival.filename, reading.headers
         FROM loadgate.readings reading JOIN loadgate.arrivals arrival ON arrival.id = reading.arrival_id
         WHERE reading.id IN (SELECT (SELECT reading_id FROM loadgate.loads WHERE feed_id = $1 AND vendor_key = wanted
                                        AND arrival_id < $2
                                      ORDER BY id DESC LIMIT 1)
                              FROM unnest($3::text[]) wanted)
           AND cardinality(reading.headers) > 0
         ORDER BY reading.id",
        occasion.feed.id.0,
        occasion.arrival.0,
        &Vec::from_iter(vendors)
    );
    // Vendors whose last files were alike share one notice.
    let mut files_by_change = BTreeMap::new();
    for last in last_files.fetch_all(db).await? {
        files_by_change.insert(("New", only_in(headers, &last.headers)), last.filename.clone());
        files_by_change.insert(("Gone", only_in(&last.headers, headers)), last.filename);
    }
    let changes = files_by_change.into_iter().filter(|((_, columns), _)| !columns.is_empty());
    let notice = |((change, columns), filename): ((&str, Vec<String>), String)| {
        let noun = if columns.len() == 1 { "column" } else { "columns" };
        format!("{change} since the vendor's last file, {}: the {noun} {}.", quoted(&filename), listed(columns))
    };
    Ok(changes.map(notice).collect())
}

fn only_in(these: &[String], those: &[String]) -> Vec<String> {
    let known: BTreeSet<String> = those.iter().map(|header| header_key(header)).collect();
    these.iter().filter(|header| !known.contains(&header_key(header))).map(|header| quoted(header)).collect()
}
