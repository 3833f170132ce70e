use crate::pages::prelude::*;

pub struct ChannelsPage {
    pub lines: Vec<ChannelLine>,
    pub tabs: Vec<(&'static str, String, bool)>,
}

pub struct ChannelLine {
    pub name: String,
    pub about: String,
    pub state: Badge,
    pub error: Option<String>,
    pub sent_at: Option<DateTime<Utc>>,
    pub waiting: i64,
    pub waiting_since: Option<DateTime<Utc>>,
}

impl Page for ChannelsPage {
    const SECTION: &'static str = paths::ALERTS;
    const TITLE: &'static str = "Channels";

    fn view(self) -> impl IntoView {
        let lines = self.lines.into_iter().map(|line| {
            view! {
                <tr>
                    <td class="title"><strong>{line.name}</strong><small>{line.about}</small></td>
                    <td class="prose"><StatusBadge badge=line.state /><small>{line.error}</small></td>
                    <td data-label="Last sent">
                        {line.sent_at.map_or_else(|| "–".into_any(), |at| view! { <Moment at /> }.into_any())}
                    </td>
                    <td data-label="Waiting" class="number">
                        {grouped(line.waiting)}{line.waiting_since.map(|at| view! {
                            <small>"since "<Moment at /></small>
                        })}
                    </td>
                </tr>
            }
        });
        let lines = lines.collect_view();
        let list = match lines.is_empty() {
            true => view! {
                <Empty title="Alerts reach only this site">
                    "Whoever runs the server can have them sent by email, to Slack or to a webhook."
                </Empty>
            }
            .into_any(),
            false => view! {
                <Table label="Channels" heads=&["Channel", "State", "Last sent", "Waiting"] numbers={3..4}>
                    {lines}
                </Table>
                <p class="note">"A message is sent again until it is taken."</p>
            }
            .into_any(),
        };
        view! {
            <Heading title="Channels"
                lead="Where alerts are sent. They are set in the server's configuration, never here." />
            <Tabs label="Alerts" tabs=self.tabs />
            {list}
        }
    }
}
