pub mod channels;

use super::prelude::*;

pub struct AlertsPage {
    pub cards: Vec<AlertCard>,
    pub shows_ended: bool,
    pub tabs: Vec<(&'static str, String, bool)>,
    pub has_failing_channel: bool,
    pub pager: PagerLinks,
}

pub struct AlertCard {
    pub badge: Badge,
    pub detail: String,
    pub when: String,
    /// A label and an address.
    pub way_out: Option<(&'static str, String)>,
}

impl Page for AlertsPage {
    const SECTION: &'static str = paths::ALERTS;
    const TITLE: &'static str = "Alerts";

    fn view(self) -> impl IntoView {
        let title = if self.shows_ended { "No alert has ended yet" } else { "No alert is open" };
        let none = self.cards.is_empty().then(|| {
            view! {
                <Empty title>
                    "Reviews, missing and refused files, unusual volumes and repeated files raise alerts."
                </Empty>
            }
        });
        let cards = self.cards.into_iter().map(|card| view! { <Card card /> }).collect_view();
        view! {
            <Heading title="Alerts"
                lead="What has been sent by email or chat. Each ends by itself. “Needs you” has all the work, also from older files that raise no alert." />
            <Tabs label="Alerts" tabs=self.tabs />
            {self.has_failing_channel.then(|| view! {
                <p class="notice">
                    <strong>"Some messages are not going out. "</strong><a href=paths::CHANNELS>"See the channels"</a>
                </p>
            })}
            {none}
            {(!cards.is_empty()).then(|| view! { <Table label="Alerts" heads=&["Alert", "What it says", "When"]>{cards}</Table> })}
            <Pager links=self.pager />
        }
    }
}

#[component]
fn Card(card: AlertCard) -> impl IntoView {
    view! {
        <tr>
            <td class="title"><strong>{prose(card.badge.words)}</strong></td>
            <td class="prose">
                {prose(card.detail)}{card.way_out.map(|(label, href)| view! { <small><a href=href>{label}</a></small> })}
            </td>
            <td data-label="When" class="name"><small>{prose(card.when)}</small></td>
        </tr>
    }
}
