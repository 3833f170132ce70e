//! `loadgate backup` and `loadgate restore`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use indicatif::HumanBytes;
use loadgate_gate::db::dump;
use loadgate_gate::db::private::Sharing;
use loadgate_gate::{PAUSED, Service, db};
use serde_json::json;

use crate::cli::database::{Database, DatabaseOptions};
use crate::cli::output::{Exit, Output, tell};
use crate::cli::progress::Progress;

#[derive(clap::Args)]
pub struct Backup {
    /// The file to write; it must not exist
    file: PathBuf,
}

#[derive(clap::Args)]
pub struct Restore {
    /// A file that `backup` wrote
    file: PathBuf,
    /// Revoke every token and end every session, as a staging copy needs
    #[arg(long)]
    without_tokens: bool,
    /// Start inboxes, channels and publishing at once, as a database that takes the original's place needs
    #[arg(long)]
    resume: bool,
}

impl Backup {
    /// It does not migrate, so that a new release can back the database up before it changes it.
    pub async fn run(self, options: &DatabaseOptions, output: Output) -> Result<Exit> {
        let location = options.locate_existing()?;
        let (underway, progress) = watched(|_, length| format!("Wrote {length}"));
        dump::write(&location.url, location.options.clone(), &self.file, &underway).await?;
        drop(progress);
        let database = Database { service: Service::new(db::pool(location.options)), private: location.private };
        if let Err(error) = database.service.note_backup(&self.file).await {
            tell(&format!("The backup is whole, but could not be noted in the trail: {error}"));
        }
        database.close().await;
        let said = format!(
            "Wrote {}. It holds every file and password hash, so keep it as safe as the database.",
            self.file.display()
        );
        output.show(&json!({"file": self.file}), [said]).map(|()| Exit::Well)
    }
}

impl Restore {
    pub async fn run(self, options: &DatabaseOptions, output: Output) -> Result<Exit> {
        let location = options.locate(Sharing::Join)?;
        let (underway, progress) = watched(|read, length| format!("Restoring. Read {read} of {length}"));
        dump::restore(&location.url, location.options.clone(), &self.file, &underway).await?;
        drop(progress);
        let database = location.open().await.context("the backup was restored, but cannot be opened")?;
        let mut noted = database.service.note_restore(&self.file).await;
        if self.without_tokens {
            noted = noted.and(database.service.accounts().end_all_tokens_and_sessions().await);
        }
        if self.resume {
            noted = noted.and(database.service.resume_as_operator().await.map(drop));
        }
        database.close().await;
        noted?;
        let kept = if self.without_tokens {
            "No token or session works. Users and passwords"
        } else {
            "Users, passwords and tokens"
        };
        let said = format!(
            "Restored {}. {kept} are as they were then, so take away again what has been since. Check it with \
             `loadgate verify`, and run `loadgate reporting grant` for each role that reads.",
            self.file.display()
        );
        let lines = [said].into_iter().chain((!self.resume).then(|| PAUSED.to_owned()));
        output.show(&json!({"file": self.file, "paused": !self.resume}), lines).map(|()| Exit::Well)
    }
}

fn watched(words: fn(HumanBytes, HumanBytes) -> String) -> (dump::Underway, Progress) {
    let underway = dump::Underway::default();
    let file = underway.clone();
    let progress = Progress::of(move || {
        let (read, length) = file.bytes().unwrap_or_default();
        words(HumanBytes(read), HumanBytes(length))
    });
    (underway, progress)
}

pub async fn resume(options: &DatabaseOptions, output: Output) -> Result<Exit> {
    let database = options.locate_existing()?.open().await?;
    let was_paused = database.service.resume_as_operator().await;
    database.close().await;
    let was_paused = was_paused?;
    let said = if was_paused { "Inboxes, channels and publishing run again." } else { "Nothing was paused." };
    output.show(&json!({"was_paused": was_paused}), [said.to_owned()]).map(|()| Exit::Well)
}
