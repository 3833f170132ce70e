use crate::pages::prelude::*;

pub struct QuarantinesPage {
    pub lines: Vec<QuarantineLine>,
    pub pager: PagerLinks,
    /// Where to post, to clear those that are settled.
    pub clear_action: Option<String>,
}

pub struct QuarantineLine {
    pub arrival_id: i64,
    pub filename: String,
    pub feed: String,
    pub code: &'static str,
    pub message: String,
    pub settled_by: Option<i64>,
    pub repeats: i64,
    pub repeats_href: String,
    pub first_at: DateTime<Utc>,
    pub last_at: DateTime<Utc>,
}

impl Page for QuarantinesPage {
    const SECTION: &'static str = paths::QUARANTINES;
    const TITLE: &'static str = "Quarantine";

    fn view(self) -> impl IntoView {
        let lines = self.lines.into_iter().map(|line| {
            view! {
                <tr>
                    <td class="title">
                        <a href=paths::arrival(line.arrival_id)>{line.filename}</a>
                        <small><Moment at=line.last_at />" · "{line.feed}</small>
                    </td>
                    <td class="prose">{line.message}<small class="code">{line.code}</small>
                        {line.settled_by.map(|id| view! {
                            <a href=paths::arrival(id)>"Settled: a clean resend counts."</a>
                        })}
                    </td>
                    <td data-label="Arrived" class="date">
                        <a href=line.repeats_href>{counted(line.repeats, "time")}</a>
                        {(line.repeats > 1).then(|| view! { <small>"since "<Moment at=line.first_at /></small> })}
                    </td>
                </tr>
            }
        });
        let lines = lines.collect_view();
        let list = match lines.is_empty() {
            true => view! {
                <Empty title="No quarantine wants attention">
                    "A file that breaks its feed stands here until someone acknowledges or reopens it."
                </Empty>
            }
            .into_any(),
            false => view! {
                <Table label="Quarantined files" heads=&["File", "Why", "Arrived"]>{lines}</Table>
            }
            .into_any(),
        };
        view! {
            <Heading title="Quarantine"
                lead="Nothing in these files counts. Open one to acknowledge it, with its repeats, or to have it read \
                      again." />
            {self.clear_action.map(|action| view! {
                <form class="filters" method="post" action=action>
                    <button class="primary">"Clear all that are settled"</button>
                </form>
            })}
            {list}
            <Pager links=self.pager />
        }
    }
}
