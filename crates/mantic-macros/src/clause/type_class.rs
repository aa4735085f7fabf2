//! Sorts declared types by what is known of their operations.

use syn::Type;

use crate::syntax::types;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum TypeClass {
    Primitive,
    ReferenceToPrimitive,
    /// A slice, a string, a `Vec`, an `Option` or a `Result`, or a reference to one.
    Standard,
    Unknown,
}

impl TypeClass {
    pub(crate) fn of(ty: &Type) -> TypeClass {
        const STANDARD: [&str; 5] = ["str", "String", "Vec", "Option", "Result"];
        match types::ungroup(ty) {
            primitive if types::is_primitive(primitive) => TypeClass::Primitive,
            Type::Reference(reference) => match TypeClass::of(&reference.elem) {
                TypeClass::Primitive => TypeClass::ReferenceToPrimitive,
                TypeClass::Standard => TypeClass::Standard,
                _ => TypeClass::Unknown,
            },
            Type::Slice(_) | Type::Array(_) => TypeClass::Standard,
            Type::Path(path)
                if let Some(last) = path.path.segments.last()
                    && STANDARD.iter().any(|name| last.ident == name) =>
            {
                TypeClass::Standard
            }
            _ => TypeClass::Unknown,
        }
    }
}
