#[test]
fn the_whole_address_space_can_be_iterated() {
    let network: ipnetwork::Ipv4Network = "0.0.0.0/0".parse().unwrap();
    assert_eq!(network.iter().next(), Some(network.network()));
}
