//! Asks the compiler which files a crate has and which options are set, and finds the files'
//! mutants.

use std::collections::BTreeSet;
use std::env;
use std::process::Output;

use anyhow::{Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::cargo_platform::Cfg;
use tracing::debug;

use super::overlay::Overlay;
use super::rustc_args::RustcArgs;
use super::unit_inputs::listed_files;
use crate::build::plan::Plan;
use crate::build::slots::Slots;
use crate::digest::digest;
use crate::files;
use crate::instrument::{FileInstrumentation, ProbeSet, Schema};
use crate::model::Exclusion;
use crate::mutate::{FileContext, find_mutants, not_code};
use crate::project::Layout;
use crate::syntax::SourceText;

/// One source file of a crate.
#[derive(Debug)]
pub(super) struct CrateFile {
    /// The path as rustc writes it.
    pub path: Utf8PathBuf,
    /// The path as the user knows it: relative to the workspace, without `..` or links.
    pub name: String,
    pub code: FileInstrumentation,
    /// Whether the file has been searched for mutants, and has slots.
    pub is_mutated: bool,
}

#[derive(Debug)]
pub(super) struct CrateScanner<'a> {
    pub layout: &'a Layout,
    pub plan: &'a Plan,
    pub args: &'a RustcArgs,
}

impl CrateScanner<'_> {
    /// The production files of the crate, with their mutants.
    ///
    /// A test crate has none of its own, but may take in files from beside a production crate's
    /// root. That crate may not have been compiled yet, so a file's folder has to decide.
    pub(super) fn mutated_files(&self, is_production: bool) -> Result<Vec<CrateFile>> {
        let (plan, mut args) = (self.plan, self.args.clone());
        if is_production {
            args = args.without_tests();
        }
        let mut cfg = options(&args)?;
        cfg.retain(|option| option.to_string() != "test");
        let package = env::var("CARGO_PKG_NAME")?;
        let filter = plan.selection.compile().map_err(anyhow::Error::msg)?;
        let mut files = self.read_files(&args)?;
        for file in &mut files {
            let found = find_mutants(&FileContext {
                package: &package,
                name: &file.name,
                source: SourceText::new(&file.code.text),
                edition: file.code.edition,
                cfg: &cfg,
                rules: &plan.rules,
            });
            file.code.schema = Schema::new(found, &filter);
            file.is_mutated = true;
        }
        drop_data_files(&mut files, &args.source);
        if !is_production {
            let may_be_production = |name: &str| {
                let mut folders = plan.roots.iter().filter_map(|root| root.parent());
                folders.any(|folder| Utf8Path::new(name).starts_with(folder))
            };
            files.retain(|file| file.path != args.source && may_be_production(&file.name));
        }
        skip_modules(&mut files, &args.source);
        settle_macros(&mut files, plan, &args.source);

        let requests: Vec<(String, usize)> = files.iter().map(|f| f.slot_request(plan)).collect();
        for (file, first_slot) in files
            .iter_mut()
            .zip(Slots::reserve(self.layout, &requests)?)
        {
            file.prepare(plan, first_slot, self.probes());
        }
        Ok(files)
    }

    /// Completes `files` with the crate's test code, and puts its root first. Returns the options
    /// that the crate is really compiled with.
    pub(super) fn add_other_files(&self, files: &mut Vec<CrateFile>) -> Result<Vec<Cfg>> {
        for other in self.read_files(self.args)? {
            if files.iter().all(|file| file.path != other.path) {
                files.push(other);
            }
        }
        files.sort_by_key(|file| file.path != self.args.source);
        let mut cfg = options(self.args)?;
        if self.args.has("--test") {
            cfg.push("test".parse()?);
        }
        Ok(cfg)
    }

    fn probes(&self) -> ProbeSet {
        if !self.plan.optimises.is_empty() {
            ProbeSet::Inlined
        } else if self.args.is_optimised() {
            ProbeSet::Guarded
        } else {
            ProbeSet::Called
        }
    }

    /// The crate's files in the workspace. A file that is not UTF-8 is data.
    fn read_files(&self, args: &RustcArgs) -> Result<Vec<CrateFile>> {
        let read = |path: Utf8PathBuf| -> Option<CrateFile> {
            Some(CrateFile {
                name: name_in_tree(&self.plan.tree, &path)?,
                code: FileInstrumentation {
                    text: files::read(&path).ok()?,
                    edition: args.edition(),
                    ..FileInstrumentation::default()
                },
                path,
                is_mutated: false,
            })
        };
        let paths = source_paths(self.layout, args)?;
        Ok(paths.into_iter().filter_map(read).collect())
    }
}

impl CrateFile {
    pub(super) fn is_instrumented(&self) -> bool {
        self.code.schema.has_probes() || !self.code.injections.code.is_empty()
    }

    /// A hash of all that the file's mutants depend on, and their number.
    fn slot_request(&self, plan: &Plan) -> (String, usize) {
        let settings = format!("{} {:?}", self.code.edition, plan.rules);
        let key = digest(&[&self.name, &self.code.text, &settings]);
        (key, self.code.schema.found.mutants.len())
    }

