//! GnuPG, with a home of its own.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub struct GnuPg {
    home: tempfile::TempDir,
    /// Where keys are exported to: `NAME.secret` and `NAME.public`.
    folder: PathBuf,
}

impl GnuPg {
    pub fn new(folder: &Path) -> Self {
        let home = tempfile::Builder::new().prefix("gpg").tempdir_in("/tmp").unwrap();
        // Its default takes seconds to unlock in a build without optimisation.
        std::fs::write(home.path().join("gpg-agent.conf"), "s2k-count 65536").unwrap();
        Self { home, folder: folder.to_owned() }
    }

    pub fn run(&self, arguments: &str, input: &[u8]) -> Vec<u8> {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        file.write_all(input).unwrap();
        let mut gpg = Command::new("gpg");
        gpg.env("GNUPGHOME", self.home.path()).args(["--batch", "--pinentry-mode=loopback", "--trust-model=always"]);
        let output = gpg
            .args(arguments.split_whitespace())
            .stdin(file.reopen().unwrap())
            .stderr(Stdio::piped())
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        output.stdout
    }

    pub fn fingerprint(&self, name: &str) -> String {
        let listed = String::from_utf8(self.run(&format!("--with-colons --list-keys {name}@"), b"")).unwrap();
        listed.lines().find_map(|line| line.strip_prefix("fpr")).unwrap().trim_matches(':').to_owned()
    }

    pub fn revoke(&self, name: &str) {
        let certificate = self.home.path().join(format!("openpgp-revocs.d/{}.rev", self.fingerprint(name)));
        self.run("--import", std::fs::read_to_string(certificate).unwrap().replace(":-----", "-----").as_bytes());
    }

    /// `future-default` is of the curve 25519, and `default` RSA.
    pub fn with_key(self, name: &str, kind: &str, passphrase: &str) -> Self {
        self.run(&format!("--passphrase={passphrase} --quick-generate-key {name}@example.com {kind}"), b"");
        for (ending, export) in [("secret", "--armor --export-secret-keys"), ("public", "--export")] {
            let key = self.run(&format!("--passphrase={passphrase} {export} {name}@"), b"");
            std::fs::write(self.folder.join(format!("{name}.{ending}")), key).unwrap();
        }
        self
    }
}

impl Drop for GnuPg {
    fn drop(&mut self) {
        drop(Command::new("gpgconf").env("GNUPGHOME", self.home.path()).args(["--kill", "gpg-agent"]).status());
    }
}
