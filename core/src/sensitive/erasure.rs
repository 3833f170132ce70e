//! An erasure as its review shows it, and its receipt.

use std::collections::BTreeMap;

use chrono::NaiveDate;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::codes::code;
use crate::{ArrivalId, Digest, ReviewId, Scope, counted, listed, quoted, some_of};

code!(Erasing, "snake_case" { File, Text, Cards });

#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Erasure {
    pub what: Erasing,
    /// Those that are searched.
    pub feeds: Vec<String>,
    /// Only while its review is open, and for those who see all that it concerns.
    pub text: Option<String>,
    /// What would go; once it is approved, what went.
    #[serde(flatten)]
    pub found: Found,
}

/// It is stored, so it holds no cell's text.
#[derive(Clone, Debug, Default, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(default)]
#[schema(as = ErasureFindings)]
pub struct Found {
    /// Their bytes go.
    pub files: Vec<FoundFile>,
    pub attachments: Vec<FoundAttachment>,
    pub copies: Vec<FoundCopy>,
    /// How many samples of Add a feed go.
    pub samples: usize,
    /// By feed: the columns that have it and are never erased.
    pub kept_columns: BTreeMap<String, Vec<String>>,
    /// How many files are encrypted, damaged or no table, and so were searched only as plain bytes.
    pub unreadable_files: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct FoundFile {
    pub arrival_id: ArrivalId,
    pub feed: String,
    pub filename: String,
    /// The stored rows that go, or that lose the text.
    pub rows: i64,
    /// Those of them that count.
    pub counted_rows: i64,
    /// The columns that have it.
    pub columns: Vec<String>,
    /// An open review of it, which a file's erasure rejects.
    pub review_id: Option<ReviewId>,
}

#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct FoundAttachment {
    pub id: i64,
    pub filename: String,
    pub sha256: Digest,
}

/// A published copy of a feed whose rows change.
#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct FoundCopy {
    pub feed: String,
    pub location: String,
    /// Otherwise `loadgate publish` wrote it, and must be run again.
    pub is_kept_current: bool,
}

impl FoundFile {
    pub fn of(arrival_id: ArrivalId, feed: String, filename: String) -> Self {
        Self { arrival_id, feed, filename, rows: 0, counted_rows: 0, columns: Vec::new(), review_id: None }
    }
}

impl Found {
    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.attachments.is_empty() && self.samples == 0
    }

    pub fn row_count(&self) -> i64 {
        self.files.iter().map(|file| file.rows).sum()
    }

    /// Those that lose something.
    pub fn feeds(&self) -> impl Iterator<Item = &String> {
        self.files.iter().map(|file| &file.feed).unique()
    }
}

impl Erasure {
    pub fn title(&self) -> String {
        match self.what {
            Erasing::File => format!(
                "Erasure of {}",
                some_of(
                    &self.found.files.iter().map(|file| &file.filename).unique().map(|name| quoted(name)).collect_vec()
                )
            ),
            Erasing::Text => "Erasure of a text".to_owned(),
            Erasing::Cards => "Erasure of card numbers".to_owned(),
        }
    }

    pub fn is_within(&self, scope: &Scope) -> bool {
        self.found.feeds().all(|feed| scope.has(feed))
    }

    pub fn abridge(&mut self, scope: &Scope) {
        if !self.is_within(scope) {
            self.text = None;
        }
        if !self.feeds.iter().all(|feed| scope.has(feed)) {
            self.found.attachments.clear();
        }
        self.feeds.retain(|feed| scope.has(feed));
        self.found.files.retain(|file| scope.has(&file.feed));
        self.found.copies.retain(|copy| scope.has(&copy.feed));
        self.found.kept_columns.retain(|feed, _| scope.has(feed));
    }

    /// Each thing that goes, to follow "erased" or "would erase".
    pub fn what_goes(&self) -> Vec<String> {
        let Found { files, attachments, samples, .. } = &self.found;
        let rows = self.found.row_count() as usize;
        let of_rows = match self.what {
            Erasing::File => format!("{} read from it", counted(rows, "row")),
            Erasing::Text => format!("the text in {}", counted(rows, "stored row")),
            Erasing::Cards => format!("the card numbers in {}", counted(rows, "stored row")),
        };
        let all = [
            (files.len(), counted(files.len(), "original file")),
            (rows, of_rows),
            (attachments.len(), counted(attachments.len(), "attachment")),
            (*samples, counted(samples, "sample file")),
        ];
        all.into_iter().filter(|(count, _)| *count > 0).map(|(_, said)| said).collect()
    }

    /// What is left in spite of it, in this case.
    pub fn cautions(&self) -> Vec<String> {
        let Found { kept_columns, unreadable_files, copies, .. } = &self.found;
        let kept = kept_columns.iter().map(|(feed, columns)| {
            format!("It stays in {} of {feed}: vendors, batches and figures are never erased.", listed(columns))
        });
        let by_hand = copies.iter().filter(|copy| !copy.is_kept_current).map(|FoundCopy { feed, location, .. }| {
            format!("The copy of {feed} in {location} has it until someone publishes there again.")
        });
        let unread = (*unreadable_files > 0).then(|| {
            format!(
                "Searched only as plain bytes, being encrypted, damaged or no table: {}.",
                counted(unreadable_files, "file")
            )
        });
        kept.chain(by_hand).chain(unread).collect()
    }

    /// For the person who asked. It names neither the text nor a file.
    pub fn receipt(&self, review: ReviewId, day: NaiveDate) -> String {
        let lines = |all: Vec<String>| all.iter().map(|line| format!("- {line}\n")).collect::<String>();
        let Found { copies, kept_columns, unreadable_files, .. } = &self.found;
        let mut gone = self.what_goes();
        gone.push("what messages, comparisons and the search had of it".to_owned());
        let current = copies.iter().filter(|copy| copy.is_kept_current).count();
        gone.extend(
            (current > 0)
                .then(|| format!("the same rows in {}, as each is next written", counted(current, "published table"))),
        );
        let mut left = [
            "backups, and evidence packs and exports that were downloaded earlier",
            "the systems that sent the files, and those that have copied rows onward",
            "the audit trail, which has the names of files and people's comments",
            "one-way hashes, by which a file or a row is known if it is sent again",
        ]
        .map(str::to_owned)
        .to_vec();
        let by_hand = copies.len() - current;
        left.extend(
            (by_hand > 0)
                .then(|| format!("{}, until published again", counted(by_hand, "table") + " published by hand")),
        );
        left.extend(
            (!kept_columns.is_empty())
                .then(|| "the places where it stands as a vendor, a batch or a figure".to_owned()),
        );
        left.extend(
            (*unreadable_files > 0).then(|| {
                format!("what {} may hold in a form that cannot be searched", counted(unreadable_files, "file"))
            }),
        );
        format!(
            "Receipt for erasure {review}\n\nOn {}, after the approval of a second person, we erased:\n{}\nAmounts \
             and dates are kept for our accounts. This erasure could not reach:\n{}",
            day.format("%-d %B %Y"),
            lines(gone),
            lines(left)
        )
    }
}
