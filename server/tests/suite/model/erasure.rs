//! Two feeds get the same files and decisions, and in one of them things are erased at random. They must never differ.

use std::collections::BTreeMap;

use fastrand::Rng;
use itertools::Itertools;
use loadgate_fixtures::files::{FEED, KEYLESS, keyed, with_delivery};
use serde_json::{Value, json};

use crate::harness::{Answer, Gate, with_feed};
use crate::sensitive::erase;

const STEPS_PER_HISTORY: u64 = 24;
const TWIN: &str = "twin";
const NAMES: [&str; 4] = ["Ann Smith", "Bob Jones", "Cy Miller", "Di Taylor"];
const STYLES: [(bool, &str); 5] = [
    (true, "pattern = 'growing'"),
    (false, "pattern = 'growing'"),
    (true, "pattern = 'increments'"),
    (true, "split = true"),
    (false, "split = true"),
];

#[derive(Clone)]
struct Row {
    key: String,
    day: u32,
    amount: u32,
    note: String,
}

#[test]
fn no_decision_differs_for_an_erasure() {
    let setting = |name: &str, default: u64| std::env::var(name).map_or(default, |value| value.parse().unwrap());
    let first = setting("MODEL_SEED", 1);
    let mut seen = BTreeMap::<String, u64>::new();
    for seed in first..first + setting("MODEL_STEPS", 240).div_ceil(STEPS_PER_HISTORY) {
        let (has_keys, delivery) = STYLES[seed as usize % STYLES.len()];
        let feed = with_delivery(&if has_keys { keyed() } else { KEYLESS.to_owned() }, delivery);
        println!("MODEL_SEED={seed} {has_keys} {delivery}");
        with_feed(&feed, async |gate| {
            gate.apply(&feed.replace(FEED, TWIN)).await;
            let mut history = History {
                gate,
                random: Rng::with_seed(seed),
                erases_files: seed % 2 == 0,
                rows: Vec::new(),
                files: Vec::new(),
                seen: &mut seen,
            };
            for _ in 0..STEPS_PER_HISTORY {
                history.step().await;
            }
        });
    }
    println!("{seen:#?}");
    for wanted in ["text", "file", "SAME_CONTENT", "ADDS", "reject", "leave out"] {
        assert!(seen.contains_key(wanted), "no step was {wanted}, so the histories prove too little");
    }
}

struct History<'a> {
    gate: &'a Gate,
    random: Rng,
    /// Or else texts.
    erases_files: bool,
    rows: Vec<Row>,
    files: Vec<Vec<Row>>,
    seen: &'a mut BTreeMap<String, u64>,
}

