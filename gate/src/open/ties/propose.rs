//! A first guess at a tie, from what the other feed's rows say.

use loadgate_core::manifest::LoadFilter;
use loadgate_core::{Actor, ColumnType, Feed};

use crate::figures::search::{Found, RowFilter};
use crate::paging::Paging;
use crate::{Result, Service};

#[derive(Default)]
pub struct ProposedTie {
    /// A column of the other feed, and the payer's name that it holds.
    pub rows: Option<(String, String)>,
    /// The column in which those rows name a payout's batch.
    pub reference: Option<String>,
}

impl Service {
    pub async fn propose_tie(&self, actor: &Actor, own: &Feed, to: &str) -> Result<ProposedTie> {
        let name = own.title.as_ref().unwrap_or(&own.name);
        let Some(payer) = name.split(|letter: char| !letter.is_alphanumeric()).find(|word| word.len() > 2) else {
            return Ok(ProposedTie::default());
        };
        let many = || Paging { limit: Some(1000), after: None };
        let naming = RowFilter { q: Some(payer.to_owned()), feed: Some(to.to_owned()), ..RowFilter::default() };
        let rows = self.find_rows(actor, &naming, many()).await?.items;
        let payouts = LoadFilter { feed: Some(own.name.clone()), ..LoadFilter::default() };
        let payouts = self.loads(actor, &payouts, many()).await?.items;
        Ok(ProposedTie {
            rows: column_holding(&rows, &[payer]).map(|column| (column, payer.to_owned())),
            reference: column_holding(&rows, &Vec::from_iter(payouts.iter().filter_map(|load| load.batch.as_deref()))),
        })
    }
}

/// The text column in which the most rows hold one of the texts.
fn column_holding(rows: &[Found], texts: &[&str]) -> Option<String> {
    let texts: Vec<String> = texts.iter().map(|text| text.to_uppercase()).collect();
    let holds = |cell: &String| texts.iter().any(|text| cell.contains(text));
    let columns = rows.first()?.feed.columns.iter().filter(|column| column.kind == ColumnType::Text);
    let counts = columns.map(|column| {
        (rows.iter().map(|row| row.value(&column.name).to_string().to_uppercase()).filter(holds).count(), &column.name)
    });
    counts.filter(|(count, _)| *count > 0).max_by_key(|(count, _)| *count).map(|(_, name)| name.clone())
}
