//! Whether a type has a trait. The answers are guesses, which the compiler checks later.

use super::{Bound, Crate, Name, Substitution, Ty};

pub(crate) const INTEGERS: [&str; 12] = [
    "u8", "u16", "u32", "u64", "u128", "usize", "i8", "i16", "i32", "i64", "i128", "isize",
];
pub(crate) const FLOATS: [&str; 2] = ["f32", "f64"];

/// A bound of an `impl` may lead to another `impl`, and so on for ever.
const MAX_DEPTH: usize = 4;
const OF_EVERY_TYPE: [&str; 7] = [
    "Sized",
    "Send",
    "Sync",
    "Unpin",
    "Any",
    "UnwindSafe",
    "RefUnwindSafe",
];
/// What a container has if its content does.
const DERIVED: [&str; 8] = [
    "Clone",
    "Debug",
    "PartialEq",
    "Eq",
    "PartialOrd",
    "Ord",
    "Hash",
    "Default",
];

impl Crate {
    /// Whether `ty` has the trait of std with this name.
    pub(crate) fn has_trait(&self, ty: &Ty, name: &str) -> bool {
        let is_binary = ["PartialEq", "PartialOrd"].contains(&name);
        let bound = Bound {
            name: Name::foreign(name.to_owned(), format!("std::{name}")),
            arguments: Vec::from_iter(is_binary.then(|| ty.clone())),
            bindings: Vec::new(),
        };
        self.satisfies(ty, &bound)
    }

    /// An argument of `bound` that is not concrete matches any type.
    pub(crate) fn satisfies(&self, ty: &Ty, bound: &Bound) -> bool {
        self.satisfies_within(ty, bound, MAX_DEPTH)
    }

    fn satisfies_within(&self, ty: &Ty, bound: &Bound, depth: usize) -> bool {
        let Some(depth) = depth.checked_sub(1) else {
            return false;
        };
        self.has_impl(ty, bound, depth)
            || match bound.name.local {
                Some(_) => false,
                None if bound.name.is_std() => self.has_std_impl(ty, bound, depth),
                // Of a crate that was not read, only its traits of numbers are worth a try.
                None => ty.is_primitive(&INTEGERS),
            }
    }

    fn has_impl(&self, ty: &Ty, bound: &Bound, depth: usize) -> bool {
        self.impls.iter().any(|block| {
            let Some(own) = block.of_trait.as_ref().filter(|it| it.name == bound.name) else {
                return false;
            };
            let mut with = Substitution::default();
            let plainly = |pattern: &Ty| self.resolve(pattern, &Substitution::default());
            if block.blanket.is_some() || !with.unify(&plainly(&block.target), ty) {
                return false;
            }
            with.set("Self", ty.clone());
            let mut arguments = own.arguments.iter().zip(&bound.arguments);
            arguments
                .all(|(own, wanted)| !wanted.is_concrete() || with.unify(&plainly(own), wanted))
                && block.generics.bounds.iter().all(|(subject, bound)| {
                    let subject = self.resolve(subject, &with);
                    let bound = bound.map(&mut |it| self.resolve(it, &with));
                    !subject.is_concrete() || self.satisfies_within(&subject, &bound, depth)
                })
        })
    }

    fn has_std_impl(&self, ty: &Ty, bound: &Bound, depth: usize) -> bool {
        let name = bound.name.name.as_str();
        let first = bound.arguments.first().filter(|it| it.is_concrete());
        let has = |ty: &Ty, name: &str, arguments: Vec<Ty>| {
            let name = Name::foreign(name.to_owned(), format!("std::{name}"));
            let bound = Bound {
                name,
                arguments,
                bindings: Vec::new(),
            };
            self.satisfies_within(ty, &bound, depth + 1)
        };
        let is_text = |ty: &Ty| ty.peeled().is_primitive(&["str"]) || *ty.peeled() == Ty::string();
        let byte = Ty::primitive("u8");
        match name {
            _ if OF_EVERY_TYPE.contains(&name) => true,
            "Fn" | "FnMut" | "FnOnce" => matches!(ty, Ty::Function(..)),
            "ToString" => has(ty, "Display", Vec::new()),
            "ToOwned" => has(ty, "Clone", Vec::new()),
            "Into" | "TryInto" => first.is_none_or(|target| {
                target == ty || has(target, &name.replace("Into", "From"), vec![ty.clone()])
            }),
            "From" | "TryFrom" => {
                first.is_none_or(|source| converts(source, ty, name == "TryFrom"))
            }
            "AsRef" | "Borrow" | "AsMut" | "BorrowMut" => first.is_none_or(|target| match target {
                Ty::Slice(item) if **item == byte && is_text(ty) => name == "AsRef",
                Ty::Slice(item) => {
                    *ty == item.vec() || *ty.peeled() == *target && !name.ends_with("Mut")
                }
                _ if target
                    .in_std()
                    .is_some_and(|it| ["Path", "OsStr"].contains(&it.0)) =>
                {
                    is_text(ty)
                }
                _ if target.is_primitive(&["str"]) => is_text(ty),
                _ => name.starts_with("Borrow") && ty.peeled() == target,
            }),
            "IntoIterator" => ty.std_item().is_some() || self.has_impl_of(ty, "Iterator"),
            "Iterator" | "ExactSizeIterator" | "DoubleEndedIterator" | "FusedIterator" => {
                ty.in_std().is_some_and(|it| it.0.contains("Iter"))
            }
            "FromIterator" | "Extend" => ty.in_std().is_some_and(|it| it.0 == "Vec"),
            "RangeBounds" | "SliceIndex" => ty.in_std().is_some_and(|it| it.0 == "Range"),
            "Read" | "BufRead" if *ty == byte.slice().borrowed() => true,
            "Write" if bound.name.path.as_deref() == Some("std::fmt::Write") => *ty == Ty::string(),
            "Write" if *ty == byte.vec() => true,
            "Read" | "BufRead" | "Write" | "Seek" => ty.in_std().is_some_and(|it| it.0 == "Cursor"),
            "BuildHasher" => ty.in_std().is_some_and(|it| it.0 == "RandomState"),
            "Hasher" => ty.in_std().is_some_and(|it| it.0 == "DefaultHasher"),
            "Error" => ty.in_std().is_some_and(|it| it.0.ends_with("Error")),
            _ => {
                let all_have = |parts: &[Ty]| parts.iter().all(|it| has(it, name, Vec::new()));
                let is_alike = first.is_none_or(|other| other.peeled() == ty.peeled());
                is_alike && has_by_parts(ty, name, &all_have)
            }
        }
    }

