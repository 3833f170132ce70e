//! The one list of pages, arranged by what people come to do.

use leptos::prelude::*;

use crate::format::grouped;
use crate::paths;
use crate::prose::Reader;

pub struct Viewer {
    pub name: String,
    pub role: &'static str,
    /// `None` for someone who may read nothing but arrivals.
    pub open_reviews: Option<i64>,
    pub open_alerts: i64,
    pub may_read_loads: bool,
    pub may_upload: bool,
    pub may_read_feeds: bool,
    pub may_manage_users: bool,
    /// After a restore.
    pub is_paused: bool,
    /// Why the page is not quite the one that was asked for.
    pub problem: Option<String>,
    /// What they were sending when their session ended.
    pub kept_comment: Option<String>,
    pub reader: Reader,
}

type Entry = (&'static str, &'static str);

const GROUPS: [(&str, &[Entry]); 4] = [
    (
        "Every day",
        &[
            (paths::HOME, "Home"),
            (paths::OPEN, "Needs you"),
            (paths::REVIEWS, "Reviews"),
            (paths::ARRIVALS, "Arrivals"),
            (paths::CALENDAR, "Calendar"),
            (paths::UPLOAD, "Upload"),
        ],
    ),
    (
        "Month end",
        &[
            (paths::TOTALS, "Totals"),
            (paths::BALANCES, "Balances"),
            (paths::TIES, "Payouts"),
            (paths::PERIODS, "Closes"),
        ],
    ),
    ("Audit", &[(paths::ANSWERS, "Answers"), (paths::AUDIT, "Audit trail"), (paths::EVIDENCE, "Evidence")]),
    ("Set up", &[(paths::FEEDS, "Feeds"), (paths::ALERTS, "Alerts"), (paths::USERS, "Users")]),
];

impl Viewer {
    fn may_open(&self, path: &str) -> bool {
        match path {
            paths::ARRIVALS => self.may_read_loads,
            paths::UPLOAD => self.may_upload,
            paths::USERS => self.may_manage_users,
            paths::FEEDS => self.may_read_feeds,
            _ => self.open_reviews.is_some(),
        }
    }

    fn waiting(&self, path: &str) -> Option<i64> {
        match path {
            paths::REVIEWS => self.open_reviews,
            paths::ALERTS => Some(self.open_alerts),
            _ => None,
        }
        .filter(|count| *count > 0)
    }
}

/// Beside the page or, on a narrow screen, behind a button.
#[component]
pub fn Navigation(viewer: Viewer, section: &'static str) -> impl IntoView {
    let link = |&(path, label): &Entry| {
        let count = viewer.waiting(path).map(|count| {
            view! { " "<span class="count">{grouped(count)}<span class="visually-hidden">" open"</span></span> }
        });
        view! { <a href=path aria-current=(path == section).then_some("page")>{label}{count}</a> }
    };
    let groups = GROUPS.iter().filter_map(|&(group, entries)| {
        let links = entries.iter().filter(|(path, _)| viewer.may_open(path)).map(link).collect_view();
        (!links.is_empty()).then(|| view! { <div role="group" aria-label=group><small>{group}</small>{links}</div> })
    });
    let groups = groups.collect_view();
    view! {
        <button class="menu" popovertarget="navigation">"Menu"</button>
        <nav aria-label="Main" id="navigation" popover="auto" data-live="">{groups}</nav>
        {viewer.may_open(paths::SEARCH).then(|| view! {
            <form class="everywhere" role="search" aria-label="Everywhere" action=paths::SEARCH>
                <input name="q" type="search" aria-label="Search" placeholder="Find a reference, an amount or words" required />
            </form>
        })}
        <form class="account" method="post" action=paths::SIGN_OUT>
            <a href=paths::ACCOUNT title=format!("Your account, as {}", viewer.role)>{viewer.name.clone()}</a>
            <button class="small">"Sign out"</button>
        </form>
    }
}
