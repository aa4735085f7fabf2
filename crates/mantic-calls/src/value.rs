//! Literals and results, free of their types, and their form as bytes.

/// A value of a [`Plain`](crate::Plain) type.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Value {
    /// An integer, a `char`, a `bool` or an `Ordering`. A `u128` keeps its bits.
    Int(i128),
    /// The bits of an `f64`.
    Float(u64),
    /// A string.
    Text(String),
    /// A list, a tuple, or an `Option` as a list of at most one.
    List(Vec<Value>),
}

impl Value {
    /// The value of `()`.
    pub const UNIT: Value = Value::List(Vec::new());

    /// All NaNs are one value, since their bits are not specified.
    pub fn float(number: f64) -> Value {
        Value::Float(if number.is_nan() { f64::NAN } else { number }.to_bits())
    }

    /// The items of a list. Any other value has none.
    pub fn items(&self) -> &[Value] {
        match self {
            Value::List(items) => items,
            _ => &[],
        }
    }

    pub(crate) fn write(&self, bytes: &mut Vec<u8>) {
        match self {
            Value::Int(number) => {
                bytes.push(0);
                write_number(bytes, ((number << 1) ^ (number >> 127)) as u128);
            }
            Value::Float(bits) => {
                bytes.push(1);
                write_number(bytes, (*bits).into());
            }
            Value::Text(text) => {
                bytes.push(2);
                write_text(bytes, text);
            }
            Value::List(items) => {
                bytes.push(3);
                write_list(bytes, items, |bytes, item| item.write(bytes));
            }
        }
    }

    pub(crate) fn read(bytes: &mut &[u8]) -> Option<Value> {
        Some(match *bytes.split_off_first()? {
            0 => {
                let folded: u128 = read_number(bytes)?;
                Value::Int((folded >> 1) as i128 ^ -((folded & 1) as i128))
            }
            1 => Value::Float(read_number(bytes)?),
            2 => Value::Text(read_text(bytes)?),
            _ => Value::List(read_list(bytes, Value::read)?),
        })
    }
}

/// Writes seven bits to a byte, the lowest first.
pub(crate) fn write_number(bytes: &mut Vec<u8>, mut number: u128) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

pub(crate) fn read_number<T: TryFrom<u128>>(bytes: &mut &[u8]) -> Option<T> {
    let mut number = 0;
    for shift in (0..u128::BITS).step_by(7) {
        let byte = *bytes.split_off_first()?;
        number |= u128::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return number.try_into().ok();
        }
    }
    None
}

pub(crate) fn write_text(bytes: &mut Vec<u8>, text: &str) {
    write_number(bytes, text.len() as u128);
    bytes.extend_from_slice(text.as_bytes());
}

/// Broken code can return a string that is not UTF-8.
pub(crate) fn read_text(bytes: &mut &[u8]) -> Option<String> {
    let length: usize = read_number(bytes)?;
    Some(String::from_utf8_lossy(bytes.split_off(..length)?).into_owned())
}

pub(crate) fn write_list<T>(bytes: &mut Vec<u8>, items: &[T], write: impl Fn(&mut Vec<u8>, &T)) {
    write_number(bytes, items.len() as u128);
    for item in items {
        write(bytes, item);
    }
}

pub(crate) fn read_list<T>(
    bytes: &mut &[u8],
    read: impl Fn(&mut &[u8]) -> Option<T>,
) -> Option<Vec<T>> {
    let length: usize = read_number(bytes)?;
    (0..length).map(|_| read(bytes)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_read_as_it_was_written_and_a_part_of_one_is_not_read() {
        let numbers = [0, -1, 64, i128::MIN, i128::MAX].map(Value::Int);
        let others = [Value::float(-0.5), Value::Text("é\0".into()), Value::UNIT];
        let value = Value::List([&numbers[..], &others].concat());
        let mut bytes = Vec::new();
        value.write(&mut bytes);
        assert_eq!(Value::read(&mut &bytes[..]), Some(value));
        for length in 0..bytes.len() {
            assert_eq!(Value::read(&mut &bytes[..length]), None);
        }
    }
}
