//! Guessing which clip plays which role, from names alone.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Role {
    Idle,
    Walk,
    Run,
    RunStop,
    Jump,
}

/// Words that say nothing against a clip.
const NEUTRAL: &[&str] = &[
    "loop",
    "looping",
    "cycle",
    "anim",
    "animation",
    "action",
    "armature",
    "base",
    "normal",
    "default",
    "standard",
    "in",
    "place",
    "inplace",
    "ip",
    "rm",
    "root",
    "motion",
    "unarmed",
    "neutral",
    "a",
    "mixamo",
    "com",
    "循环",
    "原地",
];
const FORWARD: &[&str] = &["forward", "forwards", "fwd", "f", "front", "前"];
/// Words that make a clip something else: another direction, another stance, or a still.
const OTHER_MOVES: &[&str] = &[
    "back",
    "backward",
    "backwards",
    "bwd",
    "left",
    "right",
    "l",
    "r",
    "strafe",
    "strafing",
    "side",
    "turn",
    "rotate",
    "crouch",
    "crouching",
    "crouched",
    "crawl",
    "sneak",
    "swim",
    "sit",
    "sitting",
    "lie",
    "climb",
    "wall",
    "pose",
    "attack",
    "hit",
    "death",
    "die",
    "fall",
    "falling",
    "wheelchair",
    "to",
    "后",
    "後",
    "左",
    "右",
    "蹲",
];
const GETTING_ABOUT: &[&str] = &["move", "movement", "moving", "locomotion", "loco", "ground", "grounded", "移动"];
/// Words for one part of a longer move.
const PARTS: &[&str] = &["start", "begin", "enter", "end", "exit", "land", "landing", "takeoff", "anticipation"];

/// Words for moves that have no role and no end.
const ENDLESS: &[&str] = &[
    "fall",
    "falling",
    "swim",
    "swimming",
    "fly",
    "flying",
    "aim",
    "aiming",
    "crouch",
    "crouching",
    "climb",
    "climbing",
    "crawl",
    "sneak",
    "strafe",
    "dance",
    "dancing",
    "sitting",
    "blocking",
];

impl Role {
    pub const ALL: [Self; 5] = [Self::Idle, Self::Walk, Self::Run, Self::RunStop, Self::Jump];

