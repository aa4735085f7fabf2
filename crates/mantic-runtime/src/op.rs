//! The operators that probes know, and what each is replaced with.

/// A binary operator, or the operator of a compound assignment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Shl,
    Shr,
    BitAnd,
    BitOr,
    BitXor,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

impl Op {
    /// The mutants of `a OP b`, in slot order.
    #[inline]
    pub const fn alternatives(self) -> &'static [Op] {
        match self {
            Op::Add => &[Op::Sub, Op::Mul],
            Op::Sub | Op::Mul => &[Op::Add, Op::Div],
            Op::Div => &[Op::Rem, Op::Mul],
            Op::Rem => &[Op::Div, Op::Add],
            Op::Shl => &[Op::Shr],
            Op::Shr => &[Op::Shl],
            Op::BitAnd => &[Op::BitOr, Op::BitXor],
            Op::BitOr => &[Op::BitAnd, Op::BitXor],
            Op::BitXor => &[Op::BitOr, Op::BitAnd],
            Op::Eq => &[Op::Ne],
            Op::Ne => &[Op::Eq],
            Op::Lt => &[Op::Eq, Op::Gt, Op::Le],
            Op::Gt => &[Op::Eq, Op::Lt, Op::Ge],
            Op::Le => &[Op::Gt, Op::Lt],
            Op::Ge => &[Op::Lt, Op::Gt],
        }
    }

    /// The mutants of `a OP= b`, in slot order. `^=` is left out where flags are set or cleared,
    /// since it usually does the same there.
    #[inline]
    pub const fn assignment_alternatives(self) -> &'static [Op] {
        match self {
            Op::BitAnd => &[Op::BitOr],
            Op::BitOr => &[Op::BitAnd],
            _ => self.alternatives(),
        }
    }
}
