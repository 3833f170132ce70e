use chrono::{DateTime, Utc};
use leptos::prelude::*;

use crate::components::{Empty, Heading, Moment, Scroll};
use crate::paths;
use crate::shell::Page;

pub struct FeedsPage {
    pub lines: Vec<FeedLine>,
    pub may_manage: bool,
}

pub struct FeedLine {
    pub name: String,
    pub version: i32,
    pub last_arrival_at: Option<DateTime<Utc>>,
    pub open_reviews: i64,
}

impl Page for FeedsPage {
    const SECTION: &'static str = paths::FEEDS;

    fn title(&self) -> String {
        "Feeds".to_owned()
    }

    fn view(self) -> impl IntoView {
        let is_empty = self.lines.is_empty();
        let lines = self.lines.into_iter().map(|line| {
            let last =
                line.last_arrival_at.map_or_else(|| "None yet".into_any(), |at| view! { <Moment at /> }.into_any());
            view! {
                <tr>
                    <td class="title"><a href=paths::feed(&line.name)>{line.name.clone()}</a></td>
                    <td data-label="Last arrival">{last}</td>
                    <td data-label="Version" class="number">{line.version}</td>
                    <td data-label="Open reviews" class="number">{line.open_reviews}</td>
                </tr>
            }
        });
        let lines = lines.collect_view();
        let way_in = if self.may_manage { "Add one from a sample file." } else { "Ask an engineer to add one." };
        let list = match is_empty {
            true => view! { <Empty title="There is no feed yet">{way_in}</Empty> }.into_any(),
            false => view! {
                <Scroll label="Feeds">
                    <table class="cards">
                        <thead><tr><th>"Feed"</th><th>"Last arrival"</th><th class="number">"Version"</th><th class="number">"Open reviews"</th></tr></thead>
                        <tbody>{lines}</tbody>
                    </table>
                </Scroll>
            }
            .into_any(),
        };
        view! {
            <Heading title="Feeds" lead="A feed describes one kind of file: its columns, their roles and its checks.">
                {self.may_manage.then(|| view! { <a class="button primary" href=paths::NEW_FEED>"Add a feed"</a> })}
            </Heading>
            {list}
        }
    }
}
