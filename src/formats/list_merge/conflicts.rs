//! The markers that git leaves where two branches have added lines at one place.

use crate::formats::lines::Lines;
use crate::formats::test_list::is_conflict_marker;

/// The text without its markers, if it has some and only the project's lines lie between them.
/// Those are all written anew, so there is nothing to choose.
pub fn settled(text: &str, is_ours: impl Fn(&str) -> bool) -> Option<String> {
    if !text.contains("<<<<<<<") {
        return None;
    }
    let mut lines = Lines::new(text);
    let (mut markers, mut is_inside) = (Vec::new(), false);
    for (position, line) in lines.iter() {
        if is_conflict_marker(line) {
            if is_inside == line.starts_with('<') {
                return None;
            }
            is_inside = !line.starts_with('>');
            markers.push(position);
        } else if is_inside && !is_ours(line) {
            return None;
        }
    }
    markers.iter().for_each(|&marker| lines.remove(marker));
    (!is_inside && !markers.is_empty()).then(|| lines.finish())
}
