//! The parts of the home page that set it to a past moment, and list what has changed since.

use crate::pages::prelude::*;

pub struct Past {
    pub moment: String,
    pub now_href: String,
    pub changes: Vec<ChangeLine>,
    pub unlisted: i64,
}

pub struct ChangeLine {
    pub at: DateTime<Utc>,
    pub filename: String,
    pub file_href: String,
    pub feed: String,
    pub vendor: String,
    pub date: String,
    pub what: &'static str,
    pub by: String,
    pub by_href: String,
    pub money: Money,
}

#[component]
pub(super) fn PastNotice(moment: String, now_href: String) -> impl IntoView {
    view! {
        <p class="notice">
            <strong>"This is the page as it stood on "{moment}". "</strong>
            <a href="#since">"See what has changed since"</a>", or "<a href=now_href>"this day as it stands now"</a>"."
        </p>
    }
}

#[component]
pub(super) fn ChangesSince(past: Past) -> impl IntoView {
    let lines = past.changes.into_iter().map(|line| {
        view! {
            <tr>
                <td class="title">
                    <a href=line.file_href>{line.filename}</a><small>{vendor_label(&line.feed, &line.vendor)}" · "{feed_title(&line.feed)}</small>
                </td>
                <td data-label="Day" class="date">{line.date}</td>
                <td data-label="What">{line.what}<small><a href=line.by_href>{line.by}</a></small></td>
                <td data-label="When"><Moment at=line.at /></td>
                <td data-label="Change" class="number"><MoneyLines money=line.money is_change=true /></td>
            </tr>
        }
    });
    let lines = lines.collect_view();
    let list = match lines.is_empty() {
        true => view! { <p>"Nothing: for this day and all before it, the same rows count now as then."</p> }.into_any(),
        false => view! {
            <Table label="Changes since" heads=&["File", "Day", "What", "When", "Change"] numbers={4..5}>
                {lines}
            </Table>
        }
        .into_any(),
    };
    view! {
        <h2 id="since">"Changed since "{past.moment}", for this day and earlier ones"</h2>
        {list}
        {(past.unlisted > 0).then(|| view! {
            <p class="note">
                {grouped(past.unlisted)}" more are not listed. Go to an earlier day, or to the audit trail."
            </p>
        })}
    }
}

#[component]
pub(super) fn MomentForm(date: String, as_of: String, zone: &'static str) -> impl IntoView {
    view! {
        <details class="more" open=!as_of.is_empty()>
            <summary>"What did this day's report show earlier?"</summary>
            <form class="filters" action=paths::HOME>
                <input type="hidden" name="date" value=date />
                <Input name="as_of" label=format!("As of ({zone})") kind="datetime-local" value=as_of.clone() required=true />
                <button>"Go back to then"</button>
            </form>
        </details>
    }
}
