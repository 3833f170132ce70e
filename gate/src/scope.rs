//! Access by feed. To someone who is limited to some feeds, the others and all that is theirs do not exist.

use std::fmt::Display;

use loadgate_core::assure::blocker::Blocker;
use loadgate_core::assure::item::{OpenItem, OpenKind};
use loadgate_core::review::Review;
use loadgate_core::{Scope, quoted};

use crate::feeds::{self, Versioned};
use crate::{Result, Service, not_found};

/// A scope, and those of its feeds whose ties would show another feed's rows.
#[derive(Clone, Debug)]
pub struct Visible {
    pub feeds: Scope,
    pub hidden_ties: Vec<String>,
}

impl Service {
    pub(crate) async fn feed_in(&self, scope: &Scope, name: &str) -> Result<Versioned> {
        check(scope, name)?;
        feeds::by_name(&self.pool, name, None).await
    }

    pub(crate) async fn visible_in(&self, scope: &Scope) -> Result<Visible> {
        let mut hidden_ties = Vec::new();
        if *scope != Scope::All {
            // Earlier versions too: closes and answers tell of ties that are gone.
            let texts = sqlx::query_scalar!(
                "SELECT toml FROM loadgate.feed_versions JOIN loadgate.feeds ON id = feed_id
                 WHERE loadgate.is_among(name, $1) AND toml LIKE '%ties%'",
                scope.names()
            );
            for toml in texts.fetch_all(&self.pool).await? {
                let feed = feeds::stored(&toml)?;
                if feed.ties.iter().any(|tie| !scope.has(&tie.to)) && !hidden_ties.contains(&feed.name) {
                    hidden_ties.push(feed.name);
                }
            }
        }
        Ok(Visible { feeds: scope.clone(), hidden_ties })
    }
}

impl Visible {
    /// For messages to channels, which the operator has chosen.
    pub fn whole(feeds: Scope) -> Self {
        Self { feeds, hidden_ties: Vec::new() }
    }

    pub fn has_ties_of(&self, feed: &str) -> bool {
        self.feeds.has(feed) && self.hidden_ties.iter().all(|hidden| hidden != feed)
    }

    /// A hidden tie still stands in the way of a close, but without its figures.
    pub fn abridge(&self, blockers: &mut [Blocker]) {
        for tie in blockers.iter_mut().filter(|open| open.kind == OpenKind::Tie && !self.has_ties_of(&open.feed)) {
            tie.without_figures();
        }
    }

    pub fn abridge_items(&self, items: &mut [OpenItem]) {
        let hidden = items.iter_mut().filter(|item| item.kind == OpenKind::Tie && !self.has_ties_of(&item.feed));
        hidden.for_each(OpenItem::without_figures);
    }

    pub fn abridge_review(&self, review: &mut Review) {
        review.erasure.iter_mut().for_each(|erasure| erasure.abridge(&self.feeds));
        for answer in
            review.answer.iter_mut().filter(|answer| answer.kind == OpenKind::Tie && !self.has_ties_of(&answer.feed))
        {
            answer.money = None;
            self.abridge_items(&mut answer.items);
        }
    }
}

pub(crate) fn check(scope: &Scope, feed: &str) -> Result<()> {
    owns(scope, feed, format_args!("feed {}", quoted(feed)))
}

/// `thing` is of `feed`, and is refused in the same words as one that does not exist.
pub(crate) fn owns(scope: &Scope, feed: &str, thing: impl Display) -> Result<()> {
    scope.has(feed).then_some(()).ok_or_else(|| not_found!("There is no {thing}."))
}

/// To the feeds that a question names, if it names any.
pub(crate) fn narrowed(scope: &Scope, asked: &[String]) -> Result<Scope> {
    asked.iter().try_for_each(|feed| check(scope, feed))?;
    Ok(if asked.is_empty() { scope.clone() } else { Scope::Only(asked.to_vec()) })
}
