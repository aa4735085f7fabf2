//! One file with all that goes into it, and the ways to take something out again.

use mantic::ensures;

use super::injection::Injections;
use super::probes;
use super::schema::Schema;
use super::splice::{Instrumented, Splicer};
use crate::model::Exclusion;
use crate::mutate::{ProbeKind, Site, ValueType, set_value_type};

#[derive(Debug, Default)]
pub(crate) struct FileInstrumentation {
    /// As the user wrote it.
    pub text: String,
    pub edition: u16,
    pub schema: Schema,
    pub injections: Injections,
}

/// A change that brings a file nearer to compiling.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fix {
    /// Exclude this mutant, whose own code does not compile.
    MarkUnviable(usize),
    /// Exclude this mutant, which cannot stand beside the original but may compile by itself.
    BuildAlone(usize),
    /// Give this site a simpler probe, or remove its probe if there is none.
    SimplifyProbe(usize),
    /// Remove this site's probe.
    RemoveProbe(usize),
    /// Leave the bytes from one offset to another as they are, since a macro does not run them.
    MarkNotCode(usize, usize),
    /// Remove the entry probe at this offset.
    RemoveEntryProbe(usize),
    /// Give this site the type of its stored value. `None` is a type that has no faults.
    SetType(usize, Option<ValueType>),
    /// Remove the injections with this tag, and those that need them.
    RemoveInjection(u64),
}

impl FileInstrumentation {
    /// Call it inside [`on_large_stack`](crate::syntax::on_large_stack).
    #[ensures(ret.text.matches('\n').count() == self.text.matches('\n').count(), "no line moves")]
    pub(crate) fn instrument(&self) -> Instrumented {
        let mut splicer = Splicer::default();
        for injection in &self.injections.code {
            splicer.inject(injection);
        }
        probes::write_all(&self.text, self.edition, &self.schema, &mut splicer);
        self.rewrite(splicer)
    }

    /// The text with no probes and no injected code.
    pub(crate) fn uninstrumented(&self) -> String {
        self.rewrite(Splicer::default()).text
    }

    fn rewrite(&self, mut splicer: Splicer) -> Instrumented {
        for (range, text) in &self.injections.rewrites {
            splicer.replace(range.clone(), text);
        }
        splicer.finish(&self.text)
    }

    pub(crate) fn apply(&mut self, fix: Fix) {
        let schema = &mut self.schema;
        match fix {
            Fix::MarkUnviable(mutant) => schema.exclude(mutant, Exclusion::Unviable),
            Fix::BuildAlone(mutant) => schema.exclude(mutant, Exclusion::NoProbe),
            Fix::SimplifyProbe(index) => match &mut schema.found.sites[index] {
                site if site.can_switch && !matches!(site.probe, ProbeKind::Switch) => {
                    site.probe = ProbeKind::Switch;
                }
                Site {
                    probe: ProbeKind::Arm(arm),
                    mutants,
                    ..
                } if !arm.literals.is_empty() => {
                    arm.literals.clear();
                    let changes = mutants.start + usize::from(arm.can_delete)..mutants.end;
                    changes.for_each(|mutant| schema.exclude(mutant, Exclusion::NoProbe));
                }
                _ => schema.remove_site(index),
            },
            Fix::RemoveProbe(site) => schema.remove_site(site),
            Fix::MarkNotCode(start, end) => schema.take_out(&(start..end), &Exclusion::NotCode),
            Fix::RemoveEntryProbe(start) => schema.found.bodies.retain(|body| body.start != start),
            Fix::SetType(site, found) => {
                if let Some(found) = found {
                    set_value_type(&mut schema.found, site, found, &self.text);
                }
                schema.drop_pending(site);
            }
            Fix::RemoveInjection(tag) => {
                let code = &mut self.injections.code;
                code.retain(|injection| injection.tag != tag && injection.needs != Some(tag));
            }
        }
    }
}
