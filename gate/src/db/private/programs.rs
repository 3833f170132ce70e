//! Finds PostgreSQL's programs, and runs them as a user that they accept.

use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fs, io};

use nix::unistd::{User, geteuid};

use super::error::PrivateError;
use crate::db::{OLDEST_POSTGRES, installed};

pub(super) struct Programs {
    folder: PathBuf,
    /// Postgres refuses to run as root.
    stand_in: Option<User>,
}

impl Programs {
    /// The version that made the cluster, or for a new one the first that is recent enough.
    pub fn find(cluster: &Path) -> Result<Self, PrivateError> {
        let own: Option<u32> =
            fs::read_to_string(cluster.join("PG_VERSION")).ok().and_then(|major| major.trim().parse().ok());
        let mut found = installed::find("initdb").filter(|(folder, _)| folder.join("postgres").is_file());
        let Some((folder, _)) = found.find(|(_, major)| own.map_or(*major >= OLDEST_POSTGRES, |own| own == *major))
        else {
            return Err(own.map_or(PrivateError::NotInstalled, PrivateError::OtherVersion));
        };
        let mut stand_ins = ["postgres", "nobody"].into_iter().filter_map(|name| User::from_name(name).ok().flatten());
        Ok(Self { folder, stand_in: stand_ins.next().filter(|_| geteuid().is_root()) })
    }

    pub fn hand_over(&self, folder: &Path) -> io::Result<()> {
        match &self.stand_in {
            Some(user) => std::os::unix::fs::chown(folder, Some(user.uid.as_raw()), Some(user.gid.as_raw())),
            None => Ok(()),
        }
    }

    pub fn command(&self, program: &str, cluster: &Path) -> io::Result<Command> {
        let mut command = Command::new(self.folder.join(program));
        // A group of its own, so that Ctrl-C reaches Loadgate, which then stops it in order.
        command.current_dir("/").env("LC_ALL", "C").stdin(Stdio::null()).process_group(0);
        if let Some(user) = &self.stand_in {
            command.uid(user.uid.as_raw()).gid(user.gid.as_raw());
        }
        let path = self.tie_to_parent(&mut command, cluster)?;
        command.arg("-D").arg(path);
        Ok(command)
    }

    /// Returns the path by which the child reaches `cluster`.
    #[cfg(target_os = "linux")]
    #[expect(unsafe_code, reason = "a parent-death signal can only be set between fork and exec")]
    fn tie_to_parent(&self, command: &mut Command, cluster: &Path) -> io::Result<PathBuf> {
        use std::os::fd::AsRawFd;

        use nix::fcntl::{FcntlArg, FdFlag, fcntl};
        use nix::sys::prctl;
        use nix::sys::signal::Signal;

        // The stand-in user cannot pass through root's folders, but can follow an open descriptor.
        let opened = fs::File::open(cluster)?;
        let by_descriptor = PathBuf::from(format!("/proc/self/fd/{}", opened.as_raw_fd()));
        let in_child = move || {
            fcntl(&opened, FcntlArg::F_SETFD(FdFlag::empty()))?;
            Ok(prctl::set_pdeathsig(Signal::SIGINT)?)
        };
        // SAFETY: the closure makes two system calls, and neither allocates nor takes a lock.
        unsafe { command.pre_exec(in_child) };
        if self.stand_in.is_some() { Ok(by_descriptor) } else { std::path::absolute(cluster) }
    }

    #[cfg(not(target_os = "linux"))]
    fn tie_to_parent(&self, _: &mut Command, cluster: &Path) -> io::Result<PathBuf> {
        std::path::absolute(cluster)
    }
}
