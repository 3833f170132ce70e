//! The demo's retailer, since the first of last month. One bank statement has not come, so a payout is missing too.

use std::collections::BTreeMap;

use anyhow::Result;
use chrono::{Datelike, Days, Months, Utc};
use loadgate_connectors::upload::Upload;
use loadgate_core::assure::item::OpenKind;
use loadgate_gate::Service;
use loadgate_gate::audit::attachments::Holder;
use loadgate_gate::feeds::Expecting;
use loadgate_gate::open::answers::Answering;
use loadgate_gate::open::items::ItemFilter;

use super::sender::{Cast, Sender};
use crate::retailer::{FEEDS, Retailer};

const ORDERS_A_DAY: u32 = 8;
const EMAIL: &str = "Subject: Our sale\n\nIt runs on the 27th and 28th. We expect four times the usual orders.\n";

pub async fn tell(service: &Service, cast: &Cast) -> Result<()> {
    let today = Utc::now().date_naive();
    let first_day = today - Days::new(today.day0().into()) - Months::new(1);
    let mut senders = BTreeMap::new();
    // The two incidents bring the suppliers.
    for (name, toml) in FEEDS.into_iter().filter(|(name, _)| *name != "supplier") {
        senders.insert(name, Sender::new(service, cast, toml).await?);
    }
    let mut files = Retailer::new(first_day, today, ORDERS_A_DAY, 1).files;
    let lost =
        files.iter().rposition(|file| file.name.starts_with("statement_EUR") && file.arrives < today - Days::new(4));
    lost.map(|place| files.remove(place));
    for file in files {
        let Some(sender) = senders.get(file.feed) else { continue };
        let arrival = sender.send(&file.name, file.text, None).await?;
        sender.decide(&arrival, true, "The marketplace's portal shows the same.").await?;
    }
    for feed in senders.into_keys() {
        let filter = ItemFilter { feed: Some(feed.to_owned()), kind: Some(OpenKind::Volume), ..ItemFilter::default() };
        let items: Vec<String> =
            service.open_items(&cast.reviewer, &filter).await?.into_iter().map(|item| item.id).collect();
        if !items.is_empty() {
            let said = Answering { items, comment: "Our sale.".to_owned(), ..Answering::default() };
            let answer = service.answer(&cast.reviewer, &said).await?.first;
            let email = Upload::receive(futures_util::stream::iter([std::io::Result::Ok(EMAIL.into())])).await?;
            service.attach(&cast.reviewer, Holder::Answer(answer.id), "sale.eml", email).await?;
        }
    }
    let (name, toml) = FEEDS[1];
    service.apply_feed(&cast.engineer, Expecting::Named(name), &toml.replace("6.00", "60.00")).await?;
    Ok(service.refresh_ties().await?)
}
