//! Laws of `shop::Till`, found by `cargo mantic discover` (format 1).
//!
//! They held in every case that was tried. Delete those that the type does not promise.

#![allow(unused, deprecated, non_snake_case, clippy::all)]

type Subject = shop::Till;

#[mantic::oracle(real = Subject)]
impl Laws {
    #[ensures(ret.clone().len() == old(self.real.len()))]
    pub fn view(&self) -> Vec<u8> {
        self.real.iter().take(20_000).map(|item| *item).collect::<Vec<_>>()
    }

    #[ensures(ret.real.len() == 0_usize)]
    pub fn new() -> Self {
        Self { real: Subject::new() }
    }

    pub fn with(coins: Vec<u8>) -> Option<Self> {
        Subject::with(coins.as_slice()).map(|real| Self { real })
    }

    #[ensures(ret == old(view(&self.real).len()))]
    #[same_as(view(&self.real).len())]
    pub fn len(&self) -> usize {
        self.real.len()
    }

    #[ensures(ret.clone() == old(view(&self.real).into_iter().map(|item| item).collect::<Vec<_>>()))]
    #[ensures(ret.clone().len() == old(self.real.len()))]
    pub fn iter(&self) -> Vec<u8> {
        self.real.iter().take(20_000).map(|item| *item).collect::<Vec<_>>()
    }

    /// Checks that `iter` gives an iterator whose `size_hint` fits the items that are left.
    pub fn iter_size_hint(&self, front: usize) {
        let items = self.real.iter().take(20_000).map(|item| *item).collect::<Vec<_>>();
        if items.len() < 20_000 {
            let (mut rest, mut iter) = (std::collections::VecDeque::from(items), self.real.iter());
            for _ in 0..front.min(rest.len()) {
                assert_eq!(iter.next().map(|item| *item), rest.pop_front());
            }
            assert!(
                iter.size_hint().0 <= rest.len()
                    && rest.len() <= iter.size_hint().1.unwrap_or(usize::MAX)
            );
        } else {
            assert!(self.real.iter().size_hint().1.unwrap_or(20_000) >= 20_000);
        }
    }

    #[ensures(view(&self.real) == old([view(&self.real), vec![coin]].concat()))]
    #[ensures((self.real.len() as i128) == old((self.real.len() as i128 + 1)))]
    #[ensures(view(&({ let mut twin = self.real.clone(); twin.pop(); twin })) == old(view(&self.real)))]
    pub fn push(&mut self, coin: u8) {
        self.real.push(coin)
    }

    #[ensures(ret == old(view(&self.real).last().cloned()))]
    #[ensures(view(&self.real) == old({ let mut model = view(&self.real); model.pop(); model }))]
    #[ensures(ret.is_some() -> (self.real.len() as i128) == old((self.real.len() as i128 - 1)))]
    pub fn pop(&mut self) -> Option<u8> {
        self.real.pop()
    }

    #[ensures(ret.clone() == old(view(&self.real).into_iter().rev().collect::<Vec<_>>()))]
    #[ensures(self.real.len() == 0_usize)]
    pub fn pop_repeated(&mut self) -> Vec<u8> {
        std::iter::from_fn(|| self.real.pop()).take(20_000).map(|item| item).collect::<Vec<_>>()
    }

    #[requires((index < self.real.len()))]
    #[ensures(Some(ret) == old(view(&self.real).get(index).cloned()))]
    #[ensures(view(&self.real) == old({ let mut model = view(&self.real); if index < model.len() { model.remove(index); } model }))]
    #[ensures((self.real.len() as i128) == old((self.real.len() as i128 - 1)))]
    pub fn remove(&mut self, index: usize) -> u8 {
        self.real.remove(index)
    }

    #[ensures(view(&ret.real) == old(view(&self.real)))]
    pub fn clone(&self) -> Self {
        Self { real: self.real.clone() }
    }

    pub fn debug(&self) -> String {
        format!("{:?}", self.real)
    }

    #[ensures(ret.real.len() == 0_usize)]
    pub fn default() -> Self {
        Self { real: Subject::default() }
    }

    #[ensures(ret == old((other.real == self.real.clone())))]
    #[ensures(ret == old((view(&self.real) == view(&other.real))))]
    pub fn eq(&self, mut other: Self) -> bool {
        (self.real == other.real)
    }

    pub fn drop(self) {
        drop(self.real)
    }

    /// Checks that `==` is symmetric, and `!=` is its opposite.
    pub fn check_eq(&self, mut b: Self) {
        assert_eq!(self.real == b.real, b.real == self.real);
        assert_eq!(self.real != b.real, !(self.real == b.real));
    }

    /// Checks that `==` is transitive.
    pub fn check_eq_2(&self, mut b: Self, mut c: Self) {
        if self.real == b.real && b.real == c.real {
            assert!(self.real == c.real);
        }
    }

    #[ensures(view(&ret.real) == old(view(&self.real)))]
    pub fn reinserted(&self) -> Self {
        Self {
            real: ({
                let mut copy = Subject::new();
                for item in self.real.iter().take(20_000).map(|item| *item).collect::<Vec<_>>() {
                    copy.push(item);
                }
                copy
            }),
        }
    }
}

fn view(a: &Subject) -> Vec<u8> {
    a.iter().take(20_000).map(|item| *item).collect::<Vec<_>>()
}

#[test]
fn the_laws_hold() {
    mantic::drive::<Laws>().calls(10_000).max_len(40).run();
}
