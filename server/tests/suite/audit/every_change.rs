//! Every route and every command is run, and none may change the database without an event.

use std::collections::BTreeSet;

use loadgate_core::access::Role;
use loadgate_fixtures::bank::{bank_feed, mt940};
use loadgate_fixtures::files::*;

use crate::harness::{Answer, Gate, PASSWORD, Ran, loadgate, with_feed};
use crate::people::access::well_formed;

/// They hold nothing that is a matter of record.
const UNRECORDED: &str = "'sessions', 'sent_forms', 'sign_in_attempts', 'audit_events', 'audit_head', 'tie_bases', \
                          'tie_items', 'tie_days', 'token_uses'";

/// They run until they are stopped, and change things only as the others do.
const SERVERS: [&str; 2] = ["serve", "demo"];

const WAIVER: &str = r#"{"vendor": "V1", "until": "2999-01-01", "comment": "x"}"#;
const PLEA: &str = r#"{"vendor": "V1", "from": "2026-07-01", "comment": "x"}"#;
const ADJUSTMENT: &str = r#"{"comment": "x", "rows": [
    {"vendor_id": "V1", "settlement_date": "2026-04-01", "invoice_number": "A", "amount": "1", "currency_code": "USD"}]}"#;
const ADJUSTMENT_FORM: &str = "comment=x&cell_vendor_id=V1&cell_settlement_date=2026-04-02&cell_invoice_number=B&\
                               cell_amount=1&cell_currency_code=USD";
const SAID: &str = r#"{"comment": "x"}"#;

