//! Tokens, with which programs act as a user.

use chrono::{DateTime, Utc};
use loadgate_core::access::Actor;
use loadgate_core::{Act, Digest, Role, Subject, limits, listed};
use serde::Serialize;

use super::Accounts;
use crate::people::secrets::random_hex;
use crate::{Result, Service, conflict, invalid, not_found};

#[derive(Debug, Serialize)]
pub struct Token {
    pub id: i64,
    pub user: String,
    pub created_at: DateTime<Utc>,
    pub revoked_at: Option<DateTime<Utc>>,
    pub expires_at: Option<DateTime<Utc>>,
    /// To the minute.
    pub last_used_at: Option<DateTime<Utc>>,
    /// If someone else made it: the role beyond which it never goes.
    pub role_limit: Option<String>,
}

impl Token {
    /// `moment` spells a time.
    pub fn words(&self, moment: impl Fn(DateTime<Utc>) -> String) -> String {
        let is_expired = self.expires_at.is_some_and(|at| at <= Utc::now());
        let facts = [
            Some(format!("created {}", moment(self.created_at))),
            self.revoked_at.map(|_| "revoked".to_owned()),
            self.expires_at.map(|at| format!("{} {}", if is_expired { "expired" } else { "expires" }, moment(at))),
            Some(self.last_used_at.map_or("no use recorded".to_owned(), |at| format!("last used {}", moment(at)))),
            self.role_limit.as_ref().map(|role| format!("at most {role}")),
        ];
        listed(facts.into_iter().flatten())
    }
}

impl Service {
    fn own_account<'a>(&'a self, actor: &'a Actor) -> Accounts<'a> {
        Accounts { service: self, operator: Some(actor) }
    }

    pub async fn create_own_token(&self, actor: &Actor, days: Option<u16>) -> Result<String> {
        self.own_account(actor).create_token_for_days(&actor.name, days).await
    }

    /// Those that are not revoked.
    pub async fn own_tokens(&self, actor: &Actor) -> Result<Vec<Token>> {
        self.own_account(actor).tokens_of(&actor.name).await
    }

    pub async fn revoke_own_token(&self, actor: &Actor, id: i64) -> Result<()> {
        if self.own_tokens(actor).await?.iter().all(|token| token.id != id) {
            return Err(conflict!("You have no token {id} in force."));
        }
        self.own_account(actor).revoke_tokens(&id.to_string()).await.map(drop)
    }
}

impl Accounts<'_> {
    pub async fn create_token(&self, user: &str) -> Result<String> {
        self.create_token_for_days(user, None).await
    }

    /// Without `days` it never expires.
    pub async fn create_token_for_days(&self, user: &str, days: Option<u16>) -> Result<String> {
        if days.is_some_and(|days| !(1..=limits::TOKEN_DAYS).contains(&days)) {
            return Err(invalid!("A token lasts from 1 to {} days, or for ever.", limits::TOKEN_DAYS));
        }
        let user = self.active_user(user).await?;
        if self.operator.is_some_and(|actor| actor.id != user.id && !user.role.is_a_programs()) {
            return Err(conflict!(
                "A token would let you act as {}. Make tokens only for yourself and for pipelines and deployers.",
                user.name
            ));
        }
        let token = format!("lg_{}", random_hex::<32>()?);
        let sha256 = Digest::of(&token);
        self.operation()
            .run(async |change| {
                let role_limit = self.operator.is_none_or(|actor| actor.id != user.id).then_some(user.role);
                let insert = sqlx::query!(
                    "INSERT INTO loadgate.tokens (user_id, sha256, expires_at, role_limit)
             VALUES ($1, $2, now() + make_interval(days => $3), $4) RETURNING id, expires_at",
                    user.id.0,
                    sha256.as_str(),
                    days.map(i32::from),
                    role_limit.map(Role::as_str)
                );
                let made = insert.fetch_one(change.db()).await?;
                change.note(
                    Subject::default(),
                    Act::TokenCreated { token_id: made.id, user: user.name, expires_at: made.expires_at, role_limit },
                );
                Ok(token)
            })
            .await
    }

    /// `which` is a token's id, the token itself, or a user's name for all of theirs. Returns the ids.
    pub async fn revoke_tokens(&self, which: &str) -> Result<Vec<i64>> {
        let sha256 = Digest::of(which);
        self.operation()
            .run(async |change| {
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
                    return Err(not_found!("No active token matches. `loadgate token list` shows their ids."));
                }
                for token in &revoked {
                    change.note(
                        Subject::default(),
                        Act::TokenRevoked { token_id: token.id, user: token.name.clone(), revoked: true },
                    );
                }
                Ok(revoked.into_iter().map(|token| token.id).collect())
            })
            .await
    }

    /// For a copy, which the original's programs and browsers must not get into.
    pub async fn end_all_tokens_and_sessions(&self) -> Result<()> {
        sqlx::query!("DELETE FROM loadgate.sessions").execute(&self.service.pool).await?;
        for token in self.tokens().await?.iter().filter(|token| token.revoked_at.is_none()) {
            self.revoke_tokens(&token.id.to_string()).await?;
        }
        Ok(())
    }

    /// Those that are not revoked.
    pub async fn tokens_of(&self, user: &str) -> Result<Vec<Token>> {
        Ok(self.tokens().await?.into_iter().filter(|token| token.user == user && token.revoked_at.is_none()).collect())
    }

    pub async fn tokens(&self) -> Result<Vec<Token>> {
        let tokens = sqlx::query_as!(
            Token,
            "SELECT token.id, owner.name AS user, token.created_at, revoked_at, expires_at, role_limit,
                    (SELECT at FROM loadgate.token_uses WHERE token_id = token.id) AS last_used_at
             FROM loadgate.tokens token JOIN loadgate.users owner ON owner.id = token.user_id ORDER BY token.id"
        );
        Ok(tokens.fetch_all(&self.service.pool).await?)
    }
}
