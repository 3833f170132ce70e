//! The outbox, webhooks and Slack, through real servers.

use std::collections::BTreeSet;

use loadgate_core::access::Role;
use loadgate_fixtures::files::*;
use loadgate_gate::alerts::AlertSettings;
use loadgate_gate::alerts::outbox::Topic;
use nix::sys::signal::Signal;
use serde_json::json;

use crate::harness::{Answer, Gate, Receiver, Server, eventually, with_feed};

const COUNTS: &str = "['counts']";

async fn emptied(gate: &Gate, channel: &str) {
    let waiting = format!("SELECT count(*) FROM loadgate.outbox WHERE channel = '{channel}'");
    eventually("the outbox empties", async || gate.sql(&waiting).await == "0").await;
}

#[test]
fn a_signed_webhook_tells_of_each_change_to_what_counts_and_of_nothing_else() {
    with_feed(KEYLESS, async |gate| {
        let receiver = Receiver::answering(204).await;
        let _server = Server::start(gate, &receiver.webhook("hook", COUNTS)).await;
        gate.pipeline.send_with("dry_run=true", SETTLEMENT).await;
        gate.send(SETTLEMENT).await;
        gate.send(RETRY).await;
        gate.send_and("replacement", CORRECTION).await;
        emptied(gate, "hook").await;

        let change = |load: i64, counts: bool| json!({"load_id": load, "counts": counts, "vendor": "VND-4182", "business_date": "2026-05-30"});
        let bodies = receiver.bodies();
        assert_eq!(receiver.verified_ids().len(), 2);
        assert_eq!(
            (&bodies[0]["type"], &bodies[0]["data"]["changes"]),
            (&json!("counts.changed"), &json!([change(2, true)]))
        );
        assert_eq!(bodies[1]["data"]["changes"], json!([change(2, false), change(4, true)]));
        let listed = gate.pipeline.get(&format!("/changes?after={}", bodies[1]["data"]["after"])).await;
        assert_eq!(listed.json["items"].as_array().unwrap().len(), 2);
    });
}

#[test]
fn a_server_killed_between_commit_and_send_still_delivers() {
    with_feed(KEYLESS, async |gate| {
        let receiver = Receiver::answering(Receiver::HANG).await;
        let mut doomed = Server::start(gate, &receiver.webhook("hook", COUNTS)).await;
        // The first message is caught in flight, and the second waits behind it.
        for date in ["2026-05-01", "2026-05-02"] {
            assert_eq!(doomed.serving(&gate.pipeline).send(day(date, &["1.00"])).await.status, 201);
        }
        eventually("a send is under way", async || receiver.bodies().len() == 1).await;
        doomed.signal(Signal::SIGKILL);
        doomed.process.wait().await.unwrap();

        receiver.answer(200);
        let _successor = Server::start(gate, &receiver.webhook("hook", COUNTS)).await;
        emptied(gate, "hook").await;
        let ids = receiver.verified_ids();
        assert!(ids.len() == 3 && ids[0] == ids[2] && ids[0] != ids[1], "{ids:?}");
    });
}

#[test]
fn two_servers_send_each_message_once_while_dead_endpoints_wait_their_turn() {
    with_feed(KEYLESS, async |gate| {
        let [alive, hanging, refusing] =
            [Receiver::answering(200).await, Receiver::answering(Receiver::HANG).await, Receiver::answering(302).await];
        let config = hanging.webhook("hanging", COUNTS)
            + &refusing.webhook("refusing", COUNTS)
            + &alive.webhook("alive", COUNTS);
        let servers = [Server::start(gate, &config).await, Server::start(gate, &config).await];
        for date in 10..30 {
            servers[date % 2].serving(&gate.pipeline).send(day(&format!("2026-05-{date}"), &["1.00"])).await;
        }
        emptied(gate, "alive").await;
        assert_eq!((alive.bodies().len(), BTreeSet::from_iter(alive.verified_ids()).len()), (20, 20));
        assert_eq!(
            gate.sql("SELECT channel, count(*) FROM loadgate.outbox GROUP BY 1 ORDER BY 1").await,
            "hanging|20\nrefusing|20"
        );

        gate.user("admin", Role::Admin).await;
        let cookie = gate.sign_in("admin").await;
        let page = async || Answer::to(gate.page("/channels", &cookie)).await.text;
        eventually("the page shows the fault", async || page().await.contains("the endpoint answered 302")).await;
        assert!(!(page().await + &servers[0].log() + &servers[1].log()).contains("hidden-path"));
        refusing.answer(200);
        emptied(gate, "refusing").await;
        assert_eq!(BTreeSet::from_iter(refusing.verified_ids()).len(), 20);
    });
}

#[test]
fn slack_gets_an_alert_as_text_that_calls_nobody() {
    with_feed(KEYLESS, async |gate| {
        let slack = Receiver::answering(200).await;
        let config = format!(
            "public_url = 'https://gate.example/'\n[[channel]]\nname = 'slack'\nkind = 'slack'\nurl = '{}'\ntopics = \
             ['alerts']",
            slack.url
        );
        let _server = Server::start(gate, &config).await;
        gate.pipeline.send_with("filename=<!channel>%26%0Ab.csv", day("2026-05-30", &["secret-cell"])).await;
        eventually("the alert arrives", async || !slack.bodies().is_empty()).await;
        assert_eq!(
            slack.bodies()[0]["text"],
            "vendor_settlement: 1 file refused for a bad value\n\
             From an unknown vendor, and not counted; the latest is &lt;!channel&gt;&amp; b.csv. Its page says what is wrong.\n\
             https://gate.example/alerts/1"
        );
    });
}

