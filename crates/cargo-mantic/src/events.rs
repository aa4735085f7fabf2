//! What the work tells the user while it goes on. Each event is shown, and written to the debug log.
//!
//! Stages of the work report through this module and never print. Details that only the log needs go
//! straight to `tracing`.

use std::time::Instant;

use parking_lot::Mutex;

use crate::terminal::{self, Progress};
use crate::timings;

/// Reports a step in Cargo's manner: a verb, and the rest of its sentence.
pub(crate) fn status(verb: &str, detail: &str) {
    tracing::info!("{verb} {detail}");
    terminal::status(verb, detail);
}

pub(crate) fn warning(message: &str) {
    tracing::warn!("{message}");
    terminal::warning(message);
}

pub(crate) fn error(message: &str) {
    tracing::error!("{message}");
    terminal::error(message);
}

/// A stage of the work, which lasts until this is dropped.
#[derive(Debug)]
pub(crate) struct Stage {
    progress: Progress,
    verb: &'static str,
    detail: String,
    started: Instant,
    /// The names of the items in progress, the oldest first.
    items: Mutex<Vec<String>>,
}

/// One unit of a stage's work, which is done when this is dropped.
#[derive(Debug)]
pub(crate) struct Item<'a> {
    stage: &'a Stage,
    name: &'a str,
}

impl Stage {
    /// Begins a stage of unknown length.
    pub(crate) fn begin(verb: &'static str, detail: &str) -> Stage {
        Stage::new(Progress::spinner(verb, detail), verb, detail)
    }

    /// Begins a stage with `total` units of work.
    pub(crate) fn counted(verb: &'static str, detail: &str, total: usize) -> Stage {
        Stage::new(Progress::bar(verb, detail, total), verb, detail)
    }

    fn new(progress: Progress, verb: &'static str, detail: &str) -> Stage {
        tracing::info!("{verb} {detail}");
        Stage {
            progress,
            verb,
            detail: detail.to_owned(),
            started: Instant::now(),
            items: Mutex::default(),
        }
    }

    /// Counts one unit of work as done.
    pub(crate) fn advance(&self) {
        self.progress.advance();
    }

    /// Says what is being worked on now.
    pub(crate) fn describe(&self, detail: &str) {
        self.progress.describe(detail);
    }

    /// Begins one unit of work. The stage shows the oldest, so that one which is stuck is named.
    pub(crate) fn begin_item<'a>(&'a self, name: &'a str) -> Item<'a> {
        let mut items = self.items.lock();
        items.push(name.to_owned());
        self.describe(&items[0]);
        Item { stage: self, name }
    }

    /// Draws the stage again only when its text changes.
    pub(crate) fn hold_still(&self) {
        self.progress.hold_still();
    }
}

impl Drop for Item<'_> {
    fn drop(&mut self) {
        let mut items = self.stage.items.lock();
        items.retain(|name| name != self.name);
        if let Some(oldest) = items.first() {
            self.stage.describe(oldest);
        }
        self.stage.advance();
    }
}

impl Drop for Stage {
    fn drop(&mut self) {
        let time = self.started.elapsed();
        tracing::info!("{} took {time:.2?}", self.verb);
        timings::add_stage(format!("{} {}", self.verb, self.detail), time);
    }
}
