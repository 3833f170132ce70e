//! Which of a source's entries are deliveries, and why the others are left. A poll and `inbox test` both ask here.

use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::{Context, Result, ensure};
use chrono::{DateTime, NaiveDate, Utc};
use itertools::Itertools;
use loadgate_connectors::source::listing::{Entry, LeftFile, Listing, is_hidden};
use loadgate_core::Digest;
use loadgate_core::value::date;
use regex::Regex;
use serde_json::json;

use super::settings::{InboxSettings, Parts};

/// What browsers, copy tools and editors call a file until it is whole.
const UNFINISHED_ENDINGS: [&str; 6] = [".tmp", ".part", ".partial", ".filepart", ".crdownload", ".download"];
const EACH_FOLDER: &str = "^(.*?)/?[^/]*$";
/// What Spark and Hadoop call their parts, with the job's id if it has one, and what Snowflake does. No date ends in 0.
const USUAL_PARTS: [&str; 2] = [
    r"^((?:.*/)?)part-(?:[mr]-)?\d{5}(-[0-9a-f]{8}-[0-9a-f-]{27})?(?:[-._][^/]*)?$",
    r"^(.*)_\d{1,2}_\d{1,3}_(\d{1,5})(?:\.[^/]*)?$",
];

pub(super) struct Rules {
    feed: String,
    pattern: Option<Regex>,
    marker: Option<String>,
    parts: Option<Regex>,
    /// Unless `parts` is set.
    usual_parts: Vec<Regex>,
    execution_date: Option<Regex>,
}

/// One file, or the parts of one arrival.
#[derive(Clone)]
pub(super) struct Delivery {
    pub name: String,
    pub members: Vec<Entry>,
    pub is_set: bool,
    /// Further parts may come.
    pub may_grow: bool,
    /// Stored, so its form is fixed. A file that is written again under its name gets another.
    pub key: String,
    pub modified: DateTime<Utc>,
    /// When its marker was written.
    pub marked: Option<DateTime<Utc>>,
    /// Why it cannot be taken yet.
    pub lacks: Option<String>,
}

impl Delivery {
    /// Its key cannot tell it from another.
    pub fn is_vague(&self) -> bool {
        self.members.iter().any(|file| file.is_vague)
    }
}

impl Rules {
    pub fn of(settings: &InboxSettings) -> Result<Self> {
        let regex = |name: &str, pattern: Option<&str>, groups: usize| {
            let regex =
                pattern.map(Regex::new).transpose().with_context(|| format!("`{name}` is not a regular expression"))?;
            ensure!(
                regex.as_ref().is_none_or(|regex| regex.captures_len() > groups),
                "`{name}` needs a group, in brackets"
            );
            Ok(regex)
        };
        let parts = settings.parts.as_ref().and_then(|parts| match parts {
            Parts::OfEachFolder(is_on) => is_on.then_some(EACH_FOLDER),
            Parts::WithOneFirstGroup(pattern) => Some(pattern),
        });
        Ok(Self {
            feed: settings.feed.clone(),
            pattern: regex("pattern", settings.pattern.as_deref(), 0)?,
            marker: settings.marker.clone(),
            parts: regex("parts", parts, 1)?,
            usual_parts: USUAL_PARTS.into_iter().filter(|_| settings.parts.is_none()).map(Regex::new).try_collect()?,
            execution_date: regex("execution_date_from", settings.execution_date_from.as_deref(), 1)?,
        })
    }

