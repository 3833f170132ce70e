//! The demo's bank account, one of whose statements never came, and the processor that pays into it.

use anyhow::Result;
use chrono::{Days, Utc};
use loadgate_core::propose::Preset;
use loadgate_gate::Service;

use super::sender::{Cast, Sender};

const MISSING_DAYS_AGO: u64 = 5;
/// The money takes two days.
const PAYOUT_DAYS_AGO: [u64; 5] = [15, 12, 9, 6, 1];
const SHORT_DAYS_AGO: u64 = 6;
const PROCESSOR: &str = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/ties/processor.toml"));

pub async fn tell(service: &Service, cast: &Cast) -> Result<()> {
    let bank = Sender::new(service, cast, &Preset::Mt940.proposal(Some("bank")).toml).await?;
    let processor = Sender::new(service, cast, PROCESSOR).await?;
    let day_of = |days_ago: u64| Utc::now().date_naive() - Days::new(days_ago);
    let sales = |days_ago: u64| 5_200 + days_ago as i64 * 373 % 1_400;
    for days_ago in PAYOUT_DAYS_AGO {
        let batch = format!("SHOP,{},PO-{}", day_of(days_ago), 120 - days_ago);
        let sales = sales(days_ago);
        let file =
            format!("merchant,day,payout,amount,currency,kind\n{batch},{sales},EUR,sales\n{batch},-90,EUR,fees\n");
        processor.send(&format!("payout_{}.csv", 120 - days_ago), file, None).await?;
    }
    let mut balance: i64 = 48_210;
    for days_ago in (1..=14).rev() {
        let day = day_of(days_ago);
        let paid = days_ago + 2;
        let date = day.format("%y%m%d");
        let opening = balance;
        let payout =
            (sales(paid) - if paid == SHORT_DAYS_AGO { 340 } else { 90 }, format!("PAYCO PAYOUT PO-{}", 120 - paid));
        let supplier = (-1_310 - days_ago as i64 * 83 % 900, "SUPPLIER PAYMENT RUN".to_owned());
        let mut statement = format!(":20:DEMO\n:25:DE02120300000000202051\n:60F:C{date}EUR{opening},\n");
        for (amount, text) in [supplier].into_iter().chain(PAYOUT_DAYS_AGO.contains(&paid).then_some(payout)) {
            balance += amount;
            statement +=
                &format!(":61:{date}{}{},NTRFNONREF\n:86:{text}\n", if amount < 0 { 'D' } else { 'C' }, amount.abs());
        }
        statement += &format!(":62F:C{date}EUR{balance},\n-\n");
        if days_ago != MISSING_DAYS_AGO {
            bank.send(&format!("statement_{}.sta", day.format("%Y%m%d")), statement, Some(day)).await?;
        }
    }
    Ok(service.refresh_ties().await?)
}
