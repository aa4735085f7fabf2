//! Three types for use from several threads. With `RACY`, each has one race.

use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Mutex, RwLock};

#[derive(Debug, Default)]
pub struct Counter<const RACY: bool>(AtomicU64);

impl<const RACY: bool> Counter<RACY> {
    pub fn add(&self, amount: u8) {
        if RACY {
            let total = self.0.load(SeqCst);
            self.0.store(total + u64::from(amount), SeqCst);
        } else {
            self.0.fetch_add(amount.into(), SeqCst);
        }
    }

    pub fn get(&self) -> u64 {
        self.0.load(SeqCst)
    }
}

#[derive(Debug)]
pub struct Queue<const RACY: bool> {
    items: Mutex<VecDeque<u8>>,
    capacity: usize,
}

impl<const RACY: bool> Queue<RACY> {
    pub fn new(capacity: usize) -> Self {
        Queue {
            items: Mutex::default(),
            capacity,
        }
    }

    /// Returns `false` if the queue is full.
    pub fn push(&self, item: u8) -> bool {
        let mut items = self.items.lock().unwrap();
        if items.len() >= self.capacity {
            return false;
        }
        if RACY {
            drop(items);
            items = self.items.lock().unwrap();
        }
        items.push_back(item);
        true
    }

    pub fn pop(&self) -> Option<u8> {
        self.items.lock().unwrap().pop_front()
    }
}

#[derive(Debug, Default)]
pub struct Map<const RACY: bool>(RwLock<BTreeMap<u8, u8>>);

impl<const RACY: bool> Map<RACY> {
    pub fn get(&self, key: u8) -> Option<u8> {
        self.0.read().unwrap().get(&key).copied()
    }

    pub fn get_or_insert(&self, key: u8, value: u8) -> u8 {
        if let Some(known) = self.get(key) {
            return known;
        }
        let mut entries = self.0.write().unwrap();
        if RACY {
            entries.insert(key, value);
        }
        *entries.entry(key).or_insert(value)
    }

    pub fn remove(&self, key: u8) -> Option<u8> {
        self.0.write().unwrap().remove(&key)
    }
}
