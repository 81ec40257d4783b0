//! The processor and the main memory.

use sysinfo::{CpuRefreshKind, ProcessRefreshKind, ProcessesToUpdate, RefreshKind, System};

pub(crate) fn processor_name() -> String {
    let system = System::new_with_specifics(RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing()));
    system.iter().flat_map(System::cpus).next().map_or("processor", |cpu| cpu.brand().trim()).to_owned()
}

/// One share of the machine's cores, within those that this process may use.
#[cfg(feature = "mpi")]
pub(crate) fn cores(processes: usize) -> usize {
    // SAFETY: the call only reads a number.
    let cores = unsafe { libc::sysconf(libc::_SC_NPROCESSORS_ONLN) }.max(1) as usize;
    (cores / processes).clamp(1, std::thread::available_parallelism().map_or(1, usize::from))
}

/// One share of the bytes that the machine and the job have free, within this process's own limit,
/// and words on the tightest limit that can end a sentence.
pub(crate) fn free_memory(processes: usize) -> (u64, &'static str) {
    let Ok(mut system) = System::new() else {
        return (u64::MAX, "");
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
    rooms.into_iter().min().expect("there are three")
}

#[cfg(not(unix))]
fn address_space() -> u64 {
    u64::MAX
}

#[cfg(unix)]
fn address_space() -> u64 {
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
    // SAFETY: the call only writes `limit`.
    unsafe { libc::getrlimit(libc::RLIMIT_AS, &mut limit) };
    limit.rlim_cur
}
