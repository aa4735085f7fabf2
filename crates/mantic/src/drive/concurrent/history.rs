//! What one run of a concurrent test did, and its table.

use mantic_core::engine::CallOutcome;

use crate::drive::observation::Observation;

/// A longer text is cut, so that the columns stay side by side.
const MAX_CELL_CHARS: usize = 60;

/// One call, between two readings of the counter that all threads share.
#[derive(Clone)]
pub(super) struct Event {
    pub(super) start: u64,
    pub(super) end: u64,
    pub(super) seen: Observation,
}

/// The events of each lane of a scenario.
#[derive(Clone)]
pub(super) struct History(pub(super) Vec<Vec<Event>>);

impl History {
    pub(super) fn has_overlap(&self) -> bool {
        let events = || self.0.iter().flatten();
        events().any(|first| events().any(|it| first.start < it.start && it.start < first.end))
    }

    pub(super) fn has_results_of(&self, other: &History) -> bool {
        let mut pairs = self.0.iter().flatten().zip(other.0.iter().flatten());
        pairs.all(|(own, other)| own.seen == other.seen)
    }

    /// A column for each lane, with time running down. `calls` has the text of each event's call.
    pub(super) fn table(&self, calls: &[Vec<String>]) -> String {
        let mut cells = Vec::new();
        for (lane, (events, calls)) in self.0.iter().zip(calls).enumerate() {
            for (Event { start, end, seen }, call) in events.iter().zip(calls) {
                match seen.0 {
                    Ok(CallOutcome::Skipped) => {}
                    _ if *end == start + 1 => {
                        cells.push((*start, lane, format!("{call} -> {seen:?}")))
                    }
                    _ => cells.extend([
                        (*start, lane, format!("{call} ..")),
                        (*end, lane, format!(".. -> {seen:?}")),
                    ]),
                }
            }
        }
        cells.sort();

        let mut header = Vec::from_iter((1..self.0.len()).map(|number| format!("thread {number}")));
        header.extend(
            self.0
                .last()
                .filter(|last| !last.is_empty())
                .map(|_| "afterwards".to_owned()),
        );
        let mut rows = vec![header];
        for (_, lane, text) in cells {
            let row = rows.push_mut(vec![String::new(); lane]);
            row.push(
                text.lines()
                    .next()
                    .unwrap_or("")
                    .chars()
                    .take(MAX_CELL_CHARS)
                    .collect(),
            );
        }
        let width = |lane: usize| {
            rows.iter()
                .filter_map(|row| Some(row.get(lane)?.chars().count()))
                .max()
        };
        let line = |row: &Vec<String>| {
            let cells = (0..rows[0].len()).map(|lane| {
                let (text, width) = (
                    row.get(lane).map_or("", String::as_str),
                    width(lane).unwrap_or(0),
                );
                format!(" {text:width$} |")
            });
            format!("    |{}\n", String::from_iter(cells))
        };
        rows.iter().map(line).collect()
    }
}
