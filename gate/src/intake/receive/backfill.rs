//! An export of a polluted raw table, sent through the gate group by group. Nothing is ever deleted.

use std::collections::HashSet;

use loadgate_connectors::upload::Upload;
use loadgate_core::feed::Pattern;
use loadgate_core::read::{Group, Groups, Parts, ReadError};
use loadgate_core::{Digest, Load, LoadId, Permission, Reason, Standing, Totals, listed, read};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::submission::{Admission, Submission};
use super::take_in::{Bytes, Tried, write_arrival};
use crate::intake::file::read_file;
use crate::manifest::arrivals::Arrival;
use crate::{Error, Result, Service, invalid};

#[derive(Clone, Debug, Serialize, Deserialize, utoipa::IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Grouping {
    /// The headers, joined by commas, whose values tell one loaded file from another.
    pub group_by: String,
    /// Send groups by their least value in this column, not in order of first appearance.
    pub order_by: Option<String>,
    #[serde(default)]
    pub dry_run: bool,
}

impl Grouping {
    pub fn columns(&self) -> Vec<&str> {
        self.group_by.split(',').map(str::trim).collect()
    }
}

#[derive(Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct BackfillReport {
    pub dry_run: bool,
    pub standing: Standing,
    pub groups: usize,
    /// Of the whole export, but for the rows of groups that could not be read.
    pub before: Totals,
    /// Of the lines to keep.
    pub after: Totals,
    pub rows_before: u64,
    pub rows_after: i64,
    pub unread_rows: u64,
    pub lines: Vec<BackfillLine>,
}

/// One group's rows for one slot.
#[derive(Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct BackfillLine {
    pub group: Vec<String>,
    /// True for one copy of whatever counts, even if it reached Loadgate another way.
    pub keep: bool,
    /// Some of its rows stand in other kept lines too, so each key must be kept once. Only among increments.
    #[serde(default)]
    pub overlaps: bool,
    pub load: Load,
}

impl Service {
    /// Runs to its end even if the sender hangs up. Run again, it records only the groups that it had not reached.
    pub async fn backfill(&self, admission: Admission, grouping: Grouping, export: Upload) -> Result<BackfillReport> {
        let service = self.clone();
        self.detach(async move {
            let groups = service.cut(&admission, &grouping, export).await?;
            let arrivals = match grouping.dry_run {
                true => service.rehearse(admission, &groups.all).await?,
                false => service.send_each(admission, &groups.all).await?,
            };
            report(&groups.all, arrivals, grouping.dry_run)
        })
        .await?
    }

    async fn cut(&self, admission: &Admission, grouping: &Grouping, export: Upload) -> Result<Groups> {
        let _turn = self.intakes.acquire().await.map_err(Error::internal)?;
        let export = match self.decrypt(&admission.feed.feed.name, export.path()).await? {
            Ok(decrypted) => decrypted.map_or(export, |decrypted| decrypted.content),
            Err(refusal) => return Err(invalid!("The export cannot be read, so nothing was recorded. {refusal}")),
        };
        let feed = admission.feed.feed.clone();
        let grouping = grouping.clone();
        let groups = tokio::task::spawn_blocking(move || {
            read::groups(
                &Parts::open(export.path(), "export")?,
                &feed.file,
                &grouping.columns(),
                grouping.order_by.as_deref(),
            )
        });
        groups.await?.map_err(|error| match error {
            ReadError::Refused(refusal) => {
                invalid!("The export cannot be grouped, so nothing was recorded. {refusal}")
            }
            ReadError::Io(error) => error.into(),
        })
    }

    async fn send_each(&self, mut admission: Admission, groups: &[Group]) -> Result<Vec<Arrival>> {
        let mut arrivals = Vec::new();
        for group in groups {
            let upload = prepare(&mut admission, group, false).await?;
            arrivals.push(self.take_in(&mut admission, &upload).await?);
        }
        Ok(arrivals)
    }

    /// In one transaction that never commits, so that each group meets those before it.
    async fn rehearse(&self, mut admission: Admission, groups: &[Group]) -> Result<Vec<Arrival>> {
        let _turn = self.intakes.acquire().await.map_err(Error::internal)?;
        let actor = admission.actor.clone();
        let name = admission.feed.feed.name.clone();
        self.operation(&actor, Permission::Submit)?
            .on_feed(&name, async |change, feed| {
                change.discard();
                admission.feed = feed.clone();
                let mut arrivals = Vec::new();
                for group in groups {
                    let upload = prepare(&mut admission, group, true).await?;
                    let file = read_file(&admission.feed.feed, upload.path(), admission.submission.filename()).await?;
                    if let Tried::Decided(arrival) | Tried::Repeated(arrival) =
                        write_arrival(change, &admission, Bytes::plain(&upload), file, None).await?
                    {
                        arrivals.push(arrival);
                    }
                }
                Ok(arrivals)
            })
            .await
    }
}

