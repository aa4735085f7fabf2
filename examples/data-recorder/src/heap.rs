//! The input: the memory of a program in a language with references, as a debugger sees it.

/// Where an object is, as an index into its [`Heap`].
pub type Address = usize;

/// All the objects.
pub type Heap = [Object];

/// What a variable, a field or an element holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    /// No object.
    Null,
    /// A `boolean`.
    Boolean(bool),
    /// An `int`.
    Int(i32),
    /// A `char`.
    Char(char),
    /// An object.
    Reference(Address),
}

/// What a reference leads to.
#[derive(Clone, Debug)]
pub enum Object {
    /// An instance of a class.
    Instance {
        /// The name of the class.
        class: String,
        /// Each field's name and value.
        fields: Vec<(String, Value)>,
    },
    /// An array. One of several dimensions holds references to its rows.
    Array {
        /// The type of the innermost elements.
        element: String,
        /// At least 1.
        dimensions: usize,
        /// The elements, or the rows.
        items: Vec<Value>,
    },
}
