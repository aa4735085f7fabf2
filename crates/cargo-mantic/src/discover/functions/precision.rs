//! Finds a whole number that goes in as text, and comes out rounded as a float would round it.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use mantic_calls::{Ending, Value};

use super::test_body;
use crate::discover::findings::Candidate;
use crate::search::{self, BEYOND_FLOATS, CallTable, Explorer, Expr, Graph, Root, Runner};

const MAX_VIEWED: usize = 300;

/// The simplest such case for each function that takes the text.
#[derive(Debug, Default)]
pub(super) struct LostDigits {
    cases: BTreeMap<String, Expr>,
    /// The calls with such a number whose whole result has been looked at.
    viewed: BTreeSet<Expr>,
}

impl LostDigits {
    pub(super) fn note(&mut self, explorer: &mut Explorer<'_>, case: &Expr, ending: &Ending) {
        let table = explorer.graph.table;
        if let (Ending::Value(_), [Value::Text(text)]) = (ending, &case.literals()[..])
            && self.viewed.len() < MAX_VIEWED
            && text.contains(&BEYOND_FLOATS.to_string())
            && let Some(reader) = case
                .nodes()
                .into_iter()
                .rfind(|it| table.functions[it.function].item.is_some())
            && self.viewed.insert(reader.clone())
        {
            explorer.queue_views(reader);
        }
        if let Some((reader, _)) = exact_number(table, case, ending) {
            let known = self.cases.entry(reader).or_insert_with(|| case.clone());
            if case.cost(table) < known.cost(table) {
                known.clone_from(case);
            }
        }
    }

    pub(super) fn suspects(
        self,
        graph: &Graph<'_>,
        runner: &mut Runner<'_>,
    ) -> Result<Vec<Candidate>> {
        let table = graph.table;
        let mut finds = Vec::from_iter(self.cases.into_values().map(|it| vec![it]));
        search::shrink(graph, &mut finds, Root::AnyView, |candidates| {
            let cases = Vec::from_iter(candidates.iter().map(|it| it.1[0].clone()));
            let records = runner.run(&cases)?;
            Ok(cases
                .iter()
                .zip(records)
                .map(|(case, it)| exact_number(table, case, &it.ending).is_some())
                .collect())
        })?;
        let cases = finds.concat();
        let suspects = cases.iter().zip(runner.run(&cases)?).filter_map(|(case, record)| {
            let (reader, number) = exact_number(table, case, &record.ending)?;
            Some(Candidate {
                cause: format!("lost digits in {reader}"),
                text: format!("`{reader}` loses the last digits of a whole number, as if it went through a float"),
                tier: 2,
                body: test_body(table, |printer| printer.assert_value(case, &Value::Int(number))),
            })
        });
        Ok(suspects.collect())
    }
}

/// The name of a function, and the number in its text that the result of `case` is a rounding of.
fn exact_number(table: &CallTable, case: &Expr, ending: &Ending) -> Option<(String, i128)> {
    let Ending::Value(Value::Int(result @ 0x20_0000_0000_0000..)) = *ending else {
        return None;
    };
    let mut calls = case.nodes();
    calls.retain(|it| table.functions[it.function].item.is_some());
    // Any other call, or a float in sight, could explain the rounding.
    let has_float = case.any(&|it| {
        table.types[it.ty(table)].code.contains("f64")
            || table.types[it.ty(table)].code.contains("f32")
    });
    let reader = calls.last().filter(|_| calls.len() <= 2 && !has_float)?;
    let [Value::Text(text)] = case.literals()[..] else {
        return None;
    };
    let mut numbers = text
        .split(|it: char| !it.is_ascii_digit() && !".eE".contains(it))
        .filter_map(|it| it.parse::<i128>().ok());
    let number =
        numbers.find(|&it| it != result && it < i64::MAX.into() && it as f64 as i128 == result)?;
    Some((
        table
            .item_of(reader.function)
            .filter(|it| it.is_target)?
            .name
            .clone(),
        number,
    ))
}
