//! Proving who one is: by password, session or token, or as the first admin.

use std::net::IpAddr;

use chrono_tz::Tz;
use loadgate_core::{Act, Actor, Digest, Role, Subject, UserId, limits};
use serde::{Deserialize, Serialize};

use super::accounts::users::{insert_user, user_name};
use super::secrets::random_hex;
use crate::db::types::Sql;
use crate::{COMMAND_LINE, Error, Result, Service};

pub(super) const ANONYMOUS: &str = "(anonymous)";

/// What a session holds.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct SessionKey {
    user: UserId,
    epoch: i32,
}

impl SessionKey {
    pub(super) fn after_new_password(self) -> Self {
        Self { epoch: self.epoch + 1, ..self }
    }
}

impl Service {
    pub async fn sign_in(&self, name: &str, password: &str, address: IpAddr) -> Result<SessionKey> {
        // With the epoch of the password that was checked, in case it has just been changed.
        let key = self.check_sign_in(name, password, address).await?;
        record_sign_in(self, key.user, &user_name(name)?, address, None).await?;
        Ok(key)
    }

    /// Only a failure enters the trail.
    pub(super) async fn check_sign_in(&self, name: &str, password: &str, address: IpAddr) -> Result<SessionKey> {
        let name = user_name(name).unwrap_or_default();
        self.admit_attempt(&name, &address.to_string()).await?;
        let user = sqlx::query!(
            "SELECT id, session_epoch, password_hash, disabled_at FROM loadgate.users WHERE name = $1",
            name
        );
        let user = user.fetch_optional(&self.pool).await?;
        let matches =
            self.password_matches(password, user.as_ref().and_then(|user| user.password_hash.clone())).await?;
        let Some(user) = user.as_ref().filter(|user| matches && user.disabled_at.is_none()) else {
            // An unknown name may be a password typed in the wrong field, and the trail is for ever.
            let failed = Act::SignInFailed { user: user.map(|_| name), address, refused: None };
            self.operation_as(ANONYMOUS).note(Subject::default(), failed).await?;
            return Err(Error::Unauthenticated("The name or the password is wrong."));
        };
        sqlx::query!(
            "DELETE FROM loadgate.sign_in_attempts WHERE name = $1 AND address = $2",
            Digest::of(&name).to_string(),
            address.to_string()
        )
        .execute(&self.pool)
        .await?;
        Ok(SessionKey { user: UserId(user.id), epoch: user.session_epoch })
    }

    /// An attempt is counted before it is checked, so that parallel guesses cannot all slip in.
    async fn admit_attempt(&self, name: &str, address: &str) -> Result<()> {
        let mut transaction = self.pool.begin_with("BEGIN ISOLATION LEVEL READ COMMITTED").await?;
        sqlx::query!("LOCK loadgate.sign_in_attempts IN EXCLUSIVE MODE").execute(&mut *transaction).await?;
        sqlx::query!(
            "DELETE FROM loadgate.sign_in_attempts WHERE at < now() - make_interval(mins => $1)",
            limits::SIGN_IN_WINDOW_MINUTES
        )
        .execute(&mut *transaction)
        .await?;
        let admitted = sqlx::query!(
            "INSERT INTO loadgate.sign_in_attempts (name, address)
             SELECT $1, $2 FROM loadgate.sign_in_attempts
             HAVING count(*) FILTER (WHERE name = $1 AND address = $2) < $3
                AND count(*) FILTER (WHERE name = $1) < $4
                AND count(*) FILTER (WHERE address = $2) < $5",
            Digest::of(name).to_string(),
            address,
            limits::SIGN_IN_FAILURES_PER_NAME_AND_ADDRESS,
            limits::SIGN_IN_FAILURES_PER_NAME,
            limits::SIGN_IN_FAILURES_PER_ADDRESS
        )
        .execute(&mut *transaction)
        .await?;
        transaction.commit().await?;
        if admitted.rows_affected() == 1 { Ok(()) } else { Err(Error::Throttled) }
    }

    pub async fn note_sign_out(&self, actor: &Actor) -> Result<()> {
        self.operation_as(&actor.name).note(Subject::default(), Act::SignedOut).await?;
        Ok(())
    }

