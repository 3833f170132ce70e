//! What a server keeps in memory, because it follows from things that never change.
//!
//! No key rests on an id or a version number: after a restore, those are used again.

use std::sync::Arc;

use loadgate_core::read::Reading;
use loadgate_core::review::diff::Comparison;
use loadgate_core::{Digest, limits};

/// By all that the feed says, the bytes, and the file's name if the feed reads that.
pub(crate) type Readings = moka::future::Cache<(Digest, Digest, Option<String>), Arc<Reading>>;

pub(crate) fn readings() -> Readings {
    let weight = |_: &_, reading: &Arc<Reading>| reading.kilobytes().try_into().unwrap_or(u32::MAX);
    Readings::builder().max_capacity(limits::REMEMBERED_READING_KILOBYTES).weigher(weight).build()
}

/// By what the old loads and the new hold, and when they came.
pub(crate) type Comparisons = moka::future::Cache<Digest, Arc<Comparison>>;

pub(crate) fn comparisons() -> Comparisons {
    let weight = |_: &_, comparison: &Arc<Comparison>| comparison.kilobytes().try_into().unwrap_or(u32::MAX);
    Comparisons::builder()
        .max_capacity(limits::CACHED_DIFF_KILOBYTES)
        .weigher(weight)
        .eviction_policy(moka::policy::EvictionPolicy::lru())
        .build()
}
