//! Arithmetic, for counts and for types whose view is a number.

use mantic_core::engine::Value;

use super::function::ShapePattern::{Integer, Is};
use super::function::{BOOL, Function, Inputs, ShapePattern, function, sign};
use crate::observed::truth;
use crate::shape::Shape;

const WIDEST: ShapePattern = Is(Shape::WIDEST);
const FLOAT: ShapePattern = Is(Shape::Float("f64"));
const ORDER: ShapePattern = Is(Shape::Int("i8"));

/// A function of two integers, which Rust writes with an operator or with a method.
macro_rules! on_integers {
    ($name:literal, $families:literal, $kind:ident $word:literal, $apply:expr) => {{
        let code = on_integers!($kind $word);
        function($name, (&[Integer], WIDEST), $families, code, |it| binary(it, $apply))
    }};
    (operator $symbol:literal) => { concat!("($0 as i128 ", $symbol, " $1 as i128)") };
    (method $method:literal) => { concat!("($0 as i128).", $method, "($1 as i128)") };
}

/// A method of `f64`, which is defined for the inputs that `$filter` lets through.
macro_rules! on_real {
    ($method:ident, $filter:expr) => {{
        let (name, code) = (
            stringify!($method),
            concat!("$0.", stringify!($method), "()"),
        );
        function(name, (&[], FLOAT), name, code, |it| {
            float($filter(it.float(0)?)?.$method())
        })
    }};
}

pub(super) static AS_INTEGER: Function = function(
    "integer",
    (&[], WIDEST),
    "i128 u128 i64 u64 i32 u32 isize usize",
    "$0.parse::<i128>().unwrap()",
    |it| it.text(0)?.parse().ok().map(Value::Int),
);
pub(super) static AS_FLOAT: Function = function(
    "number",
    (&[], FLOAT),
    "f64 f32",
    "$0.to_string().split('/').map(|part| part.parse::<f64>().unwrap()).reduce(|x, y| x \
         / y).unwrap()",
    |it| float(it.float(0).or_else(|| number(it.text(0)?))?),
);

/// A decimal or a fraction.
pub(crate) fn number(text: &str) -> Option<f64> {
    match text.split_once('/') {
        Some((above, below)) => Some(above.parse::<f64>().ok()? / below.parse::<f64>().ok()?),
        None => text.parse().ok(),
    }
}

/// How a count follows from the count before.
pub(super) static COUNTING: &[Function] = &[
    function("plus_one", (&[], WIDEST), "", "($0 as i128 + 1)", |it| {
        unary(it, |a| a.checked_add(1))
    }),
    function("minus_one", (&[], WIDEST), "", "($0 as i128 - 1)", |it| {
        unary(it, |a| a.checked_sub(1))
    }),
    on_integers!("sum", "add", operator "+", i128::checked_add),
    on_integers!("minus", "sub", operator "-", i128::checked_sub),
    on_integers!("min", "min", method "min", |a, b| Some(a.min(b))),
    on_integers!("max", "max", method "max", |a, b| Some(a.max(b))),
];

pub(super) static INTEGERS: &[Function] = &[
    function("negated", (&[], WIDEST), "neg", "(-($0 as i128))", |it| {
        unary(it, i128::checked_neg)
    }),
    function(
        "abs",
        (&[], WIDEST),
        "abs magnitude",
        "($0 as i128).abs()",
        |it| unary(it, i128::checked_abs),
    ),
    function(
        "complement",
        (&[], WIDEST),
        "not",
        "(!($0 as i128))",
        |it| unary(it, |a| Some(!a)),
    ),
    function(
        "root",
        (&[], WIDEST),
        "sqrt isqrt",
        "($0 as i128).isqrt()",
        |it| unary(it, i128::checked_isqrt),
    ),
    on_integers!("product", "mul", operator "*", i128::checked_mul),
    on_integers!("quotient", "div", operator "/", i128::checked_div),
    on_integers!("remainder", "rem", operator "%", i128::checked_rem),
    on_integers!("modulo", "rem_euclid", method "rem_euclid", i128::checked_rem_euclid),
    function(
        "power",
        (&[Integer], WIDEST),
        "pow powi powu",
        "($0 as i128).pow($1 as u32)",
        |it| binary(it, |a, b| a.checked_pow(b.try_into().ok()?)),
    ),
    on_integers!("and", "intersection", operator "&", |a, b| Some(a & b)),
    on_integers!("or", "union", operator "|", |a, b| Some(a | b)),
    on_integers!("xor", "symmetric_difference", operator "^", |a, b| Some(a ^ b)),
    function(
        "shifted_left",
        (&[Integer], WIDEST),
        "shl",
        "($0 as i128 * 2_i128.pow($1 as u32))",
        |it| {
            binary(it, |a, b| {
                a.checked_mul(2_i128.checked_pow(b.try_into().ok()?)?)
            })
        },
    ),
    function(
        "shifted_right",
        (&[Integer], WIDEST),
        "shr",
        "($0 as i128 >> ($1 as i128).min(127))",
        |it| binary(it, |a, b| (b >= 0).then(|| a >> b.min(127))),
    ),
    function(
        "bit",
        (&[Integer], BOOL),
        "bit",
        "($0 as i128 >> ($1 as i128).min(127) & 1 == 1)",
        |it| binary(it, |a, b| (b >= 0).then(|| a >> b.min(127) & 1)),
    ),
    function(
        "compared",
        (&[Integer], ORDER),
        "cmp",
        "(($0 as i128).cmp(&($1 as i128)) as i8)",
        |it| sign(it.integer(0)?.cmp(&it.integer(1)?)),
    ),
];

