//! What a release stored still opens, and what programs were written against still stands.
//! A snapshot here may grow. If a line of one goes or changes, a promise is broken.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use itertools::Itertools;
use loadgate_core::access::Role;
use loadgate_core::audit::{Act, Action, Body, Event};
use loadgate_core::codes::Status;
use loadgate_fixtures::files::*;
use loadgate_gate::Service;
use serde_json::json;
use sqlx::ConnectOptions;
use sqlx::postgres::PgConnectOptions;

use crate::audit::every_change::{leaf_commands, run_every_route};
use crate::harness::{Answer, Gate, PASSWORD, Ran, loadgate, starting_from, url_of, with_feed};
use crate::people::single_sign_on::{person, sign_in};

const EVERY_TYPE: &str = r#"name = "every_type"
columns = [
  { name = "vendor", role = "vendor" }, { name = "day", role = "date" }, { name = "batch", role = "batch" }, { name = "id", role = "key" },
  { name = "amount", role = "amount" }, { name = "currency", role = "currency" }, { name = "at", type = "timestamp" },
  { name = "rate", type = "decimal" }, { name = "units", type = "integer" }, { name = "note" },
]
delivery = { slot = ["vendor", "batch"], split = true }"#;
const EVERY_VALUE: &str = "vendor,day,batch,id,amount,currency,at,rate,units,note
Straße,2026-05-30,b1,1,-0.50,eur,2026-05-30T02:14:00.25+02:00,1.2345,-7,cafe\u{301} a|b\\c
Straße,2026-05-31,b1,2,1250,USD,2026-05-30 02:14:00,,,
";

/// Only the backups of earlier releases hold these.
const BEFORE_ANSWERS: [&str; 11] = [
    "break_explained",
    "delivery_excused",
    "excuse_revoked",
    "gap_confirmed",
    "quarantine_acknowledged",
    "tie_explained",
    "tie_explanation_revoked",
    "vendor_retired",
    "volume_acknowledged",
    "waiver_ended",
    "waiver_granted",
];

fn releases() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/releases")
}

async fn on(database: &PgConnectOptions, command: &str, file: &Path) -> Ran {
    Ran::of(loadgate(command).arg(file).env("DATABASE_URL", url_of(database)), "").await
}

#[test]
fn what_each_release_stored_opens_whole() {
    let files = std::fs::read_dir(releases()).unwrap().map(|entry| entry.unwrap().path());
    let backups: Vec<PathBuf> = files.filter(|path| path.extension().unwrap() == "dump").collect();
    assert!(!backups.is_empty());
    for backup in backups {
        starting_from(
            async |database| on(database, "restore", &backup).await.assert(0, "Restored"),
            async |gate| {
                on(&gate.database, "verify --checkpoint", &backup.with_extension("checkpoint"))
                    .await
                    .assert(0, "all agrees");
                assert_eq!(
                    what_reports_show(gate).await,
                    std::fs::read_to_string(backup.with_extension("reports")).unwrap()
                );
                typed_events_give_the_stored_text(gate).await;
                every_answer_stands(gate).await;
                assert_eq!(gate.post_sign_in("admin", PASSWORD, "").await.status(), 303);
                assert_eq!(sign_in(gate, person("1", "moved@example.com", Role::Engineer)).await, "engineer engineer");
                assert_eq!(send_every_value(gate, EVERY_VALUE.into()).await, "201 DUPLICATE_RETRY/SAME_CONTENT");
            },
        );
    }
}

/// By the trail, which no migration changes.
async fn every_answer_stands(gate: &Gate) {
    let count = "SELECT count(*) FILTER (WHERE action ~ \
                 '_(acknowledged|confirmed|explained|excused|retired|granted|given)$'
                                           AND action NOT IN ('reporting_granted', 'approval_given')),
                        count(*) FILTER (WHERE action ~ '^(answer|excuse|tie_explanation)_revoked|waiver_ended')
                 FROM loadgate.audit_events";
    let kept = "SELECT count(in_force_at), count(revoked_at) FROM loadgate.answers";
    assert_eq!(gate.sql(kept).await, gate.sql(count).await);
    assert_eq!(gate.reviewer.get("/answers").await.status, 200);
    let page = Answer::to(gate.page("/answers/1", &gate.sign_in("reviewer").await)).await;
    assert!(page.text.contains("Answer 1"), "{page:?}");
}

