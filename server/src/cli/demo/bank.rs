//! The demo's bank account, one of whose statements never came.

use anyhow::Result;
use chrono::{Days, Utc};
use loadgate_core::propose::Preset;

use super::sender::{Cast, Sender};
use crate::service::Service;

const MISSING_DAYS_AGO: u64 = 5;

pub async fn tell(service: &Service, cast: &Cast) -> Result<()> {
    let bank = Sender::new(service, cast, &Preset::Mt940.proposal(Some("bank")).toml).await?;
    let mut balance: i64 = 48_210;
    for days_ago in (1..=14).rev() {
        let day = Utc::now().date_naive() - Days::new(days_ago);
        let (date, opening) = (day.format("%y%m%d"), balance);
        let entries = [(-1_310 - days_ago as i64 * 83 % 900, "SUPPLIER PAYMENT RUN".to_owned())];
        let entries = entries.map(|(amount, text)| {
            balance += amount;
            format!(":61:{date}{}{},NTRFNONREF\n:86:{text}\n", if amount < 0 { 'D' } else { 'C' }, amount.abs())
        });
        let statement = format!(
            ":20:DEMO\n:25:DE02120300000000202051\n:28C:{}\n:60F:C{date}EUR{opening},\n{}:62F:C{date}EUR{balance},\n-\\
             n",
            20 - days_ago,
            entries.concat()
        );
        if days_ago != MISSING_DAYS_AGO {
            bank.send(&format!("statement_{}.sta", day.format("%Y%m%d")), statement, Some(day)).await?;
        }
    }
    Ok(())
}
