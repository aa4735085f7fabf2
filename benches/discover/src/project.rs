//! A package that depends on one published crate, and discovery in it.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use bench_harness::{Mantic, read_json};
use serde_json::Value;

#[derive(Debug)]
pub(crate) struct Bench {
    pub mantic: Mantic,
    pub work: PathBuf,
    pub only: Vec<String>,
}

#[derive(Debug)]
pub(crate) struct Discovery {
    pub found: Value,
    /// The time until the harness is built.
    pub build: Time,
    /// The time after that, the check of the suspects' tests included.
    pub run: Time,
}

/// On a busy machine, only the processor's time says how long the work takes.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Time {
    pub wall: Duration,
    /// Zero where the system does not report CPU time.
    pub processor: Duration,
}

/// The processor time of a process's finished children, and with `own`, of itself too.
fn processor_time(process: &str, own: bool) -> Duration {
    let status = fs::read_to_string(format!("/proc/{process}/stat")).unwrap_or_default();
    let fields = status
        .rsplit(')')
        .next()
        .unwrap_or_default()
        .split_whitespace();
    let times = fields.take(15).skip(if own { 11 } else { 13 });
    Duration::from_millis(10 * times.filter_map(|it| it.parse::<u64>().ok()).sum::<u64>())
}

impl Bench {
    pub(crate) fn includes(&self, name: &str) -> bool {
        self.only.is_empty() || self.only.iter().any(|part| name.contains(part))
    }

    /// `features` are separated by commas, and `-` stands for none.
    pub(crate) fn package(
        &self,
        name: &str,
        krate: &str,
        version: &str,
        features: &str,
    ) -> Result<PathBuf> {
        let features = Vec::from_iter(
            features
                .split(',')
                .map(str::trim)
                .filter(|it| !["", "-"].contains(it)),
        );
        let manifest = format!(
            "[package]\nname = 'user'\nedition = '2021'\n[workspace]\n\
             [dependencies]\n{krate} = {{ version = '={version}', features = {features:?} }}\n"
        );
        let root = self.work.join(name);
        fs::create_dir_all(root.join("src"))?;
        fs::write(root.join("Cargo.toml"), manifest)?;
        fs::write(root.join("src/lib.rs"), "")?;
        Ok(root)
    }

    /// All projects share one target folder, so that the engine is built once.
    pub(crate) fn command(&self, program: impl AsRef<Path>, root: &Path) -> Command {
        let mut command = Command::new(program.as_ref());
        command
            .current_dir(root)
            .env("CARGO_TARGET_DIR", self.work.join("target"));
        command.env("RUST_BACKTRACE", "0").stdin(Stdio::null());
        command
    }

    /// Leaves what the command printed in `results/listing.txt`.
    pub(crate) fn discover(&self, root: &Path, ty: &str, flags: &[&str]) -> Result<Discovery> {
        let results = root.join("results");
        fs::create_dir_all(&results)?;
        let mut command = self.command(&self.mantic.0, root);
        command
            .args(["discover", ty, "-o"])
            .arg(&results)
            .args(flags);
        command.stdout(fs::File::create(results.join("listing.txt"))?);
        let before = processor_time("self", false);
        let (started, mut child) = (Instant::now(), command.stderr(Stdio::piped()).spawn()?);
        let (mut log, mut build) = (String::new(), Time::default());
        for line in BufReader::new(child.stderr.take().context("no pipe")?).lines() {
            let line = line?;
            if line.trim_start().starts_with("Searching") {
                build = Time {
                    wall: started.elapsed(),
                    processor: processor_time(&child.id().to_string(), true),
                };
            }
            log += &(line + "\n");
        }
        let has_finished = matches!(child.wait()?.code(), Some(0 | 2));
        fs::write(results.join("log.txt"), &log)?;
        ensure!(has_finished, "discovery of {ty} failed:\n{log}");
        Ok(Discovery {
            run: Time {
                wall: started.elapsed() - build.wall,
                processor: (processor_time("self", false) - before).saturating_sub(build.processor),
            },
            build,
            found: read_json(&results.join("discovered.json"))?,
        })
    }
}

pub(crate) fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}
