//! The kernel for a tiled product, around two functions that give the cells of its factors.

use super::Emitter;
use super::parameters::EntryPoint;
use crate::ir::Stmt;
use crate::plan::{Factor, Product};

/// The rows and elements in one tile.
pub const TILE: [usize; 2] = [128, 64];
/// The work-items that make one tile on a GPU.
pub const TILE_GROUP: usize = 256;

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
        self.text += if self.target.cpu { include_str!("cl/panels.cl") } else { include_str!("cl/tiles.cl") };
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
