use leptos::prelude::*;

use crate::components::{Choice, ErrorSummary, Field, FormError, Heading, Scroll, Select};
use crate::paths;
use crate::shell::Page;

pub struct UsersPage {
    pub users: Vec<UserLine>,
    pub roles: Vec<Choice>,
    pub name: String,
    pub email: String,
    pub role: String,
    pub error: Option<FormError>,
}

pub struct UserLine {
    pub name: String,
    pub role: &'static str,
    pub email: Option<String>,
    pub is_disabled: bool,
}

impl Page for UsersPage {
    const SECTION: &'static str = paths::USERS;

    fn title(&self) -> String {
        "Users".to_owned()
    }

    fn view(self) -> impl IntoView {
        let lines = self.users.into_iter().map(|UserLine { name, role, email, is_disabled }| {
            view! {
                <tr>
                    <td class="title"><a href=paths::user(&name)>{name.clone()}</a></td>
                    <td data-label="Role">{role}</td>
                    <td data-label="Email">{email}</td>
                    <td data-label="State">{if is_disabled { "Disabled" } else { "Active" }}</td>
                </tr>
            }
        });
        let (lines, error) = (lines.collect_view(), self.error);
        view! {
            <ErrorSummary error=error.clone() />
            <Heading title="Users" lead="Users are disabled, never deleted: the audit trail names them." />
            <Scroll label="Users"><table class="cards"><thead><tr><th>"Name"</th><th>"Role"</th><th>"Email"</th><th>"State"</th></tr></thead><tbody>{lines}</tbody></table></Scroll>
            <form class="panel" method="post" action=paths::USERS>
                <h2>"Add a user"</h2>
                <div class="settings">
                    <Field name="name" label="Name" error=error.clone()><input id="name" name="name" value=self.name autocomplete="off" required /></Field>
                    <Field name="role" label="Role"><Select name="role" choices=self.roles chosen=self.role /></Field>
                    <Field name="email" label="Email" hint="Single sign-on finds their account by it." error=error.clone()>
                        <input id="email" name="email" type="email" value=self.email autocomplete="off" />
                    </Field>
                    <Field name="password" label="First password" hint="At least 10 characters. Leave it blank for a pipeline, or for single sign-on." error>
                        <input id="password" name="password" type="password" autocomplete="new-password" />
                    </Field>
                </div>
                <button class="primary">"Add the user"</button>
            </form>
        }
    }
}
