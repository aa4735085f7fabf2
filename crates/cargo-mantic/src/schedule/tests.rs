//! The scheduler against a fake executor, whose tests and mutants follow a table.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::Result;
use fastrand::Rng;
use mantic_runtime::table::InfectionLevel;
use parking_lot::Mutex;

use super::{Measurements, MutantQueue, QueuedMutant, TestRunner};
use crate::events::Stage;
use crate::model::{
    Baseline, CachedRuns, Executor, MutantResult, ProductionCode, RunCache, RunOutcome, RunSpec,
    Slot, Termination, TestId, TestIdx, TestTarget, WorkerIdx,
};

static STAGE: LazyLock<Stage> = LazyLock::new(|| Stage::begin("Testing", "the scheduler"));

/// What one mutant does to one test.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Effect {
    Unreached,
    Uninfected,
    Unnoticed,
    Fails,
    /// The run goes over its budget of steps, and would never end.
    Hangs,
    /// The run goes over its budget of steps, and then passes.
    Slows,
    Blocks,
    /// The run is stopped at its limit on memory, after a second.
    FillsMemory,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Behaviour {
    Sound,
    /// Fails unless it runs alone.
    Collides,
    /// Passes in the baseline, and never again.
    Breaks,
    /// Passes this many times, and never again.
    BreaksAfter(usize),
    /// Fails one time in five.
    Flaky,
}

#[derive(Clone, Debug)]
struct FakeTest {
    behaviour: Behaviour,
    milliseconds: u64,
    is_idle: bool,
    /// By slot.
    effects: Vec<Effect>,
}

struct FakeExecutor<'a> {
    tests: BTreeMap<TestId, &'a FakeTest>,
    worker_count: usize,
    /// The test and the mutant of each run that had a mutant.
    mutated_runs: Mutex<Vec<(String, Slot)>>,
    run_count: AtomicUsize,
    luck: Mutex<Rng>,
}

#[derive(Default)]
struct FakeCache(Mutex<HashMap<Slot, CachedRuns>>);

/// One way to schedule the same work.
#[derive(Clone, Copy, Default)]
struct Setup<'a> {
    extra_workers: usize,
    matrix: bool,
    /// Shuffles the mutants, and decides when a flaky test fails.
    seed: u64,
    cache: Option<&'a FakeCache>,
}

struct Scheduled {
    /// For each slot, the names of the tests that caught its mutant.
    catchers: Vec<BTreeSet<String>>,
    mutated_runs: Vec<(String, Slot)>,
}

impl Executor for FakeExecutor<'_> {
    fn worker_count(&self) -> usize {
        self.worker_count
    }

    fn run(&self, _: WorkerIdx, id: &TestId, spec: RunSpec) -> Result<RunOutcome> {
        let test = self.tests[id];
        let effect = spec.mutant.map(|slot| test.effects[slot.0 as usize]);
        let run = spec.mutant.map(|slot| (id.to_string(), slot));
        self.mutated_runs.lock().extend(run);
        let ran_in_parallel = self.worker_count > 1 && !spec.alone;
        let fails_by_itself = match test.behaviour {
            Behaviour::Sound => false,
            Behaviour::Collides => ran_in_parallel,
            Behaviour::Breaks => !spec.records_reach,
            Behaviour::BreaksAfter(count) => {
                self.run_count.fetch_add(1, Ordering::Relaxed) >= count
            }
            Behaviour::Flaky => self.luck.lock().u8(..5) == 0,
        };
        let level = |(slot, effect): (u32, &Effect)| match effect {
            Effect::Unreached => None,
            Effect::Uninfected => Some((Slot(slot), InfectionLevel::Reached)),
            _ => Some((Slot(slot), InfectionLevel::Observed)),
        };
        let duration = match effect {
            Some(Effect::FillsMemory) => Duration::from_secs(1),
            _ => Duration::from_millis(test.milliseconds),
        };
        let termination = match (effect, spec.limits.plain_time) {
            _ if fails_by_itself => Termination::Exited,
            (Some(Effect::Hangs | Effect::Slows), None) => Termination::OverBudget,
            (Some(Effect::Hangs), Some(_)) => Termination::Hung,
            (Some(Effect::Blocks), _) => Termination::TimedOut,
            (Some(Effect::FillsMemory), _) => Termination::OutOfMemory,
            _ => Termination::Exited,
        };
        Ok(RunOutcome {
            passed: termination == Termination::Exited
                && !fails_by_itself
                && effect != Some(Effect::Fails),
            termination,
            duration,
            cpu_time: Some(if test.is_idle {
                Duration::ZERO
            } else {
                duration
            }),
            ran_in_parallel,
            reached: (0..).zip(&test.effects).filter_map(level).collect(),
            ..RunOutcome::default()
        })
    }

    fn run_together(
        &self,
        worker: WorkerIdx,
        ids: &[&TestId],
        spec: RunSpec,
    ) -> Result<RunOutcome> {
        let mut passed = true;
        for id in ids {
            passed &= self.run(worker, id, spec)?.passed;
        }
        Ok(RunOutcome {
            passed,
            ..RunOutcome::default()
        })
    }
}

