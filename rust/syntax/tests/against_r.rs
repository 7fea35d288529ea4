//! Compares the parser with R's own. These tests need `Rscript`.

mod common;

use std::fs;
use std::path::Path;
use std::process::Command;

use common::dump;
use common::random::Random;
use gpuapply_syntax::{Expr, deparse, format_double, parse};

/// Each text with R's answer for it.
fn ask_r(test: &str, mode: &str, texts: &[String]) -> Vec<(String, String)> {
    let exchange = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{test}-{}", std::process::id()));
    fs::write(&exchange, texts.iter().flat_map(|text| [text, "\0"]).collect::<String>()).unwrap();
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/oracle.R");
    let status = Command::new("Rscript").args([script, mode]).arg(&exchange).env("LC_ALL", "C.UTF-8").status();
    assert!(status.expect("Rscript is installed").success());
    let reply = String::from_utf8_lossy(&fs::read(&exchange).unwrap()).into_owned();
    fs::remove_file(exchange).unwrap();
    let fields: Vec<_> = reply.split_terminator('\0').collect();
    assert!(fields.len() >= 2 * texts.len());
    fields.chunks(2).map(|pair| (pair[0].into(), pair[1].into())).collect()
}

fn describe(text: &str, show: fn(&Expr) -> String) -> String {
    parse(text).map_or("error".into(), |exprs| exprs.iter().map(show).collect::<Vec<_>>().join("; "))
}

fn assert_agreement(answers: &[(String, String)], ours: impl Fn(&str) -> String) {
    let differences: Vec<_> = answers
        .iter()
        .map(|(text, theirs)| (text, theirs, ours(text)))
        .filter(|(_, theirs, ours)| ours != *theirs)
        .map(|(text, theirs, ours)| {
            let shared = theirs.chars().zip(ours.chars()).take_while(|(a, b)| a == b).count();
            let excerpt = |answer: &str| answer.chars().skip(shared.saturating_sub(40)).take(100).collect::<String>();
            format!("{:?}\n  R:    {:?}\n  ours: {:?}", format!("{text:.70}"), excerpt(theirs), excerpt(&ours))
        })
        .collect();
    let shown = &differences[..differences.len().min(25)];
    assert!(shown.is_empty(), "{} of {} differ:\n{}", differences.len(), answers.len(), shown.join("\n"));
}

#[test]
fn every_function_in_base_stats_and_utils_gives_the_same_tree() {
    let answers = ask_r("library", "library", &[]);
    assert!(answers.len() > 2000);
    assert_agreement(&answers, |text| describe(text, dump));
}

/// One case a line, valid or not, with `⏎` for a newline.
#[test]
fn corner_cases_give_the_same_tree_or_are_rejected_by_both() {
    let cases: Vec<_> = include_str!("cases.txt").lines().map(|line| line.replace('⏎', "\n")).collect();
    assert_agreement(&ask_r("cases", "trees", &cases), |text| describe(text, dump));
}

#[rustfmt::skip]
const ORDINARY: &[&str] = &[
    "#+#", "#-#", "#*#", "#/#", "#^#", "#:#", "#%%#", "#%in%#", "# < #", "# == #", "#&#", "#||#", "#~#", "# <- #",
    "-#", "+#", "!#", "~#", "(#)", "f(#, n = #)", "#[#, ]", "#[[#]]", "# $m", "# @m", "function(x, y = #) #",
    "if (#) #", "if (#) # else #", "for (i in #) #", "while (#) #", "repeat #",
];

#[test]
fn random_expressions_give_the_same_tree_or_are_rejected_by_both() {
    let unusual = ["# = #", "# -> #", "# := #", "# ? #", "?#", "# |> f()", "{#\n#}", "#\n", "\n#", "# else #", "#(#)"];
    let templates = [ORDINARY, &unusual].concat();
    let mut random = Random(1);
    let texts: Vec<_> = (0..5000).map(|_| random.expression(&templates, 3)).collect();
    assert_agreement(&ask_r("random", "trees", &texts), |text| describe(text, dump));
}

#[test]
fn ordinary_expressions_deparse_to_the_same_text() {
    let mut random = Random(2);
    let mut texts: Vec<_> = (0..2000).map(|_| random.expression(ORDINARY, 2)).collect();
    texts.push(r#"`a b`; f(`if` = 1e5, "é" = , `_` = 100000L); 1i; NA_real_; "\t\001'\"\\é"; a ? b; a := b"#.into());
    texts.push("`*`(a + b, c); `-`(a, b - c); `^`(-a, b); `+`(if (a) b, c); `+`(1, 2, 3); f(`=`(a, 1))".into());
    assert_agreement(&ask_r("deparse", "deparse", &texts), |text| describe(text, deparse));
}

#[test]
fn numbers_are_formatted_alike() {
    let mut random = Random(3);
    let mut numbers = vec![0.0, -0.0, 1e5, 99999.0, 99999.5, 1e15, 1e-300, 5e-324, f64::MAX, f64::NAN, -f64::INFINITY];
    for _ in 0..500 {
        let whole = random.below(100_000) as f64 - 50_000.0;
        let scale = 10f64.powi(random.below(30) as i32 - 12);
        numbers.extend([whole * scale / 7.0, (random.below(99) + 1) as f64 * scale]);
    }
    let texts: Vec<_> =
        numbers.iter().flat_map(|x| [3, 7, 15].map(|digits| format!("{:016x} {digits}", x.to_bits()))).collect();
    assert_agreement(&ask_r("numbers", "numbers", &texts), |text| {
        let (bits, digits) = text.split_once(' ').unwrap();
        format_double(f64::from_bits(u64::from_str_radix(bits, 16).unwrap()), digits.parse().unwrap(), 0)
    });
}
