//! Random histories, against the real service and an independent model. MODEL_STEPS and MODEL_SEED choose them.

mod agreement;
mod chain;
mod checks;
mod erasure;
mod items;
mod ledger;
mod lines;
mod lone_actor;
mod oracle;
mod overlap;
mod ties;

use std::collections::BTreeMap;

use checks::{Auditor, report_of, reported};
use fastrand::Rng;
use lines::{File, Reading};
use loadgate::http::ProblemDocument;
use loadgate_connectors::upload::Upload;
use loadgate_core::access::{Actor, Role};
use loadgate_core::codes::Origin;
use loadgate_core::ids::{LoadId, ReviewId};
use loadgate_core::review::ApproveAs;
use loadgate_fixtures::files::FEED;
use loadgate_gate::Error;
use loadgate_gate::alerts::outbox::Topic;
use loadgate_gate::close::periods::Closing;
use loadgate_gate::feeds::Expecting;
use loadgate_gate::intake::Submission;
use loadgate_gate::manifest::arrivals::Arrival;
use loadgate_gate::open::waivers::{Ending, Grant};
use loadgate_gate::reviews::Verdict;
use oracle::Oracle;

use crate::harness::{Gate, with_feed};

/// Each history has its own database, which `verify` checks at its end.
const STEPS_PER_HISTORY: u64 = 125;

struct World<'a> {
    gate: &'a Gate,
    random: Rng,
    people: Vec<Actor>,
    oracle: Oracle,
    auditor: Auditor,
    /// Each arrival's file, text and sender. Its place is its idempotency key.
    sent: Vec<(File, String, usize)>,
}

#[test]
fn random_histories_agree_with_the_model() {
    let setting = |name: &str, default: u64| std::env::var(name).map_or(default, |value| value.parse().unwrap());
    let first = setting("MODEL_SEED", 1);
    let histories = setting("MODEL_STEPS", 625).div_ceil(STEPS_PER_HISTORY);
    let mut outcomes = BTreeMap::<String, u64>::new();
    for seed in first..first + histories {
        println!("MODEL_SEED={seed}");
        with_feed(&Reading::default().toml(), async |gate| {
            let mut world = World::new(gate, seed).await;
            for _ in 0..STEPS_PER_HISTORY {
                let mut before = vec![world.oracle.counted()];
                let commits = world.oracle.history.len();
                let (outcome, glimpse) = tokio::join!(world.step(), glimpse(gate, seed));
                before.extend_from_slice(&world.oracle.history[commits..]);
                assert!(
                    before.iter().any(|counted| report_of(&world.oracle, counted) == glimpse),
                    "3: a reader sees before or after"
                );
                world.auditor.check(gate, &world.oracle, world.sent.len()).await;
                *outcomes.entry(outcome).or_default() += 1;
            }
        });
    }
    println!("{outcomes:#?}");
    for rare in [
        "REVERTS",
        "REJECTED_BEFORE",
        "KEY_MISSING",
        "addition ok",
        "withdrawal ok",
        "replacement maker",
        "replacement stale-review",
    ] {
        assert!(outcomes.contains_key(rare), "no step was {rare}, so the histories prove too little");
    }
}

/// Somewhere within the step.
async fn glimpse(gate: &Gate, seed: u64) -> Vec<String> {
    tokio::time::sleep(std::time::Duration::from_millis(seed % 6)).await;
    reported(gate).await
}

fn kind_of<T>(outcome: Result<T, Error>) -> Result<(), String> {
    outcome.map(drop).map_err(|error| ProblemDocument::from(error).kind.replace("urn:loadgate:problem:", ""))
}

impl<'a> World<'a> {
    async fn new(gate: &'a Gate, seed: u64) -> Self {
        gate.service.announce_channel(&loadgate_core::Scope::All, "model", "webhook", &[Topic::Counts]).await.unwrap();
        let mut people = Vec::new();
        for name in ["one", "two", "three"] {
            people.push(gate.service.accounts().add_user(name, Role::Engineer, None, None).await.unwrap());
        }
        Self {
            gate,
            random: Rng::with_seed(seed),
            people,
            oracle: Oracle::default(),
            auditor: Auditor::default(),
            sent: Vec::new(),
        }
    }

