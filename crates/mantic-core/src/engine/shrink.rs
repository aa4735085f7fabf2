//! Makes a failing sequence short and its values small.
//!
//! The shrinker knows no domain. It proposes simpler calls, and replay skips those that do not fit.

use super::simpler::{leaves, map_leaves, other_calls, simpler, simpler_calls};
use super::value::{Call, Value};

/// Counted in calls, not time, so that a seed gives the same report on any machine.
const BUDGET: usize = 400_000;
/// Longer sequences have too many pairs of calls to try.
const MAX_CALLS_FOR_PAIRS: usize = 24;

/// Replays calls. If they still fail, returns the calls that were made, up to the failure.
pub type Replay<'a> = &'a mut dyn FnMut(&[Call]) -> Option<Vec<Call>>;

/// Returns the simplest failing calls that were found within the budget, or before `must_stop`.
/// `methods` are the operations that may be added, each as its position and its number of
/// parameters.
pub fn shrink(
    calls: Vec<Call>,
    methods: &[(usize, usize)],
    replay: Replay<'_>,
    must_stop: &dyn Fn() -> bool,
) -> Vec<Call> {
    let mut shrinker = Shrinker {
        best: calls,
        replay,
        must_stop,
        budget: BUDGET,
    };
    loop {
        let before = shrinker.best.clone();
        shrinker.delete_runs();
        shrinker.delete_with_constructor_change();
        shrinker.delete_with_renumbering();
        shrinker.delete_pairs();
        shrinker.lower_equal_values();
        shrinker.lower_each_value();
        if shrinker.best == before {
            shrinker.delete_with_other_ending(methods);
            shrinker.delete_with_other_argument();
        }
        if shrinker.best == before || shrinker.budget == 0 {
            return shrinker.best;
        }
    }
}

struct Shrinker<'a> {
    best: Vec<Call>,
    replay: Replay<'a>,
    must_stop: &'a dyn Fn() -> bool,
    budget: usize,
}

impl Shrinker<'_> {
    fn accepts(&mut self, candidate: &[Call]) -> bool {
        if (self.must_stop)() {
            self.budget = 0;
        }
        if self.budget == 0 || candidate == self.best {
            return false;
        }
        self.budget = self.budget.saturating_sub(candidate.len() + 1);
        let Some(made) = (self.replay)(candidate) else {
            return false;
        };
        self.best = made;
        true
    }

    fn without(&self, start: usize, len: usize) -> Vec<Call> {
        let mut calls = self.best.clone();
        calls.drain(start..calls.len().min(start + len));
        calls
    }

    /// Tries `attempt` at each call after the constructor, and again wherever it succeeds.
    fn at_each_call(&mut self, step: usize, attempt: impl Fn(&mut Self, usize) -> bool) {
        let mut position = 1;
        while position < self.best.len() && self.budget > 0 {
            if !attempt(self, position) {
                position += step;
            }
        }
    }

    fn delete_runs(&mut self) {
        let mut len = self.best.len().next_power_of_two();
        while len > 1 {
            len /= 2;
            self.at_each_call(len, |this, start| this.accepts(&this.without(start, len)));
        }
    }

    /// A call that only fills a container can go if the container gets smaller.
    fn delete_with_constructor_change(&mut self) {
        self.at_each_call(1, |this, position| {
            let mut calls = this.without(position, 1);
            simpler_calls(&this.best[0]).into_iter().any(|constructor| {
                calls[0] = constructor;
                this.accepts(&calls)
            })
        });
    }

    /// A call that only takes up a position can go if later indices and handles move down.
    fn delete_with_renumbering(&mut self) {
        self.at_each_call(1, |this, position| {
            let calls = this.without(position, 1);
            let (earlier, later) = calls.split_at(position);
            leaves(later).iter().any(|first| {
                let renumber = |value: &Value| match (value, first) {
                    (Value::Int(n), Value::Int(first)) if n >= first && *n > 0 => Value::Int(n - 1),
                    _ => value.clone(),
                };
                this.accepts(&[earlier, &map_leaves(later, &renumber)].concat())
            })
        });
    }

    /// A call and the one that undoes it can only go together.
    fn delete_pairs(&mut self) {
        if self.best.len() > MAX_CALLS_FOR_PAIRS {
            return;
        }
        self.at_each_call(1, |this, first| {
            (first + 1..this.best.len()).any(|second| {
                let mut calls = this.without(second, 1);
                calls.remove(first);
                this.accepts(&calls)
            })
        });
    }

    /// Another last call may show a broken state sooner than the one that happened to find it.
    fn delete_with_other_ending(&mut self, methods: &[(usize, usize)]) {
        if self.best.len() > MAX_CALLS_FOR_PAIRS {
            return;
        }
        let mut endings = Vec::new();
        for (operation, count) in methods {
            let known = self.best.iter().map(|call| call.arguments.get(..*count));
            for arguments in known.flatten() {
                let ending = Call::new(*operation, arguments);
                if !endings.contains(&ending) {
                    endings.push(ending);
                }
            }
        }
        self.at_each_call(1, |this, position| {
            let mut calls = this.without(position, 1);
            let last = calls.len() - 1;
            let ends_with = |ending: &Call| {
                calls[last] = ending.clone();
                this.accepts(&calls)
            };
            last > 0 && endings.iter().any(ends_with)
        });
    }

    /// The calls that insert one key can go if a later call takes another key of the sequence.
    fn delete_with_other_argument(&mut self) {
        if self.best.len() > MAX_CALLS_FOR_PAIRS {
            return;
        }
        self.at_each_call(1, |this, deleted| {
            let (calls, known) = (this.without(deleted, 1), leaves(&this.best));
            (1..calls.len()).any(|position| {
                let mut changed = calls.clone();
                other_calls(&calls[position], &known)
                    .into_iter()
                    .any(|call| {
                        changed[position] = call;
                        this.accepts(&changed)
                    })
            })
        });
    }

    /// A key that several calls share must change in all of them.
    fn lower_equal_values(&mut self) {
        for mut old in leaves(&self.best) {
            if self.budget == 0 {
                return;
            }
            while let Some(new) = simpler(&old).into_iter().find(|new| {
                let replace = |value: &Value| if *value == old { new } else { value }.clone();
                // The constructor's argument is often a size that equals a key by chance.
                let Some((first, rest)) = self.best.split_first_chunk::<1>() else {
                    return false;
                };
                let in_methods = [&first[..], &map_leaves(rest, &replace)].concat();
                self.accepts(&in_methods) || self.accepts(&map_leaves(&self.best, &replace))
            }) {
                old = new;
            }
        }
    }

    fn lower_each_value(&mut self) {
        let mut position = 0;
        while position < self.best.len() && self.budget > 0 {
            let mut calls = self.best.clone();
            let is_lowered = simpler_calls(&self.best[position]).into_iter().any(|call| {
                calls[position] = call;
                self.accepts(&calls)
            });
            position += usize::from(!is_lowered);
        }
    }
}
