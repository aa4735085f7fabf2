//! The replay string, format 1: `v1 new(2) put(0,'a%20b') merge({new(1)}) clone!()`.
//!
//! The string names operations, so it stays valid when others are added. It has no double quote or
//! backslash, so it can stand in a string literal as it is.
//!
//! Format 2 is for threads, and adds a [separator](SEPARATOR): `v2 new() | add(1) | add(2) | get()`.

use mantic_core::engine::{Call, OperationTable, Value};

const VERSION: &str = "v1";
const VERSION_WITH_THREADS: &str = "v2";
/// The operation that stands between the parts of a concurrent test, and is never called.
pub(super) const SEPARATOR: usize = usize::MAX;
const MAX_DEPTH: usize = 64;

pub(crate) fn encode(names: &[&str], calls: &[Call]) -> String {
    let version = if has_threads(calls) {
        VERSION_WITH_THREADS
    } else {
        VERSION
    };
    format!("{version} {}", encode_calls(names, calls))
}

pub(super) fn has_threads(calls: &[Call]) -> bool {
    calls.iter().any(|call| call.operation == SEPARATOR)
}

fn encode_calls(names: &[&str], calls: &[Call]) -> String {
    Vec::from_iter(calls.iter().map(|call| encode_call(names, call))).join(" ")
}

pub(crate) fn encode_call(names: &[&str], call: &Call) -> String {
    if call.operation == SEPARATOR {
        return "|".to_owned();
    }
    let mark = if call.replaces_self { "!" } else { "" };
    let arguments = encode_values(names, &call.arguments);
    format!("{}{mark}({arguments})", names[call.operation])
}

fn encode_values(names: &[&str], values: &[Value]) -> String {
    Vec::from_iter(values.iter().map(|value| encode_value(names, value))).join(",")
}

fn encode_value(names: &[&str], value: &Value) -> String {
    match value {
        Value::Int(number) => number.to_string(),
        Value::Float(number) => format!("~{number:?}"),
        Value::Text(text) => format!("'{}'", escape(text.as_bytes())),
        Value::Bytes(bytes) => format!("#'{}'", escape(bytes)),
        Value::Seeded(seed, steps) => {
            let steps = steps
                .iter()
                .map(|is_simpler| if *is_simpler { 's' } else { 'c' });
            format!("@{seed}'{}'", String::from_iter(steps))
        }
        Value::List(items) => format!("[{}]", encode_values(names, items)),
        Value::Variant(position, content) => format!("{position}:{}", encode_value(names, content)),
        Value::State(calls) => format!("{{{}}}", encode_calls(names, calls)),
        Value::Opaque => "[]".to_owned(),
    }
}

fn escape(bytes: &[u8]) -> String {
    let escape = |byte: &u8| match byte.is_ascii_alphanumeric() {
        true => char::from(*byte).to_string(),
        false => format!("%{byte:02x}"),
    };
    bytes.iter().map(escape).collect()
}

pub(crate) fn decode(table: &OperationTable, text: &str) -> Result<Vec<Call>, String> {
    let text = text.trim();
    let (version, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    if version != VERSION && version != VERSION_WITH_THREADS {
        return Err(format!(
            "it starts with `{version:.20}`, and this version of mantic reads `{VERSION}` \
             and `{VERSION_WITH_THREADS}`"
        ));
    }
    let mut parser = Parser { table, rest };
    let mut calls = parser.calls(0)?;
    while version == VERSION_WITH_THREADS && parser.eat("|") {
        calls.push(Call::of(SEPARATOR));
        calls.extend(parser.calls(0)?);
    }
    match parser.rest {
        "" if !calls.is_empty() => Ok(calls),
        _ => Err(parser.expected("a call")),
    }
}

struct Parser<'a> {
    table: &'a OperationTable,
    rest: &'a str,
}

