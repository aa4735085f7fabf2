//! `cargo mantic accept`.

use std::cell::OnceCell;

use anyhow::Result;
use camino::Utf8Path;

use crate::audit::{AcceptedIds, SourceScan};
use crate::cli::{AcceptArgs, GlobalArgs};
use crate::discover::Discovered;
use crate::exit::Exit;
use crate::process::Mode;
use crate::project::{
    AcceptList, Accepted, ConfigText, MANTIC_FILE, Options, Scratch, Settings, Workspace,
    replace_all,
};
use crate::report::{self, Entry, Query, Report, printable};
use crate::verdict::Verdict;
use crate::{events, files, secrets};

/// A mutant or a suspect that the user has named.
struct Finding {
    list: AcceptList,
    id: String,
    /// It has no line number, since it stays in the file as a comment.
    description: String,
}

/// Where ids are looked up.
struct Sources<'a> {
    workspace: &'a Workspace,
    scratch: &'a Scratch,
    settings: &'a Settings,
    results: &'a Utf8Path,
    report: Result<Report>,
    scan: OnceCell<SourceScan>,
}

pub(super) fn run(global: &GlobalArgs, arguments: &AcceptArgs) -> Result<Exit> {
    let reason = arguments.reason.as_deref().unwrap_or_default().trim();
    if !arguments.ids.is_empty() && reason.trim_matches('.').is_empty() {
        return Err(Exit::BadInput.error("give a --reason that says why the finding is harmless"));
    }
    let workspace = global.workspace()?;
    // Its lock makes two of these commands take turns.
    let scratch = Scratch::open(&workspace, Mode::Off)?;
    let results = global.results_folder(&workspace);
    let sources = Sources {
        workspace: &workspace,
        scratch: &scratch,
        settings: &Settings::load(workspace.root(), Options::default())?,
        results: &results,
        report: Report::load(&results),
        scan: OnceCell::new(),
    };
    let path = workspace.root().join(MANTIC_FILE);
    let before = path.exists().then(|| files::read(&path)).transpose()?;
    let mut text = ConfigText(before.clone().unwrap_or_default());

    let mut done = match arguments.prune {
        true => sources.prune(&mut text)?,
        false => Vec::new(),
    };
    for word in &arguments.ids {
        let finding = sources.find(word)?;
        let (id, description) = (finding.id, secrets::mask(&finding.description));
        done.push(("Accepted", format!("{id} {description}")));
        let reason = reason.to_owned();
        text.accept(finding.list, &Accepted { id, reason }, &description)?;
    }

    let is_changed = text.0 != before.as_deref().unwrap_or_default();
    if is_changed {
        let change = (path, before.as_deref(), text.0.as_str());
        replace_all(&[change], scratch.sandbox.undo_log())
            .map_err(|error| Exit::BadInput.error(format!("{error:#}")))?;
    }
    for (verb, detail) in done {
        events::status(verb, &printable(&detail));
    }
    let verb = match before {
        _ if !is_changed => "Unchanged",
        Some(_) => "Changed",
        None => "Created",
    };
    events::status(verb, MANTIC_FILE);
    Ok(Exit::Clean)
}

impl Sources<'_> {
    /// A whole id need not be in the last audit, since it may come from CI or from a colleague.
    fn find(&self, word: &str) -> Result<Finding> {
        if let Some(suspect) = self.suspect(word) {
            return Ok(suspect);
        }
        let query = Query::parse(word);
        let error = match &self.report {
            Ok(report) => match query.find(report) {
                Ok(entries) => return one_survivor(report, word, &entries).map(Finding::from),
                Err(error) => error,
            },
            Err(error) => Exit::BadInput.error(format!("cannot find `{word}`: {error}")),
        };
        let Query::Id(id) = query else {
            return Err(error);
        };
        let mutant = self.scan()?.mutants.iter().find(|mutant| mutant.id == id);
        let mutant = mutant.ok_or(error)?;
        Ok(Finding::of_mutant(id, &mutant.file, &mutant.description))
    }

    fn suspect(&self, id: &str) -> Option<Finding> {
        let found: Discovered = files::read_json(self.results.join("discovered.json")).ok()?;
        let suspects = found.suspects.into_iter().map(|it| (it.id, it.text));
        let differences = found.differences.into_iter().flatten();
        let mut all = suspects.chain(differences.map(|it| (it.id, it.text)));
        let (id, text) = all.find(|(other, _)| other == id)?;
        Some(Finding {
            list: AcceptList::Suspects,
            id,
            description: text.lines().next().unwrap_or_default().to_owned(),
        })
    }

    /// Removes and renews entries, and returns a status line for each.
    fn prune(&self, text: &mut ConfigText) -> Result<Vec<(&'static str, String)>> {
        let meanings = AcceptedIds::load(&self.scratch.layout);
        let accepted = &self.settings.options.accept;
        let mut done = Vec::new();
        for Accepted { id, reason } in accepted {
            let scan = self.scan()?;
            let mutant = scan.mutants.iter().find(|it| meanings.means(id, it));
            match (mutant, scan.gaps.first()) {
                (Some(mutant), _) if mutant.id == *id => {}
                (Some(mutant), _) if accepted.iter().all(|other| other.id != mutant.id) => {
                    text.renew(AcceptList::Mutants, id, &mutant.id)?;
                    done.push(("Renewed", format!("{id} as {}", mutant.id)));
                }
                (None, Some(gap)) => {
                    return Err(Exit::BadInput.error(format!(
                        "cannot tell whether `{id}` is stale, so nothing was written: {gap}"
                    )));
                }
                _ => {
                    text.remove(AcceptList::Mutants, id)?;
                    done.push(("Removed", format!("{id}, whose reason was: {reason}")));
                }
            }
        }
        Ok(done)
    }

    fn scan(&self) -> Result<&SourceScan> {
        if let Some(scan) = self.scan.get() {
            return Ok(scan);
        }
        let scan = SourceScan::of(self.workspace, &self.scratch.files, self.settings)?;
        Ok(self.scan.get_or_init(|| scan))
    }
}

/// Each mutant is judged by itself, so a place must have only one that the user could mean.
fn one_survivor<'r>(report: &Report, word: &str, entries: &[&'r Entry]) -> Result<&'r Entry> {
    let uncaught = Vec::from_iter(entries.iter().copied().filter(|it| it.is_uncaught()));
    let entry = match (entries, &uncaught[..]) {
        ([entry], _) | (_, [entry]) => entry,
        (_, []) => return Err(Exit::BadInput.error(format!("{word} has no survivor"))),
        (_, several) => {
            let lines = several.iter().map(|it| report::plain_line(report, it));
            return Err(Exit::BadInput.error(format!(
                "{word} has {} survivors; give their ids:\n{}",
                several.len(),
                String::from_iter(lines).trim_end()
            )));
        }
    };
    if entry.verdict == Verdict::Caught {
        let id = &entry.id;
        events::warning(&format!(
            "the last audit caught `{id}`; once it is accepted, no audit tests it"
        ));
    }
    Ok(entry)
}

impl Finding {
    fn of_mutant(id: &str, file: &str, description: &str) -> Finding {
        Finding {
            list: AcceptList::Mutants,
            id: id.to_owned(),
            description: format!("{file}: {description}"),
        }
    }
}

impl From<&Entry> for Finding {
    fn from(entry: &Entry) -> Finding {
        Finding::of_mutant(&entry.id, &entry.file, entry.description())
    }
}
