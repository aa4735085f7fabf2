//! Tells from the spelling of a result type what it may borrow.

use syn::visit::{self, Visit};
use syn::{
    Lifetime, ParenthesizedGenericArguments, ReceiverKind, Signature, Type, TypeFnPtr,
    TypeImplTrait, TypeReference,
};

/// Whether a result of this type may keep the receiver borrowed, as far as its spelling tells.
pub(crate) fn may_borrow_receiver(ty: &Type, signature: &Signature) -> bool {
    let lifetime = signature
        .receiver()
        .and_then(|receiver| match &receiver.kind {
            ReceiverKind::Reference(_, lifetime, _) => lifetime.as_ref(),
            ReceiverKind::Typed(_, ty) if let Type::Reference(reference) = &**ty => {
                reference.lifetime.as_ref()
            }
            _ => None,
        });
    // Unless the receiver's lifetime has a name, only an elided one can be the same.
    let counts_named_lifetimes = lifetime.is_some_and(|lifetime| lifetime.ident != "_");
    borrows(ty, counts_named_lifetimes)
}

/// Whether the type has an elided lifetime, or an `impl Trait`, which may hide one.
pub(crate) fn has_elided_lifetime(ty: &Type) -> bool {
    borrows(ty, false)
}

/// Whether the type is spelled with any lifetime but `'static`, or an `impl Trait`.
pub(crate) fn has_lifetime(ty: &Type) -> bool {
    borrows(ty, true)
}

fn borrows(ty: &Type, counts_named_lifetimes: bool) -> bool {
    let mut borrows = Borrows {
        counts_named_lifetimes,
        found: false,
    };
    borrows.visit_type(ty);
    borrows.found
}

struct Borrows {
    counts_named_lifetimes: bool,
    found: bool,
}

impl Visit<'_> for Borrows {
    fn visit_lifetime(&mut self, lifetime: &Lifetime) {
        let counts = self.counts_named_lifetimes && lifetime.ident != "static";
        self.found |= lifetime.ident == "_" || counts;
    }

    fn visit_type_reference(&mut self, reference: &TypeReference) {
        self.found |= reference.lifetime.is_none();
        visit::visit_type_reference(self, reference);
    }

    fn visit_type_impl_trait(&mut self, _opaque: &TypeImplTrait) {
        self.found = true;
    }

    // The elided lifetimes of `fn(&T)` and `Fn(&T)` are their own.
    fn visit_type_fn_ptr(&mut self, _function: &TypeFnPtr) {}

    fn visit_parenthesized_generic_arguments(&mut self, _inputs: &ParenthesizedGenericArguments) {}
}
