//! Open items and answers against an oracle: a daily vendor, a bank and a month to date, in one week of May.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use fastrand::Rng;
use itertools::Itertools;
use loadgate_core::access::Role;
use loadgate_fixtures::bank::{Form, mt940};
use loadgate_fixtures::files::*;
use serde_json::{Value, json};

use crate::harness::{Answer, Gate, User, with_feed};

const WEEK: RangeInclusive<u32> = 4..=8;
const ASKED: &str = "from=2026-05-04&to=2026-05-08";
const THRESHOLD: i64 = 100;
const STEPS_PER_HISTORY: u64 = 60;

/// Two are the same item if all of this is the same.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Item {
    feed: &'static str,
    kind: &'static str,
    days: (u32, u32),
    /// `None` where the oracle leaves it to the product.
    money: Option<i64>,
    /// Which file or voiding it is about.
    serial: i64,
}

struct Given {
    id: i64,
    item: Item,
    waits_in: Option<i64>,
}

/// A file of the daily vendor: its day, its first amount, and when it came.
#[derive(Clone, Copy)]
struct File {
    day: u32,
    amount: i64,
    serial: i64,
}

#[derive(Default)]
struct Oracle {
    serial: i64,
    counted: BTreeSet<u32>,
    pending: BTreeMap<i64, File>,
    refused: Vec<File>,
    /// The load of each day that counts.
    statements: BTreeMap<u32, i64>,
    sold: BTreeSet<u32>,
    voided: BTreeMap<u32, i64>,
    answers: Vec<Given>,
}

/// Of the bank and the shop.
fn amount_of(day: u32) -> i64 {
    [3, 7, 200, 31, 500][day as usize % 5]
}

fn date(day: u32) -> String {
    format!("2026-05-{day:02}")
}

impl Item {
    fn on(feed: &'static str, kind: &'static str, day: u32) -> Self {
        Self { feed, kind, days: (day, day), money: None, serial: 0 }
    }

    fn is(&self, listed: &Value) -> bool {
        let told = json!([listed["feed"], listed["kind"], listed["first_day"], listed["last_day"]]);
        told == json!([self.feed, self.kind, date(self.days.0), date(self.days.1)])
            && self.money.is_none_or(|money| money == money_of(listed))
    }
}

fn money_of(listed: &Value) -> i64 {
    let amounts = listed["money"].as_object().unwrap().values();
    amounts.map(|amount| amount.as_str().unwrap().parse::<f64>().unwrap() as i64).sum()
}

impl Oracle {
    fn is_answered(&self, item: &Item) -> bool {
        // A break is known by its later statement and its difference.
        let is_same = |given: &Item| Item { days: (item.days.0, given.days.1), ..given.clone() } == *item;
        self.answers.iter().any(|given| given.waits_in.is_none() && is_same(&given.item))
    }

    fn open(&self) -> Vec<Item> {
        let has_file = |day: &u32| self.counted.contains(day) || self.pending.values().any(|file| file.day == *day);
        let mut items = WEEK.filter(|day| !has_file(day)).map(|day| Item::on(FEED, "ABSENT", day)).collect_vec();
        items.extend(self.pending.values().map(|file| Item::on(FEED, "REVIEW", file.day)));
        for &File { day, amount, serial } in &self.refused {
            items.push(Item { money: Some(amount), serial, ..Item::on(FEED, "QUARANTINE", day) });
        }

        let mut missing: BTreeSet<u32> = WEEK.filter(|day| !self.statements.contains_key(day)).collect();
        for (earlier, later) in [1].into_iter().chain(self.statements.keys().copied()).tuple_windows() {
            let between = WEEK.filter(|day| (earlier + 1..later).contains(day)).collect_vec();
            let money = Some(between.iter().copied().map(amount_of).sum());
            let gap = Item { days: (earlier, later), money, ..Item::on("bank", "BREAK", later) };
            missing.retain(|day| !(between.contains(day) && self.is_answered(&gap)));
            items.extend((!between.is_empty()).then_some(gap));
        }
        items.extend(missing.into_iter().map(|day| Item::on("bank", "ABSENT", day)));

        for (&day, &serial) in &self.voided {
            items.push(Item { money: Some(amount_of(day)), serial, ..Item::on("shop", "LEFT_OUT", day) });
        }
        items.retain(|item| !self.is_answered(item));
        items
    }

    fn count(&mut self, file: File) {
        self.counted.insert(file.day);
        self.refused.retain(|bad| (bad.day, bad.amount) != (file.day, file.amount) || bad.serial > file.serial);
    }
}

struct World<'a> {
    gate: &'a Gate,
    second: User,
    random: Rng,
    oracle: Oracle,
}

