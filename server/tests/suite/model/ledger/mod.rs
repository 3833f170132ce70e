//! Vendors with true ledgers send, retry, delay, correct and void, and a reviewer who knows what they have said decides.
//! Whenever a day is green, reports must hold just that, row by row.

mod reviewer;
mod vendor;

use std::collections::{BTreeMap, BTreeSet};

use chrono::NaiveDate;
use fastrand::Rng;
use itertools::Itertools;
use loadgate_connectors::upload::Upload;
use loadgate_core::access::{Actor, Role};
use loadgate_core::codes::Origin;
use loadgate_core::{ArrivalId, ReviewId, Standing};
use loadgate_fixtures::files::FEED;
use loadgate_gate::feeds::Expecting;
use loadgate_gate::intake::Submission;
use vendor::{DAYS, File, Row, Sending, Style, Vendor};

use crate::harness::{Gate, with_feed};

const STEPS_PER_HISTORY: u64 = 50;
const SENDINGS: [Sending; 7] = {
    use Sending::*;
    [Growing, Increments, Final, Growing, Batches, Increments, Statements]
};

struct World<'a> {
    gate: &'a Gate,
    random: Rng,
    style: Style,
    vendors: Vec<Vendor>,
    sender: Actor,
    proposer: Actor,
    approver: Actor,
    /// Every version of every row, by its amount, with its vendor.
    versions: BTreeMap<i64, (usize, u32)>,
    /// The number of each arrival's file.
    arrivals: BTreeMap<ArrivalId, u32>,
    /// How often each row has stood in a rejected review.
    rejections: BTreeMap<Row, u32>,
    /// What happened, for whoever reads a failure.
    log: Vec<String>,
    seen: &'a mut BTreeMap<String, u64>,
}

#[test]
fn a_green_day_holds_what_the_vendor_has_said() {
    let setting = |name: &str, default: u64| std::env::var(name).map_or(default, |value| value.parse().unwrap());
    let first = setting("MODEL_SEED", 1);
    let histories = setting("MODEL_STEPS", 700).div_ceil(STEPS_PER_HISTORY);
    let mut seen = BTreeMap::new();
    for seed in first..first + histories {
        let mut random = Rng::with_seed(seed);
        let sending = SENDINGS[seed as usize % SENDINGS.len()];
        let has_keys = sending == Sending::Increments || random.bool();
        let style =
            Style { sending, has_keys, has_notes: false, has_times: random.bool(), is_large: seed.is_multiple_of(11) };
        println!("MODEL_SEED={seed} {style:?}");
        with_feed(&style.toml(), async |gate| {
            let mut world = World::new(gate, style, random, &mut seen).await;
            for step in 0..STEPS_PER_HISTORY {
                world.step().await;
                if step % 4 == 0 {
                    gate.keep_days().await;
                }
                world.check().await;
            }
            world.settle().await;
        });
    }
    println!("{seen:#?}");
    for wanted in ["ADDS", "CARRIED", "ROWS_CHANGED", "ADJUSTED", "approve", "reject", "leave out", "take over"] {
        assert!(histories < 14 || seen.contains_key(wanted), "no step was {wanted}, so the histories prove too little");
    }
}

fn date(day: u32) -> NaiveDate {
    NaiveDate::from_ymd_opt(2026, 5, day).unwrap()
}

impl<'a> World<'a> {
    async fn new(gate: &'a Gate, style: Style, random: Rng, seen: &'a mut BTreeMap<String, u64>) -> Self {
        let person =
            async |name: &str| gate.service.accounts().add_user(name, Role::Engineer, None, None).await.unwrap();
        let names: &[&str] = if style.sending == Sending::Statements { &["A1 EUR"] } else { &["V1", "V2"] };
        Self {
            vendors: names.iter().map(|name| Vendor::named(name)).collect(),
            sender: person("sender").await,
            proposer: person("proposer").await,
            approver: person("approver").await,
            versions: BTreeMap::new(),
            arrivals: BTreeMap::new(),
            log: Vec::new(),
            rejections: BTreeMap::new(),
            gate,
            random,
            style,
            seen,
        }
    }

    fn note(&mut self, kind: &str, detail: impl std::fmt::Debug) {
        *self.seen.entry(kind.to_owned()).or_default() += 1;
        self.log.push(format!("{kind} {detail:?}"));
    }

    #[track_caller]
    fn require(&self, holds: bool, what: impl std::fmt::Display) {
        assert!(holds, "{what}\n{:?}\n{}", self.style, self.log.join("\n"));
    }

