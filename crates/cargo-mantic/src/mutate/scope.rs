//! What the enclosing code means for the mutants in it.

use std::ops::Range;
use std::rc::Rc;

use cargo_metadata::cargo_platform::Cfg;
use regex::Regex;
use serde::{Deserialize, Serialize};

use super::conditions::Conditions;
use super::macros::Repetitions;
use super::mutant::FunctionHead;
use crate::model::Equivalence;
use crate::syntax::SourceText;

/// The settings that decide which mutants exist.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Rules {
    /// Functions and methods whose arguments are not mutated.
    pub skip_calls: Vec<String>,
    /// Expressions to return as `Err(..)` from functions that return a `Result`.
    pub error_values: Vec<String>,
    /// Whether stored values are corrupted.
    pub perturb: bool,
    /// Whether to leave alone all that cargo-mutants does: macros, an `unsafe fn`, the whole of a
    /// constructor, and the receiver of a skipped call.
    pub like_cargo_mutants: bool,
}

/// One source file, as one build compiles it.
#[derive(Debug)]
pub(crate) struct FileContext<'a> {
    pub package: &'a str,
    /// Relative to the workspace root, with `/` between names.
    pub name: &'a str,
    pub source: SourceText<'a>,
    pub edition: u16,
    /// The options that the build sets, without `test`.
    pub cfg: &'a [Cfg],
    pub rules: &'a Rules,
}

/// The visitor's position in a file.
#[derive(Clone, Debug, Default)]
pub(super) struct Scope {
    /// The enclosing modules, types and functions.
    pub path: Vec<String>,
    /// The enclosing inline modules.
    pub modules: Vec<String>,
    pub function: Option<Function>,
    /// The enclosing `const` or `static`.
    pub constant: Option<String>,
    pub evaluation: Evaluation,
    /// In an `unsafe` block or function.
    pub is_unsafe: bool,
    /// In a macro or an `unsafe fn`, where release 0.1.0 had no mutants.
    pub is_beyond_first_release: bool,
    /// In the arguments of a macro that may do anything with them.
    pub in_unknown_macro: bool,
    /// The repetitions of the enclosing rule of a `macro_rules!`.
    pub repetitions: Option<Rc<Repetitions>>,
    pub in_default_impl: bool,
    /// Inside code that the [`Rules`] leave alone, such as the arguments of a skipped call.
    pub is_left_alone: bool,
    /// Under a `cfg` that this build does not set.
    pub inactive: bool,
    /// The index of the site that takes every mutant in here, if an expression is probed as a
    /// whole.
    pub enclosing_site: Option<usize>,
    /// Why the user has asked to skip this code.
    pub skip: Option<Skip>,
    /// The user has asked to skip the mutants whose names match one of these.
    pub excluded_names: Vec<Regex>,
}

#[derive(Clone, Debug)]
pub(super) struct Function {
    pub name: String,
    pub range: Range<usize>,
    /// Only under [`Rules::like_cargo_mutants`].
    pub head: Option<FunctionHead>,
    /// A method called `new`, or one of `Default`.
    pub is_constructor: bool,
    pub conditions: Rc<Conditions>,
    /// The code that cannot change what the function does.
    pub unobserved: Rc<[(Range<usize>, Equivalence)]>,
}

/// When code is evaluated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Evaluation {
    #[default]
    CompileTime,
    /// At compile time or at run time, as the caller decides.
    ConstFn,
    RunTime,
}

#[derive(Clone, Debug)]
pub(super) struct Skip {
    pub reason: String,
    /// The line of the `mantic: skip` comment. `None` for an attribute.
    pub comment_line: Option<usize>,
}

impl Scope {
    pub(super) fn in_const_fn(&self) -> bool {
        self.evaluation == Evaluation::ConstFn
    }

    /// Whether the code may have many types, or be no code at all.
    pub(super) fn is_opaque(&self) -> bool {
        self.in_unknown_macro || self.repetitions.is_some()
    }

    pub(super) fn in_constructor(&self) -> bool {
        self.function.as_ref().is_some_and(|f| f.is_constructor)
    }

    /// The path of the enclosing function, constant or other item.
    pub(super) fn item_path(&self) -> String {
        let names = self.path.iter().chain(&self.constant);
        names.map(String::as_str).collect::<Vec<&str>>().join("::")
    }
}
