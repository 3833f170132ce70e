//! Users, and who may manage them.

mod tokens;
pub(crate) mod users;

use std::net::IpAddr;

use chrono::{DateTime, Utc};
use chrono_tz::Tz;
use loadgate_core::{Act, Actor, Digest, Permission, Role, Scope, Subject};
use serde::Serialize;
pub use tokens::Token;
use users::{change_email, change_role, email_address, insert_user, link, user_name};

use super::secrets::{check_password, random_hex};
use super::sign_in::SessionKey;
use crate::db::types::Sql;
use crate::operation::Operation;
use crate::{COMMAND_LINE, Error, Result, Service, conflict, reviews};

#[derive(Debug, Serialize)]
pub struct User {
    pub name: String,
    pub role: Role,
    pub email: Option<String>,
    pub uses_single_sign_on: bool,
    pub disabled_at: Option<DateTime<Utc>>,
    pub feeds: Scope,
}

pub fn generate_secret() -> Result<String> {
    random_hex::<8>()
}

/// Which of a new user's details `add_user` refused. If each is well formed, the email address is taken or lacking.
pub fn refused_detail(name: &str, password: Option<&str>, email: Option<&str>) -> &'static str {
    match (user_name(name), email.map(email_address), password.map(check_password)) {
        (Err(_), ..) => "name",
        (_, None | Some(Ok(_)), Some(Err(_))) => "password",
        _ => "email",
    }
}

/// The right to manage users, and whose it is.
pub struct Accounts<'a> {
    service: &'a Service,
    /// `None` for whoever can reach the database itself.
    operator: Option<&'a Actor>,
}

impl Service {
    pub fn accounts(&self) -> Accounts<'_> {
        Accounts { service: self, operator: None }
    }

    pub fn accounts_for<'a>(&'a self, actor: &'a Actor) -> Result<Accounts<'a>> {
        actor.require_role(Permission::ManageUsers)?;
        Ok(Accounts { service: self, operator: Some(actor) })
    }

    /// Ends all their sessions, and returns the key of a new one.
    pub async fn change_own_password(
        &self,
        actor: &Actor,
        current: &str,
        new: &str,
        address: IpAddr,
    ) -> Result<SessionKey> {
        let key = self.check_sign_in(&actor.name, current, address).await.map_err(|error| match error {
            Error::Unauthenticated(_) => Error::Unauthenticated("That is not your current password."),
            other => other,
        })?;
        Accounts { service: self, operator: Some(actor) }.set_password(&actor.name, new).await?;
        Ok(key.after_new_password())
    }

    pub async fn has_password(&self, actor: &Actor) -> Result<bool> {
        let query = sqlx::query_scalar!(
            r#"SELECT password_hash IS NOT NULL AS "has!" FROM loadgate.users WHERE id = $1"#,
            actor.id.0
        );
        Ok(query.fetch_one(&self.pool).await?)
    }

    pub async fn set_time_zone(&self, actor: &Actor, zone: Tz) -> Result<()> {
        self.operation_as(&actor.name)
            .run(async |change| {
                sqlx::query!("UPDATE loadgate.users SET time_zone = $2 WHERE id = $1", actor.id.0, zone.name())
                    .execute(change.db())
                    .await?;
                change.note(Subject::default(), Act::TimeZoneChanged { time_zone: zone.name().into() });
                Ok(())
            })
            .await
    }
}