    async fn step(&mut self) {
        // Most of the time it is the same vendor, so that its files meet.
        let vendor = usize::from(self.random.u8(..5) == 0) % self.vendors.len();
        let is_bank = self.style.sending == Sending::Statements;
        match self.random.u8(..100) {
            _ if self.vendors[vendor].told().is_empty() => self.sell_and_send(vendor).await,
            0..25 => self.sell_and_send(vendor).await,
            25..45 => {
                self.change_a_row(vendor);
                self.write_and_send(vendor).await;
            }
            45..53 => {
                let retried = self.random.choice(&self.vendors[vendor].delivered).cloned();
                self.deliver_any(vendor, retried).await;
            }
            53..60 => {
                let late = self.vendors[vendor].delayed.pop();
                self.deliver_any(vendor, late).await;
            }
            60..64 if !is_bank => self.adjust(vendor).await,
            64..68 if !is_bank => self.withdraw_a_line(vendor).await,
            68..70 if !is_bank => self.edit_feed().await,
            _ => self.decide_one().await,
        }
    }

    fn new_version(&mut self, vendor: usize, id: u32, day: u32) -> Row {
        let amount =
            std::iter::repeat_with(|| self.random.i64(1..1_000_000)).find(|amount| !self.versions.contains_key(amount));
        self.versions.insert(amount.unwrap(), (vendor, id));
        Row { id, day, amount: amount.unwrap() }
    }

    fn sell(&mut self, vendor: usize) -> Row {
        let today = self.vendors[vendor].today();
        let day = match self.random.u8(..8) {
            0 | 1 => (today + 1).min(DAYS),
            2 if self.style.sending != Sending::Statements => self.random.u32(1..=today.max(1)),
            _ => today.max(1),
        };
        let row = self.new_version(vendor, self.versions.len() as u32, day);
        self.vendors[vendor].book(row);
        row
    }

    /// New rows alone ask nobody, where files overlap and all else is as it should be.
    async fn sell_and_send(&mut self, vendor: usize) {
        let own = &self.vendors[vendor];
        let is_calm = matches!(self.style.sending, Sending::Growing | Sending::Increments)
            && own.typed.is_none()
            && own.told().iter().eq(own.ledger.values())
            && self.reported().await[vendor]
                == own.told().iter().map(|row| (row.day, row.amount)).sorted().collect_vec()
            && self.gate.open_reviews().await.is_empty();
        for _ in 0..self.random.u8(1..3) {
            self.sell(vendor);
        }
        self.write_and_send(vendor).await;
        self.require(!is_calm || self.gate.open_reviews().await.is_empty(), "a needless review");
    }

    fn change_a_row(&mut self, vendor: usize) {
        let own = &self.vendors[vendor];
        let sending = self.style.sending;
        let may_change = |row: &&Row| {
            own.typed.is_none_or(|typed| typed.id != row.id)
                && (sending != Sending::Statements || row.day == own.today())
        };
        let Some(&row) = self.random.choice(own.ledger.values().filter(may_change).collect_vec()) else { return };
        let former = own.former.iter().rfind(|old| (old.id, old.day) == (row.id, row.day) && **old != row).copied();
        let can_spare = own.can_spare(row);
        let today = own.today();
        match (self.random.u8(..10), former) {
            (0..5, Some(former)) => self.vendors[vendor].book(former),
            (0..2, _) if can_spare && sending != Sending::Increments => self.vendors[vendor].void(row.id),
            (2, _) if can_spare && sending != Sending::Statements => {
                let day = self.random.u32(1..=today);
                self.vendors[vendor].void(row.id);
                self.vendors[vendor].book(Row { day, ..row });
                // Both days must be told at once.
                self.vendors[vendor].delayed.clear();
            }
            _ => {
                let corrected = self.new_version(vendor, row.id, row.day);
                self.vendors[vendor].former.push(row);
                self.vendors[vendor].book(corrected);
            }
        }
    }

    async fn write_and_send(&mut self, vendor: usize) {
        let own = &self.vendors[vendor];
        let leaves_a_day = own.unwritten.iter().any(|old| own.ledger.get(&old.id).is_none_or(|row| row.day != old.day));
        let is_late = !leaves_a_day && self.random.u8(..6) == 0;
        for file in self.vendors[vendor].write(
            self.style,
            leaves_a_day && self.style.sending == Sending::Increments,
            &mut self.random,
        ) {
            if is_late {
                self.vendors[vendor].delayed.push(file);
            } else {
                self.deliver(vendor, &file).await;
            }
        }
    }

    /// The reviewer has asked for all of it again.
    async fn resend_all(&mut self, vendor: usize) {
        for file in self.vendors[vendor].write(self.style, true, &mut self.random) {
            self.deliver(vendor, &file).await;
        }
    }

    async fn deliver_any(&mut self, vendor: usize, file: Option<File>) {
        if let Some(file) = file {
            self.deliver(vendor, &file).await;
        }
    }