    /// With the zone in which they read times.
    pub async fn actor_by_session(&self, key: SessionKey) -> Result<Option<(Actor, Tz)>> {
        let user = sqlx::query!(
            r#"SELECT name, role AS "role: Sql<Role>", feeds, loadgate.feeds_of(feeds) AS seen, time_zone
               FROM loadgate.users
               WHERE id = $1 AND session_epoch = $2 AND disabled_at IS NULL"#,
            key.user.0,
            key.epoch
        );
        let user = user.fetch_optional(&self.pool).await?;
        Ok(user.map(|user| {
            let actor = Actor::new(key.user, user.name, user.role.0, user.feeds.into()).seeing(user.seen.into());
            (actor, user.time_zone.parse().unwrap_or(Tz::UTC))
        }))
    }

    pub async fn actor_by_token(&self, token: &str) -> Result<Actor> {
        let found = sqlx::query_file!("sql/people/by_token.sql", Digest::of(token).to_string());
        let unknown =
            Error::Unauthenticated("The token is unknown or revoked. `loadgate token create USER` makes a new one.");
        let found = found.fetch_optional(&self.pool).await?.ok_or(unknown)?;
        if found.is_expired == Some(true) {
            return Err(Error::Unauthenticated("The token has expired. Make a new one under Account."));
        }
        if !found.is_use_noted {
            let note = sqlx::query!(
                "INSERT INTO loadgate.token_uses VALUES ($1, now()) ON CONFLICT (token_id) DO UPDATE SET at = now()",
                found.token_id
            );
            // A full disk must not stop those who only read.
            if let Err(error) = note.execute(&self.pool).await {
                tracing::warn!(%error, "a token's use could not be noted");
            }
        }
        let mut actor =
            Actor::new(UserId(found.id), found.name, found.role.0, found.feeds.into()).seeing(found.seen.into());
        actor.role_limit = Some(found.role_limit.0);
        Ok(actor)
    }

    pub async fn inbox_actor(&self) -> Result<Actor> {
        super::accounts::users::active(&self.pool, "(inbox)").await
    }

    /// The secret of a link that creates the first admin, while there are no users.
    pub async fn issue_setup_secret(&self) -> Result<Option<String>> {
        let secret = random_hex::<32>()?;
        self.operation_as(COMMAND_LINE)
            .run(async |change| {
                let insert = sqlx::query!(
                    "INSERT INTO loadgate.setup_links SELECT $1, now() + interval '1 day'
             WHERE NOT EXISTS (TABLE loadgate.people)",
                    Digest::of(&secret).to_string()
                );
                if insert.execute(change.db()).await?.rows_affected() == 0 {
                    change.discard();
                    return Ok(None);
                }
                change.note(Subject::default(), Act::SetupLinkIssued);
                Ok(Some(secret))
            })
            .await
    }

    pub async fn check_setup_secret(&self, secret: &str) -> Result<()> {
        check_setup_secret(&self.pool, secret).await
    }

    pub async fn create_first_admin(&self, secret: &str, name: &str, password: &str) -> Result<SessionKey> {
        self.check_setup_secret(secret).await?;
        let name = user_name(name)?;
        let hash = self.hash_password(password).await?;
        self.operation_as(&name)
            .run(async |change| {
                sqlx::query!("LOCK loadgate.users IN SHARE ROW EXCLUSIVE MODE").execute(change.db()).await?;
                check_setup_secret(change.db(), secret).await?;
                let admin = insert_user(change, name.clone(), Role::Admin, Some(hash), None).await?;
                Ok(SessionKey { user: admin.id, epoch: 0 })
            })
            .await
    }
}

pub(super) async fn record_sign_in(
    service: &Service,
    user: UserId,
    name: &str,
    address: IpAddr,
    issuer: Option<String>,
) -> Result<SessionKey> {
    service
        .operation_as(name)
        .run(async |change| {
            let epoch = sqlx::query_scalar!(
                "WITH expired AS (DELETE FROM loadgate.sessions WHERE expiry_date < now()) SELECT session_epoch
         FROM loadgate.users WHERE id = $1",
                user.0
            );
            let epoch = epoch.fetch_one(change.db()).await?;
            change.note(Subject::default(), Act::SignedIn { address, issuer });
            Ok(SessionKey { user, epoch })
        })
        .await
}

async fn check_setup_secret(db: impl sqlx::PgExecutor<'_>, secret: &str) -> Result<()> {
    let link = sqlx::query!(
        "SELECT expires_at FROM loadgate.setup_links
         WHERE sha256 = $1 AND expires_at > now() AND NOT EXISTS (TABLE loadgate.people)",
        Digest::of(secret).to_string()
    );
    let spent = "This set-up link has been used or has expired. Sign in, or add an admin on the server with `loadgate \
                 user add NAME --role admin --password-stdin`.";
    link.fetch_optional(db).await?.map(drop).ok_or_else(|| Error::NotFound(spent.to_owned()))
}
