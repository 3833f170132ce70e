//! One PostgreSQL for all tests of a run, and a database for each.

use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{LazyLock, mpsc};

use loadgate_gate::db::private::{PrivatePostgres, Sharing};
use sqlx::postgres::PgConnectOptions;
use sqlx::{AssertSqlSafe, ConnectOptions};

/// It owns the migrated databases, and has no other right.
const OWNER: &str = "owner";
const TEMPLATE: &str = "migrated";

pub struct Cluster {
    pub superuser: PgConnectOptions,
}

impl Cluster {
    pub fn shared() -> &'static Self {
        static RUNNING: LazyLock<Cluster> = LazyLock::new(Cluster::start);
        &RUNNING
    }

    /// On a thread that lasts as long as the process: PostgreSQL stops with the thread that started it.
    fn start() -> Self {
        let (started, cluster) = mpsc::channel();
        std::thread::spawn(move || {
            let folder = tempfile::tempdir().unwrap();
            let postgres = PrivatePostgres::start(folder.path(), Sharing::Own).unwrap();
            let cluster = Self { superuser: postgres.options() };
            // Nothing is dropped when the tests end, but this pipe closes.
            let mut sweeper = Command::new("sh");
            sweeper.args(["-c", r#"read -r _; sleep 2; rm -rf "$@""#, "sweeper"]).arg(folder.path());
            sweeper.arg(cluster.superuser.get_socket().unwrap());
            let mut sweeper =
                sweeper.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
            let _pipe = sweeper.stdin.take();
            tokio::runtime::Runtime::new().unwrap().block_on(cluster.prepare());
            started.send(cluster).unwrap();
            sweeper.wait().unwrap();
        });
        cluster.recv().unwrap()
    }

    async fn prepare(&self) {
        // Tests that crash PostgreSQL start their own, which keeps these on.
        self.run("ALTER SYSTEM SET fsync = off").await;
        self.run("ALTER SYSTEM SET full_page_writes = off").await;
        self.run("SELECT pg_reload_conf()").await;
        self.run(&format!("CREATE ROLE {OWNER} LOGIN")).await;
        self.run(&format!("CREATE DATABASE {TEMPLATE} OWNER {OWNER}")).await;
        loadgate_gate::db::open(self.superuser.clone().username(OWNER).database(TEMPLATE)).await.unwrap().close().await;
    }

    pub async fn migrated_database(&self) -> PgConnectOptions {
        let name = new_name();
        self.run(&format!("CREATE DATABASE {name} OWNER {OWNER} TEMPLATE {TEMPLATE}")).await;
        self.superuser.clone().username(OWNER).database(&name)
    }

    /// Empty, and owned by a role of its own.
    pub async fn new_database(&self) -> PgConnectOptions {
        let name = self.new_role().await;
        self.run(&format!("CREATE DATABASE {name} OWNER {name}")).await;
        self.superuser.clone().username(&name).database(&name)
    }

    pub async fn new_role(&self) -> String {
        let name = new_name();
        self.run(&format!("CREATE ROLE {name} LOGIN")).await;
        name
    }

    pub async fn remove(&self, database: &PgConnectOptions) {
        self.run(&format!("DROP DATABASE {} WITH (FORCE)", database.get_database().unwrap())).await;
    }

    async fn run(&self, statement: &str) {
        sqlx::raw_sql(AssertSqlSafe(statement)).execute(&mut self.superuser.connect().await.unwrap()).await.unwrap();
    }
}

fn new_name() -> String {
    static NEXT: AtomicU32 = AtomicU32::new(0);
    format!("test_{}", NEXT.fetch_add(1, Ordering::Relaxed))
}
