//! A postcondition runs at every exit, however the body has to be wrapped.

use std::num::ParseIntError;
use std::panic::Location;

use mantic::{ensures, requires};

use crate::outcome::fires;

#[derive(Debug, PartialEq)]
enum Error {
    Empty,
    Negative,
    Syntax,
}

impl From<ParseIntError> for Error {
    fn from(_: ParseIntError) -> Error {
        Error::Syntax
    }
}

macro_rules! bail {
    ($value:expr) => {
        return $value
    };
}

#[test]
fn the_postcondition_sees_return_question_mark_and_macro() {
    #[ensures(ret.as_ref().err() != banned)]
    fn parse(s: &str, banned: Option<&Error>) -> Result<u8, Error> {
        if s.is_empty() {
            return Err(Error::Empty);
        }
        if s.starts_with('-') {
            bail!(Err(Error::Negative));
        }
        Ok(s.parse()?)
    }
    for (input, error) in [
        ("", Error::Empty),
        ("-1", Error::Negative),
        ("x", Error::Syntax),
    ] {
        fires("Post-condition of parse violated", || {
            parse(input, Some(&error))
        });
        assert_eq!(parse(input, None), Err(error));
    }
}

#[test]
fn exits_of_nested_functions_and_closures_are_their_own() {
    #[track_caller]
    #[ensures(ret == 3)]
    fn outer(n: u8) -> u8 {
        fn first(v: &[u8]) -> Option<u8> {
            Some(*v.first()?)
        }
        let second = |v: &[u8]| Some(*v.get(1)?);
        first(&[]).or(second(&[])).unwrap_or(n)
    }
    assert_eq!(outer(3), 3);
    fires("Post-condition of outer", || outer(4));
}

#[test]
fn a_const_fn_is_checked_at_each_exit() {
    #[requires(n != 7)]
    #[ensures(ret < old(n))]
    const fn halve(mut n: u8) -> u8 {
        assert!(n != 9);
        while n < 2 {
            if n == 0 {
                return 0;
            }
            n += 2;
        }
        n / 2
    }
    const FOUR: u8 = halve(8);
    assert_eq!(FOUR, 4);
    fires("Pre-condition of halve violated: n != 7\n  at ", || {
        halve(7)
    });
    fires("Post-condition of halve violated", || halve(0));
    fires("Post-condition of halve violated", || halve(1));
}

#[track_caller]
#[ensures(ret.is_ok() || is_lenient)]
fn tracked(s: &str, is_lenient: bool) -> Result<(String, u32), Error> {
    if s.is_empty() {
        return Err(Error::Empty);
    }
    if s == "-" {
        bail!(Err(Error::Negative));
    }
    let text = format!("{:02}", s.parse::<u8>()?);
    Ok((text, Location::caller().line()))
}

#[test]
fn track_caller_keeps_its_caller_and_its_exits() {
    assert_eq!(tracked("1", false), Ok(("01".to_owned(), line!())));
    assert_eq!(tracked("x", true), Err(Error::Syntax));
    fires("Post-condition of tracked violated", || tracked("", false));
    fires("Post-condition of tracked violated", || tracked("x", false));
}

#[test]
fn a_macros_return_from_track_caller_is_reported() {
    fires(
        "Post-condition of tracked could not be checked: a macro",
        || tracked("-", true),
    );
}

#[test]
fn track_caller_takes_question_mark_on_option_and_may_panic() {
    macro_rules! stop {
        () => {
            panic!("stopped")
        };
    }
    #[track_caller]
    #[ensures(ret.is_some())]
    fn head(v: &[u8]) -> Option<u8> {
        if v.len() > 1 {
            stop!();
        }
        Some(*v.first()? + 1)
    }
    assert_eq!(head(&[1]), Some(2));
    fires("Post-condition of head violated", || head(&[]));
    fires("stopped", || head(&[1, 2]));
}

#[test]
fn naming_the_caller_does_not_move_the_bodys_own_panics() {
    #[requires(n > 0)]
    fn here(n: u8) -> (u32, u32) {
        (Location::caller().line(), line!())
    }
    let (seen, actual) = here(1);
    assert_eq!(seen, actual);
}

#[test]
fn a_body_may_diverge() {
    #[ensures(ret > 0)]
    fn unfinished() -> u8 {
        panic!("unfinished")
    }
    #[requires(code > 0)]
    fn die(code: u8) -> ! {
        panic!("died")
    }
    fires("unfinished", unfinished);
    fires("died", || die(1));
    fires("Pre-condition of die", || die(0));
}

#[test]
fn a_const_fn_may_take_and_return_what_has_a_destructor() {
    #[ensures(ret.0.len() == old(items.len()), ret.1 > 0)]
    const fn pair<T>(items: Vec<T>, n: u8) -> (Vec<T>, u8) {
        (items, n)
    }
    assert_eq!(pair(vec!['a'], 1), (vec!['a'], 1));
    fires("Post-condition of pair", || pair(vec!['a'], 0));
}
