//! Compiles and runs the suspects' tests, so that only those that fail are shown.

use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::Result;

use super::{CALL_LIMITS, Harness, command_for_calls, line_in, write};
use crate::discover::format::Suspect;
use crate::events;
use crate::files;
use crate::process::{Concurrency, Group};

const TEST_TIMEOUT: Duration = Duration::from_secs(20);

impl Harness {
    /// Keeps the suspects whose tests compile and fail.
    pub(in crate::discover) fn verify(&self, suspects: &mut Vec<Suspect>) -> Result<()> {
        let program = loop {
            if suspects.is_empty() {
                return Ok(());
            }
            tracing::debug!(suspects = suspects.len(), "building the suspects' tests");
            let tests = String::from_iter(suspects.iter().map(|it| it.test.as_str()));
            write(&self.package().join("tests/suspects.rs"), &tests)?;
            let cargo = self.cargo.command_for_json("test");
            let build = self.run_cargo(cargo, &["--no-run", "--test=suspects"])?;
            if let Some(program) = build.program() {
                break program;
            }
            let (before, mut first_line) = (suspects.len(), 1);
            suspects.retain(|suspect| {
                let lines = first_line..first_line + suspect.test.lines().count();
                first_line = lines.end;
                let error = build
                    .errors
                    .iter()
                    .find(|it| line_in(it, "suspects.rs").is_some_and(|it| lines.contains(&it)));
                if let Some(error) = error {
                    events::warning(&format!(
                        "left out, as its test does not compile ({}): {}",
                        error.message, suspect.text
                    ));
                }
                error.is_none()
            });
            anyhow::ensure!(
                suspects.len() < before,
                "the suspects' tests do not build:\n{}",
                build.report()
            );
        };
        let launcher = self.launcher(Vec::new())?;
        let mut confirmed = Vec::new();
        for suspect in suspects.drain(..) {
            let mut command = command_for_calls(&program, &launcher);
            command.args(["--exact", &suspect.test_name()]);
            launcher.begin_run(Concurrency::Alone);
            let finished = launcher
                .spawn(command, CALL_LIMITS)?
                .wait(|elapsed| elapsed > TEST_TIMEOUT)?;
            let reason = match launcher.end_run()?.unwrap_or_default().refusals.first() {
                Some(refusal) => format!("tried to {refusal}"),
                None if finished.succeeded() => "passes alone".to_owned(),
                None => {
                    confirmed.push(suspect);
                    continue;
                }
            };
            events::warning(&format!("left out, as its test {reason}: {}", suspect.text));
        }
        *suspects = confirmed;
        Ok(())
    }
}

/// The code as rustfmt lays it out, or as it is if that is not installed.
pub(in crate::discover) fn formatted(code: &str) -> Result<String> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("code.rs");
    files::write(&path, code)?;
    let mut command = Command::new("rustfmt");
    command
        .args(["--edition=2021", "--config=use_small_heuristics=Max"])
        .arg(&path)
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    match Group::spawn(command) {
        Ok(group) => drop(group.wait(|elapsed| elapsed > TEST_TIMEOUT)?),
        Err(error) => tracing::debug!("the code stays unformatted: {error:#}"),
    }
    files::read(&path)
}