    /// Its key under `[roles]`.
    pub fn name(self) -> &'static str {
        ["idle", "walk", "run", "run_stop", "jump"][self as usize]
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|role| role.name() == name)
    }

    /// What having no clip for it turns off, in a sentence.
    pub fn when_missing(self, has_no_gait: bool) -> &'static str {
        match self {
            Self::Idle => "No idle clip: the rest pose serves.",
            Self::Walk | Self::Run if has_no_gait => "No walk or run clip: the rest pose serves, and stays put.",
            Self::Walk => "No walk clip: the run serves as both.",
            Self::Run => "No run clip: the walk serves as both.",
            Self::RunStop => "No run_stop clip: letting go fades straight to Idle.",
            Self::Jump => "No jump clip: Space does nothing.",
        }
    }

    /// The words that name it, the plainest first.
    fn words(self) -> &'static [&'static str] {
        match self {
            Self::Idle => {
                &["idle", "待机", "待機", "idling", "stand", "standing", "站立", "breathing", "wait", "survey"]
            }
            Self::Walk => &["walk", "walking", "走", "步行", "歩", "walkcycle"],
            Self::Run => {
                &["run", "running", "跑", "走り", "走る", "runcycle", "jog", "jogging", "sprint", "sprinting", "gallop"]
            }
            Self::RunStop => &["runstop", "stop", "急停", "stopping", "skid", "brake", "braking", "halt", "停"],
            Self::Jump => &["jump", "jumping", "跳", "ジャンプ", "leap", "hop"],
        }
    }

    /// The index of the name that fits best, if any fits.
    pub fn guess(self, names: &[&str]) -> Option<usize> {
        let words: Vec<Vec<String>> = names.iter().map(|name| words_of(name)).collect();
        // A word in every name is the character's or the pack's.
        let first = words.first().filter(|_| names.len() > 2).into_iter().flatten();
        let in_all: Vec<&String> = first.filter(|word| words.iter().all(|other| other.contains(word))).collect();
        let shared = |word: &String| in_all.contains(&word);
        let costs = words.iter().enumerate().filter_map(|(index, words)| Some((self.cost(words, &shared)?, index)));
        costs.min().map(|(_, index)| index)
    }

    /// Whether a name says that its clip goes sideways, sneaks, attacks or is only part of a move.
    pub fn names_another_move(name: &str) -> bool {
        words_of(name).iter().any(|word| OTHER_MOVES.contains(&word.as_str()) || PARTS.contains(&word.as_str()))
    }

    /// Whether a name says that its clip goes on until something else plays, as an idle or a fall does.
    pub fn names_an_endless_move(name: &str) -> bool {
        let has_one_of = |list: &[&str]| words_of(name).iter().any(|word| list.contains(&word.as_str()));
        let is_a_part = has_one_of(PARTS) || has_one_of(&["to", "attack", "hit"]) || has_one_of(Self::RunStop.words());
        let goes_on =
            has_one_of(ENDLESS) || [Self::Idle, Self::Walk, Self::Run].map(Self::words).into_iter().any(has_one_of);
        has_one_of(&["loop", "looping", "cycle", "循环"]) || (goes_on && !is_a_part)
    }

    /// Whether a state's name says that it walks or runs.
    pub fn names_getting_about(name: &str) -> bool {
        let is_named = words_of(name).iter().any(|word| GETTING_ABOUT.contains(&word.as_str()))
            || [Self::Walk, Self::Run].iter().any(|role| role.guess(&[name]).is_some());
        is_named && !Self::names_another_move(name)
    }

    fn cost(self, words: &[String], shared: &dyn Fn(&String) -> bool) -> Option<usize> {
        // `Run_End` is a run-stop, where `Jump_End` is not.
        if self == Self::RunStop
            && let Some(end) = words.windows(2).position(|two| two == ["run", "end"])
        {
            let mut words = words.to_vec();
            "halt".clone_into(&mut words[end + 1]);
            return self.cost(&words, shared);
        }
        let rank = words.iter().filter_map(|word| self.words().iter().position(|known| known == word)).min()?;
        let mut cost = 10 + rank;
        for word in words.iter().filter(|word| !self.words().contains(&word.as_str()) && !shared(word)) {
            let is = |list: &[&str]| list.contains(&word.as_str());
            let other_role = Self::ALL.into_iter().find(|role| is(role.words()));
            cost = match (self, other_role) {
                (Self::RunStop, Some(Self::Run)) | (Self::Jump, None) if other_role.is_some() || word == "full" => {
                    cost - 5
                }
                (Self::RunStop, Some(Self::Idle)) => cost + 1,
                (Self::RunStop, None) if word == "to" => cost,
                // A stop from the left foot is as good as one from the right.
                (Self::RunStop, None) if is(&["left", "right", "l", "r"]) => cost + 30,
                // `jump_idle` is a jump from standing, or the airborne part of one.
                (Self::Jump, Some(Self::Idle | Self::Walk | Self::Run)) => cost + 30,
                // Of a jump's parts alone, the take-off looks most like one.
                (Self::Jump, None) if is(&["start", "begin", "takeoff"]) => cost + 55,
                (Self::Jump, None) if is(PARTS) || word == "loop" => cost + 60,
                (Self::Walk | Self::Run, Some(Self::Idle)) if word.starts_with("stand") => cost + 12,
                (_, Some(_)) => return None,
                _ if is(OTHER_MOVES) || is(PARTS) => return None,
                _ if is(NEUTRAL) || is(FORWARD) => cost,
                _ if word.len() == 1 || word.bytes().all(|byte| byte.is_ascii_digit()) => cost + 1,
                _ => cost + 12,
            }
            .max(5);
        }
        Some(cost)
    }
}

/// `Armature|RunStop_02` is `run`, `stop`, `02`.
fn words_of(name: &str) -> Vec<String> {
    // Blender writes `Armature|Run`, and after a trip through FBX `Armature|Run|BaseLayer`.
    let action = name.rsplit('|').find(|part| !part.to_lowercase().contains("layer")).unwrap_or(name);
    crate::text::words(action).iter().flat_map(|word| split_unspaced(word)).collect()
}

/// Chinese and Japanese have no spaces, so the known words are picked out, the longest first.
fn split_unspaced(mut text: &str) -> Vec<String> {
    if text.is_ascii() {
        return vec![text.to_owned()];
    }
    let known = Role::ALL
        .into_iter()
        .flat_map(Role::words)
        .chain(NEUTRAL)
        .chain(FORWARD)
        .chain(OTHER_MOVES)
        .chain(GETTING_ABOUT);
    let known: Vec<&str> = known.copied().filter(|word| !word.is_ascii()).collect();
    let mut words = Vec::new();
    while let Some(first) = text.chars().next() {
        let longest = known.iter().filter(|word| text.starts_with(**word)).map(|word| word.len()).max();
        let (word, rest) = text.split_at(longest.unwrap_or(first.len_utf8()));
        words.push(word.to_owned());
        text = rest;
    }
    words
}
