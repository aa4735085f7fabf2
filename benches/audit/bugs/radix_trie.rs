#[test]
fn removing_an_absent_key_changes_nothing() {
    let mut trie = radix_trie::Trie::<u8, u8>::new();
    trie.insert(0xf1, 7);
    assert_eq!(trie.remove(&0xf2), None);
    assert_eq!(trie.get(&0xf1), Some(&7));
}