#[test]
fn the_digest_comes_once_a_morning_by_local_time_with_a_checkpoint_that_verifies() {
    with_feed(KEYLESS, async |gate| {
        let settings: AlertSettings = toml::from_str("digest_at = '07:30'\ntimezone = 'Europe/Berlin'").unwrap();
        gate.service.announce_channel(&loadgate_core::Scope::All, "test", "email", &[Topic::Digest]).await.unwrap();
        gate.set_clock("2037-03-28 06:00Z").await;
        gate.send(day("2037-03-27", &["1250.00"])).await;
        // Berlin's clocks go forward on the 29th.
        for (now, digests) in
            [("28 06:29", "0"), ("28 06:30", "1"), ("28 22:59", "1"), ("29 05:29", "1"), ("29 05:30", "2")]
        {
            gate.set_clock(&format!("2037-03-{now}Z")).await;
            futures_util::future::try_join(gate.service.sweep(&settings), gate.service.sweep(&settings)).await.unwrap();
            assert_eq!(gate.sql("SELECT count(*) FROM loadgate.outbox").await, digests, "{now}");
        }
        let said = gate.sql("SELECT data ->> 'title', data ->> 'text' FROM loadgate.outbox ORDER BY id").await;
        for words in [
            "Friday 27 March 2037: You can rely on",
            "V1 in vendor_settlement: Counted, 1250.00 USD",
            "is not complete",
            "1 file missing",
        ] {
            assert!(said.contains(words), "{words} in {said}");
        }
        gate.reviewer.write("mailed.json", said.lines().next_back().unwrap());
        gate.reviewer.run("audit export -o trail.jsonl").await;
        gate.reviewer.run("audit verify trail.jsonl --checkpoint mailed.json").await.assert(0, "checkpoint vouches");
    });
}

#[test]
fn the_test_command_reports_each_channel_and_no_mistake_prints_a_secret() {
    with_feed(KEYLESS, async |gate| {
        let alive = Receiver::answering(200).await;
        let dead = Receiver::answering(500).await;
        let test = async |config: String, name: &str| {
            gate.engineer.write("c.toml", config);
            let ran = gate.engineer.run(&format!("channel test {name} --config c.toml")).await;
            assert!(
                ![Receiver::SECRET, "hidden-path"].iter().any(|secret| format!("{ran:?}").contains(secret)),
                "{ran:?}"
            );
            ran
        };
        let one = alive.webhook("a", COUNTS);
        let both = alive.webhook("a", COUNTS) + &dead.webhook("b", COUNTS);
        test(both.clone(), "").await.assert(1, "a: sent\nb: not sent: the endpoint answered 500");
        test(both, "a").await.assert(0, "a: sent");
        assert_eq!((alive.verified_ids().len(), &alive.bodies()[0]["type"]), (2, &json!("test")));
        let mistakes = [
            (one.replace("secret =", "secrte ="), "unknown field `secrte`"),
            (one.replace("secret = '", "secret = "), "line 5"),
            (one.replace("http://", ""), "`url` is not an address"),
            (one.replace(Receiver::SECRET, "whsec_c2hvcnQ="), "at least 24 bytes"),
            (one.replace(&format!("'{}'", Receiver::SECRET), "{ env = 'UNSET' }"), "the variable UNSET is not set"),
            (one.repeat(2), "two channels are named a"),
        ];
        for (config, words) in mistakes {
            test(config, "").await.assert(1, words);
        }
    });
}

#[test]
fn a_channel_of_some_feeds_hears_nothing_of_the_others() {
    with_feed(KEYLESS, async |gate| {
        gate.apply(&KEYLESS.replace(FEED, "payroll")).await;
        let receiver = Receiver::answering(200).await;
        let config = receiver.webhook("hook", "['counts', 'alerts']") + "feeds = ['vendor_settlement']";
        let _server = Server::start(gate, &config).await;
        for (feed, file) in [("payroll", SETTLEMENT), ("payroll", "junk"), (FEED, SETTLEMENT), (FEED, "junk")] {
            gate.pipeline
                .request(reqwest::Method::POST, &format!("/feeds/{feed}/arrivals"))
                .body(file)
                .send()
                .await
                .unwrap();
        }
        gate.alerts().await;
        emptied(gate, "hook").await;
        let heard = json!(receiver.bodies()).to_string();
        assert!(
            heard.contains("counts.changed") && heard.contains("alert.opened") && !heard.contains("payroll"),
            "{heard}"
        );
    });
}

#[test]
fn a_channel_that_names_an_unknown_feed_says_so() {
    with_feed(KEYLESS, async |gate| {
        let config = Receiver::answering(204).await.webhook("hook", COUNTS) + "\nfeeds = ['vendor_setlement']";
        let _server = Server::start(gate, &config).await;
        gate.user("admin", Role::Admin).await;
        let page = Answer::to(gate.page("/channels", &gate.sign_in("admin").await)).await.text;
        assert!(page.contains("There is no feed vendor_setlement") && !page.contains("Working"));
    });
}
