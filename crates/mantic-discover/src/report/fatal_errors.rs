//! Reports a call that hangs, aborts, exits or exhausts memory, just before the harness ends.

use mantic_core::engine::{Call, Receiver, Value};

use super::suspects::Suspect;
use super::{Output, array, script, string, suspect, wording};
use crate::api::{Api, Role};
use crate::limits::SMALL;
use crate::shape::Shape;
use crate::watchdog::{self, FatalError};

pub(crate) fn watch(api: &'static Api, output: Output) {
    watchdog::watch(move |error, operation, calls| {
        let found = describe(api, error, operation, calls);
        let is_suspect = api.specs[operation].role != Role::Rebuild
            && (error == FatalError::Abort || !may_be_large(api, operation, calls));
        let name = |operation: usize| string(api.specs[operation].name);
        let large = array(given_large_values(calls).into_iter().map(name));
        let suspect = is_suspect.then(|| suspect(&found));
        let fields = [
            ("running", name(operation)),
            ("operation", name(blamed(api, operation, calls))),
            ("is_exit", (error == FatalError::Exit).to_string()),
            ("given_large_values", large),
            ("text", string(&found.text)),
            ("suspect", suspect.unwrap_or("null".into())),
        ];
        output.json("fatal.json", &fields);
    });
}

/// The operation to leave out. A query is not blamed: the search needs it, and it fails only on
/// what an earlier call has left.
fn blamed(api: &Api, operation: usize, calls: &[Call]) -> usize {
    let changes = |call: &&Call| {
        let spec = &api.specs[call.operation];
        spec.receiver != Receiver::Shared || spec.makes()
    };
    let earlier = calls
        .iter()
        .rfind(changes)
        .filter(|_| api.specs[operation].is_query());
    earlier.map_or(operation, |call| call.operation)
}

/// The operations that the calls give large values to.
fn given_large_values(calls: &[Call]) -> Vec<usize> {
    let is_large = |value: &Value| match value {
        Value::Int(number) => number.unsigned_abs() > SMALL as u128,
        Value::Float(number) => number.abs() > SMALL as f64,
        Value::Text(text) => text.chars().filter(char::is_ascii_digit).count() > 3,
        _ => false,
    };
    let large = calls.iter().filter(|call| call.any(&is_large));
    large.map(|call| call.operation).collect()
}

/// Whether large arguments may explain the time or memory.
fn may_be_large(api: &Api, operation: usize, calls: &[Call]) -> bool {
    let spec = &api.specs[operation];
    let is_arithmetic = spec.makes() && spec.inputs() == [Shape::Object; 2];
    is_arithmetic || !given_large_values(calls).is_empty()
}

fn describe(api: &'static Api, error: FatalError, operation: usize, calls: &[Call]) -> Suspect {
    let mut calls = calls.to_vec();
    // The last logged call is the one under test. If another operation was running, it ran on the
    // object that this call left.
    if let Some(last) = calls.last_mut().filter(|it| it.operation != operation) {
        last.replaces_self = api.specs[last.operation].makes();
        calls.extend(api.specs[operation].is_query().then(|| Call::of(operation)));
    }
    let (verb, tier) = match error {
        FatalError::Hang => ("does not return", 2),
        FatalError::Memory => ("exhausts memory", 2),
        FatalError::Exit => ("ends the process", 1),
        FatalError::Abort => ("aborts the process", 1),
    };
    let spec = &api.specs[operation];
    Suspect {
        cause: format!("`{}` {verb}", spec.name),
        method: spec.method,
        location: None,
        text: format!("{} {verb}", wording::operation(api, spec)),
        tier,
        penalty: 0.0,
        body: script::of_fatal_error(api, &calls, error == FatalError::Hang),
        faulty_op: None,
        law: None,
    }
}
