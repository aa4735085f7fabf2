//! From the compiler's errors in an instrumented file to the probes that caused them.
//!
//! A mutant is unviable only for an error in its own code, or in the control flow round a statement
//! that it deletes. Any other guess leaves the mutant to be built by itself, so a wrong guess loses
//! no mutant.

use std::collections::BTreeSet;
use std::ops::Range;

use super::file::{FileInstrumentation, Fix};
use super::injection::Injection;
use super::macros;
use super::rustc_messages::{CompileError, ErrorKind};
use super::splice::Instrumented;
use crate::mutate::{ProbeKind, Site};
use crate::syntax::{contains, has_word, words};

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
        let own = errors
            .iter()
            .filter(|error| !blame.repeats_an_arm(error, errors));
        fixes.extend(own.flat_map(|error| blame.error(error)));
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

impl Blame<'_> {
    fn revealed_type(&self, error: &CompileError) -> Option<Fix> {
        let ErrorKind::TypeRevealed(slot, found) = error.kind else {
            return None;
        };
        let schema = &self.file.schema;
        let site = schema.site_of(slot.checked_sub(schema.first_slot)? as usize);
        (site < self.sites.len()).then_some(Fix::SetType(site, found))
    }

    /// Whether `error` is in the copy of a mutant's call that measures its infection, and the
    /// mutant's own arm lacks the same method.
    fn repeats_an_arm(&self, error: &CompileError, errors: &[CompileError]) -> bool {
        let missing = |error: &CompileError| {
            let span = error
                .primary
                .clone()
                .filter(|_| error.kind == ErrorKind::NoSuchMethod)?;
            let site = self.site_round(&span, |probe| matches!(probe, ProbeKind::Call(_)))?;
            Some((
                site,
                self.mutant_round(&span).is_some(),
                &self.compiled.text[span],
            ))
        };
        missing(error).is_some_and(|(site, is_in_arm, method)| {
            !is_in_arm
                && errors
                    .iter()
                    .any(|other| missing(other) == Some((site, true, method)))
        })
    }

    /// Tries the surest explanations first.
    fn error(&self, error: &CompileError) -> Vec<Fix> {
        if let Some(primary) = &error.primary
            && let Some(mutant) = self.mutant_round(primary)
        {
            return self.arm(mutant, &error.kind, primary);
        }
        let injected = |span: &Range<usize>| {
            let mut injections = self.compiled.injections.iter();
            injections.find(|(_, text)| text.contains(&span.start))
        };
        if let Some((tag, _)) = error.spans().find_map(injected) {
            return self.injection(*tag, &error.kind);
        }
        if matches!(error.kind, ErrorKind::Syntax | ErrorKind::NotConstant)
            && let Some(fixes) = macros::misused_probes(self.file, self.compiled, error)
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
        macros::misused_probes(self.file, self.compiled, error)
            .or_else(in_function)
            .unwrap_or_default()
    }

    /// For an error in the injected code with this tag. The compiler reports only the first use of a
    /// variable that has no value, so the function's later observations of it go too.
    fn injection(&self, tag: u64, kind: &ErrorKind) -> Vec<Fix> {
        let (all, bodies) = (&self.file.injections.code, &self.file.schema.found.bodies);
        let has_no_value = matches!(
            kind,
            ErrorKind::UsedAfterMove(..) | ErrorKind::Uninitialised(_)
        );
        let Some(own) = all
            .iter()
            .find(|it| it.tag == tag && it.observes.is_some() && has_no_value)
        else {
            return vec![Fix::RemoveInjection(tag)];
        };
        let body = bodies
            .iter()
            .rfind(|it| it.braces.contains(&own.range.start));
        let rest = own.range.end..=body.map_or(own.range.end, |it| it.braces.end);
        let later = all
            .iter()
            .filter(|it| it.observes == own.observes && rest.contains(&it.range.end));
        later.map(|it| Fix::RemoveInjection(it.tag)).collect()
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
                let candidates = self.reassignments(primary, variable);
                if candidates.is_empty() {
                    return self.jump_within((*moved)?..usize::MAX);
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
                return self.jump_within(primary.end..last_use);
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

    /// Blames the jump that kept the code from going on, from a move or a change at the start of
    /// `span` to a use of the same value.
    fn jump_within(&self, span: Range<usize>) -> Option<Vec<Fix>> {
        let start = span.start..span.start;
        if self
            .site_round(&start, |probe| matches!(probe, ProbeKind::Call(_)))
            .is_some()
        {
            return None;
        }
        // A block's last statement may have ended the program.
        let may_jump = |(site, probe): &(&usize, &Range<usize>)| match self.sites[**site].probe {
            _ if probe.end <= span.start || probe.end > span.end => false,
            ProbeKind::Statement => self.ends_block(probe),
            ref other => matches!(other, ProbeKind::Jump),
        };
        let candidates = self.sites_in_function(&start).filter(may_jump);
        Some(
            match Vec::from_iter(candidates.map(|(site, _)| *site))[..] {
                [] => return None,
                [only] => vec![Fix::MarkUnviable(self.sites[only].mutants.start)],
                [first, ..] => vec![Fix::RemoveProbe(first)],
            },
        )
    }

    fn ends_block(&self, probe: &Range<usize>) -> bool {
        self.compiled.text[probe.end..]
            .trim_start()
            .starts_with('}')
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
        let is_last = self.ends_block(probe);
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

    /// The mutant whose own code holds all of `span`.
    fn mutant_round(&self, span: &Range<usize>) -> Option<usize> {
        let mut arms = self.compiled.arms.iter();
        arms.find(|(_, arm)| contains(arm, span))
            .map(|(mutant, _)| *mutant)
    }

    fn statement_round(&self, span: &Range<usize>) -> Option<usize> {
        self.site_round(span, |probe| matches!(probe, ProbeKind::Statement))
    }
}
