//! Runs the second computation, with checks paused and its panic caught.

use std::future::{Future, poll_fn};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::pin;
use std::task::Poll;

use crate::check::switch::Pause;
use crate::check::violation::panic_text;

/// Keeps checks from starting on this thread, until the result is dropped.
#[inline]
pub fn pause() -> impl Sized {
    Pause::begin()
}

/// The result of `action`, or the message of its panic.
#[inline]
pub fn attempt<R>(action: impl FnOnce() -> R) -> Result<R, String> {
    let _pause = Pause::begin();
    catch_unwind(AssertUnwindSafe(action)).map_err(|payload| panic_text(&*payload).to_owned())
}

/// [`attempt`] for each poll, since a task may change threads between them.
pub async fn attempt_async<F: Future>(future: F) -> Result<F::Output, String> {
    let mut future = pin!(future);
    poll_fn(|context| match attempt(|| future.as_mut().poll(context)) {
        Ok(poll) => poll.map(Ok),
        Err(message) => Poll::Ready(Err(message)),
    })
    .await
}
