//! Tells the compiler's own attributes from those that may be macros.

use syn::Attribute;

/// Whether the attribute may be a macro, which rewrites the function that it stands on.
pub(crate) fn may_be_macro(attribute: &Attribute) -> bool {
    const BUILT_IN: &str = "allow cfg clippy cold deny deprecated diagnostic doc expect \
                            export_name forbid ignore inline link_section must_use no_mangle \
                            rustfmt should_panic target_feature test track_caller unsafe warn";
    let mut first = attribute.path().segments.iter().take(1);
    !first.any(|segment| BUILT_IN.split(' ').any(|name| segment.ident == name))
}

/// Whether the last word of the attribute's path is `name`.
pub(crate) fn is_called(attribute: &Attribute, name: &str) -> bool {
    let last = attribute.path().segments.last();
    last.is_some_and(|segment| segment.ident == name)
}
