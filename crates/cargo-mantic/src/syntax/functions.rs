//! The functions of a file that may be tests.

use syn::{File, Item, ItemFn};

/// The functions that have an attribute and are directly in a module, each with its path in `file`.
pub(crate) fn functions_with_attributes(file: &File) -> Vec<(Vec<String>, &ItemFn)> {
    in_items(&file.items, &[])
}

fn in_items<'a>(items: &'a [Item], modules: &[String]) -> Vec<(Vec<String>, &'a ItemFn)> {
    let path = |name: &syn::Ident| [modules, &[name.to_string()]].concat();
    let functions = |item: &'a Item| match item {
        Item::Fn(function) if !function.attrs.is_empty() => {
            vec![(path(&function.sig.ident), function)]
        }
        Item::Mod(module) if let Some((_, items)) = &module.content => {
            in_items(items, &path(&module.ident))
        }
        _ => Vec::new(),
    };
    items.iter().flat_map(functions).collect()
}
