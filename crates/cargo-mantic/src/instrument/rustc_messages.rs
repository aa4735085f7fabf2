//! All that depends on the codes and the wording of rustc's errors.
//!
//! If a new compiler words an error differently, the error becomes [`ErrorKind::Other`]. The tests
//! read real diagnostics from `tests/fixtures/rustc`, whose README says how to add a compiler.

use std::iter::successors;
use std::ops::Range;
use std::path::PathBuf;

use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel, DiagnosticSpan};
use mantic_runtime::perturb::TYPE_ERROR_PREFIX;
use serde::Deserialize;

use crate::mutate::ValueType;

/// Gives the bytes of a span, if they are of interest.
type Locate<'a> = &'a dyn Fn(&DiagnosticSpan) -> Option<Range<usize>>;

/// One error, as far as it points into one instrumented file.
#[derive(Debug)]
pub(crate) struct CompileError {
    pub(super) kind: ErrorKind,
    /// The bytes that the error points at. `None` if they are in another file.
    pub(super) primary: Option<Range<usize>>,
    /// The bytes that the error's labels and notes point at.
    pub(super) others: Vec<Range<usize>>,
}

#[derive(Debug, PartialEq)]
pub(super) enum ErrorKind {
    /// The deliberate error of a `perturb` probe, which names the type at the site with this slot.
    TypeRevealed(u32, Option<ValueType>),
    /// The arms of a `match`, or the branches of an `if`, have different types.
    IncompatibleArms,
    /// Several `impl`s could serve a call.
    AmbiguousCall,
    /// An `if` without `else` stands where a value is needed.
    MissingElse,
    /// This variable may be read before it has a value.
    Uninitialised(String),
    /// This variable is used after a move, with the offset of a label about that move.
    UsedAfterMove(String, Option<usize>),
    /// A value is changed, moved or dropped while it is borrowed.
    StillBorrowed,
    NoSuchMethod,
    /// A `match` has no arm for some value.
    NotExhaustive,
    /// A macro has refused its tokens, or has put them where no expression can stand.
    Syntax,
    /// The compiler would have to evaluate code that only a running program can.
    NotConstant,
    Other,
}

/// The errors that point at source, among rustc's lines of JSON.
pub(crate) fn errors(output: &str) -> Vec<Diagnostic> {
    let all = output
        .lines()
        .filter_map(|line| serde_json::from_str::<Diagnostic>(line).ok());
    all.filter(|found| found.level == DiagnosticLevel::Error && !found.spans.is_empty())
        .collect()
}

/// Whether rustc's errors are all lints, so that the crate may compile with those allowed. The lint
/// against long constant evaluation does not count, since without it rustc would never end.
pub(crate) fn is_refused_by_lints(output: &str) -> bool {
    let is_lint = |error: &Diagnostic| {
        let code = error.code.as_ref().map(|code| code.code.as_str());
        code.is_some_and(|code| !code.starts_with('E') && code != "long_running_const_eval")
    };
    let errors = errors(output);
    !errors.is_empty() && errors.iter().all(is_lint)
}

/// Whether the linker has missed the function that unwinding calls, which only `std` has.
pub(crate) fn lacks_personality(output: &str) -> bool {
    let mut lines = output.lines();
    lines.any(|line| line.contains("linking with") && line.contains("rust_eh_personality"))
}

impl CompileError {
    /// `None` unless `error` points into the file that rustc calls `path`.
    pub(crate) fn in_file(error: &Diagnostic, path: &str) -> Option<CompileError> {
        CompileError::new(error, &|span| bytes_in(span, path))
    }

    /// `None` unless `error` lies in the rule of a macro in that file, at bytes that `is_in_rule`.
    pub(crate) fn in_macro_rule(
        error: &Diagnostic,
        path: &str,
        is_in_rule: impl Fn(&Range<usize>) -> bool,
    ) -> Option<CompileError> {
        let locate = |span: &DiagnosticSpan| {
            let calls = successors(Some(span), |it| Some(&it.expansion.as_ref()?.span));
            calls.filter_map(|it| own_bytes(it, path)).find(&is_in_rule)
        };
        // A note may point at anything that a macro has made, but a move there is a cause.
        let is_caused = |it: &CompileError| {
            it.primary.is_some() || matches!(it.kind, ErrorKind::UsedAfterMove(_, Some(_)))
        };
        CompileError::new(error, &locate).filter(is_caused)
    }

    fn new(error: &Diagnostic, locate: Locate<'_>) -> Option<CompileError> {
        let (primary, labels): (Vec<&DiagnosticSpan>, _) =
            error.spans.iter().partition(|span| span.is_primary);
        let is_note = |child: &&Diagnostic| child.level == DiagnosticLevel::Note;
        let notes = error
            .children
            .iter()
            .filter(is_note)
            .flat_map(|note| &note.spans);
        let primary = primary.into_iter().find_map(locate);
        let others: Vec<Range<usize>> =
            labels.into_iter().chain(notes).filter_map(locate).collect();
        (primary.is_some() || !others.is_empty()).then(|| CompileError {
            kind: classify(error, locate),
            primary,
            others,
        })
    }

    /// The primary span first.
    pub(super) fn spans(&self) -> impl Iterator<Item = &Range<usize>> {
        self.primary.iter().chain(&self.others)
    }
}

