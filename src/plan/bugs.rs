//! The bugs that a waiver's reason cites. A reason is free text, and one bug has several addresses.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display)]
pub enum Bug<'a> {
    /// A number at nvbugs.
    #[strum(to_string = "https://nvbugs/{0}")]
    Number(&'a str),
    /// A key such as `TRTLLM-1234`, an address without its scheme, or a reason that cites nothing.
    #[strum(to_string = "{0}")]
    Other(&'a str),
}

struct Citation<'a> {
    bug: Bug<'a>,
    range: Range<usize>,
}

/// What a user means by `--bug`: a bare number is one at nvbugs.
pub fn address(bug: &str) -> String {
    if is_number(bug) { Bug::Number(bug).to_string() } else { bug.to_owned() }
}

/// The bugs that `reason` is about.
pub fn of(reason: &str) -> Vec<Bug<'_>> {
    let cited: Vec<_> = citations(reason).into_iter().map(|citation| citation.bug).collect();
    if cited.is_empty() { vec![Bug::Other(reason)] } else { cited }
}

/// Whether `reason` is `bug`, or cites a bug that it cites.
pub fn cites(reason: &str, bug: &str) -> bool {
    let wanted = of(bug);
    of(reason).iter().any(|bug| wanted.contains(bug))
}

/// The web address by which `reason` cites `bug`, if it does so by one.
pub fn link<'a>(reason: &'a str, bug: Bug) -> Option<&'a str> {
    let cited = citations(reason).into_iter().filter(|citation| citation.bug == bug);
    cited.map(|citation| &reason[citation.range]).find(|text| text.starts_with("https://"))
}

/// `reason` without `bug`, if it cites another one too.
pub fn without(reason: &str, bug: &str) -> Option<String> {
    let mut reason = reason.to_owned();
    while let Some(range) = extent(&reason, bug) {
        reason.replace_range(range, "");
    }
    (!citations(&reason).is_empty()).then(|| reason.trim_matches(is_separator).to_owned())
}

fn position(cited: &[Citation], bug: &str) -> Option<usize> {
    let wanted = citations(bug);
    cited.iter().position(|citation| wanted.iter().any(|wanted| wanted.bug == citation.bug))
}

/// The first citation of `bug`, with what joins it to its neighbour.
fn extent(reason: &str, bug: &str) -> Option<Range<usize>> {
    let cited = citations(reason);
    let at = position(&cited, bug)?;
    let Range { start, end } = cited[at].range;
    let next = cited.get(at + 1).filter(|next| only_joins(&reason[end..next.range.start]));
    let previous = cited[..at].last().filter(|last| only_joins(&reason[last.range.end..start]));
    Some(match (&cited[at].bug, next, previous) {
        // In `nvbugs/12, 99` the second number needs the address of the first.
        (Bug::Number(number), Some(next), _) if is_number(&reason[next.range.clone()]) => {
            start + reason[start..end].rfind(number)?..next.range.start
        }
        (_, Some(next), _) => start..next.range.start,
        (_, None, Some(previous)) => previous.range.end..end,
        _ => start..reason.len() - reason[end..].trim_start_matches(is_separator).len(),
    })
}

fn is_separator(letter: char) -> bool {
    letter.is_whitespace() || ",;|+&".contains(letter)
}

fn only_joins(gap: &str) -> bool {
    gap.split(|letter: char| !letter.is_alphanumeric())
        .all(|word| ["", "and", "or"].contains(&word))
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn citations(reason: &str) -> Vec<Citation<'_>> {
    let (mut cited, mut start) = (Vec::<Citation>::new(), 0);
    while let Some(skipped) = reason[start..].find(char::is_alphanumeric) {
        start += skipped;
        let rest = &reason[start..];
        let run = leading(rest, char::is_alphanumeric);
        let continues = |last: &Citation| {
            matches!(last.bug, Bug::Number(number) if is_number(run) && run.len() >= number.len())
                && only_joins(&reason[last.range.end..start])
        };
        let found = match cited.last().is_some_and(continues) {
            true => Some((Bug::Number(run), run.len())),
            false => at_nvbugs(rest).or_else(|| elsewhere(rest)),
        };
        let end = start + found.as_ref().map_or(run.len(), |(_, length)| *length);
        cited.extend(found.map(|(bug, _)| Citation { bug, range: start..end }));
        start = end;
    }
    cited
}

