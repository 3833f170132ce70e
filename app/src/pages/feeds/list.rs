use crate::pages::prelude::*;

pub struct FeedsPage {
    pub lines: Vec<FeedLine>,
    pub may_manage: bool,
    pub notice: Option<String>,
}

pub struct FeedLine {
    pub name: String,
    pub version: i32,
    pub last_arrival_at: Option<DateTime<Utc>>,
    pub open_reviews: i64,
    pub is_archived: bool,
}

impl Page for FeedsPage {
    const SECTION: &'static str = paths::FEEDS;
    const TITLE: &'static str = "Feeds";

    fn view(self) -> impl IntoView {
        let is_empty = self.lines.is_empty();
        let lines = self.lines.into_iter().map(|line| {
            let last =
                line.last_arrival_at.map_or_else(|| "None yet".into_any(), |at| view! { <Moment at /> }.into_any());
            view! {
                <tr>
                    <td class="title">
                        <a href=paths::feed(&line.name)>{line.name.clone()}</a>
                        {line.is_archived.then(|| view! { <small>"Archived"</small> })}
                    </td>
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
                <Table label="Feeds" heads=&["Feed", "Last arrival", "Version", "Open reviews"] numbers={2..4}>
                    {lines}
                </Table>
            }
            .into_any(),
        };
        view! {
            <Heading title="Feeds" lead="A feed describes one kind of file: its columns, their roles and its checks.">
                {self.may_manage.then(|| view! { <a class="button primary" href=paths::NEW_FEED>"Add a feed"</a> })}
            </Heading>
            {self.notice.map(|said| view! { <p class="notice" role="status">{said}</p> })}
            {list}
        }
    }
}
