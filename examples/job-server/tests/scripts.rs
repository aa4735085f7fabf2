//! These tests supply scripts and nothing else. A wrong submission breaks a contract.

use job_server::Server;

const COMMANDS: [&str; 2] = ["simulate", "reconstruct --pass 2 --log C:/logs"];

/// One of 32 scripts: every choice of command, 0 to 3 inputs, output and mail.
fn script(number: usize) -> String {
    let mut text = format!("# Script {number}\n\nCOMMAND: {}\n", COMMANDS[number % 2]);
    for input in 0..number / 2 % 4 {
        text += &format!("INPUT: tape/run-{input}.dat\n");
    }
    if number / 8 % 2 == 1 {
        text += "  OUTPUT:  tape/results\n";
    }
    if number / 16 == 1 {
        text += "MAIL: shift@example.org\n";
    }
    text
}

/// Submits it twice, since the numbers of the second go on from those of the first.
fn submit(text: &str) {
    let mut server = Server::default();
    for submission in [server.submit(text), server.submit(text)].iter().flatten() {
        println!("{}: {:?}", submission.id(), submission.script());
        println!("{:?}", submission.jobs());
    }
}

/// A test for each script, so that an audit tells which of them catch a fault.
macro_rules! scripts {
    ($($name:ident: $text:expr,)*) => {
        $(#[test] fn $name() { submit(&$text); })*
    };
}

scripts! {
    script_00: script(0), script_01: script(1), script_02: script(2), script_03: script(3),
    script_04: script(4), script_05: script(5), script_06: script(6), script_07: script(7),
    script_08: script(8), script_09: script(9), script_10: script(10), script_11: script(11),
    script_12: script(12), script_13: script(13), script_14: script(14), script_15: script(15),
    script_16: script(16), script_17: script(17), script_18: script(18), script_19: script(19),
    script_20: script(20), script_21: script(21), script_22: script(22), script_23: script(23),
    script_24: script(24), script_25: script(25), script_26: script(26), script_27: script(27),
    script_28: script(28), script_29: script(29), script_30: script(30), script_31: script(31),
    no_command: "INPUT: a",
    no_colon: "COMMAND: a\nINPUT b",
    no_value: "COMMAND:",
    unknown_key: "\n\nQUEUE: a\nCOMMAND: b",
}
