//! `loadgate feed mend`.

use anyhow::Result;
use loadgate_core::propose::mend::{MendChoices, Renamed};
use loadgate_core::{counted, listed, quoted};
use loadgate_gate::feeds::mend::{MendRequest, Mended, WaitingFile};
use reqwest::Method;

use super::init::field;
use crate::cli::client::Client;
use crate::cli::output::{Exit, Output};

#[derive(clap::Args)]
pub struct Mend {
    /// The id of a refused arrival
    arrival: i64,
    /// The header that takes an old one's place, or none if its column is gone; it may repeat
    #[arg(long, value_name = "OLD=NEW", value_parser = field)]
    header: Vec<(String, String)>,
    /// How its dates are written, such as %d/%m/%Y
    #[arg(long, value_name = "PATTERN")]
    date_format: Option<String>,
    /// Say what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl Mend {
    pub async fn run(self, output: Output) -> Result<Exit> {
        let client = Client::from_environment()?;
        let choices = MendChoices { headers: self.header.into_iter().collect(), date_format: self.date_format };
        let request = client.request(Method::POST, &["arrivals", &self.arrival.to_string(), "mend"])?;
        let mended: Mended =
            client.json(request.json(&MendRequest { choices, dry_run: self.dry_run, seen: None })).await?;
        let mend = &mended.proposed.mend;
        let renamed = mend.renamed.iter().map(|Renamed { old, new, examples }| match new {
            Some(new) => format!("{} is now {} ({}).", quoted(old), quoted(new), listed(examples)),
            None => format!("{} is gone.", quoted(old)),
        });
        let mut lines: Vec<String> = renamed.chain(mend.changes.clone()).chain(mend.questions.clone()).collect();
        if !mend.questions.is_empty() {
            lines.extend(
                mend.renamed
                    .iter()
                    .any(|renamed| renamed.new.is_none())
                    .then(|| format!("With --header, choose from {}.", listed(&mend.new_headers))),
            );
            lines.extend(
                mend.date_formats.iter().map(|[pattern, label]| format!("--date-format '{pattern}' is {label}.")),
            );
        }
        lines.extend(mended.proposed.files.iter().map(WaitingFile::sentence));
        lines.extend(mended.applied.iter().flat_map(|applied| super::describe(&client, applied, false)));
        lines.extend(
            (!mended.let_in.is_empty()).then(|| format!("Read again: {}.", counted(mended.let_in.len(), "file"))),
        );
        output.show(&mended, lines)?;
        Ok(if mended.applied.is_some_and(|applied| applied.review_id.is_some()) {
            Exit::AwaitsReview
        } else {
            Exit::Well
        })
    }
}
