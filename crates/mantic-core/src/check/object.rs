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
    /// `self` by value, or no `self`.
    NoAddress,
}

/// One call of a method that an invariant guards.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(feature = "std"), expect(dead_code))]
pub struct GuardedCall {
    /// Tells an object from its first field. `TypeId` would demand `'static`.
    type_name: &'static str,
    /// The object that the call may leave broken for a while. A call that makes or moves objects
    /// cannot know their addresses, and has `None`, for every object of its type.
    covers: Option<usize>,
    is_checked: bool,
}

impl GuardedCall {
    /// Describes a call on a `T` that starts now.
    #[inline]
    pub fn new<T: ?Sized>(receiver: ObjectRef, makes_objects: bool) -> GuardedCall {
        let type_name = type_name::<T>();
        let address = match receiver {
            ObjectRef::Shared(address) | ObjectRef::Exclusive(address) => Some(address),
            ObjectRef::NoAddress => None,
        };
        #[cfg(feature = "std")]
        let is_checked = !running::covers(type_name, address);
        // An invariant can call `&self` methods, and nothing would stop that recursion.
        #[cfg(not(feature = "std"))]
        let is_checked = !matches!(receiver, ObjectRef::Shared(_));
        GuardedCall {
            type_name,
            covers: if makes_objects { None } else { address },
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

    use super::GuardedCall;

    thread_local! {
        static CALLS: RefCell<Vec<GuardedCall>> = const { RefCell::new(Vec::new()) };
    }

    /// Whether a running call may have left this object broken.
    #[inline]
    pub(super) fn covers(type_name: &str, address: Option<usize>) -> bool {
        let covers_object = |call: &GuardedCall| {
            (call.covers.is_none() || call.covers == address) && call.type_name == type_name
        };
        // During an unwind, destructors may see objects that a panic has left half updated.
        std::thread::panicking()
            || with_calls(|calls| calls.iter().rev().any(covers_object)).unwrap_or(true)
    }

    #[inline]
    pub(super) fn push(call: GuardedCall) -> Entry {
        let is_listed = with_calls(|calls| calls.push(call)).is_some();
        Entry { is_listed }
    }

    pub(super) struct Entry {
        is_listed: bool,
    }

    impl Drop for Entry {
        #[inline]
        fn drop(&mut self) {
            if self.is_listed {
                with_calls(Vec::pop);
            }
        }
    }

    /// The list is out of reach while the thread ends, and for an allocator that it has called.
    #[inline]
    fn with_calls<R>(action: impl FnOnce(&mut Vec<GuardedCall>) -> R) -> Option<R> {
        let result = CALLS.try_with(|calls| Some(action(&mut *calls.try_borrow_mut().ok()?)));
        result.ok().flatten()
    }
}
