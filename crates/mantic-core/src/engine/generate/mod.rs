//! Draws the arguments of calls.
//!
//! Faults hide where arguments meet: a key that is already there, a string that extends another.
//! So most values are small, and about half repeat an earlier one of the same sequence.

mod edge_cases;
mod rare;

pub use edge_cases::EdgeCases;

use super::domain::{Distribution, Domain, is_greater};
use super::entropy::Entropy;
use super::frame::Frame;
use super::table::{ByState, Operation, OperationTable, Receiver};
use super::value::{Call, Value};

/// The most calls that build an object which is only an argument.
const MAX_ARGUMENT_CALLS: usize = 24;

#[derive(Debug)]
pub struct Generator<'a> {
    table: &'a OperationTable,
    pub entropy: Entropy<'a>,
    /// Which operations may build an object that is an argument.
    enabled: &'a [bool],
    integers: Vec<i128>,
    /// The earlier values of every other kind.
    others: Vec<Value>,
    /// The greatest small number in this sequence.
    pub small_max: i128,
    /// The chance, in percent, that a value repeats an earlier one.
    pub reuse_pct: u64,
    /// With this, the generator also draws edge cases. The driver has none.
    pub edge_cases: Option<EdgeCases>,
    /// The chance, in percent, that a string or a list of this sequence is long.
    long_pct: u64,
}

/// The object that a call is drawn for.
#[derive(Clone, Copy, Debug)]
pub struct CurrentObject<'a> {
    pub frame: &'a Frame,
    pub history: &'a [Call],
}

impl<'a> Generator<'a> {
    pub fn new(table: &'a OperationTable, entropy: Entropy<'a>, enabled: &'a [bool]) -> Self {
        Generator {
            table,
            entropy,
            enabled,
            integers: Vec::new(),
            others: Vec::new(),
            small_max: 0,
            reuse_pct: 0,
            edge_cases: None,
            long_pct: 0,
        }
    }

    pub fn start_sequence(&mut self) {
        self.integers.clear();
        self.others.clear();
        self.small_max = self.entropy.pick(&[2, 4, 8, 16, 100]);
        if self.edge_cases.is_none() {
            self.long_pct = self.entropy.pick(&[0, 0, 0, 6]);
        }
    }

    /// Draws the arguments of `call`, unless one of its parameters has no possible value. The call
    /// is filled in place, because moving a call costs as much as drawing it.
    ///
    /// Without a current object, the call is for an object that does not exist yet, and a replay
    /// skips the call if it does not fit.
    #[inline]
    pub fn fill(&mut self, call: &mut Call, at: Option<CurrentObject<'_>>) -> Option<()> {
        let operation = &self.table.operations[call.operation];
        let subject = at.and_then(|at| at.frame.subject.0.as_deref());
        let slots = call.arguments.resize(operation.parameters.len());
        for (parameter, slot) in operation.parameters.iter().zip(slots) {
            match (&parameter.domain, subject) {
                (ByState::Fixed(Domain::Int(min, max, distribution)), _) if min <= max => {
                    match (self.integer(*min, *max, *distribution), slot) {
                        (number, Value::Int(earlier)) => *earlier = number,
                        (number, slot) => *slot = Value::Int(number),
                    }
                }
                (ByState::Fixed(domain), _) => *slot = self.value(domain, at)?,
                (ByState::Varying(domain), Some(it)) => *slot = self.value(&domain(it), at)?,
                (ByState::Varying(_), None) => *slot = Value::Int(self.entropy.between(0, 3)),
            }
        }
        let borrows = matches!(operation.receiver, Receiver::Shared | Receiver::Exclusive);
        call.replaces_self = operation.makes.is_some() && borrows && self.entropy.percent(50);
        Some(())
    }

    fn value(&mut self, domain: &Domain, at: Option<CurrentObject<'_>>) -> Option<Value> {
        if let Some(value) = self.edge_value(domain) {
            return Some(value);
        }
        match domain {
            Domain::Int(min, max, _) if min > max => None,
            Domain::Int(min, max, distribution) => {
                Some(Value::Int(self.integer(*min, *max, *distribution)))
            }
            Domain::Handle(slot) => self.handle(*slot, at),
            Domain::State => self.state(at).map(Value::State),
            _ => {
                let value = match self.earlier(domain) {
                    Some(earlier) => earlier,
                    None => self.rare(domain).or_else(|| self.fresh(domain))?,
                };
                self.others.push(value.clone());
                Some(value)
            }
        }
    }

