//! Cells that are quoted outside the rows: in refusals, doubts, flags, precedents and alerts.

use std::collections::HashMap;

use itertools::Itertools;
use loadgate_core::sensitive::Needle;
use loadgate_core::wording::without_quotes;
use loadgate_core::{Digest, ReviewId};
use serde_json::{Value as Json, json};
use sqlx::PgConnection;

use super::Request;
use super::act::call;
use crate::Result;

/// The fields of stored JSON that hold sentences. The others hold codes.
const SENTENCES: [&str; 9] =
    ["message", "why", "otherwise", "notices", "headers", "summary", "title", "detail", "text"];

/// Without a needle, every quoted cell goes. Returns the loads whose precedents changed, each with their new hash.
pub(super) async fn erase(
    db: &mut PgConnection,
    review: ReviewId,
    request: &Request,
    needle: Option<&Needle>,
) -> Result<HashMap<i64, Digest>> {
    let scrub = |text: &str| {
        needle.map_or_else(|| without_quotes(text), |needle| needle.erase(text).unwrap_or_else(|| text.to_owned()))
    };
    let arrivals = request.found.files.iter().map(|file| file.arrival_id.0).collect_vec();
    let readings = sqlx::query_scalar!(
        r#"SELECT to_jsonb(own) AS "own!" FROM loadgate.readings own WHERE arrival_id = ANY ($1)"#,
        &arrivals
    );
    let mut readings = readings.fetch_all(&mut *db).await?;
    readings.iter_mut().for_each(|reading| scrub_json(reading, false, &scrub));

    let mut relearned = HashMap::new();
    let mut messages = Vec::new();
    for load in sqlx::query_file!("sql/erasure/messages.sql", &arrivals).fetch_all(&mut *db).await? {
        let mut said = json!({"id": load.id, "message": load.message, "flag_notes": load.flag_notes});
        if load.may_change_message {
            scrub_json(&mut said, false, &scrub);
        }
        let is_kept =
            |lesson: &&String| !load.may_change_lessons || needle.is_some_and(|needle| !needle.is_in(lesson, &[]));
        let lessons = load.lessons.iter().filter(is_kept).join("\n");
        relearned.extend((lessons != load.lessons.join("\n")).then(|| (load.id, Digest::of(&lessons))));
        said["lessons"] = json!(load.lessons.iter().filter(is_kept).collect_vec());
        messages.push(said);
    }
    call(db, review, json!({"readings": readings, "messages": messages})).await?;

    let is_concerned = |json: &Json| {
        needle.is_some() || request.found.files.iter().any(|file| json.to_string().contains(&file.filename))
    };
    in_alerts(db, &request.feeds, &is_concerned, &scrub).await?;
    let markers = sqlx::query_scalar!(
        "SELECT lesson FROM loadgate.markers JOIN loadgate.feeds ON id = feed_id WHERE name = ANY ($1)",
        &request.feeds
    );
    let mut markers = markers.fetch_all(&mut *db).await?;
    markers.retain(|marker| needle.is_some_and(|needle| needle.is_in(marker, &[])));
    sqlx::query!("DELETE FROM loadgate.markers WHERE lesson = ANY ($1)", &markers).execute(db).await?;
    Ok(relearned)
}

/// And in the messages that wait for a channel.
async fn in_alerts(
    db: &mut PgConnection,
    feeds: &[String],
    is_concerned: &(dyn Fn(&Json) -> bool + Sync),
    scrub: &(dyn Fn(&str) -> String + Sync),
) -> Result<()> {
    let all = sqlx::query!(
        r#"SELECT id AS "id!", true AS "is_alert!", jsonb_build_object('title', title, 'detail', detail) AS "said!"
           FROM loadgate.alerts WHERE feed = ANY ($1)
           UNION ALL SELECT id, false, data FROM loadgate.outbox"#,
        feeds
    );
    let mut concerned = all.fetch_all(&mut *db).await?;
    concerned.retain(|own| is_concerned(&own.said));
    for own in concerned {
        let mut said = own.said.clone();
        scrub_json(&mut said, false, scrub);
        if said != own.said {
            sqlx::query!(
                "WITH waiting AS (UPDATE loadgate.outbox SET data = $3 WHERE id = $1 AND NOT $2)
                 UPDATE loadgate.alerts SET title = $3 ->> 'title', detail = $3 ->> 'detail' WHERE id = $1 AND $2",
                own.id,
                own.is_alert,
                said
            )
            .execute(&mut *db)
            .await?;
        }
    }
    Ok(())
}

fn scrub_json(json: &mut Json, is_sentence: bool, scrub: &dyn Fn(&str) -> String) {
    match json {
        Json::String(text) if is_sentence => *text = scrub(text),
        Json::Array(all) => all.iter_mut().for_each(|one| scrub_json(one, is_sentence, scrub)),
        Json::Object(fields) => {
            fields.iter_mut().for_each(|(name, field)| scrub_json(field, SENTENCES.contains(&name.as_str()), scrub));
        }
        _ => {}
    }
}
