//! Whether the people of a review could all have been one: whoever sets a password or makes a token can use it.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};

/// A password that was set, or a token that was made.
pub struct Handout {
    pub by: String,
    pub to: String,
    pub is_password: bool,
    pub at: DateTime<Utc>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Caution {
    /// Otherwise a password has been changed since, though perhaps by whoever set it.
    pub is_current: bool,
    pub message: String,
}

/// How someone could act as a user.
#[derive(Clone)]
struct Way {
    is_current: bool,
    steps: Vec<String>,
}

/// `handouts` are those up to the approval, oldest first. `others` are the review's makers and other approvers.
pub fn caution(approver: &str, others: &[&str], handouts: &[Handout]) -> Option<Caution> {
    let own = holders(approver, handouts);
    let shared = others.iter().filter(|other| **other != approver).flat_map(|other| {
        holders(other, handouts)
            .into_iter()
            .filter_map(|(holder, way)| {
                let also = own.get(holder)?;
                let steps = [also.steps.as_slice(), &way.steps].concat().join("; ");
                let message = format!("{holder} could have acted as both {approver} and {other}: {steps}.");
                Some(Caution { is_current: way.is_current && also.is_current, message })
            })
            .collect::<Vec<_>>()
    });
    shared.min_by_key(|caution| (!caution.is_current, caution.message.len()))
}

/// All who could act as `user`, who is among them.
fn holders<'a>(user: &'a str, handouts: &'a [Handout]) -> BTreeMap<&'a str, Way> {
    let mut found = BTreeMap::from([(user, Way { is_current: true, steps: Vec::new() })]);
    let mut unvisited = vec![user];
    while let Some(held) = unvisited.pop() {
        let onward = found[held].clone();
        let mut is_replaced = false;
        for Handout { by, is_password, at, .. } in handouts.iter().rev().filter(|given| given.to == held) {
            let is_stale = *is_password && std::mem::replace(&mut is_replaced, true);
            let is_current = onward.is_current && !is_stale;
            if found.get(by.as_str()).is_some_and(|known| known.is_current || !is_current) || is_the_operator(by) {
                continue;
            }
            let what = if *is_password { "set the password of" } else { "made a token for" };
            let since = if is_stale { ", which has been changed since" } else { "" };
            let step = format!("{by} {what} {held} on {}{since}", at.date_naive());
            found.insert(by, Way { is_current, steps: [&[step][..], &onward.steps].concat() });
            unvisited.push(by);
        }
    }
    found
}

/// Whoever can reach the database can do anything, so naming them would say nothing.
fn is_the_operator(actor: &str) -> bool {
    actor.starts_with('(')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whoever_could_be_two_of_a_reviews_people_is_named() {
        for (history, expected) in [
            ("(cli)>ana (cli)>max", None),
            ("eve>ana", None),
            ("max>ana", Some(("max", true))),
            ("ana>max", Some(("ana", true))),
            ("max>ana ana>ana", Some(("max", false))),
            ("max>eve eve>ana", Some(("max", true))),
            ("eve>max eve>ana", Some(("eve", true))),
        ] {
            let handout = |step: &str| {
                let (by, to) = step.split_once('>').unwrap();
                Handout { by: by.into(), to: to.into(), is_password: true, at: DateTime::UNIX_EPOCH }
            };
            let found = caution("ana", &["max"], &history.split(' ').map(handout).collect::<Vec<_>>());
            assert_eq!(found.as_ref().map(|found| (&found.message[..3], found.is_current)), expected, "{history}");
        }
    }
}
