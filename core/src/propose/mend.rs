//! A vendor has renamed its headers, or writes its dates or figures otherwise. This works out the feed that reads both.

use std::collections::BTreeMap;

use chrono::NaiveDate;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use toml_edit::visit_mut::{self, VisitMut};
use toml_edit::{Array, DocumentMut, Item, KeyMut, TableLike, value};

use super::answers::Answers;
use super::profile::{self, Holds, Profile};
use super::roles::prefer;
use super::table::Table;
use super::vocabulary::{AMOUNT, BALANCE, CURRENCY, FEE, IN, NET, NET_OR_GROSS, OUT, words};
use super::{dates, settings};
use crate::feed::{CellRef, FileSettings, Source, header_key};
use crate::read::{self, Parts, ReadError};
use crate::value::date;
use crate::value::number::{self, DecimalMark};
use crate::{Column, ColumnType, Feed, listed, quoted};

/// What a person has said of a mend.
#[derive(Clone, Debug, Default, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(default)]
pub struct MendChoices {
    /// For an old header, the new one. Blank if its column is gone.
    pub headers: BTreeMap<String, String>,
    pub date_format: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Mend {
    pub toml: String,
    pub renamed: Vec<Renamed>,
    /// The file's headers that the feed does not know.
    pub new_headers: Vec<String>,
    /// Where the dates can be read in several ways: patterns, each with what it makes of a date.
    pub date_formats: Vec<[String; 2]>,
    /// What else changes.
    pub changes: Vec<String>,
    /// It cannot be saved until these are answered.
    pub questions: Vec<String>,
    /// It says that what looks like card numbers is none, and changes nothing else.
    #[serde(default)]
    pub is_about_cards: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Renamed {
    pub old: String,
    /// Null if it is gone, or still to be chosen.
    pub new: Option<String>,
    pub examples: Vec<String>,
}

/// `None` if the first file's layout is not what is wrong with it. Other files of that layout help to tell its dates.
/// `old_headers` are those of the last file that passed.
pub fn mend(
    toml: &str,
    old_headers: &[String],
    files: &[Parts],
    choices: &MendChoices,
    today: NaiveDate,
) -> Result<Option<Mend>, ReadError> {
    let (Ok(feed), Ok(mut document), Some(first)) = (Feed::parse(toml), toml.parse::<DocumentMut>(), files.first())
    else {
        return Ok(None);
    };
    let cards = read::card_columns(&feed.file, first)?.into_iter().map(|column| column.cell).unique().collect_vec();
    if !cards.is_empty() {
        settings::add_not_cards(&mut document, &cards);
        let change = format!(
            "From now on, numbers in {} are stored as they come, and stop no file. That weakens a control.",
            listed(&cards)
        );
        return Ok(Some(Mend {
            toml: document.to_string(),
            changes: vec![change],
            is_about_cards: true,
            ..Mend::default()
        }));
    }
    if feed.file.format.is_some() {
        return Ok(None);
    }
    let mut settings = feed.file.clone();
    if read::sample(first, &settings).is_err() {
        settings = FileSettings { encoding: first.likely_encoding()?, ..settings };
    }
    let samples = files.iter().map(|file| read::sample(file, &settings).ok()).collect_vec();
    let Some(Some(sample)) = samples.first() else { return Ok(None) };
    let answers = Answers { header_line: (!feed.file.header).then_some(0), ..Answers::default() };
    let find = |sample| Table::find(sample, &answers, Default::default(), Vec::new());
    let mut table = find(sample);
    let headers =
        |table: &Table<'_>| table.header.map(|header| header.filled().map(|(_, text)| header_key(text)).collect_vec());
    let others =
        samples[1..].iter().flatten().map(find).filter(|other| headers(other) == headers(&table)).collect_vec();
    table.data.extend(others.into_iter().flat_map(|other| other.data));
    let profiles = profile::of_each_column(&table, today);

    let mut mender = Mender { feed: &feed, profiles: &profiles, document, mend: Mend::default() };
    mender.match_headers(old_headers, choices);
    for (index, column) in feed.columns.iter().enumerate() {
        mender.follow_spelling(index, column, choices);
    }
    let Mender { document, mut mend, .. } = mender;
    let encoding = Some(settings.encoding).filter(|encoding| *encoding != feed.file.encoding);
    mend.changes.extend(encoding.map(|encoding| format!("The text is in {} now.", encoding.name())));
    mend.toml = settings::with_encoding(document, encoding).to_string();
    Ok(Some(mend).filter(|mend| !mend.renamed.is_empty() || !mend.changes.is_empty() || !mend.questions.is_empty()))
}

struct Mender<'a> {
    feed: &'a Feed,
    profiles: &'a [Profile<'a>],
    document: DocumentMut,
    mend: Mend,
}

impl<'a> Mender<'a> {
    fn under(&self, header: &str) -> Option<&'a Profile<'a>> {
        self.profiles.iter().find(|profile| header_key(profile.header) == header_key(header))
    }

