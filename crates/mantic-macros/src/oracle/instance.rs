//! The concrete types with which the driver calls a generic wrapper or method.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};
use syn::{
    Error, Expr, GenericArgument, GenericParam, Generics, Lifetime, Path, PathArguments, Type,
    TypeFnPtr, TypeImplTrait, TypeParamBound, TypePath, TypeTraitObject, WherePredicate,
    parse_quote,
};

use super::declaration::{Declaration, name_of};
use super::options::Drive;
use crate::syntax::names::as_variable;
use crate::syntax::types::{container, spelling, ungroup};

/// An argument for each generic parameter in scope.
#[derive(Clone, Default)]
pub(super) struct Instance {
    arguments: Vec<(Ident, GenericArgument)>,
    /// The traits that each bounded type has.
    bounds: Vec<(String, Path)>,
}

impl Instance {
    pub(super) fn of_wrapper(declaration: &Declaration, drive: &Drive) -> syn::Result<Instance> {
        let functions = declaration.functions.iter();
        let of_methods = functions.flat_map(|function| &function.signature.generics.params);
        let known = Vec::from_iter(declaration.parameters.iter().chain(of_methods).map(name_of));
        for (name, _) in &drive.arguments {
            if !known.contains(&name.to_string()) {
                let message = format!("neither the wrapper nor a method has a parameter `{name}`");
                return Err(Error::new(name.span(), message));
            }
        }
        let mut instance = Instance::default();
        let generics = &declaration.block.generics;
        instance.add_bounds(generics);
        match instance.bind(generics, drive) {
            Ok(()) => Ok(instance),
            Err(name) => {
                let message = format!("say what `{name}` is for the driver, as in `{name} = u8`");
                Err(Error::new(drive.span, message))
            }
        }
    }

    /// Adds a method's own parameters, or names one for which no type is known.
    pub(super) fn for_method(&self, generics: &Generics, drive: &Drive) -> Result<Instance, Ident> {
        let mut instance = self.clone();
        instance.add_bounds(generics);
        instance.bind(generics, drive).map(|()| instance)
    }

    fn add_bounds(&mut self, generics: &Generics) {
        for parameter in generics.type_params() {
            let name = parameter.ident.to_string();
            let paths = traits(&parameter.bounds).map(|path| (name.clone(), path.clone()));
            self.bounds.extend(paths);
        }
        for predicate in generics.where_clause.iter().flat_map(|it| &it.predicates) {
            if let WherePredicate::Type(predicate) = predicate {
                let name = spelling(&predicate.bounded_ty);
                let paths = traits(&predicate.bounds).map(|path| (name.clone(), path.clone()));
                self.bounds.extend(paths);
            }
        }
    }

    fn bind(&mut self, generics: &Generics, drive: &Drive) -> Result<(), Ident> {
        for parameter in &generics.params {
            let name = match parameter {
                GenericParam::Type(parameter) => &parameter.ident,
                GenericParam::Const(parameter) => &parameter.ident,
                GenericParam::Lifetime(_) => continue,
            };
            let given = drive.arguments.iter().find(|(given, _)| given == name);
            let argument = match given {
                Some((_, argument)) => argument.clone(),
                None => GenericArgument::Type(self.guess(name).ok_or_else(|| name.clone())?),
            };
            self.arguments.push((name.clone(), argument));
        }
        Ok(())
    }

