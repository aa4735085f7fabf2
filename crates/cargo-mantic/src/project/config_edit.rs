//! Edits the lists of accepted findings in the text of `.cargo/mantic.toml`.
//!
//! The parser says where each entry is, and an edit replaces only those bytes. So comments, layout,
//! line ends and a byte-order mark all stay as they are.

use std::ops::Range;

use anyhow::Result;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::options::Accepted;

const INDENT: &str = "    ";

/// A key whose value is a list of [`Accepted`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AcceptList {
    Mutants,
    Suspects,
}

/// The text of a file that has been read as valid settings.
#[derive(Debug)]
pub(crate) struct ConfigText(pub String);

/// Where a list is in the text.
#[derive(Debug, Default)]
struct ListSpans {
    /// From `[` to `]`, unless the list is missing or is written as `[[tables]]`.
    array: Option<Range<usize>>,
    entries: Vec<EntrySpans>,
    /// Whether the file has a `[[table]]`, which would own any key that is added at the end.
    has_headers: bool,
}

#[derive(Debug)]
struct EntrySpans {
    id: String,
    whole: Range<usize>,
    id_value: Range<usize>,
    reason_value: Range<usize>,
}

impl AcceptList {
    fn key(self) -> &'static str {
        match self {
            AcceptList::Mutants => "accept",
            AcceptList::Suspects => "accept_suspects",
        }
    }
}

impl ConfigText {
    /// Adds an entry with `comment` beside it. If the id has one already, only its reason changes.
    pub(crate) fn accept(&mut self, list: AcceptList, new: &Accepted, comment: &str) -> Result<()> {
        let spans = self.spans(list)?;
        let (id, reason) = (string(&new.id), string(&new.reason));
        // Of several entries for one id, an audit uses the last.
        if let Some(present) = spans.entries.iter().rfind(|entry| entry.id == new.id) {
            self.replace(present.reason_value.clone(), &reason);
            return Ok(());
        }
        let (key, comment) = (list.key(), comment.replace(char::is_control, " "));
        let line = format!("{{ id = {id}, reason = {reason} }}, # {comment}");
        match &spans.array {
            Some(array) => self.add_to_array(array.clone(), &spans.entries, &line),
            None if spans.has_headers => {
                self.append(&format!(
                    "[[{key}]] # {comment}\nid = {id}\nreason = {reason}\n"
                ));
            }
            None => self.append(&format!("{key} = [\n{INDENT}{line}\n]\n")),
        }
        Ok(())
    }

    /// Gives the first entry for `old` the id `new`.
    pub(crate) fn renew(&mut self, list: AcceptList, old: &str, new: &str) -> Result<()> {
        if let Some(entry) = self.spans(list)?.entries.iter().find(|it| it.id == old) {
            self.replace(entry.id_value.clone(), &string(new));
        }
        Ok(())
    }

    /// Removes the first entry for `id`. If it has its lines to itself, they go with it, and so does
    /// a comment at their end.
    pub(crate) fn remove(&mut self, list: AcceptList, id: &str) -> Result<()> {
        let spans = self.spans(list)?;
        let Some(entry) = spans.entries.iter().find(|entry| entry.id == id) else {
            return Ok(());
        };
        let Range { start, end } = entry.whole;
        if let Some(comma) = self.comma_after(end) {
            self.replace(comma..comma + 1, "");
        }
        let (line_start, line_end) = (self.line_start(start), self.line_end(end));
        let (before, after) = (&self.0[line_start..start], &self.0[end..line_end]);
        let ends_line = after.trim().is_empty() || after.trim_start().starts_with('#');
        let gone = match ends_line {
            true if before.trim().is_empty() => line_start..line_end,
            true => line_start + before.trim_end().len()..end,
            false => start..line_end - after.trim_start().len(),
        };
        self.replace(gone, "");
        Ok(())
    }

    fn add_to_array(&mut self, array: Range<usize>, entries: &[EntrySpans], line: &str) {
        if !self.0[array.clone()].contains('\n') {
            // One line holds no comment, so the list can be given a line for each entry.
            let present =
                |entry: &EntrySpans| format!("{INDENT}{},\n", &self.0[entry.whole.clone()]);
            let present = String::from_iter(entries.iter().map(present));
            return self.replace(array, &format!("[\n{present}{INDENT}{line}\n]"));
        }
        let last = entries.last().map(|entry| entry.whole.clone());
        let indent = last.as_ref().and_then(|last| self.indent_of(last.start));
        let line = format!("{}{line}\n", indent.unwrap_or(INDENT));
        let bracket = array.end - 1;
        match self.indent_of(bracket).map(|indent| bracket - indent.len()) {
            Some(line_start) => self.replace(line_start..line_start, &line),
            None => self.replace(bracket..bracket, &format!("\n{line}")),
        }
        if let Some(last) = last.filter(|last| self.comma_after(last.end).is_none()) {
            self.replace(last.end..last.end, ",");
        }
    }

