//! Lists come in pages, by id, so that new items never shift or repeat old ones.

use loadgate_core::limits;
use serde::{Deserialize, Serialize};

use crate::{Result, invalid};

#[derive(Clone, Copy, Debug, Default, Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Paging {
    pub limit: Option<i64>,
    /// The `next` of the previous page.
    pub after: Option<i64>,
}

#[derive(Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Page<T> {
    pub items: Vec<T>,
    pub next: Option<i64>,
}

impl Paging {
    /// One more than a page holds, to learn whether another follows.
    pub(crate) fn fetch_limit(self) -> Result<i64> {
        match self.limit.unwrap_or(limits::PAGE_ITEMS) {
            limit @ 1.. => Ok(limit.min(limits::MAX_PAGE_ITEMS) + 1),
            _ => Err(invalid!("`limit` runs from 1 to {}.", limits::MAX_PAGE_ITEMS)),
        }
    }

    pub(crate) fn page<T>(self, mut items: Vec<T>, id: impl Fn(&T) -> i64) -> Result<Page<T>> {
        let has_more = items.len() as i64 == self.fetch_limit()?;
        let next = if has_more { items.pop().and(items.last().map(id)) } else { None };
        Ok(Page { items, next })
    }
}

impl<T> Page<T> {
    pub fn whole(items: Vec<T>) -> Self {
        Self { items, next: None }
    }
}
