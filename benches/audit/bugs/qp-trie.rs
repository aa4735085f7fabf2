#[test]
fn an_insertion_through_an_entry_is_counted() {
    let mut trie = qp_trie::Trie::<Vec<u8>, u8>::new();
    trie.entry(vec![1]).or_insert(0);
    assert_eq!(trie.count(), 1);
}
