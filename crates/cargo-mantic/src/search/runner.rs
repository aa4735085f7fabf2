//! Runs cases in the sandbox, and survives those that hang, crash or reach outside.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Duration;

use anyhow::{Result, bail};
use camino::{Utf8Path, Utf8PathBuf};
use mantic_calls::{Batch, Ending, RESTART_CODE, Record};

use super::expr::Expr;
use super::table::{CallTable, FunctionIdx};
use crate::files;
use crate::harness::{CALL_LIMITS, Harness, command_for_calls};
use crate::model::Slot;
use crate::process::{Concurrency, Launcher, activity_of};
use crate::table::{Setting, Table};

/// The cases of one process. The number is fixed, so that results do not depend on the machine.
const CASES_PER_PROCESS: usize = 500;
const MAX_WORKERS: usize = 8;
const MAX_STEPS: u64 = 2_000_000;
/// Code that counts no steps is stopped once a case has used this much processor time, or has
/// waited this long.
const LONGEST_CASE: Duration = Duration::from_millis(600);

/// A function gets a strike for each process that it ends, and more if that took long to notice.
const STRIKES_OF_A_STALL: usize = 8;
const STRIKES_BEFORE_EVERYDAY_INPUTS: usize = 8;
const MAX_STRIKES: usize = 32;

#[derive(Debug)]
pub(crate) struct Runner<'a> {
    table: &'a CallTable,
    program: Utf8PathBuf,
    workers: Vec<Worker>,
    restrictions: Restrictions,
    /// A case is stopped after this many comparisons, or steps of an audit's probes.
    pub max_steps: u64,
    probes: Option<Probes>,
    /// The mutants whose marks each record has.
    pub watched: Vec<Slot>,
}

/// How a program that is linked to an audit's build finds its table.
#[derive(Clone, Debug)]
pub(crate) struct Probes {
    pub variable: String,
    pub slot_count: u32,
}

#[derive(Debug)]
struct Worker {
    launcher: Launcher,
    batch: Utf8PathBuf,
    records: Utf8PathBuf,
    printed: Utf8PathBuf,
    /// The table of an audit's probes, if the program has those.
    table: Option<Table>,
}

#[derive(Clone, Debug, Default)]
struct Restrictions {
    strikes: HashMap<FunctionIdx, usize>,
    /// The functions that are no longer called, each with the reason.
    barred: BTreeMap<FunctionIdx, String>,
}

/// Why a process has ended without a record of its last case.
#[derive(Debug)]
enum Failure {
    Stalled,
    Crashed,
    /// The function must not be called again, for this reason.
    Forbidden(String),
}

