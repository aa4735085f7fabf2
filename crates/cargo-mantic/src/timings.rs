//! Where the time of this command has gone, for `--timings`.

use std::cmp::Reverse;
use std::time::Duration;

use parking_lot::Mutex;

use crate::text::count;

const MAX_TESTS: usize = 10;

static TIMINGS: Mutex<Timings> = Mutex::new(Timings {
    stages: Vec::new(),
    tests: Vec::new(),
});

struct Timings {
    stages: Vec<(String, Duration)>,
    tests: Vec<(String, Spent)>,
}

/// The runs of one test after the baseline, and their time on all workers together.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Spent {
    pub runs: usize,
    pub time: Duration,
}

pub(crate) fn add_stage(name: String, time: Duration) {
    TIMINGS.lock().stages.push((name, time));
}

pub(crate) fn add_tests(tests: impl Iterator<Item = (String, Spent)>) {
    TIMINGS
        .lock()
        .tests
        .extend(tests.filter(|it| it.1.runs > 0));
}

/// The stages in their order, and then the tests that have cost most.
pub(crate) fn table(total: Duration) -> String {
    let Timings { stages, tests } = &mut *TIMINGS.lock();
    let line = |time: Duration, text: &str| format!("{:>9.2} s  {text}\n", time.as_secs_f64());
    let mut text = "\nTime of each stage:\n".to_owned();
    text.extend(stages.iter().map(|(name, time)| line(*time, name)));
    text += &line(
        total.saturating_sub(stages.iter().map(|it| it.1).sum()),
        "Everything else",
    );
    if !tests.is_empty() {
        tests.sort_by_key(|it| Reverse(it.1.time));
        text += "Tests that cost most, on all workers together:\n";
        let costliest = tests.iter().take(MAX_TESTS);
        text.extend(costliest.map(|(name, spent)| {
            line(
                spent.time,
                &format!("{name}, in {}", count(spent.runs, "run")),
            )
        }));
    }
    text
}
