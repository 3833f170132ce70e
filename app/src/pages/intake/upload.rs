use crate::islands::Uploader;
use crate::pages::prelude::*;

pub struct UploadPage {
    pub feeds: Vec<Choice>,
    pub typed: Typed,
    pub error: Option<FormError>,
}

#[derive(Default)]
pub struct Typed {
    pub feed: String,
    pub execution_date: String,
    pub vendor: String,
}

impl Page for UploadPage {
    const SECTION: &'static str = paths::UPLOAD;
    const TITLE: &'static str = "Upload a file";

    fn view(self) -> impl IntoView {
        let Self { feeds, typed, error } = self;
        if feeds.is_empty() {
            return view! {
                <Heading title="Upload a file" />
                <Empty title="There is no feed yet">
                    "A file needs a feed, which says what its columns mean. An admin or engineer adds one under "
                    <a href=paths::FEEDS>"Feeds"</a>"."
                </Empty>
            }
            .into_any();
        }
        let chosen = if let [only] = &feeds[..] { only.value.clone() } else { typed.feed };
        view! {
            <div class="medium">
                <ErrorSummary error=error.clone() />
                <Heading title="Upload a file"
                    lead="Sending a file twice is safe: it counts once. If it differs from what counts, it waits for \
                          a second person." />
                <form class="panel" method="post" action=paths::UPLOAD enctype="multipart/form-data">
                    <Field name="feed" label="Feed" error=error.clone()>
                        <Select name="feed" blank="Choose a feed" choices=feeds chosen />
                    </Field>
                    <Input name="execution_date" label="The day that it is sent for (optional)"
                        hint="A file of another date is then refused." error kind="date"
                            value=typed.execution_date />
                    <Input name="vendor" label="Vendor (optional)"
                        hint="A file of another vendor is then refused. A file without rows needs it."
                            value=typed.vendor />
                    <Uploader />
                </form>
            </div>
        }
        .into_any()
    }
}
