//! Signing in, and what a session opens.

use loadgate_fixtures::files::*;

use crate::harness::{Answer, PASSWORD, with_feed};

#[test]
fn a_session_opens_no_api_and_another_site_posts_no_form() {
    with_feed(KEYLESS, async |gate| {
        gate.send(SETTLEMENT).await;
        gate.send(CORRECTION).await;
        let cookie = gate.sign_in("reviewer").await;
        Answer::to(gate.page("/api/v1/loads", &cookie)).await.assert_refused(401, "Bearer");
        let approval = || gate.form("/reviews/1", &cookie, "version=1&action=replacement");
        assert_eq!(Answer::to(approval().header("origin", "https://elsewhere.example")).await.status, 403);
        assert_eq!(Answer::to(approval().header("sec-fetch-site", "same-site")).await.status, 403);
        assert_eq!(gate.sql("SELECT state FROM loadgate.reviews").await, "OPEN");
        assert_eq!(Answer::to(approval().header("origin", &gate.url)).await.status, 303);
    });
}

#[test]
fn a_session_ends_by_time_sign_out_new_password_or_disabling() {
    with_feed(KEYLESS, async |gate| {
        for ending in ["time", "sign-out", "password", "disabling"] {
            let cookie = gate.sign_in("reviewer").await;
            assert_eq!(Answer::to(gate.page("/arrivals", &cookie)).await.status, 200);
            match ending {
                "time" => {
                    drop(gate.sql("UPDATE loadgate.sessions SET expiry_date = expiry_date - interval '12 hours'").await)
                }
                "sign-out" => drop(Answer::to(gate.form("/sign-out", &cookie, "")).await),
                "password" => gate
                    .admin("user password reviewer --password-stdin", "another long password\n")
                    .await
                    .assert(0, "new password"),
                _ => gate.admin("user disable reviewer", "").await.assert(0, "Disabled"),
            }
            assert_eq!(Answer::to(gate.page("/arrivals", &cookie)).await.status, 303, "{ending}");
        }
        assert_eq!(gate.reviewer.get("/loads").await.status, 401);
    });
}

#[test]
fn guessing_is_throttled_for_that_name_alone() {
    with_feed(KEYLESS, async |gate| {
        gate.sign_in("reviewer").await;
        let guesses =
            futures_util::future::join_all((0..9).map(|_| gate.post_sign_in("reviewer", "a wrong guess", ""))).await;
        assert_eq!(guesses.iter().filter(|guess| guess.status() == 422).count(), 5);
        assert_eq!(gate.post_sign_in("Reviewer", PASSWORD, "").await.status(), 429);
        gate.sign_in("engineer").await;
        gate.sql("UPDATE loadgate.sign_in_attempts SET at = at - interval '15 minutes'").await;
        assert_eq!(gate.post_sign_in("reviewer", PASSWORD, "").await.status(), 303);
    });
}

#[test]
fn a_sign_in_leads_only_to_this_site() {
    with_feed(KEYLESS, async |gate| {
        gate.sign_in("reviewer").await;
        for (next, led_to) in [
            ("/reviews/1?offset=50", "/reviews/1?offset=50"),
            ("//a.example", "/"),
            ("/\\a.example", "/"),
            ("/\t/a.example", "/"),
        ] {
            let response = gate.post_sign_in("reviewer", PASSWORD, next).await;
            assert_eq!(response.headers()["location"], led_to);
            assert!(response.headers()["set-cookie"].to_str().unwrap().contains("HttpOnly; SameSite=Lax"));
        }
    });
}

#[test]
fn no_secret_is_stored_as_it_was_given() {
    with_feed(KEYLESS, async |gate| {
        gate.sign_in("reviewer").await;
        gate.post_sign_in("a-password-typed-as-name", "", "").await;
        let tables = ["users", "tokens", "audit_events", "sign_in_attempts"]
            .map(|table| format!("SELECT t::text FROM loadgate.{table} t"));
        let stored = gate.sql(&tables.join(" UNION ALL ")).await;
        assert!(stored.contains("$argon2id$"));
        assert!(
            ![PASSWORD, &gate.pipeline.token, "a-password-typed-as-name"].iter().any(|secret| stored.contains(secret))
        );
    });
}
