//! The only place that prints. Commands use it for their results, and [`events`](crate::events) for
//! the rest. Results go to standard output, and all else to standard error.
//!
//! A closed pipe is no error: the report and the exit code still count.

use std::borrow::Cow;
use std::io::{IsTerminal, Write};
use std::sync::{LazyLock, Once};
use std::thread;
use std::time::{Duration, Instant};

use anstyle::{AnsiColor, Style};
use indicatif::{HumanDuration, ProgressBar, ProgressStyle};
use parking_lot::Mutex;
use regex::Regex;

pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const GOOD: Style = AnsiColor::Green.on_default().bold();
pub(crate) const DOUBTFUL: Style = AnsiColor::Yellow.on_default().bold();
const BAD: Style = AnsiColor::Red.on_default().bold();

/// The start of a line that GitHub's runner takes for `::command::`.
static WORKFLOW_COMMAND: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?mR)^(\s*)(::.*::)").expect("the pattern is valid"));

/// After this long without a sign of life, a line says what is going on.
const LONGEST_SILENCE: Duration = Duration::from_secs(30);

/// The bar of the present stage. If it is on the screen, other lines must make room for it.
static SHOWN: Mutex<Option<ProgressBar>> = Mutex::new(None);

static LAST_SIGN_OF_LIFE: LazyLock<Mutex<Instant>> = LazyLock::new(|| Mutex::new(Instant::now()));

/// Whether a person is reading the results as they come.
pub(crate) fn is_interactive() -> bool {
    std::io::stdout().is_terminal()
}

/// The size of a terminal, in characters.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Screen {
    pub rows: usize,
    pub columns: usize,
}

impl Screen {
    /// That of standard output, or 24 by 80 if it has none.
    pub(crate) fn current() -> Screen {
        let (rows, columns) = console::Term::stdout().size();
        Screen {
            rows: rows.into(),
            columns: columns.into(),
        }
    }

    /// How many rows `text` takes, once its long lines have wrapped.
    pub(crate) fn rows_of(self, text: &str) -> usize {
        let rows = |line: &str| console::measure_text_width(line).div_ceil(self.columns.max(1));
        text.lines().map(|line| rows(line).max(1)).sum()
    }
}

pub(crate) fn choose_colours(choice: clap::ColorChoice) {
    let choice = match choice {
        clap::ColorChoice::Auto => anstream::ColorChoice::Auto,
        clap::ColorChoice::Always => anstream::ColorChoice::Always,
        clap::ColorChoice::Never => anstream::ColorChoice::Never,
    };
    choice.write_global();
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
    say(&status_line(verb, detail));
}

pub(crate) fn status_line(verb: &str, detail: &str) -> String {
    format!("{GOOD}{verb:>12}{GOOD:#} {detail}")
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
    *LAST_SIGN_OF_LIFE.lock() = Instant::now();
    let write = || drop(writeln!(anstream::stderr(), "{}", inert(line)));
    match &*SHOWN.lock() {
        Some(bar) => bar.suspend(write),
        None => write(),
    }
}

/// Prints a line of progress whenever there has been no sign of life for long.
fn break_silences() {
    loop {
        let silence = LAST_SIGN_OF_LIFE.lock().elapsed();
        match LONGEST_SILENCE.checked_sub(silence) {
            Some(rest) => thread::sleep(rest),
            None => {
                let line = progress_line(SHOWN.lock().as_ref());
                status("Working", &line);
            }
        }
    }
}

fn progress_line(bar: Option<&ProgressBar>) -> String {
    let Some(bar) = bar else {
        return "between two stages; debug.log has the last command".to_owned();
    };
    let done = (bar.length()).map(|total| format!(", {} of {total} done", bar.position()));
    format!(
        "for {}{}: {} {}",
        HumanDuration(bar.elapsed()),
        done.unwrap_or_default(),
        bar.prefix().to_lowercase(),
        bar.message()
    )
}

/// A stage of the work, shown while it lasts. Without a terminal it is a plain line now and then.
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
        static REMINDER: Once = Once::new();
        REMINDER.call_once(|| drop(thread::spawn(break_silences)));
        if let Ok(style) = ProgressStyle::with_template(template) {
            bar.set_style(style.progress_chars("=> "));
        }
        let bar = bar
            .with_prefix(verb.to_owned())
            .with_message(detail.to_owned());
        if bar.is_hidden() {
            status(verb, detail);
        } else {
            bar.enable_steady_tick(Duration::from_millis(100));
        }
        *SHOWN.lock() = Some(bar.clone());
        Progress(bar)
    }

    pub(crate) fn advance(&self) {
        self.0.inc(1);
    }

    pub(crate) fn describe(&self, detail: &str) {
        if self.0.message() != detail {
            self.0.set_message(detail.to_owned());
            if !self.0.is_hidden() {
                *LAST_SIGN_OF_LIFE.lock() = Instant::now();
            }
        }
    }

    pub(crate) fn hold_still(&self) {
        self.0.disable_steady_tick();
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.finish_and_clear();
        *SHOWN.lock() = None;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_of_progress_names_what_is_being_waited_for() {
        let bar = ProgressBar::hidden().with_prefix("Running");
        let bar = bar.with_message("shop::lib slow").with_position(2);
        bar.set_length(3);
        let line = progress_line(Some(&bar));
        assert!(
            line.ends_with(", 2 of 3 done: running shop::lib slow"),
            "{line}"
        );
    }
}
