//! Shows the values in a failed condition, whatever traits their types have.
//!
//! Each helper has a method on an `impl` with a bound, and derefs to a fallback with a method of
//! the same name. Method lookup, in the user's code, takes the first that applies.

use core::any::type_name;
use core::fmt::{self, Debug, Display, Formatter, Write};
use core::ops::Deref;

/// How many characters of a value a message shows.
const MAX_VALUE_CHARS: usize = 400;

/// One fact in a failure message.
#[derive(Clone, Copy)]
#[expect(missing_debug_implementations, reason = "it exists to be displayed")]
pub enum Line<'a> {
    /// An expression's text, and its value.
    Value(&'static str, &'a dyn Debug),
    /// The position and the value of the element that broke a `forall`.
    Element(usize, &'a dyn Debug),
    /// Both sides of a comparison.
    Operands(&'a dyn Debug, &'a dyn Debug),
    /// What tells two unequal values apart, as lines that each start with a line break.
    Difference(&'a dyn Display),
}

impl Display for Line<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Line::Value(text, value) => write!(f, "\n  {text}: {}", Truncated(value)),
            Line::Element(index, value) => {
                write!(f, "\n  element at index {index}: {}", Truncated(value))
            }
            Line::Operands(left, right) => {
                write!(
                    f,
                    "\n  left:  {}\n  right: {}",
                    Truncated(left),
                    Truncated(right)
                )
            }
            Line::Difference(difference) => difference.fmt(f),
        }
    }
}

/// Displays the start of a value's `Debug` text.
#[derive(Debug)]
pub struct Truncated<'a>(pub &'a dyn Debug);

impl Display for Truncated<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut limited = Limited {
            output: f,
            room: MAX_VALUE_CHARS,
        };
        match write!(limited, "{:?}", self.0) {
            Ok(()) => Ok(()),
            Err(_) => f.write_str("... (cut)"),
        }
    }
}

/// Fails when it is full, which also stops the formatting of a huge or endless value.
struct Limited<'a> {
    output: &'a mut dyn Write,
    room: usize,
}

impl Write for Limited<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for character in text.chars() {
            self.room = self.room.checked_sub(1).ok_or(fmt::Error)?;
            self.output.write_char(character)?;
        }
        Ok(())
    }
}

/// `Inspect::new(&value).shown()` is the value if it has `Debug`, and else the name of its type.
#[derive(Debug)]
pub struct Inspect<'a, T: ?Sized> {
    value: &'a T,
    fallback: TypeName,
}

impl<'a, T: ?Sized> Inspect<'a, T> {
    /// Wraps any value.
    pub fn new(value: &'a T) -> Self {
        let fallback = TypeName(type_name::<T>());
        Inspect { value, fallback }
    }
}

impl<T: Debug + ?Sized> Inspect<'_, T> {
    /// The value itself.
    pub fn shown(&self) -> &dyn Debug {
        &self.value
    }

    /// The whole text of the value, to be compared. `Fallible` explains the format.
    #[cfg(feature = "std")]
    pub fn text(&self) -> Option<String> {
        Some(format!("{:-?}", self.value))
    }
}

impl<T: ?Sized> Deref for Inspect<'_, T> {
    type Target = TypeName;

    fn deref(&self) -> &TypeName {
        &self.fallback
    }
}

pub struct TypeName(&'static str);

impl TypeName {
    pub fn shown(&self) -> &dyn Debug {
        self
    }

    #[cfg(feature = "std")]
    pub fn text(&self) -> Option<String> {
        None
    }
}

impl Debug for TypeName {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "<{}>", self.0)
    }
}

/// Saves a value that a condition may consume, so that a failure can still show it.
#[derive(Debug)]
pub struct Keep<'a, T>(pub &'a T);

impl<T: Copy> Keep<'_, T> {
    /// A copy of the value.
    #[inline(always)]
    pub fn copied(&self) -> T {
        *self.0
    }
}

impl<T: Clone> Keep<'_, T> {
    /// A clone of the value.
    #[inline(always)]
    pub fn cloned(&self) -> T {
        self.0.clone()
    }
}

impl<T> Deref for Keep<'_, T> {
    type Target = NotKept;

    #[inline(always)]
    fn deref(&self) -> &NotKept {
        &NotKept
    }
}

pub struct NotKept;

impl NotKept {
    #[inline(always)]
    pub fn copied(&self) -> NotKept {
        NotKept
    }

    #[inline(always)]
    pub fn cloned(&self) -> NotKept {
        NotKept
    }
}

impl Debug for NotKept {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str("<given to the condition>")
    }
}