impl<'a> Runner<'a> {
    pub(crate) fn new(
        harness: &Harness<'_>,
        table: &'a CallTable,
        program: &Utf8Path,
        probes: Option<Probes>,
    ) -> Result<Runner<'a>> {
        static FOLDERS: AtomicUsize = AtomicUsize::new(0);
        let worker = |_| {
            let number = FOLDERS.fetch_add(1, Ordering::Relaxed);
            let folder = harness.sandbox.temporary_file(&format!("cases-{number}"));
            files::create_folder(&folder)?;
            let launcher = harness.launcher(vec![folder.clone()])?;
            let folder = Utf8PathBuf::try_from(folder)?;
            Ok(Worker {
                launcher,
                batch: folder.join("batch"),
                records: folder.join("records"),
                printed: folder.join("printed"),
                table: probes
                    .as_ref()
                    .map(|it| Table::create(&folder.join("table"), it.slot_count))
                    .transpose()?,
            })
        };
        let count = thread::available_parallelism()
            .map_or(1, NonZero::get)
            .min(MAX_WORKERS);
        Ok(Runner {
            table,
            program: program.to_owned(),
            workers: (0..count).map(worker).collect::<Result<_>>()?,
            restrictions: Restrictions::default(),
            max_steps: MAX_STEPS,
            probes,
            watched: Vec::new(),
        })
    }

    /// The functions that are no longer called, each with the reason.
    pub(crate) fn barred(&self) -> &BTreeMap<FunctionIdx, String> {
        &self.restrictions.barred
    }

    /// A record for each case. One that may not be run is rejected.
    pub(crate) fn run(&mut self, cases: &[Expr]) -> Result<Vec<Record>> {
        let chunks = Vec::from_iter(cases.chunks(CASES_PER_PROCESS));
        let results = self.map(&chunks, |worker, chunk| {
            let mut restrictions = self.restrictions.clone();
            Ok((
                self.run_chunk(worker, chunk, &mut restrictions)?,
                restrictions,
            ))
        })?;
        let mut all = Vec::with_capacity(cases.len());
        for (records, restrictions) in results {
            all.extend(records);
            self.restrictions.barred.extend(restrictions.barred);
            for (function, strikes) in restrictions.strikes {
                let known = self.restrictions.strikes.entry(function).or_default();
                *known = strikes.max(*known);
            }
        }
        Ok(all)
    }

    /// The same, whatever the cases' functions have done before.
    pub(crate) fn run_unrestricted(&self, cases: &[Expr]) -> Result<Vec<Record>> {
        let chunks = Vec::from_iter(cases.chunks(CASES_PER_PROCESS));
        Ok(self
            .map(&chunks, |worker, chunk| {
                self.run_chunk(worker, chunk, &mut Restrictions::default())
            })?
            .concat())
    }

    /// The records of each list of cases with its mutant active. A list ends with its first case that
    /// hangs or crashes, or that the sandbox stops.
    pub(crate) fn run_mutants(&self, jobs: &[(Slot, Vec<&Expr>)]) -> Result<Vec<Vec<Record>>> {
        self.map(jobs, |worker, (mutant, cases)| {
            let (mut records, failure) = self.run_process(worker, cases, Some(*mutant))?;
            let next = cases.get(records.len()).map(|it| it.function);
            records.extend(match failure.zip(next) {
                Some((Failure::Stalled, function)) => Some(Record::of(Ending::Hang(function))),
                Some((Failure::Crashed, function)) => Some(Record::of(Ending::Crash(function))),
                _ => None,
            });
            Ok(records)
        })
    }

    /// Does `work` for each item, on every worker at once.
    fn map<I: Sync, R: Send>(
        &self,
        items: &[I],
        work: impl Fn(&Worker, &I) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let next = AtomicUsize::new(0);
        let work_on = |worker: &Worker| {
            let indexes = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            Vec::from_iter(
                indexes.map_while(|index| Some((index, work(worker, items.get(index)?)))),
            )
        };
        let mut results: Vec<(usize, Result<R>)> = thread::scope(|scope| {
            let workers = self.workers.iter().take(items.len());
            let threads = Vec::from_iter(workers.map(|worker| scope.spawn(|| work_on(worker))));
            let joined = threads
                .into_iter()
                .map(|it| it.join().unwrap_or_else(|it| std::panic::resume_unwind(it)));
            joined.flatten().collect()
        });
        results.sort_by_key(|(index, _)| *index);
        results.into_iter().map(|(_, result)| result).collect()
    }

    fn run_chunk(
        &self,
        worker: &Worker,
        cases: &[Expr],
        restrictions: &mut Restrictions,
    ) -> Result<Vec<Record>> {
        let mut records = Vec::from_iter(
            cases
                .iter()
                .map(|it| Record::of(Ending::Rejected(it.function))),
        );
        let mut next = 0;
        loop {
            let pending = Vec::from_iter(
                (next..cases.len()).filter(|&it| restrictions.allow(&cases[it], self.table)),
            );
            if pending.is_empty() {
                return Ok(records);
            }
            let (mut made, failure) = self.run_process(
                worker,
                &Vec::from_iter(pending.iter().map(|&it| &cases[it])),
                None,
            )?;
            if let Some(function) = made
                .last()
                .filter(|it| it.ending.is_fatal())
                .and_then(|it| it.ending.function())
            {
                restrictions.strike(function, 1);
            } else if let Some((failure, &index)) = failure.zip(pending.get(made.len())) {
                let function = self.culprit(worker, &cases[index])?;
                made.push(Record::of(restrictions.after(failure, function)));
            }
            for (&index, record) in pending.iter().zip(made) {
                (records[index], next) = (record, index + 1);
            }
        }
    }

    /// The function of `case` at which a process ends.
    fn culprit(&self, worker: &Worker, case: &Expr) -> Result<FunctionIdx> {
        let mut calls = case.nodes();
        calls.retain(|it| self.table.functions[it.function].item.is_some());
        calls.sort_by_key(|it| it.size());
        let Some((last, inner)) = calls.split_last() else {
            return Ok(case.function);
        };
        let passed = if inner.is_empty() {
            0
        } else {
            self.run_process(worker, inner, None)?.0.len()
        };
        Ok(inner.get(passed).unwrap_or(last).function)
    }

    /// The records of as many cases as one process gets through.
    fn run_process(
        &self,
        worker: &Worker,
        cases: &[&Expr],
        mutant: Option<Slot>,
    ) -> Result<(Vec<Record>, Option<Failure>)> {
        let mut command = command_for_calls(&self.program, &worker.launcher);
        let mut marks = None;
        if let Some((table, probes)) = worker.table.as_ref().zip(self.probes.as_ref()) {
            table.reset(Setting {
                active: mutant,
                recording: mutant.is_none(),
                clears_marks: mutant.is_none(),
                ..Setting::default()
            })?;
            command.env(&probes.variable, &table.path);
            marks = Some(table.for_harness(
                if mutant.is_none() {
                    probes.slot_count
                } else {
                    0
                },
                &self.watched,
            ));
        }
        let steps = cases.iter().map(|it| it.steps(self.table));
        let batch = Batch {
            max_steps: self.max_steps,
            marks,
            cases: steps.collect(),
        };
        fs_err::write(&worker.batch, batch.to_bytes())?;
        fs_err::write(&worker.records, [])?;
        command.args([&worker.batch, &worker.records]);
        // Only a test that is to be written must not print.
        if self.probes.is_some() && mutant.is_none() {
            fs_err::write(&worker.printed, [])?;
            let printed = File::options().append(true).open(&worker.printed)?;
            command
                .arg(&worker.printed)
                .stdout(printed.try_clone()?)
                .stderr(printed);
        }
        worker.launcher.begin_run(Concurrency::Alone);
        let group = worker.launcher.spawn(command, CALL_LIMITS)?;
        let mut progress = Progress::of(group.id(), &worker.records);
        let is_over_budget = || {
            worker
                .table
                .as_ref()
                .is_some_and(|it| it.counters().is_ok_and(|it| it.steps > self.max_steps))
        };
        let finished = group.wait(|elapsed| is_over_budget() || progress.has_stalled(elapsed))?;
        let refusals = worker.launcher.end_run()?.unwrap_or_default().refusals;

        let bytes = fs_err::read(&worker.records)?;
        let mut rest = &bytes[..];
        let records = Vec::from_iter(std::iter::from_fn(|| Record::read(&mut rest)));
        let failure = match (refusals.first(), finished.status.map(|it| it.code())) {
            (Some(refusal), _) => Failure::Forbidden(format!("it tried to {refusal}")),
            (None, None) => Failure::Stalled,
            (None, Some(None)) => Failure::Crashed,
            (None, Some(Some(code))) if code == i32::from(RESTART_CODE) && !records.is_empty() => {
                return Ok((records, None));
            }
            (None, Some(Some(code @ (126 | 127)))) if records.is_empty() => {
                bail!("the harness cannot start: exit code {code}")
            }
            (None, Some(Some(_))) => Failure::Forbidden("it ends the process".to_owned()),
        };
        Ok((records, Some(failure)))
    }
}

