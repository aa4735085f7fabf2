//! The attributes that `#[oracle]` reads itself.

use syn::{Attribute, FnArg};

use super::declaration::Function;

/// The name of such an attribute.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Word {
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

impl Word {
    pub(super) fn of(attribute: &Attribute) -> Option<Word> {
        let segments = attribute.path().segments.iter();
        let path = Vec::from_iter(segments.map(|segment| segment.ident.to_string()));
        let name = match &path[..] {
            [name] => name,
            [library, name] if library == "mantic" => name,
            _ => return None,
        };
        Some(match name.as_str() {
            "requires" => Word::Requires,
            "ensures" => Word::Ensures,
            "invariant" => Word::Invariant,
            "same_as" => Word::SameAs,
            "panics_if" => Word::PanicsIf,
            "view" => Word::View,
            "action" => Word::Action,
            "weight" => Word::Weight,
            "draw" => Word::Draw,
            _ => return None,
        })
    }
}

/// The function as the compiler may see it.
pub(super) fn without_words(function: &Function) -> Function {
    let is_foreign = |attribute: &Attribute| Word::of(attribute).is_none();
    let mut function = function.clone();
    function.attributes.retain(is_foreign);
    for input in &mut function.signature.inputs {
        if let FnArg::Typed(typed) = input {
            typed.attrs.retain(is_foreign);
        }
    }
    function
}
