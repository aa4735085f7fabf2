//! Puts concrete types in place of parameters, aliases and associated types.
//!
//! The results are guesses, not type checking. An operation that rests on a wrong guess fails to
//! compile, and is dropped.

use std::collections::BTreeMap;

use super::{Bound, Crate, DefinitionKind, Generics, Impl, Ty};

/// Real types nest less than this, and a recursive bound would never end.
const MAX_DEPTH: usize = 16;

#[derive(Clone, Debug, Default)]
pub(crate) struct Substitution {
    pub(crate) types: BTreeMap<String, Ty>,
    /// The associated types of the `impl` at hand.
    own: Vec<(String, Ty)>,
}

impl Substitution {
    pub(crate) fn set(&mut self, parameter: &str, ty: Ty) {
        self.types.insert(parameter.to_owned(), ty);
    }

    /// The same parameters, with these as the associated types of `Self`.
    pub(crate) fn with_associated(self, own: Vec<(String, Ty)>) -> Substitution {
        Substitution { own, ..self }
    }

    pub(crate) fn bind(&mut self, generics: &Generics, arguments: &[Ty]) {
        let names = generics.parameters.iter().map(|it| it.name.clone());
        self.types.extend(names.zip(arguments.iter().cloned()));
    }

    /// Extends itself so that `pattern` becomes `ty`, if it can.
    pub(crate) fn unify(&mut self, pattern: &Ty, ty: &Ty) -> bool {
        let mut all = |patterns: &[Ty], types: &[Ty]| {
            patterns
                .iter()
                .zip(types)
                .all(|(pattern, ty)| self.unify(pattern, ty))
        };
        match (pattern, ty) {
            (Ty::Named(own, patterns), Ty::Named(name, types)) => {
                own == name && all(patterns, types)
            }
            (Ty::Tuple(patterns), Ty::Tuple(types)) => {
                patterns.len() == types.len() && all(patterns, types)
            }
            (Ty::Array(item, len), Ty::Array(own, own_len)) => {
                self.unify(item, own) && self.unify(len, own_len)
            }
            (Ty::Ref(pattern) | Ty::StaticRef(pattern), Ty::Ref(ty) | Ty::StaticRef(ty))
            | (Ty::RefMut(pattern), Ty::RefMut(ty))
            | (Ty::Slice(pattern), Ty::Slice(ty)) => self.unify(pattern, ty),
            (Ty::Generic(name), _) => {
                self.types.entry(name.clone()).or_insert_with(|| ty.clone()) == ty
            }
            (Ty::Projection(..), _) => true,
            _ => pattern == ty,
        }
    }
}

impl Crate {
    pub(crate) fn resolve(&self, ty: &Ty, with: &Substitution) -> Ty {
        self.resolve_within(ty, with, MAX_DEPTH)
    }

    fn resolve_within(&self, ty: &Ty, with: &Substitution, depth: usize) -> Ty {
        let Some(depth) = depth.checked_sub(1) else {
            return Ty::Other("a recursive type");
        };
        let ty = ty.map(&mut |part| self.resolve_within(part, with, depth));
        match &ty {
            Ty::Generic(name) => with.types.get(name).unwrap_or(&ty).clone(),
            Ty::Named(name, arguments) => {
                let Some(definition) = name.local.and_then(|id| self.types.get(&id)) else {
                    return ty;
                };
                let (mut arguments, mut own) = (arguments.clone(), Substitution::default());
                for parameter in definition.generics.parameters.iter().skip(arguments.len()) {
                    own.bind(&definition.generics, &arguments);
                    let default = parameter.default.iter();
                    arguments.extend(default.map(|it| self.resolve_within(it, &own, depth)));
                }
                own.bind(&definition.generics, &arguments);
                match &definition.body {
                    DefinitionKind::Alias(target) => self.resolve_within(target, &own, depth),
                    _ => Ty::Named(name.clone(), arguments),
                }
            }
            Ty::Projection(base, name, of_trait) => {
                let own = with.own.iter().find(|it| it.0 == *name);
                match own.filter(|_| with.types.get("Self") == Some(base)) {
                    Some((_, own)) => self.resolve_within(own, with, depth),
                    None => self
                        .project(base, name, of_trait.as_deref(), depth)
                        .unwrap_or(ty),
                }
            }
            _ => ty,
        }
    }

