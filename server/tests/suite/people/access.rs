use std::collections::BTreeSet;

use loadgate_core::access::Role;
use loadgate_fixtures::files::*;

use crate::harness::{Answer, with_feed};

const PUBLIC: &str = "anyone";
const SIGNED_IN: &str = "auditor pipeline deployer reviewer engineer admin";
const ALL: &str = "auditor pipeline reviewer engineer admin";
const FEED_READERS: &str = "auditor deployer reviewer engineer admin";
const DEPLOYERS: &str = "deployer engineer admin";
const READERS: &str = "auditor reviewer engineer admin";
const SENDERS: &str = "pipeline reviewer engineer admin";
const DECIDERS: &str = "reviewer engineer admin";
const ENGINEERS: &str = "engineer admin";
const ADMINS: &str = "admin";

/// Every route, and who gets past its door.
pub const GRID: &[(&str, &str)] = &[
    ("GET /healthz", PUBLIC),
    ("GET /readyz", PUBLIC),
    ("GET /api/v1/openapi.json", PUBLIC),
    ("GET /", SIGNED_IN),
    ("GET /account", SIGNED_IN),
    ("POST /account", SIGNED_IN),
    ("GET /users", ADMINS),
    ("POST /users", ADMINS),
    ("GET /users/{name}", ADMINS),
    ("POST /users/{name}", ADMINS),
    ("POST /loads/{id}/withdraw", DECIDERS),
    ("GET /reviews/{id}/diff", READERS),
    ("GET /alerts", READERS),
    ("GET /alerts/{id}", READERS),
    ("GET /channels", ADMINS),
    ("GET /calendar", READERS),
    ("GET /calendar/day", READERS),
    ("POST /calendar/day", DECIDERS),
    ("GET /periods", READERS),
    ("POST /periods/{id}/reopen", DECIDERS),
    ("GET /assets/{build}/{name}", PUBLIC),
    ("GET /sign-in", PUBLIC),
    ("POST /sign-in", PUBLIC),
    ("GET /sign-in/sso", PUBLIC),
    ("GET /sign-in/sso/callback", PUBLIC),
    ("GET /setup", PUBLIC),
    ("POST /setup", PUBLIC),
    ("GET /arrivals", ALL),
    ("GET /arrivals/{id}", ALL),
    ("GET /arrivals/{id}/file", READERS),
    ("POST /arrivals/{id}/reopen", DECIDERS),
    ("POST /feeds/{feed}/waivers", ENGINEERS),
    ("POST /feeds/{feed}/waivers/end", ENGINEERS),
    ("GET /loads/{id}", ALL),
    ("GET /loads/{id}/rows", ALL),
    ("GET /reviews", READERS),
    ("GET /reviews/{id}", READERS),
    ("POST /reviews/{id}", DECIDERS),
    ("GET /upload", SENDERS),
    ("POST /upload", SENDERS),
    ("GET /feeds", FEED_READERS),
    ("GET /feeds/{feed}", READERS),
    ("GET /feeds/{feed}/edit", ENGINEERS),
    ("POST /feeds/{feed}/edit", ENGINEERS),
    ("GET /new-feed", ENGINEERS),
    ("POST /new-feed", ENGINEERS),
    ("GET /new-feed/draft", ENGINEERS),
    ("POST /new-feed/draft", ENGINEERS),
    ("GET /new-feed/text", ENGINEERS),
    ("POST /new-feed/text", ENGINEERS),
    ("GET /audit", READERS),
    ("GET /audit/export", READERS),
    ("GET /audit/evidence", READERS),
    ("GET /audit/pack", READERS),
    ("GET /manifest/export", READERS),
    ("PUT /api/v1/feeds/{feed}", DEPLOYERS),
    ("GET /api/v1/feeds", FEED_READERS),
    ("GET /api/v1/feeds/{feed}", FEED_READERS),
    ("POST /api/v1/feed-trials", DEPLOYERS),
    ("POST /feeds/{feed}/archive", ENGINEERS),
    ("POST /api/v1/feeds/{feed}/archive", DEPLOYERS),
    ("POST /api/v1/feeds/{feed}/unarchive", DEPLOYERS),
    ("POST /api/v1/feeds/{feed}/arrivals", SENDERS),
    ("GET /api/v1/arrivals", ALL),
    ("GET /api/v1/arrivals/{id}", ALL),
    ("GET /api/v1/arrivals/{id}/file", READERS),
    ("GET /api/v1/loads", ALL),
    ("GET /api/v1/loads/{id}", ALL),
    ("GET /api/v1/loads/{id}/rows", ALL),
    ("GET /api/v1/reviews", READERS),
    ("GET /api/v1/reviews/{id}", READERS),
    ("POST /api/v1/reviews/{id}/approve", DECIDERS),
    ("POST /api/v1/reviews/{id}/reject", DECIDERS),
    ("POST /api/v1/arrivals/{id}/reopen", DECIDERS),
    ("POST /api/v1/feeds/{feed}/backfills", SENDERS),
    ("GET /api/v1/feeds/{feed}/waivers", READERS),
    ("GET /api/v1/feeds/{feed}/waivers/held", READERS),
    ("POST /api/v1/feeds/{feed}/waivers", ENGINEERS),
    ("POST /api/v1/feeds/{feed}/waivers/end", ENGINEERS),
    ("GET /api/v1/deliveries", ALL),
    ("GET /api/v1/changes", ALL),
    ("GET /metrics", ALL),
    ("GET /api/v1/alerts", READERS),
    ("POST /api/v1/loads/{id}/acknowledge", DECIDERS),
    ("POST /api/v1/loads/{id}/confirm", DECIDERS),
    ("GET /api/v1/feeds/{feed}/excuses", READERS),
    ("POST /api/v1/feeds/{feed}/excuses", DECIDERS),
    ("POST /api/v1/feeds/{feed}/retirements", DECIDERS),
    ("POST /api/v1/excuses/{id}/revoke", DECIDERS),
    ("GET /api/v1/quarantines", ALL),
    ("POST /api/v1/arrivals/{id}/acknowledge", DECIDERS),
    ("POST /api/v1/loads/{id}/withdraw", DECIDERS),
    ("GET /api/v1/reviews/{id}/diff", READERS),
    ("POST /api/v1/reviews/{id}/comments", DECIDERS),
    ("GET /api/v1/periods", READERS),
    ("POST /api/v1/feeds/{feed}/periods", DECIDERS),
    ("POST /api/v1/periods/{id}/reopen", DECIDERS),
    ("GET /api/v1/audit/export", READERS),
    ("GET /api/v1/audit/checkpoint", READERS),
    ("GET /api/v1/audit/pack", READERS),
    ("GET /api/v1/manifest/export", READERS),
    ("GET /periods/close", READERS),
    ("POST /periods/close", DECIDERS),
    ("GET /closes/{id}", READERS),
    ("GET /closes/{id}/pack", READERS),
    ("GET /totals", READERS),
    ("GET /search", READERS),
    ("GET /reviews/several", DECIDERS),
    ("POST /reviews/several", DECIDERS),
    ("GET /feeds/{feed}/adjust", DECIDERS),
    ("POST /feeds/{feed}/adjust", DECIDERS),
    ("GET /feeds/{feed}/reread", READERS),
    ("POST /feeds/{feed}/reread", DECIDERS),
    ("POST /api/v1/closes", DECIDERS),
    ("GET /api/v1/closes/{id}", READERS),
    ("GET /api/v1/closes/{id}/pack", READERS),
    ("GET /api/v1/totals", READERS),
    ("GET /api/v1/rows", READERS),
    ("POST /api/v1/quarantines/clear", DECIDERS),
    ("POST /api/v1/reviews/decisions", DECIDERS),
    ("POST /api/v1/feeds/{feed}/adjustments", DECIDERS),
    ("GET /api/v1/feeds/{feed}/rereading", READERS),
    ("POST /api/v1/feeds/{feed}/rereading", DECIDERS),
    ("GET /balances", READERS),
    ("GET /api/v1/publications", ALL),
    ("GET /api/v1/feeds/{feed}/warehouse-sql", ALL),
    ("GET /inboxes", READERS),
    ("GET /api/v1/inboxes", READERS),
    ("GET /new-feed/fixed", ENGINEERS),
    ("POST /new-feed/fixed", ENGINEERS),
    ("GET /arrivals/{id}/decrypted", READERS),
    ("GET /api/v1/arrivals/{id}/decrypted", READERS),
    ("GET /ties", READERS),
    ("POST /ties", DECIDERS),
    ("GET /feeds/{feed}/tie", ENGINEERS),
    ("POST /feeds/{feed}/tie", ENGINEERS),
    ("GET /api/v1/ties", READERS),
    ("POST /api/v1/ties/matches", DECIDERS),
    ("POST /api/v1/ties/explanations", DECIDERS),
    ("POST /api/v1/ties/explanations/{id}/revoke", DECIDERS),
    ("GET /api/v1/balances", READERS),
    ("POST /api/v1/loads/{id}/explain-break", DECIDERS),
    ("GET /open", READERS),
    ("POST /open", DECIDERS),
    ("GET /answers", READERS),
    ("POST /answers", DECIDERS),
    ("GET /answers/{id}", READERS),
    ("POST /answers/{id}", DECIDERS),
    ("GET /api/v1/open-items", READERS),
    ("GET /api/v1/answers", READERS),
    ("POST /api/v1/answers", DECIDERS),
    ("POST /api/v1/answers/{id}/revoke", DECIDERS),
    ("GET /api/v1/check", ALL),
    ("GET /api/v1/checklist", READERS),
    ("POST /reviews/{id}/attachments", DECIDERS),
    ("POST /api/v1/reviews/{id}/attachments", DECIDERS),
    ("GET /api/v1/reviews/{id}/attachments", READERS),
    ("POST /answers/{id}/attachments", DECIDERS),
    ("POST /api/v1/answers/{id}/attachments", DECIDERS),
    ("GET /api/v1/answers/{id}/attachments", READERS),
    ("POST /closes/{id}/attachments", DECIDERS),
    ("POST /api/v1/closes/{id}/attachments", DECIDERS),
    ("GET /api/v1/closes/{id}/attachments", READERS),
    ("GET /attachments/{id}", READERS),
    ("GET /api/v1/attachments/{id}", READERS),
    ("POST /feeds/{feed}/fee", ENGINEERS),
    ("POST /resume", ADMINS),
    ("POST /api/v1/resume", ADMINS),
    ("POST /arrivals/{id}/mend", ENGINEERS),
    ("POST /api/v1/arrivals/{id}/mend", ENGINEERS),
    ("GET /api/v1/arrivals/{id}/letter", ALL),
    ("POST /arrivals/{id}/erase", DECIDERS),
    ("POST /api/v1/arrivals/{id}/erase", DECIDERS),
    ("GET /erase", DECIDERS),
    ("POST /erase", DECIDERS),
    ("POST /api/v1/erasures", DECIDERS),
    // Last, because it ends the session.
    ("POST /sign-out", SIGNED_IN),
];