    fn append(&mut self, lines: &str) {
        let present = self.0.trim_start_matches('\u{feff}');
        let gap = match present.lines().next_back() {
            None => "",
            Some(_) if !present.ends_with('\n') => "\n\n",
            Some(last) if last.trim().is_empty() => "",
            Some(_) => "\n",
        };
        self.replace(self.0.len()..self.0.len(), &format!("{gap}{lines}"));
    }

    /// Writes `new` with the file's own line ends.
    fn replace(&mut self, range: Range<usize>, new: &str) {
        let first_line = self.0.split_inclusive('\n').next().unwrap_or_default();
        let line_end = if first_line.ends_with("\r\n") {
            "\r\n"
        } else {
            "\n"
        };
        self.0.replace_range(range, &new.replace('\n', line_end));
    }

    /// The comma that follows an entry, after any space and comments.
    fn comma_after(&self, end: usize) -> Option<usize> {
        let mut rest = self.0[end..].trim_start();
        while rest.starts_with('#') {
            rest = rest.split_once('\n')?.1.trim_start();
        }
        rest.starts_with(',').then(|| self.0.len() - rest.len())
    }

    /// The space before `at`, if its line has nothing else there.
    fn indent_of(&self, at: usize) -> Option<&str> {
        Some(&self.0[self.line_start(at)..at]).filter(|before| before.trim().is_empty())
    }

    fn line_start(&self, at: usize) -> usize {
        let first = self.0.len() - self.0.trim_start_matches('\u{feff}').len();
        self.0[..at].rfind('\n').map_or(first, |end| end + 1)
    }

    /// The start of the next line.
    fn line_end(&self, at: usize) -> usize {
        let rest = self.0[at..].find('\n');
        rest.map_or(self.0.len(), |length| at + length + 1)
    }

    fn spans(&self, list: AcceptList) -> Result<ListSpans> {
        let table = DeTable::parse(&self.0)?.into_inner();
        // The span of a table under a header is that header, which no entry of a list starts like.
        let is_headed = |value: &Spanned<DeValue<'_>>| {
            let first = value.get_ref().get(0);
            first.is_some_and(|entry| self.0[entry.span()].starts_with("[["))
        };
        let value = table.get(list.key());
        let entries = value.and_then(|value| value.get_ref().as_array());
        Ok(ListSpans {
            array: value.filter(|it| !is_headed(it)).map(Spanned::span),
            entries: Vec::from_iter(entries.into_iter().flatten().filter_map(EntrySpans::of)),
            has_headers: table.values().any(is_headed),
        })
    }
}

impl EntrySpans {
    fn of(entry: &Spanned<DeValue<'_>>) -> Option<EntrySpans> {
        let fields = entry.get_ref();
        let (id, reason) = match fields.is_array() {
            // serde also reads an entry that is written `["ID", "REASON"]`.
            true => (fields.get(0)?, fields.get(1)?),
            false => (fields.get("id")?, fields.get("reason")?),
        };
        let end = entry.span().end.max(id.span().end).max(reason.span().end);
        Some(EntrySpans {
            id: id.get_ref().as_str()?.to_owned(),
            whole: entry.span().start..end,
            id_value: id.span(),
            reason_value: reason.span(),
        })
    }
}

