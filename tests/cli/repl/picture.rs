//! Draws a terminal's screen as SVG.

use super::walkthrough::typed;

const COLUMNS: usize = 76;
/// The size of a character, and the margin.
const WIDTH: usize = 9;
const HEIGHT: usize = 21;
const MARGIN: usize = 20;

pub fn draw(screen: &str) -> String {
    let width = COLUMNS * WIDTH + 2 * MARGIN;
    let height = screen.lines().count() * HEIGHT + 2 * MARGIN;
    let rows: String = screen.lines().enumerate().map(|(row, line)| draw_line(line, MARGIN + row * HEIGHT)).collect();
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}">
<style>
text {{ font: 15px ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace; fill: #b8c0cc; white-space: pre }}
.prompt {{ fill: #79b8ff }} .typed {{ fill: #fff; font-weight: bold }} .error {{ fill: #ff8080 }} .ruler {{ fill: #7d8694 }}
path {{ fill: none; stroke: #6fdc8c; stroke-width: 1.5; stroke-linecap: round }} .change {{ stroke: #56c8d8 }}
</style>
<rect width="100%" height="100%" rx="8" fill="#161b22"/>
{rows}</svg>
"##
    )
}

/// The characters of a waveform become lines, since fonts disagree on them.
fn draw_line(line: &str, top: usize) -> String {
    if let Some((prompt, command)) = typed(line) {
        return text("prompt", &format!("{prompt}>"), 0, top) + &text("typed", command, prompt.len() + 2, top);
    }
    let high = top + 4;
    let low = top + HEIGHT - 4;
    let mut levels = String::new();
    let mut changes = String::new();
    let mut letters = String::new();
    for (column, letter) in line.chars().enumerate() {
        let left = MARGIN + column * WIDTH;
        let right = MARGIN + (column + 1) * WIDTH;
        match letter {
            '▔' => levels += &format!("M{left} {high}H{right}"),
            '▁' => levels += &format!("M{left} {low}H{right}"),
            '╱' => levels += &format!("M{left} {low}L{right} {high}"),
            '╲' => levels += &format!("M{left} {high}L{right} {low}"),
            '│' => changes += &format!("M{} {high}V{low}", left + WIDTH / 2),
            _ => {}
        }
        letters.push(if letter.is_ascii() { letter } else { ' ' });
    }
    let classes = [("error", "error"), ("cycle  ", "ruler")];
    let class = classes.into_iter().find(|(start, _)| line.starts_with(start)).map_or("plain", |(_, class)| class);
    let paths = [("level", levels), ("change", changes)].into_iter().filter(|(_, path)| !path.is_empty());
    let paths = paths.map(|(class, path)| format!("<path class=\"{class}\" d=\"{path}\"/>\n"));
    text(class, letters.trim_end(), 0, top) + &paths.collect::<String>()
}

fn text(class: &str, text: &str, column: usize, top: usize) -> String {
    let x = MARGIN + column * WIDTH;
    let y = top + 15;
    let length = text.len() * WIDTH;
    let escaped = text.replace('&', "&amp;").replace('<', "&lt;").replace(' ', "\u{a0}");
    format!("<text class=\"{class}\" x=\"{x}\" y=\"{y}\" textLength=\"{length}\">{escaped}</text>\n")
}