    fn project(&self, base: &Ty, name: &str, of_trait: Option<&Bound>, depth: usize) -> Option<Ty> {
        match (base, name) {
            (Ty::Generic(_), _) => return None,
            (Ty::Impl(bounds), _) => return bounds.iter().find_map(|it| it.binding(name)).cloned(),
            _ => {}
        }
        let found = self.impls.iter().find_map(|block| {
            let (_, ty) = block.types.iter().find(|it| it.0 == name)?;
            let mut with = self.matching(block, base)?;
            let traits = of_trait.zip(block.of_trait.as_ref());
            let is_meant = traits.is_none_or(|(wanted, own)| {
                let mut pairs = own.arguments.iter().zip(&wanted.arguments);
                wanted.name == own.name && pairs.all(|(own, wanted)| with.unify(own, wanted))
            });
            is_meant.then(|| self.resolve_within(ty, &with, depth))
        });
        found.or_else(|| match (base, name) {
            (_, "Item") => base.std_item(),
            (Ty::Primitive(_), "Output") => Some(base.clone()),
            _ => None,
        })
    }

    /// The `impl`'s parameters, if it is one for `ty`.
    fn matching(&self, block: &Impl, ty: &Ty) -> Option<Substitution> {
        self.matching_at(block, &block.target, ty)
    }

    /// The `impl`'s parameters, if `pattern`, a part of the `impl`'s header, can be `ty`.
    pub(crate) fn matching_at(&self, block: &Impl, pattern: &Ty, ty: &Ty) -> Option<Substitution> {
        let may_be_alias = pattern.peeled().local().and_then(|id| self.types.get(&id));
        let may_be_alias =
            may_be_alias.is_some_and(|it| matches!(it.body, DefinitionKind::Alias(_)));
        if pattern.peeled().local() != ty.peeled().local() && !may_be_alias {
            return None;
        }
        let mut with = Substitution::default();
        if !with.unify(&self.resolve(pattern, &Substitution::default()), ty) {
            return None;
        }
        if let Some(Ty::Generic(name)) = &block.blanket {
            with.set(name, ty.clone());
        }
        with.own = block.types.clone();
        let target = self.resolve(&block.target, &with);
        with.set("Self", target);
        Some(with)
    }

    /// The `impl`s for exactly this type.
    pub(crate) fn impls_of(&self, ty: &Ty) -> Vec<(&Impl, Substitution)> {
        let all = self
            .impls
            .iter()
            .filter(|block| !matches!(block.target, Ty::Generic(_)));
        all.filter_map(|block| Some((block, self.matching(block, ty)?)))
            .collect()
    }

    pub(crate) fn implementation(&self, ty: &Ty, name: &str) -> Option<(&Impl, Substitution)> {
        self.impls_of(ty)
            .into_iter()
            .find(|(block, _)| block.trait_name() == Some(name))
    }

    pub(crate) fn associated(&self, ty: &Ty, of_trait: &str, name: &str) -> Option<Ty> {
        let (block, mut with) = self.implementation(ty, of_trait)?;
        self.solve(&block.generics, &mut with);
        Some(self.resolve(&block.types.iter().find(|it| it.0 == name)?.1, &with))
    }

    /// The arguments of a local type, for the types of its fields.
    pub(crate) fn body_of(&self, ty: &Ty) -> Option<(&DefinitionKind, Substitution)> {
        let (definition, Ty::Named(_, arguments)) = (self.types.get(&ty.local()?)?, ty) else {
            return None;
        };
        let mut with = Substitution::default();
        with.bind(&definition.generics, arguments);
        with.set("Self", ty.clone());
        Some((&definition.body, with))
    }
}
