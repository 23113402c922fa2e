//! Withdraws each fix that would change what the engine does for some test.
//!
//! A rule proposes its fix for one worker, but the line may serve many. The fix stands only if
//! every worker that uses the line proposed the very same, and nothing else reads the value.
//! This is cheap enough for every run; `--fix` also tries out the fixes that are left.

use rustc_hash::{FxHashMap, FxHashSet};

mod yaml_aliases;

use crate::diagnostic::{Action, Finding, Fix, OptionChange};
use crate::plan::{PlacedFinding, Plan, Role, WholeFile};
use crate::text::Span;
use crate::value::{Node, Value, Written};

/// A worker, or with no role every worker of a test.
type User = (usize, Option<Role>);

/// The place that a fix changes and the rule that proposes it, whatever the test.
type FixSite = (Span, &'static str);

/// What a rule first proposed for a place, and every user for which it proposed anything.
type Proposed<'a> = (&'a Action, FxHashSet<User>);

/// Clears the fixes that are not safe. With `has_gaps` some tests of the specs are missing, and any
/// of them might use a line, so no fix of a spec is safe.
pub fn keep_only_safe(plan: &Plan, raised: &mut [PlacedFinding], has_gaps: bool) {
    let mut proposed: FxHashMap<Span, FxHashMap<&str, Proposed>> = FxHashMap::default();
    let mut unsafe_lines = FxHashSet::<FixSite>::default();
    for PlacedFinding { finding, test, role, .. } in raised.iter() {
        let Some(test) = *test else { continue };
        for change in changes(finding) {
            let by_rule = proposed.entry(change.place()).or_default();
            let (action, users) =
                by_rule.entry(finding.rule).or_insert((&change.action, FxHashSet::default()));
            users.insert((test, *role));
            if **action != change.action {
                unsafe_lines.insert((change.place(), finding.rule));
            }
        }
    }
    if proposed.is_empty() {
        return;
    }
    for_each_use(plan, &mut |span, user| {
        for (&rule, (_, users)) in proposed.get(&span).into_iter().flatten() {
            let agrees =
                |(test, role)| users.contains(&(test, role)) || users.contains(&(test, None));
            if !user.is_some_and(agrees) {
                unsafe_lines.insert((span, rule));
            }
        }
    });
    unsafe_lines.extend(yaml_aliases::lines_used_elsewhere(plan, raised));
    for PlacedFinding { finding, test, .. } in raised {
        let Some(test) = *test else { continue };
        let is_python = plan.tests[test].call().is_some();
        if plan.tests[test]
            .document()
            .map_or(has_gaps || is_python, |it| forbids(&it.file, finding))
            || changes(finding).any(|change| unsafe_lines.contains(&(change.place(), finding.rule)))
        {
            finding.fix.clear();
        }
    }
}

/// Whether something about a hand-written file as a whole speaks against the finding's fix.
fn forbids(file: &WholeFile, finding: &Finding) -> bool {
    // Under another key, a value would escape the null that deletes it, or meet one.
    let is_deleted = |path: &str| path.split('.').any(|key| file.deleted.contains(&key.into()));
    let meets_a_null = |change: &OptionChange| match &change.action {
        Action::Rename(keys) | Action::Move(keys) => is_deleted(keys) || is_deleted(&change.path),
        Action::Set(_) | Action::RemoveItems(_) => false,
    };
    file.is_generated || file.has_gaps || changes(finding).any(meets_a_null)
}

fn changes(finding: &Finding) -> impl Iterator<Item = &OptionChange> {
    finding.fixes().flat_map(Fix::changes)
}

/// Visits the key and the value of each option with its user; `None` is a use that no fix suits.
fn for_each_use(plan: &Plan, visit: &mut impl FnMut(Span, Option<User>)) {
    for (position, test) in plan.configured_tests().iter().enumerate() {
        for worker in test.launch.running() {
            let inherited =
                test.launch.server.iter().filter(|(key, _)| worker.options.find(key).is_none());
            for (_, node) in worker.options.iter().chain(inherited) {
                walk(plan, node, Some((position, Some(worker.role))), visit);
            }
        }
        for (_, map) in test.discarded() {
            map.for_each_leaf(&mut |_, node| visit(node.origin.key, None));
        }
    }
}

fn walk(plan: &Plan, node: &Node, user: Option<User>, visit: &mut impl FnMut(Span, Option<User>)) {
    let origin = &node.origin;
    let user = user.filter(|_| !plan.referenced.contains(&origin.span));
    // Renaming a key would stop it from overwriting, or from being overwritten.
    if origin.key != origin.span {
        visit(origin.key, user.filter(|_| origin.replaced.is_none()));
    }
    origin.overwritten().for_each(|earlier| visit(earlier.key, None));
    // What an expression yields is written somewhere else, where it may serve other ends.
    let user = user.filter(|_| origin.written == Written::Literally || is_block(node));
    visit(origin.span, user);
    children(&node.value).for_each(|child| walk(plan, child, user, visit));
}

/// Whether a spec writes this map as a block, not as the value of an assignment.
pub fn is_block(node: &Node) -> bool {
    node.value.as_map().is_some() && node.origin.key == node.origin.span
}

/// The values of a map, or the items of a list.
fn children(value: &Value) -> impl Iterator<Item = &Node> {
    let entries = value.as_map().into_iter().flat_map(|map| map.iter().map(|(_, node)| node));
    entries.chain(value.as_list().unwrap_or_default())
}
