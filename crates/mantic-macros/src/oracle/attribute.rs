//! The attributes that `#[oracle]` reads itself.

use syn::{Attribute, FnArg};

use super::declaration::Function;

/// The name of such an attribute.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum OracleAttribute {
    Requires,
    Ensures,
    Invariant,
    SameAs,
    PanicsIf,
    View,
    Action,
    Weight,
    Draw,
}

impl OracleAttribute {
    pub(super) fn of(attribute: &Attribute) -> Option<OracleAttribute> {
        let segments = attribute.path().segments.iter();
        let path = Vec::from_iter(segments.map(|segment| segment.ident.to_string()));
        let name = match &path[..] {
            [name] => name,
            [library, name] if library == "mantic" => name,
            _ => return None,
        };
        Some(match name.as_str() {
            "requires" => OracleAttribute::Requires,
            "ensures" => OracleAttribute::Ensures,
            "invariant" => OracleAttribute::Invariant,
            "same_as" => OracleAttribute::SameAs,
            "panics_if" => OracleAttribute::PanicsIf,
            "view" => OracleAttribute::View,
            "action" => OracleAttribute::Action,
            "weight" => OracleAttribute::Weight,
            "draw" => OracleAttribute::Draw,
            _ => return None,
        })
    }
}

/// The function as the compiler may see it.
pub(super) fn without_words(function: &Function) -> Function {
    let is_foreign = |attribute: &Attribute| OracleAttribute::of(attribute).is_none();
    let mut function = function.clone();
    function.attributes.retain(is_foreign);
    for input in &mut function.signature.inputs {
        if let FnArg::Typed(typed) = input {
            typed.attrs.retain(is_foreign);
        }
    }
    function
}
