//! The account of someone whom the identity provider vouches for.
//!
//! One person has one account, or a maker could approve through a second. Their email address finds a local account
//! the first time, and the provider's id for them does from then on.

use std::net::IpAddr;

use serde_json::{Value as Json, json};
use sqlx::PgConnection;

use super::accounts::{change_email, change_role, email_address, insert_user, user_name};
use super::sign_in::{ANONYMOUS, SessionKey, record_sign_in};
use super::{Error, Result, Service};
use crate::db::change::Change;
use crate::domain::access::{Actor, Role};
use crate::domain::chain::{Action, Subject};
use crate::domain::ids::UserId;
use crate::domain::wording::listed;

/// The actor in the audit trail for what follows from the provider's word.
const PROVIDER: &str = "(single sign-on)";

pub struct Vouched {
    pub issuer: String,
    pub subject: String,
    pub email: Option<String>,
    pub is_email_verified: bool,
    /// The highest that their groups give.
    pub role: Option<Role>,
}

impl Service {
    pub async fn sign_in_vouched(&self, person: &Vouched, address: IpAddr) -> Result<SessionKey> {
        match self.account_of(person).await {
            Ok(user) => {
                record_sign_in(&self.pool, user.id, &user.name, json!({"address": address, "issuer": person.issuer}))
                    .await
            }
            Err(Error::Invalid(cause) | Error::Conflict(cause)) => {
                let after = json!({"user": person.email, "address": address, "issuer": person.issuer, "cause": cause});
                Change::only_record(&self.pool, ANONYMOUS, Action::SignInFailed, Subject::default(), after).await?;
                Err(Error::Conflict(cause))
            }
            Err(error) => Err(error),
        }
    }

    async fn account_of(&self, person: &Vouched) -> Result<Actor> {
        let (email, role) = checked(person)?;
        let mut change = Change::begin(&self.pool, PROVIDER).await?;
        sqlx::query!("LOCK loadgate.users IN SHARE ROW EXCLUSIVE MODE").execute(change.db()).await?;
        let known = sqlx::query!(
            r#"SELECT id, name, role AS "role: Role", email, issuer, subject, disabled_at FROM loadgate.users
               WHERE email = $1 OR (issuer, subject) = ($2, $3) ORDER BY name"#,
            email,
            person.issuer,
            person.subject
        );
        let known = known.fetch_all(change.db()).await?;
        let refuse = |cause: String| Err(Error::Conflict(format!("{cause} Ask an administrator.")));
        let (user, is_linked) = match &known[..] {
            [] => {
                require_emails(change.db(), None).await?;
                (insert_user(&mut change, user_name(&email)?, role, None, Some(email)).await?, false)
            }
            [one, other, ..] => {
                return refuse(format!(
                    "You sign in as one of {} and {}, but your email address is the other's.",
                    one.name, other.name
                ));
            }
            [user] if user.disabled_at.is_some() => {
                return refuse(format!("Your account, {}, is disabled.", user.name));
            }
            [user] if user.role == Role::Pipeline => {
                return refuse(format!("Your email address is that of the pipeline {}.", user.name));
            }
            [user]
                if user.issuer.as_ref() == Some(&person.issuer) && user.subject.as_ref() != Some(&person.subject) =>
            {
                return refuse(format!(
                    "Your email address is that of {0}, who signs in under another id. If that is you, `loadgate user unlink {0}` mends it.",
                    user.name
                ));
            }
            [user] => {
                let actor = Actor { id: UserId(user.id), name: user.name.clone(), role: user.role };
                if user.email.as_ref() != Some(&email) {
                    change_email(&mut change, &actor.name, &email).await?;
                }
                if user.role != role {
                    change_role(&mut change, &actor, role).await?;
                }
                (actor, user.issuer.as_ref() == Some(&person.issuer))
            }
        };
        if !is_linked {
            link(&mut change, &user, Some(person)).await?;
        }
        if change.has_events() {
            change.commit().await?;
        }
        Ok(user)
    }
}

fn checked(person: &Vouched) -> Result<(String, Role)> {
    let ask = |cause: &str, what: &str| Error::Invalid(format!("{cause}. Ask an administrator to {what}."));
    let role = person.role.ok_or_else(|| {
        ask("None of your groups has a role in Loadgate", "add you to one, or to check `roles` and `groups_claim`")
    })?;
    let email = person
        .email
        .as_deref()
        .ok_or_else(|| ask("The identity provider gave no email address for you", "check `scopes`"))?;
    if !person.is_email_verified {
        return Err(ask(
            "The identity provider has not verified your email address",
            "have it verified, or to set `trust_unverified_email`",
        ));
    }
    Ok((email_address(email)?, role))
}

/// With `None`, the next sign-in with their email address is taken to be them.
pub(super) async fn link(change: &mut Change, user: &Actor, person: Option<&Vouched>) -> Result<()> {
    let (issuer, subject) = person.map(|person| (&person.issuer, &person.subject)).unzip();
    sqlx::query!("UPDATE loadgate.users SET issuer = $2, subject = $3 WHERE id = $1", user.id.0, issuer, subject)
        .execute(change.db())
        .await?;
    let action = if person.is_some() { Action::IdentityLinked } else { Action::IdentityUnlinked };
    change.record(
        action,
        Subject::default(),
        Json::Null,
        json!({"user": user.name, "issuer": issuer, "subject": subject}),
    );
    Ok(())
}

/// A person's account without an email address could be anyone's second. Checks all before single sign-on makes an account,
/// and `only` one that is added or changed once single sign-on is in use.
pub(super) async fn require_emails(db: &mut PgConnection, only: Option<UserId>) -> Result<()> {
    let nameless = sqlx::query_scalar!(
        "SELECT name FROM loadgate.users WHERE email IS NULL AND role <> 'pipeline'
         AND ($1::bigint IS NULL OR (id = $1 AND EXISTS (SELECT FROM loadgate.users WHERE issuer IS NOT NULL))) ORDER BY name",
        only.map(|user| user.0)
    );
    let nameless = nameless.fetch_all(db).await?;
    match (nameless.is_empty(), only) {
        (true, _) => Ok(()),
        (false, Some(_)) => Err(Error::Invalid(
            "Single sign-on is in use, so a person needs an email address, or they could get a second account."
                .to_owned(),
        )),
        (false, None) => Err(Error::Conflict(format!(
            "You may have an account here already, and one person must not have two. Ask an administrator to enter the email address of {}, \
             under Users or with `loadgate user email`.",
            listed(nameless)
        ))),
    }
}
