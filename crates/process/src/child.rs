//! A running program, with all that it starts.

use std::{
    io,
    process::{Command, ExitStatus},
};

use process_wrap::std::{ChildWrapper, CommandWrap, ProcessGroup};

use crate::watchdog::Watchdog;

/// The leader of a process group, which is spared the terminal's Ctrl-C. The whole group is killed
/// when the leader ends, when this is dropped, and when this process dies.
pub struct Child {
    group: Box<dyn ChildWrapper>,
    watchdog: Option<Watchdog>,
    /// Once it is known, the group's id may be another's.
    status: Option<ExitStatus>,
}

impl Child {
    /// Starts it. It does not depend on the thread that does so.
    pub fn spawn(command: Command) -> io::Result<Self> {
        let watchdog = Watchdog::start(r#"[ "$TOLD" ] && kill -s KILL -- "-$TOLD""#, "".as_ref());
        let group = CommandWrap::from(command).wrap(ProcessGroup::leader()).spawn()?;
        let mut child = Self { group, watchdog, status: None };
        if let Some(watchdog) = &mut child.watchdog {
            watchdog.tell(child.group.id())?;
        }
        Ok(child)
    }

    /// How the program ended, if it has.
    pub fn try_wait(&mut self) -> io::Result<Option<ExitStatus>> {
        self.group.inner_mut().try_wait()?.map(|_| self.kill()).transpose()
    }

    /// Ends the group, and says how the program ended.
    pub fn kill(&mut self) -> io::Result<ExitStatus> {
        if let Some(status) = self.status {
            return Ok(status);
        }
        // Each fails only when nobody is left. The program may have moved to another group.
        let _ = self.group.start_kill();
        let _ = self.group.inner_mut().start_kill();
        self.watchdog = None;
        Ok(*self.status.insert(self.group.wait()?))
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        let _ = self.kill();
    }
}
