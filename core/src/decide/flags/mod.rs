//! The reasons for a decision, and among them the flags: reasons to hold a load that could count.
//!
//! A flag's file has its `TITLE`, its `Facts`, and `raise`, which gives its sentence.

pub mod adjusted;
mod candidate;
pub mod doubtful;
pub mod key_seen;
pub mod manual_upload;
pub mod overlaps;
pub mod period_closed;
pub mod repeated_rows;
pub mod slot_moved;
pub mod suspect_replay;
pub mod unusual_volume;
pub mod with_correction;

pub use candidate::{Candidate, OtherLoad};
use serde::{Deserialize, Serialize};

use crate::LoadId;
use crate::codes::code;

macro_rules! reasons {
    ($($earlier:ident),*; $($flag:ident: $file:ident,)*) => {
        code!(
            /// In the order of the decision table: where several apply, the least wins.
            Reason, "SCREAMING_SNAKE_CASE" { $($earlier,)* $($flag,)* FirstValid, #[serde(other)] Unknown }
        );

        /// What is known of one load. Facts that are left out raise no flag.
        #[derive(Default)]
        pub struct FlagFacts { $(pub $file: $file::Facts,)* }

        /// In the order of the decision table.
        pub fn raise(load: &Candidate<'_>, facts: &FlagFacts) -> Vec<Flag> {
            let raised = [$((Reason::$flag, $file::raise(load, &facts.$file))),*].into_iter();
            raised.filter_map(|(flag, said)| said.map(|(load_id, message)| Flag { flag, load_id, message })).collect()
        }

        impl Flag {
            pub fn title(&self) -> &'static str {
                match self.flag { $(Reason::$flag => $file::TITLE,)* _ => "Check this" }
            }
        }
    };
}

reasons! {
    CardNumbers, Unreadable, MissingColumn, BadValue, Empty, ControlMismatch, MixedSlots, UnknownVendor, DateMismatch, KeyMissing,
    KeyRepeated, SameContent, RejectedBefore, OlderFile, Contained, Adds, Carried, RowsChanged,
    ContentDiffers, Reverts, Reopened, Adjustment;
    PeriodClosed: period_closed,
    SlotMoved: slot_moved,
    Overlaps: overlaps,
    SuspectReplay: suspect_replay,
    KeySeen: key_seen,
    Adjusted: adjusted,
    RepeatedRows: repeated_rows,
    Doubtful: doubtful,
    WithCorrection: with_correction,
    ManualUpload: manual_upload,
    UnusualVolume: unusual_volume,
}

impl Reason {
    /// The flags which say that the other load may hold the same money.
    pub const REPEATS: [Self; 5] =
        [Self::SlotMoved, Self::Overlaps, Self::SuspectReplay, Self::KeySeen, Self::Adjusted];
}

/// A reason to hold a load.
#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Flag {
    pub flag: Reason,
    /// The other load that raises it.
    pub load_id: Option<LoadId>,
    pub message: String,
}
