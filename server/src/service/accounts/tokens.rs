//! Tokens, with which programs act as a user.

use chrono::{DateTime, Utc};
use loadgate_core::{Act, Digest, Role, Subject};
use serde::Serialize;

use super::Accounts;
use crate::service::secrets::random_hex;
use crate::service::{Result, conflict, not_found};

#[derive(Debug, Serialize)]
pub struct Token {
    pub id: i64,
    pub user: String,
    pub created_at: DateTime<Utc>,
    pub revoked_at: Option<DateTime<Utc>>,
}

impl Accounts<'_> {
    pub async fn create_token(&self, user: &str) -> Result<String> {
        let user = self.active_user(user).await?;
        if self.operator.is_some_and(|actor| actor.id != user.id && user.role != Role::Pipeline) {
            return Err(conflict!(
                "A token would let you act as {}. Make tokens only for yourself and for pipelines.",
                user.name
            ));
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
        change.note(Subject::default(), Act::TokenCreated { token_id: id, user: user.name });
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
            return Err(not_found!("No active token matches. `loadgate token list` shows their ids."));
        }
        for token in &revoked {
            change.note(
                Subject::default(),
                Act::TokenRevoked { token_id: token.id, user: token.name.clone(), revoked: true },
            );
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
}
