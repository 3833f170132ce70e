use chrono::{DateTime, Utc};
use leptos::prelude::*;

use crate::components::{Choice, Empty, Field, Heading, Moment, Pager, PagerLinks, Scroll, Select};
use crate::format::grouped;
use crate::paths;
use crate::shell::Page;

pub struct AuditPage {
    pub lines: Vec<EventLine>,
    pub from: String,
    pub to: String,
    pub feed: String,
    pub feeds: Vec<Choice>,
    pub pager: PagerLinks,
    pub csv_href: String,
    pub jsonl_href: String,
}

pub struct EventLine {
    pub seq: i64,
    pub at: DateTime<Utc>,
    pub actor: String,
    pub action: String,
    pub sentence: String,
    /// Labels and addresses of what it touched.
    pub links: Vec<(String, String)>,
}

impl Page for AuditPage {
    const SECTION: &'static str = paths::AUDIT;

    fn title(&self) -> String {
        "Audit trail".to_owned()
    }

    fn view(self) -> impl IntoView {
        let list = match self.lines.is_empty() {
            true => view! { <Empty title="No event matches">"Widen the dates, or "<a href=paths::AUDIT>"show the whole trail"</a>"."</Empty> }.into_any(),
            false => view! { <EventTable lines=self.lines /> }.into_any(),
        };
        view! {
            <Heading title="Audit trail" lead="Every change, newest first. Each event's hash covers the one before it.">
                <a class="button" href=self.csv_href>"Export CSV"</a>
                <a class="button" href=self.jsonl_href>"Export JSONL"</a>
            </Heading>
            <form class="filters" action=paths::AUDIT>
                <Field name="feed" label="Feed"><Select name="feed" blank="All" choices=self.feeds chosen=self.feed /></Field>
                <Field name="from" label="From (UTC)"><input id="from" name="from" type="date" value=self.from /></Field>
                <Field name="to" label="Before (UTC)"><input id="to" name="to" type="date" value=self.to /></Field>
                <div class="actions"><button>"Filter"</button></div>
            </form>
            {list}
            <Pager links=self.pager />
        }
    }
}

#[component]
fn EventTable(lines: Vec<EventLine>) -> impl IntoView {
    let lines = lines.into_iter().map(|line| {
        let links = line.links.into_iter().map(|(label, href)| view! { <a href=href>{label}</a>" " });
        view! {
            <tr>
                <td data-label="Event" class="number line">{grouped(line.seq)}</td>
                <td data-label="When"><Moment at=line.at /></td>
                <td data-label="Who" class="date">{line.actor}</td>
                <td class="prose">{line.sentence}<small class="code">{line.action}</small></td>
                <td class="links">{links.collect_view()}</td>
            </tr>
        }
    });
    let lines = lines.collect_view();
    view! {
        <Scroll label="Events">
            <table class="cards">
                <thead><tr><th class="number line">"Event"</th><th>"When"</th><th>"Who"</th><th>"What"</th><th>"See"</th></tr></thead>
                <tbody>{lines}</tbody>
            </table>
        </Scroll>
    }
}
