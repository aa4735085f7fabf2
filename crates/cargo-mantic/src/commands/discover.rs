//! `cargo mantic discover`.

use anyhow::Result;

use crate::cli::{DiscoverArgs, GlobalArgs};
use crate::discover::{Acceptances, Budget, Task, discover, listing};
use crate::events;
use crate::exit::Exit;
use crate::files;
use crate::project::{Options, Settings, Workspace};
use crate::terminal;

pub(super) fn run(global: &GlobalArgs, arguments: DiscoverArgs) -> Result<Exit> {
    let workspace = global.workspace()?;
    check_features(&workspace, &arguments.features)?;
    let flags = Options {
        features: arguments.features,
        ..Options::default()
    };
    let settings = Settings::load(workspace.root(), flags)?;
    if let Some(path) = arguments.save.as_ref().filter(|path| path.exists()) {
        // The file may hold the user's edits.
        return Err(Exit::BadInput.error(format!(
            "{path} exists already; delete it, or name another file"
        )));
    }
    let folder = global.prepare_output(&workspace)?;
    let task = Task {
        workspace: &workspace,
        path: arguments.path.as_deref(),
        base: arguments.against.as_deref(),
        needs_wrapper: arguments.save.is_some(),
        accepted: Acceptances::new(&settings.options.accept_suspects),
        skipped: &arguments.skip,
        budget: Budget {
            calls: arguments.calls,
            seed: arguments.seed,
            time: arguments.time,
        },
        options: &settings.options,
        sandbox_mode: global.sandbox_mode(),
    };
    let outcome = discover(&task)?;
    files::write_pretty_json(folder.join("discovered.json"), &outcome.discovered)?;
    terminal::print(&listing(&outcome.discovered));
    if let Some((path, wrapper)) = arguments.save.as_ref().zip(outcome.wrapper) {
        let saved = path
            .parent()
            .map_or(Ok(()), files::create_folder)
            .and_then(|()| files::write(path, wrapper));
        saved.map_err(|error| Exit::BadInput.error(format!("{error:#}")))?;
        events::status(
            "Saved",
            &format!(
                "{path}; it needs `mantic` with the `drive` feature, and its calls have no sandbox"
            ),
        );
    }
    events::status(
        "Finished",
        &format!("all results are in {folder}/discovered.json"),
    );
    Ok(match outcome.discovered.is_clean() {
        true => Exit::Clean,
        false => Exit::Survivors,
    })
}

/// The harness passes on only those that the crate's package has, so Cargo never sees a wrong one.
fn check_features(workspace: &Workspace, lists: &[String]) -> Result<()> {
    let packages = workspace.metadata.workspace_packages();
    let exists = |name: &str| {
        packages.iter().any(|package| {
            let bare = name.strip_prefix(&format!("{}/", package.name));
            package.features.contains_key(bare.unwrap_or(name))
        })
    };
    let mut names = lists.iter().flat_map(|list| list.split([',', ' ']));
    match names.find(|name| !name.is_empty() && !exists(name)) {
        Some(name) => Err(Exit::BadInput.error(format!(
            "no package of the workspace has the feature `{name}`; a dependency's features come \
             from Cargo.toml"
        ))),
        None => Ok(()),
    }
}
