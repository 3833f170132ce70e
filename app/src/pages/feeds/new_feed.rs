use crate::pages::prelude::*;

pub struct NewFeedPage {
    pub presets: Vec<Choice>,
    pub error: Option<FormError>,
}

impl Page for NewFeedPage {
    const SECTION: &'static str = paths::FEEDS;
    const TITLE: &'static str = "Add a feed";

    fn view(self) -> impl IntoView {
        let preset = |Choice { value, label }| {
            view! {
                <li><a href=format!("{}?preset={value}", paths::NEW_FEED_TEXT)>{label}</a></li>
            }
        };
        view! {
            <div class="medium">
                <ErrorSummary error=self.error.clone() />
                <Heading title="Add a feed"
                    lead="Show Loadgate one file. It proposes what each column means, and you see the totals before \
                          you save." />
                <form class="panel" method="post" action=paths::NEW_FEED enctype="multipart/form-data">
                    <Input name="file" label="A sample file"
                        hint="Drop or choose one: text, a workbook, Parquet or a bank statement, up to 16 MiB. \
                              Nothing in it will \
                              count." error=self.error kind="file" required=true />
                    <button class="primary">"Read the sample"</button>
                </form>
                <h2>"No sample at hand?"</h2>
                <p>
                    "Start from a known format, or "<a href=paths::NEW_FEED_TEXT>"write the feed file yourself"</a>"."
                </p>
                <ul>{self.presets.into_iter().map(preset).collect_view()}</ul>
            </div>
        }
    }
}
