//! `loadgate review` and `loadgate withdraw`.

pub(crate) mod diff;
pub(crate) mod erase;
pub(crate) mod mend;

use crate::cli::attach::Evidence;
use anyhow::Result;
use diff::{SHOWN_ROWS, diff_lines};
use loadgate_core::review::ApproveAs;
use loadgate_core::review::choice::Choice;
use loadgate_core::{Review, ReviewId, ReviewState, listed};
use loadgate_gate::audit::attachments::Holder;
use loadgate_gate::paging::Page;
use loadgate_gate::reviews::{Chosen, DiffRow, Outcome, ReviewWithDiff, Several};
use reqwest::Method;

use super::client::{Client, one_of};
use super::intake::submit::load_line;
use super::output::{Exit, Output};
use crate::http::review_path;

#[derive(clap::Subcommand)]
pub enum ReviewCommand {
    /// List reviews
    List {
        /// OPEN, APPROVED, REJECTED or LAPSED
        #[arg(long, default_value = "OPEN", value_parser = one_of::<ReviewState>)]
        state: ReviewState,
        #[arg(long)]
        feed: Option<String>,
        #[arg(long)]
        vendor: Option<String>,
        /// Opened at least this many days ago
        #[arg(long, value_name = "DAYS")]
        min_age_days: Option<u16>,
        /// With a net change, up or down, of at least this
        #[arg(long, value_name = "AMOUNT")]
        min_change: Option<String>,
    },
    /// Approve or reject several, each at the version that you saw
    Several {
        #[arg(required = true, value_name = "ID:VERSION", value_parser = chosen)]
        reviews: Vec<Chosen>,
        #[arg(long, required_unless_present = "reject", conflicts_with = "reject")]
        approve: bool,
        #[arg(long, requires = "comment")]
        reject: bool,
        #[arg(long)]
        comment: Option<String>,
    },
    /// Show what a review would change, and its version
    Show { id: i64 },
    /// Comment on a review
    Comment {
        id: i64,
        #[arg(long)]
        comment: String,
        #[command(flatten)]
        evidence: Evidence,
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
        /// Lines of the file that must not count; it needs --comment
        #[arg(long, value_delimiter = ',', value_name = "LINE")]
        without_lines: Vec<i32>,
        /// Also withdraw the adjustments that `review show` lists
        #[arg(long)]
        withdraw_adjustments: bool,
        /// Other open reviews of its slots that close with it, as overtaken
        #[arg(long, value_delimiter = ',', value_name = "REVIEW")]
        overtakes: Vec<i64>,
        #[command(flatten)]
        evidence: Evidence,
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
        #[command(flatten)]
        evidence: Evidence,
    },
}

#[derive(clap::Args)]
pub struct Withdraw {
    /// The load's id
    id: i64,
    /// Only these lines
    #[arg(long, value_delimiter = ',', value_name = "LINE")]
    lines: Vec<i32>,
    /// Why
    #[arg(long)]
    comment: String,
}

impl Withdraw {
    pub async fn run(self, output: Output) -> Result<Exit> {
        let client = Client::from_environment()?;
        let said = serde_json::json!({"comment": self.comment, "without_lines": self.lines});
        show_proposal(
            &client,
            client
                .json(client.request(Method::POST, &["loads", &self.id.to_string(), "withdraw"])?.json(&said))
                .await?,
            output,
        )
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
        let decide = async |id: i64, action: &str, verdict: serde_json::Value| {
            client.json(client.request(Method::POST, &["reviews", &id.to_string(), action])?.json(&verdict)).await
        };
        if let Self::Comment { id, evidence, .. }
        | Self::Approve { id, evidence, .. }
        | Self::Reject { id, evidence, .. } = &self
        {
            evidence.add_to(&client, Holder::Review(*id)).await?;
        }
        let (shown, rows): (ReviewWithDiff, Vec<DiffRow>) = match self {
            Self::Several { reviews, approve, comment, .. } => {
                let request = client.request(Method::POST, &["reviews", "decisions"])?.json(&Several {
                    reviews,
                    approve,
                    comment: comment.unwrap_or_default(),
                });
                let all: Page<Outcome> = client.json(request).await?;
                output.list(&all, "", |outcome| {
                    format!("Review {}: {}{}", outcome.id, listed(outcome.state), listed(&outcome.refusal))
                })?;
                return Ok(if all.items.iter().all(|outcome| outcome.refusal.is_none()) {
                    Exit::Well
                } else {
                    Exit::Error
                });
            }
            Self::List { state, feed, vendor, min_age_days, min_change } => {
                let filter = [
                    ("state", Some(state.to_string())),
                    ("feed", feed),
                    ("vendor", vendor),
                    ("min_age_days", min_age_days.map(|days| days.to_string())),
                    ("min_change", min_change),
                ];
                let all: Page<ReviewWithDiff> = client.all("reviews", &filter).await?;
                return output.list(&all, &format!("No review is {state}."), heading).map(|()| Exit::Well);
            }
            Self::Show { id } => {
                let shown = client.json(client.request(Method::GET, &["reviews", &id.to_string()])?).await?;
                let rows =
                    client.request(Method::GET, &["reviews", &id.to_string(), "diff"])?.query(&[("limit", SHOWN_ROWS)]);
                (shown, client.json::<Page<DiffRow>>(rows).await?.items)
            }
            Self::Comment { id, comment, .. } => {
                (client.comment("reviews", id, "comments", &comment).await?, Vec::new())
            }
            Self::Approve {
                id, version, comment, approve_as, without_lines, withdraw_adjustments, overtakes, ..
            } => {
                let verdict = serde_json::json!({
                    "version": version,
                    "comment": comment,
                    "as": approve_as,
                    "without_lines": without_lines,
                    "withdraw_adjustments": withdraw_adjustments, "overtakes": overtakes,
                });
                (decide(id, "approve", verdict).await?, Vec::new())
            }
            Self::Reject { id, version, comment, .. } => {
                (decide(id, "reject", serde_json::json!({"version": version, "comment": comment})).await?, Vec::new())
            }
        };
        output.show(&shown, describe(&shown, &rows))?;
        Ok(Exit::Well)
    }
}

