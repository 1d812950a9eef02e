/// A stretch of one of the rig's clips, in seconds on the file's axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Span {
    pub clip: usize,
    pub start: f64,
    pub end: f64,
}

impl Span {
    pub fn length(&self) -> f64 {
        self.end - self.start
    }
}
