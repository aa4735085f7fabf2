//! Proves that a thread loops for ever: its whole state repeats, and nothing on the way comes from
//! outside. A breakpoint finds the repeat, and single steps through one turn check the way.
//!
//! The proof holds only while no other thread runs. It is for x86-64 alone: on other processors a
//! single step makes every atomic update start again, which would look like such a loop.

use std::collections::HashSet;
use std::ffi::{c_int, c_void};
use std::fs::File;
use std::mem::offset_of;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::thread;
use std::time::{Duration, Instant};

use libc::user_regs_struct;
use procfs::process::{MMPermissions, MMapPath, Process};
use rustix::process::{Pid, WaitId, WaitIdOptions, waitid};
use rustix::thread::{CpuSet, sched_setaffinity};

/// An attempt ends after this many instructions of one turn, hits of the breakpoint, or copies of
/// the thread's memory. More single steps would take longer than a hang takes without a proof.
const MOST_INSTRUCTIONS: usize = 12_000;
const MOST_HITS: usize = 200;
const MOST_COPIES: usize = 4;
const MOST_MEMORY: u64 = 32 << 20;

/// A thread that has not come back to the breakpoint by then is taken never to.
const LONGEST_TURN: Duration = Duration::from_millis(30);

/// How much of the stack is likely to hold the variables of a loop.
const NEAR_STACK: usize = 2048;

const BREAKPOINT: u8 = 0xcc;
/// The flags that tracing itself sets.
const TRAP_AND_RESUME_FLAGS: u64 = 0x1_0100;
const GENERAL_REGISTERS: usize = 1;
const VECTOR_REGISTERS: usize = 0x202;
/// More than the vector registers of any processor take.
const VECTOR_REGISTERS_SIZE: usize = 16 << 10;
const LONGEST_INSTRUCTION: usize = 15;

/// A thread that is stopped under `ptrace`. Dropping it lets the thread go on.
struct Tracee {
    id: i32,
    memory: File,
    writable: Vec<Range<u64>>,
    /// The kernel's code that reads the clock without a system call.
    vdso: Range<u64>,
    /// The addresses of the instructions that depend only on registers and memory.
    deterministic: HashSet<u64>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Registers([u8; size_of::<user_regs_struct>()]);

/// Whether the thread `id` provably loops for ever. A system call of its own may be interrupted, so
/// this is only for a run that is about to be ended.
pub(super) fn is_in_cycle(id: i32) -> bool {
    // A traced thread cannot be reaped until its tracer lets go, which a tracer's exit always does.
    let tracer = thread::spawn(move || Tracee::stop(id)?.find_cycle());
    matches!(tracer.join(), Ok(Some(())))
}

impl Tracee {
    fn stop(id: i32) -> Option<Tracee> {
        let mut tracee = Tracee {
            id,
            memory: File::options()
                .read(true)
                .write(true)
                .open(format!("/proc/{id}/mem"))
                .ok()?,
            writable: Vec::new(),
            vdso: 0..0,
            deterministic: HashSet::new(),
        };
        tracee.request(libc::PTRACE_SEIZE as c_int)?;
        tracee.request(libc::PTRACE_INTERRUPT as c_int)?;
        tracee.wait_for_trap(WaitIdOptions::empty())?;
        tracee.share_its_cpu();
        let mut shared_count = 0;
        for map in Process::new(id).ok()?.maps().ok()? {
            let range = map.address.0..map.address.1;
            shared_count += u32::from(map.perms.contains(MMPermissions::SHARED));
            if map.pathname == MMapPath::Vdso {
                tracee.vdso = range;
            } else if map.perms.contains(MMPermissions::WRITE) {
                tracee.writable.push(range);
            }
        }
        let size: u64 = tracee.writable.iter().map(|it| it.end - it.start).sum();
        // One shared mapping is the audit's table. Any other could change from outside the run.
        (shared_count <= 1 && size <= MOST_MEMORY).then_some(tracee)
    }

