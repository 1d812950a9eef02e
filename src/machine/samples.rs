//! Large machines for the bundled character, for tests and benchmarks.

use std::fmt::Write;

/// 40 states in groups, 150 transitions and two layers.
pub(crate) fn large_machine() -> String {
    let mut text = "[params]\npace = 'damp(pace, moving * (1 + Shift), 0.1)'\nhealth = 1\nhits = 0\njump = { trigger = 'pressed(Space)', keep = 0.2 }\n\
        wave = { trigger = 'pressed(T)', keep = 0.2 }\n[blends.Gait]\nby = 'pace'\nat = { Idle = 0, Walk = 1, Run = 2 }\n\
        [blends.Strafe]\nby = ['h', 'v']\nat = { Idle = [0, 0], Gait = [0, 1], Wave = [1, 0], Jump = [-1, 0], Walk = [0, -1] }\n\
        [layers.Arms]\nmask = ['chest']\nweight = '1 - pace / 4'\n".to_owned();
    for state in 0..40 {
        let layer = if state < 34 {
            format!("group = 'Group {}'\nturn = 'input'", state / 7)
        } else {
            "layer = 'Arms'".to_owned()
        };
        let play = ["Gait", "Strafe", "Walk", "Jump", "Wave"][state % 5];
        let _ = writeln!(text, "[states.S{state}]\nplay = '{play}'\n{layer}\non_enter = {{ hits = 'hits + 1' }}");
    }
    let conditions = [
        "jump and health > 0",
        "not moving and seconds > 0.5 and pace < 0.5",
        "time >= 1.5 and not fading",
        "pressed(A) or released(D)",
    ];
    for link in 0..148 {
        let (from, kind) = (link % 40, link / 40);
        let (first, count) = if from < 34 { (0, 34) } else { (34, 6) };
        let to = first + (from - first + [1, count - 1, 2, 3][kind]) % count;
        let _ = writeln!(
            text,
            "[transitions.S{from}.S{to}]\nwhen = '{}'",
            if kind == 0 && from >= 34 { "wave" } else { conditions[kind] }
        );
    }
    text + "[transitions.any.S20]\nwhen = 'health <= 0'\n[transitions.any.S0]\nwhen = 'pressed(S) and hits > 1000'\n"
}

/// Layers of so many states each. A param names the next state, so the last is as far from the first as can be.
pub(crate) fn ring(states: usize, layers: usize) -> String {
    numbered(states, layers, |state| vec![[state, (state + 1) % states]])
}

/// The same with a way from the first state to each other, and back.
#[cfg(feature = "bench")]
pub(crate) fn hub(states: usize, layers: usize) -> String {
    numbered(states, layers, |state| if state == 0 { Vec::new() } else { vec![[0, state], [state, 0]] })
}

fn numbered(states: usize, layers: usize, links: impl Fn(usize) -> Vec<[usize; 2]>) -> String {
    let mut text = "[params]\n".to_owned();
    text.extend((0..layers).map(|layer| format!("next{layer} = 0\n")));
    text.extend((1..layers).map(|layer| format!("[layers.L{layer}]\nmask = ['chest']\n")));
    for (layer, state) in (0..layers).flat_map(|layer| (0..states).map(move |state| (layer, state))) {
        let play = ["Idle", "Walk", "Run", "Wave", "Jump"][state % 5];
        let on = if layer == 0 { String::new() } else { format!("layer = 'L{layer}'") };
        let _ = writeln!(text, "[states.S{layer}_{state}]\nplay = '{play}'\n{on}");
        for [from, to] in links(state) {
            let _ = writeln!(text, "[transitions.S{layer}_{from}.S{layer}_{to}]\nwhen = 'next{layer} == {to}'");
        }
    }
    text
}