    fn integer(&mut self, min: i128, max: i128, distribution: Distribution) -> i128 {
        if distribution == Distribution::Choice {
            return self.entropy.between(min, max);
        }
        if self.edge_cases.is_some()
            && let Some(number) = self.edge_integer(min, max, distribution)
        {
            return number;
        }
        if !self.integers.is_empty() && self.entropy.percent(self.reuse_pct) {
            let earlier = self.entropy.pick(&self.integers);
            let step = self.entropy.pick(&[0, 0, 0, 0, 0, 0, 1, -1]);
            let near = earlier.saturating_add(step);
            if min <= near && near <= max {
                return near;
            }
        }
        let roll = self.entropy.up_to(99);
        let number = match (distribution, roll) {
            (Distribution::Range, 0..10) => self.entropy.pick(&[min, max]),
            (Distribution::Range, 10..25) => min.max(0).saturating_add(self.small()),
            (Distribution::Number, 95..) => self.of_any_magnitude(min, max),
            (Distribution::Range, _)
            | (Distribution::Number, 88..)
            | (Distribution::Size, 96..) => self.entropy.between(min, max),
            (Distribution::Letter, 0..20) if self.edge_cases.is_none() => {
                self.awkward_letter() as i128
            }
            (Distribution::Letter, _) => self.letter() as i128,
            (Distribution::Size, 0..45) => min + self.entropy.between(0, 3),
            (Distribution::Number, 0..20) if min < 0 => -self.small(),
            (Distribution::Number, 76..82) => self.entropy.pick(&[min, max, min + 1, max - 1]),
            (_, 82..) => self.near_power_of_two(max),
            _ => min.max(0) + self.small(),
        };
        let number = number.clamp(min, max);
        self.integers.push(number);
        number
    }

    fn small(&mut self) -> i128 {
        self.entropy.between(0, self.small_max)
    }

    fn near_power_of_two(&mut self, max: i128) -> i128 {
        let exponent = self.entropy.up_to(max.max(1).ilog2().into());
        (1 << exponent) + self.entropy.between(-1, 1)
    }

    fn letter(&mut self) -> char {
        const UNUSUAL: [char; 12] = [
            ' ', '\n', '\t', '\0', '"', '\\', 'é', 'ß', 'İ', '\u{301}', '語', '🦀',
        ];
        let code = match self.entropy.up_to(99) {
            0..60 => 'a' as i128 + self.small().min(25),
            60..70 => self.entropy.between('0' as i128, '9' as i128),
            70..85 => self.entropy.between(' ' as i128, '~' as i128),
            85..97 => return self.entropy.pick(&UNUSUAL),
            _ => self.entropy.between(0, char::MAX as i128),
        };
        char::from_u32(code as u32).unwrap_or(char::MAX)
    }

    fn float(&mut self, range: Option<(f64, f64)>) -> Option<f64> {
        const UNUSUAL: [f64; 8] = [
            -0.0,
            0.1,
            f64::EPSILON,
            f64::MIN_POSITIVE,
            f64::MAX,
            f64::MIN,
            f64::INFINITY,
            f64::NEG_INFINITY,
        ];
        let fraction = self.entropy.up_to(u32::MAX.into()) as f64 / f64::from(u32::MAX);
        Some(match (range, self.entropy.up_to(99)) {
            (Some((min, max)), _) if min > max || min.is_nan() || max.is_nan() => return None,
            (Some((min, max)), 0..10) => self.entropy.pick(&[min, max]),
            (Some((min, max)), _) => (min * (1.0 - fraction) + max * fraction).max(min).min(max),
            (None, 0..70) => self.small() as f64 * self.entropy.pick(&[1.0, 1.0, 0.5, -1.0]),
            (None, 70..80) => self.entropy.pick(&UNUSUAL),
            (None, _) => (fraction - 0.5) * 10_f64.powi(self.entropy.between(-3, 12) as i32),
        })
    }

    fn len(&mut self) -> usize {
        let longest = self.entropy.pick(&[1, 2, 2, 4, 4, 4, 8, 40]);
        self.entropy.below(longest + 1)
    }

