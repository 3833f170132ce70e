//! One private PostgreSQL for the tests that are running, and a database for each.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, Weak, mpsc};
use std::thread::JoinHandle;

use loadgate::db::private::{PrivatePostgres, Sharing};
use sqlx::postgres::PgConnectOptions;
use sqlx::{AssertSqlSafe, ConnectOptions};

pub struct Cluster {
    pub superuser: PgConnectOptions,
    keeper: Option<(mpsc::Sender<()>, JoinHandle<()>)>,
}

impl Cluster {
    pub fn shared() -> Arc<Self> {
        static RUNNING: Mutex<Weak<Cluster>> = Mutex::new(Weak::new());
        let mut running = RUNNING.lock().unwrap();
        let cluster = running.upgrade().unwrap_or_else(|| Arc::new(Self::start()));
        *running = Arc::downgrade(&cluster);
        cluster
    }

    /// On a thread of its own: PostgreSQL stops with the thread that started it.
    fn start() -> Self {
        let ((started, options), (stop, stopped)) = (mpsc::channel(), mpsc::channel());
        let keeper = std::thread::spawn(move || {
            let folder = tempfile::tempdir().unwrap();
            let postgres = PrivatePostgres::start(folder.path(), Sharing::Own).unwrap();
            started.send(postgres.options()).unwrap();
            stopped.recv().unwrap();
        });
        Self { superuser: options.recv().unwrap(), keeper: Some((stop, keeper)) }
    }

    /// Owned by a role that has no other right.
    pub async fn new_database(&self) -> PgConnectOptions {
        let name = self.new_role().await;
        self.run(format!("CREATE DATABASE {name} OWNER {name}")).await;
        self.superuser.clone().username(&name).database(&name)
    }

    pub async fn new_role(&self) -> String {
        static NEXT: AtomicU32 = AtomicU32::new(0);
        let name = format!("test_{}", NEXT.fetch_add(1, Ordering::Relaxed));
        self.run(format!("CREATE ROLE {name} LOGIN")).await;
        name
    }

    async fn run(&self, statement: String) {
        sqlx::raw_sql(AssertSqlSafe(statement)).execute(&mut self.superuser.connect().await.unwrap()).await.unwrap();
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        let (stop, keeper) = self.keeper.take().unwrap();
        stop.send(()).unwrap();
        keeper.join().unwrap();
    }
}
