//! These tests supply objects and nothing else. A wrong record breaks a contract.

use data_recorder::Value::{Boolean, Char, Int, Null, Reference};
use data_recorder::{Heap, Object, Value, record};

fn instance(class: &str, fields: &[(&str, Value)]) -> Object {
    let fields = fields
        .iter()
        .map(|(name, value)| ((*name).to_owned(), *value));
    Object::Instance {
        class: class.to_owned(),
        fields: fields.collect(),
    }
}

fn array(element: &str, dimensions: usize, items: &[Value]) -> Object {
    Object::Array {
        element: element.to_owned(),
        dimensions,
        items: items.to_vec(),
    }
}

fn link(next: Value) -> Object {
    instance("Link", &[("next", next)])
}

fn show(value: Value, heap: &Heap) {
    print!("{}", record(heap, "result", value).show());
}

/// Shows the heap's first object.
fn show_object(heap: &Heap) {
    show(Reference(0), heap);
}

#[test]
fn a_boolean() {
    show(Boolean(true), &[]);
}

#[test]
fn an_int() {
    show(Int(-42), &[]);
}

#[test]
fn a_char() {
    show(Char('é'), &[]);
}

#[test]
fn a_null() {
    show(Null, &[]);
}

#[test]
fn an_empty_array() {
    show_object(&[array("int", 1, &[])]);
}

#[test]
fn an_array_of_ints() {
    show_object(&[array("int", 1, &[Int(3), Int(0), Int(3)])]);
}

#[test]
fn an_array_of_nulls() {
    show_object(&[array("Link", 1, &[Null, Null])]);
}

#[test]
fn an_array_of_objects() {
    show_object(&[
        array("Link", 1, &[Reference(1), Reference(2)]),
        link(Null),
        link(Null),
    ]);
}

#[test]
fn a_matrix() {
    show_object(&[
        array("char", 2, &[Reference(1), Reference(2)]),
        array("char", 1, &[Char('a'), Char('b')]),
        array("char", 1, &[Char('c'), Char('d')]),
    ]);
}

#[test]
fn a_matrix_with_a_missing_row() {
    show_object(&[
        array("int", 2, &[Null, Reference(1)]),
        array("int", 1, &[Int(1)]),
    ]);
}

#[test]
fn a_matrix_with_one_row_twice() {
    show_object(&[
        array("int", 2, &[Reference(1), Reference(1)]),
        array("int", 1, &[Int(1)]),
    ]);
}

#[test]
fn an_array_of_three_dimensions() {
    show_object(&[
        array("boolean", 3, &[Reference(1)]),
        array("boolean", 2, &[Reference(2)]),
        array("boolean", 1, &[Boolean(false)]),
    ]);
}

#[test]
fn an_array_that_holds_itself() {
    show_object(&[array("Object", 1, &[Reference(0)])]);
}

#[test]
fn an_object_without_fields() {
    show_object(&[instance("Object", &[])]);
}

#[test]
fn an_object_of_primitives() {
    show_object(&[instance(
        "Key",
        &[("code", Char('k')), ("down", Boolean(true))],
    )]);
}

#[test]
fn an_object_with_a_null() {
    show_object(&[link(Null)]);
}

#[test]
fn an_object_with_two_nulls() {
    show_object(&[instance("Tree", &[("left", Null), ("right", Null)])]);
}

#[test]
fn an_object_with_an_array() {
    show_object(&[
        instance("Stack", &[("items", Reference(1)), ("size", Int(1))]),
        array("int", 1, &[Int(7), Int(0)]),
    ]);
}

#[test]
fn an_object_with_a_shared_part() {
    show_object(&[
        instance("Line", &[("from", Reference(1)), ("to", Reference(1))]),
        instance("Point", &[("x", Int(2))]),
    ]);
}

#[test]
fn a_list() {
    show_object(&[link(Reference(1)), link(Reference(2)), link(Null)]);
}

#[test]
fn an_object_that_holds_itself() {
    show_object(&[link(Reference(0))]);
}

#[test]
fn a_circular_list() {
    show_object(&[link(Reference(1)), link(Reference(2)), link(Reference(0))]);
}

#[test]
fn a_list_that_ends_in_a_loop() {
    show_object(&[link(Reference(1)), link(Reference(2)), link(Reference(1))]);
}

#[test]
fn a_doubly_linked_list() {
    show_object(&[
        instance("Node", &[("previous", Null), ("next", Reference(1))]),
        instance("Node", &[("previous", Reference(0)), ("next", Null)]),
    ]);
}

#[test]
fn a_cycle_through_an_array() {
    show_object(&[
        instance("Folder", &[("files", Reference(1))]),
        array("File", 1, &[Reference(2)]),
        instance("File", &[("folder", Reference(0)), ("size", Int(9))]),
    ]);
}
