use axum::extract::{Path, RawForm};

use loadgate_app::components::Choice;
use loadgate_app::pages::people::user::UserPage;
use loadgate_app::pages::people::users::{UserLine, UsersPage};

use loadgate_core::{ALL_OTHERS, Role, Scope, listed};
use loadgate_gate::people::accounts::refused_detail;
use loadgate_gate::{Result, invalid, not_found};
use serde::Deserialize;

use super::account::token_lines;

use crate::http::problem::Reply;

use crate::http::web::visitor::{Visitor, form_error};

const OTHERS: &str = "All that are not restricted";

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Typed {
    action: String,
    name: String,
    role: Option<Role>,
    password: String,
    email: String,
    token: i64,
    /// 0 for ever.
    days: u16,
    #[serde(skip)]
    feeds: Vec<String>,
}

impl Typed {
    /// Each ticked feed is a field of its own.
    fn of(RawForm(body): RawForm) -> Result<Self> {
        let unfit = |error| invalid!("The form cannot be read: {error}.");
        let fields: Vec<(String, String)> = serde_urlencoded::from_bytes(&body).map_err(unfit)?;
        let feeds = fields.into_iter().filter(|(name, _)| name == "feed").map(|(_, feed)| feed).collect();
        Ok(Self { feeds, ..serde_urlencoded::from_bytes(&body).map_err(unfit)? })
    }
}

fn roles() -> Vec<Choice> {
    let words = |role: Role| match role {
        Role::Auditor => "reads and exports",
        Role::Pipeline => "sends files and checks",
        Role::Deployer => "applies feeds from a job, and approves nothing",
        Role::Reviewer => "reads, uploads, decides, closes periods",
        Role::Engineer => "a reviewer who also manages feeds",
        Role::Admin => "an engineer who also manages users",
    };
    Role::ALL.iter().map(|&role| Choice::new(role, format!("{role}: {}", words(role)))).collect()
}

/// Restricted feeds too, although the admin may not see what is in them.
async fn feeds_to_give(visitor: &Visitor) -> Result<Vec<Choice>> {
    let feeds = visitor.service.accounts_for(&visitor.actor)?.feeds_to_give().await?;
    let others = feeds.iter().any(|(_, is_restricted)| *is_restricted).then(|| Choice::new(ALL_OTHERS, OTHERS));
    let own = |(name, is_restricted): (String, bool)| {
        Choice::new(&name, format!("{name}{}", if is_restricted { " (restricted)" } else { "" }))
    };
    Ok(others.into_iter().chain(feeds.into_iter().map(own)).collect())
}

pub async fn list(visitor: Visitor) -> Reply {
    visitor.show(list_page(&visitor, Typed::default()).await?).await
}

async fn list_page(visitor: &Visitor, typed: Typed) -> Result<UsersPage> {
    let users = visitor.service.accounts_for(&visitor.actor)?.users().await?;
    let users = users.into_iter().map(|user| UserLine {
        name: user.name,
        role: user.role.as_str(),
        email: user.email,
        is_disabled: user.disabled_at.is_some(),
        feeds: user.feeds.names().map_or("All".to_owned(), |names| listed(names).replace(ALL_OTHERS, OTHERS)),
    });
    Ok(UsersPage {
        users: users.collect(),
        roles: roles(),
        name: typed.name,
        feeds: (feeds_to_give(visitor).await?, typed.feeds),
        email: typed.email,
        role: typed.role.unwrap_or(Role::Reviewer).to_string(),
        error: None,
    })
}

pub async fn add(visitor: Visitor, form: RawForm) -> Reply {
    let accounts = visitor.service.accounts_for(&visitor.actor)?;
    let typed = Typed::of(form)?;
    let [password, email] =
        [&typed.password, &typed.email].map(|text| Some(text.as_str()).filter(|text| !text.is_empty()));
    let error = match accounts
        .add_user_to(&Scope::chosen(&typed.feeds), &typed.name, typed.role.unwrap_or(Role::Auditor), password, email)
        .await
    {
        Ok(user) => {
            return visitor
                .show(UserPage { receipt: Some("The user was added"), ..page(&visitor, &user.name).await? })
                .await;
        }
        Err(error) => error,
    };
    let (status, error) = form_error(error, Some(refused_detail(&typed.name, password, email)))?;
    visitor.show_as(status, UsersPage { error: Some(error), ..list_page(&visitor, typed).await? }).await
}

pub async fn show(visitor: Visitor, Path(name): Path<String>) -> Reply {
    visitor.show(page(&visitor, &name).await?).await
}

fn receipt(action: &str) -> Option<&'static str> {
    Some(match action {
        "role" => "The role was changed",
        "password" => "The password was set",
        "email" => "The email address was saved",
        "revoke" => "The token was revoked",
        "feeds" => "Their feeds were saved",
        "enable" => "They are enabled again",
        _ => return None,
    })
}

pub async fn act(visitor: Visitor, Path(name): Path<String>, form: RawForm) -> Reply {
    let accounts = visitor.service.accounts_for(&visitor.actor)?;
    let typed = Typed::of(form)?;
    let outcome = match (typed.action.as_str(), typed.role) {
        ("role", Some(role)) => accounts.set_role(&name, role).await,
        ("password", _) => accounts.set_password(&name, &typed.password).await.map(drop),
        ("email", _) => accounts.set_email(&name, &typed.email).await,
        ("enable", _) => accounts.enable_user(&name).await,
        ("feeds", _) => accounts.set_feeds(&name, &Scope::chosen(&typed.feeds)).await,
        ("disable", _) => accounts.disable_user(&name).await,
        ("revoke", _) => accounts.revoke_tokens(&typed.token.to_string()).await.map(drop),
        ("token", _) => match accounts.create_token_for_days(&name, Some(typed.days).filter(|days| *days > 0)).await {
            // No redirect: the token must stand in no address.
            Ok(token) => {
                return visitor.show(UserPage { new_token: Some(token), ..page(&visitor, &name).await? }).await;
            }
            Err(error) => Err(error),
        },
        _ => Err(invalid!("Choose one of the page's buttons.")),
    };
    let page = page(&visitor, &name).await?;
    let Err(error) = outcome else {
        // No redirect: an address could be opened again when nothing was done.
        return visitor.show(UserPage { receipt: receipt(&typed.action), ..page }).await;
    };
    let (status, error) = form_error(error, ["email", "password"].into_iter().find(|field| typed.action == *field))?;
    let email = if typed.action == "email" { typed.email } else { page.email.clone() };
    visitor.show_as(status, UserPage { error: Some(error), email, ..page }).await
}

async fn page(visitor: &Visitor, name: &str) -> Result<UserPage> {
    let accounts = visitor.service.accounts_for(&visitor.actor)?;
    let user = accounts.users().await?.into_iter().find(|user| user.name == name);
    let user = user.ok_or_else(|| not_found!("There is no such user."))?;

    let is_self = user.name == visitor.actor.name;
    Ok(UserPage {
        role: user.role.as_str(),
        roles: roles(),
        is_disabled: user.disabled_at.is_some(),
        is_self,
        email: user.email.unwrap_or_default(),
        uses_single_sign_on: user.uses_single_sign_on,
        may_have_tokens_made: is_self || user.role.is_a_programs(),
        tokens: token_lines(visitor, accounts.tokens_of(name).await?),
        feeds: (feeds_to_give(visitor).await?, user.feeds.into()),
        new_token: None,
        receipt: None,
        error: None,
        name: user.name,
    })
}
