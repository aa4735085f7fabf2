//! Prints a sequence of calls as the statements of a test, for the driver and for discovery.

/// The fewest calls of one operation in a row that are printed as a loop.
pub const MIN_LOOP_LEN: usize = 5;

/// One call on an object.
#[derive(Clone, Debug)]
pub struct Statement {
    /// The call, as a template for [`fill`].
    pub template: String,
    pub arguments: Vec<Argument>,
    pub result: ResultUse,
    /// Neighbours with the same key may be printed as one loop.
    pub loop_key: Option<usize>,
}

#[derive(Clone, Debug)]
pub enum Argument {
    /// An expression, and its value if that is an integer which a range can count through.
    Code(String, Option<i128>),
    /// Another object, as the statements that build it.
    Object(Vec<Statement>),
}

/// What a statement does with the result of its call. `unwrap` is the code that takes the object
/// out of the result.
#[derive(Clone, Copy, Debug)]
pub enum ResultUse {
    Unused,
    /// `let _ = ..`
    Discarded,
    /// The result is an iterator, of which this many items are taken.
    Drained(usize),
    /// The result is the object, under a new binding.
    Bound {
        is_mut: bool,
        unwrap: &'static str,
    },
    /// The result replaces the object.
    Assigned {
        unwrap: &'static str,
    },
    /// A later call takes the result, as `$s_N` with this `N`.
    Kept(usize),
    /// The call is meant to panic, and the test goes on.
    Panics,
    /// This expression is evaluated in place of the call.
    ReplacedBy(&'static str),
    /// The template consists of whole statements.
    Verbatim,
}

#[derive(Debug)]
pub struct Script {
    pub lines: Vec<String>,
    /// Names the further objects, which are numbered from 1.
    name_object: fn(usize) -> String,
    objects: usize,
}

impl Script {
    pub fn new(name_object: fn(usize) -> String) -> Script {
        Script {
            lines: Vec::new(),
            name_object,
            objects: 0,
        }
    }

    pub fn fresh_name(&mut self) -> String {
        self.objects += 1;
        (self.name_object)(self.objects)
    }

    /// Adds the statements that build and use the object `name`.
    pub fn add(&mut self, name: &str, statements: &[Statement]) {
        for run in statements.chunk_by(|a, b| a.loop_key.is_some() && a.loop_key == b.loop_key) {
            if run.len() >= MIN_LOOP_LEN {
                self.add_loop(name, run);
            } else {
                run.iter()
                    .for_each(|statement| self.add_one(name, statement));
            }
        }
    }

    /// The statement's call alone. The objects among its arguments are added to the script first.
    pub fn call(&mut self, name: &str, statement: &Statement) -> String {
        let arguments = Vec::from_iter(statement.arguments.iter().map(|it| self.argument(it)));
        fill(&statement.template, name, &arguments)
    }

    fn argument(&mut self, argument: &Argument) -> String {
        match argument {
            Argument::Code(code, _) => code.clone(),
            Argument::Object(statements) => {
                let name = self.fresh_name();
                self.add(&name, statements);
                name
            }
        }
    }

    fn add_one(&mut self, name: &str, statement: &Statement) {
        let call = self.call(name, statement);
        self.lines.push(match statement.result {
            ResultUse::Unused => format!("{call};"),
            ResultUse::Discarded => format!("let _ = {call};"),
            ResultUse::Drained(count) => format!("{call}.take({count}).for_each(drop);"),
            ResultUse::Bound { is_mut, unwrap } => {
                let binding = if is_mut { "let mut" } else { "let" };
                format!("{binding} {name} = {call}{unwrap};")
            }
            ResultUse::Assigned { unwrap } => format!("{name} = {call}{unwrap};"),
            ResultUse::Kept(position) => format!("let {name}_{position} = {call};"),
            ResultUse::Panics => format!(
                "let _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {{ \
                 let _ = {call}; }}));"
            ),
            ResultUse::ReplacedBy(alternative) => format!("{alternative}; // in place of {call}"),
            ResultUse::Verbatim => call,
        });
    }

