//! The functions that take a result apart, until a test can compare it with a literal.

use super::constructors::loan;
use super::{Draft, Kind, Planner, TypeIdx};
use crate::api::{Bound, DefinitionKind, Ty, is_of_dependency, is_sized, raw_name};

/// All that an iterator's `size_hint` promises. The bounds themselves may differ between platforms.
pub(crate) const SIZE_HINT_HOLDS: &str = "{ let items = $0; let (lower, upper) = items.size_hint(); \
    (lower..=upper.unwrap_or(usize::MAX)).contains(&items.count()) }";

const MAX_VARIANTS: usize = 24;
/// The traits of `std::fmt`, each with its letter in a format string.
const FORMATS: [(&str, &str); 9] = [
    ("Display", ""),
    ("Debug", "?"),
    ("LowerHex", "x"),
    ("UpperHex", "X"),
    ("Binary", "b"),
    ("Octal", "o"),
    ("LowerExp", "e"),
    ("UpperExp", "E"),
    ("Pointer", "p"),
];

impl Planner<'_> {
    pub(super) fn add_observers(&mut self, index: TypeIdx) {
        if !self.observed.insert(index) {
            return;
        }
        let (ty, is_plain) = (self.ty(index), self.table.types[index].plain.is_some());
        let drafts = match &ty {
            Ty::RefMut(inner) => vec![
                Draft::new(Kind::Convert, "&*$0", [&ty], &inner.borrowed())
                    .written("*$0")
                    .place(),
            ],
            _ if is_plain || ty.in_std().is_some_and(|it| it.0 == "Option") => {
                self.parts_of_owned(&ty)
            }
            Ty::Ref(inner) => self.views(&ty, inner),
            _ => [self.parts_of_owned(&ty), vec![loan(&ty, &ty.borrowed())]].concat(),
        };
        for draft in drafts {
            self.add_with_observers(draft);
        }
    }

    /// Adds the calls of a formatting trait or of `Hash`, whose own arguments no test makes. Returns
    /// false for any other trait.
    pub(super) fn add_formats(&mut self, item: usize, ty: &Ty, of_trait: Option<&Bound>) -> bool {
        let Some(name) = of_trait
            .filter(|it| it.name.is_std())
            .map(|it| it.name.name.as_str())
        else {
            return false;
        };
        let (lent, text) = (ty.borrowed(), Ty::string());
        let formatted = |kind: Kind, flags: &str| {
            Draft::new(
                kind,
                &format!("format!(\"{{:{flags}}}\", $0)"),
                [&lent],
                &text,
            )
        };
        let drafts = match (name, FORMATS.iter().find(|it| it.0 == name)) {
            ("Display", _) => {
                let flagged =
                    [">12", "*^13", ".2", "#", "+"].map(|flags| formatted(Kind::Format, flags));
                [displayed(&lent)].into_iter().chain(flagged).collect()
            }
            ("Debug" | "Pointer", Some((_, letter))) => vec![formatted(Kind::Debug, letter)],
            (_, Some((_, letter))) => vec![
                formatted(Kind::Observe, letter),
                formatted(Kind::Format, &format!("#012{letter}")),
            ],
            ("Hash", _) => {
                let hasher = "std::hash::BuildHasherDefault::<std::hash::DefaultHasher>::default()";
                let hash =
                    |at: usize| format!("std::hash::BuildHasher::hash_one(&{hasher}, ${at})");
                let code = format!("{} == {}", hash(0), hash(1));
                let draft = Draft::new(Kind::Call, &code, [&lent, &lent], &Ty::primitive("bool"));
                vec![draft.written("hash($0) == hash($1)").operator()]
            }
            _ => return false,
        };
        for draft in drafts {
            self.add_with_constructors(Draft {
                item: Some(item),
                ..draft
            });
        }
        true
    }

    /// What can be had of a value by giving it up.
    fn parts_of_owned(&self, ty: &Ty) -> Vec<Draft> {
        let truth = Ty::primitive("bool");
        let mut drafts = Vec::from_iter(self.unwrapping(ty, Kind::Unwrap));
        let is_plain = super::Plain::of(ty).is_some();
        match (ty, ty.foreign()) {
            (_, Some(("Option", _))) if !is_plain => {
                drafts.push(Draft::new(Kind::Observe, "$0.is_some()", [ty], &truth))
            }
            (Ty::Named(name, _), Some(("Result", arguments))) => {
                drafts.push(Draft::new(Kind::Observe, "$0.is_ok()", [ty], &truth));
                let is_io = name.path.as_deref() == Some("std::io::Result");
                let error = arguments
                    .get(1)
                    .cloned()
                    .or(is_io.then(|| Ty::of_std("io::Error", Vec::new())));
                let has_debug = arguments
                    .first()
                    .is_none_or(|it| self.krate.has_trait(it, "Debug"));
                let written = if has_debug {
                    "$0.unwrap_err()"
                } else {
                    "$0.err().unwrap()"
                };
                drafts.extend(
                    error.map(|it| {
                        Draft::new(Kind::Unwrap, "$0.err()?", [ty], &it).written(written)
                    }),
                );
            }
            (Ty::Tuple(fields), _) => {
                drafts.extend(fields.iter().enumerate().map(|(at, field)| {
                    Draft::new(Kind::Convert, &format!("$0.{at}"), [ty], field)
                }));
            }
            (_, Some(("Vec" | "HashMap" | "HashSet", _))) => {}
            _ if is_plain => {}
            _ => {
                let is_iterator = self.krate.has_trait(ty, "Iterator")
                    || ty.in_std().is_some_and(|it| it.1.is_empty());
                let start = if is_iterator { "$0" } else { "$0.into_iter()" };
                if let Some(list) = self.krate.item_type(ty).map(|it| it.vec()) {
                    let all = Draft::new(Kind::Observe, "collected($0.into_iter())?", [ty], &list);
                    drafts.push(all.written(&format!("{start}.collect::<Vec<_>>()")));
                    let first = format!("{start}.take(3).collect::<Vec<_>>()");
                    drafts
                        .extend(is_iterator.then(|| Draft::new(Kind::Format, &first, [ty], &list)));
                    let bounded =
                        SIZE_HINT_HOLDS.replace("items.count()", "collected(items)?.len()");
                    let holds = Draft::new(Kind::Observe, &bounded, [ty], &Ty::primitive("bool"))
                        .written(SIZE_HINT_HOLDS);
                    drafts.extend((is_iterator && ty.local().is_some()).then_some(holds));
                }
            }
        }
        drafts
    }

    /// Takes the value out of an `Option` or a `Result`.
    pub(super) fn unwrapping(&self, ty: &Ty, kind: Kind) -> Option<Draft> {
        let (inner, ok) = ty.success()?;
        let written = self.with_plain_unwrap(&format!("$0{ok}.unwrap()"), ty);
        Some(Draft::new(kind, &format!("$0{ok}?"), [ty], inner).written(&written))
    }

    /// What can be seen of an `inner` through `lent`, a reference to it.
    fn views(&self, lent: &Ty, inner: &Ty) -> Vec<Draft> {
        let seen = |code: &str, output: &Ty| Draft::new(Kind::Observe, code, [lent], output);
        let place = |code: &str, ty: &Ty| {
            Draft::new(Kind::Convert, &format!("&{code}"), [lent], &ty.borrowed())
                .written(code)
                .place()
        };
        let (size, truth) = (Ty::primitive("usize"), Ty::primitive("bool"));
        let of_list = |item: &Ty| {
            let at = |at: usize| {
                Draft::new(
                    Kind::Unwrap,
                    &format!("$0.get({at})?"),
                    [lent],
                    &item.borrowed(),
                )
                .written(&format!("$0[{at}]"))
                .place()
            };
            vec![seen("$0.len()", &size), at(0), at(1)]
        };
        let mut drafts = match (inner, inner.in_std()) {
            (Ty::Slice(item) | Ty::Array(item, _), _) => of_list(item),
            (_, Some(("Vec", [item]))) => of_list(item),
            (Ty::Ref(deeper), _) => {
                vec![Draft::new(Kind::Convert, "*$0", [lent], &deeper.borrowed()).operator()]
            }
            (Ty::Tuple(fields), _) => fields
                .iter()
                .enumerate()
                .map(|(at, it)| place(&format!("$0.{at}"), it))
                .collect(),
            (_, Some(("Option", [value]))) => {
                let unwrapped = Draft::new(Kind::Unwrap, "$0.as_ref()?", [lent], &value.borrowed());
                vec![
                    seen("$0.is_some()", &truth),
                    unwrapped.written("$0.as_ref().unwrap()"),
                ]
            }
            (_, Some(("Box" | "Rc" | "Arc" | "Cow", [content]))) => vec![place("**$0", content)],
            (_, Some(("HashMap" | "HashSet" | "BTreeMap" | "BTreeSet" | "VecDeque", _))) => {
                vec![seen("$0.len()", &size)]
            }
            (_, Some(("Range", [end]))) => vec![place("$0.start", end), place("$0.end", end)],
            (_, Some(("Path" | "PathBuf" | "OsStr" | "OsString", _))) => {
                vec![seen(
                    "$0.to_str()",
                    &Ty::primitive("str").borrowed().optional(),
                )]
            }
            (_, Some(("Duration", _))) => vec![
                seen("$0.as_secs()", &Ty::primitive("u64")),
                seen("$0.subsec_nanos()", &Ty::primitive("u32")),
            ],
            (_, Some(("SystemTime", _))) => {
                let since = "$0.duration_since(std::time::UNIX_EPOCH)";
                let draft = Draft::new(
                    Kind::Unwrap,
                    &format!("{since}.ok()?"),
                    [lent],
                    &Ty::of_std("time::Duration", Vec::new()),
                );
                vec![draft.written(&format!("{since}.unwrap()"))]
            }
            _ => self.fields_and_variants(lent, inner),
        };
        // The crate's own `impl`s are items, and are added as such.
        let is_own = inner.local().is_some_and(|it| !is_of_dependency(it));
        let is_unknown = inner.foreign().is_some() && inner.in_std().is_none();
        if !is_own && (is_unknown || self.krate.has_trait(inner, "Display")) {
            drafts.push(displayed(lent));
        }
        if is_unknown
            || inner.local().is_some_and(is_of_dependency) && self.krate.has_trait(inner, "Debug")
        {
            drafts.push(Draft::new(
                Kind::Debug,
                "format!(\"{:?}\", $0)",
                [lent],
                &Ty::string(),
            ));
        }
        drafts
    }

    fn fields_and_variants(&self, lent: &Ty, inner: &Ty) -> Vec<Draft> {
        let (Some((body, with)), Ty::Named(name, _)) = (self.krate.body_of(inner), inner) else {
            return Vec::new();
        };
        match (body, &name.path) {
            (DefinitionKind::Struct(fields), _) => {
                Vec::from_iter(fields.public.iter().filter_map(|(name, ty)| {
                    let (ty, field) = (
                        self.krate.resolve(ty, &with),
                        format!("$0.{}", raw_name(name)),
                    );
                    let draft =
                        Draft::new(Kind::Convert, &format!("&{field}"), [lent], &ty.borrowed());
                    is_sized(&ty).then(|| draft.written(&field).place())
                }))
            }
            (DefinitionKind::Enum(variants), Some(path)) => {
                Vec::from_iter(variants.iter().take(MAX_VARIANTS).map(|(name, fields)| {
                    let rest = match fields.public.first() {
                        None if fields.is_complete => "",
                        Some((first, _)) if first == "0" && fields.is_complete => "(..)",
                        _ => " { .. }",
                    };
                    Draft::new(
                        Kind::Observe,
                        &format!("matches!(*$0, {path}::{name}{rest})"),
                        [lent],
                        &Ty::primitive("bool"),
                    )
                }))
            }
            _ => Vec::new(),
        }
    }
}

fn displayed(lent: &Ty) -> Draft {
    Draft::new(Kind::Observe, "$0.to_string()", [lent], &Ty::string())
}