fn chosen(text: &str) -> Result<Chosen, &'static str> {
    let numbers = text.split_once(':').and_then(|(id, version)| Some((id.parse().ok()?, version.parse().ok()?)));
    numbers
        .map(|(id, version)| Chosen { id: ReviewId(id), version, approve_as: None })
        .ok_or("write it as ID:VERSION, such as 12:1")
}

fn heading(ReviewWithDiff { review, diff, choices, .. }: &ReviewWithDiff) -> String {
    let net = choices
        .first()
        .filter(|leading| review.chosen().is_some() || leading.approve_as() != review.proposal().usual_way())
        .map_or(diff.money.net.to_string(), |chosen| format!("{} as {}", chosen.money.net, chosen.action));
    let subject = review.period.as_ref().map(|period| format!("{} to {}", period.from, period.to));
    let subject =
        subject.or(review.loads.first().map(|load| load.filename.clone())).unwrap_or_else(|| review.proposal().title());
    let Review { id, version, state, kind, feed, .. } = review;
    format!(
        "Review {id}, version {version}, {state}: {subject} in {feed}, {kind} by {}, net {}",
        listed(&review.makers),
        net
    )
}

fn describe(shown: &ReviewWithDiff, rows: &[DiffRow]) -> Vec<String> {
    let ReviewWithDiff { review, diff, .. } = shown;
    let mut lines: Vec<String> = review.reason.iter().map(|reason| format!("Why: {reason}")).collect();
    lines.extend(review.raised_by.iter().map(|first| format!("First asked by {}: {}", first.named(), first.message)));
    for load in &review.loads {
        lines.push(load_line(load));
        lines.extend(load.flag_notes.iter().map(|flag| format!("{}: {}", flag.flag, flag.message)));
    }
    lines.extend(shown.warnings.iter().map(|warning| format!("{}. {}", warning.title, warning.message)));
    lines.extend(review.rivals.iter().map(|rival| {
        format!(
            "Review {} of {} is open for the same slots; --overtakes {} closes it.",
            rival.id, rival.filename, rival.id
        )
    }));
    lines.extend(shown.left_out.iter().map(|row| format!("Left out: {}", row.sentence())));
    lines.extend(
        shown.doubts.iter().map(|doubt| format!("To read line {} otherwise: {}", listed(doubt.line), doubt.otherwise)),
    );
    lines.extend(review.answer.iter().flat_map(|answer| [answer.sentence(), format!("“{}”", answer.comment)]));
    lines.extend(review.erasure.iter().flat_map(|erasure| &erasure.text).map(|text| format!("The text: {text}")));
    lines.extend(review.erasure.iter().flat_map(erase::lines));
    lines.extend(shown.receipt.iter().flat_map(|receipt| receipt.lines()).map(str::to_owned));
    if review.is_about_rows() || review.period.is_some() {
        lines.extend(diff_lines(diff, rows));
    }
    lines.extend(shown.waiting_files.iter().map(|file| file.sentence()));
    lines.extend(shown.different_readings.iter().map(|file| {
        let after = file.after.as_ref().map_or("a quarantine".to_owned(), ToString::to_string);
        format!("It would read {} as {after}, not {}.", file.filename, file.before)
    }));
    lines.extend(shown.choices.iter().filter(|_| shown.choices.len() > 1).map(
        |Choice { action, money, warning, .. }| {
            let said = format!("As {action}: {} becomes {}. {}", money.before, money.after, listed(warning));
            said.trim_end().to_owned()
        },
    ));
    lines.extend(review.adjustments.iter().map(|load| {
        format!("Load {} adjusts this slot by {}; --withdraw-adjustments withdraws it.", load.id, load.totals)
    }));
    lines.extend(shown.hint.clone());
    lines.extend(review.comments.iter().map(|said| format!("{} said: {}", said.user, said.comment)));
    let decisions = review.approvals.iter().chain(&review.rejection);
    lines.extend(decisions.map(|decided| {
        format!("{} chose {}{}. {}", decided.user, decided.action, decided.terms.words(), decided.comment)
    }));
    for choice in &shown.choices {
        let way = if shown.choices.len() > 1 { format!("As {}, it", choice.action) } else { "It".to_owned() };
        lines.extend(choice.second_approver.map(|why| format!("{way} takes two approvers, because {}.", why.words())));
        lines.extend(choice.period_sentences().into_iter().filter(|said| !lines.contains(said)).collect::<Vec<_>>());
    }
    [heading(shown)].into_iter().chain(lines.iter().map(|line| format!("  {line}"))).collect()
}
