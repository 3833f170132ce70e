//! `loadgate review`.

use anyhow::Result;
use reqwest::Method;

use super::client::{Client, one_of};
use super::output::{Exit, Output};
use super::submit::load_line;
use crate::domain::codes::ReviewState;
use crate::domain::review::ApproveAs;
use crate::domain::wording::listed;
use crate::service::paging::Page;
use crate::service::reviews::{ReviewFilter, ReviewWithDiff, Verdict};

#[derive(clap::Subcommand)]
pub enum ReviewCommand {
    /// List reviews
    List {
        /// OPEN, APPROVED, REJECTED or LAPSED
        #[arg(long, default_value = "OPEN", value_parser = one_of::<ReviewState>)]
        state: ReviewState,
    },
    /// Show what a review would change, and its version
    Show { id: i64 },
    /// Make a review's loads count
    Approve {
        id: i64,
        /// The version that you saw in `review show`
        #[arg(long)]
        version: i32,
        #[arg(long)]
        comment: Option<String>,
        /// replacement or addition
        #[arg(long = "as", default_value = "replacement", value_parser = one_of::<ApproveAs>, value_name = "KIND")]
        approve_as: ApproveAs,
    },
    /// Refuse a review's loads
    Reject {
        id: i64,
        /// The version that you saw; if given, a newer one stops the rejection
        #[arg(long)]
        version: Option<i32>,
        /// Why
        #[arg(long)]
        comment: String,
    },
}

impl ReviewCommand {
    pub async fn run(self, output: Output) -> Result<Exit> {
        let client = Client::from_environment()?;
        let decide = |id: i64, action: &str, verdict: Verdict| {
            client.request(Method::POST, &["reviews", &id.to_string(), action]).map(|request| request.json(&verdict))
        };
        let request = match self {
            Self::List { state } => return list(&client, state, output).await,
            Self::Show { id } => client.request(Method::GET, &["reviews", &id.to_string()])?,
            Self::Approve { id, version, comment, approve_as } => {
                decide(id, "approve", Verdict { version: Some(version), comment, approve_as: Some(approve_as) })?
            }
            Self::Reject { id, version, comment } => {
                decide(id, "reject", Verdict { version, comment: Some(comment), approve_as: None })?
            }
        };
        let review: ReviewWithDiff = client.json(request).await?;
        output.show(&review, describe(&review))?;
        Ok(Exit::Well)
    }
}

async fn list(client: &Client, state: ReviewState, output: Output) -> Result<Exit> {
    let mut all = Page::<ReviewWithDiff> { items: Vec::new(), next: None };
    loop {
        let request = client.request(Method::GET, &["reviews"])?.query(&ReviewFilter { state: Some(state) });
        let page: Page<ReviewWithDiff> = client.json(request.query(&[("after", all.next)])).await?;
        all.items.extend(page.items);
        all.next = page.next;
        if all.next.is_none() {
            break;
        }
    }
    let none = all.items.is_empty().then(|| format!("No review is {state}."));
    output.show(&all, all.items.iter().map(heading).chain(none))?;
    Ok(Exit::Well)
}

fn heading(ReviewWithDiff { review, diff }: &ReviewWithDiff) -> String {
    let file = review.loads.first().map_or("", |load| &load.filename);
    let (makers, net) = (listed(&review.makers), &diff.money.net);
    format!(
        "Review {}, version {}, {}: {file} in {}, sent by {makers}, net {net}",
        review.id, review.version, review.state, review.feed
    )
}

fn describe(shown: &ReviewWithDiff) -> Vec<String> {
    let ReviewWithDiff { review, diff } = shown;
    let mut lines = vec![
        heading(shown),
        format!("  Before  {}", diff.money.before),
        format!("  After   {}", diff.money.after),
        format!("  Rows    {} added, {} removed, {} unchanged", diff.added, diff.removed, diff.unchanged),
    ];
    for load in &review.loads {
        lines.push(format!("  {}", load_line(load)));
        lines.extend(load.flag_notes.iter().map(|flag| format!("  {}: {}", flag.flag, flag.message)));
    }
    let decisions = review.approvals.iter().chain(&review.rejection);
    lines.extend(
        decisions.map(|decided| format!("  Decided by {} as {}. {}", decided.user, decided.action, decided.comment)),
    );
    lines
}