    fn profile_of(&self, cell: &CellRef) -> Option<&'a Profile<'a>> {
        match cell {
            CellRef::Position(place) => self.profiles.get(*place),
            CellRef::Span(..) => None,
            CellRef::Headers(headers) => {
                let is_its =
                    |renamed: &&Renamed| headers.iter().any(|header| header_key(header) == header_key(&renamed.old));
                let new = self.mend.renamed.iter().filter(is_its).filter_map(|renamed| renamed.new.as_ref());
                headers.iter().chain(new).find_map(|header| self.under(header))
            }
        }
    }

    fn match_headers(&mut self, old_headers: &[String], choices: &MendChoices) {
        let feed = self.feed;
        let was_at = |header: &str| old_headers.iter().position(|old| header_key(old) == header_key(header));
        let cells = feed.cells().filter(|_| feed.file.header).unique().collect_vec();
        let read = cells.iter().filter_map(|cell| self.profile_of(cell)).map(|profile| profile.place).collect_vec();
        let is_new = |profile: &&Profile<'_>| {
            !profile.header.is_empty() && !read.contains(&profile.place) && was_at(profile.header).is_none()
        };
        let mut unclaimed = self.profiles.iter().filter(is_new).collect_vec();
        self.mend.new_headers = unclaimed.iter().map(|profile| profile.header.to_owned()).collect();
        let lost = cells.iter().filter(|cell| self.profile_of(cell).is_none()).collect_vec();
        let chosen = |old: &str| {
            choices.headers.iter().find(|(named, _)| header_key(named) == header_key(old)).map(|(_, new)| new)
        };
        unclaimed
            .retain(|profile| choices.headers.values().all(|taken| header_key(taken) != header_key(profile.header)));
        for cell in lost {
            let CellRef::Headers(names) = cell else { continue };
            let column = feed.columns.iter().position(|column| column.cells().contains(cell));
            let own = column.map(|index| &feed.columns[index]);
            let known_at = names.iter().find_map(|name| was_at(name));
            if known_at.is_none() && own.is_some_and(|own| own.optional || own.is_key() && !old_headers.is_empty()) {
                continue;
            }
            let old = known_at.map_or(&names[0], |place| &old_headers[place]);
            let same_place = known_at.filter(|_| old_headers.len() == self.profiles.len());
            let heir = chosen(old).map_or_else(
                || heir(old, own, same_place, &unclaimed),
                |new| self.under(new).filter(|_| !new.is_empty()),
            );
            unclaimed.retain(|profile| heir.is_none_or(|heir| heir.place != profile.place));
            let may_go = own.is_some_and(|own| own.role.is_none() && own.cells().len() == 1)
                && !feed.tested_cells().contains(cell);
            match (heir, column) {
                (Some(heir), _) => self.rename(names, heir.header),
                (None, Some(index)) if may_go => self.set(index, "optional", Some(value(true))),
                // A key that is gone is a matter for a waiver.
                (None, _) if own.is_some_and(Column::is_key) && unclaimed.is_empty() => continue,
                (None, _) => self.mend.questions.push(format!("Which column takes the place of {}?", quoted(old))),
            }
            let (new, examples) = heir.map(|heir| (heir.header.to_owned(), heir.examples())).unzip();
            self.mend.renamed.push(Renamed { old: old.clone(), new, examples: examples.unwrap_or_default() });
        }
    }

    /// The old header stays first, so that files of either layout are read.
    fn rename(&mut self, names: &[String], new: &str) {
        let both = Array::from_iter(names.iter().map(String::as_str).chain([new]));
        Renaming { old: &names[0], both: &both }.visit_document_mut(&mut self.document);
        let is_implied = |column: &Column| matches!(column.source, Source::Default) && column.reads(&names[0]);
        for index in self.feed.columns.iter().positions(is_implied) {
            self.set(index, "from", Some(value(both.clone())));
        }
    }

    fn set(&mut self, column: usize, key: &str, to: Option<Item>) {
        let Some(item) = self.document.get_mut("columns").and_then(|columns| columns.get_mut(column)) else { return };
        let Some(settings): Option<&mut dyn TableLike> = item.as_table_like_mut() else { return };
        match to {
            Some(to) => settings.insert(key, to),
            None => settings.remove(key),
        };
        item.as_inline_table_mut().into_iter().for_each(toml_edit::InlineTable::fmt);
    }

    fn follow_spelling(&mut self, index: usize, column: &Column, choices: &MendChoices) {
        let cells = column.cells().into_iter().filter(|_| column.extract.is_none() && self.feed.file.header);
        for profile in cells.filter_map(|cell| self.profile_of(&cell)).collect_vec() {
            match column.kind {
                ColumnType::Date | ColumnType::Timestamp if profile.has_dates() => {
                    self.follow_dates(index, column, profile, choices)
                }
                ColumnType::Decimal if column.role.is_some() => self.follow_decimal_mark(profile),
                _ => {}
            }
        }
    }

    fn follow_dates(&mut self, index: usize, column: &Column, profile: &Profile<'_>, choices: &MendChoices) {
        let is_read = |text: &&str| date::parse(text, &column.formats).is_ok();
        // One file's 30/05/2026 needs no pattern, but the next one's 01/06/2026 will.
        let lacks_pattern = column.formats.is_empty() && !profile.spellings.is_empty() && !self.mend.renamed.is_empty();
        if !lacks_pattern && profile.written.iter().all(is_read) {
            return;
        }
        let told =
            choices.date_format.as_deref().and_then(|told| dates::as_told(told, &profile.written, &profile.spellings));
        if profile.spellings.len() > 1 && self.mend.date_formats.is_empty() {
            self.mend.date_formats =
                profile.spellings.iter().map(|spelling| [spelling.pattern.clone(), spelling.label.clone()]).collect();
        }
        let pattern = match (told, &profile.spellings[..]) {
            (Some(told), _) => Some(told),
            (None, []) => None,
            (None, [only]) => Some(only.pattern.as_str()),
            (None, several) => return self.mend.questions.push(dates::question(&profile.named(), several).text),
        };
        let example = profile.written.first().copied().unwrap_or_default();
        let day = dates::read(example, pattern).map(|day| day.format("%-d %B %Y").to_string()).unwrap_or_default();
        self.mend.changes.push(format!("Dates in {} are written otherwise: {example} is {day}.", profile.named()));
        // An old pattern stays, unless one date could be read by both.
        let shape = |pattern: &str| pattern.replace("%m", "%d").replace("%y", "%d");
        let old =
            column.formats.iter().map(|format| format.pattern()).chain(column.formats.is_empty().then_some("%Y-%m-%d"));
        let patterns = pattern
            .map(|new| value(Array::from_iter([new].into_iter().chain(old.filter(|old| shape(old) != shape(new))))));
        self.set(index, "format", patterns);
    }

    fn follow_decimal_mark(&mut self, profile: &Profile<'_>) {
        let Some(old) = self.feed.file.decimal_mark else { return };
        let other = if old == DecimalMark::Point { DecimalMark::Comma } else { DecimalMark::Point };
        let all_fit = |mark: DecimalMark| profile.written.iter().all(|text| number::parse(text, Some(mark)).is_ok());
        let change = format!("The decimal mark is \"{other}\" now.");
        if !all_fit(old) && all_fit(other) && !self.mend.changes.contains(&change) {
            self.document["file"]["decimal_mark"] = value(other.to_string());
            self.mend.changes.push(change);
        }
    }
}

