//! What a person has said of something.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
#[schema(as = ReviewComment)]
pub struct Comment {
    pub user: String,
    pub comment: String,
    pub at: DateTime<Utc>,
}
