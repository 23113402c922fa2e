//! The keys and names that the language is to treat specially.

use std::sync::LazyLock;

use super::keys;
use crate::engine::BUILT_IN;
use crate::engine::options::{Table, longhand, spelt_out};
use crate::eval::{NameLookup, Objection, RoleId, Seed, Vocabulary};
use crate::plan::Role;
use crate::syntax::ast::Step;
use crate::value::Key;

pub static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| Vocabulary {
    roles: Role::ALL.map(Role::key),
    every_role: "workers".into(),
    usual_roles: const { &[id_of(Role::Context), id_of(Role::Generation)] },
    lone_role: id_of(Role::Aggregated),
    absent_role: |role| Objection {
        message: format!("an aggregated test has no {role} role"),
        help: "write `workers` or `aggregated`",
    },
    inherited: "server".into(),
    inherited_seeds: vec![
        ("model".into(), Seed::TextOf("model".into())),
        ("hostname".into(), Seed::Given("localhost".into())),
        ("backend".into(), Seed::Given("pytorch".into())),
    ],
    role_seeds: vec![("num_instances".into(), Seed::Given(1.into()))],
    spelt_out,
    patches: ["extra", "condition"].map(Key::from).into(),
    holds_declared: ["model", "lists", "drafts_for"].map(Key::from).into(),
    params: "params".into(),
    suite_only: |key| {
        SUITE_ONLY.contains(&key.as_str()).then(|| Objection {
            message: format!("only a suite has `{key}`"),
            help: "for a hand-written pytest case, set `node_id`",
        })
    },
    empty_lists: ["lists", "node_id", "drafts_for"].map(Key::from).into(),
    identity: ["file", "id", "node_id"].into_iter().chain(SUITE_ONLY).map(Key::from).collect(),
    within_suite: ["lists", "id_prefixes"].map(Key::from).into(),
    is_built_in,
    is_reserved,
    hidden_option,
    suggestions: || {
        let own = OWN_NAMES.iter().map(|(own, _)| *own);
        own.chain(BUILT_IN.role.iter().map(|option| option.name())).collect()
    },
    look_up,
    form_of: super::checks::form_of,
});

/// The keys that a suite has and its tests do not.
pub const SUITE_ONLY: [&str; 2] = ["function", "arguments"];

/// The test's own names, with what each gives.
pub const OWN_NAMES: [(&str, &str); 9] = [
    ("name", "The test's name."),
    ("model", "The test's model; `model.experts` and the like are its facts."),
    ("workload", "The test's workload, as in `workload.input_tokens`."),
    ("params", "The suite's params, as the test sets them."),
    ("context", "The final options of the context role."),
    ("generation", "The final options of the generation role."),
    ("aggregated", "The final options of the aggregated role."),
    ("gpu_count", "How many GPUs the test asks for."),
    ("topology", "The parallel sizes as text, such as `ctxtp2pp2_gentp4ep4`."),
];

const fn id_of(role: Role) -> RoleId {
    RoleId(role as u8)
}

pub fn role_of(id: RoleId) -> Role {
    Role::ALL[usize::from(id.0)]
}

/// Whether a test can read `name` without anyone declaring it: an option, a shorthand or its own.
pub fn is_built_in(name: &str) -> bool {
    is_reserved(name) || BUILT_IN.server.get(name).is_some()
}

fn is_reserved(name: &str) -> bool {
    OWN_NAMES.iter().any(|(own, _)| *own == name) || longhand(name).is_some()
}

fn hidden_option(name: &str) -> Option<&str> {
    let option = longhand(name).unwrap_or(name);
    (option != "model" && BUILT_IN.role.get(option).is_some()).then_some(option)
}

fn look_up<'s>(name: &str, steps: &'s [Step]) -> NameLookup<'s> {
    match name {
        "model" => members(&keys::MODEL, steps),
        "workload" => members(&keys::TEST.get(name).expect("a key of tests").children, steps),
        _ if Role::named(name).is_some() => members(&BUILT_IN.server, steps),
        _ if is_reserved(name) => NameLookup::Known,
        _ => match BUILT_IN.server.get(name) {
            Some(option) if !option.facts.open => members(&option.children, steps),
            Some(_) => NameLookup::Known,
            None => NameLookup::UnknownName,
        },
    }
}

/// Checks the members after a name, as far as `table` knows them.
fn members<'s>(mut table: &'static Table, steps: &'s [Step]) -> NameLookup<'s> {
    for step in steps {
        let Step::Member(member) = step else { break };
        match table.get(longhand(&member.text).unwrap_or(&member.text)) {
            Some(option) if !option.facts.open => table = &option.children,
            None if table.iter().next().is_some() => {
                let known = table.iter().map(|option| option.name()).collect();
                return NameLookup::UnknownMember { member, known };
            }
            _ => break,
        }
    }
    NameLookup::Known
}
