//! What the stages of a verification share.

use loadgate_core::audit::verification::Finding;
use sqlx::{Connection as _, PgConnection};

use crate::{Error, Result};

/// The stage under way, how much of it is done, and how much there is.
pub type Progress<'a> = &'a (dyn Fn(&'static str, u64, u64) + Sync);

/// Tampering can make a query fail. That is a finding, and the other checks go on.
pub(super) async fn guarded<F>(db: &mut PgConnection, what: &str, check: F) -> Result<Vec<Finding>>
where
    F: AsyncFnOnce(&mut PgConnection) -> Result<Vec<Finding>>,
{
    let mut savepoint = db.begin().await?;
    let outcome = check(&mut savepoint).await;
    savepoint.rollback().await?;
    match outcome {
        Err(Error::Database(sqlx::Error::Database(cause))) => {
            Ok(vec![Finding::general(format!("{what} could not be checked: {cause}."))])
        }
        other => other,
    }
}
