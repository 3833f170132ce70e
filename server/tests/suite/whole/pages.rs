//! What pages say for cases that the browser tests do not walk through.

use loadgate_fixtures::files::*;

use crate::harness::{Answer, with_feed};

#[test]
fn long_lists_come_in_pages_that_keep_their_filters() {
    with_feed(KEYLESS, async |gate| {
        let amounts: Vec<String> = (1..=60).map(|amount| format!("{amount}.25")).collect();
        let file = day("2026-05-30", &amounts.iter().map(String::as_str).collect::<Vec<_>>());
        for _ in 0..52 {
            gate.send(&file).await;
        }
        let cookie = gate.sign_in("reviewer").await;
        let page = async |path: &str| Answer::to(gate.page(path, &cookie)).await.text;
        assert!(page("/arrivals?vendor=v1&q=").await.contains(r#"href="/arrivals?vendor=v1&amp;after=3""#));
        assert_eq!(page("/arrivals?vendor=v1&after=3").await.matches("file.csv").count(), 2);
        let first = page("/arrivals/1").await;
        let second = page("/arrivals/1?offset=50").await;
        assert!(first.contains("?offset=50#rows") && first.contains(">50.25") && !first.contains(">51.25"));
        assert!(second.contains(">51.25") && !second.contains("Next page"));
        assert!(page("/arrivals/52").await.contains(r#"href="/loads/1""#), "what counts stays in a long history");
    });
}

#[test]
fn a_split_file_shows_as_one_line_with_its_whole_total() {
    with_feed(&with_delivery(KEYLESS, "split = true"), async |gate| {
        gate.send(day("2026-05-29", &["1000.00"]) + &rows("V2", "2026-05-30", &["234.50"])).await;
        let list = gate.words_of("/arrivals").await;
        assert!(["2 vendors", "29–30 May 2026", "1,234.50", "Counted"].iter().all(|words| list.contains(words)));
    });
}

#[test]
fn an_error_is_a_page_under_a_strict_policy() {
    with_feed(KEYLESS, async |gate| {
        let cookie = gate.sign_in("reviewer").await;
        for (path, status) in [
            ("/arrivals/7", 404),
            ("/arrivals/x", 400),
            ("/nowhere", 404),
            ("/new-feed", 403),
            ("/audit?from=soon", 422),
        ] {
            let response = gate.page(path, &cookie).send().await.unwrap();
            let policy = response.headers()["content-security-policy"].to_str().unwrap().to_owned();
            assert!(policy.starts_with("default-src 'none'") && !policy.contains("unsafe-inline"));
            assert_eq!(response.status(), status);
            assert!(response.text().await.unwrap().contains("Sign out"), "{path}");
        }
    });
}