    /// Each stop wakes the other thread, which takes several times as long on another CPU.
    fn share_its_cpu(&self) -> Option<()> {
        let mut cpus = CpuSet::new();
        let cpu = Process::new(self.id).ok()?.stat().ok()?.processor?;
        cpus.set(
            usize::try_from(cpu)
                .ok()
                .filter(|it| *it < CpuSet::MAX_CPU)?,
        );
        sched_setaffinity(Pid::from_raw(self.id), &cpus).ok()?;
        sched_setaffinity(None, &cpus).ok()
    }

    fn find_cycle(&mut self) -> Option<()> {
        let (start, memory) = self.find_repeat()?;
        let mut now = start;
        for _ in 0..MOST_INSTRUCTIONS {
            now = self.step(now)?;
            if now == start && self.rest_of_state()? == memory {
                return Some(());
            }
        }
        None
    }

    /// Runs the thread until it is back at its present instruction in a state that it has had.
    fn find_repeat(&mut self) -> Option<(Registers, Vec<u8>)> {
        let start = self.registers()?;
        let mut now = start;
        let mut returns = HashSet::new();
        let mut copies: Vec<(Registers, Vec<u8>)> = Vec::new();
        let mut awaited = None;
        for _ in 0..MOST_HITS {
            self.step(now)?;
            now = self.run_to(start.place().0)?;
            let mut stack = vec![0; NEAR_STACK];
            self.memory.read_at(&mut stack, now.place().1).ok()?;
            // Memory is dear to copy, so the registers and the top of the stack have to repeat first.
            let sample = (now, stack);
            if returns.insert(sample.clone()) || *awaited.get_or_insert(sample.clone()) != sample {
                continue;
            }
            let state = (now, self.rest_of_state()?);
            if copies.contains(&state) {
                return Some(state);
            }
            copies.push(state);
            if copies.len() == MOST_COPIES {
                break;
            }
        }
        None
    }

    /// Runs up to the instruction at `address`, unless a system call comes first.
    fn run_to(&mut self, address: u64) -> Option<Registers> {
        let mut original = [0];
        self.memory.read_exact_at(&mut original, address).ok()?;
        self.memory.write_all_at(&[BREAKPOINT], address).ok()?;
        let started = Instant::now();
        let mut has_stopped = self.request(libc::PTRACE_SYSCALL as c_int).is_none();
        while !has_stopped && started.elapsed() < LONGEST_TURN {
            thread::yield_now();
            has_stopped = self.wait_for_trap(WaitIdOptions::NOHANG).is_some();
        }
        self.memory.write_all_at(&original, address).ok()?;
        let mut registers = self.registers()?;
        if registers.is_in_system_call() || registers.place().0 != address + 1 {
            return None;
        }
        let pointer = offset_of!(user_regs_struct, rip);
        registers.set(pointer, address);
        self.request_with(libc::PTRACE_POKEUSER as c_int, pointer, address)?;
        Some(registers)
    }

    /// Runs one instruction, unless its result could come from outside the thread.
    fn step(&mut self, before: Registers) -> Option<Registers> {
        let (address, _) = before.place();
        if self.deterministic.insert(address) {
            let mut code = [0; LONGEST_INSTRUCTION];
            self.memory.read_exact_at(&mut code, address).ok()?;
            if before.is_in_system_call() || self.vdso.contains(&address) || asks_outside(&code) {
                return None;
            }
        }
        self.request(libc::PTRACE_SINGLESTEP as c_int)?;
        self.wait_for_trap(WaitIdOptions::empty())?;
        self.registers()
    }

    /// The vector registers, and all writable memory.
    fn rest_of_state(&self) -> Option<Vec<u8>> {
        let mut state = vec![0; VECTOR_REGISTERS_SIZE];
        self.read_registers(VECTOR_REGISTERS, &mut state)?;
        for range in &self.writable {
            let mut bytes = vec![0; (range.end - range.start) as usize];
            self.memory.read_exact_at(&mut bytes, range.start).ok()?;
            state.append(&mut bytes);
        }
        Some(state)
    }

    fn registers(&self) -> Option<Registers> {
        let mut registers = Registers([0; _]);
        self.read_registers(GENERAL_REGISTERS, &mut registers.0)?;
        let flags = offset_of!(user_regs_struct, eflags);
        registers.set(flags, registers.at(flags) & !TRAP_AND_RESUME_FLAGS);
        Some(registers)
    }

