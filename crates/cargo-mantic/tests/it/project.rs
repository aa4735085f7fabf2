//! A project in a temporary folder, and the audits of it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::time::Duration;

use serde_json::Value;
use tempfile::TempDir;
use walkdir::WalkDir;

/// A library with one sum, and a test that checks it.
pub(crate) const CHECKED_SUM: &str = "
pub fn sum(a: i32, b: i32) -> i32 { a + b }
#[test]
fn adds() { assert_eq!(sum(17, 5), 22); }
";

/// An expression for the open file `log` in the project's outside folder. It is the one thing that
/// a mutant's run can change for good, since the audit inherits it already open.
pub(crate) const LOG: &str = "std::mem::ManuallyDrop::new(unsafe { <std::fs::File as std::os::fd::FromRawFd>::from_raw_fd(900) })";

pub(crate) struct Project {
    /// Holds `root` and `outside`.
    folder: TempDir,
    pub root: PathBuf,
}

/// One finished run of the command.
pub(crate) struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    pub report: Value,
}

impl Project {
    /// An empty folder. Its path has a space and a non-ASCII letter in it, as users' paths do.
    pub(crate) fn empty() -> Project {
        let folder = TempDir::new().unwrap();
        let root = folder.path().canonicalize().unwrap().join("mön projet");
        fs::create_dir(&root).unwrap();
        Project { folder, root }
    }

    /// A package called `shop`, with `manifest` after its name and edition.
    pub(crate) fn package(edition: u16, manifest: &str) -> Project {
        let head =
            format!("[package]\nname = \"shop\"\nversion = \"0.1.0\"\nedition = \"{edition}\"");
        Project::empty().file("Cargo.toml", format!("{head}\n{manifest}\n[workspace]\n"))
    }

    pub(crate) fn library(source: &str) -> Project {
        Project::package(2024, "").file("src/lib.rs", source)
    }

    pub(crate) fn copy_of(original: &Path) -> Project {
        let mut project = Project::empty();
        for (path, bytes) in files_in(original) {
            project = project.file(path, bytes);
        }
        project
    }

    /// Makes the package, whose manifest has no dependencies yet, depend on this workspace's
    /// library, with the same versions of everything else.
    pub(crate) fn with_library(self) -> Project {
        let crates = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
        let manifest = fs::read_to_string(self.root.join("Cargo.toml")).unwrap();
        let library = crates.join("mantic");
        self.file(
            "Cargo.toml",
            format!("{manifest}\n[dependencies]\nmantic.path = {library:?}\n"),
        )
        .file(
            "Cargo.lock",
            fs::read(crates.join("../Cargo.lock")).unwrap(),
        )
    }

    pub(crate) fn file(self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> Project {
        self.write(path, content);
        self
    }

    pub(crate) fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// A path that is not in the project. Its tests find the folder in `OUTSIDE`.
    pub(crate) fn outside(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Every file of the project but those in target folders.
    pub(crate) fn files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        files_in(&self.root)
    }

    /// A command that runs in the project, free of the settings of the build that runs this test.
    pub(crate) fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command
            .current_dir(&self.root)
            .env("OUTSIDE", self.folder.path());
        for name in [
            "CARGO_TARGET_DIR",
            "CARGO_ENCODED_RUSTFLAGS",
            "RUSTFLAGS",
            "RUSTDOCFLAGS",
            "CLICOLOR_FORCE",
            "GITHUB_ACTIONS",
            "GITHUB_STEP_SUMMARY",
        ] {
            command.env_remove(name);
        }
        command
    }

