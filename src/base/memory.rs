//! How much memory there is, so that what cannot fit is refused before it is built.

use std::time::{Duration, Instant};

use indicatif::HumanBytes;
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use crate::base::error::{Error, Result};

/// Kept back for threads and the buffers of files.
const SPARE: u64 = 16 << 20;

/// The memory that can still be taken, by the tightest of its limits.
#[derive(Clone, Copy)]
pub(crate) struct Room {
    pub bytes: f64,
    kind: &'static str,
    /// Ends a sentence on what is free.
    limit: &'static str,
}

impl Room {
    pub fn on_gpu(bytes: f64) -> Self {
        Self { bytes, kind: "GPU memory", limit: "" }
    }

    pub fn on_host() -> Self {
        Self::on_host_among(1)
    }

    /// One share of what the machine and the job have free, within this process's own limit.
    pub fn on_host_among(processes: usize) -> Self {
        let Ok(mut system) = System::new() else {
            return Self { bytes: f64::MAX, kind: "memory", limit: "" };
        };
        let pid = sysinfo::Pid::from_u32(std::process::id());
        system.refresh_memory();
        let sizes = ProcessRefreshKind::nothing().without_tasks().with_memory();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, sizes);
        let (group, mapped) =
            system.process(pid).map_or((None, 0), |own| (own.cgroup_limits(), own.virtual_memory()));
        // A control group's own count of what is free leaves out the file cache, which gives way.
        let in_group = group.map_or(u64::MAX, |group| group.total_memory.saturating_sub(group.rss));
        let share = |bytes: u64| bytes / processes as u64;
        let rooms = [
            (share(system.available_memory()), ""),
            (share(in_group), " in this job or container"),
            (address_space().saturating_sub(mapped), " under `ulimit -v`"),
        ];
        let (bytes, limit) = rooms.into_iter().min().expect("there are three");
        Self { bytes: bytes.saturating_sub(SPARE) as f64, kind: "memory", limit }
    }

    pub fn require(self, bytes: f64, what: &str) -> Result<()> {
        if bytes <= self.bytes {
            return Ok(());
        }
        let ([needed, free], Self { kind, limit, .. }) =
            ([bytes, self.bytes].map(|bytes| HumanBytes(bytes as u64)), self);
        Err(Error::run(format!("{what} would need about {needed} of {kind}, but {free} are free{limit}")))
    }
}

fn address_space() -> u64 {
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
    // SAFETY: the call only writes `limit`.
    unsafe { libc::getrlimit(libc::RLIMIT_AS, &mut limit) };
    limit.rlim_cur
}

/// Returns freed memory to the system now and then. glibc would keep what earlier scenes and
/// pictures have freed, in holes that later ones do not fit.
#[derive(Default)]
pub(crate) struct Trimmer(Option<Instant>);

impl Trimmer {
    pub fn tick(&mut self) {
        if self.0.is_none_or(|last| last.elapsed() > Duration::from_secs(1)) {
            self.0 = Some(Instant::now());
            #[cfg(all(target_os = "linux", target_env = "gnu"))]
            // SAFETY: it only releases memory that is free.
            unsafe {
                libc::malloc_trim(0);
            }
        }
    }
}
