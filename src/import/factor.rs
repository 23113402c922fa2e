//! Moves what several declarations share into a few profiles.
//!
//! Greedy: each round takes the set of lines and of declarations having all of them that saves
//! the most text. The numbers of rounds and of candidates are bounded, so the cost is linear.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::existing::Existing;
use super::line::{Action, Line};
use super::names;
use super::table::Declaration;

const MOST_PROFILES: usize = 48;
const MOST_CANDIDATES: usize = 400;
/// Fewer lines than this are clearer where they are.
const FEWEST_LINES: usize = 3;
/// In bytes: a `use`, and the head of a profile with a margin for having to look it up.
const USE_COST: usize = 36;
const PROFILE_COST: usize = 160;

pub struct Profile {
    pub name: String,
    pub lines: Vec<Line>,
}

/// A set of declarations.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Users(Vec<u64>);

impl Users {
    fn count(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    fn includes(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).all(|(ours, theirs)| ours & theirs == *theirs)
    }

    fn both(&self, other: &Self) -> Self {
        Self(self.0.iter().zip(&other.0).map(|(a, b)| a & b).collect())
    }

    fn has(&self, position: usize) -> bool {
        self.0[position / 64] >> (position % 64) & 1 == 1
    }
}

struct Shared {
    line: Line,
    weight: usize,
    users: Users,
}

pub fn profiles(declarations: &mut [Declaration], existing: &Existing) -> Vec<Profile> {
    declarations.iter_mut().for_each(|declaration| existing.reuse_profiles(declaration));
    let mut shared = shared_lines(declarations);
    let mut taken: BTreeSet<String> = existing.profile_names.clone();
    let mut profiles = Vec::new();
    while profiles.len() < MOST_PROFILES.min(2 + 2 * declarations.len().isqrt())
        && let Some(users) = best_users(&shared)
    {
        let mut lines = Vec::new();
        for each in shared.iter_mut().filter(|each| each.users.includes(&users)) {
            each.users.0.iter_mut().zip(&users.0).for_each(|(word, moved)| *word &= !moved);
            lines.push(each.line.clone());
        }
        let name = names::for_profile(&lines, &mut taken);
        let moved: FxHashSet<&Line> = lines.iter().collect();
        for (_, declaration) in
            declarations.iter_mut().enumerate().filter(|(position, _)| users.has(*position))
        {
            declaration.lines.retain(|line| !moved.contains(line));
            declaration.uses.push(name.clone());
        }
        profiles.push(Profile { name, lines });
    }
    profiles
}

/// The lines that are most worth sharing, in the order first met.
fn shared_lines(declarations: &[Declaration]) -> Vec<Shared> {
    let mut positions: FxHashMap<&Line, usize> = FxHashMap::default();
    let mut found: Vec<(&Line, Vec<usize>)> = Vec::new();
    for (user, declaration) in declarations.iter().enumerate() {
        // A reader looks for these in the test itself.
        let stays = |line: &Line| {
            matches!(line.action, Action::Allow(_))
                || matches!(line.scope(), "model" | "file")
                || declaration.is_bound(line)
        };
        for line in declaration.lines.iter().filter(|line| !stays(line)) {
            let position = *positions.entry(line).or_insert(found.len());
            found.resize(found.len().max(position + 1), (line, Vec::new()));
            found[position].1.push(user);
        }
    }
    let mut ranked: Vec<usize> =
        (0..found.len()).filter(|&position| found[position].1.len() > 1).collect();
    ranked.sort_by_key(|&position| {
        std::cmp::Reverse(found[position].0.weight() * (found[position].1.len() - 1))
    });
    ranked.truncate(MOST_CANDIDATES);
    ranked.sort_unstable();
    let shared = ranked.into_iter().map(|position| {
        let (line, list) = &found[position];
        let mut users = Users(vec![0; declarations.len().div_ceil(64)]);
        list.iter().for_each(|user| users.0[user / 64] |= 1 << (user % 64));
        Shared { line: (*line).clone(), weight: line.weight(), users }
    });
    shared.collect()
}

/// The bytes saved by a profile of all that `users` have in common, and how many lines that is.
fn saving(shared: &[Shared], users: &Users) -> (isize, usize) {
    let count = users.count();
    let (bytes, lines) = shared
        .iter()
        .filter(|each| count > 1 && each.users.includes(users))
        .fold((0, 0), |(bytes, lines), each| (bytes + each.weight, lines + 1));
    ((bytes * count.saturating_sub(1)) as isize - (USE_COST * count + PROFILE_COST) as isize, lines)
}

fn best_users(shared: &[Shared]) -> Option<Users> {
    const SEEDS_NARROWED: usize = 6;
    let mut distinct = FxHashSet::default();
    let seeds = shared
        .iter()
        .map(|each| &each.users)
        .filter(|users| users.count() > 1 && distinct.insert(*users));
    let mut scored: Vec<_> = seeds.map(|users| (saving(shared, users), users.clone())).collect();
    scored.sort_by_key(|((saved, _), _)| std::cmp::Reverse(*saved));
    // Giving up a few users may gain many lines.
    for seed in 0..scored.len().min(SEEDS_NARROWED) {
        let narrowed = shared
            .iter()
            .map(|each| each.users.both(&scored[seed].1))
            .filter(|users| users.count() > 1);
        let narrowed: Vec<_> = narrowed.map(|users| (saving(shared, &users), users)).collect();
        scored.extend(narrowed);
    }
    let worthwhile =
        scored.into_iter().filter(|&((saved, lines), _)| saved > 0 && lines >= FEWEST_LINES);
    worthwhile.min_by_key(|((saved, _), _)| std::cmp::Reverse(*saved)).map(|(_, users)| users)
}
