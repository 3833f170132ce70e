//! The planner's statistics. Autovacuum renews them within minutes, but the next file may come in a second.

use sqlx::PgPool;

/// Fewer change no plan.
const FEWEST_LOADS: usize = 100;

/// A plan that was made for a small manifest reads all of it for each slot, and is kept until this is done.
pub async fn after_adding(pool: &PgPool, loads: usize) -> sqlx::Result<()> {
    if loads < FEWEST_LOADS {
        return Ok(());
    }
    let known = sqlx::query_scalar!("SELECT reltuples FROM pg_class WHERE oid = 'loadgate.loads'::regclass");
    if known.fetch_one(pool).await? < 10.0 * loads as f32 {
        sqlx::raw_sql("ANALYZE (SKIP_LOCKED) loadgate.loads, loadgate.slots").execute(pool).await?;
    }
    Ok(())
}
