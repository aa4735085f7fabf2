//! Contracts on each form of function.

use std::cell::RefCell;
use std::fmt::Display;

use mantic::{ensures, requires};

use crate::outcome::fires;

const PRE: &str = "Pre-condition of";
const POST: &str = "Post-condition of";

#[test]
fn trait_impls_and_default_methods_are_checked() {
    trait Shape {
        fn sides(&self) -> u8;

        #[requires(self.sides() != 1)]
        #[ensures(ret > 0)]
        fn angle_sum(&self) -> u32 {
            u32::from(self.sides() - 2) * 180
        }
    }
    impl Shape for u8 {
        #[ensures(ret > 0)]
        fn sides(&self) -> u8 {
            *self
        }
    }
    let triangle: &dyn Shape = &3_u8;
    assert_eq!(triangle.angle_sum(), 180);
    fires("Pre-condition of angle_sum", || 1.angle_sum());
    fires("Post-condition of angle_sum", || 2.angle_sum());
    fires("Post-condition of sides", || 0.sides());
}

#[test]
fn impl_trait_keeps_its_hidden_type_and_inference() {
    #[ensures(ret.clone().count() == n)]
    fn evens(n: usize) -> impl Iterator<Item = usize> + Clone {
        (0..n).map(|i| i * 2).take(3)
    }
    #[ensures(ret.as_ref().is_some_and(|trim| trim(" a") == "a"))]
    fn trimmer(is_given: bool) -> Option<impl Fn(&str) -> &str> {
        if !is_given {
            return None;
        }
        Some(str::trim)
    }
    #[ensures(ret(-1) == 1)]
    fn absolute() -> impl Fn(i32) -> i32 {
        |n| n.abs()
    }
    #[ensures(ret(&[]).is_none())]
    fn finder<'a, T: PartialEq>(wanted: &'a T) -> impl Fn(&[T]) -> Option<&T> + 'a {
        move |items| items.iter().find(|item| *item == wanted)
    }
    assert_eq!(finder(&2)(&[1, 2]), Some(&2));
    assert_eq!(evens(2).last(), Some(2));
    assert!(trimmer(true).is_some());
    assert_eq!(absolute()(-2), 2);
    fires(POST, || evens(4));
    fires(POST, || trimmer(false));
}

#[test]
fn a_result_may_borrow_an_argument() {
    #[ensures(*ret == old(v[0]))]
    fn largest(v: &mut [u8]) -> &mut u8 {
        v.iter_mut().max().unwrap()
    }
    #[ensures(text.starts_with(ret))]
    fn trimmed(text: &str) -> &str {
        text.trim()
    }
    *largest(&mut [2, 1]) = 0;
    assert_eq!(trimmed("a "), "a");
    fires(POST, || *largest(&mut [1, 2]));
    fires(POST, || trimmed(" a"));
}

#[test]
fn each_exit_coerces_to_the_result_type() {
    #[ensures(!ret.to_string().is_empty())]
    fn boxed(n: u8) -> Box<dyn Display> {
        if n == 0 {
            return Box::new("");
        }
        if n == 1 { Box::new('a') } else { Box::new(n) }
    }
    assert_eq!(boxed(2).to_string(), "2");
    fires(POST, || boxed(0));
}

#[test]
fn unsafe_and_extern_functions_are_checked() {
    #[requires(index < v.len())]
    #[ensures(ret != 0)]
    unsafe fn get<T: Copy + Into<u8>>(v: &[T], index: usize) -> u8 {
        // SAFETY: the caller promises that the index is in bounds.
        unsafe { (*v.get_unchecked(index)).into() }
    }
    #[requires(n > 0)]
    extern "C-unwind" fn previous(n: u8) -> u8 {
        n - 1
    }
    // SAFETY: each index is in bounds, or is stopped by the precondition.
    unsafe {
        assert_eq!(get(&[true], 0), 1);
        fires(PRE, || get(&[true], 1));
        fires(POST, || get(&[false], 0));
    }
    assert_eq!(previous(1), 0);
    fires(PRE, || previous(0));
}

#[test]
fn arguments_may_be_patterns() {
    #[requires(low <= high)]
    #[ensures(ret == high - low + extra)]
    fn width((low, high): (u8, u8), &extra: &u8, _: bool, #[cfg(false)] gone: &mut u8) -> u8 {
        high - low
    }
    assert_eq!(width((1, 3), &0, true), 2);
    fires(PRE, || width((3, 1), &0, true));
    fires(POST, || width((1, 3), &1, true));
}

#[test]
fn a_mutable_reference_that_the_body_moves_is_still_readable() {
    #[ensures(v.iter().all(|n| *n == 1))]
    fn increment(v: &mut [u8]) {
        for n in v {
            *n += 1;
        }
    }
    trait Fill {
        fn fill_with_ones(&mut self);
    }
    impl Fill for Vec<u8> {
        #[ensures(self.iter().all(|n| *n == 1))]
        fn fill_with_ones(&mut self) {
            for n in self {
                *n |= 1;
            }
        }
    }
    increment(&mut [0]);
    vec![0].fill_with_ones();
    fires(POST, || increment(&mut [1]));
    fires(POST, || vec![2].fill_with_ones());
}

