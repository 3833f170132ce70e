use crate::pages::prelude::*;

pub struct InboxesPage {
    pub cards: Vec<InboxCard>,
    pub tabs: Vec<(&'static str, String, bool)>,
}

pub struct InboxCard {
    pub title: String,
    pub state: Badge,
    pub facts: Vec<Said>,
    pub left_count: i64,
    /// The first of them, each with its reason.
    pub left: Vec<(String, String)>,
}

impl Page for InboxesPage {
    const SECTION: &'static str = paths::ALERTS;
    const TITLE: &'static str = "Inboxes";

    fn view(self) -> impl IntoView {
        let none = self.cards.is_empty().then(|| {
            view! {
                <Empty title="No server fetches files">
                    "Whoever runs the server can have it fetch from a folder, a bucket or an SFTP server."
                </Empty>
            }
        });
        let cards = self.cards.into_iter().map(|InboxCard { title, state, facts, left_count, left }| {
            let left = (left_count > 0).then(|| {
                view! {
                    <details open={left_count <= 10}>
                        <summary>{format!("Not taken: {}", counted(left_count, "file"))}</summary>
                        <table class="cards">
                            <thead><tr><th>"File"</th><th>"Why it is left"</th></tr></thead>
                            <tbody>{left.into_iter().map(|(name, reason)| view! {
                                <tr><td class="title">{name}</td><td class="prose">{prose(reason)}</td></tr>
                            }).collect_view()}</tbody>
                        </table>
                    </details>
                }
            });
            view! { <h2 class="said">{title}</h2><Banner badge=state><Sentences all=facts /></Banner>{left} }
        });
        view! {
            <Heading title="Inboxes" lead="Where files are fetched from. They are set in the server's configuration." />
            <Tabs label="Alerts" tabs=self.tabs />
            {none}{cards.collect_view()}
        }
    }
}