/// By what it holds, then by its words. Its place decides only where no money depends on it.
fn heir<'a>(
    old: &str,
    column: Option<&Column>,
    same_place: Option<usize>,
    unclaimed: &[&'a Profile<'a>],
) -> Option<&'a Profile<'a>> {
    let kind = column.map_or(ColumnType::Text, |column| column.kind);
    let is_currency = column.is_some_and(|column| column.role == Some(crate::ColumnRole::Currency));
    let fits = |profile: &&Profile<'_>| match kind {
        _ if is_currency => profile.holds == Holds::Currencies,
        _ if profile.holds == Holds::Nothing => same_place == Some(profile.place),
        ColumnType::Date | ColumnType::Timestamp => profile.has_dates(),
        ColumnType::Decimal | ColumnType::Integer => profile.has_figures(),
        ColumnType::Text => matches!(profile.holds, Holds::Text | Holds::Digits) || same_place == Some(profile.place),
    };
    let mut heirs = unclaimed.iter().copied().filter(fits).collect_vec();
    let old_words = words(old);
    let meaning =
        |words: &[String]| [&NET, &NET_OR_GROSS, &FEE, &BALANCE, &OUT, &IN, &CURRENCY].map(|list| list.among(words));
    let is_alike = |profile: &&Profile<'_>| meaning(&profile.words) == meaning(&old_words);
    if kind == ColumnType::Decimal && heirs.len() > 1 {
        heirs.retain(is_alike);
        prefer(&mut heirs, |profile| profile.says(&AMOUNT) == AMOUNT.among(&old_words));
    } else {
        let shared = |profile: &Profile<'_>| {
            profile.words.iter().filter(|word| word.len() > 2 && old_words.contains(word)).count()
        };
        heirs = heirs.into_iter().max_set_by_key(|profile| shared(profile));
        prefer(&mut heirs, |profile| same_place == Some(profile.place));
    }
    heirs.into_iter().exactly_one().ok()
}

/// Gives each setting that names a header its new name too.
struct Renaming<'a> {
    old: &'a str,
    both: &'a Array,
}

impl VisitMut for Renaming<'_> {
    fn visit_table_like_kv_mut(&mut self, key: KeyMut<'_>, item: &mut Item) {
        let first = item.as_str().or_else(|| item.as_array()?.get(0)?.as_str());
        match key.get() {
            // A tie names columns, not headers.
            "ties" => {}
            "from" | "debit" | "credit" | "less" | "currency_from"
                if first.is_some_and(|first| header_key(first) == header_key(self.old)) =>
            {
                *item = value(self.both.clone());
            }
            _ => visit_mut::visit_table_like_kv_mut(self, key, item),
        }
    }
}
