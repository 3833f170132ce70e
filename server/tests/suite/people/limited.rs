//! Someone who is limited to some feeds finds no trace of the others.

use std::collections::BTreeSet;
use std::io::Read;

use loadgate_core::access::Role;
use loadgate_fixtures::bank::{bank_feed, mt940};
use loadgate_fixtures::files::*;
use reqwest::Method;
use serde_json::json;
use sqlx::{AssertSqlSafe, ConnectOptions};

use super::access::{GRID, takes_a_file, well_formed};
use crate::harness::{Answer, Gate, User, with_feed};

/// Whatever is the other feeds' has one of these in it.
const TRACES: [&str; 5] = ["payroll", "secret", "7777", "7,777", "chf"];

/// The other feeds come first, so each id 1 is theirs. Both sides have something of every kind.
async fn prepare(gate: &Gate) -> (User, String) {
    prepare_feeds(gate).await;
    gate.admin(&format!("user add limited --role admin --feed {FEED}"), "").await.assert(0, "Added");
    (gate.user("limited", Role::Admin).await, gate.sign_in("limited").await)
}

/// Likewise for an engineer who is not limited, once the other feeds are restricted.
async fn prepare_restricted(gate: &Gate) -> (User, String) {
    prepare_feeds(gate).await;
    for feed in ["payroll", "payroll_bank"] {
        let toml = gate.engineer.get(&format!("/feeds/{feed}")).await.json["toml"].as_str().unwrap().to_owned();
        gate.apply(&format!("restricted = true\n{toml}")).await;
    }
    (gate.user("outsider", Role::Engineer).await, gate.sign_in("outsider").await)
}

async fn prepare_feeds(gate: &Gate) {
    let payroll = keyed().replace(FEED, "payroll").replace("description", "secret_note");
    gate.apply(&(payroll.clone() + "[review]\nhold_manual_uploads = true")).await;
    gate.apply(&bank_feed().replace(FEED, "payroll_bank")).await;
    gate.apply(&(payroll + "[[ties]]\nname = 'secret'\nto = 'payroll_bank'")).await;
    for feed in ["payroll", FEED] {
        let send = async |file: String| {
            let hidden = file.replace("V1", "SECRET").replace("USD", "CHF").replace("description", "secret_note");
            let file = if feed == FEED { file } else { hidden.replace(",10", ",7777") };
            let path = format!("/feeds/{feed}/arrivals?filename={feed}.csv");
            Answer::to(gate.pipeline.request(Method::POST, &path).body(file)).await
        };
        for (date, amount) in [("28", "10"), ("30", "10.5"), ("30", "10.7"), ("31", "x")] {
            send(keyed_day(&format!("2026-05-{date}"), &[(date, amount)])).await;
        }
        let absence =
            json!({"vendor": if feed == FEED { "V1" } else { "SECRET" }, "from": "2026-05-29", "comment": feed});
        assert_eq!(gate.reviewer.post(&format!("/feeds/{feed}/excuses"), absence).await.status, 201);
        let close = json!({"from": "2026-05-28", "to": "2026-05-28", "feeds": [feed], "despite": true, "comment": "x"});
        assert_eq!(gate.reviewer.post("/closes", close).await.status, 201);
    }
    let statements = [1, 2].map(|day| mt940(day, 0, &[(day, 7777, "secret")])).concat();
    Answer::to(gate.pipeline.request(Method::POST, "/feeds/payroll_bank/arrivals").body(statements)).await;
    let close = json!({"from": "2026-05-30", "to": "2026-05-30", "despite": true, "comment": "x"});
    assert_eq!(gate.reviewer.post("/closes", close).await.status, 201);
    gate.alerts().await;
    let item = gate.sql("SELECT min(id) FROM loadgate.tie_items").await;
    assert_eq!(
        gate.reviewer.post("/ties/explanations", json!({"items": [item], "comment": "secret"})).await.status,
        200
    );
    assert_eq!(gate.reviewer.post("/reviews/1/attachments?filename=secret.txt", json!("secret")).await.status, 201);
    gate.admin("verify --feed payroll", "").await.assert(0, "");
    gate.admin("user add loader --role pipeline --feed payroll", "").await.assert(0, "Added");
}