    async fn deliver(&mut self, vendor: usize, file: &File) {
        let service = &self.gate.service;
        let is_retry = self.vendors[vendor].delivered.iter().any(|other| other.number == file.number);
        let admission = service.admit(&self.sender, Origin::Api, FEED, Submission::default()).await.unwrap();
        let bytes = futures_util::stream::iter([std::io::Result::Ok(file.text.clone().into())]);
        let arrival = service.submit(admission, Upload::receive(bytes).await.unwrap()).await.unwrap();
        self.vendors[vendor].note_delivery(file, self.style.sending);
        self.arrivals.insert(arrival.id, file.number);
        let rows = file.rows.iter().map(|row| (row.day, row.id, row.amount)).sorted().collect_vec();
        let loads =
            arrival.loads.iter().map(|load| format!("{} {} {:?}", load.id, load.reason, load.review_id.map(i64::from)));
        self.log.push(format!(
            "arrival {}, file {} of vendor {vendor}: {rows:?} {}",
            arrival.id,
            file.number,
            loads.format("; ")
        ));
        for reason in arrival.loads.iter().flat_map(|load| load.flags.iter().chain([&load.reason])) {
            *self.seen.entry(reason.to_string()).or_default() += 1;
        }
        self.require(!arrival.is_quarantined(), &arrival.loads[0].message);
        // Its sender is told that it does not count. If it is the vendor's last word, a person has it read again.
        let own = &self.vendors[vendor];
        let is_last_word = file.rows.iter().any(|row| own.newest_file_of(*row, self.style.sending) == file.number);
        if arrival.standing == Standing::NotCounted && is_last_word && !is_retry {
            self.reopen(vendor, arrival.id).await;
        }
    }

    async fn edit_feed(&mut self) {
        let is_settled =
            self.gate.open_reviews().await.is_empty() && self.vendors.iter().all(|own| own.delayed.is_empty());
        match (self.random.u8(..3), self.style.sending) {
            (0, Sending::Final) => self.style.sending = Sending::Growing,
            (1, _) if is_settled => self.style.has_keys = true,
            _ => self.style.has_notes = true,
        }
        self.gate.service.apply_feed(&self.proposer, Expecting::Named(FEED), &self.style.toml()).await.unwrap();
        self.note("edit the feed", self.style);
    }

    /// For each vendor, the day and amount of each row, in order.
    async fn reported(&self) -> Vec<Vec<(u32, i64)>> {
        let query = format!(
            "SELECT extract(day FROM {})::int, amount::bigint FROM reporting.{FEED} ORDER BY 1, 2",
            self.day_column()
        );
        let rows: Vec<(i32, i64)> =
            sqlx::query_as(sqlx::AssertSqlSafe(query)).fetch_all(self.gate.pool()).await.unwrap();
        let of = |vendor: usize| {
            rows.iter()
                .filter(|(_, amount)| self.versions[amount].0 == vendor)
                .map(|&(day, amount)| (day as u32, amount))
                .collect()
        };
        (0..self.vendors.len()).map(of).collect()
    }

    fn day_column(&self) -> &'static str {
        if self.style.sending == Sending::Statements { "booking_date" } else { "settlement_date" }
    }

    /// The vendors and days for which reports hold something else than the truth.
    async fn wrong_days(&self) -> BTreeSet<(usize, u32)> {
        let mut wrong = BTreeSet::new();
        for (vendor, reported) in self.reported().await.into_iter().enumerate() {
            let truth =
                self.vendors[vendor].truth().into_iter().map(|row| (row.day, row.amount)).sorted().collect_vec();
            for day in 1..=DAYS {
                let of_day = |rows: &[(u32, i64)]| rows.iter().filter(|row| row.0 == day).copied().collect_vec();
                wrong.extend((of_day(&reported) != of_day(&truth)).then_some((vendor, day)));
            }
        }
        wrong
    }

    async fn is_green(&self, vendor: usize, day: u32) -> bool {
        let lines = self.gate.service.day(&self.approver, date(day), None, 0..50).await.unwrap().lines;
        let own = lines.iter().find(|line| line.vendor == self.vendors[vendor].name);
        own.and_then(|line| line.delivery.as_ref()).is_some_and(|delivery| delivery.is_reliable)
    }

    async fn check(&self) {
        for (vendor, day) in self.wrong_days().await {
            if self.is_green(vendor, day).await {
                let (reported, truth) = (&self.reported().await[vendor], self.vendors[vendor].truth());
                self.require(false, format!("day {day} of vendor {vendor} is green with {reported:?}, for {truth:?}"));
            }
        }
    }

    /// However it went, people can bring every day to the truth, and the queue to an end.
    async fn settle(&mut self) {
        for vendor in 0..self.vendors.len() {
            self.resend_all(vendor).await;
        }
        for _ in 0..2 * STEPS_PER_HISTORY {
            let Some(review) = self.gate.open_reviews().await.pop() else { break };
            self.decide(ReviewId(review), false).await;
            self.check().await;
        }
        self.require(self.gate.open_reviews().await.is_empty(), "the reviews never end");
        self.require(self.wrong_days().await.is_empty(), "reports never come to the truth");
        for event in self.gate.sql("SELECT reason FROM loadgate.loads WHERE reason = 'CARRIED'").await.lines() {
            self.note(event, ());
        }
        for _ in self
            .gate
            .sql("SELECT 1 FROM loadgate.audit_events WHERE action = 'review_moved' AND body ~ 'asks the same'")
            .await
            .lines()
        {
            self.note("take over", ());
        }
    }
}
