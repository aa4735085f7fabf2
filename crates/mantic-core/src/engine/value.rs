//! Arguments and observations, free of their types.

use std::mem;
use std::ops::Deref;

/// An argument, or what could be seen of a result.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    /// An integer, a `char`, a `bool`, or the position of a choice or a handle.
    Int(i128),
    /// A floating-point number.
    Float(f64),
    /// A string, or the `Debug` text of a result.
    Text(String),
    /// The input from which `arbitrary` or a user's function makes the argument.
    Bytes(Vec<u8>),
    /// The seed of a generator that shrinks its own values, and the steps of that shrinking:
    /// `true` for one towards a simpler value, and `false` for one back.
    Seeded(u64, Box<[bool]>),
    /// A collection, a tuple, or the ends of a range.
    List(Vec<Value>),
    /// The position of an enum's variant, and its content.
    Variant(usize, Box<Value>),
    /// Another object, as the calls that build it.
    State(Vec<Call>),
    /// A result that shows nothing.
    #[default]
    Opaque,
}

/// One call. It holds all its inputs, so that any other call can be deleted.
#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    /// The position in the table.
    pub operation: usize,
    pub arguments: Arguments,
    /// Whether later calls are made on the object that this borrowing method returns.
    pub replaces_self: bool,
}

/// The values of one call. Most calls have at most two, and an allocation would double their cost.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Arguments {
    #[default]
    None,
    One([Value; 1]),
    Two([Value; 2]),
    More(Vec<Value>),
}

impl Deref for Arguments {
    type Target = [Value];

    #[inline]
    fn deref(&self) -> &[Value] {
        match self {
            Arguments::None => &[],
            Arguments::One(values) => values,
            Arguments::Two(values) => values,
            Arguments::More(values) => values,
        }
    }
}

impl Arguments {
    /// Makes a value for each item, unless one of them cannot be made.
    #[inline]
    pub fn try_map<T>(items: &[T], mut make: impl FnMut(&T) -> Option<Value>) -> Option<Self> {
        Some(match items {
            [] => Arguments::None,
            [only] => Arguments::One([make(only)?]),
            [first, second] => Arguments::Two([make(first)?, make(second)?]),
            more => Arguments::More(more.iter().map(make).collect::<Option<_>>()?),
        })
    }

    /// Room for `len` values, which are yet to be set.
    #[inline]
    pub fn resize(&mut self, len: usize) -> &mut [Value] {
        if self.len() != len {
            *self = Arguments::copied_from(&vec![Value::Opaque; len]);
        }
        match self {
            Arguments::None => &mut [],
            Arguments::One(values) => values,
            Arguments::Two(values) => values,
            Arguments::More(values) => values,
        }
    }

    /// Copies integers in place. A clone is built in a temporary and then moved, which stalls the
    /// CPU.
    #[inline(always)]
    pub fn set(&mut self, source: &Arguments) {
        self.clear();
        match *source {
            Arguments::None => {}
            Arguments::One([Value::Int(only)]) => {
                mem::forget(mem::replace(self, Arguments::One([Value::Int(only)])));
            }
            Arguments::Two([Value::Int(first), Value::Int(second)]) => {
                let both = Arguments::Two([Value::Int(first), Value::Int(second)]);
                mem::forget(mem::replace(self, both));
            }
            _ => self.clone_from(source),
        }
    }

    /// Integers own nothing, and a call of the destructor for them would slow every call.
    #[inline(always)]
    fn clear(&mut self) {
        match self {
            Arguments::None => {}
            Arguments::One([Value::Int(_)]) | Arguments::Two([Value::Int(_), Value::Int(_)]) => {
                mem::forget(mem::take(self));
            }
            _ => *self = Arguments::None,
        }
    }

    pub fn copied_from(values: &[Value]) -> Arguments {
        Arguments::try_map(values, |value| Some(value.clone())).unwrap_or_default()
    }
}

impl Value {
    /// The values directly inside this one.
    pub fn parts(&self) -> &[Value] {
        match self {
            Value::List(items) => items,
            Value::Variant(_, content) => std::slice::from_ref(content),
            _ => &[],
        }
    }

    /// Whether this value, or any inside it, passes the test.
    #[inline]
    pub fn any(&self, test: &impl Fn(&Value) -> bool) -> bool {
        match self {
            Value::Int(_) => test(self),
            Value::State(calls) if !test(self) => calls.iter().any(|call| call.any(test)),
            _ => test(self) || self.parts().iter().any(|part| part.any(test)),
        }
    }
}

impl Call {
    pub fn new(operation: usize, arguments: &[Value]) -> Call {
        Call {
            operation,
            arguments: Arguments::copied_from(arguments),
            replaces_self: false,
        }
    }

    /// A call without arguments, or one that has yet to get them.
    pub fn of(operation: usize) -> Call {
        Call::new(operation, &[])
    }

    pub fn replacing_self(mut self, replaces_self: bool) -> Call {
        self.replaces_self = replaces_self;
        self
    }

    pub fn with_arguments(&self, arguments: &[Value]) -> Call {
        Call::new(self.operation, arguments).replacing_self(self.replaces_self)
    }

    #[inline]
    pub fn copy_onto(&self, calls: &mut Vec<Call>) {
        const EMPTY: Call = Call {
            operation: 0,
            arguments: Arguments::None,
            replaces_self: false,
        };
        let position = calls.len();
        calls.push(EMPTY);
        let copy = &mut calls[position];
        (copy.operation, copy.replaces_self) = (self.operation, self.replaces_self);
        copy.arguments.set(&self.arguments);
    }

    pub fn any(&self, test: &impl Fn(&Value) -> bool) -> bool {
        self.arguments.iter().any(|argument| argument.any(test))
    }

    pub fn with_argument(&self, position: usize, value: Value) -> Call {
        let mut arguments = self.arguments.to_vec();
        arguments[position] = value;
        self.with_arguments(&arguments)
    }
}
