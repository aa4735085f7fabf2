//! The variables that a result depends on.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::Path;

use aho_corasick::AhoCorasick;

use crate::digest::digest;

/// The starts of the names that shells, terminals and schedulers give a new value in each run.
/// Such a variable counts only for a test that could read it. Every other variable always counts,
/// so one that is missing here only costs time.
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
    "LINES",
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

/// A larger file is taken to name every variable, without being read.
const LARGEST_SEARCHED_FILE: u64 = 1 << 30;

/// Finds out which of the variables that are new in each run a test could read.
#[derive(Debug)]
pub(super) struct Mentions {
    /// Those of [`OF_ONE_RUN`] that some variable starts with.
    starts: Vec<&'static str>,
    searcher: Option<AhoCorasick>,
}

impl Mentions {
    pub(super) fn new<'v>(variables: impl Iterator<Item = &'v (OsString, OsString)>) -> Mentions {
        let starts: BTreeSet<&str> = variables.filter_map(|(name, _)| start_of(name)).collect();
        let starts = Vec::from_iter(starts);
        let searcher = AhoCorasick::new(&starts)
            .ok()
            .filter(|_| !starts.is_empty());
        Mentions { starts, searcher }
    }

    /// The starts of names that occur in the file at `path`. To read a variable, a program or a
    /// script must spell out at least the start of its name.
    pub(super) fn in_file(&self, path: &Path) -> BTreeSet<&'static str> {
        let length = path
            .metadata()
            .ok()
            .filter(|it| it.is_file())
            .map(|it| it.len());
        let (Some(searcher), Some(length)) = (&self.searcher, length) else {
            return BTreeSet::new();
        };
        let found = (length <= LARGEST_SEARCHED_FILE).then(|| std::fs::read(path).ok());
        match found.flatten() {
            Some(bytes) => searcher
                .find_iter(&bytes)
                .map(|it| self.starts[it.pattern()])
                .collect(),
            None => self.starts.iter().copied().collect(),
        }
    }
}

/// A hash of `variables`, without those of one run whose start is not `mentioned`.
pub(super) fn fingerprint(
    variables: &[(OsString, OsString)],
    mentioned: &BTreeSet<&str>,
) -> String {
    let counts = |(name, _): &&(OsString, OsString)| {
        // A shell sets `_` to the program that it runs.
        name != "_" && start_of(name).is_none_or(|start| mentioned.contains(start))
    };
    let variables: BTreeSet<&(OsString, OsString)> = variables.iter().filter(counts).collect();
    let parts = variables
        .into_iter()
        .flat_map(|(name, value)| [name, value]);
    digest(&Vec::from_iter(parts.map(|part| part.as_encoded_bytes())))
}

fn start_of(name: &OsString) -> Option<&'static str> {
    let name = name.as_encoded_bytes();
    OF_ONE_RUN
        .iter()
        .copied()
        .find(|start| name.starts_with(start.as_bytes()))
}
