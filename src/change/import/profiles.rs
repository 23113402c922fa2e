//! Moves settings that belong together into profiles.
//!
//! A profile is all that the variants of one file share, all of one topic where several tests
//! agree on it, or all that the tests of one spec file share. Settings that merely coincide stay
//! in their tests, where a reader looks for them.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::existing::Existing;
use super::line::{Effect, SpecLine};
use super::names;
use super::table::PrintedTest;
use super::topics::Topic;

#[derive(Default)]
pub struct Profile {
    pub name: String,
    /// The spec file of its users, if they are all in one.
    pub home: Option<String>,
    pub comment: Option<String>,
    pub uses: Vec<String>,
    pub lines: Vec<SpecLine>,
}

pub fn extract(declarations: &mut [PrintedTest], existing: &Existing) -> Vec<Profile> {
    declarations.iter_mut().for_each(|declaration| existing.reuse_profiles(declaration));
    let taken = &mut existing.profile_names.clone();
    let of_families = of_families(declarations, taken);
    let of_topics = of_topics(declarations, taken);
    of_topics.into_iter().chain(of_homes(declarations, taken)).chain(of_families).collect()
}

/// Whether sharing so many statements among so many tests makes up for having to look them up.
fn is_worthwhile(statements: usize, users: usize) -> bool {
    matches!((statements, users), (2.., 3..) | (5.., 2))
}

/// Makes a profile of what the variants of one family, or the cases of one config, have in common.
fn of_families(declarations: &mut [PrintedTest], taken: &mut BTreeSet<String>) -> Vec<Profile> {
    let families = declarations.chunk_by_mut(|a, b| a.family == b.family);
    let profile = |variants: &mut [PrintedTest]| {
        let family = variants[0].family.clone()?;
        let mut variants: Vec<_> = variants.iter_mut().collect();
        let base = common_part(&variants, &["model"]).filter(|base| base.statements() > 0)?;
        Some(base.share(names::for_family(&family, taken), &mut variants))
    };
    families.filter_map(profile).collect()
}

/// Makes a profile of what all tests of a spec file have in common, their model included.
fn of_homes(declarations: &mut [PrintedTest], taken: &mut BTreeSet<String>) -> Vec<Profile> {
    const FEWEST_STATEMENTS: usize = 5;
    let homes = declarations.iter_mut().into_group_map_by(|test| test.home.clone());
    let profile = |(home, mut tests): (String, Vec<&mut PrintedTest>)| {
        let mut base = common_part(&tests, &[]).filter(|base| {
            base.statements() >= FEWEST_STATEMENTS && is_worthwhile(base.statements(), tests.len())
        })?;
        base.comment = Some("# What the tests of this file share.".into());
        Some(base.share(names::for_base(&home, taken), &mut tests))
    };
    BTreeMap::from_iter(homes).into_iter().filter_map(profile).collect()
}

fn of_topics(declarations: &mut [PrintedTest], taken: &mut BTreeSet<String>) -> Vec<Profile> {
    let sizes = declarations.iter().counts_by(|test| test.home.clone());
    let forms = shared_forms(declarations);
    let mut meanings = BTreeSet::new();
    let profile = |Form { topic, lines, users }| {
        let home = users.iter().map(|&it| &declarations[it].home).all_equal_value().ok().cloned();
        let mut profile = Profile { home, lines, ..Profile::default() };
        // What a file's tests have, and no others, goes in that file's base.
        if profile.home.as_ref().is_some_and(|home| sizes[home] == users.len()) {
            return None;
        }
        let words = Topic::words(topic, &profile.lines);
        // Its file's name tells it from another of that meaning, unless the file uses both.
        let is_new = |home: &&String| !meanings.contains(&(words.clone(), (*home).clone()));
        let of_home = profile.home.as_ref().filter(is_new).map(|home| format!("{home} {words}"));
        meanings.extend(users.iter().map(|&it| (words.clone(), declarations[it].home.clone())));
        // Settings that no name tells from others are clearer where they are.
        let mut names = [words].into_iter().chain(of_home).map(|words| names::for_words(&words));
        profile.name = names.find(|name| taken.insert(name.clone()))?;
        users.iter().for_each(|&user| profile.replace_in(&mut declarations[user]));
        Some(profile)
    };
    forms.into_iter().filter_map(profile).collect()
}

/// One way to set a topic, and the positions of the declarations that set it so.
struct Form {
    topic: usize,
    lines: Vec<SpecLine>,
    users: Vec<usize>,
}

/// The forms that are worth a profile. Of each topic, the most used comes first.
fn shared_forms(declarations: &[PrintedTest]) -> Vec<Form> {
    let mut forms: BTreeMap<BTreeSet<&SpecLine>, Form> = BTreeMap::new();
    for (user, declaration) in declarations.iter().enumerate() {
        for (topic, lines) in by_topic(declaration) {
            let form = forms.entry(lines.iter().copied().collect()).or_insert_with(|| Form {
                topic,
                lines: lines.into_iter().cloned().collect(),
                users: Vec::new(),
            });
            form.users.push(user);
        }
    }
    forms.retain(|_, form| is_worthwhile(form.lines.len(), form.users.len()));
    let rank = |form: &Form| (form.topic, Reverse(form.users.len()), form.users[0]);
    forms.into_values().sorted_by_key(rank).collect()
}

/// A declaration's lines by topic. A topic moves whole or not at all.
fn by_topic(declaration: &PrintedTest) -> HashMap<usize, Vec<&SpecLine>> {
    let lines = declaration.lines.iter();
    let mut topics = lines.filter_map(|it| Some((Topic::position_of(it)?, it))).into_group_map();
    topics.retain(|_, lines| lines.iter().all(|line| can_move(line, declaration)));
    topics
}

/// Whether a line may go into a profile. A reader looks for the others in the test itself.
fn can_move(line: &SpecLine, declaration: &PrintedTest) -> bool {
    !matches!(line.action, Effect::Allow { .. })
        && !line.is_about_case()
        && !declaration.is_bound(line)
}

/// The statements that all of `users` have, but for those in the scopes `kept`.
fn common_part(users: &[&mut PrintedTest], kept: &[&str]) -> Option<Profile> {
    let (mut lines, mut uses) = (users.first()?.lines.clone(), users.first()?.uses.clone());
    lines.retain(|line| !kept.contains(&line.scope()));
    for user in users {
        let own: FxHashSet<_> = user.lines.iter().filter(|line| can_move(line, user)).collect();
        lines.retain(|line| own.contains(line));
        uses.retain(|name| user.uses.contains(name));
    }
    let home = users.iter().map(|user| &user.home).all_equal_value().ok().cloned();
    Some(Profile { home, uses, lines, ..Profile::default() })
}

impl Profile {
    fn statements(&self) -> usize {
        self.uses.len() + self.lines.len()
    }

    /// Becomes the base of `users`, which name it before any other profile.
    fn share(mut self, name: String, users: &mut [&mut PrintedTest]) -> Self {
        self.name = name;
        for user in users {
            self.replace_in(user);
            user.uses.rotate_right(1);
        }
        self
    }

    fn replace_in(&self, user: &mut PrintedTest) {
        let moved: FxHashSet<&SpecLine> = self.lines.iter().collect();
        user.lines.retain(|line| !moved.contains(line));
        user.uses.retain(|name| !self.uses.contains(name));
        user.uses.push(self.name.clone());
    }
}
