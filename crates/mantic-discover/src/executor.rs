//! Makes calls on objects, and keeps statistics of their panics.

use std::cell::RefCell;

use mantic_core::engine::{
    Call, CallOutcome, Cause, Frame, OperationTable, Receiver, Runner, Value, block_on, catch,
    discard,
};

use super::api::{Api, Role, Spec};
use super::names;
use super::observed::{MAX_ITEMS, len};
use super::panics::{Panic, PanicLog};
use super::shape::Shape;
use super::watchdog::{self, CALL_LOG};

pub(crate) struct CallExecutor {
    pub(crate) api: &'static Api,
    pub(crate) table: OperationTable,
    /// The greatest integer that each operation gets, or 0 for one that is never called.
    pub(crate) limits: Vec<i128>,
    /// For each operation, whether its limit is above 0.
    pub(crate) enabled: Vec<bool>,
    pub(crate) view: Option<usize>,
    /// The operation that counts the items.
    pub(crate) len: Option<usize>,
    pub(crate) clone: Option<usize>,
    /// The type's `==`.
    pub(crate) equality: Option<usize>,
    pub(crate) panics: RefCell<PanicLog>,
}

/// A live object, and the calls that built it.
#[derive(Default)]
pub(crate) struct Object {
    frame: Frame,
    pub(crate) calls: Vec<Call>,
    /// Whether a replay would take long.
    pub(crate) is_costly: bool,
}

/// Why a call gave no result.
#[derive(Debug)]
pub(crate) enum CallError {
    /// The call was not made.
    Skipped,
    Panic(Panic),
}

impl Drop for Object {
    fn drop(&mut self) {
        // A destructor has an operation of its own, where its panics count.
        if let Some(call) = self.calls.last() {
            watchdog::enter(call.operation);
        }
        let _ = discard(std::mem::take(&mut self.frame));
        CALL_LOG.leave();
    }
}

impl Object {
    pub(crate) fn exists(&self) -> bool {
        self.frame.subject.0.is_some()
    }
}

impl CallExecutor {
    pub(crate) fn new(api: &'static Api, limits: Vec<i128>) -> CallExecutor {
        let mut executor = CallExecutor {
            api,
            table: api.table(&limits),
            enabled: limits.iter().map(|limit| *limit > 0).collect(),
            limits,
            view: None,
            len: None,
            clone: None,
            equality: None,
            panics: RefCell::new(PanicLog::new(api.specs.len())),
        };
        executor.view = executor.find(|spec| spec.role == Role::View);
        executor.clone = executor.find(|spec| spec.name == "clone");
        executor.equality = executor.find(|spec| {
            spec.method == "eq" && spec.is_behaviour() && spec.inputs() == [Shape::Object; 2]
        });
        executor.len = executor.find_query(names::is_length);
        executor
    }

