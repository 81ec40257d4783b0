//! Ctrl-C, a terminal that closes, and a batch system's SIGTERM: the run ends after its present steps, with its outputs.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use crate::base::error::{Error, INTERRUPTED, Result};

/// A launcher passes on a signal that its processes have also got by themselves.
const ECHO: Duration = Duration::from_secs(1);

static FIRST: OnceLock<Instant> = OnceLock::new();

/// From now on, only a second signal ends the program at once. `note` tells the user so.
pub(crate) fn catch(note: fn(&'static str)) -> Result<()> {
    let under_nohup = ignore_hang_up();
    let caught = ctrlc::set_handler(move || {
        if FIRST.set(Instant::now()).is_ok() {
            note("finishing the files; Ctrl-C again abandons them");
        } else if FIRST.wait().elapsed() > ECHO {
            std::process::exit(INTERRUPTED.into());
        }
    });
    if under_nohup {
        ignore_hang_up();
    }
    #[cfg(windows)]
    delay_closing();
    caught.map_err(|error| Error::run(format!("cannot catch Ctrl-C: {error}")))
}

/// When its console closes, Windows ends a process as soon as a handler returns, which ctrlc's does at
/// once, or else after five seconds. The handler that was added last is asked first.
#[cfg(windows)]
fn delay_closing() {
    use windows_sys::Win32::System::Console::{CTRL_CLOSE_EVENT, SetConsoleCtrlHandler};

    extern "system" fn handler(event: u32) -> windows_sys::core::BOOL {
        if event != CTRL_CLOSE_EVENT {
            return false.into();
        }
        FIRST.get_or_init(Instant::now);
        loop {
            std::thread::park();
        }
    }
    // SAFETY: Windows calls the handler on a new thread, where it may do anything.
    unsafe { SetConsoleCtrlHandler(Some(handler), true.into()) };
}

/// Returns whether it was ignored before.
fn ignore_hang_up() -> bool {
    cfg_select! {
        // SAFETY: ignoring a signal runs no code.
        unix => unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) == libc::SIG_IGN },
        _ => false,
    }
}

pub(crate) fn wait() {
    FIRST.wait();
}

pub(crate) fn has_come() -> bool {
    FIRST.get().is_some()
}
