//! How to see a result: code that turns it into an owned value of a plain type.

use mantic_discover::tuple;

use super::arguments::primitive;
use super::{Observer, Planner, Shape};
use crate::api::{Bound, Ty};

/// How many items of an iterator are taken. `mantic-discover` treats a list of this length as
/// truncated.
pub(super) const MAX_ITEMS: &str = "20_000";
pub(super) const MAX_DEPTH: usize = 5;

pub(super) fn text(code: String) -> Observer {
    Observer::new(code, Shape::Text)
}

pub(super) fn debugged(value: &str) -> Observer {
    text(format!("format!(\"{{:?}}\", {value})"))
}

pub(super) fn ignored(value: &str) -> Observer {
    Observer::new(format!("drop({value})"), Shape::UNIT)
}

/// The closure that computes `observer`, which is about `item`.
fn closure(observer: &Observer) -> String {
    let arm = observer
        .code
        .strip_prefix("(match item { ")
        .and_then(|it| it.strip_suffix(" })"));
    match arm.and_then(|it| it.split_once(" => ")) {
        Some((pattern, body)) => format!("|{pattern}| {body}"),
        None => format!("|item| {}", bare(&observer.code)),
    }
}

/// A dereferenced name without its parentheses, for where it stands alone.
fn bare(code: &str) -> &str {
    let inner = code.strip_prefix('(').and_then(|it| it.strip_suffix(')'));
    inner
        .filter(|it| it.starts_with('*') && !it.contains('('))
        .unwrap_or(code)
}

/// `value` with each of its items or its content seen through `inner`.
fn mapped(value: &str, inner: &Observer) -> String {
    match inner.code.as_str() {
        "item" => value.to_owned(),
        _ => format!("{value}.map({})", closure(inner)),
    }
}