impl<'a> Parser<'a> {
    fn expected(&self, what: &str) -> String {
        match self.rest {
            "" => format!("expected {what} at its end"),
            rest => format!("expected {what} at `{rest:.20}`"),
        }
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_start();
        let after = self.rest.strip_prefix(token);
        after.inspect(|after| self.rest = after).is_some()
    }

    fn expect(&mut self, token: &str) -> Result<(), String> {
        match self.eat(token) {
            true => Ok(()),
            false => Err(self.expected(&format!("`{token}`"))),
        }
    }

    /// A name or a number.
    fn word(&mut self) -> &'a str {
        let rest = self.rest.trim_start();
        let end = rest.find(|c: char| c.is_whitespace() || "!()[]{},:'|".contains(c));
        let word;
        (word, self.rest) = rest.split_at(end.unwrap_or(rest.len()));
        word
    }

    fn calls(&mut self, depth: usize) -> Result<Vec<Call>, String> {
        let mut calls = Vec::new();
        loop {
            let name = self.word();
            if name.is_empty() {
                return Ok(calls);
            }
            let Some(operation) = self.table.find(name) else {
                return Err(format!("`{}` has no operation `{name}`", self.table.name));
            };
            let replaces_self = self.eat("!");
            self.expect("(")?;
            let arguments = self.values(")", depth)?;
            let count = self.table.operations[operation].parameters.len();
            if arguments.len() != count {
                let given = arguments.len();
                return Err(format!("`{name}` takes {count} arguments, not {given}"));
            }
            calls.push(Call::new(operation, &arguments).replacing_self(replaces_self));
        }
    }

    fn values(&mut self, close: &str, depth: usize) -> Result<Vec<Value>, String> {
        let mut values = Vec::new();
        while !self.eat(close) {
            if !values.is_empty() && !self.eat(",") {
                return Err(self.expected(&format!("`,` or `{close}`")));
            }
            values.push(self.value(depth + 1)?);
        }
        Ok(values)
    }

    fn value(&mut self, depth: usize) -> Result<Value, String> {
        if depth > MAX_DEPTH {
            return Err(format!("its values nest more than {MAX_DEPTH} deep"));
        }
        if self.eat("[") {
            return self.values("]", depth).map(Value::List);
        }
        if self.eat("{") {
            let calls = self.calls(depth)?;
            return self.expect("}").map(|()| Value::State(calls));
        }
        if self.eat("#'") {
            return self.quoted().map(Value::Bytes);
        }
        if self.eat("'") {
            let text = String::from_utf8(self.quoted()?).map(Value::Text);
            return text.map_err(|_| "it has a string that is not UTF-8".to_owned());
        }
        let error = self.expected("a value");
        if self.eat("@") {
            let seed = self.word().parse().map_err(|_| error)?;
            self.expect("'")?;
            return Ok(Value::Seeded(
                seed,
                self.quoted()?.iter().map(|step| *step == b's').collect(),
            ));
        }
        if self.eat("~") {
            return self.word().parse().map(Value::Float).map_err(|_| error);
        }
        let word = self.word();
        if self.eat(":") {
            let position = word.parse().map_err(|_| error)?;
            return Ok(Value::Variant(position, Box::new(self.value(depth + 1)?)));
        }
        word.parse().map(Value::Int).map_err(|_| error)
    }

    fn quoted(&mut self) -> Result<Vec<u8>, String> {
        let Some((escaped, rest)) = self.rest.split_once('\'') else {
            return Err(self.expected("a closing `'`"));
        };
        let mut pieces = escaped.split('%');
        let mut bytes = Vec::from(pieces.next().unwrap_or(""));
        for piece in pieces {
            let (digits, plain) = piece.split_at_checked(2).unwrap_or(("", ""));
            let byte = u8::from_str_radix(digits, 16);
            bytes.push(byte.map_err(|_| self.expected("two hexadecimal digits after `%`"))?);
            bytes.extend(plain.bytes());
        }
        self.rest = rest;
        Ok(bytes)
    }
}
