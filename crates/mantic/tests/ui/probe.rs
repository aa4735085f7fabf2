use mantic::probe;

struct Opaque;

fn main() {
    let (v, opaque) = ([1], Opaque);
    probe!();
    probe!("quoted", v);
    probe!(len = v.len());
    probe!(unnamed, v.len());
    probe!(twice, v, v = 2);
    probe!(no_debug, opaque);
}
