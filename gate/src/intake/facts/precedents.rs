//! The markers and doubts that a feed's counted files had, against which a new file's doubts are judged.

use loadgate_core::decide::doubts;
use loadgate_core::decide::doubts::{Judged, Precedents};
use loadgate_core::feed::Edition;
use loadgate_core::read::{MarkerColumn, Parts, ReadError, Reading};
use loadgate_core::{limits, read};
use sqlx::PgConnection;

use crate::Result;
use crate::db::blobs;
use crate::feeds::Versioned;

pub(crate) async fn judge(db: &mut PgConnection, feed: &Versioned, reading: &Reading) -> Result<(Judged, Precedents)> {
    let needs_precedents = !reading.shape.doubts.is_empty() || !reading.shape.markers.is_empty();
    let taught = sqlx::query!(
        r#"SELECT loadgate.today() AS "today!", array(
               SELECT unnest(lessons) FROM loadgate.loads WHERE (SELECT $2::boolean) AND feed_id = $1
                 AND lessons <> '{}'
                 AND loadgate.counts(status)
               UNION SELECT lesson FROM loadgate.markers WHERE (SELECT $2::boolean) AND feed_id = $1) AS "lessons!""#,
        feed.id.0,
        needs_precedents
    );
    let taught = taught.fetch_one(&mut *db).await?;
    let mut known = Precedents::from_iter(taught.lessons);
    let is_new = |column: &&MarkerColumn| !column.markers.is_empty() && doubts::values_known(column, &known) == 0;
    let new_columns: Vec<_> = reading.shape.markers.iter().filter(is_new).collect();
    if !new_columns.is_empty() {
        known.extend(markers_of_counted_files(db, feed, &new_columns).await?);
    }
    Ok((doubts::judge(&feed.feed, reading, taught.today, &known), known))
}

/// Once for each column: after the upgrade from 0.1.0, or when the feed begins to test it.
async fn markers_of_counted_files(
    db: &mut PgConnection,
    feed: &Versioned,
    columns: &[&MarkerColumn],
) -> Result<Precedents> {
    let files = sqlx::query!(
        r#"SELECT loadgate.content_of(arrival) AS "file_sha256!", filename, edition
         FROM loadgate.readings reading JOIN loadgate.arrivals arrival ON arrival.id = arrival_id
         WHERE reading.id IN (SELECT reading_id FROM loadgate.loads WHERE feed_id = $1 AND loadgate.counts(status))
           AND loadgate.erased_by(arrival) IS NULL
         ORDER BY reading.id DESC LIMIT $2"#,
        feed.id.0,
        limits::MARKER_FILES
    );
    let mut learned = Precedents::new();
    for file in files.fetch_all(&mut *db).await? {
        let bytes = blobs::to_file(db, &file.file_sha256.into()).await?;
        let feed = feed.feed.as_it_read(Edition(file.edition));
        let found = tokio::task::spawn_blocking(move || match Parts::open_under(&feed.file, &bytes, &file.filename) {
            Ok(parts) => read::markers(&feed, &parts),
            Err(ReadError::Refused(_)) => Ok(Vec::new()),
            Err(ReadError::Io(error)) => Err(error),
        });
        let is_open = |found: &MarkerColumn| {
            columns.iter().any(|column| column.topic() == found.topic())
                && doubts::values_known(found, &learned) <= limits::MARKER_VALUES
        };
        let found: Vec<_> = found.await??.into_iter().filter(is_open).collect();
        learned.extend(found.iter().flat_map(|column| column.markers.iter().map(|marker| column.precedent(marker))));
    }
    let all = Vec::from_iter(learned.clone());
    sqlx::query!("INSERT INTO loadgate.markers SELECT $1, unnest($2::text[]) ON CONFLICT DO NOTHING", feed.id.0, &all)
        .execute(db)
        .await?;
    Ok(learned)
}
