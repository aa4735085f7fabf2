//! What discovery found, as text for people.

use super::format::Discovered;
use crate::terminal::{BOLD, DOUBTFUL};
use crate::text::count;

const MAX_LAWS: usize = 15;
const MAX_LAW_LEN: usize = 140;

pub(crate) fn listing(found: &Discovered) -> String {
    let mut text = String::new();
    let mut line = |line: String| text += &(line + "\n");
    let short = Vec::from_iter(
        found
            .laws
            .iter()
            .filter(|it| it.text.len() <= MAX_LAW_LEN)
            .take(MAX_LAWS),
    );
    if !short.is_empty() {
        line(format!(
            "{BOLD}laws{BOLD:#}: the first {} of {}",
            short.len(),
            found.laws.len()
        ));
        short.iter().for_each(|law| line(format!("  {}", law.text)));
        line(String::new());
    }
    if !found.not_driven.is_empty() {
        line(format!("{BOLD}not driven{BOLD:#}:"));
        found
            .not_driven
            .iter()
            .for_each(|it| line(format!("  {}: {}", it.name, it.reason)));
        line(String::new());
    }
    for suspect in &found.suspects {
        line(format!(
            "{DOUBTFUL}suspect{DOUBTFUL:#} (tier {}) [{}]: {}\n",
            suspect.tier, suspect.id, suspect.text
        ));
        line(suspect.test.clone());
    }
    line(format!(
        "{BOLD}{}{BOLD:#}: {} of {} driven, {}, {}",
        found.subject,
        found.driven.len(),
        count(found.driven.len() + found.not_driven.len(), "function"),
        count(found.laws.len(), "law"),
        count(found.suspects.len(), "suspect"),
    ));
    text
}