    fn has_impl_of(&self, ty: &Ty, name: &str) -> bool {
        ty.local().is_some() && self.implementation(ty, name).is_some()
    }
}

/// Whether std converts `source` to `target`.
fn converts(source: &Ty, target: &Ty, may_fail: bool) -> bool {
    let width = |ty: &Ty| ty.short_text()[1..].parse::<u32>().ok();
    let is_signed = |ty: &Ty| !ty.short_text().starts_with('u');
    let widens = || {
        width(source)
            .zip(width(target))
            .is_some_and(|(from, to)| from < to)
            && is_signed(source) <= is_signed(target)
    };
    let is_number = |ty: &Ty| ty.is_primitive(&INTEGERS) || ty.is_primitive(&FLOATS);
    source == target
        || source.is_primitive(&INTEGERS)
            && is_number(target)
            && (widens() || may_fail && target.is_primitive(&INTEGERS))
        || *source == Ty::primitive("str").borrowed()
            && target
                .in_std()
                .is_some_and(|it| ["String", "Cow", "PathBuf"].contains(&it.0))
}

/// Whether a type that no crate here defines has a trait that takes no special knowledge.
fn has_by_parts(ty: &Ty, name: &str, all_have: &dyn Fn(&[Ty]) -> bool) -> bool {
    let is_derived = DERIVED.contains(&name);
    let one_has = |part: &Ty| all_have(std::slice::from_ref(part));
    let is_operator = |names: &[&str]| names.contains(&name.trim_end_matches("Assign"));
    let is_arithmetic = is_operator(&["Add", "Sub", "Mul", "Div", "Rem", "Sum", "Product"]);
    match ty {
        Ty::Primitive(primitive) => {
            let is_common = is_derived || ["Copy", "Display", "FromStr"].contains(&name);
            let is_bitwise = is_operator(&["BitAnd", "BitOr", "BitXor", "Not", "Shl", "Shr"])
                || ["Binary", "Octal", "LowerHex", "UpperHex"].contains(&name);
            match primitive.as_bytes() {
                b"str" => is_common && !["Clone", "Copy", "Default"].contains(&name),
                b"bool" | b"char" => is_common,
                [b'f', ..] => {
                    (is_common || is_arithmetic || name == "Neg")
                        && !["Eq", "Ord", "Hash"].contains(&name)
                }
                signed => {
                    is_common || is_arithmetic || is_bitwise || name == "Neg" && signed[0] == b'i'
                }
            }
        }
        Ty::Ref(_) | Ty::StaticRef(_) | Ty::Function(..) if ["Clone", "Copy"].contains(&name) => {
            true
        }
        Ty::RefMut(_) if ["Clone", "Copy"].contains(&name) => false,
        Ty::Ref(inner) | Ty::StaticRef(inner) | Ty::RefMut(inner) => {
            (is_derived || is_arithmetic || name == "Display") && one_has(inner)
        }
        Ty::Slice(item) | Ty::Array(item, _) => (is_derived || name == "Copy") && one_has(item),
        Ty::Tuple(fields) => (is_derived || name == "Copy") && all_have(fields),
        _ => match (ty.in_std(), name) {
            (None, _) => false,
            (Some(("Error", _)), _) => ["Debug", "Display"].contains(&name),
            (Some(("Option", parts)), "Copy")
            | (Some(("Box" | "Rc" | "Arc" | "Cow", parts)), "Display") => all_have(parts),
            (Some(("Cow" | "Rc" | "Arc", _)), "Clone") => true,
            (Some((own, _)), "Copy") => {
                ["Duration", "Ordering"].contains(&own)
                    || own.contains("Addr")
                    || own.starts_with("NonZero")
            }
            (Some((own, _)), "Display" | "FromStr") => {
                own == "String"
                    || own.contains("Addr")
                    || own.starts_with("NonZero")
                    || own.ends_with("Error")
            }
            (Some((_, parts)), _) => is_derived && all_have(parts),
        },
    }
}
