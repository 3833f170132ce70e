use crate::pages::prelude::*;

pub struct TiesPage {
    pub feed: String,
    /// Those that have ties.
    pub feeds: Vec<Choice>,
    /// The reader does not see every feed.
    pub is_limited: bool,
    pub verdict: Badge,
    pub findings: Vec<Said>,
    /// By currency and age.
    pub money: Grid,
    pub offers: Vec<ShownFeeOffer>,
    /// By month.
    pub fees: Grid,
    pub tabs: Vec<(&'static str, String, bool)>,
    pub lines: Vec<TieLine>,
    pub pager: PagerLinks,
    /// Where the form goes, for someone who may match and explain.
    pub action: Option<String>,
    pub comment: String,
    pub error: Option<FormError>,
}

pub struct ShownFeeOffer {
    pub sentence: String,

    /// Where the form goes, for someone who may change the feed.
    pub action: Option<String>,
    pub fields: Vec<(&'static str, String)>,
}

#[component]
pub fn FeeOffers(all: Vec<ShownFeeOffer>) -> impl IntoView {
    let offer = |ShownFeeOffer { sentence, action, fields }| {
        let fields = fields.into_iter().map(|(name, value)| view! { <input type="hidden" name=name value=value /> });
        let way = match action {
            Some(action) => view! {
                <form method="post" action=action>
                    <p class="note">"Payouts that are short by this fee then pass unasked. The auditor is told of the change."</p>
                    {fields.collect_view()}<button>"Make it a standing fee"</button>
                </form>
            }
            .into_any(),
            None => view! { <p class="note">"An engineer can make it one."</p> }.into_any(),
        };
        view! {
            <section class="panel">
                <p>{prose(sentence)}" With that as a standing fee they match, and so will the next ones."</p>
                {way}
            </section>
        }
    };
    all.into_iter().map(offer).collect_view()
}

impl Page for TiesPage {
    const SECTION: &'static str = paths::TIES;
    const TITLE: &'static str = "Payouts";

    fn view(self) -> impl IntoView {
        let lead = "Whether each payout has reached the bank. Nothing here changes a report.";
        let heading = view! { <ErrorSummary error=self.error.clone() /><Heading title="Payouts" lead /> };
        if self.feeds.is_empty() {
            return view! {
                {heading}
                <Empty title="No payouts to show">
                    {if self.is_limited {
                        "Payouts show here only if you may see both the processor's feed and the bank's."
                    } else {
                        "An engineer opens the processor's feed, and chooses “Match its payouts to a bank”."
                    }}
                </Empty>
            }
            .into_any();
        }
        let money = (!self.money.rows.is_empty()).then(|| view! { <GridTable label="Open money" grid=self.money /> });
        let fees = (!self.fees.rows.is_empty())
            .then(|| view! { <h2>"Standing fees"</h2><GridTable label="Standing fees" grid=self.fees /> });
        let filter = (self.feeds.len() > 1).then(|| {
            view! {
                <form class="filters" action=paths::TIES>
                    <SelectField name="feed" label="Feed" blank="All" choices=self.feeds chosen=self.feed />
                    <Apply />
                </form>
            }
        });
        let list = match (self.lines.is_empty(), self.action) {
            (true, _) => view! { <Empty title="Nothing here">"The other tabs have the rest."</Empty> }.into_any(),
            (_, None) => view! { <TieTable lines=self.lines /> }.into_any(),
            (_, Some(action)) => view! {
                <form method="post" action=action>
                    <TieTable lines=self.lines />
                    <div class="panel">
                        <p>
                            "Match payouts and rows whose sums are equal. Explain what differs, such as by a fee, \
                            or has no other side. Either lapses if an amount changes."
                        </p>
                        <Field name="comment" label="Note" error=self.error>
                            <TextArea name="comment" text=self.comment rows=2 />
                        </Field>
                        <div class="actions">
                            <button class="primary" name="action" value="match">"Match the ticked items"</button>
                            <button name="action" value="explain">"Explain the ticked items"</button>
                        </div>
                    </div>
                </form>
            }
            .into_any(),
        };
        view! {
            {heading}
            <Banner badge=self.verdict><Sentences all=self.findings /></Banner>
            <FeeOffers all=self.offers />
            {money}{filter}
            <div id="rows" class="tie-tabs"><Tabs label="States" tabs=self.tabs /></div>
            {list}
            <Pager links=self.pager />
            {fees}
        }
        .into_any()
    }
}
