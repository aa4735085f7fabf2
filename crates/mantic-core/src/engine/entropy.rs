//! The one source of the generator's decisions: a seed, or a fuzzer's bytes.

#[derive(Debug)]
pub enum Entropy<'a> {
    /// The state of SplitMix64.
    Seeded(u64),
    /// What is left of the input. After its end, each decision is 0.
    Bytes(&'a [u8]),
}

impl Entropy<'_> {
    pub fn is_exhausted(&self) -> bool {
        matches!(self, Entropy::Bytes([]))
    }

    /// A number from 0 to `max`. It takes only the bytes that it needs, so that a fuzzer's change
    /// of one byte changes one decision.
    #[inline]
    pub fn up_to(&mut self, max: u64) -> u64 {
        let bits = match self {
            Entropy::Seeded(state) => {
                *state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
                let mixed = (*state ^ (*state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
                let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
                mixed ^ (mixed >> 31)
            }
            Entropy::Bytes(rest) => take_bits(rest, max),
        };
        ((bits as u128 * (max as u128 + 1)) >> 64) as u64
    }

    /// A number from `min` to `max`.
    #[inline(always)]
    pub fn between(&mut self, min: i128, max: i128) -> i128 {
        let span = max.abs_diff(min);
        if span <= u64::MAX as u128 {
            return min + self.up_to(span as u64) as i128;
        }
        let bits = u128::from(self.up_to(u64::MAX)) << 64 | u128::from(self.up_to(u64::MAX));
        min.wrapping_add_unsigned(bits % span)
    }

    /// A position in a list that is not empty.
    pub fn below(&mut self, len: usize) -> usize {
        self.up_to(len as u64 - 1) as usize
    }

    pub fn percent(&mut self, chance: u64) -> bool {
        self.up_to(99) < chance
    }

    #[inline]
    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// A position, in proportion to its weight, unless all weights are 0.
    #[inline]
    pub fn weighted(&mut self, weights: &[u64]) -> Option<usize> {
        let mut total = 0;
        for weight in weights {
            total += *weight;
        }
        let point = self.up_to(total.checked_sub(1)?);
        // The loop does not stop early, since the branch would be unpredictable.
        let (mut position, mut sum) = (0, 0);
        for weight in weights {
            sum += *weight;
            position += (sum <= point) as usize;
        }
        Some(position)
    }
}

/// As many bytes as `max` has, in the high end of a word.
#[cold]
fn take_bits(rest: &mut &[u8], max: u64) -> u64 {
    let needed = (u64::BITS - max.leading_zeros()).div_ceil(8) as usize;
    let (taken, left) = rest.split_at(needed.min(rest.len()));
    *rest = left;
    let mut bytes = [0; 8];
    bytes[..taken.len()].copy_from_slice(taken);
    u64::from_be_bytes(bytes)
}
