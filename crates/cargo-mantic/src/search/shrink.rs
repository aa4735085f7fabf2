//! Makes cases simpler, for as long as they stay what they were found for. No I/O.

use std::collections::BTreeSet;

use anyhow::Result;
use mantic_calls::Value;

use super::expr::Expr;
use super::graph::Graph;
use super::plain::Plain;

const MAX_ROUNDS: usize = 60;
const CANDIDATES_PER_ROUND: usize = 80;

/// What may take the place of a whole expression.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Root {
    /// Only one of the same type.
    SameType,
    /// Also any expression inside it.
    AnyPart,
    /// Also any expression inside it, under any of its views.
    AnyView,
}

/// Shrinks each of `finds`, which is one or more expressions.
///
/// `still_hold` judges many candidates at once, each with the position of its find, since a run of
/// the harness costs far more than a case.
pub(crate) fn shrink(
    graph: &Graph<'_>,
    finds: &mut [Vec<Expr>],
    root: Root,
    mut still_hold: impl FnMut(&[(usize, Vec<Expr>)]) -> Result<Vec<bool>>,
) -> Result<()> {
    let mut untried = Vec::from_iter(finds.iter().map(|it| simpler(graph, it, root)));
    let mut failed: Vec<BTreeSet<Vec<Expr>>> = vec![BTreeSet::new(); finds.len()];
    for _ in 0..MAX_ROUNDS {
        let mut candidates = Vec::new();
        for (find, untried) in untried.iter_mut().enumerate() {
            untried.retain(|it| !failed[find].contains(it));
            let next = untried.drain(..untried.len().min(CANDIDATES_PER_ROUND));
            candidates.extend(next.map(|it| (find, it)));
        }
        if candidates.is_empty() {
            break;
        }
        let holds = still_hold(&candidates)?;
        let mut improved = None;
        for ((find, candidate), holds) in candidates.into_iter().zip(holds) {
            if !holds {
                failed[find].insert(candidate);
            } else if improved.replace(find) != Some(find) {
                untried[find] = simpler(graph, &candidate, root);
                finds[find] = candidate;
            }
        }
    }
    Ok(())
}

/// The finds that are one change from `find` and easier to read, the easiest first.
fn simpler(graph: &Graph<'_>, find: &[Expr], root: Root) -> Vec<Vec<Expr>> {
    let table = graph.table;
    let mut candidates = BTreeSet::new();
    for (index, expr) in find.iter().enumerate() {
        for (position, node) in expr.nodes().into_iter().enumerate() {
            for other in replacements(graph, node) {
                // Equal parts may have to stay equal.
                let everywhere =
                    |it: &Expr| it.replaced(&|part| (part == node).then(|| other.clone()));
                candidates.insert(find.iter().map(everywhere).collect());
                let mut here = find.to_vec();
                *here[index].node_mut(position) = other;
                candidates.insert(here);
            }
            match root {
                Root::SameType => {}
                _ if node.literal.is_some() => {}
                Root::AnyPart => drop(candidates.insert(vec![node.clone()])),
                Root::AnyView => {
                    candidates.extend(graph.viewed(node).chain([node.clone()]).map(|it| vec![it]))
                }
            }
        }
    }
    candidates.extend(without_shared_letters(find));
    let cost = |find: &[Expr]| find.iter().map(|it| it.cost(table)).sum::<usize>();
    let costed = candidates.into_iter().map(|it| (cost(&it), it));
    let present = cost(find);
    let mut cheaper = Vec::from_iter(costed.filter(|it| it.0 < present));
    cheaper.sort_by_key(|it| it.0);
    cheaper.into_iter().map(|it| it.1).collect()
}

/// `find` with one letter deleted from all of its strings, or replaced in all by a plainer one.
fn without_shared_letters(find: &[Expr]) -> Vec<Vec<Expr>> {
    let texts = find.iter().flat_map(Expr::literals).filter_map(|it| {
        if let Value::Text(text) = it {
            Some(text)
        } else {
            None
        }
    });
    let letters = BTreeSet::from_iter(texts.flat_map(|it| it.chars()));
    let with = |letter: char, new: &str| {
        let change = |node: &Expr| match &node.literal {
            Some(Value::Text(text)) => Some(Expr {
                literal: Some(Value::Text(text.replace(letter, new))),
                ..node.clone()
            }),
            _ => None,
        };
        Vec::from_iter(find.iter().map(|it| it.replaced(&change)))
    };
    letters
        .into_iter()
        .flat_map(|letter| ["", "a", "b", "c", "1", "é", "α", "β"].map(|new| with(letter, new)))
        .collect()
}

