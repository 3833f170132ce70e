//! Users and their tokens.

use std::net::IpAddr;

use chrono::{DateTime, Utc};
use chrono_tz::Tz;
use serde::Serialize;
use serde_json::{Value as Json, json};

use super::secrets::random_hex;
use super::sign_in::SessionKey;
use super::{COMMAND_LINE, Error, Result, Service};
use crate::db::change::Change;
use crate::domain::access::{Actor, Permission, Role};
use crate::domain::chain::{Action, Subject};
use crate::domain::fingerprint::Digest;
use crate::domain::ids::UserId;
use crate::domain::wording::quoted;

pub(super) const MAX_NAME_BYTES: usize = 64;

#[derive(Debug, Serialize)]
pub struct User {
    pub name: String,
    pub role: Role,
    pub disabled_at: Option<DateTime<Utc>>,
}

#[derive(Debug, Serialize)]
pub struct Token {
    pub id: i64,
    pub user: String,
    pub created_at: DateTime<Utc>,
    pub revoked_at: Option<DateTime<Utc>>,
}

pub fn generate_secret() -> Result<String> {
    random_hex::<8>()
}

/// One spelling for each name, so that `Dana` cannot approve what `dana` sent.
pub(super) fn user_name(written: &str) -> Result<String> {
    let name = written.trim().to_ascii_lowercase();
    let is_allowed = |character: char| character.is_ascii_alphanumeric() || "._-@+".contains(character);
    if name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.len() <= MAX_NAME_BYTES
        && name.chars().all(is_allowed)
    {
        return Ok(name);
    }
    Err(Error::Invalid(format!(
        "The user name {} must start with a letter, and hold at most {MAX_NAME_BYTES} of a-z, 0-9 and . _ - @ +",
        quoted(written)
    )))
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
        actor.require(Permission::ManageUsers)?;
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
        let key = self.sign_in(&actor.name, current, address).await.map_err(|error| match error {
            Error::Unauthenticated(_) => Error::Unauthenticated("That is not your current password."),
            other => other,
        })?;
        Accounts { service: self, operator: Some(actor) }.set_password(&actor.name, new).await?;
        Ok(key.after_new_password())
    }

    pub async fn set_time_zone(&self, actor: &Actor, zone: Tz) -> Result<()> {
        let mut change = Change::begin(&self.pool, &actor.name).await?;
        sqlx::query!("UPDATE loadgate.users SET time_zone = $2 WHERE id = $1", actor.id.0, zone.name())
            .execute(change.db())
            .await?;
        change.record(Action::TimeZoneChanged, Subject::default(), Json::Null, json!({"time_zone": zone.name()}));
        change.commit().await?;
        Ok(())
    }
}

