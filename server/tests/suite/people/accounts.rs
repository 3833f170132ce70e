//! Tokens, disabling, and what the trail says of signing in.

use loadgate_core::access::Role;
use loadgate_fixtures::files::*;
use serde_json::json;

use crate::harness::{Answer, Gate, PASSWORD, Ran, User, loadgate, starting_from, url_of, with_feed};

pub async fn token_from(gate: &Gate, page: &str, cookie: &str, days: u16) -> Option<User> {
    let page = Answer::to(gate.form(page, cookie, &format!("action=token&days={days}"))).await.text;
    page.find("lg_").map(|start| User { token: page[start..start + 67].to_owned(), ..gate.pipeline.clone() })
}

#[test]
fn a_token_made_for_another_never_gains_powers_and_ones_own_does() {
    with_feed(KEYLESS, async |gate| {
        gate.send(SETTLEMENT).await;
        let (admin, cookie) = (gate.user("admin", Role::Admin).await, gate.sign_in("admin").await);
        let own_cookie = gate.sign_in("reviewer").await;
        admin.send(CORRECTION).await;
        gate.admin("user role reviewer pipeline", "").await.assert(0, "");
        let taken = token_from(gate, "/users/reviewer", &cookie, 0).await.unwrap();
        let own = token_from(gate, "/account", &own_cookie, 0).await.unwrap();
        gate.admin("user role reviewer reviewer", "").await.assert(0, "");
        taken.post("/reviews/1/approve", json!({"version": 1})).await.assert_refused(403, "made for the role pipeline");
        assert_eq!((taken.get("/loads").await.status, own.decide(1, "replacement").await.status), (200, 200));
    });
}

#[test]
fn everyone_keeps_their_own_tokens_which_expire_and_show_their_use() {
    with_feed(KEYLESS, async |gate| {
        let cookie = gate.sign_in("reviewer").await;
        let own = token_from(gate, "/account", &cookie, 30).await.unwrap();
        let listed = async || gate.admin("token list", "").await.stdout.lines().last().unwrap().to_owned();
        assert!(listed().await.contains("expires") && listed().await.contains("no use recorded"));
        assert_eq!(own.get("/loads").await.status, 200);
        assert!(listed().await.contains("last used"));
        gate.sql("UPDATE loadgate.tokens SET expires_at = expires_at - interval '30 days'").await;
        own.get("/loads").await.assert_refused(401, "expired");
        for (token, status) in [(1, 409), (2, 200)] {
            let form = gate.form("/account", &cookie, &format!("action=revoke&token={token}"));
            assert_eq!(Answer::to(form).await.status, status);
        }
        assert_eq!((gate.pipeline.get("/loads").await.status, gate.reviewer.get("/loads").await.status), (200, 401));
        gate.admin("token create reviewer --days 0", "").await.assert(1, "from 1 to");
    });
}

#[test]
fn an_approval_lapses_when_its_giver_may_no_longer_give_it() {
    for (command, undoing) in [
        ("disable reviewer", "enable reviewer"),
        ("role reviewer auditor", "role reviewer reviewer"),
        ("feeds reviewer other", "feeds reviewer --all"),
    ] {
        with_feed(&format!("{KEYLESS}[review]\ntwo_approvers_above = '0'"), async |gate| {
            gate.apply(&KEYLESS.replace(FEED, "other")).await;
            gate.send(SETTLEMENT).await;
            gate.send_and("replacement", CORRECTION).await;
            gate.admin(&format!("user {command}"), "").await.assert(0, "");
            assert_eq!(gate.engineer.decide(1, "replacement").await.json["state"], "OPEN", "{command}");
            gate.admin(&format!("user {undoing}"), "").await.assert(0, "");
            assert_eq!(gate.reviewer.decide(1, "replacement").await.json["state"], "APPROVED", "{command}");
        });
    }
}

#[test]
fn the_trail_names_a_disabled_user_and_takes_no_new_password_for_a_sign_in() {
    with_feed(KEYLESS, async |gate| {
        let cookie = gate.sign_in("reviewer").await;
        let form = [("action", "password"), ("current", PASSWORD), ("password", PASSWORD)];
        Answer::to(gate.form("/account", &cookie, &serde_urlencoded::to_string(form).unwrap())).await;
        let actions = gate.sql("SELECT action FROM loadgate.audit_events WHERE actor = 'reviewer' ORDER BY seq").await;
        assert_eq!(actions, "signed_in\npassword_changed");

        gate.admin("user disable reviewer", "").await.assert(0, "");
        for status in [422, 422, 422, 422, 422, 429] {
            assert_eq!(gate.post_sign_in("reviewer", PASSWORD, "").await.status(), status);
        }
        gate.assert_page("/audit", "A sign-in as reviewer failed").await;
        gate.admin("user enable reviewer", "").await.assert(0, "Enabled");
        gate.admin("user password reviewer --password-stdin", PASSWORD).await.assert(0, "");
        assert_eq!(gate.post_sign_in("reviewer", PASSWORD, "").await.status(), 303);
    });
}

#[test]
fn a_staging_copy_takes_no_token_and_no_session_of_the_original() {
    with_feed(KEYLESS, async |gate| {
        let cookie = gate.sign_in("reviewer").await;
        let backup = gate.pipeline.folder.join("backup");
        gate.admin(&format!("backup {}", backup.display()), "").await.assert(0, "Wrote");
        let restore = async |database: &sqlx::postgres::PgConnectOptions| {
            let mut command = loadgate(&format!("restore --without-tokens {}", backup.display()));
            Ran::of(command.env("DATABASE_URL", url_of(database)), "").await.assert(0, "No token or session works");
        };
        let try_them = async |copy: &Gate| {
            let stale = User { url: copy.url.clone(), ..gate.pipeline.clone() };
            assert_eq!(stale.get("/loads").await.status, 401);
            assert_eq!(Answer::to(copy.page("/arrivals", &cookie)).await.status, 303);
        };
        std::thread::scope(|threads| threads.spawn(|| starting_from(restore, try_them)).join().unwrap());
    });
}

#[test]
fn a_disabled_accounts_secrets_are_changed_before_it_comes_back() {
    with_feed(KEYLESS, async |gate| {
        gate.sign_in("reviewer").await;
        gate.admin("user disable reviewer", "").await.assert(0, "");
        gate.admin("user password reviewer --password-stdin", "another long password").await.assert(0, "");
        let token = gate
            .sql(
                "SELECT tokens.id FROM loadgate.tokens JOIN loadgate.users ON users.id = user_id WHERE users.name = \
                 'reviewer'",
            )
            .await;
        gate.admin(&format!("token revoke {token}"), "").await.assert(0, "");
        gate.admin("user enable reviewer", "").await.assert(0, "");
        assert_eq!(gate.reviewer.get("/loads").await.status, 401);
        assert_eq!(gate.post_sign_in("reviewer", PASSWORD, "").await.status(), 422);
        assert_eq!(gate.post_sign_in("reviewer", "another long password", "").await.status(), 303);
    });
}
