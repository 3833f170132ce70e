use crate::components::{Headline, Headlines};
use crate::pages::prelude::*;

pub struct TotalsPage {
    pub from: String,
    pub to: String,
    /// Each as all that can be ticked, and what is.
    pub feeds: [Vec<String>; 2],
    pub by: [Vec<String>; 2],
    pub sums: [Vec<String>; 2],
    pub compare: String,
    pub as_of: String,
    pub zone: &'static str,
    pub shown: Option<ShownTotals>,
    pub error: Option<FormError>,
}

pub struct ShownTotals {
    pub totals: Vec<Headline>,
    pub doubts: Vec<Said>,

    pub grid: Grid,
    pub pager: PagerLinks,
    /// Labels and addresses.
    pub downloads: Vec<(&'static str, String)>,
}

impl Page for TotalsPage {
    const SECTION: &'static str = paths::TOTALS;
    const TITLE: &'static str = "Totals";

    fn view(self) -> impl IntoView {
        let [feeds, chosen_feeds] = self.feeds;
        let [by, chosen_by] = self.by;
        let [sums, chosen_sums] = self.sums;
        let is_unfolded =
            self.error.is_some() || !chosen_feeds.is_empty() || !chosen_sums.is_empty() || chosen_by != ["vendor"];
        let periods = vec![Choice::new("previous", "The period before")];
        view! {
            <ErrorSummary error=self.error />
            <Heading title="Totals" lead="What is in reports, by the day of each sale or booking. Every figure leads to its rows." />
            <form class="choosing" action=paths::TOTALS>
                <div class="filters">
                    <Input name="from" label="First day" kind="date" value=self.from required=true />
                    <Input name="to" label="Last day" kind="date" value=self.to required=true />
                    <SelectField name="compare" label="Compare with" blank="Nothing" choices=periods
                        chosen=self.compare />
                    <Input name="as_of" label=format!("Or with this moment ({})", self.zone) kind="datetime-local"
                        value=self.as_of />
                    <Apply />
                </div>
                <details open=is_unfolded>
                    <summary>"Feeds, grouping and further sums"</summary>
                    <Ticks name="feed" legend="Only these feeds" all=plain(feeds) ticked=chosen_feeds />
                    <Ticks name="by" legend="By" all=plain(by) ticked=chosen_by />
                    <Ticks name="sum" legend="Also add up" all=plain(sums) ticked=chosen_sums />
                </details>
            </form>
            {self.shown.map(|shown| view! { <Figures shown /> })}
        }
    }
}

#[component]
fn Figures(shown: ShownTotals) -> impl IntoView {
    let ShownTotals { totals, doubts, grid, pager, downloads } = shown;
    let doubts = (!doubts.is_empty()).then(|| {
        view! {
            <Banner badge=Badge::without_code(Tone::Waiting, "These totals may still change")>
                <Sentences all=doubts />
            </Banner>
        }
    });
    if grid.rows.is_empty() {
        return view! { {doubts}<Empty title="Nothing counts in these days">"Choose other days or feeds."</Empty> }
            .into_any();
    }

    let downloads = downloads.into_iter().map(|(label, href)| view! { <a class="button" href=href>{label}</a> });
    view! {
        {doubts}
        <Headlines all=totals />
        <div class="heading" id="rows"><h2>"In detail"</h2><div class="actions">{downloads.collect_view()}</div></div>
        <GridTable label="Totals" grid />
        <Pager links=pager />
    }
    .into_any()
}

fn plain(names: Vec<String>) -> Vec<Choice> {
    names.iter().map(|name| Choice::new(name, name)).collect()
}
