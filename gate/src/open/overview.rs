//! What needs a person on all days, for Home. Where that takes long to work out, Home shows the last result meanwhile.

use std::sync::Arc;
use std::time::{Duration, Instant};

use loadgate_core::assure::item::{OpenItem, OpenKind};
use loadgate_core::{Actor, Permission, Scope};
use tokio::sync::{Mutex, RwLock};

use super::items::Wanted;
use crate::{Result, Service};

/// So long Home waits for a first result, and for a new one if the last came as quickly.
const PATIENCE: Duration = Duration::from_secs(2);
const QUICK: Duration = Duration::from_millis(500);
/// A slow one rests this many times as long as it took.
const REST: u32 = 20;
/// A short list is always worked out afresh: one item more or less matters there.
const FEW: usize = 100;
const KEPT_SCOPES: u64 = 32;

#[derive(Clone)]
struct Overview {
    items: Arc<Vec<OpenItem>>,
    made_at: Instant,
    took: Duration,
}

#[derive(Default)]
pub(crate) struct Latest {
    overview: RwLock<Option<Overview>>,
    turn: Arc<Mutex<()>>,
}

/// By the feeds that are seen.
pub(crate) type Overviews = moka::future::Cache<Option<Vec<String>>, Arc<Latest>>;

pub(crate) fn overviews() -> Overviews {
    Overviews::new(KEPT_SCOPES)
}

impl Service {
    /// The most money first; `None` until there is a result.
    pub async fn items_for_a_person(&self, actor: &Actor) -> Result<Option<Arc<Vec<OpenItem>>>> {
        let scope = actor.require(Permission::Read)?;
        let latest = self.overviews.get_with(scope.names().map(<[_]>::to_vec), async { Arc::default() }).await;
        let slow = latest.overview.read().await.clone().filter(|last| last.took > QUICK && last.items.len() > FEW);
        let turn = match &slow {
            Some(last) if last.made_at.elapsed() < last.took * REST => None,
            Some(_) => latest.turn.clone().try_lock_owned().ok(),
            None => tokio::time::timeout(PATIENCE, latest.turn.clone().lock_owned()).await.ok(),
        };
        let Some(turn) = turn else { return Ok(slow.map(|last| last.items)) };
        let service = self.clone();
        let work = tokio::spawn(async move {
            let began = Instant::now();
            let items = Arc::new(service.work_out_overview(&scope).await?);
            let overview = Overview { items: items.clone(), made_at: Instant::now(), took: began.elapsed() };
            *latest.overview.write().await = Some(overview);
            drop(turn);
            Result::<_>::Ok(items)
        });
        match slow {
            Some(last) => Ok(Some(last.items)),
            None => tokio::time::timeout(PATIENCE, work).await.ok().transpose()?.transpose(),
        }
    }

    async fn work_out_overview(&self, scope: &Scope) -> Result<Vec<OpenItem>> {
        let kinds = OpenKind::for_a_person();
        self.visible_items(scope, None, Wanted { kinds: Some(&kinds), ..Wanted::default() }).await
    }
}
