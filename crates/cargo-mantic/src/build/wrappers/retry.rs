//! Compiles a crate again and again, each time without what the compiler has rejected.
//!
//! This file runs rustc. [`retry_policy`](super::retry_policy) decides what follows a failure.

use std::collections::HashMap;
use std::ops::Range;
use std::process::{Command, Output};
use std::time::{Duration, Instant};

use anyhow::Result;
use camino::Utf8PathBuf;
use cargo_metadata::diagnostic::Diagnostic;
use tracing::debug;

use super::overlay::Overlay;
use super::rejections::SharedRejections;
use super::retry_policy::{Action, FailedRound, next_action};
use super::rustc_args::RustcArgs;
use super::scanner::CrateFile;
use super::{oracle_errors, tool};
use crate::inject::{OracleError, Origin};
use crate::instrument::rustc_messages::{self, CompileError};
use crate::instrument::{
    Fix, Injection, Instrumented, RUNTIME_CRATE, blame, is_in_macro_rule, quoted_probes,
};
use crate::process;
use crate::project::Layout;

/// Among this many mutants, nearly always some do not compile.
const MANY_MUTANTS: usize = 100;

/// What the wrapper has to pass on to Cargo.
#[derive(Debug, Default)]
pub(super) struct Compiled {
    pub has_succeeded: bool,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    /// The time that went into the rounds before the last.
    pub lost_time: Duration,
    /// Whether the compiler crashed in one of those rounds, which it may not do next time.
    pub has_crashed: bool,
}

#[derive(Debug)]
pub(super) struct RetryCompiler<'a> {
    pub layout: &'a Layout,
    /// The arguments that compile the source as it is.
    pub plain: &'a RustcArgs,
    pub runtime: &'a [Utf8PathBuf],
    pub overlay: &'a Overlay,
    /// The tags of the user's inner oracles, which must never be dropped.
    pub oracles: &'a HashMap<u64, Origin>,
    /// Whether the wanted mutants have all compiled before.
    pub has_compiled_before: bool,
}

/// What one round's errors say about the crate's files.
#[derive(Default)]
struct Diagnosis {
    /// What to tell Cargo if nothing can be done.
    failure: Compiled,
    /// The first error's message.
    cause: String,
    /// For each file, its fixes.
    fixes: Vec<Vec<Fix>>,
    /// For each file, whether any error points into it.
    has_errors: Vec<bool>,
    oracle_errors: Vec<OracleError>,
}

impl Compiled {
    pub(super) fn from_oracle_errors(errors: &[OracleError]) -> Compiled {
        let stderr = errors.iter().map(oracle_errors::to_json_line);
        Compiled {
            stderr: stderr.collect::<String>().into(),
            ..Compiled::default()
        }
    }
}

impl From<Output> for Compiled {
    fn from(mut output: Output) -> Compiled {
        if output.status.code().is_none() {
            let error = format!("error: rustc was stopped by {}\n", output.status);
            output.stderr.extend(error.bytes());
        }
        Compiled {
            has_succeeded: output.status.success(),
            stdout: output.stdout,
            stderr: output.stderr,
            ..Compiled::default()
        }
    }
}