#[test]
fn exactly_the_items_that_nobody_has_answered_are_open() {
    let setting = |name: &str, default: u64| std::env::var(name).map_or(default, |value| value.parse().unwrap());
    let first = setting("MODEL_SEED", 1);
    let mut outcomes = BTreeSet::new();
    let threshold = format!("\n[review]\ntwo_approvers_above = '{THRESHOLD}'\n");
    for seed in first..first + setting("MODEL_STEPS", 300).div_ceil(STEPS_PER_HISTORY) {
        println!("MODEL_SEED={seed}");
        with_feed(&(KEYLESS.to_owned() + &threshold), async |gate| {
            gate.apply(&(Form::Mt940.feed().replace(FEED, "bank") + &threshold)).await;
            gate.apply(&(growing().replace(FEED, "shop") + "covers = 'month'\nopen_days = 9\n" + &threshold)).await;
            gate.send(day(&date(3), &["30.00"])).await;
            gate.pipeline.send_to("bank", mt940(1, 990, &[(1, 10, "first")])).await;
            let second = gate.user("second", Role::Reviewer).await;
            let mut world = World { gate, second, random: Rng::with_seed(seed), oracle: Oracle::default() };
            world.send_sales().await;
            for _ in 0..STEPS_PER_HISTORY {
                let outcome = world.step().await;
                println!("{outcome}");
                outcomes.insert(outcome);
                world.check().await;
            }
        });
    }
    let answers = ["ABSENT", "QUARANTINE", "BREAK", "LEFT_OUT"].map(|kind| format!("answered {kind}"));
    for rare in answers.iter().map(String::as_str).chain(["seconded", "not seconded", "taken back", "decided"]) {
        assert!(outcomes.contains(rare), "no step was {rare}, so the histories prove too little");
    }
}

