//! Draws literals, and varies them.

mod edits;

use fastrand::Rng;
use mantic_calls::Value;

use super::plain::Plain;
use super::seeds::Seeds;

const MAX_TEXT_LENGTH: usize = 320;
const MAX_LIST_LENGTH: usize = 70;
const WORD_LENGTHS: std::ops::RangeInclusive<usize> = 2..=12;
const MAX_LEARNED: usize = 2000;
/// The least whole number that an `f64` cannot hold.
pub(crate) const BEYOND_FLOATS: i128 = (1 << 53) + 1;
const USUAL_LETTERS: &str = "aabbcxzAZ0019 .,-+_:/=";
const RARE_LETTERS: &str =
    "\0\t\n\r\"'\\%&#<>()[]{}*?!@^~|;$\u{7f}éÉßİДдǅ中😀\u{301}\u{a0}²٣\u{feff}\u{2028}";
const RARE_FLOATS: [f64; 10] = [
    f64::NAN,
    f64::INFINITY,
    f64::NEG_INFINITY,
    -0.0,
    f64::MAX,
    f64::MIN,
    f64::MIN_POSITIVE,
    f64::EPSILON,
    1e19,
    1e-7,
];
/// The powers of two at which a type of integers, or the exact integers of a float, end.
const EDGES: [u32; 12] = [7, 8, 15, 16, 24, 31, 32, 53, 54, 63, 64, 100];

#[derive(Debug)]
pub(crate) struct Literals {
    pub random: Rng,
    texts: Vec<Vec<char>>,
    /// The crate's own short strings.
    words: Vec<Vec<char>>,
    letters: Vec<char>,
    integers: Vec<i128>,
    floats: Vec<f64>,
}

/// What is known of the case that a literal is in.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Hints<'a> {
    /// The case's other literals.
    pub others: &'a [&'a Value],
    /// Unequal numbers that the case has compared.
    pub operands: &'a [(u64, u64)],
}

impl Literals {
    pub(crate) fn new(seeds: &Seeds, seed: u64) -> Literals {
        let mut literals = Literals {
            random: Rng::with_seed(seed),
            texts: vec![Vec::new(), vec!['a'], vec!['1']],
            words: Vec::new(),
            letters: USUAL_LETTERS.chars().collect(),
            integers: vec![10, 100, 1000],
            floats: vec![0.5, 1.0, 2.5],
        };
        literals.add(seeds);
        literals
    }

    /// Adding the same seeds again makes them likelier.
    pub(crate) fn add(&mut self, seeds: &Seeds) {
        self.texts
            .extend(seeds.texts.iter().map(|it| it.chars().collect()));
        self.texts.extend(
            seeds
                .bytes
                .iter()
                .map(|it| it.iter().map(|&it| char::from(it)).collect()),
        );
        self.words = self
            .texts
            .iter()
            .filter(|it| WORD_LENGTHS.contains(&it.len()))
            .cloned()
            .collect();
        self.letters.extend(&seeds.letters);
        self.integers.extend(&seeds.integers);
        self.floats
            .extend(seeds.floats.iter().map(|&it| f64::from_bits(it)));
    }

    /// Takes in a result, since one function's output is often another's input.
    pub(super) fn learn(&mut self, plain: &Plain, value: &Value) {
        if let Some(text) = letters_of(plain, value).filter(|it| it.len() <= MAX_TEXT_LENGTH / 4)
            && self.texts.len() < MAX_LEARNED
        {
            self.texts.push(text);
        }
    }

    pub(crate) fn chance(&mut self, percent: u32) -> bool {
        self.random.u32(..100) < percent
    }

    pub(crate) fn draw(&mut self, plain: &Plain) -> Value {
        match plain.peeled() {
            Plain::Bool => Value::Int(self.random.bool().into()),
            Plain::Ordering => Value::Int(self.random.i128(-1..=1)),
            Plain::Char => Value::Int(self.letter() as i128),
            Plain::Int(name) => Value::Int(self.integer_of(name)),
            Plain::Float(name) => float_value(name, self.float()),
            Plain::Array(item, length) if self.chance(30) => {
                Value::List(vec![self.draw(item); *length])
            }
            Plain::Array(item, length) => {
                Value::List((0..*length).map(|_| self.draw(item)).collect())
            }
            Plain::Tuple(fields) => Value::List(fields.iter().map(|it| self.draw(it)).collect()),
            Plain::Option(inner) => {
                Value::List(Vec::from_iter(self.chance(70).then(|| self.draw(inner))))
            }
            Plain::Slice(item) | Plain::Vec(item) if !plain.is_bytes() || self.chance(40) => {
                let longest = if self.chance(90) { 5 } else { MAX_LIST_LENGTH };
                Value::List(
                    (0..self.random.usize(..longest))
                        .map(|_| self.draw(item))
                        .collect(),
                )
            }
            _ => {
                let mut text = match self.chance(75) {
                    true => self.known_text(),
                    false => (0..self.random.usize(..7)).map(|_| self.letter()).collect(),
                };
                while self.chance(40) {
                    self.edit(&mut text, Hints::default());
                }
                text_value(plain, &text)
            }
        }
    }

