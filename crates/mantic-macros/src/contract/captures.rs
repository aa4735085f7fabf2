//! Keeps the order in which arguments are dropped, when the body runs in a closure or an async
//! block.
//!
//! A function drops its arguments last to first. A closure drops those that it has taken when it
//! ends, before all others. The macro cannot see which ones the body moves, so the closure takes
//! every argument from the first that the body may move, and names them last to first.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::function::{Argument, Function};
use crate::syntax::borrows::has_lifetime;
use crate::syntax::names::used_in;
use crate::syntax::types::{Passing, is_primitive};

pub(super) struct Captures<'a> {
    function: &'a Function,
    /// The variables that the body names.
    used: Vec<Ident>,
    /// The variables that a value from `old(..)` may keep borrowed.
    lent: Vec<Ident>,
}

/// What a closure or an async block names before the body.
pub(super) struct Held {
    /// The expressions that make it take or borrow arguments.
    pub(super) places: Vec<TokenStream>,
    /// The arguments among those that the body does not name, and that would count as unused.
    pub(super) unused: Vec<Ident>,
}

impl<'a> Captures<'a> {
    pub(super) fn new(function: &'a Function, lent: Vec<Ident>) -> Captures<'a> {
        Captures {
            function,
            used: used_in(&function.body),
            lent,
        }
    }

    /// Whether a closure can take all that it has to, when only the code outside it reads the
    /// variables in `read_outside`.
    pub(super) fn keep_order(&self, read_outside: &[Ident]) -> bool {
        let positions = self.first_moved().zip(self.last_left_outside(read_outside));
        positions.is_none_or(|(moved, left)| left < moved)
    }

    pub(super) fn held(&self, read_outside: &[Ident]) -> Held {
        let function = self.function;
        let (first_moved, last_left) = (self.first_moved(), self.last_left_outside(read_outside));
        // A borrow through an argument that holds a `&mut` cannot outlive a closure that only
        // borrows the argument. A result may keep one, and so may an assignment to the argument.
        let may_keep_borrow = function.output().is_some_and(|ty| !is_primitive(ty))
            || function.arguments.iter().any(|argument| argument.is_mut);
        let (mut places, mut unused) = (Vec::new(), Vec::new());
        for argument in function.arguments.iter().rev() {
            let (name, is_used) = (function.name_in_body(argument), self.is_used(argument));
            let is_free = !self.stays_outside(argument, read_outside);
            let is_in_order = first_moved.is_some_and(|first| first <= argument.position)
                && last_left.is_none_or(|last| last < argument.position);
            places.push(match argument.passing {
                Passing::Exclusive if !is_used || !(may_keep_borrow || function.is_async) => {
                    continue;
                }
                Passing::Exclusive if argument.is_mut && is_free => quote!(#name),
                Passing::Exclusive => quote!(&mut *#name),
                _ if !argument.may_move() || !is_free => continue,
                _ if is_in_order => quote!(#name),
                _ if !is_used => continue,
                _ if function.output().is_some_and(has_lifetime) => quote!(#name),
                // A shared borrow would make the future `Send` only if the argument is `Sync`.
                _ if function.is_async => quote!(&mut #name),
                _ => continue,
            });
            unused.extend((!is_used).then(|| name.clone()));
        }
        Held { places, unused }
    }

    fn is_used(&self, argument: &Argument) -> bool {
        self.used.contains(self.function.name_in_body(argument))
    }

    fn stays_outside(&self, argument: &Argument, read_outside: &[Ident]) -> bool {
        read_outside.contains(&argument.name)
            || argument.may_move() && self.lent.contains(&argument.name)
    }

    /// The position of the first parameter that the body may move.
    fn first_moved(&self) -> Option<usize> {
        let mut arguments = self.function.arguments.iter();
        let first = arguments.find(|argument| argument.may_move() && self.is_used(argument));
        first.map(|argument| argument.position)
    }

    /// The position of the last parameter that a closure cannot take, and that may need a drop.
    fn last_left_outside(&self, read_outside: &[Ident]) -> Option<usize> {
        let arguments = self.function.arguments.iter();
        let left = arguments.filter(|it| it.may_move() && self.stays_outside(it, read_outside));
        let unnamed = self.function.unnamed.iter().copied();
        left.map(|argument| argument.position).chain(unnamed).max()
    }
}