impl RetryCompiler<'_> {
    pub(super) fn compile(&self, files: &mut [CrateFile]) -> Result<Compiled> {
        let (started, unit) = (Instant::now(), self.plain.unit());
        let mut rejections = SharedRejections::new(self.layout);
        let wanted = files.iter().map(|file| file.code.schema.wanted_count());
        let is_likely_to_fail = !self.has_compiled_before && wanted.sum::<usize>() > MANY_MUTANTS;
        let first_round =
            is_likely_to_fail.then(|| rejections.lock_first_round(&self.plain.source));
        let mut first_round_lock = first_round.transpose()?;
        let (mut number, mut is_source_checked, mut has_crashed) = (0, false, false);
        loop {
            let lost_time = started.elapsed();
            if rejections.apply(files) || number > 0 {
                first_round_lock.take();
            }
            if !files.iter().any(CrateFile::is_instrumented) {
                debug!("{unit} has no probes, so it is compiled as it is");
                return Ok(Compiled {
                    has_crashed,
                    ..self.plain.output()?.into()
                });
            }
            let texts: Vec<Instrumented> = files.iter().map(|f| f.code.instrument()).collect();
            let mut command = self.command(self.plain, files, texts.iter().map(|t| &t.text))?;
            // A round with a mutant that has failed elsewhere will fail too, so it need not end.
            let Some(output) = process::output_unless(&mut command, || rejections.apply(files))?
            else {
                debug!("{unit} starts again, without mutants that another compiler has rejected");
                continue;
            };
            number += 1;
            let errors = rustc_messages::errors(&String::from_utf8_lossy(&output.stderr));
            // A failure that points at no source, such as a full disk, is not the probes' doing.
            let has_other_cause = errors.is_empty() && output.status.code() == Some(1);
            if output.status.success() && remove_quoted_probes(files, &output)? {
                SharedRejections::new(self.layout).append(files)?;
                continue;
            }
            if output.status.success() || has_other_cause || process::was_killed(output.status) {
                return Ok(Compiled {
                    lost_time,
                    has_crashed,
                    ..output.into()
                });
            }
            has_crashed |= output.status.code() != Some(1);
            let diagnosis = self.diagnose(files, &texts, &errors, output);
            if let Some(failure) = self.recover(files, diagnosis, number, &mut is_source_checked)? {
                return Ok(failure);
            }
        }
    }

    /// Acts on the failed round `number`. Returns the build's failure if no round should follow.
    fn recover(
        &self,
        files: &mut [CrateFile],
        diagnosis: Diagnosis,
        number: usize,
        is_source_checked: &mut bool,
    ) -> Result<Option<Compiled>> {
        let action = next_action(FailedRound {
            number,
            fixes: &diagnosis.fixes.concat(),
            has_oracle_errors: !diagnosis.oracle_errors.is_empty(),
            is_source_checked: *is_source_checked,
        });
        let (unit, cause) = (self.plain.unit(), &diagnosis.cause);
        debug!("{unit} failed in round {number} ({cause}); next: {action:?}");
        Ok(match action {
            Action::CheckSource => {
                let checked = self.check_source(files)?;
                if !checked.status.success() {
                    return Ok(Some(checked.into()));
                }
                *is_source_checked = true;
                self.recover(files, diagnosis, number, is_source_checked)?
            }
            Action::ReportOracleErrors => {
                Some(Compiled::from_oracle_errors(&diagnosis.oracle_errors))
            }
            Action::ApplyFixes => {
                apply_fixes(files, &diagnosis.fixes);
                SharedRejections::new(self.layout).append(files)?;
                None
            }
            Action::StripFiles if strip_macros(files) => None,
            Action::StripFiles if self.strip(files, &diagnosis) => None,
            Action::StripFiles => Some(diagnosis.failure),
        })
    }

    /// The command that runs rustc with `args` on these texts of the files.
    fn command(
        &self,
        args: &RustcArgs,
        files: &[CrateFile],
        texts: impl Iterator<Item = impl AsRef<str>>,
    ) -> Result<Command> {
        for (file, text) in files.iter().zip(texts) {
            if Overlay::covers(&file.path) {
                self.overlay.write(&file.path, text.as_ref())?;
            }
        }
        let runtime = (self.runtime.iter()).map(|file| format!("--extern={RUNTIME_CRATE}={file}"));
        let args = args.without(&["--cap-lints=", "--remap-path-prefix="]);
        let mut command = args.with(["--cap-lints=allow"]).with(runtime).command()?;
        command.current_dir(&self.overlay.root);
        Ok(command)
    }

    /// Type-checks the source as the user wrote it.
    fn check_source(&self, files: &[CrateFile]) -> Result<Output> {
        let folder = self
            .layout
            .temporary(&format!("check-{}", self.plain.unit()));
        let args = self
            .plain
            .without(&["--emit=", "--out-dir=", "-Cincremental="]);
        let args = args.with(["--emit=metadata", &format!("--out-dir={folder}")]);
        let texts = files.iter().map(|file| file.code.uninstrumented());
        tool::output(&mut self.command(&args, files, texts)?)
    }

    fn diagnose(
        &self,
        files: &[CrateFile],
        texts: &[Instrumented],
        errors: &[Diagnostic],
        output: Output,
    ) -> Diagnosis {
        let cause = errors.first().map_or("the compiler failed", |e| &e.message);
        let mut diagnosis = Diagnosis {
            failure: output.into(),
            cause: cause.to_owned(),
            ..Diagnosis::default()
        };
        let in_rule = |diagnostic: &Diagnostic, file: &CrateFile, text: &Instrumented| {
            let is_in_rule = |span: &Range<usize>| is_in_macro_rule(&file.code, text, span);
            CompileError::in_macro_rule(diagnostic, file.path.as_str(), is_in_rule)
        };
        // An error in the rule of a macro is no fault of the probes round its call.
        let is_in_a_rule = |diagnostic: &Diagnostic| {
            let mut files = files.iter().zip(texts);
            files.any(|(file, text)| in_rule(diagnostic, file, text).is_some())
        };
        let errors: Vec<(&Diagnostic, bool)> =
            errors.iter().map(|it| (it, is_in_a_rule(it))).collect();
        for (file, text) in files.iter().zip(texts) {
            let mut in_file: Vec<CompileError> = Vec::new();
            for &(diagnostic, is_in_a_rule) in &errors {
                let error = match is_in_a_rule {
                    true => in_rule(diagnostic, file, text),
                    false => CompileError::in_file(diagnostic, file.path.as_str()),
                };
                if !self.oracles.is_empty()
                    && let [Fix::RemoveInjection(tag)] =
                        blame(&file.code, text, error.as_slice())[..]
                    && let Some(origin) = self.oracles.get(&tag)
                {
                    let error = oracle_errors::from_rustc(diagnostic, origin, &file.name);
                    diagnosis.oracle_errors.push(error);
                }
                in_file.extend(error);
            }
            diagnosis.fixes.push(blame(&file.code, text, &in_file));
            diagnosis.has_errors.push(!in_file.is_empty());
        }
        diagnosis
    }

    /// Takes all but the user's oracles out of the files that have errors, or else out of every
    /// file. Returns false if there was nothing left to take.
    fn strip(&self, files: &mut [CrateFile], diagnosis: &Diagnosis) -> bool {
        let Diagnosis {
            has_errors, cause, ..
        } = diagnosis;
        let is_oracle = |injection: &Injection| self.oracles.contains_key(&injection.tag);
        let mut candidates: Vec<(&mut CrateFile, &bool)> =
            files.iter_mut().zip(has_errors).collect();
        candidates.retain(|(file, _)| {
            file.code.schema.has_probes() || !file.code.injections.code.iter().all(is_oracle)
        });
        if candidates.iter().any(|(_, has_errors)| **has_errors) {
            candidates.retain(|(_, has_errors)| **has_errors);
        }
        for (CrateFile { name, code, .. }, _) in &mut candidates {
            let warning = format!("the mutants of {name} cannot share one build: {cause}");
            debug!("{warning}");
            code.schema.found.warnings.push(warning);
            code.schema.remove_all_probes();
            code.injections.code.retain(is_oracle);
        }
        !candidates.is_empty()
    }
}

