//! The rustc wrapper: decides what goes into a crate, and tells Cargo and the audit about it.

use std::env;
use std::ffi::OsString;
use std::io::Write;
use std::process::{Command, ExitCode};
use std::thread;
use std::time::Instant;

use anyhow::{Context, Result, anyhow};
use camino::{Utf8Path, Utf8PathBuf};

use super::call::Call;
use super::inventory::{self, Announced};
use super::overlay::Overlay;
use super::rollback::{Attempt, Compiled};
use super::survey::{Member, Survey};
use super::{diagnostics, exit_code};
use crate::build::plan::{Mode, Plan};
use crate::build::record::{self, FileRecord, Record};
use crate::build::{declared, runtime};
use crate::files;
use crate::inject::{self, Declaration, Sheet, Unit, Woven};
use crate::mutate::Mutant;
use crate::project::Layout;
use crate::syntax::on_large_stack;

/// What a crate of the workspace gets.
#[derive(Debug)]
struct Treatment {
    /// Whether its own files are mutated.
    is_production: bool,
    has_mutants: bool,
    is_injected: bool,
    /// What other crates' tests have declared about it.
    foreign: Vec<Declaration>,
}

pub(super) fn play(layout: &Layout, plan: &Plan, words: Vec<OsString>) -> Result<ExitCode> {
    let wrapper = plan.tools.rustc_wrapper.as_ref();
    let Some(mut call) = Call::parse(&words) else {
        let mut words = wrapper.into_iter().map(OsString::from).chain(words);
        let mut command = Command::new(words.next().context("no compiler was named")?);
        return Ok(exit_code(command.args(words).status()?));
    };
    let is_member = call.source.is_relative() && env::current_dir()? == plan.tree;
    if !is_member || plan.mode != Mode::Test {
        // Nobody will debug this build, and debug information is a good part of its cost.
        call = call
            .without(&["-Cdebuginfo=", "-Cstrip=", "-Csplit-debuginfo="])
            .with(["-Cstrip=debuginfo"]);
    }
    if !is_member {
        let status = call.clone().wrapped_in(wrapper).command().status()?;
        if status.success() && inventory::is_local() {
            inventory::take(&call, None, Vec::new())?;
        }
        return Ok(exit_code(status));
    }
    if plan.mode == Mode::Mutants {
        call = call.without(&["-Cincremental="]);
    }
    if !plan.optimises.is_empty() {
        let is_program = call.is_for_tests() || call.has("--crate-type=bin");
        if is_program && !plan.optimises.contains(&env::var("CARGO_PKG_NAME")?) {
            return Ok(ExitCode::SUCCESS);
        }
        call = call.optimised();
    }
    let started = Instant::now();
    let treatment = Treatment::of(layout, plan, &call)?;
    let (compiled, announced) = if treatment.has_mutants || treatment.is_injected {
        on_large_stack(|| compile(layout, plan, &call, &treatment))??
    } else {
        (
            call.clone().wrapped_in(wrapper).command().output()?.into(),
            Vec::new(),
        )
    };
    if compiled.has_succeeded {
        let time = started.elapsed().saturating_sub(compiled.lost_time);
        inventory::take(&call, Some(time), announced)?;
        add_input(&call, &Plan::path(layout))?;
        if let Some(library) = library_name(plan, &call) {
            add_input(&call, &declared::stamp(layout, library))?;
        }
    }
    // Cargo starts on dependents as soon as it reads of an output, so nothing is passed on sooner.
    std::io::stdout().write_all(&compiled.stdout)?;
    std::io::stderr().write_all(&compiled.stderr)?;
    Ok(if compiled.has_succeeded {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

impl Treatment {
    fn of(layout: &Layout, plan: &Plan, call: &Call) -> Result<Treatment> {
        let is_production = plan.roots.contains(&call.source);
        let mut foreign = Vec::new();
        if let Some(library) = library_name(plan, call).filter(|_| plan.has_oracles) {
            foreign = declared::load(layout)?;
            foreign.retain(|declaration| declaration.root == library);
        }
        let is_observed = plan.observing.is_some() && (is_production || call.has("--test"));
        Ok(Treatment {
            is_production,
            has_mutants: plan.mode == Mode::Mutants
                && (is_production || takes_in_other_files(call)),
            is_injected: call.links()
                && (is_observed || !foreign.is_empty() || plan.has_oracles && call.has("--test")),
            foreign,
        })
    }
}

/// The crate's name, if it is a library as its users see it.
fn library_name<'a>(plan: &Plan, call: &'a Call) -> Option<&'a str> {
    let is_library = call
        .value("--crate-type=")
        .is_some_and(|kind| kind != "bin")
        && !call.has("--test");
    call.value("--crate-name=")
        .filter(|name| is_library && plan.libraries.iter().any(|library| library == name))
}

/// Whether a test crate may compile production files into itself.
fn takes_in_other_files(call: &Call) -> bool {
    let mentions_a_path = |text: String| text.contains("#[path") || text.contains("include!");
    call.has("--test") && files::read(&call.source).is_ok_and(mentions_a_path)
}

fn compile(
    layout: &Layout,
    plan: &Plan,
    call: &Call,
    treatment: &Treatment,
) -> Result<(Compiled, Vec<Announced>)> {
    let (prepared, runtime) = thread::scope(|scope| {
        let runtime = scope.spawn(|| {
            call.links()
                .then(|| provide_runtime(layout, plan, call))
                .transpose()
        });
        let prepared = prepare(layout, plan, call, treatment);
        (
            prepared,
            runtime
                .join()
                .map_err(|_| anyhow!("cannot compile the runtime")),
        )
    });
    let (mut members, woven) = prepared?;
    if !woven.problems.is_empty() {
        let errors = diagnostics::of_problems(&woven.problems);
        return Ok((Compiled::failure(errors), Vec::new()));
    }
    let plain = call.clone().wrapped_in(plan.tools.rustc_wrapper.as_ref());
    let mut compiled = match runtime?? {
        Some(runtime) => {
            let overlay = Overlay::new(&plan.tree, &call.unit())?;
            Attempt {
                layout,
                plain: &plain,
                runtime: &runtime,
                overlay: &overlay,
                origins: &woven.origins,
                is_tried: !plan.selection.ids.is_empty(),
            }
            .compile(&mut members)?
        }
        None => plain.command().output()?.into(),
    };
    let announced = members
        .iter()
        .map(|member| (member.path.clone(), member.subject.examined.bodies.clone()))
        .collect();
    if compiled.has_succeeded && plan.mode == Mode::Mutants {
        let path = layout
            .state("records")
            .join(format!("{}.json", call.unit()));
        files::write_json(&path, &record_of(members, woven, !treatment.is_production))?;
        writeln!(compiled.stderr, "{}", record::announcement(&path))?;
    }
    Ok((compiled, announced))
}

/// The crate's files, with their mutants found and their woven code added.
fn prepare(
    layout: &Layout,
    plan: &Plan,
    call: &Call,
    treatment: &Treatment,
) -> Result<(Vec<Member>, Woven)> {
    let survey = Survey { layout, plan, call };
    let mut members = match treatment.has_mutants {
        true => survey.mutated_files(treatment.is_production)?,
        false => Vec::new(),
    };
    if !treatment.is_injected {
        return Ok((members, Woven::default()));
    }
    let cfg = survey.add_other_files(&mut members)?;
    let unit = Unit {
        name: call.value("--crate-name=").unwrap_or_default(),
        is_test: call.has("--test"),
        cfg: &cfg,
        workspace: &plan.libraries,
        foreign: &treatment.foreign,
        observing: plan.observing.as_ref(),
    };
    let covered = members
        .iter_mut()
        .filter(|member| Overlay::covers(&member.path));
    let mut sheets: Vec<Sheet<'_>> = covered
        .map(|member| Sheet {
            name: &member.name,
            subject: &mut member.subject,
        })
        .collect();
    let woven = inject::weave(&unit, &mut sheets);
    Ok((members, woven))
}

fn provide_runtime(layout: &Layout, plan: &Plan, call: &Call) -> Result<Utf8PathBuf> {
    let library = runtime::compiled(
        layout,
        plan,
        call.compiler(),
        &plan.tree,
        call.value("--target="),
    )?;
    runtime::put_in(
        &call.out_dir().context("rustc has no output folder")?,
        &library,
    )
}

fn record_of(members: Vec<Member>, woven: Woven, is_test_crate: bool) -> Record {
    let mut record = Record {
        is_test_crate,
        points: woven.points,
        ..Record::default()
    };
    for Member { name, subject, .. } in members.into_iter().filter(|member| member.is_mutated) {
        let examined = subject.examined;
        let is_active = |(index, mutant): &(usize, Mutant)| {
            examined.inactive.binary_search(index).is_err() && !mutant.is_blank()
        };
        let active = examined.mutants.into_iter().enumerate().filter(is_active);
        let mutants = active
            .map(|(index, mutant)| (subject.first_slot + index as u32, mutant))
            .collect();
        record.files.push(FileRecord {
            name,
            functions: examined.functions,
            mutants,
        });
        record.const_uses.extend(examined.const_uses);
        record.warnings.extend(examined.warnings);
    }
    record
}

/// Tells Cargo that the crate must be rebuilt when `input` changes.
fn add_input(call: &Call, input: &Utf8Path) -> Result<()> {
    let path = call.dep_info().context("rustc lists no inputs")?;
    let listing = files::read(&path)?;
    let (first_rule, rest) = listing.split_once('\n').unwrap_or((&listing, ""));
    let escaped = input.as_str().replace(' ', "\\ ");
    files::write(path, format!("{first_rule} {escaped}\n{rest}"))
}
