use crate::components::{AttachedFiles, Attachments, Headline, Headlines};
use crate::pages::prelude::*;

pub struct ChecklistPage {
    pub from: String,
    pub to: String,
    /// Blank for all.
    pub feed: String,
    pub choices: Vec<Choice>,
    /// `None` if the days are not valid.
    pub list: Option<ShownChecklist>,
    pub comment: String,
    pub error: Option<FormError>,
}

pub struct ShownChecklist {
    pub verdict: Badge,
    pub version: String,
    pub totals: Vec<Headline>,
    pub feeds: Grid,
    pub accounts: Option<Grid>,
    pub has_open_items: bool,
    pub weakenings: Vec<Said>,
    /// Its button's label, or why there is none.
    pub closing: Result<String, String>,
}

impl Page for ChecklistPage {
    const SECTION: &'static str = paths::PERIODS;
    const TITLE: &'static str = "Close the month";

    fn view(self) -> impl IntoView {
        let chosen = [("from", &self.from), ("to", &self.to), ("feed", &self.feed)]
            .map(|(name, value)| view! { <input type="hidden" name=name value=value.clone() /> });
        let error = self.error.clone();
        let checklist = self.list.map(|list| {
            let has_open_items = list.has_open_items;
            let label = if has_open_items { "Why you close over the open items" } else { "Comment (optional)" };
            let form = match list.closing {
                Err(why) => view! { <p class="note">{prose(why)}</p> }.into_any(),
                Ok(button) => view! {
                    <form class="panel" method="post" action=paths::CLOSE>
                        {chosen.collect_view()}
                        <input type="hidden" name="version" value=list.version />
                        <input type="hidden" name="despite" value=has_open_items.to_string() />
                        <p>"Any later change to these days then takes two approvers, and is listed as a restatement."</p>
                        <Field name="comment" label error><TextArea name="comment" text=self.comment rows=2 /></Field>
                        <button class=if has_open_items { "danger" } else { "primary" }>{button}</button>
                    </form>
                }
                .into_any(),
            };
            view! {
                <Banner badge=list.verdict />
                <Weakenings all=list.weakenings />
                <Headlines all=list.totals />
                <GridTable label="Checklist" grid=list.feeds />
                {list.accounts.map(|grid| view! { <h2>"Balances"</h2><GridTable label="Balances" grid /> })}
                {form}
            }
        });
        view! {
            <ErrorSummary error=self.error />
            <Heading title="Close the month" lead="All feeds at once, or one. Each open item leads to its way out." />
            <form class="filters" action=paths::CLOSE>
                <Input name="from" label="First day" kind="date" value=self.from required=true />
                <Input name="to" label="Last day" kind="date" value=self.to required=true />
                <SelectField name="feed" label="Feed" blank="All" choices=self.choices chosen=self.feed />
                <Apply />
            </form>
            {checklist}
        }
    }
}

pub struct ClosePage {
    pub id: i64,
    pub title: String,
    pub state: Badge,
    pub story: Vec<Said>,
    pub weakenings: Vec<Said>,
    /// At the close, and now if that differs.
    pub totals: Vec<Headline>,
    pub attached: AttachedFiles,
    pub totals_href: String,
    pub workbook_href: String,
    pub feeds: Grid,
    pub accounts: Option<Grid>,
    pub reopening: Option<Reason>,
}

impl Page for ClosePage {
    const SECTION: &'static str = paths::PERIODS;

    fn title(&self) -> String {
        self.title.clone()
    }

    fn view(self) -> impl IntoView {
        view! {
            <Heading title=self.title>
                <a class="button" href=self.totals_href>"See what has changed since"</a>
                <a class="button" href=self.workbook_href>"Download the workbook"</a>
            </Heading>
            <Banner badge=self.state><Sentences all=self.story /></Banner>
            <Weakenings all=self.weakenings />
            <Headlines all=self.totals />
            <GridTable label="Its feeds" grid=self.feeds />
            {self.accounts.map(|grid| view! { <h2>"Balances, by the statements that count now"</h2><GridTable label="Balances" grid /> })}
            <form class="panel" action=paths::close_pack(self.id)>
                <h2>"The evidence pack"</h2>
                <p>"One page on all feeds, each feed's reconciliation and counted rows, and a sample that the same seed draws again."</p>
                <div class="settings">
                    <Input name="seed" label="Seed (optional)" />
                    <Input name="sample" label="Rows in the sample" kind="number" value="25".to_owned() />
                </div>
                <button class="primary">"Download the pack"</button>
            </form>
            <Attachments attached=self.attached />
            {self.reopening.map(|reason| view! { <ReasonForm reason error=None /> })}
        }
    }
}
