//! The rustc wrapper: decides what goes into a crate, and tells Cargo and the audit about it.

use std::env;
use std::ffi::OsString;
use std::io::Write;
use std::process::ExitCode;
use std::thread;
use std::time::Instant;

use anyhow::{Result, anyhow};
use camino::{Utf8Path, Utf8PathBuf};
use tracing::debug;

use super::overlay::Overlay;
use super::retry::{Compiled, RetryCompiler};
use super::rustc_args::RustcArgs;
use super::scanner::{CrateFile, CrateScanner};
use super::tool::{self, exit_code};
use super::unit_inputs::{self, ProbedBodies};
use crate::build::expansions::{self, ENDLESS_MACRO, Product};
use crate::build::plan::{Mode, Plan};
use crate::build::record::{self, FileRecord, Record};
use crate::build::{declared, plan_inputs, runtime, shared_files};
use crate::files;
use crate::inject::{self, CrateContext, Declaration, Injected};
use crate::instrument::rustc_messages::{is_refused_by_lints, lacks_personality};
use crate::project::Layout;
use crate::syntax::on_large_stack;

/// What a crate of the workspace gets.
#[derive(Debug)]
struct CrateConfig {
    /// Whether the crate's own files are mutated.
    is_production: bool,
    has_mutants: bool,
    is_injected: bool,
    /// What other crates' tests have declared about this crate.
    foreign: Vec<Declaration>,
}

pub(super) fn main(layout: &Layout, plan: &Plan, words: Vec<OsString>) -> Result<ExitCode> {
    let wrapper = plan.tools.rustc_wrapper.as_ref();
    let Some(mut args) = RustcArgs::parse(layout, &words) else {
        let words = wrapper.into_iter().map(OsString::from).chain(words);
        return Ok(exit_code(tool::status(&mut tool::command(words))?));
    };
    let is_member = args.source.is_relative() && env::current_dir()? == plan.tree;
    if !is_member || !plan.keeps_debug_information {
        // Few tests need debug information, and it is a good part of a build's cost.
        args = args
            .without(&["-Cdebuginfo=", "-Cstrip=", "-Csplit-debuginfo="])
            .with(["-Cstrip=debuginfo"]);
    }
    if !is_member {
        let status = tool::status(&mut args.clone().wrapped_in(wrapper).command()?)?;
        if status.success() && unit_inputs::is_local() {
            unit_inputs::record(&args, None, Vec::new())?;
        }
        return Ok(exit_code(status));
    }
    if plan.mode == Mode::Mutants {
        args = with_own_increments(layout, plan, args);
    }
    if plan.has_dylibs && args.has("--crate-type=dylib") && !args.has("-Cprefer-dynamic") {
        // Two dynamic libraries of one program must not each hold a copy of the runtime.
        args = args.with(["-Cprefer-dynamic"]);
    }
    if !plan.optimises.is_empty() {
        let is_program = args.is_for_tests() || args.has("--crate-type=bin");
        if is_program && !plan.optimises.contains(&env::var("CARGO_PKG_NAME")?) {
            debug!("{} keeps its unoptimised program", args.unit());
            return Ok(ExitCode::SUCCESS);
        }
        args = args.optimised(plan.effort);
    }
    let started = Instant::now();
    let config = CrateConfig::new(layout, plan, &args)?;
    let (mut compiled, mut probed) = compile(layout, plan, &args, &config)?;
    if plan.mode == Mode::Mutants && lacks_personality(&String::from_utf8_lossy(&compiled.stderr)) {
        // A `no_std` program that could not panic can now, in a probe. It never unwinds.
        args = args.with(["-Clink-arg=-Wl,--defsym=rust_eh_personality=0"]);
        (compiled, probed) = compile(layout, plan, &args, &config)?;
    }
    if args.lacks_start_files() {
        files::write(
            shared_files::freestanding_mark(layout, args.crate_name()),
            "",
        )?;
    }
    if compiled.has_succeeded {
        let time = started.elapsed().saturating_sub(compiled.lost_time);
        unit_inputs::record(&args, Some(time), probed)?;
        add_inputs(&args, &inputs(layout, plan, &args, &config, &compiled))?;
    }
    // Cargo starts on dependents as soon as it reads of an output, so nothing is passed on sooner.
    std::io::stdout().write_all(&compiled.stdout)?;
    std::io::stderr().write_all(&compiled.stderr)?;
    Ok(ExitCode::from(u8::from(!compiled.has_succeeded)))
}

/// The files whose change calls for compiling the crate again, beyond those that rustc has read.
fn inputs(
    layout: &Layout,
    plan: &Plan,
    args: &RustcArgs,
    config: &CrateConfig,
    compiled: &Compiled,
) -> Vec<Utf8PathBuf> {
    let mut inputs = vec![match args.is_build_script() {
        true => plan_inputs::of_build_script(layout),
        false => plan_inputs::of_crate(layout),
    }];
    if !plan.macro_packages.is_empty() && !config.has_mutants {
        inputs.push(expansions::input(layout, &args.unit()));
    }
    if compiled.has_crashed {
        // Cargo takes a missing input for a changed one, so the next build tries again.
        inputs.push(layout.temporary("never-made"));
    }
    inputs.extend(library_name(plan, args).map(|it| shared_files::oracle_stamp(layout, it)));
    inputs
}