impl RunCache for FakeCache {
    fn recall(&self, mutant: Slot) -> CachedRuns {
        self.0.lock().get(&mutant).cloned().unwrap_or_default()
    }

    fn keep(&self, mutant: Slot, runs: CachedRuns, _: bool) -> Result<()> {
        self.0.lock().insert(mutant, runs);
        Ok(())
    }

    fn confirm(&self, _: TestIdx) -> Result<()> {
        Ok(())
    }

    fn withdraw(&self, _: TestIdx) -> Result<()> {
        Ok(())
    }
}

fn id_of(number: usize) -> TestId {
    TestId::function("fake", TestTarget::Lib, &format!("t{number}"))
}

fn sound(milliseconds: u64, effects: &[Effect]) -> FakeTest {
    FakeTest {
        behaviour: Behaviour::Sound,
        milliseconds,
        is_idle: false,
        effects: effects.to_vec(),
    }
}

/// Does with `tests` what an audit does.
fn schedule(tests: &[FakeTest], setup: Setup<'_>) -> Scheduled {
    let executor = FakeExecutor {
        tests: (0..).map(id_of).zip(tests).collect(),
        worker_count: 1 + setup.extra_workers,
        mutated_runs: Mutex::default(),
        run_count: AtomicUsize::new(0),
        luck: Mutex::new(Rng::with_seed(setup.seed)),
    };
    let ids: Vec<TestId> = executor.tests.keys().cloned().collect();
    let mut measurements = Measurements::default();
    measurements.take(&executor, &ids, &STAGE).unwrap();
    let slot_count = tests[0].effects.len() as u32;
    let baseline = Baseline::new(measurements.passing, slot_count);

    let mut slots: Vec<u32> = (0..slot_count).collect();
    Rng::with_seed(setup.seed).shuffle(&mut slots);
    let mutants = slots.into_iter().map(|slot| QueuedMutant {
        slot: Slot(slot),
        name: format!("m{slot}"),
        function: ("src/lib.rs", None),
    });
    let code = ProductionCode::default();
    let runner = TestRunner::new(&baseline, &code, false);
    let cache = setup.cache.map(|cache| cache as &dyn RunCache);
    let mut queue = MutantQueue::new(mutants, &runner, cache, setup.matrix);
    queue.allow_batches_of(baseline.tests.iter().map(|it| it.0).collect());
    while let Some(phase) = queue.next_phase() {
        queue.run(phase, &executor, &STAGE).unwrap();
    }
    let catchers = |result: MutantResult| {
        let tests = result.catches.into_iter().map(|catch| catch.run.test);
        tests
            .map(|test| baseline.tests[test].id.to_string())
            .collect()
    };
    Scheduled {
        catchers: queue.into_results().into_values().map(catchers).collect(),
        mutated_runs: executor.mutated_runs.into_inner(),
    }
}

fn random_tests(rng: &mut Rng, behaviours: &[Behaviour]) -> Vec<FakeTest> {
    use Effect::{Blocks, Fails, Hangs, Slows, Uninfected, Unnoticed, Unreached};
    let (test_count, mutant_count) = (rng.usize(1..8), rng.usize(1..12));
    let effects = [
        Unreached, Uninfected, Unnoticed, Unnoticed, Fails, Hangs, Slows, Blocks,
    ];
    let test = |_: usize| FakeTest {
        behaviour: *rng.choice(behaviours).unwrap(),
        milliseconds: rng.choice([1, 2, 30, 40, 600, 900]).unwrap(),
        is_idle: rng.bool(),
        effects: (0..mutant_count)
            .map(|_| rng.choice(effects).unwrap())
            .collect(),
    };
    (0..test_count).map(test).collect()
}

/// The tests that catch the mutant in `slot`, according to the table.
fn true_catchers(tests: &[FakeTest], slot: usize) -> BTreeSet<String> {
    let catching = tests.iter().enumerate().filter(|(_, test)| {
        test.behaviour != Behaviour::Breaks
            && matches!(test.effects[slot], Effect::Fails | Effect::Hangs)
    });
    catching
        .map(|(number, _)| id_of(number).to_string())
        .collect()
}

#[test]
fn verdicts_depend_neither_on_order_nor_on_the_number_of_workers() {
    use Behaviour::{Breaks, Collides, Sound};
    for seed in 0..100 {
        let rng = &mut Rng::with_seed(seed);
        let mut tests = random_tests(rng, &[Sound, Sound, Sound, Collides, Breaks]);
        for (extra_workers, matrix) in [(0, false), (1, false), (4, false), (0, true), (3, true)] {
            // Other times give the tests another order, and other phases.
            let mut times: Vec<u64> = tests.iter().map(|test| test.milliseconds).collect();
            rng.shuffle(&mut times);
            for (test, time) in tests.iter_mut().zip(times) {
                test.milliseconds = time;
            }
            let setup = Setup {
                extra_workers,
                matrix,
                seed: rng.u64(..),
                cache: None,
            };
            for (slot, found) in schedule(&tests, setup).catchers.iter().enumerate() {
                let expected = true_catchers(&tests, slot);
                let wanted = if matrix {
                    expected.len()
                } else {
                    expected.len().min(1)
                };
                let is_right = found.is_subset(&expected) && found.len() == wanted;
                assert!(
                    is_right,
                    "seed {seed}, slot {slot}: {found:?} of {expected:?}"
                );
            }
        }
    }
}

