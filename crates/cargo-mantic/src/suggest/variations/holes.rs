//! A literal that can be varied: how a test spells it, and how a copy of the test reads it. No I/O.

use mantic_calls::Value;

use crate::search::Plain;

/// What stands before the options that a command gets besides its own.
pub(super) const MORE_OPTIONS: &str = ".args(";

/// What the copy of a test reads its literals with. The file has each as a line of hex digits, and
/// a list of strings has a comma after each. The trait gives a slice the method of an array.
pub(super) const READERS: &str = r#"
    fn mantic_line(at: usize) -> ::std::string::String {
        let text = ::std::fs::read_to_string(::std::env::var("VARIABLE").unwrap() + ".input").unwrap();
        text.split('\n').nth(at).unwrap().into()
    }
    fn mantic_decode(hex: &str) -> &'static [u8] {
        let byte = |at: usize| u8::from_str_radix(&hex[at..at + 2], 16).unwrap();
        (0..hex.len()).step_by(2).map(byte).collect::<::std::vec::Vec<u8>>().leak()
    }
    fn mantic_bytes(at: usize) -> &'static [u8] { mantic_decode(&mantic_line(at)) }
    fn mantic_text(at: usize) -> &'static str { ::std::str::from_utf8(mantic_bytes(at)).unwrap() }
    fn mantic_texts(at: usize) -> ::std::vec::Vec<&'static str> {
        mantic_line(at).split_terminator(',').map(|it| ::std::str::from_utf8(mantic_decode(it)).unwrap()).collect()
    }
    fn mantic_like<T: ::std::str::FromStr>(_: T, at: usize) -> T { mantic_text(at).parse().ok().unwrap() }
    trait ManticSlice { fn as_slice(&self) -> &Self { self } }
    impl ManticSlice for [u8] {}
"#;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Hole {
    pub plain: Plain,
    /// What stands before and after the literal, as in `vec![..]` and `5u8`.
    pub affixes: (&'static str, String),
}

impl Hole {
    pub(super) fn new(plain: Plain) -> Hole {
        Hole {
            plain,
            affixes: ("", String::new()),
        }
    }

    pub(super) fn is_list_of_texts(&self) -> bool {
        self.plain == Plain::Vec(Box::new(Plain::Str))
    }

    fn is_for_more_options(&self) -> bool {
        self.affixes.0 == MORE_OPTIONS
    }

    pub(super) fn code(&self, value: &Value) -> String {
        let literal = match value {
            Value::List(items) if items.is_empty() && self.is_for_more_options() => {
                return String::new();
            }
            Value::Text(text) if let Some(lines) = as_lines(text) => lines,
            Value::List(items) if self.is_list_of_texts() => {
                let items = Vec::from_iter(items.iter().map(|it| Plain::Str.code(it, false)));
                format!("[{}]", items.join(", "))
            }
            Value::List(items) => {
                format!("b\"{}\"", bytes_of(items).escape_ascii()).replace("\\'", "'")
            }
            Value::Int(number) if matches!(self.plain, Plain::Int(_)) => number.to_string(),
            _ => self.plain.code(value, false),
        };
        format!("{}{literal}{}", self.affixes.0, self.affixes.1)
    }

    /// The call of one of the [`READERS`] for the hole at this position. `sample` gives it its type.
    pub(super) fn reading_code(&self, position: usize, sample: &Value) -> String {
        match &self.plain {
            Plain::Str => format!("mantic_text({position})"),
            _ if self.is_for_more_options() => format!(".args(mantic_texts({position}))"),
            _ if self.is_list_of_texts() => format!("mantic_texts({position})"),
            plain if plain.is_bytes() => format!("mantic_bytes({position})"),
            _ => format!("mantic_like({}, {position})", self.code(sample)),
        }
    }

    /// `value` as the [`READERS`] take it.
    pub(super) fn line(&self, value: &Value) -> String {
        let hex = |bytes: &[u8]| String::from_iter(bytes.iter().map(|it| format!("{it:02x}")));
        let text = match (&self.plain, value) {
            (_, Value::List(items)) if self.is_list_of_texts() => {
                return items
                    .iter()
                    .map(|it| hex(text_of(it).as_bytes()) + ",")
                    .collect();
            }
            (_, Value::List(items)) => return hex(&bytes_of(items)),
            (_, Value::Text(text)) => text.clone(),
            (Plain::Char, Value::Int(code)) => {
                char::from_u32(*code as u32).unwrap_or_default().to_string()
            }
            (Plain::Int(_), Value::Int(number)) => number.to_string(),
            (plain, _) => plain.code(value, false),
        };
        hex(text.as_bytes())
    }
}

/// A string literal with a line for each of a long text's, if that has several.
fn as_lines(text: &str) -> Option<String> {
    const LONG: usize = 70;
    let line = |line: &str| {
        let quoted = format!("{line:?}");
        let inside = &quoted[1..quoted.len() - 1];
        // Rust skips the spaces that follow a line break after a backslash.
        inside
            .strip_prefix(' ')
            .map_or(inside.to_owned(), |rest| format!("\\x20{rest}"))
    };
    let lines = Vec::from_iter(text.split_inclusive('\n').map(line));
    (lines.len() > 1 && text.chars().count() > LONG).then(|| format!("\"{}\"", lines.join("\\\n")))
}

/// Empty for a value that is no string.
pub(super) fn text_of(value: &Value) -> &str {
    if let Value::Text(text) = value {
        text
    } else {
        ""
    }
}

fn bytes_of(items: &[Value]) -> Vec<u8> {
    let byte = |item: &Value| {
        if let Value::Int(byte) = item {
            *byte as u8
        } else {
            0
        }
    };
    items.iter().map(byte).collect()
}
