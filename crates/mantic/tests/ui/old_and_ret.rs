use mantic::spec::forall;
use mantic::{ensures, invariant, requires};

#[requires(*n == old(*n))]
fn old_before_the_call(n: &mut u8) {}

#[requires(ret > 0)]
fn ret_before_the_call() {}

#[ensures(old(ret) > 0)]
fn ret_in_old() {}

#[ensures(old(old(*n)) > 0)]
fn old_in_old(n: &mut u8) {}

#[ensures(unchanged(*a, *b))]
fn two_arguments(a: &mut u8, b: &mut u8) {}

#[ensures(forall(0..v.len(), |i| v[i] == old(v[i])))]
fn parameter_in_old(v: &mut [u8]) {}

#[ensures(ret > 0)]
fn argument_named_ret(ret: u8) {}

#[ensures(true)]
fn never_returns() -> ! {
    panic!()
}

struct Counter(u8);

#[invariant(unchanged(self.0))]
impl Counter {
    fn first(&self) {}

    #[invariant(skip)]
    fn second(&self) {}
}

fn main() {
    forall([1], |n| n > 0);
}
