//! A range must be a window of the whole iteration.

use std::ops::Range;

#[mantic::oracle(real = circular_buffer::CircularBuffer<4, u8>)]
impl Checked {
    pub fn new() -> Self;
    pub fn push_back(&mut self, item: u8);
    pub fn push_front(&mut self, item: u8);
    pub fn pop_front(&mut self) -> Option<u8>;
    #[requires(window.end <= self.real.len())]
    #[same_as(self.real.iter().take(window.end).skip(window.start))]
    pub fn range(&self, #[draw(0..=4)] window: Range<usize>) -> circular_buffer::Iter<'_, u8>;
}
