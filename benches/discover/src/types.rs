//! Current releases, on which a suspect is more likely false than true.

use anyhow::Result;

use crate::project::{Bench, items};

/// Each as (crate, version, type).
const TYPES: [(&str, &str, &str); 16] = [
    ("arrayvec", "0.7.9", "arrayvec::ArrayVec<u8, 8>"),
    ("bimap", "0.6.3", "bimap::BiHashMap<u8, u8>"),
    ("bit-set", "0.11.1", "bit_set::BitSet"),
    ("bytes", "1.12.2", "bytes::BytesMut"),
    ("indexmap", "2.15.0", "indexmap::IndexMap<u8, u8>"),
    (
        "linked-hash-map",
        "0.5.6",
        "linked_hash_map::LinkedHashMap<u8, u8>",
    ),
    ("min-max-heap", "1.3.0", "min_max_heap::MinMaxHeap<u8>"),
    ("multimap", "0.10.1", "multimap::MultiMap<u8, u8>"),
    (
        "slotmap",
        "1.1.1",
        "slotmap::SlotMap<slotmap::DefaultKey, u8>",
    ),
    ("tinyvec", "1.13.3", "tinyvec::ArrayVec<[u8; 8]>"),
    ("bytesize", "2.7.0", "bytesize::ByteSize"),
    ("ipnet", "2.12.3", "ipnet::Ipv4Net"),
    ("num-bigint", "0.5.1", "num_bigint::BigInt"),
    ("rust_decimal", "1.43.0", "rust_decimal::Decimal"),
    ("semver", "1.0.28", "semver::Version"),
    ("uuid", "1.30.0", "uuid::Uuid"),
];

pub(crate) fn measure(bench: &Bench) -> Result<()> {
    println!("| Type | Release | Driven | Laws | Suspects | Build | Run | Run, on the wall |");
    println!("|---|---|---|---|---|---|---|---|");
    let mut suspects = String::new();
    for (krate, version, ty) in TYPES.into_iter().filter(|it| bench.includes(it.0)) {
        let root = bench.package(krate, krate, version, "")?;
        let discovery = match bench.discover(&root, ty, &[]) {
            Ok(discovery) => discovery,
            Err(error) => {
                println!("{error:#}");
                continue;
            }
        };
        let count = |field: &str| items(&discovery.found[field]).len();
        println!(
            "| `{ty}` | {version} | {} of {} | {} | {} | {:.0?} | {:.1?} | {:.0?} |",
            count("driven"),
            count("driven") + count("not_driven"),
            count("laws"),
            count("suspects"),
            discovery.build.processor,
            discovery.run.processor,
            discovery.run.wall,
        );
        for suspect in items(&discovery.found["suspects"]) {
            suspects += &format!("\n{krate}, tier {}: {}", suspect["tier"], suspect["text"]);
        }
    }
    println!("{suspects}");
    Ok(())
}
