//! What the commands can ask of a session.

use anyhow::Result;

use super::examination::{Account, Examination, Findings};
use super::session::Session;
use super::shard;
use crate::build::{BuildKind, Builder};
use crate::cache::Replay;
use crate::events;
use crate::mutate::{Mutant, Operator};
use crate::project::{Options, Shard};
use crate::report::Report;

impl Session<'_> {
    pub(crate) fn audit(&self, builder: &Builder<'_>) -> Result<Findings> {
        Examination::new(self, builder, None).run(None)
    }

    /// The mutants, without running any test.
    pub(crate) fn list(&self, shard: Option<Shard>) -> Result<Vec<Mutant>> {
        if self.has_empty_diff() {
            return Ok(Vec::new());
        }
        // Only a real build shows the types of stored values, and which mutants a shard must run.
        let needs_build = shard.is_some() || self.options().operators.contains(&Operator::Perturb);
        let goal = if needs_build {
            BuildKind::Compiled
        } else {
            BuildKind::List
        };
        let (built, warnings) = self.build(&self.builder()?, goal)?;
        for warning in &warnings {
            events::warning(warning);
        }
        let mut mutants = built.catalog.mutants;
        if let Some(shard) = shard {
            shard::keep_share(&mut mutants, shard);
        }
        Ok(mutants.into_iter().map(|(_, mutant)| mutant).collect())
    }

    /// The report alone, for which there may be nothing to run.
    pub(crate) fn report(&self, shard: Option<Shard>) -> Result<Report> {
        if self.has_empty_diff() {
            events::status(
                "Skipping",
                "the build, since the diff touches no Rust code in the workspace",
            );
            let mut report = self.described(Report::default());
            report.shard = shard.map(|shard| shard::take_part(shard, self, &mut Vec::new(), &[]));
            return Ok(report);
        }
        let builder = self.builder()?;
        let examination = Examination::new(self, &builder, shard);
        if self.options().no_cache {
            return Ok(examination.run(None)?.report);
        }
        let replay = Replay::new(&self.scratch, builder.tools(), &self.request(shard));
        let last = replay.find(|last: &Account<Report>| {
            let goal = last
                .focus
                .as_ref()
                .map_or(BuildKind::Compiled, BuildKind::Optimised);
            self.build_quietly(&builder, goal)
        })?;
        let Some(last) = last else {
            return Ok(examination.run(Some(&replay))?.report);
        };
        events::status(
            "Reusing",
            "the last audit, since nothing that it used has changed",
        );
        for warning in &last.warnings {
            events::warning(warning);
        }
        Ok(self.described(last.report))
    }

    /// All that the user has asked for and that can change a verdict.
    fn request(&self, shard: Option<Shard>) -> String {
        let options = Options {
            min_score: None,
            ..self.options().clone()
        };
        let (selection, folder) = (&self.selection, &self.workspace.folder);
        format!("{options:?} {selection:?} {shard:?} {folder}")
    }
}
