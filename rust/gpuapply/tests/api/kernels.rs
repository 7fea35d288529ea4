//! Properties of compiled code that hold whatever its text looks like.

use gpuapply::embed::with_host;
use gpuapply::{Call, Script, Value};
use gpuapply_compiler::{Inquiry, Options, Packing, Plan, Target, compile};

/// The body of `function(i, x, y, m)`, and whether it has to keep an array in memory.
const BODIES: &[(&str, bool)] = &[
    ("sum(x * y) + i", false),
    ("sum((x - i) * y)", false),
    ("{ z <- exp(x * i); w <- z + y; max(w) }", false),
    ("mean(m[, i])", false),
    ("sum(t(m)[i, ] > 0)", false),
    ("sum(rev(x) * seq_along(x) * i)", false),
    ("sum(runif(length(x)))", false),
    ("{ p <- c(i, 2, 3); p[2] <- p[1] * p[3]; sum(p) }", false),
    ("sort(x * i)[i]", true),
    ("{ z <- x * i; for (k in 2:length(z)) z[k] <- z[k %/% 2] + z[k]; z[i] }", true),
];

pub fn script(body: &str) -> Script {
    Script::parse(&format!("f <- function(i, x, y, m) {body}")).unwrap()
}

pub fn call(script: &Script, length: usize, fill: f64) -> Call<'_> {
    let matrix = Value::matrix(vec![fill; length * 20], length, 20).unwrap();
    script.call("f").each(1..=20).arg(vec![fill; length]).arg(vec![fill; length]).arg(matrix)
}

fn plan(call: &Call) -> Plan {
    with_host(call, |host, job| compile(&mut Inquiry::new(host, &job.call), &Options::default())).unwrap().unwrap()
}

fn for_driver(call: &Call) -> String {
    plan(call).kernel(Target::default(), &Packing::default()).text.clone()
}

#[test]
fn arrays_are_stored_only_where_they_must_be() {
    for &(body, stores) in BODIES {
        let needs = plan(&call(&script(body), 100, 1.0)).needs;
        assert_eq!(needs.integer_scratch || needs.real_scratch, stores, "{body}");
    }
}

#[test]
fn a_search_for_an_extreme_screens_the_sums_that_nothing_else_needs() {
    for (body, screens) in [
        ("which.min(sapply(seq_along(x), function(j) sum((c(x[j], y[j], 1) - i)^2)))", true),
        ("max(sapply(seq_along(x), function(j) 1 + sqrt(mean(abs(y - x[j] * i)))))", true),
        ("which.min(sapply(seq_along(x), function(j) sum(y - x[j] * i)))", false),
        ("which.min(sapply(seq_along(x), function(j) -sum((y - x[j] * i)^2)))", false),
    ] {
        let kernel = call(&script(body), 100, 1.0).opencl_c().unwrap();
        assert_eq!(kernel.contains("1e-290"), screens, "{body}");
    }
}

#[test]
fn the_same_code_gives_the_same_text_for_other_numbers_and_like_lengths() {
    for (body, _) in BODIES {
        let text = |length, fill| call(&script(body), length, fill).opencl_c().unwrap();
        assert!(text(100, 1.0) == text(100, 1.0), "{body}");
        assert!(text(100, 1.0) == text(101, -2.5), "{body}");
    }
}

#[test]
fn only_the_kernel_that_is_shown_has_the_users_names_and_lines() {
    let script = Script::parse(
        r#"zebra_main <- function(zebra_i, `zebra */ x`) {
             # zebra in a comment
             zebra.local <- zebra_helper(zebra_i) + `zebra */ x`$zebra_field + zebra_global
             if (zebra.local > 9) stop("zebra\n#error")
             c(zebra_name = zebra.local)
           }
           zebra_helper <- function(zebra_n) if (zebra_n < 1) 0 else zebra_n + zebra_helper(zebra_n - 1)"#,
    )
    .unwrap();
    let record = Value::record([("zebra_field", 1.0.into())]);
    let call = script.call("zebra_main").each(1..=3).arg(record).global("zebra_global", 2.0);
    let (built, shown) = (for_driver(&call), call.opencl_c().unwrap());
    assert!(built.contains("kernel ") && !built.contains("zebra"), "{built}");
    assert!(shown.contains("real zebra_local_") && shown.contains("line 4: if (zebra.local > 9)"), "{shown}");
    assert!(!shown.contains("\n#error"), "{shown}");
}