    /// Returns what kind of step it was.
    async fn step(&mut self) -> String {
        let service = &self.gate.service;
        let person = self.random.usize(..3);
        let vendor = self.random.u8(1..=2);
        let actor = &self.people[person].clone();
        let comment = "because".to_owned();
        let counted = self.random.choice(self.oracle.counted());
        let kind = match (self.random.u8(..100), counted) {
            (0..38, _) if !self.oracle.reviews.is_empty() => return self.decide(person).await,
            (38..43, Some(load)) => {
                let proposed = kind_of(
                    service.propose_withdrawal(actor, LoadId(self.auditor.load_ids[load]), &[], &comment).await,
                );
                assert_eq!(proposed, self.oracle.propose_withdrawal(load, person).map_err(String::from));
                "proposal"
            }
            (43..47, _) => {
                let settled = self.gate.sql("SELECT load_id FROM loadgate.settlements").await;
                let place = |id: &str| self.auditor.load_ids.binary_search(&id.parse().unwrap()).unwrap();
                let settled: Vec<usize> = settled.lines().map(place).collect();
                service
                    .grant_waiver(
                        actor,
                        FEED,
                        &Grant { vendor: format!("V{vendor}"), until: "2999-01-01".parse().unwrap(), comment },
                    )
                    .await
                    .unwrap();
                self.oracle.grant(vendor, person, &settled);
                "waiver"
            }
            (47..50, _) => {
                let ended = service.end_waiver(actor, FEED, &Ending { vendor: format!("v{vendor}"), comment }).await;
                assert_eq!(ended.is_ok(), self.oracle.waived.remove(&vendor));
                "waiver's end"
            }
            (50..53, _) => {
                self.oracle.reading = Reading {
                    has_note: self.oracle.reading.has_note || self.random.bool(),
                    negates_euros: self.random.bool(),
                };
                service.apply_feed(actor, Expecting::Named(FEED), &self.oracle.reading.toml()).await.unwrap();
                "feed change"
            }
            (53, _) => {
                let day = "2026-05-02".parse().unwrap();
                assert_eq!(
                    service
                        .close_period(
                            actor,
                            FEED,
                            &Closing { from: day, to: day, comment, despite: true, version: None }
                        )
                        .await
                        .is_ok(),
                    self.oracle.closed.insert(2)
                );
                "close"
            }
            (54..57, _) if !self.sent.is_empty() => {
                self.send(self.random.clone().usize(..self.sent.len()), false).await;
                "repeated request"
            }
            (roll, _) => return self.arrive(person, roll == 99).await,
        };
        kind.to_owned()
    }

    async fn arrive(&mut self, person: usize, is_dry_run: bool) -> String {
        let earlier = self.random.choice(&self.sent).map(|(file, ..)| file.clone());
        // Chance alone seldom brings a rejected file back before its slot has another review.
        let rejected = "SELECT count(*) FROM loadgate.arrivals WHERE id < (
                            SELECT loads.arrival_id FROM loadgate.audit_events JOIN loadgate.loads ON id = load_id
                            WHERE action = 'load_rejected' ORDER BY seq DESC LIMIT 1)";
        let rejected =
            self.sent.get(self.gate.sql(rejected).await.parse::<usize>().unwrap()).map(|(file, ..)| file.clone());
        let earlier = if self.random.u8(..3) == 0 { rejected } else { earlier };
        let file = earlier.filter(|_| self.random.bool()).unwrap_or_else(|| File::random(&mut self.random));
        let text = file.text(&mut self.random);
        self.sent.push((file.clone(), text.clone(), person));
        let arrival = self.send(self.sent.len() - 1, is_dry_run).await;
        if is_dry_run {
            self.sent.pop();
            return "dry run".to_owned();
        }
        assert_eq!(arrival.counts, self.oracle.arrive(&file, &text, &[person]), "green means counted: {file:?}");
        arrival.loads[0].reason.to_string()
    }

    async fn send(&self, place: usize, dry_run: bool) -> Arrival {
        let service = &self.gate.service;
        let (file, text, person) = self.sent[place].clone();
        let execution_date = format!("2026-05-0{}", file.slot.day + u8::from(file.is_stale)).parse().ok();
        let submission =
            Submission { execution_date, dry_run, idempotency_key: Some(place.to_string()), ..Submission::default() };
        let admission = service.admit(&self.people[person], Origin::Api, FEED, submission).await.unwrap();
        let upload = Upload::receive(futures_util::stream::iter([std::io::Result::Ok(text.into())])).await.unwrap();
        service.submit(admission, upload).await.unwrap()
    }

    async fn decide(&mut self, person: usize) -> String {
        let reviews = &self.oracle.reviews;
        let open = self.random.choice((0..reviews.len()).filter(|&place| reviews[place].is_open).collect::<Vec<_>>());
        let place = open.filter(|_| self.random.u8(..10) > 0).unwrap_or_else(|| self.random.usize(..reviews.len()));
        let seen = reviews[place].version - i32::from(self.random.u8(..8) == 0);
        let action = match self.random.u8(..10) {
            0..2 => "rejection",
            _ if reviews[place].is_withdrawal => "withdrawal",
            2..5 => "addition",
            _ => "replacement",
        };
        let verdict = Verdict {
            version: Some(seen),
            comment: Some("because".to_owned()),
            approve_as: (action == "addition").then_some(ApproveAs::Addition),
            overtakes: Vec::new(),
        };
        let service = &self.gate.service;
        let actor = &self.people[person];
        let id = ReviewId(self.auditor.review_ids[place]);
        let (real, expected) = match action {
            "rejection" => (service.reject(actor, id, &verdict).await, self.oracle.reject(place, seen)),
            _ => (
                service.approve(actor, id, &verdict).await,
                self.oracle.approve(place, seen, person, action == "addition"),
            ),
        };
        assert_eq!(kind_of(real), expected.map_err(String::from), "{action} of review {id}");
        format!("{action} {}", expected.err().unwrap_or("ok"))
    }
}
