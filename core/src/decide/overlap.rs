//! Files that overlap: rows that count already are taken out, and what is left counts as an addition.

use super::flags::Reason;
use crate::feed::Pattern;
use crate::{LoadId, Status, counted};

/// How a file's rows for a slot stand to those that count there.
#[derive(Clone, Copy, Debug)]
pub struct OverlapFacts {
    pub pattern: Pattern,
    pub added_rows: u64,
    pub lacked_rows: u64,
    pub kept_out_rows: u64,
    /// These very bytes came before, and every row that it lacks came in a file that reaches a later date.
    pub is_older_file: bool,
    /// The feed allows that, and it is the first of the file's several dates.
    pub may_be_cut: bool,
    pub is_open: bool,
    /// Some of its rows await review or stay out: the load that has them, and the reason for their retry.
    pub rests_on: Option<(LoadId, Reason)>,
    /// Its new rows may be amendments of counted ones that have no keys.
    pub meets_keyless_rows: bool,
    /// The key of an added row counts or was kept out, here or in a slot nearby.
    pub has_known_key: bool,
    /// It opens elsewhere than the rows that count.
    pub moves_balances: bool,
}

/// What the pattern makes of a slot, where that is not what a final file would get.
pub(super) fn decide(
    facts: &OverlapFacts,
    has_counted: bool,
    has_loads: bool,
    first_flag: Option<Reason>,
) -> Option<(Status, Reason)> {
    let &OverlapFacts { added_rows, lacked_rows, kept_out_rows, is_open, rests_on, .. } = facts;
    let retry = |reason| Some((Status::DuplicateRetry, rests_on.map_or(reason, |(_, reason)| reason)));
    let held = |reason| Some((Status::CorrectionPending, reason));
    let adds = Some((Status::Accepted, Reason::Adds));
    let only_rests = added_rows == 0 && rests_on.is_some();
    match facts.pattern {
        Pattern::Growing if only_rests && lacked_rows == 0 => retry(Reason::Contained),
        Pattern::Growing if !has_loads && facts.has_known_key => held(first_flag.unwrap_or(Reason::RowsChanged)),
        Pattern::Growing if !has_counted => None,
        Pattern::Growing if added_rows == 0 && facts.is_older_file => retry(Reason::OlderFile),
        Pattern::Growing if added_rows == 0 && facts.may_be_cut => retry(Reason::Contained),
        Pattern::Growing if facts.moves_balances || facts.has_known_key => None,
        Pattern::Growing => adds.filter(|_| lacked_rows + kept_out_rows == 0 && is_open && first_flag.is_none()),
        Pattern::Increments if only_rests => retry(Reason::Contained),
        Pattern::Increments if facts.has_known_key || kept_out_rows > 0 => held(Reason::RowsChanged),
        Pattern::Increments if !has_loads => None,
        Pattern::Increments => {
            let needs_a_person = !is_open || facts.meets_keyless_rows;
            first_flag.or(needs_a_person.then_some(Reason::ContentDiffers)).map_or(adds, held)
        }
        Pattern::Final => None,
    }
}

impl OverlapFacts {
    /// Why the rows did not simply count, unless a flag says it.
    pub(super) fn question(&self) -> Option<String> {
        let added = counted(self.added_rows, "row");
        let kept_out = counted(self.kept_out_rows, "row");
        Some(match self.pattern {
            Pattern::Growing if self.lacked_rows > 0 => {
                format!("it changes or lacks {} that counted", counted(self.lacked_rows, "row"))
            }
            Pattern::Growing if self.moves_balances => "it opens at another balance than before".to_owned(),
            _ if self.kept_out_rows > 0 => {
                format!("it has {kept_out} that people have kept out, or have yet to decide")
            }
            _ if self.has_known_key => {
                "it has a key that has come before, with other values or another date".to_owned()
            }
            _ if !self.is_open => format!("it adds {added} to a day that is no longer open"),
            _ if self.meets_keyless_rows => format!("it has {added} that may amend counted ones, which have no keys"),
            _ => return None,
        })
    }
}

#[cfg(test)]
mod tests {
    use Reason::*;
    use Status::{Accepted, CorrectionPending as Pending, DuplicateRetry as Retry};

    use super::*;

    #[test]
    #[rustfmt::skip]
    fn the_tables() {
        let more = OverlapFacts {
 moves_balances: false,
            pattern: Pattern::Growing, added_rows: 1, lacked_rows: 0, kept_out_rows: 0, is_older_file: false,
            may_be_cut: false, is_open: true, rests_on: None, meets_keyless_rows: false, has_known_key: false,
        };
        let less = OverlapFacts { added_rows: 0, lacked_rows: 1, ..more };
        let some = OverlapFacts { pattern: Pattern::Increments, lacked_rows: 5, ..more };
        let rests_on = Some((LoadId(1), RejectedBefore));
        let table = [
            (more,                                                         None,          Some((Accepted, Adds))),
            (more,                                                         Some(KeySeen), None),
            (OverlapFacts { is_open: false, ..more },                      None,          None),
            (OverlapFacts { has_known_key: true, ..more },                 None,          None),
            (OverlapFacts { rests_on, ..more },                            None,          Some((Accepted, Adds))),
            (OverlapFacts { rests_on, added_rows: 0, ..more },             None,          Some((Retry, RejectedBefore))),
            (OverlapFacts { rests_on, ..less },                            None,          None),
            (OverlapFacts { rests_on, ..some },                            None,          Some((Accepted, Adds))),
            (OverlapFacts { meets_keyless_rows: true, ..some },            None, Some((Pending, ContentDiffers))),
            (OverlapFacts { kept_out_rows: 1, ..more },                    None,          None),
            (less,                                                         None,          None),
            (OverlapFacts { is_older_file: true, ..less },                 None,          Some((Retry, OlderFile))),
            (OverlapFacts { may_be_cut: true, ..less },                    None,          Some((Retry, Contained))),
            (OverlapFacts { may_be_cut: true, added_rows: 1, ..less },     None,          None),
            (some,                                                         None,          Some((Accepted, Adds))),
            (some,                                                         Some(KeySeen), Some((Pending, KeySeen))),
            (OverlapFacts { has_known_key: true, ..some },                 Some(KeySeen), Some((Pending, RowsChanged))),
            (OverlapFacts { is_open: false, ..some },                      None,
                Some((Pending, ContentDiffers))),
        ];
        for (facts, flag, expected) in table {
            assert_eq!(decide(&facts, true, true, flag), expected, "{facts:?}");
        }
        assert_eq!(["1204", "-4210.50", "999", "-100.00"].map(crate::grouped), ["1,204", "-4,210.50", "999", "-100.00"]);
    }
}
