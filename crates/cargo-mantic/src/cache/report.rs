//! The last audit's report, which stands for as long as nothing that went into it has changed.

use std::env;
use std::sync::atomic::Ordering;

use anyhow::Result;
use camino::Utf8PathBuf;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::environment;
use super::journal::Journal;
use super::results::ResultCache;
use super::states::present_state;
use crate::build::BuildInfo;
use crate::digest::{self, digest};
use crate::model::PathAccess;
use crate::project::{Scratch, Tools};

#[derive(Debug)]
pub(crate) struct ReportCache {
    /// The workspace's files, and Cargo's settings.
    files: Vec<Utf8PathBuf>,
    /// A hash of what was asked for, and in what surroundings.
    request: String,
    journal: Journal,
}

#[derive(Serialize, Deserialize)]
struct Record<T> {
    request: String,
    build: String,
    /// Every path that the build or a test has used.
    states: Vec<(PathAccess, String)>,
    result: T,
}

impl ReportCache {
    /// `request` is a hash of all that the user has asked for.
    pub(crate) fn new(
        scratch: &Scratch,
        tools: &Tools,
        workspace_files: &[Utf8PathBuf],
        request: &str,
    ) -> Result<ReportCache> {
        let variables = environment::fingerprint(env::vars_os());
        Ok(ReportCache {
            files: [workspace_files, &tools.config_files].concat(),
            request: digest(&[request, &digest::of_value(&workspace_files)?, &variables]),
            journal: Journal::at(scratch.layout.cache("last")),
        })
    }

    /// The stored result, if it stands. Only Cargo knows whether a build script or a dependency
    /// has more to say, so `build` is called once all else agrees.
    pub(crate) fn find<T: DeserializeOwned>(
        &self,
        build: impl FnOnce(&T) -> Result<BuildInfo>,
    ) -> Result<Option<T>> {
        let last: Option<Record<T>> = self.journal.read()?.pop();
        let Some(last) = last.filter(|last| last.request == self.request) else {
            return Ok(None);
        };
        let is_unchanged = || {
            last.states
                .iter()
                .all(|(access, state)| present_state(access) == *state)
        };
        let stands =
            is_unchanged() && summary_of(&build(&last.result)?)? == last.build && is_unchanged();
        Ok(stands.then_some(last.result))
    }

    /// Stores `result`, which came from `build` and the runs in `results`.
    pub(crate) fn keep(
        &self,
        result: impl Serialize,
        build: &BuildInfo,
        results: &ResultCache<'_>,
    ) -> Result<()> {
        if results.has_gaps.load(Ordering::Relaxed) {
            return self.journal.remove();
        }
        let compiled = build
            .units
            .iter()
            .flatten()
            .flat_map(|unit| unit.files.keys().cloned());
        results.states.of_files(compiled.chain(self.files.clone()));
        self.journal.rewrite([Record {
            request: self.request.clone(),
            build: summary_of(build)?,
            states: results.states.all(),
            result,
        }])
    }
}

fn summary_of(build: &BuildInfo) -> Result<String> {
    let units = build.units.iter().flatten();
    let inputs = units.map(|unit| (&unit.settings, Vec::from_iter(unit.files.keys())));
    digest::of_value(&Vec::from_iter(inputs))
}
