//! Whether a feed must name its worksheet. A name such as "Dec 2026" will not last, so it does only if it must.

use super::answers::Remarks;
use super::mark::Says;
use super::roles::Roles;
use crate::feed::{FileSettings, header_key};
use crate::quoted;
use crate::read::{self, Parts, Sample, SampleRow};

pub(super) fn to_name<'a>(
    parts: &Parts,
    settings: &'a FileSettings,
    sample: &'a Sample,
    roles: &Roles<'_>,
    remarks: &mut Remarks,
) -> Option<&'a str> {
    let own = sample.sheet.as_deref().or(settings.sheet.as_deref())?;
    let places = roles.date_place().into_iter().chain(roles.money_places());
    let headers: Vec<String> =
        places.map(|place| header_key(roles.profiles[place].header)).filter(|key| !key.is_empty()).collect();
    let has_headers =
        |row: &SampleRow| headers.iter().all(|key| row.filled().any(|(_, text)| header_key(text) == *key));
    let is_alike = |name: &&String| {
        let other = read::sample(parts, &FileSettings { sheet: Some((*name).clone()), ..settings.clone() });
        other.is_ok_and(|other| other.rows.iter().any(has_headers))
    };
    let (visible, others): (Vec<&String>, Vec<&String>) =
        sample.sheets.iter().partition(|name| name.eq_ignore_ascii_case(own));
    if !visible.is_empty() && !others.iter().any(is_alike) {
        remarks.guesses.push(format!("The sheet {} is known by its columns, so its name may change.", quoted(own)));
        return None;
    }
    if own.contains(char::is_numeric) || matches!(Says::lastingly(own), Says::InPart(_)) {
        remarks.warnings.push(format!(
            "Only the sheet named {} will be read, since other sheets look like it. If that name changes from file to \
             file, ask for one sheet in each.",
            quoted(own)
        ));
    }
    Some(own)
}