/// With the entries of a zip or a workbook unpacked.
pub async fn fetch(user: &User, cookie: &str, path: &str) -> (u16, String) {
    let request = user.http.get(format!("{}{path}", user.url)).bearer_auth(&user.token).header("cookie", cookie);
    let response = request.send().await.unwrap();
    let status = response.status().as_u16();
    let mut bytes = response.bytes().await.unwrap().to_vec();
    if let Ok(mut archive) = zip::ZipArchive::new(std::io::Cursor::new(bytes.clone())) {
        bytes.clear();
        for index in 0..archive.len() {
            archive.by_index(index).unwrap().read_to_end(&mut bytes).unwrap();
        }
    }
    (status, String::from_utf8_lossy(&bytes).into_owned())
}

#[track_caller]
fn assert_no_trace(place: &str, text: &str) {
    // Hashes, nonces and fractions of a second hold anything by chance.
    let chance = regex::Regex::new(
        r#"[0-9a-f]{12,}|(nonce|crossorigin)="[^"]*"|'nonce-[^']*'|name="_?once" value="[^"]*"|\.\d{5,}"#,
    );
    let text = chance.unwrap().replace_all(&text.to_lowercase(), "").into_owned();
    if let Some(start) = TRACES.iter().find_map(|trace| text.find(trace)) {
        panic!(
            "{place} shows {}",
            &text[text.floor_char_boundary(start.saturating_sub(200))..text.floor_char_boundary(start + 100)]
        );
    }
}

#[test]
fn every_route_that_names_another_feed_or_something_of_it_answers_404() {
    with_feed(&keyed(), async |gate| every_route_answers_404(gate, prepare(gate).await, true).await);
}

#[test]
fn every_route_that_names_a_restricted_feed_or_something_of_it_answers_404() {
    with_feed(&keyed(), async |gate| every_route_answers_404(gate, prepare_restricted(gate).await, false).await);
}