    /// The set that each name is a part of, if it is one.
    fn sets<'a>(&'a self, listing: &Listing) -> impl Fn(&str) -> Option<String> + use<'a> {
        let [spark, snowflake] = [0, 1].map(|place| self.usual_parts.get(place));
        let unloads = listing.entries.iter().filter_map(|entry| snowflake?.captures(&entry.name));
        let unloads: HashSet<String> =
            unloads.filter(|found| &found[2] == "0").map(|found| found[1].to_owned()).collect();
        move |name| {
            let of_spark = || {
                spark?.captures(name).map(|found| {
                    found.get(2).map_or(found[1].trim_end_matches('/').to_owned(), |job| {
                        format!("{}part{}", &found[1], job.as_str())
                    })
                })
            };
            let of_snowflake =
                || Some(snowflake?.captures(name)?[1].to_owned()).filter(|unload| unloads.contains(unload));
            let named = || Some(self.parts.as_ref()?.captures(name)?.get(1)?.as_str().to_owned());
            named().or_else(of_spark).or_else(of_snowflake)
        }
    }

    /// Oldest first.
    pub fn deliveries(&self, listing: &Listing, left: &mut Vec<LeftFile>) -> Vec<Delivery> {
        let times: HashMap<&str, _> = listing.entries.iter().map(|entry| (&*entry.name, entry.modified)).collect();
        let set_of = self.sets(listing);
        // Files that share a name are told apart by their place in the listing.
        let mut sets = BTreeMap::<(String, Option<usize>), Vec<Entry>>::new();
        // A set waits for a part that is on its way or cannot be read, and for Spark to clear its folder of drafts.
        let mut unfinished = HashMap::new();
        for name in listing.odd.iter().map(|odd| &*odd.name).chain(times.keys().copied()) {
            let draft_of = name.find("_temporary/").map(|end| format!("{}part-00000", &name[..end]));
            let stem = without_unfinished_ending(name).or((!times.contains_key(name)).then_some(name));
            let part = draft_of.or(stem.filter(|stem| self.why_not(stem).is_none()).map(str::to_owned));
            unfinished.extend(part.and_then(|part| set_of(&part)).map(|set| (set, name)));
        }
        for (place, entry) in listing
            .entries
            .iter()
            .enumerate()
            .filter(|(_, entry)| self.marker.as_ref().is_none_or(|ending| !entry.name.ends_with(ending)))
        {
            match (self.why_not(&entry.name), set_of(&entry.name)) {
                (Some(reason), _) => left.push(LeftFile::new(&entry.name, reason)),
                (None, Some(_)) if entry.old_version.is_some() => {}
                (None, set) => sets
                    .entry(set.map_or((entry.name.clone(), Some(place)), |set| (set, None)))
                    .or_default()
                    .push(entry.clone()),
            }
        }
        let deliveries = sets.into_iter().map(|((set, place), mut members)| {
            let may_grow = place.is_none();
            let draft = unfinished
                .get(&set)
                .or_else(|| unfinished.get(folder_of(&members[0].name)).filter(|name| name.contains("_temporary/")))
                .filter(|_| may_grow);
            // A lone part keeps its own name, unless the settings speak of parts.
            let is_set = may_grow && (self.parts.is_some() || members.len() > 1);
            let name = if is_set { set } else { members[0].name.clone() };
            members.sort_by(|one, other| one.name.cmp(&other.name));
            let markers = self
                .marker
                .iter()
                .flat_map(|ending| {
                    let beside = (may_grow && self.parts.is_none()).then(|| {
                        format!("{}/{ending}", folder_of(&members[0].name)).trim_start_matches('/').to_owned()
                    });
                    [format!("{name}{ending}"), format!("{name}/{ending}")].into_iter().chain(beside)
                })
                .collect_vec();
            let marked = markers.iter().find_map(|marker| times.get(&**marker).copied());
            let lacks = match (&self.marker, draft) {
                (Some(ending), _) if marked.is_none() => Some(format!("Its marker, {ending}, is not there yet.")),
                (_, Some(part)) => Some(format!("Its part {part} is unfinished, or cannot be taken.")),
                _ => None,
            };
            let versions = members
                .iter()
                .map(|file| json!([self.feed, file.name, file.size, file.modified.timestamp(), file.tag]))
                .collect_vec();
            let key =
                format!("inbox {}", Digest::of(if is_set { json!(versions) } else { json!(versions[0]) }.to_string()));
            let modified = members.iter().map(|file| file.modified).max().unwrap_or_default();
            let name = if is_set { format!("{}.zip", if name.is_empty() { "parts" } else { &name }) } else { name };
            Delivery { name, members, is_set, may_grow, key, modified, marked, lacks }
        });
        deliveries.sorted_by(|one, other| (one.modified, &one.name).cmp(&(other.modified, &other.name))).collect()
    }

    fn why_not(&self, name: &str) -> Option<&'static str> {
        match () {
            () if is_hidden(name) => Some("Its name starts with `.`, `_` or `~`."),
            () if without_unfinished_ending(name).is_some() => Some("Its name ends as an unfinished file's does."),
            () if self.pattern.as_ref().is_some_and(|pattern| !pattern.is_match(name)) => {
                Some("Its name does not match `pattern`.")
            }
            () => None,
        }
    }

    /// A file without its date would escape the rule on the wrong day, so it is not taken.
    pub fn execution_date(&self, delivery: &Delivery) -> Result<Option<NaiveDate>> {
        let Some(pattern) = &self.execution_date else { return Ok(None) };
        let name = &delivery.members[0].name;
        let found =
            [name.rsplit('/').next().unwrap_or(name), name].into_iter().find_map(|name| pattern.captures(name)?.get(1));
        let date = found.and_then(|text| date::parse(text.as_str(), &[]).ok());
        Ok(Some(date.context("`execution_date_from` finds no date such as 20260530 in its name")?.date))
    }
}

fn folder_of(name: &str) -> &str {
    name.rsplit_once('/').map_or("", |(folder, _)| folder)
}

fn without_unfinished_ending(name: &str) -> Option<&str> {
    let (stem, ending) = name.split_at(name.rfind('.')?);
    UNFINISHED_ENDINGS.contains(&&*ending.to_lowercase()).then_some(stem)
}
