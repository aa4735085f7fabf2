//! The variables that a result depends on.

use std::ffi::OsString;

use crate::digest::digest;

/// The starts of the names that shells, terminals and schedulers give a new value in each run.
/// Every other variable counts, so one that is missing here only costs time.
const OF_ONE_RUN: &[&str] = &[
    "ACTIONS_",
    "BUILDKITE_",
    "CARGO_MAKEFLAGS",
    "CI_",
    "CIRCLE_",
    "COLUMNS",
    "DBUS_SESSION_",
    "GITHUB_",
    "GITLAB_",
    "HOSTNAME",
    "INVOCATION_ID",
    "JOB_COMPLETION_INDEX",
    "JOURNAL_STREAM",
    "OLDPWD",
    "RUNNER_",
    "SHLVL",
    "SLURM",
    "SSH_",
    "SYSTEMD_EXEC_PID",
    "TERM_SESSION_",
    "TMUX",
    "VSCODE_",
    "WINDOWID",
    "XDG_SESSION_",
];

pub(super) fn fingerprint(variables: impl IntoIterator<Item = (OsString, OsString)>) -> String {
    let counts = |(name, _): &(OsString, OsString)| {
        let name = name.to_string_lossy();
        let is_the_shells = ["_", "PWD", "LINES"].contains(&&*name);
        !is_the_shells && !OF_ONE_RUN.iter().any(|start| name.starts_with(start))
    };
    let mut variables: Vec<(OsString, OsString)> = variables.into_iter().filter(counts).collect();
    variables.sort();
    let parts = variables.iter().flat_map(|(name, value)| [name, value]);
    digest(
        &parts
            .map(|part| part.as_encoded_bytes())
            .collect::<Vec<_>>(),
    )
}