    /// A type that meets a parameter's bounds, going by the conventions of the standard library.
    fn guess(&self, name: &Ident) -> Option<Type> {
        let guess = |(bounded, bound): &(String, Path)| {
            if name == bounded {
                return implementor(bound);
            }
            let path: TypePath = parse_quote!(#bound);
            let (word, borrowed) = container(&path)?;
            let is_key = word == "Borrow" && *name == spelling(borrowed);
            is_key.then(|| syn::parse_str(bounded).ok())?
        };
        Some(self.concrete(&self.bounds.iter().find_map(guess)?))
    }

    /// The type with no parameter or lifetime left in it, as far as that can be done.
    pub(super) fn concrete(&self, ty: &Type) -> Type {
        let mut ty = ty.clone();
        Substitute(self).visit_type_mut(&mut ty);
        ty
    }

    pub(super) fn argument(&self, name: &Ident) -> Option<&GenericArgument> {
        let mut arguments = self.arguments.iter();
        arguments.find(|(it, _)| it == name).map(|(_, it)| it)
    }

    /// Items that give the parameters' names a meaning in the user's expressions.
    pub(super) fn aliases(&self, generics: &Generics) -> TokenStream {
        let mut aliases = TokenStream::new();
        for parameter in generics.type_params() {
            let (name, argument) = (&parameter.ident, self.argument(&parameter.ident));
            // `Q = Q` would be a cycle, and needs no alias.
            if *name != spelling(&argument) {
                aliases.extend(quote!(type #name = #argument;));
            }
        }
        for parameter in generics.const_params() {
            let (name, ty) = (&parameter.ident, &parameter.ty);
            let argument = self.argument(name);
            aliases.extend(quote!(const #name: #ty = #argument;));
        }
        aliases
    }

    /// The trait that `T::Name` most likely means.
    fn owner_of_associated_types(&self, name: &Ident) -> Option<&Path> {
        const WITHOUT: &str = "Clone Copy Debug Default Display Eq Hash Ord PartialEq PartialOrd \
                               Send Sized Sync Unpin";
        let mut bounds = self.bounds.iter().filter(|(bounded, _)| name == bounded);
        let has_none = |path: &Path| WITHOUT.split(' ').any(|word| last_word(path) == word);
        bounds.find(|(_, path)| !has_none(path)).map(|(_, it)| it)
    }
}

fn traits<'a>(
    bounds: impl IntoIterator<Item = &'a TypeParamBound>,
) -> impl Iterator<Item = &'a Path> {
    bounds.into_iter().filter_map(|bound| match bound {
        TypeParamBound::Trait(bound) => Some(&bound.path),
        _ => None,
    })
}

fn last_word(path: &Path) -> String {
    let last = path.segments.last();
    last.map_or(String::new(), |segment| segment.ident.to_string())
}

/// The simplest type that has a trait.
fn implementor(bound: &Path) -> Option<Type> {
    let PathArguments::AngleBracketed(list) = &bound.segments.last()?.arguments else {
        return None;
    };
    match (last_word(bound).as_str(), list.args.first()?) {
        ("IntoIterator", GenericArgument::AssocType(item)) => {
            let item = &item.ty;
            Some(parse_quote!(::mantic::__private::Vec<#item>))
        }
        ("RangeBounds", GenericArgument::Type(end)) => Some(parse_quote!(::core::ops::Range<#end>)),
        ("AsRef" | "Borrow" | "Into" | "Equivalent" | "Comparable", GenericArgument::Type(ty)) => {
            Some(owner(ty).unwrap_or_else(|| ty.clone()))
        }
        _ => None,
    }
}

/// The type that owns an unsized one.
pub(super) fn owner(ty: &Type) -> Option<Type> {
    match ungroup(ty) {
        Type::Slice(slice) => {
            let item = &slice.elem;
            Some(parse_quote!(::mantic::__private::Vec<#item>))
        }
        Type::Path(path) => match last_word(&path.path).as_str() {
            "str" => Some(parse_quote!(::mantic::__private::String)),
            "Path" | "OsStr" | "CStr" => Some(parse_quote!(<#ty as ::std::borrow::ToOwned>::Owned)),
            _ => None,
        },
        _ => None,
    }
}

/// Whether a value of the type could be stored and named.
pub(super) fn is_nameable(ty: &Type) -> bool {
    struct Nameable(bool);
    impl Visit<'_> for Nameable {
        fn visit_type_impl_trait(&mut self, _opaque: &TypeImplTrait) {
            self.0 = false;
        }
        fn visit_type_trait_object(&mut self, _unsized: &TypeTraitObject) {}
    }
    let mut nameable = Nameable(!matches!(ungroup(ty), Type::TraitObject(_)));
    visit::visit_type(&mut nameable, ty);
    nameable.0
}

struct Substitute<'a>(&'a Instance);

impl Substitute<'_> {
    fn path(&self, path: &TypePath) -> Option<Type> {
        let mut segments = path.path.segments.iter().filter(|_| path.qself.is_none());
        let name = &segments.next()?.ident;
        let argument = self.0.argument(name)?.to_token_stream();
        let rest = Vec::from_iter(segments);
        if rest.is_empty() {
            // A const argument passes for a type here, so it cannot be parsed as one.
            return Some(syn::parse2(argument.clone()).unwrap_or(Type::Verbatim(argument)));
        }
        let owner = self.0.owner_of_associated_types(name)?;
        let mut owner = self.0.concrete(&parse_quote!(#owner));
        if let Type::Path(owner) = &mut owner
            && let Some(last) = owner.path.segments.last_mut()
            && let PathArguments::AngleBracketed(list) = &mut last.arguments
        {
            let is_plain = |it: &GenericArgument| {
                !matches!(
                    it,
                    GenericArgument::AssocType(_) | GenericArgument::Constraint(_)
                )
            };
            list.args = list.args.clone().into_iter().filter(is_plain).collect();
        }
        Some(parse_quote!(<#argument as #owner>#(::#rest)*))
    }
}

impl VisitMut for Substitute<'_> {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        let replacement = match &*ty {
            Type::Path(path) => self.path(path),
            Type::ImplTrait(opaque) => {
                let guess = traits(&opaque.bounds).find_map(implementor);
                guess.map(|guess| self.0.concrete(&guess))
            }
            _ => None,
        };
        if let Some(replacement) = replacement {
            *ty = replacement;
            return;
        }
        if let Type::Reference(reference) = ty {
            reference.lifetime = Some(parse_quote!('static));
        }
        visit_mut::visit_type_mut(self, ty);
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match as_variable(expr).and_then(|name| self.0.argument(name)) {
            Some(argument) => *expr = Expr::Verbatim(argument.to_token_stream()),
            None => visit_mut::visit_expr_mut(self, expr),
        }
    }

    fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
        *lifetime = parse_quote!('static);
    }

    // A function pointer binds its own lifetimes.
    fn visit_type_fn_ptr_mut(&mut self, _function: &mut TypeFnPtr) {}
}
