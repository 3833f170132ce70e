//! The demo's sample data. All of it goes through real intake.

use anyhow::Result;
use chrono::{Datelike, Days, NaiveDate, Utc};
use loadgate_core::assure::item::OpenKind;
use loadgate_gate::Service;
use loadgate_gate::close::periods::Closing;

use loadgate_gate::open::waivers::Grant;

use super::sender::{Cast, Sender};
use loadgate_gate::erasure::Erase;

macro_rules! example {
    ($path:literal) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/", $path))
    };
}

const KEYED: &str = example!("incidents/vendor_settlement.toml");

pub async fn tell(service: &Service, cast: &Cast) -> Result<()> {
    saturday_47_times(service, cast).await?;
    ordinary_week(service, cast).await?;
    doubled_settlement(service, cast).await?;
    since_last_month(service, cast).await?;
    super::company::tell(service, cast).await?;
    through_the_day(service, cast).await?;
    what_must_not_be_kept(service, cast).await
}

/// A till exports card numbers by mistake, and a customer asks to be forgotten. The numbers are the schemes' test numbers.
async fn what_must_not_be_kept(service: &Service, cast: &Cast) -> Result<()> {
    let feed = Sender::new(
        service,
        cast,
        &format!(
            "{}\n[expect]\nschedule = \"none\"\n",
            "title = \"Refunds\"\n".to_owned()
                + &example!("settlement/feed.toml").replace("vendor_settlement", "refunds")
        ),
    )
    .await?;
    let day = Utc::now().date_naive() - Days::new(3);
    let file = |notes: [&str; 3]| {
        let rows =
            notes.iter().zip([19, 45, 120]).map(|(note, amount)| format!("Till 4,{day},-{amount}.90,EUR,{note}\n"));
        format!("vendor_id,settlement_date,amount,currency_code,description\n{}", rows.collect::<String>())
    };
    feed.send("refunds_raw.csv", file(["4111111111111111", "5555555555554444", "378282246310005"]), None).await?;
    feed.send("refunds.csv", file(["Wrong size", "Refund to Erika Mustermann", "Damaged"]), None).await?;
    let text = Some("Erika Mustermann".to_owned());
    let asked = Erase { text, feeds: vec![feed.feed], comment: "Privacy request 114.".to_owned(), ..Erase::default() };
    Ok(service.propose_erasure(&cast.engineer, &asked).await.map(drop)?)
}

/// A shop sends today's orders so far, every hour. One is corrected at noon, and all later files join that one review.
async fn through_the_day(service: &Service, cast: &Cast) -> Result<()> {
    let shop = "title = \"Web shop\"\n".to_owned()
        + &example!("overlap/marketplace.toml").replace("marketplace", "web_shop")
        + "\n[expect]\nschedule = \"none\"\n";
    let feed = Sender::new(service, cast, &shop).await?;
    let day = Utc::now().date_naive() - Days::new(1);
    for hour in 10..15 {
        let price = |order: u64| if order == 9 && hour >= 12 { 184 } else { 148 + order * order % 27 * 7 };
        let orders: String = (8..=hour).map(|order| format!("{day},W-{order},{}.50,GBP\n", price(order))).collect();
        feed.send(&format!("orders_{hour}00.csv"), format!("day,order,amount,currency\n{orders}"), None).await?;
    }
    Ok(())
}

/// A job that finds no data falls back to Saturday's, all weekend. Then it sends those rows under Monday's date.
async fn saturday_47_times(service: &Service, cast: &Cast) -> Result<()> {
    let feed = Sender::new(service, cast, example!("incidents/card_sales.toml")).await?;
    let saturday = example!("incidents/card_sales_20241109.csv");
    for run in 0..47 {
        let execution_date = NaiveDate::from_ymd_opt(2024, 11, 9 + (run + 20) / 24);
        feed.send("card_sales_20241109.csv", saturday, execution_date).await?;
    }
    let redated = saturday.replace("2024-11-09", "2024-11-11");
    feed.send("card_sales_20241111.csv", redated, NaiveDate::from_ymd_opt(2024, 11, 11)).await.map(drop)
}

async fn ordinary_week(service: &Service, cast: &Cast) -> Result<()> {
    let feed = Sender::new(service, cast, KEYED).await?;
    let file = |day: u32, usage: &str| {
        format!(
            "vendor_id,settlement_date,invoice_number,amount,currency_code,description\nVND-2207,2026-05-{day},\
             E-{day}1,{}.00,EUR,platform fee\nVND-2207,2026-05-{day},E-{day}2,{usage},EUR,usage \
             settlement\nVND-2207,2026-05-{day},E-{day}3,-{day}.50,EUR,service credit\n",
            day * 40
        )
    };
    for (day, usage) in [(25, "8412.20"), (26, "7990.75"), (27, "8120.00"), (28, "8633.10")] {
        feed.send(&format!("VND-2207_202605{day}.csv"), file(day, usage), None).await?;
    }
    let mended = feed.send("VND-2207_20260526_v2.csv", file(26, "7909.75"), None).await?;
    feed.decide(&mended, true, "The vendor confirmed two swapped digits.").await?;
    let tenfold = feed.send("VND-2207_20260527_v2.csv", file(27, "81200.00"), None).await?;
    feed.decide(&tenfold, false, "Usage is ten times the invoice. Asked for a new file.").await?;
    let closing = Closing {
        from: "2026-05-25".parse()?,
        to: "2026-05-28".parse()?,
        comment: "Reconciled with the bank.".to_owned(),
        despite: true,
        version: None,
    };
    if service.periods(&cast.reviewer).await?.is_empty() {
        service.close_period(&cast.reviewer, &feed.feed, &closing).await?;
    }
    feed.send("VND-2207_20260528_late.csv", file(28, "8933.10"), None).await?;
    feed.send("VND-2207_20260529.csv", file(29, "n/a"), NaiveDate::from_ymd_opt(2026, 5, 29)).await.map(drop)
}

