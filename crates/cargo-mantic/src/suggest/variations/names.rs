//! The name of a varied test. That of the test which it comes from may no longer be true of it.

use mantic_calls::Value;

use super::command_line::{flag_and_value, is_flag};
use super::{Source, Variation};
use crate::mutate::Mutant;
use crate::search::Plain;
use crate::suggest::words::{Inputs, as_identifier, of_message};
use crate::text::snake_case;

/// The words with which a project may begin the names of all its tests.
const PREFIXES: [&str; 2] = ["it_", "test_"];
const MAX_FLAGS: usize = 3;

/// A name, and a longer one in case that is taken. `mutants` are those that the variation catches.
pub(super) fn of_variation(
    source: &Source,
    variation: &Variation,
    mutants: &[&Mutant],
) -> [String; 2] {
    let original = source.test.path_segments().last().unwrap_or_default();
    let prefix = PREFIXES
        .iter()
        .find(|it| original.starts_with(**it))
        .unwrap_or(&"");
    let inputs = changed_input(source, variation);
    let subject = subject(mutants).unwrap_or_else(|| original[prefix.len()..].to_owned());
    let (name, detail) = match of_program(source, variation) {
        Some(name) => (name, inputs.described().map(|it| format!("_with_{it}"))),
        None if source.origins.is_empty() => (
            format!(
                "program_handles_{}",
                inputs.described().as_deref().unwrap_or("plain_arguments")
            ),
            None,
        ),
        None => (
            format!(
                "{subject}_handles_{}",
                inputs.described().as_deref().unwrap_or("other_input")
            ),
            Some(format!("_in_{}", &original[prefix.len()..])),
        ),
    };
    ["", &detail.unwrap_or_default()]
        .map(|ending| as_identifier(&format!("{prefix}{name}{ending}")))
}

/// The first input that is not the test's own. Of a list, only the new items count.
fn changed_input(source: &Source, variation: &Variation) -> Inputs {
    let (mut inputs, seed) = (Inputs::default(), &source.seeds[variation.seed]);
    let mut values = source
        .template
        .holes
        .iter()
        .zip(&variation.values)
        .zip(seed);
    let is_new = source.origins.is_empty();
    match values.find(|((_, new), old)| is_new || new != old) {
        Some(((hole, new), old)) if hole.is_list_of_texts() => {
            let added = new
                .items()
                .iter()
                .filter(|it| (is_new || !old.items().contains(it)) && !is_flag(it));
            added.for_each(|it| inputs.add(&Plain::Str, it));
        }
        Some(((_, new), _))
            if is_flag(new)
                && let (_, Some(value)) = flag_and_value(new) =>
        {
            inputs.add(&Plain::Str, &Value::Text(value.to_owned()))
        }
        Some(((hole, new), _)) => inputs.add(&hole.plain, new),
        None => {}
    }
    inputs
}

/// The name of a test that has a command line, by its error or else by its flags.
fn of_program(source: &Source, variation: &Variation) -> Option<String> {
    let (values, seed) = (&variation.values, &source.seeds[variation.seed]);
    let changed = values.iter().filter(|it| !seed.contains(it));
    let flags = changed
        .chain(values.iter().flat_map(Value::items))
        .filter(|it| is_flag(it));
    let name = |flag: &Value| as_identifier(flag_and_value(flag).0).to_lowercase();
    let mut flags = Vec::from_iter(flags.map(name));
    flags.dedup();
    flags.drain(..flags.len().saturating_sub(MAX_FLAGS));
    let code = source.template.test("", values);
    Some(match (values.last(), &flags[..]) {
        (Some(Value::Text(message)), _) if code.contains(".stderr(") => {
            format!("reports_{}", of_message(message))
        }
        (Some(Value::Int(status)), _)
            if source.origins.is_empty() || flags.is_empty() && code.contains(".failure(") =>
        {
            format!("exits_with_{status}_for_bad_arguments")
        }
        (_, []) => return None,
        _ if code.contains(".failure(") => format!("fails_with_option_{}", flags.join("_and_")),
        (_, [flag]) => format!("applies_option_{flag}"),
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
