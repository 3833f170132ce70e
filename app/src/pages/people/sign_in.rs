use crate::pages::prelude::*;

pub struct SignInPage {
    pub purpose: Purpose,
    pub name: String,
    pub error: Option<FormError>,
}

pub enum Purpose {
    SignIn { next: String, single_sign_on: Option<String> },
    FirstAdmin { secret: String },
}

impl Page for SignInPage {
    fn title(&self) -> String {
        match self.purpose {
            Purpose::SignIn { .. } => "Sign in",
            Purpose::FirstAdmin { .. } => "Create the first admin",
        }
        .to_owned()
    }

    fn view(self) -> impl IntoView {
        let title = self.title();
        // A link, since the content security policy lets no form lead to another site.
        let single_sign_on = match &self.purpose {
            Purpose::SignIn { single_sign_on: Some(href), .. } => Some(view! {
                <p><a class="button primary" href=href.clone()>"Continue with single sign-on"</a></p>
                <p class="note">"Or, if you have a password here:"</p>
            }),
            _ => None,
        };
        let is_only_way = single_sign_on.is_none();
        let (action, (kept_name, kept_value), autocomplete, note) = match self.purpose {
            Purpose::SignIn { next, .. } => {
                (paths::SIGN_IN, ("next", next), "current-password", "No account yet? Ask an administrator.")
            }
            Purpose::FirstAdmin { secret } => (
                paths::SETUP,
                ("secret", secret),
                "new-password",
                "Choose a name without spaces, such as dana, and a password of at least 10 characters. This link works once.",
            ),
        };
        view! {
            <div class="narrow">
                <ErrorSummary error=self.error.clone() />
                <form class="panel" method="post" action=action>
                    <h1>{title.clone()}</h1>
                    {single_sign_on}
                    <input type="hidden" name=kept_name value=kept_value />
                    <Field name="name" label="Name" error=self.error.clone()>
                        <input id="name" name="name" value=self.name autocomplete="username"
                            autocapitalize="none" required autofocus=is_only_way />
                    </Field>
                    <Input name="password" label="Password" error=self.error kind="password" autocomplete=autocomplete
                        required=true />
                    <button class:primary=is_only_way>{title}</button>
                    <p class="note">{note}</p>
                </form>
            </div>
        }
    }
}