impl World<'_> {
    async fn step(&mut self) -> String {
        self.oracle.serial += 1;
        let day = self.random.u32(WEEK);
        let outcome = match self.random.u8(..100) {
            0..10 => self.send_day(day).await,
            10..18 => self.send_damaged(day).await,
            18..26 => self.decide().await,
            26..38 => self.toggle_statement(day).await,
            38..48 => self.send_sales().await,
            48..78 => return self.answer().await,
            78..90 => self.second_an_answer().await,
            _ => self.take_back().await,
        };
        outcome.to_owned()
    }

    async fn approve(&self, review: i64) {
        if self.gate.reviewer.decide(review, "replacement").await.json["state"] != "APPROVED" {
            let answer = self.second.decide(review, "replacement").await;
            assert_eq!(answer.json["state"], "APPROVED", "{answer:?}");
        }
    }

    async fn let_in(&self, sent: &Answer) {
        assert!(sent.status < 300, "{sent:?}");
        if sent.status == 202 {
            self.approve(sent.review_id()).await;
        }
    }

    fn new_file(&mut self, day: u32) -> File {
        File { day, amount: self.random.choice([20, 300]).unwrap(), serial: self.oracle.serial }
    }

    async fn send_day(&mut self, number: u32) -> &'static str {
        if self.oracle.pending.values().any(|file| file.day == number) {
            return "nothing";
        }
        let file = self.new_file(number);
        let amounts = [&*file.amount.to_string(), &format!("0.{:02}", file.serial)];
        let sent = self.gate.pipeline.send(day(&date(number), &amounts)).await;
        assert_eq!(sent.status, if self.oracle.counted.contains(&number) { 202 } else { 201 }, "{sent:?}");
        match sent.status {
            201 => self.oracle.count(file),
            _ => drop(self.oracle.pending.insert(sent.review_id(), file)),
        }
        "sent"
    }

    async fn send_damaged(&mut self, number: u32) -> &'static str {
        let file = self.new_file(number);
        // The list could not tell two such apart.
        if self.oracle.refused.iter().any(|other| (other.day, other.amount) == (number, file.amount)) {
            return "nothing";
        }
        self.gate.send(day(&date(number), &[&file.amount.to_string(), &format!("n/a {}", file.serial)])).await;
        self.oracle.refused.push(file);
        "refused"
    }

    async fn decide(&mut self) -> &'static str {
        let Some((review, file)) = self.oracle.pending.pop_first() else { return "nothing" };
        if self.random.bool() {
            self.approve(review).await;
            self.oracle.count(file);
        } else {
            assert_eq!(self.gate.reviewer.decide(review, "reject").await.status, 200);
        }
        "decided"
    }

    async fn toggle_statement(&mut self, day: u32) -> &'static str {
        if let Some(load) = self.oracle.statements.remove(&day) {
            let proposed = self.gate.engineer.post(&format!("/loads/{load}/withdraw"), json!({"comment": "x"})).await;
            self.approve(proposed.json["id"].as_i64().unwrap()).await;
            return "withdrawn";
        }
        let opening = 1000 + (*WEEK.start()..day).map(amount_of).sum::<i64>();
        let text = format!("entry {}", self.oracle.serial);
        let sent = self.gate.pipeline.send_to("bank", mt940(day, opening, &[(day, amount_of(day), &text)])).await;
        self.let_in(&sent).await;
        self.oracle.statements.insert(day, sent.load()["id"].as_i64().unwrap());
        "statement"
    }

    /// Each has one more row on the last day, so it is newer than all before it.
    async fn send_sales(&mut self) -> &'static str {
        let days: BTreeSet<u32> = (*WEEK.start()..*WEEK.end()).filter(|_| self.random.u8(..3) > 0).collect();
        let sales = days.iter().map(|&day| rows("V1", &date(day), &[&amount_of(day).to_string()]));
        let latest = rows("V1", &date(*WEEK.end()), &vec!["1"; self.oracle.serial as usize + 1]);
        let file = HEADER.to_owned() + &sales.collect::<String>() + &latest;
        self.let_in(&self.gate.pipeline.send_to("shop", file).await).await;
        let Oracle { sold, voided, serial, .. } = &mut self.oracle;
        voided.retain(|day, _| !days.contains(day));
        for day in sold.difference(&days) {
            voided.entry(*day).or_insert(*serial);
        }
        sold.extend(days);
        "sales"
    }

    async fn answer(&mut self) -> String {
        let open =
            self.oracle.open().into_iter().filter(|item| item.kind != "REVIEW").into_group_map_by(|item| item.kind);
        let kinds = open.into_iter().sorted().collect_vec();
        let Some((_, alike)) = self.random.choice(kinds) else { return "nothing".to_owned() };
        let item = self.random.choice(alike).unwrap();
        let listed = self.gate.items(ASKED).await.into_iter().find(|listed| item.is(listed)).unwrap();
        let given = self.gate.engineer.post("/answers", json!({"items": [listed["id"]], "comment": "x"})).await;
        let id = given.json["id"].as_i64().unwrap_or_else(|| panic!("{given:?}"));
        if let Some(same) = self.oracle.answers.iter().find(|same| same.id == id) {
            assert_eq!((given.status, same.item.serial), (202, item.serial), "{item:?}");
            return "answered again".to_owned();
        }
        assert_eq!(given.status, if money_of(&listed) > THRESHOLD { 202 } else { 201 }, "{listed}");
        let outcome = format!("answered {}", item.kind);
        self.oracle.answers.push(Given { id, item, waits_in: given.json["review_id"].as_i64() });
        outcome
    }

    async fn second_an_answer(&mut self) -> &'static str {
        let answers = &mut self.oracle.answers;
        let Some(place) = answers.iter().position(|given| given.waits_in.is_some()) else { return "nothing" };
        let review = answers[place].waits_in.take().unwrap();
        assert_eq!(self.gate.engineer.decide(review, "replacement").await.status, 403);
        let (how, outcome) =
            if self.random.u8(..3) > 0 { ("replacement", "seconded") } else { ("reject", "not seconded") };
        let decided = self.gate.reviewer.decide(review, how).await;
        assert!(decided.status == 200 && decided.json["state"] != "OPEN", "{decided:?}");
        if how == "reject" {
            answers.remove(place);
        }
        outcome
    }

    async fn take_back(&mut self) -> &'static str {
        let Some(place) = self.random.choice(0..self.oracle.answers.len()) else { return "nothing" };
        let id = self.oracle.answers.remove(place).id;
        let revoked = self.gate.reviewer.post(&format!("/answers/{id}/revoke"), json!({"comment": "x"})).await;
        assert_eq!(revoked.status, 200, "{revoked:?}");
        "taken back"
    }

    /// The list is the oracle's, and the checklist, the view and each day's verdict follow from it.
    async fn check(&self) {
        let (gate, open) = (self.gate, self.oracle.open());
        // Every other time, so that both what is kept and what is worked out afresh meet the oracle.
        if self.oracle.serial % 2 == 0 {
            gate.keep_days().await;
        }
        let listed = gate.items(ASKED).await;
        let is_right = listed.len() == open.len() && open.iter().all(|item| listed.iter().any(|own| item.is(own)));
        assert!(is_right, "{open:#?}\n{:#?}", listed.iter().map(crate::harness::items::told).collect_vec());
        assert_eq!(gate.reviewer.get(&format!("/checklist?{ASKED}")).await.json["items"], json!(listed));

        let days = |item: &Item| WEEK.filter(|day| (item.days.0..=item.days.1).contains(day)).collect_vec();
        let in_doubt =
            open.iter().flat_map(|item| days(item).into_iter().map(|day| format!("{}|{}", item.feed, date(day))));
        let view = "SELECT feed, business_date FROM reporting.deliveries
                    WHERE NOT is_reliable AND business_date BETWEEN '2026-05-04' AND '2026-05-08' ORDER BY 1, 2";
        assert_eq!(gate.sql(view).await, in_doubt.sorted().dedup().join("\n"));
    }
}