#[test]
fn code_that_recurs_is_written_once() {
    let lines = |copies: usize| {
        let areas = (1..=copies).map(|k| format!("integrate(function(t) exp(-t^2 / {k}.5), 0, i)$value"));
        for_driver(&call(&script(&areas.collect::<Vec<_>>().join(" + ")), 100, 1.0)).lines().count()
    };
    assert!(lines(6) < 2 * lines(1), "{} lines for one, and {} for six", lines(1), lines(6));
}

#[test]
fn a_large_draft_for_a_gpu_has_shorter_functions_and_only_rolled_loops() {
    let steps: String = (1..500).map(|k| format!("if (i > x[{}]) i <- i / {k}.5; ", k % 90 + 1)).collect();
    let script = script(&format!("{{ {steps} optim(c(1, i), function(p) sum(abs(y - p[1] - p[2] * x)))$value }}"));
    let plan = plan(&call(&script, 100, 1.0));
    let [draft, usual, for_cpu] = [(true, false), (false, false), (true, true)]
        .map(|(draft, cpu)| plan.kernel(Target { draft, cpu, ..Target::default() }, &Packing::default()).text.clone());
    let longest = |text: &str| text.split("\n}\n").map(|function| function.lines().count()).max().unwrap();
    assert!(2 * longest(&draft) < longest(&usual), "{} lines in a draft, else {}", longest(&draft), longest(&usual));
    let own = &draft[draft.find("Part0;").unwrap()..];
    assert_eq!(own.matches("for (").count(), own.matches("ROLLED for (").count());
    assert!(!usual.contains("ROLLED") && !for_cpu.contains("ROLLED"));
}

#[test]
fn no_function_that_nvidia_calls_gives_its_result_in_a_register() {
    let areas = "integrate(function(t) t^i, 0, 1)$value + integrate(function(t) t^i, 0, 2)$value";
    let script = script(&format!("paste({areas}, log(sum(runif(16))), pt(i, 3), pt(i, 4), x[1]^i, y[1]^i)"));
    for draft in [false, true] {
        let target = Target { draft, has_warps: true, keeps_nan: true, ..Target::default() };
        let kernel = plan(&call(&script, 100, 1.0)).kernel(target, &Packing::default());
        let apart = || kernel.text.lines().filter(|line| line.contains("APART") && !line.starts_with('#'));
        assert!(apart().count() > 4, "{}", kernel.text);
        assert_eq!(apart().find(|line| !line.starts_with("APART void ")), None);
    }
}

#[test]
fn only_sums_that_may_have_negative_terms_watch_their_signs() {
    for (body, watches) in [("sum((x - i)^2)", false), ("sum(abs(x - i))", false), ("sum(x - i)", true)] {
        let kernel = for_driver(&call(&script(body), 1000, 1.0));
        assert!(kernel.contains("add_smaller"), "{kernel}");
        assert_eq!(kernel.contains("Signs"), watches, "{body}");
    }
}

#[test]
fn nvidia_fetches_ahead_where_a_loop_walks_over_columns() {
    let script = Script::parse("f <- function(i, m) which.min(colSums((m - i)^2))").unwrap();
    let fetches = |rows: usize, has_warps: bool| {
        let call = script.call("f").each(1..=20).arg(Value::matrix(vec![1.0; rows * 100], rows, 100).unwrap());
        let target = Target { has_warps, ..Target::default() };
        plan(&call).kernel(target, &Packing::default()).text.contains("get_local_id(0) % 32")
    };
    assert_eq!([fetches(8, true), fetches(2, true), fetches(8, false)], [true, false, false]);
}

#[test]
fn each_loop_for_nvidia_starts_with_a_label() {
    let script = script("{ while (i < x[1]) i <- i * y[i]; i }");
    let target = Target { has_warps: true, ..Target::default() };
    let kernel = plan(&call(&script, 100, 1.0)).kernel(target, &Packing::default());
    let loops = || kernel.text.lines().filter(|line| line.contains("for ("));
    assert!(loops().count() > 1 && loops().all(|line| line.ends_with(":;")), "{}", kernel.text);
}

