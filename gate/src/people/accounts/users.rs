//! A user's record, and the rules for names and email addresses.

use loadgate_connectors::message::email;
use loadgate_core::limits::USER_NAME_BYTES;
use loadgate_core::{ALL_OTHERS, Act, Actor, Role, Scope, Subject, UserId, quoted};

use crate::db::types::Sql;
use crate::operation::Change;
use crate::{Error, Result, conflict, feeds, invalid, not_found, reviews};

/// One spelling for each name, so that `Dana` cannot approve what `dana` sent.
pub(crate) fn user_name(written: &str) -> Result<String> {
    let name = written.trim().to_ascii_lowercase();
    let is_allowed = |character: char| character.is_ascii_alphanumeric() || "._-@+".contains(character);
    if name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.len() <= USER_NAME_BYTES
        && name.chars().all(is_allowed)
    {
        return Ok(name);
    }
    Err(invalid!(
        "The user name {} must start with a letter, and hold at most {USER_NAME_BYTES} of a-z, 0-9 and . _ - @ +",
        quoted(written)
    ))
}

pub(crate) fn email_address(written: &str) -> Result<String> {
    email::address(&written.trim().to_lowercase())
        .ok_or_else(|| invalid!("{} is not an email address like dana@example.com.", quoted(written)))
}

pub(super) fn unknown_user(name: &str) -> Error {
    not_found!("There is no active user {name}. `loadgate user list` shows who there is.")
}

fn taken(error: sqlx::Error) -> Error {
    match error.as_database_error().and_then(|error| error.constraint()) {
        Some("one_account_per_name") => {
            conflict!("A user of that name exists already. Choose another name.")
        }
        Some("one_account_per_email") => {
            conflict!("Another user has that email address, and one person must not have two accounts.")
        }
        _ => error.into(),
    }
}

/// Once single sign-on is in use, a person's account without an email address could be anyone's second.
async fn require_email(change: &mut Change, user: UserId) -> Result<()> {
    let lacking = sqlx::query!(
        "SELECT id FROM loadgate.users WHERE id = $1 AND email IS NULL AND role NOT IN ('pipeline', 'deployer')
         AND EXISTS (SELECT FROM loadgate.users WHERE issuer IS NOT NULL)",
        user.0
    );
    match lacking.fetch_optional(change.db()).await? {
        None => Ok(()),
        Some(_) => Err(invalid!(
            "Single sign-on is in use, so a person needs an email address, or they could get a second account."
        )),
    }
}

/// A name that is an email address stands for one.
pub(crate) async fn insert_user(
    change: &mut Change,
    name: String,
    role: Role,
    hash: Option<String>,
    email: Option<String>,
) -> Result<Actor> {
    let email = email.or(email_address(&name).ok());
    let has_password = Some(hash.is_some());
    let insert = sqlx::query_scalar!(
        r#"INSERT INTO loadgate.users (name, role, password_hash, email) VALUES ($1, $2, $3, $4)
           RETURNING id AS "id!""#,
        name,
        role.as_str(),
        hash,
        email
    );
    let id = UserId(insert.fetch_one(change.db()).await.map_err(taken)?);
    require_email(change, id).await?;
    change.note(Subject::default(), Act::UserAdded { user: name.clone(), role, email, has_password });
    Ok(Actor::new(id, name, role, Scope::All))
}

pub(crate) async fn change_role(change: &mut Change, user: &Actor, role: Role) -> Result<()> {
    sqlx::query!("UPDATE loadgate.users SET role = $2 WHERE id = $1", user.id.0, role.as_str())
        .execute(change.db())
        .await?;
    require_email(change, user.id).await?;
    change.note(Subject::default(), Act::RoleChanged { user: user.name.clone(), role, was: Some(user.role) });
    reviews::lapse_approvals(change, user).await
}

pub(crate) async fn change_email(change: &mut Change, name: &str, email: &str) -> Result<()> {
    let update = sqlx::query_scalar!(
        "UPDATE loadgate.users SET email = $2 FROM loadgate.users earlier
         WHERE users.name = $1 AND earlier.id = users.id RETURNING earlier.email",
        name,
        email
    );
    let was = update.fetch_optional(change.db()).await.map_err(taken)?.ok_or_else(|| unknown_user(name))?;
    change.note(Subject::default(), Act::EmailChanged { user: name.into(), email: email.into(), was });
    Ok(())
}

/// Their issuer and subject. With `None`, the next sign-in with their email address is taken to be them.
pub(crate) async fn link(change: &mut Change, name: &str, identity: Option<(&str, &str)>) -> Result<()> {
    let (issuer, subject) = identity.unzip();
    let update =
        sqlx::query!("UPDATE loadgate.users SET issuer = $2, subject = $3 WHERE name = $1", name, issuer, subject);
    if update.execute(change.db()).await?.rows_affected() == 0 {
        return Err(unknown_user(name));
    }
    let user = name.to_owned();
    let act = match identity {
        Some((issuer, subject)) => Act::IdentityLinked { user, issuer: issuer.into(), subject: subject.into() },
        None => Act::IdentityUnlinked { user, issuer: (), subject: () },
    };
    change.note(Subject::default(), act);
    Ok(())
}

pub(super) async fn limit_feeds(change: &mut Change, user: &Actor, feeds: &Scope) -> Result<()> {
    let known = feeds::within(change.db(), &Scope::Only(feeds.named())).await?;
    let others = (!feeds.is_a_limit()).then(|| ALL_OTHERS.to_owned());
    let feeds =
        Scope::chosen(&others.into_iter().chain(known.iter().map(|known| known.feed.name.clone())).collect::<Vec<_>>());
    sqlx::query!("UPDATE loadgate.users SET feeds = $2 WHERE id = $1", user.id.0, feeds.names())
        .execute(change.db())
        .await?;
    change.note(Subject::default(), Act::FeedsLimited { user: user.name.clone(), feeds: feeds.into() });
    reviews::lapse_approvals(change, user).await
}

/// Unless they are disabled.
pub(crate) async fn active(db: impl sqlx::PgExecutor<'_>, name: &str) -> Result<Actor> {
    named(db, name, false).await
}

pub(super) async fn named(db: impl sqlx::PgExecutor<'_>, name: &str, may_be_disabled: bool) -> Result<Actor> {
    let user = sqlx::query!(
        r#"SELECT id, name, role AS "role: Sql<Role>", feeds FROM loadgate.users
           WHERE name = $1 AND (disabled_at IS NULL OR $2)"#,
        name,
        may_be_disabled
    );
    let user = user.fetch_optional(db).await?.ok_or_else(|| unknown_user(name))?;
    Ok(Actor::new(UserId(user.id), user.name, user.role.0, user.feeds.into()))
}