/// Compiling incrementally slows a first build, which may be the only one, and is of no use for an
/// optimised one. Builds with all mutants, with few, and with none would spoil each other's state.
fn with_own_increments(layout: &Layout, plan: &Plan, args: RustcArgs) -> RustcArgs {
    let is_repeated = record_path(layout, &args).exists() && plan.optimises.is_empty();
    let has_few = plan.selection.lines.is_some() || !plan.selection.ids.is_empty();
    let kind = if has_few {
        "few-mutants"
    } else {
        "all-mutants"
    };
    let folder = args.value("-Cincremental=").filter(|_| is_repeated);
    let flag = folder.map(|it| format!("-Cincremental={it}/{kind}"));
    args.without(&["-Cincremental="]).with(flag)
}

fn record_path(layout: &Layout, args: &RustcArgs) -> Utf8PathBuf {
    shared_files::records(layout).join(format!("{}.json", args.unit()))
}

impl CrateConfig {
    fn new(layout: &Layout, plan: &Plan, args: &RustcArgs) -> Result<CrateConfig> {
        let is_production = plan.roots.contains(&args.source);
        let mut foreign = Vec::new();
        if let Some(library) = library_name(plan, args).filter(|_| plan.has_oracles) {
            foreign = declared::load(layout)?;
            foreign.retain(|declaration| declaration.root == library);
        }
        let is_observed = plan.observing.is_some() && (is_production || args.has("--test"));
        let runs_in_macro = library_name(plan, args).is_some()
            && plan.macro_packages.contains(&env::var("CARGO_PKG_NAME")?);
        Ok(CrateConfig {
            is_production,
            has_mutants: runs_in_macro
                || plan.mode == Mode::Mutants && (is_production || may_include_other_files(args)),
            is_injected: args.links()
                && (is_observed || !foreign.is_empty() || plan.has_oracles && args.has("--test")),
            foreign,
        })
    }
}

/// The crate's name, if it is a library as its users see it.
fn library_name<'a>(plan: &Plan, args: &'a RustcArgs) -> Option<&'a str> {
    let is_library = args.has_library_type() && !args.has("--test");
    Some(args.crate_name())
        .filter(|name| is_library && plan.libraries.iter().any(|library| library == name))
}

/// Whether a test crate may compile production files into itself.
fn may_include_other_files(args: &RustcArgs) -> bool {
    let mentions_a_path = |text: String| text.contains("#[path") || text.contains("include!");
    args.has("--test") && files::read(&args.source).is_ok_and(mentions_a_path)
}

fn compile(
    layout: &Layout,
    plan: &Plan,
    args: &RustcArgs,
    config: &CrateConfig,
) -> Result<(Compiled, Vec<ProbedBodies>)> {
    let expands_mutants = !plan.macro_packages.is_empty() && !config.has_mutants;
    if config.has_mutants || config.is_injected && !expands_mutants {
        return on_large_stack(|| compile_instrumented(layout, plan, args, config))?;
    }
    let plain = args.clone().wrapped_in(plan.tools.rustc_wrapper.as_ref());
    if expands_mutants {
        return Ok((compile_with_mutated_macros(layout, &plain)?, Vec::new()));
    }
    let mut output = plain.output()?;
    // As in the instrumented build, a mutant that only a lint refuses is still tested.
    let caps_lints = plan.mode == Mode::Plain && !plan.keeps_lints;
    if caps_lints && is_refused_by_lints(&String::from_utf8_lossy(&output.stderr)) {
        let capped = plain.without(&["--cap-lints="]).with(["--cap-lints=allow"]);
        output = capped.output()?;
    }
    Ok((output.into(), Vec::new()))
}

fn compile_with_mutated_macros(layout: &Layout, args: &RustcArgs) -> Result<Compiled> {
    let product = match args.has_library_type() && !args.is_for_tests() {
        true => Product::Library,
        false => Product::Program,
    };
    let mut command = args
        .without(&["--cap-lints="])
        .with(["--cap-lints=allow"])
        .command()?;
    let hang = || Compiled {
        stderr: record::diagnostic_line("error", ENDLESS_MACRO, ENDLESS_MACRO, &[]).into(),
        ..Compiled::default()
    };
    Ok(
        expansions::compile(layout, &args.unit(), product, &mut command)?
            .map_or_else(hang, Compiled::from),
    )
}

