//! `loadgate review` and `loadgate withdraw`.

use anyhow::Result;
use loadgate_core::review::ApproveAs;
use loadgate_core::review::choice::Choice;
use loadgate_core::{Review, ReviewState, listed};
use reqwest::Method;

use super::client::{Client, one_of};
use super::diff::{SHOWN_ROWS, diff_lines};
use super::output::{Exit, Output};
use super::submit::load_line;
use crate::http::review_path;
use crate::service::paging::Page;
use crate::service::reviews::{DiffRow, ReviewFilter, ReviewWithDiff, Verdict};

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
    /// Comment on a review
    Comment {
        id: i64,
        #[arg(long)]
        comment: String,
    },
    /// Approve a review; it stays open if it needs a second approver
    Approve {
        id: i64,
        /// The version that you saw in `review show`
        #[arg(long)]
        version: i32,
        #[arg(long)]
        comment: Option<String>,
        /// replacement, addition or update [default: update for a file of increments, else replacement]
        #[arg(long = "as", value_parser = one_of::<ApproveAs>, value_name = "KIND")]
        approve_as: Option<ApproveAs>,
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

#[derive(clap::Args)]
pub struct Withdraw {
    /// The load's id
    id: i64,
    /// Why
    #[arg(long)]
    comment: String,
}

impl Withdraw {
    pub async fn run(self, output: Output) -> Result<Exit> {
        let client = Client::from_environment()?;
        show_proposal(&client, client.comment("loads", self.id, "withdraw", &self.comment).await?, output)
    }
}

pub(super) fn show_proposal(client: &Client, shown: ReviewWithDiff, output: Output) -> Result<Exit> {
    output.show(
        &shown,
        [heading(&shown), format!("  A second person decides at {}", client.page(&review_path(shown.review.id.0)))],
    )?;
    Ok(Exit::Well)
}

impl ReviewCommand {
    pub async fn run(self, output: Output) -> Result<Exit> {
        let client = Client::from_environment()?;
        let decide = async |id: i64, action: &str, verdict: Verdict| {
            client.json(client.request(Method::POST, &["reviews", &id.to_string(), action])?.json(&verdict)).await
        };
        let (shown, rows): (ReviewWithDiff, Vec<DiffRow>) = match self {
            Self::List { state } => {
                let all: Page<ReviewWithDiff> = client.all("reviews", &ReviewFilter { state: Some(state) }).await?;
                return output.list(&all, &format!("No review is {state}."), heading).map(|()| Exit::Well);
            }
            Self::Show { id } => {
                let shown = client.json(client.request(Method::GET, &["reviews", &id.to_string()])?).await?;
                let rows =
                    client.request(Method::GET, &["reviews", &id.to_string(), "diff"])?.query(&[("limit", SHOWN_ROWS)]);
                (shown, client.json::<Page<DiffRow>>(rows).await?.items)
            }
            Self::Comment { id, comment } => (client.comment("reviews", id, "comments", &comment).await?, Vec::new()),
            Self::Approve { id, version, comment, approve_as } => {
                (decide(id, "approve", Verdict { version: Some(version), comment, approve_as }).await?, Vec::new())
            }
            Self::Reject { id, version, comment } => {
                (decide(id, "reject", Verdict { version, comment: Some(comment), approve_as: None }).await?, Vec::new())
            }
        };
        output.show(&shown, describe(&shown, &rows))?;
        Ok(Exit::Well)
    }
}

fn heading(ReviewWithDiff { review, diff, choices, .. }: &ReviewWithDiff) -> String {
    let net = choices
        .first()
        .filter(|_| review.chosen().is_some())
        .map_or(diff.money.net.to_string(), |chosen| format!("{} as {}", chosen.money.net, chosen.action));
    let subject = review.period.as_ref().map(|period| format!("{} to {}", period.from, period.to));
    let subject = subject.or(review.loads.first().map(|load| load.filename.clone())).unwrap_or_default();
    let Review { id, version, state, kind, feed, .. } = review;
    format!(
        "Review {id}, version {version}, {state}: {subject} in {feed}, {kind} by {}, net {}",
        listed(&review.makers),
        net
    )
}

fn describe(shown: &ReviewWithDiff, rows: &[DiffRow]) -> Vec<String> {
    let ReviewWithDiff { review, diff, second_approver, .. } = shown;
    let mut lines: Vec<String> = review.reason.iter().map(|reason| format!("Why: {reason}")).collect();
    for load in &review.loads {
        lines.push(load_line(load));
        lines.extend(load.flag_notes.iter().map(|flag| format!("{}: {}", flag.flag, flag.message)));
    }
    lines.extend(
        review.overtaken_by.iter().map(|later| format!("Overtaken: {} arrived later with other rows.", later.filename)),
    );
    lines.extend(
        review
            .repeated_by
            .iter()
            .map(|later| format!("Repeated: {}, {}, has keys or rows of this one.", later.named(), later.status)),
    );
    lines.extend(
        shown.doubts.iter().map(|doubt| format!("To read line {} otherwise: {}", listed(doubt.line), doubt.otherwise)),
    );
    lines.extend(diff_lines(diff, rows));
    lines.extend(shown.choices.iter().filter(|_| shown.choices.len() > 1).map(
        |Choice { action, money, warning, .. }| {
            let said = format!("As {action}: {} becomes {}. {}", money.before, money.after, listed(warning));
            said.trim_end().to_owned()
        },
    ));
    lines.extend(shown.hint.clone());
    lines.extend(review.comments.iter().map(|said| format!("{} said: {}", said.user, said.comment)));
    let decisions = review.approvals.iter().chain(&review.rejection);
    lines.extend(decisions.map(|decided| format!("{} chose {}. {}", decided.user, decided.action, decided.comment)));
    lines.extend(second_approver.map(|why| format!("It takes two approvers, because {}.", why.words())));
    [heading(shown)].into_iter().chain(lines.iter().map(|line| format!("  {line}"))).collect()
}
