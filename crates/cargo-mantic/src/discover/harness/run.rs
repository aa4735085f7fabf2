//! Runs the harness, and restarts it without the operations that hung, aborted or were refused by
//! the sandbox.

use std::time::Duration;

use anyhow::{Result, bail, ensure};
use camino::Utf8Path;
use serde::Deserialize;

use super::{CALL_LIMITS, Harness, command_for_calls};
use crate::discover::Budget;
use crate::discover::format::Law;
use crate::discover::plan::Plan;
use crate::events::{self, Stage};
use crate::files;
use crate::process::{Concurrency, ResourceLimits};

/// A call counts as several if it allocates much, so this many take most types about eight
/// seconds.
pub(in crate::discover) const DEFAULT_CALLS: u64 = 20_000_000;
const MAX_FATAL_ERRORS: usize = 30;
/// The harness has a watchdog. This margin is for when that fails, as after heap corruption.
const TIMEOUT_MARGIN: Duration = Duration::from_secs(120);

#[derive(Debug, Deserialize)]
pub(in crate::discover) struct Findings {
    pub objects: usize,
    pub cases: usize,
    /// Whether the time ran out before the calls did.
    is_cut_short: bool,
    /// The operations for which no arguments could be made.
    uncalled: Vec<String>,
    pub laws: Vec<Law>,
    pub suspects: Vec<UnverifiedSuspect>,
    pub wrapper: String,
}

/// A suspect whose test has yet to be tried.
#[derive(Debug, Deserialize)]
pub(in crate::discover) struct UnverifiedSuspect {
    pub cause: String,
    pub text: String,
    /// The `FILE:LINE:COLUMN` of a panic, as the compiler wrote it.
    pub location: Option<String>,
    pub tier: u8,
    pub body: String,
}

#[derive(Debug, Deserialize)]
struct FatalError {
    /// The operation that was running.
    running: String,
    /// The operation to leave out, which may have been called earlier.
    operation: String,
    /// Whether the operation called `exit`.
    is_exit: bool,
    /// The operations that got large values on the way.
    given_large_values: Vec<String>,
    text: String,
    /// `None` if large arguments may explain it.
    suspect: Option<UnverifiedSuspect>,
}

impl Harness<'_> {
    pub(in crate::discover) fn search(
        &self,
        program: &Utf8Path,
        plan: &mut Plan,
        budget: Budget,
    ) -> Result<Findings> {
        let (calls, time) = (budget.calls.unwrap_or(DEFAULT_CALLS), budget.time);
        let progress = Stage::begin("Searching", "for laws and suspects");
        let (mut restrictions, mut unverified): (Vec<String>, Vec<UnverifiedSuspect>) =
            (Vec::new(), Vec::new());
        let mut left = time;
        let results = self.sandbox.temporary_file("results");
        files::create_folder(&results)?;
        let launcher = self.launcher(vec![results.clone()])?;
        // The harness limits its own memory.
        let limits = ResourceLimits {
            memory: None,
            ..CALL_LIMITS
        };
        let mut fatal_errors = 0;
        while fatal_errors < MAX_FATAL_ERRORS {
            tracing::debug!(?left, ?restrictions, "running the harness");
            files::remove_contents(&results)?;
            let log = self.output()?;
            let mut command = command_for_calls(program, &launcher);
            command
                .arg(&results)
                .args([calls, budget.seed].map(|it| it.to_string()))
                .arg(left.as_millis().to_string())
                .args(&restrictions)
                .stderr(log.stream()?);
            launcher.begin_run(Concurrency::Alone);
            let finished = launcher.spawn(command, limits)?.wait(|elapsed| {
                log.trim();
                if let Ok(cases) = files::read(results.join("progress")) {
                    progress.describe(&format!("for laws and suspects: {cases} cases"));
                }
                elapsed > left * 20 + TIMEOUT_MARGIN
            })?;
            let refusals = launcher.end_run()?.unwrap_or_default().refusals;
            let refusal = refusals
                .first()
                .map(|refusal| format!("it tried to {refusal}"));
            if finished.succeeded() && results.join("findings.json").exists() {
                let mut findings: Findings = files::read_json(results.join("findings.json"))?;
                if findings.is_cut_short {
                    events::warning(
                        "the time ran out before the calls did, so another run may find other \
                         things; raise `--time`, or lower `--calls`",
                    );
                }
                plan.omit("no arguments for it could be made", |it| {
                    findings.uncalled.contains(&it.name) && findings.objects > 0
                });

                findings.suspects.extend(unverified);
                findings.suspects.sort_by_key(|it| it.tier);
                return Ok(findings);
            }
            let Ok(fatal) = files::read_json::<FatalError>(results.join("fatal.json")) else {
                let log = log.of_failure()? + &refusal.unwrap_or_default();
                let lines: Vec<&str> = log.lines().collect();
                let last = lines[lines.len().saturating_sub(5)..].join("\n");
                bail!(
                    "the harness ended without naming a call; \
                     try `--skip` for methods that may end the process\n{last}"
                );
            };
            tracing::info!("the harness ended early, and is run again: {}", fatal.text);
            left = left.saturating_sub(finished.duration).max(time / 2);
            if let Some(reason) =
                refusal.or(fatal.is_exit.then(|| "it ends the process".to_owned()))
            {
                let (name, restriction) = (&fatal.running, format!("skip={}", fatal.running));
                ensure!(
                    !restrictions.contains(&restriction),
                    "`{name}` cannot be left out, and {reason}"
                );
                restrictions.push(restriction);
                plan.omit(&reason, |it| it.name == *name);
                continue;
            }
            fatal_errors += 1;
            let name = &fatal.operation;
            let small = fatal
                .given_large_values
                .iter()
                .chain([name])
                .map(|it| format!("small={it}"));
            let small = Vec::from_iter(small.filter(|it| !restrictions.contains(it)));
            if fatal.suspect.is_none() && !small.is_empty() {
                let note = format!("{} on large values; going on with smaller ones", fatal.text);
                events::status("Note", &note);
                restrictions.extend(small);
            } else {
                events::warning(&format!("{}; going on without `{name}`", fatal.text));
                restrictions.push(format!("skip={name}"));
                plan.omit(&fatal.text, |it| it.name == *name);
                unverified.extend(fatal.suspect);
            }
        }
        bail!("{MAX_FATAL_ERRORS} calls hung or aborted; leave such methods out with `--skip`")
    }
}