    fn prepare(&mut self, plan: &Plan, first_slot: u32, probes: ProbeSet) {
        let schema = &mut self.code.schema;
        schema.first_slot = first_slot;
        schema.probes = probes;
        if !Overlay::covers(&self.path) {
            debug!("{} gets no probes: it leaves the workspace", self.path);
            return schema.remove_all_probes();
        }
        // Source that is included as data must be the user's own, and not the instrumented one.
        for (literal, path) in &schema.found.includes.sources_as_data {
            let original = plan.tree.join(&self.path).with_file_name(path);
            let rewrite = (literal.clone(), format!("{:?}", original.as_str()));
            self.code.injections.rewrites.push(rewrite);
        }
    }
}

/// Every Rust file that rustc reads for the crate. Expanding its macros is enough to know.
fn source_paths(layout: &Layout, args: &RustcArgs) -> Result<BTreeSet<Utf8PathBuf>> {
    let listing = layout.temporary(&format!("{}-{}.d", args.unit(), std::process::id()));
    let expand = args.without(&["--emit=", "--out-dir=", "--cap-lints=", "-Cincremental="]);
    let emit = format!("--emit=dep-info={listing}");
    ask(&expand.with([&emit, "--cap-lints=allow"]))?;
    let mut paths = BTreeSet::from([args.source.clone()]);
    // There is no listing if the crate cannot be parsed, which the real build will then say.
    let listing = files::read(&listing).unwrap_or_default();
    paths.extend(listed_files(&listing).filter(|path| path.extension() == Some("rs")));
    Ok(paths)
}

fn options(args: &RustcArgs) -> Result<Vec<Cfg>> {
    let question = args.without(&["--emit=", "--out-dir="]);
    let answer = ask(&question.with(["--print=cfg"]))?;
    let lines = String::from_utf8_lossy(&answer.stdout);
    Ok(lines.lines().filter_map(|line| line.parse().ok()).collect())
}

/// The compiler's answer to a question. An error in the source is left for the real build to report,
/// but after a crash that build could succeed, with files or options missing.
fn ask(question: &RustcArgs) -> Result<Output> {
    let answer = question.output()?;
    let status = answer.status;
    ensure!(
        matches!(status.code(), Some(0 | 1)),
        "rustc was stopped by {status}"
    );
    Ok(answer)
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

/// Drops the Rust files that the crate reads only as text.
fn drop_data_files(files: &mut Vec<CrateFile>, root: &Utf8Path) {
    let includes = || files.iter().map(|file| &file.code.schema.found.includes);
    if !includes().any(|includes| includes.has_data_files) {
        return;
    }
    let code: BTreeSet<String> = includes().flat_map(|found| found.code.clone()).collect();
    files.retain(|file| {
        let module = module_folder(&file.path);
        file.path == root || module.file_name().is_some_and(|name| code.contains(name))
    });
}

/// Takes the probes out of the macros that the crate as a whole shows to be unfit for them.
fn settle_macros(files: &mut [CrateFile], plan: &Plan, root: &Utf8Path) {
    let macros: Vec<_> = files
        .iter()
        .map(|file| &file.code.schema.found.macros)
        .collect();
    let exports = macros
        .iter()
        .flat_map(|it| &it.definitions)
        .any(|it| it.is_exported);
    let has_root = files.iter().any(|file| file.path == root);
    for (ranges, file) in not_code(&macros).into_iter().zip(files) {
        let schema = &mut file.code.schema;
        schema.exports_runtime = exports && file.path == root;
        ranges
            .iter()
            .for_each(|range| schema.take_out(range, &Exclusion::NotCode));
        schema.take_out_of_macros(|it| {
            it.is_exported && (!has_root || plan.spared_macros.has(&it.name))
        });
    }
}

/// Where the children of the module at `path` usually are.
fn module_folder(path: &Utf8Path) -> Utf8PathBuf {
    match path.parent() {
        Some(folder) if path.file_name() == Some("mod.rs") => folder.to_owned(),
        _ => path.with_extension(""),
    }
}

/// Carries a skip on `mod NAME;` over to the files of that module.
fn skip_modules(files: &mut [CrateFile], root: &Utf8Path) {
    let mut skips: Vec<(Utf8PathBuf, String)> = Vec::new();
    for file in files.iter() {
        for module in &file.code.schema.found.skipped_modules {
            let beside = module_folder(&file.path.with_file_name(&module.path));
            let below = module_folder(&module_folder(&file.path).join(&module.path));
            let is_below = file.path != root
                && files
                    .iter()
                    .any(|other| module_folder(&other.path) == below);
            skips.push((if is_below { below } else { beside }, module.reason.clone()));
        }
    }
    for file in files {
        let folder = module_folder(&file.path);
        if let Some((_, reason)) = skips
            .iter()
            .find(|(skipped, _)| folder.starts_with(skipped))
        {
            file.code.schema.found.gaps.clear();
            for mutant in &mut file.code.schema.found.mutants {
                mutant.exclusion = Some(Exclusion::Suppressed(reason.clone()));
            }
        }
    }
}
