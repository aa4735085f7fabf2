//! Chooses types for generic parameters, such that their bounds seem to hold.

use super::{Bound, Crate, DefinitionKind, Generics, Parameter, Substitution, Ty};

const CONSTANT: &str = "4";
/// The search for types that fit together gives up after this many tries.
const MAX_TRIES: usize = 400;
const USUAL_PRIMITIVES: [&str; 10] = [
    "i32", "u32", "u8", "u64", "i64", "usize", "f64", "f32", "char", "bool",
];

struct Choice<'a> {
    krate: &'a Crate,
    generics: &'a Generics,
    /// Whether a candidate may itself need types to be chosen.
    may_nest: bool,
    wanted: usize,
    tries: usize,
    found: Vec<Substitution>,
}

impl Crate {
    /// Up to `wanted` ways to give a type to each parameter that has none in `with`.
    pub(crate) fn choose(
        &self,
        generics: &Generics,
        with: &Substitution,
        wanted: usize,
    ) -> Vec<Substitution> {
        self.choose_within(generics, with, wanted, true)
    }

    fn choose_within(
        &self,
        generics: &Generics,
        with: &Substitution,
        wanted: usize,
        may_nest: bool,
    ) -> Vec<Substitution> {
        let mut choice = Choice {
            krate: self,
            generics,
            may_nest,
            wanted,
            tries: 0,
            found: Vec::new(),
        };
        choice.extend(with.clone());
        choice.found
    }

    /// The forms in which a type is used: those that have an alias, or else one that suits most of
    /// its own `impl`s.
    pub(crate) fn instances(&self, id: super::Id) -> Vec<Ty> {
        const MAX_ALIASES: usize = 2;
        let Some(definition) = self.types.get(&id).filter(|it| it.name.path.is_some()) else {
            return Vec::new();
        };
        let plainly = |ty: &Ty| self.resolve(ty, &Substitution::default());
        let bare = plainly(&Ty::Named(definition.name.clone(), Vec::new()));
        let parameters = &definition.generics.parameters;
        if parameters.iter().all(|it| it.default.is_some()) {
            return vec![bare];
        }
        let aliases = self.types.values().filter_map(|alias| match &alias.body {
            DefinitionKind::Alias(target) if alias.name.path.is_some() => Some(plainly(target)),
            _ => None,
        });
        let mut aliased =
            Vec::from_iter(aliases.filter(|it| it.local() == Some(id) && it.is_concrete()));
        // A type of another crate as an argument makes values harder to come by.
        aliased.sort_by_key(|alias| {
            alias.any(&|it| matches!(it, Ty::Named(name, _) if name.local != Some(id)))
        });
        aliased.dedup();
        aliased.truncate(MAX_ALIASES);
        if !aliased.is_empty() {
            return aliased;
        }
        let needed = parameters
            .iter()
            .take_while(|it| it.default.is_none())
            .count();
        let own = || {
            self.impls
                .iter()
                .filter(|it| it.target.local() == Some(id) && it.blanket.is_none())
        };
        let mut candidates: Vec<Ty> = Vec::new();
        let inherent_first = own()
            .filter(|it| it.of_trait.is_none())
            .chain(own().take(3));
        for block in inherent_first {
            for with in self.choose_within(&block.generics, &Substitution::default(), 1, false) {
                if let Ty::Named(name, arguments) = self.resolve(&block.target, &with) {
                    let ty = plainly(&Ty::Named(
                        name,
                        arguments.into_iter().take(needed).collect(),
                    ));
                    candidates
                        .extend((ty.is_concrete() && !candidates.contains(&ty)).then_some(ty));
                }
            }
        }
        let functions = |ty: &Ty| -> usize {
            let blocks = self.impls_of(ty).into_iter();
            let usable = blocks.filter(|(block, with)| {
                !self
                    .choose_within(&block.generics, with, 1, false)
                    .is_empty()
            });
            usable.map(|(block, _)| block.functions.len()).sum()
        };
        Vec::from_iter(
            candidates
                .into_iter()
                .min_by_key(|it| std::cmp::Reverse(functions(it))),
        )
    }

