//! Card numbers, erasure and restricted feeds.

mod cards;
mod erasing;
mod restricted;

use std::collections::BTreeSet;
use std::path::Path;

use loadgate_fixtures::files::FEED;
use serde_json::{Value, json};

use crate::harness::{Answer, Gate, python};
use crate::people::access::{GRID, well_formed};
use crate::people::limited::fetch;

/// As the engineer proposes it and the reviewer approves it. Returns its review.
pub async fn erase(gate: &Gate, path: &str, mut asked: Value) -> Answer {
    asked["comment"] = json!("Request 114");
    let proposed = gate.engineer.post(path, asked).await;
    assert_eq!(proposed.status, 202, "{}", proposed.text);
    let approved = gate.reviewer.approve(proposed.json["review_id"].as_i64().unwrap(), json!({})).await;
    assert_eq!(approved.json["state"], "APPROVED", "{}", approved.text);
    approved
}

pub async fn erase_text(gate: &Gate, text: &str) -> Answer {
    erase(gate, "/erasures", json!({"text": text})).await
}

/// The places that have one of these texts, in any case: tables, stored bytes, pages, exports, packs and copies.
pub async fn traces(gate: &Gate, texts: &[&str]) -> BTreeSet<String> {
    let mut places = Vec::new();
    let tables = "SELECT format('%I.%I', schemaname, tablename) FROM pg_tables
                  WHERE starts_with(schemaname, 'loadgate')
                  UNION ALL SELECT '(SELECT most_common_vals::text, histogram_bounds::text FROM pg_stats
                                     WHERE schemaname = ''loadgate_rows'')'";
    for table in gate.sql(tables).await.replace("\n ", " ").lines() {
        places.push((table.to_owned(), gate.sql(&format!("SELECT own::text FROM {table} own")).await));
    }
    let stored = "SELECT zstd FROM loadgate.blob_chunks";
    for packed in sqlx::query_scalar::<_, Vec<u8>>(stored).fetch_all(gate.pool()).await.unwrap() {
        places
            .push(("stored bytes".to_owned(), String::from_utf8_lossy(&zstd::decode_all(&packed[..]).unwrap()).into()));
    }
    let last =
        gate.sql("SELECT greatest((SELECT max(id) FROM loadgate.loads), (SELECT max(id) FROM loadgate.reviews))").await;
    let routes =
        GRID.iter().filter_map(|(route, _)| route.strip_prefix("GET ")).filter(|path| !path.contains("openapi"));
    let paths = routes.flat_map(|path| {
        (1..=last.parse().unwrap())
            .map(move |id: u32| path.replace("{id}", &id.to_string()).replace("{feed}", FEED) + well_formed(path).0)
    });
    let pack = format!("/api/v1/audit/pack?feed={FEED}&from=2026-05-01&to=2026-05-31&files=true");
    let cookie = gate.reader_cookie().await;
    for path in BTreeSet::from_iter(paths.chain([pack, "/search?q=paid".to_owned(), "/?date=2026-05-30".to_owned()])) {
        let (status, text) = fetch(&gate.reviewer, cookie, &path).await;
        assert!(status < 500, "{path}: {text}");
        places.push((path, text));
    }
    places.extend(published(&gate.pipeline.folder.join("lake")));
    let has = |text: &String| texts.iter().any(|sought| text.to_lowercase().contains(&sought.to_lowercase()));
    places.into_iter().filter(|(_, text)| has(text)).map(|(place, _)| place).collect()
}

/// Every part, whether or not a manifest names it.
fn published(lake: &Path) -> Option<(String, String)> {
    let query = format!("FROM read_parquet('{}/*/**/*.parquet', union_by_name = true)", lake.display());
    lake.exists().then(|| ("the copy".to_owned(), python::run("query_duckdb.py", lake, &[&query])))
}
