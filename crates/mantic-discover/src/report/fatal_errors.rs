//! Reports a call that hangs, aborts, exits or exhausts memory, as the harness's last act.

use super::suspects::Suspect;
use super::{Output, array, script, string, suspect};
use crate::api::{Api, Role};
use crate::limits::SMALL;
use crate::shape::Shape;
use crate::watchdog::{self, FatalError};
use mantic_core::engine::table::Receiver;
use mantic_core::engine::value::{Call, Value};

pub(crate) fn watch(api: &'static Api, output: Output) {
    watchdog::watch(move |error, operation, calls| {
        let found = describe(api, error, operation, calls);
        let is_suspect = api.specs[operation].role != Role::Rebuild
            && (error == FatalError::Abort || !may_be_large(api, operation, calls));
        let blamed = api.specs[blamed(api, operation, calls)].name;
        let given_large_values = given_large_values(calls).into_iter();
        let fields = [
            ("running", string(api.specs[operation].name)),
            ("operation", string(blamed)),
            ("is_exit", (error == FatalError::Exit).to_string()),
            (
                "given_large_values",
                array(given_large_values.map(|it| string(api.specs[it].name))),
            ),
            ("text", string(&found.text)),
            (
                "suspect",
                if is_suspect {
                    suspect(&found)
                } else {
                    "null".into()
                },
            ),
        ];
        output.json("fatal.json", &fields);
    });
}

/// The rest of the run needs the queries, and what one trips over is the work of an earlier call.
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

/// Whether the call may simply have been asked for very much.
fn may_be_large(api: &Api, operation: usize, calls: &[Call]) -> bool {
    let spec = &api.specs[operation];
    let is_arithmetic = spec.makes() && spec.inputs() == [Shape::Object; 2];
    is_arithmetic || !given_large_values(calls).is_empty()
}

fn describe(api: &'static Api, error: FatalError, operation: usize, calls: &[Call]) -> Suspect {
    let mut calls = calls.to_vec();
    // The last call is that of the case. If another was running, it was on what that had left.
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
    let text = format!("`{}` {verb}", api.specs[operation].name);
    Suspect {
        cause: text.clone(),
        method: api.specs[operation].method,
        place: None,
        text,
        tier,
        penalty: 0.0,
        body: script::of_fatal_error(api, &calls, error == FatalError::Hang),
        faulty_op: None,
    }
}
