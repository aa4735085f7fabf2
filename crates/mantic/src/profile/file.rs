//! The profile file, format 1. `docs/driver.md` describes it.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::io::Read;

const MAGIC: &str = "mantic-profile";
const VERSION: &str = "1";
const MAX_FILE_BYTES: u64 = 4 << 20;

/// What a weight is the weight of.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Key {
    /// `None` above the first section, where a line holds for any wrapper.
    pub(crate) wrapper: Option<String>,
    /// The operation before, in a transition.
    pub(crate) after: Option<String>,
    pub(crate) operation: String,
}

#[derive(Debug)]
pub(crate) struct Entry {
    pub(crate) weight: u64,
    pub(crate) line: usize,
}

pub(crate) type Profile = BTreeMap<Key, Entry>;

/// The text of a file, in UTF-8 or, with a byte-order mark, UTF-16.
pub(crate) fn read_text(file: impl Read) -> Result<String, String> {
    let mut bytes = Vec::new();
    let read = file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes);
    let size = read.map_err(|error| format!("it cannot be read: {error}"))?;
    if size as u64 > MAX_FILE_BYTES {
        return Err("it is larger than 4 MiB, the limit for a profile".to_owned());
    }
    let text = match &bytes[..] {
        [0xff, 0xfe, rest @ ..] => from_utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => from_utf16(rest, u16::from_be_bytes),
        // Only a comment can be in another encoding: a damaged name matches no operation.
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => String::from_utf8_lossy(rest).into_owned(),
    };
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

fn from_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> String {
    let (pairs, _) = bytes.as_chunks();
    String::from_utf16_lossy(&Vec::from_iter(pairs.iter().copied().map(unit)))
}

pub(crate) fn parse(text: &str) -> Result<Profile, String> {
    let contents = text.lines().map(without_comment);
    let mut lines = (1..).zip(contents).filter(|(_, line)| !line.is_empty());
    check_header(lines.next().map_or("", |(_, header)| header))?;

    let mut profile = Profile::new();
    let mut wrapper = None;
    for (line, content) in lines {
        if let Some(name) = section(content) {
            wrapper = Some(name.to_owned());
            continue;
        }
        let (key, weight) =
            parse_entry(content, &wrapper).map_err(|cause| format!("line {line}: {cause}"))?;
        if let Some(earlier) = profile.insert(key, Entry { weight, line }) {
            let earlier = earlier.line;
            return Err(format!("line {line} repeats line {earlier}; keep one"));
        }
    }
    Ok(profile)
}

fn without_comment(line: &str) -> &str {
    line.split('#').next().unwrap_or("").trim()
}

fn check_header(header: &str) -> Result<(), String> {
    match Vec::from_iter(header.split_whitespace())[..] {
        [MAGIC, VERSION] => Ok(()),
        [MAGIC, other] => Err(format!(
            "it has format `{other}`, and this version of mantic reads format {VERSION}"
        )),
        _ => Err(format!("its first line must be `{MAGIC} {VERSION}`")),
    }
}

fn section(content: &str) -> Option<&str> {
    Some(content.strip_prefix('[')?.strip_suffix(']')?.trim())
}

fn parse_entry(content: &str, wrapper: &Option<String>) -> Result<(Key, u64), String> {
    let spaced = content.replace("->", " -> ");
    let (after, operation, weight) = match Vec::from_iter(spaced.split_whitespace())[..] {
        [operation, weight] => (None, operation, weight),
        [after, "->", operation, weight] => (Some(after), operation, weight),
        _ => {
            return Err(format!(
                "expected `OPERATION WEIGHT`, `OPERATION -> NEXT WEIGHT` or `[WRAPPER]`, \
                 but found `{content:.80}`"
            ));
        }
    };
    let Ok(weight) = weight.parse() else {
        return Err(format!(
            "a weight is a whole number from 0 to {}, but found `{weight:.80}`",
            u64::MAX
        ));
    };
    let key = Key {
        wrapper: wrapper.clone(),
        after: after.map(str::to_owned),
        operation: operation.to_owned(),
    };
    Ok((key, weight))
}

pub(crate) fn print(profile: &Profile) -> String {
    let mut text = format!("{MAGIC} {VERSION}\n");
    let mut section = None;
    for (key, Entry { weight, .. }) in profile {
        if let Some(wrapper) = &key.wrapper
            && section.replace(wrapper) != Some(wrapper)
        {
            let _ = writeln!(text, "\n[{wrapper}]");
        }
        if let Some(after) = &key.after {
            let _ = write!(text, "{after} -> ");
        }
        let _ = writeln!(text, "{} {weight}", key.operation);
    }
    text
}
