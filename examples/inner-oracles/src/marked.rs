//! The functions, with marks.

/// 1 if there are more positive numbers than negative ones, -1 if there are fewer, and else 0.
pub fn count(numbers: &[i32]) -> i32 {
    let mut positive: usize = 0;
    let mut negative: usize = 0;
    for &number in numbers {
        if number > 0 {
            positive += 1;
        } else if number < 0 {
            negative += 1;
        }
    }
    mantic::probe!(counted, negative);
    if positive > negative {
        1
    } else if positive == negative {
        0
    } else {
        -1
    }
}

/// The product, with a short cut for doubling.
pub fn times(a: u32, b: u32) -> u32 {
    if b == 2 {
        return a << 1;
    }
    mantic::probe!(multiplied);
    a * b
}
