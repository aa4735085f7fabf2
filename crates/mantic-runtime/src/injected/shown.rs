//! The `Debug` text of a value, if its type has one.

use core::fmt::{self, Debug, Write};
use core::ops::Deref;
use std::string::String;

/// `Shown(&value).text(limit)` compiles for any type: without `Debug`, the call falls through to
/// the method of `Opaque`.
#[derive(Debug)]
pub struct Shown<'a, T: ?Sized>(pub &'a T);

#[derive(Debug)]
pub struct Opaque;

/// A value's text, as far as it fits.
#[derive(Debug)]
pub struct Text {
    pub(super) start: String,
    pub(super) is_whole: bool,
    pub(super) type_name: &'static str,
    room: usize,
}

impl<T: Debug + ?Sized> Shown<'_, T> {
    pub fn text(&self, limit: usize) -> Option<Text> {
        Some(Text::new(&self.0, core::any::type_name::<T>(), limit))
    }
}

impl<T: ?Sized> Deref for Shown<'_, T> {
    type Target = Opaque;

    fn deref(&self) -> &Opaque {
        &Opaque
    }
}

impl Opaque {
    pub fn text(&self, _limit: usize) -> Option<Text> {
        None
    }
}

impl Text {
    fn new(value: &dyn Debug, type_name: &'static str, room: usize) -> Text {
        let mut text = Text {
            start: String::new(),
            is_whole: false,
            type_name,
            room,
        };
        // Not every `Debug` expects to see a value in the middle of an update.
        let write = core::panic::AssertUnwindSafe(|| write!(text, "{value:?}"));
        text.is_whole = matches!(std::panic::catch_unwind(write), Ok(Ok(())));
        text
    }
}

impl Write for Text {
    fn write_str(&mut self, more: &str) -> fmt::Result {
        self.room = self.room.checked_sub(more.len()).ok_or(fmt::Error)?;
        self.start.push_str(more);
        Ok(())
    }
}
