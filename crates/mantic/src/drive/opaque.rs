//! Shrinks the arguments whose structure the engine does not know: those that a strategy makes from
//! a seed, and those that `arbitrary` makes from bytes.

use mantic_core::engine::{Call, Replay, Value};

/// How many steps a strategy may take. A replay string holds each of them.
const MAX_STEPS: usize = 2048;
/// A strategy that has no further step makes no value, which looks like a value that passes. A
/// binary search has ended after this many of those in a row.
const MAX_PASSING_STEPS: usize = 130;
/// How many candidates are tried for all the bytes of a sequence.
const MAX_BYTE_CANDIDATES: usize = 30_000;
/// Numbers are looked for only in this many bytes.
const MAX_BYTES: usize = 128;

/// Some arguments that are equal, each as the position of its call and its own.
type Places = Vec<(usize, usize)>;

/// Lets each strategy shrink its value, as proptest would.
pub(super) fn shrink_seeded(calls: &mut Vec<Call>, replay: Replay<'_>) {
    for places in groups(calls) {
        let Some(Value::Seeded(seed, taken)) = value_at(calls, &places) else {
            continue;
        };
        let (mut steps, mut passing) = (taken.into_vec(), 0);
        while steps.len() < MAX_STEPS && passing < MAX_PASSING_STEPS {
            steps.push(passing == 0);
            let candidate = with_value(calls, &places, &Value::Seeded(seed, steps.clone().into()));
            passing += 1;
            if replay(&candidate).is_some_and(|made| made == candidate) {
                (*calls, passing) = (candidate, 0);
            }
        }
    }
}

/// Lowers each run of bytes that may be a number. Nothing says where those are, in which order
/// their bytes come, or whether they have a sign. So a candidate must also have a shorter or an
/// earlier `text`, which shows the values that the bytes stand for.
pub(super) fn shrink_numbers_in_bytes(
    calls: &mut Vec<Call>,
    replay: Replay<'_>,
    text: &dyn Fn(&[Call]) -> String,
) {
    let size = |calls: &[Call]| Some(text(calls)).map(|text| (text.len(), text));
    let mut budget = MAX_BYTE_CANDIDATES;
    for places in groups(calls) {
        let Some(Value::Bytes(mut bytes)) = value_at(calls, &places) else {
            continue;
        };
        let mut best_size = size(calls);
        let mut accepts = |bytes: &[u8]| {
            budget = budget.saturating_sub(1);
            let candidate = with_value(calls, &places, &Value::Bytes(bytes.to_vec()));
            if budget == 0 || replay(&candidate).is_none_or(|made| made != candidate) {
                return false;
            }
            let size = size(&candidate);
            let is_smaller = size < best_size;
            if is_smaller {
                (*calls, best_size) = (candidate, size);
            }
            is_smaller
        };
        let fields = Field::all(bytes.len().min(MAX_BYTES));
        while fields
            .iter()
            .filter(|field| field.lower(&mut bytes, &mut accepts))
            .count()
            > 0
        {}
    }
}

/// Each argument alone, and then each with those that equal it, as a key must in several calls.
fn groups(calls: &[Call]) -> Vec<Places> {
    let mut arguments = Vec::new();
    for (position, call) in calls.iter().enumerate() {
        let own = call.arguments.iter().enumerate();
        let opaque = own.filter(|(_, it)| matches!(it, Value::Seeded(..) | Value::Bytes(_)));
        arguments.extend(opaque.map(|(index, value)| ((position, index), value)));
    }
    let mut groups = Vec::from_iter(arguments.iter().map(|(place, _)| vec![*place]));
    for (_, value) in &arguments {
        let equal = arguments.iter().filter(|(_, other)| other == value);
        let group = Vec::from_iter(equal.map(|(place, _)| *place));
        if !groups.contains(&group) {
            groups.push(group);
        }
    }
    groups
}

/// The value at these places, if they still have the same one.
fn value_at(calls: &[Call], places: &Places) -> Option<Value> {
    let mut values = places
        .iter()
        .map(|(call, index)| &calls[*call].arguments[*index]);
    let first = values.next()?;
    values.all(|value| value == first).then(|| first.clone())
}

fn with_value(calls: &[Call], places: &Places, value: &Value) -> Vec<Call> {
    let mut calls = calls.to_vec();
    for (call, index) in places {
        calls[*call] = calls[*call].with_argument(*index, value.clone());
    }
    calls
}

/// One way to read some bytes as a number.
struct Field {
    start: usize,
    len: usize,
    is_big_endian: bool,
    /// Whether the bits are inverted, so that lowering moves a negative number towards zero.
    is_negative: bool,
}

impl Field {
    fn all(count: usize) -> Vec<Field> {
        let mut fields = Vec::new();
        for len in [16, 8, 4, 3, 2, 1] {
            for start in 0..count.saturating_sub(len - 1) {
                let forms = [(false, false), (false, true), (true, false)];
                fields.extend(forms.map(|(is_big_endian, is_negative)| Field {
                    start,
                    len,
                    is_big_endian,
                    is_negative,
                }));
            }
        }
        fields
    }

    /// Searches for the least number that `accepts` takes. Returns whether there was one.
    fn lower(&self, bytes: &mut [u8], accepts: &mut dyn FnMut(&[u8]) -> bool) -> bool {
        let first = self.read(bytes);
        let mut try_number = |number: u128| {
            let mut candidate = bytes.to_vec();
            self.write(&mut candidate, number);
            accepts(&candidate)
        };
        // Most fields are no numbers, or are as low as they can be. Two tries tell.
        let mut nearby = [first / 2, first.saturating_sub(1)].into_iter();
        let Some(mut high) = nearby.find(|number| *number < first && try_number(*number)) else {
            return false;
        };
        let mut low = 0;
        while low < high {
            let middle = low.midpoint(high);
            match try_number(middle) {
                true => high = middle,
                false => low = middle + 1,
            }
        }
        self.write(bytes, high);
        true
    }

    fn read(&self, bytes: &[u8]) -> u128 {
        let mut number = [0; 16];
        number[..self.len].copy_from_slice(&bytes[self.start..][..self.len]);
        self.convert(&mut number[..self.len]);
        u128::from_le_bytes(number)
    }

    fn write(&self, bytes: &mut [u8], number: u128) {
        let field = &mut bytes[self.start..][..self.len];
        field.copy_from_slice(&number.to_le_bytes()[..self.len]);
        self.convert(field);
    }

    /// Converts between this field's form and little-endian bytes, in either direction.
    fn convert(&self, field: &mut [u8]) {
        if self.is_big_endian {
            field.reverse();
        }
        if self.is_negative {
            field.iter_mut().for_each(|byte| *byte = !*byte);
        }
    }
}
