use crate::pages::prelude::*;

/// One vendor's day.
pub struct DeliveryPage {
    pub title: String,
    pub feed: String,
    pub calendar_href: String,
    pub state: Badge,
    pub hint: Option<Hint>,
    pub due: Option<String>,
    /// Its items, each with the way to answer it or to its answer.
    pub ways_out: Vec<Said>,
    pub loads: Vec<LoadLine>,
    pub excuses: Vec<Said>,
    pub is_owed: bool,
    /// `None` for someone who may not excuse a day.
    pub typed: Option<TypedExcuse>,
    pub error: Option<FormError>,
}

pub struct TypedExcuse {
    pub action: String,
    pub to: String,
    pub comment: String,
}

impl Page for DeliveryPage {
    const SECTION: &'static str = paths::CALENDAR;

    fn title(&self) -> String {
        self.title.clone()
    }

    fn view(self) -> impl IntoView {
        let error = self.error.clone();
        let form = self.is_owed.then(|| match self.typed {
            Some(typed) => view! { <ExcuseForm typed error /> }.into_any(),
            None => view! { <p class="note">"A reviewer can excuse this day, or retire the vendor."</p> }.into_any(),
        });

        let has_files = !self.loads.is_empty();
        view! {
            <ErrorSummary error=self.error />
            <Heading title=self.title lead=format!("In {}", feed_title(&self.feed))>
                <a class="button" href=self.calendar_href>"Calendar"</a>
            </Heading>
            <Banner badge=self.state>
                <p>
                    {self.due.map(|due| format!("The deadline for this day: {due}. "))}
                    {(!has_files).then_some("No file has come for it.")}
                </p>
                <Sentences all=self.excuses />
                <Sentences all=self.ways_out />
            </Banner>
            <HintNote hint=self.hint />
            {has_files.then(|| view! { <LoadTable label="Its files" lines=self.loads /> })}
            {form}
        }
    }
}

#[component]
fn ExcuseForm(typed: TypedExcuse, error: Option<FormError>) -> impl IntoView {
    view! {
        <form class="panel" method="post" action=typed.action>
            <h2>"If no file is owed"</h2>
            <p>
                "The day then passes as complete without one, and jobs that wait for it go on. A file that comes \
                 later still counts."
            </p>
            <Field name="comment" label="Why" hint="The auditor will read it." error=error.clone()>
                <TextArea name="comment" text=typed.comment rows=2 />
            </Field>
            <div class="settings"><Input name="to" label="Excuse it through" error kind="date" value=typed.to /></div>
            <div class="actions">
                <button class="primary" name="action" value="excuse">"Excuse these days"</button>
                <button name="action" value="retire">"Retire the vendor from this day on"</button>
            </div>
        </form>
    }
}
