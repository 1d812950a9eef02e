use super::Clip;
use super::node::{self, Node, Start};

/// Released nodes, kept so that steady play allocates nothing.
#[derive(Debug, Default)]
pub(super) struct Pool {
    free: Vec<Box<dyn Node>>,
}

impl Pool {
    pub fn acquire(&mut self, start: &Start, clips: &[Clip]) -> Option<Box<dyn Node>> {
        if let Some(index) = self.free.iter_mut().position(|node| node.restart(start, clips)) {
            return Some(self.free.swap_remove(index));
        }
        let mut node = node::blank(start.source)?;
        node.restart(start, clips);
        Some(node)
    }

    pub fn release(&mut self, node: Box<dyn Node>) {
        self.free.push(node);
    }

    pub fn len(&self) -> usize {
        self.free.len()
    }
}
