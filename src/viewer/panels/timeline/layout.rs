use eframe::egui::Rect;

use crate::viewer::context::PanelContext;

const GUTTER: f32 = 132.0;
const GAP: f32 = 2.0;
/// Room below the ruler's numbers for the playhead's handle.
const HANDLE: f32 = 4.0;
const STRIP: f32 = 16.0;
/// How many of the small plots' heights the weights get.
const WEIGHTS_SHARE: f32 = 3.6;

/// Where each track is. Names and values go to the left of them, from `left` on.
pub(super) struct Layout {
    pub left: f32,
    /// All that is on the time axis.
    pub all: Rect,
    pub ruler: Rect,
    /// Lines below the ruler's numbers. Each has no height until there is something for it.
    pub markers: Rect,
    pub selection: Rect,
    pub keys: Rect,
    pub states: Rect,
    pub weights: Rect,
    /// With their indices in the legend.
    pub params: Vec<(usize, Rect)>,
    pub speed: Rect,
    pub joint: Option<Rect>,
    /// The game trace's channels that have a track of their own.
    pub channels: Vec<(usize, Rect)>,
    /// Its columns of text, by their index in its table.
    pub words: Vec<(usize, Rect)>,
    /// Where the character has feet.
    pub contacts: Option<Rect>,
    pub events: Rect,
    pub findings: Rect,
    pub overview: Rect,
}

impl Layout {
    pub fn new(whole: Rect, cx: &PanelContext) -> Self {
        let channels = cx.session.overlay.iter().flat_map(|overlay| overlay.channels.iter().enumerate());
        let channels: Vec<_> = channels.filter(|(_, channel)| channel.shown && !channel.shares_a_track()).collect();
        let has_feet = cx.session.origin().character().is_some_and(|character| !character.feet.feet.is_empty());
        let has_joint = cx.view.joint.name.is_some();
        let params = cx.view.plotted_params(&cx.session.trace().legend);
        let small_plots = (1 + params.len() + usize::from(has_joint) + channels.len()) as f32;
        let words: Vec<usize> = cx.session.overlay.iter().flat_map(|overlay| overlay.shown_words()).collect();
        let lines = [!cx.session.take.markers.is_empty(), cx.session.playhead.range.is_some()]
            .map(|shown| if shown { STRIP } else { -GAP });
        let spare = whole.height()
            - (6 + words.len() + usize::from(has_feet)) as f32 * (STRIP + GAP)
            - (small_plots + 3.0) * GAP
            - HANDLE
            - lines[0]
            - lines[1];
        let small = (spare / (small_plots + WEIGHTS_SHARE)).max(1.0);

        let area = whole.with_min_x(whole.left() + GUTTER).with_max_x(whole.right().max(whole.left() + GUTTER + 1.0));
        let mut top = whole.top();
        let mut next = |height: f32| {
            top += height + GAP;
            area.with_min_y(top - height - GAP).with_max_y(top - GAP)
        };
        let (ruler, [markers, selection]) = (next(STRIP + HANDLE), lines.map(&mut next));
        let (keys, states) = (next(STRIP), next(STRIP));
        let words = words.into_iter().map(|column| (column, next(STRIP))).collect();
        let weights = next(small * WEIGHTS_SHARE);
        let params = params.into_iter().map(|param| (param, next(small))).collect();
        let speed = next(small);
        let joint = has_joint.then(|| next(small));
        let channels = channels.into_iter().map(|(index, _)| (index, next(small))).collect();
        let contacts = has_feet.then(|| next(STRIP));
        let (events, findings, overview) = (next(STRIP), next(STRIP), next(STRIP).translate([0.0, GAP].into()));
        let (left, all) = (whole.left(), ruler.union(findings));
        Self {
            left,
            all,
            ruler,
            markers,
            selection,
            words,
            keys,
            states,
            weights,
            params,
            speed,
            joint,
            channels,
            contacts,
            events,
            findings,
            overview,
        }
    }

    /// Every track below the ruler.
    pub fn wells(&self) -> impl Iterator<Item = Rect> {
        let always = [self.keys, self.states, self.weights, self.speed, self.events, self.findings];
        always
            .into_iter()
            .chain(self.joint)
            .chain(self.contacts)
            .chain(self.channels.iter().chain(&self.words).chain(&self.params).map(|channel| channel.1))
    }

    pub fn gutter(&self, track: Rect) -> Rect {
        track.with_min_x(self.left).with_max_x(track.left() - 8.0)
    }
}
