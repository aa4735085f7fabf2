//! Checks the invariant of an `impl` around one of its methods.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};

use super::clauses::Contract;
use super::contexts::Contexts;
use super::function::Function;
use super::{constness, returned};
use crate::clause::{Access, Context, TypeClass, Variable};
use crate::syntax::borrows::may_borrow_receiver;
use crate::syntax::tokens::local;
use crate::syntax::types::Passing;

/// The code that the invariant adds to a method.
#[derive(Default)]
pub(super) struct InvariantCheck {
    pub(super) entry: TokenStream,
    pub(super) exit: TokenStream,
    /// The variable with the method's `GuardedCall`, which `entry` declares.
    pub(super) call: Option<Ident>,
    pub(super) reads_receiver_at_exit: bool,
}

/// `ret` is the variable with the result.
pub(super) fn expand(
    contract: &Contract,
    function: &Function,
    contexts: &Contexts,
    ret: &Ident,
) -> InvariantCheck {
    let passing = function.argument("self").map(|receiver| receiver.passing);
    let returns = contract.returns.as_ref();
    // A `const fn` cannot tell that an invariant, or a sibling in mid-update, has called it.
    let is_const_query = function.is_const() && passing == Some(Passing::Shared);
    let is_due = !is_const_query || returns.is_some_and(returned::has_objects);
    let warning = (contract.is_deferred && is_due).then(|| constness::warning(&function.item.sig));
    if contract.object_invariants.is_empty() {
        return InvariantCheck {
            entry: warning.unwrap_or_default(),
            ..InvariantCheck::default()
        };
    }

    let (at_entry, at_exit) = (&contexts.invariant_at_entry, &contexts.invariant_at_exit);
    let receiver = function.subject.as_ref().filter(|_| !is_const_query);
    let receiver = receiver.map(ToTokens::to_token_stream);
    let mut checks = InvariantCheck {
        reads_receiver_at_exit: receiver.is_some() && keeps_receiver(contract, function),
        ..InvariantCheck::default()
    };
    if let Some(receiver) = &receiver {
        checks.entry = check(contract, receiver, at_entry);
        if checks.reads_receiver_at_exit {
            checks.exit = check(contract, receiver, at_exit);
        }
    }
    let check_result = |object: &TokenStream| check(contract, object, at_exit);
    let ret = ret.to_token_stream();
    checks.exit.extend(if contract.has_opaque_result {
        let [visitors, visitor, object] = ["visitors", "visitor", "object"].map(local);
        let check = check_result(&quote!(*#object));
        Some(quote!(for #visitor in #visitors.into_iter().flatten() {
            #visitor(&#ret, &mut |#object: &Self| #check);
        }))
    } else {
        returns.and_then(|ty| returned::for_each_object(ty, &ret, &check_result))
    });

    if function.is_const() {
        checks.entry.extend(warning);
        return checks;
    }
    only_if_outermost(checks, contract, function)
}

/// Whether the receiver can still be read, and must be valid, after the body.
fn keeps_receiver(contract: &Contract, function: &Function) -> bool {
    let is_lent = |ty: &syn::Type| may_borrow_receiver(ty, &function.item.sig);
    match function.argument("self").map(|receiver| receiver.passing) {
        _ if contract.is_destructor || function.never_returns() => false,
        Some(Passing::Shared) => true,
        Some(Passing::Exclusive) => !contract.returns.as_ref().is_some_and(is_lent),
        _ => false,
    }
}

fn only_if_outermost(
    checks: InvariantCheck,
    contract: &Contract,
    function: &Function,
) -> InvariantCheck {
    let subject = &function.subject;
    let address = quote!(::core::ptr::from_ref::<Self>(&#subject).addr());
    let receiver = match function.argument("self").map(|receiver| receiver.passing) {
        Some(Passing::Shared) => quote!(Shared(#address)),
        Some(Passing::Exclusive) => quote!(Exclusive(#address)),
        Some(Passing::Owned) => quote!(Moved),
        None => quote!(Absent),
    };
    let visitors = local("visitors");
    let (search, makes_objects) = if contract.has_opaque_result {
        let search = returned::search(&local("output"));
        let is_found = quote!(#visitors.iter().any(::core::option::Option::is_some));
        (Some(quote!(let #visitors = #search;)), is_found)
    } else {
        let makes_objects = contract.returns.iter().any(returned::makes_objects);
        (None, quote!(#makes_objects))
    };
    let stated_on = match contract.is_on_trait {
        true => quote!(Trait),
        false => quote!(Impl),
    };
    let call = local("call");
    let InvariantCheck { entry, exit, .. } = &checks;
    InvariantCheck {
        entry: quote! {
            #search
            let #call = ::mantic::__private::GuardedCall::new::<Self>(
                ::mantic::__private::ObjectRef::#receiver,
                #makes_objects,
                ::mantic::__private::StatedOn::#stated_on,
            );
            if #call.is_checked() { #entry }
        },
        exit: quote!(if #call.is_checked() { #exit }),
        call: Some(call),
        ..checks
    }
}

/// Checks each invariant on the object that `place` is, or derefs to.
fn check(contract: &Contract, place: &TokenStream, context: &Context) -> TokenStream {
    let this = local("this");
    let context = Context {
        subject: Some(this.clone()),
        variables: vec![Variable {
            name: "self".to_owned(),
            access: Access::Shared,
            type_class: TypeClass::Unknown,
        }],
        ..context.clone()
    };
    let checks = contract
        .object_invariants
        .iter()
        .map(|clause| clause.check(&context));
    quote!({
        let #this: &Self = &#place;
        #(#checks)*
    })
}
