//! `loadgate inbox`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use loadgate_core::{counted, listed, on_one_line};
use loadgate_gate::intake::receive::inboxes::InboxState;
use loadgate_gate::paging::Page;
use reqwest::Method;
use serde_json::json;

use crate::cli::client::{Client, DEFAULT_URL};
use crate::cli::config::Config;
use crate::cli::database::DatabaseOptions;
use crate::cli::output::{Exit, Output, tell};
use crate::worker::inbox::Forecast;

#[derive(clap::Subcommand)]
pub enum InboxCommand {
    /// Connect, and list what would be taken and what would be left. Nothing is taken
    Test {
        /// Only the inboxes of this feed
        feed: Option<String>,
        /// The server's configuration file
        #[arg(long, env = "LOADGATE_CONFIG", value_name = "FILE.toml")]
        config: PathBuf,
    },
    /// Show each inbox's last look, last file and last error
    List,
}

impl InboxCommand {
    pub async fn run(self, database: &DatabaseOptions, output: Output) -> Result<Exit> {
        let Self::Test { feed, config } = self else {
            let client = Client::from_environment()?;
            let found: Page<InboxState> = client.json(client.request(Method::GET, &["inboxes"])?).await?;
            return output.list(&found, "No server fetches files.", state_line).map(|()| Exit::Well);
        };
        let mut inboxes = Config::read(Some(&config), DEFAULT_URL)?.inboxes;
        inboxes.retain(|inbox| feed.as_ref().is_none_or(|feed| feed == inbox.feed_and_source().0));
        ensure!(!inboxes.is_empty(), "{} has no such [[inbox]]", config.display());
        let database = async { database.locate_existing()?.open().await }.await;
        let database =
            database.inspect_err(|error| tell(&format!("What has been taken already is not known: {error:#}."))).ok();
        let mut results = Vec::new();
        let mut lines = Vec::new();
        let mut exit = Exit::Well;
        for inbox in &inboxes {
            let failed = |error: anyhow::Error| Forecast {
                take: Vec::new(),
                left: Vec::new(),
                error: Some(format!("{error:#}")),
            };
            let Forecast { take, left, error } =
                inbox.forecast(database.as_ref().map(|database| &database.service)).await.unwrap_or_else(failed);
            let (feed, source) = inbox.feed_and_source();
            lines.push(format!("{source}, for {feed}: {} to take, {} to leave", take.len(), left.len()));
            lines.extend(take.iter().map(|file| {
                let details = [
                    (file.parts > 1).then(|| counted(file.parts, "part")),
                    file.execution_date.map(|date| format!("execution date {date}")),
                ];
                format!(
                    "  take   {}",
                    listed([on_one_line(&file.name)].into_iter().chain(details.into_iter().flatten()))
                )
            }));
            lines.extend(left.iter().map(|file| format!("  leave  {}: {}", file.name, file.reason)));
            lines.extend(error.iter().map(|error| format!("  failed: {}", on_one_line(error))));
            exit = if error.is_some() { Exit::Error } else { exit };
            results.push(json!({"feed": feed, "source": source, "take": take, "left": left, "error": error}));
        }
        if let Some(database) = database {
            database.close().await;
        }
        output.show(&json!({"inboxes": results}), lines).map(|()| exit)
    }
}

fn state_line(inbox: &InboxState) -> String {
    let InboxState { source, feed, looked_at, left_count, .. } = inbox;
    let error = inbox.error.as_ref().filter(|_| inbox.is_failing).map(|error| format!(" Failing: {error}"));
    let last = inbox.last_filename.as_deref().unwrap_or("none");
    on_one_line(&format!(
        "{source}, for {feed}: looked at {}; last file {last}; {left_count} left.{}",
        looked_at.format("%F %T UTC"),
        error.unwrap_or_default()
    ))
}