impl Planner<'_> {
    /// The best way first, then those for when it does not compile.
    pub(super) fn observers(&self, ty: &Ty, value: &str) -> Vec<Observer> {
        let mut observers = vec![self.observer(ty, value), debugged(value), ignored(value)];
        observers.dedup();
        observers
    }

    pub(super) fn observer(&self, ty: &Ty, value: &str) -> Observer {
        self.observer_within(ty, value, MAX_DEPTH)
    }

    /// The closure that sees an iterator's item.
    pub(super) fn item_closure(&self, item: &Ty) -> (String, Shape) {
        let observer = self.observer(item, "item");
        (closure(&observer), observer.shape)
    }

    pub(super) fn observer_within(&self, ty: &Ty, value: &str, depth: usize) -> Observer {
        let Some(depth) = depth.checked_sub(1) else {
            return debugged(value);
        };
        let (inner, is_borrowed) = (ty.peeled(), ty.peeled() != ty);
        let part = |ty: &Ty| {
            if is_borrowed {
                ty.borrowed()
            } else {
                ty.clone()
            }
        };
        let items = |item: &Ty| self.list(&item.borrowed(), &format!("{value}.iter()"), depth);
        if let Some(item) = self.item_of(ty).filter(|_| inner != self.subject) {
            return self.list(&item, &format!("{value}.take({MAX_ITEMS})"), depth);
        }
        if let Some((content, ok)) = inner.success() {
            let content = self.observer_within(&part(content), "item", depth);
            let lend = if is_borrowed { ".as_ref()" } else { "" };
            return Observer::new(
                mapped(&format!("{value}{lend}{ok}"), &content),
                content.shape.optional(),
            );
        }
        match (inner, inner.foreign()) {
            (Ty::Primitive(name), _) if name == "str" => text(format!("{value}.to_string()")),
            (Ty::Primitive(name), _) => match primitive(name) {
                Some(shape) => Observer::new(dereferenced(ty, value), shape),
                None => ignored(value),
            },
            (Ty::Tuple(fields), _) if fields.len() <= 4 => {
                let names = &["x", "y", "z", "w"].map(str::to_owned)[..fields.len()];
                let observers = fields
                    .iter()
                    .zip(names)
                    .map(|(ty, name)| self.observer_within(&part(ty), name, depth));
                let (codes, shapes): (Vec<String>, Vec<Shape>) = observers
                    .map(|it| (bare(&it.code).to_owned(), it.shape))
                    .unzip();
                let code = match codes == names {
                    true => dereferenced(ty, value),
                    false => format!(
                        "(match {value} {{ {} => {} }})",
                        tuple(names.to_vec()),
                        tuple(codes)
                    ),
                };
                Observer::new(code, Shape::Tuple(shapes.leak()))
            }
            (Ty::Array(item, len), _)
                if let (Ty::Primitive(name), Ty::Constant(len)) = (&**item, &**len)
                    && let (Some(item), Ok(len)) = (primitive(name), len.parse()) =>
            {
                Observer::new(dereferenced(ty, value), Shape::Array(item.leak(), len))
            }
            (Ty::Array(item, _) | Ty::Slice(item), _) => items(item),
            (Ty::Other(_), _) => ignored(value),
            (_, Some(("String", _))) => text(format!("{value}.to_string()")),
            (_, Some(("Vec" | "VecDeque" | "BTreeSet" | "HashSet", [item, ..]))) => items(item),
            (_, Some(("Box" | "Cow" | "Rc" | "Arc", [content, ..]))) => {
                let lent = format!("(&*{})", dereferenced(ty, value));
                self.observer_within(&content.borrowed(), &lent, depth)
            }
            (_, Some(("Ordering", []))) => Observer::new(
                format!("({} as i8)", dereferenced(ty, value)),
                Shape::Int("i8"),
            ),
            (_, Some(("Duration", []))) => {
                Observer::new(format!("{value}.as_nanos()"), Shape::Int("u128"))
            }
            (_, Some(("NonZero", [number]))) => {
                self.observer_within(number, &format!("{value}.get()"), depth)
            }
            (_, Some((name, []))) if name.starts_with("NonZero") => {
                let number = Ty::Primitive(name["NonZero".len()..].to_lowercase());
                self.observer_within(&number, &format!("{value}.get()"), depth)
            }
            (_, Some((name @ ("Range" | "RangeInclusive"), [end]))) => {
                // Most ranges are the items of an iterator, and need not be named first.
                if let (Ty::Primitive(end), "Range", Ok(_)) =
                    (end, name, syn::parse_str::<syn::Ident>(value))
                    && let Some(end) = primitive(end)
                {
                    let code = format!("({value}.start, {value}.end)");
                    return Observer::new(code, Shape::Tuple(vec![end; 2].leak()));
                }
                let ends = match name {
                    "Range" => {
                        format!("(match {value}.clone() {{ range => (range.start, range.end) }})")
                    }
                    _ => format!("{value}.clone().into_inner()"),
                };
                self.observer_within(&Ty::Tuple(vec![end.clone(), end.clone()]), &ends, depth)
            }
            _ if inner.local().is_some() => self
                .content(inner, value, depth)
                .unwrap_or_else(|| ignored(value)),
            _ => debugged(value),
        }
    }

    pub(super) fn list(&self, item: &Ty, iterator: &str, depth: usize) -> Observer {
        let item = self.observer_within(item, "item", depth);
        Observer::new(
            mapped(iterator, &item) + ".collect::<Vec<_>>()",
            item.shape.list(),
        )
    }

    /// The item of an iterator, which is `Ty::Generic` if it is not known.
    pub(super) fn item_of(&self, ty: &Ty) -> Option<Ty> {
        let unknown = Ty::Generic("Item".to_owned());
        let Ty::Named(name, arguments) = ty else {
            let Ty::Impl(bounds) = ty else { return None };
            let is_iterator =
                |it: &&Bound| it.name.name.ends_with("Iterator") && !it.is(&["IntoIterator"]);
            let bounds = Vec::from_iter(bounds.iter().filter(is_iterator));
            let item = bounds.iter().find_map(|it| it.binding("Item"));
            return (!bounds.is_empty()).then(|| item.cloned().unwrap_or(unknown));
        };
        if name.local.is_some() {
            return self.krate.associated(ty, "Iterator", "Item");
        }
        let module = name.path.as_deref().unwrap_or_default().split("::").nth(1);
        let first = arguments.first().cloned().unwrap_or(unknown.clone());
        match (module.unwrap_or_default(), name.name.as_str()) {
            ("slice", "Iter") => Some(Ty::Ref(Box::new(first))),
            ("slice", "IterMut") => Some(Ty::RefMut(Box::new(first))),
            ("vec", "IntoIter" | "Drain") => Some(first),
            ("str" | "string", "Chars" | "Drain") => Some(Ty::primitive("char")),
            ("boxed", "Box") if matches!(first, Ty::Impl(_)) => self.item_of(&first),
            ("iter", "Cloned" | "Copied") => Some(
                self.item_of(&first)
                    .map_or(unknown, |it| it.peeled().clone()),
            ),
            ("iter", "Rev" | "Chain" | "Take" | "Skip" | "Filter" | "Peekable") => {
                self.item_of(&first).or(Some(unknown))
            }
            ("iter", _) => Some(unknown),
            (_, name) => {
                let words = [
                    "Iter", "Keys", "Values", "Drain", "Split", "Chunks", "Lines", "Indices",
                ];
                words.iter().any(|it| name.contains(it)).then_some(unknown)
            }
        }
    }
}

/// A `Copy` value, taken out of any references.
fn dereferenced(ty: &Ty, value: &str) -> String {
    match ty {
        Ty::Ref(inner) | Ty::StaticRef(inner) | Ty::RefMut(inner) => {
            dereferenced(inner, &format!("(*{value})"))
        }
        _ => value.to_owned(),
    }
}
