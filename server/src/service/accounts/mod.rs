//! Users, and who may manage them.

mod tokens;

use std::net::IpAddr;

use chrono::{DateTime, Utc};
use chrono_tz::Tz;
use serde::Serialize;
use serde_json::{Value as Json, json};

use super::secrets::{check_password, random_hex};
use super::sign_in::SessionKey;
use super::single_sign_on::link;
use super::{COMMAND_LINE, Error, Result, Service};
use crate::db::change::Change;
use crate::domain::access::{Actor, Permission, Role};
use crate::domain::chain::{Action, Subject};
use crate::domain::ids::UserId;
use crate::domain::wording::quoted;

pub(super) const MAX_NAME_BYTES: usize = 64;

#[derive(Debug, Serialize)]
pub struct User {
    pub name: String,
    pub role: Role,
    pub email: Option<String>,
    pub uses_single_sign_on: bool,
    pub disabled_at: Option<DateTime<Utc>>,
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

pub(super) fn email_address(written: &str) -> Result<String> {
    let address = written.trim().to_lowercase().parse::<lettre::Address>();
    address
        .map(|address| address.to_string())
        .map_err(|_| Error::Invalid(format!("{} is not an email address like dana@example.com.", quoted(written))))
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

    pub async fn has_password(&self, actor: &Actor) -> Result<bool> {
        let query = sqlx::query_scalar!(
            r#"SELECT password_hash IS NOT NULL AS "has!" FROM loadgate.users WHERE id = $1"#,
            actor.id.0
        );
        Ok(query.fetch_one(&self.pool).await?)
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
        change_role(&mut change, &user, role).await?;
        change.commit().await?;
        Ok(())
    }

    /// Also for a disabled user, who must not come back through single sign-on.
    pub async fn set_email(&self, name: &str, email: &str) -> Result<()> {
        let mut change = self.begin().await?;
        change_email(&mut change, &user_name(name)?, &email_address(email)?).await?;
        change.commit().await?;
        Ok(())
    }

    /// For someone who has a new id at the identity provider.
    pub async fn unlink(&self, name: &str) -> Result<()> {
        let mut change = self.begin().await?;
        link(&mut change, &user_name(name)?, None).await?;
        change.commit().await?;
        Ok(())
    }

    /// Without a password the user can only use tokens and single sign-on.
    pub async fn add_user(&self, name: &str, role: Role, password: Option<&str>, email: Option<&str>) -> Result<Actor> {
        let (name, email) = (user_name(name)?, email.map(email_address).transpose()?);
        let hash = match password {
            Some(password) => Some(self.service.hash_password(password).await?),
            None => None,
        };
        let mut change = self.begin().await?;
        let user = insert_user(&mut change, name, role, hash, email).await?;
        change.commit().await?;
        Ok(user)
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
            r#"SELECT name AS "name!", role AS "role!: Role", email, issuer IS NOT NULL AS "uses_single_sign_on!", disabled_at
               FROM loadgate.people ORDER BY name"#
        );
        Ok(users.fetch_all(&self.service.pool).await?)
    }

    async fn active_user(&self, name: &str) -> Result<Actor> {
        let name = user_name(name)?;
        let user = sqlx::query_as!(
            Actor,
            r#"SELECT id, name, role AS "role: Role" FROM loadgate.users WHERE name = $1 AND disabled_at IS NULL"#,
            name
        );
        user.fetch_optional(&self.service.pool).await?.ok_or_else(|| unknown_user(&name))
    }
}

pub(super) fn unknown_user(name: &str) -> Error {
    Error::NotFound(format!("There is no active user {name}. `loadgate user list` shows who there is."))
}

fn taken(error: sqlx::Error) -> Error {
    match error.as_database_error().and_then(|error| error.constraint()) {
        Some("one_account_per_name") => {
            Error::Conflict("A user of that name exists already. Choose another name.".to_owned())
        }
        Some("one_account_per_email") => Error::Conflict(
            "Another user has that email address, and one person must not have two accounts.".to_owned(),
        ),
        _ => error.into(),
    }
}

/// Once single sign-on is in use, a person's account without an email address could be anyone's second.
async fn require_email(change: &mut Change, user: UserId) -> Result<()> {
    let lacking = sqlx::query!(
        "SELECT id FROM loadgate.users WHERE id = $1 AND email IS NULL AND role <> 'pipeline'
         AND EXISTS (SELECT FROM loadgate.users WHERE issuer IS NOT NULL)",
        user.0
    );
    match lacking.fetch_optional(change.db()).await? {
        None => Ok(()),
        Some(_) => Err(Error::Invalid(
            "Single sign-on is in use, so a person needs an email address, or they could get a second account."
                .to_owned(),
        )),
    }
}

/// A name that is an email address stands for one.
pub(super) async fn insert_user(
    change: &mut Change,
    name: String,
    role: Role,
    hash: Option<String>,
    email: Option<String>,
) -> Result<Actor> {
    let email = email.or(email_address(&name).ok());
    let insert = sqlx::query_scalar!(
        r#"INSERT INTO loadgate.users (name, role, password_hash, email) VALUES ($1, $2, $3, $4) RETURNING id AS "id: UserId""#,
        name,
        role.as_str(),
        hash,
        email
    );
    let id = insert.fetch_one(change.db()).await.map_err(taken)?;
    require_email(change, id).await?;
    change.record(
        Action::UserAdded,
        Subject::default(),
        Json::Null,
        json!({"user": name, "role": role, "email": email}),
    );
    Ok(Actor { id, name, role })
}

pub(super) async fn change_role(change: &mut Change, user: &Actor, role: Role) -> Result<()> {
    sqlx::query!("UPDATE loadgate.users SET role = $2 WHERE id = $1", user.id.0, role.as_str())
        .execute(change.db())
        .await?;
    require_email(change, user.id).await?;
    let state = |role: Role| json!({"user": user.name, "role": role});
    change.record(Action::RoleChanged, Subject::default(), state(user.role), state(role));
    Ok(())
}

pub(super) async fn change_email(change: &mut Change, name: &str, email: &str) -> Result<()> {
    let update = sqlx::query_scalar!(
        "UPDATE loadgate.users SET email = $2 FROM loadgate.users earlier WHERE users.name = $1 AND earlier.id = users.id RETURNING earlier.email",
        name,
        email
    );
    let before = update.fetch_optional(change.db()).await.map_err(taken)?.ok_or_else(|| unknown_user(name))?;
    change.record(
        Action::EmailChanged,
        Subject::default(),
        json!({"user": name, "email": before}),
        json!({"user": name, "email": email}),
    );
    Ok(())
}
