//! The `mesoscope` program.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ffi::OsStr;
use std::io::{self, Write as _};
use std::process::{Command, ExitCode};

fn main() -> ExitCode {
    mesoscope::Program { restart, keep_trimming }.install();
    mesoscope::run_command_line()
}

fn restart(arguments: &[&OsStr]) -> io::Error {
    let mut command = match std::env::current_exe() {
        Ok(program) => Command::new(program),
        Err(error) => return error,
    };
    cfg_select! {
        unix => std::os::unix::process::CommandExt::exec(command.args(arguments)),
        _ => command.args(arguments).spawn().map_or_else(|error| error, |_| std::process::exit(0)),
    }
}

/// glibc would keep what earlier scenes and pictures have freed, in holes that later ones do not fit.
fn keep_trimming() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    std::thread::spawn(|| {
        loop {
            std::thread::sleep(std::time::Duration::from_secs(1));
            // SAFETY: it only releases memory that is free.
            unsafe { libc::malloc_trim(0) };
        }
    });
}

/// The system's allocator, except that running out is a failed run with a message, not a crash.
struct Allocator;

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

fn granted(memory: *mut u8, bytes: usize) -> *mut u8 {
    if memory.is_null() {
        // Nothing here allocates, nor runs the exit handlers of libraries that other threads are in.
        let size = indicatif::HumanBytes(bytes as u64);
        let _ = writeln!(io::stderr(), "error: out of memory: the system refused {size} more");
        // SAFETY: it only ends the process.
        unsafe { libc::_exit(1) }
    }
    memory
}

// SAFETY: every call goes to the system's allocator with the caller's own arguments.
#[allow(clippy::undocumented_unsafe_blocks, reason = "the one reason above holds for all")]
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, bytes: usize) -> *mut u8 {
        granted(unsafe { System.realloc(memory, layout, bytes) }, bytes)
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        unsafe { System.dealloc(memory, layout) }
    }
}
