//! Finds an example in which a method visibly changes its object. A method that has no model gets
//! that as a test, since all its other laws would still hold if it did nothing.

use mantic_core::engine::{Call, Receiver, Value, shrink};

use crate::executor::CallExecutor;
use crate::names;
use crate::objects::ObjectGenerator;
use crate::report::replay::budget_for_shrinking;
use crate::report::script;
use crate::watchdog::CALL_LOG;

const ATTEMPTS: usize = 100;
/// A change in the order of a hash table would give a test that fails at times.
const CONFIRMATIONS: usize = 64;

pub(in crate::report) struct EffectFinder<'a, 'e> {
    pub(in crate::report) executor: &'a CallExecutor,
    pub(in crate::report) objects: &'a mut ObjectGenerator<'e>,
    pub(in crate::report) observers: &'a [usize],
}

impl EffectFinder<'_, '_> {
    /// The statements of a test, if the operation is meant to change an object and is seen to.
    pub(super) fn example(&mut self, operation: usize) -> Option<String> {
        let spec = self.executor.spec(operation);
        let is_mutator = spec.receiver == Receiver::Exclusive && spec.is_behaviour();
        // `reserve` may reorder a hash table, but promises nothing of the kind.
        if !is_mutator || names::is_pure(spec.method) || names::trusts_caller(spec.method) {
            return None;
        }
        let calls = (0..ATTEMPTS).find_map(|_| self.attempt(operation))?;
        let observer = calls.last()?.operation;
        let mut replay = |calls: &[Call]| {
            let ending = calls.last_chunk()?.each_ref().map(|it| it.operation);
            (ending == [operation, observer]).then(|| self.replay(calls))?
        };
        let budget = budget_for_shrinking();
        let calls = shrink(calls, &[], &mut replay, &|| budget.is_spent());
        for _ in 0..CONFIRMATIONS {
            self.replay(&calls)?;
        }
        let [state @ .., call, probe] = &calls[..] else {
            return None;
        };
        Some(script::of_effect(self.executor.api, state, call, probe))
    }

    fn attempt(&mut self, operation: usize) -> Option<Vec<Call>> {
        // The first round is one with a small object.
        let state = self.objects.next(0)?.calls.clone();
        let call = self.objects.call(operation)?;
        self.observers.iter().find_map(|observer| {
            let takes_objects = self.executor.table.operations[*observer].takes_other_objects();
            let probe = self.objects.call(*observer).filter(|_| !takes_objects)?;
            self.replay(&[&state[..], &[call.clone(), probe]].concat())
        })
    }

    /// The calls that were made, if the last one gives another result than it did before the last
    /// but one.
    fn replay(&self, calls: &[Call]) -> Option<Vec<Call>> {
        let [state @ .., call, probe] = calls else {
            return None;
        };
        CALL_LOG.set(state, call);
        let mut object = self.executor.build(state)?;
        let made = [&object.calls[..], &[call.clone(), probe.clone()]].concat();
        let mut result = |call: &Call| self.executor.try_call(&mut object, call, true).ok();
        let (before, _, after) = (result(probe)?, result(call)?, result(probe)?);
        let is_comparable = ![&before, &after].contains(&&Value::Opaque);
        (is_comparable && before != after && !call.replaces_self).then_some(made)
    }
}
