//! Compares a `Result` whose error has no `==`, such as `io::Result`: any two errors are alike.

use std::fmt::{self, Debug, Formatter};

/// What stands for an error in a text that is compared.
pub const ANY_ERROR: &str = "Err(..)";

/// A `Result` with the text of its error, which is shown but not compared.
///
/// The format `{:-?}`, which the standard library leaves unused, gives a text to compare: it leaves
/// the error out.
pub struct Fallible<T>(Result<T, String>);

impl<T> Fallible<T> {
    pub fn new<E: Debug>(result: Result<T, E>) -> Self {
        Fallible(result.map_err(|error| format!("{error:?}")))
    }
}

impl<T: Debug> Debug for Fallible<T> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Ok(value) => f.debug_tuple("Ok").field(value).finish(),
            Err(_) if f.sign_minus() => f.write_str(ANY_ERROR),
            Err(error) => write!(f, "Err({error})"),
        }
    }
}

impl<T: PartialEq<U>, U> PartialEq<Fallible<U>> for Fallible<T> {
    fn eq(&self, other: &Fallible<U>) -> bool {
        match (&self.0, &other.0) {
            (Ok(left), Ok(right)) => left == right,
            (left, right) => left.is_err() && right.is_err(),
        }
    }
}

/// A model may have a simpler error than the real type, and one with `==`.
impl<T: PartialEq<U>, U, E> PartialEq<Result<U, E>> for Fallible<&T> {
    fn eq(&self, other: &Result<U, E>) -> bool {
        match (&self.0, other) {
            (Ok(left), Ok(right)) => *left == right,
            (left, right) => left.is_err() && right.is_err(),
        }
    }
}

/// A `Result`, or a container of them.
pub trait HasErrors {
    /// The value with a [`Fallible`] in place of each `Result`.
    type Form<'a>
    where
        Self: 'a;

    fn form(&self) -> Self::Form<'_>;
}

impl<T, E: Debug> HasErrors for Result<T, E> {
    type Form<'a>
        = Fallible<&'a T>
    where
        Self: 'a;

    fn form(&self) -> Fallible<&T> {
        Fallible::new(self.as_ref())
    }
}

impl<T: HasErrors> HasErrors for Option<T> {
    type Form<'a>
        = Option<T::Form<'a>>
    where
        Self: 'a;

    fn form(&self) -> Self::Form<'_> {
        Some(self.as_ref()?.form())
    }
}

impl<T: HasErrors> HasErrors for Vec<T> {
    type Form<'a>
        = Vec<T::Form<'a>>
    where
        Self: 'a;

    fn form(&self) -> Self::Form<'_> {
        // Rust 1.89 cannot prove that `T` outlives the borrow if the items go through `map`.
        let mut forms = Vec::with_capacity(self.len());
        for item in self {
            forms.push(item.form());
        }
        forms
    }
}