    /// One of `seeds` that is of this type, or a number next to one.
    pub(crate) fn one_of(&mut self, seeds: &Seeds, plain: &Plain) -> Option<Value> {
        match plain.peeled() {
            Plain::Int(name) => {
                let number = self
                    .random
                    .choice(&seeds.integers)?
                    .saturating_add(self.random.i128(-1..=1));
                fits(name, number).then_some(Value::Int(number))
            }
            Plain::Float(name) => Some(float_value(
                name,
                f64::from_bits(*self.random.choice(&seeds.floats)?),
            )),
            Plain::Char => Some(Value::Int(*self.random.choice(&seeds.letters)? as i128)),
            _ if plain.is_text() => {
                let letters = seeds.letters.iter().map(char::to_string);
                let texts = Vec::from_iter(seeds.texts.iter().cloned().chain(letters));
                self.random.choice(texts).map(Value::Text)
            }
            _ => None,
        }
    }

    /// A value near `value`.
    pub(crate) fn vary(&mut self, plain: &Plain, value: &Value, hints: Hints<'_>) -> Value {
        if let Some(mut text) =
            letters_of(plain, value).filter(|_| plain.is_text() || self.chance(60))
        {
            self.edit(&mut text, hints);
            while self.chance(35) {
                self.edit(&mut text, hints);
            }
            return text_value(plain, &text);
        }
        match (plain.peeled(), value) {
            (Plain::Int(name), Value::Int(number)) => {
                let varied = self.vary_integer(*number, hints);
                Value::Int(if fits(name, varied) {
                    varied
                } else {
                    self.integer_of(name)
                })
            }
            (Plain::Float(name), Value::Float(bits)) if self.chance(60) => {
                let number = f64::from_bits(*bits);
                let near = [
                    -number,
                    number + 1.0,
                    number - 0.5,
                    number * 2.0,
                    number / 10.0,
                    number.round(),
                    number.next_up(),
                ];
                float_value(name, self.pick(&near))
            }
            (_, Value::List(items)) if !items.is_empty() && self.chance(90) => {
                Value::List(self.vary_list(plain, items, hints))
            }
            _ => self.draw(plain),
        }
    }

    fn vary_list(&mut self, plain: &Plain, items: &[Value], hints: Hints<'_>) -> Vec<Value> {
        let (mut items, at) = (items.to_vec(), self.random.usize(..items.len()));
        match (plain.item(), self.random.u32(..8)) {
            (Some(_), 0) => drop(items.remove(at)),
            (Some(item), 1 | 2) => {
                items.insert(at + usize::from(self.random.bool()), self.draw(item))
            }
            (Some(_), 3) => items.push(items[at].clone()),
            (Some(_), 4) => items.rotate_left(at),
            _ => {
                if let Some(part) = plain.part(at) {
                    items[at] = self.vary(part, &items[at], hints);
                }
            }
        }
        items.truncate(plain.item().map_or(usize::MAX, |_| MAX_TEXT_LENGTH));
        items
    }

    fn vary_integer(&mut self, number: i128, hints: Hints<'_>) -> i128 {
        let step = self.random.i128(-1..=1);
        let other = self.other(hints).and_then(|it| match it {
            Value::Int(other) => Some(*other),
            Value::Text(text) => Some(text.len() as i128),
            _ => None,
        });
        match self.random.u32(..10) {
            0..=2 if !hints.operands.is_empty() => {
                let (left, right) = self.pick(hints.operands);
                // An operand has lost its type, and may be this number after some addition.
                let (left, right) = (i128::from(left as i64), i128::from(right as i64));
                let wanted = self
                    .counterpart(number as u64, hints)
                    .map(|it| i128::from(it as i64));
                let shifted = self.pick(&[
                    right,
                    number.saturating_add(right - left),
                    number.saturating_add(left - right),
                ]);
                wanted.unwrap_or(shifted).saturating_add(step)
            }
            0..=3 => number.saturating_add(self.random.i128(-2..=2)),
            4 if let Some(other) = other => other.saturating_add(step),
            5 => self.pick(&[
                number.saturating_neg(),
                number.saturating_mul(2),
                number / 2,
                number.saturating_mul(10),
            ]),
            6 => {
                number
                    ^ 1 << self
                        .random
                        .u32(..=(number.unsigned_abs() | 128).ilog2().min(126))
            }
            _ => self.integer(),
        }
    }

