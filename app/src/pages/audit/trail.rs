use crate::pages::prelude::*;

pub struct AuditPage {
    pub lines: Vec<EventLine>,
    /// The last result first.
    pub verified: Vec<Verified>,
    pub filters: Filters,
    pub feeds: Vec<Choice>,
    pub actors: Vec<Choice>,
    pub actions: Vec<Choice>,
    pub pager: PagerLinks,
    pub zone: &'static str,
    /// The reader does not see every feed.
    pub is_limited: bool,
    pub is_extract: bool,
}

#[derive(Default, PartialEq)]
pub struct Filters {
    pub from: String,
    pub to: String,
    pub actor: String,
    pub action: String,
    pub feed: String,
    pub vendor: String,
}

pub struct Verified {
    pub badge: Badge,
    pub extent: String,
    /// Each with its load's address.
    pub findings: Vec<(String, Option<String>)>,
    pub unlisted: i64,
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
    const TITLE: &'static str = "Audit trail";

    fn view(self) -> impl IntoView {
        let list = match self.lines.is_empty() {
            true => view! {
                <Empty title="No event matches">
                    "Loosen a filter, or "<a href=paths::AUDIT>"show the whole trail"</a>"."
                </Empty>
            }
            .into_any(),
            false => view! { <EventTable lines=self.lines /> }.into_any(),
        };
        let is_filtered = self.filters != Filters::default();
        let Filters { from, to, actor, action, feed, vendor } = self.filters;
        let never = self.verified.is_empty().then(|| {
            view! {
                <p class="notice">"Whoever runs the server has not yet checked this database against its files."</p>
            }
        });
        let exports =
            [("xlsx", "Export for Excel"), ("csv", "Export CSV"), ("jsonl", "Export JSONL")].map(|(format, label)| {
                view! { <button formaction=paths::AUDIT_EXPORT name="format" value=format>{label}</button> }
            });
        let kind = match self.is_extract {
            _ if self.is_limited => {
                "You see only some feeds, so an export is an extract: it cannot show that nothing is missing."
            }
            true => "With these filters an export is an extract: it cannot show that nothing is missing.",
            false => "Filtered by time at most, the JSONL export is an unbroken chain that anyone can verify.",
        };
        view! {
            <Heading title="Audit trail"
                lead="Every change, newest first. Each event's hash covers the one before it." />

            {never}
            {self.verified.into_iter().map(|verified| view! { <Verification verified /> }).collect_view()}
            <form class="filters" action=paths::AUDIT>
                <Input name="from" label=format!("From ({})", self.zone) kind="datetime-local" value=from />
                <Input name="to" label="Before" kind="datetime-local" value=to />
                <SelectField name="actor" label="Who" blank="Anyone" choices=self.actors chosen=actor />
                <SelectField name="action" label="Action" blank="All" choices=self.actions chosen=action />
                <SelectField name="feed" label="Feed" blank="All" choices=self.feeds chosen=feed />
                <Input name="vendor" label="Vendor" value=vendor />
                <div class="actions">
                    <Apply />{is_filtered.then(|| view! { <a href=paths::AUDIT>"Clear"</a> })}
                </div>
                <div class="actions exports">{exports}<span class="note">{kind}</span></div>
            </form>
            {list}
            <Pager links=self.pager />
        }
    }
}

#[component]
fn Verification(verified: Verified) -> impl IntoView {
    let findings = verified.findings.into_iter().map(
        |(said, href)| view! { <p>{prose(said)}" "{href.map(|href| view! { <a href=href>"See the file"</a> })}</p> },
    );
    view! {
        <Banner badge=verified.badge>
            <p>{verified.extent}</p>
            {findings.collect_view()}
            {(verified.unlisted > 0).then(|| view! {
                <p>{grouped(verified.unlisted)}" more are not listed."</p>
            })}
        </Banner>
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
                <td class="prose" title=line.action>{prose(line.sentence)}</td>
                <td class="links">{links.collect_view()}</td>
            </tr>
        }
    });
    let lines = lines.collect_view();
    view! {
        <Scroll label="Events">
            <table class="cards">
                <thead>
                    <tr>
                        <th class="number line">"Event"</th><th>"When"</th><th>"Who"</th><th>"What"</th><th>"See"</th>
                    </tr>
                </thead>
                <tbody>{lines}</tbody>
            </table>
        </Scroll>
    }
}
