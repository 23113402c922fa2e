//! Options that are written apart, and whose names show them to be the two sides of one transfer.

use crate::plan::{Peer, Role, Test};

/// The words for a context worker, each with the one for its generation worker.
const WORDS: [[&str; 2]; 4] =
    [["prefill", "decode"], ["ctx", "gen"], ["context", "generation"], ["context", "gen"]];
const ROLES: [Role; 2] = [Role::Context, Role::Generation];

/// The words of a name, each with the separator that follows it.
fn pieces(name: &str) -> impl Iterator<Item = (&str, &str)> {
    let is_separator = |c: char| !c.is_alphanumeric();
    name.split_inclusive(is_separator)
        .map(move |piece| piece.split_at(piece.trim_end_matches(is_separator).len()))
}

/// The position in [`ROLES`] of the only role that a name speaks of.
fn side_of(name: &str) -> Option<usize> {
    let is_named = |side: usize| pieces(name).any(|(it, _)| WORDS.iter().any(|of| of[side] == it));
    (is_named(0) != is_named(1)).then(|| usize::from(is_named(1)))
}

pub fn role_in(name: &str) -> Option<Role> {
    side_of(name).map(|side| ROLES[side])
}

/// What the other side may be named, the likeliest first.
pub fn names_of_peer(name: &str) -> Vec<String> {
    let Some(side) = side_of(name) else { return Vec::new() };
    let swapped = |words: &[&str; 2]| -> String {
        let swap = |(word, end)| [if word == words[side] { words[1 - side] } else { word }, end];
        pieces(name).flat_map(swap).collect()
    };
    WORDS.iter().map(swapped).filter(|other| side_of(other) == Some(1 - side)).collect()
}

/// The worker of `other`, as the peer of the options named `name`.
pub fn peer(name: &str, other: &Test, is_checked: bool) -> Option<Peer> {
    let mut worker =
        other.launch.workers.first().filter(|_| other.launch.has_command_line)?.clone();
    worker.role = ROLES[1 - side_of(name)?];
    Some(Peer { worker, is_checked })
}

/// Gives a test its peer, and its own worker the other role.
pub fn join(test: &mut Test, peer: Peer) {
    let role = ROLES[usize::from(peer.worker.role == Role::Context)];
    test.launch.workers.iter_mut().for_each(|worker| worker.role = role);
    test.launch.peer = Some(Box::new(peer));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_words_of_one_role_are_swapped() {
        assert_eq!(names_of_peer("prefill-config/prefill.yaml"), ["decode-config/decode.yaml"]);
        assert_eq!(names_of_peer("gen_é.yml"), ["ctx_é.yml", "context_é.yml"]);
        for name in ["general.yaml", "ctx_tp1_gen_tp2.yaml", "ctx1.yaml", ""] {
            assert_eq!(names_of_peer(name), [""; 0], "{name}");
        }
    }
}
