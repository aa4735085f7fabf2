//! Reads rustdoc's JSON. The format is unstable, so only this module knows it, and reads only what
//! it needs. What it does not understand becomes `Ty::Other`.

mod items;
mod types;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::rc::Rc;

use anyhow::Result;
use serde_json::Value as Json;

use crate::api::{Crate, Id};
use crate::exit::Exit;

/// The formats of Rust 1.89 to 1.95. A newer one is read if it has the fields that are needed.
const KNOWN_FORMATS: std::ops::RangeInclusive<u64> = 46..=57;
const DEEPEST_MODULE: usize = 12;

/// How a user's test names the items of a crate.
#[derive(Debug)]
pub(crate) struct Naming {
    /// The name of the crate in the user's code.
    pub root: String,
    /// The other crates that the test may name.
    pub others: BTreeSet<String>,
}

/// The id and the exported path of each item of the dependencies, by the path of its definition.
type Exported = BTreeMap<Vec<String>, (Id, String)>;

struct Reader<'a> {
    json: &'a Json,
    root: &'a str,
    /// What is added to each id, to tell the crates apart.
    first_id: Id,
    paths: BTreeMap<Id, String>,
    /// The path of each other crate that a test can name.
    crates: BTreeMap<String, String>,
    of_dependencies: Rc<Exported>,
}

fn items(json: &Json) -> &[Json] {
    json.as_array().map_or(&[], Vec::as_slice)
}

fn text(json: &Json) -> String {
    json.as_str().unwrap_or_default().to_owned()
}

/// Variants and the members of traits have no visibility of their own.
fn is_public(item: &Json) -> bool {
    item["visibility"] == "public" || item["visibility"] == "default"
}

/// The variant's name and its content.
fn tagged(json: &Json) -> (&str, &Json) {
    let only = json.as_object().and_then(|object| object.iter().next());
    only.map_or(
        (json.as_str().unwrap_or_default(), json),
        |(tag, content)| (tag, content),
    )
}

impl Crate {
    pub(crate) fn read(json: &Json, naming: &Naming) -> Result<Crate> {
        Crate::read_with(json, naming, &[])
    }

    /// Also takes in the types, traits and `impl`s of `dependencies`, each with its name in code.
    pub(crate) fn read_with(
        json: &Json,
        naming: &Naming,
        dependencies: &[(String, Json)],
    ) -> Result<Crate> {
        let mut krate = Crate::default();
        let mut readers = vec![Reader::new(json, &naming.root, 0, naming)?];
        readers[0].walk_modules(&mut krate);
        let mut exported = Exported::new();
        for (number, (root, json)) in (1..).zip(dependencies) {
            let mut reader = Reader::new(json, root, number << 32, naming)?;
            reader.walk_modules(&mut Crate::default());
            for (id, path) in &reader.paths {
                if json["index"][id.to_string()]["crate_id"] == 0 {
                    let definition = reader.definition_path(&Json::from(*id));
                    exported.insert(definition, (reader.first_id + id, path.clone()));
                }
            }
            readers.push(reader);
        }
        let exported = Rc::new(exported);
        for reader in &mut readers {
            reader.of_dependencies = Rc::clone(&exported);
            reader.read_items(&mut krate);
        }
        Ok(krate)
    }
}

