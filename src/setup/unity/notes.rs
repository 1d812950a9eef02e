//! What is not carried over, with the states that it concerns.

#[derive(Debug, Default)]
pub(super) struct Notes(Vec<(String, Vec<String>)>);

impl Notes {
    /// Subjects with the same sentence share a warning.
    pub fn add(&mut self, sentence: &str, subject: String) {
        match self.0.iter_mut().find(|note| note.0 == sentence) {
            Some((_, subjects)) if subjects.contains(&subject) => {}
            Some((_, subjects)) => subjects.push(subject),
            None => self.0.push((sentence.to_owned(), vec![subject])),
        }
    }

    pub fn about(&mut self, kind: &str, name: &str, sentence: &str) {
        self.add(sentence, format!("{kind} `{name}`"));
    }

    pub fn warnings(&self) -> Vec<String> {
        self.0.iter().map(|(sentence, subjects)| format!("{sentence}: {}", subjects.join(", "))).collect()
    }
}
