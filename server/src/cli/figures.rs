//! `loadgate totals` and `loadgate find`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use chrono::{DateTime, NaiveDate, Utc};
use loadgate_core::totals::Line;
use loadgate_core::value::money::in_words;
use loadgate_core::{ExportFormat, counted, listed};
use loadgate_gate::figures::search::{Hit, RowFilter};
use loadgate_gate::figures::totals::TotalsAnswer;
use loadgate_gate::paging::Page;
use reqwest::Method;

use super::audit::download;
use super::client::Client;
use super::output::{Exit, Output};

#[derive(clap::Args)]
pub struct TotalsCommand {
    /// The first day
    #[arg(long, value_name = "YYYY-MM-DD")]
    from: NaiveDate,
    /// The last day, included
    #[arg(long, value_name = "YYYY-MM-DD")]
    to: NaiveDate,
    /// One or several [default: all]
    #[arg(long, value_delimiter = ',')]
    feed: Vec<String>,
    /// Any of vendor, day, month and the text columns
    #[arg(long, value_delimiter = ',', value_name = "vendor,day,COLUMN")]
    by: Vec<String>,
    /// Further decimal columns to add up
    #[arg(long, value_delimiter = ',', value_name = "COLUMN")]
    sum: Vec<String>,
    /// Compare with the period before
    #[arg(long, conflicts_with = "as_of")]
    previous: bool,
    /// Compare with what the same days showed then, such as 2026-06-01T08:00:00Z
    #[arg(long, value_name = "TIME")]
    as_of: Option<DateTime<Utc>>,
    /// Write a .xlsx, .csv or .jsonl file
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl TotalsCommand {
    pub async fn run(self, output: Output) -> Result<Exit> {
        let client = Client::from_environment()?;
        let request = client
            .request(Method::GET, &["totals"])?
            .query(&[("from", self.from), ("to", self.to)])
            .query(&[("feed", self.feed.join(",")), ("by", self.by.join(",")), ("sum", self.sum.join(","))])
            .query(&[("as_of", self.as_of)])
            .query(&[("compare", self.previous.then_some("previous"))]);
        if let Some(path) = &self.output {
            let format: Option<ExportFormat> =
                path.extension().and_then(|ending| ending.to_str()?.to_lowercase().parse().ok());
            let format = format.context("--output must end in .xlsx, .csv or .jsonl")?;
            return download::to_file(&client, request.query(&[("format", format)]), path, output).await;
        }
        let answer: TotalsAnswer = client.json(request).await?;
        let doubts = answer.doubts.iter().map(|doubt| format!("In doubt, in {}: {}", doubt.feed, doubt.message));
        let has_several_feeds = answer.subtotals.iter().any(|line| line.feed != answer.subtotals[0].feed);
        let subtotals = answer.subtotals.iter().filter(|_| has_several_feeds || !self.sum.is_empty());
        let lines = answer.items.iter().chain(subtotals).map(|line| self.line(line));
        let none = answer.items.is_empty().then(|| "Nothing counts in these days.".to_owned());
        let headlines = answer.sums.headlines().into_iter().map(|sum| sum.sentence());
        output.show(&answer, lines.chain(none).chain(headlines).chain(doubts)).map(|()| Exit::Well)
    }

    fn line(&self, line: &Line) -> String {
        let by = self.by.iter().filter_map(|name| line.by.get(name)).map(|text| text.as_deref().unwrap_or("(blank)"));
        let sums = line.sums.iter().map(|(name, sum)| format!("{name} {sum}"));
        let compared =
            line.compared.iter().map(|then| format!("against {}, a difference of {}", then.amount, then.difference));
        let reviews = line.compared.iter().flat_map(|then| &then.reviews).map(|id| format!("by review {id}"));
        let marks = [
            (line.adjusted != Default::default()).then(|| format!("of which adjusted {}", line.adjusted)),
            line.is_in_doubt.then(|| "in doubt".to_owned()),
        ];
        let figures = [in_words(line.amount, &line.currency), counted(line.row_count, "row")]
            .into_iter()
            .chain(sums)
            .chain(compared)
            .chain(reviews);
        format!(
            "{}: {}",
            listed([line.feed.as_str()].into_iter().chain(by)),
            listed(figures.chain(marks.into_iter().flatten()))
        )
    }
}

#[derive(clap::Args)]
pub struct Find {
    /// A reference, an amount, or words and their beginnings
    #[arg(allow_hyphen_values = true)]
    text: String,
    #[arg(long)]
    feed: Option<String>,
    /// The first day
    #[arg(long, value_name = "YYYY-MM-DD")]
    from: Option<NaiveDate>,
    /// The last day, included
    #[arg(long, value_name = "YYYY-MM-DD")]
    to: Option<NaiveDate>,
    /// Also find references that only begin so
    #[arg(long)]
    beginnings: bool,
    #[arg(long, default_value_t = 50)]
    limit: u32,
}

impl Find {
    pub async fn run(self, output: Output) -> Result<Exit> {
        let client = Client::from_environment()?;
        let Self { text, feed, from, to, beginnings, limit } = self;
        let filter = RowFilter { q: Some(text), feed, from, to, beginnings, ..RowFilter::default() };
        let found: Page<Hit> =
            client.json(client.request(Method::GET, &["rows"])?.query(&filter).query(&[("limit", limit)])).await?;
        let line = |hit: &Hit| {
            format!(
                "{}. {}, line {} of {} (load {}): {}",
                hit.fate,
                hit.feed,
                hit.source_line,
                hit.filename,
                hit.load_id,
                listed(hit.values.values().flatten())
            )
        };
        let end = if found.items.is_empty() {
            Some("No row matches. Refused files are not searched.")
        } else {
            found.next.map(|_| "There are more. Narrow the search, or raise --limit.")
        };
        output.show(&found, found.items.iter().map(line).chain(end.map(str::to_owned))).map(|()| Exit::Well)
    }
}
