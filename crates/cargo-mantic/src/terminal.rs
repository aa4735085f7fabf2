//! The only place that prints. Commands use it for their results, and [`events`](crate::events) for
//! the rest. Results go to standard output, and all else to standard error.
//!
//! A closed pipe is no error: the report and the exit code still count.

use std::borrow::Cow;
use std::io::{IsTerminal, Write};
use std::sync::LazyLock;
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressStyle};
use parking_lot::Mutex;
use regex::Regex;

pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const GOOD: Style = AnsiColor::Green.on_default().bold();
pub(crate) const DOUBTFUL: Style = AnsiColor::Yellow.on_default().bold();
const BAD: Style = AnsiColor::Red.on_default().bold();

/// The start of a line that GitHub's runner takes for `::command::`.
static WORKFLOW_COMMAND: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?mR)^(\s*)(::.*::)").expect("the pattern is valid"));

/// The bar on the screen, which other lines must make room for.
static SHOWN: Mutex<Option<ProgressBar>> = Mutex::new(None);

/// Whether a person is reading the results as they come.
pub(crate) fn is_interactive() -> bool {
    std::io::stdout().is_terminal()
}

pub(crate) fn is_on_github() -> bool {
    std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true")
}

/// `text` with a backslash in whatever GitHub's runner would obey, if this is its log. Names,
/// source and the output of tests are in what is printed, and may look like its commands.
fn inert(text: &str) -> Cow<'_, str> {
    if !is_on_github() {
        return text.into();
    }
    let plain = anstream::adapter::strip_str(text).to_string();
    let escaped = WORKFLOW_COMMAND.replace_all(&plain, r"${1}\${2}");
    let escaped = escaped.replace("##[", r"##\[");
    if escaped == plain {
        text.into()
    } else {
        escaped.into()
    }
}

/// Prints results. Styles are dropped where they are not wanted.
pub(crate) fn print(text: &str) {
    let _ = anstream::stdout().write_all(inert(text).as_bytes());
}

/// Prints results that another program will read, byte for byte.
pub(crate) fn print_exactly(text: &str) {
    let _ = std::io::stdout().write_all(text.as_bytes());
}

pub(crate) fn status(verb: &str, detail: &str) {
    say(&format!("{GOOD}{verb:>12}{GOOD:#} {detail}"));
}

/// Text for a person, beside results that are for a program.
pub(crate) fn note(text: &str) {
    say(text.trim_end());
}

pub(crate) fn warning(message: &str) {
    say(&format!("{DOUBTFUL}warning{DOUBTFUL:#}: {message}"));
}

pub(crate) fn error(message: &str) {
    say(&format!("{BAD}error{BAD:#}: {message}"));
}

fn say(line: &str) {
    let write = || drop(writeln!(anstream::stderr(), "{}", inert(line)));
    match &*SHOWN.lock() {
        Some(bar) => bar.suspend(write),
        None => write(),
    }
}

/// A stage of the work, shown while it lasts. Without a terminal it is one plain line.
#[derive(Debug)]
pub(crate) struct Progress(ProgressBar);

impl Progress {
    /// A stage of unknown length.
    pub(crate) fn spinner(verb: &str, detail: &str) -> Progress {
        let template = "{prefix:>12.cyan.bold} {spinner} {elapsed} {wide_msg}";
        Progress::start(ProgressBar::new_spinner(), template, verb, detail)
    }

    /// A stage with `total` units of work.
    pub(crate) fn bar(verb: &str, detail: &str, total: usize) -> Progress {
        let template = "{prefix:>12.cyan.bold} [{bar:24}] {pos}/{len}, {eta} left: {wide_msg}";
        Progress::start(ProgressBar::new(total as u64), template, verb, detail)
    }

    fn start(bar: ProgressBar, template: &str, verb: &str, detail: &str) -> Progress {
        if bar.is_hidden() {
            status(verb, detail);
            return Progress(bar);
        }
        if let Ok(style) = ProgressStyle::with_template(template) {
            bar.set_style(style.progress_chars("=> "));
        }
        let bar = bar
            .with_prefix(verb.to_owned())
            .with_message(detail.to_owned());
        bar.enable_steady_tick(Duration::from_millis(100));
        *SHOWN.lock() = Some(bar.clone());
        Progress(bar)
    }

    pub(crate) fn advance(&self) {
        self.0.inc(1);
    }

    pub(crate) fn describe(&self, detail: &str) {
        self.0.set_message(detail.to_owned());
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.finish_and_clear();
        *SHOWN.lock() = None;
    }
}
