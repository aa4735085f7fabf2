//! What Cargo's configuration and a project's kinds of crate mean to Cargo, they mean to an audit.

use crate::project::{CHECKED_SUM, Project};

const ONE_MUTANT: [&str; 2] = ["-F", r"\+ with -"];

#[cfg(unix)]
#[test]
fn included_files_lists_of_targets_a_forced_path_and_flags_all_count() {
    let config = format!(
        "include = ['shared.toml']
        build = {{ jobs = 'default', target = ['thumbv6m-none-eabi', 'host-tuple'] }}
        env.PATH = {{ value = {:?}, force = true }}",
        std::env::var("PATH").unwrap()
    );
    let needs = r#"assert!(std::env::var("FROM_RUNNER").is_ok() && env!("FROM_FLAG") == "1");"#;
    let project =
        Project::library(&CHECKED_SUM.replace("assert_eq", &format!("{needs} assert_eq")))
            .file(".cargo/config.toml", config)
            .file(
                ".cargo/shared.toml",
                "target.'cfg(unix)'.runner = 'env FROM_RUNNER=1'",
            );
    let flags = ["--lib", "--offline", "--config", "env.FROM_FLAG='1'"];
    let run = project.audit(&[&ONE_MUTANT[..], &flags].concat());
    assert_eq!(run.verdict("in sum"), "caught");
    run.assert_says("`--target` chooses another");
    project
        .mantic(&["--config", "not a setting"])
        .assert_fails(1, "Cargo cannot read");
}

#[test]
fn locked_refuses_a_lock_file_that_is_out_of_date() {
    let project = Project::library(CHECKED_SUM).file("Cargo.lock", "version = 4\n");
    project.mantic(&["--locked"]).assert_fails(1, "--locked");
}

#[test]
fn a_command_line_may_be_too_long_for_the_system() {
    let features = (0..4500).map(|number| format!("a-rather-long-feature-name-{number:05} = []\n"));
    let doctest = "/// ```\n/// assert_eq!(shop::sum(17, 5), 22);\n/// ```";
    let run = Project::package(
        2021,
        &format!("[features]\n{}", String::from_iter(features)),
    )
    .file(
        "src/lib.rs",
        format!("{doctest}\npub fn sum(a: u8, b: u8) -> u8 {{ a + b }}"),
    )
    .audit(&ONE_MUTANT);
    assert_eq!(run.verdict("in sum"), "caught");
}

#[test]
fn a_test_that_needs_debug_information_gets_it() {
    let needs =
        r#"assert!(std::backtrace::Backtrace::force_capture().to_string().contains("lib.rs"));"#;
    let source = CHECKED_SUM.replace("assert_eq", &format!("{needs} assert_eq"));
    let run = Project::library(&source).audit(&[&ONE_MUTANT[..], &["--lib"]].concat());
    assert_eq!(run.verdict("in sum"), "caught");
    assert!(!run.stderr.contains("warning"), "{}", run.stderr);
}

#[test]
fn two_dynamic_libraries_link_into_one_test() {
    let mut project = Project::package(2024, "[dependencies]\none.path = 'one'\ntwo.path = 'two'")
        .file(
            "src/lib.rs",
            "#[test] fn adds() { assert_eq!(one::one(7) * two::two(7), 144); }",
        );
    for name in ["one", "two"] {
        let manifest =
            format!("package.name = '{name}'\nlib = {{ crate-type = ['dylib'], test = false }}");
        project = project.file(format!("{name}/Cargo.toml"), manifest).file(
            format!("{name}/src/lib.rs"),
            format!("pub fn {name}(a: u8) -> u8 {{ a + 5 }}"),
        );
    }
    let run = project.audit(&[&ONE_MUTANT[..], &["--workspace", "--tests"]].concat());
    assert_eq!(
        [run.verdict("in one"), run.verdict("in two")],
        ["caught"; 2]
    );
}

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
#[test]
fn a_program_without_the_c_library_links_and_its_test_still_catches() {
    let manifest = "[[bin]]\nname = 'bare'\npath = 'src/bare.rs'\ntest = false
        [profile.dev]\npanic = 'abort'\nopt-level = 1";
    let script = r#"fn main() {
        for flag in ["-nostartfiles", "-nostdlib", "-static"] {
            println!("cargo::rustc-link-arg-bins={flag}");
        }
    }"#;
    let program = r#"#![no_std]
#![no_main]
#[panic_handler]
fn on_panic(_: &core::panic::PanicInfo) -> ! { loop {} }
#[unsafe(no_mangle)]
extern "C" fn _start() -> ! {
    unsafe { core::arch::asm!("syscall", in("rax") 60, in("rdi") shop::mix(7, 3), options(noreturn)) }
}"#;
    let test = r#"#[test] fn exits() {
        let status = std::process::Command::new(env!("CARGO_BIN_EXE_bare")).status();
        assert_eq!(status.unwrap().code(), Some(4));
    }"#;
    let run = Project::package(2024, manifest)
        .file("build.rs", script)
        .file("src/bare.rs", program)
        .file(
            "src/lib.rs",
            "#![no_std]\npub fn mix(a: u64, b: u64) -> u64 { a ^ b }",
        )
        .file("tests/bare.rs", test)
        .audit(&["-F", r"\^ with &", "--tests"]);
    assert_eq!(run.catcher("in mix").0, "shop::test/bare exits");
}

#[test]
fn another_tools_cache_folder_is_there_for_the_tests() {
    let reads = r#"std::fs::read(".venv/python").unwrap(); assert_eq"#;
    let run = Project::library(&CHECKED_SUM.replace("assert_eq", reads))
        .file(
            ".venv/CACHEDIR.TAG",
            "Signature: 8a477f597d28d172789f06886806bc55",
        )
        .file(".venv/python", "")
        .audit(&[&ONE_MUTANT[..], &["--lib"]].concat());
    assert_eq!(run.verdict("in sum"), "caught");
}
