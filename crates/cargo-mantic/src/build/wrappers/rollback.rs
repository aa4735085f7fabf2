//! Compiles a crate again and again, each time without what the compiler has refused.

use std::process::{Command, Output};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use camino::Utf8Path;
use cargo_metadata::diagnostic::Diagnostic;

use super::call::Call;
use super::diagnostics;
use super::noticeboard::Noticeboard;
use super::overlay::Overlay;
use super::survey::Member;
use crate::inject::{Origin, Problem};
use crate::instrument::{Complaint, Instrumented, RUNTIME_CRATE, Setback};
use crate::process;
use crate::project::Layout;

/// Each round takes out at least one probe. After this many, whole files lose theirs.
const PATIENT_ROUNDS: usize = 12;

/// Among this many, nearly always some do not compile.
const MANY_MUTANTS: usize = 100;

/// What the wrapper has to pass on to Cargo.
#[derive(Debug)]
pub(super) struct Compiled {
    pub has_succeeded: bool,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    /// The time that went into the rounds before the last.
    pub lost_time: Duration,
}

#[derive(Debug)]
pub(super) struct Attempt<'a> {
    pub layout: &'a Layout,
    /// The call that compiles the source as it is.
    pub plain: &'a Call,
    pub runtime: &'a Utf8Path,
    pub overlay: &'a Overlay,
    /// The woven code that the user has asked for, which must never be dropped.
    pub origins: &'a [(u64, Origin)],
    /// Whether its mutants have all compiled before.
    pub is_tried: bool,
}

/// What one round's errors say about one file.
struct Charge {
    setbacks: Vec<Setback>,
    is_accused: bool,
}

impl Compiled {
    pub(super) fn failure(errors: String) -> Compiled {
        Compiled {
            has_succeeded: false,
            stdout: Vec::new(),
            stderr: errors.into(),
            lost_time: Duration::ZERO,
        }
    }
}

impl From<Output> for Compiled {
    fn from(mut output: Output) -> Compiled {
        if output.status.code().is_none() {
            output
                .stderr
                .extend(format!("error: rustc was stopped by {}\n", output.status).bytes());
        }
        Compiled {
            has_succeeded: output.status.success(),
            stdout: output.stdout,
            stderr: output.stderr,
            lost_time: Duration::ZERO,
        }
    }
}

