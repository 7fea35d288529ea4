//! Notes for the host, of text to make and of output to give. One member of a team writes for all.

use super::{Emitter, status};
use crate::ir::Var;
use crate::wording::{FIRST_NOTE, LAST_NOTE};

pub fn support() -> String {
    format!(
        "#define FIRST_NOTE ({FIRST_NOTE})\n#define LAST_NOTE ({LAST_NOTE})\n#define NOTES_USED {}\n#define LAST_SAID {}\n{}",
        status::INTEGER_POOL,
        status::LAST_SAID,
        include_str!("cl/notes.cl")
    )
}

impl Emitter<'_> {
    pub fn note_for_team(&mut self, var: Var, note: &str) {
        self.define(var, &format!("member == 0 ? {note} : INT_MIN"));
        let name = self.name(var);
        self.line(format!("{name} = (int)team_reduce(HIGHEST_INT, (Partial){{0, 0, {name}}}, cells).c;"));
    }

    pub fn say(&mut self, call: Var) {
        let call = self.value(call);
        self.line(match self.team_size() {
            // Every phase runs the code between the loops that groups share.
            Some(_) if self.is_split() => format!("if (member == 0 && phase == LAST_PHASE) SAY({call});"),
            Some(_) => format!("if (member == 0) SAY({call});"),
            None => format!("SAY({call});"),
        });
    }
}
