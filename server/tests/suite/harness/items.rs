//! The list of open items, as tests read and answer it.

use itertools::Itertools;
use reqwest::Method;
use serde_json::{Value, json};

use super::{Answer, Gate, User};

/// Its kind, its days without the year, and its money.
pub fn told(item: &Value) -> String {
    let days = ["first_day", "last_day"].iter().map(|end| &item[end].as_str().unwrap()[5..]).dedup().join("..");
    let money = item["money"].as_object().unwrap().values().map(|amount| format!(" {}", amount.as_str().unwrap()));
    format!("{} {days}{}", item["kind"].as_str().unwrap(), money.collect::<String>())
}

impl Gate {
    pub async fn items(&self, query: &str) -> Vec<Value> {
        let list = self.reviewer.get(&format!("/open-items?{query}")).await;
        list.json["items"].as_array().unwrap_or_else(|| panic!("{list:?}")).clone()
    }

    /// Those of these days of 2026, in the order of their words.
    pub async fn open_on(&self, from: &str, to: &str) -> String {
        self.items(&format!("from=2026-{from}&to=2026-{to}")).await.iter().map(told).sorted().join(", ")
    }

    /// All that the query lists, as the engineer.
    pub async fn answer_all(&self, query: &str) -> Answer {
        let ids = self.items(query).await.iter().map(|item| item["id"].clone()).collect_vec();
        self.engineer.post("/answers", json!({"items": ids, "comment": "asked the vendor"})).await
    }
}

impl User {
    pub async fn send_to(&self, feed: &str, file: impl AsRef<[u8]>) -> Answer {
        let request = self.request(Method::POST, &format!("/feeds/{feed}/arrivals?filename=file.csv"));
        Answer::to(request.body(file.as_ref().to_vec())).await
    }
}