impl Attempt<'_> {
    pub(super) fn compile(&self, members: &mut [Member]) -> Result<Compiled> {
        let mut is_known_to_compile = false;
        let mut noticeboard = Noticeboard::new(self.layout);
        let started = Instant::now();
        let wanted = members.iter().flat_map(|member| &member.subject.wanted);
        let is_likely_to_fail =
            !self.is_tried && wanted.filter(|is_wanted| **is_wanted).count() > MANY_MUTANTS;
        let mut first_turn = is_likely_to_fail
            .then(|| noticeboard.first_turn(&self.plain.source))
            .transpose()?;
        let mut round: usize = 0;
        loop {
            let lost_time = started.elapsed();
            if noticeboard.heed(members) || round > 0 {
                first_turn.take();
            }
            if members
                .iter()
                .all(|member| !member.subject.has_probes() && member.subject.additions.is_empty())
            {
                break;
            }
            let texts: Vec<Instrumented> = members
                .iter()
                .map(|member| member.subject.instrument())
                .collect();
            let sources = texts.iter().map(|instrumented| instrumented.text.clone());
            let mut command = self.command(self.plain, members, sources)?;
            // A round that holds a mutant which has failed elsewhere is lost, so it need not end.
            let Some(output) = process::output_unless(&mut command, || noticeboard.heed(members))?
            else {
                continue;
            };
            round += 1;
            let errors = diagnostics::errors(&String::from_utf8_lossy(&output.stderr));
            // A failure that points at no source, such as a full disk, is not the probes' doing.
            if output.status.success() || errors.is_empty() && output.status.code() == Some(1) {
                return Ok(Compiled {
                    lost_time,
                    ..output.into()
                });
            }
            let charges: Vec<Charge> = members
                .iter()
                .zip(&texts)
                .map(|(member, text)| self.charge(member, text, &errors))
                .collect();
            let problems = self.broken_oracles(members, &texts, &errors);
            let setbacks = || charges.iter().flat_map(|charge| &charge.setbacks);
            let has_setbacks = setbacks().next().is_some();
            let is_routine = setbacks().any(|setback| {
                matches!(
                    setback,
                    Setback::Unviable { .. } | Setback::Withdraw { .. } | Setback::Reveal { .. }
                )
            });

            // Before giving up much, make sure that the fault is not in the user's own code.
            if !is_known_to_compile
                && (!has_setbacks || !problems.is_empty() || round > 2 && !is_routine)
            {
                let checked = self.check(members)?;
                if !checked.status.success() {
                    return Ok(checked.into());
                }
                is_known_to_compile = true;
            }
            if !problems.is_empty() {
                return Ok(Compiled::failure(diagnostics::of_problems(&problems)));
            }
            if has_setbacks && round <= PATIENT_ROUNDS {
                for (member, charge) in members.iter_mut().zip(charges) {
                    charge
                        .setbacks
                        .into_iter()
                        .for_each(|setback| member.subject.accept(setback));
                }
                noticeboard.post(members)?;
            } else if !self.give_up(members, &charges, &errors) {
                return Ok(output.into());
            }
        }
        Ok(self
            .plain
            .command()
            .output()
            .context("cannot run rustc")?
            .into())
    }

    /// The command that runs `call` on these texts of the members.
    fn command(
        &self,
        call: &Call,
        members: &[Member],
        texts: impl Iterator<Item = String>,
    ) -> Result<Command> {
        for (member, text) in members.iter().zip(texts) {
            if Overlay::covers(&member.path) {
                self.overlay.write(&member.path, &text)?;
            }
        }
        let added = [
            "--cap-lints=allow".to_owned(),
            format!("--extern={RUNTIME_CRATE}={}", self.runtime),
        ];
        let call = call
            .clone()
            .without(&["--cap-lints=", "--remap-path-prefix="])
            .with(added);
        let mut command = call.command();
        command.current_dir(&self.overlay.root);
        Ok(command)
    }

    /// Type-checks the source as the user wrote it.
    fn check(&self, members: &[Member]) -> Result<Output> {
        let folder = self
            .layout
            .temporary(&format!("check-{}", self.plain.unit()));
        let call = self
            .plain
            .clone()
            .without(&["--emit=", "--out-dir=", "-Cincremental="]);
        let call = call.with(["--emit=metadata".to_owned(), format!("--out-dir={folder}")]);
        let sources = members.iter().map(|member| member.subject.without_probes());
        self.command(&call, members, sources)?
            .output()
            .context("cannot run rustc")
    }

    fn charge(&self, member: &Member, text: &Instrumented, errors: &[Diagnostic]) -> Charge {
        let about_member = |error: &Diagnostic| diagnostics::complaint(error, member.path.as_str());
        let complaints: Vec<Complaint> = errors.iter().filter_map(about_member).collect();
        Charge {
            setbacks: text.blame(&member.subject, &complaints),
            is_accused: !complaints.is_empty() && self.has_more_to_lose(member),
        }
    }

    /// The user's inner oracles that `errors` are about.
    fn broken_oracles(
        &self,
        members: &[Member],
        texts: &[Instrumented],
        errors: &[Diagnostic],
    ) -> Vec<Problem> {
        let mut problems = Vec::new();
        for (member, text) in members
            .iter()
            .zip(texts)
            .filter(|_| !self.origins.is_empty())
        {
            for error in errors {
                let complaint = diagnostics::complaint(error, member.path.as_str());
                if let [Setback::Withdraw { tag }] =
                    text.blame(&member.subject, complaint.as_slice())[..]
                    && let Some(origin) = self.origin_of(tag)
                {
                    problems.push(diagnostics::as_problem(error, origin, &member.name));
                }
            }
        }
        problems
    }

    fn origin_of(&self, tag: u64) -> Option<&Origin> {
        self.origins
            .iter()
            .find(|(known, _)| *known == tag)
            .map(|(_, origin)| origin)
    }

    fn has_more_to_lose(&self, member: &Member) -> bool {
        member.subject.has_probes()
            || member
                .subject
                .additions
                .iter()
                .any(|addition| self.origin_of(addition.tag).is_none())
    }

    /// Takes all that can be spared out of the accused files, or else out of every file. Returns
    /// false if there was nothing left to take.
    fn give_up(&self, members: &mut [Member], charges: &[Charge], errors: &[Diagnostic]) -> bool {
        let anyone_is_accused = charges.iter().any(|charge| charge.is_accused);
        let cause = errors
            .first()
            .map_or("the compiler failed", |error| &error.message);
        let mut has_taken = false;
        for (member, charge) in members.iter_mut().zip(charges) {
            if (charge.is_accused || !anyone_is_accused) && self.has_more_to_lose(member) {
                let subject = &mut member.subject;
                subject.give_up();
                subject
                    .additions
                    .retain(|addition| self.origin_of(addition.tag).is_some());
                subject.examined.warnings.push(format!(
                    "the mutants of {} cannot share one build: {cause}",
                    member.name
                ));
                has_taken = true;
            }
        }
        has_taken
    }
}
