//! A processor whose payouts are tied to a bank account, in May 2026.

use loadgate_fixtures::bank::bank_feed;
use loadgate_fixtures::files::FEED;
use reqwest::Method;

use super::{Answer, Gate};

pub const PROCESSOR: &str = include_str!("../../../../examples/ties/processor.toml");

/// The bank's feed has the name that `Gate::send` uses.
pub fn with_ties(test: impl AsyncFnOnce(&Gate)) {
    super::with_feed(&bank_feed(), async |gate| {
        gate.apply(&processor()).await;
        test(gate).await;
    });
}

pub fn processor() -> String {
    PROCESSOR.replace("\"bank\"", &format!("'{FEED}'"))
}

/// Sends a payout in euros, and approves it if it is a correction. Returns its load.
pub async fn pay(gate: &Gate, feed: &str, day: u32, batch: &str, amount: i64) -> i64 {
    let file = format!("merchant,day,payout,amount,currency,kind\nSHOP,2026-05-{day:02},{batch},{amount},EUR,sales\n");
    let sent = Answer::to(gate.pipeline.request(Method::POST, &format!("/feeds/{feed}/arrivals")).body(file)).await;
    counted(gate, sent).await
}

pub async fn counted(gate: &Gate, sent: Answer) -> i64 {
    if sent.status == 202 {
        assert_eq!(gate.reviewer.decide(sent.review_id(), "replacement").await.status, 200);
    }
    sent.load()["duplicate_of"].as_i64().or(sent.load()["id"].as_i64()).unwrap()
}

pub async fn withdraw(gate: &Gate, load: i64) {
    let proposed = gate.engineer.post(&format!("/loads/{load}/withdraw"), serde_json::json!({"comment": "x"})).await;
    assert_eq!(gate.reviewer.decide(proposed.json["id"].as_i64().unwrap(), "replacement").await.status, 200);
}

/// As reports see them.
pub async fn states(gate: &Gate) -> String {
    gate.service.refresh_ties().await.unwrap();
    let query = "SELECT concat_ws(' ', batch, found::integer, state) FROM reporting.ties ORDER BY batch, found";
    gate.sql(query).await.replace('\n', ", ")
}
