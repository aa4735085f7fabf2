//! `#[contract_trait]`: one contract, checked in every implementation.

use std::panic::Location;

use async_trait::async_trait;
use mantic::{contract_trait, ensures, ensures as post, invariant, requires};

use crate::asynchronous::block_on;
use crate::outcome::fires;

#[contract_trait]
trait Scale {
    const STEP: u32 = 1;

    #[requires(size > 0)]
    #[ensures(ret >= size)]
    fn grow(&self, size: u32) -> u32;

    #[cfg_attr(test, post(ret < size))]
    fn shrink(&self, mut size: u32) -> u32 {
        size -= Self::STEP;
        size
    }

    #[cfg(false)]
    fn absent(&self) -> Absent;

    fn line(&self, _: u8) -> u32;
}

struct Sound;
struct Broken;

#[contract_trait]
impl Scale for Sound {
    #[ensures(ret % 2 == 0)]
    fn grow(&self, other_name: u32) -> u32 {
        other_name + 2
    }

    #[track_caller]
    fn line(&self, _unused: u8) -> u32 {
        Location::caller().line()
    }
}

#[contract_trait]
impl Scale for Broken {
    fn grow(&self, _size: u32) -> u32 {
        0
    }

    fn shrink(&self, size: u32) -> u32 {
        size
    }

    fn line(&self, _: u8) -> u32 {
        Location::caller().line() - line!()
    }
}

#[test]
fn each_implementation_and_override_is_checked() {
    assert_eq!((Sound.grow(2), Sound.shrink(2)), (4, 1));
    fires("Pre-condition of grow violated", || Sound.grow(0));
    fires("Post-condition of grow violated: ret >=", || Broken.grow(2));
    fires("Post-condition of shrink violated", || Broken.shrink(2));
}

#[test]
fn an_implementation_keeps_its_own_contracts_and_its_caller() {
    fires("Post-condition of grow violated: ret % 2", || Sound.grow(1));
    assert_eq!((Sound.line(0), Broken.line(0)), (line!(), 0));
}

#[contract_trait]
#[invariant(self.size() <= 2)]
trait Stack<T> {
    fn size(&self) -> usize;

    #[ensures(self.size() == old(self.size()) + 1)]
    fn put(&mut self, item: T);

    #[ensures(ret.size() == 0)]
    fn empty() -> Self
    where
        Self: Sized;

    #[ensures(ret.len() == old(self.size()))]
    fn into_items(self) -> Vec<T>;
}

/// It keeps no zeros.
#[contract_trait]
#[invariant(!self.contains(&9))]
impl Stack<u8> for Vec<u8> {
    fn size(&self) -> usize {
        self.len()
    }

    fn put(&mut self, item: u8) {
        self.extend([0; 3]);
        assert!(self.size() > 2, "a sibling may be called in mid-update");
        self.push(item);
        self.retain(|item| *item != 0);
    }

    fn empty() -> Self {
        Vec::new()
    }

    fn into_items(mut self) -> Vec<u8> {
        self.dedup();
        self
    }
}

#[test]
fn contracts_and_invariants_hold_through_dyn() {
    let put_all = |items: &[u8]| {
        let mut stack: Box<dyn Stack<u8>> = Box::new(<Vec<u8> as Stack<u8>>::empty());
        items.iter().for_each(|item| stack.put(*item));
        stack.size()
    };
    assert_eq!(put_all(&[1, 2]), 2);
    fires("Post-condition of put", || put_all(&[0]));
    let at_exit = "Invariant (as post-condition) of put violated";
    fires(&format!("{at_exit}: self.size()"), || put_all(&[1, 2, 3]));
    fires(&format!("{at_exit}: !self.contains"), || put_all(&[9]));
    assert_eq!(vec![1, 2].into_items(), [1, 2]);
    fires("Post-condition of into_items", || vec![1, 1].into_items());
}

#[invariant(self.first() != 0)]
#[contract_trait]
trait Bytes {
    fn first(&self) -> u8;

    #[ensures(ret.len() == N)]
    fn take<T: From<u8>, const N: usize>(&self, _tag: impl Copy) -> Vec<T>;

    #[ensures(ret.clone().all(|byte| byte > 0))]
    fn bytes(&self) -> impl Iterator<Item = u8> + Clone;

    #[requires(index < 2)]
    unsafe fn at(&self, index: usize) -> u8;

    #[ensures(ret > 1)]
    async fn last(&self) -> u8;
}

#[contract_trait]
impl Bytes for [u8] {
    fn first(&self) -> u8 {
        self[0]
    }

    fn take<T: From<u8>, const N: usize>(&self, _tag: impl Copy) -> Vec<T> {
        self.iter().take(N).map(|byte| T::from(*byte)).collect()
    }

    fn bytes(&self) -> impl Iterator<Item = u8> + Clone {
        self.iter().copied()
    }

    unsafe fn at(&self, index: usize) -> u8 {
        self[index]
    }

    async fn last(&self) -> u8 {
        self[self.len() - 1]
    }
}

#[test]
fn generic_opaque_unsafe_and_async_methods_are_checked() {
    let (sound, broken): (&[u8], &[u8]) = (&[1, 2], &[1, 0]);
    assert_eq!(Bytes::take::<u16, 2>(sound, ()), [1, 2]);
    assert_eq!(Bytes::bytes(sound).count(), 2);
    assert_eq!(block_on(Bytes::last(sound)), 2);
    fires("Post-condition of take", || {
        Bytes::take::<u16, 3>(sound, ())
    });
    fires("Post-condition of bytes", || Bytes::bytes(broken).count());
    fires("Post-condition of last", || block_on(Bytes::last(broken)));
    fires("Invariant (as pre-condition) of first", || {
        Bytes::first(&broken[1..])
    });
    // SAFETY: the implementation checks its index.
    fires("Pre-condition of at", || unsafe { sound.at(2) });
}

#[test]
fn async_trait_may_stand_on_either_side() {
    #[async_trait]
    #[contract_trait]
    trait Above: Sync {
        #[ensures(ret > n)]
        async fn above(&self, n: u8) -> u8;
        async fn idle(&mut self, _: String) {}
    }
    #[contract_trait]
    #[async_trait]
    trait Below: Sync {
        #[ensures(ret > n)]
        async fn below(&self, n: u8) -> u8;
    }
    #[async_trait]
    #[contract_trait]
    impl Above for u8 {
        async fn above(&self, _n: u8) -> u8 {
            *self
        }
    }
    #[contract_trait]
    #[async_trait]
    impl Below for u8 {
        async fn below(&self, _n: u8) -> u8 {
            *self
        }
    }
    let (above, below): (&dyn Above, &dyn Below) = (&2, &2);
    assert_eq!([block_on(above.above(1)), block_on(below.below(1))], [2, 2]);
    block_on(2.idle(String::new()));
    fires("Post-condition of above", || block_on(above.above(2)));
    fires("Post-condition of below", || block_on(below.below(2)));
}
