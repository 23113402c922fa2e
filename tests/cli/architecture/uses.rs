//! Which files of `src/` use which, as far as their tokens tell.

use std::collections::{BTreeMap, BTreeSet};

/// The names from the crate's root to a module or an item.
pub type Path<'a> = Vec<&'a str>;

pub struct Crate<'a>(BTreeMap<Path<'a>, File<'a>>);

#[derive(Default)]
struct File<'a> {
    /// Every path that it spells, but for its re-exports.
    paths: Vec<Path<'a>>,
    /// The names that `use` brings in or passes on, and the path of each.
    imports: BTreeMap<&'a str, Path<'a>>,
    /// Its functions outside any `impl`.
    functions: BTreeSet<&'a str>,
    /// The methods that it defines, and those that it calls on `self` or `Self`.
    methods: BTreeSet<Method<'a>>,
    calls: BTreeSet<Method<'a>>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Method<'a> {
    owner: &'a str,
    name: &'a str,
}

/// One file's use of an item of another.
pub struct Use<'a> {
    pub user: Path<'a>,
    pub used: Path<'a>,
    pub item: &'a str,
    pub is_of_a_function: bool,
}

impl<'a> Crate<'a> {
    /// Takes each file's path under `src/`, and its text as rustfmt leaves it.
    pub fn read(sources: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let module = |path: &'a str| path.trim_end_matches(".rs").trim_end_matches("/mod");
        let file = |(path, text)| (module(path).split('/').collect(), File::read(text));
        Self(sources.into_iter().map(file).collect())
    }

    pub fn uses(&self) -> Vec<Use<'a>> {
        let mut uses = Vec::new();
        for (user, file) in &self.0 {
            let named = file.paths.iter().filter_map(|path| self.home(user, path));
            let called = file.calls.difference(&file.methods).filter_map(|call| {
                let beside = self.0.iter().filter(|(other, _)| other[0] == user[0]);
                let mut homes = beside.filter(|(_, other)| other.methods.contains(call));
                homes.next().map(|(home, _)| (home.clone(), call.name))
            });
            uses.extend(named.chain(called).map(|(used, item)| Use {
                is_of_a_function: self.0[&used].functions.contains(item),
                user: user.clone(),
                used,
                item,
            }));
        }
        uses
    }

    /// The file that defines what `path` names in the file `from`, and the item's name there.
    fn home(&self, from: &Path<'a>, path: &[&'a str]) -> Option<(Path<'a>, &'a str)> {
        let mut module = from.clone();
        for (position, &name) in path.iter().enumerate() {
            match name {
                "crate" => module.clear(),
                "super" => module.truncate(module.len().checked_sub(1)?),
                "self" => {}
                _ if self.0.contains_key(&[&module[..], &[name]].concat()) => module.push(name),
                _ => {
                    let imported = self.0.get(&module)?.imports.get(name);
                    let Some(import) = imported.filter(|import| import[0] != name) else {
                        return Some((module, name));
                    };
                    return self.home(&module, &[import, &path[position + 1..]].concat());
                }
            }
        }
        self.0.contains_key(&module).then_some((module, "self"))
    }
}

impl<'a> File<'a> {
    fn read(text: &'a str) -> Self {
        let mut file = Self::default();
        let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
        let (mut owner, mut all) = (None, Vec::new());
        for line in code {
            let tokens = tokens(line);
            if line.starts_with("impl") {
                owner = implemented(&tokens);
            } else if line.starts_with('}') {
                owner = None;
            }
            for window in tokens.windows(2) {
                match (window, owner) {
                    (&["fn", name], Some(owner)) => file.methods.extend([Method { owner, name }]),
                    (&["fn", name], None) if !line.starts_with(' ') => {
                        file.functions.insert(name);
                    }
                    _ => {}
                }
            }
            all.extend(tokens.into_iter().map(|token| (token, owner)));
        }
        for window in all.windows(4) {
            if let &[("self", Some(owner)), (".", _), (name, _), ("(", _)]
            | &[("Self", Some(owner)), ("::", _), (name, _), _] = window
            {
                file.calls.insert(Method { owner, name });
            }
        }
        file.read_paths(&Vec::from_iter(all.into_iter().map(|(token, _)| token)));
        file
    }

    fn read_paths(&mut self, mut rest: &[&'a str]) {
        while !rest.is_empty() {
            match rest {
                ["pub", "use", tail @ ..] | ["pub", "(", _, ")", "use", tail @ ..] => {
                    rest = tail;
                    self.imports.extend(tree(&mut rest, Vec::new()));
                }
                ["use", tail @ ..] => {
                    rest = tail;
                    let imports = tree(&mut rest, Vec::new());
                    self.paths.extend(imports.iter().map(|(_, path)| path.clone()));
                    self.imports.extend(imports);
                }
                [_, "::", ..] => {
                    self.paths
                        .extend(tree(&mut rest, Vec::new()).into_iter().map(|(_, path)| path));
                }
                _ => rest = &rest[1..],
            }
        }
    }
}

/// Takes a path, which may branch as in `use`. Gives the name and the whole path of each end.
fn tree<'a>(rest: &mut &[&'a str], mut path: Path<'a>) -> Vec<(&'a str, Path<'a>)> {
    while let [name, "::", tail @ ..] = *rest {
        path.push(name);
        *rest = tail;
    }
    let mut ends = Vec::new();
    match rest.split_off_first() {
        Some(&"{") => {
            while rest.first().is_some_and(|&next| next != "}") {
                ends.extend(tree(rest, path.clone()));
                *rest = rest.strip_prefix(&[","]).unwrap_or(rest);
            }
            rest.split_off_first();
        }
        Some(&last) => {
            path.extend(Some(last).filter(|&last| last != "self"));
            let alias = rest.strip_prefix(&["as"]).and_then(<[_]>::first);
            ends.extend(alias.or(path.last()).map(|&name| (name, path.clone())));
        }
        None => {}
    }
    ends
}

/// The type that the first line of an `impl` is for: its last name outside angle brackets.
fn implemented<'a>(tokens: &[&'a str]) -> Option<&'a str> {
    let mut depth = 0;
    let outside = tokens.iter().filter(|&&token| {
        depth += i32::from(token == "<") - i32::from(token == ">");
        depth == 0 && token.starts_with(char::is_uppercase)
    });
    outside.last().copied()
}

/// Words, `::`, and other characters one by one.
fn tokens(mut line: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while let Some(first) = line.chars().next() {
        let word = line.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(line.len());
        let length = if line.starts_with("::") { 2 } else { word.max(first.len_utf8()) };
        tokens.extend(Some(&line[..length]).filter(|_| !first.is_whitespace()));
        line = &line[length..];
    }
    tokens
}
