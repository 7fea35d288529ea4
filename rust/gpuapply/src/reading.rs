//! What it takes to read the launches of one round.

use gpuapply_compiler::Plan;

use crate::decode::Decoder;
use crate::elements::Elements;
use crate::job::Job;
use crate::results::DenseShape;

pub struct Reading<'r> {
    pub job: &'r Job,
    pub elements: &'r Elements<'r>,
    pub plan: &'r Plan,
    pub decoder: &'r Decoder<'r>,
    pub dense: Option<&'r DenseShape>,
}
