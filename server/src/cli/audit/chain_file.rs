//! `loadgate audit verify`: an export, checked with nothing but itself and checkpoints.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use encoding_rs_rw::{DecodingReader, MalformedError};
use loadgate_core::audit::{Break, Checkpoint, Link, Part, Stretch, Walk};
use loadgate_core::{Digest, listed, quoted};
use serde::Deserialize;
use serde_json::json;

use crate::cli::output::{Exit, Output};

const BUFFER_BYTES: usize = 256 * 1024;

#[derive(clap::Args)]
pub struct Checkpoints {
    /// What `audit checkpoint` printed, once or several times over; it exposes a cut or rewritten trail
    #[arg(long = "checkpoint", value_name = "FILE")]
    files: Vec<PathBuf>,
}

impl Checkpoints {
    pub fn read(&self) -> Result<Vec<Checkpoint>> {
        let mut all = Vec::new();
        for path in &self.files {
            let read: Result<Vec<Checkpoint>, _> =
                serde_json::Deserializer::from_reader(text(path)?).into_iter().collect();
            let unfit = || {
                format!(
                    r#"{} is not a checkpoint like {{"seq": 1, "hash": "…"}}, as `loadgate audit checkpoint` prints"#,
                    path.display()
                )
            };
            let read = read.with_context(unfit)?;
            ensure!(!read.is_empty(), unfit());
            all.extend(read);
        }
        Ok(all)
    }
}

/// PowerShell's `>` writes UTF-16, behind a byte-order mark.
fn text(path: &Path) -> Result<impl BufRead> {
    let file = File::open(path).with_context(|| format!("could not read {}", path.display()))?;
    let decoded = DecodingReader::new(BufReader::with_capacity(BUFFER_BYTES, file), encoding_rs::UTF_8.new_decoder());
    Ok(BufReader::with_capacity(BUFFER_BYTES, decoded))
}

#[derive(Deserialize)]
struct Line {
    seq: i64,
    prev: Digest,
    hash: Digest,
    body: String,
    extract: Option<String>,
}

struct Failure {
    seq: Option<i64>,
    fault: &'static str,
    message: String,
}

fn read_part(path: &Path) -> Result<Part> {
    let mut part = Part::default();
    let unfit = || format!("{} is not a JSONL export of some feeds' events", path.display());
    for link in serde_json::Deserializer::from_reader(text(path)?).into_iter() {
        part.add(&link.with_context(unfit)?);
    }
    ensure!(!part.feeds.is_empty(), unfit());
    Ok(part)
}

pub fn verify(path: &Path, part: Option<&Path>, checkpoints: &[Checkpoint], output: Output) -> Result<Exit> {
    let mut part = part.map(read_part).transpose()?;
    let walked = walk(text(path)?, checkpoints, |link| part.iter_mut().for_each(|part| part.compare(link)))?;
    let walked = walked.and_then(|stretch| match part.as_ref().and_then(Part::fault) {
        Some((seq, how)) => Err(Failure { seq: Some(seq), fault: "PART", message: format!("Event {seq} {how}.") }),
        None => Ok(stretch),
    });
    let Stretch { first_seq, last } = match walked {
        Ok(stretch) => stretch,
        Err(Failure { seq, fault, message }) => {
            output.show(
                &json!({"ok": false, "seq": seq, "fault": fault, "message": message}),
                [format!("Not verified. {message}")],
            )?;
            return Ok(Exit::NotCounted);
        }
    };
    let vouched = checkpoints.iter().map(|kept| kept.seq).max().filter(|seq| *seq >= first_seq);
    let proof = match vouched {
        None => {
            "Only a checkpoint kept elsewhere could show that its end was not cut, or the whole rewritten.".to_owned()
        }
        Some(seq) if seq < last.seq => {
            format!("The checkpoint vouches for those up to {seq}, but not for the later ones.")
        }
        Some(_) => "The checkpoint vouches for them all.".to_owned(),
    };
    let start =
        (first_seq > 1).then(|| format!("It is not the whole trail: the events before {first_seq} are not in it."));
    let lines = [format!("Verified: events {first_seq} to {} form an unbroken chain.", last.seq)]
        .into_iter()
        .chain(start)
        .chain([proof])
        .chain(part.map(|Part { feeds, later, .. }| {
            format!(
                "The part agrees with it. It has every event of {} up to its last, and {later} came after that.",
                listed(feeds)
            )
        }));
    let document = json!({"ok": true, "events": last.seq - first_seq + 1, "first_seq": first_seq, "last": last,
        "vouched_through": vouched});
    output.show(&document, lines).map(|()| Exit::Well)
}

fn walk(
    text: impl BufRead,
    checkpoints: &[Checkpoint],
    mut also: impl FnMut(&Link),
) -> Result<Result<Stretch, Failure>> {
    let mut walk = Walk::new(checkpoints);
    for (line, number) in text.lines().zip(1..) {
        let line = match line {
            Ok(line) if line.trim().is_empty() => continue,
            Ok(line) => serde_json::from_str::<Line>(&line).ok(),
            Err(error) if MalformedError::wrapped_in(&error).is_some() => None,
            Err(error) => return Err(error.into()),
        };
        match line {
            Some(Line { seq, prev, hash, body, extract: None }) => {
                let link = Link { seq, prev, hash, body };
                walk.step(&link);
                also(&link);
            }
            _ if walk.first_break().is_some() => break,
            Some(Line { extract: Some(extract), .. }) => {
                let message = format!(
                    "It is an extract ({}), which cannot show that nothing is missing. Export by time alone, or give \
                     it as --part beside a whole export.",
                    quoted(&extract)
                );
                return Ok(Err(Failure { seq: None, fault: "EXTRACT", message }));
            }
            None => {
                let message = match walk.awaited() {
                    Some(seq) => format!("Event {seq} cannot be read: line {number} has been edited or cut short."),
                    None => format!(
                        "Line {number} is not an event. Only the JSONL export can be verified: `loadgate audit export \
                         --format jsonl`."
                    ),
                };
                return Ok(Err(Failure { seq: walk.awaited(), fault: "UNREADABLE", message }));
            }
        }
    }
    let empty =
        || Failure { seq: None, fault: "EMPTY", message: "It holds no events. Export a longer time.".to_owned() };
    let broken =
        |broken: Break| Failure { seq: Some(broken.seq), fault: broken.fault.as_str(), message: broken.to_string() };
    Ok(walk.finish().map_err(broken).and_then(|stretch| stretch.ok_or_else(empty)))
}
