//! The header's links, arranged by what people come to do.

use leptos::prelude::*;

use crate::format::counted;
use crate::paths;

pub struct Viewer {
    pub name: String,
    pub role: &'static str,
    /// `None` for someone who may read nothing but arrivals.
    pub open_reviews: Option<i64>,
    pub open_alerts: i64,
    pub may_read_loads: bool,
    pub may_upload: bool,
    pub may_manage_users: bool,
    /// After a restore.
    pub is_paused: bool,
    /// Why the page is not quite the one that was asked for.
    pub problem: Option<String>,
    /// What they were sending when their session ended.
    pub kept_comment: Option<String>,
    pub zone: chrono_tz::Tz,
}

type Entry = (&'static str, &'static str);

/// Each task leads to the first of its pages that the viewer may open.
const TASKS: [(&str, &[Entry]); 5] = [
    (
        "Today",
        &[
            (paths::HOME, "Home"),
            (paths::CALENDAR, "Calendar"),
            (paths::ARRIVALS, "Arrivals"),
            (paths::UPLOAD, "Upload"),
        ],
    ),
    (
        "Needs you",
        &[
            (paths::OPEN, "Open items"),
            (paths::ANSWERS, "Answers"),
            (paths::REVIEWS, "Reviews"),
            (paths::ALERTS, "Alerts"),
        ],
    ),
    (
        "Month end",
        &[(paths::TOTALS, "Totals"), (paths::BALANCES, "Balances"), (paths::TIES, "Ties"), (paths::PERIODS, "Periods")],
    ),
    ("Set up", &[(paths::FEEDS, "Feeds"), (paths::USERS, "Users")]),
    ("Prove", &[(paths::AUDIT, "Audit trail")]),
];

impl Viewer {
    fn may_open(&self, path: &str) -> bool {
        match path {
            paths::ARRIVALS => self.may_read_loads,
            paths::UPLOAD => self.may_upload,
            paths::USERS => self.may_manage_users,
            _ => self.open_reviews.is_some(),
        }
    }

    fn waiting(&self, path: &str) -> Option<(i64, &'static str)> {
        match path {
            paths::REVIEWS => self.open_reviews.map(|count| (count, "review")),
            paths::ALERTS => Some((self.open_alerts, "alert")),
            _ => None,
        }
        .filter(|(count, _)| *count > 0)
    }
}

#[component]
pub fn Navigation(viewer: Viewer, section: &'static str) -> impl IntoView {
    let open =
        |entries: &[Entry]| entries.iter().copied().filter(|(path, _)| viewer.may_open(path)).collect::<Vec<_>>();
    let has_section = |entries: &[Entry]| entries.iter().any(|(path, _)| *path == section);
    let tasks = TASKS
        .iter()
        .filter_map(|&(task, entries)| {
            let waiting: Vec<_> =
                open(entries).into_iter().filter_map(|(path, _)| Some((path, viewer.waiting(path)?))).collect();
            let (href, _) = *open(entries).first()?;
            let counts = waiting.into_iter().map(|(_, (count, noun))| {
                view! { <span class="count">{counted(count, noun)}</span> }
            });
            let current = has_section(entries).then_some("true");
            Some(view! { <a href=href aria-current=current>{task}{counts.collect_view()}</a> })
        })
        .collect_view();
    let pages = TASKS.iter().find(|(_, entries)| has_section(entries)).map(|(_, entries)| open(entries));
    let pages = pages.filter(|pages| pages.len() > 1).map(|pages| {
        let link =
            |(path, label): Entry| view! { <a href=path aria-current=(path == section).then_some("page")>{label}</a> };
        view! { <div class="pages">{pages.into_iter().map(link).collect_view()}</div> }
    });
    view! {
        <nav aria-label="Main" id="navigation" data-live=""><div class="tasks">{tasks}</div>{pages}</nav>
        {viewer.may_open(paths::SEARCH).then(|| view! {
            <form class="everywhere" role="search" aria-label="Everywhere" action=paths::SEARCH>
                <input name="q" type="search" aria-label="Search" placeholder="Reference, amount or words" required />
            </form>
        })}
        <form class="account" method="post" action=paths::SIGN_OUT>
            <a href=paths::ACCOUNT title=format!("Your account, as {}", viewer.role)>{viewer.name.clone()}</a>
            <button class="small">"Sign out"</button>
        </form>
    }
}