/// The backup of 0.2.0 has that release's own `deliveries`, which is asked before the upgrade, of several past moments.
#[test]
fn deliveries_differ_from_those_of_0_2_0_only_as_meant() {
    let query = "SELECT concat_ws(' ', name, vendor, business_date, 'before', action), concat_ws(' ', state, doubts)
                 FROM loadgate.feeds, (SELECT action, min(at) - interval '1 microsecond' AS at FROM \
                 loadgate.audit_events
                                       WHERE action ~ \
                 'acknowledged|confirmed|explained|excuse|retired|withdrawn|backed_up'
                                       GROUP BY 1) past,
                      loadgate.deliveries(id, '2026-01-01', '2026-08-31', past.at)";
    let ask = async |database: &PgConnectOptions| {
        let lines = sqlx::query_as(query).fetch_all(&mut database.connect().await.unwrap()).await;
        BTreeMap::<String, String>::from_iter(lines.unwrap())
    };
    let before = std::cell::OnceCell::new();
    let restore = async |database: &PgConnectOptions| {
        let mut command = tokio::process::Command::new("pg_restore");
        command.args(["--no-owner", "--no-acl", "--dbname", &url_of(database)]).arg(releases().join("0.2.0.dump"));
        Ran::of(&mut command, "").await.assert(0, "");
        before.set(ask(database).await).unwrap();
    };
    starting_from(restore, async |gate| {
        let (before, now) = (before.get().unwrap(), ask(&gate.database).await);
        assert!(before.len() > 500);
        let days = before.keys().chain(now.keys()).sorted().dedup().filter(|day| before.get(*day) != now.get(*day));
        let said = |line: Option<&String>| line.map_or("nothing".to_owned(), String::clone);
        let kind =
            |day: &String| (day.split(' ').next().unwrap().to_owned(), said(before.get(day)), said(now.get(day)));
        let kinds = days
            .counts_by(kind)
            .into_iter()
            .sorted()
            .map(|((feed, was, is), days)| format!("{feed}, {days} times: {was} → {is}"));
        insta::assert_snapshot!("deliveries", kinds.collect_vec().join("\n"));
    });
}

async fn typed_events_give_the_stored_text(gate: &Gate) {
    for text in gate.sql("SELECT body FROM loadgate.audit_events").await.lines() {
        let body: Body = serde_json::from_str(text).unwrap();
        let mut act = body.event.act().unwrap();
        let before = &body.event.before;
        match &mut act {
            Act::FeedApplied { was, .. } => *was = before["toml"].as_str().map(Into::into),
            Act::EmailChanged { was, .. } => *was = before["email"].as_str().map(Into::into),
            Act::RoleChanged { was, .. } => *was = before["role"].as_str().unwrap().parse().ok(),
            _ => {}
        }
        let event = Event::new(body.event.subject.clone(), &act);
        assert_eq!(serde_json::to_string(&Body { event, ..body }).unwrap(), text);
    }
}

#[test]
fn sql_and_rust_agree_on_statuses() {
    use Status::*;
    with_feed(KEYLESS, async |gate| {
        let storing = Vec::from_iter(Status::ALL.iter().copied().filter(|status| status.stores_rows()));
        for (function, statuses) in [
            ("counts", &[Accepted][..]),
            ("is_pending", &[CorrectionPending]),
            ("may_count", &[Accepted, CorrectionPending]),
            ("is_retry", &[DuplicateRetry]),
            ("is_quarantined", &[Quarantined]),
            ("is_superseded", &[Superseded]),
            ("stores_rows", &storing),
        ] {
            for status in Status::ALL {
                let said = gate.sql(&format!("SELECT loadgate.{function}('{status}')::text")).await;
                assert_eq!(said, statuses.contains(status).to_string(), "{function} of {status}");
            }
        }
    });
}

async fn what_reports_show(gate: &Gate) -> String {
    let queries = [
        "SELECT load_id, feed, vendor, business_date, status, reason, totals, content_fingerprint FROM \
         reporting.manifest ORDER BY 1",
        "SELECT load_id, invoice_number, amount FROM reporting.vendor_settlement ORDER BY 1, 2",
        "SELECT vendor, day, batch, id, amount, currency, at, rate, units, note FROM reporting.every_type ORDER BY id",
        "SELECT review_id, kind, state, makers, decided_by, action FROM reporting.approvals ORDER BY decided_at",
    ];
    gate.sql(&queries.join("; ")).await + "\n"
}

async fn send_every_value(gate: &Gate, file: Vec<u8>) -> String {
    Answer::to(gate.pipeline.request(reqwest::Method::POST, "/feeds/every_type/arrivals").body(file)).await.outcome()
}

