use crate::pages::prelude::*;

pub struct FeedsPage {
    pub lines: Vec<FeedLine>,
    pub may_open: bool,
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
                        {linked(feed_title(&line.name), self.may_open.then(|| paths::feed(&line.name)))}
                        {(feed_title(&line.name) != line.name).then(|| view! { <small>{line.name.clone()}</small> })}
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
            <Heading title="Feeds" lead="A feed is one kind of file from one source, such as a processor's daily report.">
                {self.may_manage.then(|| view! { <a class="button primary" href=paths::NEW_FEED>"Add a feed"</a> })}
            </Heading>
            {self.notice.map(|said| view! { <p class="notice" role="status">{said}</p> })}
            {list}
            <p class="note"><a href=paths::API_DESCRIPTION>"The API, as OpenAPI"</a></p>
        }
    }
}