    fn read_registers(&self, set: usize, buffer: &mut [u8]) -> Option<()> {
        let mut target = libc::iovec {
            iov_base: buffer.as_mut_ptr().cast(),
            iov_len: buffer.len(),
        };
        // SAFETY: the kernel writes at most `iov_len` bytes to `buffer`.
        let result = unsafe { libc::ptrace(libc::PTRACE_GETREGSET, self.id, set, &raw mut target) };
        (result == 0).then_some(())
    }

    fn request(&self, request: c_int) -> Option<()> {
        self.request_with(request, 0, 0)
    }

    /// Makes a request whose arguments are numbers. The C libraries differ in the type of its own.
    fn request_with(&self, request: c_int, offset: usize, value: u64) -> Option<()> {
        let (offset, value) = (offset as *mut c_void, value as *mut c_void);
        // SAFETY: with no pointers, the call touches none of this process's memory.
        (unsafe { libc::ptrace(request as _, self.id, offset, value) } == 0).then_some(())
    }

    /// `None` if the thread has ended or got a signal instead. An exit is left for its parent.
    fn wait_for_trap(&self, options: WaitIdOptions) -> Option<()> {
        let events =
            options | WaitIdOptions::STOPPED | WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
        let thread = Pid::from_raw(self.id)?;
        let status = rustix::io::retry_on_intr(|| waitid(WaitId::Pid(thread), events)).ok()??;
        (status.trapping_signal()? & 0xff == libc::SIGTRAP).then_some(())
    }
}

impl Drop for Tracee {
    fn drop(&mut self) {
        self.request(libc::PTRACE_DETACH as c_int);
    }
}

impl Registers {
    /// The instruction pointer and the stack pointer.
    fn place(self) -> (u64, u64) {
        (
            self.at(offset_of!(user_regs_struct, rip)),
            self.at(offset_of!(user_regs_struct, rsp)),
        )
    }

    fn is_in_system_call(self) -> bool {
        self.at(offset_of!(user_regs_struct, orig_rax)) != u64::MAX
    }

    fn set(&mut self, offset: usize, value: u64) {
        self.0.as_chunks_mut().0[offset / size_of::<u64>()] = value.to_ne_bytes();
    }

    fn at(self, offset: usize) -> u64 {
        u64::from_ne_bytes(self.0.as_chunks().0[offset / size_of::<u64>()])
    }
}

/// Whether the instruction at the start of `code` may ask the kernel, or ask the processor for
/// something that varies.
fn asks_outside(code: &[u8]) -> bool {
    let is_prefix = |byte: &&u8| matches!(byte, 0x26 | 0x2e | 0x36 | 0x3e | 0x40..=0x4f | 0x64..=0x67 | 0xf0 | 0xf2 | 0xf3);
    match code[code.iter().take_while(is_prefix).count()..] {
        // `int3`, `int`, `int1`, and `xbegin`.
        [0xcc | 0xcd | 0xf1, ..] | [0xc7, 0xf8, ..] => true,
        // `rdtscp` and its group, `lsl`, `syscall`, `rdtsc`, `rdpmc`, `sysenter`, and `cpuid`.
        [0x0f, 0x01 | 0x03 | 0x05 | 0x31 | 0x33 | 0x34 | 0xa2, ..] => true,
        // `rdrand`, `rdseed` and `rdpid`. With an operand in memory, this is `cmpxchg16b`.
        [0x0f, 0xc7, operand, ..] => operand >= 0xc0,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::asks_outside;

    #[test]
    fn instructions_with_a_result_from_outside_are_known_behind_their_prefixes() {
        let (syscall, rdtsc, rdrand) = ([0x0f, 0x05], [0x0f, 0x31], [0x48, 0x0f, 0xc7, 0xf0]);
        assert!(asks_outside(&syscall) && asks_outside(&rdtsc) && asks_outside(&rdrand));
        let (pause, cmpxchg16b) = ([0xf3, 0x90], [0xf0, 0x48, 0x0f, 0xc7, 0x0f]);
        assert!(!asks_outside(&pause) && !asks_outside(&cmpxchg16b));
    }
}
