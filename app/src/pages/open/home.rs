use super::past::{ChangesSince, MomentForm, Past, PastNotice};
use crate::components::{Headline, Headlines};
use crate::pages::prelude::*;

pub struct HomePage {
    pub date: String,
    /// Such as "Yesterday, Thursday 24 December 2026".
    pub title: String,
    pub previous_href: String,
    pub next_href: String,
    pub verdict: Badge,
    /// Sentences, each with where it leads.
    pub findings: Vec<(String, Option<String>)>,
    pub totals: Vec<Headline>,
    /// `None` for a past moment.
    pub elsewhere: Option<Elsewhere>,
    pub weakenings: Vec<Said>,
    pub lines: Vec<HomeLine>,
    pub pager: PagerLinks,
    pub series: Option<Series>,
    /// The past moment as it was typed, in `zone`.
    pub as_of: String,
    pub zone: &'static str,
    pub past: Option<Past>,
}

/// What is open on other days, and how last month's close stands.
pub struct Elsewhere {
    pub item_count: i64,
    pub largest: Vec<Said>,
    pub close: Option<Said>,
}

pub struct HomeLine {
    pub feed: String,
    pub vendor: String,
    pub href: String,
    pub state: Badge,
    /// What it rests on, if it can be relied on.
    pub proof: Option<&'static str>,
    pub counted: Option<Figure>,
    pub pending: Option<Figure>,
    pub quarantined: Option<(i64, String)>,
    pub retried: Option<Figure>,
}

/// Money, what it consists of, and the way to it.
pub struct Figure {
    pub money: Money,
    pub detail: String,
    pub href: String,
}

pub struct Series {
    pub choices: Vec<Choice>,
    pub chosen: String,
    pub unit: String,
    pub bars: Vec<Bar>,
}

impl Page for HomePage {
    const SECTION: &'static str = paths::HOME;

    fn title(&self) -> String {
        self.title.clone()
    }

    fn view(self) -> impl IntoView {
        let findings = self.findings.into_iter().map(|(said, href)| match href {
            Some(href) => view! { <p><a href=href>{said}</a></p> }.into_any(),
            None => view! { <p>{said}</p> }.into_any(),
        });
        let table = match self.lines.is_empty() {
            true => view! {
                <Empty title="No vendor has a line for this day">"A vendor appears here from its first file on."</Empty>
            }
            .into_any(),
            false => view! { <VendorTable lines=self.lines /> }.into_any(),
        };
        let elsewhere = self.elsewhere.map(|Elsewhere { item_count, largest, close }| {
            let badge = Badge::without_code(Tone::Waiting, &format!("Beyond this day: {}", counted(item_count, "open item")));
            let banner = (item_count > 0).then(|| {
                view! { <Banner badge><Sentences all=largest /><p><a href=paths::OPEN>"See all open items"</a></p></Banner> }
            });
            view! { {banner}<Sentences all=Vec::from_iter(close) /> }
        });

        let date = self.date.clone();
        let as_of = self.as_of.clone();
        let notice = self
            .past
            .as_ref()
            .map(|past| view! { <PastNotice moment=past.moment.clone() now_href=past.now_href.clone() /> });
        view! {
            <div class="heading">
                <h1>{self.title}</h1>
                <form class="actions" action=paths::HOME>
                    <a class="button" href=self.previous_href>"Day before"</a>
                    <a class="button" href=self.next_href>"Day after"</a>
                    <input class="inline" name="date" type="date" value=self.date aria-label="Business date" />
                    <input type="hidden" name="as_of" value=as_of.clone() />
                    <button>"Show"</button>
                </form>
            </div>
            {notice}
            <Banner badge=self.verdict>{findings.collect_view()}</Banner>
            {elsewhere}
            <Weakenings all=self.weakenings />
            <Headlines all=self.totals />
            {table}
            <Pager links=self.pager />
            {self.past.map(|past| view! { <ChangesSince past /> })}
            {self.series.map(|series| view! { <ChartPanel series date=date.clone() as_of /> })}
            <MomentForm date as_of=self.as_of zone=self.zone />
        }
    }
}

#[component]
fn VendorTable(lines: Vec<HomeLine>) -> impl IntoView {
    let figure = |figure: Option<Figure>, is_change: bool| match figure {
        Some(Figure { money, detail, href }) => {
            view! { <a class="figure" href=href><MoneyLines money is_change /><small>{detail}</small></a> }.into_any()
        }
        None => "–".into_any(),
    };
    let lines = lines.into_iter().map(|line| {
        let quarantined = line.quarantined.map_or_else(
            || "–".into_any(),
            |(files, href)| view! { <a href=href>{counted(files, "file")}</a> }.into_any(),
        );
        view! {
            <tr>
                <td class="title"><a href=line.href>{line.vendor}</a><small>{line.feed}</small></td>
                <td class="decision">
                    <StatusBadge badge=line.state />{line.proof.map(|proof| view! { <small>{proof}</small> })}
                </td>
                <td data-label="Counts" class="number">{figure(line.counted, false)}</td>
                <td data-label="Change if approved" class="number">{figure(line.pending, true)}</td>
                <td data-label="Quarantined" class="number">{quarantined}</td>
                <td data-label="Kept from counting twice" class="number">{figure(line.retried, false)}</td>
            </tr>
        }
    });
    let lines = lines.collect_view();
    view! {
        <Table label="Vendors" heads=&["Vendor", "State", "Counts", "Change if approved", "Quarantined",
            "Kept from counting twice"] numbers={2..6}>
            {lines}
        </Table>
    }
}

#[component]
fn ChartPanel(series: Series, date: String, as_of: String) -> impl IntoView {
    view! {
        <section class="panel" id="chart">
            <h2>"Counted totals by day"</h2>
            <form class="filters" action="/#chart">
                <input type="hidden" name="date" value=date />
                <input type="hidden" name="as_of" value=as_of />
                <SelectField name="series" label="Feed and currency" choices=series.choices chosen=series.chosen />
                <button>"Draw"</button>
            </form>
            <Chart bars=series.bars unit=series.unit />
        </section>
    }
}
