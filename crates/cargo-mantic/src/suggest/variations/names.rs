//! The name of a varied test. That of the test which it comes from may no longer be true of it.

use mantic_calls::Value;

use super::command_line::is_flag;
use super::holes::text_of;
use super::{Source, Variation};
use crate::mutate::Mutant;
use crate::suggest::words::{Inputs, as_identifier, of_message};
use crate::text::snake_case;

/// The words with which a project may begin the names of all its tests.
const PREFIXES: [&str; 2] = ["it_", "test_"];
const MAX_FLAGS: usize = 3;

/// `mutants` are those that the variation catches.
pub(super) fn of_variation(source: &Source, variation: &Variation, mutants: &[&Mutant]) -> String {
    let original = source.test.path_segments().last().unwrap_or_default();
    let prefix = PREFIXES
        .iter()
        .find(|it| original.starts_with(**it))
        .unwrap_or(&"");
    let name = of_program(source, &variation.values).unwrap_or_else(|| {
        let (mut inputs, seed) = (Inputs::default(), &source.seeds[variation.seed]);
        let values = source
            .template
            .holes
            .iter()
            .zip(&variation.values)
            .zip(seed);
        if let Some(((hole, value), _)) = values.into_iter().find(|((_, new), old)| new != old) {
            inputs.add(&hole.plain, value);
        }
        let subject = subject(mutants).unwrap_or_else(|| original[prefix.len()..].to_owned());
        format!(
            "{subject}_handles_{}",
            inputs.described().as_deref().unwrap_or("other_input")
        )
    });
    as_identifier(&format!("{prefix}{name}"))
}

/// The name of a test that has a command line, by its error or else by its flags.
fn of_program(source: &Source, values: &[Value]) -> Option<String> {
    let mut lines = values.iter().map(Value::items);
    let flags = Vec::from_iter(
        lines
            .find(|it| it.iter().any(is_flag))?
            .iter()
            .filter(|it| is_flag(it)),
    );
    let flags = Vec::from_iter(
        flags
            .iter()
            .rev()
            .take(MAX_FLAGS)
            .rev()
            .map(|it| as_identifier(text_of(it)).to_lowercase()),
    );
    let code = source.template.test("", values);
    Some(match values.last() {
        Some(Value::Text(message)) if code.contains(".stderr(") => {
            format!("reports_{}", of_message(message))
        }
        _ if code.contains(".failure(") => format!("fails_with_option_{}", flags.join("_and_")),
        _ if flags.len() == 1 => format!("accepts_option_{}", flags[0]),
        _ => format!("combines_options_{}", flags.join("_and_")),
    })
}

/// The function that has the most of `mutants`, with its type.
fn subject(mutants: &[&Mutant]) -> Option<String> {
    let count = |function: &&String| {
        mutants
            .iter()
            .filter(|it| it.function.as_ref() == Some(function))
            .count()
    };
    let path = mutants
        .iter()
        .filter_map(|it| it.function.as_ref())
        .max_by_key(count)?;
    let (owner, function) = path.rsplit_once("::").unwrap_or(("", path));
    let owner = owner
        .rsplit(" for ")
        .next()?
        .split(['<', '>'])
        .next()?
        .rsplit("::")
        .next()?;
    let owner = if owner.starts_with(char::is_uppercase) {
        snake_case(owner) + "_"
    } else {
        String::new()
    };
    Some(owner + function)
}
