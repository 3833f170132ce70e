use crate::pages::prelude::*;

pub struct BalancesPage {
    pub breaks: Vec<BreakCard>,
    /// Open breaks beyond those.
    pub untold: usize,
    pub accounts: Grid,
    pub pager: PagerLinks,
    pub chart: Option<AccountChart>,
    pub explained: Vec<Said>,
}

pub struct BreakCard {
    pub title: String,
    pub sentence: String,
    /// Labels and addresses.
    pub links: Vec<(&'static str, String)>,
}

pub struct AccountChart {
    pub title: String,
    pub unit: String,
    pub bars: Vec<Bar>,
}

impl Page for BalancesPage {
    const SECTION: &'static str = paths::BALANCES;
    const TITLE: &'static str = "Balances";

    fn view(self) -> impl IntoView {
        let lead = "Each statement must open where the one before closed. Where it does, no entry is missing.";
        let heading = view! { <Heading title="Balances" lead /> };
        if self.accounts.rows.is_empty() {
            return view! {
                {heading}
                <Empty title="No counted file has balances">
                    "Bank statements bring their own. An engineer can set up other files that state a balance."
                </Empty>
            }
            .into_any();
        }
        let verdict = self.breaks.is_empty().then(|| {
            view! { <Banner badge=Badge::without_code(Tone::Good, "Each statement follows on from the one before") /> }
        });
        let breaks = self.breaks.into_iter().map(|BreakCard { title, sentence, links }| {
            let links = links.into_iter().map(|(label, href)| view! { <a class="button" href=href>{label}</a> });
            let links = links.collect_view();
            view! {
                <Banner badge=Badge { tone: Tone::Bad, words: title, code: "BREAK".to_owned() }>
                    <p>{prose(sentence)}</p>
                    <div class="actions">{links}</div>
                </Banner>
            }
        });
        let untold = (self.untold > 0).then(|| {
            view! { <p class="note">{format!("Not listed: {}.", counted(self.untold as i64, "older break"))}</p> }
        });
        let chart = self.chart.map(|AccountChart { title, unit, bars }| {
            view! { <section class="panel" id="chart"><h2>{title}</h2><Chart bars unit /></section> }
        });
        let explained = (!self.explained.is_empty()).then(|| {
            view! { <section class="panel"><h2>"Explained breaks"</h2><Sentences all=self.explained /></section> }
        });
        view! {
            {heading}{verdict}{breaks.collect_view()}{untold}
            <h2 id="rows">"Accounts"</h2>
            <GridTable label="Accounts" grid=self.accounts />
            <Pager links=self.pager />
            {chart}{explained}
        }
        .into_any()
    }
}
