//! Which settings count when results are reused, or joined with those of other shards.

use anyhow::Result;
use serde_json::{Value, json};

use super::session::Session;
use crate::digest;
use crate::project::{Options, Shard, Tools};

/// The options, by what each can change. A key covers its own group and those before it.
struct Groups {
    /// How one run of a test ends.
    of_a_run: Value,
    /// What is built, and which runs are made for a mutant.
    of_a_verdict: Value,
    /// Which mutants and tests there are, and what is said of them.
    of_a_report: Value,
}

/// The key of each cached run. What the options do to the build is hashed with the build itself.
pub(super) fn of_runs(session: &Session<'_>, tools: &Tools) -> Result<String> {
    let options = Groups::of(session.options()).of_a_run;
    digest::of_value(&(options, tools, session.scratch.sandbox.mode()))
}

/// What all shards must have in common, beside their mutants and tests. No path is part of it.
pub(super) fn of_shards(options: &Options) -> Result<String> {
    let groups = Groups::of(options);
    digest::of_value(&(groups.of_a_run, groups.of_a_verdict))
}

pub(super) fn of_report(
    session: &Session<'_>,
    tools: &Tools,
    shard: Option<Shard>,
) -> Result<String> {
    let groups = Groups::of(session.options());
    let shard = shard.map(|shard| (shard.index, shard.count));
    let request = (&session.selection, shard, &session.workspace.folder);
    let runs = of_runs(session, tools)?;
    digest::of_value(&(runs, groups.of_a_verdict, groups.of_a_report, request))
}

impl Groups {
    fn of(options: &Options) -> Groups {
        // The pattern has no `..`, so a new option does not compile until it is placed here.
        let Options {
            timeout,
            features,
            all_features,
            no_default_features,
            profile,
            matrix,
            compile_time,
            package,
            workspace,
            test_package,
            test_workspace,
            skip,
            jobs,
            accept,
            skip_calls,
            error_values,
            // These options make up the session's selection.
            file: _,
            exclude: _,
            re: _,
            exclude_re: _,
            operators: _,
            in_diff: _,
            since: _,
            // These options change no verdict.
            no_cache: _,
            accept_suspects: _,
            min_score: _,
        } = options;
        let build = json!([features, all_features, no_default_features, profile]);
        let tests = json!([test_package, test_workspace, skip, jobs]);
        let mutants = json!([package, workspace, accept, skip_calls, error_values]);
        Groups {
            of_a_run: json!([timeout]),
            of_a_verdict: json!([build, matrix, compile_time]),
            of_a_report: json!([tests, mutants]),
        }
    }
}
