//! From objects to records.

use std::collections::BTreeSet;

use mantic::{ensures, requires};

use crate::heap::{Address, Heap, Object, Value};
use crate::record::{Content, Record};
use crate::spec;

/// Takes apart the variable `name`, and all that it leads to. Each object is taken apart once,
/// where it is first met.
#[requires(!name.is_empty())]
#[ensures(ret.name == name, ret.depth == 0)]
#[ensures(spec::mirrors(&ret, value, heap))]
#[ensures(spec::opens_each_object_once(&ret))]
pub fn record(heap: &Heap, name: &str, value: Value) -> Record {
    let mut recorder = Recorder {
        heap,
        seen: BTreeSet::new(),
    };
    recorder.traverse(name.to_owned(), value, 0)
}

struct Recorder<'a> {
    heap: &'a Heap,
    seen: BTreeSet<Address>,
}

impl Recorder<'_> {
    fn traverse(&mut self, name: String, value: Value, depth: usize) -> Record {
        debug_assert!(!name.is_empty(), "a value needs a name");
        let (content, parts) = match value {
            Value::Null => (Content::Null, Vec::new()),
            Value::Boolean(boolean) => primitive(&boolean),
            Value::Int(int) => primitive(&int),
            Value::Char(char) => primitive(&char),
            Value::Reference(address) => self.open(address, depth),
        };
        let type_name = self.type_name(value);
        Record {
            name,
            type_name,
            depth,
            content,
            parts,
        }
    }

    fn open(&mut self, address: Address, depth: usize) -> (Content, Vec<Record>) {
        debug_assert!(depth <= self.seen.len(), "a cycle was not noticed");
        let id = address;
        if !self.seen.insert(address) {
            return (Content::Repeated { id }, Vec::new());
        }
        let mut parts = Vec::new();
        let content = match &self.heap[address] {
            Object::Instance { fields, .. } => {
                for (name, value) in fields {
                    parts.push(self.traverse(name.clone(), *value, depth + 1));
                }
                Content::Instance { id }
            }
            Object::Array {
                dimensions, items, ..
            } => {
                for (index, item) in items.iter().enumerate() {
                    parts.push(self.traverse(format!("[{index}]"), *item, depth + 1));
                }
                let dimensions = *dimensions;
                Content::Array { id, dimensions }
            }
        };
        (content, parts)
    }

    fn type_name(&self, value: Value) -> String {
        match value {
            Value::Null => "null".to_owned(),
            Value::Boolean(_) => "boolean".to_owned(),
            Value::Int(_) => "int".to_owned(),
            Value::Char(_) => "char".to_owned(),
            Value::Reference(address) => match &self.heap[address] {
                Object::Instance { class, .. } => class.clone(),
                Object::Array {
                    element,
                    dimensions,
                    ..
                } => element.clone() + &"[]".repeat(*dimensions),
            },
        }
    }
}

fn primitive(value: &dyn ToString) -> (Content, Vec<Record>) {
    let text = value.to_string();
    (Content::Primitive(text), Vec::new())
}
