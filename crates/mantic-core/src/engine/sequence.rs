//! The loop that generates one sequence of calls, for the driver and for discovery.
//!
//! A sequence starts with a constructor, goes on with calls that favour growth, since most methods
//! do little to an empty object, and ends with a mix of all methods. The [`Strategy`] supplies the
//! weights of the operations in each phase, and makes the calls.

use super::entropy::Entropy;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Phase {
    Construct,
    Grow,
    Mix,
}

/// What came of an attempt to call an operation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Progress {
    Made,
    /// No call was made, so the attempt does not count towards the length.
    Skipped,
    /// The object is gone, or the strategy's budget is used up.
    Ended,
}

pub trait Strategy<'a> {
    type Error;

    fn entropy(&mut self) -> &mut Entropy<'a>;

    /// Sets the weight of each operation. `previous` is the last one that was called.
    fn weigh(
        &mut self,
        phase: Phase,
        previous: Option<usize>,
        weights: &mut Vec<u64>,
    ) -> Result<(), Self::Error>;

    /// Draws arguments for the operation, and calls it.
    fn attempt(&mut self, phase: Phase, operation: usize) -> Result<Progress, Self::Error>;
}

#[derive(Clone, Copy, Debug)]
pub struct SequencePlan {
    /// The number of calls, including the constructor.
    pub len: usize,
    /// The position of the first call after the growth phase.
    pub growth_end: usize,
    /// The number of skips in a row after which the object counts as stuck.
    pub max_skips: usize,
    /// Whether the weights can change with each call, and not only with the phase.
    pub weights_vary: bool,
}

impl SequencePlan {
    pub fn run<'a, S: Strategy<'a>>(self, strategy: &mut S) -> Result<(), S::Error> {
        let (mut weights, mut weighed_phase) = (Vec::new(), None);
        let (mut len, mut skips, mut previous) = (0, 0, None);
        while len < self.len && skips < self.max_skips {
            let phase = match len {
                0 => Phase::Construct,
                _ if len < self.growth_end => Phase::Grow,
                _ => Phase::Mix,
            };
            if weighed_phase.replace(phase) != Some(phase) || self.weights_vary {
                strategy.weigh(phase, previous, &mut weights)?;
            }
            let Some(operation) = strategy.entropy().weighted(&weights) else {
                break;
            };
            match strategy.attempt(phase, operation)? {
                Progress::Made => (len, skips, previous) = (len + 1, 0, Some(operation)),
                Progress::Skipped => skips += 1,
                Progress::Ended => break,
            }
        }
        Ok(())
    }
}