    pub(crate) fn spec(&self, operation: usize) -> &'static Spec {
        &self.api.specs[operation]
    }

    /// The operations that may be called.
    pub(crate) fn operations(&self) -> impl Iterator<Item = (usize, &'static Spec)> {
        let all = self.api.specs.iter().enumerate();
        all.filter(|(position, _)| self.enabled[*position])
    }

    pub(crate) fn is_collection(&self) -> bool {
        let is_list = |view: usize| self.spec(view).result.is_list();
        self.len.is_some() || self.view.is_some_and(is_list)
    }

    pub(crate) fn find(&self, is_it: impl Fn(&Spec) -> bool) -> Option<usize> {
        Some(self.operations().find(|(_, spec)| is_it(spec))?.0)
    }

    /// A method of this name that takes only `&self`, and gives a number.
    pub(crate) fn find_query(&self, is_named: fn(&str) -> bool) -> Option<usize> {
        self.find(|spec| spec.is_query() && spec.result.is_integer() && is_named(spec.name))
    }

    /// Whether a saved wrapper must keep some calls from the operation.
    pub(crate) fn needs_precondition(&self, operation: usize) -> bool {
        self.panics.borrow().has_panicked(operation) || self.spec(operation).needs_key
    }

    fn runner(&self) -> Runner<'_> {
        Runner {
            table: &self.table,
            block_on: &block_on,
            is_plain: true,
        }
    }

    /// Makes a call, and records any panic. A call that changes the object is added to the object's
    /// history.
    pub(crate) fn call(&self, object: &mut Object, call: &Call) -> Result<Value, CallError> {
        let result = self.try_call(object, call, true);
        if !matches!(result, Err(CallError::Skipped)) {
            self.panics.borrow_mut().count_call(call.operation);
        }
        if let Err(CallError::Panic(panic)) = &result {
            let before = self.is_collection().then(|| self.build(&object.calls));
            let size = before.flatten().and_then(|mut it| self.size(&mut it));
            let (spec, mut panics) = (self.spec(call.operation), self.panics.borrow_mut());
            panics.record(spec, panic, &object.calls, call, size);
        }
        result
    }

    /// Makes a call, without adding to the panic statistics.
    pub(crate) fn try_call(
        &self,
        object: &mut Object,
        call: &Call,
        observes: bool,
    ) -> Result<Value, CallError> {
        let (runner, frame) = (self.runner(), &mut object.frame);
        let spec = self.spec(call.operation);
        let is_static = spec.receiver == Receiver::Nothing && !spec.makes();
        let fits =
            is_static && self.is_in_domain(call) || runner.fits(frame, call).unwrap_or(false);
        if !fits || !runner.load(frame, call).unwrap_or(false) {
            CALL_LOG.leave();
            return Err(CallError::Skipped);
        }
        frame.outputs.observes = observes;
        let outcome = runner.invoke(frame, &mut Vec::new(), call);
        CALL_LOG.leave();
        match outcome {
            Err(fault) => Err(match fault.cause {
                Cause::Panic { text, location } => CallError::Panic(Panic::new(&text, location)),
                _ => CallError::Skipped,
            }),
            Ok(CallOutcome::Skipped) => Err(CallError::Skipped),
            Ok(_) => {
                let changes = matches!(spec.receiver, Receiver::Exclusive | Receiver::Owned);
                if changes || frame.outputs.has_new_object {
                    call.copy_onto(&mut object.calls);
                }
                // The digits of a collection, such as a set of bits, are no number.
                if !self.is_collection() {
                    watchdog::count_digits(&frame.outputs.observed);
                }
                Ok(std::mem::take(&mut frame.outputs.observed))
            }
        }
    }

    pub(crate) fn is_in_domain(&self, call: &Call) -> bool {
        let parameters = self.spec(call.operation).parameters.iter();
        let limit = self.limits[call.operation];
        let mut pairs = parameters.zip(&*call.arguments);
        pairs.all(|((_, shape), value)| shape.domain(limit).contains(value))
    }

    /// The object that these calls leave, unless one of them panics.
    pub(crate) fn build(&self, calls: &[Call]) -> Option<Object> {
        let mut object = Object::default();
        object.calls.reserve(calls.len() + 1);
        for call in calls {
            let result = self.try_call(&mut object, call, false);
            if matches!(result, Err(CallError::Panic(_))) || !object.exists() {
                return None;
            }
        }
        object.exists().then_some(object)
    }

    /// An object with the same history. A clone may hide or cause a fault, so it stands in only
    /// for a costly replay, and never when a failure is confirmed.
    pub(crate) fn twin(&self, object: &Object) -> Option<Object> {
        let cloned = || {
            let (clone, original) = (self.api.clone?, object.frame.subject.0.as_deref()?);
            watchdog::enter(self.clone.filter(|_| object.is_costly)?);
            catch("clone", || clone(original)).ok()
        };
        let cloned = cloned();
        CALL_LOG.leave();
        let Some(subject) = cloned else {
            return self.build(&object.calls);
        };
        let mut twin = Object::default();
        (twin.frame.subject.0, twin.calls, twin.is_costly) =
            (Some(subject), object.calls.clone(), true);
        Some(twin)
    }

    /// The result of an operation that takes only `&self`.
    pub(crate) fn observe(&self, object: &mut Object, operation: Option<usize>) -> Option<Value> {
        self.try_call(object, &Call::of(operation?), true).ok()
    }

    /// How many items or bytes the object holds.
    pub(crate) fn size(&self, object: &mut Object) -> Option<i128> {
        match self.observe(object, self.len.or(self.view))? {
            Value::Int(count) => Some(count),
            Value::Opaque => Some(MAX_ITEMS as i128),
            view => Some(len(&view) as i128),
        }
    }

    /// The [`size`](Self::size) of an object, if the type is a collection.
    pub(crate) fn collection_size(&self, object: &mut Object) -> Option<i128> {
        self.is_collection().then(|| self.size(object))?
    }

    /// Whether `==` tells the two apart, as it does if a printed value is rounded.
    fn differs(&self, object: &mut Object, calls: &[Call]) -> bool {
        self.equality.is_some_and(|equality| {
            let call = Call::new(equality, &[Value::State(calls.to_vec())]);
            matches!(self.try_call(object, &call, true), Ok(Value::Int(0)))
        })
    }

    /// Constructor calls that may build the object in one step, from what an observer returns.
    pub(crate) fn shortcuts(&self, calls: &[Call]) -> Vec<Call> {
        let Some(mut object) = self.build(calls) else {
            return Vec::new();
        };
        let mut shortcuts = Vec::new();
        for (operation, spec) in self.operations().filter(|it| it.1.is_constructor()) {
            let shows_it = |it: &Spec| it.is_query() && spec.inputs() == [it.result];
            if let Some(value) = self.observe(&mut object, self.find(shows_it)) {
                shortcuts.push(Call::new(operation, &[value]));
            }
        }
        shortcuts
    }

    /// Calls that build an object with the same view in another way.
    pub(crate) fn equivalent_calls(&self, calls: &[Call]) -> Option<Vec<Call>> {
        let view = self.observe(&mut self.build(calls)?, self.view)?;
        let rebuilds = self.operations().filter(|(_, it)| it.role == Role::Rebuild);
        let mut equivalents = rebuilds.filter_map(|(operation, _)| {
            let mut equivalent = self.build(calls)?;
            let rebuild = Call::of(operation).replacing_self(true);
            self.try_call(&mut equivalent, &rebuild, false).ok()?;
            let is_alike = equivalent.calls.last() == Some(&rebuild)
                && self.observe(&mut equivalent, self.view)? == view;
            (is_alike && (self.is_collection() || !self.differs(&mut equivalent, calls)))
                .then(|| equivalent.calls.clone())
        });
        equivalents.next()
    }
}
