//! JSON Lines, or one array of objects. Each path that any object has is a header.

use std::borrow::Cow;
use std::io::{self, BufRead};
use std::path::Path;
use std::sync::OnceLock;
use std::{fmt, mem};

use foldhash::HashMap;
use itertools::Itertools;
use rust_decimal::Decimal;
use serde::Deserialize;
use serde::de::{MapAccess, Visitor};
use serde_json::value::RawValue;

use super::lines;
use crate::feed::{CellRef, Edition, FileSettings, header_key};
use crate::read::cut::record::{CellKind, Record, Visit};
use crate::read::problem::{Halt, Problem};
use crate::value::number::without_noise;
use crate::{limits, quoted};

/// A part's paths, with the cells that were asked for. They take a pass of their own to learn.
#[derive(Debug, Default)]
pub struct Paths(OnceLock<(Vec<CellRef>, Vec<String>)>);

pub(super) fn is_it(start: &str) -> bool {
    let object = start.trim_start().trim_start_matches('[').trim_start();
    object.strip_prefix('{').is_some_and(|fields| fields.trim_start().starts_with('"'))
}

pub(super) fn for_each(path: &Path, settings: &FileSettings, known: &Paths, visit: Visit<'_>) -> Result<(), Halt> {
    let wanted: Vec<&String> = settings
        .cells
        .iter()
        .flat_map(|cell| if let CellRef::Headers(paths) = cell { &paths[..] } else { &[] })
        .collect();
    let keys: Vec<String> = wanted.iter().map(|path| header_key(path)).collect();
    let headers = match known.0.get().filter(|(cells, _)| *cells == settings.cells) {
        Some((_, headers)) => headers.clone(),
        None => headers(path, settings, &wanted, &keys)?,
    };
    known.0.get_or_init(|| (settings.cells.clone(), headers.clone()));
    let mut record = Record::default();
    headers.iter().for_each(|header| record.push(header, CellKind::Text));
    visit(&record)?;
    let places: HashMap<&str, usize> = headers.iter().map(String::as_str).zip(0..).collect();
    objects(path, settings, |line, text| {
        let mut cells: Vec<Option<&str>> = vec![None; headers.len()];
        let mut place = |path: &str, value| match places.get(path).and_then(|place| cells[*place].replace(value)) {
            Some(_) => Err(format!("it has {} twice", quoted(path))),
            None => Ok(()),
        };
        flatten(text, &mut String::new(), (&keys, 0, longest_path(settings)), &mut place)
            .map_err(|cause| damaged(line, &cause))?;
        record.start(line);
        for value in cells {
            let (text, kind) =
                shown(value.unwrap_or("null"), settings.edition).map_err(|error| damaged(line, &error.to_string()))?;
            record.push(&text, kind);
        }
        visit(&record)
    })
}

fn headers(path: &Path, settings: &FileSettings, wanted: &[&String], keys: &[String]) -> Result<Vec<String>, Halt> {
    // With whether it is null throughout.
    let mut found = HashMap::<String, (usize, bool)>::default();
    let mut rows = 0;
    let room = limits::get().columns.saturating_sub(keys.len());
    objects(path, settings, |line, text| {
        let mut note = |path: &str, value: &str| {
            if let Some((_, is_null)) = found.get_mut(path) {
                *is_null &= value == "null";
            } else if found.len() < room
                || found.len() < limits::get().columns && may_be_wanted(path, keys) && keys.contains(&header_key(path))
            {
                found.insert(path.to_owned(), (found.len(), value == "null"));
            }
            Ok(())
        };
        rows += 1;
        flatten(text, &mut String::new(), (keys, 0, longest_path(settings)), &mut note)
            .map_err(|cause| damaged(line, &cause))?;
        // The pass that reads the rows says that they are too many.
        if rows > limits::get().rows { Err(Halt::SeenEnough) } else { Ok(()) }
    })
    .or_else(Halt::unless_seen_enough)?;
    let mut found: Vec<(String, (usize, bool))> = found.into_iter().collect();
    found.sort_by_key(|(_, (place, _))| *place);
    // A file without rows lacks no path, and neither does one in which `fee` is null where the feed reads `fee.value`.
    let is_blank = |key: &String| {
        found.iter().all(|(path, _)| header_key(path) != *key)
            && (rows == 0
                || found.iter().any(|(path, (_, is_null))| *is_null && key.starts_with(&(header_key(path) + "."))))
    };
    let blank = wanted
        .iter()
        .zip(keys)
        .unique_by(|(_, key)| *key)
        .filter(|(_, key)| is_blank(key))
        .map(|(path, _)| (*path).clone());
    Ok(found.iter().map(|(path, _)| path.clone()).chain(blank).collect())
}

fn longest_path(settings: &FileSettings) -> usize {
    if settings.edition >= Edition::THIRD { limits::JSON_PATH_BYTES } else { usize::MAX }
}

/// By its last name alone, so that the work follows the file's size, however long the names above it are.
fn may_be_wanted(path: &str, keys: &[String]) -> bool {
    let name = header_key(path.rsplit('.').next().unwrap_or_default());
    keys.iter().any(|key| key.split('.').any(|part| part == name))
}