/// With `KEEP_RELEASE=1` it leaves this version's files in tests/releases.
#[test]
fn a_backup_holds_every_status_and_action() {
    let folder = tempfile::tempdir().unwrap();
    let keep_in = if std::env::var_os("KEEP_RELEASE").is_some() { releases() } else { folder.path().to_owned() };
    let first = folder.path().join("first.dump");
    let kept = keep_in.join(concat!(env!("CARGO_PKG_VERSION"), ".dump"));
    let first_start = async |database: &PgConnectOptions| {
        Service::new(loadgate_gate::db::open(database.clone()).await.unwrap()).issue_setup_secret().await.unwrap();
    };
    starting_from(first_start, async |gate| {
        gate.apply(&keyed()).await;
        run_every_route(gate).await;
        do_all_else(gate).await;
        on(&gate.database, "backup", &first).await.assert(0, "Wrote");
    });
    starting_from(
        async |database| on(database, "restore", &first).await.assert(0, "Restored"),
        async |gate| {
            gate.service.note_backup(&first).await.unwrap();
            assert!(gate.service.resume_as_operator().await.unwrap());
            on(&gate.database, "backup", &kept).await.assert(0, "Wrote");
            let all = async |query: &str| gate.sql(query).await.lines().map(str::to_owned).collect::<BTreeSet<_>>();
            assert_eq!(
                all("SELECT status FROM reporting.manifest").await,
                Status::ALL.iter().map(Status::to_string).collect()
            );
            let actions = all("SELECT action FROM loadgate.audit_events").await;
            assert_eq!(
                Vec::from_iter(
                    Action::ALL
                        .iter()
                        .map(|action| action.as_str())
                        .filter(|action| !actions.contains(*action))
                        .sorted()
                ),
                BEFORE_ANSWERS
            );
            let last_kept = "SELECT json_build_object('seq', seq, 'hash', hash) FROM loadgate.audit_events ORDER BY \
                             seq DESC OFFSET 1 LIMIT 1";
            std::fs::write(kept.with_extension("checkpoint"), gate.sql(last_kept).await + "\n").unwrap();
            std::fs::write(kept.with_extension("reports"), what_reports_show(gate).await).unwrap();
        },
    );
}

async fn do_all_else(gate: &Gate) {
    gate.apply(&growing().replace(FEED, "snapshots")).await;
    for amounts in [&["1.00"][..], &["2.00"], &["2.00", "3.00"]] {
        Answer::to(
            gate.pipeline.request(reqwest::Method::POST, "/feeds/snapshots/arrivals").body(day("2026-05-01", amounts)),
        )
        .await;
    }
    for amount in ["n/a", "4.00"] {
        gate.pipeline.send_to("snapshots", day("2026-05-02", &["1.00", amount])).await;
    }
    gate.apply(&increments().replace(FEED, "pieces")).await;
    let send = async |file: String| {
        Answer::to(gate.pipeline.request(reqwest::Method::POST, "/feeds/pieces/arrivals").body(file)).await
    };
    for (date, amount) in [("01", "90"), ("08", "90"), ("15", "90"), ("22", "90"), ("29", "1"), ("30", "1")] {
        send(keyed_day(&format!("2026-05-{date}"), &[(date, amount), (&format!("{date}b"), amount)])).await;
    }
    send(in_may(&[(30, "30", "1"), (30, "new", "5")])).await;
    gate.reviewer.decide(send(in_may(&[(30, "30", "2")])).await.review_id(), "update").await;

    let held = increments().replace(FEED, "pieces") + "[review]\nhold_changes = true\n";
    gate.apply(&held).await;
    let proposed = gate.engineer.apply(&(held + "two_approvers_above = '5'")).await;
    assert_eq!(gate.reviewer.decide(proposed.json["review_id"].as_i64().unwrap(), "replacement").await.status, 200);

    crate::intake::decrypting::decrypt_one(gate).await;
    gate.apply(EVERY_TYPE).await;
    let forms = [EVERY_VALUE.into(), gzip(EVERY_VALUE), zip(&[("a.csv", EVERY_VALUE.as_bytes())])];
    for file in forms {
        assert!(send_every_value(gate, file).await.starts_with("201"));
    }

    let admin = gate.user("admin", Role::Admin).await;
    let said = json!({"comment": "x"});
    let file = |key: &str, amount: &str| keyed_day("2026-08-03", &[(key, amount)]);
    let first = gate.pipeline.send(xlsx(&[("a", &file("a", "1.50"))])).await.load()["id"].clone();
    let lapsing =
        gate.engineer.post(&format!("/loads/{first}/withdraw"), said.clone()).await.json["id"].as_i64().unwrap();
    assert_eq!(gate.engineer.decide(lapsing, "replacement").await.status, 403);
    gate.send_and("replacement", file("a", "2.50")).await;
    let added = gate.pipeline.send(file("b", "3.50")).await;
    gate.reviewer.decide(added.review_id(), "addition").await;
    let days = json!({"from": "2026-08-03", "to": "2026-08-03", "despite": true, "comment": "x"});
    let period = gate.reviewer.post("/feeds/vendor_settlement/periods", days).await.json["id"].clone();
    let withdrawal = gate.engineer.post(&format!("/loads/{}/withdraw", added.load()["id"]), said.clone()).await;
    let reopening = gate.engineer.post(&format!("/periods/{period}/reopen"), said).await;
    for (user, review) in [(&gate.reviewer, &withdrawal), (&admin, &withdrawal), (&admin, &reopening)] {
        let approved = user.post(&format!("/reviews/{}/approve", review.json["id"]), json!({"version": 1})).await;
        assert_eq!(approved.status, 200, "{}", approved.text);
    }
    gate.send(file("a", "4.50")).await;
    gate.send(file("a", "5.50")).await;

    gate.pipeline.send_to("snapshots", lines(&[("2026-06-09", "7.00", "for Ann Smith")])).await;
    crate::sensitive::erase_text(gate, "Ann Smith").await;

    gate.post_sign_in("admin", "a wrong guess", "").await;
    let commands = [
        "user email engineer dana@example.com",
        "user unlink engineer",
        "user role new reviewer",
        "token revoke admin",
        "user feeds new pieces",
        "user disable new",
        "user enable new",
        "reporting grant loadgate",
        "verify",
        &format!("publish --to {}", gate.pipeline.folder.display()),
    ];
    for command in commands {
        gate.admin(command, "").await.assert(0, "");
    }
    assert_eq!(sign_in(gate, person("1", "dana@example.com", Role::Engineer)).await, "engineer engineer");
}

