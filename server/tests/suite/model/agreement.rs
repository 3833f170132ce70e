//! Random histories of every pattern, with batches, respelled vendors, reopening and feed edits. They have no oracle:
//! what a review says must come true, every answer to "can I rely on this day?" must agree, and green must stay true.

use std::collections::BTreeMap;

use fastrand::Rng;
use loadgate_core::{Reason, Role, Totals};
use loadgate_fixtures::files::*;
use serde_json::{Value, json};

use super::overlap::{self, Kept};
use crate::harness::*;
use crate::open::reliance::strict;

const DAYS: [&str; 3] = ["2026-05-01", "2026-05-02", "2026-05-03"];
const STEPS_PER_HISTORY: u64 = 40;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Split,
    Batched,
    Growing,
    Increments,
}

struct World<'a> {
    gate: &'a Gate,
    random: Rng,
    kind: Kind,
    kept: Kept,
    approvers: [User; 2],
    sent: Vec<String>,
}

#[test]
fn figures_come_true_and_every_answer_about_a_day_agrees() {
    let setting = |name: &str, default: u64| std::env::var(name).map_or(default, |value| value.parse().unwrap());
    let first = setting("MODEL_SEED", 1);
    let histories = setting("MODEL_STEPS", 240).div_ceil(STEPS_PER_HISTORY);
    let mut outcomes = BTreeMap::<String, u64>::new();
    for seed in first..first + histories {
        println!("MODEL_SEED={seed}");
        let kind = [Kind::Batched, Kind::Split, Kind::Growing, Kind::Increments][seed as usize % 4];
        with_feed(&feed(kind, &mut Rng::with_seed(seed)), async |gate| {
            let approvers = [gate.reviewer.clone(), gate.user("second", Role::Reviewer).await];
            let mut world =
                World { gate, random: Rng::with_seed(seed), kind, kept: Kept::default(), approvers, sent: Vec::new() };
            for date in ["2026-04-03", "2026-04-10", "2026-04-17", "2026-04-24"] {
                gate.send(format!("{}42,{date},{date},10.00,USD,{date}\n", in_may(&[]))).await;
            }
            let mut green = Vec::new();
            for _ in 0..STEPS_PER_HISTORY {
                let before = overlap::reported(gate).await;
                let outcome = world.step().await;
                world.kept.check(gate, &before, outcome == "sent", kind == Kind::Increments).await;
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
            for code in gate.sql("SELECT unnest(flags || reason) FROM loadgate.loads").await.lines() {
                *outcomes.entry(code.to_owned()).or_default() += 1;
            }
        });
    }
    println!("{outcomes:#?}");
    for rare in [
        "green",
        "decided replacement",
        "decided addition",
        "decided withdrawal",
        "decided update",
        "reopened",
        "feed change",
        "proposed lines",
        "ADJUSTMENT",
        "ADDS",
        "CONTAINED",
        "CARRIED",
    ] {
        assert!(outcomes.contains_key(rare), "no step was {rare}, so the histories prove too little");
    }
    // These feeds have no balances; `balances` raises OVERLAPS.
    let is_flag =
        |reason: &&Reason| (Reason::PeriodClosed..Reason::FirstValid).contains(reason) && **reason != Reason::Overlaps;
    for flag in Reason::ALL.iter().filter(is_flag) {
        assert!(outcomes.get(flag.as_str()) >= Some(&3), "{flag} is hardly raised");
    }
}

fn feed(kind: Kind, random: &mut Rng) -> String {
    let mut toml = match kind {
        Kind::Split => with_delivery(&keyed(), "split = true"),
        Kind::Batched => batched() + "split = true\n",
        Kind::Growing => growing(),
        Kind::Increments => increments(),
    };
    if random.u8(..4) == 0 {
        toml = toml.replace(
            r#""amount" }"#,
            r#""amount", sign = { from = "currency_code", is = ["EUR"], otherwise = ["USD"] } }"#,
        );
    }
    let settings = [
        "open_days = 1\n",
        "replay_min_rows = 1\n",
        "[review]\nhold_manual_uploads = true\n",
        "hold_unusual_volume = true\n",
        "two_approvers_above = '50'\n",
        "[expect]\ndays = ['fri']",
    ];
    toml + &settings
        .into_iter()
        .filter(|setting| setting.contains("[review]") || random.bool() || setting.contains("replay"))
        .collect::<String>()
}

async fn rows_of(gate: &Gate, date: &str) -> String {
    gate.sql(&format!(
        "SELECT vendor_id, amount, currency_code FROM reporting.{FEED} WHERE settlement_date = '{date}' ORDER BY 1, \
         2, 3"
    ))
    .await
}

/// What reports hold: in all, or in the slots of these loads.
async fn reported(gate: &Gate, loads: Option<&str>) -> Totals {
    let within = loads.map_or("true".to_owned(), |loads| {
        format!("slot_id IN (SELECT slot_id FROM loadgate.loads WHERE id = ANY ('{{{loads}}}'))")
    });
    let sums = format!(
        "SELECT currency_code, sum(amount) FROM reporting.{FEED} JOIN loadgate.loads ON id = load_id WHERE {within} \
         GROUP BY 1"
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
        let gate = self.gate;
        let because = json!({"comment": "because"});
        let (list, act, outcome) = match self.random.u8(..100) {
            0..45 if let Some(review) = self.pick("/reviews?state=OPEN").await => {
                return self.decide(&review["id"]).await;
            }
            45..52 => ("/loads?status=ACCEPTED", "/loads/{}/withdraw", "proposed"),
            52..58 => ("/arrivals", "/arrivals/{}/reopen", "reopened"),
            58..64 => ("/arrivals?status=QUARANTINED", "/arrivals/{}/acknowledge", "acknowledged"),
            75..79 | 94.. => return self.adjust().await,
            79..83 if let Some(load) = self.pick("/loads?status=ACCEPTED").await => {
                let terms = json!({"comment": "because", "without_lines": self.some_line(&load["id"]).await});
                let answer = gate.engineer.post(&format!("/loads/{}/withdraw", load["id"]), terms).await;
                assert!([201, 409, 422].contains(&answer.status), "{answer:?}");
                return if answer.status == 201 { "proposed lines" } else { "refused" }.to_owned();
            }
            64..68 => ("/loads?status=ACCEPTED", "/loads/{}/confirm", "confirmed"),
            73..75 => {
                gate.reviewer
                    .post(
                        "/feeds/vendor_settlement/periods",
                        json!({"from": DAYS[1], "to": DAYS[1], "despite": true, "comment": "x"}),
                    )
                    .await;
                return "closed".to_owned();
            }
            68..73 => {
                gate.apply(&feed(self.kind, &mut self.random)).await;
                return "feed change".to_owned();
            }
            _ => return self.arrive().await,
        };
        let Some(item) = self.pick(list).await else { return self.arrive().await };
        let answer = gate.engineer.post(&act.replace("{}", &item["id"].to_string()), because).await;
        assert!([200, 201, 202, 409, 422].contains(&answer.status), "{answer:?}");
        if answer.status < 300 { outcome } else { "refused" }.to_owned()
    }

    async fn some_line(&mut self, load: &Value) -> Vec<Value> {
        self.pick(&format!("/rows?load={load}")).await.map(|row| row["source_line"].clone()).into_iter().collect()
    }

    async fn adjust(&mut self) -> String {
        let mut row = json!({"vendor_id": "42", "amount": "-0.07", "currency_code": "USD", "description": "A"});
        row["amount"] = json!(self.random.choice(["-0.07", "10.00", "25.00"]));
        row["settlement_date"] = json!(self.random.choice(DAYS));
        if matches!(self.kind, Kind::Split | Kind::Increments) {
            row["invoice_number"] = json!(format!("typed {}", self.random.u32(..)));
        }
        let typed = json!({"rows": [row], "comment": "because"});
        let answer = self.gate.engineer.post("/feeds/vendor_settlement/adjustments", typed).await;
        assert_eq!(answer.status, 202, "{answer:?}");
        "adjusted".to_owned()
    }

    async fn arrive(&mut self) -> String {
        let random = &mut self.random;
        let vendor = random.choice(["0042", "42", "42", "42", "42", "42", "42", "42"]).unwrap();
        let days = random.u8(1..8);
        // Where files overlap, most hold what counts, and more.

        let mut rows: Vec<String> = Vec::new();
        if matches!(self.kind, Kind::Growing | Kind::Increments) && random.u8(..4) > 0 {
            let counted = overlap::reported(self.gate).await.into_iter().filter(|row| row.starts_with("42,2026-05"));
            rows.extend(counted.map(|row| row.replace(",-", ",") + "\n"));
        }
        for (date, _) in DAYS.iter().zip(0..).filter(|(_, place)| days >> place & 1 == 1) {
            for _ in 0..random.u8(1..4) {
                let amount =
                    if random.u8(..60) == 0 { "n/a" } else { random.choice(["10.00", "25.00", "35.00"]).unwrap() };
                let currency = random.choice(["USD", "USD", "USD", "EUR"]).unwrap();
                let batch = random.choice(['A', 'B']).unwrap();
                let key = format!("K{}", random.u8(..40));
                rows.retain(|row| self.kind != Kind::Increments || !row.contains(&format!(",{key},")));
                rows.push(format!("{vendor},{date},{key},{amount},{currency},{batch}\n"));
            }
        }
        let file = in_may(&[]) + &rows.concat().repeat(if random.u8(..6) == 0 { 2 } else { 1 });
        let file = random.choice(&self.sent).filter(|_| random.u8(..5) == 0).cloned().unwrap_or(file);
        // The last file again, with each day's rows under the next day.
        let redated = |file: &String| {
            let marked = (0..3).fold(file.clone(), |file, day| file.replace(DAYS[day], &format!("<{day}>")));
            (0..3).fold(marked, |file, day| file.replace(&format!("<{day}>"), DAYS[(day + 1) % 3]))
        };
        let is_replay = matches!(self.kind, Kind::Split | Kind::Batched) && random.u8(..3) == 0;
        let file = self.sent.last().filter(|_| is_replay).map_or(file, redated);
        if random.u8(..8) == 0 { &self.gate.engineer } else { &self.gate.pipeline }.send(&file).await;
        self.kept.note_file(&file, matches!(self.kind, Kind::Split | Kind::Increments));
        self.sent.push(file);
        "sent".to_owned()
    }

    async fn decide(&mut self, id: &Value) -> String {
        let gate = self.gate;
        let review = self.gate.reviewer.get(&format!("/reviews/{id}")).await.json;
        if self.random.u8(..5) == 0 {
            assert_eq!(gate.reviewer.decide(id.as_i64().unwrap(), "reject").await.status, 200);
            return "decided rejection".to_owned();
        }
        let loads =
            ["loads", "against", "beside", "adjustments"].iter().flat_map(|name| review[name].as_array().unwrap());
        let loads = loads.map(|load| load["id"].to_string()).collect::<Vec<_>>().join(",");
        let choice = self.random.choice(review["choices"].as_array().unwrap()).unwrap();
        let way = choice["as"].as_str().unwrap();
        // Of another slot, an update's figures have only the loads that it touches.
        let is_within_its_slots = review["update"]["carried"]
            .as_array()
            .is_none_or(|carried| review["update"]["carried_in_own_slots"] == carried.len());
        assert!(
            !is_within_its_slots || totals(&choice["before"]) == reported(gate, Some(&loads)).await,
            "before: {review}"
        );
        let all_before = reported(gate, None).await;
        for approver in &self.approvers {
            let answer = approver
                .decide(
                    id.as_i64().unwrap(),
                    if matches!(way, "withdrawal" | "adjustment" | "answer") { "replacement" } else { way },
                )
                .await;
            if answer.json["state"] == "APPROVED" {
                assert!(
                    !is_within_its_slots || totals(&choice["after"]) == reported(gate, Some(&loads)).await,
                    "after {way}: {review}"
                );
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
