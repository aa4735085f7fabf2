//! Keeps checks from starting inside a check.

use std::cell::{Cell, RefCell};
use std::marker::PhantomData;

use super::stack;

const NONE: usize = 0;
const SEVERAL: usize = 1;

thread_local! {
    /// `NONE`, the stack position of the one pause, or `SEVERAL`.
    static PAUSE: Cell<usize> = const { Cell::new(NONE) };
    /// The positions of the pauses, while coroutines that share this thread hold several.
    static PAUSES: RefCell<Vec<usize>> = const { RefCell::new(Vec::new()) };
}

/// While it lives, the code that its owner calls starts no check and records no mark.
#[derive(Debug)]
pub struct Pause {
    position: usize,
    same_thread: PhantomData<*const ()>,
}

impl Pause {
    /// Pauses checks, unless a caller has already done so.
    #[inline(always)]
    pub fn begin() -> Option<Pause> {
        let position = stack::position();
        let earlier = PAUSE.replace(position);
        if earlier != NONE && !add(earlier, position) {
            return None;
        }
        Some(Pause {
            position,
            same_thread: PhantomData,
        })
    }
}

impl Drop for Pause {
    #[inline(always)]
    fn drop(&mut self) {
        if PAUSE.replace(NONE) == SEVERAL {
            remove(self.position);
        }
    }
}

/// Adds a pause beside those of other coroutines. Returns `false` if a caller holds one.
#[inline(never)]
fn add(earlier: usize, position: usize) -> bool {
    PAUSE.set(earlier);
    if earlier != SEVERAL && stack::is_nested(earlier, position) {
        return false;
    }
    let add_to = |pauses: &mut Vec<usize>| {
        if earlier != SEVERAL {
            pauses.push(earlier);
            PAUSE.set(SEVERAL);
        } else if pauses.iter().any(|it| stack::is_nested(*it, position)) {
            return false;
        }
        pauses.push(position);
        true
    };
    with_pauses(add_to).unwrap_or(false)
}

#[cold]
fn remove(position: usize) {
    with_pauses(|pauses| {
        pauses.retain(|other| *other != position);
        PAUSE.set(if pauses.is_empty() { NONE } else { SEVERAL });
    });
}

/// The list is out of reach while the thread ends, and for an allocator that it has called.
fn with_pauses<R>(action: impl FnOnce(&mut Vec<usize>) -> R) -> Option<R> {
    let result = PAUSES.try_with(|pauses| Some(action(&mut *pauses.try_borrow_mut().ok()?)));
    result.ok().flatten()
}