#[test]
fn the_api_and_the_reporting_views_keep_their_shape() {
    with_feed(KEYLESS, async |gate| {
        insta::assert_snapshot!("openapi", format!("{:#}", gate.pipeline.get("/openapi.json").await.json));
        let columns = "SELECT table_name || '.' || column_name || ' ' || udt_name FROM information_schema.columns
                       WHERE table_schema = 'reporting' ORDER BY table_name, ordinal_position;
                       SELECT oid::regprocedure || ' ' || pg_get_function_result(oid) FROM pg_proc WHERE pronamespace \
                       = 'reporting'::regnamespace";
        insta::assert_snapshot!("reporting", gate.sql(columns).await);
    });
}

#[test]
fn the_api_document_is_whole_and_spells_codes_as_answers_do() {
    with_feed(KEYLESS, async |gate| {
        gate.send(SETTLEMENT).await;
        let arrival = gate.pipeline.send(CORRECTION).await;
        let document = gate.pipeline.get("/openapi.json").await.json;
        for (path, item) in document["paths"].as_object().unwrap() {
            for operation in item.as_object().unwrap().values() {
                let declared =
                    operation["parameters"].as_array().into_iter().flatten().filter(|one| one["in"] == "path");
                assert_eq!(declared.count(), path.matches('{').count(), "{path}");
                let mut answers = operation["responses"].as_object().unwrap().values();
                assert!(answers.all(|answer| answer["description"].is_string()), "{path}");
            }
        }
        let schemas = &document["components"]["schemas"];
        for (schema, code) in [("Status", &arrival.load()["status"]), ("Origin", &arrival.json["origin"])] {
            assert!(schemas[schema]["enum"].as_array().unwrap().contains(code), "{code} in {}", schemas[schema]);
        }
    });
}

#[tokio::test]
async fn the_command_line_keeps_its_shape() {
    let mut help = Ran::of(&mut loadgate("--help"), "").await.stdout;
    for command in leaf_commands().await {
        let own = Ran::of(&mut loadgate(&format!("{command} -h")), "").await.stdout;
        let is_everywhere = |line: &&str| {
            line.is_empty()
                || ["--json", "--data-dir", "--help", "Options:", "Arguments:"]
                    .iter()
                    .any(|option| line.contains(option))
        };
        help.extend(
            ["\n"].into_iter().chain(own.lines().filter(|line| !is_everywhere(line)).flat_map(|line| [line, "\n"])),
        );
    }
    insta::assert_snapshot!("help", help);
    Ran::of(&mut loadgate("--version"), "").await.assert(0, env!("CARGO_PKG_VERSION"));

    let script = Ran::of(&mut loadgate("completions bash"), "").await.stdout;
    let ask = r#"COMP_WORDS=(loadgate review ap); COMP_CWORD=2; _loadgate loadgate ap review; echo "${COMPREPLY[*]}""#;
    assert_eq!(Ran::of(&mut tokio::process::Command::new("bash"), &(script + ask)).await.stdout, "approve\n");
}
