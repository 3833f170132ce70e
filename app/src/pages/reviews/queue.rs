use crate::islands::{Keys, LiveQueue};
use crate::pages::prelude::*;

pub struct ReviewsPage {
    /// Each tab's label and address, and whether it is the one shown.
    pub tabs: Vec<(&'static str, String, bool)>,
    pub is_queue: bool,
    pub state: &'static str,
    pub feeds: Vec<Choice>,
    /// Feed, vendor, age and change, as they were typed.
    pub filters: [String; 4],
    pub several_href: Option<String>,
    pub lines: Vec<ReviewLine>,
    pub pager: PagerLinks,
}

pub struct ReviewLine {
    pub id: i64,
    pub href: String,
    pub filename: String,
    pub feed: String,
    /// Which vendors and dates.
    pub slots: String,
    pub makers: String,
    pub opened_at: DateTime<Utc>,
    pub before: Money,
    pub after: Money,
    pub net: Money,
    /// Where there is more to say than its tab does.
    pub state: Option<Badge>,
}

impl Page for ReviewsPage {
    const SECTION: &'static str = paths::REVIEWS;
    const TITLE: &'static str = "Reviews";

    fn view(self) -> impl IntoView {
        let is_filtered = self.filters.iter().any(|typed| !typed.is_empty());
        let [feed, vendor, age, change] = self.filters;
        let list = match (self.lines.is_empty(), self.is_queue) {
            (true, _) if is_filtered => {
                view! { <Empty title="No review matches">"Loosen a filter."</Empty> }.into_any()
            }
            (true, true) => view! {
                <Empty title="Nothing awaits review">
                    "When a file differs from what already counts, it waits here for a second person."
                </Empty>
            }
            .into_any(),
            (true, false) => view! {
                <Empty title="No review has ended this way">
                    "Those that still wait are under "<a href=paths::REVIEWS>"Open"</a>"."
                </Empty>
            }
            .into_any(),
            (false, _) => view! { <ReviewTable lines=self.lines /> }.into_any(),
        };
        view! {
            <Heading title="Reviews" lead="A held file counts only once a second person approves it.">
                {self.several_href.map(|href| view! { <a class="button" href=href>"Decide several"</a> })}
            </Heading>
            <Tabs label="States" tabs=self.tabs />
            <form class="filters" action=paths::REVIEWS>
                <input type="hidden" name="state" value=self.state />
                <SelectField name="feed" label="Feed" blank="All" choices=self.feeds chosen=feed />
                <Input name="vendor" label="Vendor" value=vendor />
                <Input name="min_age_days" label="At least this many days old" kind="number" value=age />
                <Input name="min_change" label="Changing at least" value=change />
                <Apply />
            </form>
            <div id="queue" data-live="">{list}<Pager links=self.pager /></div>
            <LiveQueue />
            <Keys hint="Keys: j and k move through the list, and Enter opens a review.".to_owned() />
        }
    }
}

#[component]
fn ReviewTable(lines: Vec<ReviewLine>) -> impl IntoView {
    let lines = lines.into_iter().map(|line| {
        view! {
            <tr>
                <td class="title">
                    <a href=line.href data-step="">{line.filename}</a>
                    <small>"Review "{line.id}" · "{feed_title(&line.feed)}" · "{line.makers}</small>
                    {line.state.map(|badge| view! { <StatusBadge badge /> })}
                </td>

                <td data-label="For" class="name">{line.slots}<small>"since "<Moment at=line.opened_at /></small></td>
                <td data-label="Before" class="number"><MoneyLines money=line.before /></td>
                <td data-label="After" class="number"><MoneyLines money=line.after /></td>
                <td data-label="Net" class="number"><strong><MoneyLines money=line.net is_change=true /></strong></td>
            </tr>
        }
    });
    let lines = lines.collect_view();
    view! {
        <Table label="Reviews" heads=&["Review", "For", "Before", "After", "Net"] numbers={2..5}>
            {lines}
        </Table>
    }
}
