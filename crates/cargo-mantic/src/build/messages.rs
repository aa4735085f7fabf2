//! What Cargo says during a build.

use std::collections::BTreeSet;

use cargo_metadata::diagnostic::{DiagnosticLevel, DiagnosticSpan};
use cargo_metadata::{Artifact, CompilerMessage, Message, Target};

use super::record;
use crate::files::without_dots;

#[derive(Debug, Default)]
pub(super) struct CargoOutput {
    /// The paths of the crates' records.
    pub records: BTreeSet<String>,
    /// The test programs.
    pub artifacts: Vec<Artifact>,
    /// Every other crate, published ones among them.
    pub others: Vec<Artifact>,
    /// The compiler's errors, as it would print them.
    pub errors: String,
    /// Where those errors are, as (file, line).
    pub error_places: Vec<(String, usize)>,
    /// The crates that have those errors.
    pub failed_crates: Vec<Target>,
}

impl CargoOutput {
    pub(super) fn from_json(messages: &str) -> CargoOutput {
        let mut output = CargoOutput::default();
        for message in Message::parse_stream(messages.as_bytes()).flatten() {
            match message {
                Message::CompilerArtifact(artifact) if artifact.profile.test => {
                    output.artifacts.push(artifact)
                }
                Message::CompilerArtifact(artifact) => output.others.push(artifact),
                Message::CompilerMessage(message) => output.add(message),
                _ => {}
            }
        }
        output
    }

    fn add(&mut self, message: CompilerMessage) {
        let diagnostic = message.message;
        self.records
            .extend(record::path_in_message(&diagnostic.message).map(str::to_owned));
        let rendered = diagnostic.rendered.unwrap_or_default();
        let is_error = matches!(
            diagnostic.level,
            DiagnosticLevel::Error | DiagnosticLevel::Ice
        );
        if is_error {
            self.failed_crates.push(message.target);
        }
        if is_error && !self.errors.contains(&rendered) {
            self.errors.push_str(&rendered);
            self.error_places
                .extend(diagnostic.spans.iter().map(place_of));
        }
    }
}

/// For code from a macro, the place of the outermost call.
fn place_of(span: &DiagnosticSpan) -> (String, usize) {
    match &span.expansion {
        Some(call) => place_of(&call.span),
        None => (without_dots(span.file_name.as_ref()), span.line_start),
    }
}

/// The last thing that Cargo has said it is doing, as words to follow "Building".
pub(super) fn last_step(log: &str) -> Option<String> {
    log.lines().rev().find_map(|line| {
        let (verb, object) = line.trim().split(" (").next()?.split_once(' ')?;
        match verb {
            "Compiling" | "Checking" => Some(object.to_owned()),
            "Doc-tests" => Some(format!("the doctests of {object}")),
            "Downloading" | "Updating" => Some(format!("({} {object})", verb.to_lowercase())),
            "Blocking" => Some(format!("({object})")),
            _ => None,
        }
    })
}

/// Cargo's log without the progress that comes before its first error.
pub(super) fn from_first_error(log: &str) -> &str {
    match log.find("\nerror") {
        Some(line_end) if !log.starts_with("error") => &log[line_end + 1..],
        _ => log,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_starts_a_line() {
        let errors = "error: first\nerror: second\n";
        let log = format!("   Compiling thiserror v2.0.0\n{errors}");
        assert_eq!(from_first_error(&log), errors);
        assert_eq!(from_first_error(errors), errors);
    }
}
