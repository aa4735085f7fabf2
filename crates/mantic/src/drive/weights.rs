//! The operational profile of a run: which operation comes next.

use std::any::Any;
use std::collections::BTreeSet;
use std::fs::File;
use std::path::{Path, PathBuf};

use mantic_core::engine::{ByState, OperationTable};

use crate::profile::file;

/// The user's settings, which name operations.
#[derive(Default)]
pub(super) struct Settings {
    pub(super) file: Option<PathBuf>,
    overrides: Vec<(Option<String>, String, u32)>,
}

impl Settings {
    pub(super) fn add(&mut self, after: Option<&str>, operation: &str, weight: u32) {
        let entry = (after.map(str::to_owned), operation.to_owned(), weight);
        self.overrides.push(entry);
    }
}

pub(super) struct Weights<'a> {
    table: &'a OperationTable,
    has_only_functions: bool,
    /// The weights that replace a `#[weight]`.
    overrides: Vec<Option<u64>>,
    /// For each operation, the weights of what follows it.
    transitions: Vec<Vec<Option<u64>>>,
    /// Whether an operation's successors are only those that are listed.
    is_closed: Vec<bool>,
    /// Whether the profile can lead to each operation. If so, it must run.
    pub(super) enabled: Vec<bool>,
    /// A profile that the user gave is followed as it is. Any other varies between sequences.
    pub(super) is_user_profile: bool,
}

impl<'a> Weights<'a> {
    pub(super) fn new(table: &'a OperationTable, settings: &Settings) -> Result<Self, String> {
        let count = table.operations.len();
        let mut profile = Weights {
            table,
            has_only_functions: table.has_only_functions(),
            overrides: vec![None; count],
            transitions: vec![vec![None; count]; count],
            is_closed: Vec::new(),
            enabled: vec![false; count],
            is_user_profile: settings.file.is_some() || !settings.overrides.is_empty(),
        };
        if let Some(path) = &settings.file {
            let unusable = |cause| format!("cannot use the profile `{}`: {cause}", path.display());
            profile.read(path).map_err(unusable)?;
        }
        for (after, operation, weight) in &settings.overrides {
            profile.set(after.as_deref(), operation, u64::from(*weight))?;
        }
        let has_successor = |row: &Vec<Option<u64>>| row.iter().any(|weight| *weight > Some(0));
        profile.is_closed = profile.transitions.iter().map(has_successor).collect();
        profile.enable_successors(None);
        Ok(profile)
    }

    fn read(&mut self, path: &Path) -> Result<(), String> {
        let opened = File::open(path).map_err(|error| format!("it cannot be opened: {error}"))?;
        let mut profile = file::parse(&file::read_text(opened)?)?;
        let name = self.table.name;
        let sections = BTreeSet::from_iter(profile.keys().filter_map(|key| key.wrapper.clone()));
        profile.retain(|key, _| key.wrapper.as_ref().is_none_or(|wrapper| wrapper == name));
        if profile.is_empty() {
            let others = String::from_iter(sections.iter().map(|each| format!(" [{each}]")));
            let only = if others.is_empty() { "" } else { ", only for" };
            return Err(format!("it has no weights for `{name}`{only}{others}"));
        }

        // Keeps each sum of weights far from overflow.
        let greatest = profile.values().map(|entry| entry.weight).max();
        let divisor = greatest.unwrap_or(0) / u64::from(u32::MAX) + 1;
        let mut listed = Vec::new();
        for (key, entry) in &profile {
            let (after, weight) = (key.after.as_deref(), entry.weight.div_ceil(divisor));
            let position = self.set(after, &key.operation, weight);
            let position = position.map_err(|cause| format!("line {}: {cause}", entry.line))?;
            if after.is_none() {
                listed.push(self.table.operations[position].is_constructor());
            }
        }
        // A file that weighs some constructors, or some methods, leaves out the rest of them.
        for (operation, weight) in self.table.operations.iter().zip(&mut self.overrides) {
            if listed.contains(&operation.is_constructor()) {
                weight.get_or_insert(0);
            }
        }
        Ok(())
    }

    fn set(&mut self, after: Option<&str>, name: &str, weight: u64) -> Result<usize, String> {
        let position = self.find(name)?;
        match after {
            None => self.overrides[position] = Some(weight),
            Some(_) if self.table.operations[position].is_constructor() => {
                return Err(format!(
                    "`{name}` is a constructor, so it starts a sequence and follows nothing; \
                     give it a plain weight"
                ));
            }
            Some(after) => {
                let row = self.find(after)?;
                self.transitions[row][position] = Some(weight);
            }
        }
        Ok(position)
    }

    fn find(&self, name: &str) -> Result<usize, String> {
        self.table.find(name).ok_or_else(|| {
            let (wrapper, names) = (self.table.name, self.table.names().join(", "));
            format!("`{wrapper}` has no operation `{name:.80}`; it has {names}")
        })
    }

    fn enable_successors(&mut self, previous: Option<usize>) {
        for next in 0..self.enabled.len() {
            let operation = &self.table.operations[next];
            if !self.enabled[next] && self.weight(previous, next, None) > 0 {
                self.enabled[next] = true;
                if !operation.ends_object() {
                    self.enable_successors(Some(next));
                }
            }
        }
    }

    /// The weight of `next`, where `previous` is `None` at the start of a sequence. Without an
    /// object, a weight that depends on it counts as 1.
    pub(super) fn weight(
        &self,
        previous: Option<usize>,
        next: usize,
        object: Option<&dyn Any>,
    ) -> u64 {
        let operation = &self.table.operations[next];
        if operation.is_constructor() != previous.is_none() && !self.has_only_functions {
            return 0;
        }
        if let Some(previous) = previous {
            match self.transitions[previous][next] {
                Some(weight) => return weight,
                None if self.is_closed[previous] => return 0,
                None => {}
            }
        }
        match (self.overrides[next], &operation.weight, object) {
            (Some(weight), ..) => weight,
            (None, ByState::Fixed(weight), _) => u64::from(*weight),
            (None, ByState::Varying(weight), Some(object)) => u64::from(weight(object)),
            (None, ByState::Varying(_), None) => 1,
        }
    }

    /// The methods that the profile allows anywhere, each with its number of parameters.
    pub(super) fn methods_to_add(&self) -> Vec<(usize, usize)> {
        let mut methods = Vec::new();
        for (position, operation) in self.table.operations.iter().enumerate() {
            let is_fixed = matches!(operation.weight, ByState::Fixed(_));
            let is_method = self.enabled[position] && !operation.is_constructor();
            if is_method && is_fixed && !self.has_transitions() {
                methods.push((position, operation.parameters.len()));
            }
        }
        methods
    }

    fn has_transitions(&self) -> bool {
        self.transitions.iter().flatten().any(Option::is_some)
    }

    /// Whether the weights of methods can change from one call to the next.
    pub(super) fn varies(&self) -> bool {
        let mut operations = self.table.operations.iter();
        operations.any(|operation| matches!(operation.weight, ByState::Varying(_)))
            || self.has_transitions()
    }
}
