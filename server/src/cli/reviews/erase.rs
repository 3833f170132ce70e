//! `loadgate erase`.

use anyhow::{Context, Result};
use loadgate_core::sensitive::{Erasing, Erasure, FoundFile};
use loadgate_core::{counted, listed, on_one_line};
use loadgate_gate::erasure::Erase;
use reqwest::Method;

use crate::cli::client::Client;
use crate::cli::output::{Exit, Output};
use crate::http::{ProposedErasure, review_path};

#[derive(clap::Subcommand)]
pub enum EraseCommand {
    /// Propose to erase a file that never counted
    File {
        /// The id of its arrival
        arrival: i64,
        /// Why
        #[arg(long)]
        comment: String,
    },
    /// Propose to erase a text, such as a name or an IBAN; it is read from standard input
    Text(Search),
    /// Propose to erase every card number; with --dry-run, find those that earlier releases let in
    Cards(Search),
}

#[derive(clap::Args)]
pub struct Search {
    /// Only in these feeds
    #[arg(long = "feed", value_name = "FEED", num_args = 1..)]
    feeds: Vec<String>,
    /// Why; the audit trail keeps it, so it must not hold the text
    #[arg(long, required_unless_present = "dry_run")]
    comment: Option<String>,
    /// List what would go, and propose nothing
    #[arg(long)]
    dry_run: bool,
}

impl EraseCommand {
    pub async fn run(self, output: Output) -> Result<Exit> {
        let client = Client::from_environment()?;
        let search = |Search { feeds, comment, dry_run }, text: Option<String>| {
            let asked = Erase { cards: text.is_none(), text, feeds, comment: comment.unwrap_or_default(), dry_run };
            client.request(Method::POST, &["erasures"]).map(|request| request.json(&asked))
        };
        let request = match self {
            Self::File { arrival, comment } => client.commenting("arrivals", arrival, "erase", &comment)?,
            Self::Text(options) => {
                let text = std::io::read_to_string(std::io::stdin())
                    .context("the text could not be read from standard input")?;
                search(options, Some(text))?
            }
            Self::Cards(options) => search(options, None)?,
        };
        let proposed: ProposedErasure = client.json(request).await?;
        let erasure = proposed.erasure.as_ref().context("the server's answer could not be read")?;
        let waits =
            proposed.review_id.map(|id| format!("A second person decides at {}", client.page(&review_path(id.0))));
        output.show(&proposed, lines(erasure).into_iter().chain(waits))?;
        Ok(match proposed.review_id {
            Some(_) => Exit::AwaitsReview,
            None if erasure.what == Erasing::Cards && !erasure.found.is_empty() => Exit::NotCounted,
            None => Exit::Well,
        })
    }
}

pub(super) fn lines(erasure: &Erasure) -> Vec<String> {
    let found = &erasure.found;
    let file = |FoundFile { arrival_id, feed, filename, rows, counted_rows, columns, .. }: &FoundFile| {
        let place = if columns.is_empty() { String::new() } else { format!(", in {}", listed(columns)) };
        format!(
            "Arrival {arrival_id}, {filename} in {feed}: {}, {counted_rows} counted{place}.",
            counted(rows, "stored row")
        )
    };
    let attachments = found.attachments.iter().map(|file| format!("Attachment {}: {}.", file.id, file.filename));
    let copies = found.copies.iter().map(|copy| format!("The copy of {} in {}.", copy.feed, copy.location));
    let all = match found.is_empty() {
        true => format!("Nothing is found in {}.", listed(&erasure.feeds)),
        false => format!("In all: {}.", listed(erasure.what_goes())),
    };
    let lines = found.files.iter().map(file).chain(attachments).chain(copies).chain([all]).chain(erasure.cautions());
    lines.map(|line| on_one_line(&line)).collect()
}
