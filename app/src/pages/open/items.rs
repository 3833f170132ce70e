use super::ties::{FeeOffers, ShownFeeOffer};
use crate::components::small_notes;
use crate::pages::prelude::*;

/// The one list of what needs a person.
pub struct ItemsPage {
    pub feeds: Vec<Choice>,
    pub kinds: Vec<Choice>,
    /// Feed, kind, first and last day, as they were chosen.
    pub filters: [String; 4],
    /// How many there are, and how much money.
    pub summary: String,
    pub offers: Vec<ShownFeeOffer>,
    pub lines: Vec<ItemLine>,
    pub pager: PagerLinks,
    /// Where the answer is posted, if the reader may give one.
    pub action: Option<String>,
    pub tick_all_href: String,
    pub comment: String,
    pub error: Option<FormError>,
}

pub struct ItemLine {
    pub id: String,
    /// `None` if it takes no answer.
    pub is_ticked: Option<bool>,
    pub badge: Badge,
    pub sentence: String,
    /// Where it can be looked at.
    pub href: String,
    pub notes: Vec<Said>,
    pub feed: String,
    pub days: String,
    pub money: Option<Money>,
}

impl Page for ItemsPage {
    const SECTION: &'static str = paths::OPEN;
    const TITLE: &'static str = "Needs you";

    fn view(self) -> impl IntoView {
        let is_filtered = self.filters.iter().any(|chosen| !chosen.is_empty());
        let [feed, kind, from, to] = self.filters;
        let has_boxes = self.lines.iter().any(|line| line.is_ticked.is_some());
        let list = match (self.lines.is_empty(), is_filtered) {
            (true, true) => view! { <Empty title="No open item matches">"Loosen a filter."</Empty> }.into_any(),
            (true, false) => view! {
                <Empty title="Nothing needs you">"A missing or refused file, a review or a payout that is short would stand here."</Empty>
            }
            .into_any(),
            (false, _) => view! {
                <p class="note">
                    {self.summary}" "{has_boxes.then(|| view! { <a href=self.tick_all_href>"Tick all"</a> })}
                </p>
                <FeeOffers all=self.offers />
                <ItemTable lines=self.lines />
            }
            .into_any(),
        };
        let error = self.error.clone();
        let form = self.action.filter(|_| has_boxes).map(|action| {
            view! {
                <form id="answer" class="panel" method="post" action=action>
                    <h2>"Nothing is wrong with the ticked items"</h2>
                    <p>
                        "An answer changes no figure. It lapses if the item changes, and you can take it back. \
                         A closed day takes a second person, as does an amount above the feed's limit, if it has one."
                    </p>
                    <Field name="comment" label="Why" hint="The auditor will read it." error>
                        <TextArea name="comment" text=self.comment rows=2 />
                    </Field>
                    <button class="primary">"Answer the ticked items"</button>
                </form>
            }
        });
        view! {
            <ErrorSummary error=self.error />
            <Heading title="Needs you" lead="All that keeps a day from being relied on, or a month from closing. The most money comes first." />
            <form class="filters" action=paths::OPEN>
                <SelectField name="feed" label="Feed" blank="All" choices=self.feeds chosen=feed />
                <SelectField name="kind" label="Kind" blank="All that need a person" choices=self.kinds chosen=kind />
                <Input name="from" label="From" kind="date" value=from />
                <Input name="to" label="To" kind="date" value=to />
                <Apply />
            </form>
            {list}
            <Pager links=self.pager />
            {form}
        }
    }
}

#[component]
fn ItemTable(lines: Vec<ItemLine>) -> impl IntoView {
    let line = |ItemLine { id, is_ticked, badge, sentence, href, notes, feed, days, money }| {
        let label = format!("Answer: {sentence}");
        let tick = is_ticked.map(|is_ticked| {
            view! { <input type="checkbox" form="answer" name="item" value=id checked=is_ticked aria-label=label /> }
        });
        view! {
            <tr>
                <td class="box">{tick}</td>
                <td class="decision"><StatusBadge badge /></td>
                <td class="prose"><a href=href>{prose(sentence)}</a>{small_notes(notes)}</td>
                <td data-label="Days" class="days">{days}<small>{feed_title(&feed)}</small></td>
                <td data-label="At stake" class="number">
                    {money.map_or_else(|| "–".into_any(), |money| view! { <MoneyLines money /> }.into_any())}
                </td>
            </tr>
        }
    };
    let lines = lines.into_iter().map(line).collect_view();
    view! { <Table label="Open items" heads=&["Tick", "Kind", "What is open", "Days", "At stake"] numbers={4..5}>{lines}</Table> }
}