fn classify(error: &Diagnostic, locate: Locate<'_>) -> ErrorKind {
    let message = &error.message;
    if let Some(rest) = message.strip_prefix(TYPE_ERROR_PREFIX) {
        let (slot, printed) = rest.split_once(' ').unwrap_or((rest, ""));
        let revealed = |slot: u32| ErrorKind::TypeRevealed(slot, ValueType::parse(printed));
        return slot.parse().map_or(ErrorKind::Other, revealed);
    }
    let variable = message.split('`').nth(1).unwrap_or_default().to_owned();
    match error.code.as_ref().map(|code| code.code.as_str()) {
        Some("E0283") => ErrorKind::AmbiguousCall,
        Some("E0317") => ErrorKind::MissingElse,
        Some("E0381") => ErrorKind::Uninitialised(variable),
        Some("E0382") => {
            let is_move =
                |span: &&DiagnosticSpan| span.label.iter().any(|label| label.contains("moved"));
            let moved = error.spans.iter().filter(is_move).find_map(locate);
            ErrorKind::UsedAfterMove(variable, moved.map(|bytes| bytes.start))
        }
        Some("E0499" | "E0502" | "E0503" | "E0505" | "E0506" | "E0597") => ErrorKind::StillBorrowed,
        Some("E0599") => ErrorKind::NoSuchMethod,
        Some("E0004") => ErrorKind::NotExhaustive,
        Some("E0015" | "E0080" | "E0435" | "E0658") => ErrorKind::NotConstant,
        None if !message.contains("lifetime") => ErrorKind::Syntax,
        _ if message.contains("incompatible types") => ErrorKind::IncompatibleArms,
        _ => ErrorKind::Other,
    }
}

/// The bytes of `span` in the file at `path`. For code that a function-like macro has written, the
/// bytes of the outermost call.
fn bytes_in(span: &DiagnosticSpan, path: &str) -> Option<Range<usize>> {
    let call = (span.expansion.as_ref()).filter(|call| !call.macro_decl_name.starts_with("#["));
    call.and_then(|call| bytes_in(&call.span, path))
        .or(own_bytes(span, path))
}

fn own_bytes(span: &DiagnosticSpan, path: &str) -> Option<Range<usize>> {
    (span.file_name == path).then_some(span.byte_start as usize..span.byte_end as usize)
}

/// The files that rustc says it has made, among its lines of JSON.
pub(crate) fn artifacts(output: &str) -> Vec<PathBuf> {
    #[derive(Deserialize)]
    struct Notice {
        artifact: PathBuf,
    }

    let notices = output
        .lines()
        .filter_map(|line| serde_json::from_str::<Notice>(line).ok());
    notices.map(|notice| notice.artifact).collect()
}

/// The names of the macros in which the errors in `rendered` have arisen.
pub(crate) fn failed_macros(rendered: &str) -> impl Iterator<Item = &str> {
    let after_mention = rendered.split(" the macro `").skip(1);
    after_mention.filter_map(|rest| rest.split('`').next()?.rsplit("::").next())
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::files;

    /// Checks the errors of every stored compiler for the fixture `name`, as (the kind, the code
    /// that the error points at).
    fn check(name: &str, expected: impl Fn(&str) -> Vec<(ErrorKind, &'static str)>) {
        let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/rustc");
        let file = format!("{name}.rs");
        let source = files::read(fixtures.join(&file)).unwrap();
        let entries = fixtures
            .read_dir()
            .unwrap()
            .map(|entry| entry.unwrap().path());
        let compilers: Vec<_> = entries.filter(|path| path.is_dir()).collect();
        assert!(!compilers.is_empty());
        for compiler in compilers {
            let output = files::read(compiler.join(format!("{name}.jsonl"))).unwrap();
            let mut found = Vec::new();
            for error in errors(&output) {
                assert!(CompileError::in_file(&error, "another.rs").is_none());
                let error = CompileError::in_file(&error, &file).unwrap();
                found.push((error.kind, &source[error.primary.unwrap()]));
            }
            assert_eq!(found, expected(&source), "{}", compiler.display());
        }
    }

    #[test]
    fn arms_of_different_types_are_told_from_other_mismatches() {
        check("types", |_| {
            vec![
                (ErrorKind::IncompatibleArms, "1.5"),
                (ErrorKind::Other, "\"text\""),
            ]
        });
    }

    #[test]
    fn an_ambiguous_constructor_is_known_by_its_type() {
        check("ambiguous", |_| vec![(ErrorKind::AmbiguousCall, "Wrapper")]);
    }

    #[test]
    fn a_statement_that_may_not_run_leaves_a_value_missing() {
        check("flow", |source| {
            vec![
                (ErrorKind::MissingElse, "if keep { stop(); }"),
                (ErrorKind::Uninitialised("total".into()), "total"),
                (
                    ErrorKind::UsedAfterMove("name".into(), source.find("name);")),
                    "name",
                ),
            ]
        });
    }

    #[test]
    fn an_error_inside_a_macro_points_at_the_outermost_call() {
        check("macros", |_| vec![(ErrorKind::Other, "outer!()")]);
    }

    #[test]
    fn a_perturb_probe_reveals_the_type_of_its_value() {
        check("perturb", |_| {
            vec![
                (
                    ErrorKind::TypeRevealed(0, Some(ValueType::Number("u8"))),
                    "byte",
                ),
                (ErrorKind::TypeRevealed(5, ValueType::parse("Vec")), "list"),
                (ErrorKind::TypeRevealed(10, Some(ValueType::Str)), "text"),
                (ErrorKind::TypeRevealed(15, Some(ValueType::Slice)), "slice"),
                (ErrorKind::TypeRevealed(20, None), "_"),
            ]
        });
    }
}
