//! The fixed words that the API, the manifest and the audit trail share.

/// An enum that is spelled the same in JSON, SQL, URLs and on the command line. One that later releases will add to
/// ends in `Unknown`, which is what a client makes of their codes.
#[macro_export]
macro_rules! code {
    // utoipa would overlook the case if it were matched as a `literal`.
    ($(#[$doc:meta])* $name:ident, $case:tt { $($(#[$variant_doc:meta])* $variant:ident),* $(,)? }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize, utoipa::ToSchema)]
        #[derive(strum::Display, strum::EnumString, strum::IntoStaticStr, strum::VariantArray)]
        $(#[$doc])*
        #[serde(rename_all = $case)]
        #[strum(serialize_all = $case)]
        pub enum $name { $($(#[$variant_doc])* $variant),* }

        impl $name {
            pub const ALL: &[Self] = <Self as strum::VariantArray>::VARIANTS;

            pub fn as_str(self) -> &'static str {
                self.into()
            }
        }
    };
}
pub use code;

code!(Status, "SCREAMING_SNAKE_CASE" {
    Accepted,
    DuplicateRetry,
    CorrectionPending,
    Quarantined,
    Rejected,
    Superseded,
    Withdrawn,
});

code!(
    /// Of several, the greatest stands for all.
    KeyStatus, "SCREAMING_SNAKE_CASE" { None, Present, Partial, Waived, Missing }
);

code!(Origin, "snake_case" { Upload, Api, Inbox, Backfill, #[serde(other)] Unknown });

code!(ReviewKind, "SCREAMING_SNAKE_CASE" { Correction, Withdrawal, PeriodReopening, Adjustment, FeedChange, Answer, Archiving, Erasure,
    #[serde(other)] Unknown });

code!(ReviewState, "SCREAMING_SNAKE_CASE" { Open, Approved, Rejected, Lapsed });

code!(
    /// Whether some content counts now. Of several, the greatest stands for all.
    Standing, "SCREAMING_SNAKE_CASE" { Counted, AwaitingReview, NotCounted }
);

impl Standing {
    pub fn words(self) -> &'static str {
        match self {
            Self::Counted => "counts",
            Self::AwaitingReview => "awaits review",
            Self::NotCounted => "does not count",
        }
    }
}

impl Status {
    /// Duplicates and quarantined loads keep their bytes, but no rows.
    pub fn stores_rows(self) -> bool {
        !matches!(self, Self::DuplicateRetry | Self::Quarantined)
    }
}

code!(ExportFormat, "snake_case" { Csv, Jsonl, Xlsx });
