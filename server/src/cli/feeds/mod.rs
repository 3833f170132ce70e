//! Feeds as code: `loadgate feed apply`, `list`, `get` and `archive`.

pub(crate) mod init;
mod mend;

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use loadgate_core::{Feed, counted};
use loadgate_gate::feeds::{Applied, Archived, FeedListing, FeedText};
use loadgate_gate::paging::Page;
use reqwest::Method;
use serde_json::json;

use super::client::Client;
use super::intake::offline::read_feed;
use super::output::{Exit, Output};
use crate::http::review_path;

#[derive(clap::Subcommand)]
pub enum FeedsCommand {
    /// Send feed files to the server, as new feeds or new versions
    Apply {
        /// Files, or folders whose .toml files are all feeds
        #[arg(value_name = "FEED.toml", required = true)]
        paths: Vec<PathBuf>,
        /// Say what would change, and change nothing
        #[arg(long)]
        dry_run: bool,
    },
    /// Mend a feed for a refused file's new layout, and let the waiting files in
    Mend(mend::Mend),
    /// List the server's feeds
    List,
    /// Print a feed's current text
    Get { feed: String },
    /// Stop taking and expecting a feed's files; what it holds goes on counting
    Archive {
        feed: String,
        /// Bring it back
        #[arg(long)]
        undo: bool,
        #[arg(long, default_value = "")]
        comment: String,
    },
}

impl FeedsCommand {
    pub async fn run(self, output: Output) -> Result<Exit> {
        match self {
            Self::Apply { paths, dry_run } => return apply(&paths, dry_run, output).await,
            Self::Mend(mend) => return mend.run(output).await,
            Self::List => {
                let client = Client::from_environment()?;
                let all: Page<FeedListing> = client.json(client.request(Method::GET, &["feeds"])?).await?;
                output.list(&all, "There is no feed yet.", line)
            }
            Self::Get { feed } => {
                let client = Client::from_environment()?;
                let text: FeedText = client.json(client.request(Method::GET, &["feeds", &feed])?).await?;
                output.show(&text, text.toml.lines().map(str::to_owned))
            }
            Self::Archive { feed, undo, comment } => {
                let client = Client::from_environment()?;
                let act = if undo { "unarchive" } else { "archive" };
                let request = client.request(Method::POST, &["feeds", &feed, act])?.json(&json!({"comment": comment}));
                let archived: Archived = client.json(request).await?;
                if let Some(review) = archived.review_id {
                    let said =
                        format!("Archiving {feed} waits for a second person: {}", client.page(&review_path(review.0)));
                    return output.show(&archived, [said]).map(|()| Exit::AwaitsReview);
                }
                let text = archived.feed;
                let said =
                    if undo { "takes files again" } else { "takes no more files. Those that were due before stay due" };
                output.show(&text, [format!("The feed {feed} {said}."), line(&text.listing)])
            }
        }
        .map(|()| Exit::Well)
    }
}

fn line(FeedListing { name, version, last_arrival_at, open_reviews, archived_at }: &FeedListing) -> String {
    let last = last_arrival_at.map_or("no file yet".to_owned(), |at| format!("last file on {}", at.date_naive()));
    let archived = archived_at.map(|at| format!(", archived on {}", at.date_naive())).unwrap_or_default();
    format!("{name:<24} version {version}, {last}, {}{archived}", counted(*open_reviews, "open review"))
}

async fn apply(paths: &[PathBuf], dry_run: bool, output: Output) -> Result<Exit> {
    let feeds = in_order(read_all(paths)?)?;
    let client = Client::from_environment()?;
    let mut all = Vec::new();
    // Several are tried first, so that one bad file leaves all as they were.
    if dry_run || feeds.len() > 1 {
        all = client
            .json::<Page<Applied>>(client.request(Method::POST, &["feed-trials"])?.json(&json!({"feeds": feeds})))
            .await?
            .items;
    }
    if !dry_run {
        all.clear();
        for (name, toml) in feeds {
            all.push(client.json(client.request(Method::PUT, &["feeds", &name])?.body(toml)).await?);
        }
    }
    let lines = all.iter().flat_map(|applied| describe(&client, applied, dry_run)).collect_vec();
    let exit = if all.iter().any(|applied| applied.review_id.is_some()) { Exit::AwaitsReview } else { Exit::Well };
    match (paths, &all[..]) {
        ([path], [applied]) if !path.is_dir() => output.show(applied, lines),
        _ => output.show(&Page::whole(all), lines),
    }
    .map(|()| exit)
}

fn describe(client: &Client, applied: &Applied, dry_run: bool) -> Vec<String> {
    let Applied { name, version, .. } = applied;
    let heading = match (applied.review_id, applied.changed, dry_run) {
        (Some(id), ..) => format!("The change to {name} awaits review at {}", client.page(&review_path(id.0))),
        (_, false, _) => format!("The feed {name} is unchanged, at version {version}."),
        (_, _, false) => format!("The feed {name} is now at version {version}."),
        _ if applied.is_held => format!("The change to {name} would await review."),
        _ if *version == 1 => format!("The feed {name} would be added."),
        _ => format!("The feed {name} would move to version {version}."),
    };
    let rereading = applied.rereading_id.map(|id| {
        format!("Its files have been read again. A second person decides at {}", client.page(&review_path(id.0)))
    });
    [heading]
        .into_iter()
        .chain(applied.differences.iter().map(|difference| format!("  {difference}")))
        .chain(rereading)
        .chain(applied.is_hidden.then(|| {
            format!("It is restricted, and you are not given it. An admin can run: loadgate user feeds USER '*' {name}")
        }))
        .collect()
}

fn read_all(paths: &[PathBuf]) -> Result<Vec<(Feed, String)>> {
    let mut files = Vec::new();
    for path in paths {
        if !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        let entries = path.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut inside: Vec<PathBuf> = entries.with_context(|| format!("could not read {}", path.display()))?;
        inside.retain(|file| file.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("toml")));
        ensure!(!inside.is_empty(), "{} holds no .toml file", path.display());
        files.extend(inside.into_iter().sorted());
    }
    files.iter().map(|file| read_feed(file)).collect()
}

/// By name and text. A feed comes after those that it is tied to, where that is possible.
fn in_order(mut feeds: Vec<(Feed, String)>) -> Result<Vec<(String, String)>> {
    if let Some(name) = feeds.iter().map(|(feed, _)| &feed.name).duplicates().next() {
        bail!("two files describe the feed {name}. Keep one");
    }
    let mut ordered = Vec::new();
    while !feeds.is_empty() {
        let waits = |feed: &Feed| feed.ties.iter().any(|tie| feeds.iter().any(|(other, _)| other.name == tie.to));
        let (feed, toml) = feeds.remove(feeds.iter().position(|(feed, _)| !waits(feed)).unwrap_or(0));
        ordered.push((feed.name, toml));
    }
    Ok(ordered)
}
