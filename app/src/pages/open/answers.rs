use crate::components::{AttachedFiles, Attachments};
use crate::pages::prelude::*;

pub struct AnswersPage {
    pub answers: Grid,
    pub pager: PagerLinks,
    /// `None` for someone who may not answer.
    pub ahead: Option<AheadForm>,
    pub error: Option<FormError>,
}

pub struct AheadForm {
    pub feeds: Vec<Choice>,
    pub kinds: Vec<Choice>,
    pub feed: String,
    pub kind: String,
    pub vendor: String,
    pub from: String,
    pub to: String,
    pub comment: String,
}

impl Page for AnswersPage {
    const SECTION: &'static str = paths::ANSWERS;
    const TITLE: &'static str = "Answers";

    fn view(self) -> impl IntoView {
        let list = match self.answers.rows.is_empty() {
            true => view! { <Empty title="Nobody has given an answer yet">"Answers to open items stand here."</Empty> }
                .into_any(),
            false => view! { <GridTable label="Answers" grid=self.answers /> }.into_any(),
        };
        let error = self.error.clone();
        view! {
            <ErrorSummary error=self.error />
            <Heading title="Answers" lead="What people have said of open items, newest first. Open one to take it back." />
            {self.ahead.map(|form| view! { <Ahead form error /> })}
            {list}
            <Pager links=self.pager />
        }
    }
}

#[component]
fn Ahead(form: AheadForm, error: Option<FormError>) -> impl IntoView {
    view! {
        <details class="panel" open=error.is_some()>
            <summary><strong>"Answer ahead: a holiday, or a season of sales"</strong></summary>
            <form method="post" action=paths::ANSWERS>
                <div class="settings">
                    <SelectField name="kind" label="On these days" choices=form.kinds chosen=form.kind />
                    <SelectField name="feed" label="Feed" choices=form.feeds chosen=form.feed />
                    <Input name="vendor" label="Vendor (blank for all)" value=form.vendor />
                    <Input name="from" label="First day" kind="date" value=form.from required=true />
                    <Input name="to" label="Last day" kind="date" value=form.to required=true />
                </div>
                <Field name="comment" label="Why" hint="The auditor will read it." error=error.clone()>
                    <TextArea name="comment" text=form.comment rows=2 />
                </Field>
                <button class="primary">"Answer for these days"</button>
            </form>
        </details>
    }
}

/// One answer: its receipt, and the way to take it back.
pub struct AnswerPage {
    pub title: String,
    pub lead: String,
    pub state: Badge,
    pub story: Vec<Said>,
    pub items: Grid,
    pub revocation: Option<Reason>,
    pub attached: AttachedFiles,
    pub error: Option<FormError>,
}

impl Page for AnswerPage {
    const SECTION: &'static str = paths::ANSWERS;

    fn title(&self) -> String {
        self.title.clone()
    }

    fn view(self) -> impl IntoView {
        view! {
            <ErrorSummary error=self.error />
            <Heading title=self.title lead=self.lead><a class="button" href=paths::OPEN>"Open items"</a></Heading>
            <Banner badge=self.state><Sentences all=self.story /></Banner>
            {(!self.items.rows.is_empty()).then(|| view! { <GridTable label="What it answers" grid=self.items /> })}
            <Attachments attached=self.attached />
            {self.revocation.map(|reason| view! { <ReasonForm reason error=None /> })}
        }
    }
}
