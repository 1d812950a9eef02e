//! From an expression's text to its terms.

use super::expression::{Expression, Operator, Term};
use super::facts::Variable;
use super::names::Names;
use crate::player::Keys;
use crate::text::{shortened, suggestion};

const LONGEST: usize = 2000;
const DEEPEST: usize = 32;

/// From the loosest to the tightest. `not` comes between the second and the third.
const LEVELS: [&[(&str, Operator)]; 5] = [
    &[("or", Operator::Or), ("||", Operator::Or)],
    &[("and", Operator::And), ("&&", Operator::And)],
    &[
        ("<=", Operator::AtMost),
        ("<", Operator::Less),
        (">=", Operator::AtLeast),
        (">", Operator::More),
        ("==", Operator::Equal),
        ("!=", Operator::Unequal),
    ],
    &[("+", Operator::Add), ("-", Operator::Subtract)],
    &[("*", Operator::Multiply), ("/", Operator::Divide)],
];
const COMPARISONS: usize = 2;
const FUNCTIONS: [(&str, Operator); 11] = [
    ("min", Operator::Min),
    ("max", Operator::Max),
    ("abs", Operator::Abs),
    ("clamp", Operator::Clamp),
    ("lerp", Operator::Lerp),
    ("hypot", Operator::Hypot),
    ("atan2", Operator::Atan2),
    ("if", Operator::If),
    ("approach", Operator::Approach),
    ("damp", Operator::Damp),
    ("passed", Operator::Passed),
];
const OF_A_NAME: [&str; 6] = ["pressed", "released", "since", "in", "event", "after"];

const NO_SUCH_PARAM: &str = "there is no param or key named `";

/// A term's place, or what is wrong.
type Parsed = Result<usize, String>;

struct Parser<'a> {
    text: &'a str,
    at: usize,
    depth: usize,
    names: &'a Names<'a>,
    parsed: Expression,
}

pub(super) fn parse(text: &str, names: &Names) -> Result<Expression, String> {
    if text.len() > LONGEST {
        return Err(format!("the expression is longer than {LONGEST} letters; give a part of it a param of its own"));
    }
    let parsed = Expression { text: text.to_owned(), terms: Vec::new(), spans: Vec::new() };
    let mut parser = Parser { text, at: 0, depth: 0, names, parsed };
    parser.level(0)?;
    match parser.rest() {
        "" => Ok(parser.parsed),
        rest if rest.starts_with('=') => Err(parser.expected("`==`, which compares")),
        _ => Err(parser.expected("an operator such as `and`")),
    }
}

/// The name that a failed expression would need as a param, if that is its mistake.
pub(crate) fn missing_param(mistake: &str) -> Option<&str> {
    Some(mistake.strip_prefix(NO_SUCH_PARAM)?.split_once('`')?.0)
}

/// A name as an expression has to write it.
pub(crate) fn spelt(name: &str) -> String {
    let is_plain = name.chars().all(is_in_a_word)
        && !name.starts_with(|letter: char| letter.is_ascii_digit())
        && !["and", "or", "not"].contains(&name);
    if is_plain { name.to_owned() } else { format!("'{name}'") }
}

fn is_in_a_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

