//! Two months of a retailer, kept green day by day and closed, as its controller would.

use loadgate_core::Role;
use std::collections::BTreeMap;

use chrono::{Datelike, Days, Months, NaiveDate};
use itertools::Itertools;
use loadgate::retailer::{ByMonth, FEEDS, Retailer, money};
use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Answer, Gate, User, unzipped, with_feed};

const FEE: &str = "fees = [{ currency = \"GBP\", fixed = \"6.00\" }]\n";

struct Controller<'a> {
    gate: &'a Gate,
    second: User,
    /// Each is one command, or one form.
    acts: Vec<String>,
}

impl Controller<'_> {
    async fn items(&self, kind: &str) -> Vec<Value> {
        self.gate.reviewer.get(&format!("/open-items?kind={kind}")).await.json["items"].as_array().unwrap().clone()
    }

    async fn work(&mut self, day: NaiveDate) {
        let gate = self.gate;
        if gate.reviewer.run("tie list --state DIFFERS").await.stdout.contains("looks like a standing fee") {
            let form =
                gate.form("/feeds/stripe/fee", &gate.sign_in("engineer").await, "tie=payouts&currency=GBP&fixed=6.00");
            assert_eq!(form.send().await.unwrap().status(), 303);
            self.acts.push(format!("{day} accept the offered fee"));
        }
        for review in gate.open_reviews().await {
            for approver in [&gate.reviewer, &self.second] {
                let decided = approver.approve(review, json!({})).await;
                self.acts.push(format!("{day} approve {} of {}", decided.json["kind"], decided.json["feed"]));
                if decided.json["state"] != "OPEN" {
                    break;
                }
            }
        }
        // For a late statement, a refused file and what they hold up, there is nothing to do but wait.
        let mut items = [self.items("VOLUME").await, self.items("LEFT_OUT").await, self.items("ABSENT").await].concat();
        let is_overdue = |item: &Value| item["last_day"].as_str().unwrap() < &*(day - Days::new(7)).to_string();
        items.retain(|item| item["kind"] != "ABSENT" || is_overdue(item));
        if !items.is_empty() {
            let ids = items.iter().map(|item| &item["id"]).collect_vec();
            assert_eq!(gate.reviewer.post("/answers", json!({"items": ids, "comment": "True"})).await.status, 201);
            let told =
                items.iter().map(|item| format!("{} in {}", item["kind"], item["feed"])).sorted().dedup().join(", ");
            self.acts.push(format!("{day} answer {told}"));
        }
        if day.day() == 8 && day.month() != 11 {
            let to = day - Days::new(8);
            let closed = gate.reviewer.post("/closes", json!({"from": to.with_day(1), "to": to})).await;
            assert_eq!((closed.status, &closed.json["totals"]), (201, &Value::Null), "{closed:?}");
            self.acts.push(format!("{day} close"));
        }
    }
}

fn of_month(truth: &ByMonth, month: NaiveDate) -> BTreeMap<(String, String), String> {
    let own = truth.iter().filter(|((_, own, _), _)| *own == month);
    own.map(|((feed, _, currency), cents)| (((*feed).to_owned(), (*currency).to_owned()), money(*cents))).collect()
}

#[test]
fn every_total_fee_and_payout_in_transit_is_true_after_few_acts() {
    // A year with the weekdays of 2026, whose two digits a bank statement can hold.
    let first_day = NaiveDate::from_ymd_opt(2054, 11, 1).unwrap();
    let last_day = first_day + Months::new(2) + Days::new(7);
    let retailer = Retailer::new(first_day, last_day, 12, 2026);
    with_feed(FEEDS[0].1, async |gate| {
        gate.set_clock(&format!("{first_day} 07:00Z")).await;
        for (_, toml) in &FEEDS[1..] {
            gate.apply(&toml.replace(FEE, "")).await;
        }
        let mut controller = Controller { gate, second: gate.user("second", Role::Reviewer).await, acts: Vec::new() };
        for (day, files) in &retailer.files.iter().chunk_by(|file| file.arrives) {
            gate.set_clock(&format!("{day} 08:00Z")).await;
            for file in files {
                let path = format!("/feeds/{}/arrivals?filename={}", file.feed, file.name);
                Answer::to(gate.pipeline.request(Method::POST, &path).body(file.text.clone())).await.outcome();
            }
            controller.work(day).await;
        }
        assert!(controller.acts.len() <= 35);
        insta::assert_snapshot!("acts", controller.acts.join("\n").replace('"', ""));
        assert_eq!(
            gate.sql("SELECT kind, feed, sentence FROM reporting.open_items WHERE kind NOT IN ('DUE', 'STILL_OPEN')")
                .await,
            ""
        );
        let tied = "SELECT DISTINCT feed, state FROM reporting.ties WHERE business_date < '2055-01-01' ORDER BY 1, 2";
        assert_eq!(gate.sql(tied).await, "marketplace|MATCHED\nstripe|MATCHED\nwallet|MATCHED");

        for (close, month) in [(1, first_day), (2, first_day + Months::new(1))] {
            let last = month + Months::new(1) - Days::new(1);
            let totals = gate.reviewer.get(&format!("/totals?from={month}&to={last}")).await.json;
            let text = |value: &Value| value.as_str().unwrap().to_owned();
            let lines = totals["items"].as_array().unwrap().iter();
            let shown: BTreeMap<_, _> =
                lines.map(|line| ((text(&line["feed"]), text(&line["currency"])), text(&line["amount"]))).collect();
            assert_eq!(shown, of_month(&retailer.totals, month));
            assert_eq!(
                (&totals["totals"], &totals["groups"][0]["feeds"]),
                (&Value::Null, &json!(["marketplace", "stripe"]))
            );

            gate.reviewer.run(&format!("period pack {close} --seed s --sample 7 -o {close}.zip")).await.assert(0, "");
            let pack = unzipped(gate.reviewer.read(&format!("{close}.zip")));
            let front = &pack["summary.txt"];
            for (label, truth) in
                [(format!("In transit on {last}"), &retailer.in_transit), ("Standing fees".to_owned(), &retailer.fees)]
            {
                let told = front
                    .lines()
                    .filter_map(|line| line.split_once(&format!("{label}: ")))
                    .flat_map(|(_, sums)| sums.split(" and "));
                let told = told.map(|sum| sum.trim_end_matches('.').replace(',', "")).collect_vec();
                assert_eq!(
                    told,
                    of_month(truth, month).iter().map(|((_, currency), sum)| format!("{sum} {currency}")).collect_vec(),
                    "{front}"
                );
            }
            assert!(
                FEEDS.iter().all(|(feed, _)| pack["sample.csv"].contains(&format!(",{feed},"))),
                "{}",
                pack["sample.csv"]
            );
            assert!(pack.iter().all(|(name, text)| !name.ends_with(".csv") || text.lines().count() > 1));
            if close == 1 {
                insta::assert_snapshot!("front_page", front);
            }
        }
    });
}
