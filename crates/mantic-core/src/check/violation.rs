//! The one failure format.
//!
//! The start of the first line, `ORACLE violated`, is a protocol: `cargo mantic` reads the kind of
//! oracle from it.

use core::fmt::{self, Display, Formatter};
use core::panic::Location;

use super::value::Line;

/// A condition, and where it stands.
#[derive(Debug)]
pub struct Site<'a> {
    /// Such as `Post-condition of sort`.
    pub oracle: &'a str,
    /// The description, if there is one, and the condition's text.
    pub claim: &'a str,
    /// The condition's file.
    pub file: &'a str,
    /// The condition's line.
    pub line: u32,
}

/// The first two lines of a violation.
impl Display for Site<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} violated: {}", self.oracle, self.claim)?;
        write!(f, "\n  at {}:{}", self.file, self.line)
    }
}

/// Reports that a condition is false, by a panic.
///
/// A destructor may check a broken object while the thread unwinds. A second panic would abort
/// the whole test run, so then it prints the message, and returns the condition's value.
#[cold]
#[inline(never)]
#[track_caller]
pub fn fail(site: &Site<'_>, caller: Option<&Location<'_>>, lines: &[Line<'_>]) -> bool {
    let violation = Violation {
        site,
        caller,
        lines,
    };
    #[cfg(feature = "std")]
    if std::thread::panicking() {
        std::eprintln!("{violation}");
        return false;
    }
    panic!("{violation}");
}

struct Violation<'a> {
    site: &'a Site<'a>,
    caller: Option<&'a Location<'a>>,
    lines: &'a [Line<'a>],
}

impl Display for Violation<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.site.fmt(f)?;
        if let Some(caller) = self.caller {
            write!(f, "\n  called from {}:{}", caller.file(), caller.line())?;
        }
        self.lines.iter().try_for_each(|line| line.fmt(f))
    }
}

/// The text of a caught panic.
#[cfg(feature = "std")]
pub fn panic_text(payload: &dyn core::any::Any) -> &str {
    let formatted = payload.downcast_ref::<String>();
    let literal = payload.downcast_ref::<&str>().copied();
    let text = formatted.map(|text| text.as_str()).or(literal);
    text.unwrap_or("(no message)")
}