fn apply_fixes(files: &mut [CrateFile], fixes: &[Vec<Fix>]) {
    for (file, fixes) in files.iter_mut().zip(fixes) {
        if !fixes.is_empty() {
            debug!("fixes for {}: {fixes:?}", file.name);
        }
        fixes.iter().for_each(|fix| file.code.apply(*fix));
    }
}

/// Takes the probes out of the rules of every macro, since those can cause an error in any file.
/// Returns whether there were any.
fn strip_macros(files: &mut [CrateFile]) -> bool {
    let mut has_changed = false;
    for schema in files.iter_mut().map(|file| &mut file.code.schema) {
        has_changed |= schema.take_out_of_macros(|_| true);
    }
    has_changed
}

/// Takes out the probes that a macro has turned into text in a round that succeeded. Returns whether
/// there were any.
fn remove_quoted_probes(files: &mut [CrateFile], output: &Output) -> Result<bool> {
    if files
        .iter()
        .all(|file| file.code.schema.found.macros.calls.is_empty())
    {
        return Ok(false);
    }
    let mut has_changed = false;
    for artifact in rustc_messages::artifacts(&String::from_utf8_lossy(&output.stderr)) {
        let program = fs_err::read(artifact)?;
        let quoted = |file: &CrateFile| match file.code.schema.found.macros.calls.is_empty() {
            true => Vec::new(),
            false => quoted_probes(&file.code, &program),
        };
        let fixes: Vec<Vec<Fix>> = files.iter().map(quoted).collect();
        has_changed |= fixes.iter().any(|fixes| !fixes.is_empty());
        apply_fixes(files, &fixes);
    }
    Ok(has_changed)
}
