//! The functions of an `impl`, with a guess for each of their own parameters.

use super::Substitution;
use super::{Bound, Crate, Function, Generics, Impl, Parameter, Ty};

const CONSTANT: &str = "3";

/// A function of an `impl`, with concrete types.
#[derive(Debug)]
pub(crate) struct Signature<'a> {
    pub block: &'a Impl,
    pub function: &'a Function,
    pub target: Ty,
    pub of_trait: Option<Bound>,
    pub inputs: Vec<(String, Ty)>,
    pub output: Ty,
    /// Such as `::<u8>`, if the arguments do not tell the function's parameters.
    pub turbofish: String,
    pub docs: String,
}

impl Signature<'_> {
    /// Why the harness cannot call the function, or `None` if it can.
    pub(crate) fn skip_reason(&self) -> Option<&'static str> {
        self.function.skip_reason()
    }
}

impl Crate {
    /// The functions of every `impl` for `ty`.
    pub(crate) fn functions_of(&self, ty: &Ty) -> impl Iterator<Item = Signature<'_>> {
        let blocks = self.impls_of(ty).into_iter();
        blocks.flat_map(|(block, with)| self.signatures(block, &with))
    }

    /// The functions of an `impl`, with those that a local trait provides.
    pub(crate) fn signatures<'a>(
        &'a self,
        block: &'a Impl,
        with: &Substitution,
    ) -> Vec<Signature<'a>> {
        let mut with = with.clone();
        self.solve(&block.generics, &mut with);
        let target = self.resolve(&block.target, &with);
        with.set("Self", target);
        let mut resolve = |ty: &Ty| self.resolve(ty, &with);
        let of_trait = block.of_trait.as_ref().map(|it| it.map(&mut resolve));
        let signature = |function, with| self.signature(block, function, with, &of_trait);
        let mut all = Vec::from_iter(block.functions.iter().map(|it| signature(it, &with)));
        let local = of_trait.as_ref().and_then(|it| it.name.local);
        let (Some(bound), Some(declared)) = (&of_trait, local.and_then(|it| self.traits.get(&it)))
        else {
            return all;
        };
        let mut inner = Substitution::default();
        inner.set("Self", with.types["Self"].clone());
        inner.bind(&declared.generics, &bound.arguments);
        for function in &declared.functions {
            match all.iter_mut().find(|it| it.function.name == function.name) {
                Some(own) => own.docs += &function.docs,
                None => all.push(signature(function, &inner)),
            }
        }
        all
    }

    fn signature<'a>(
        &self,
        block: &'a Impl,
        function: &'a Function,
        with: &Substitution,
        of_trait: &Option<Bound>,
    ) -> Signature<'a> {
        let mut with = with.clone();
        self.solve(&function.generics, &mut with);
        let parameters = &function.generics.parameters;
        let mentions =
            |ty: &Ty, name: &String| ty.any(&|it| matches!(it, Ty::Generic(own) if own == name));
        let is_told = |name: &String| {
            let in_bound =
                |(_, it): &(Ty, Bound)| it.bindings.iter().any(|it| mentions(&it.1, name));
            function.inputs.iter().any(|it| mentions(&it.1, name))
                || function.generics.bounds.iter().any(in_bound)
        };
        let mut turbofish = String::new();
        if !parameters.iter().all(|it| is_told(&it.name)) {
            let arguments = parameters.iter().map(|it| match is_told(&it.name) {
                true => "_".to_owned(),
                false => with.types[&it.name].code_or_blank(),
            });
            turbofish = format!("::<{}>", Vec::from_iter(arguments).join(", "));
        }
        let inputs = function.inputs.iter();
        Signature {
            block,
            function,
            target: with.types["Self"].clone(),
            of_trait: of_trait.clone(),
            inputs: inputs
                .map(|(name, ty)| (name.clone(), self.resolve(ty, &with)))
                .collect(),
            output: self.resolve(&function.output, &with),
            turbofish,
            docs: format!("{}{}", block.docs, function.docs),
        }
    }

    /// Chooses a type for each parameter that has none yet.
    pub(super) fn solve(&self, generics: &Generics, with: &mut Substitution) {
        let is_open = |it: &&Parameter| !with.types.contains_key(&it.name);
        let mut open = Vec::from_iter(generics.parameters.iter().filter(is_open));
        while !open.is_empty() {
            let guesses = Vec::from_iter(open.iter().map(|parameter| match parameter.is_const {
                true => Ty::Constant(CONSTANT.to_owned()),
                false => self.guess(&parameter.name, generics, with),
            }));
            // A parameter waits for those that its bounds mention.
            let is_ready = |guess: &Ty| !guess.any(&|it| matches!(it, Ty::Generic(_)));
            let next = guesses.iter().position(is_ready).unwrap_or(0);
            with.set(&open.remove(next).name, guesses[next].clone());
        }
    }

    fn guess(&self, name: &str, generics: &Generics, with: &Substitution) -> Ty {
        let own = Ty::Generic(name.to_owned());
        let mut bounds = Vec::new();
        for (ty, bound) in &generics.bounds {
            // As in `A: Array<Item = Range<T>>`, where `A` is known.
            for (item, pattern) in bound.bindings.iter().filter(|_| *ty != own) {
                let projection = Ty::Projection(Box::new(ty.clone()), item.clone(), None);
                let (known, mut found) = (self.resolve(&projection, with), Substitution::default());
                let is_known = !known.any(&|it| matches!(it, Ty::Generic(_) | Ty::Projection(..)));
                if is_known
                    && found.unify(pattern, &known)
                    && let Some(ty) = found.types.remove(name)
                {
                    return ty;
                }
            }
            let mut bound = bound.map(&mut |it| self.resolve(it, with));
            if *ty == own {
                for (other, inner) in &generics.bounds {
                    if let Ty::Projection(base, item, _) = other
                        && **base == own
                        && bound.is(&["Iterator", "IntoIterator"])
                    {
                        let inner = inner.map(&mut |it| self.resolve(it, with));
                        bound.bindings.push((item.clone(), Ty::Impl(vec![inner])));
                    }
                }
                bounds.push(bound);
            } else if bound.is(&["Borrow", "PartialEq", "PartialOrd", "From", "TryFrom"])
                && bound
                    .arguments
                    .first()
                    .is_some_and(|it| *it.peeled() == own)
            {
                return self.resolve(ty, with);
            }
        }
        let is_marker = |bound: &Bound| {
            let markers = [
                "Sized", "Clone", "Copy", "Debug", "Display", "Hash", "Eq", "Ord", "Default",
                "Send", "Sync", "FromStr",
            ];
            bound.is(&markers)
                || bound.is(&["PartialEq", "PartialOrd"]) && bound.arguments.is_empty()
        };
        bounds.retain(|bound| !is_marker(bound));
        let comparable = bounds
            .iter()
            .find(|it| it.is(&["Equivalent", "Comparable", "PartialEq", "PartialOrd"]));
        match comparable.and_then(|it| it.arguments.first()) {
            Some(ty) => ty.clone(),
            None if bounds.is_empty() => {
                self.own_argument(name, with).unwrap_or(Ty::primitive("u8"))
            }
            None => self
                .own_argument_with_bound(&bounds[0], with)
                .unwrap_or(Ty::Impl(bounds)),
        }
    }

    /// For a parameter such as `S2`, the type that `S` has.
    fn own_argument(&self, name: &str, with: &Substitution) -> Option<Ty> {
        with.types
            .get(name.trim_end_matches(|it: char| it.is_ascii_digit()))
            .cloned()
    }

    /// The type's own argument for a bound such as `S2: BuildHasher`, so that another object is
    /// of the same type.
    fn own_argument_with_bound(&self, bound: &Bound, with: &Substitution) -> Option<Ty> {
        let target = with.types.get("Self")?.peeled();
        self.impls_of(target).into_iter().find_map(|(block, own)| {
            let is_same = |it: &&(Ty, Bound)| it.1.name == bound.name && bound.arguments.is_empty();
            let (ty @ Ty::Generic(_), _) = block.generics.bounds.iter().find(is_same)? else {
                return None;
            };
            Some(self.resolve(ty, &own)).filter(|it| !matches!(it, Ty::Generic(_)))
        })
    }
}