impl<'a> Parser<'a> {
    fn rest(&self) -> &'a str {
        self.text[self.at..].trim_start()
    }

    fn start(&self) -> usize {
        self.text.len() - self.rest().len()
    }

    fn advance(&mut self, bytes: usize) -> &'a str {
        let taken = &self.rest()[..bytes];
        self.at = self.start() + bytes;
        taken
    }

    fn word(&self) -> &'a str {
        self.rest().split(|letter| !is_in_a_word(letter)).next().unwrap_or_default()
    }

    fn eat(&mut self, token: &str) -> bool {
        let is_next =
            if token.starts_with(is_in_a_word) { self.word() == token } else { self.rest().starts_with(token) };
        is_next && !self.advance(token.len()).is_empty()
    }

    fn expect(&mut self, token: &str) -> Result<(), String> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    fn expected(&self, what: &str) -> String {
        match self.rest() {
            "" => format!("the expression ends where {what} should come"),
            rest => format!(
                "expected {what} at letter {}, found `{}`",
                self.text[..self.start()].chars().count() + 1,
                shortened(rest, 24)
            ),
        }
    }

    fn add(&mut self, start: usize, term: Term) -> usize {
        self.parsed.terms.push(term);
        self.parsed.spans.push(start..self.at);
        self.parsed.root()
    }

    fn nested(&mut self, parse: impl FnOnce(&mut Self) -> Parsed) -> Parsed {
        self.depth += 1;
        if self.depth > DEEPEST {
            return Err(format!("the expression is nested over {DEEPEST} deep"));
        }
        parse(self).inspect(|_| self.depth -= 1)
    }

    fn level(&mut self, level: usize) -> Parsed {
        let start = self.start();
        if level == COMPARISONS && (self.eat("not") || self.eat("!")) {
            let operand = self.nested(|parser| parser.level(level))?;
            return Ok(self.add(start, Term::Apply(Operator::Not, [operand; 3])));
        }
        let Some(operators) = LEVELS.get(level) else { return self.unary() };
        let (mut left, mut has_compared) = (self.level(level + 1)?, false);
        while let Some(&(_, operator)) = operators.iter().find(|(token, _)| self.eat(token)) {
            if std::mem::replace(&mut has_compared, level == COMPARISONS) {
                return Err("comparisons do not chain; write `a < b and b < c`".to_owned());
            }
            let right = self.level(level + 1)?;
            left = self.add(start, Term::Apply(operator, [left, right, right]));
        }
        Ok(left)
    }

    fn unary(&mut self) -> Parsed {
        let start = self.start();
        let term = if self.eat("-") {
            let operand = self.nested(Self::unary)?;
            if let Term::Number(number) = self.parsed.terms[operand] {
                Term::Number(-number)
            } else {
                Term::Apply(Operator::Negate, [operand; 3])
            }
        } else if self.eat("(") {
            let inner = self.nested(|parser| parser.level(0))?;
            return self.expect(")").map(|()| inner);
        } else if self.rest().starts_with(|letter: char| letter.is_ascii_digit() || letter == '.') {
            self.number()?
        } else if ["and", "or", "not"].contains(&self.word()) {
            return Err(self.expected("a value"));
        } else {
            let name = self.name("a value")?;
            if self.eat("(") { self.call(name, start)? } else { self.value_named(name)? }
        };
        Ok(self.add(start, term))
    }

    fn number(&mut self) -> Result<Term, String> {
        let rest = self.rest();
        let is_its_sign = |at: usize, letter: char| "+-".contains(letter) && rest[..at].ends_with(['e', 'E']);
        let end = rest
            .char_indices()
            .find(|&(at, letter)| !(is_in_a_word(letter) || letter == '.' || is_its_sign(at, letter)));
        let text = self.advance(end.map_or(rest.len(), |(end, _)| end));
        text.parse()
            .ok()
            .filter(|number: &f64| number.is_finite())
            .map(Term::Number)
            .ok_or_else(|| format!("`{text}` is not a number"))
    }

    fn name(&mut self, what: &str) -> Result<&'a str, String> {
        if let Some(quoted) = self.rest().strip_prefix('\'') {
            let length = quoted.find('\'').ok_or("a quote is never closed")?;
            return Ok(&self.advance(length + 2)[1..=length]);
        }
        if self.word().is_empty() { Err(self.expected(what)) } else { Ok(self.advance(self.word().len())) }
    }

    fn value_named(&self, name: &str) -> Result<Term, String> {
        let truths = [("true", Term::Number(1.0)), ("false", Term::Number(0.0))];
        let params = self.names.params().enumerate().map(|(index, name)| (name, Term::Param(index)));
        let variables = Variable::NAMED.map(|(name, variable)| (name, Term::Variable(variable)));
        let known = params
            .chain(variables)
            .chain(truths)
            .chain(Keys::ALL.with_names().map(|(name, key)| (name, Term::Held(key))));
        let found = known.clone().find(|(known, _)| *known == name).map(|(_, term)| term);
        found.ok_or_else(|| match name {
            _ if self.names.state(name).is_ok() => format!("`{name}` is a state; did you mean `in({name})`?"),
            _ if OF_A_NAME.contains(&name) || FUNCTIONS.iter().any(|(known, _)| *known == name) => {
                format!("`{name}` is a function, and needs its brackets")
            }
            _ => format!("{NO_SUCH_PARAM}{name}`{}", suggestion(name, known.map(|(known, _)| known))),
        })
    }

    fn call(&mut self, function: &str, start: usize) -> Result<Term, String> {
        if OF_A_NAME.contains(&function) {
            let name = self.name("a name")?;
            self.expect(")")?;
            let key = || {
                Keys::named(name)
                    .ok_or_else(|| format!("there is no key named `{name}`{}", suggestion(name, Keys::ALL.names())))
            };
            return match function {
                "pressed" => key().map(Term::Pressed),
                "released" => key().map(Term::Released),
                "since" => key().map(Term::Since),
                "event" => self.names.event(name).map(Term::Event),
                "after" => self.names.event(name).map(Term::After),
                _ => self.names.state(name).map(|state| Term::In { layer: self.names.layer_of(state), state }),
            };
        }
        let Some(&(_, operator)) = FUNCTIONS.iter().find(|(known, _)| *known == function) else {
            return Err(format!(
                "there is no function named `{function}`{}",
                suggestion(function, FUNCTIONS.map(|(known, _)| known).into_iter().chain(OF_A_NAME))
            ));
        };
        let mut operands = vec![self.nested(|parser| parser.level(0))?];
        while self.eat(",") {
            if let ([a, b], Operator::Min | Operator::Max) = (&operands[..], operator) {
                operands = vec![self.add(start, Term::Apply(operator, [*a, *b, *b]))];
            }
            operands.push(self.nested(|parser| parser.level(0))?);
        }
        self.expect(")")?;
        if operands.len() != operator.arity() {
            return Err(format!(
                "`{function}` takes {}, not {}",
                crate::text::count(operator.arity(), "value"),
                operands.len()
            ));
        }
        Ok(Term::Apply(operator, std::array::from_fn(|place| operands[place.min(operands.len() - 1)])))
    }
}
