//! Tells whether the clones of an object share memory, if no `Debug` text can show that.
//!
//! `==` cannot: two handles of one `Arc<Mutex<..>>` are equal whatever is done to either. But an `Rc`
//! or an `Arc` points at its counts, which rise with each clone and fall with each drop. Any word of
//! the object may be such a pointer, so memory is read through `/proc`, where a wrong guess is only
//! an error.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

const WORD: usize = size_of::<usize>();
/// How many pointers are followed, nearest first.
const MAX_POINTERS: usize = 128;
/// How far behind a pointer others are looked for.
const BLOCK_BYTES: usize = 128;
/// No pointer is below this, and hardly a count is above it.
const MAX_COUNT: usize = 1 << 20;

/// Whether `clone` raises a reference count that `object` leads to. In doubt the answer is yes.
pub fn clones_share_memory<T>(object: &T, clone: &dyn Fn() -> T) -> bool {
    let Ok(memory) = File::open("/proc/self/mem") else {
        return true;
    };
    let mut pointers = Vec::new();
    let (mut block, mut followed) = ((std::ptr::from_ref(object).addr(), size_of::<T>()), 0);
    loop {
        for word in read_words(&memory, block.0, block.1) {
            let may_point = word > MAX_COUNT && word.is_multiple_of(WORD);
            if may_point && pointers.len() < MAX_POINTERS && !pointers.contains(&word) {
                pointers.push(word);
            }
        }
        let Some(next) = pointers.get(followed) else {
            break;
        };
        (block, followed) = ((*next, BLOCK_BYTES), followed + 1);
    }

    // The strong count and the weak one come first.
    let counts = || Vec::from_iter(pointers.iter().map(|it| read_words(&memory, *it, 2 * WORD)));
    let before = counts();
    let (first, with_one) = (clone(), counts());
    let (second, with_two) = (clone(), counts());
    drop((second, first));
    let after = counts();
    let is_count = |pointer: usize, word: usize| {
        let stages = [&before, &with_one, &with_two, &after].map(|it| it[pointer].get(word));
        matches!(stages, [Some(zero), Some(one), Some(two), Some(last)]
            if zero < one && one < two && *two < MAX_COUNT && two - one == one - zero && last == zero)
    };
    (0..pointers.len()).any(|pointer| is_count(pointer, 0) || is_count(pointer, 1))
}

/// As many of the words at `address` as can be read.
fn read_words(mut memory: &File, address: usize, len: usize) -> Vec<usize> {
    let mut bytes = vec![0; len];
    let start = memory.seek(SeekFrom::Start(address as u64));
    let count = start.and_then(|_| memory.read(&mut bytes)).unwrap_or(0);
    let words = bytes[..count].as_chunks::<WORD>().0.iter();
    words.map(|word| usize::from_ne_bytes(*word)).collect()
}
