//! The scheduler against a fake executor, whose tests and mutants follow a table.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::LazyLock;
use std::time::Duration;

use anyhow::Result;
use fastrand::Rng;
use mantic_runtime::table::InfectionLevel;
use parking_lot::Mutex;

use super::{Confirmer, Measurements, MutantQueue, QueuedMutant};
use crate::events::Stage;
use crate::model::{
    Baseline, CachedRuns, Executor, MutantResult, ProductionCode, RunCache, RunOutcome, RunSpec,
    Slot, Termination, TestId, TestTarget, WorkerIdx,
};

static STAGE: LazyLock<Stage> = LazyLock::new(|| Stage::begin("Testing", "the scheduler"));

/// What one mutant does to one test.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Effect {
    Unreached,
    Uninfected,
    Unnoticed,
    Fails,
    Hangs,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Behaviour {
    Sound,
    /// Fails unless it runs alone.
    Collides,
    /// Passes in the baseline, and never again.
    Breaks,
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
}

#[derive(Default)]
struct FakeCache(Mutex<HashMap<Slot, CachedRuns>>);

/// One way to schedule the same work.
#[derive(Clone, Copy, Default)]
struct Setup<'a> {
    extra_workers: usize,
    matrix: bool,
    /// Shuffles the mutants.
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
        };
        let level = |(slot, effect): (u32, &Effect)| match effect {
            Effect::Unreached => None,
            Effect::Uninfected => Some((Slot(slot), InfectionLevel::Reached)),
            _ => Some((Slot(slot), InfectionLevel::Observed)),
        };
        let duration = Duration::from_millis(test.milliseconds);
        Ok(RunOutcome {
            passed: !fails_by_itself && !matches!(effect, Some(Effect::Fails | Effect::Hangs)),
            termination: match effect {
                Some(Effect::Hangs) if !fails_by_itself => Termination::Hung,
                _ => Termination::Exited,
            },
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
}

impl RunCache for FakeCache {
    fn recall(&self, mutant: Slot) -> CachedRuns {
        self.0.lock().get(&mutant).cloned().unwrap_or_default()
    }

    fn keep(&self, mutant: Slot, runs: CachedRuns) -> Result<()> {
        self.0.lock().insert(mutant, runs);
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
    let confirmer = Confirmer::new(&baseline, &code, false);
    let cache = setup.cache.map(|cache| cache as &dyn RunCache);
    let mut queue = MutantQueue::new(mutants, &confirmer, cache, setup.matrix);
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
    use Effect::{Fails, Hangs, Uninfected, Unnoticed, Unreached};
    let (test_count, mutant_count) = (rng.usize(1..8), rng.usize(1..12));
    let effects = [Unreached, Uninfected, Unnoticed, Unnoticed, Fails, Hangs];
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
    assert_eq!(runs.pop(), Some((id_of(0).to_string(), Slot(1))));
    assert!(runs.iter().all(|(test, _)| test == id_of(1).name()));
}

#[test]
fn a_failure_is_repeated_before_it_counts_but_a_hang_is_not() {
    let runs = |effect: Effect| schedule(&[sound(1, &[effect])], Setup::default()).mutated_runs;
    assert_eq!(runs(Effect::Fails).len(), 2);
    assert_eq!(runs(Effect::Hangs).len(), 1);
}
