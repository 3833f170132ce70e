//! Changes to a feed that let a number through with fewer eyes or checks on it.

use chrono::{DateTime, Utc};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{BlankKeys, ControlKind, DoubtKind, Feed, Pattern, RepeatedKeys, Schedule};
use crate::grouped;
use crate::wording::listed;

/// A version that weakened its feed's controls.
#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Weakening {
    pub feed: String,
    pub version: i32,
    pub by: String,
    /// Under `hold_changes`.
    pub approved_by: Option<String>,
    pub at: DateTime<Utc>,
    pub weakened: Vec<String>,
    /// The feed was archived at that version.
    #[serde(default)]
    pub is_archiving: bool,
}

impl Weakening {
    pub fn sentence(&self) -> String {
        let Self { feed, version, by, at, .. } = self;
        let approved = self.approved_by.as_ref().map_or("alone".to_owned(), |other| format!("approved by {other}"));
        let what = if self.is_archiving { "The archiving".to_owned() } else { format!("Version {version}") };
        format!("{what} of {feed}, on {} by {by}, {approved}: {}", at.date_naive(), self.weakened.join(" "))
    }
}

pub fn between(old: &Feed, new: &Feed) -> Vec<String> {
    let mut told = Vec::new();
    match (old.review.two_approvers_above, new.review.two_approvers_above) {
        (Some(was), None) => told.push(format!("A change above {} no longer takes two approvers.", grouped(was))),
        (Some(was), Some(is)) if is > was => {
            told.push(format!("Two approvers are needed above {}, not {}.", grouped(is), grouped(was)))
        }
        _ => {}
    }
    let lost = GUARDS.iter().filter(|(strength, _)| strength(new) < strength(old));
    told.extend(lost.map(|(_, words)| (*words).to_owned()));
    let trusted = listed(DoubtKind::ALL.iter().filter(|kind| new.trusts(**kind) && !old.trusts(**kind)));
    told.extend((!trusted.is_empty()).then(|| format!("These doubts no longer hold a file: {trusted}.")));
    let unwatched = new.file.not_cards.iter().filter(|cell| !old.file.not_cards.contains(cell));
    told.extend(unwatched.map(|cell| format!("Card numbers in {cell} no longer stop a file.")));
    let untied = old.ties.iter().filter(|tie| new.ties.iter().all(|kept| kept.name != tie.name));
    told.extend(untied.map(|tie| format!("The tie {} is gone.", tie.name)));
    let loosened =
        old.ties.iter().filter(|was| new.ties.iter().any(|is| is.name == was.name && is.may_accept_more(was)));
    told.extend(loosened.map(|tie| format!("The tie {} accepts other rows, or later ones.", tie.name)));
    for (was, is) in old.ties.iter().cartesian_product(&new.ties).filter(|(was, is)| was.name == is.name) {
        let fees = is.fees.iter().filter(|fee| !was.fees.contains(fee));
        told.extend(fees.map(|fee| format!("The tie {} accepts payouts that are {fee} short.", is.name)));
    }
    let roles = old.review.approving_roles();
    let admitted = new.review.approving_roles().into_iter().filter(|role| !roles.contains(role));
    told.extend(admitted.map(|role| format!("The role {role} may now approve.")));
    let unhashed =
        old.columns.iter().filter(|was| was.is_content() && new.column(&was.name).is_some_and(|is| !is.fingerprint));
    told.extend(unhashed.map(|column| format!("A change in column {} no longer makes a correction.", column.name)));
    told
}

/// Of one guard: the more, the stricter.
type Strength = fn(&Feed) -> i64;

const GUARDS: [(Strength, &str); 16] = [
    (|feed| feed.restricted.into(), "The feed is no longer hidden from those who are not given it by name."),
    (|feed| feed.review.hold_changes.into(), "Changes to the feed no longer wait for a second person."),
    (|feed| feed.review.hold_manual_uploads.into(), "Uploads by hand no longer wait for a second person."),
    (|feed| feed.review.hold_unusual_volume.into(), "An unusual volume no longer holds a file."),
    (|feed| checks(feed, ControlKind::Total), "A file's stated total is checked less."),
    (|feed| checks(feed, ControlKind::Rows), "A file's stated count of rows is checked less."),
    (|feed| feed.has_balances().into(), "Balances are no longer checked."),
    (|feed| feed.keys().next().is_some().into(), "Rows no longer need a key."),
    (|feed| (feed.delivery.blank_keys == BlankKeys::Quarantine).into(), "A blank key no longer stops a file."),
    (|feed| (feed.delivery.repeated_keys == RepeatedKeys::Quarantine).into(), "A repeated key no longer stops a file."),
    (|feed| feed.delivery.vendors.is_some().into(), "An unknown vendor no longer stops a file."),
    (|feed| (!feed.delivery.allow_empty).into(), "An empty file now counts."),
    (|feed| feed.delivery.key_window_days.into(), "Keys are compared with fewer days."),
    (|feed| -i64::try_from(feed.delivery.replay_min_rows).unwrap_or(i64::MAX), "Fewer replayed files are held."),
    (|feed| (feed.expect.schedule != Some(Schedule::None)).into(), "A file that does not come is no longer missed."),
    (
        |feed| if feed.delivery.pattern == Pattern::Final { 1 } else { -i64::from(feed.delivery.open_days) },
        "More days may gain rows without a review.",
    ),
];

fn checks(feed: &Feed, kind: ControlKind) -> i64 {
    feed.controls.iter().filter(|control| control.check == kind).map(|control| 2 - i64::from(control.optional)).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_way_down_is_a_weakening() {
        let feed = |rest: &str| {
            let columns = "{ name = 'd', role = 'date' }, { name = 'a', role = 'amount' }";
            Feed::parse(&format!("name = 'f'\ncolumns = [{columns}]\n{rest}")).unwrap()
        };
        for (strict, lax, words) in [
            ("review.two_approvers_above = '5'", "", "no longer takes two"),
            ("review.two_approvers_above = '5'", "review.two_approvers_above = '6'", "above 6"),
            ("review.hold_changes = true", "", "Changes to the feed"),
            ("review.approvers = ['reviewer', 'admin']", "", "role engineer may now"),
            ("ties = [{ name = 't', to = 'b' }]", "ties = [{ name = 't', to = 'b', within_days = 6 }]", "later ones"),
            (
                "ties = [{ name = 't', to = 'b' }]",
                "ties = [{ name = 't', to = 'b', fees = [{ fixed = '6' }] }]",
                "short",
            ),
            ("review.hold_manual_uploads = true", "", "Uploads by hand"),
            ("", "file.detect_totals = false", "sum_row"),
            ("", "file.trust = ['far_date']", "far_date"),
            ("", "file.not_cards = ['Ref']", "Card numbers in \"Ref\""),
            ("restricted = true", "", "no longer hidden"),
            ("", "expect.schedule = 'none'", "no longer missed"),
            ("", "delivery.pattern = 'growing'", "gain rows"),
            ("controls = [{ check = 'total', row = { from = 1, is = ['T'] }, from = 2 }]", "", "stated total"),
        ] {
            let told = between(&feed(strict), &feed(lax));
            assert!(told.len() == 1 && told[0].contains(words), "{told:?}");
            assert_eq!(between(&feed(lax), &feed(strict)), [""; 0]);
        }
    }
}
