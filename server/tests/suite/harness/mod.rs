//! A running Loadgate with one feed, and the people around it.

mod cluster;
pub mod gnupg;
mod invariants;
pub mod items;
mod process;
pub mod python;
mod receiver;
pub mod s3;
pub mod sshd;
pub mod ties;
mod user;

pub use cluster::Cluster;
use loadgate_core::access::Role;
use loadgate_gate::Service;
pub use process::Server;
pub use receiver::Receiver;
use sqlx::postgres::PgConnectOptions;
use sqlx::{AssertSqlSafe, ConnectOptions, PgPool, Row};
use tokio::net::TcpListener;
pub use user::{Answer, Ran, User, loadgate};

pub const PASSWORD: &str = "correct horse battery";

pub struct Gate {
    pub url: String,
    pub service: Service,
    pub pipeline: User,
    pub reviewer: User,
    pub engineer: User,
    pub database: PgConnectOptions,
    pub cluster: &'static Cluster,
    reader_cookie: tokio::sync::OnceCell<String>,
}

/// Runs a test against its own database, then verifies it: independently, and as `loadgate verify` does.
pub fn with_feed(feed: &str, test: impl AsyncFnOnce(&Gate)) {
    tampering_with(feed, async |gate| {
        test(gate).await;
        invariants::verify(gate.pool()).await;
        let verified = gate.service.verify(Default::default(), &[], &|_, _, _| ()).await.unwrap();
        assert!(verified.ok, "{:#?}", verified.findings);
    });
}

/// For a test that leaves its database broken.
pub fn tampering_with(feed: &str, test: impl AsyncFnOnce(&Gate)) {
    on_database(Cluster::migrated_database, async |gate| {
        gate.apply(feed).await;
        test(gate).await;
    });
}

/// `prepare` gets the database while it is empty.
pub fn starting_from(prepare: impl AsyncFnOnce(&PgConnectOptions), test: impl AsyncFnOnce(&Gate)) {
    let prepared = async |cluster: &Cluster| {
        let database = cluster.new_database().await;
        prepare(&database).await;
        database
    };
    on_database(prepared, test);
}

fn on_database(database: impl AsyncFnOnce(&Cluster) -> PgConnectOptions, test: impl AsyncFnOnce(&Gate)) {
    let cluster = Cluster::shared();
    loadgate_core::isolation::with_program(env!("CARGO_BIN_EXE_loadgate").into());
    let folder = tempfile::tempdir().unwrap();
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let database = database(cluster).await;
        let service = Service::new(loadgate_gate::db::open(database.clone()).await.unwrap());
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let site = loadgate::http::Site::new(&url, &[], None).unwrap();
        tokio::spawn(loadgate::http::serve(service.clone(), site, listener, std::future::pending()));
        let http = reqwest::Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none()).build().unwrap();
        let nobody = User { url: url.clone(), token: String::new(), folder: folder.path().to_owned(), http };
        let gate = Gate {
            pipeline: enrol(&service, &nobody, "pipeline", Role::Pipeline).await,
            reviewer: enrol(&service, &nobody, "reviewer", Role::Reviewer).await,
            engineer: enrol(&service, &nobody, "engineer", Role::Engineer).await,
            cluster,
            reader_cookie: Default::default(),
            url,
            service,
            database,
        };
        test(&gate).await;
        cluster.remove(&gate.database).await;
    });
}

pub async fn eventually(what: &str, holds: impl AsyncFn() -> bool) {
    for _ in 0..1_200 {
        if holds().await {
            return;
        }
        tokio::time::sleep(std::time::Duration::from_millis(100)).await;
    }
    panic!("never: {what}");
}

/// Each entry's text, by its name.
pub fn unzipped(zip: Vec<u8>) -> std::collections::BTreeMap<String, String> {
    let mut zip = zip::ZipArchive::new(std::io::Cursor::new(zip)).unwrap();
    let count = zip.len();
    let entry = |place| {
        let file = zip.by_index(place).unwrap();
        (file.name().unwrap().into_owned(), std::io::read_to_string(file).unwrap())
    };
    (0..count).map(entry).collect()
}

pub fn url_of(database: &PgConnectOptions) -> String {
    let socket = database.get_socket().unwrap().display();
    format!("postgresql:///{}?host={socket}&user={}", database.get_database().unwrap(), database.get_username())
}

async fn enrol(service: &Service, like: &User, name: &str, role: Role) -> User {
    if service.accounts().users().await.unwrap().iter().all(|user| user.name != name) {
        service.accounts().add_user(name, role, None, None).await.unwrap();
    }
    User { token: service.accounts().create_token(name).await.unwrap(), ..like.clone() }
}

impl Gate {
    pub fn pool(&self) -> &PgPool {
        self.service.pool()
    }

    pub async fn user(&self, name: &str, role: Role) -> User {
        enrol(&self.service, &self.pipeline, name, role).await
    }

    pub async fn apply(&self, feed: &str) {
        let applied = self.engineer.apply(feed).await;
        assert_eq!(applied.status, 200, "{}", applied.text);
    }

    /// Sends a file as the pipeline, and says how it fared.
    pub async fn send(&self, file: impl AsRef<[u8]>) -> String {
        self.pipeline.send(file).await.outcome()
    }

