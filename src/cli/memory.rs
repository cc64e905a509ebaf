//! How much memory this process may use, inside a container or a Slurm job too.

use std::env;

use bytesize::{ByteSize, GIB, MIB};
use sysinfo::{MemoryRefreshKind, ProcessRefreshKind, ProcessesToUpdate, System};

use super::{CliError, Result};

/// The memory that the program needs beside its tables.
const OVERHEAD: u64 = 64 * MIB;

/// The address space of a search thread: its 64 MiB stack, and its buffers.
const THREAD_ADDRESS_SPACE: u64 = 72 * MIB;

/// The memory that the tightest of the machine, its control group, Slurm and `ulimit` allows.
#[derive(Clone, Copy, Debug)]
pub(super) struct Memory {
    /// The limit, in bytes.
    pub total: u64,
    free: u64,
}

impl Memory {
    /// Queries the system. If no limit is known, any request is allowed and 1 GiB counts as free.
    pub fn measure() -> Self {
        let system = System::new()
            .map_or([None; 2], |mut s| [measure_machine(&mut s), measure_control_group(&mut s)]);
        let tighter =
            |a: Self, b: Self| Self { total: a.total.min(b.total), free: a.free.min(b.free) };
        let address_space = get_free_address_space().map(|total| Self { total, free: total });
        let limits = system.into_iter().chain([read_slurm_allocation(), address_space]).flatten();
        limits.reduce(tighter).unwrap_or(Self { total: u64::MAX, free: GIB })
    }

    /// The `requested` bytes, or else the default. A request above the limit is an error.
    pub fn resolve_limit(self, requested: Option<u64>) -> Result<u64> {
        match requested {
            Some(requested) if requested > self.total => Err(CliError::bad_input(format!(
                "--memory {} is more than the {} that this machine, container, job or ulimit allows",
                ByteSize(requested),
                ByteSize(self.total)
            ))),
            requested => Ok(requested.unwrap_or(self.default_limit())),
        }
    }

    /// Half of the free memory, rounded down to MiB.
    pub fn default_limit(self) -> u64 {
        (self.free.saturating_sub(OVERHEAD) / 2 / MIB).max(1) * MIB
    }
}

fn measure_machine(system: &mut System) -> Option<Memory> {
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    Some(Memory { total: system.total_memory(), free: system.available_memory() })
}

fn measure_control_group(system: &mut System) -> Option<Memory> {
    let pid = sysinfo::get_current_pid().ok()?;
    let nothing = ProcessRefreshKind::nothing().without_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, nothing);
    let limits = system.process(pid)?.cgroup_limits().or_else(|| system.cgroup_limits())?;
    // The group's own figure for what is free counts cached files as used.
    Some(Memory {
        total: limits.total_memory,
        free: limits.total_memory.saturating_sub(limits.rss),
    })
}

/// Not every cluster enforces allocations with control groups. A value of 0 means the whole node.
fn read_slurm_allocation() -> Option<Memory> {
    let number = |name| env::var(name).ok()?.parse::<u64>().ok().filter(|&number| number > 0);
    let cpus = || number("SLURM_CPUS_PER_TASK").or_else(|| number("SLURM_CPUS_ON_NODE"));
    let per_cpu = || Some(number("SLURM_MEM_PER_CPU")?.saturating_mul(cpus().unwrap_or(1)));
    let total = number("SLURM_MEM_PER_NODE").or_else(per_cpu)?.saturating_mul(MIB);
    Some(Memory { total, free: total })
}

/// Rejects work that needs more than the memory limit beside its tables. `remedy` tells the user
/// how to reduce `required_bytes`.
pub(super) fn check_fits(required_bytes: u64, remedy: &str) -> Result {
    let (required, limit) = (ByteSize(required_bytes), ByteSize(Memory::measure().total));
    if required > limit {
        let message =
            format!("this needs {required} of memory, and the limit is {limit}; {remedy}");
        return Err(CliError::bad_input(message));
    }
    Ok(())
}

/// The maximum number of threads that fit in the address space beside `table_bytes` of tables.
pub(super) fn get_max_thread_count(table_bytes: u64) -> usize {
    get_free_address_space().map_or(usize::MAX, |bytes| {
        (bytes.saturating_sub(table_bytes) / THREAD_ADDRESS_SPACE).max(1) as usize
    })
}

/// The bytes that tables and threads may map under `ulimit -v` and `ulimit -d`, if either is set.
fn get_free_address_space() -> Option<u64> {
    get_address_space_limit().map(|limit| limit.saturating_sub(OVERHEAD).max(MIB))
}

#[cfg(unix)]
fn get_address_space_limit() -> Option<u64> {
    let limits = [rlimit::Resource::AS, rlimit::Resource::DATA].map(|it| it.get_soft().ok());
    limits.into_iter().flatten().filter(|&limit| limit != rlimit::INFINITY).min()
}

#[cfg(not(unix))]
fn get_address_space_limit() -> Option<u64> {
    None
}

/// Rejects an address space limit below the program's own needs. Under any limit, also stops glibc
/// from reserving a 64 MiB arena for each thread. Call it before any thread is spawned.
pub(super) fn adapt_to_address_space_limit() -> Result {
    let Some(limit) = get_address_space_limit() else { return Ok(()) };
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: `mallopt` takes no pointers, and no other thread is using the allocator yet.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1);
    }
    if limit < OVERHEAD {
        let (limit, minimum) = (ByteSize(limit), ByteSize(OVERHEAD));
        return Err(CliError::failed(format!(
            "ulimit allows {limit} of memory; sos needs {minimum}"
        )));
    }
    Ok(())
}
