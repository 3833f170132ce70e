//! Layout drift: columns that appear or vanish between one file of a vendor and the next.

use std::collections::{BTreeMap, BTreeSet};

use crate::feed::header_key;
use crate::{listed, quoted};

/// `last_files` are the name and headers of each vendor's last file.
pub fn notices(headers: &[String], last_files: &[(String, Vec<String>)]) -> Vec<String> {
    // Vendors whose last files were alike share one notice.
    let mut files_by_change = BTreeMap::new();
    for (filename, earlier) in last_files {
        files_by_change.insert(("New", only_in(headers, earlier)), filename);
        files_by_change.insert(("Gone", only_in(earlier, headers)), filename);
    }
    let changes = files_by_change.into_iter().filter(|((_, columns), _)| !columns.is_empty());
    let notices = changes.map(|((change, columns), filename)| {
        let noun = if columns.len() == 1 { "column" } else { "columns" };
        format!("{change} since the vendor's last file, {}: the {noun} {}.", quoted(filename), listed(columns))
    });
    notices.collect()
}

fn only_in(these: &[String], those: &[String]) -> Vec<String> {
    let known: BTreeSet<String> = those.iter().map(|header| header_key(header)).collect();
    these.iter().filter(|header| !known.contains(&header_key(header))).map(|header| quoted(header)).collect()
}
