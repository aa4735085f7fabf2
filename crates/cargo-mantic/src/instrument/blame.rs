//! From the compiler's errors in an instrumented file to the probes that caused them.
//!
//! A mutant is unviable only for an error in its own code, or in the control flow round a statement
//! that it deletes. Any other guess leaves the mutant to be built by itself, so a wrong guess loses
//! no mutant.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::LazyLock;

use mantic_runtime::table::IN_CONST_FN;
use regex::bytes::Regex;

use super::file::{FileInstrumentation, Fix};
use super::injection::Injection;
use super::rustc_messages::{CompileError, ErrorKind};
use super::site_writer::RUNTIME_CRATE;
use super::splice::Instrumented;
use crate::mutate::{ProbeKind, Site};
use crate::syntax::{contains, has_word, words};

/// A call of the runtime, with its slot.
static PROBE_TEXT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = format!(r"(?-u){RUNTIME_CRATE}(?:\s*::\s*\w+)+\s*\(\s*(\d+)");
    Regex::new(&pattern).expect("the pattern is valid")
});

/// How likely a probe is to have caused an error that lies elsewhere in its function, likeliest
/// first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Suspicion {
    /// Its guard may have left some value without an arm.
    Pattern,
    /// A block's last statement may have been what made the block diverge.
    LastStatementInError,
    InError,
    /// Without the assignment to a variable that the error names, an old borrow lives on.
    Reassignment,
    /// The code that follows sees more of what came before.
    Jump,
    LastStatement,
    Statement,
    Expression,
    Body,
    Step,
}

struct Blame<'a> {
    file: &'a FileInstrumentation,
    sites: &'a [Site],
    /// The text that the errors point into.
    compiled: &'a Instrumented,
}

/// The fixes that `errors` call for. There are none if no probe can be blamed.
pub(crate) fn blame(
    file: &FileInstrumentation,
    compiled: &Instrumented,
    errors: &[CompileError],
) -> Vec<Fix> {
    let sites = &file.schema.found.sites;
    let blame = Blame {
        file,
        sites,
        compiled,
    };
    // The probes that ask for types may cause the other errors. Those that remain will come again.
    let mut fixes: BTreeSet<Fix> = errors
        .iter()
        .filter_map(|error| blame.revealed_type(error))
        .collect();
    if fixes.is_empty() {
        fixes.extend(errors.iter().flat_map(|error| blame.error(error)));
    }
    // A probe that is wrong in itself also fails in its mutants' arms, through no fault of theirs.
    let is_excused = |fix: &Fix| match *fix {
        Fix::MarkUnviable(mutant) | Fix::BuildAlone(mutant) => {
            let site = file.schema.site_of(mutant);
            fixes.contains(&Fix::SimplifyProbe(site)) || fixes.contains(&Fix::RemoveProbe(site))
        }
        _ => false,
    };
    fixes
        .iter()
        .copied()
        .filter(|fix| !is_excused(fix))
        .collect()
}

/// Whether `span` is in a rule of a macro, in a function or an expression that still has probes.
pub(crate) fn is_in_macro_rule(
    file: &FileInstrumentation,
    compiled: &Instrumented,
    span: &Range<usize>,
) -> bool {
    let (found, offset) = (&file.schema.found, compiled.original_offset(span.start));
    let mut definitions = found.macros.definitions.iter();
    definitions
        .find(|it| it.range.contains(&offset))
        .is_some_and(|definition| {
            let mut functions = compiled
                .sites
                .keys()
                .map(|&site| &found.sites[site].function);
            functions.any(|it| it.contains(&offset) && contains(&definition.range, it))
        })
}

/// The fixes for the probes that a macro has made text of, as `stringify!` does. That text is then in
/// `program`, which is what the compiler has made.
pub(crate) fn quoted_probes(file: &FileInstrumentation, program: &[u8]) -> Vec<Fix> {
    let schema = &file.schema;
    let fix = |slot: &[u8]| {
        let slot = str::from_utf8(slot).ok()?.parse::<u32>().ok()? & !IN_CONST_FN;
        let mutant = schema
            .found
            .mutants
            .get(slot.checked_sub(schema.first_slot)? as usize)?;
        let mut calls = schema.found.macros.calls.iter().map(|call| &call.range);
        let call = calls.find(|it| contains(it, &mutant.range) && schema.has_probes_in(it))?;
        Some(Fix::MarkNotCode(call.start, call.end))
    };
    PROBE_TEXT
        .captures_iter(program)
        .filter_map(|found| fix(&found[1]))
        .collect()
}