#[test]
fn an_argument_that_is_copied_borrowed_or_saved_is_readable() {
    #[ensures(ret.0 == Some(copied), ret.1 == borrowed.len(), ret.2 == old(moved.clone()))]
    fn keep<T: Copy + PartialEq>(
        copied: T,
        borrowed: String,
        moved: String,
    ) -> (Option<T>, usize, String) {
        (Some(copied), borrowed.trim().len(), moved)
    }
    assert_eq!(keep('c', "b".into(), "m".into()).2, "m");
    fires(POST, || keep('c', " b".into(), "m".into()));
}

#[test]
fn arguments_and_locals_drop_in_the_usual_order() {
    struct Noisy<'a>(&'a RefCell<String>, char);
    impl Drop for Noisy<'_> {
        fn drop(&mut self) {
            self.0.borrow_mut().push(self.1);
        }
    }
    #[requires(first.1 == 'a')]
    #[ensures(ret == Some('l'))]
    fn hold(first: Noisy<'_>, _second: Noisy<'_>) -> Option<char> {
        let local = Noisy(first.0, 'l');
        Some(local.1)
    }
    let order = RefCell::default();
    hold(Noisy(&order, 'a'), Noisy(&order, 'b'));
    assert_eq!(order.into_inner(), "lba");
}

#[test]
fn items_in_a_body_exist_once() {
    #[ensures(ret < 2)]
    fn next() -> u8 {
        #![allow(clippy::items_after_statements)]
        use std::sync::atomic::{AtomicU8, Ordering};
        static COUNT: AtomicU8 = AtomicU8::new(0);
        #[requires(n < 9)]
        fn nested(n: u8) -> u8 {
            n
        }
        nested(COUNT.fetch_add(1, Ordering::Relaxed))
    }
    assert_eq!([next(), next()], [0, 1]);
    fires(POST, next);
}

#[test]
fn other_attribute_macros_may_stand_on_either_side() {
    #[requires(n > 0)]
    #[tracing::instrument]
    #[ensures(ret != 1)]
    #[inline]
    fn before(n: u8) -> u8 {
        n - 1
    }
    #[tracing::instrument]
    #[ensures(ret != 1)]
    fn after(n: u8) -> u8 {
        n - 1
    }
    assert_eq!([before(1), after(1)], [0, 0]);
    fires(PRE, || before(0));
    fires(POST, || before(2));
    fires(POST, || after(2));
}

#[test]
#[cfg(target_arch = "x86_64")]
fn a_body_keeps_its_target_features() {
    use std::arch::x86_64::{_mm_cvtsi32_si128, _mm_cvtsi128_si32};
    #[ensures(ret > 0)]
    #[target_feature(enable = "sse2")]
    fn round_trip(n: i32) -> i32 {
        _mm_cvtsi128_si32(_mm_cvtsi32_si128(n))
    }
    // SAFETY: every x86-64 processor has SSE2.
    unsafe {
        assert_eq!(round_trip(1), 1);
        fires(POST, || round_trip(0));
    }
}

#[test]
fn a_result_may_borrow_through_an_argument_passed_by_value() {
    struct Entry<'a>(&'a mut [u8], usize);
    impl<'a> Entry<'a> {
        fn index(&self) -> usize {
            self.1
        }

        #[ensures(*ret > 0)]
        fn into_mut(self) -> &'a mut u8 {
            let index = self.index();
            &mut self.0[index]
        }
    }
    assert_eq!(*Entry(&mut [0, 1], 1).into_mut(), 1);
    fires(POST, || *Entry(&mut [0, 1], 0).into_mut());
}

#[test]
fn the_body_may_point_a_mutable_reference_elsewhere() {
    #[ensures(ret == old(rest.len()))]
    fn clear(mut rest: &mut [u8]) -> usize {
        let mut count = 0;
        while rest.first().is_some_and(|byte| *byte != 0) {
            rest[0] = 0;
            rest = &mut rest[1..];
            count += 1;
        }
        count
    }
    assert_eq!(clear(&mut [1, 2]), 2);
    fires(POST, || clear(&mut [1, 0]));
}

#[test]
fn renamed_attributes_keep_the_order_of_checks() {
    use mantic::{self as oracles, ensures as post, requires as pre};
    #[pre(!v.is_empty())]
    #[post(ret == old(v[0]))]
    #[inline]
    #[oracles::ensures(old(v[0]) > 0)]
    #[requires(v.len() < 3)]
    #[tracing::instrument]
    fn take_first(v: &mut Vec<u8>) -> u8 {
        v.pop().unwrap()
    }
    assert_eq!(take_first(&mut vec![1]), 1);
    fires(PRE, || take_first(&mut vec![]));
    fires(PRE, || take_first(&mut vec![1, 2, 3]));
    fires("Post-condition of take_first violated: ret", || {
        take_first(&mut vec![0, 1])
    });
    fires("Post-condition of take_first violated: old", || {
        take_first(&mut vec![0])
    });
}

#[test]
fn question_mark_works_on_a_poll_where_the_body_is_no_closure() {
    use std::task::Poll;
    #[ensures(ret != Poll::Ready(Err(0)), !name.is_empty())]
    fn forward(name: String, poll: Poll<Result<u8, u8>>) -> Poll<Result<u8, u8>> {
        poll?.map(|n| Ok(n + name.len() as u8))
    }
    assert_eq!(forward("a".into(), Poll::Ready(Ok(1))), Poll::Ready(Ok(2)));
    fires(POST, || forward("a".into(), Poll::Ready(Err(0))));
}
