//! Tells a spec, however broken, from a C++ template, whose files end in `.tcc` too.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    Unclear,
    Cpp,
    Spec,
    /// A spec with a `project` block.
    Project,
}

impl Likeness {
    pub fn of(text: &str) -> Self {
        text.lines().map(Self::of_line).max().unwrap_or(Self::Unclear)
    }

    fn of_line(line: &str) -> Self {
        const CPP: [&str; 7] =
            ["template", "namespace", "#include", "#pragma", "#ifndef", "#define", "/*"];
        let keyword = line.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next();
        let rest = &line[keyword.map_or(0, str::len)..];
        let is_named = rest.starts_with(' ')
            && rest.trim_start().starts_with(|c: char| c.is_alphabetic() || c == '"');
        match keyword {
            _ if line.trim_end().ends_with(';') && !line.contains('#') => Self::Cpp,
            Some("project") if rest.trim_start().starts_with('{') => Self::Project,
            Some("model" | "list" | "suite" | "profile" | "test")
                if is_named && rest.contains('{') =>
            {
                Self::Spec
            }
            Some("let") if is_named && rest.contains('=') => Self::Spec,
            Some("for") if is_named && rest.contains(" in ") => Self::Spec,
            _ if CPP.iter().any(|start| line.trim_start().starts_with(start)) => Self::Cpp,
            _ => Self::Unclear,
        }
    }
}