/// An array is one cell, unless the feed reads into it, as with `fees.0.value`.
fn flatten<'a>(
    text: &'a str,
    path: &mut String,
    (keys, depth, longest): (&[String], usize, usize),
    leaf: &mut impl FnMut(&str, &'a str) -> Result<(), String>,
) -> Result<(), String> {
    let is_read_into =
        || may_be_wanted(path, keys) && keys.iter().any(|key| key.starts_with(&(header_key(path) + ".")));
    let fields = match text.as_bytes().first() {
        Some(b'{') if depth < limits::JSON_DEPTH => serde_json::from_str(text).map(|Fields(fields)| fields),
        Some(b'[') if depth < limits::JSON_DEPTH && is_read_into() => {
            serde_json::from_str::<Vec<&RawValue>>(text).map(|items| {
                items.into_iter().enumerate().map(|(index, item)| (Name(index.to_string().into()), item)).collect()
            })
        }
        _ => return leaf(path, text),
    };
    let length = path.len();
    for (Name(name), value) in fields.map_err(|error| error.to_string())? {
        path.extend([if depth == 0 { "" } else { "." }, &name]);
        if path.len() > longest {
            return Err(format!("the path {} is longer than {longest} bytes", quoted(path)));
        }
        flatten(value.get(), path, (keys, depth + 1, longest), leaf)?;
        path.truncate(length);
    }
    Ok(())
}

/// A number stays the text that it was, unless it is just what a float prints, and ends in that float's noise.
fn shown(value: &str, edition: Edition) -> serde_json::Result<(Cow<'_, str>, CellKind)> {
    Ok(match value.as_bytes() {
        b"null" => ("".into(), CellKind::Text),
        [b'"', ..] => (serde_json::from_str::<Name<'_>>(value)?.0, CellKind::Text),
        [b'-' | b'0'..=b'9', ..]
            if edition >= Edition::THIRD
                && let Some(meant) = noiseless(value) =>
        {
            (meant.to_string().into(), CellKind::Number)
        }
        [b'-' | b'0'..=b'9', ..] => {
            let plain = value.contains(['e', 'E']).then(|| Decimal::from_scientific(value).ok()).flatten();
            (plain.map_or(value.into(), |plain| plain.to_string().into()), CellKind::Number)
        }
        _ => (value.into(), CellKind::Text),
    })
}

fn noiseless(number: &str) -> Option<f64> {
    const SHORTEST: usize = 16;
    let float: f64 = Some(number).filter(|text| text.len() >= SHORTEST)?.parse().ok()?;
    without_noise(float).filter(|_| number.contains(['e', 'E']) || float.to_string() == number)
}

#[derive(Deserialize)]
struct Name<'a>(#[serde(borrow)] Cow<'a, str>);

/// In their order and with their repeats, which a map would lose.
struct Fields<'a>(Vec<(Name<'a>, &'a RawValue)>);

impl<'de> Deserialize<'de> for Fields<'de> {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Fields(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Fields<'de> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(field) = map.next_entry()? {
            self.0.push(field);
        }
        Ok(self)
    }
}

fn damaged(line: u64, cause: &str) -> Halt {
    let message = format!("It is not JSON Lines or one array of objects: {cause}. Export it again, as one of those.");
    Problem::unreadable(message).at_line(line).into()
}

/// Finds where each object ends, so that only one is in memory. Those that share a line are numbered on.
fn objects(
    path: &Path,
    settings: &FileSettings,
    mut visit: impl FnMut(u64, &str) -> Result<(), Halt>,
) -> Result<(), Halt> {
    let mut text = lines::decoding(path, settings.encoding)?;
    let mut object = Vec::new();
    let mut line = 1;
    let mut number = 0;
    let mut depth = 0_usize;
    // `last` is the latest sign that stood outside an object, or the object's own end.
    let mut in_string = false;
    let mut is_escaped = false;
    let mut in_array = false;
    let mut last = 0;
    loop {
        let buffer = text.fill_buf().map_err(|error| lines::undecodable(&error, settings.encoding, line))?;
        if buffer.is_empty() {
            return if depth > 0 || in_array { Err(damaged(line, "it is cut short")) } else { Ok(()) };
        }
        for &byte in buffer {
            line += u64::from(byte == b'\n');
            if depth == 0 {
                match (last, byte, in_array) {
                    (_, b' ' | b'\t' | b'\r' | b'\n', _) => continue,
                    (0, b'[', _) | (b'[' | b'}', b']', true) => in_array = byte == b'[',
                    (b'}', b',', true) => {}
                    (0 | b'}', b'{', false) | (b'[' | b',', b'{', true) => {
                        (depth, number, object) = (1, line.max(number + 1), vec![byte])
                    }
                    _ => return Err(damaged(line, "something else stands between its objects")),
                }
                last = byte;
                continue;
            }
            object.push(byte);
            match byte {
                _ if mem::take(&mut is_escaped) => {}
                b'\\' => is_escaped = in_string,
                b'"' => in_string = !in_string,
                b'{' if !in_string => depth += 1,
                b'}' if !in_string => depth -= 1,
                _ => {}
            }
            if object.len() > limits::get().record_bytes {
                let cause =
                    format!("the object that starts here is longer than {}", limits::size(limits::get().record_bytes));
                return Err(damaged(number, &cause));
            }
            if depth == 0 {
                last = byte;
                visit(number, str::from_utf8(&object).map_err(io::Error::other)?)?;
            }
        }
        let length = buffer.len();
        text.consume(length);
    }
}
