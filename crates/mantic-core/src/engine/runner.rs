//! Makes single calls, and builds objects by replay.

use std::cell::RefCell;
use std::mem;
use std::rc::Rc;

use super::block_on::Task;
use super::fault::{FailureKind, Fault, catch};
use super::frame::{Frame, Outputs};
use super::table::{Body, ByState, OperationTable};
use super::value::{Call, Value};
use crate::check::switch::Pause;
use crate::compare::twin;

#[derive(Clone, Copy)]
#[expect(missing_debug_implementations, reason = "it holds a closure")]
pub struct Runner<'a> {
    pub table: &'a OperationTable,
    pub block_on: &'a dyn Fn(Task),
    /// Checks only what the same calls would check in a plain test.
    pub is_plain: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CallOutcome {
    /// The call was not made.
    Skipped,
    Returned,
    /// The call panicked, as its `#[panics_if]` demands.
    Panicked,
}

impl Runner<'_> {
    /// Whether the call can be made on this object. The generator's calls are drawn to fit.
    pub fn fits(&self, frame: &Frame, call: &Call) -> Result<bool, Box<Fault>> {
        let operation = &self.table.operations[call.operation];
        let subject = frame.subject.0.as_deref();
        if operation.is_constructor() != subject.is_none() && !self.table.has_only_functions() {
            return Ok(false);
        }
        catch("#[draw]", || {
            let mut pairs = operation.parameters.iter().zip(&*call.arguments);
            pairs.all(|(parameter, argument)| match &parameter.domain {
                ByState::Fixed(domain) => domain.contains(argument),
                ByState::Varying(domain) => subject.is_some_and(|it| domain(it).contains(argument)),
            })
        })
    }

    /// Puts a call's inputs into the frame. Returns `false` if an argument's object cannot be
    /// built.
    #[inline(always)]
    pub fn load(&self, frame: &mut Frame, call: &Call) -> Result<bool, Box<Fault>> {
        frame.inputs.values.set(&call.arguments);
        frame.outputs = Outputs {
            checks_afterwards: !self.is_plain,
            replaces_self: call.replaces_self,
            ..Outputs::default()
        };
        if !frame.inputs.objects.is_empty() {
            frame.inputs.objects.clear();
        }
        for argument in &*call.arguments {
            if let Value::State(calls) = argument {
                let Some(object) = self.build(calls)?.subject.0 else {
                    return Ok(false);
                };
                frame.inputs.objects.push_back(object);
            }
        }
        Ok(true)
    }

    /// Makes the call that has been loaded into the frame and its twins.
    #[inline(always)]
    pub fn invoke(
        &self,
        frame: &mut Frame,
        twins: &mut Vec<Frame>,
        call: &Call,
    ) -> Result<CallOutcome, Box<Fault>> {
        let operation = &self.table.operations[call.operation];
        let has_twins = !operation.alternatives.is_empty() && !self.is_plain;
        if has_twins {
            twin::set_driver_has_twins(true);
        }
        let result = match operation.body {
            Body::Blocking(body) => catch(operation.name, || body(frame, twins)),
            Body::Async(_) => self.wait(frame, twins, call),
        };
        if has_twins {
            twin::set_driver_has_twins(false);
        }
        let outcome = match result {
            Ok(None) => return Ok(CallOutcome::Skipped),
            Ok(Some(())) => CallOutcome::Returned,
            Err(fault) if fault.kind == FailureKind::Panic && frame.outputs.must_panic => {
                CallOutcome::Panicked
            }
            Err(fault) => return Err(fault),
        };
        frame.handles.position += 1;
        Ok(outcome)
    }

    /// The executor gets a task that borrows nothing, so the frames travel in a shared cell.
    #[expect(clippy::await_holding_refcell_ref, reason = "only the task borrows it")]
    fn wait(
        &self,
        frame: &mut Frame,
        twins: &mut Vec<Frame>,
        call: &Call,
    ) -> Result<Option<()>, Box<Fault>> {
        let operation = &self.table.operations[call.operation];
        let shared = Rc::new(RefCell::new((mem::take(frame), mem::take(twins), None)));
        let (body, lent) = (operation.body, Rc::clone(&shared));
        let task = Box::pin(async move {
            let (frame, twins, result) = &mut *lent.borrow_mut();
            *result = Some(match body {
                Body::Blocking(body) => body(frame, twins),
                Body::Async(body) => body(frame, twins).await,
            });
        });
        let waited = catch(operation.name, || (self.block_on)(task));
        let returned = shared
            .try_borrow_mut()
            .map(|mut cell| mem::take(&mut *cell));
        let result;
        (*frame, *twins, result) = returned.unwrap_or_default();
        waited?;
        let unfinished = "the function given to `block_on` returned before its future was done";
        result.ok_or_else(|| Fault::setup(unfinished.into()))
    }

    /// Makes any call, without twins.
    pub fn apply(
        &self,
        frame: &mut Frame,
        call: &Call,
        observes: bool,
    ) -> Result<CallOutcome, Box<Fault>> {
        if !self.fits(frame, call)? || !self.load(frame, call)? {
            return Ok(CallOutcome::Skipped);
        }
        frame.outputs.observes = observes;
        self.invoke(frame, &mut Vec::new(), call)
    }

    /// The object that these calls leave.
    pub fn build(&self, calls: &[Call]) -> Result<Frame, Box<Fault>> {
        let mut frame = Frame::default();
        for call in calls {
            if let Err(fault) = self.apply(&mut frame, call, false) {
                let _ = discard(frame);
                return Err(fault);
            }
        }
        Ok(frame)
    }

    /// Builds an object with checks paused, from calls that have been checked before.
    pub fn rebuild(&self, calls: &[Call]) -> Result<Frame, Box<Fault>> {
        let _pause = Pause::begin();
        self.build(calls)
    }
}

/// Drops objects, whose destructors are under test too.
pub fn discard<T>(objects: T) -> Result<(), Box<Fault>> {
    catch("drop", || drop(objects))
}
