use crate::pages::prelude::*;

pub struct UserPage {
    pub name: String,
    pub role: &'static str,
    pub roles: Vec<Choice>,
    pub is_disabled: bool,
    pub is_self: bool,
    pub email: String,
    pub uses_single_sign_on: bool,
    pub may_have_tokens_made: bool,
    /// All feeds, and those to which they are limited.
    pub feeds: (Vec<Choice>, Vec<String>),
    /// Those that are not revoked.
    pub tokens: Vec<(i64, String)>,
    /// Shown this once.
    pub new_token: Option<String>,
    pub receipt: Option<&'static str>,
    pub error: Option<FormError>,
}

impl Page for UserPage {
    const SECTION: &'static str = paths::USERS;

    fn title(&self) -> String {
        self.name.clone()
    }

    fn view(self) -> impl IntoView {
        let action = paths::user(&self.name);
        let error = self.error;
        let done = |words: &str| Badge::without_code(Tone::Good, words);
        let form = |value: &'static str, class: &'static str, label: &'static str, fields: AnyView| {
            view! {
                <form class="panel" method="post" action=action.clone()>
                    {fields}<button class=class name="action" value=value>{label}</button>
                </form>
            }
        };

        let password = || {
            let error = error.clone();
            let field = view! {
                <Input name="password" label="New password"
                    hint="Their sessions end, and the audit trail shows that you set it." error kind="password"
                        autocomplete="new-password" required=true />
            };
            form("password", "", "Set the password", field.into_any())
        };
        let for_others = (!self.is_self).then(|| {
            let role = view! { <SelectField name="role" label="Role" choices=self.roles chosen=self.role /> };

            let (all, ticked) = self.feeds;
            let feeds =
                view! { <Ticks name="feed" legend="They see only these feeds. Tick none for all that are not restricted." all ticked /> };
            let warning = view! {
                <p>"Their sessions and tokens stop at once, and their approvals of open reviews lapse."</p>
            };
            let disable = form("disable", "danger", "Yes, disable them", warning.into_any());
            (
                form("role", "", "Change the role", role.into_any()),
                form("feeds", "", "Save their feeds", feeds.into_any()),
                password(),
                view! { <details><summary>"Disable this user"</summary>{disable}</details> },
            )
        });
        let hint = match self.uses_single_sign_on {
            true => "They use single sign-on, which sets this and their role anew each time.",
            false => "Single sign-on finds this account by it, so that they do not get a second one.",
        };
        let email_error = error.clone();
        let email = view! {
            <Input name="email" label="Email" hint error=email_error kind="email" value=self.email required=true />
        };
        let email = form("email", "", "Save the address", email.into_any());
        let new_token = match self.may_have_tokens_made {
            true => view! {
                <TokenForm action=action.clone() hint="A token gives a program the rights that this user has today." />
            }
            .into_any(),
            false => view! {
                <p class="note">
                    "People make their own tokens under Account, so that nobody approves in another's name."
                </p>
            }
            .into_any(),
        };
        let controls = match self.is_disabled {
            true => {
                let said = view! {
                    <p>
                        "This user is disabled. They cannot sign in, and their tokens do not work. Enabling them \
                         brings both back, so first set a new password and revoke what may have leaked."
                    </p>
                };
                view! {
                    {form("enable", "", "Enable them again", said.into_any())}
                    {password()}
                    <h2>"Tokens"</h2>
                    <TokenList action=action.clone() tokens=self.tokens />
                }
                .into_any()
            }
            false => view! {
                {for_others}
                {self.is_self.then(|| view! {
                    <p class="note">"Only another administrator can change your role or disable you."</p>
                })}
                <h2>"Tokens"</h2>
                <TokenList action=action.clone() tokens=self.tokens />
                {new_token}
            }
            .into_any(),
        };
        view! {
            <div class="medium">
                <ErrorSummary error />
                <Heading title=self.name lead=self.role />
                {self.receipt.map(|words| view! { <Banner badge=done(words) /> })}
                <NewToken token=self.new_token />
                {email}
                {controls}
            </div>
        }
    }
}
