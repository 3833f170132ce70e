//! Random secrets and password hashes.

use argon2::Argon2;
use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use loadgate_core::limits;

use crate::{Error, Result, Service, invalid};

pub(crate) fn random_hex<const BYTES: usize>() -> Result<String> {
    let mut bytes = [0; BYTES];
    getrandom::fill(&mut bytes).map_err(|error| Error::internal(error.to_string()))?;
    Ok(hex::encode(bytes))
}

pub(super) fn check_password(password: &str) -> Result<()> {
    if password.chars().count() < limits::PASSWORD_MIN_CHARS {
        return Err(invalid!("The password needs at least {} characters.", limits::PASSWORD_MIN_CHARS));
    }
    Ok(())
}

impl Service {
    pub(super) async fn hash_password(&self, password: &str) -> Result<String> {
        check_password(password)?;
        let password = password.to_owned();
        let hash = self.with_argon2(move |argon2| argon2.hash_password(password.as_bytes())).await?;
        hash.map(|hash| hash.to_string()).map_err(|error| Error::internal(error.to_string()))
    }

    /// Takes as long without a hash as with one, so that timing does not tell which names exist.
    pub(super) async fn password_matches(&self, password: &str, hash: Option<String>) -> Result<bool> {
        let password = password.to_owned();
        self.with_argon2(move |argon2| match hash.and_then(|hash| PasswordHash::new(&hash).ok()) {
            Some(hash) => argon2.verify_password(password.as_bytes(), &hash).is_ok(),
            None => {
                let _ = std::hint::black_box(argon2.hash_password(password.as_bytes()));
                false
            }
        })
        .await
    }

    async fn with_argon2<T: Send + 'static>(&self, work: impl FnOnce(Argon2<'_>) -> T + Send + 'static) -> Result<T> {
        let turn = self.password_hashes.clone().acquire_owned().await.map_err(Error::internal)?;
        let task = tokio::task::spawn_blocking(move || {
            let _turn = turn;
            work(Argon2::default())
        });
        Ok(task.await?)
    }
}