    /// Adds a `for` loop over the arguments that differ between the calls of `run`.
    fn add_loop(&mut self, name: &str, run: &[Statement]) {
        let (mut arguments, mut varying) = (Vec::new(), Vec::new());
        for position in 0..run[0].arguments.len() {
            let codes = Vec::from_iter(run.iter().map(|it| self.argument(&it.arguments[position])));
            if codes.iter().all(|code| *code == codes[0]) {
                arguments.push(codes[0].clone());
            } else {
                arguments.push(format!("arg{position}"));
                varying.push((position, codes));
            }
        }
        let head = match &varying[..] {
            [] => format!("_ in 0..{}", run.len()),
            [(position, codes)] if counts_up(run, *position) => {
                format!("arg{position} in {}..={}", codes[0], codes[run.len() - 1])
            }
            [(position, codes)] => format!("arg{position} in vec![{}]", codes.join(", ")),
            _ => {
                let names = varying.iter().map(|(position, _)| format!("arg{position}"));
                let row = |index: usize| tuple(varying.iter().map(|it| it.1[index].clone()));
                let rows = Vec::from_iter((0..run.len()).map(row));
                format!("{} in vec![{}]", tuple(names), rows.join(", "))
            }
        };
        let call = fill(&run[0].template, name, &arguments);
        self.lines.push(format!("for {head} {{ {call}; }}"));
    }
}

/// Whether the argument at `position` is an integer that rises by 1 from each call to the next.
fn counts_up(run: &[Statement], position: usize) -> bool {
    let integer = |statement: &Statement| match statement.arguments[position] {
        Argument::Code(_, integer) => integer,
        Argument::Object(_) => None,
    };
    let difference = |pair: &[Statement]| integer(&pair[1])?.checked_sub(integer(&pair[0])?);
    run.windows(2).all(|pair| difference(pair) == Some(1))
}

/// Fields between parentheses, as a type, a pattern or an expression.
pub fn tuple(fields: impl IntoIterator<Item = String>) -> String {
    match &Vec::from_iter(fields)[..] {
        [only] => format!("({only},)"),
        fields => format!("({})", fields.join(", ")),
    }
}

/// Replaces `$s` by `object`, `$0` by the first argument, and so on. The inserted text is not
/// searched, and any other `$` stays.
pub fn fill(template: &str, object: &str, arguments: &[String]) -> String {
    let mut pieces = template.split('$');
    let mut code = pieces.next().unwrap_or("").to_owned();
    for piece in pieces {
        let (digits, rest) = piece.split_at(piece.bytes().take_while(u8::is_ascii_digit).count());
        let argument = digits.parse().ok().and_then(|at: usize| arguments.get(at));
        let literal = argument.and_then(|argument| string_literal(argument));
        code += &match (argument, literal.zip(rest.strip_prefix(".as_str()"))) {
            (_, Some((literal, rest))) => format!("{literal}{rest}"),
            (Some(argument), None) => format!("{argument}{rest}"),
            _ if piece.starts_with('s') => format!("{object}{}", &piece[1..]),
            _ => format!("${piece}"),
        };
    }
    code
}

/// The literal in `String::from("..")`, which reads better where the string is only borrowed.
pub fn string_literal(code: &str) -> Option<&str> {
    let inner = code.strip_prefix("String::from(")?.strip_suffix(')')?;
    (inner.starts_with('"') && inner.ends_with('"')).then_some(inner)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run_of(calls: [[i128; 2]; MIN_LOOP_LEN]) -> String {
        let statement = |values: [i128; 2]| Statement {
            template: "$s.put($0, $1)".to_owned(),
            arguments: Vec::from(values.map(|it| Argument::Code(it.to_string(), Some(it)))),
            result: ResultUse::Unused,
            loop_key: Some(0),
        };
        let mut script = Script::new(|number| format!("other{number}"));
        script.add("a", &calls.map(statement));
        script.lines.join("\n")
    }

    #[test]
    fn a_loop_runs_over_the_arguments_that_differ() {
        let counting = run_of([1, 2, 3, 4, 5].map(|it| [7, it]));
        assert_eq!(counting, "for arg1 in 1..=5 { a.put(7, arg1); }");
        let listed = run_of([1, 2, 3, 4, 6].map(|it| [it, 7]));
        assert_eq!(
            listed,
            "for arg0 in vec![1, 2, 3, 4, 6] { a.put(arg0, 7); }"
        );
        let pairs = run_of([0, 0, 0, 0, 1].map(|it| [it, it]));
        let rows = "(0, 0), (0, 0), (0, 0), (0, 0), (1, 1)";
        assert_eq!(
            pairs,
            format!("for (arg0, arg1) in vec![{rows}] {{ a.put(arg0, arg1); }}")
        );
    }

    #[test]
    fn filling_leaves_inserted_text_and_unknown_placeholders_alone() {
        let arguments = [r#"String::from("$s")"#.to_owned()];
        let filled = fill("$s.get($0.as_str(), $0)$e", "a", &arguments);
        assert_eq!(filled, r#"a.get("$s", String::from("$s"))$e"#);
    }
}