impl History<'_> {
    fn note(&mut self, kind: &str) {
        *self.seen.entry(kind.to_owned()).or_default() += 1;
    }

    async fn step(&mut self) {
        let file = self.next_file();
        self.files.push(file.clone());
        let sent = [self.send(FEED, &file).await, self.send(TWIN, &file).await];
        assert_eq!(told(&sent[0]), told(&sent[1]), "file {}", self.files.len());
        for load in sent[0].arrival()["loads"].as_array().unwrap() {
            self.note(load["reason"].as_str().unwrap());
        }
        self.perhaps_erase_a_text().await;
        if sent.iter().all(|sent| awaited(sent).is_some()) {
            self.decide(&sent).await;
        }
        let counted = async |feed: &str| {
            self.gate.sql(&format!("SELECT settlement_date, amount FROM reporting.{feed} ORDER BY 1, 2")).await
        };
        assert_eq!(counted(FEED).await, counted(TWIN).await);
    }

    fn next_file(&mut self) -> Vec<Row> {
        let name = self.random.choice(NAMES).unwrap();
        let place = self.random.usize(..self.rows.len().max(1));
        let amount = self.random.u32(1..100_000);
        match self.random.u8(..10) {
            0..3 if !self.files.is_empty() => return self.random.choice(&self.files).unwrap().clone(),
            3 | 4 if !self.rows.is_empty() => self.rows[place].amount = amount,
            5 if !self.rows.is_empty() => self.rows[place].note = format!("for {name}, step {}", self.files.len()),
            6 if self.rows.len() > 2 => drop(self.rows.remove(place)),
            _ => {
                // Some keys are a name and nothing else, so that only their hashes tell them apart.
                let is_taken = self.files.iter().flatten().any(|row| row.key == name);
                let key = if is_taken { format!("{name} {}", self.files.len()) } else { name.to_owned() };
                self.rows.push(Row {
                    key,
                    day: self.random.u32(1..3),
                    amount,
                    note: format!("for {}", self.random.choice(NAMES).unwrap()),
                });
            }
        }
        self.rows.clone()
    }

    /// Each time in other bytes, since erased bytes are gone from every feed.
    async fn send(&self, feed: &str, rows: &[Row]) -> Answer {
        let export = format!("{feed}{}", self.files.len());
        let line = |Row { key, day, amount, note }: &Row| {
            format!("V1,2026-05-0{day},{key},{amount},USD,\"{note}\",{export}\n")
        };
        let header = "vendor_id,settlement_date,invoice_number,amount,currency_code,description,export\n";
        self.gate.pipeline.send_to(feed, header.to_owned() + &rows.iter().map(line).join("")).await
    }

    async fn perhaps_erase_a_text(&mut self) {
        let asked = json!({"text": self.random.choice(NAMES), "feeds": [FEED]});
        if !self.erases_files && self.random.u8(..4) == 0 {
            let mut trial = asked.clone();
            trial["dry_run"] = json!(true);
            if self.gate.engineer.post("/erasures", trial).await.json["files"] != json!([]) {
                erase(self.gate, "/erasures", asked).await;
                self.note("text");
            }
        }
    }

    async fn decide(&mut self, sent: &[Answer; 2]) {
        let way = ["approve", "approve", "reject", "leave out"][self.random.usize(..4)];
        let line = self.random.usize(2..2 + self.files.last().unwrap().len());
        let mut outcomes = Vec::new();
        for review in sent.iter().filter_map(awaited) {
            let reviewer = &self.gate.reviewer;
            let mut decided = match way {
                "reject" => reviewer.decide(review, way).await,
                "approve" => reviewer.approve(review, json!({})).await,
                _ => reviewer.approve(review, json!({"without_lines": [line], "comment": "x"})).await,
            };
            if decided.status != 200 {
                decided = reviewer.decide(review, "reject").await;
            }
            assert_eq!(decided.status, 200, "{}", decided.text);
            outcomes.push([decided.json["state"].clone(), decided.json["diff"]["money"].clone()]);
        }
        assert_eq!(outcomes[0], outcomes[1]);
        self.note(way);
        let arrival = &sent[0].arrival()["id"];
        let has_counted = format!(
            "SELECT count(*) FROM reporting.manifest WHERE arrival_id = {arrival} AND counted_from IS NOT NULL"
        );
        if self.erases_files && self.gate.sql(&has_counted).await == "0" {
            erase(self.gate, &format!("/arrivals/{arrival}/erase"), json!({})).await;
            self.note("file");
        }
    }
}

fn told(sent: &Answer) -> (u16, Vec<[Value; 5]>) {
    let facts =
        |load: &Value| ["status", "reason", "flags", "totals", "content_fingerprint"].map(|name| load[name].clone());
    (sent.status, sent.arrival()["loads"].as_array().unwrap().iter().map(facts).collect())
}

/// Also where the file as a whole is refused for another of its days.
fn awaited(sent: &Answer) -> Option<i64> {
    let loads = sent.arrival()["loads"].as_array().unwrap();
    loads.iter().find(|load| load["status"] == "CORRECTION_PENDING")?["review_id"].as_i64()
}