    /// What `ty` yields, if it is an iterator or can become one.
    pub(crate) fn item_type(&self, ty: &Ty) -> Option<Ty> {
        if let Ty::Impl(bounds) = ty {
            return bounds.iter().find_map(|it| it.binding("Item")).cloned();
        }
        let own = |of_trait: &str| self.associated(ty, of_trait, "Item");
        let is_known = ty.peeled().local().is_some();
        ty.std_item()
            .or_else(|| is_known.then(|| own("Iterator").or_else(|| own("IntoIterator")))?)
    }
}

impl Choice<'_> {
    fn extend(&mut self, mut with: Substitution) {
        self.tries += 1;
        if !self.bounds_hold(&mut with) {
            return;
        }
        let parameters = self.generics.parameters.iter();
        let open = parameters.filter(|it| !with.types.contains_key(&it.name));
        // A parameter waits for those that its bounds mention.
        let waits = |parameter: &&Parameter| {
            let own = Ty::Generic(parameter.name.clone());
            let is_other = |ty: &Ty| ty.any(&|it| matches!(it, Ty::Generic(_)) && *it != own);
            let bounds = self.bounds_on(&own, &with);
            bounds.iter().any(|it| {
                it.arguments
                    .iter()
                    .chain(it.bindings.iter().map(|it| &it.1))
                    .any(is_other)
            })
        };
        let Some(next) = open.min_by_key(waits) else {
            return self.found.push(with);
        };
        for candidate in self.candidates(next, &with) {
            if self.found.len() >= self.wanted || self.tries >= MAX_TRIES {
                return;
            }
            let mut with = with.clone();
            with.set(&next.name, candidate);
            self.extend(with);
        }
    }

    /// Also gives a type to each parameter that an associated type decides.
    fn bounds_hold(&self, with: &mut Substitution) -> bool {
        self.generics.bounds.iter().all(|(subject, bound)| {
            let subject = self.krate.resolve(subject, with);
            let bound = bound.map(&mut |it| self.krate.resolve(it, with));
            if !subject.is_concrete() {
                return true;
            }
            self.krate.satisfies(&subject, &bound)
                && bound.bindings.iter().all(|(name, pattern)| {
                    let projection = Ty::Projection(Box::new(subject.clone()), name.clone(), None);
                    let known = self.krate.resolve(&projection, with);
                    !known.is_concrete()
                        || matches!(pattern, Ty::Impl(_))
                        || with.unify(pattern, &known)
                })
        })
    }

    fn bounds_on(&self, ty: &Ty, with: &Substitution) -> Vec<Bound> {
        let own = self
            .generics
            .bounds
            .iter()
            .filter(|(subject, _)| match (subject, ty) {
                (Ty::Projection(base, name, _), Ty::Projection(own_base, own_name, _)) => {
                    (base, name) == (own_base, own_name)
                }
                _ => subject == ty,
            });
        own.map(|(_, bound)| bound.map(&mut |it| self.krate.resolve(it, with)))
            .collect()
    }

    fn candidates(&self, parameter: &Parameter, with: &Substitution) -> Vec<Ty> {
        if parameter.is_const {
            return vec![Ty::Constant(CONSTANT.to_owned())];
        }
        let own = Ty::Generic(parameter.name.clone());
        let mut candidates = Vec::new();
        // As in `K: Borrow<Q>`, where `Q` can be `K`.
        for (subject, bound) in &self.generics.bounds {
            if *subject != own
                && bound
                    .arguments
                    .first()
                    .is_some_and(|it| *it.peeled() == own)
                && !bound.is(&["Fn", "FnMut", "FnOnce"])
            {
                candidates.push(self.krate.resolve(subject, with));
            }
        }
        let item = Ty::Projection(Box::new(own.clone()), "Item".to_owned(), None);
        candidates.extend(self.fitting(&self.bounds_on(&own, with), &self.bounds_on(&item, with)));
        let mut distinct: Vec<Ty> = Vec::new();
        for candidate in candidates {
            if candidate.is_concrete()
                && candidate.code().is_some()
                && !distinct.contains(&candidate)
            {
                distinct.push(candidate);
            }
        }
        distinct
    }

    /// Types that may have `bounds`, the likeliest first. Their items should have `item_bounds`.
    fn fitting(&self, bounds: &[Bound], item_bounds: &[Bound]) -> Vec<Ty> {
        let (text, byte) = (Ty::primitive("str").borrowed(), Ty::primitive("u8"));
        let mut candidates = Vec::new();
        for bound in bounds {
            let first = bound.arguments.first().cloned();
            match bound.name.name.as_str() {
                "Fn" | "FnMut" | "FnOnce" => {
                    let output = bound.binding("Output").cloned().unwrap_or(Ty::UNIT);
                    candidates.push(Ty::Function(bound.arguments.clone(), Box::new(output)));
                }
                "IntoIterator" | "Iterator" | "ExactSizeIterator" | "DoubleEndedIterator" => {
                    let chosen = |bounds: &[Bound]| {
                        let mut items = self.fitting(bounds, &[]).into_iter();
                        items.find(|ty| {
                            ty.is_concrete() && bounds.iter().all(|it| self.krate.satisfies(ty, it))
                        })
                    };
                    let item = match bounds.iter().find_map(|it| it.binding("Item")) {
                        Some(Ty::Impl(bounds)) => chosen(bounds),
                        Some(item) => Some(item.clone()),
                        None => chosen(item_bounds),
                    };
                    candidates.extend(item.map(|item| match (item, bound.is(&["IntoIterator"])) {
                        (Ty::Ref(item), true) if is_sized(&item) => item.slice().borrowed(),
                        (Ty::Ref(item), false) if is_sized(&item) => {
                            Ty::of_std("slice::Iter", vec![*item])
                        }
                        (item, true) => item.vec(),
                        (item, false) => Ty::of_std("vec::IntoIter", vec![item]),
                    }));
                }
                "Into" | "TryInto" | "AsRef" | "Borrow" | "PartialEq" | "PartialOrd"
                | "Equivalent" | "Comparable" => {
                    let is_lent = |ty: &Ty| !is_sized(ty) && !bound.is(&["Borrow"]);
                    candidates.extend(
                        first
                            .as_ref()
                            .filter(|it| **it == Ty::string())
                            .map(|_| text.clone()),
                    );
                    candidates.extend(
                        first
                            .filter(|it| is_sized(it) || is_lent(it))
                            .map(|it| if is_lent(&it) { it.borrowed() } else { it }),
                    );
                }
                "RangeBounds" => {
                    candidates.extend(first.map(|end| Ty::of_std("ops::Range", vec![end])))
                }
                "SliceIndex" => {
                    candidates.push(Ty::of_std("ops::Range", vec![Ty::primitive("usize")]))
                }
                "FromIterator" | "Extend" => candidates.extend(first.map(|item| item.vec())),
                "Display" | "ToString" if bounds.len() == 1 => candidates.push(text.clone()),
                "Seek" => candidates.push(Ty::of_std("io::Cursor", vec![byte.vec()])),
                "BuildHasher" => candidates.push(Ty::of_std("hash::RandomState", Vec::new())),
                "Hasher" => candidates.push(Ty::of_std("hash::DefaultHasher", Vec::new())),
                "Error" => candidates.push(Ty::of_std("fmt::Error", Vec::new())),
                _ => {}
            }
        }
        candidates.extend(USUAL_PRIMITIVES.map(Ty::primitive));
        candidates.extend([text, Ty::string(), byte.slice().borrowed(), byte.vec()]);
        if let Some(bound) = bounds.iter().find(|it| it.name.local.is_some()) {
            candidates.extend(self.implementors(bound));
        }
        candidates
    }

    fn implementors(&self, bound: &Bound) -> Vec<Ty> {
        let krate = self.krate;
        let blocks = krate.impls.iter().filter(|block| {
            block.blanket.is_none()
                && block
                    .of_trait
                    .as_ref()
                    .is_some_and(|it| it.name == bound.name)
        });
        let mut found = Vec::new();
        for block in blocks {
            let target = krate.resolve(&block.target, &Substitution::default());
            if target.is_concrete() {
                found.push(if is_sized(&target) {
                    target
                } else {
                    target.borrowed()
                });
            } else if self.may_nest && !matches!(target, Ty::Generic(_)) {
                let ways = krate.choose_within(&block.generics, &Substitution::default(), 1, false);
                found.extend(ways.iter().map(|with| krate.resolve(&target, with)));
            }
        }
        found.sort_by_key(|ty| ty.short_text().contains('<'));
        found
    }
}

pub(crate) fn is_sized(ty: &Ty) -> bool {
    let is_unsized_in_std = ty
        .in_std()
        .is_some_and(|it| ["Path", "OsStr", "CStr"].contains(&it.0));
    !(matches!(ty, Ty::Slice(_)) || ty.is_primitive(&["str"]) || is_unsized_in_std)
}