impl Blame<'_> {
    fn revealed_type(&self, error: &CompileError) -> Option<Fix> {
        let ErrorKind::TypeRevealed(slot, found) = error.kind else {
            return None;
        };
        let schema = &self.file.schema;
        let site = schema.site_of(slot.checked_sub(schema.first_slot)? as usize);
        (site < self.sites.len()).then_some(Fix::SetType(site, found))
    }

    /// Tries the surest explanations first.
    fn error(&self, error: &CompileError) -> Vec<Fix> {
        if let Some(primary) = &error.primary
            && let Some((mutant, _)) = self
                .compiled
                .arms
                .iter()
                .find(|(_, arm)| contains(arm, primary))
        {
            return self.arm(*mutant, &error.kind, primary);
        }
        let injected = |span: &Range<usize>| {
            let mut injections = self.compiled.injections.iter();
            injections.find(|(_, text)| text.contains(&span.start))
        };
        if let Some((tag, _)) = error.spans().find_map(injected) {
            return vec![Fix::RemoveInjection(*tag)];
        }
        if matches!(error.kind, ErrorKind::Syntax | ErrorKind::NotConstant)
            && let Some(fixes) = self.macro_round(error)
        {
            return fixes;
        }
        if let Some(fixes) = self.control_flow(error).filter(|fixes| !fixes.is_empty()) {
            return fixes;
        }
        let is_expression = |probe: &ProbeKind| {
            !matches!(
                probe,
                ProbeKind::Body { .. } | ProbeKind::Statement | ProbeKind::Jump | ProbeKind::Step
            )
        };
        if let Some(site) = error
            .spans()
            .find_map(|span| self.site_round(span, is_expression))
        {
            return vec![Fix::SimplifyProbe(site)];
        }
        let in_function = || Some(self.function(error, error.spans().next()?));
        self.macro_round(error)
            .or_else(in_function)
            .unwrap_or_default()
    }

    /// For an error that shows a macro to do more with some tokens than run them.
    fn macro_round(&self, error: &CompileError) -> Option<Vec<Fix>> {
        let (schema, is_syntax) = (&self.file.schema, error.kind == ErrorKind::Syntax);
        let macros = &schema.found.macros;
        let has_error = |range: &Range<usize>| {
            let mut offsets = error
                .spans()
                .map(|it| self.compiled.original_offset(it.start));
            offsets.any(|it| range.contains(&it)) && schema.has_probes_in(range)
        };
        let fix = |range: &Range<usize>| Fix::MarkNotCode(range.start, range.end);
        let Some(call) = macros.calls.iter().rfind(|call| has_error(&call.range)) else {
            let definition = macros
                .definitions
                .iter()
                .find(|it| is_syntax && has_error(&it.range))?;
            return Some(vec![fix(&definition.range)]);
        };
        // A macro that refuses a probe in one call will do so in the others.
        let alike = macros
            .calls
            .iter()
            .filter(|it| it.range == call.range || is_syntax && it.name == call.name);
        Some(alike.map(|it| fix(&it.range)).collect())
    }

    /// For an error at `span`, in the code of `mutant`.
    fn arm(&self, mutant: usize, kind: &ErrorKind, span: &Range<usize>) -> Vec<Fix> {
        let site = self.file.schema.site_of(mutant);
        match (&self.sites[site].probe, kind) {
            // Two copies of a closure have different types, although either would do alone.
            (ProbeKind::Switch, ErrorKind::IncompatibleArms) => vec![Fix::RemoveProbe(site)],
            (
                ProbeKind::Arithmetic(_)
                | ProbeKind::Unary { .. }
                | ProbeKind::Call(_)
                | ProbeKind::Jump,
                ErrorKind::IncompatibleArms,
            ) => {
                vec![Fix::BuildAlone(mutant)]
            }
            // rustc reports only one ambiguous call in a function. Where that is a guessed
            // constructor, the other values with the same call need no round of their own.
            (ProbeKind::Body { .. }, ErrorKind::AmbiguousCall) => {
                let (text, mutants) = (&self.compiled.text, &self.file.schema.found.mutants);
                let call = format!("{}::from(Default::default())", &text[span.clone()]);
                let is_guessed = text[span.start..].starts_with(&call);
                let is_alike = |&other: &usize| {
                    other == mutant || is_guessed && has_word(&mutants[other].replacement, &call)
                };
                let alike = self.sites[site].mutants.clone().filter(is_alike);
                alike.map(Fix::MarkUnviable).collect()
            }
            _ => vec![Fix::MarkUnviable(mutant)],
        }
    }

    /// For the errors that a statement causes once it does not always run.
    fn control_flow(&self, error: &CompileError) -> Option<Vec<Fix>> {
        let primary = error.spans().next()?;
        let statements = match &error.kind {
            // A block that used to leave its function no longer does.
            ErrorKind::MissingElse => vec![self.statement_round(primary)?],
            ErrorKind::Uninitialised(variable) => self.initialisations(error, variable),
            ErrorKind::UsedAfterMove(variable, moved) => {
                let mut candidates = self.reassignments(primary, variable);
                if candidates.is_empty()
                    && let Some(moved) = moved
                {
                    candidates = self.jumps_after(*moved);
                }
                if let [first, _, ..] = &candidates[..] {
                    // The assignment that follows the move is the likeliest, but only a guess.
                    let moved = moved.map_or(0, |at| self.compiled.original_offset(at));
                    let next = candidates
                        .iter()
                        .find(|&&site| self.sites[site].range.start > moved);
                    return Some(vec![Fix::RemoveProbe(*next.unwrap_or(first))]);
                }
                candidates
            }
            // The borrow may have ended at a jump between the conflict and its later use.
            ErrorKind::StillBorrowed => {
                let last_use = error.spans().map(|span| span.start).max()?;
                let mut jumps = self.jumps_after(primary.end);
                jumps.retain(|site| self.compiled.sites[site].end <= last_use);
                if let [first, _, ..] = &jumps[..] {
                    return Some(vec![Fix::RemoveProbe(*first)]);
                }
                jumps
            }
            _ => return None,
        };
        let unviable = |site: usize| Fix::MarkUnviable(self.sites[site].mutants.start);
        Some(statements.into_iter().map(unviable).collect())
    }

    /// The statements that are sure to give `variable` its first value.
    fn initialisations(&self, error: &CompileError, variable: &str) -> Vec<usize> {
        let labelled = error
            .others
            .iter()
            .filter_map(|span| self.statement_round(span));
        let mut found: Vec<usize> = labelled
            .filter(|&site| self.assigned_value(site, variable).is_some())
            .collect();
        found.sort_unstable();
        // After the first assignment to a mutable variable, the others may only change it.
        if let Some(&first) = found.first()
            && has_word(
                &self.file.text[self.sites[first].function.clone()],
                &format!("mut {variable}"),
            )
        {
            found.truncate(1);
        }
        found
    }

    /// The statements that give a moved `variable` a new value, in the function that `used` is in.
    /// The compiler's own list is no help, since it is cut short.
    fn reassignments(&self, used: &Range<usize>, variable: &str) -> Vec<usize> {
        // Deleting a statement that also takes the old value just leaves that value in place.
        let is_fresh = |value: &str| !has_word(value, variable);
        let sites = self.sites_in_function(used).map(|(site, _)| *site);
        sites
            .filter(|&site| self.assigned_value(site, variable).is_some_and(is_fresh))
            .collect()
    }

    /// The jumps that may have kept the code from using a value again, after its move or change at
    /// `moved`.
    fn jumps_after(&self, moved: usize) -> Vec<usize> {
        let binds = |probe: &ProbeKind| matches!(probe, ProbeKind::Call(_));
        if self.site_round(&(moved..moved), binds).is_some() {
            return Vec::new();
        }
        let sites = self.sites_in_function(&(moved..moved));
        let later = sites.filter(|(site, probe)| {
            probe.end > moved && matches!(self.sites[**site].probe, ProbeKind::Jump)
        });
        later.map(|(site, _)| *site).collect()
    }

    /// The right side of `site`, if the site is a statement that assigns to `variable`.
    fn assigned_value(&self, site: usize, variable: &str) -> Option<&str> {
        let site = &self.sites[site];
        let (place, value) = self.file.text[site.range.clone()].split_once('=')?;
        let mut parts = place.split(['(', ',', ')', '[', ']']).map(str::trim);
        (matches!(site.probe, ProbeKind::Statement) && parts.any(|part| part == variable))
            .then_some(value)
    }

    /// Removes the likeliest group of probes from the function that `span` is in.
    fn function(&self, error: &CompileError, span: &Range<usize>) -> Vec<Fix> {
        let offset = self.compiled.original_offset(span.start);
        // A body that is wrapped to capture its result may no longer compile.
        let wraps_error = |injection: &&Injection| {
            injection.needs.is_none()
                && !injection.open.is_empty()
                && injection.range.contains(&offset)
        };
        if let Some(injection) = self.file.injections.code.iter().rfind(wraps_error) {
            return vec![Fix::RemoveInjection(injection.tag)];
        }
        let ranked: Vec<(Suspicion, usize)> = self
            .sites_in_function(span)
            .map(|(site, probe)| (self.suspicion(*site, probe, error, span), *site))
            .collect();
        let Some((likeliest, _)) = ranked.iter().min() else {
            let bodies = self.file.schema.found.bodies.iter();
            let enclosing = bodies.filter(|body| body.braces.contains(&offset));
            return enclosing
                .map(|body| Fix::RemoveEntryProbe(body.start))
                .collect();
        };
        let chosen = ranked.iter().filter(|(rank, _)| rank == likeliest);
        let fix = match likeliest {
            Suspicion::Pattern => Fix::SimplifyProbe,
            _ => Fix::RemoveProbe,
        };
        chosen.map(|(_, site)| fix(*site)).collect()
    }

    /// Ranks `site`, whose probe has the bytes `probe`, for an `error` at `span`.
    fn suspicion(
        &self,
        site: usize,
        probe: &Range<usize>,
        error: &CompileError,
        span: &Range<usize>,
    ) -> Suspicion {
        let assigns_named_variable = || {
            let mut named = error
                .others
                .iter()
                .flat_map(|it| words(&self.compiled.text[it.clone()]));
            named.any(|variable| self.assigned_value(site, variable).is_some())
        };
        let is_about_flow = matches!(
            error.kind,
            ErrorKind::StillBorrowed | ErrorKind::Uninitialised(_) | ErrorKind::UsedAfterMove(..)
        );
        let is_last = self.compiled.text[probe.end..]
            .trim_start()
            .starts_with('}');
        match &self.sites[site].probe {
            ProbeKind::Arm(_) if error.kind == ErrorKind::NotExhaustive => Suspicion::Pattern,
            _ if error.kind == ErrorKind::StillBorrowed && assigns_named_variable() => {
                Suspicion::Reassignment
            }
            ProbeKind::Jump if is_about_flow => Suspicion::Jump,
            ProbeKind::Statement if is_last && contains(span, probe) => {
                Suspicion::LastStatementInError
            }
            ProbeKind::Body { .. } => Suspicion::Body,
            ProbeKind::Step => Suspicion::Step,
            _ if contains(span, probe) => Suspicion::InError,
            ProbeKind::Statement if is_last => Suspicion::LastStatement,
            ProbeKind::Statement => Suspicion::Statement,
            _ => Suspicion::Expression,
        }
    }

    /// The probed sites of the function that `span` is in, as in [`Instrumented::sites`].
    fn sites_in_function(
        &self,
        span: &Range<usize>,
    ) -> impl Iterator<Item = (&usize, &Range<usize>)> + use<'_> {
        let offset = self.compiled.original_offset(span.start);
        let sites = self.compiled.sites.iter();
        sites.filter(move |(site, _)| self.sites[**site].function.contains(&offset))
    }

    /// The innermost site of an accepted kind whose probe holds all of `span`.
    fn site_round(&self, span: &Range<usize>, accepts: fn(&ProbeKind) -> bool) -> Option<usize> {
        let mut sites = self.compiled.sites.iter();
        let found = sites
            .rfind(|(site, probe)| contains(probe, span) && accepts(&self.sites[**site].probe));
        found.map(|(site, _)| *site)
    }

    fn statement_round(&self, span: &Range<usize>) -> Option<usize> {
        self.site_round(span, |probe| matches!(probe, ProbeKind::Statement))
    }
}