pub fn takes_a_file(path: &str) -> bool {
    ["/upload", "/new-feed"].contains(&path) || path.ends_with("/attachments")
}

/// A query and a JSON body that the route takes.
pub fn well_formed(path: &str) -> (&'static str, &'static str) {
    match path.rsplit('/').next().unwrap() {
        "backfills" => ("?group_by=file", ""),
        "attachments" => ("?filename=note.txt", "{}"),
        "pack" if path.contains("closes") => ("", ""),
        "deliveries" | "pack" | "checklist" | "open-items" => {
            ("?feed=vendor_settlement&from=2026-05-30&to=2026-05-30", "")
        }
        "waivers" => ("", r#"{"vendor": "V1", "until": "2000-01-01", "comment": ""}"#),
        "totals" => ("?from=2026-05-01&to=2026-05-31&format=csv", ""),
        "warehouse-sql" => ("?dialect=duckdb&from=/lake", ""),
        "decisions" => ("", r#"{"reviews": [], "approve": true}"#),
        "adjustments" => ("", r#"{"rows": []}"#),
        "periods" | "closes" => ("", r#"{"from": "2026-05-31", "to": "2026-05-01"}"#),
        "day" => ("?feed=vendor_settlement&vendor=V1&date=2026-07-01", ""),
        "check" => ("?feed=vendor_settlement&date=2026-05-30", ""),
        "excuses" | "retirements" => ("", r#"{"vendor": "V1", "from": "2026-07-01", "comment": ""}"#),
        "feed-trials" => ("", r#"{"feeds": []}"#),
        "end" => ("", r#"{"vendor": "V1"}"#),
        _ => ("", "{}"),
    }
}

#[test]
fn the_grid_names_every_route() {
    let served: BTreeSet<String> =
        loadgate::http::routes().iter().map(|(method, path)| format!("{method} {path}")).collect();
    assert_eq!(served, GRID.iter().map(|(route, _)| route.to_string()).collect());
}

#[test]
fn each_role_gets_exactly_its_routes() {
    with_feed(KEYLESS, async |gate| {
        gate.send(SETTLEMENT).await;
        gate.send(CORRECTION).await;
        for role in Role::ALL.iter().copied().map(Some).chain([None]) {
            let (token, cookie) = match role {
                Some(role) => {
                    (gate.user(&format!("a-{role}"), role).await.token, gate.sign_in(&format!("a-{role}")).await)
                }
                None => (String::new(), String::new()),
            };
            for (route, allowed) in GRID {
                let (method, path) = route.split_once(' ').unwrap();
                let url =
                    gate.url.clone() + &path.replace("{id}", "1").replace("{feed}", FEED).replace("{name}", "reviewer");
                let (query, json) = well_formed(path);
                let request = gate.pipeline.http.request(method.parse().unwrap(), url + query);
                // Bodies that are well formed, so that the role is all that can turn them away, but change nothing.
                let request = match path {
                    _ if path.starts_with("/api/") || path == "/metrics" => request.bearer_auth(&token).body(json),
                    _ if takes_a_file(path) => request
                        .header("cookie", &cookie)
                        .header("content-type", "multipart/form-data; boundary=b")
                        .body("--b--"),
                    _ => request
                        .header("cookie", &cookie)
                        .header("content-type", "application/x-www-form-urlencoded")
                        .body(
                            "version=0&action=rejection&tie=&toml=".to_owned()
                                + if path == "/periods/close" { "&from=2026-05-02&to=2026-05-01" } else { "" },
                        ),
                };
                let response = request.send().await.unwrap();
                let to_sign_in =
                    response.headers().get("location").is_some_and(|to| to.as_bytes().starts_with(b"/sign-in"));
                let met = match response.status().as_u16() {
                    401 => "a sign-in",
                    303 if to_sign_in && (role.is_none() || path != "/sign-out") => "a sign-in",
                    403 => "a refusal",
                    400 | 405 | 415 | 500.. => "a fault",
                    _ => "an answer",
                };
                let expected = match role {
                    _ if *allowed == PUBLIC => "an answer",
                    Some(role) if allowed.contains(role.as_str()) => "an answer",
                    Some(_) => "a refusal",
                    None => "a sign-in",
                };
                assert_eq!(met, expected, "{role:?} at {route}");
            }
        }
    });
}

#[test]
fn an_admin_can_neither_lock_themselves_out_nor_take_a_persons_token() {
    with_feed(KEYLESS, async |gate| {
        gate.user("admin", Role::Admin).await;
        let cookie = gate.sign_in("admin").await;
        let actions = [
            ("admin", "disable", 409),
            ("admin", "role&role=auditor", 409),
            ("reviewer", "token", 409),
            ("pipeline", "token", 200),
        ];
        for (user, action, status) in actions {
            assert_eq!(
                Answer::to(gate.form(&format!("/users/{user}"), &cookie, &format!("action={action}"))).await.status,
                status,
                "{user} {action}"
            );
        }
    });
}

#[test]
fn the_form_for_a_new_user_points_at_the_field_at_fault() {
    with_feed(KEYLESS, async |gate| {
        gate.user("admin", Role::Admin).await;
        let cookie = gate.sign_in("admin").await;
        let forms = [
            ("name=my+password+or+email", "name"),
            ("name=dana&email=password&password=short", "email"),
            ("name=dana&email=dana@example.com&password=email", "password"),
        ];
        for (form, field) in forms {
            let page = Answer::to(gate.form("/users", &cookie, form)).await.text;
            assert!(page.contains(&format!(r##"<a href="#{field}""##)), "{form}");
        }
    });
}
