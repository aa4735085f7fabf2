//! Sorts declared types by what is known of their operations.

use syn::Type;

use crate::syntax::types;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Shape {
    Primitive,
    ReferenceToPrimitive,
    /// A slice, a string, a `Vec`, an `Option` or a `Result`, or a reference to one.
    Standard,
    Unknown,
}

impl Shape {
    pub(crate) fn of(ty: &Type) -> Shape {
        const STANDARD: [&str; 5] = ["str", "String", "Vec", "Option", "Result"];
        match types::ungroup(ty) {
            primitive if types::is_primitive(primitive) => Shape::Primitive,
            Type::Reference(reference) => match Shape::of(&reference.elem) {
                Shape::Primitive => Shape::ReferenceToPrimitive,
                Shape::Standard => Shape::Standard,
                _ => Shape::Unknown,
            },
            Type::Slice(_) | Type::Array(_) => Shape::Standard,
            Type::Path(path)
                if let Some(last) = path.path.segments.last()
                    && STANDARD.iter().any(|name| last.ident == name) =>
            {
                Shape::Standard
            }
            _ => Shape::Unknown,
        }
    }
}
