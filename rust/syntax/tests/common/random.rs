//! Seeded choices for generated tests.

/// A linear congruential generator.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % limit
    }

    pub fn pick<'a>(&mut self, options: &[&'a str]) -> &'a str {
        options[self.below(options.len())]
    }

    /// Text made by filling each `#` in one of `templates` with more such text.
    pub fn expression(&mut self, templates: &[&str], depth: usize) -> String {
        if depth == 0 || self.below(6) == 0 {
            return self.pick(&["a", "b", "1", "2L", "0.5", "`x y`", "NULL", "TRUE", "p::q"]).into();
        }
        let template = self.pick(templates);
        template.chars().map(|c| if c == '#' { self.expression(templates, depth - 1) } else { c.into() }).collect()
    }
}