    pub(crate) fn mantic_command(&self, arguments: &[&str]) -> Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_cargo-mantic"));
        command
            .args(["mantic", "-o"])
            .arg(self.outside("report"))
            .args(arguments);
        #[cfg(target_os = "linux")]
        self.start_as_a_user(&mut command);
        command
    }

    /// Passes on [`LOG`], and takes away root's rights, under which a mode never matters.
    #[cfg(target_os = "linux")]
    fn start_as_a_user(&self, command: &mut Command) {
        use std::os::fd::AsRawFd;
        use std::os::unix::process::CommandExt;

        let log = fs::File::options()
            .create(true)
            .append(true)
            .open(self.outside("log"));
        let log = log.unwrap();
        // SAFETY: it only makes system calls.
        unsafe {
            command.pre_exec(move || {
                libc::dup2(log.as_raw_fd(), 900);
                // A shell has the jobs that it starts in the background ignore this signal.
                libc::signal(libc::SIGINT, libc::SIG_DFL);
                for capability in 0..64 {
                    libc::prctl(libc::PR_CAPBSET_DROP, capability, 0, 0, 0);
                }
                Ok(())
            })
        };
    }

    /// Starts the command, and returns once `has_begun` says so.
    pub(crate) fn start_until(&self, mut command: Command, has_begun: impl Fn() -> bool) -> Child {
        let mut child = command
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        while !has_begun() {
            if child.try_wait().unwrap().is_some() {
                panic!(
                    "it ended early:\n{}",
                    self.finish(child.wait_with_output().unwrap()).stderr
                );
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        child
    }

    pub(crate) fn log(&self) -> String {
        fs::read_to_string(self.outside("log")).unwrap_or_default()
    }

    /// Runs git in the project, and returns what it prints.
    pub(crate) fn git(&self, arguments: &[&str]) -> String {
        let mut git = self.command("git");
        git.args([
            "-c",
            "user.name=test",
            "-c",
            "user.email=test@example.invalid",
        ]);
        let output = git.args(arguments).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    pub(crate) fn mantic(&self, arguments: &[&str]) -> Run {
        self.finish(self.mantic_command(arguments).output().unwrap())
    }

    pub(crate) fn finish(&self, output: Output) -> Run {
        let report = fs::read(self.outside("report/report.json")).unwrap_or_default();
        Run {
            code: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
            report: serde_json::from_slice(&report).unwrap_or_default(),
        }
    }

    /// An audit that must reach its end, and leave the project's files as they were.
    pub(crate) fn audit(&self, arguments: &[&str]) -> Run {
        let before = self.files();
        let run = self.mantic(arguments);
        assert!(
            matches!(run.code, Some(0 | 2 | 3)),
            "exit {:?}:\n{}",
            run.code,
            run.stderr
        );
        assert!(self.files() == before, "the audit changed the project");
        run
    }

    /// Whether plain `cargo test` passes with the patch of `show --diff` in the real source.
    pub(crate) fn passes_with(&self, mutant: &Value) -> bool {
        let path = self.root.join(text(mutant, "file"));
        let original = fs::read_to_string(&path).unwrap();
        let patch = self.mantic(&["show", text(mutant, "id"), "--diff"]).stdout;
        let mutated = diffy::apply(&original, &diffy::Patch::from_str(&patch).unwrap()).unwrap();
        fs::write(&path, mutated).unwrap();
        let output = self
            .command(env!("CARGO"))
            .args(["test", "--lib"])
            .output()
            .unwrap();
        fs::write(&path, original).unwrap();
        let log = String::from_utf8_lossy(&output.stdout);
        assert!(
            log.contains("test result"),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        output.status.success()
    }

    /// The processes whose program or working folder is in this project's folder.
    pub(crate) fn processes(&self) -> Vec<PathBuf> {
        let all = fs::read_dir("/proc")
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path());
        let is_ours = |process: &PathBuf| {
            let links = ["exe", "cwd"].map(|link| fs::read_link(process.join(link)));
            links
                .into_iter()
                .flatten()
                .any(|path| path.starts_with(&self.root))
        };
        all.filter(is_ours).collect()
    }
}

impl Run {
    pub(crate) fn mutants(&self) -> &[Value] {
        self.report["mutants"].as_array().unwrap()
    }

    /// The one mutant whose name ends with `ending`.
    #[track_caller]
    pub(crate) fn mutant(&self, ending: &str) -> &Value {
        let found: Vec<&Value> = self
            .mutants()
            .iter()
            .filter(|m| text(m, "name").ends_with(ending))
            .collect();
        assert_eq!(
            found.len(),
            1,
            "`{ending}` should name one of:\n{}",
            self.table()
        );
        found[0]
    }

    #[track_caller]
    pub(crate) fn verdict(&self, ending: &str) -> &str {
        text(self.mutant(ending), "verdict")
    }

    /// The test that caught a mutant, and its kind of oracle.
    #[track_caller]
    pub(crate) fn catcher(&self, ending: &str) -> (&str, &str) {
        assert_eq!(self.verdict(ending), "caught", "{ending}\n{}", self.stderr);
        let catch = &self.mutant(ending)["caught_by"][0];
        (text(catch, "test"), text(catch, "oracle"))
    }

    /// A line for each mutant, with its verdict and name.
    pub(crate) fn table(&self) -> String {
        let line =
            |mutant: &Value| format!("{:<10} {}\n", text(mutant, "verdict"), text(mutant, "name"));
        self.mutants().iter().map(line).collect()
    }

    #[track_caller]
    pub(crate) fn assert_fails(&self, code: i32, message: &str) {
        assert_eq!(self.code, Some(code), "{}", self.stderr);
        self.assert_says(message);
    }

    #[track_caller]
    pub(crate) fn assert_says(&self, message: &str) {
        assert!(
            self.stderr.contains(message),
            "no `{message}` in:\n{}",
            self.stderr
        );
    }
}

/// A target folder for the tests that would each build the library or discovery's engine.
pub(crate) fn shared_target() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("shared")
}

pub(crate) fn text<'a>(object: &'a Value, field: &str) -> &'a str {
    object[field].as_str().unwrap_or_default()
}

fn files_in(root: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries = WalkDir::new(root)
        .into_iter()
        .filter_entry(|entry| entry.depth() == 0 || entry.file_name() != "target");
    let paths = entries
        .flatten()
        .map(walkdir::DirEntry::into_path)
        .filter(|path| path.is_file());
    paths
        .map(|path| {
            (
                path.strip_prefix(root).unwrap().to_owned(),
                fs::read(path).unwrap(),
            )
        })
        .collect()
}