async fn every_route_answers_404(gate: &Gate, (user, cookie): (User, String), is_limited: bool) {
    let other_alert = gate.sql("SELECT min(id) FROM loadgate.alerts WHERE feed = 'payroll'").await;
    let events = async || gate.sql("SELECT count(*) FROM loadgate.audit_events WHERE feed LIKE 'payroll%'").await;
    let before = events().await;
    for (route, _) in GRID.iter().filter(|(route, _)| !route.contains("/sign-")) {
        let (method, path) = route.split_once(' ').unwrap();
        let (query, json) = well_formed(path);
        let id = if path.starts_with("/alerts") { &other_alert } else { "1" };
        let target = path.replace("{id}", id).replace("{feed}", "payroll") + &query.replace(FEED, "payroll");
        let request = user.http.request(method.parse().unwrap(), gate.url.clone() + &target);
        let request = request.bearer_auth(&user.token).header("cookie", &cookie);
        let json = json.replace("{}", r#"{"comment": ""}"#).replace(r#""""#, r#""x""#);
        let json = json.replace("2026-05-01", "2026-05-31").replace("2000-01-01", "2099-01-01");
        let answer = Answer::to(match path.starts_with("/api/") {
            true => request.body(json),
            false if takes_a_file(path) => request
                .header("content-type", "multipart/form-data; boundary=b")
                .body("--b\r\nContent-Disposition: form-data; name=\"file\"; filename=\"a\"\r\n\r\na\r\n--b--"),
            false => request
                .header("content-type", "application/x-www-form-urlencoded")
                .body("version=1&action=rejection&toml=&tie=t&comment=x"),
        })
        .await;
        assert_no_trace(
            route,
            &answer.text.replace("payroll", if target.contains("payroll") { "" } else { "payroll" }),
        );
        if path.contains("{id}") || target.contains("payroll") {
            assert_eq!(answer.status, 404, "{route}: {}", answer.text);
        } else if is_limited
            && ["/users", "/channels", "/new-feed"].iter().any(|part| path.starts_with(part))
            && method == "GET"
        {
            assert_eq!(answer.status, 403, "{route}");
        }
    }
    for list in
        "arrivals loads reviews quarantines changes answers balances ties rows publications audit/export".split(' ')
    {
        assert_eq!(user.get(&format!("/{list}?feed=payroll")).await.status, 404, "{list}");
    }
    user.apply(&(keyed() + "[[ties]]\nname = 'a'\nto = 'payroll_bank'")).await.assert_refused(404, "no feed");
    assert_eq!(events().await, before);
}

#[test]
fn a_crawl_finds_no_trace_of_another_feed() {
    with_feed(&keyed(), async |gate| crawl(prepare(gate).await).await);
}

#[test]
fn a_crawl_finds_no_trace_of_a_restricted_feed() {
    with_feed(&keyed(), async |gate| crawl(prepare_restricted(gate).await).await);
}

async fn crawl((user, cookie): (User, String)) {
    let routes =
        GRID.iter().filter_map(|(route, _)| route.strip_prefix("GET ")).filter(|path| !path.contains("openapi"));
    let mut unvisited: Vec<String> = routes
        .flat_map(|path| {
            ["2", "3", "5"].map(|id| path.replace("{id}", id).replace("{feed}", FEED) + well_formed(path).0)
        })
        .chain(
            [
                "/?date=2026-05-30",
                "/?date=2026-05-02",
                "/?date=2026-05-31",
                "/calendar?through=2026-05-31",
                "/search?q=item",
                "/search?q=sec",
                "/api/v1/rows?q=item",
                "/totals?from=2026-05-01&to=2026-05-31",
                "/periods/close?from=2026-05-01&to=2026-05-31",
                "/?date=2026-05-31&as_of=2026-06-01T00:00",
                "/ties?state=EXPLAINED",
            ]
            .map(str::to_owned),
        )
        .collect();
    let link = regex::Regex::new(r#"href="(/[^"\#]*)"#).unwrap();
    let mut seen = BTreeSet::new();
    let mut own = 0;
    let number = regex::Regex::new(r"=\d[^&]*").unwrap();
    while let Some(path) = unvisited.pop() {
        // Calendars and pagers lead on for ever, so a link is followed once for each set of parameters.
        let shape = number.replace_all(&path, "").into_owned();
        if path.starts_with("/assets") || path.contains("openapi") || !seen.insert(path.clone()) {
            continue;
        }
        let (status, text) = fetch(&user, &cookie, &path).await;
        assert!(status < 500, "{path}");
        assert_no_trace(&path, &text);
        own += usize::from(text.contains("V1"));
        if seen.insert(shape + "#") {
            let links = link.captures_iter(&text).map(|found| found[1].replace("&amp;", "&"));
            unvisited.extend(links.filter(|link| !link.contains("date=") && !link.contains("through=")));
        }
    }
    assert!(own > 30, "the crawl saw their own vendor on {own} pages");
    assert_eq!(user.get("/totals?from=2026-05-01&to=2026-05-31").await.json["totals"], json!({"USD": "20.50"}));
}

#[test]
fn a_limited_auditors_part_is_verified_against_the_whole() {
    with_feed(&keyed(), async |gate| {
        let (user, _) = prepare(gate).await;
        user.run("audit export -o part.jsonl").await.assert(0, "");
        gate.reviewer.run("audit export -o whole.jsonl").await.assert(0, "");
        user.run("audit verify part.jsonl").await.assert(3, "--part");
        user.run("audit verify whole.jsonl --part part.jsonl").await.assert(0, "every event of vendor_settlement");
        let part = String::from_utf8(user.read("part.jsonl")).unwrap();
        let thinned: Vec<&str> = part.lines().filter(|line| !line.contains("answer_given")).collect();
        for (forged, words) in [(thinned.join("\n"), "is left out"), (part.replace("10.50", "10.60"), "edited")] {
            user.write("forged.jsonl", forged);
            user.run("audit verify whole.jsonl --part forged.jsonl").await.assert(3, words);
        }
    });
}

#[test]
fn a_limited_grant_replaces_a_whole_one() {
    with_feed(KEYLESS, async |gate| {
        let role = gate.cluster.new_role().await;
        gate.apply(&KEYLESS.replace(FEED, "payroll")).await;
        gate.admin(&format!("reporting grant {role}"), "").await.assert(0, "may read");
        gate.admin(&format!("reporting grant {role} --feed {FEED}"), "").await.assert(0, "only the rows of");
        gate.apply(&KEYLESS.replace(FEED, "later")).await;
        let mut reader = gate.database.clone().username(&role).connect().await.unwrap();
        for source in "vendor_settlement vendor_settlement_as_of(now()) payroll payroll_as_of(now()) later \
                       later_as_of(now()) manifest"
            .split(' ')
        {
            let read =
                sqlx::raw_sql(AssertSqlSafe(format!("SELECT * FROM reporting.{source}"))).execute(&mut reader).await;
            assert_eq!(read.is_ok(), source.starts_with(FEED), "{source}");
        }
    });
}
