macro_rules! give_up {
    () => {
        return 0
    };
}

#[mantic::ensures(ret > 0)]
const fn hidden_return(n: u8) -> u8 {
    if n == 0 {
        give_up!();
    }
    n
}

fn main() {}
