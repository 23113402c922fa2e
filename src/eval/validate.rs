//! Checks on the keys that are tcc's own. Engine options are left to the rules.

use super::machine::Machine;
use crate::diagnostic::code;
use crate::engine::Releases;
use crate::engine::faults::{self, Fault};
use crate::engine::hardware::NamedMark;
use crate::engine::options::{self, Table, longhand};
use crate::plan::keys;
use crate::syntax::ast::Name;
use crate::value::{Map, Node, Text};
use crate::words::{choices, is_identifier, nearest_within, one_of};

impl Machine<'_> {
    /// Holds a declaration's keys to their table, required ones included.
    pub fn check_keys(&mut self, table: &Table, keys: &Map, name: &Name) {
        if !self.check_values(table, keys) || self.run.has_gaps {
            return;
        }
        for option in
            table.iter().filter(|option| option.facts.required && keys.get(option.name()).is_none())
        {
            self.error(
                code::INVALID_SPEC,
                name.span,
                format!("`{}` has no `{}`", name.text, option.path),
            )
            .help(format!("add `{} = ...`. {}", option.path, option.meaning()));
        }
    }

    /// Reports unknown keys and wrong values. Returns whether all keys are known.
    pub fn check_values(&mut self, table: &Table, keys: &Map) -> bool {
        let mut found = Vec::new();
        faults::find(table, keys, Releases::default(), None, &mut found);
        for fault in &found {
            let mut wording = fault.wording(Releases::default());

            if let Fault::UnknownKey { key, parent, node, .. } = fault {
                let key = key.as_str();
                if parent.is_none()
                    && table.get("workers").is_some()
                    && (longhand(key).is_some() || options::ROLE.get(key).is_some())
                {
                    let profile =
                        node.origin.chain().filter(|via| via.what.starts_with("profile")).last();
                    let or_use = profile
                        .map_or(String::new(), |via| format!(", or the `use` of {},", via.what));
                    wording.help = Some(format!(
                        "`{key}` is an option of a worker; put it{or_use} in `workers {{ }}`, \
                         `context {{ }}` or `generation {{ }}`"
                    ));
                }
                let known = parent.map_or(table, |parent| &parent.children);
                let names = known.iter().map(|option| option.name());
                // As `timeout` for `timeout_minutes`, or `generation_servers` for `generation`.
                let overlaps =
                    |name: &&str| key.len() > 2 && (name.starts_with(key) || key.starts_with(name));
                wording.help.get_or_insert_with(|| match names.clone().find(overlaps) {
                    Some(name) => format!("did you mean `{name}`?"),
                    None => choices(key, names),
                });
            }
            self.error(code::INVALID_SPEC, wording.span(), &wording.message)
                .maybe_help(wording.help);
        }
        !found.iter().any(|fault| matches!(fault, Fault::UnknownKey { .. }))
    }

    /// Reports `message` if `node` is a string that does not pass. Returns whether it is one that does.
    #[track_caller]
    pub fn require(
        &mut self,
        node: Option<&Node>,
        passes: impl Fn(&str) -> bool,
        message: &str,
    ) -> bool {
        let Some((node, text)) = node.and_then(|node| Some((node, node.value.as_str()?))) else {
            return false;
        };
        let passed = passes(text);
        if !passed {
            self.error(code::INVALID_SPEC, node.span(), message);
        }
        passed
    }

    /// The path in `node`, if it stays under its folder on every system and has one of `endings`.
    pub fn relative_path(&mut self, node: &Node, endings: &[&str]) -> Option<Text> {
        const LONGEST_PART: usize = 240;
        let path = node.value.as_text().filter(|path| !path.is_empty())?;
        let problem = if path.split('/').any(|part| part.is_empty() || part.starts_with('.')) {
            "must be a path under its folder, with no `..`, hidden or empty part".into()
        } else if path.contains(|c: char| c.is_control() || c == '\\') {
            "may hold no `\\` and no control character; separate folders with `/`".into()
        } else if path.split('/').any(|part| part.len() > LONGEST_PART) {
            format!("has a part longer than {LONGEST_PART} bytes")
        } else if !endings.iter().any(|ending| path.ends_with(ending)) {
            format!("must end in {}", one_of(endings))
        } else {
            return Some(path.clone());
        };
        self.error(
            code::INVALID_SPEC,
            node.span(),
            format!("the file {} {problem}", node.value.brief()),
        );
        None
    }

    pub fn check_env(&mut self, env: &Map) {
        for (name, node) in env.iter() {
            if !is_identifier(name.as_str()) {
                self.error(
                    code::INVALID_SPEC,
                    node.origin.key,
                    format!("`{name}` cannot be the name of a variable"),
                )
                .help("use letters, digits and `_`");
            } else if node.value.as_str().is_none() && !node.value.is_unknown() {
                self.error(
                    code::INVALID_SPEC,
                    node.span(),
                    format!("the value of a variable is a string, not {}", node.value.kind()),
                )
                .help(format!("write \"{}\"", node.value.brief()));
            }
            self.require(
                Some(node),
                |text| !text.contains('\0'),
                "a variable cannot hold the character U+0000",
            );
        }
    }

    /// `has_harness` says whether the project takes its named marks from the harness.
    pub fn check_marks(&mut self, marks: &Map, has_harness: bool) {
        for (name, node) in marks.iter() {
            let (name, named) = (name.as_str(), NamedMark::named(name.as_str()));
            let with_arguments = &keys::TEST.get("marks").expect("a key of tests").children;
            let known = NamedMark::all()
                .iter()
                .map(|mark| mark.name.as_str())
                .chain(with_arguments.iter().map(|mark| mark.name()));
            let is_known = named.is_some() || with_arguments.get(name).is_some();
            let (problem, help) = match name {
                "skip_less_device" => ("is derived", "set `gpu_count`".into()),
                "timeout" => ("is derived", "set `timeout_minutes`".into()),
                "parametrize" | "usefixtures" => {
                    ("does nothing on a single case", "put it on the function".into())
                }
                _ if !is_identifier(name)
                    || name.starts_with('_')
                    || super::suite::PYTHON_KEYWORDS.contains(&name) =>
                {
                    ("is no Python name", "use letters, digits and `_`".into())
                }
                _ if named.is_some()
                    && node.value.as_bool().is_none()
                    && !node.value.is_unknown() =>
                {
                    ("takes no argument", format!("write `{name} = true`"))
                }
                _ if !has_harness && named.is_some_and(|mark| mark.runs_on.is_none()) => {
                    ("exists only in the harness", "set `marks_from` in `project`".into())
                }
                _ if !is_known && let Some(near) = nearest_within(name, known, 2) => {
                    ("is unknown", format!("did you mean `{near}`?"))
                }
                _ => continue,
            };
            self.error(code::INVALID_SPEC, node.origin.key, format!("the mark `{name}` {problem}"))
                .help(help);
        }
    }
}
