use leptos::prelude::*;

use crate::components::{
    Badge, Banner, ErrorSummary, Field, FlagList, FlagNote, FormError, Heading, LoadLine, LoadTable, Money, MoneyLines,
    Pager, PagerLinks, Rows, RowsTable, TextArea,
};
use crate::format::{counted, grouped};
use crate::paths;
use crate::shell::Page;

pub struct ReviewPage {
    pub id: i64,
    pub version: i32,
    pub title: String,
    pub lead: String,
    pub state: Badge,
    /// Why it is here or, once decided, the receipt.
    pub story: Vec<String>,
    pub flags: Vec<FlagNote>,
    pub before: Money,
    pub after: Money,
    pub net: Money,
    pub added: i64,
    pub removed: i64,
    pub unchanged: i64,
    pub rows: Rows,
    pub pager: PagerLinks,
    pub loads: Vec<LoadLine>,
    pub against: Vec<LoadLine>,
    /// `None` once it is decided.
    pub decision: Option<Decision>,
    pub error: Option<FormError>,
}

pub enum Decision {
    Open { approve_label: String, comment: String },
    OnlyReject { why: String, comment: String },
    Barred { why: String },
}

impl Page for ReviewPage {
    const SECTION: &'static str = paths::REVIEWS;

    fn title(&self) -> String {
        format!("Review {}: {}", self.id, self.title)
    }

    fn view(self) -> impl IntoView {
        let (before, after, against) = match self.decision {
            Some(_) => ("Counts now", "If approved", "What counts now"),
            None => ("Before", "With this file", "What counted before"),
        };
        let counts = format!(
            "{} added, {} removed, {} unchanged",
            counted(self.added, "row"),
            grouped(self.removed),
            grouped(self.unchanged)
        );
        let rows = match self.rows.lines.is_empty() {
            true => view! { <p class="note">"No row is added or removed."</p> }.into_any(),
            false => view! { <RowsTable label="Rows added and removed" rows=self.rows /> }.into_any(),
        };
        view! {
            <ErrorSummary error=self.error.clone() />
            <Heading title=self.title lead=self.lead />
            <Banner badge=self.state>{self.story.into_iter().map(|sentence| view! { <p>{sentence}</p> }).collect_view()}</Banner>
            <FlagList flags=self.flags />
            <dl class="figures">
                <div><dt>{before}</dt><dd><MoneyLines money=self.before /></dd></div>
                <div><dt>{after}</dt><dd><MoneyLines money=self.after /></dd></div>
                <div class="net"><dt>"Net change"</dt><dd><MoneyLines money=self.net is_change=true /></dd></div>
            </dl>
            <h2 id="rows">{counts}</h2>
            {rows}
            <Pager links=self.pager />
            {self.decision.map(|decision| view! { <DecisionForm id=self.id version=self.version decision error=self.error /> })}
            <h2>"The file under review"</h2>
            <div class="capped"><LoadTable label="The file under review" lines=self.loads /></div>
            {(!self.against.is_empty()).then(|| view! { <h2>{against}</h2><div class="capped"><LoadTable label=against lines=self.against /></div> })}
        }
    }
}

#[component]
fn DecisionForm(id: i64, version: i32, decision: Decision, error: Option<FormError>) -> impl IntoView {
    let (approve_label, why, comment) = match decision {
        Decision::Open { approve_label, comment } => (Some(approve_label), None, Some(comment)),
        Decision::OnlyReject { why, comment } => (None, Some(why), Some(comment)),
        Decision::Barred { why } => (None, Some(why), None),
    };
    let controls = comment.map(|text| {
        view! {
            <input type="hidden" name="version" value=version />
            <Field name="comment" label="Comment" hint="Needed to reject. The sender and the auditor will read it." error>
                <TextArea name="comment" text rows=2 />
            </Field>
            <div class="actions">
                {approve_label.map(|label| view! { <button class="primary" name="action" value="replacement">{label}</button> })}
                <button class="danger" name="action" value="rejection">"Reject: keep what counts now"</button>
            </div>
        }
    });
    view! {
        <form class="panel" method="post" action=paths::review(id)>
            <h2>"Your decision"</h2>
            {why.map(|why| view! { <p>{why}</p> })}
            {controls}
        </form>
    }
}
