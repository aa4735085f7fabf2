//! The output: a tree, and its text.

use mantic::ensures;

use crate::heap::Address;
use crate::spec;

/// One value, taken apart.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    /// The name of its variable or field, or its index in brackets.
    pub name: String,
    /// As the program would write it, such as `int[][]`.
    pub type_name: String,
    /// How many records are above it.
    pub depth: usize,
    /// What it holds.
    pub content: Content,
    /// The fields or the elements of an object.
    pub parts: Vec<Record>,
}

/// What a record stands for.
#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    /// No object.
    Null,
    /// A primitive, as text.
    Primitive(String),
    /// An instance of a class.
    Instance {
        /// Which one.
        id: Address,
    },
    /// An array.
    Array {
        /// Which one.
        id: Address,
        /// How many indexes lead to an element.
        dimensions: usize,
    },
    /// An object that an earlier record has taken apart.
    Repeated {
        /// Which one.
        id: Address,
    },
}

impl Record {
    /// A line for each record, indented by its depth.
    #[ensures(spec::shows(&ret, self))]
    pub fn show(&self) -> String {
        let value = match &self.content {
            Content::Null => "null".to_owned(),
            Content::Primitive(text) => text.clone(),
            Content::Instance { id } | Content::Array { id, .. } => format!("#{id}"),
            Content::Repeated { id } => format!("see #{id}"),
        };
        let indent = "  ".repeat(self.depth);
        let mut text = format!("{indent}{}: {} = {value}\n", self.name, self.type_name);
        for part in &self.parts {
            text += &part.show();
        }
        text
    }
}