impl Restrictions {
    fn allow(&self, case: &Expr, table: &CallTable) -> bool {
        self.strikes.is_empty() && self.barred.is_empty()
            || !case.any(&|call| {
                let strikes = self.strikes.get(&call.function).copied().unwrap_or(0);
                self.barred.contains_key(&call.function)
                    || strikes >= STRIKES_BEFORE_EVERYDAY_INPUTS && !call.is_everyday(table)
            })
    }

    fn strike(&mut self, function: FunctionIdx, count: usize) {
        let strikes = self.strikes.entry(function).or_default();
        *strikes += count;
        if *strikes >= MAX_STRIKES {
            self.barred
                .insert(function, "too many of its calls hang or crash".to_owned());
        }
    }

    fn after(&mut self, failure: Failure, function: FunctionIdx) -> Ending {
        match failure {
            Failure::Stalled => {
                self.strike(function, STRIKES_OF_A_STALL);
                Ending::Hang(function)
            }
            Failure::Crashed => {
                self.strike(function, 1);
                Ending::Crash(function)
            }
            Failure::Forbidden(reason) => {
                self.barred.insert(function, reason);
                Ending::Rejected(function)
            }
        }
    }
}

/// Tells a case that does not end from a process that a busy machine keeps waiting.
struct Progress<'a> {
    process: u32,
    records: &'a Utf8Path,
    length: u64,
    /// When the last record was seen, and the process's processor time when it was first missed.
    since: (Duration, Option<Duration>),
}

impl<'a> Progress<'a> {
    fn of(process: u32, records: &'a Utf8Path) -> Progress<'a> {
        Progress {
            process,
            records,
            length: 0,
            since: (Duration::ZERO, None),
        }
    }

    fn has_stalled(&mut self, elapsed: Duration) -> bool {
        let length = self.records.metadata().map_or(0, |it| it.len());
        if length != self.length {
            (self.length, self.since) = (length, (elapsed, None));
        }
        let waited = elapsed - self.since.0;
        if waited < LONGEST_CASE / 6 {
            return false;
        }
        let Some(now) = activity_of(self.process) else {
            return waited > LONGEST_CASE * 5;
        };
        let used = now
            .cpu_time
            .saturating_sub(*self.since.1.get_or_insert(now.cpu_time));
        used > LONGEST_CASE || !now.is_runnable && waited > LONGEST_CASE * 2
    }
}
