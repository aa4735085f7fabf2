//! The sentences of the specification that are too long for a clause.

use std::collections::BTreeSet;

use mantic::spec::forall;

use crate::heap::{Heap, Object, Value};
use crate::record::{Content, Record};

/// A record has its value's type and content, and a part that mirrors each of the value's own.
pub(crate) fn mirrors(record: &Record, value: Value, heap: &Heap) -> bool {
    let parts = parts_of(&record.content, heap);
    has_type(&record.type_name, value, heap)
        && holds(&record.content, value, heap)
        && record.parts.len() == parts.len()
        && forall(record.parts.iter().zip(parts), |(part, (name, value))| {
            part.name == name && part.depth == record.depth + 1 && mirrors(part, value, heap)
        })
}

fn has_type(name: &str, value: Value, heap: &Heap) -> bool {
    match value {
        Value::Null => name == "null",
        Value::Boolean(_) => name == "boolean",
        Value::Int(_) => name == "int",
        Value::Char(_) => name == "char",
        Value::Reference(address) => match &heap[address] {
            Object::Instance { class, .. } => name == class,
            Object::Array {
                element,
                dimensions,
                ..
            } => {
                name.trim_end_matches("[]") == element && name.matches("[]").count() == *dimensions
            }
        },
    }
}

fn holds(content: &Content, value: Value, heap: &Heap) -> bool {
    match (content, value) {
        (Content::Null, Value::Null) => true,
        (Content::Primitive(text), Value::Boolean(boolean)) => text.parse() == Ok(boolean),
        (Content::Primitive(text), Value::Int(int)) => text.parse() == Ok(int),
        (Content::Primitive(text), Value::Char(char)) => text.parse() == Ok(char),
        (Content::Repeated { id }, Value::Reference(address)) => *id == address,
        (Content::Instance { id }, Value::Reference(address)) => {
            *id == address && matches!(heap[address], Object::Instance { .. })
        }
        (
            Content::Array {
                id,
                dimensions: said,
            },
            Value::Reference(address),
        ) => {
            *id == address
                && matches!(heap[address], Object::Array { dimensions, .. } if dimensions == *said)
        }
        _ => false,
    }
}

/// The names and values of the parts that a record with this content must have.
fn parts_of(content: &Content, heap: &Heap) -> Vec<(String, Value)> {
    let (Content::Instance { id } | Content::Array { id, .. }) = content else {
        return Vec::new();
    };
    match heap.get(*id) {
        Some(Object::Instance { fields, .. }) => fields.clone(),
        Some(Object::Array { items, .. }) => {
            let names = (0..).map(|index| format!("[{index}]"));
            names.zip(items.iter().copied()).collect()
        }
        None => Vec::new(),
    }
}

/// An object is taken apart where it is first met, and is a repeat everywhere after that.
pub(crate) fn opens_each_object_once(record: &Record) -> bool {
    let mut opened = BTreeSet::new();
    forall(in_order(record), |record| match record.content {
        Content::Instance { id } | Content::Array { id, .. } => opened.insert(id),
        Content::Repeated { id } => opened.contains(&id),
        Content::Null | Content::Primitive(_) => true,
    })
}

/// Each record has one line, in order, from which it can be read back.
pub(crate) fn shows(text: &str, record: &Record) -> bool {
    let records = in_order(record);
    text.ends_with('\n')
        && text.lines().count() == records.len()
        && forall(text.lines().zip(records), |(line, record)| {
            is_line_of(line, record)
        })
}

fn is_line_of(line: &str, record: &Record) -> bool {
    let head = format!("{}: {} = ", record.name, record.type_name);
    let Some((indent, value)) = line.split_once(&head) else {
        return false;
    };
    let names = |mark: &str, id: usize| value.strip_prefix(mark).map(str::parse) == Some(Ok(id));
    let has_value = match &record.content {
        Content::Null => value == "null",
        Content::Primitive(text) => value == text,
        Content::Instance { id } | Content::Array { id, .. } => names("#", *id),
        Content::Repeated { id } => names("see #", *id),
    };
    has_value && indent.trim().is_empty() && indent.len() == 2 * record.depth
}

fn in_order(record: &Record) -> Vec<&Record> {
    let below = record.parts.iter().flat_map(in_order);
    [record].into_iter().chain(below).collect()
}
