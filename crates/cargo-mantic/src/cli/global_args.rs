//! The flags that every command has.

use anyhow::Result;
use camino::Utf8PathBuf;
use clap::Args;

use crate::exit::Exit;
use crate::process::Mode;
use crate::project::Workspace;
use crate::text::quoted;
use crate::{debug_log, files};

const HEADING: &str = "The project and its results";

// Where the project and the results are. A doc comment here would become the command's help.
#[derive(Debug, Args)]
pub(crate) struct GlobalArgs {
    /// Work on the project in this directory
    #[arg(short, long, value_name = "DIR", global = true, help_heading = HEADING)]
    #[arg(conflicts_with = "manifest_path")]
    dir: Option<Utf8PathBuf>,
    /// Work on the project with this Cargo.toml
    #[arg(long, value_name = "PATH", global = true, help_heading = HEADING)]
    manifest_path: Option<Utf8PathBuf>,
    /// The directory of the results [default: mantic/report in Cargo's target directory]
    #[arg(short, long, value_name = "DIR", global = true, help_heading = HEADING)]
    pub output: Option<Utf8PathBuf>,
    /// Let mutants and generated calls change any file that you can
    #[arg(long, global = true, help_heading = HEADING)]
    no_sandbox: bool,
}

impl GlobalArgs {
    pub(crate) fn workspace(&self) -> Result<Workspace> {
        Workspace::find(self.dir.as_deref(), self.manifest_path.as_deref())
    }

    pub(crate) fn sandbox_mode(&self) -> Mode {
        if self.no_sandbox {
            Mode::Permissive
        } else {
            Mode::Enforcing
        }
    }

    pub(crate) fn results_folder(&self, workspace: &Workspace) -> Utf8PathBuf {
        self.output
            .clone()
            .unwrap_or_else(|| workspace.report_folder())
    }

    /// Makes the folder for results before the work, so that a bad path fails early, and starts the
    /// debug log there.
    pub(crate) fn prepare_output(&self, workspace: &Workspace) -> Result<Utf8PathBuf> {
        let folder = GlobalArgs::prepare(self.results_folder(workspace))?;
        debug_log::write_in(&folder).map_err(|error| Exit::BadInput.error(format!("{error:#}")))?;
        Ok(folder)
    }

    pub(crate) fn prepare(folder: Utf8PathBuf) -> Result<Utf8PathBuf> {
        files::create_folder(&folder)
            .map_err(|error| Exit::BadInput.error(format!("{error:#}")))?;
        Ok(folder)
    }

    /// What to type to run `command` on the same project and results.
    pub(crate) fn command_line(&self, command: &str) -> String {
        let flags = [
            ("-d", &self.dir),
            ("--manifest-path", &self.manifest_path),
            ("-o", &self.output),
        ];
        let mut line = format!("cargo mantic {command}");
        for (flag, path) in flags {
            if let Some(path) = path {
                line += &format!(" {flag} {}", quoted(path.as_str()));
            }
        }
        line
    }
}
