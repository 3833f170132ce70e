//! `people::limited` takes a restricted feed through every route.

use loadgate_core::{Role, Scope};
use loadgate_fixtures::files::*;
use loadgate_gate::alerts::outbox::Topic;
use sqlx::{AssertSqlSafe, ConnectOptions};

use crate::harness::{Gate, Server, eventually, with_feed};

fn payroll(is_restricted: bool) -> String {
    format!("restricted = {is_restricted}\n{}", KEYLESS.replace(FEED, "payroll"))
}

async fn with_both(gate: &Gate) {
    gate.apply(&payroll(false)).await;
    for feed in [FEED, "payroll"] {
        gate.pipeline.send_to(feed, SETTLEMENT).await;
    }
}

#[test]
fn only_those_who_are_given_it_by_name_see_it_and_they_need_list_no_other() {
    with_feed(KEYLESS, async |gate| {
        assert_eq!(gate.engineer.apply(&payroll(true)).await.json["is_hidden"], true);
        assert_eq!(gate.pipeline.send_to("payroll", SETTLEMENT).await.status, 404);
        gate.engineer.apply(&payroll(false)).await.assert_refused(404, "no feed");
        gate.apply(&KEYLESS.replace(FEED, "later")).await;
        gate.admin("user add root --role admin --feed * payroll", "").await.assert(0, "Added");
        let root = gate.user("root", Role::Admin).await;
        assert_eq!(root.send_to("payroll", SETTLEMENT).await.status, 201);
        for (user, count) in [(&gate.engineer, 2), (&root, 3)] {
            assert_eq!(user.get("/feeds").await.json["items"].as_array().unwrap().len(), count);
        }
        root.run("audit export -o trail.jsonl").await.assert(0, "");
        root.run("audit verify trail.jsonl").await.assert(0, "");
        assert_eq!(root.apply(&payroll(false)).await.status, 200);
        assert_eq!(gate.pipeline.get("/arrivals/1").await.status, 200);
        assert!(gate.alerts().await.contains("CONTROL_WEAKENED"));
    });
}

#[test]
fn shared_views_leave_it_out_unless_it_is_named() {
    with_feed(KEYLESS, async |gate| {
        let [all, named] = [gate.cluster.new_role().await, gate.cluster.new_role().await];
        with_both(gate).await;
        gate.admin(&format!("reporting grant {all}"), "").await.assert(0, "may read");
        gate.admin(&format!("reporting grant {named} --feed * payroll"), "")
            .await
            .assert(0, "restricted feeds payroll");
        let sees = async |role: &str| {
            let mut reader = gate.database.clone().username(role).connect().await.unwrap();
            let shared = ["manifest", "daily_totals", "deliveries", "open_items"]
                .map(|view| format!("{view} WHERE feed = 'payroll'"));
            let mut seen = Vec::new();
            for source in shared.into_iter().chain(["payroll".to_owned(), "payroll_as_of(now())".to_owned()]) {
                let rows = sqlx::raw_sql(AssertSqlSafe(format!("SELECT FROM reporting.{source}")))
                    .fetch_all(&mut reader)
                    .await;
                seen.push(rows.is_ok_and(|rows| !rows.is_empty()));
            }
            seen
        };
        assert_eq!(sees(&all).await, [true; 6]);
        gate.admin("user feeds engineer * payroll", "").await.assert(0, "");
        gate.apply(&payroll(true)).await;
        assert_eq!([sees(&all).await, sees(&named).await], [[false; 6], [true; 6]]);
        gate.admin(&format!("reporting grant {all}"), "").await.assert(0, "may read");
        assert_eq!(sees(&all).await, [false; 6]);
        assert_eq!(gate.sql("SELECT DISTINCT feed FROM reporting.manifest").await, FEED);
        gate.apply(&payroll(false)).await;
        assert_eq!(sees(&all).await, [true; 6]);
    });
}

#[test]
fn copies_and_channels_leave_it_out_unless_it_is_named() {
    with_feed(KEYLESS, async |gate| {
        with_both(gate).await;
        let copies = "[[publish]]\nname = 'all'\nto = 'all'\n[[publish]]\nname = 'named'\nto = 'named'\nfeeds = ['*', \
                      'payroll']";
        let _server = Server::start(gate, copies).await;
        let has = |copy: &str, feed: &str| {
            std::fs::read_dir(gate.pipeline.folder.join(copy).join(feed).join("rows"))
                .is_ok_and(|parts| parts.count() > 0)
        };
        eventually("both are published", async || has("all", "payroll") && has("named", "payroll")).await;
        gate.apply(&payroll(true)).await;
        eventually("it is taken out", async || !has("all", "payroll")).await;
        gate.admin(&format!("publish --to {}", gate.pipeline.folder.join("once").display()), "").await.assert(0, "");
        assert_eq!([has("named", "payroll"), has("once", FEED), has("once", "payroll")], [true, true, false]);

        gate.admin("user feeds pipeline payroll", "").await.assert(0, "");
        for (name, feeds) in [("everyone", Scope::All), ("hr", Scope::one("payroll"))] {
            gate.service.announce_channel(&feeds, name, "webhook", &[Topic::Alerts]).await.unwrap();
        }
        gate.pipeline.send_to("payroll", "stray").await;
        gate.alerts().await;
        let told = "SELECT DISTINCT channel FROM loadgate.outbox WHERE data::text ~ 'payroll'";
        eventually("hr is told", async || gate.sql(told).await == "hr").await;
    });
}
