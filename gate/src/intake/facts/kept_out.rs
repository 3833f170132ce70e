//! Who kept out the rows or keys that a waiting load brings again, and why.

use itertools::Itertools;
use loadgate_core::decide::planned_load::PlannedLoad;
use loadgate_core::{Feed, LoadId, decide};
use sqlx::PgConnection;
use sqlx::types::Json;

use crate::Result;
use crate::db::shared_rows::{self, Lines};
use crate::db::types::numbers;

pub(crate) async fn note(db: &mut PgConnection, feed: &Feed, all: &mut [PlannedLoad<'_>]) -> Result<()> {
    for load in all.iter_mut().filter(|load| load.waits()) {
        let kept_out = load.sifted.iter().flat_map(|sifted| &sifted.found.kept_out_by);
        let others = numbers(kept_out.chain(load.key_sharers.iter().flatten()).collect_vec());
        if others.is_empty() {
            continue;
        }
        for decision in sqlx::query_file!("sql/intake/kept_out_by.sql", &others).fetch_all(&mut *db).await? {
            let has_lines = !decision.lines.is_empty();
            let lines = Lines::Only(&decision.lines);
            if !has_lines
                || !shared_rows::sharing_keys(db, feed, &[LoadId(decision.id)], lines, &[load.id]).await?.is_empty()
            {
                load.kept_out_note = Some(decide::kept_out(&decision.name, &decision.action, has_lines, &decision.why));
                break;
            }
        }
    }
    Ok(())
}
