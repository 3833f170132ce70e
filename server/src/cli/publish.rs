//! `loadgate publish` and `loadgate warehouse`.

use loadgate_core::Scope;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::Result;
use loadgate_core::counted;
use loadgate_core::warehouse::Dialect;
use loadgate_gate::Service;
use loadgate_gate::publish::{Published, Statements, Target, Wanted};
use reqwest::Method;
use serde_json::json;

use super::client::Client;
use super::database::DatabaseOptions;
use super::output::{Exit, Output};
use super::progress::Progress;

#[derive(clap::Args)]
pub struct Publish {
    /// A folder, or s3://bucket/prefix with the usual AWS_ variables
    #[arg(long, value_name = "FOLDER_OR_URL")]
    to: String,
    /// Only this feed; may be repeated. A restricted feed must be named, and `*` stands for all others
    #[arg(long)]
    feed: Vec<String>,
    /// The decimals of every amount [default: as published there, else 9]
    #[arg(long)]
    scale: Option<u8>,
    /// Then read the copy back, and compare its rows and totals with the manifest
    #[arg(long)]
    verify: bool,
}

#[derive(clap::Subcommand)]
pub enum WarehouseCommand {
    /// Print the statements that give a warehouse a view of a published feed
    Sql {
        feed: String,
        #[command(flatten)]
        wanted: StatementArgs,
    },
}

impl Publish {
    pub async fn run(self, database: &DatabaseOptions, output: Output) -> Result<Exit> {
        let target = Target::open(None, &self.to, self.scale, &BTreeMap::new(), Path::new(""))?;
        let database = database.locate_existing()?.open().await?;
        let outcome = self.each_feed(&database.service, &target, output).await;
        database.close().await;
        outcome
    }

    async fn each_feed(&self, service: &Service, target: &Target, output: Output) -> Result<Exit> {
        anyhow::ensure!(!service.is_paused().await?, loadgate_gate::PAUSED);
        let scope = service.feeds_of(Scope::chosen(&self.feed).names()).await?;
        let feeds = if scope == Scope::All { service.all_feed_names().await? } else { scope.named() };
        let mut all = Vec::new();
        let mut findings = Vec::new();
        let mut errors = Vec::new();
        for feed in feeds {
            let (name, written) = (feed.clone(), target.parts_written.clone());
            let _progress = Progress::of(move || {
                format!("Publishing {name}. {} so far", counted(written.load(Relaxed), "new part"))
            });
            let published = async {
                let published = service.publish(target, &feed).await?;
                service.publish_tables(target, &feed, &scope).await.map(|()| published)
            };
            match published.await {
                Ok(published) if self.verify => {
                    let gone = counted(published.restored_parts, "part");
                    findings.extend(
                        (published.restored_parts > 0).then(|| format!("{feed} had lost {gone}, now written again.")),
                    );
                    findings.extend(service.verify_copy(target, &feed).await?);
                    all.push(published);
                }
                Ok(published) => all.push(published),
                Err(error) => errors.push(format!("{feed} was not published: {error:#}.")),
            }
        }
        let line = |Published { feed, loads, rows, new_parts, .. }: &Published| {
            format!(
                "{feed}: {} in {}; {}.",
                counted(rows, "row"),
                counted(loads, "load"),
                counted(new_parts, "new part")
            )
        };
        let is_well = findings.is_empty() && errors.is_empty();
        let verdict = (self.verify && is_well).then(|| "The copy agrees with the manifest.".to_owned());
        let lines = all.iter().map(line).chain(findings.iter().chain(&errors).cloned()).chain(verdict);
        output.show(
            &json!({"location": target.location, "ok": is_well, "feeds": all, "findings": findings, "errors": errors}),
            lines,
        )?;
        Ok(if !errors.is_empty() {
            Exit::Error
        } else if is_well {
            Exit::Well
        } else {
            Exit::NotCounted
        })
    }
}

impl WarehouseCommand {
    pub async fn run(self, database: &DatabaseOptions, output: Output) -> Result<Exit> {
        let Self::Sql { feed, wanted: StatementArgs { dialect, from, scale } } = self;
        let mut wanted = Wanted { dialect, from, scale };
        if !wanted.from.contains(['@', ':']) {
            wanted.from = std::path::absolute(&wanted.from)?.display().to_string();
        }
        let found: Statements = match Client::from_environment() {
            Ok(client) if !database.is_named() => {
                client.json(client.request(Method::GET, &["feeds", &feed, "warehouse-sql"])?.query(&wanted)).await?
            }
            _ => {
                let database = database.locate_existing()?.open().await?;
                let found = database.service.statements_for(&feed, &wanted).await;
                database.close().await;
                found?
            }
        };
        output.show(&found, found.statements.iter().map(|statement| format!("{statement};"))).map(|()| Exit::Well)
    }
}

#[derive(clap::Args)]
pub struct StatementArgs {
    /// duckdb, spark or snowflake
    #[arg(long)]
    dialect: Dialect,
    /// What is published to, as the warehouse names it: a folder, a URL or a stage
    #[arg(long, value_name = "LOCATION")]
    from: String,
    /// The decimals that amounts are published with [default: as last published, else 9]
    #[arg(long)]
    scale: Option<u8>,
}
