//! Random histories with split files, batches, respelled vendors, reopening and feed edits. They have no oracle:
//! what a review says must come true, every answer to "can I rely on this day?" must agree, and green must stay true.

use std::collections::BTreeMap;

use fastrand::Rng;
use loadgate_core::{Role, Totals};
use serde_json::{Value, json};

use crate::harness::files::*;
use crate::harness::*;
use crate::reliance::strict;

const DAYS: [&str; 3] = ["2026-05-01", "2026-05-02", "2026-05-03"];
const STEPS_PER_HISTORY: u64 = 40;

struct World<'a> {
    gate: &'a Gate,
    random: Rng,
    is_batched: bool,
    approvers: [User; 2],
    sent: Vec<String>,
}

#[test]
fn figures_come_true_and_every_answer_about_a_day_agrees() {
    let setting = |name: &str, default: u64| std::env::var(name).map_or(default, |value| value.parse().unwrap());
    let (first, histories) = (setting("MODEL_SEED", 1), setting("MODEL_STEPS", 160).div_ceil(STEPS_PER_HISTORY));
    let (_cluster, mut outcomes) = (Cluster::shared(), BTreeMap::<String, u64>::new());
    for seed in first..first + histories {
        println!("MODEL_SEED={seed}");
        with_feed(&feed(seed % 2 == 0, &mut Rng::with_seed(seed)), async |gate| {
            let approvers = [gate.reviewer.clone(), gate.user("second", Role::Reviewer).await];
            let mut world =
                World { gate, random: Rng::with_seed(seed), is_batched: seed % 2 == 0, approvers, sent: Vec::new() };
            let mut green = Vec::new();
            for _ in 0..STEPS_PER_HISTORY {
                let outcome = world.step().await;
                for (date, rows) in green.drain(..).filter(|_| outcome.starts_with("decided")) {
                    assert_eq!(
                        rows_of(gate, date).await,
                        rows,
                        "{date} was green, and a review that was open changed it"
                    );
                }
                for date in DAYS {
                    if strict(gate, date).await == 0 {
                        green.push((date, rows_of(gate, date).await));
                        *outcomes.entry("green".to_owned()).or_default() += 1;
                    }
                }
                *outcomes.entry(outcome).or_default() += 1;
            }
        });
    }
    println!("{outcomes:#?}");
    for rare in ["green", "decided replacement", "decided addition", "decided withdrawal", "reopened", "feed change"] {
        assert!(outcomes.contains_key(rare), "no step was {rare}, so the histories prove too little");
    }
}

fn feed(is_batched: bool, random: &mut Rng) -> String {
    let mut toml = if is_batched { batched() + "split = true\n" } else { split() };
    if random.bool() {
        toml = toml.replace(
            r#""amount" }"#,
            r#""amount", sign = { from = "currency_code", is = ["EUR"], otherwise = ["USD"] } }"#,
        );
    }
    toml + random.choice(["", "[review]\ntwo_approvers_above = '50'", "[expect]\ndays = ['fri']"]).unwrap()
}

async fn rows_of(gate: &Gate, date: &str) -> String {
    gate.sql(&format!("SELECT vendor_id, amount, currency_code FROM reporting.{FEED} WHERE settlement_date = '{date}' ORDER BY 1, 2, 3")).await
}

/// What reports hold: in all, or in the slots of these loads.
async fn reported(gate: &Gate, loads: Option<&str>) -> Totals {
    let within = loads.map_or("true".to_owned(), |loads| {
        format!("slot_id IN (SELECT slot_id FROM loadgate.loads WHERE id IN ({loads}))")
    });
    let sums = format!(
        "SELECT currency_code, sum(amount) FROM reporting.{FEED} JOIN loadgate.loads ON id = load_id WHERE {within} GROUP BY 1"
    );
    let sums = gate.sql(&sums).await;
    totals(&sums.lines().map(|line| line.split_once('|').unwrap()).collect())
}

fn totals(sums: &Value) -> Totals {
    let sums = sums.as_object().unwrap().iter().filter(|(_, sum)| sum.as_str().unwrap().parse::<f64>() != Ok(0.0));
    serde_json::from_value(sums.map(|(currency, sum)| (currency.clone(), sum.clone())).collect()).unwrap()
}