#[test]
fn with_a_full_cache_no_mutant_runs_again() {
    for seed in 0..100 {
        let rng = &mut Rng::with_seed(seed);
        let tests = random_tests(rng, &[Behaviour::Sound]);
        let cache = FakeCache::default();
        let setup = Setup {
            cache: Some(&cache),
            matrix: rng.bool(),
            ..Setup::default()
        };
        let first = schedule(&tests, setup);
        let second = schedule(
            &tests,
            Setup {
                seed,
                extra_workers: 2,
                ..setup
            },
        );
        assert_eq!(second.catchers, first.catchers, "seed {seed}");
        assert_eq!(second.mutated_runs, [], "seed {seed}");
    }
}

#[test]
fn a_slow_test_runs_only_for_the_mutants_that_infect_it_and_that_no_fast_test_catches() {
    use Effect::{Fails, Uninfected, Unnoticed};
    let slow = sound(900, &[Fails, Unnoticed, Uninfected]);
    let fast = sound(1, &[Fails, Unnoticed, Unnoticed]);
    let mut runs = schedule(&[slow, fast], Setup::default()).mutated_runs;
    runs.retain(|(test, _)| test == id_of(0).name());
    assert_eq!(runs, [(id_of(0).to_string(), Slot(1))]);
}

#[test]
fn batches_change_no_verdict_and_fill_the_cache() {
    use Effect::{Fails, Hangs, Slows, Unnoticed};
    let mut tests = vec![sound(1, &[Unnoticed; 4]); 9];
    tests.push(sound(5, &[Unnoticed, Fails, Hangs, Slows]));
    let cache = FakeCache::default();
    let setup = Setup {
        cache: Some(&cache),
        ..Setup::default()
    };
    let catchers = schedule(&tests, setup).catchers;
    assert_eq!(
        catchers,
        [0, 1, 2, 3].map(|slot| true_catchers(&tests, slot))
    );
    assert_eq!(schedule(&tests, setup).mutated_runs, []);
}

#[test]
fn a_mutant_that_only_slows_a_test_survives_and_one_that_never_ends_is_caught() {
    let tests = [sound(1, &[Effect::Slows, Effect::Hangs])];
    let catchers = schedule(&tests, Setup::default()).catchers;
    assert_eq!([catchers[0].len(), catchers[1].len()], [0, 1]);
}

#[test]
fn a_run_that_fills_the_memory_is_a_catch_without_a_repeat() {
    let scheduled = schedule(&[sound(1, &[Effect::FillsMemory])], Setup::default());
    assert_eq!(scheduled.catchers[0].len(), 1);
    assert_eq!(scheduled.mutated_runs.len(), 1);
}

#[test]
fn a_quick_test_whose_catches_take_long_makes_way_for_a_slower_one() {
    let tests = [
        sound(1, &[Effect::FillsMemory; 6]),
        sound(3, &[Effect::Fails; 6]),
    ];
    let mut catchers = schedule(&tests, Setup::default()).catchers;
    assert!(catchers.iter().all(|it| it.len() == 1));
    catchers.retain(|it| it.contains(id_of(0).name()));
    assert_eq!(catchers.len(), 1);
}

#[test]
fn a_test_that_fails_one_time_in_five_makes_no_catch() {
    let mut test = sound(1, &[Effect::Unnoticed; 6]);
    test.behaviour = Behaviour::Flaky;
    for seed in 0..1000 {
        let catchers = schedule(
            &[test.clone()],
            Setup {
                seed,
                ..Setup::default()
            },
        )
        .catchers;
        assert!(catchers.iter().all(BTreeSet::is_empty), "seed {seed}");
    }
}

#[test]
fn a_test_that_breaks_midway_keeps_only_its_true_catches() {
    let effects: Vec<Effect> = [Effect::Fails, Effect::Unnoticed].repeat(10);
    let mut kept = BTreeSet::new();
    for count in 2..80 {
        let mut test = sound(100, &effects);
        test.behaviour = Behaviour::BreaksAfter(count);
        let catchers = schedule(&[test], Setup::default()).catchers;
        let caught = effects
            .iter()
            .zip(&catchers)
            .filter(|(_, tests)| !tests.is_empty());
        assert!(
            caught.clone().all(|(effect, _)| *effect == Effect::Fails),
            "after {count} runs"
        );
        kept.insert(caught.count());
    }
    assert!(
        kept.contains(&0) && kept.contains(&10) && kept.len() > 3,
        "{kept:?}"
    );
}
