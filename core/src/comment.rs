//! What a person has said of something.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
#[schema(as = ReviewComment)]
pub struct Comment {
    pub user: String,
    pub comment: String,
    pub at: DateTime<Utc>,
    /// If it is that of an answer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub answer_id: Option<i64>,
}
