//! Which settings count when results are reused, or joined with those of other shards.

use anyhow::Result;
use serde_json::{Value, json};

use super::session::Session;
use crate::digest;
use crate::project::{Options, Tools};

/// The options, by what each can change.
struct Groups {
    /// How one run of a test ends.
    of_a_run: Value,
    /// What is built, and which runs are made for a mutant.
    of_a_verdict: Value,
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

impl Groups {
    fn of(options: &Options) -> Groups {
        // The pattern has no `..`, so a new option does not compile until it is placed here.
        let Options {
            timeout,
            features,
            all_features,
            no_default_features,
            profile,
            release,
            target,
            config,
            test_args,
            matrix,
            compile_time,
            foreign,
            // These options choose the mutants and the tests, which are compared themselves.
            package: _,
            workspace: _,
            test_package: _,
            test_workspace: _,
            skip: _,
            lib: _,
            bins: _,
            bin: _,
            tests: _,
            test: _,
            examples: _,
            example: _,
            benches: _,
            bench: _,
            all_targets: _,
            doc: _,
            accept: _,
            skip_calls: _,
            error_values: _,
            file: _,
            exclude: _,
            re: _,
            exclude_re: _,
            operators: _,
            in_diff: _,
            since: _,
            // These options change no verdict.
            locked: _,
            offline: _,
            jobs: _,
            no_cache: _,
            accept_suspects: _,
            min_score: _,
        } = options;
        let build = json!([
            features,
            all_features,
            no_default_features,
            profile,
            release,
            target,
            config
        ]);
        Groups {
            of_a_run: json!([timeout, test_args, foreign.least_timeout]),
            of_a_verdict: json!([build, matrix, compile_time, foreign]),
        }
    }
}
