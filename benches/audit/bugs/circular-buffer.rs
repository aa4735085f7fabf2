//! `range` yields too many elements once the contents wrap around.

#[test]
fn a_range_is_a_window_of_the_full_iteration() {
    let mut buffer = circular_buffer::CircularBuffer::<4, u8>::new();
    buffer.push_back(0);
    buffer.push_front(1);
    let window: Vec<_> = buffer.range(0..1).collect();
    assert_eq!(window, buffer.iter().take(1).collect::<Vec<_>>());
}
