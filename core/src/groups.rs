//! Which money may be added up: that of one feed, or of the feeds that name one group. Sales, the same money at the bank,
//! and payroll have no sum.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::{Feed, Inexact, Totals};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Sums {
    /// Null unless all is of one feed, or of one group.
    pub totals: Option<Totals>,
    #[serde(default)]
    pub groups: Vec<GroupTotal>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct GroupTotal {
    pub group: String,
    /// Those of its feeds that are in this total.
    pub feeds: Vec<String>,
    pub totals: Totals,
}

impl Sums {
    /// `money` is by the names of `feeds`, each as often as you like.
    pub fn of<'a>(feeds: &[&Feed], money: impl IntoIterator<Item = (&'a str, Totals)>) -> Result<Self, Inexact> {
        let by_feed = money.into_iter().into_group_map();
        let sum = |names: &[String]| Totals::sum(names.iter().flat_map(|name| &by_feed[name.as_str()]));
        let present = feeds.iter().filter(|feed| by_feed.contains_key(feed.name.as_str())).collect_vec();
        let mut groups: Vec<GroupTotal> = Vec::new();
        for (feed, group) in present.iter().filter_map(|feed| Some((feed, feed.group.as_ref()?))) {
            if groups.iter().all(|known| !feed.is_in_group(&known.group)) {
                let members = present
                    .iter()
                    .filter(|other| other.is_in_group(group))
                    .map(|other| other.name.clone())
                    .collect_vec();
                groups.push(GroupTotal { group: group.trim().to_owned(), totals: sum(&members)?, feeds: members });
            }
        }
        let has_a_sum = by_feed.len() <= 1 || groups.iter().any(|group| group.feeds.len() == by_feed.len());
        Ok(Self { totals: has_a_sum.then(|| Totals::sum(by_feed.values().flatten())).transpose()?, groups })
    }

    /// Each sum that may be shown, with its name. No feeds stand for all that were asked for.
    pub fn headlines(&self) -> Vec<GroupTotal> {
        let alone = self.totals.clone().filter(|totals| self.groups.is_empty() && totals.iter().len() > 0);
        let alone = alone.map(|totals| GroupTotal { group: "In all".to_owned(), feeds: Vec::new(), totals });
        self.groups.iter().cloned().chain(alone).collect()
    }
}

impl GroupTotal {
    pub fn sentence(&self) -> String {
        match &self.feeds[..] {
            [] => format!("{}: {}", self.group, self.totals),
            feeds => format!("{} ({}): {}", self.group, feeds.join(", "), self.totals),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Amount;

    #[test]
    fn only_one_feed_or_one_group_has_a_sum() {
        let feeds = [("a", "group = 'Sales'"), ("b", "group = 'sales '"), ("c", ""), ("d", "")].map(|(name, group)| {
            let columns = "{ name = 'd', role = 'date' }, { name = 'a', role = 'amount' }";
            Feed::parse(&format!("name = '{name}'\n{group}\ncolumns = [{columns}]")).unwrap()
        });
        for (present, told, has_a_sum) in [
            ("c c", "In all: 2.00 EUR", true),
            ("a b a", "Sales (a, b): 3.00 EUR", true),
            ("a b c", "Sales (a, b): 2.00 EUR", false),
            ("c d", "", false),
        ] {
            let money = present.split(' ').map(|name| (name, Totals::of_one("EUR", Amount::new(1, 0).unwrap())));
            let sums = Sums::of(&feeds.each_ref(), money).unwrap();
            assert_eq!(sums.headlines().iter().map(GroupTotal::sentence).join("; "), told);
            assert_eq!(sums.totals.is_some(), has_a_sum);
        }
    }
}
