//! Statements that come in any order, and are withdrawn or explained, against a chain worked out by hand.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use itertools::Itertools;
use loadgate_fixtures::bank::{bank_feed, mt940};
use serde_json::json;

use crate::harness::with_feed;

const DAYS: usize = 9;

#[test]
fn breaks_and_days_in_doubt_follow_from_what_counts() {
    for seed in 1..=2 {
        let mut random = Rng::with_seed(seed);
        let closings: Vec<i64> = (0..=DAYS).map(|_| random.i64(-3..4)).collect();
        with_feed(&bank_feed(), async |gate| {
            let mut counted = BTreeMap::<usize, i64>::new();
            let mut explained = BTreeSet::new();
            for _ in 0..40 {
                let day = random.usize(1..=DAYS);
                let difference = |counted: &BTreeMap<usize, i64>, day: usize| {
                    counted.range(..day).next_back().map(|(before, _)| (*before, closings[day - 1] - closings[*before]))
                };
                match (counted.get(&day).copied(), random.u8(..3)) {
                    (Some(load), 0) => {
                        let proposed =
                            gate.engineer.post(&format!("/loads/{load}/withdraw"), json!({"comment": "x"})).await;
                        gate.reviewer.decide(proposed.json["id"].as_i64().unwrap(), "replacement").await;
                        counted.remove(&day);
                    }
                    (Some(load), 1) => {
                        let answer =
                            gate.reviewer.post(&format!("/loads/{load}/explain-break"), json!({"comment": "x"})).await;
                        let is_open =
                            difference(&counted, day).is_some_and(|(_, by)| by != 0 && explained.insert((day, by)));
                        assert_eq!(answer.status, if is_open { 200 } else { 409 }, "seed {seed}");
                    }
                    _ => {
                        let entry = (day as u32, closings[day] - closings[day - 1], "x");
                        let sent = gate.pipeline.send(mt940(entry.0, closings[day - 1], &[entry])).await;
                        if sent.status == 202 {
                            gate.reviewer.decide(sent.review_id(), "replacement").await;
                        }
                        counted.entry(day).or_insert(sent.load()["id"].as_i64().unwrap());
                    }
                }
                if random.bool() {
                    gate.keep_days().await;
                }
                let mut doubted = Vec::new();
                let mut states = counted.keys().map(|&day| match difference(&counted, day) {
                    None => "FIRST",
                    Some((_, 0)) => "FOLLOWS",
                    Some((_, by)) if explained.contains(&(day, by)) => "EXPLAINED",
                    Some((before, _)) => {
                        doubted.extend(before..=day);
                        "BREAK"
                    }
                });
                let shown =
                    gate.sql("SELECT string_agg(state, ' ' ORDER BY business_date) FROM reporting.balances").await;
                assert_eq!(shown, states.join(" "), "seed {seed}");
                // Each day by itself, as Home asks.
                let asked = format!(
                    "SELECT string_agg(day::text, ' ' ORDER BY day) FROM generate_series(1, {DAYS}) day,
                     loadgate.deliveries(1, date '2026-04-30' + day, date '2026-04-30' + day, NULL) WHERE 'BREAK' = \
                     ANY (doubts)"
                );
                assert_eq!(gate.sql(&asked).await, doubted.iter().dedup().join(" "), "seed {seed}");
            }
        });
    }
}
