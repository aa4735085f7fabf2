//! What told two computations apart, and the report of it.

use std::fmt::Debug;

use crate::check::value::{Line, Truncated};
use crate::check::violation::{Site, fail};

pub const CROSS_CHECK: [&str; 2] = ["the call", "the alternative"];

/// A result or a state, as the real call left it and as the other computation did.
#[derive(Clone, Debug)]
pub struct Difference {
    /// Such as `result`.
    pub what: String,
    /// The text of the real call's value.
    pub real: String,
    /// The text of the other computation's.
    pub other: String,
}

impl Difference {
    /// Describes values that `==` has found unequal. It is `None` if only a NaN made them so.
    #[cold]
    pub fn between(what: &str, real: &dyn Debug, other: &dyn Debug) -> Option<Difference> {
        let mut shown = [real, other].map(|value| Truncated(value).to_string());
        // Long values may differ, or have their NaN, only past the cut.
        if shown[0] == shown[1] {
            let whole = [real, other].map(|value| format!("{value:?}"));
            if whole[0] != whole[1] {
                shown = from_first_difference(&whole);
            } else if whole[0].contains("NaN") {
                return None;
            }
        }
        let (what, [real, other]) = (what.to_string(), shown);
        Some(Difference { what, real, other })
    }

    /// The real call returned, and the other computation panicked.
    #[cold]
    pub fn panicked(message: &str) -> Difference {
        Difference {
            what: "outcome".to_string(),
            real: "it returned".to_string(),
            other: format!("it panicked: {message}"),
        }
    }

    /// One of the two made an object, and the other gave `None` or an error.
    #[cold]
    pub fn only_one_succeeded(real_succeeded: bool) -> Difference {
        let text = |succeeded: bool| if succeeded { "an object" } else { "no object" };
        Difference {
            what: "result".to_string(),
            real: text(real_succeeded).to_string(),
            other: text(!real_succeeded).to_string(),
        }
    }

    /// Two lines that each start with a line break.
    pub fn lines(&self, [real_name, other_name]: [&str; 2]) -> String {
        let Difference { what, real, other } = self;
        let width = real_name.len().max(other_name.len()) + 1;
        let (real_name, other_name) = (format!("{real_name}:"), format!("{other_name}:"));
        format!("\n  {what} of {real_name:width$} {real}\n  {what} of {other_name:width$} {other}")
    }

    /// Reports a violation of a model.
    #[cold]
    #[track_caller]
    pub fn fail_model(&self, site: &Site<'_>) {
        let lines = self.lines(["the call", "the model"]);
        fail(site, None, &[Line::Difference(&lines)]);
    }

    /// Reports a violation of a model, where the wrapper has no value to go on with.
    #[cold]
    #[track_caller]
    pub fn abandon_model(&self, site: &Site<'_>) -> ! {
        self.fail_model(site);
        panic!("the model has diverged from the real object");
    }

    /// Reports a violation of a cross-check.
    #[cold]
    #[track_caller]
    pub fn fail_cross_check(&self, site: &Site<'_>) {
        fail(site, None, &[Line::Difference(&self.lines(CROSS_CHECK))]);
    }
}

/// Two texts without most of their common start.
fn from_first_difference(texts: &[String; 2]) -> [String; 2] {
    const KEPT_BYTES: usize = 40;
    let pairs = texts[0].bytes().zip(texts[1].bytes());
    let common = pairs.take_while(|(real, other)| real == other).count();
    let mut starts = 0..=common.saturating_sub(KEPT_BYTES);
    let start = starts
        .rfind(|it| texts[0].is_char_boundary(*it))
        .unwrap_or(0);
    let rest = |text: &String| {
        format!(
            "(cut) ...{}",
            Truncated(&format_args!("{}", &text[start..]))
        )
    };
    texts.each_ref().map(rest)
}
