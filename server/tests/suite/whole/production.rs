//! Starting, upgrading, and TLS to PostgreSQL. The browser tests put nginx in front.

use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::process::Stdio;

use loadgate_fixtures::files::*;
use tokio::process::Command;

use crate::harness::{Cluster, Ran, Server, eventually, loadgate, tampering_with, url_of, with_feed};

#[tokio::test]
async fn servers_that_start_together_migrate_once() {
    let cluster = Cluster::shared();
    let url = url_of(&cluster.new_database().await);
    let migrate = async |_| Ran::of(loadgate("migrate").env("DATABASE_URL", &url), "").await;
    for ran in futures_util::future::join_all((0..6).map(migrate)).await {
        ran.assert(0, "up to date");
    }
}

#[test]
fn a_binary_older_than_its_database_refuses_to_start_but_can_back_it_up() {
    tampering_with(KEYLESS, async |gate| {
        gate.sql("INSERT INTO loadgate.migrations VALUES (9999, 'later', now(), true, '', 0)").await;
        for command in ["serve --listen 127.0.0.1:0", "migrate", "user list"] {
            gate.admin(command, "").await.assert(1, "a newer Loadgate has migrated this database");
        }
        gate.admin(&format!("backup {}/a.dump", gate.pipeline.folder.display()), "").await.assert(0, "Wrote");
    });
}

#[tokio::test]
async fn a_private_database_of_another_major_version_names_the_way_out() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("postgres")).unwrap();
    std::fs::write(folder.path().join("postgres/PG_VERSION"), "98\n").unwrap();
    Ran::of(loadgate("migrate --data-dir .").current_dir(&folder), "")
        .await
        .assert(1, "sudo apt-get install postgresql-98");
}

#[test]
fn a_bad_address_in_the_configuration_is_named() {
    with_feed(KEYLESS, async |gate| {
        let provider = |issuer: &str, roles: &str| {
            format!(
                "[single_sign_on]\nissuer = '{issuer}'\nclient_id = 'a'\nclient_secret = 'b'\nroles = {{ {roles} }}"
            )
        };
        for (config, words) in [
            ("public_url = 'loadgate.example.com'".to_owned(), "an address like https://"),
            ("public_url = 'https://example.com/loadgate'".to_owned(), "has a path"),
            ("trusted_proxies = ['nginx']".to_owned(), "not an address like 10.0.0.7"),
            (provider("http://login.example", "a = 'admin'"), "must start with https://"),
            (provider("https://login.example", ""), "nobody could sign in"),
            (provider("https://login.example", "a = 'pipeline'"), "no person"),
        ] {
            gate.pipeline.write("loadgate.toml", config);
            gate.pipeline.run("serve --listen 127.0.0.1:0 --config loadgate.toml").await.assert(1, words);
        }
    });
}