    /// A number that the case has compared with `number`.
    fn counterpart(&mut self, number: u64, hints: Hints<'_>) -> Option<u64> {
        let both_ways = hints
            .operands
            .iter()
            .flat_map(|&(left, right)| [(left, right), (right, left)]);
        let others = Vec::from_iter(both_ways.filter(|it| it.0 == number).map(|it| it.1));
        self.random.choice(others)
    }

    fn known_text(&mut self) -> Vec<char> {
        self.texts[self.random.usize(..self.texts.len())].clone()
    }

    fn other<'a>(&mut self, hints: Hints<'a>) -> Option<&'a Value> {
        self.random.choice(hints.others).copied()
    }

    fn letter(&mut self) -> char {
        match self.random.u32(..10) {
            0..=1 => self.pick(&Vec::from_iter(RARE_LETTERS.chars())),
            2 => self.random.char('\0'..='\u{ff}'),
            3..=5 => self.pick(USUAL_LETTERS.as_bytes()).into(),
            _ => self.letters[self.random.usize(..self.letters.len())],
        }
    }

    fn integer(&mut self) -> i128 {
        let size = match self.random.u32(..20) {
            0..=6 => self.random.i128(0..=4),
            7..=10 => self.random.i128(0..=32),
            11 => self.random.i128(0..=300),
            12..=15 => self.integers[self.random.usize(..self.integers.len())]
                .saturating_add(self.pick(&[0, 0, 1, -1])),
            16..=17 => (1 << self.pick(&EDGES)) + self.random.i128(-2..=1),
            18 => 10_i128.pow(self.random.u32(..21)) - self.random.i128(0..=1),
            _ => self.random.i128(0..) >> self.random.u32(60..127),
        };
        if self.chance(20) { -size } else { size }
    }

    fn integer_of(&mut self, name: &str) -> i128 {
        let (least, greatest) = Plain::ends(name);
        let number = self.integer();
        match self.random.u32(..50) {
            0 => least,
            1 if name == "u128" => -1,
            1 => greatest,
            2 => self.random.i128(least..=greatest),
            _ if fits(name, number) => number,
            _ => number.saturating_abs() & greatest,
        }
    }

    fn float(&mut self) -> f64 {
        let size = match self.random.u32(..20) {
            0 => self.pick(&RARE_FLOATS),
            1 => f64::from_bits(self.random.u64(..)),
            2..=5 => self.floats[self.random.usize(..self.floats.len())],
            6..=11 => self.integer() as f64,
            12..=16 => f64::from(self.random.u32(..40)) / 4.0,
            _ => f64::from(self.random.u32(..2000)) / 100.0,
        };
        if self.chance(25) { -size } else { size }
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.random.usize(..items.len())]
    }
}

fn fits(name: &str, number: i128) -> bool {
    let (least, greatest) = Plain::ends(name);
    (least..=greatest).contains(&number)
}

fn float_value(name: &str, number: f64) -> Value {
    Value::float(if name == "f32" {
        f64::from(number as f32)
    } else {
        number
    })
}

/// A string, or a list of bytes with a letter for each.
fn letters_of(plain: &Plain, value: &Value) -> Option<Vec<char>> {
    let letter = |item: &Value| {
        if let Value::Int(byte) = item {
            Some(char::from(*byte as u8))
        } else {
            None
        }
    };
    match value {
        Value::Text(text) => Some(text.chars().collect()),
        _ if plain.is_bytes() && plain.item().is_some() => {
            value.items().iter().map(letter).collect()
        }
        _ => None,
    }
}

fn text_value(plain: &Plain, text: &[char]) -> Value {
    if plain.is_text() {
        return Value::Text(text.iter().collect());
    }
    let bytes = |&letter: &char| {
        u8::try_from(letter).map_or_else(|_| letter.to_string().into_bytes(), |byte| vec![byte])
    };
    Value::List(
        text.iter()
            .flat_map(bytes)
            .map(|it| Value::Int(it.into()))
            .collect(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_operand_of_a_comparison_becomes_the_input() {
        let mut literals = Literals::new(&Seeds::default(), 1);
        let hints = Hints {
            others: &[],
            operands: &[(7, 734_211)],
        };
        let mut varied = (0..100).map(|_| literals.vary(&Plain::Int("u32"), &Value::Int(7), hints));
        assert!(varied.any(|it| it == Value::Int(734_211)));
    }

    #[test]
    fn a_varied_value_keeps_to_its_type() {
        let mut literals = Literals::new(&Seeds::default(), 2);
        let plain = Plain::Array(Box::new(Plain::Int("i8")), 3);
        let mut value = literals.draw(&plain);
        for _ in 0..5000 {
            value = literals.vary(&plain, &value, Hints::default());
            assert_eq!(value.items().len(), 3);
            assert!(
                value
                    .items()
                    .iter()
                    .all(|it| matches!(it, Value::Int(-128..=127)))
            );
        }
    }
}