/// In order: a route with the id that it takes, its body, and an event that it must write. A file is `@` and its amount.
#[rustfmt::skip]
const ROUTES: &[(&str, &str, &str)] = &[
    ("PUT /api/v1/feeds/{feed}", "@feed", "feed_applied"),
    ("POST /api/v1/feeds/{feed}/backfills", "@1.00", "arrival_received"),
    ("POST /api/v1/feeds/{feed}/arrivals", "@n/a", "arrival_received"),
    ("POST /api/v1/arrivals/{id}/reopen 18", SAID, "arrival_reopened"),
    ("POST /api/v1/arrivals/{id}/acknowledge 18", SAID, "answer_given"),
    ("POST /api/v1/reviews/{id}/comments 1", SAID, "review_commented"),
    ("POST /api/v1/reviews/{id}/reject 1", SAID, "review_rejected"),
    ("POST /api/v1/reviews/{id}/approve 2", r#"{"version": 1}"#, "review_approved"),
    ("POST /api/v1/loads/{id}/withdraw 1", SAID, "review_opened"),
    ("POST /api/v1/feeds/{feed}/waivers", WAIVER, "answer_given"),
    ("POST /api/v1/feeds/{feed}/waivers/end", r#"{"vendor": "V1"}"#, "answer_revoked"),
    ("POST /api/v1/feeds/{feed}/periods", r#"{"from": "2020-01-01", "to": "2020-01-01"}"#, "period_closed"),
    ("POST /api/v1/periods/{id}/reopen 1", SAID, "review_opened"),
    ("POST /api/v1/feeds/{feed}/excuses", PLEA, "answer_given"),
    ("POST /api/v1/feeds/{feed}/retirements", PLEA, "answer_given"),
    ("POST /api/v1/excuses/{id}/revoke 3", SAID, "answer_revoked"),
    ("POST /api/v1/loads/{id}/acknowledge 106", SAID, "answer_given"),
    ("POST /api/v1/loads/{id}/confirm 108", SAID, "answer_given"),
    ("POST /api/v1/loads/{id}/explain-break 202", SAID, "answer_given"),
    ("POST /api/v1/ties/explanations", r#"{"items": ["@item"], "comment": "x"}"#, "answer_given"),
    ("POST /ties", "item=@item&comment=x", "answer_given"),
    ("POST /api/v1/ties/explanations/{id}/revoke 8", SAID, "answer_revoked"),
    // Refused, for its one side. `ties` has it act.
    ("POST /api/v1/ties/matches", r#"{"items": ["@item"], "comment": "x"}"#, ""),
    ("POST /api/v1/answers", r#"{"items": ["@item"], "comment": "x"}"#, "answer_given"),
    ("POST /api/v1/answers/{id}/revoke 9", SAID, "answer_revoked"),
    ("POST /open", "item=@item&comment=x", "answer_given"),
    ("POST /answers", "kind=VOLUME&feed=vendor_settlement&from=2026-07-01&to=2026-07-01&comment=x", "answer_given"),
    ("POST /answers/{id} 10", "comment=x", "answer_revoked"),
    ("POST /calendar/day", "to=2026-07-01&comment=x", "answer_given"),
    ("POST /upload", "@n/b", "arrival_received"),
    ("POST /arrivals/{id}/reopen 19", "comment=x", "arrival_reopened"),
    ("POST /reviews/{id} 3", "version=1&action=replacement", "review_approved"),
    ("POST /loads/{id}/withdraw 2", "comment=x", "review_opened"),
    ("POST /api/v1/closes", r#"{"from": "2020-02-01", "to": "2020-02-01"}"#, "period_closed"),
    ("POST /periods/close", "from=2020-02-02&to=2020-02-02&version=@version", "period_closed"),
    ("POST /periods/{id}/reopen 2", "comment=x", "review_opened"),
    ("POST /api/v1/reviews/{id}/attachments", "@1.00", "file_attached"),
    ("POST /reviews/{id}/attachments", "@2.00", "file_attached"),
    ("POST /api/v1/answers/{id}/attachments", "@1.00", "file_attached"),
    ("POST /answers/{id}/attachments", "@2.00", "file_attached"),
    ("POST /api/v1/closes/{id}/attachments", "@1.00", "file_attached"),
    ("POST /closes/{id}/attachments", "@2.00", "file_attached"),
    ("GET /closes/{id}/pack", "", "close_exported"),
    ("POST /api/v1/feeds/{feed}/adjustments", ADJUSTMENT, "review_opened"),
    ("POST /feeds/{feed}/adjust", ADJUSTMENT_FORM, "review_opened"),
    // With nothing to act on. `mending` has them act.
    ("POST /api/v1/reviews/decisions", r#"{"reviews": [{"id": 1, "version": 1}], "approve": true}"#, ""),
    ("POST /reviews/several", "action=approve&review=1+1+replacement", ""),
    ("POST /api/v1/feeds/{feed}/rereading", SAID, ""),
    ("POST /feeds/{feed}/reread", "comment=x", ""),
    ("POST /api/v1/quarantines/clear", SAID, ""),
    ("POST /api/v1/resume", "", ""),
    ("POST /resume", "", ""),
    ("POST /api/v1/arrivals/{id}/mend", "{}", ""),
    ("POST /arrivals/{id}/mend", "action=save", ""),
    ("POST /api/v1/arrivals/{id}/erase 18", SAID, "review_opened"),
    ("POST /arrivals/{id}/erase 19", "comment=x", "review_opened"),
    ("POST /api/v1/erasures", r#"{"text": "item", "comment": "x"}"#, "review_opened"),
    ("POST /erase", "text=n/b&comment=x", "review_opened"),
    ("POST /feeds/{feed}/waivers", "vendor=V1&until=2999-01-01&comment=x", "answer_given"),
    ("POST /feeds/{feed}/waivers/end", "vendor=V1", "answer_revoked"),
    ("POST /feeds/{feed}/edit", "version=2&toml=@feed", "feed_applied"),
    ("POST /feeds/{feed}/tie", "version=3&name=t&to=editions&within_days=1", "feed_applied"),
    ("POST /feeds/{feed}/fee", "tie=t&currency=USD&fixed=6.00", "feed_applied"),
    ("POST /api/v1/feed-trials", r#"{"feeds": []}"#, ""),
    ("POST /api/v1/feeds/{feed}/archive", SAID, "feed_archived"),
    ("POST /api/v1/feeds/{feed}/unarchive", SAID, "feed_unarchived"),
    ("POST /feeds/{feed}/archive", "comment=x", "feed_archived"),
    ("POST /api/v1/feeds/{feed}/unarchive", SAID, "feed_unarchived"),
    ("POST /new-feed", "@1.00", "feed_sampled"),
    ("POST /new-feed/draft", "action=save&name=drafted&seen=@seen", "feed_applied"),
    ("POST /new-feed/fixed", "name=unmarked", ""),
    ("POST /new-feed/text", "toml=name='typed'%0Acolumns=[{name='d',role='date'},{name='a',role='amount'}]", "feed_applied"),
    ("POST /users", "name=new&role=auditor&password=a+long+password", "user_added"),
    ("POST /users/{name}", "action=token", "token_created"),
    ("POST /account", "action=zone&zone=Europe/Berlin", "time_zone_changed"),
    ("POST /sign-out", "", "signed_out"),
    ("POST /sign-in", "name=admin&password=correct+horse+battery", "signed_in"),
    // Spent, since there are users. The browser tests take it through.
    ("POST /setup", "secret=x", ""),
];

/// In order: a command, its arguments, and an event that it must write.
#[rustfmt::skip]
const COMMANDS: &[(&str, &str, &str)] = &[
    ("fingerprint", "--feed feed.toml a.csv", ""),
    ("diff", "--feed feed.toml a.csv a.csv", ""),
    ("feed init", "a.csv", ""),
    ("feed apply", "feed.toml --dry-run", ""),
    ("feed apply", "feed.toml", "feed_applied"),
    ("feed list", "", ""),
    ("feed get", "vendor_settlement", ""),
    ("feed archive", "editions", "feed_archived"),
    ("feed archive", "editions --undo", "feed_unarchived"),
    ("backfill", "vendor_settlement a.csv --group-by description", "arrival_received"),
    ("submit", "vendor_settlement feed.toml", "arrival_received"),
    ("check", "vendor_settlement --date 2026-05-01", ""),
    ("reopen", "18 --comment x", "arrival_reopened"),
    ("quarantine list", "", ""),
    ("quarantine letter", "18", ""),
    ("feed mend", "18", ""),
    ("quarantine acknowledge", "18 --comment x", "answer_given"),
    ("waiver grant", "vendor_settlement --vendor V1 --until 2999-01-01 --comment x", "answer_given"),
    ("waiver list", "vendor_settlement", ""),
    ("waiver end", "vendor_settlement --vendor V1", "answer_revoked"),
    ("review list", "", ""),
    ("review show", "1", ""),
    ("review comment", "1 --comment x", "review_commented"),
    ("review reject", "1 --comment x", "review_rejected"),
    ("review approve", "2 --version 1", "review_approved"),
    ("withdraw", "1 --comment x", "review_opened"),
    ("period close", "vendor_settlement --from 2020-01-01 --to 2020-01-01", "period_closed"),
    ("period close", "--all --from 2020-02-01 --to 2020-02-01", "period_closed"),
    ("attach", "close 1 a.csv", "file_attached"),
    ("period pack", "1", "close_exported"),
    ("totals", "--from 2026-05-01 --to 2026-05-31 -o may.xlsx", "totals_exported"),
    ("find", "item", ""),
    ("review several", "3:1 --approve", "review_approved"),
    ("adjust", "vendor_settlement vendor_id=V1 settlement_date=2026-04-01 invoice_number=A amount=1 currency_code=USD --comment x", "review_opened"),
    ("feed reread", "vendor_settlement --from 2026-05-01 --to 2026-05-31 --dry-run", ""),
    ("quarantine clear", "", ""),
    ("erase file", "18 --comment x", "review_opened"),
    ("erase text", "--comment x", ""),
    ("erase cards", "--dry-run", ""),
    ("period list", "", ""),
    ("period reopen", "1 --comment x", "review_opened"),
    ("delivery list", "vendor_settlement --from 2026-05-01 --to 2026-05-31", ""),
    ("delivery excuse", "vendor_settlement --vendor V1 --date 2026-07-01 --comment x", "answer_given"),
    ("delivery retire", "vendor_settlement --vendor V1 --from 2026-07-01 --comment x", "answer_given"),
    ("delivery excuses", "vendor_settlement", ""),
    ("delivery revoke", "3 --comment x", "answer_revoked"),
    ("delivery confirm", "108 --comment x", "answer_given"),
    ("balance list", "", ""),
    ("balance explain", "202 --comment x", "answer_given"),
    ("tie list", "", ""),
    ("tie match", "@item --comment x", ""),
    ("tie explain", "@item --comment x", "answer_given"),
    ("tie revoke", "7 --comment x", "answer_revoked"),
    ("open", "", ""),
    ("answer", "@item --comment x", "answer_given"),
    ("answer ahead", "vendor_settlement --kind VOLUME --from 2026-07-01 --comment x", "answer_given"),
    ("answer list", "", ""),
    ("answer revoke", "8 --comment x", "answer_revoked"),
    ("inbox test", "--config feed.toml", ""),
    ("inbox list", "", ""),
    ("publish", "--to lake --verify", "manifest_published"),
    ("warehouse sql", "vendor_settlement --dialect spark --from lake", ""),
    ("waiver held", "vendor_settlement", ""),
    ("alert list", "", ""),
    ("alert acknowledge", "106 --comment x", "answer_given"),
    ("channel test", "--config feed.toml", ""),
    ("audit export", "-o trail.jsonl", "audit_exported"),
    ("audit verify", "trail.jsonl", ""),
    ("audit checkpoint", "", ""),
    ("audit pack", "vendor_settlement --from 2026-05-01 --to 2026-05-31", "evidence_exported"),
    ("manifest export", "", "manifest_exported"),
    ("user add", "new --role auditor", "user_added"),
    ("user password", "new --password-stdin", "password_changed"),
    ("user role", "new reviewer", "role_changed"),
    ("user email", "new new@example.com", "email_changed"),
    ("user unlink", "new", "identity_unlinked"),
    ("user list", "", ""),
    ("token create", "new", "token_created"),
    ("token list", "", ""),
    ("token revoke", "new", "token_revoked"),
    ("user feeds", "new vendor_settlement", "feeds_limited"),
    ("user disable", "new", "user_disabled"),
    ("user enable", "new", "user_enabled"),
    ("reporting grant", "loadgate", "reporting_granted"),
    ("verify", "", "database_verified"),
    ("backup", "backup.dump", "database_backed_up"),
    // Refused, since the database is not empty.
    ("restore", "backup.dump", ""),
    ("resume", "", ""),
    ("completions", "bash", ""),
    ("migrate", "", ""),
    ("database-url", "", ""),
];

/// Arrivals 1 to 16, with open reviews 1 to 3. Loads 1 and 2 count, 105 and 106 are of unusual volume, and a later
/// file leaves out 108 and 109. The balances break at 202 and 203.
async fn prepare(gate: &Gate) {
    gate.send(file("2026-05-09", "1.00")).await;
    for date in ["2026-05-01", "2026-05-02", "2026-05-03"] {
        gate.send(file(date, "1.00")).await;
        gate.send(file(date, "2.00")).await;
    }
    gate.sql("SELECT setval('loadgate.loads_id_seq', 100)").await;
    for (date, amount) in
        [("01-05", "1"), ("01-12", "1"), ("01-19", "1"), ("01-26", "1"), ("02-02", "9"), ("02-09", "9")]
    {
        gate.send(file(&format!("2026-{date}"), amount)).await;
    }
    let other = with_delivery(&keyed().replace(FEED, "editions"), "split = true");
    gate.apply(&other).await;
    let edition = |days: &[u8]| {
        file("2026-03-01", "1")
            + &days.iter().map(|day| format!("V1,2026-03-0{day},{day},1,USD,x\n")).collect::<String>()
    };
    for days in [&[2, 3, 4][..], &[4]] {
        Answer::to(gate.pipeline.request(reqwest::Method::POST, "/feeds/editions/arrivals").body(edition(days))).await;
    }
    gate.sql("SELECT setval('loadgate.loads_id_seq', 200)").await;
    gate.apply(&bank_feed().replace(FEED, "bank")).await;
    let statements = [1, 2, 3].map(|day| mt940(day, 0, &[(day, 5, "x")])).concat();
    Answer::to(gate.pipeline.request(reqwest::Method::POST, "/feeds/bank/arrivals").body(statements)).await;
    gate.apply(&(other + "[[ties]]\nname = 'payouts'\nto = 'bank'")).await;
}

async fn open_tie_item(gate: &Gate) -> String {
    gate.service.refresh_ties().await.unwrap();
    gate.sql("SELECT min(id) FROM loadgate.tie_items WHERE state = 'UNEXPECTED'").await
}

fn file(date: &str, amount: &str) -> String {
    keyed_day(date, &[(date, amount)])
}

async fn assert_recorded(gate: &Gate, what: &str, event: &str, act: impl Future<Output = String>) {
    let contents = format!(
        "SELECT md5(string_agg(query_to_xml(format('SELECT t::text FROM %I.%I t ORDER BY 1', schemaname, tablename), \
         true, true, '')::text, '' ORDER BY tablename))
         FROM pg_tables WHERE starts_with(schemaname, 'loadgate') AND NOT starts_with(tablename, 'kept_')
           AND tablename NOT IN ({UNRECORDED})"
    );
    let before = gate.sql(&contents).await;
    let head = gate.sql("SELECT seq FROM loadgate.audit_head").await;
    let answer = act.await;
    let events = gate.sql(&format!("SELECT action FROM loadgate.audit_events WHERE seq > {head}")).await;
    assert!(events.contains(event), "{what} wrote no {event}: {answer}");
    assert!(!events.is_empty() || gate.sql(&contents).await == before, "{what} changed something, and wrote no event");
}

fn routes() -> impl Iterator<Item = String> {
    loadgate::http::routes().into_iter().map(|(method, path)| format!("{method} {path}"))
}

#[test]
fn no_route_changes_anything_without_an_event() {
    let changing = routes().filter(|route| !route.starts_with("GET"));
    let listed = ROUTES.iter().map(|(route, ..)| route.trim_end_matches(char::is_numeric).trim_end().to_owned());
    assert_eq!(
        BTreeSet::from_iter(changing),
        listed.filter(|route| !route.starts_with("GET")).collect(),
        "each route that is not a GET needs a line in ROUTES"
    );

    with_feed(&keyed(), run_every_route);
}

pub async fn run_every_route(gate: &Gate) {
    let reading: Vec<String> = routes().filter(|route| route.starts_with("GET")).collect();
    prepare(gate).await;
    let (admin, cookie) = (gate.user("admin", Role::Admin).await, gate.sign_in("admin").await);
    for (route, body, event) in reading.iter().map(|route| (route.as_str(), "", "")).chain(ROUTES.iter().copied()) {
        let [method, path, id, ..] = route.split(' ').chain(["1"]).collect::<Vec<_>>()[..] else { unreachable!() };
        let url = gate.url.clone() + &path.replace("{id}", id).replace("{feed}", FEED).replace("{name}", "pipeline");
        let url = url + &well_formed(path).0.replace("group_by=file", "group_by=description");
        let request =
            admin.http.request(method.parse().unwrap(), url).bearer_auth(&admin.token).header("cookie", &cookie);
        let request = match (body.strip_prefix('@'), path.starts_with("/api/")) {
            (Some("feed"), _) => request.body(keyed() + "# changed"),
            (Some(amount), true) => request.body(file("2026-06-01", amount)),
            (Some(amount), false) => request.header("content-type", "multipart/form-data; boundary=b").body(format!(
                "--b\r\nContent-Disposition: form-data; name=\"feed\"\r\n\r\n{FEED}\r\n--b\r\nContent-Disposition: \
                 form-data; name=\"file\"; filename=\"a.csv\"\r\n\r\n{}\r\n--b--",
                file("2026-06-01", amount)
            )),
            (None, _) => {
                let checklist = admin.get("/checklist?from=2020-02-02&to=2020-02-02").await.json;
                let body = body.replace("@version", checklist["version"].as_str().unwrap());
                let draft = Answer::to(gate.page("/new-feed/draft", &cookie)).await.text;
                let seen = draft.split_once(r#"name="seen" value=""#).map_or("", |(_, rest)| &rest[..64]);
                request.header("content-type", "application/x-www-form-urlencoded").body(
                    body.replace("@feed", &keyed()).replace("@seen", seen).replace("@item", &open_tie_item(gate).await),
                )
            }
        };
        assert_recorded(gate, route, event, async { Answer::to(request).await.text }).await;
    }
}

pub async fn leaf_commands() -> BTreeSet<String> {
    let mut unvisited = vec![String::new()];
    let mut leaves = BTreeSet::new();
    while let Some(command) = unvisited.pop() {
        let help = Ran::of(&mut loadgate(&format!("{command} --help")), "").await.stdout;
        let list = help.split_once("Commands:\n").map_or("", |(_, list)| list);
        if list.is_empty() || help.contains("Arguments:") {
            leaves.insert(command.trim().to_owned());
        }
        let names = list.lines().map_while(|line| line.split_whitespace().next()).filter(|name| *name != "help");
        unvisited.extend(names.map(|name| format!("{command} {name}")));
    }
    leaves
}

#[test]
fn no_command_changes_anything_without_an_event() {
    with_feed(&keyed(), async |gate| {
        let listed = COMMANDS.iter().map(|(command, ..)| *command).chain(SERVERS).map(str::to_owned);
        assert_eq!(leaf_commands().await, listed.collect(), "each command needs a line in COMMANDS");
        prepare(gate).await;
        gate.engineer.write("feed.toml", keyed() + "# changed");
        gate.engineer.write("a.csv", file("2026-06-01", "1.00"));
        for (command, arguments, event) in COMMANDS {
            let arguments = arguments.replace("@item", &open_tie_item(gate).await);
            let mut process = gate.engineer.command(&format!("{command} {arguments}"));
            let stdin = if arguments.contains("stdin") { PASSWORD } else { "" };
            let act = async {
                let ran = Ran::of(process.env("DATABASE_URL", gate.database_url()), stdin).await;
                assert_ne!(ran.exit, 2, "{ran:?}");
                ran.stderr
            };
            assert_recorded(gate, command, event, act).await;
        }
    });
}
