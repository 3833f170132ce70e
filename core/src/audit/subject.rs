//! What an event touched.

use serde::{Deserialize, Serialize};

use crate::{ArrivalId, LoadId, ReviewId};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Subject {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub feed: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vendor: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arrival_id: Option<ArrivalId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub load_id: Option<LoadId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub review_id: Option<ReviewId>,
}

impl Subject {
    pub fn feed(name: &str) -> Self {
        Self { feed: Some(name.to_owned()), ..Self::default() }
    }
}
