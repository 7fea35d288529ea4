//! Makes odd programs from the functions in the conformance cases.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use gpuapply_syntax::{Expr, ExprKind, Span, parse};

/// Each `#` stands for the expression that is being replaced, and `@` for any other.
const FORMS: &str = "NULL; NA; NA_integer_; NaN; -Inf; 0; 0L; -1; 2.5; 17L; 2147483647L; 1e308; 1i; TRUE; 'a'; ''; \
    NA_character_; integer(); list(); 1:20; c(a = 1, b = 2); list(a = #, 'b'); matrix(0, 0, 3); array(#, c(1, 2, 2)); \
    factor(#); data.frame(a = #); sum; ...; ..1; y ~ x; break; next; return(#); stop('x'); function() #; -#; #[@]; \
    #[0]; #[, @]; #[[@]]; #$a; #(@); c(#, @); list(#, @); #[@] <- @; #[[@]] <- @; #$a <- @; # <<- @; dim(#) <- @; \
    names(#) <- @; dimnames(#) <- @; class(#) <- @; attr(#, 'dim') <- @; attr(#, 'levels') <- @; if (@) #; \
    if (k > 1) # else @; for (i in @) #; while (@) #; repeat #; lapply(@, function(e) #); switch(@, a = , #); \
    (function(a, b = a) b)(#); (function(...) list(...))(#, @); Recall(#); do.call(@, #); local(#); with(@, #); {@\n#}";
const DEBRIS: &str =
    "( ) [ ] [[ { } , \n \" ' ` \\ % %% |> _ = <- -> # . e- 0x L é \0 r\"( function if else :: $ @ ~ ?";

/// A linear congruential generator.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % limit
    }

    fn pick<'a, T>(&mut self, options: &'a [T]) -> &'a T {
        &options[self.below(options.len())]
    }
}

pub fn visit<'e>(expr: &'e Expr, see: &mut dyn FnMut(&'e Expr)) {
    see(expr);
    match &expr.kind {
        ExprKind::Call(call) => call.args.iter().flat_map(|arg| &arg.value).for_each(|value| visit(value, see)),
        ExprKind::Function(function) => visit(&function.body, see),
        _ => {}
    }
}

pub struct Corpus {
    functions: Vec<String>,
    vocabulary: Vec<String>,
}

impl Corpus {
    pub fn read(folder: &Path) -> Corpus {
        let entries = |folder: &Path| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
        let mut functions = BTreeSet::new();
        for file in entries(folder).flat_map(|tier| entries(&tier)) {
            let text = fs::read_to_string(file).unwrap();
            for statement in parse(&text).unwrap() {
                visit(&statement, &mut |expr| {
                    if let ExprKind::Function(_) = expr.kind {
                        functions.insert(expr.span.text(&text).to_string());
                    }
                });
            }
        }
        let vocabulary = gpuapply_compiler::vocabulary().into_iter().map(|(name, _)| name).collect();
        Corpus { functions: functions.into_iter().collect(), vocabulary }
    }

    /// The text of a function, which need not be well formed.
    pub fn mutant(&self, random: &mut Random) -> String {
        let start = random.pick(&self.functions).clone();
        (0..=random.below(4)).fold(start, |text, _| self.mutate(text, random))
    }

    fn mutate(&self, mut text: String, random: &mut Random) -> String {
        let mut places: Vec<(Span, Option<Span>)> = Vec::new();
        for statement in parse(&text).unwrap_or_default() {
            visit(&statement, &mut |expr| {
                let first_argument = expr.as_call().and_then(|call| call.args.first()?.value.as_ref());
                places.push((expr.span, first_argument.map(|argument| argument.span)));
            });
        }
        if places.len() < 2 || random.below(16) == 0 {
            let edges: Vec<usize> = (0..=text.len()).filter(|&at| text.is_char_boundary(at)).collect();
            let first = random.below(edges.len());
            let last = (first + random.below(3)).min(edges.len() - 1);
            let debris: Vec<&str> = DEBRIS.split(' ').collect();
            text.replace_range(edges[first]..edges[last], debris[random.below(debris.len())]);
            return text;
        }
        let (place, inner) = *random.pick(&places[1..]);
        let form = match random.below(8) {
            0 => "@".into(),
            1..4 => format!("`{}`({})", random.pick(&self.vocabulary), random.pick(&["#", "#", "#, @", "@, #, @", ""])),
            _ => random.pick(&Vec::from_iter(FORMS.split(';'))).to_string(),
        };
        let old = inner.filter(|_| random.below(4) == 0).unwrap_or(place).text(&text);
        let fill = |symbol: char| match symbol {
            '#' => old.to_string(),
            '@' if random.below(3) == 0 => random.pick(&Vec::from_iter(FORMS.split(';').take(21))).to_string(),
            '@' => random.pick(&places[1..]).0.text(&text).to_string(),
            other => other.into(),
        };
        let new: String = form.chars().map(fill).collect();
        text.replace_range(place.start as usize..place.end as usize, &format!("({new})"));
        text
    }
}