impl Accounts<'_> {
    fn operation(&self) -> Operation<'_> {
        self.service.operation_as(self.operator.map_or(COMMAND_LINE, |actor| &actor.name))
    }

    /// So that the last administrator cannot lock everyone out.
    async fn other_user(&self, name: &str) -> Result<Actor> {
        let user = self.active_user(name).await?;
        match self.operator.is_some_and(|actor| actor.id == user.id) {
            true => Err(conflict!(
                "You cannot disable yourself, or change your own role or feeds. Ask another administrator."
            )),
            false => Ok(user),
        }
    }

    pub async fn set_role(&self, name: &str, role: Role) -> Result<()> {
        let user = self.other_user(name).await?;
        self.operation()
            .run(async |change| {
                change_role(change, &user, role).await?;
                Ok(())
            })
            .await
    }

    /// Also for a disabled user, who must not come back through single sign-on.
    pub async fn set_email(&self, name: &str, email: &str) -> Result<()> {
        self.operation()
            .run(async |change| {
                change_email(change, &user_name(name)?, &email_address(email)?).await?;
                Ok(())
            })
            .await
    }

    /// For someone who has a new id at the identity provider.
    pub async fn unlink(&self, name: &str) -> Result<()> {
        self.operation()
            .run(async |change| {
                link(change, &user_name(name)?, None).await?;
                Ok(())
            })
            .await
    }

    /// Without a password the user can only use tokens and single sign-on.
    pub async fn add_user(&self, name: &str, role: Role, password: Option<&str>, email: Option<&str>) -> Result<Actor> {
        self.add_user_to(&Scope::All, name, role, password, email).await
    }

    pub async fn add_user_to(
        &self,
        feeds: &Scope,
        name: &str,
        role: Role,
        password: Option<&str>,
        email: Option<&str>,
    ) -> Result<Actor> {
        let name = user_name(name)?;
        let email = email.map(email_address).transpose()?;
        let hash = match password {
            Some(password) => Some(self.service.hash_password(password).await?),
            None => None,
        };
        self.operation()
            .run(async |change| {
                let user = insert_user(change, name, role, hash, email).await?;
                if *feeds == Scope::All {
                    return Ok(user);
                }
                users::limit_feeds(change, &user, feeds).await?;
                users::active(change.db(), &user.name).await
            })
            .await
    }

    /// Every feed that can be given, with whether it is restricted.
    pub async fn feeds_to_give(&self) -> Result<Vec<(String, bool)>> {
        let feeds = sqlx::query!("SELECT name, is_restricted FROM loadgate.feeds ORDER BY name");
        Ok(feeds.map(|feed| (feed.name, feed.is_restricted)).fetch_all(&self.service.pool).await?)
    }

    pub async fn set_feeds(&self, name: &str, feeds: &Scope) -> Result<()> {
        let user = self.other_user(name).await?;
        self.operation()
            .run(async |change| {
                users::limit_feeds(change, &user, feeds).await?;
                Ok(())
            })
            .await
    }

    /// Ends the user's sessions, and any pause in their signing in. Also for a disabled user, before they come back.
    pub async fn set_password(&self, name: &str, password: &str) -> Result<Actor> {
        let user = users::named(&self.service.pool, &user_name(name)?, true).await?;
        let hash = self.service.hash_password(password).await?;
        self.operation()
            .run(async |change| {
                sqlx::query!(
                    "WITH lifted AS (DELETE FROM loadgate.sign_in_attempts WHERE name = $3)
             UPDATE loadgate.users SET password_hash = $2, session_epoch = session_epoch + 1 WHERE id = $1",
                    user.id.0,
                    hash,
                    Digest::of(&user.name).to_string()
                )
                .execute(change.db())
                .await?;
                change.note(Subject::default(), Act::PasswordChanged { user: user.name.clone() });
                Ok(user)
            })
            .await
    }

    /// Sessions and tokens look their user up on every request, so they end at once.
    pub async fn disable_user(&self, name: &str) -> Result<()> {
        let user = self.other_user(name).await?;
        self.operation()
            .run(async |change| {
                sqlx::query!(
                    "UPDATE loadgate.users SET disabled_at = now(), session_epoch = session_epoch + 1 WHERE id = $1",
                    user.id.0
                )
                .execute(change.db())
                .await?;
                change.note(
                    Subject::default(),
                    Act::UserDisabled { user: user.name.clone(), role: user.role, disabled: true },
                );
                reviews::lapse_approvals(change, &user).await?;
                Ok(())
            })
            .await
    }

    /// Their password and tokens work again. Their sessions and lapsed approvals do not come back.
    pub async fn enable_user(&self, name: &str) -> Result<()> {
        let user = user_name(name)?;
        self.operation()
            .run(async |change| {
                let role = sqlx::query_scalar!(
                    r#"UPDATE loadgate.users SET disabled_at = NULL WHERE name = $1 AND disabled_at IS NOT NULL
               RETURNING role AS "role: Sql<Role>""#,
                    user
                );
                let role = role
                    .fetch_optional(change.db())
                    .await?
                    .ok_or_else(|| conflict!("There is no disabled user {user}."))?
                    .0;
                change.note(Subject::default(), Act::UserEnabled { user, role, disabled: false });
                Ok(())
            })
            .await
    }

    pub async fn users(&self) -> Result<Vec<User>> {
        let users = sqlx::query_as!(
            User,
            r#"SELECT name AS "name!", role AS "role!: Sql<Role>", email,
                      issuer IS NOT NULL AS "uses_single_sign_on!",
                      disabled_at, feeds
               FROM loadgate.people ORDER BY name"#
        );
        Ok(users.fetch_all(&self.service.pool).await?)
    }

    async fn active_user(&self, name: &str) -> Result<Actor> {
        users::active(&self.service.pool, &user_name(name)?).await
    }
}
