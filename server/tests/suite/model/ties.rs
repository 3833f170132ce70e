//! Payouts and statements that come, change and go in any order, against states worked out by hand.

use std::collections::BTreeMap;

use fastrand::Rng;
use itertools::Itertools;
use loadgate_fixtures::bank::mt940;

use crate::harness::Gate;
use crate::harness::ties::{counted, pay, processor, states, with_ties, withdraw};

#[test]
fn ties_follow_from_what_counts() {
    let mut random = Rng::with_seed(17);
    with_ties(async |gate| {
        // By day: the load, its amount, and for a row the day of the payout that it names.
        let mut payouts = BTreeMap::<u32, (i64, i64)>::new();
        let mut rows = BTreeMap::<u32, (i64, i64, Option<u32>)>::new();
        for step in 0..60 {
            let day = random.u32(1..8);
            let amount = random.i64(1..4);
            match random.u8(..6) {
                0 if let Some((load, _)) = payouts.remove(&day) => withdraw(gate, load).await,
                1 if let Some((load, ..)) = rows.remove(&day) => withdraw(gate, load).await,
                0..3 => {
                    _ = payouts.insert(day, (pay(gate, "processor", day, &format!("P{day}"), amount).await, amount))
                }
                _ => {
                    let named = (day > 1 && random.bool()).then(|| day - 1);
                    let text = format!("PAYCO P{} step{step}", named.unwrap_or_default());
                    let load = counted(gate, gate.pipeline.send(mt940(day, 0, &[(day, amount, &text)])).await).await;
                    rows.insert(day, (load, amount, named));
                }
            }
            let mut free = rows.clone();
            let mut found = BTreeMap::new();
            for (day, _) in payouts.iter().filter(|(day, _)| rows.get(&(*day + 1)).is_some_and(|row| row.2.is_some())) {
                found.insert(*day, free.remove(&(day + 1)).unwrap().1);
            }
            let mut expected = Vec::new();
            for (day, (_, amount)) in &payouts {
                let equal = free.range(day..=&(day + 3)).find(|(_, row)| row.1 == *amount).map(|(day, _)| *day);
                expected.push(match found.get(day).copied().or_else(|| Some(free.remove(&equal?)?.1)) {
                    Some(found) => format!("P{day} {found} {}", if found == *amount { "MATCHED" } else { "DIFFERS" }),
                    None => format!("P{day} MISSING"),
                });
            }
            expected.extend(free.values().map(|row| format!("{} UNEXPECTED", row.1)).sorted());
            assert_eq!(states(gate).await, expected.join(", "), "step {step}");
        }
    });
}

#[test]
fn a_change_that_is_worked_in_gives_what_the_whole_would() {
    for (seed, each) in [(1, "slot"), (2, "row"), (3, "week")] {
        let mut random = Rng::with_seed(seed);
        with_ties(async |gate| {
            let rows = if each == "row" { "payouts = [{ from = 'kind', lacks = ['none'] }]\n" } else { "" };
            let tie = format!("name = 'payouts'\neach = '{each}'\n{rows}fees = [{{ currency = 'EUR', fixed = '1' }}]");
            let feed = processor().replace("name = \"payouts\"", &tie);
            gate.apply(&if each == "week" { feed.replace("reference =", "# reference =") } else { feed }).await;
            let mut loads = Vec::new();
            for step in 0..40 {
                let day = random.u32(1..10);
                // Few amounts and batches, so that fees and names link them. P1 is a word of P1-1.
                let batch = |random: &mut Rng| format!("P{}{}", random.u8(1..4), ["", "-1"][random.usize(..2)]);
                let amount = |random: &mut Rng| random.choice([2, 3, 5, 6, 9, 12]).unwrap();
                match random.u8(..5) {
                    0 if !loads.is_empty() => {
                        let load: i64 = loads.swap_remove(random.usize(..loads.len()));
                        let counts = format!("SELECT FROM loadgate.loads WHERE id = {load} AND status = 'ACCEPTED'");
                        if gate.sql(&format!("SELECT EXISTS ({counts})")).await == "t" {
                            withdraw(gate, load).await;
                        }
                    }
                    0..3 => loads.push(pay(gate, "processor", day, &batch(&mut random), amount(&mut random)).await),
                    _ => {
                        let texts = [format!("PAYCO {} step{step}", batch(&mut random)), format!("PAYCO step{step}")];
                        let entries = texts.each_ref().map(|text| (day, amount(&mut random), text.as_str()));
                        loads.push(counted(gate, gate.pipeline.send(mt940(day, 0, &entries)).await).await);
                    }
                }
                let worked_in = every_item(gate).await;
                gate.sql("UPDATE loadgate.tie_bases SET versions = ''").await;
                assert_eq!(worked_in, every_item(gate).await, "each {each}, step {step}");
            }
        });
    }
}

async fn every_item(gate: &Gate) -> String {
    gate.service.refresh_ties().await.unwrap();
    gate.sql(
        "SELECT (to_jsonb(item) - 'position')::text FROM loadgate.tie_items item
         UNION ALL SELECT own::text FROM loadgate.tie_days own ORDER BY 1",
    )
    .await
}
