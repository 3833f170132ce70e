//! The rules under the paths that 0.1.0 gave them. New code names `loadgate_core`.

pub mod domain {
    pub use loadgate_core::decide::flags::unusual_volume as volume;
    pub use loadgate_core::decide::{slot, table as decision};
    pub use loadgate_core::feed::calendar;
    pub use loadgate_core::review::diff;
    pub use loadgate_core::value::money;
    pub use loadgate_core::{access, audit as chain, feed, ids, review, value, wording};

    pub mod codes {
        pub use loadgate_core::codes::*;
        pub use loadgate_core::decide::Reason;
    }

    pub mod fingerprint {
        pub use loadgate_core::decide::fingerprint::*;
        pub use loadgate_core::decide::sameness::Content;
    }
}

pub mod limits {
    pub use loadgate_core::limits::*;

    pub fn read_environment() -> Result<(), String> {
        choose(std::env::vars_os().map(|(name, value)| [name, value].map(|text| text.to_string_lossy().into_owned())))
    }
}

pub mod propose {
    pub use loadgate_core::propose::*;
    use loadgate_core::read::{Parts, ReadError};

    /// By this machine's clock.
    pub fn propose(parts: &Parts, answers: &Answers) -> Result<Proposal, ReadError> {
        loadgate_core::propose::propose(parts, answers, chrono::Utc::now().date_naive())
    }
}