fn leading(text: &str, is_part: impl Fn(char) -> bool) -> &str {
    &text[..text.len() - text.trim_start_matches(is_part).len()]
}

/// The word that starts `text`, up to any next address in it and without closing punctuation.
fn word(text: &str) -> &str {
    const LONGEST: usize = 500;
    let word = leading(&text[..text.floor_char_boundary(LONGEST)], |letter| !is_separator(letter));
    let next = ["http://", "https://"].map(|scheme| word.match_indices(scheme).find(|it| it.0 > 0));
    let end = next.into_iter().flatten().map(|(at, _)| at).min().unwrap_or(word.len());
    word[..end].trim_end_matches(|letter: char| !letter.is_alphanumeric())
}

fn without_scheme(address: &str) -> &str {
    address.split_once("://").map_or(address, |(_, rest)| rest).trim_start_matches("www.")
}

/// `https://nvbugs/12`, `nvbugspro.nvidia.com/bug/12?tab=1` or `NVBug 12`, with its length.
fn at_nvbugs(text: &str) -> Option<(Bug<'_>, usize)> {
    let word = word(text);
    let name = without_scheme(word).get(.."nvbug".len())?;
    let start = leading(text, |letter| !letter.is_ascii_digit() && !is_separator(letter)).len();
    let start = start + leading(&text[start..], |letter| letter == ' ').len();
    let number = leading(&text[start..], |letter| letter.is_ascii_digit());
    let end = start + number.len();
    // A query or the number of a comment belongs to the address; a second bug does not.
    let tail = word.get(end..).unwrap_or("");
    let is_own = tail.trim_start_matches('/').starts_with('?')
        || tail.strip_prefix('/').is_some_and(|it| is_number(it) && it.len() < number.len());
    (name.eq_ignore_ascii_case("nvbug") && !number.is_empty())
        .then_some((Bug::Number(number), if is_own { word.len() } else { end }))
}

/// An address at another tracker or the key of a ticket, with its length.
fn elsewhere(text: &str) -> Option<(Bug<'_>, usize)> {
    let word = word(text);
    let is_key = |key: &&str| {
        key.split_once('-').is_some_and(|(project, number)| {
            project.bytes().all(|byte| byte.is_ascii_uppercase())
                && is_number(number)
                && number.len() > 2
        })
    };
    let is_address = word.contains("://")
        || word.split_once('/').is_some_and(|(host, _)| host.ends_with(".com"));
    if is_address {
        let name = word.rsplit('/').next().filter(is_key).unwrap_or(without_scheme(word));
        return Some((Bug::Other(name), word.len()));
    }
    let key = leading(word, |letter| letter.is_alphanumeric() || letter == '-');
    is_key(&key).then_some((Bug::Other(key), key.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    const BUG: &str = "https://nvbugs/12";

    #[test]
    fn one_of_two_bugs_goes_whatever_joins_and_spells_them() {
        let ours = [BUG, "http://nvbugspro.nvidia.com/bug/12?tab=1", "nvbugs/12", "NVBug 12"];
        let others = ["https://nvbugs/123", "https://github.com/a/b/issues/12", "TRTLLM-120"];
        for joint in [",", ", ", " ", ";", " and ", " & ", "+", "|", " / "] {
            for (ours, other) in ours.iter().flat_map(|ours| others.map(|other| (ours, other))) {
                for reason in [format!("{ours}{joint}{other}"), format!("{other}{joint}{ours}")] {
                    assert!(cites(&reason, BUG) && cites(&reason, other), "{reason}");
                    assert_eq!(without(&reason, BUG).as_deref(), Some(other), "{reason}");
                }
            }
        }
    }

    #[test]
    fn words_stay_and_are_no_bugs() {
        for (reason, left) in [
            ("nvbugs/12, 99", Some("nvbugs/99")),
            ("nvbugs/99/12", Some("nvbugs/99")),
            ("https://nvbugs/12/https://nvbugs/99", Some("https://nvbugs/99")),
            ("hangs: nvbugs/12, and on é OOM nvbugs/99", Some("hangs: and on é OOM nvbugs/99")),
            ("https://nvbugs/12/ with ctx1/gen1 at 4096 tokens", None),
            ("https://nvbugs/12/3", None),
            ("https://nvbugs/12,https://nvbugspro.nvidia.com/bug/12", None),
        ] {
            assert_eq!(without(reason, BUG).as_deref(), left, "{reason}");
        }
        assert!(!cites("https://nvbugs/123 after 12 hours", BUG));
    }
}
