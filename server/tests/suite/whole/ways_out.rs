//! No page is a dead end.

use loadgate_fixtures::files::*;

use crate::harness::{Answer, PASSWORD, with_feed};

#[test]
fn a_bad_filter_keeps_the_form_and_the_other_filters() {
    with_feed(KEYLESS, async |gate| {
        gate.pipeline.send_with("filename=wanted.csv", SETTLEMENT).await;
        gate.pipeline.send_with("filename=other.csv", day("2026-05-01", &["1"])).await;
        let page = Answer::to(gate.page("/arrivals?vendor=VND-4182&date=yesterday", gate.reader_cookie().await)).await;
        assert!((400..500).contains(&page.status));
        for words in ["without the filter date = yesterday", "value=\"VND-4182\"", "wanted.csv"] {
            assert!(page.text.contains(words), "{words}: {}", page.text);
        }
        assert!(!page.text.contains("other.csv"));
    });
}

#[test]
fn a_lost_session_keeps_the_page_and_the_comment() {
    with_feed(KEYLESS, async |gate| {
        gate.send(SETTLEMENT).await;
        gate.send(CORRECTION).await;
        let lost = gate.sign_in("reviewer").await;
        gate.sql("DELETE FROM loadgate.sessions").await;
        let form = gate.form("/reviews/1", &lost, "version=1&action=rejection&comment=Asked+%3Cthe%3E+vendor");
        let refused = form.header("referer", format!("{}/reviews/1?offset=0", gate.url)).send().await.unwrap();
        assert_eq!(refused.headers()["location"], "/sign-in?next=%2Freviews%2F1%3Foffset%3D0");

        let cookie = |response: &reqwest::Response| {
            response.headers()["set-cookie"].to_str().unwrap().split(';').next().unwrap().to_owned()
        };
        let form = serde_urlencoded::to_string([("name", "reviewer"), ("password", PASSWORD)]).unwrap();
        let cookie = cookie(&gate.form("/sign-in", &cookie(&refused), &form).send().await.unwrap());
        for is_shown in [true, false] {
            assert_eq!(
                Answer::to(gate.page("/reviews/1", &cookie)).await.text.contains("Asked &lt;the&gt; vendor"),
                is_shown
            );
        }
        assert_eq!(gate.sql("SELECT state FROM loadgate.reviews").await, "OPEN");
    });
}

#[test]
fn filters_by_vendor_and_date_find_quarantined_files() {
    with_feed(KEYLESS, async |gate| {
        gate.pipeline.send_with("filename=damaged.csv", day("2026-05-04", &["1.00", "n/a"])).await;
        for (filter, is_found) in
            [("vendor=v1", true), ("date=2026-05-04", true), ("vendor=V2", false), ("date=2026-05-05", false)]
        {
            assert_eq!(
                gate.words_of(&format!("/arrivals?{filter}")).await.contains("damaged.csv"),
                is_found,
                "{filter}"
            );
        }
    });
}

#[test]
fn a_retirement_is_found_on_its_feeds_page() {
    with_feed(KEYLESS, async |gate| {
        gate.send(day("2026-05-04", &["1.00"])).await;
        gate.reviewer
            .run("delivery retire vendor_settlement --vendor V1 --from 2026-05-05 --comment Mistyped")
            .await
            .assert(0, "");
        gate.assert_page("/feeds/vendor_settlement", "Mistyped").await;
        gate.reviewer.run("delivery revoke 1 --comment x").await.assert(0, "");
        assert!(!gate.words_of("/feeds/vendor_settlement").await.contains("Mistyped"));
    });
}

#[test]
fn the_waiver_form_starts_from_its_vendor_and_the_banner_ends_with_the_keys_return() {
    with_feed(&keyed(), async |gate| {
        gate.send(day("2026-05-04", &["1.00"])).await;
        let cookie = gate.sign_in("engineer").await;
        let page =
            async |query: &str| Answer::to(gate.page(&format!("/feeds/vendor_settlement{query}"), &cookie)).await.text;
        assert!(page("?vendor=Other").await.contains("value=\"Other\""));
        assert!(page("").await.contains("?vendor=V1#waivers"));
        gate.send(keyed_day("2026-05-05", &[("A", "2.00")])).await;
        assert!(!page("").await.contains("?vendor=V1#waivers"));
    });
}
