//! How SQLite makes a commit safe, which depends on where the file lies.

use std::path::Path;

use rusqlite::Connection;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Journal {
    /// A commit survives the process without waiting for the disk. It needs shared memory, which
    /// machines do not have with each other.
    WriteAhead,
    Rollback,
}

impl Journal {
    pub fn for_folder(folder: &Path) -> Self {
        let is_remote = rustix::fs::statfs(folder).is_ok_and(|system| is_remote(&system));
        if is_remote { Self::Rollback } else { Self::WriteAhead }
    }

    /// Must come before anything reads the file.
    pub fn apply(self, db: &Connection) -> rusqlite::Result<()> {
        db.execute_batch(match self {
            Self::WriteAhead => "PRAGMA journal_mode = WAL",
            // Held alone, a file that still has a log is opened without shared memory. The lock goes
            // with the next read.
            Self::Rollback => {
                "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = TRUNCATE;
                 PRAGMA locking_mode = NORMAL; SELECT count(*) FROM sqlite_schema;"
            }
        })
    }
}

#[cfg(target_os = "linux")]
fn is_remote(system: &rustix::fs::StatFs) -> bool {
    /// NFS, SMB, CIFS, SMB2, AFS twice, Ceph, 9P, Lustre, GPFS, BeeGFS, VirtualBox's shared folders,
    /// and FUSE, which serves sshfs, GlusterFS, virtiofs and cloud drives.
    const REMOTE: [u32; 13] = [
        0x6969,
        0x517b,
        0xff53_4d42,
        0xfe53_4d42,
        0x5346_414f,
        0x6b41_4653,
        0x00c3_6400,
        0x0102_1997,
        0x0bd0_0bd0,
        0x4750_4653,
        0x1983_0326,
        0x786f_4256,
        0x6573_5546,
    ];
    REMOTE.contains(&(system.f_type as u32))
}

#[cfg(not(target_os = "linux"))]
fn is_remote(system: &rustix::fs::StatFs) -> bool {
    const MNT_LOCAL: u64 = 0x1000;
    u64::from(system.f_flags) & MNT_LOCAL == 0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_with_a_log_moves_to_a_network_and_is_shared_without_shared_memory() {
        let folder = tempfile::tempdir().unwrap();
        let open = |journal: Journal| {
            let db = Connection::open(folder.path().join("a.sqlite")).unwrap();
            journal.apply(&db).unwrap();
            db.execute_batch("CREATE TABLE IF NOT EXISTS t (n); INSERT INTO t VALUES (1)").unwrap();
            db
        };
        drop(open(Journal::WriteAhead));
        // Nothing can be mapped from a folder.
        std::fs::create_dir(folder.path().join("a.sqlite-shm")).unwrap();
        let (first, _second) = (open(Journal::Rollback), open(Journal::Rollback));
        assert_eq!(first.query_row("SELECT sum(n) FROM t", [], |row| row.get(0)), Ok(3));
    }
}