fn replacements(graph: &Graph<'_>, node: &Expr) -> Vec<Expr> {
    let (table, ty) = (graph.table, node.ty(graph.table));
    let with = |function: usize, value: Value| Expr {
        function,
        literal: Some(value),
        arguments: Vec::new(),
    };
    if let Some((value, plain)) = node.literal.as_ref().zip(table.plain_result(node.function)) {
        return simpler_values(plain, value)
            .into_iter()
            .map(|it| with(node.function, it))
            .collect();
    }
    let inside = node.nodes().into_iter().skip(1);
    let mut others = Vec::from_iter(
        inside
            .filter(|it| it.ty(table) == ty)
            .chain(graph.simplest(ty))
            .cloned(),
    );
    // A computed number or string may be near one that it is computed from.
    if let Some((simplest, plain)) = graph
        .simplest(ty)
        .filter(|it| it.literal.is_some())
        .zip(table.types[ty].plain.as_ref())
    {
        let parts = node
            .literals()
            .into_iter()
            .flat_map(|it| it.items().iter().chain([it]));
        let fits = |value: &&Value| match (plain, value) {
            (Plain::Int(name), Value::Int(number)) => {
                let (least, greatest) = Plain::ends(name);
                (least..=greatest).contains(number)
            }
            (_, Value::Text(_)) => plain.is_text(),
            _ => false,
        };
        let near = parts
            .filter(fits)
            .flat_map(|it| simpler_values(plain, it).into_iter().chain([it.clone()]));
        others.extend(near.map(|it| with(simplest.function, it)));
    }
    // A constructor with the same literals may give the same value more directly.
    let own = node.nodes();
    for &function in graph.producers[ty].iter().take(8) {
        let argument = |&input: &usize| {
            own.iter()
                .skip(1)
                .find(|it| it.ty(table) == input)
                .copied()
                .or(graph.simplest(input))
                .cloned()
        };
        let arguments = table.functions[function]
            .inputs
            .iter()
            .map(argument)
            .collect::<Option<_>>();
        others.extend(
            arguments
                .filter(|_| table.types[ty].plain.is_none())
                .map(|it| Expr::call(function, it)),
        );
    }
    others
}

pub(crate) fn simpler_values(plain: &Plain, value: &Value) -> Vec<Value> {
    let mut values = vec![plain.simplest()];
    match (plain.peeled(), value) {
        (Plain::Char, _) => values.extend("1A é".chars().map(|it| Value::Int(it as i128))),
        (Plain::Int(name), Value::Int(number)) => {
            let (least, greatest) = Plain::ends(name);
            let numbers = simpler_integers(*number).chain([least, greatest]);
            values.extend(
                numbers
                    .filter(|it| (least..=greatest).contains(it))
                    .map(Value::Int),
            );
        }
        (_, Value::Float(bits)) => {
            let number = f64::from_bits(*bits);
            let round = [1.0, 0.5, 1.5, 2.0, 10.0].map(|it: f64| it.copysign(number));
            let near = [
                number.abs(),
                number.trunc(),
                (number * 2.0).round() / 2.0,
                (number / 10.0).round(),
                number.sqrt().round(),
                10_f64.powf(number.log10().ceil()),
            ];
            values.extend(round.into_iter().chain(near).map(Value::float));
        }
        (_, Value::Text(text)) => values.extend(simpler_texts(text).into_iter().map(Value::Text)),
        (_, Value::List(items)) => {
            if plain.item().is_some() {
                values.extend(shorter(items).into_iter().map(Value::List));
            }
            for (at, item) in items.iter().enumerate() {
                let letter = plain.is_bytes().then_some(Value::Int('a' as i128));
                let simpler = plain
                    .part(at)
                    .map(|part| simpler_values(part, item))
                    .unwrap_or_default();
                let count = if items.len() > 8 { 2 } else { usize::MAX };
                let with =
                    |new: Value| Value::List([&items[..at], &[new], &items[at + 1..]].concat());
                values.extend(letter.into_iter().chain(simpler).take(count).map(with));
            }
        }
        _ => {}
    }
    values
}

fn simpler_integers(number: i128) -> impl Iterator<Item = i128> {
    let digits = number.unsigned_abs().checked_ilog10().unwrap_or(0);
    let unit = 10_i128.pow(digits) * number.signum();
    let rounded = number.checked_div(unit).map_or(0, |it| it * unit);
    let small = [1, 2, 3, 10, 100].map(|it| it * number.signum());
    let near = [
        number.saturating_abs(),
        unit,
        rounded,
        rounded.saturating_add(unit),
        number / 10,
        number / 2,
        number - number.signum(),
    ];
    small.into_iter().chain(near)
}

fn simpler_texts(text: &str) -> Vec<String> {
    let letters = Vec::from_iter(text.chars());
    let mut texts = Vec::from_iter(shorter(&letters).iter().map(String::from_iter));
    texts.push("a".repeat(letters.len()));
    let with = |range: std::ops::Range<usize>, new: &str| {
        format!("{}{new}{}", &text[..range.start], &text[range.end..])
    };
    for (at, letter) in text.char_indices().take(40) {
        let plainer: &[&str] = match letter {
            '0'..='9' => &["0", "1"],
            'A'..='Z' => &["a", "A"],
            _ if letter.is_ascii() => &["a", "b"],
            _ => &["a", "é"],
        };
        texts.extend(
            plainer
                .iter()
                .map(|it| with(at..at + letter.len_utf8(), it)),
        );
        let digits = text[at..].bytes().take_while(u8::is_ascii_digit).count();
        if let Ok(number) = text[at..at + digits].parse()
            && !text[..at].ends_with(|it: char| it.is_ascii_digit())
        {
            texts.extend(simpler_integers(number).map(|it| with(at..at + digits, &it.to_string())));
        }
    }
    texts
}

/// The list without one run of its items.
fn shorter<T: Clone>(items: &[T]) -> Vec<Vec<T>> {
    let halves =
        std::iter::successors(Some(items.len() / 2), |it| Some(it / 2)).take_while(|it| *it > 3);
    let mut lists = Vec::new();
    for length in halves.chain([3, 2, 1]).filter(|it| *it <= items.len()) {
        let step = if items.len() > 24 { length } else { 1 };
        let starts = (0..=items.len() - length)
            .step_by(step)
            .chain([items.len() - length]);
        lists.extend(starts.map(|at| [&items[..at], &items[at + length..]].concat()));
    }
    lists
}
