//! Passes a value to a function that takes it in another form, and compares two values.

use super::constructors::{BUFFER, loan};
use super::{Draft, FunctionIdx, Kind, Planner, TypeIdx};
use crate::api::{Ty, is_sized};
use crate::search::{Expr, Plain};

impl Planner<'_> {
    /// The input of a law with this number.
    pub(crate) fn variable(&mut self, number: usize, ty: &Ty) -> Option<Expr> {
        let name = char::from(b'a' + u8::try_from(number).ok()?).to_string();
        let function = self.add(Draft::new(Kind::Variable(number), &name, [], ty))?;
        self.add_constructors(self.table.functions[function].output);
        Some(Expr::call(function, Vec::new()))
    }

    /// A buffer of bytes with room for what most functions write.
    pub(crate) fn buffer(&mut self) -> Option<Expr> {
        self.apply(Kind::Build, BUFFER, Vec::new(), &Ty::primitive("u8").vec())
    }

    /// The call of `code`, which a test writes just as the harness does.
    pub(crate) fn apply(
        &mut self,
        kind: Kind,
        code: &str,
        arguments: Vec<Expr>,
        output: &Ty,
    ) -> Option<Expr> {
        self.apply_draft(Draft::new(kind, code, [], output), arguments)
    }

    pub(crate) fn apply_operator(
        &mut self,
        code: &str,
        arguments: Vec<Expr>,
        output: &Ty,
    ) -> Option<Expr> {
        self.apply_draft(
            Draft::new(Kind::Law, code, [], output).operator(),
            arguments,
        )
    }

    fn apply_draft(&mut self, draft: Draft, arguments: Vec<Expr>) -> Option<Expr> {
        let inputs = arguments.iter().map(|it| self.type_of(it)).collect();
        Some(Expr::call(self.add(draft.taking(inputs))?, arguments))
    }

    pub(crate) fn type_of(&self, expr: &Expr) -> Ty {
        self.ty(expr.ty(&self.table))
    }

    /// Calls `function` on `arguments`, each in the form that it takes.
    pub(crate) fn call(&mut self, function: FunctionIdx, arguments: Vec<Expr>) -> Option<Expr> {
        let inputs: Vec<TypeIdx> = self.table.functions[function].inputs.clone();
        if inputs.len() != arguments.len() {
            return None;
        }
        let pairs = arguments.into_iter().zip(inputs);
        let converted =
            pairs.map(|(argument, input)| self.convert(argument, &self.ty(input), Kind::Unwrap));
        Some(Expr::call(function, converted.collect::<Option<_>>()?))
    }

    /// `expr` as a value of type `to`, if that loses nothing. `unwrap` is the kind of function that
    /// takes it out of an `Option` or a `Result`.
    pub(crate) fn convert(&mut self, expr: Expr, to: &Ty, unwrap: Kind) -> Option<Expr> {
        let from = self.type_of(&expr);
        if self.code_of(&from) == self.code_of(to) {
            return Some(expr);
        }
        let bytes = Ty::primitive("u8").vec();
        let (source, target) = (Plain::of(&from), Plain::of(to));
        let is = |plain: &Option<Plain>, test: fn(&Plain) -> bool| plain.as_ref().is_some_and(test);
        let step = match (&from, to) {
            (_, Ty::Ref(inner) | Ty::RefMut(inner)) if from == **inner && is_sized(inner) => {
                loan(&from, to)
            }
            (_, Ty::Ref(inner) | Ty::RefMut(inner))
                if from == bytes && **inner == Ty::primitive("u8").slice() =>
            {
                loan(&from, to)
            }
            (_, Ty::Ref(inner)) if from == Ty::string() && inner.is_primitive(&["str"]) => {
                loan(&from, to)
            }
            (Ty::Ref(inner), _) if **inner == *to && self.krate.has_trait(to, "Clone") => {
                Draft::new(Kind::Convert, "$0.clone()", [&from], to)
            }
            _ if from.success().is_some() => self.unwrapping(&from, unwrap)?,
            // A decoder often says how many bytes it has read.
            (Ty::Tuple(fields), _) if fields.len() == 2 && fields[1].is_primitive(&["usize"]) => {
                Draft::new(Kind::Convert, "$0.0", [&from], &fields[0])
            }
            _ if is(&source, Plain::is_text) && is(&target, Plain::is_bytes) => {
                Draft::new(Kind::Convert, "$0.as_bytes().to_vec()", [&from], &bytes)
            }
            _ if is(&source, Plain::is_text)
                && is(&target, Plain::is_text)
                && from != Ty::string() =>
            {
                Draft::new(Kind::Convert, "$0.to_string()", [&from], &Ty::string())
            }
            _ if is(&source, Plain::is_bytes) && is(&target, Plain::is_bytes) && from != bytes => {
                Draft::new(Kind::Convert, "$0.to_vec()", [&from], &bytes)
            }
            _ => return None,
        };
        let stepped = Expr::call(self.add(step)?, vec![expr]);
        self.convert(stepped, to, unwrap)
    }

    /// The function that is `==` for two references to a `ty`.
    pub(crate) fn equality(&mut self, ty: &Ty) -> Option<FunctionIdx> {
        let lent = ty.borrowed();
        let draft = Draft::new(
            Kind::Law,
            "*$0 == *$1",
            [&lent, &lent],
            &Ty::primitive("bool"),
        )
        .operator();
        self.add(Some(draft).filter(|_| self.krate.has_trait(ty, "PartialEq"))?)
    }
}
