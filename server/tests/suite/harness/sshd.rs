//! OpenSSH's server on loopback, which lets the user who runs the tests in with the key `client`.

use std::os::unix::fs::DirBuilderExt;
use std::path::Path;
use std::process::{Command, Stdio};

use tokio::net::{TcpListener, TcpStream};

use super::eventually;

pub struct Sshd {
    pub port: u16,
    /// Of its Ed25519 key, and of its RSA key.
    pub host_keys: [String; 2],
    _process: tokio::process::Child,
}

impl Sshd {
    pub async fn start(folder: &Path) -> Self {
        let keygen = |arguments: &[&str]| {
            String::from_utf8(Command::new("ssh-keygen").args(arguments).current_dir(folder).output().unwrap().stdout)
                .unwrap()
        };
        let [_, first, second] =
            [("client", "ed25519"), ("host", "ed25519"), ("host_rsa", "rsa")].map(|(name, kind)| {
                keygen(&["-q", "-t", kind, "-N", "", "-f", name]);
                keygen(&["-l", "-f", name]).split(' ').nth(1).unwrap().to_owned()
            });
        // Only a server that runs as root needs it, and only root can make it.
        drop(std::fs::DirBuilder::new().mode(0o755).create("/run/sshd"));
        let port = TcpListener::bind("127.0.0.1:0").await.unwrap().local_addr().unwrap().port();
        let at = folder.display();
        let config = format!(
            "ListenAddress 127.0.0.1:{port}\nHostKey {at}/host\nHostKey {at}/host_rsa\nAuthorizedKeysFile \
             {at}/client.pub\nStrictModes no\nPidFile none\nSubsystem sftp internal-sftp -R\n"
        );
        std::fs::write(folder.join("sshd_config"), config).unwrap();
        let mut sshd = tokio::process::Command::new("/usr/sbin/sshd");
        sshd.args(["-D", "-e", "-f"]).arg(folder.join("sshd_config")).stderr(Stdio::null()).kill_on_drop(true);
        let _process = sshd.spawn().expect("run scripts/setup --tests");
        eventually("sshd listens", async || TcpStream::connect(("127.0.0.1", port)).await.is_ok()).await;
        Self { port, host_keys: [first, second], _process }
    }

    /// An inbox's settings for `folder/in`, through `port`.
    pub fn settings(folder: &Path, port: u16, host_key: &str) -> String {
        let user = nix::unistd::User::from_uid(nix::unistd::getuid()).unwrap().unwrap().name;
        format!(
            "source = 'sftp://{user}@127.0.0.1:{port}{}/in'\nsftp = {{ host_key = '{host_key}', key_file = 'client' \
             }}\n",
            folder.display()
        )
    }
}
