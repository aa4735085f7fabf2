//! The methods with which a test can look at a value: public, with `&self` and nothing else.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use syn::{ReceiverKind, ReturnType};

use super::items::FileItems;
use crate::syntax::{has_word, pretty, words};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Observers {
    /// For each type, its methods.
    methods: BTreeMap<String, BTreeSet<String>>,
    /// For each function's name, the words of the types that it returns.
    returns: BTreeMap<String, BTreeSet<String>>,
}

impl Observers {
    /// Learns what one file may offer to other crates. The crate of a test adds its own functions
    /// while it is compiled, so a file with nothing public is not parsed.
    ///
    /// Call it inside [`on_large_stack`](crate::syntax::on_large_stack).
    pub(crate) fn read(&mut self, text: &str) {
        if text.contains("->") && has_word(text, "pub") {
            self.learn(&FileItems::new("", text, 2015, &[]));
        }
    }

    pub(super) fn learn(&mut self, items: &FileItems<'_>) {
        for function in &items.functions {
            let signature = &function.signature;
            let ReturnType::Type(_, returned) = &signature.output else {
                continue;
            };
            let returned = pretty(returned);
            let Some(owner) = &function.owner else {
                let known = self.returns.entry(function.name()).or_default();
                known.extend(words(&returned).map(str::to_owned));
                continue;
            };
            let receiver = signature.receiver().map(|receiver| &receiver.kind);
            let takes_only_self = signature.inputs.len() == 1
                && matches!(receiver, Some(ReceiverKind::Reference(_, _, None)));
            let is_plain = !function.is_unsafe()
                && signature.asyncness.is_none()
                && signature.generics.type_params().next().is_none();
            if function.is_public && takes_only_self && is_plain && !returned.contains('*') {
                let methods = self.methods.entry(owner.name.clone()).or_default();
                methods.insert(function.name());
            }
        }
    }

    /// The methods of the types that a `let` names, or that the functions which it calls return.
    pub(super) fn for_statement(&self, text: &str) -> BTreeSet<&String> {
        let returned = words(text)
            .filter_map(|word| self.returns.get(word))
            .flatten()
            .map(String::as_str);
        words(text)
            .chain(returned)
            .filter_map(|name| self.methods.get(name))
            .flatten()
            .collect()
    }
}
