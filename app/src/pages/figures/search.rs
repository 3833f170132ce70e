use crate::pages::prelude::*;

pub struct SearchPage {
    pub text: String,
    pub feeds: Vec<Choice>,
    pub feed: String,
    pub from: String,
    pub to: String,
    /// For the rows behind a figure: what else they are narrowed to, in words and as the fields that say so.
    pub narrowed: Option<String>,
    pub kept: Vec<(&'static str, String)>,
    pub vendors: Vec<Said>,
    pub arrivals: Vec<LoadLine>,
    pub rows: Grid,
    /// The same search, for references that only begin so.
    pub beginnings_href: Option<String>,
    pub pager: PagerLinks,
    /// For someone who may ask for that.
    pub erase_href: Option<String>,
    pub error: Option<FormError>,
}

impl Page for SearchPage {
    const TITLE: &'static str = "Search";

    fn view(self) -> impl IntoView {
        let kept = self.kept.into_iter().map(|(name, value)| view! { <input type="hidden" name=name value=value /> });
        let rows = match self.rows.rows.is_empty() {
            true => view! {
                <Empty title="No row matches">"Search for a reference, an amount, or the beginnings of words."</Empty>
            }
            .into_any(),
            false => view! { <GridTable label="Rows" grid=self.rows /> }.into_any(),
        };
        let lead = self.narrowed.unwrap_or_else(|| {
            "Rows of all feeds, whether they count or not, the newest first. Refused files have no rows, and are not \
             searched."
                .to_owned()
        });
        view! {
            <ErrorSummary error=self.error />
            <Heading title="Search" lead />
            <form class="filters" action=paths::SEARCH>
                <Input name="q" label="Reference, amount or words" kind="search" value=self.text />
                <SelectField name="feed" label="Feed" blank="All" choices=self.feeds chosen=self.feed />
                <Input name="from" label="First day" kind="date" value=self.from />
                <Input name="to" label="Last day" kind="date" value=self.to />
                {kept.collect_view()}
                <Apply />
            </form>
            {(!self.vendors.is_empty()).then(|| view! { <h2>"Vendors"</h2><Sentences all=self.vendors /> })}
            {(!self.arrivals.is_empty()).then(|| view! {
                <h2>"Files"</h2><LoadTable label="Files" lines=self.arrivals />
            })}
            <h2>"Rows"</h2>
            {rows}
            <Pager links=self.pager />
            {self.beginnings_href.map(|href| view! {
                <p><a href=href>"Also find references that only begin so"</a></p>
            })}
            {self.erase_href.map(|href| view! { <p><a href=href>"Erase this text"</a></p> })}
        }
    }
}
