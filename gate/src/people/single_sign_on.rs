//! The account of someone whom the identity provider vouches for.
//!
//! One person has one account, or a maker could approve through a second. Their email address finds a local account
//! the first time, and the provider's id for them does from then on.

use std::net::IpAddr;

use loadgate_connectors::openid::Vouched;
use loadgate_core::audit::RefusedSignOn;
use loadgate_core::{Act, Actor, Role, Subject, some_of};

use super::accounts::users::{change_email, change_role, email_address, insert_user, link, user_name};
use super::sign_in::{ANONYMOUS, SessionKey, record_sign_in};
use crate::db::types::Sql;
use crate::operation::Change;
use crate::{Error, Result, Service, conflict, invalid};

/// The actor in the audit trail for what follows from the provider's word.
const PROVIDER: &str = "(single sign-on)";

impl Service {
    pub async fn sign_in_vouched(&self, person: &Vouched, address: IpAddr) -> Result<SessionKey> {
        match self.account_of(person).await {
            Ok(user) => record_sign_in(self, user.id, &user.name, address, Some(person.issuer.clone())).await,
            Err(Error::Invalid(cause) | Error::Conflict(cause)) => {
                let refused = Some(RefusedSignOn { issuer: person.issuer.clone(), cause: cause.clone() });
                let failed = Act::SignInFailed { user: person.email.clone(), address, refused };
                self.operation_as(ANONYMOUS).note(Subject::default(), failed).await?;
                Err(Error::Conflict(cause))
            }
            Err(error) => Err(error),
        }
    }

    async fn account_of(&self, person: &Vouched) -> Result<Actor> {
        let (email, role) = checked(person)?;
        self.operation_as(PROVIDER)
            .run(async |change| {
                sqlx::query!("LOCK loadgate.users IN SHARE ROW EXCLUSIVE MODE").execute(change.db()).await?;
                let known = sqlx::query!(
                    r#"SELECT id, name, role AS "role: Sql<Role>", email, issuer, subject, disabled_at
                       FROM loadgate.users WHERE email = $1 OR (issuer, subject) = ($2, $3) ORDER BY name"#,
                    email,
                    person.issuer,
                    person.subject
                );
                let known = known.fetch_all(change.db()).await?;
                let refuse = |cause: String| Err(conflict!("{cause} Ask an administrator."));
                let (user, is_linked) = match &known[..] {
                    [] => (new_account(change, &person.issuer, email, role).await?, false),
                    [one, other, ..] => {
                        return refuse(format!(
                            "You sign in as one of {} and {}, but your email address is the other's.",
                            one.name, other.name
                        ));
                    }
                    [user] if user.disabled_at.is_some() => {
                        return refuse(format!("Your account, {}, is disabled.", user.name));
                    }
                    [user] if user.role.0.is_a_programs() => {
                        return refuse(format!("Your email address is that of the pipeline {}.", user.name));
                    }
                    [user]
                        if user.issuer.as_ref() == Some(&person.issuer)
                            && user.subject.as_ref() != Some(&person.subject) =>
                    {
                        return refuse(format!(
                            "Your email address is that of {0}, who signs in under another id. If that is you, \
                             `loadgate user unlink {0}` mends it.",
                            user.name
                        ));
                    }
                    [user] => {
                        let actor = super::accounts::users::active(change.db(), &user.name).await?;
                        if user.email.as_ref() != Some(&email) {
                            change_email(change, &actor.name, &email).await?;
                        }
                        if user.role.0 != role {
                            change_role(change, &actor, role).await?;
                        }
                        (actor, user.issuer.as_ref() == Some(&person.issuer))
                    }
                };
                if !is_linked {
                    link(change, &user.name, Some((&person.issuer, &person.subject))).await?;
                }
                change.discard_if_empty();
                Ok(user)
            })
            .await
    }
}

fn checked(person: &Vouched) -> Result<(String, Role)> {
    let ask = |cause: &str, what: &str| invalid!("{cause}. Ask an administrator to {what}.");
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
            "have it verified, or if the provider never says, to set `trust_unverified_email`",
        ));
    }
    Ok((email_address(email)?, role))
}

/// Only if they cannot be someone who has an account already, under another address or none.
async fn new_account(change: &mut Change, issuer: &str, email: String, role: Role) -> Result<Actor> {
    let unmatched = sqlx::query_scalar!(
        "SELECT name FROM loadgate.users WHERE role NOT IN ('pipeline', 'deployer', 'auditor')
           AND issuer IS DISTINCT FROM $1
           AND (disabled_at IS NULL OR email IS NULL)
           AND (password_hash IS NOT NULL OR EXISTS (SELECT FROM loadgate.tokens WHERE user_id = users.id)
                OR EXISTS (SELECT FROM loadgate.audit_events WHERE actor = name))
         ORDER BY name",
        issuer
    );
    let unmatched = unmatched.fetch_all(change.db()).await?;
    if !unmatched.is_empty() {
        return Err(conflict!(
            "One person must not have two accounts, and one that has not used single sign-on yet may be yours: {}. \
             Ask an administrator to enter {email} as its email address, or to add you with it.",
            some_of(&unmatched)
        ));
    }
    let added = async { insert_user(change, user_name(&email)?, role, None, Some(email.clone())).await };
    added.await.map_err(|error| match error {
        Error::Invalid(_) | Error::Conflict(_) => {
            conflict!("{email} cannot be a new user's name. Ask an administrator to add you, with that email address.")
        }
        other => other,
    })
}
