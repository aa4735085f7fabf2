use mantic::{ensures, requires};

#[requires]
fn no_condition() {}

#[requires("only a description")]
fn only_description() {}

#[requires("too early", n > 0)]
fn description_first(n: u8) {}

#[requires(n = 0)]
fn assignment(n: u8) {}

#[requires(n > 0, always = 1)]
fn bad_option(n: u8) {}

#[requires(n > 0 ->)]
fn half_an_implication(n: u8) {}

#[requires(n > 0 n < 9)]
fn missing_comma(n: u8) {}

#[requires(*v.first()? > 0)]
fn question_mark(v: &[u8]) -> Option<u8> {
    None
}

#[requires(n > 0 || return)]
fn early_return(n: u8) {}

#[ensures(std::future::ready(true).await)]
async fn waiting() {}

fn main() {
    // The functions still exist, so their uses add no errors.
    no_condition();
    assignment(1);
}
