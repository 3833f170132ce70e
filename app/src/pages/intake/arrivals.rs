use crate::pages::prelude::*;

pub struct ArrivalsPage {
    pub lines: Vec<LoadLine>,
    pub filters: Filters,
    pub feeds: Vec<Choice>,
    pub statuses: Vec<Choice>,
    pub pager: PagerLinks,
    pub open_reviews: i64,
    pub may_upload: bool,
}

#[derive(Default, PartialEq)]
pub struct Filters {
    pub search: String,
    pub feed: String,
    pub status: String,
    pub vendor: String,
    pub date: String,
}

impl Page for ArrivalsPage {
    const SECTION: &'static str = paths::ARRIVALS;
    const TITLE: &'static str = "Arrivals";

    fn view(self) -> impl IntoView {
        let is_filtered = self.filters != Filters::default();
        let Filters { search, feed, status, vendor, date } = self.filters;
        let list = match (self.lines.is_empty(), is_filtered, self.feeds.is_empty()) {
            (false, _, _) => view! { <LoadTable label="Arrivals" lines=self.lines /> }.into_any(),
            (true, true, _) => view! {
                <Empty title="No arrival matches">
                    "Loosen a filter, or "<a href=paths::ARRIVALS>"show all arrivals"</a>"."
                </Empty>
            }
            .into_any(),
            (true, false, true) => view! {
                <Empty title="Nothing has arrived yet">
                    "A file needs a feed, which says what its columns mean. An admin or engineer adds one under "
                    <a href=paths::FEEDS>"Feeds"</a>"."
                </Empty>
            }
            .into_any(),
            (true, false, false) => view! {
                <Empty title="Nothing has arrived yet">
                    "Files appear here once they are uploaded, fetched, or sent by a pipeline."
                </Empty>
            }
            .into_any(),
        };
        view! {
            <Heading title="Arrivals" lead="Every file that came in, newest first, and whether it counts.">
                {(self.open_reviews > 0).then(|| view! {
                    <a class="button" href=paths::REVIEWS>
                        {format!("See {}", counted(self.open_reviews, "open review"))}
                    </a>
                })}
                {self.may_upload.then(|| view! { <a class="button" href=paths::UPLOAD>"Upload a file"</a> })}
            </Heading>
            <form class="filters" role="search" action=paths::ARRIVALS>
                <Input name="q" label="File name or fingerprint" kind="search" value=search />
                <SelectField name="feed" label="Feed" blank="All" choices=self.feeds chosen=feed />
                <SelectField name="status" label="Decision" blank="All" choices=self.statuses chosen=status />
                <Input name="vendor" label="Vendor" value=vendor />
                <Input name="date" label="Day" kind="date" value=date />
                <div class="actions">
                    <Apply />{is_filtered.then(|| view! { <a href=paths::ARRIVALS>"Clear"</a> })}
                </div>
            </form>
            {list}
            <Pager links=self.pager />
        }
    }
}