impl<'a> Reader<'a> {
    fn new(json: &'a Json, root: &'a str, first_id: Id, naming: &Naming) -> Result<Reader<'a>> {
        let others = naming.others.iter().map(|it| (it.clone(), it.clone()));
        let reader = Reader {
            json,
            root,
            first_id,
            paths: BTreeMap::new(),
            crates: others.collect(),
            of_dependencies: Rc::default(),
        };
        let format = json["format_version"].as_u64().unwrap_or(0);
        let mut functions = json["index"].as_object().into_iter().flatten();
        let is_readable = reader.item(&json["root"])["inner"]["module"]["items"].is_array()
            && functions.all(|(_, item)| match tagged(&item["inner"]) {
                ("function", function) => function["sig"]["inputs"].is_array(),
                ("impl", block) => block["for"].is_object(),
                _ => true,
            });
        if format < *KNOWN_FORMATS.start() || !is_readable {
            return Err(Exit::BadInput.error(format!(
                "cannot read rustdoc's output: it has format {format}, and this Mantic knows \
                 formats {} to {}; update Mantic, or try `cargo +1.95 mantic`",
                KNOWN_FORMATS.start(),
                KNOWN_FORMATS.end()
            )));
        }
        Ok(reader)
    }

    fn definition_path(&self, id: &Json) -> Vec<String> {
        let path = &self.json["paths"][id.to_string()]["path"];
        items(path).iter().map(text).collect()
    }

    fn item(&self, id: &Json) -> &'a Json {
        &self.json["index"][id.to_string()]
    }

    /// Breadth first, so that an item's first path is its shortest.
    fn walk_modules(&mut self, krate: &mut Crate) {
        let mut queue = VecDeque::from([(self.root.to_owned(), &self.json["root"])]);
        let mut seen = BTreeSet::new();
        while let Some((prefix, module)) = queue.pop_front() {
            let is_deep = prefix.matches("::").count() > DEEPEST_MODULE;
            if is_deep || !seen.insert((prefix.clone(), module.as_u64())) {
                continue;
            }
            for mut id in items(&self.item(module)["inner"]["module"]["items"]) {
                if !is_public(self.item(id)) {
                    continue;
                }
                let mut name = text(&self.item(id)["name"]);
                if let ("extern_crate", other) = tagged(&self.item(id)["inner"]) {
                    self.crates
                        .insert(text(&other["name"]), format!("{prefix}::{name}"));
                }
                if let ("use", import) = tagged(&self.item(id)["inner"]) {
                    id = &import["id"];
                    name = if import["is_glob"] == true {
                        "*".into()
                    } else {
                        text(&import["name"])
                    };
                }
                let (path, number) = (format!("{prefix}::{name}"), id.as_u64().unwrap_or(Id::MAX));
                let origin = &self.json["paths"][id.to_string()];
                match tagged(&self.item(id)["inner"]).0 {
                    "module" if name == "*" => queue.push_front((prefix.clone(), id)),
                    "module" if !prefix.split("::").skip(1).any(|it| it == name) => {
                        queue.push_back((path.clone(), id));
                    }
                    "struct" | "enum" | "type_alias" => krate.exports.push((path.clone(), number)),
                    "" if origin["crate_id"] != 0 => {
                        if items(&origin["path"]).len() == 1 && name != "*" {
                            self.crates.insert(text(&origin["path"][0]), path.clone());
                        }
                        krate
                            .reexports
                            .push((path.clone(), text(&origin["path"][0])));
                    }
                    _ => {}
                }
                if name != "*" {
                    krate.paths.push((path.clone(), number));
                    self.paths.entry(number).or_insert(path);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn read(format: u64, function: Json) -> Result<Crate> {
        let index = json!({
            "0": { "inner": { "module": { "items": [] } } },
            "1": { "inner": { "function": function } },
        });
        let naming = Naming {
            root: "shop".to_owned(),
            others: BTreeSet::new(),
        };
        Crate::read(
            &json!({ "format_version": format, "root": 0, "index": index }),
            &naming,
        )
    }

    #[test]
    fn a_newer_format_is_refused_only_if_it_lacks_what_is_needed() {
        let known = json!({ "sig": { "inputs": [] } });
        assert!(read(99, known.clone()).is_ok());
        let error = read(99, json!({ "signature": {} })).unwrap_err();
        assert!(
            error
                .to_string()
                .contains("it has format 99, and this Mantic knows"),
            "{error}"
        );
        assert!(read(20, known).is_err());
    }
}