#[test]
fn postgres_is_reached_by_tls_and_its_certificate_is_checked() {
    with_feed(KEYLESS, async |gate| {
        let folder = &gate.pipeline.folder;
        let superuser = loadgate_gate::db::pool(gate.cluster.superuser.clone());
        let programs: String = sqlx::query_scalar("SELECT setting FROM pg_config WHERE name = 'BINDIR'")
            .fetch_one(&superuser)
            .await
            .unwrap();
        gate.pipeline.run("migrate --data-dir .").await.assert(0, "up to date");
        let owner = folder.join("postgres").metadata().unwrap();
        for name in ["postgres/server", "stranger"] {
            let line = format!(
                "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext subjectAltName=DNS:localhost -addext \
                 basicConstraints=CA:false -keyout {name}.key -out {name}.crt"
            );
            Ran::of(Command::new("openssl").args(line.split(' ')).current_dir(folder), "").await.assert(0, "");
        }
        std::os::unix::fs::chown(folder.join("postgres/server.key"), Some(owner.uid()), None).unwrap();
        std::fs::set_permissions(folder, PermissionsExt::from_mode(0o711)).unwrap();
        gate.pipeline.write(
            "postgres/pg_hba.conf",
            "hostssl all loadgate 127.0.0.1/32 trust\nhostssl all all 127.0.0.1/32 scram-sha-256\n",
        );
        let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let line = format!("-D postgres -p {port} -h 127.0.0.1 -c ssl=on -c unix_socket_directories=");
        let mut postgres = Command::new(format!("{programs}/postgres"));
        postgres.args(line.split(' ')).current_dir(folder).uid(owner.uid()).gid(owner.gid()).env("LC_ALL", "C");
        let mut postgres = postgres.stderr(Stdio::null()).kill_on_drop(true).spawn().unwrap();

        let run = async |line: &str, address: &str, settings: &str| {
            let url = format!("postgres://{}?{settings}", address.replace('/', &format!(":{port}/")));
            Ran::of(gate.pipeline.command(line).env("DATABASE_URL", url), "").await
        };
        let trusted = "loadgate@localhost/postgres";
        let checked = "sslmode=verify-full&sslrootcert=postgres/server.crt";
        eventually("it answers", async || run("migrate", trusted, checked).await.exit == 0).await;
        run("migrate", trusted, "sslmode=disable").await.assert(1, "no encryption");
        run("migrate", trusted, "sslmode=verify-full&sslrootcert=stranger.crt").await.assert(1, "certificate");
        run("migrate", "loadgate@127.0.0.1/postgres", checked).await.assert(1, "certificate");

        let db = sqlx::PgPool::connect(&format!("postgres://loadgate@localhost:{port}/postgres")).await.unwrap();
        for statement in ["CREATE ROLE plain LOGIN PASSWORD 'p@ss word'", "CREATE DATABASE own OWNER plain"] {
            sqlx::raw_sql(statement).execute(&db).await.unwrap();
        }
        run("migrate", "plain:p%40ss%20word@localhost/own", checked).await.assert(0, "up to date");
        run("backup a.dump", "plain:p%40ss%20word@localhost/own", checked).await.assert(0, "Wrote");
        let other_spelling = "ssl-mode=verify-full&ssl-root-cert=postgres/server.crt&statement-cache-capacity=50";
        run("backup b.dump", "plain:p%40ss%20word@localhost/own", other_spelling).await.assert(0, "Wrote");
        nix::sys::signal::kill(nix::unistd::Pid::from_raw(postgres.id().unwrap() as i32), nix::sys::signal::SIGINT)
            .unwrap();
        postgres.wait().await.unwrap();
    });
}

#[test]
fn it_works_through_pgbouncer_as_that_comes() {
    with_feed(KEYLESS, async |gate| {
        let socket = gate.database.get_socket().unwrap();
        let name = gate.database.get_database().unwrap();
        let user = gate.database.get_username();
        let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        gate.pipeline.write(
            "pgbouncer.ini",
            format!(
                "[databases]\n{name} = host={} user={user}\n[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = \
                 {port}\nunix_socket_dir =\nauth_type = any\n",
                socket.display()
            ),
        );
        std::fs::set_permissions(&gate.pipeline.folder, PermissionsExt::from_mode(0o755)).unwrap();
        // It will not run as root.
        let owner = socket.metadata().unwrap();
        let mut pooler = Command::new("pgbouncer");
        pooler.env("PATH", std::env::var("PATH").unwrap() + ":/usr/sbin").arg("pgbouncer.ini");
        pooler.current_dir(&gate.pipeline.folder).uid(owner.uid()).gid(owner.gid());
        let _pooler = pooler.stderr(Stdio::null()).kill_on_drop(true).spawn().expect("run scripts/setup --tests");
        eventually("it listens", async || std::net::TcpStream::connect(("127.0.0.1", port)).is_ok()).await;

        let url = format!("postgres://{name}@127.0.0.1:{port}/{name}");
        let server = Server::with_variables(gate, "", &[("DATABASE_URL", &url)]).await;
        assert_eq!(server.serving(&gate.pipeline).send(SETTLEMENT).await.status, 201);
        for (line, words) in [("verify", ""), ("backup pooled.dump", "Wrote")] {
            Ran::of(gate.pipeline.command(line).env("DATABASE_URL", &url), "").await.assert(0, words);
        }
    });
}
