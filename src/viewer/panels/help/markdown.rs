//! Showing as much Markdown as the manual uses. Pictures are left out.

use eframe::egui::{Align, Frame, Label, Layout, RichText, Ui, vec2};
use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

const COLUMN_GAP: f32 = 10.0;

pub(super) struct Reader<'a> {
    /// The heading to scroll to, as a link spells it.
    pub anchor: Option<String>,
    pub can_follow: &'a dyn Fn(&str) -> bool,
    pub clicked: Option<String>,
}

/// The events up to the end of a block, which is left out.
fn until<'a>(events: &mut impl Iterator<Item = Event<'a>>, end: TagEnd) -> Vec<Event<'a>> {
    events.take_while(|event| *event != Event::End(end)).collect()
}

fn plain(events: &[Event]) -> String {
    let texts = events.iter().filter_map(|event| match event {
        Event::Text(text) | Event::Code(text) => Some(&**text),
        _ => None,
    });
    texts.collect()
}

fn anchor_of(heading: &str) -> String {
    let kept = heading.chars().filter(|letter| letter.is_alphanumeric() || " -_".contains(*letter));
    kept.collect::<String>().to_lowercase().replace(' ', "-")
}

impl Reader<'_> {
    pub fn show(&mut self, ui: &mut Ui, text: &str) {
        ui.spacing_mut().item_spacing.y = 8.0;
        let (mut events, mut number) = (Parser::new_ext(text, Options::ENABLE_TABLES), None);
        while let Some(event) = events.next() {
            match event {
                Event::Start(Tag::Heading { level, .. }) => {
                    self.heading(ui, level, &plain(&until(&mut events, TagEnd::Heading(level))))
                }
                Event::Start(Tag::Paragraph) => self.line(ui, &until(&mut events, TagEnd::Paragraph)),
                Event::Start(Tag::List(first)) => number = first,
                Event::Start(Tag::Item) => {
                    let mark = number.map_or("•  ".to_owned(), |number| format!("{number}.  "));
                    number = number.map(|number| number + 1);
                    self.line(ui, &[vec![Event::Text(mark.into())], until(&mut events, TagEnd::Item)].concat());
                }
                Event::Start(Tag::CodeBlock(_)) => {
                    let code = RichText::new(plain(&until(&mut events, TagEnd::CodeBlock)).trim_end()).monospace();
                    let frame = Frame::new().fill(ui.visuals().extreme_bg_color).corner_radius(4).inner_margin(6);
                    frame.show(ui, |ui| ui.add(Label::new(code).wrap().selectable(true)));
                }
                Event::Start(Tag::Table(columns)) => self.table(ui, columns.len(), &until(&mut events, TagEnd::Table)),
                _ => {}
            }
        }
    }

    fn heading(&self, ui: &mut Ui, level: HeadingLevel, text: &str) {
        let is_title = level == HeadingLevel::H1;
        ui.add_space(if is_title { 0.0 } else { 6.0 });
        let heading = ui.label(RichText::new(text).strong().size(if is_title { 20.0 } else { 16.0 }));
        if self.anchor.as_ref().is_some_and(|anchor| *anchor == anchor_of(text) || (is_title && anchor.is_empty())) {
            heading.scroll_to_me(Some(Align::TOP));
        }
    }

    fn line(&mut self, ui: &mut Ui, events: &[Event]) {
        let (mut is_strong, mut is_a_picture, mut link) = (false, false, None);
        ui.horizontal_wrapped(|ui| {
            (ui.spacing_mut().item_spacing, ui.spacing_mut().interact_size.y) = (vec2(0.0, 2.0), 0.0);
            for event in events {
                match event {
                    Event::Start(Tag::Strong) | Event::End(TagEnd::Strong) => is_strong ^= true,
                    Event::Start(Tag::Image { .. }) | Event::End(TagEnd::Image) => is_a_picture ^= true,
                    Event::Start(Tag::Link { dest_url, .. }) => link = Some(&**dest_url),
                    Event::End(TagEnd::Link) => link = None,
                    _ if is_a_picture => {}
                    Event::SoftBreak => self.span(ui, RichText::new(" "), None),
                    Event::Code(code) => self.span(ui, RichText::new(&**code).code(), link),
                    Event::Text(text) if is_strong => self.span(ui, RichText::new(&**text).strong(), link),
                    Event::Text(text) => self.span(ui, RichText::new(&**text), link),
                    _ => {}
                }
            }
        });
    }

    fn span(&mut self, ui: &mut Ui, text: RichText, link: Option<&str>) {
        match link {
            Some(link) if (self.can_follow)(link) => {
                if ui.link(text).on_hover_text(link).clicked() {
                    self.clicked = Some(link.to_owned());
                }
            }
            Some(link) => drop(ui.label(text).on_hover_text(link)),
            None => drop(ui.label(text)),
        }
    }

    /// A column's width goes by the square root of how much it holds, so that none is squeezed out.
    fn table(&mut self, ui: &mut Ui, columns: usize, events: &[Event]) {
        let cells: Vec<&[Event]> = events.split(|event| *event == Event::End(TagEnd::TableCell)).collect();
        let letters =
            |column: usize| cells.iter().skip(column).step_by(columns).map(|cell| plain(cell).len()).sum::<usize>();
        let shares: Vec<f32> = (0..columns).map(|column| (letters(column) as f32 + 1.0).sqrt()).collect();
        let scale = (ui.available_width() - COLUMN_GAP * columns as f32) / shares.iter().sum::<f32>();
        for (index, row) in cells.chunks_exact(columns).enumerate() {
            let fill = if index % 2 == 0 { ui.visuals().extreme_bg_color } else { ui.visuals().panel_fill };
            Frame::new().fill(fill).inner_margin(2).show(ui, |ui| {
                ui.horizontal_top(|ui| {
                    ui.spacing_mut().item_spacing.x = COLUMN_GAP;
                    for (cell, share) in row.iter().zip(&shares) {
                        ui.allocate_ui_with_layout(vec2(share * scale, 0.0), Layout::top_down(Align::Min), |ui| {
                            ui.set_width(share * scale);
                            self.line(ui, cell);
                        });
                    }
                })
            });
            ui.add_space(-6.0);
        }
        ui.add_space(6.0);
    }
}