/// The vendor's new billing system has no invoice numbers, and its delivery job retries overnight.
async fn doubled_settlement(service: &Service, cast: &Cast) -> Result<()> {
    let feed = Sender::new(service, cast, KEYED).await?;
    feed.send("VND-4182_20260529.csv", example!("incidents/VND-4182_20260529.csv"), None).await?;
    feed.send("VND-4182_20260530.csv", example!("settlement/settlement.csv"), None).await?;
    feed.send("VND-4182_20260530_retry_0214.csv", example!("settlement/settlement-retry.csv"), None).await?;
    let comment = "Their new billing system cannot export invoice numbers for a month.".to_owned();
    let waiver = Grant { vendor: "VND-4182".to_owned(), until: Utc::now().date_naive() + Days::new(30), comment };
    service.grant_waiver(&cast.engineer, &feed.feed, &waiver).await?;
    feed.send("VND-4182_20260530_corrected.csv", example!("settlement/settlement-correction.csv"), None).await?;
    Ok(())
}

/// A month that lacks one file before it can close. And a yesterday for the home page: with a retry, a correction,
/// and a lost key for the visitor to waive.
async fn since_last_month(service: &Service, cast: &Cast) -> Result<()> {
    let settlements = Sender::new(service, cast, KEYED).await?;
    let sales = Sender::new(service, cast, example!("incidents/card_sales.toml")).await?;
    let today = Utc::now().date_naive();
    let month_end = today - Days::new(today.day().into());
    for days_ago in (1..u64::from(today.day() + month_end.day())).rev() {
        let day = today - Days::new(days_ago);
        let name = |vendor: &str| format!("{vendor}_{}.csv", day.format("%Y%m%d"));
        // Lower at weekends, the same on every run, and never twice in two months, which would look like a replay.
        let scaled = |whole: u64| {
            whole * (80 + days_ago * 37 % 41) / if day.weekday().number_from_monday() > 5 { 250 } else { 100 }
                + days_ago / 41
        };
        let dated =
            |example: &str| example.replace("2026-05-30", &day.to_string()).replace("2024-11-09", &day.to_string());
        let euros = format!(
            "vendor_id,settlement_date,invoice_number,amount,currency_code,description\nVND-2207,{day},E-{day}-1,1000.\
             00,EUR,platform fee\nVND-2207,{day},E-{day}-2,{}.40,EUR,usage settlement\n",
            scaled(8_300)
        );
        settlements.send(&name("VND-2207"), euros.clone(), Some(day)).await?;
        let dollars = dated(example!("settlement/settlement.csv")).replace("2010", &scaled(2_010).to_string());
        settlements.send(&name("VND-4182"), dollars.clone(), Some(day)).await?;
        let takings =
            dated(example!("incidents/card_sales_20241109.csv")).replace("18240", &scaled(18_240).to_string());
        if day != month_end - Days::new(9) {
            sales.send(&name("card_sales"), takings, Some(day)).await?;
        }
        if days_ago == 2 {
            let summed =
                euros.clone() + &format!("VND-2207,{day},E-{day}-3,{}.40,EUR,Totalen\n", scaled(8_300) + 1_000);
            settlements.send(&name("VND-2207_with_total"), summed, Some(day)).await?;
        }
        if days_ago == 1 {
            settlements.send(&name("VND-4182_retry"), dollars, Some(day)).await?;
            let corrected =
                euros.replace("1000.00", "1150.00") + &format!("VND-2207,{day},E-{day}-3,-320.00,EUR,service credit\n");
            settlements.send(&name("VND-2207_corrected"), corrected, Some(day)).await?;
            settlements.send(&name("VND-7730"), dated(example!("incidents/VND-7730_20260530.csv")), Some(day)).await?;
        }
    }
    let before_last_month = month_end - Days::new(month_end.day().into());
    for (feed, from) in [(&sales.feed, "2024-11-12"), (&settlements.feed, "2026-05-30")] {
        let days = (from.parse()?, Some(before_last_month));
        service
            .answer_ahead(&cast.reviewer, feed, (OpenKind::Absent, None), days, "The demo has no files for these days.")
            .await?;
    }
    let refit = (today + Days::new(20), Some(today + Days::new(22)));
    service
        .answer_ahead(&cast.reviewer, &sales.feed, (OpenKind::Absent, None), refit, "The shop is being refitted.")
        .await?;
    Ok(())
}