fn compile_instrumented(
    layout: &Layout,
    plan: &Plan,
    args: &RustcArgs,
    config: &CrateConfig,
) -> Result<(Compiled, Vec<ProbedBodies>)> {
    let (prepared, runtime) = thread::scope(|scope| {
        let runtime = scope.spawn(|| provide_runtime(layout, plan, args));
        (prepare(layout, plan, args, config), runtime.join())
    });
    let (mut files, injected) = prepared?;
    if !injected.errors.is_empty() {
        return Ok((Compiled::from_oracle_errors(&injected.errors), Vec::new()));
    }
    let plain = args.clone().wrapped_in(plan.tools.rustc_wrapper.as_ref());
    let mut compiled = match runtime.map_err(|_| anyhow!("cannot compile the runtime"))?? {
        Some(runtime) => RetryCompiler {
            layout,
            plain: &plain,
            runtime: &runtime,
            overlay: &Overlay::new(&plan.tree, &args.unit())?,
            oracles: &injected.origins,
            has_compiled_before: !plan.selection.ids.is_empty(),
        }
        .compile(&mut files)?,
        None => plain.output()?.into(),
    };
    let bodies = |file: &CrateFile| (file.path.clone(), file.code.schema.found.bodies.clone());
    let probed = files.iter().map(bodies).collect();
    if compiled.has_succeeded && (plan.mode == Mode::Mutants || config.has_mutants) {
        if plan.selection.lines.is_some() {
            let lines = files
                .iter()
                .map(|it| plan_inputs::of_source(layout, &it.name));
            add_inputs(args, &lines.collect::<Result<Vec<Utf8PathBuf>>>()?)?;
        }
        let path = record_path(layout, args);
        let record = record_of(&args.source, files, injected, !config.is_production);
        files::write_json(&path, &record)?;
        compiled.stderr.extend(record::path_message(&path).bytes());
    }
    Ok((compiled, probed))
}

/// The crate's files, with their mutants found and their code injected.
fn prepare(
    layout: &Layout,
    plan: &Plan,
    args: &RustcArgs,
    config: &CrateConfig,
) -> Result<(Vec<CrateFile>, Injected)> {
    let scanner = CrateScanner { layout, plan, args };
    let mut files = Vec::new();
    if config.has_mutants {
        files = scanner.mutated_files(config.is_production)?;
    }
    if !config.is_injected {
        return Ok((files, Injected::default()));
    }
    let context = CrateContext {
        name: args.crate_name(),
        is_test: args.has("--test"),
        cfg: &scanner.add_other_files(&mut files)?,
        workspace: &plan.libraries,
        foreign: &config.foreign,
        observing: plan.observing.as_ref(),
    };
    let covered = files.iter_mut().filter(|file| Overlay::covers(&file.path));
    let injected = inject::inject(&context, covered.map(|file| (&*file.name, &mut file.code)));
    Ok((files, injected))
}

/// The runtime's libraries, beside the crate's output. `None` if rustc generates no code to probe.
fn provide_runtime(
    layout: &Layout,
    plan: &Plan,
    args: &RustcArgs,
) -> Result<Option<Vec<Utf8PathBuf>>> {
    if !args.links() {
        return Ok(None);
    }
    let target = args.value("--target=");
    let libraries = runtime::compiled(layout, plan, args.compiler(), &plan.tree, target)?;
    let put = |library: &Utf8PathBuf| runtime::put_in(args.out_dir()?, library);
    libraries.iter().map(put).collect::<Result<_>>().map(Some)
}

fn record_of(
    root: &Utf8Path,
    files: Vec<CrateFile>,
    injected: Injected,
    is_test_crate: bool,
) -> Record {
    let mut record = Record {
        root: root.to_owned(),
        is_test_crate,
        points: injected.points,
        ..Record::default()
    };
    for CrateFile { name, code, .. } in files.into_iter().filter(|file| file.is_mutated) {
        let (found, first_slot) = (code.schema.found, code.schema.first_slot);
        let mutants = (found.mutants.into_iter().enumerate())
            .filter(|(index, mutant)| !found.inactive.contains(index) && !mutant.is_pending())
            .map(|(index, mutant)| (first_slot + index as u32, mutant))
            .collect();
        record.files.push(FileRecord {
            name,
            functions: found.functions,
            logic_lines: found.logic_lines,
            mutants,
        });
        record.const_uses.extend(found.const_uses);
        record.gaps.extend(found.gaps);
        record.warnings.extend(found.warnings);
    }
    record
}

/// Tells Cargo that the crate must be rebuilt when one of `inputs` changes.
fn add_inputs(args: &RustcArgs, inputs: &[Utf8PathBuf]) -> Result<()> {
    let path = args.dep_info()?;
    let listing = files::read(&path)?;
    let (first_rule, rest) = listing.split_once('\n').unwrap_or((&listing, ""));
    let escaped = Vec::from_iter(inputs.iter().map(|it| it.as_str().replace(' ', "\\ ")));
    files::write(path, format!("{first_rule} {}\n{rest}", escaped.join(" ")))
}
