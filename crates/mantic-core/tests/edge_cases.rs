//! Tests that `cargo mantic suggest` has written for this crate.

#![cfg(feature = "engine")]

use std::collections::VecDeque;
use std::ops::{Deref, RangeInclusive};

use mantic_core::compare::difference::Difference;
use mantic_core::compare::fallible::Fallible;
use mantic_core::compare::twin::MaybeTraits;
use mantic_core::engine::{Arguments, Call, Handle, Handles, Input, Value};

#[test]
fn only_one_succeeded_gives_known_values() {
    assert_eq!(Difference::only_one_succeeded(false).what, "result");
    assert_eq!(Difference::only_one_succeeded(false).other, "an object");
    assert_eq!(Difference::only_one_succeeded(false).real, "no object");
}

#[test]
fn fallible_has_debug_output() {
    assert_eq!(format!("{:?}", Fallible::<i32>::new(Err(0_i32))), "Err(0)");
}

#[test]
fn maybe_traits_cloned_gives_known_values() {
    assert_eq!(MaybeTraits::<i32>::of(&0).cloned(), Some(0));
}

#[test]
fn maybe_traits_equals_gives_known_values() {
    assert_eq!(MaybeTraits::<i32>::of(&0).equals(&0), Some(true));
    assert_eq!(MaybeTraits::<i32>::of(&1).equals(&0), Some(false));
}

#[test]
fn maybe_traits_has_equality_is_true_for_0() {
    assert!(MaybeTraits::<i32>::of(&0).has_equality());
}

#[test]
fn missing_traits_has_equality_is_false_for_0() {
    assert!(!MaybeTraits::<i32>::of(&0).deref().has_equality());
}

#[test]
fn missing_traits_equals_gives_known_values() {
    assert_eq!(MaybeTraits::<i32>::of(&0).deref().equals(&0), None);
}

#[test]
fn contains_is_true_for_0() {
    let domain = usize::domain();
    let value = Value::Int(0);
    assert!(domain.contains(&value));
}

#[test]
fn contains_is_false_for_minus_2() {
    let domain = usize::domain();
    let value = Value::Int(-2);
    assert!(!domain.contains(&value));
}

#[test]
fn contains_is_true_for_empty_input() {
    let domain = VecDeque::<i32>::domain();
    let value = Value::List(Vec::<Value>::new());
    assert!(domain.contains(&value));
}

#[test]
fn contains_is_false_for_opaque() {
    let domain = <(i32, i32)>::domain();
    let value = Value::List(vec![Value::Int(0), Value::Opaque]);
    assert!(!domain.contains(&value));
}

#[test]
fn contains_is_true_for_0_and_0() {
    let domain = RangeInclusive::<i32>::domain();
    let value = Value::List(vec![Value::Int(0), Value::Int(0)]);
    assert!(domain.contains(&value));
}

#[test]
fn contains_is_false_for_2_and_0() {
    let domain = RangeInclusive::<i32>::domain();
    let value = Value::List(vec![Value::Int(2), Value::Int(0)]);
    assert!(!domain.contains(&value));
}

#[test]
fn contains_is_true_for_extreme_numbers() {
    let domain = RangeInclusive::<i32>::domain();
    let value = Value::List(vec![Value::Int(0), Value::Int(2_147_483_647)]);
    assert!(domain.contains(&value));
}

#[test]
fn catch_up_with_gives_known_values() {
    let mut handles = Handles {
        slots: Vec::<Vec<Handle>>::new(),
        position: 1,
    };
    let original = Handles::default();
    handles.catch_up_with(&original);
    assert_eq!(handles.position, 0);

    let mut handles = Handles::default();
    let original = Handles {
        slots: vec![Vec::<Handle>::new()],
        position: 0,
    };
    handles.catch_up_with(&original);
    assert_eq!(handles.slots.len(), 1);

    let mut handles = Handles {
        slots: vec![Vec::<Handle>::new(), Vec::<Handle>::new()],
        position: 0,
    };
    let original = Handles {
        slots: vec![Vec::<Handle>::new()],
        position: 0,
    };
    handles.catch_up_with(&original);
    assert_eq!(handles.slots.len(), 2);
}

#[test]
fn arguments_set_gives_known_values() {
    let mut arguments = Arguments::One([Value::Int(0)]);
    arguments.set(&Arguments::None);
    assert_eq!(arguments, Arguments::None);

    let mut arguments = Arguments::None;
    let source = Arguments::One([Value::Int(0)]);
    arguments.set(&source);
    assert!(matches!(arguments, Arguments::One(..)));

    let mut arguments = Arguments::None;
    let source = Arguments::Two([Value::Int(0), Value::Int(0)]);
    arguments.set(&source);
    assert!(matches!(arguments, Arguments::Two(..)));
}

#[test]
fn value_parts_handles_opaque() {
    assert_eq!(Value::List(vec![Value::Opaque]).parts().len(), 1);
    assert_eq!(Value::Variant(0, Box::new(Value::Opaque)).parts().len(), 1);
}

#[test]
fn copy_onto_gives_known_values() {
    let mut value = Vec::<Call>::new();
    let call = Call::of(1);
    call.copy_onto(&mut value);
    assert_eq!(value[0].operation, 1);
}
