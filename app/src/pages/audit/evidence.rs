use crate::pages::prelude::*;

pub struct EvidencePage {
    pub feeds: Vec<Choice>,
    pub feed: String,
    pub from: String,
    pub to: String,
    pub with_files: bool,
    /// As `loadgate audit verify` reads it.
    pub checkpoint: String,
    pub error: Option<FormError>,
}

impl Page for EvidencePage {
    const SECTION: &'static str = paths::EVIDENCE;
    const TITLE: &'static str = "Evidence";

    fn view(self) -> impl IntoView {
        let feeds = self.feeds.clone();
        let error = self.error.clone();
        let contents = vec![Choice::new(false, "Leave out"), Choice::new(true, "Include")];
        let pack = (!feeds.is_empty()).then(|| view! {
            <form class="panel" action=paths::EVIDENCE_PACK>
                <h2>"The evidence pack"</h2>
                <p>
                    "One zip for a feed and its days. It leads from all that was received to what is in reports, with \
                     every review, answer and change on the way."
                </p>
                <div class="settings">
                    <SelectField name="feed" label="Feed" choices=feeds chosen=self.feed />
                    <Input name="from" label="First day" kind="date" value=self.from required=true />
                    <Input name="to" label="Last day" error kind="date" value=self.to required=true />
                    <SelectField name="files" label="Original files" choices=contents
                        chosen=self.with_files.to_string() />
                </div>
                <button class="primary">"Download the pack"</button>
            </form>
        });
        view! {
            <ErrorSummary error=self.error />
            <Heading title="Evidence" lead="What an auditor takes away, and checks without trusting this server." />

            {pack}
            <form class="panel" action=paths::MANIFEST_EXPORT>
                <h2>"The list of all files"</h2>
                <p>"One line for each file and day, counted or not, with its totals, fingerprint and decision."</p>
                <div class="settings">
                    <Field name="manifest-feed" label="Of the feed">
                        <Select name="feed" id="manifest-feed" blank="All" choices=self.feeds chosen="" />
                    </Field>
                    <Field name="received-from" label="Received from (UTC, optional)">
                        <input id="received-from" name="from" type="date" />
                    </Field>
                    <Field name="received-to" label="Received before (UTC, optional)">
                        <input id="received-to" name="to" type="date" />
                    </Field>
                </div>
                <div class="actions">
                    <button name="format" value="xlsx">"Export for Excel"</button>
                    <button name="format" value="csv">"Export CSV"</button>
                    <button name="format" value="jsonl">"Export JSONL"</button>
                </div>
            </form>
            <section class="panel">
                <h2>"A checkpoint"</h2>
                <p>
                    "Keep this where the people who run Loadgate cannot change it. Any later export must agree with \
                     it, or history has been rewritten."
                </p>
                <p><Fingerprint hash=self.checkpoint what="the checkpoint" /></p>
            </section>
        }
    }
}
