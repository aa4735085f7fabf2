//! Asks the compiler which files a crate has and which options are set, and examines the files.

use std::collections::BTreeSet;
use std::env;

use anyhow::{Context as _, Result};
use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::cargo_platform::Cfg;

use super::call::Call;
use super::inventory::listed_files;
use super::overlay::Overlay;
use crate::build::plan::Plan;
use crate::build::slots::Slots;
use crate::digest::digest;
use crate::files;
use crate::instrument::Subject;
use crate::model::Exclusion;
use crate::mutate::{self, Context, Filter};
use crate::project::Layout;

/// One source file of a crate.
#[derive(Debug)]
pub(super) struct Member {
    /// As rustc writes it.
    pub path: Utf8PathBuf,
    /// As the user knows it: relative to the workspace, without `..` or links.
    pub name: String,
    pub subject: Subject,
    /// Whether it has been examined for mutants, and has slots.
    pub is_mutated: bool,
}

#[derive(Debug)]
pub(super) struct Survey<'a> {
    pub layout: &'a Layout,
    pub plan: &'a Plan,
    pub call: &'a Call,
}

impl Survey<'_> {
    /// The production files of the crate, with their mutants.
    ///
    /// A test crate has none of its own, but may take in files from beside a production crate's
    /// root. That crate may not have been compiled yet, so a file's place has to decide.
    pub(super) fn mutated_files(&self, is_production: bool) -> Result<Vec<Member>> {
        let Survey { layout, plan, .. } = self;
        let call = if is_production {
            self.call.clone().without_tests()
        } else {
            self.call.clone()
        };
        let mut cfg = options(&call)?;
        cfg.retain(|option| option.to_string() != "test");
        let package = env::var("CARGO_PKG_NAME")?;
        let mut members = self.read_files(&call)?;
        for member in &mut members {
            let Subject { text, edition, .. } = &member.subject;
            let context = Context {
                package: &package,
                file: &member.name,
                edition: *edition,
                cfg: &cfg,
                rules: &plan.rules,
            };
            member.subject.examined = mutate::examine(text, context);
            member.is_mutated = true;
        }
        drop_data_files(&mut members, &call.source);
        if !is_production {
            let folders: Vec<&Utf8Path> =
                plan.roots.iter().filter_map(|root| root.parent()).collect();
            let may_be_production = |name: &str| {
                folders
                    .iter()
                    .any(|folder| Utf8Path::new(name).starts_with(folder))
            };
            members.retain(|member| member.path != call.source && may_be_production(&member.name));
        }
        skip_modules(&mut members, &call.source);

        let request = |member: &Member| {
            (
                slot_key(plan, member),
                member.subject.examined.mutants.len(),
            )
        };
        let requests: Vec<(String, usize)> = members.iter().map(request).collect();
        let filter = plan.selection.compile().map_err(anyhow::Error::msg)?;
        for (member, first_slot) in members.iter_mut().zip(Slots::reserve(layout, &requests)?) {
            member.subject.first_slot = first_slot;
            member.subject.inlines = !plan.optimises.is_empty();
            member.prepare(&plan.tree, &filter);
        }
        Ok(members)
    }

    /// Completes `members` with the crate's test code, and puts its root first. Returns the
    /// options that it is really compiled with.
    pub(super) fn add_other_files(&self, members: &mut Vec<Member>) -> Result<Vec<Cfg>> {
        for other in self.read_files(self.call)? {
            if members.iter().all(|member| member.path != other.path) {
                members.push(other);
            }
        }
        members.sort_by_key(|member| member.path != self.call.source);
        let mut cfg = options(self.call)?;
        cfg.extend(
            "test"
                .parse::<Cfg>()
                .ok()
                .filter(|_| self.call.has("--test")),
        );
        Ok(cfg)
    }

    /// The crate's files in the workspace. One that is not UTF-8 is data.
    fn read_files(&self, call: &Call) -> Result<Vec<Member>> {
        let read = |path: Utf8PathBuf| -> Option<Member> {
            Some(Member {
                name: name_in_tree(&self.plan.tree, &path)?,
                subject: Subject::plain(files::read(&path).ok()?, call.edition()),
                path,
                is_mutated: false,
            })
        };
        Ok(source_paths(self.layout, call)?
            .into_iter()
            .filter_map(read)
            .collect())
    }
}

