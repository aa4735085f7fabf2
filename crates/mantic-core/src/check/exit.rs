//! Runs a function's body so that each of its exits leads to the postconditions.

use core::convert::Infallible;
use core::marker::PhantomData;
use core::ops::ControlFlow;
use core::task::Poll;

/// Stands for a function's result type, which generated code cannot always spell.
///
/// An unreachable `return output.unreachable_value()` ties it to that type.
#[derive(Debug)]
pub struct Output<R>(PhantomData<fn(R) -> R>);

impl<R> Output<R> {
    /// A type that is yet to be inferred.
    pub const UNKNOWN: Self = Output(PhantomData);

    /// A value for code that is type-checked and never run.
    pub const fn unreachable_value(self) -> R {
        panic!("mantic ran code that exists only to be type-checked");
    }

    /// Gives a block the result type.
    #[inline(always)]
    pub const fn of(self, value: R) -> R {
        value
    }

    /// Runs a body. As `FnOnce`, it may return what it borrows from the arguments.
    #[inline(always)]
    pub fn call(self, body: impl FnOnce() -> R) -> R {
        body()
    }
}

impl<R> Clone for Output<R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<R> Copy for Output<R> {}

/// The first half of `?`, for a body that cannot be a closure. The real trait is unstable.
#[diagnostic::on_unimplemented(
    message = "the `?` operator cannot be applied to `{Self}`",
    note = "it takes an `Option`, a `Result`, a `ControlFlow`, or a `Poll` of a `Result`"
)]
pub trait Branch {
    /// What `?` evaluates to.
    type Value;
    /// What `?` returns early, in a form to which `?` can be applied again.
    type Residual;

    /// Decides between going on and returning.
    fn branch(self) -> ControlFlow<Self::Residual, Self::Value>;
}

impl<T> Branch for Option<T> {
    type Value = T;
    type Residual = Option<Infallible>;

    fn branch(self) -> ControlFlow<Self::Residual, T> {
        self.map_or(ControlFlow::Break(None), ControlFlow::Continue)
    }
}

impl<T, E> Branch for Result<T, E> {
    type Value = T;
    type Residual = Result<Infallible, E>;

    fn branch(self) -> ControlFlow<Self::Residual, T> {
        match self {
            Ok(value) => ControlFlow::Continue(value),
            Err(error) => ControlFlow::Break(Err(error)),
        }
    }
}

impl<B, C> Branch for ControlFlow<B, C> {
    type Value = C;
    type Residual = ControlFlow<B, Infallible>;

    fn branch(self) -> ControlFlow<Self::Residual, C> {
        self.map_break(ControlFlow::Break)
    }
}

impl<T, E> Branch for Poll<Result<T, E>> {
    type Value = Poll<T>;
    type Residual = Result<Infallible, E>;

    fn branch(self) -> ControlFlow<Self::Residual, Poll<T>> {
        match self {
            Poll::Ready(result) => Branch::branch(result).map_continue(Poll::Ready),
            Poll::Pending => ControlFlow::Continue(Poll::Pending),
        }
    }
}

impl<T, E> Branch for Poll<Option<Result<T, E>>> {
    type Value = Poll<Option<T>>;
    type Residual = Result<Infallible, E>;

    fn branch(self) -> ControlFlow<Self::Residual, Poll<Option<T>>> {
        Branch::branch(self.map(Option::transpose))
    }
}

/// Lives across a body that cannot be a closure, and is forgotten after it, so only a `return`
/// hidden in a macro drops it. In a `const fn` that drop is a compile error that shows this name.
#[derive(Debug)]
pub struct ReturnInsideMacroSkipsPostcondition(pub &'static str);

impl Drop for ReturnInsideMacroSkipsPostcondition {
    fn drop(&mut self) {
        #[cfg(feature = "std")]
        if !std::thread::panicking() {
            panic!(
                "Post-condition of {} could not be checked: a macro returned from this \
                 `#[track_caller]` function; write the `return` in the body itself",
                self.0
            );
        }
    }
}