/// A law compares these within a tolerance. Each is undefined where rounding could decide.
pub(super) static REALS: &[Function] = &[
    function("negated", (&[], FLOAT), "neg", "(-$0)", |it| {
        float(-it.float(0)?)
    }),
    on_real!(abs, Some),
    on_real!(floor, off_step),
    on_real!(ceil, off_step),
    on_real!(trunc, off_step),
    on_real!(round, off_step),
    on_real!(sqrt, Some),
    function("is_zero", (&[], BOOL), "is_zero", "($0 == 0.0)", |it| {
        Some(truth(it.float(0)? == 0.0))
    }),
    function("sum", (&[FLOAT], FLOAT), "add", "($0 + $1)", |it| {
        sum(it.float(0)?, it.float(1)?)
    }),
    function("minus", (&[FLOAT], FLOAT), "sub", "($0 - $1)", |it| {
        sum(it.float(0)?, -it.float(1)?)
    }),
    function("product", (&[FLOAT], FLOAT), "mul", "($0 * $1)", |it| {
        float(it.float(0)? * it.float(1)?)
    }),
    function("quotient", (&[FLOAT], FLOAT), "div", "($0 / $1)", |it| {
        float(it.float(0)? / it.float(1)?)
    }),
    function("remainder", (&[FLOAT], FLOAT), "rem", "($0 % $1)", |it| {
        let (dividend, divisor) = (it.float(0)?, it.float(1)?);
        let times = off_step(dividend / divisor)?;
        float(dividend % divisor).filter(|_| times.abs() < 1e6)
    }),
    function("min", (&[FLOAT], FLOAT), "min", "$0.min($1)", |it| {
        float(it.float(0)?.min(it.float(1)?))
    }),
    function("max", (&[FLOAT], FLOAT), "max", "$0.max($1)", |it| {
        float(it.float(0)?.max(it.float(1)?))
    }),
    function(
        "compared",
        (&[FLOAT], ORDER),
        "cmp",
        "($0.total_cmp(&$1) as i8)",
        |it| {
            let (left, right) = (it.float(0)?, it.float(1)?);
            sign(left.total_cmp(&right)).filter(|_| left != right)
        },
    ),
];

fn unary(it: &Inputs<'_>, apply: fn(i128) -> Option<i128>) -> Option<Value> {
    apply(it.integer(0)?).map(Value::Int)
}

fn binary(it: &Inputs<'_>, apply: fn(i128, i128) -> Option<i128>) -> Option<Value> {
    apply(it.integer(0)?, it.integer(1)?).map(Value::Int)
}

fn float(number: f64) -> Option<Value> {
    number.is_finite().then_some(Value::Float(number))
}

/// A number that is not close to a multiple of a half.
fn off_step(number: f64) -> Option<f64> {
    ((number * 2.0 - (number * 2.0).round()).abs() > 1e-6).then_some(number)
}

fn sum(left: f64, right: f64) -> Option<Value> {
    let has_cancelled = (left + right).abs() < left.abs() * 1e-6;
    float(left + right).filter(|_| !has_cancelled)
}
