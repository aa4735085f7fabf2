//! Laws of two functions of which one undoes the other.

use super::{Claim, Expectation, Proposer};
use crate::api::Ty;
use crate::search::{Expr, FunctionIdx, Kind, Plain};

/// The word for each direction.
const OPPOSITES: [(&str, &str); 14] = [
    ("encode", "decode"),
    ("enc", "dec"),
    ("encrypt", "decrypt"),
    ("serialize", "parse"),
    ("write", "read"),
    ("format", "parse"),
    ("print", "parse"),
    ("dump", "load"),
    ("deflate", "inflate"),
    ("to", "from"),
    ("into", "from"),
    ("as", "from"),
    ("to", "parse"),
    ("escape", "parse"),
];
/// Words that say only in which form a function takes or gives its data.
const FORMS: [&str; 12] = [
    "str", "string", "bytes", "vec", "slice", "to", "into", "from", "try", "buf", "owned", "mut",
];
/// How many inverses of one function are tried.
const MAX_INVERSES: usize = 2;
const MOST_FAILURES: f64 = 0.35;
/// Printing often rounds or leaves something out, and then fails more often than this.
const MOST_FAILURES_OF_PRINTING: f64 = 0.15;

impl Proposer<'_, '_> {
    pub(super) fn add_round_trips(&mut self) {
        let calls = self.calls.clone();
        let readers = Vec::from_iter(
            calls
                .iter()
                .copied()
                .filter(|&it| self.kind(it) == Kind::Call && !self.inputs(it).is_empty()),
        );
        for &writer in calls
            .iter()
            .filter(|&&it| !self.planner.table.functions[it].inputs.is_empty())
            .collect::<Vec<_>>()
        {
            let before = self.laws.len();
            for &reader in &readers {
                if self.laws.len() < before + MAX_INVERSES
                    && let Some(expectation) = self.expectation_of_inverse(writer, reader)
                {
                    self.add_round_trip(writer, reader, expectation);
                }
            }
        }
    }

    /// `None` if nothing suggests that `reader` undoes `writer`.
    fn expectation_of_inverse(
        &self,
        writer: FunctionIdx,
        reader: FunctionIdx,
    ) -> Option<Expectation> {
        let (first, second) = (self.item(writer), self.item(reader));
        let is_conversion =
            |name: &Option<String>| matches!(name.as_deref(), Some("From" | "TryFrom"));
        if !(first.owner == second.owner
            || is_conversion(&first.of_trait) && is_conversion(&second.of_trait))
            || writer == reader
        {
            return None;
        }
        let (output, middle) = (self.output(writer), self.inputs(reader).remove(0));
        let is_data = Plain::of(&middle).is_some_and(|it| it.is_text() || it.is_bytes());
        if first.of_trait.as_deref() == Some("Display") {
            let parses = second.of_trait.as_deref() == Some("FromStr")
                || ["parse", "from_str", "parse_str"].contains(&&*second.method);
            return parses.then_some(Expectation::Mostly(MOST_FAILURES_OF_PRINTING));
        }
        if is_conversion(&first.of_trait) && is_conversion(&second.of_trait) {
            let has_float = [&middle, &self.inputs(writer)[0]]
                .iter()
                .any(|it| Plain::of(it).is_some_and(|it| it.has_float()));
            // Only a conversion that can fail promises to lose nothing.
            let is_checked = output.is_result() || self.output(reader).is_result();
            return (is_checked && !has_float).then_some(Expectation::Mostly(0.2));
        }
        let (ours, theirs) = (self.words(writer), self.words(reader));
        let is_opposite = |a: &str, b: &str| {
            OPPOSITES.contains(&(a, b))
                || ["un", "de"].iter().any(|it| b.strip_prefix(it) == Some(a))
        };
        let mut pairs = (0..ours.len()).flat_map(|a| (0..theirs.len()).map(move |b| (a, b)));
        pairs.find_map(|(a, b)| {
            let is_plain_pair = FORMS.contains(&&*ours[a]) || ours[a] == "as";
            let rest = |words: &'_ [String], at: usize| {
                let others = words
                    .iter()
                    .enumerate()
                    .filter(|it| it.0 != at && it.1 != "try")
                    .map(|it| it.1.replace("string", "str"));
                Vec::from_iter(others.filter(|it| is_plain_pair || !FORMS.contains(&it.as_str())))
            };
            // A number is often a rounded view of a value, as whole seconds are of a duration.
            let expectation = if is_data {
                Expectation::Mostly(MOST_FAILURES)
            } else {
                Expectation::None
            };
            (is_opposite(&ours[a], &theirs[b]) && rest(&ours, a) == rest(&theirs, b))
                .then_some(expectation)
        })
    }

    fn add_round_trip(
        &mut self,
        writer: FunctionIdx,
        reader: FunctionIdx,
        expectation: Expectation,
    ) {
        let claim = Claim::new(reader, expectation).total();
        self.law(claim.clone(), |this| this.round_trip(writer, reader, false));
        let says_length = |ty: &Ty| matches!(ty, Ty::Tuple(fields) if fields.len() == 2 && fields[1].is_primitive(&["usize"]));
        // A decoder that says how much it has read is meant for data that goes on.
        if self.output(reader).any(&says_length) {
            self.law(
                Claim {
                    expectation: Expectation::Mostly(0.7),
                    ..claim
                },
                |this| this.round_trip(writer, reader, true),
            );
        }
    }

    /// `reader(writer(a)) == a`. With `goes_on`, other bytes follow what has been written.
    fn round_trip(
        &mut self,
        writer: FunctionIdx,
        reader: FunctionIdx,
        goes_on: bool,
    ) -> Option<[Expr; 2]> {
        let (ours, theirs) = (self.inputs(writer), self.inputs(reader));
        let is_output = |at: usize| self.kind(writer) == Kind::Change(at);
        let value_at = (0..ours.len()).find(|&at| !is_output(at))?;
        let arguments = self.variables(&ours)?;
        let value = arguments[value_at].clone();
        let mut written = self.planner.call(writer, arguments.clone())?;
        if goes_on {
            let bytes = Ty::primitive("u8").vec();
            let parts = vec![
                self.planner.convert(written, &bytes, Kind::Unwrap)?,
                self.variable(&bytes)?,
            ];
            written = self
                .planner
                .apply(Kind::Law, "[$0, $1].concat()", parts, &bytes)?;
        }
        // A setting, such as an alphabet, must be the same in both directions.
        let mut settings = Vec::from_iter(
            ours.iter()
                .zip(arguments)
                .enumerate()
                .filter(|it| it.0 != value_at)
                .map(|it| it.1),
        );
        let mut read_arguments = vec![written];
        for ty in &theirs[1..] {
            let shared = settings
                .iter()
                .position(|it| it.0 == ty)
                .map(|at| settings.remove(at).1);
            read_arguments.push(shared.or_else(|| self.variable(ty))?);
        }
        let read = self.planner.call(reader, read_arguments)?;
        let ty = self.planner.type_of(&value);
        match self.planner.convert(read.clone(), &ty, Kind::Demand) {
            Some(read) => Some([read, value]),
            None => {
                let inner = self
                    .output(reader)
                    .success()
                    .map_or(self.output(reader), |it| it.0.clone());
                Some([
                    self.planner.convert(read, &inner, Kind::Demand)?,
                    self.planner.convert(value, &inner, Kind::Unwrap)?,
                ])
            }
        }
    }
}
