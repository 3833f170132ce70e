use crate::pages::prelude::*;

pub struct PeriodsPage {
    pub closes: Grid,
    /// From before 0.3.0, when a feed could be closed without a close.
    pub periods: Vec<PeriodCard>,

    pub error: Option<FormError>,
}

pub struct PeriodCard {
    pub title: String,
    pub state: Badge,
    pub closed: String,
    /// What was open at its close, and its reopening.
    pub notes: Vec<Said>,
    pub totals: Money,
    pub totals_now: Money,
    /// Each with its review's address, and the period's totals after it.
    pub restatements: Vec<(String, String, Money)>,
    pub reopening: Option<Reason>,
}

impl Page for PeriodsPage {
    const SECTION: &'static str = paths::PERIODS;
    const TITLE: &'static str = "Closes";

    fn view(self) -> impl IntoView {
        let none = (self.periods.is_empty() && self.closes.rows.is_empty()).then(|| {
            view! {
                <Empty title="No month has been closed">"A reviewer closes one once its totals are signed off."</Empty>
            }
        });
        view! {
            <ErrorSummary error=self.error.clone() />
            <Heading title="Closes"
                lead="Once a month is closed, any change to its days takes two approvers, and is listed here as a \
                      restatement.">
                <a class="button primary" href=paths::CLOSE>"Close the month"</a>
            </Heading>
            {(!self.closes.rows.is_empty()).then(|| view! { <GridTable label="Closes" grid=self.closes /> })}
            {none}
            {self.periods.into_iter().map(|period| view! { <Card period error=self.error.clone() /> }).collect_view()}
        }
    }
}

#[component]
fn Card(period: PeriodCard, error: Option<FormError>) -> impl IntoView {
    let restatements = period.restatements.into_iter().map(|(label, href, money)| {
        view! { <Fact label="Restated to"><MoneyLines money /><a href=href>{label}</a></Fact> }
    });
    view! {
        <section class="panel">
            <h2>{period.title}" "<StatusBadge badge=period.state /></h2>
            <p class="note">{period.closed}</p>
            <Sentences all=period.notes />
            <dl>
                <Fact label="At its close"><MoneyLines money=period.totals /></Fact>
                {restatements.collect_view()}
                <Fact label="In reports now"><strong><MoneyLines money=period.totals_now /></strong></Fact>
            </dl>
            {period.reopening.map(|reason| view! { <ReasonForm reason error /> })}
        </section>
    }
}