    /// Sends a file that will be held, and decides its review.
    pub async fn send_and(&self, how: &str, file: impl AsRef<[u8]>) {
        let decided = self.reviewer.decide(self.pipeline.send(file).await.review_id(), how).await;
        assert_eq!(decided.status, 200, "{}", decided.text);
    }

    /// The answer as `psql -At` prints it.
    pub async fn sql(&self, query: &str) -> String {
        let rows = sqlx::raw_sql(AssertSqlSafe(query)).fetch_all(self.pool()).await.unwrap();
        let line = |row: &sqlx::postgres::PgRow| {
            let cells = (0..row.len()).map(|index| row.get_unchecked::<Option<&str>, _>(index).unwrap_or_default());
            cells.collect::<Vec<_>>().join("|")
        };
        rows.iter().map(line).collect::<Vec<_>>().join("\n")
    }

    /// As a superuser, past every trigger.
    pub async fn tamper(&self, statements: &str) {
        let superuser = self.cluster.superuser.clone().database(self.database.get_database().unwrap());
        let script = format!("SET session_replication_role = replica; {statements}");
        sqlx::raw_sql(AssertSqlSafe(script)).execute(&mut superuser.connect().await.unwrap()).await.unwrap();
    }

    /// Stops the database's clock, which is the only one, at a time in the future.
    pub async fn set_clock(&self, at: &str) {
        self.sql(&format!(
            "CREATE OR REPLACE FUNCTION loadgate.clock() RETURNS timestamptz LANGUAGE sql RETURN timestamptz '{at}'"
        ))
        .await;
    }

    /// Works the last changes in, as a server would, and holds what is kept against a fresh calculation.
    pub async fn keep_days(&self) {
        self.service.keep_days().await.unwrap();
        let wrong = "SELECT name FROM loadgate.feeds WHERE loadgate.kept_days_differ(id, '2026-04-01', '2026-06-30')";
        assert_eq!(self.sql(wrong).await, "", "the days that are kept for these feeds are wrong");
    }

    /// Sweeps, and gives each open alert's kind and count.
    pub async fn alerts(&self) -> String {
        self.service.sweep(&Default::default()).await.unwrap();
        self.sql("SELECT kind || ' ' || count FROM loadgate.alerts WHERE ended_at IS NULL ORDER BY kind")
            .await
            .replace('\n', ", ")
    }

    pub async fn open_reviews(&self) -> Vec<i64> {
        sqlx::query_scalar("SELECT id FROM loadgate.reviews WHERE state = 'OPEN' ORDER BY id")
            .fetch_all(self.pool())
            .await
            .unwrap()
    }

    pub async fn counted_total(&self) -> String {
        self.sql("SELECT sum(amount) FROM reporting.vendor_settlement").await
    }

    pub fn database_url(&self) -> String {
        url_of(&self.database)
    }

    /// A command that goes to the database itself.
    pub async fn admin(&self, line: &str, stdin: &str) -> Ran {
        Ran::of(loadgate(line).env("DATABASE_URL", self.database_url()), stdin).await
    }

    pub async fn post_sign_in(&self, name: &str, password: &str, next: &str) -> reqwest::Response {
        let form = serde_urlencoded::to_string([("name", name), ("password", password), ("next", next)]).unwrap();
        self.form("/sign-in", "", &form).send().await.unwrap()
    }

    /// Returns the session's cookie.
    pub async fn sign_in(&self, name: &str) -> String {
        self.service.accounts().set_password(name, PASSWORD).await.unwrap();
        let response = self.post_sign_in(name, PASSWORD, "").await;
        response.headers()["set-cookie"].to_str().unwrap().split(';').next().unwrap().to_owned()
    }

    pub async fn reader_cookie(&self) -> &str {
        self.reader_cookie
            .get_or_init(|| async {
                self.user("reader", Role::Reviewer).await;
                self.sign_in("reader").await
            })
            .await
    }

    /// A page's words, as a reviewer sees them.
    pub async fn words_of(&self, path: &str) -> String {
        self.words_with(self.reader_cookie().await, path).await
    }

    pub async fn words_for(&self, user: &str, path: &str) -> String {
        self.words_with(&self.sign_in(user).await, path).await
    }

    async fn words_with(&self, cookie: &str, path: &str) -> String {
        let page = Answer::to(self.page(path, cookie)).await;
        assert_eq!(page.status, 200, "{path}: {}", page.text);
        let body = page.text.split_once("</head>").map_or(&*page.text, |(_, body)| body);
        let texts = body.split('<').filter_map(|piece| Some(piece.split_once('>')?.1));
        texts.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
    }

    pub async fn assert_page(&self, path: &str, words: &str) {
        let page = self.words_of(path).await;
        assert!(page.contains(words), "{path} lacks {words:?}: {page}");
    }

    /// The exit status of `check`, with these options.
    pub async fn check(&self, date: &str, options: &str) -> i32 {
        self.pipeline.run(&format!("check vendor_settlement --date {date} {options}")).await.exit
    }

    pub fn page(&self, path: &str, cookie: &str) -> reqwest::RequestBuilder {
        self.pipeline.http.get(format!("{}{path}", self.url)).header("cookie", cookie)
    }

    pub fn form(&self, path: &str, cookie: &str, body: &str) -> reqwest::RequestBuilder {
        let request = self.pipeline.http.post(format!("{}{path}", self.url)).header("cookie", cookie);
        request.header("content-type", "application/x-www-form-urlencoded").body(body.to_owned())
    }
}
