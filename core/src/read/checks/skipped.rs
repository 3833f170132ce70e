//! The rows that `keep` and `skip` pass over, so that a person can see what did not count.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::feed::DoubtKind;
use crate::read::doubt::Doubt;
use crate::wording::bare_words;
use crate::{Amount, Totals, counted, limits};

#[derive(Clone, Debug, Default, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(default)]
pub struct Skipped {
    /// The first hundred, those with money first.
    pub rows: Vec<SkippedRow>,
    /// Of all whose amount can be read.
    pub totals: Totals,
    /// The words that they were left out for.
    #[serde(skip)]
    values: BTreeSet<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct SkippedRow {
    /// The file within a zip.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub part: Option<String>,
    pub line: u64,
    /// Empty if it has no amount that can be read.
    pub money: Totals,
    pub why: String,
}

impl Skipped {
    pub(in crate::read) fn add(
        &mut self,
        part: Option<&str>,
        line: u64,
        (text, why): (&str, impl FnOnce() -> String),
        money: Option<&(String, Amount)>,
    ) {
        if self.values.len() <= limits::MARKER_VALUES {
            self.values.insert(bare_words(text));
        }
        let mut own = Totals::default();
        if let Some((currency, amount)) = money {
            // A total that is too long to hold stays as it was: these rows do not count.
            let _ = (self.totals.add(currency, *amount), own.add(currency, *amount));
        }
        let place = self.rows.partition_point(|row| money.is_none() || row.money.iter().len() > 0);
        if place < limits::REPORTED_PROBLEMS {
            self.rows.insert(place, SkippedRow { part: part.map(str::to_owned), line, money: own, why: why() });
            self.rows.truncate(limits::REPORTED_PROBLEMS);
        }
    }

    /// For a file that has no other rows.
    pub(in crate::read) fn doubt(&self, count: u64) -> Option<Doubt> {
        let SkippedRow { part, line, why, .. } = self.rows.first()?;
        let message = format!(
            "Every row is skipped, so the file would count as \"nothing today\". That leaves out {}, with {}. On line \
             {line}, {why}.",
            counted(count, "row"),
            self.totals
        );
        let doubt = Doubt::new(
            DoubtKind::AllSkipped,
            *line,
            message,
            "If they should count, change `keep` or `skip` under [file].",
        );
        Some(
            doubt
                .in_part(part.as_deref())
                .setting_precedents(self.values.iter().filter(|_| self.values.len() <= limits::MARKER_VALUES)),
        )
    }
}