/// The labels that a `goto` reaches from outside a loop that holds them. A loop is a C loop, or what lies between a
/// label and the last jump back to it.
fn labels_entered_sideways(kernel: &str) -> Vec<&str> {
    let lines: Vec<&str> = kernel.lines().skip_while(|line| !line.starts_with("kernel ")).collect();
    let indent = |line: &str| line.len() - line.trim_start().len();
    let label_at = |name: &str| lines.iter().position(|line| line.trim().split(':').next() == Some(name)).unwrap();
    let mut jumps = Vec::new();
    for (from, line) in lines.iter().enumerate() {
        let names = line.split("goto ").skip(1).map(|rest| rest.split(';').next().unwrap());
        jumps.extend(names.map(|name| (name, from, label_at(name))));
    }
    let mut loops: Vec<_> = jumps.iter().filter(|(_, from, to)| to < from).map(|&(_, from, to)| (to, from)).collect();
    loops.sort_by_key(|&(head, end)| (head, std::cmp::Reverse(end)));
    loops.dedup_by_key(|(head, _)| *head);
    for (head, line) in lines.iter().enumerate().filter(|(_, line)| line.trim_start().starts_with("for (")) {
        loops.push((head, (head + 1..lines.len()).find(|&at| indent(lines[at]) <= indent(line)).unwrap() - 1));
    }
    let enters = |from: usize, to: usize| {
        loops.iter().any(|&(head, end)| head < to && to <= end && !(head..=end).contains(&from))
    };
    jumps.into_iter().filter(|&(_, from, to)| enters(from, to)).map(|(name, ..)| name).collect()
}

#[test]
fn no_jump_enters_a_loop_except_by_its_head() {
    let script = Script::parse(
        "f <- function(n) {
           g <- function(m) { total <- m; for (j in seq_len(m)) total <- total + g(m - j) + f(n - j); total }
           total <- 0
           for (i in seq_len(n)) while (total < 9) total <- total + f(n - i) + g(i)
           if (n > 5) total + f(n - 2) else total
         }",
    )
    .unwrap();
    let kernel = script.call("f").each(1..=3).opencl_c().unwrap();
    assert!(kernel.contains("goto call1;"), "{kernel}");
    assert_eq!(labels_entered_sideways(&kernel), [""; 0], "{kernel}");
    let sideways = "kernel void f() {\n  goto inside;\n  for (;;) {\n    inside:;\n  }\n}";
    assert_eq!(labels_entered_sideways(sideways), ["inside"]);
}

#[test]
fn only_a_sort_of_which_few_cells_are_read_selects_them() {
    for (body, selects) in [
        ("order(x * i)[1:i]", true),
        ("{ ranked <- order(-x * i); sum(y[ranked[2:5]]) }", true),
        ("head(sort(x * i, decreasing = TRUE), 3)", true),
        ("sort(x * i)[length(x) %/% 2]", false),
        ("sort(x * i)[1000]", false),
        ("rev(sort(x * i))", false),
    ] {
        assert_eq!(call(&script(body), 100, 1.0).opencl_c().unwrap().contains("worst"), selects, "{body}");
    }
}

#[test]
fn a_small_fit_stores_nothing_unless_its_factors_are_read() {
    for (body, stores) in [
        ("summary(lm(m[, i] ~ x + y))$coefficients[2, 3]", false),
        ("coef(glm(m[, i] ~ x + y, family = poisson))[[2]]", false),
        ("lm(m[, i] ~ x + y)$effects[[5]]", true),
    ] {
        assert_eq!(plan(&call(&script(body), 100, 1.0)).needs.real_scratch, stores, "{body}");
    }
}

#[test]
fn a_table_is_folded_only_if_it_is_not_read_whole() {
    let fill = "D <- matrix(0, length(x) + 1, length(y) + 1)
        for (a in seq_along(x)) for (b in seq_along(y)) D[a + 1, b + 1] <- max(D[a, b] + x[a] * y[b] * i, D[a, b + 1])";
    for (ending, folds) in [("D[nrow(D), ncol(D)]", true), ("max(D[nrow(D), ])", true), ("max(D)", false)] {
        let intermediate = plan(&call(&script(&format!("{{ {fill}\n{ending} }}")), 100, 1.0)).intermediate();
        assert_eq!(intermediate.contains("Offset"), !folds, "{ending}");
    }
}

#[test]
fn a_likelihood_under_a_loop_takes_no_log_for_each_value() {
    let body = "{ z <- x * runif(length(x)); s <- 1; while (s < i) s <- s - sum(dgamma(z, s, log = TRUE)); s }";
    let intermediate = plan(&call(&script(body), 100, 1.0)).intermediate();
    let main = intermediate.lines().skip_while(|line| !line.starts_with("v") || !line.contains("for ("));
    let depths =
        main.filter(|line| line.contains("Log") || line.contains("lgamma")).map(|line| line.find('v').unwrap());
    assert_eq!(depths.max(), Some(4), "{intermediate}");
}
