//! What discovery found, as text for people.

use std::cmp::Reverse;

use super::format::{Discovered, NotDriven};
use crate::terminal::{BOLD, DOUBTFUL};
use crate::text::count;

const MAX_LAWS: usize = 15;
const MAX_LAW_LEN: usize = 140;
const MAX_REASONS: usize = 12;
const MAX_NAMES: usize = 4;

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
        let mut by_reason: Vec<(&str, Vec<&str>)> = Vec::new();
        for NotDriven { name, reason } in &found.not_driven {
            match by_reason.iter_mut().find(|it| it.0 == reason) {
                Some((_, names)) => names.push(name),
                None => by_reason.push((reason, vec![name])),
            }
        }
        by_reason.sort_by_key(|it| Reverse(it.1.len()));
        for (reason, names) in by_reason.iter().take(MAX_REASONS) {
            let more = names
                .len()
                .checked_sub(MAX_NAMES)
                .filter(|it| *it > 0)
                .map(|it| format!(" and {it} more"));
            let shown = names[..names.len().min(MAX_NAMES)].join(", ");
            line(format!("  {shown}{}: {reason}", more.unwrap_or_default()));
        }
        if let hidden @ 1.. = by_reason
            .iter()
            .skip(MAX_REASONS)
            .map(|it| it.1.len())
            .sum()
        {
            line(format!("  {hidden} more, for other reasons"));
        }
        line(String::new());
    }
    for suspect in &found.suspects {
        line(format!(
            "{DOUBTFUL}suspect{DOUBTFUL:#} (tier {}) [{}]: {}\n",
            suspect.tier, suspect.id, suspect.text
        ));
        line(suspect.test.clone());
    }
    for difference in found.differences.iter().flatten() {
        line(format!(
            "{DOUBTFUL}difference{DOUBTFUL:#} [{}]: {}\n",
            difference.id, difference.text
        ));
        line(difference.test.clone());
    }
    let all = found.driven.len() + found.not_driven.len();
    let outcome = match &found.differences {
        Some(differences) => count(differences.len(), "difference"),
        None => format!(
            "{}, {}",
            count(found.laws.len(), "law"),
            count(found.suspects.len(), "suspect")
        ),
    };
    line(format!(
        "{BOLD}{}{BOLD:#}: {} of {} driven ({}%), {outcome}",
        found.subject,
        found.driven.len(),
        count(all, "function"),
        100 * found.driven.len() / all.max(1),
    ));
    text
}
