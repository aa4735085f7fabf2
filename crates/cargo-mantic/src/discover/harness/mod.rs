//! The harness in which one type is driven.

mod run;
mod source;

use anyhow::Result;
use camino::Utf8PathBuf;
use mantic_discover::Role;

use super::plan::Plan;
use crate::events;
use crate::exit::Exit;
use crate::harness::{CALL_LIMITS, Harness, command_for_calls, line_in};

/// Each build drops every operation that has an error, so few are needed.
const MAX_BUILDS: usize = 12;

/// Only the embedded crates are optimized, since they are compiled once. The rest is built as for
/// `cargo test`.
pub(super) const MANIFEST_HEAD: &str = r#"
package = { name = "mantic-harness", edition = "2021", resolver = "2" }
workspace = {}
dependencies = { mantic-discover = { path = "../embedded/mantic-discover" } }

[profile.dev]
debug = false
incremental = false
package.mantic-harness-core = { opt-level = 1, debug-assertions = false, overflow-checks = false }
package.mantic-discover = { opt-level = 1, debug-assertions = false, overflow-checks = false }
"#;

impl Harness<'_> {
    /// Builds the program, and takes from the plan what does not compile.
    pub(super) fn build(
        &self,
        plan: &mut Plan,
        subject: &str,
        words: &[String],
    ) -> Result<Utf8PathBuf> {
        for attempt in 1..=MAX_BUILDS {
            tracing::debug!(
                attempt,
                operations = plan.operations.len(),
                "building the harness"
            );
            self.write("src/main.rs", &source::program(plan, subject, words))?;
            let build = self.run_cargo(self.cargo.command_for_json("build"), &["--bins"])?;
            if let Some(program) = build.program {
                return Ok(program);
            }
            let mut blamed = Vec::from_iter(build.errors.iter().filter_map(|error| {
                Some((
                    source::operation_at(line_in(error, "main.rs")?, plan)?,
                    error,
                ))
            }));
            let type_error = build
                .errors
                .iter()
                .find(|it| line_in(it, "main.rs") == Some(source::SUBJECT_LINE));
            if let Some(error) = type_error {
                return Err(Exit::BadInput.error(format!(
                    "`{subject}` is not a valid type: {}",
                    error.message
                )));
            }
            if blamed.is_empty() {
                return Err(
                    Exit::Baseline.error(format!("the crate does not build:\n{}", build.report()))
                );
            }
            blamed.sort_by_key(|it| std::cmp::Reverse(it.0));
            blamed.dedup_by_key(|it| it.0);
            for (position, error) in blamed {
                let operation = &mut plan.operations[position];
                let is_about_call = ["trait bound", "type annotations"]
                    .iter()
                    .any(|it| error.message.contains(it));
                if operation.observers.len() > 1 && !is_about_call {
                    tracing::debug!(
                        "`{}` falls back to another observer: {}",
                        operation.name,
                        error.message
                    );
                    operation.observers.remove(0);
                    operation.call = operation.observer().code.clone();
                } else {
                    if let Role::Contract(rule) = &operation.role {
                        events::warning(&format!("cannot check that {rule}: {}", error.message));
                    }
                    let name = operation.name.clone();
                    plan.omit(
                        &format!("its call does not compile: {}", error.message),
                        |it| it.name == name,
                    );
                }
            }
        }
        anyhow::bail!("the harness still does not build after {MAX_BUILDS} attempts")
    }
}
