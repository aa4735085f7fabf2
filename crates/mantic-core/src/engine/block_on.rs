//! Waits for the calls of `async` operations.

use std::pin::Pin;
use std::sync::Arc;
use std::task::Wake;
use std::task::{Context, Waker};
use std::thread::{self, Thread};

/// A task is `'static`, so that a generic `block_on` can be passed by name.
pub type Task = Pin<Box<dyn Future<Output = ()>>>;

struct Unpark(Thread);

impl Wake for Unpark {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}

/// The executor for futures that need no runtime.
pub fn block_on(mut task: Task) {
    let waker = Waker::from(Arc::new(Unpark(thread::current())));
    let mut context = Context::from_waker(&waker);
    while task.as_mut().poll(&mut context).is_pending() {
        thread::park();
    }
}
