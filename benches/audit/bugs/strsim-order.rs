#[test]
fn jaro_counts_half_of_the_letters_that_are_out_of_order() {
    let similarity = strsim::jaro("a jke", "jane a k");
    assert_eq!((similarity * 1000.0).round(), 600.0);
}