async fn prepare(admission: &mut Admission, group: &Group, dry_run: bool) -> Result<Upload> {
    let upload = Upload::adopt(&group.path).await?;
    // With the feed's version, so that a run after mending the feed tries the quarantined groups afresh.
    let delivery = json!([admission.feed.feed.name, admission.feed.version, group.values, upload.sha256]);
    let idempotency_key = Some(format!("backfill {}", Digest::of(delivery.to_string())));
    let name = listed(&group.values);
    let filename = Some(name[..name.floor_char_boundary(loadgate_core::limits::FILENAME_BYTES)].to_owned());
    admission.submission = Submission { filename, idempotency_key, dry_run, ..Submission::default() }.checked()?;
    Ok(upload)
}

fn report(groups: &[Group], arrivals: Vec<Arrival>, dry_run: bool) -> Result<BackfillReport> {
    let standing = arrivals.iter().map(|arrival| arrival.standing).max().unwrap_or(Standing::NotCounted);
    let mut lines = Vec::new();
    let mut kept = HashSet::<LoadId>::new();
    let mut unread_rows = 0;
    let before = Totals::sum(
        arrivals
            .iter()
            .flat_map(|arrival| &arrival.loads)
            .filter(|load| load.carried_from.is_none())
            .map(|load| &load.totals),
    )?;
    let mut trimmed = HashSet::new();
    for (group, arrival) in groups.iter().zip(arrivals) {
        trimmed.extend(arrival.loads.iter().filter(|load| rest_of(load, &arrival.loads).is_some()).map(|load| load.id));
        for load in rejoined(arrival.loads)? {
            unread_rows += if load.business_date.is_none() { group.row_count } else { 0 };
            lines.push(BackfillLine { group: group.values.clone(), keep: false, overlaps: false, load });
        }
    }
    // A group that holds several counted loads at once goes first, or one of its parts would shut the others out.
    let mut counted: Vec<&mut BackfillLine> = lines.iter_mut().filter(|line| !line.load.counts_as.is_empty()).collect();
    counted.retain(|line| !matches!(line.load.reason, Reason::Contained | Reason::OlderFile));
    counted.sort_by_key(|line| std::cmp::Reverse(line.load.counts_as.len()));
    for line in counted {
        line.overlaps = line.load.pattern == Some(Pattern::Increments) && trimmed.contains(&line.load.id);
        line.keep = !line.load.counts_as.iter().any(|id| kept.contains(id));
        kept.extend(line.load.counts_as.iter().copied().filter(|_| line.keep));
    }
    let to_keep = || lines.iter().filter(|line| line.keep).map(|line| &line.load);
    Ok(BackfillReport {
        dry_run,
        standing,
        groups: groups.len(),
        before,
        after: Totals::sum(to_keep().map(|load| &load.totals))?,
        rows_before: groups.iter().map(|group| group.row_count).sum(),
        rows_after: to_keep().map(|load| load.row_count).sum(),
        unread_rows,
        lines,
    })
}

/// The rows that were taken out of a load that adds the others.
fn rest_of<'a>(load: &Load, all: &'a [Load]) -> Option<&'a Load> {
    all.iter()
        .find(|rest| load.reason == Reason::Adds && rest.reason == Reason::Contained && rest.slot_id == load.slot_id)
}

/// A raw table is cleaned by group and slot, so those have one line. For a growing file it stands for all of their
/// rows.
fn rejoined(loads: Vec<Load>) -> Result<Vec<Load>> {
    let rests: HashSet<LoadId> = loads.iter().filter_map(|load| Some(rest_of(load, &loads)?.id)).collect();
    let whole = |load: &Load| match rest_of(load, &loads).filter(|_| load.pattern == Some(Pattern::Growing)) {
        None => Ok(load.clone()),
        Some(rest) => Ok(Load {
            row_count: load.row_count + rest.row_count,
            totals: Totals::sum([&load.totals, &rest.totals])?,
            counts_as: [&rest.counts_as[..], &load.counts_as].concat(),
            ..load.clone()
        }),
    };
    loads.iter().filter(|load| !rests.contains(&load.id)).map(whole).collect()
}
