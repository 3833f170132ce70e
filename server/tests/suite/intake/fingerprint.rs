//! `loadgate fingerprint`.

use loadgate_fixtures::files::*;

use crate::harness::{Ran, loadgate};

#[tokio::test]
async fn fingerprint_reports_a_hundred_problems_and_their_total() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("feed.toml"), keyed()).unwrap();
    let run = async |file: String| {
        std::fs::write(folder.path().join("file.csv"), file).unwrap();
        Ran::of(loadgate("fingerprint --json --feed feed.toml file.csv").current_dir(&folder), "").await
    };
    let refused = run(day("2026-05-30", &["x"; 250])).await;
    let said = refused.json();
    assert_eq!(
        (refused.exit, said["problems"].as_array().unwrap().len(), said["problem_count"].as_i64()),
        (3, 100, Some(250))
    );
    assert_eq!(
        (said["problems"][0]["line"].as_i64(), said["problems"][0]["column"].as_str()),
        (Some(2), Some("amount"))
    );
    run(SETTLEMENT.into()).await.assert(0, r#""key_status":"MISSING""#);
}