impl Member {
    fn prepare(&mut self, tree: &Utf8Path, filter: &Filter) {
        let subject = &mut self.subject;
        subject.wanted = subject
            .examined
            .mutants
            .iter()
            .map(|mutant| filter.keeps(mutant))
            .collect();
        for &inactive in &subject.examined.inactive {
            subject.wanted[inactive] = false;
        }
        // Source that is included as text must be the user's own, and not the instrumented one.
        for (literal, path) in &subject.examined.mentions.quoted_sources {
            let pristine = tree.join(&self.path).with_file_name(path);
            subject
                .rewrites
                .push((literal.clone(), format!("{:?}", pristine.as_str())));
        }
        if !Overlay::covers(&self.path) {
            subject.give_up();
            subject.rewrites.clear();
        }
    }
}

/// Every Rust file that rustc reads for the crate. Expanding its macros is enough to know.
fn source_paths(layout: &Layout, call: &Call) -> Result<BTreeSet<Utf8PathBuf>> {
    let listing = layout.temporary(&format!("{}-{}.d", call.unit(), std::process::id()));
    let survey = call
        .clone()
        .without(&["--emit=", "--out-dir=", "--cap-lints=", "-Cincremental="]);
    let survey = survey.with([
        format!("--emit=dep-info={listing}"),
        "--cap-lints=allow".to_owned(),
    ]);
    survey.command().output().context("cannot run rustc")?;
    let mut paths = BTreeSet::from([call.source.clone()]);
    // There is no listing if the crate cannot be parsed, which the real build will then say.
    let listing = files::read(&listing).unwrap_or_default();
    paths.extend(listed_files(&listing).filter(|path| path.extension() == Some("rs")));
    Ok(paths)
}

fn options(call: &Call) -> Result<Vec<Cfg>> {
    let question = call
        .clone()
        .without(&["--emit=", "--out-dir="])
        .with(["--print=cfg"]);
    let answer = question.command().output().context("cannot run rustc")?;
    let lines = String::from_utf8_lossy(&answer.stdout);
    Ok(lines.lines().filter_map(|line| line.parse().ok()).collect())
}

/// `None` for generated code and for files outside the workspace.
fn name_in_tree(tree: &Utf8Path, path: &Utf8Path) -> Option<String> {
    let real = tree.join(path).canonicalize_utf8().ok()?;
    match real.strip_prefix(tree) {
        Ok(inside) => Some(files::without_dots(inside)),
        // A link out of the workspace is known by its own name.
        Err(_) if Overlay::covers(path) && !path.starts_with("target") => {
            Some(files::without_dots(path))
        }
        Err(_) => None,
    }
}

fn slot_key(plan: &Plan, member: &Member) -> String {
    let Subject { text, edition, .. } = &member.subject;
    digest(&[&member.name, text, &format!("{edition} {:?}", plan.rules)])
}

/// Drops the Rust files that the crate reads only as text.
fn drop_data_files(members: &mut Vec<Member>, root: &Utf8Path) {
    let mentions = || {
        members
            .iter()
            .map(|member| &member.subject.examined.mentions)
    };
    if !mentions().any(|mentions| mentions.includes_data) {
        return;
    }
    let code: BTreeSet<String> = mentions()
        .flat_map(|mentions| mentions.code.clone())
        .collect();
    members.retain(|member| {
        let module = module_folder(&member.path);
        member.path == root || module.file_name().is_some_and(|name| code.contains(name))
    });
}

/// Where the children of the module at `path` usually are.
fn module_folder(path: &Utf8Path) -> Utf8PathBuf {
    match path.parent() {
        Some(folder) if path.file_name() == Some("mod.rs") => folder.to_owned(),
        _ => path.with_extension(""),
    }
}

/// Carries a skip on `mod NAME;` over to the files of that module.
fn skip_modules(members: &mut [Member], root: &Utf8Path) {
    let mut skips: Vec<(Utf8PathBuf, String)> = Vec::new();
    for member in members.iter() {
        for module in &member.subject.examined.skipped_modules {
            let beside = module_folder(&member.path.with_file_name(&module.path));
            let below = module_folder(&module_folder(&member.path).join(&module.path));
            let is_below = member.path != root
                && members
                    .iter()
                    .any(|other| module_folder(&other.path) == below);
            skips.push((if is_below { below } else { beside }, module.reason.clone()));
        }
    }
    for member in members {
        let folder = module_folder(&member.path);
        if let Some((_, reason)) = skips
            .iter()
            .find(|(skipped, _)| folder.starts_with(skipped))
        {
            for mutant in &mut member.subject.examined.mutants {
                mutant.exclusion = Some(Exclusion::Suppressed(reason.clone()));
            }
        }
    }
}
