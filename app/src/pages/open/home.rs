use super::past::{ChangesSince, MomentForm, Past, PastNotice};
use crate::pages::prelude::*;

pub struct HomePage {
    pub date: String,
    /// Such as "Yesterday, Thursday 24 Dec 2026".
    pub title: String,
    pub previous_href: String,
    pub next_href: String,
    pub totals_href: String,
    pub verdict: Badge,
    pub findings: Vec<Said>,
    pub totals: Vec<Headline>,
    /// `None` for a past moment.
    pub needs: Option<Needs>,
    pub weakenings: Vec<Said>,
    pub lines: Vec<HomeLine>,
    pub pager: PagerLinks,
    /// The past moment as it was typed, in `zone`.
    pub as_of: String,
    pub zone: &'static str,
    pub past: Option<Past>,
}

/// What is open on any day, and how last month's close stands.
pub struct Needs {
    pub item_count: i64,
    pub largest: Vec<Need>,
    pub close: Option<Said>,
}

pub struct Need {
    pub badge: Badge,
    pub sentence: String,
    pub href: String,
    pub money: Money,
}

pub struct HomeLine {
    pub feed: String,
    pub vendor: String,
    pub href: String,
    pub state: Badge,
    /// What it rests on, if it can be relied on.
    pub proof: Option<&'static str>,
    /// What waits, was refused or came twice.
    pub notes: Vec<Said>,
    pub counted: Option<Figure>,
    pub trend: Option<Trend>,
}

/// Money, what it consists of, and the way to it.
pub struct Figure {
    pub money: Money,
    pub detail: String,
    pub href: String,
}

impl Page for HomePage {
    const SECTION: &'static str = paths::HOME;

    fn title(&self) -> String {
        self.title.clone()
    }

    fn view(self) -> impl IntoView {
        let table = match self.lines.is_empty() {
            true => view! {
                <Empty title="No source has a file for this day">
                    "A source appears here from its first file on. A new one starts under "<a href=paths::FEEDS>"Feeds"</a>"."
                </Empty>
            }
            .into_any(),
            false => view! {
                <SourceTable lines=self.lines />
                <p class="note">
                    "A payout stands here whole, on the day that it was paid. "
                    <a href=self.totals_href>"Totals"</a>" goes by the day of each sale."
                </p>
            }
            .into_any(),
        };
        let notice = self
            .past
            .as_ref()
            .map(|past| view! { <PastNotice moment=past.moment.clone() now_href=past.now_href.clone() /> });
        view! {
            <div class="heading">
                <h1>{self.title}</h1>
                <form class="actions" action=paths::HOME>
                    <a class="button" href=self.previous_href aria-label="Day before">"←"</a>
                    <input class="inline" name="date" type="date" value=self.date.clone() aria-label="Day" />
                    <a class="button" href=self.next_href aria-label="Day after">"→"</a>
                    <input type="hidden" name="as_of" value=self.as_of.clone() />
                    <Apply />
                </form>
            </div>
            {notice}
            <Banner badge=self.verdict><Sentences all=self.findings /></Banner>
            {self.needs.map(|needs| view! { <NeedList needs /> })}
            <Weakenings all=self.weakenings />
            <h2>"In reports for this day"</h2>
            <Headlines all=self.totals />
            {table}
            <Pager links=self.pager />
            {self.past.map(|past| view! { <ChangesSince past /> })}
            <MomentForm date=self.date as_of=self.as_of zone=self.zone />
        }
    }
}

#[component]
fn NeedList(needs: Needs) -> impl IntoView {
    let Needs { item_count, largest, close } = needs;
    let line = |Need { badge, sentence, href, money }| {
        view! {
            <tr>
                <td class="decision"><StatusBadge badge /></td>
                <td class="prose"><a href=href>{prose(sentence)}</a></td>
                <td data-label="At stake" class="number"><MoneyLines money /></td>
            </tr>
        }
    };
    let lines = largest.into_iter().map(line).collect_view();
    let list = (item_count > 0).then(|| {
        view! {
            <div class="heading">
                <h2>"Needs you"</h2>
                <a href=paths::OPEN>{format!("See {}", counted(item_count, "open item"))}</a>
            </div>
            <Table label="The largest open items" heads=&["Kind", "What is open", "At stake"] numbers={2..3}>{lines}</Table>
        }
    });
    view! { {list}<Sentences all=Vec::from_iter(close) /> }
}

#[component]
fn SourceTable(lines: Vec<HomeLine>) -> impl IntoView {
    let figure = |figure: Option<Figure>| match figure {
        Some(Figure { money, detail, href }) => {
            view! { <a class="figure" href=href><MoneyLines money /><small>{detail}</small></a> }.into_any()
        }
        None => "–".into_any(),
    };
    let lines = lines.into_iter().map(|line| {
        let source = vendor_label(&line.feed, &line.vendor);
        let feed = Some(feed_title(&line.feed)).filter(|feed| *feed != source);
        let notes = line.notes.into_iter().map(|(said, href)| view! { <small><a href=href>{said}</a></small> });
        view! {
            <tr>
                <td class="title"><a href=line.href>{source}</a>{feed.map(|feed| view! { <small>{feed}</small> })}</td>
                <td>
                    <StatusBadge badge=line.state />{line.proof.map(|proof| view! { <small>{proof}</small> })}
                    {notes.collect_view()}
                </td>
                <td data-label="Two weeks">{line.trend.map(|trend| view! { <TrendBars trend /> })}</td>
                <td data-label="In reports" class="number">{figure(line.counted)}</td>
            </tr>
        }
    });
    let lines = lines.collect_view();
    view! { <Table label="Sources" heads=&["Source", "State", "Two weeks", "In reports"] numbers={3..4}>{lines}</Table> }
}
