//! `loadgate open` and `loadgate answer`.

use crate::cli::attach::Evidence;
use anyhow::Result;
use chrono::NaiveDate;
use loadgate_core::assure::answer::Answer;
use loadgate_core::assure::item::{OpenItem, OpenKind};
use loadgate_core::on_one_line;
use loadgate_gate::audit::attachments::Holder;
use loadgate_gate::open::answers::{Answered, Answering};
use loadgate_gate::open::items::ItemFilter;
use reqwest::Method;

use crate::cli::client::{Client, one_of};
use crate::cli::output::{Exit, Output};
use crate::http::review_path;

#[derive(clap::Args)]
pub struct Open {
    #[arg(long)]
    feed: Option<String>,
    /// Only those that have a day from this one on
    #[arg(long, value_name = "YYYY-MM-DD")]
    from: Option<NaiveDate>,
    /// Only those that have a day up to this one
    #[arg(long, value_name = "YYYY-MM-DD")]
    to: Option<NaiveDate>,
    /// REVIEW, DUE, ABSENT, QUARANTINE, LEFT_OUT, BREAK, VOLUME, TIE or STILL_OPEN
    #[arg(long, value_parser = one_of::<OpenKind>)]
    kind: Option<OpenKind>,
}

impl Open {
    pub async fn run(self, output: Output) -> Result<Exit> {
        let Self { feed, from, to, kind } = self;
        let all = Client::from_environment()?.all("open-items", &ItemFilter { feed, from, to, kind }).await?;
        output.list(&all, "Nothing is open.", item_line).map(|()| Exit::Well)
    }
}

fn item_line(item: &OpenItem) -> String {
    let money = if item.money.iter().len() == 0 { String::new() } else { format!(", {}", item.money.grouped()) };
    on_one_line(&format!("{} {} in {}{money}: {}", item.id, item.kind, item.feed, item.sentence))
}

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
pub struct AnswerCommand {
    #[command(subcommand)]
    other: Option<Other>,
    /// The items' ids, as `loadgate open` gives them
    #[arg(required = true, value_name = "ID")]
    items: Vec<String>,
    /// Why
    #[arg(long, required = true)]
    comment: Option<String>,
    #[command(flatten)]
    evidence: Evidence,
}

#[derive(clap::Subcommand)]
enum Other {
    /// Say before the day that no file will come, or that an unusual volume will be right
    Ahead {
        feed: String,
        /// ABSENT or VOLUME
        #[arg(long, value_parser = one_of::<OpenKind>)]
        kind: OpenKind,
        /// [default: all]
        #[arg(long)]
        vendor: Option<String>,
        #[arg(long, value_name = "YYYY-MM-DD")]
        from: NaiveDate,
        /// Included [default: the first day]
        #[arg(long, value_name = "YYYY-MM-DD")]
        to: Option<NaiveDate>,
        /// Why
        #[arg(long)]
        comment: String,
        #[command(flatten)]
        evidence: Evidence,
    },
    /// List answers, newest first
    List {
        #[arg(long)]
        feed: Option<String>,
    },
    /// Take an answer back
    Revoke {
        id: i64,
        /// Why
        #[arg(long)]
        comment: String,
    },
}

impl AnswerCommand {
    pub async fn run(self, output: Output) -> Result<Exit> {
        let client = Client::from_environment()?;
        let (said, evidence) = match self.other {
            None => (
                Answering { items: self.items, comment: self.comment.unwrap_or_default(), ..Answering::default() },
                self.evidence,
            ),
            Some(Other::Ahead { feed, kind, vendor, from, to, comment, evidence }) => {
                let (kind, feed, from) = (Some(kind), Some(feed), Some(from));
                (Answering { items: Vec::new(), kind, feed, vendor, from, to, comment }, evidence)
            }
            Some(Other::List { feed }) => {
                let all = client.all("answers", &[("feed", feed)]).await?;
                return output.list(&all, "There is no answer.", |answer| line(&client, answer)).map(|()| Exit::Well);
            }
            Some(Other::Revoke { id, comment }) => {
                let answer = client.comment("answers", id, "revoke", &comment).await?;
                return output.show(&answer, [line(&client, &answer)]).map(|()| Exit::Well);
            }
        };
        let answered: Answered = client.json(client.request(Method::POST, &["answers"])?.json(&said)).await?;
        for answer in [&answered.first].into_iter().chain(&answered.others) {
            evidence.add_to(&client, Holder::Answer(answer.id)).await?;
        }
        output.show(
            &answered,
            [&answered.first].into_iter().chain(&answered.others).map(|answer| line(&client, answer)),
        )?;
        Ok(if answered.first.waits() { Exit::AwaitsReview } else { Exit::Well })
    }
}

fn line(client: &Client, answer: &Answer) -> String {
    let Answer { id, feed, given_by, comment, .. } = answer;
    let review =
        answer.review_id.filter(|_| answer.waits()).map(|review| format!(" {}", client.page(&review_path(review.0))));
    let state = answer.state.words();
    on_one_line(&format!("Answer {id} in {feed}, by {given_by}: {} “{comment}” {state}.", answer.sentence()))
        + &review.unwrap_or_default()
}