/// `text` as a TOML string on one line. JSON's escapes are all TOML's too, but leave DEL as it is.
fn string(text: &str) -> String {
    let json = serde_json::Value::from(text).to_string();
    json.replace('\u{7f}', r"\u007F")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::project::Options;

    /// Checks `edit` on a clean file, and on one with a byte-order mark and CRLF. In both texts, `A`,
    /// `B` and `NEW` stand for entries.
    #[track_caller]
    fn check(edit: impl Fn(&mut ConfigText) -> Result<()>, before: &str, after: &str) {
        let expand = |text: &str| {
            text.replace('A', "{ id = 'a', reason = '#,]' }")
                .replace('B', "{id='b',reason='é'}")
                .replace("NEW", r#"{ id = "new", reason = "why" }, # name"#)
        };
        let from_windows = |text: &str| match before.contains('\n') {
            true => format!("\u{feff}{}", expand(text).replace('\n', "\r\n")),
            false => format!("\u{feff}{}", expand(text)),
        };
        for save in [&expand as &dyn Fn(&str) -> String, &from_windows] {
            let mut text = ConfigText(save(before));
            edit(&mut text).unwrap();
            assert_eq!(text.0, save(after));
            toml::from_str::<Options>(&text.0).unwrap();
        }
    }

    fn entry(id: &str, reason: &str) -> Accepted {
        let (id, reason) = (id.to_owned(), reason.to_owned());
        Accepted { id, reason }
    }

    #[test]
    fn an_entry_is_added_in_the_style_of_the_file() {
        let table = "[[accept]] # name\nid = \"new\"\nreason = \"why\"\n";
        let present = "[[accept]]\nid = 'a'\nreason = ''\n";
        let suspects = present.replace("accept", "accept_suspects");
        for (before, after) in [
            ("", "accept = [\n    NEW\n]\n"),
            (
                "jobs = 2 # few",
                "jobs = 2 # few\n\naccept = [\n    NEW\n]\n",
            ),
            ("# top\n\n", "# top\n\naccept = [\n    NEW\n]\n"),
            ("accept = [] # end\n", "accept = [\n    NEW\n] # end\n"),
            (
                "'accept'=[A,B,]\n",
                "'accept'=[\n    A,\n    B,\n    NEW\n]\n",
            ),
            (
                "accept = [\n\tA, # a\n\tB # b\n  # end\n ]\njobs = 2\n",
                "accept = [\n\tA, # a\n\tB, # b\n  # end\n\tNEW\n ]\njobs = 2\n",
            ),
            ("accept = [A,\n  B]\n", "accept = [A,\n  B,\n  NEW\n]\n"),
            (
                "accept = [\n  A # a\n  ,\n]\n",
                "accept = [\n  A # a\n  ,\n  NEW\n]\n",
            ),
            (present, &format!("{present}\n{table}")),
            (&suspects, &format!("{suspects}\n{table}")),
        ] {
            let new = entry("new", "why");
            check(
                |it| it.accept(AcceptList::Mutants, &new, "name"),
                before,
                after,
            );
        }
    }

    #[test]
    fn an_entry_is_removed_with_no_other_text() {
        for (before, after) in [
            ("accept = [A]\n", "accept = []\n"),
            ("accept = [A, B]\n", "accept = [B]\n"),
            ("accept = [B, A]\n", "accept = [B, ]\n"),
            (
                "accept = [\n  # both\n  A, # a\n  B, # b\n]\n",
                "accept = [\n  # both\n  B, # b\n]\n",
            ),
            (
                "accept = [\n  B, A, # both\n]\n",
                "accept = [\n  B, # both\n]\n",
            ),
            ("accept = [\n  A\n  , B\n]\n", "accept = [\n   B\n]\n"),
            (
                "[[accept]]\nreason = ''\nid = 'a' # a\n# b\n[[accept]]\nid = 'b'\nreason = ''\n",
                "# b\n[[accept]]\nid = 'b'\nreason = ''\n",
            ),
        ] {
            check(|it| it.remove(AcceptList::Mutants, "a"), before, after);
        }
    }

    #[test]
    fn a_present_entry_changes_in_its_place() {
        let again = |it: &mut ConfigText| it.accept(AcceptList::Mutants, &entry("b", "why"), "");
        check(
            again,
            "accept = [A, B]\n",
            "accept = [A, {id='b',reason=\"why\"}]\n",
        );
        let renew = |it: &mut ConfigText| it.renew(AcceptList::Mutants, "b", "c");
        check(
            renew,
            "accept = [B, A]\n",
            "accept = [{id=\"c\",reason='é'}, A]\n",
        );
    }

    #[test]
    fn any_reason_and_name_stay_text() {
        let odd = "\"'''\\ }, # é\r\njobs = 1\t\0\u{1b}\u{7f}";
        let mut text = ConfigText("# windows\r\n".to_owned());
        let new = entry("a", odd);
        text.accept(AcceptList::Suspects, &new, odd).unwrap();
        let expected = Options {
            accept_suspects: vec![new],
            ..Options::default()
        };
        assert_eq!(toml::from_str::<Options>(&text.0).unwrap(), expected);
    }
}
