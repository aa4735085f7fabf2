//! The last audit's report, which stands for as long as nothing that went into it has changed.

use std::env;
use std::sync::atomic::Ordering;

use anyhow::Result;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::environment;
use super::journal::Journal;
use super::memory::Memory;
use super::states::{present_state, workspace_files};
use crate::build::{Built, Unit};
use crate::digest::digest;
use crate::exec::Touch;
use crate::project::{Scratch, Tools};

#[derive(Debug)]
pub(crate) struct Replay<'a> {
    scratch: &'a Scratch,
    tools: &'a Tools,
    /// A hash of what was asked for, and in what surroundings.
    request: String,
    journal: Journal,
}

#[derive(Serialize, Deserialize)]
struct Record<T> {
    request: String,
    build: String,
    /// Every path that the build or a test has used.
    states: Vec<(Touch, String)>,
    result: T,
}

impl<'a> Replay<'a> {
    /// `options` is all that the user has asked for, in any form.
    pub(crate) fn new(scratch: &'a Scratch, tools: &'a Tools, options: &str) -> Replay<'a> {
        let surroundings = format!(
            "{tools:?} {:?} {:?}",
            scratch.sandbox.mode(),
            workspace_files(scratch)
        );
        let variables = environment::fingerprint(env::vars_os());
        Replay {
            scratch,
            tools,
            request: digest(&[options, &surroundings, &variables]),
            journal: Journal::at(scratch.layout.cache("last")),
        }
    }

    /// The stored result, if it stands. Only Cargo knows whether a build script or a dependency
    /// has more to say, so `build` is called once all else agrees.
    pub(crate) fn find<T: DeserializeOwned>(
        &self,
        build: impl FnOnce(&T) -> Result<Built>,
    ) -> Result<Option<T>> {
        let last: Option<Record<T>> = self.journal.read()?.pop();
        let Some(last) = last.filter(|last| last.request == self.request) else {
            return Ok(None);
        };
        let is_unchanged = || {
            last.states
                .iter()
                .all(|(touch, state)| present_state(touch) == *state)
        };
        let stands =
            is_unchanged() && summary_of(&build(&last.result)?) == last.build && is_unchanged();
        Ok(stands.then_some(last.result))
    }

    /// Stores `result`, which came from `built` and the runs in `memory`.
    pub(crate) fn keep(
        &self,
        result: impl Serialize,
        built: &Built,
        memory: &Memory<'_>,
    ) -> Result<()> {
        if memory.has_gaps.load(Ordering::Relaxed) {
            return self.journal.remove();
        }
        let compiled = built
            .units
            .iter()
            .flatten()
            .flat_map(|unit| unit.files.keys().cloned());
        let others = workspace_files(self.scratch)
            .into_iter()
            .chain(self.tools.config_files.clone());
        memory.states.of_files(compiled.chain(others));
        self.journal.rewrite([Record {
            request: self.request.clone(),
            build: summary_of(built),
            states: memory.states.all(),
            result,
        }])
    }
}

fn summary_of(built: &Built) -> String {
    let describe = |unit: &Unit| format!("{} {:?}", unit.settings, unit.files.keys());
    digest(
        &built
            .units
            .iter()
            .flatten()
            .map(describe)
            .collect::<Vec<String>>(),
    )
}