    /// An earlier value, or a prefix or an extension of one.
    fn earlier(&mut self, domain: &Domain) -> Option<Value> {
        if self.others.is_empty() || !self.entropy.percent(self.reuse_pct) {
            return None;
        }
        // Values of other domains share the list, so one try would often miss.
        let mut tries = (0..3).map(|_| &self.others[self.entropy.below(self.others.len())]);
        let mut value = tries.find(|value| domain.contains(value))?.clone();
        match (&mut value, domain, self.entropy.up_to(7)) {
            (Value::Text(text), _, 0) => drop(text.pop()),
            (Value::Text(text), _, 1) => text.push(self.letter()),
            (Value::List(items), Domain::List(_), 0) => drop(items.pop()),
            (Value::List(items), Domain::List(item), 1) => items.extend(self.value(item, None)),
            _ => {}
        }
        Some(value)
    }

    fn fresh(&mut self, domain: &Domain) -> Option<Value> {
        Some(match domain {
            Domain::Float(range) => Value::Float(self.float(*range)?),
            Domain::Text => Value::Text(String::from_iter((0..self.len()).map(|_| self.letter()))),
            Domain::Bytes => Value::Bytes(self.bytes()),
            Domain::Seeded => Value::Seeded(self.entropy.up_to(u64::MAX), Box::default()),
            Domain::List(item) => {
                let items = (0..self.len()).filter_map(|_| self.value(item, None));
                Value::List(items.collect())
            }
            Domain::Tuple(fields) => {
                let items = fields.iter().map(|field| self.value(field, None));
                Value::List(items.collect::<Option<_>>()?)
            }
            Domain::Span(end) => {
                let mut ends = vec![self.value(end, None)?, self.value(end, None)?];
                if is_greater(&ends[0], &ends[1]) {
                    ends.reverse();
                }
                Value::List(ends)
            }
            Domain::OneOf(variants) => {
                let position = self.entropy.below(variants.len());
                Value::Variant(position, Box::new(self.value(&variants[position], None)?))
            }
            Domain::Int(..) | Domain::Handle(_) | Domain::State => self.value(domain, None)?,
        })
    }

    /// `arbitrary` reads zeros past the end, so short and sparse inputs make small values.
    fn bytes(&mut self) -> Vec<u8> {
        let len = self.entropy.pick(&[2, 8, 16, 32, 64, 256]);
        let density = self.entropy.pick(&[25, 100, 100]);
        let byte = |_| match self.entropy.percent(density) {
            true => self.entropy.up_to(255) as u8,
            false => 0,
        };
        (0..len).map(byte).collect()
    }

    fn handle(&mut self, slot: usize, at: Option<CurrentObject<'_>>) -> Option<Value> {
        let count = match at {
            Some(at) => at.frame.handles.slots.get(slot).map_or(0, Vec::len),
            None => 3,
        };
        let last = count.checked_sub(1)? as i128;
        // A recent handle is more likely to be live.
        let first = self.entropy.pick(&[0, (last - 2).max(0)]);
        Some(Value::Int(self.entropy.between(first, last)))
    }

    /// The calls that build another object. It is often a near copy of the one at hand, since
    /// unrelated objects hardly test `==` or a merge.
    fn state(&mut self, at: Option<CurrentObject<'_>>) -> Option<Vec<Call>> {
        let history = at.map_or(&[][..], |at| at.history);
        // Objects do not nest, or a sequence could double in size with each call.
        let is_flat = |call: &&Call| !self.table.operations[call.operation].takes_other_objects();
        let is_copy = history.first().filter(is_flat).is_some() && self.entropy.percent(50);
        let (mut calls, more) = if is_copy {
            let mut calls = Vec::from_iter(history.iter().filter(is_flat).cloned());
            if calls.len() > 1 && self.entropy.percent(40) {
                calls.remove(1 + self.entropy.below(calls.len() - 1));
            }
            (calls, self.entropy.pick(&[0, 0, 1, 2]))
        } else {
            let constructor = self.call_for_argument(Operation::is_constructor)?;
            (vec![constructor], self.len().min(MAX_ARGUMENT_CALLS))
        };
        let changes_object = |operation: &Operation| {
            operation.receiver == Receiver::Exclusive
                || operation.makes.is_some() && !operation.is_constructor()
        };
        calls.extend((0..more).filter_map(|_| self.call_for_argument(changes_object)));
        Some(calls)
    }

    fn call_for_argument(&mut self, fits: fn(&Operation) -> bool) -> Option<Call> {
        let weight = |(operation, is_enabled): (&Operation, &bool)| {
            u64::from(*is_enabled && fits(operation) && !operation.takes_other_objects())
        };
        let weights = Vec::from_iter(self.table.operations.iter().zip(self.enabled).map(weight));
        let mut call = Call::of(self.entropy.weighted(&weights)?);
        self.fill(&mut call, None).map(|()| call)
    }
}
