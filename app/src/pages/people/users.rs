use crate::pages::prelude::*;

pub struct UsersPage {
    pub users: Vec<UserLine>,
    pub roles: Vec<Choice>,
    pub name: String,
    pub email: String,
    pub role: String,
    /// All feeds, and those that are ticked.
    pub feeds: (Vec<Choice>, Vec<String>),
    pub error: Option<FormError>,
}

pub struct UserLine {
    pub name: String,
    pub role: &'static str,
    pub email: Option<String>,
    pub is_disabled: bool,
    pub feeds: String,
}

impl Page for UsersPage {
    const SECTION: &'static str = paths::USERS;
    const TITLE: &'static str = "Users";

    fn view(self) -> impl IntoView {
        let lines = self.users.into_iter().map(|UserLine { name, role, email, is_disabled, feeds }| {
            view! {
                <tr>
                    <td class="title"><a href=paths::user(&name)>{name.clone()}</a></td>
                    <td data-label="Role">{role}</td>
                    <td data-label="Feeds">{feeds}</td>
                    <td data-label="Email">{email}</td>
                    <td data-label="State">{if is_disabled { "Disabled" } else { "Active" }}</td>
                </tr>
            }
        });
        let lines = lines.collect_view();
        let error = self.error;
        view! {
            <ErrorSummary error=error.clone() />
            <Heading title="Users" lead="Users are disabled, never deleted: the audit trail names them." />
            <Table label="Users" heads=&["Name", "Role", "Feeds", "Email", "State"]>{lines}</Table>
            <form class="panel" method="post" action=paths::USERS>
                <h2>"Add a user"</h2>
                <div class="settings">
                    <Input name="name" label="Name" error=error.clone() value=self.name autocomplete="off"
                        required=true />
                    <SelectField name="role" label="Role" choices=self.roles chosen=self.role />
                    <Input name="email" label="Email" hint="Single sign-on finds their account by it."
                        error=error.clone() kind="email" value=self.email autocomplete="off" />
                    <Input name="password" label="First password"
                        hint="At least 10 characters. Have them change it: the auditor's pack notes that you know it. Blank for a program, or for single sign-on." error
                            kind="password" autocomplete="new-password" />
                </div>
                <Ticks name="feed" legend="They see only these feeds. Tick none for all that are not restricted."
                    all=self.feeds.0 ticked=self.feeds.1 />
                <button class="primary">"Add the user"</button>
            </form>
        }
    }
}
