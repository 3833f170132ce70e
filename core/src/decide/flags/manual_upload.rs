//! `MANUAL_UPLOAD`: a person sent the file, so a second person must see it.

use super::candidate::{Candidate, Raised};
use crate::{Feed, Role};

pub const TITLE: &str = "It was sent by hand";

#[derive(Clone, Default)]
pub struct Facts {
    pub sender: Option<(String, Role)>,
}

pub fn applies(feed: &Feed) -> bool {
    feed.review.hold_manual_uploads
}

pub fn raise(load: &Candidate<'_>, facts: &Facts) -> Raised {
    let (name, _) = facts.sender.as_ref().filter(|(_, role)| applies(load.feed) && *role != Role::Pipeline)?;
    Some((None, format!("{name} sent it, not a pipeline, and this feed holds such files.")))
}

#[cfg(test)]
mod tests {
    use super::super::candidate::examples::*;
    use super::*;

    #[test]
    fn only_a_feed_that_asks_holds_a_persons_file() {
        for (holds, role, words) in
            [(true, Role::Admin, Some("dana sent it")), (true, Role::Pipeline, None), (false, Role::Admin, None)]
        {
            let facts = Facts { sender: Some(("dana".to_owned(), role)) };
            assert_says(raise(&load(&format!("review.hold_manual_uploads = {holds}")), &facts), words);
        }
    }
}
