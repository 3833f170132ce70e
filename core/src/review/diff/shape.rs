//! What a file looks like beside the one that counts, in one sentence.

use std::collections::BTreeSet;

use super::leftovers::Leftovers;
use super::line::Change;
use super::rows::Keys;
use crate::codes::code;
use crate::{Amount, Column, ColumnType, Totals, counted, listed};

code!(Shape, "SCREAMING_SNAKE_CASE" {
    Identical,
    KeysBack,
    OnlyKeys,
    AllNew,
    AllRemoved,
    Repeated,
    SignsFlipped,
    CutShort,
    NothingInCommon,
    OnlyDescriptions,
    SameTotal, Edited,
    #[serde(other)] Unknown,
});

/// What can be seen only before the rows are paired.
pub(super) struct Evidence {
    keys: Keys,
    /// How many times over the new side holds the whole old one, if it holds nothing else.
    times_over: Option<usize>,
    are_signs_flipped: bool,
    differs_only_in_keys: bool,
    lacks_only_the_end: bool,
    is_paired: bool,
}

impl Evidence {
    pub fn gather(
        keys: Keys,
        Leftovers { sides: [old, new], left: [removed, added], is_whole, .. }: &Leftovers,
    ) -> Self {
        let times = new.hashes.len().checked_div(old.hashes.len()).filter(|times| *times > 1);
        let is_multiple = |times: &usize| {
            old.hashes
                .iter()
                .flat_map(|(hash, _)| std::iter::repeat_n(hash, *times))
                .eq(new.hashes.iter().map(|(hash, _)| hash))
        };
        let is_as_many = removed.ids.len() == added.ids.len();
        let first_removed = removed.ids.first().copied();
        Self {
            keys,
            times_over: times.filter(is_multiple),
            are_signs_flipped: is_as_many && removed.flipped == added.flipped,
            is_paired: *is_whole,
            differs_only_in_keys: keys.old && keys.new && is_as_many && removed.keyless == added.keyless,
            lacks_only_the_end: added.ids.is_empty()
                && old.hashes.iter().filter(|(_, id)| Some(*id) >= first_removed).count() == removed.ids.len(),
        }
    }

    pub fn describe(
        &self,
        columns: &[Column],
        counts: [usize; 4],
        net: &Totals,
        changes: &[Change],
    ) -> (Shape, String) {
        let [added, removed, changed, unchanged] = counts;
        let old_rows = removed + changed + unchanged;
        let new_rows = added + changed + unchanged;
        let rows = |count: usize| counted(count, "row");
        let pairs = changes.iter().filter_map(|change| change.old.as_ref().zip(change.new.as_ref()));
        let touched: BTreeSet<usize> = pairs.flat_map(|(old, new)| old.differences(new, columns)).collect();
        let touched: Vec<&Column> = touched.into_iter().map(|index| &columns[index]).collect();
        let touched_names = listed(touched.iter().map(|column| &column.name));
        let edits = [
            (added, "added".to_owned()),
            (removed, "removed".to_owned()),
            (changed, format!("changed in {touched_names}")),
        ];
        let edits =
            listed(edits.iter().filter(|(count, _)| *count > 0).map(|(count, how)| format!("{} {how}", rows(*count))));

        if added + removed + changed == 0 && self.keys.new && !self.keys.old && old_rows > 0 {
            (Shape::KeysBack, "The rows are the same. Only the keys are back.".to_owned())
        } else if added + removed + changed == 0 {
            (Shape::Identical, "No row differs. As an addition, each would count twice.".to_owned())
        } else if old_rows == 0 {
            (Shape::AllNew, format!("Nothing counts here yet, so this adds {}.", rows(new_rows)))
        } else if new_rows == 0 {
            (Shape::AllRemoved, format!("This takes away all that counts here: {}.", rows(old_rows)))
        } else if let Some(times) = self.times_over {
            (Shape::Repeated, format!("Every row is repeated: it is the counted file {times} times over."))
        } else if self.are_signs_flipped {
            let which = if unchanged == 0 { "every row".to_owned() } else { rows(old_rows - unchanged) };
            (Shape::SignsFlipped, format!("The signs are flipped on {which}, and nothing else differs."))
        } else if self.differs_only_in_keys {
            let which = rows(old_rows - unchanged);
            (
                Shape::OnlyKeys,
                format!("Only the keys differ, on {which}, so perhaps it is the counted file renumbered."),
            )
        } else if self.lacks_only_the_end {
            (
                Shape::CutShort,
                format!(
                    "It is only the start of the counted file, {new_rows} of {}, so perhaps it was cut short.",
                    rows(old_rows)
                ),
            )
        } else if unchanged + changed == 0 && self.is_paired {
            (
                Shape::NothingInCommon,
                "It has nothing in common with what counts, so perhaps it is an addition.".to_owned(),
            )
        } else if added + removed == 0
            && touched.iter().all(|column| column.role.is_none() && column.kind == ColumnType::Text)
        {
            (Shape::OnlyDescriptions, format!("Only descriptions differ, and no amount: {edits}."))
        } else if net.iter().all(|(_, net)| net == Amount::ZERO) {
            (Shape::SameTotal, format!("The total is the same, with other lines: {edits}."))
        } else {
            (Shape::Edited, format!("The total changes: {edits}."))
        }
    }
}
