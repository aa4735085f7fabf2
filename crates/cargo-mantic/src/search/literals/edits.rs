//! The ways to change a string.

use mantic_calls::Value;

use super::{BEYOND_FLOATS, Hints, Literals, MAX_TEXT_LENGTH};

const MAX_HARD_NUMBERS: usize = 4;
const ALPHABETS: [(char, char); 4] = [('a', 'z'), ('0', '9'), ('α', 'ω'), ('а', 'я')];

impl Literals {
    /// `text` with one of its numbers too long for a float or for any integer, and with one of its
    /// letters wider than a byte.
    pub(in crate::search) fn hard_variants(&mut self, text: &str) -> Vec<String> {
        let is_digit = |letter: char| letter.is_ascii_digit();
        let starts = text
            .match_indices(is_digit)
            .map(|it| it.0)
            .filter(|&at| !text[..at].ends_with(is_digit));
        let mut variants = Vec::new();
        for start in self.random.choose_multiple(starts, MAX_HARD_NUMBERS) {
            let rest = text[start..].trim_start_matches(is_digit);
            variants.extend(
                [BEYOND_FLOATS, 10_i128.pow(20)]
                    .map(|number| format!("{}{number}{rest}", &text[..start])),
            );
        }
        let letter = self.random.choice(Vec::from_iter(text.char_indices()));
        variants
            .extend(letter.map(|(at, letter)| {
                format!("{}é{}", &text[..at], &text[at + letter.len_utf8()..])
            }));
        variants
    }

    /// One of the crate's strings that starts as `text` does, as another flag of a program would.
    pub(crate) fn alike(&mut self, text: &str) -> Option<String> {
        let class = |letter: Option<char>| {
            letter.map(|it| {
                if it.is_alphabetic() {
                    'a'
                } else if it.is_numeric() {
                    '0'
                } else {
                    it
                }
            })
        };
        let alike = self
            .texts
            .iter()
            .filter(|it| class(it.first().copied()) == class(text.chars().next()));
        self.random
            .choice(Vec::from_iter(alike))
            .map(String::from_iter)
    }

    pub(super) fn edit(&mut self, text: &mut Vec<char>, hints: Hints<'_>) {
        let at = match self.random.u32(..8) {
            0 => 0,
            1 => text.len(),
            _ => self.random.usize(..=text.len()),
        };
        let end = (at + 1).min(text.len());
        let wider = self.random.usize(end..=text.len());
        let (range, new): (std::ops::Range<usize>, Vec<char>) = match self.random.u32(..25) {
            0..=1 => (at..end, Vec::new()),
            2 => (at..wider, Vec::new()),
            3..=5 => (at..at, vec![self.letter()]),
            6..=7 => (at..end, vec![self.letter()]),
            8 => (at..at, text[at..wider].to_vec()),
            9 => (
                at..wider.min(at + 2),
                text[at..wider.min(at + 2)].iter().rev().copied().collect(),
            ),
            10 => (at..at, self.known_text()),
            11 => (at..wider, self.piece_of_text(hints)),
            12 => (0..text.len(), self.other_text(hints)),
            13 => (
                at..at,
                vec![
                    text.get(at).copied().unwrap_or('a');
                    self.pick(&[2, 8, 16, 32, 64, 76, 128, 256]) - self.random.usize(..2)
                ],
            ),
            14..=16 => {
                let start = (at..text.len())
                    .chain(0..at)
                    .find(|&it| text[it].is_ascii_digit())
                    .unwrap_or(at);
                let start = start
                    - text[..start]
                        .iter()
                        .rev()
                        .take_while(|it| it.is_ascii_digit())
                        .count();
                let end = start
                    + text[start..]
                        .iter()
                        .take_while(|it| it.is_ascii_digit())
                        .count();
                let number = match String::from_iter(&text[start..end]).parse() {
                    Ok(number) => self.vary_integer(number, hints),
                    Err(_) => self.integer(),
                };
                // A field of a fixed width, as in a date, keeps it.
                let width = if self.chance(50) { end - start } else { 0 };
                (
                    start..end,
                    format!("{:0width$}", number.unsigned_abs())
                        .chars()
                        .collect(),
                )
            }
            // Tables and caches show their faults only on many different keys.
            17 => {
                let alphabet = self.pick(&ALPHABETS);
                let mut letters = Vec::from_iter(alphabet.0..=alphabet.1);
                if self.chance(40) {
                    self.random.shuffle(&mut letters);
                }
                letters.truncate(self.random.usize(2..=letters.len()));
                (at..at, letters)
            }
            22.. if let Some(swap) = self.swap_of_words(text) => swap,
            18 => (at..at, Vec::from_iter(self.random.choice(text.clone()))),
            _ => {
                let compared = text
                    .get(at)
                    .and_then(|&it| self.counterpart(it.into(), hints));
                let near = compared.map(|it| it.wrapping_add_signed(self.pick(&[0, 0, 1, -1])));
                let letter = near.and_then(|it| char::from_u32(it.try_into().ok()?));
                (at..end, vec![letter.unwrap_or_else(|| self.letter())])
            }
        };
        text.splice(range, new);
        text.truncate(MAX_TEXT_LENGTH);
    }

    /// The place of one of the crate's short strings in `text`, and another one that looks like it,
    /// as a keyword or the name of a month would.
    fn swap_of_words(&mut self, text: &[char]) -> Option<(std::ops::Range<usize>, Vec<char>)> {
        let places = self.words.iter().filter_map(|word| {
            let at = text.windows(word.len()).position(|it| it == word)?;
            Some(at..at + word.len())
        });
        let place = self.random.choice(Vec::from_iter(places))?;
        let class = |letter: &char| if letter.is_alphabetic() { 'a' } else { *letter };
        let ends = |word: &[char]| [word.first().map(class), word.last().map(class)];
        let alike = self
            .words
            .iter()
            .filter(|it| ends(it) == ends(&text[place.clone()]));
        Some((
            place.clone(),
            self.random.choice(Vec::from_iter(alike))?.clone(),
        ))
    }

    fn other_text(&mut self, hints: Hints<'_>) -> Vec<char> {
        match self.other(hints) {
            Some(Value::Text(text)) => text.chars().collect(),
            _ => self.known_text(),
        }
    }

    fn piece_of_text(&mut self, hints: Hints<'_>) -> Vec<char> {
        let text = if self.random.bool() {
            self.other_text(hints)
        } else {
            self.known_text()
        };
        let start = self.random.usize(..=text.len());
        let end = if self.random.bool() {
            text.len()
        } else {
            self.random.usize(start..=text.len())
        };
        text[start..end].to_vec()
    }
}
