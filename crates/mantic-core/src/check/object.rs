//! Tracks the objects that are in the middle of a call, when their invariants need not hold.

use core::any::type_name;
use core::future::{Future, poll_fn};
use core::pin::pin;

/// How a guarded method takes its object, and the object's address where that is fixed.
#[derive(Clone, Copy, Debug)]
pub enum ObjectRef {
    /// `&self`.
    Shared(usize),
    /// `&mut self`.
    Exclusive(usize),
    /// `self` by value.
    Moved,
    /// No `self`.
    Absent,
}

/// Where an invariant is stated.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StatedOn {
    /// An `impl` block.
    Impl,
    /// A trait. Its method goes on to call the `impl`'s, whose own invariant must still be checked.
    Trait,
}

/// One call of a method that an invariant guards.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(feature = "std"), expect(dead_code))]
pub struct GuardedCall {
    /// Tells an object from its first field. `TypeId` would demand `'static`.
    type_name: &'static str,
    covers: Covered,
    stated_on: StatedOn,
    is_checked: bool,
}

/// The objects that a call may leave broken for a while.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Covered {
    Nothing,
    Object(usize),
    /// A call that makes or moves objects cannot know their addresses.
    WholeType,
}

impl GuardedCall {
    /// Describes a call on a `T` that starts now.
    #[inline]
    pub fn new<T: ?Sized>(receiver: ObjectRef, makes_objects: bool, stated_on: StatedOn) -> Self {
        let type_name = type_name::<T>();
        let object = match receiver {
            ObjectRef::Shared(address) | ObjectRef::Exclusive(address) => Covered::Object(address),
            ObjectRef::Moved => Covered::WholeType,
            ObjectRef::Absent => Covered::Nothing,
        };
        #[cfg(feature = "std")]
        let is_checked = !running::covers(type_name, object, stated_on);
        // An invariant can call `&self` methods, and nothing would stop that recursion.
        #[cfg(not(feature = "std"))]
        let is_checked = !matches!(receiver, ObjectRef::Shared(_));
        GuardedCall {
            type_name,
            covers: if makes_objects {
                Covered::WholeType
            } else {
                object
            },
            stated_on,
            is_checked,
        }
    }

    /// Whether the invariant must hold around this call.
    #[inline(always)]
    pub fn is_checked(self) -> bool {
        self.is_checked
    }

    /// Marks the call as running on this thread, until the result is dropped.
    #[inline]
    pub fn enter(self) -> impl Sized {
        #[cfg(feature = "std")]
        running::push(self)
    }

    /// Marks the call as running during each poll, since a task may change threads between them.
    pub async fn enter_async<F: Future>(self, body: F) -> F::Output {
        let mut body = pin!(body);
        poll_fn(|context| {
            let _running = self.enter();
            body.as_mut().poll(context)
        })
        .await
    }
}

#[cfg(feature = "std")]
mod running {
    use core::cell::RefCell;

    use super::{Covered, GuardedCall, StatedOn};
    use crate::check::stack;

    /// Each call with its stack position.
    type Calls = Vec<(GuardedCall, usize)>;

    thread_local! {
        static CALLS: RefCell<Calls> = const { RefCell::new(Vec::new()) };
    }

    /// Whether a caller may have left this object broken.
    #[inline]
    pub(super) fn covers(type_name: &str, object: Covered, stated_on: StatedOn) -> bool {
        let covers_object = |(call, position): &(GuardedCall, usize)| {
            (call.covers == Covered::WholeType
                || call.covers == object && object != Covered::Nothing)
                && call.type_name == type_name
                && (call.stated_on == StatedOn::Impl || stated_on == StatedOn::Trait)
                && stack::is_nested(*position, stack::position())
        };
        // During an unwind, destructors may see objects that a panic has left half updated.
        std::thread::panicking()
            || with_calls(|calls| calls.iter().rev().any(covers_object)).unwrap_or(true)
    }

    #[inline]
    pub(super) fn push(call: GuardedCall) -> Entry {
        let position = stack::position();
        let is_listed = with_calls(|calls| calls.push((call, position))).is_some();
        Entry {
            position,
            is_listed,
        }
    }

    pub(super) struct Entry {
        position: usize,
        is_listed: bool,
    }

    impl Drop for Entry {
        #[inline]
        fn drop(&mut self) {
            if self.is_listed {
                with_calls(|calls| match calls.pop() {
                    Some(last) if last.1 != self.position => remove(calls, last, self.position),
                    _ => {}
                });
            }
        }
    }

    /// Removes a call that has ended before the `last` one, which another coroutine makes.
    #[cold]
    fn remove(calls: &mut Calls, last: (GuardedCall, usize), position: usize) {
        if let Some(index) = calls.iter().rposition(|call| call.1 == position) {
            calls.remove(index);
        }
        calls.push(last);
    }

    /// The list is out of reach while the thread ends, and for an allocator that it has called.
    #[inline]
    fn with_calls<R>(action: impl FnOnce(&mut Calls) -> R) -> Option<R> {
        let result = CALLS.try_with(|calls| Some(action(&mut *calls.try_borrow_mut().ok()?)));
        result.ok().flatten()
    }
}
