//! Shipping prices, in cents. The tests pass, and have one gap of each kind that an audit finds.

const BASE_PRICE: u32 = 400;
const PRICE_PER_KILO: u32 = 150;
const FREE_ABOVE: u32 = 5000;

pub fn price(kilos: u32) -> u32 {
    BASE_PRICE + kilos * PRICE_PER_KILO
}

pub fn is_free(order_total: u32) -> bool {
    order_total > FREE_ABOVE
}

pub fn express_price(kilos: u32) -> u32 {
    price(kilos) * 2
}

pub fn refund(paid: u32) -> u32 {
    paid.saturating_sub(BASE_PRICE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_price_grows_with_the_weight() {
        assert_eq!(price(3), 850);
    }

    #[test]
    fn large_orders_ship_free() {
        assert!(is_free(9000));
        assert!(!is_free(1000));
    }

    #[test]
    fn express_costs_more() {
        assert!(express_price(3) > price(3));
    }
}