impl Accounts<'_> {
    async fn begin(&self) -> Result<Change> {
        Ok(Change::begin(&self.service.pool, self.operator.map_or(COMMAND_LINE, |actor| &actor.name)).await?)
    }

    /// So that the last administrator cannot lock everyone out.
    async fn other_user(&self, name: &str) -> Result<Actor> {
        let user = self.active_user(name).await?;
        match self.operator.is_some_and(|actor| actor.id == user.id) {
            true => Err(Error::Conflict(
                "You cannot disable yourself or change your own role. Ask another administrator.".to_owned(),
            )),
            false => Ok(user),
        }
    }

    pub async fn set_role(&self, name: &str, role: Role) -> Result<()> {
        let (user, mut change) = (self.other_user(name).await?, self.begin().await?);
        sqlx::query!("UPDATE loadgate.users SET role = $2 WHERE id = $1", user.id.0, role.as_str())
            .execute(change.db())
            .await?;
        let state = |role: Role| json!({"user": user.name, "role": role});
        change.record(Action::RoleChanged, Subject::default(), state(user.role), state(role));
        change.commit().await?;
        Ok(())
    }

    /// Without a password the user can only use tokens.
    pub async fn add_user(&self, name: &str, role: Role, password: Option<&str>) -> Result<Actor> {
        let name = user_name(name)?;
        let hash = match password {
            Some(password) => Some(self.service.hash_password(password).await?),
            None => None,
        };
        insert_user(self.begin().await?, name, role, hash).await
    }

    /// Ends the user's sessions.
    pub async fn set_password(&self, name: &str, password: &str) -> Result<Actor> {
        let (user, hash) = (self.active_user(name).await?, self.service.hash_password(password).await?);
        let mut change = self.begin().await?;
        sqlx::query!(
            "UPDATE loadgate.users SET password_hash = $2, session_epoch = session_epoch + 1 WHERE id = $1",
            user.id.0,
            hash
        )
        .execute(change.db())
        .await?;
        change.record(Action::PasswordChanged, Subject::default(), Json::Null, json!({"user": user.name}));
        change.commit().await?;
        Ok(user)
    }

    /// Sessions and tokens look their user up on every request, so they end at once.
    pub async fn disable_user(&self, name: &str) -> Result<()> {
        let user = self.other_user(name).await?;
        let mut change = self.begin().await?;
        sqlx::query!("UPDATE loadgate.users SET disabled_at = now() WHERE id = $1", user.id.0)
            .execute(change.db())
            .await?;
        let state = |disabled: bool| json!({"user": user.name, "role": user.role, "disabled": disabled});
        change.record(Action::UserDisabled, Subject::default(), state(false), state(true));
        change.commit().await?;
        Ok(())
    }

    pub async fn users(&self) -> Result<Vec<User>> {
        let users = sqlx::query_as!(
            User,
            r#"SELECT name AS "name!", role AS "role!: Role", disabled_at FROM loadgate.people ORDER BY name"#
        );
        Ok(users.fetch_all(&self.service.pool).await?)
    }

    pub async fn create_token(&self, user: &str) -> Result<String> {
        let user = self.active_user(user).await?;
        if self.operator.is_some_and(|actor| actor.id != user.id && user.role != Role::Pipeline) {
            return Err(Error::Conflict(format!(
                "A token would let you act as {}. Make tokens only for yourself and for pipelines.",
                user.name
            )));
        }
        let token = format!("lg_{}", random_hex::<32>()?);
        let sha256 = Digest::of(&token);
        let mut change = self.begin().await?;
        let insert = sqlx::query_scalar!(
            "INSERT INTO loadgate.tokens (user_id, sha256) VALUES ($1, $2) RETURNING id",
            user.id.0,
            sha256.as_str()
        );
        let id = insert.fetch_one(change.db()).await?;
        change.record(Action::TokenCreated, Subject::default(), Json::Null, json!({"token_id": id, "user": user.name}));
        change.commit().await?;
        Ok(token)
    }

    /// `which` is a token's id, the token itself, or a user's name for all of theirs. Returns the ids.
    pub async fn revoke_tokens(&self, which: &str) -> Result<Vec<i64>> {
        let sha256 = Digest::of(which);
        let mut change = self.begin().await?;
        let revoked = sqlx::query!(
            "UPDATE loadgate.tokens token SET revoked_at = now()
             FROM loadgate.users owner
             WHERE owner.id = token.user_id AND token.revoked_at IS NULL
               AND (token.id::text = $1 OR owner.name = $1 OR token.sha256 = $2)
             RETURNING token.id, owner.name",
            which.to_ascii_lowercase(),
            sha256.as_str()
        )
        .fetch_all(change.db())
        .await?;
        if revoked.is_empty() {
            return Err(Error::NotFound("No active token matches. `loadgate token list` shows their ids.".to_owned()));
        }
        for token in &revoked {
            let state = |revoked: bool| json!({"token_id": token.id, "user": token.name, "revoked": revoked});
            change.record(Action::TokenRevoked, Subject::default(), state(false), state(true));
        }
        change.commit().await?;
        Ok(revoked.into_iter().map(|token| token.id).collect())
    }

    pub async fn tokens(&self) -> Result<Vec<Token>> {
        let tokens = sqlx::query_as!(
            Token,
            "SELECT token.id, owner.name AS user, token.created_at, token.revoked_at
             FROM loadgate.tokens token JOIN loadgate.users owner ON owner.id = token.user_id ORDER BY token.id"
        );
        Ok(tokens.fetch_all(&self.service.pool).await?)
    }

    async fn active_user(&self, name: &str) -> Result<Actor> {
        let name = user_name(name)?;
        let user = sqlx::query_as!(
            Actor,
            r#"SELECT id, name, role AS "role: Role" FROM loadgate.users WHERE name = $1 AND disabled_at IS NULL"#,
            name
        );
        let unknown =
            || Error::NotFound(format!("There is no active user {name}. `loadgate user list` shows who there is."));
        user.fetch_optional(&self.service.pool).await?.ok_or_else(unknown)
    }
}

pub(super) async fn insert_user(mut change: Change, name: String, role: Role, hash: Option<String>) -> Result<Actor> {
    let insert = sqlx::query_scalar!(
        "INSERT INTO loadgate.users (name, role, password_hash) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING RETURNING id",
        name,
        role.as_str(),
        hash
    );
    let Some(id) = insert.fetch_optional(change.db()).await? else {
        return Err(Error::Conflict(format!("A user named {name} exists already. Choose another name.")));
    };
    change.record(Action::UserAdded, Subject::default(), Json::Null, json!({"user": name, "role": role}));
    change.commit().await?;
    Ok(Actor { id: UserId(id), name, role })
}
