//! The kernel for a tiled product, around two functions that give the cells of its factors.

use super::Emitter;
use super::parameters::EntryPoint;
use crate::ir::Stmt;
use crate::plan::{Factor, Product};

/// The rows and elements in one tile.
pub const TILE: [usize; 2] = [128, 64];
/// The work-items that make one tile on a GPU.
pub const TILE_GROUP: usize = 256;

/// A warp adds the product of 16 rows, 4 steps and 8 elements to its sums, in one instruction or in two.
const WHOLE_STEP: &str = r#"#define MULTIPLY_ADD(sum, a, b) \
  asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};" \
      : "+d"(sum[0]), "+d"(sum[1]), "+d"(sum[2]), "+d"(sum[3]) : "d"(a[0]), "d"(a[1]), "d"(b))
"#;
const STEP_BY_HALVES: &str = r#"#define MULTIPLY_ADD(sum, a, b) _Pragma("unroll") for (int h = 0; h < 2; h++) \
  asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};" \
      : "+d"(sum[2 * h]), "+d"(sum[2 * h + 1]) : "d"(a[h]), "d"(b))
"#;

impl Emitter<'_> {
    /// `parameters` are those of the inputs, each after a comma.
    pub fn product(&mut self, product: &Product, parameters: &str) {
        let name = |parameter: &str| format!(", {}", parameter.rsplit(' ').next().unwrap_or_default());
        let inputs: String = parameters.split(',').skip(1).map(name).collect();
        let [rows, inner, row, step] =
            [product.rows, product.inner, product.row, product.step].map(|var| self.value(var));
        self.factor(&format!("shared_factor(int {row}, int {step}{parameters})"), &product.shared);
        self.factor(&format!("own_factor(int element, int {step}{parameters})"), &product.own);
        self.text += &format!(
            "#define ROWS {rows}\n#define INNER {inner}\n#define INPUTS {inputs}\n\
             #define ELEMENT(item) (first < 0 ? chosen[item] : first + (item))\n\
             #define PRODUCT_PARAMETERS {}{}\n",
            EntryPoint::Product.fixed_declarations(),
            parameters.replace("\n   ", "")
        );
        let on_matrix_units = |step: &str| [step, include_str!("cl/matrix_units.cl")].concat();
        self.text += &match self.target.matrix_rows {
            _ if self.target.cpu => include_str!("cl/panels.cl").into(),
            0 => include_str!("cl/tiles.cl").into(),
            8 => on_matrix_units(STEP_BY_HALVES),
            _ => on_matrix_units(WHOLE_STEP),
        };
    }

    /// A check that fails here fails again in the element's own code, which reports it.
    fn factor(&mut self, signature: &str, factor: &Factor) {
        self.line(format!("static inline real {signature} {{"));
        for stmt in &factor.block {
            match stmt {
                Stmt::Check { failed, .. } => {
                    let failed = self.value(*failed);
                    self.line(format!("if ({failed}) return 0;"));
                }
                _ => self.block(std::slice::from_ref(stmt), None),
            }
        }
        let value = self.value(factor.value);
        self.lines(&format!("return {value};\n}}\n\n"));
    }
}
