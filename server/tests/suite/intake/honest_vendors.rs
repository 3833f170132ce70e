//! A month of files from vendors who only add rows: no review, and each true row once.

use std::collections::BTreeSet;

use loadgate_fixtures::files::*;

use crate::harness::*;

const HOURS: u32 = 30 * 24;

struct Sale {
    hour: u32,
    /// When the vendor books it, up to two days later.
    booked: u32,
    key: usize,
    cents: u32,
}

fn month_of_sales() -> Vec<Sale> {
    let mut random = fastrand::Rng::with_seed(14);
    let mut sales = Vec::new();
    for hour in 0..HOURS {
        let booked = hour + if random.u8(..12) == 0 { random.u32(..48) } else { 0 };
        let cents = random.u32(100..90_000);
        // Now and then the same payment is made twice.
        for _ in 0..1 + usize::from(random.u8(..15) == 0) {
            sales.push(Sale { hour, booked: booked.min(HOURS - 1), key: sales.len(), cents });
        }
    }
    sales
}

/// A file every `every` hours, of the sales that it `holds` at that hour. Of snapshots, only a day's last is retried.
fn send_a_month(feed: &str, every: u32, holds: impl Fn(&Sale, u32) -> bool) {
    let sales = month_of_sales();
    let line = |sale: &Sale| {
        format!(
            "V1,2026-05-{:02},K{},{}.{:02},USD,sale\n",
            sale.hour / 24 + 1,
            sale.key,
            sale.cents / 100,
            sale.cents % 100
        )
    };
    with_feed(feed, async |gate| {
        let mut sent = Vec::<(u32, String)>::new();
        let mut random = fastrand::Rng::with_seed(1);
        let mut told = BTreeSet::new();
        for now in (every - 1..HOURS).step_by(every as usize) {
            let rows: Vec<&Sale> = sales.iter().filter(|sale| sale.booked <= now && holds(sale, now)).collect();
            told.extend(rows.iter().map(|sale| (sale.key, sale.cents)));
            let file = in_may(&[]) + &rows.into_iter().map(line).collect::<String>();
            let earlier = random
                .choice(&sent)
                .filter(|(then, _)| random.u8(..5) == 0 && (then % 24 == 23 || feed.contains("increments")));
            for file in [Some(&file), earlier.map(|(_, file)| file)].into_iter().flatten() {
                let answer = gate.pipeline.send(file).await;
                assert_eq!(answer.status, 201, "at hour {now}: {}", answer.text);
            }
            sent.push((now, file));
        }
        assert_eq!(told.len(), sales.len(), "the files hold every sale");
        let cents: u64 = sales.iter().map(|sale| u64::from(sale.cents)).sum();
        let expected = format!("{0}|{cents}|{0}", sales.len());
        let held = "SELECT count(*), (sum(amount) * 100)::bigint, (SELECT count(*) FROM \
                    loadgate_rows.vendor_settlement) FROM reporting.vendor_settlement";
        assert_eq!(gate.sql(held).await, expected);
        assert!(!gate.alerts().await.contains("UNUSUAL_VOLUME"));
    });
}

#[test]
fn the_month_to_date() {
    send_a_month(&growing(), 24, |_, _| true);
}

#[test]
fn the_last_seven_days() {
    send_a_month(&growing(), 24, |sale, now| sale.hour / 24 + 7 > now / 24);
}

#[test]
fn snapshots_of_the_last_84_hours() {
    send_a_month(&(growing() + "first_day_may_be_cut = true"), 6, |sale, now| sale.hour + 84 > now);
}

#[test]
fn overlapping_increments() {
    let every = std::env::var("INCREMENT_HOURS").map_or(4, |hours| hours.parse().unwrap());
    send_a_month(&increments(), every, |sale, now| sale.booked + 2 * every + 4 > now);
}
