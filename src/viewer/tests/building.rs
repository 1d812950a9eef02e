//! Making a machine with the pointer and the keyboard alone.

use super::machines::{in_the_diagram, wait_for};
use super::*;
use crate::setup::Setup;

impl Window {
    /// Opens a drop-down list, types into its search field, and presses Enter.
    fn pick(&mut self, list: &str, text: &str) {
        self.click(list);
        self.type_on(text);
    }

    /// Types into whatever has the keyboard.
    fn type_on(&mut self, text: &str) {
        self.frames(2);
        self.harness.event(Event::Text(text.to_owned()));
        self.frames(2);
        self.key(Key::Enter);
        self.frames(2);
    }

    fn choose(&mut self, list: &str, option: &str) {
        self.click(list);
        self.harness.query_all_by_label(option).last().unwrap().click();
        self.frames(3);
    }

    fn connect(&mut self, from: &str, to: &str, when: &str) {
        wait_for(self, &format!("State {to}"));
        let [from, to] = [from, to].map(|state| in_the_diagram(self, &format!("State {state}")));
        self.drag(from, to, PointerButton::Primary, Modifiers::NONE);
        self.type_on(when);
    }

    fn setup_text(&self) -> String {
        self.session().plan().setup.text()
    }

    fn states(&self) -> Vec<String> {
        let frame = self.session().frame();
        (0..frame.legend.layers.len()).map(|layer| frame.layer(layer).state_name().to_owned()).collect()
    }
}

fn with_a_new_machine() -> Window {
    let assets = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("assets");
    let mut window = Window::with(&["mannequin.glb", "moves.glb"].map(|name| assets.join(name)), vec2(1920.0, 1080.0));
    window.key(Key::P);
    window.click("Edit");
    window.click_starting("New machine");
    wait_for(&mut window, "State Idle");
    window
}

#[test]
fn a_locomotion_blend_an_upper_body_attack_and_a_roll_are_built_from_nothing() {
    let mut window = with_a_new_machine();

    window.pick("New blend", "Idle");
    window.type_on("Gait");
    window.type_in("blends.Gait.by", "pace");
    window.click("Create the expression pace");
    window.pick("New child", "Walk");
    window.pick("New child", "Run");
    window.click("Edit the param pace");
    window.type_in("params.pace", "damp(pace, moving * (1 + Shift), 0.05)");
    let idle = in_the_diagram(&window, "State Idle");
    window.drag(idle, idle, PointerButton::Primary, Modifiers::NONE);
    window.pick("states.Idle.play", "Gait");
    window.choose("states.Idle.turn", "input");
    window.type_in("Name of the state Idle", "Ground");

    // The bundled character has no roll, so its jump stands in.
    window.pick("New state", "Roll");
    window.pick("states.Roll.play", "Jump");
    window.choose("states.Roll.motion", "code");
    window.type_in("states.Roll.motion.forward", "4");
    window.connect("any", "Roll", "roll and not in(Roll)");
    window.click("Create the trigger roll");
    window.click("Done");
    window.click("Edit the param roll");
    window.type_in("params.roll.trigger", "pressed(Space)");
    window.connect("Roll", "Ground", "time >= 1");

    window.choose("New param", "trigger");
    window.type_on("attack");
    window.type_in("params.attack.trigger", "pressed(E)");
    window.click("New layer");
    window.type_on("Arms");
    window.pick("layers.Arms.mask", "spine");
    window.pick("New state", "Jab");
    window.connect("Empty", "Jab", "attack");
    window.connect("Jab", "Empty", "time >= 1");
    assert!(window.session().baseline.is_none());

    let path = window.folder.path().join("built.toml");
    window.chord(Key::S);
    window.type_in("Path", &path.to_string_lossy());
    let saved = Setup::read(&path).unwrap();
    let states = &saved.settings().machine.states;
    let loops: Vec<_> = states.iter().map(|(name, state)| (name.as_str(), state.looping)).collect();
    assert_eq!(
        loops,
        [("Ground", None), ("Roll", Some(false)), ("Empty", None), ("Jab", Some(false))],
        "{}",
        saved.text()
    );
    assert_eq!(saved.settings().machine.layers[0].1.mask, Some(vec!["spine".to_owned()]));

    window.open(window.write("input.keys", "0 W Shift\n1 W Shift E\n1.1 W Shift\n3 W Space\n3.1 W\n7 end"));
    let mut at = |time: f64| {
        window.harness.state_mut().session.seek(time);
        let frame = window.session().frame();
        let heaviest = frame.base().current().leaves().max_by(|a, b| a.share.total_cmp(&b.share)).unwrap();
        (window.states().join(" "), heaviest.entry.name.clone())
    };
    let expected = [
        (0.9, "Ground Empty", "Run"),
        (1.2, "Ground Jab", "Run"),
        (3.3, "Roll Empty", "Jump"),
        (6.5, "Ground Empty", "Walk"),
    ];
    for (time, states, clip) in expected {
        assert_eq!(at(time), (states.to_owned(), clip.to_owned()), "at {time} s");
    }
}

#[test]
fn a_blend_gains_a_second_axis_and_keeps_its_labels_apart() {
    let mut window = with_a_new_machine();
    window.pick("New blend", "Idle");
    window.type_on("Strafe");
    window.type_in("blends.Strafe.by", "h");
    window.type_in("blends.Strafe.by, second", "v");
    let children = ["Walk", "Run", "RunStop", "Jump", "Wave", "Jab", "Cross", "Uppercut"];
    children.iter().for_each(|child| window.pick("New child", child));
    window.type_in("Run, y", "0.2");
    window.click("Remove Wave");
    assert!(window.setup_text().contains("Walk = [0.0, 1.0], Run = [0.0, 0.2]"), "{}", window.setup_text());
    window.click("Done");
    window.frames(20);
    let side = window.harness.get_by_label("New layer").rect().right() + 60.0;
    let labels = window.harness.output().shapes.iter().filter_map(|one| match &one.shape {
        eframe::egui::Shape::Text(text) if text.pos.x < side && children.contains(&text.galley.text()) => {
            Some(text.visual_bounding_rect())
        }
        _ => None,
    });
    let labels: Vec<_> = labels.collect();
    assert_eq!(labels.len(), children.len() - 1);
    assert!((0..labels.len()).all(|one| labels[..one].iter().all(|other| !other.intersects(labels[one]))));
}

#[test]
fn the_near_miss_is_listed_first() {
    let mut window = Window::new();
    let machine = "[states.Idle]\n[states.Walk]\n[states.Run]\n[transitions.Idle.Walk]\nwhen = 'T and Shift'\n\
        [transitions.Idle.Run]\nwhen = 'grounded and W'\n";
    window.open(window.write("hero.toml", machine));
    wait_for(&mut window, "one term short");
    let top = |label: &str| window.harness.get_by_label(label).rect().top();
    assert!(top("Idle → Run") < top("Idle → Walk") && top("Idle → Walk") < top("New layer"));
}
