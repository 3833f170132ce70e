use crate::pages::prelude::*;

pub struct AccountPage {
    pub zones: Vec<Choice>,
    pub zone: &'static str,
    /// False for someone who only uses single sign-on.
    pub has_password: bool,
    pub tokens: Vec<(i64, String)>,
    /// Shown this once.
    pub new_token: Option<String>,
    pub receipt: Option<&'static str>,
    pub error: Option<FormError>,
}

impl Page for AccountPage {
    const TITLE: &'static str = "Your account";

    fn view(self) -> impl IntoView {
        let error = self.error;
        let receipt = self.receipt.map(|words| Badge::without_code(Tone::Good, words));
        view! {
            <div class="medium">
                <ErrorSummary error=error.clone() />
                <Heading title="Your account" />
                {receipt.map(|badge| view! { <Banner badge /> })}
                <NewToken token=self.new_token />
                <form class="panel" method="post" action=paths::ACCOUNT>
                    <Field name="zone" label="Time zone"
                        hint="For times, and for which day is yesterday. The dates in files stay as they are.">
                        <Select name="zone" choices=self.zones chosen=self.zone />
                    </Field>
                    <button name="action" value="zone">"Save the time zone"</button>
                </form>
                {self.has_password.then(|| view! {
                    <form class="panel" method="post" action=paths::ACCOUNT>
                        <Input name="current" label="Current password" error=error.clone() kind="password"
                            autocomplete="current-password" required=true />
                        <Input name="password" label="New password"
                            hint="At least 10 characters. Your other sessions end." error kind="password"
                                autocomplete="new-password" required=true />
                        <button name="action" value="password">"Change the password"</button>
                    </form>
                })}
                <h2>"Your tokens"</h2>
                <TokenList action=paths::ACCOUNT.to_owned() tokens=self.tokens />
                <TokenForm action=paths::ACCOUNT.to_owned()
                    hint="With a token, the command line and programs act as you. Give it to nobody else." />
            </div>
        }
    }
}