impl World<'_> {
    async fn pick(&mut self, path: &str) -> Option<Value> {
        self.random.choice(self.gate.reviewer.get(path).await.json["items"].as_array().unwrap()).cloned()
    }

    async fn step(&mut self) -> String {
        let (gate, because) = (self.gate, json!({"comment": "because"}));
        let (list, act, outcome) = match self.random.u8(..100) {
            0..45 if let Some(review) = self.pick("/reviews?state=OPEN").await => {
                return self.decide(&review["id"]).await;
            }
            45..52 => ("/loads?status=ACCEPTED", "/loads/{}/withdraw", "proposed"),
            52..58 => ("/arrivals", "/arrivals/{}/reopen", "reopened"),
            58..64 => ("/arrivals?status=QUARANTINED", "/arrivals/{}/acknowledge", "acknowledged"),
            64..68 => ("/loads?status=ACCEPTED", "/loads/{}/confirm", "confirmed"),
            68..73 => {
                gate.apply(&feed(self.is_batched, &mut self.random)).await;
                return "feed change".to_owned();
            }
            _ => return self.arrive().await,
        };
        let Some(item) = self.pick(list).await else { return self.arrive().await };
        let answer = gate.engineer.post(&act.replace("{}", &item["id"].to_string()), because).await;
        assert!([200, 201, 202, 409, 422].contains(&answer.status), "{answer:?}");
        if answer.status < 300 { outcome } else { "refused" }.to_owned()
    }

    async fn arrive(&mut self) -> String {
        let random = &mut self.random;
        let vendor = random.choice(["0042", "42", "42", "42"]).unwrap();
        let (days, mut file) = (random.u8(1..8), HEADER.to_owned());
        for (date, _) in DAYS.iter().zip(0..).filter(|(_, place)| days >> place & 1 == 1) {
            for _ in 0..random.u8(1..3) {
                let amount =
                    if random.u8(..40) == 0 { "n/a" } else { random.choice(["10.00", "25.00", "70.00"]).unwrap() };
                let (currency, batch) =
                    (random.choice(["USD", "USD", "EUR"]).unwrap(), random.choice(['A', 'B']).unwrap());
                file += &format!("{vendor},{date},{amount},{currency},{batch}\n");
            }
        }
        let file = random.choice(&self.sent).filter(|_| random.u8(..4) == 0).cloned().unwrap_or(file);
        self.gate.send(&file).await;
        self.sent.push(file);
        "sent".to_owned()
    }

    async fn decide(&mut self, id: &Value) -> String {
        let (gate, review) = (self.gate, self.gate.reviewer.get(&format!("/reviews/{id}")).await.json);
        if self.random.u8(..5) == 0 {
            assert_eq!(gate.reviewer.decide(id.as_i64().unwrap(), "reject").await.status, 200);
            return "decided rejection".to_owned();
        }
        let loads = ["loads", "against", "beside"].iter().flat_map(|name| review[name].as_array().unwrap());
        let loads = loads.map(|load| load["id"].to_string()).collect::<Vec<_>>().join(",");
        let choice = self.random.choice(review["choices"].as_array().unwrap()).unwrap();
        let way = choice["as"].as_str().unwrap();
        assert_eq!(totals(&choice["before"]), reported(gate, Some(&loads)).await, "before: {review}");
        let all_before = reported(gate, None).await;
        for approver in &self.approvers {
            let answer =
                approver.decide(id.as_i64().unwrap(), if way == "withdrawal" { "replacement" } else { way }).await;
            if answer.json["state"] == "APPROVED" {
                assert_eq!(totals(&choice["after"]), reported(gate, Some(&loads)).await, "after {way}: {review}");
                assert_eq!(
                    totals(&choice["net"]),
                    totals(&json!(reported(gate, None).await.minus(&all_before).unwrap())),
                    "net of {way}: {review}"
                );
                return format!("decided {way}");
            }
            assert!([200, 403, 409].contains(&answer.status), "{answer:?}");
        }
        "refused".to_owned()
    }
}
